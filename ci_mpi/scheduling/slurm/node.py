"""The program that a Slurm job runs: `python -m ci_mpi.scheduling.slurm.node TASK_FILE`."""

import os
import pkgutil
import re
import signal
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

import msgspec

from ci_mpi.errors import CiMpiError, Interrupted, MachineryError
from ci_mpi.execution import cores, shell, workdirs
from ci_mpi.execution.events import Observer
from ci_mpi.execution.job import Job
from ci_mpi.execution.options import Options
from ci_mpi.execution.provisioner import Provisioner
from ci_mpi.inputs.cache import Cache
from ci_mpi.inputs.sources import Fetched
from ci_mpi.matrix.cell import Cell, Package
from ci_mpi.recipes.recipe import load
from ci_mpi.results.outcome import TestResult
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store
from ci_mpi.scheduling.local import Runner
from ci_mpi.scheduling.slurm import queue as slurm_queue
from ci_mpi.scheduling.slurm.task import Event, PartialRun, Task


@dataclass(frozen=True)
class _JobCache(Cache):
    """The shared cache, with scratch that is this job's alone. Its cores are counted there."""

    own: Path

    @property
    def scratch(self) -> Path:
        return self.own


class _JobStore(Store):
    """A build fails when Slurm or the kernel kills its processes. That is not the software's fault."""

    def save(self, record: Record, files: Path | None = None, tests: Sequence[TestResult] = ()) -> None:
        if files and record.failure and slurm_queue.is_ending():
            raise Interrupted  # the submitting process learns why, and records it
        if record.status == "failed" and _memory_kills():
            problem = f"the job ran out of memory, and {record.phase} failed. Raise sbatch's --mem."
            raise MachineryError("out-of-memory", problem)
        super().save(record, files, tests)


def _memory_kills() -> bool:
    for group in cores.cgroups():
        for name in ("memory.events", "memory.oom_control") if "job_" in str(group) else ():
            with suppress(OSError):
                if re.search(r"^oom_kill [1-9]", (group / name).read_text(), re.M):
                    return True
    return False


class _Reporter(Observer):
    def __init__(self, events: Path) -> None:
        self._events, self._lock = events, Lock()
        self.failed: set[str] = set()  # build keys

    def phase(self, cell_id: str, phase: str) -> None:
        if phase != "waiting":
            self.say(Event(cell_id, phase))

    def finished(self, record: Record, reused: bool) -> None:
        if record.status == "failed" and record.build_key:
            self.failed.add(record.build_key)
        self.say(Event(record.id, record=record, reused=reused))

    def say(self, event: Event) -> None:
        # NFS shows a write to other machines once the file is closed.
        with self._lock, self._events.open("ab") as file:
            file.write(msgspec.json.encode(event) + b"\n")


class _FixedSources(Provisioner):
    """An address or a directory may have changed while the job was in the queue."""

    def __init__(self, runner: Runner, task: Task) -> None:
        super().__init__(runner.options, runner.observer, runner.stop)
        self._sources = dict(task.sources)

    def source(self, package: Package, cell: Cell | None = None) -> Fetched:
        return self._sources[load(package.recipe).sources(package)]


class _OnlyReuse(PartialRun):
    def _build(self, jobs: list[Job], rank: int) -> None:
        raise Interrupted  # which leaves these cells without a result, and lets the others go on


def serve(path: Path) -> None:
    task, env = Task.read(path), os.environ
    if not (task.results / "runs").is_dir():
        raise MachineryError("engine-failure", f"the node doesn't see the results directory {task.results}")
    env["CI_MPI_MACHINE"] = task.machine
    env["CI_MPI_SCRATCH"] = env.get("CI_MPI_SCRATCH") or env.get("SLURM_TMPDIR") or tempfile.gettempdir()
    if task.nodes > 1:  # Each node runs programs from the build tree.
        env["CI_MPI_SCRATCH"] = str(task.cache)
    node = Cache(task.cache)
    workdirs.sweep(node)
    with workdirs.claim(node, "slurm") as slot:
        slot.prepare("host")
        cache = _JobCache(task.cache, slot.root)
        options = Options(_JobStore(task.results), cache, task.policy, rules=task.rules, **task.settings)
        options = replace(options, jobs=options.jobs and min(options.jobs, cores.available()))
        reporter = _Reporter(path.with_suffix(".events"))
        runner = Runner(options, reporter)
        runner.provisioner = _FixedSources(runner, task)
        kind = _OnlyReuse if task.only_reuse else PartialRun
        with suppress(Interrupted):
            if task.followup:
                msgspec.convert(task.followup[1], pkgutil.resolve_name(task.followup[0])).run(runner)
            else:
                kind(runner, task.cells, task.dependencies, options).finish()
        shell.send(cache, reporter.failed, path.with_suffix(".failed"))
        reporter.say(Event())


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        serve(Path(sys.argv[1]))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGTERM)
    except CiMpiError as error:
        sys.exit(str(error))
