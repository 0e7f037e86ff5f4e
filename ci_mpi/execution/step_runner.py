"""Running steps in a session: their logs and their times."""

import io
import itertools
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ci_mpi import disk, sh
from ci_mpi.execution.events import Observer
from ci_mpi.execution.job import Job, secrets_of
from ci_mpi.recipes.plan import AGENT
from ci_mpi.recipes.steps import Step, Test
from ci_mpi.results.record import Phase
from ci_mpi.runtimes.base import Exit, Session
from ci_mpi.secrecy import masked


@dataclass(frozen=True)
class Ran:
    step: Step
    exit: Exit
    log: Path
    start: int  # where its own output begins in the log
    seconds: float
    memory_kills: int  # by this machine's kernel, of any process, while it ran

    def output(self) -> str:
        with self.log.open("rb") as file:
            file.seek(max(self.start, self.log.stat().st_size - (32 << 20)))
            return file.read().decode(errors="replace")


class StepRunner:
    def __init__(
        self, job: Job, session: Session, logs: Path, observer: Observer, phases: tuple[Phase, ...] = ()
    ) -> None:
        self.job, self.session, self.logs = job, session, logs
        self.work = session.workspace.local
        self.paths = job.inputs.paths(session)
        self.phases = {phase.name: phase for phase in phases}
        self.secrets = secrets_of(job.cell)
        self._observer = observer
        self.phase = ""  # the one that is running
        logs.mkdir(exist_ok=True)

    def script(self, step: Step, extra: str = "") -> str:
        return sh.assignments(self.paths) + step.prelude + extra + step.command

    def run(self, step: Step, extra: str = "", *, rerun: bool = False) -> Ran:
        """`extra` is sh text for just before the command. A rerun has a log of its own."""
        if step.phase != self.phase:
            self.phase = step.phase
            self._observer.phase(self.job.cell.id, step.phase)
        name = f"{step.phase}.log"
        (self.logs / name).touch()
        log = self.logs / (step.log or name)
        if rerun:
            names = (log.with_suffix(f".rerun{number}.log") for number in itertools.count(1))
            log = next(other for other in names if not other.exists())
        log.parent.mkdir(exist_ok=True)
        began, kills = time.monotonic(), _memory_kills()
        with log.open("ab") as file, self._session_for(step) as session:
            start = file.tell()
            ended = session.run(self.script(step, extra), file, step.seconds)
            if step.undo and not ended.ok:
                session.run(sh.assignments(self.paths) + step.undo, file, step.seconds + 60)
        if self.secrets:
            log.write_bytes(masked(log.read_bytes(), self.secrets))
        if ended.cut_short == "endless-output":
            _keep_ends(log)
        seconds = time.monotonic() - began
        before = self.phases.get(step.phase, Phase(step.phase, 0, True, name))
        self.phases[step.phase] = replace(before, seconds=round(before.seconds + seconds, 2))
        return Ran(step, ended, log, start, seconds, _memory_kills() - kills)

    @contextmanager
    def _session_for(self, step: Step) -> Iterator[Session]:
        if not (isinstance(step, Test) and step.two_nodes):
            yield self.session
            return
        with self.session.two_nodes() as (first, second):
            # The agent starts the launcher's daemon on the second node, in the environment that it needs.
            serve = f"{AGENT} serve >/dev/null 2>&1 &"
            second.run(sh.assignments(self.paths) + step.prelude + serve, io.BytesIO(), 60)
            yield first

    def keep(self, directory: str, name: str) -> str:
        """Copy a file of the build to the results. Returns its name under logs/."""
        kept = name if directory == "build" else f"{directory}/{name}"
        if data := disk.read_inside(self.work, f"{directory}/{name}"):
            disk.write_atomically(self.logs / "logs" / kept, masked(data, self.secrets))
        return kept


def _memory_kills() -> int:
    with suppress(OSError):
        if count := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.M):
            return int(count[1])
    return 0


def _keep_ends(log: Path) -> None:
    with log.open("r+b") as file:
        file.seek(-(1 << 20), os.SEEK_END)
        tail = file.read()
        file.seek(1 << 20)
        file.write(b"\n[ci-mpi: cut here]\n" + tail)
        file.truncate()
