"""The line between make's compile recipes and this process: FIFOs in the work directory.

Recipes take turns, by a token in a FIFO. If this end goes away, they read end of file and just compile.
"""

import contextlib
import os
import select
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ci_mpi.compile_cache.files import LARGEST_FILE, create, hand_over
from ci_mpi.compile_cache.tree import HOOK_DIRECTORY, CacheMiss, Tree


@dataclass(frozen=True)
class Request:
    compiled: bool  # False before the recipe line runs, True once it has succeeded
    directory: str
    line: str
    exports: str  # the output of `export -p`
    time_ns: int  # by the work directory's clock, which on NFS is not ours


class Channel:
    def __init__(self, tree: Tree, stopped: int, patience_seconds: float) -> None:
        """It stops once the descriptor `stopped` can be read."""
        self._stopped, self._patience_seconds = stopped, patience_seconds
        self._local = Path(tree.local, HOOK_DIRECTORY)
        remote = f"{tree.path}/{HOOK_DIRECTORY}"
        hook = Path(__file__).with_name("hook.sh").read_bytes()
        # Everything is opened before make starts, so the build can't swap in a link.
        with contextlib.ExitStack() as stack:
            self._local.mkdir()
            home = os.open(self._local, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            stack.callback(os.close, home)
            hand_over(home, os.stat(tree.local))
            self._ends = stack.enter_context(contextlib.ExitStack())
            self._turn, self._bell, self._reply = (self._fifo(home, n) for n in ("turn", "bell", "reply"))
            self._said = stack.enter_context(create(home, "said")).fileno()
            self._script = stack.enter_context(create(home, "script")).fileno()
            create(home, "empty.c").close()
            with create(home, "hook") as file:
                file.write(os.fsencode(f"ci_mpi_dir={remote}\n") + hook)
            self._poll = select.poll()
            self._poll.register(self._bell, select.POLLIN)
            self._poll.register(self._stopped, select.POLLIN)
            os.write(self._turn, b"\n")
            self._stack = stack.pop_all()

    def _fifo(self, home: int, name: str) -> int:
        os.mkfifo(name, 0o600, dir_fd=home)
        descriptor = os.open(name, os.O_RDWR | os.O_NONBLOCK | os.O_NOFOLLOW, dir_fd=home)
        self._ends.callback(os.close, descriptor)
        hand_over(descriptor, os.fstat(home))
        return descriptor

    def requests(self) -> Iterator[Request]:
        """Each must be answered before the next is taken. Ends when stopped, or when a turn is lost."""
        quiet = 0
        while quiet < 2:
            try:
                said = self._listen()
            except TimeoutError:
                quiet += not self._turn_is_free()
                continue
            except EOFError:
                return
            quiet = 0
            fields = os.fsdecode(said or b"").split("\0")
            if len(fields) == 4:
                when, directory, line, exports = fields
                yield Request(when == "after", directory, line, exports, os.fstat(self._said).st_ctime_ns)
            else:
                self.answer("pass")

    def _turn_is_free(self) -> bool:
        turn = select.poll()
        turn.register(self._turn, select.POLLIN)
        return bool(turn.poll(0))

    def answer(self, word: str) -> None:
        os.write(self._reply, os.fsencode(word) + b"\n")

    def run(self, script: str) -> bytes:
        """Run a script where the waiting recipe is, with its directory and environment."""
        text = os.fsencode(script)
        if os.pwrite(self._script, text, 0) != len(text):
            raise CacheMiss("the work directory is full")
        os.ftruncate(self._script, len(text))
        self.answer("run")
        try:
            said = self._listen()
        except TimeoutError as error:
            raise EOFError("the recipe stopped answering") from error
        if said is None:
            raise CacheMiss(f"failed on the target: {script}")
        return said

    def _listen(self) -> bytes | None:
        """What the recipe's shell wrote, or None if it failed."""
        ready = dict(self._poll.poll(self._patience_seconds * 1000))
        if self._stopped in ready:
            raise EOFError("stopped")
        if not ready:
            raise TimeoutError
        status = os.read(self._bell, 4096)
        size = os.fstat(self._said).st_size
        return os.pread(self._said, size, 0) if status == b"0\n" and size <= LARGEST_FILE else None

    def hang_up(self) -> None:
        """Let every recipe go on by itself."""
        self._ends.close()

    def close(self) -> None:
        """The hook stays, since make may still be running."""
        self._stack.close()
