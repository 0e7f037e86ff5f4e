"""Making one build, or reusing a kept install, and testing the cells that share it."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from msgspec.structs import replace

from ci_mpi import disk
from ci_mpi.compile_cache.session import CompileCache
from ci_mpi.errors import MachineryError
from ci_mpi.execution import repro, shell, workdirs
from ci_mpi.execution.causes import Causes
from ci_mpi.execution.cores import Cores
from ci_mpi.execution.events import Observer
from ci_mpi.execution.examination import Built, examine, top_up
from ci_mpi.execution.increments import CONFIGURING, WorkingTree
from ci_mpi.execution.job import Job, secrets_of
from ci_mpi.execution.make import make, parallel
from ci_mpi.execution.options import Options
from ci_mpi.execution.parallel_directories import ParallelDirectories
from ci_mpi.execution.records import machinery_failure
from ci_mpi.execution.step_runner import Ran, StepRunner
from ci_mpi.recipes.steps import SMOKE, Make, Step
from ci_mpi.results.installs import Install, KeptTrees
from ci_mpi.results.outcome import Outcome, failed
from ci_mpi.results.record import Record
from ci_mpi.results.store import REPRO
from ci_mpi.runtimes.base import Session
from ci_mpi.secrecy import masked


@dataclass(frozen=True)
class Builder:
    options: Options
    observer: Observer
    cores: Cores
    stop: Event
    unfinished: Mapping[str, Record]  # by cell, a valid result whose tests need more attempts

    def build(self, jobs: Sequence[Job]) -> Iterator[Record]:
        """Build once, test each job on that build, and store each record."""
        doubtful: list[Job] = []
        yield from self._attempt(
            jobs, any(self.options.policy.wants_clean(job.cell) for job in jobs), doubtful
        )
        if doubtful:
            yield from self._attempt(doubtful, True, [])

    def _attempt(self, jobs: Sequence[Job], clean: bool, doubtful: list[Job]) -> Iterator[Record]:
        """A job that fails in a whole build with shortcuts is added to `doubtful`, and is not recorded."""
        first, options = jobs[0], self.options
        trees = KeptTrees(options.cache, options.cache_gb << 29)
        kept = self._usable(trees.find(first.build_key), jobs, clean)
        # A container shows any directory at the same path.
        own = Path(kept.directory) if kept and first.cell.platform.runtime == "host" else None
        tree = first.snapshot and WorkingTree(first, first.snapshot, options)
        if tree and not kept:
            own = tree.place.root
        if own and workdirs.WorkDirectory(own).is_taken:
            self.observer.note(
                first.cell.id, "waiting for the run or shell that is using its build directory"
            )
        with workdirs.claim(options.cache, "/".join(first.cell.axes.lineage), own, self.stop) as place:
            if not (kept and trees.take(first.build_key, kept, place.root)):
                kept = None
                if first.prefix:
                    first.prefix.clear()
            goes_on, why_not = tree.fill(place, clean) if tree and not kept else (False, None)
            if why_not:
                self.observer.note(first.cell.id, f"starting over: {why_not}")
            place.prepare(first.cell.platform.runtime)
            is_wanted = False
            with closing(first.runtime.open(first.workspace(place.work))) as session:
                if kept:
                    built = Built(Outcome(status="passed"), kept, is_kept=True)
                else:
                    built = self._build(first, session, place.root, clean, goes_on)
                    if session.shares_files and (tree or not built.outcome.failure):
                        trees.stamp(place.root, None if built.outcome.failure else built.install)
                    if tree:
                        tree.remember(place.root, built.outcome)
                for job in jobs:
                    if record := self._test(job, session, place.root, built):
                        is_wanted |= record.status == "failed" or (session.shares_files and record.is_real)
                        shell.remember(place, job, session, record)
                        yield record
                    else:
                        doubtful.append(job)
            if is_wanted:
                trees.keep(place.root, first.build_key)

    def _usable(self, install: Install | None, jobs: Sequence[Job], clean: bool) -> Install | None:
        if (
            not install
            or (clean and not install.is_clean)
            or (jobs[0].prefix and not jobs[0].prefix.is_complete)
        ):
            return None
        policy = self.options.policy
        is_accepted = all(
            policy.is_recent(job.cell, install.built)
            and policy.allows(job.cell, install.is_clean, install.incremental)
            for job in jobs
        )
        return install if is_accepted else None

    def _build(self, job: Job, session: Session, root: Path, clean: bool, incremental: bool) -> Built:
        options = self.options
        cache = (
            None
            if clean or incremental
            else CompileCache(options.cache.root / "objects", options.cache_gb << 29)
        )
        steps = StepRunner(job, session, root / "logs", self.observer)
        is_suited = not clean and ParallelDirectories.suits(steps, self.cores)
        directories = ParallelDirectories(steps, self.cores) if is_suited else None
        outcome, reused = Outcome(status="passed"), 0
        for step in (step for step in job.plan.building if not (incremental and step.phase in CONFIGURING)):
            try:
                if isinstance(step, Make):
                    ran, reused = make(steps, step, self.cores, cache, directories)
                else:
                    ran = (directories and self._side_by_side(directories, steps, step)) or steps.run(step)
                outcome = outcome if ran.exit.ok else Causes(steps, options.rules).of(ran)
            except (MachineryError, OSError) as error:
                outcome = failed(machinery_failure(error, job.cell), step.phase, f"{step.phase}.log")
            if outcome.failure:
                break
        phases, reordered = tuple(steps.phases.values()), bool(directories and directories.is_used)
        install = Install(
            options.policy.began, str(root), phases, reused, incremental=incremental, reordered=reordered
        )
        return Built(outcome, install)

    def _side_by_side(self, directories: ParallelDirectories, steps: StepRunner, step: Step) -> Ran | None:
        if step.phase == "install":
            with parallel(steps, step, self.cores) as jobs:
                return directories.run(step, jobs)
        return directories.configure(step) if step.phase == "configure" else None

    def _test(self, job: Job, session: Session, root: Path, built: Built) -> Record | None:
        """The stored record, or None if a shortcut may be to blame for a failure."""
        options, logs, earlier = self.options, root / "results", self.unfinished.get(job.cell.id)
        # If the smoke test never passed, the suites after it have yet to start.
        is_whole = earlier and (earlier.nodes or SMOKE not in earlier.suites)
        if earlier and is_whole and built.is_kept and earlier.built == built.install.built:
            shutil.copytree(options.store.directory(earlier), logs, copy_function=shutil.copyfile)
            steps = StepRunner(job, session, logs, self.observer, earlier.phases)
            record, tests = top_up(earlier, steps, self.cores, options)
        else:
            shutil.copytree(root / "logs", logs)
            steps = StepRunner(job, session, logs, self.observer, built.install.phases)
            record, tests = examine(built, steps, self.cores, options)
        if not (record.clean or record.incremental) and any(
            one.status == "failed" and not one.flaky for one in record.unexpected
        ):
            if options.policy.rebuild or not (job.snapshot and options.policy.incremental):
                disk.remove(logs)
                return None
            # Whoever takes incremental builds wants a failure at once. The mark keeps it out of verdicts.
            record = replace(record, incremental=True)
        script = repro.script(job, record).encode(errors="surrogateescape")
        (logs / REPRO).write_bytes(masked(script, secrets_of(job.cell)))
        options.store.save(record, logs, tests)
        disk.remove(logs)
        return record
