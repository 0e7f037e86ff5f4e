"""The entry point: offer a build the objects of earlier ones."""

import contextlib
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from ci_mpi.compile_cache.tree import (
    HOOK_DIRECTORY,
    HOOK_VARIABLE,
    READY,
    STUCK_SECONDS,
    ServerSettings,
    Tree,
)

__all__ = ["CacheSession", "CompileCache", "Tree"]

_log = logging.getLogger(__name__)

# A path that means the same to make and to the shell, unquoted.
_PLAIN_PATH = re.compile(r"(/[\w.+@-]+)+", re.ASCII)
_GNU_MAKE = re.compile(r"^GNU Make ([4-9]|\d\d)\.", re.MULTILINE)
# GNU make runs `$(SHELL) $(.SHELLFLAGS) LINE`. Adding to the flags of just these targets changes no variable
# that a makefile could write into a file. Old automake takes a k or an n in here for -k or -n.
_MAKE_ARGUMENT = f"--eval=%.lo %.o: private .SHELLFLAGS += $({HOOK_VARIABLE})"
_KNOWN_SHELL = "$(filter sh bash dash,$(notdir $(SHELL)))"
# A recipe that was killed during its turn would hold up all the others.
_PATIENCE_SECONDS = 30.0


class CacheSession:
    """What to add to the make phase. A context manager, to be left however make ends.

    This one adds nothing, and is what a build gets that can't reuse objects.
    """

    def __init__(self) -> None:
        self.make_arguments: tuple[str, ...] = ()
        self.env: Mapping[str, str] = {}

    @property
    def reused(self) -> int:
        """How many objects have been reused so far. While there are none, the build is a clean one."""
        return 0

    def finish(self) -> int:
        """After make has succeeded: store its objects, and say how many were reused."""
        self.close()
        return self.reused

    def close(self) -> None:
        """Stop serving the build, and store nothing more."""

    def __enter__(self) -> CacheSession:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _ServedSession(CacheSession):
    """Whatever becomes of the server, it neither fails nor holds up the build."""

    def __init__(self, settings: ServerSettings) -> None:
        super().__init__()
        self._reused = 0
        with contextlib.ExitStack() as stack:
            stack.callback(shutil.rmtree, Path(settings.tree.local, HOOK_DIRECTORY), ignore_errors=True)
            self._tally, self._reasons = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
            program = (
                f"import sys; sys.path[:] = {list(map(str, sys.path))}\n"
                "from ci_mpi.compile_cache.server import serve\n"
                f"serve({msgspec.json.encode(settings).decode()!r}, {self._tally.fileno()})"
            )
            self._server = subprocess.Popen(
                [sys.executable, "-c", program],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._reasons,
                pass_fds=[self._tally.fileno()],
                start_new_session=True,  # Ctrl-C reaches it through its input
            )
            self._files = stack.pop_all()
        if self._server.stdout and self._server.stdout.read().endswith(READY):
            hook = f"'. {settings.tree.path}/{HOOK_DIRECTORY}/hook' $(SHELL)"
            self.env = {HOOK_VARIABLE: f"$(if $(and $(am__mv),{_KNOWN_SHELL}),{hook})"}
            self.make_arguments = (_MAKE_ARGUMENT,)

    @property
    def reused(self) -> int:
        return self._reused if self._tally.closed else os.fstat(self._tally.fileno()).st_size

    def finish(self) -> int:
        self._end(b"store\n")
        return self.reused

    def close(self) -> None:
        self._end(b"")

    def _end(self, word: bytes) -> None:
        if self._tally.closed:
            return
        with self._files:
            try:
                self._server.communicate(word, timeout=STUCK_SECONDS if word else 5)
            except subprocess.TimeoutExpired:
                self._server.kill()
            self._reused = self.reused
            self._reasons.seek(0)
            for line in self._reasons:
                _log.debug("%s", line.decode(errors="replace").rstrip())


class CompileCache:
    def __init__(self, root: Path, limit_bytes: int) -> None:
        self._root = root
        self._limit_bytes = limit_bytes

    def offer(self, tree: Tree, family: str, run: Callable[[str], tuple[int, str]]) -> CacheSession:
        """After configure, before make. Builds of one family look at each other's objects.

        `run` runs a sh script in WORK/build, and gives its exit status and output.
        """
        if self._limit_bytes <= 0 or not _PLAIN_PATH.fullmatch(tree.path):
            return CacheSession()
        status, output = run("test -f config.status && make --version")
        if status != 0 or not _GNU_MAKE.search(output):
            return CacheSession()
        try:
            return _ServedSession(
                ServerSettings(tree, str(self._root), family, self._limit_bytes, _PATIENCE_SECONDS)
            )
        except (OSError, UnicodeError) as error:
            _log.debug("no object reuse: %s", error)
            return CacheSession()
