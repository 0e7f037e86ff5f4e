"""Running steps in a session: their logs, their times, and the cause when one fails."""

import io
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ci_mpi import disk, sh
from ci_mpi.diagnosis import classify
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.execution.events import Observer
from ci_mpi.execution.job import Job, secrets_of
from ci_mpi.execution.options import Options
from ci_mpi.recipes.plan import AGENT, Step
from ci_mpi.results.record import Phase
from ci_mpi.runtimes.base import MAX_LOG_BYTES, Exit, Session
from ci_mpi.secrecy import masked

LOADER_LOG = "loader.txt"
_NEARLY_FULL = 4 << 20


@dataclass(frozen=True)
class Ran:
    step: Step
    exit: Exit
    log: Path
    start: int  # where its own output begins in the log
    seconds: float

    def output(self) -> str:
        with self.log.open("rb") as file:
            file.seek(max(self.start, self.log.stat().st_size - (32 << 20)))
            return file.read().decode(errors="replace")


class StepRunner:
    def __init__(self, job: Job, session: Session, logs: Path, options: Options, observer: Observer) -> None:
        self.job, self.session, self.logs = job, session, logs
        self.work = session.workspace.local
        self.paths = job.inputs.paths(session)
        self.phases: dict[str, Phase] = {}
        self._options, self._observer = options, observer
        self.secrets = secrets_of(job.cell)
        self._mpi = Path(job.cell.package.recipe).stem
        logs.mkdir(exist_ok=True)

    def script(self, step: Step, extra: str = "") -> str:
        return sh.assignments(self.paths) + step.prelude + extra + step.command

    def run(self, step: Step, extra: str = "", *, rerun: int = 0) -> Ran:
        """`extra` is sh text for just before the command. A rerun has a log of its own."""
        if step.phase not in self.phases:
            self._observer.phase(self.job.cell.id, step.phase)
        name = f"{step.phase}{f'.rerun{rerun}' if rerun else ''}.log"
        log = self.logs / name
        if step.role == "libraries":  # The loader's listing is full of alarming lines that mean nothing.
            (self.logs / "logs").mkdir(exist_ok=True)
            (self.logs / name).touch()
            log = self.logs / "logs" / LOADER_LOG
        began = time.monotonic()
        with log.open("ab") as file, self._session_for(step) as session:
            start = file.tell()
            ended = session.run(self.script(step, extra), file, step.seconds)
        if self.secrets:
            log.write_bytes(masked(log.read_bytes(), self.secrets))
        if ended.cut_short == "endless-output":
            _keep_ends(log)
        seconds = time.monotonic() - began
        if not rerun:
            before = self.phases.get(step.phase, Phase(step.phase, 0, True, name))
            total = round(before.seconds + seconds, 2)
            self.phases[step.phase] = replace(before, seconds=total, passed=before.passed and ended.ok)
        return Ran(step, ended, log, start, seconds)

    @contextmanager
    def _session_for(self, step: Step) -> Iterator[Session]:
        if step.role != "two-nodes":
            yield self.session
            return
        with self.session.two_nodes() as (first, second):
            # The agent starts the launcher's daemon on the second node, in the environment that it needs.
            serve = f"{AGENT} serve >/dev/null 2>&1 &"
            second.run(sh.assignments(self.paths) + step.prelude + serve, io.BytesIO(), 60)
            yield first

    def mark_failed(self, phase: str) -> None:
        self.phases[phase] = replace(self.phases[phase], passed=False)

    def stated(self, cause: str, subject: str | None, text: str) -> Failure:
        text = masked(text.encode(errors="replace"), self.secrets).decode()
        return classify.stated(cause, subject, text, mpi=self._mpi, rules=self._options.rules)

    def diagnose(self, log: Path, directory: str | None = None, *, failed: bool = True) -> Failure | None:
        work = self.paths["WORK"]
        roots = [f"{work}/src", f"{work}/build", self.paths["PREFIX"], work]
        build_dir = self.work / directory if directory else None
        if build_dir and not build_dir.resolve().is_relative_to(self.work.resolve()):
            build_dir = None
        # A step that exited well must not fail on words alone.
        return classify.diagnose(
            log,
            failed=failed,
            build_dir=build_dir,
            mpi=self._mpi,
            roots=roots,
            rules=self._options.rules,
            infer=failed,
        )

    def cause_of(self, ran: Ran) -> Failure:
        """Why a step ended badly."""
        step = ran.step
        if cut := ran.exit.cut_short:
            text = {
                "timeout": f"{step.phase} did not end within {step.seconds:g} s",
                "endless-output": f"{step.phase} printed more than {MAX_LOG_BYTES >> 20} MiB",
                "out-of-memory": f"the kernel killed a process of {step.phase} for lack of memory",
            }[cut]
            tail = "\n".join(ran.output()[-3000:].splitlines()[-20:])
            return replace(self.stated(cut, step.phase, text), excerpt=tail)
        if shutil.disk_usage(self.work).free < _NEARLY_FULL:
            return self.stated("disk-full", None, f"the disk of {self.work} is full")
        if step.role in ("build", "make"):
            self._keep_configure_logs(step)
        failure = self.diagnose(ran.log, step.directory)
        assert failure
        if failure.log:
            failure = replace(failure, log=self.keep(step.directory, failure.log))
        if step.role == "prepare" and not failure.machinery:
            # Tools, unpacking and patches are the matrix's and the machine's affair.
            line = ran.output().strip().rpartition("\n")[2]
            cause = "missing-tool" if ran.exit.status == 127 else "bad-source"
            return replace(self.stated(cause, line[:80], line), machinery=True, excerpt=failure.excerpt)
        if ran.exit.status in (-9, -15, -2, -1) and step.role in ("build", "make") and not failure.machinery:
            # Our own shell was killed from outside, which says nothing about the software.
            # A launcher, though, may end its own process group.
            failure = self.stated("engine-failure", step.phase, f"{step.phase} was killed by another process")
        return failure

    def keep(self, directory: str, name: str) -> str:
        """Copy a file of the build to the results. Returns its name under logs/."""
        kept = name if directory == "build" else f"{directory}/{name}"
        if data := disk.read_inside(self.work, f"{directory}/{name}"):
            disk.write_atomically(self.logs / "logs" / kept, masked(data, self.secrets))
        return kept

    def _keep_configure_logs(self, step: Step) -> None:
        names = ("config.log", "CMakeConfigureLog.yaml", "CMakeError.log")
        self.session.download(*names)
        found = [name for name, entry in disk.entries(self.work / step.directory) if entry.name in names]
        for name in found[:50]:
            self.keep(step.directory, name)


def _keep_ends(log: Path) -> None:
    with log.open("r+b") as file:
        file.seek(-(1 << 20), os.SEEK_END)
        tail = file.read()
        file.seek(1 << 20)
        file.write(b"\n[ci-mpi: cut here]\n" + tail)
        file.truncate()
