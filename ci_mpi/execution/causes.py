"""Why a step failed, and whose fault that is. A message in a log isn't enough to blame the machine."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from platform import freedesktop_os_release

from msgspec.structs import replace

from ci_mpi import disk
from ci_mpi.diagnosis import classify
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.diagnosis.hints import Situation
from ci_mpi.execution.step_runner import Ran, StepRunner
from ci_mpi.recipes.steps import Build, Launch, Prepare
from ci_mpi.results.outcome import Outcome, failed
from ci_mpi.runtimes.base import MAX_LOG_BYTES
from ci_mpi.secrecy import masked

_FULL = 4 << 20
_NEARLY_FULL = 256 << 20  # a tool that runs out of space removes what it was writing


@dataclass(frozen=True)
class Causes:
    steps: StepRunner
    rules: Sequence[Path]

    @property
    def _mpi(self) -> str:
        return Path(self.steps.job.cell.package.recipe).stem

    def _situation(self, phase: str) -> Situation:
        platform, package = self.steps.job.cell.platform, self.steps.job.cell.package
        system = platform.image or ""
        if platform.runtime == "host":
            with suppress(OSError):
                system = freedesktop_os_release()["ID"]
        name = platform.name if platform.runtime == "docker" else ""
        return Situation(self._mpi, phase, f"{package.name} {package.version}", system, name)

    def stated(self, ran: Ran, cause: str, subject: str | None, text: str, **fields: object) -> Outcome:
        """A failure that ci-mpi saw for itself. `fields` are more of the failure's."""
        text = masked(text.encode(errors="replace"), self.steps.secrets).decode()
        failure = classify.stated(cause, subject, text, mpi=self._mpi, rules=self.rules)
        return failed(replace(failure, **fields), ran.step.phase, self._name(ran.log))

    def diagnose(
        self, log: Path, directory: str | None = None, *, failed: bool = True, phase: str = ""
    ) -> Failure | None:
        work, local = self.steps.paths["WORK"], self.steps.work
        roots = [f"{work}/src", f"{work}/build", self.steps.paths["PREFIX"], work]
        build_dir = local / directory if directory else None
        if build_dir and not build_dir.resolve().is_relative_to(local.resolve()):
            build_dir = None
        # A step that exited with 0 fails only by an explicit rule, never by inference from its wording.
        return classify.diagnose(
            log,
            failed=failed,
            build_dir=build_dir,
            where=self._situation(phase),
            roots=roots,
            rules=self.rules,
            infer=failed,
        )

    def read(self, ran: Ran, failure: Failure, log: Path | None = None) -> Outcome:
        """A failure that the rules found in a log, by default the step's."""
        is_proven = failure.machinery and self._is_proven(ran, failure.cause)
        outcome = failed(replace(failure, machinery=is_proven), ran.step.phase, self._name(log or ran.log))
        suspects = failure.machinery and not is_proven
        return replace(outcome, rules=classify.rules_digest(self.rules), suspects_machine=suspects)

    def of(self, ran: Ran) -> Outcome:
        """Why a step ended badly."""
        step, work = ran.step, self.steps.work
        if cut := ran.exit.cut_short:
            text = {
                "timeout": f"{step.phase} did not end within {step.seconds:g} s",
                "endless-output": f"{step.phase} printed more than {MAX_LOG_BYTES >> 20} MiB",
                "out-of-memory": f"the kernel killed a process of {step.phase} for lack of memory",
                "too-many-processes": f"{step.phase} reached the container's limit on processes",
            }[cut]
            tail = "\n".join(ran.output()[-3000:].splitlines()[-20:])
            return self.stated(ran, cut, step.phase, text, excerpt=tail)
        if shutil.disk_usage(work).free < _FULL:
            return self.stated(ran, "disk-full", None, f"the disk of {work} is full")
        if isinstance(step, Launch) and (
            no_gpu := re.search(r"ci-mpi smoke: (no usable GPU.*)", ran.output())
        ):
            return self.stated(ran, "engine-failure", "GPU", no_gpu[1])
        if isinstance(step, Build) and ran.exit.status in (-9, -15, -2, -1):
            # Our own shell was killed from outside. A launcher, though, may end its own process group.
            return self.stated(
                ran, "engine-failure", step.phase, f"{step.phase} was killed by another process"
            )
        if isinstance(step, Build):
            self._keep_configure_logs(step.directory)
        failure = self.diagnose(ran.log, step.directory, phase=step.phase)
        assert failure
        if failure.log:
            failure = replace(failure, log=self.steps.keep(step.directory, failure.log))
        if not isinstance(step, Prepare):
            return self.read(ran, failure)
        # A missing tool, a bad archive or a patch that doesn't apply is an error, not the software's fault.
        if failure.machinery:
            return failed(failure, step.phase, self._name(ran.log))
        line = ran.output().strip().rpartition("\n")[2]
        cause = "missing-tool" if ran.exit.status == 127 else "bad-source"
        return self.stated(ran, cause, line[:80], line, machinery=True, excerpt=failure.excerpt)

    def _is_proven(self, ran: Ran, cause: str) -> bool:
        if cause == "disk-full":
            shared_memory = ["/dev/shm"] if self.steps.job.cell.platform.runtime == "host" else []
            return any(_lacks_room(place) for place in (str(self.steps.work), *shared_memory))
        return cause == "out-of-memory" and ran.memory_kills > 0 and self.steps.session.shares_files

    def _name(self, log: Path) -> str:
        return str(log.relative_to(self.steps.logs))

    def _keep_configure_logs(self, directory: str) -> None:
        names = ("config.log", "CMakeConfigureLog.yaml", "CMakeError.log")
        self.steps.session.download(*names)
        found = [name for name, entry in disk.entries(self.steps.work / directory) if entry.name in names]
        for name in found[:50]:
            self.steps.keep(directory, name)


def _lacks_room(directory: str) -> bool:
    if not os.path.isdir(directory):
        return False
    usage = shutil.disk_usage(directory)
    try:  # Only writing shows a quota, or a lack of inodes.
        with tempfile.TemporaryFile(dir=directory) as file:
            file.write(bytes(_FULL))
            os.fsync(file.fileno())
    except OSError:
        return True
    return usage.free < min(_NEARLY_FULL, usage.total // 10)
