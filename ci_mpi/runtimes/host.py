"""This machine's own compilers, in private directories and a scrubbed environment. Nothing is isolated."""

import os
import re
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event

lazy import psutil

from ci_mpi import sh
from ci_mpi.errors import MachineryError
from ci_mpi.recipes.compilers import MODULES
from ci_mpi.runtimes.base import TICK, Mount, Runtime, Session, Stream, Workspace
lazy from ci_mpi.runtimes.allocation import AllocationSession

# Every process of a build inherits this variable. It finds those that left the process group, as ranks do.
MARK = "CI_MPI_WORKSPACE"
KEPT = ("PATH", "HOME", "USER", "LOGNAME", "CUDA_VISIBLE_DEVICES", "MODULEPATH", "MODULESHOME", "LMOD_CMD")
# Standard input is a pipe that only we hold. If we die, even by KILL, it closes and the build is ended.
_TETHER = """exec 7<&0 </dev/null
(read -r _ <&7; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" 7<&-
"""
# The same variables as a session passes on, for a repro script that is run in a Slurm job.
_JOB = "JOB=$(export -p | grep '^export SLURM' | grep -v '^export SLURM_JWT' || :)\n"


def end_processes(workspace: Path) -> None:
    """End the processes that were started for this workspace, and no others."""

    def marked(process: psutil.Process) -> bool:
        try:
            return process.pid != os.getpid() and process.environ().get(MARK) == str(workspace)
        except psutil.Error, OSError:
            return False

    for _ in range(20):  # one may fork while we look
        if not (found := [process for process in psutil.process_iter() if marked(process)]):
            return
        for process in found:
            with suppress(psutil.Error):
                process.kill()


class HostSession(Session):
    def __init__(self, workspace: Workspace, stop: Event) -> None:
        super().__init__(workspace, stop)
        self.work = str(workspace.local)

    def path(self, mount: str) -> str:
        return str(self.workspace.mounts[mount].local)

    def command(self, script: str) -> Sequence[str]:
        return ["/bin/sh", "-c", script]

    def environment(self) -> dict[str, str]:
        kept = {name: os.environ[name] for name in KEPT if name in os.environ}
        job = {name: value for name, value in os.environ.items() if re.fullmatch(r"SLURM(?!_JWT)\w+", name)}
        return kept | ({"CI_MPI_SLURM": "set -a\n" + sh.assignments(job)} if job else {})

    def stream(self, script: str) -> Stream:
        with subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, "sh", *self.command(script)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self.workspace.local,
            env=self.environment() | {MARK: str(self.workspace.local)},
            start_new_session=True,
        ) as process:
            assert process.stdout
            output, long_after = process.stdout.fileno(), time.monotonic() + 5
            try:
                while True:
                    ended = process.poll() is not None
                    if select.select([output], [], [], 0 if ended else TICK)[0]:
                        if chunk := os.read(output, 1 << 16):
                            yield chunk
                            # Waking for each of a long build's lines costs a second of a core.
                            if len(chunk) < 4096 and not ended and time.monotonic() > long_after:
                                time.sleep(TICK)
                        else:
                            with suppress(subprocess.TimeoutExpired):
                                return process.wait(TICK)
                    if ended:  # A child left in the background may keep the pipe open, and writing.
                        _end_group(process.pid)
                        if not select.select([output], [], [], 0)[0]:
                            return process.returncode
                    yield b""
            finally:
                _end_group(process.pid)

    def kill(self) -> None:
        end_processes(self.workspace.local)

    def interact(self, script: str) -> int:
        terminal = {"TERM": os.environ.get("TERM", "dumb")}
        return subprocess.run(self.command(script), env=self.environment() | terminal).returncode


def _end_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


class Host(Runtime):
    @property
    def setup(self) -> tuple[str, ...]:
        return (MODULES, *self.platform.setup) if self.platform.setup else ()

    def check(self) -> None:
        if not shutil.which("tar"):
            raise MachineryError("missing-tool", "tar is not on the PATH. Install it.")

    def open(self, workspace: Workspace) -> Session:
        return (AllocationSession if workspace.nodes > 1 else HostSession)(workspace, self.stop)

    def standalone(self, mounts: Mapping[str, tuple[str, Mount]]) -> str:
        passed = "".join(f' {variable}="${variable}"' for variable in mounts)
        kept = "".join(f' ${{{name}+"{name}=${name}"}}' for name in KEPT)
        return (
            f'{_JOB}env -i{kept} CI_MPI_SLURM="$JOB" WORK="$DIR/work"{passed} /bin/sh "$DIR/work/build.sh"\n'
        )
