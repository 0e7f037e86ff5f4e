"""One build from start to finish, and the cells that share it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ci_mpi import disk
from ci_mpi.compile_cache.session import CompileCache as ObjectCache
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.errors import MachineryError
from ci_mpi.execution import make as making
from ci_mpi.execution import repro, shell, workdirs
from ci_mpi.execution.cores import Cores
from ci_mpi.execution.events import Observer
from ci_mpi.execution.job import Job, secrets_of
from ci_mpi.execution.options import Options
from ci_mpi.execution.records import machinery_failure, record_of
from ci_mpi.execution.step_runner import StepRunner
from ci_mpi.execution.testing import Trial
from ci_mpi.results.record import Record, Status
from ci_mpi.results.store import REPRO
from ci_mpi.runtimes.base import Session, Workspace
from ci_mpi.secrecy import masked, masked_values

_FREE_TEXT = ("failure", "tests", "configure", "environment", "loads")


@dataclass
class _Built:
    bench: StepRunner
    failure: Failure | None = None
    phase: str = "prepare"
    objects_reused: int = 0


@dataclass(frozen=True)
class Builder:
    options: Options
    observer: Observer
    cores: Cores

    def build(self, jobs: Sequence[Job]) -> Iterator[Record]:
        """Build once, try each job on that build, and store each record."""
        options, cell = self.options, jobs[0].cell
        # Later clean builds stand on a dependency, so it must be clean too.
        clean = options.clean or cell.is_dependency
        objects = None if clean else ObjectCache(options.cache.root / "objects", options.cache_gb << 29)
        doubtful: list[Job] = []
        yield from self._attempt(jobs, objects, doubtful)
        if doubtful:
            yield from self._attempt(doubtful, None, [])

    def _attempt(
        self, jobs: Sequence[Job], objects: ObjectCache | None, doubtful: list[Job]
    ) -> Iterator[Record]:
        """A job that fails with reused objects is added to `doubtful`, and is not recorded."""
        first, options = jobs[0], self.options
        mounts = dict(first.inputs.mounts.values())
        with workdirs.claim(options.cache, "/".join(first.cell.axes.lineage)) as slot:
            slot.note_runtime(first.cell.platform.runtime)
            failed = None
            with closing(first.runtime.open(Workspace(slot.work, mounts))) as session:
                built = self._build(first, session, slot.root / "logs", objects)
                for number, job in enumerate(jobs):
                    logs = slot.root / f"logs-{number}"
                    shutil.copytree(built.bench.logs, logs)
                    record = self._try(job, built, logs)
                    if record.status == "failed" and built.objects_reused and not record.is_flaky:
                        doubtful.append(job)
                        continue
                    options.store.save(record, logs)
                    disk.remove(workdirs.kept_tree(options.cache, options.store.root, job.cell.id))
                    if record.status == "failed" and not failed:
                        failed = job, record
                        shell.remember(slot, job, record.phase)
                    yield record
            if failed:
                workdirs.keep(slot, workdirs.kept_tree(options.cache, options.store.root, failed[0].cell.id))

    def _build(self, job: Job, session: Session, logs: Path, objects: ObjectCache | None) -> _Built:
        built = _Built(StepRunner(job, session, logs, self.options, self.observer))
        try:
            for step in job.plan.building:
                built.phase = step.phase
                if step.role == "make":
                    ran, built.objects_reused = making.make(built.bench, step, self.cores, objects)
                else:
                    ran = built.bench.run(step)
                if not ran.exit.ok:
                    built.failure = built.bench.cause_of(ran)
                    break
        except (MachineryError, OSError) as error:
            built.failure = machinery_failure(error, job.cell)
        return built

    def _try(self, job: Job, built: _Built, logs: Path) -> Record:
        bench = StepRunner(job, built.bench.session, logs, self.options, self.observer)
        bench.phases = dict(built.bench.phases)
        trial = Trial(bench, self.cores, built.failure, built.phase)
        surface: dict[str, str] = {}
        try:
            if not trial.failure:
                trial.run()
                surface = trial.write_surface()  # A build that doesn't run well may have lost more.
        except (MachineryError, OSError) as error:
            trial.failure = machinery_failure(error, job.cell)
        status: Status = "passed" if not trial.failure else "error" if trial.failure.machinery else "failed"
        facts = job.facts()
        environment = {"image": job.identity, **facts, "cuda": job.cell.cuda and job.cell.cuda.name}
        record = record_of(
            job.cell,
            status,
            phase=trial.phase,
            failure=trial.failure,
            flaky=trial.flaky,
            key=job.key,
            rebuilt=self.options.rebuild,
            loads=trial.loads,
            source=job.origin,
            configure=job.plan.configure,
            environment={name: value for name, value in environment.items() if value and name[0] != "#"},
            clean=not built.objects_reused,
            objects_reused=built.objects_reused,
            cuda_level=trial.cuda_level,
            nodes=trial.nodes,
            phases=tuple(bench.phases.values()),
            tests=trial.tests,
            surface=surface,
        )
        secrets = secrets_of(job.cell)
        script = repro.script(job, record).encode(errors="surrogateescape")
        (logs / REPRO).write_bytes(masked(script, secrets))
        fields = msgspec.to_builtins(record)
        texts = {name: masked_values(fields[name], secrets) for name in _FREE_TEXT}
        return msgspec.convert(fields | texts, Record)
