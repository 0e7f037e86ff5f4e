"""Another machine's compilers, over ssh. Nothing is isolated there, and nothing is left there."""

import io
import itertools
import math
import os
import posixpath
import re
import shlex
import shutil
import subprocess
import tempfile
import time
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import IO

from ci_mpi import disk, sh
from ci_mpi.errors import Interrupted, MachineryError
from ci_mpi.inputs.cache import digest
from ci_mpi.runtimes.base import Exit, Mount, Runtime, Session, Stream, Workspace
from ci_mpi.runtimes.ssh import connection, transfer
from ci_mpi.runtimes.ssh.remote_script import Overdue, RemoteScript

_FUNCTIONS = (Path(__file__).parent / "target.sh").read_text()
_SURVEY = """
for tool in awk dd find grep mkfifo sed tar; do
  command -v $tool >/dev/null || { echo "there is no $tool" >&2; exit 1; }
done
cd "${CI_MPI_SCRATCH:-/var/tmp}" && pwd -P
"""


def _preamble(directory: str) -> str:
    return sh.assignments({"D": directory}) + _FUNCTIONS


def _period() -> int:
    return max(1, math.ceil(connection.patience() * 0.3))


class Ssh(Runtime):
    base = ""  # where builds go on the target

    @cached_property
    def link(self) -> connection.Link:
        return connection.Link(str(self.platform.ssh), self.stop)

    @property
    def ledger(self) -> Path:
        """Holds a file for each directory that this machine has on the target, locked while it is in use."""
        return self.cache / "ssh" / digest(os.uname().nodename, self.link.host, self.base)[:16]

    def check(self) -> None:
        host, answer = self.link.host, io.BytesIO()
        if not shutil.which("ssh"):
            raise MachineryError("missing-tool", "ssh is not on the PATH. Install OpenSSH's client.")
        if problem := self.link.attempt(_SURVEY, received=answer):
            advice = f"`ssh -o BatchMode=yes {host} true` must work, with no question asked."
            raise MachineryError("engine-failure", f"cannot reach {host}: {problem.rstrip('.')}. {advice}")
        self.base = answer.getvalue().decode(errors="replace").strip()
        if not re.fullmatch(r"/[\w./+-]*", self.base):
            problem = f"on {host}, make can't build in '{self.base[:200]}'. Set CI_MPI_SCRATCH there."
            raise MachineryError("engine-failure", problem)

    def ready(self) -> str:
        self.check()
        for entry in self.ledger.glob("ci-mpi.*"):  # what killed runs left
            if held := disk.try_lock(entry):
                with held:
                    self.clear(entry.name)
        return ""

    def clear(self, name: str) -> None:
        """End a session on the target. If that fails, its entry stays for the next run."""
        if connection.clean_up(self.link.host, _preamble(f"{self.base}/{name}") + "end_session"):
            (self.ledger / name).unlink(missing_ok=True)

    def home_of(self, dependency: Path) -> str:
        """An installation holds its own path, so it has the same one in every session."""
        # The salt keeps apart machines that have their caches at the same path.
        salt = self.cache / "ssh" / "salt"
        with disk.lock(salt.with_suffix(".lock"), self.stop):
            if not salt.exists():
                disk.write_atomically(salt, uuid.uuid4().hex.encode())
        return f"{self.base}/ci-mpi-dep.{digest(salt.read_text(), str(dependency))[:12]}"

    def place(self, directory: str, name: str, mount: Mount) -> str:
        if mount.pinned:
            problem = f"{mount.local} works only at that path, so it can't be sent to {self.link.host}"
            raise MachineryError("missing-dependency", f"{problem}. Install it there, and name its prefix.")
        return f"{self.home_of(mount.local)}/prefix" if name.startswith("deps/") else f"{directory}/{name}"

    def open(self, workspace: Workspace) -> Session:
        return SshSession(self, workspace, self.stop)

    def standalone(self, mounts: Mapping[str, tuple[str, Mount]]) -> str:
        # These command lines mean the same to sh and to csh.
        text = (
            f'HOST=${{REPRO_HOST:-{shlex.quote(self.link.host)}}}\nTHERE={self.base}/$(basename "$DIR")\n'
            'echo "The build stays in $THERE on $HOST"\nssh -n "$HOST" "mkdir -m 700 $THERE"\n'
            '(cd "$DIR" && tar cf - work) | ssh "$HOST" "cd $THERE && tar xof -"\n'
        )
        passed = ""
        for variable, (name, mount) in mounts.items():
            place = f"$THERE/{name}" if mount.writable else self.place("$THERE", name, mount)
            passed += f" {variable}={place}"
            if mount.local.is_dir():
                text += f'(cd "${variable}" && tar cf - .) | '
                text += f'ssh "$HOST" "mkdir -p {place} && cd {place} && tar xof -"\n'
            else:
                text += f'ssh "$HOST" "mkdir -p {posixpath.dirname(place)} && cat >{place}" <"${variable}"\n'
        scrubbed = r"env -i \"PATH=\$PATH\" \"HOME=\$HOME\""
        return text + f'ssh -n "$HOST" "{scrubbed} WORK=$THERE/work{passed} sh $THERE/work/build.sh"\n'


class SshSession(Session):
    shares_files = False

    def __init__(self, runtime: Ssh, workspace: Workspace, stop: Event) -> None:
        super().__init__(workspace, stop)
        self._runtime, self._link = runtime, runtime.link
        self._name = Path(workspace.earlier).parent.name or f"ci-mpi.{uuid.uuid4().hex[:12]}"
        self._directory = f"{runtime.base}/{self._name}"
        self.work = f"{self._directory}/work"
        self._places = {name: runtime.place(self._directory, name, m) for name, m in workspace.mounts.items()}
        self._numbers = itertools.count()
        self._stamps: dict[tuple[str, ...], str] = {}
        self._deadline = math.inf
        self._held = ExitStack()
        try:
            self._begin()
        except BaseException:
            self.close()
            raise

    def _begin(self) -> None:
        ledger, mounts = self._runtime.ledger, self.workspace.mounts
        homes = sorted(posixpath.dirname(self._places[name]) for name in mounts if name.startswith("deps/"))
        for home in homes:  # Cells that share a dependency take turns with its one path.
            lock = self._runtime.cache / "locks" / f"ssh-{digest(self._link.host, home)[:16]}"
            self._held.enter_context(disk.lock(lock, self.stop))
        self._held.enter_context(disk.lock(ledger / self._name, self.stop))
        self._held.callback(self._runtime.clear, self._name)
        # The session lapses after ten periods, well after we would have given it up.
        script = f"begin_session {_period()}\n"
        for home in homes:
            script += f"erase {home}; mkdir -m 700 {home} && true >{home}/{self._name} || exit\n"
        self._link.call(_preamble(self._directory) + script)
        for name, mount in mounts.items():
            self._upload(mount.local, self._places[name])

    def _call(self, script: str, sent: Path | None = None, received: IO[bytes] | None = None) -> None:
        self._link.call(f"{_preamble(self._directory)}beat\n{script}", sent, received)

    def _upload(self, local: Path, place: str) -> None:
        there, parent = shlex.quote(place), shlex.quote(posixpath.dirname(place))
        if not local.is_dir():
            self._call(f"erase {there}; mkdir -p {parent} && cat >{there}", local)
            return
        with disk.scratch_beside(self.workspace.local) as archive:
            transfer.pack(local, archive)
            self._call(f"erase {there}; mkdir -p {there} && cd {there} && tar xof -", archive)

    def path(self, mount: str) -> str:
        return self._places[mount]

    def run(self, script: str, log: IO[bytes], timeout: float) -> Exit:
        # A script may have ended in time while the connection was down. Only the target can tell.
        self._deadline = time.monotonic() + timeout
        try:
            return super().run(script, log, math.inf)
        except Overdue:
            self.kill()
            return Exit(-1, "timeout")

    def stream(self, script: str) -> Stream:
        directory = f"{self._directory}/step.{next(self._numbers)}"
        step = RemoteScript(self._link, _preamble(self._directory), directory, script, self._deadline)
        status = yield from step.stream()
        if status != 0:  # With a full disk, the log may lack the very line that says so.
            self._call("room")
        if status is None:
            problem = f"the build on {self._link.host} vanished: it was killed, or the host restarted"
            raise MachineryError("engine-failure", problem)
        return status

    def kill(self) -> None:
        if self.stop.is_set():  # There may be time for only one more connection.
            self.close()
            return
        with suppress(Interrupted):
            self._call("end_steps")

    def close(self) -> None:
        self._held.close()

    def interact(self, script: str) -> int:
        run = f'cd "$D/work" && scrubbed ${{TERM+"TERM=$TERM"}} sh -c {shlex.quote(script)}'
        self._call(sh.here_document('"$D/shell"', _preamble(self._directory) + run))
        with connection.on_terminal(self._link.host, f"{self._directory}/shell") as process:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(_period())
                self._call(":")  # or the session would lapse

    def pack(self, archive: Path) -> None:
        with disk.staged(archive) as partial, partial.open("wb") as file:
            self._call('cd "$D/work" && tar cf - .', received=file)

    def unpack(self, archive: Path) -> None:
        self._call('cd "$D/work" && tar xof -', archive)

    def download(self, *patterns: str) -> None:
        """Fetches named files only if they are new or changed.

        Fetching any tree also fetches the writable mounts.
        """
        if names := tuple(pattern for pattern in patterns if not pattern.endswith("/")):
            stamp = f"{self._directory}/stamp.{next(self._numbers)}"
            tests = [word for name in names for word in ("-o", "-name", name)][1:]
            words = ["changed", stamp, self._stamps.get(names, ""), "(", *tests, ")"]
            self._receive(shlex.join(words), self.workspace.local)
            self._stamps[names] = stamp
        if trees := [shlex.quote(f"./{pattern[:-1]}") for pattern in patterns if pattern.endswith("/")]:
            each = "".join(f"[ ! -d {tree} ] || tar cf - {tree} || exit\n" for tree in trees)
            self._receive(f'cd "$D/work" || exit\n{each}', self.workspace.local)
            for name, mount in self.workspace.mounts.items():
                if mount.writable:
                    self._receive(f"cd {shlex.quote(self.path(name))} && tar cf - .", mount.local)

    def _receive(self, script: str, root: Path) -> None:
        with tempfile.TemporaryFile(dir=self.workspace.local.parent) as archives:
            self._call(script, received=archives)
            transfer.unpack(archives, root)
