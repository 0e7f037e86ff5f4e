"""Many cells in Slurm job arrays. Slurm decides when and where; this only submits and collects."""

import itertools
import os
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Thread

from msgspec.structs import replace

from ci_mpi import disk
from ci_mpi.errors import Interrupted, MachineryError
from ci_mpi.execution import shell
from ci_mpi.execution.events import Observer
from ci_mpi.execution.job import gather
from ci_mpi.execution.options import Options
from ci_mpi.inputs.cache import digest
from ci_mpi.matrix.cell import Cell, Package
from ci_mpi.recipes.dependencies import dependency_cell, with_dependencies
from ci_mpi.recipes.environment import variable
from ci_mpi.recipes.recipe import load
from ci_mpi.results.record import Record, site_of, this_machine
from ci_mpi.results.validity import Today, reusable, settings_hash, short_of
from ci_mpi.scheduling.local import Followup, Result, Runner, quietly, sharing_builds, start_threads
from ci_mpi.scheduling.slurm import array as slurm_array
from ci_mpi.scheduling.slurm.array import Submitted
from ci_mpi.scheduling.slurm.queue import Queue, QueuedTask
from ci_mpi.scheduling.slurm.task import PartialRun, Task

_PATIENCE_SECONDS = 1800  # jobs go on while the controller restarts
_ORDINARY_WAITS = ("None", "Priority", "Resources", "JobArrayTaskLimit")


class SlurmRunner(Runner):
    def __init__(self, options: Options, observer: Observer | None, sbatch_options: list[str]) -> None:
        super().__init__(options, observer)
        self.queue = Queue(sbatch_options)

    def carry_out(self, everything: Sequence[Cell], options: Options) -> list[Result]:
        # An ssh target's cells need no allocation, and its limit on jobs is kept from one machine.
        here = PartialRun(self, [cell for cell in everything if cell.platform.ssh], (), options)
        outcome: Future[list[Result]] = Future()
        beside = Thread(target=_finish, args=(here, outcome), daemon=True)
        beside.start()
        try:
            with self._directory() as directory:
                queued = [cell for cell in everything if not cell.platform.ssh]
                results = _Submission(self, queued, directory, options).finish()
        except BaseException:
            self.stop.set()
            beside.join(5)
            raise
        self.wait([beside])
        results |= {result.record.id: result for result in outcome.result(0)}
        return [results[cell.id] for cell in everything]

    def follow_up(self, followups: Sequence[Followup]) -> list[Result]:
        """A job keeps no install, so each has a job that builds its cells again and then uses them."""
        with self._directory() as directory:
            submission = _Submission(self, (), directory, self.options)
            submission.follow_up(followups)
            return list(submission.finish().values())

    @contextmanager
    def _directory(self) -> Iterator[Path]:
        """A private place for a run's tasks, which may hold secrets. No job outlives it."""
        # Locks don't reach across machines on every shared file system, so each clears only its own.
        parent = self.options.cache.root / "slurm" / digest(os.uname().nodename, str(os.getuid()))[:8]
        for lock in parent.glob("*.lock"):
            if held := disk.try_lock(lock):  # its run was killed
                with held:
                    self._clear(lock.with_suffix(""))
        directory = parent / uuid.uuid4().hex[:12]
        with disk.lock(directory.with_suffix(".lock"), self.stop):
            try:
                directory.mkdir(mode=0o700)
                yield directory
            finally:
                self._clear(directory)

    def _clear(self, directory: Path) -> None:
        with suppress(MachineryError):  # The next run tries again.
            if any(directory.glob("*")):
                self.queue.cancel(directory)
            disk.remove(directory)
            disk.remove(directory.with_suffix(".lock"))


def _finish(part: PartialRun, outcome: Future[list[Result]]) -> None:
    try:
        outcome.set_result(part.finish())
    except (Exception, Interrupted) as error:
        outcome.set_exception(error)


def _built(cell: Cell) -> list[Package]:
    packages = (cell.package, *(project.package for project in cell.downstream))
    return [package for package in packages if not package.installed]


def _needs(cell: Cell) -> list[str]:
    return [] if cell.skip else [dependency_cell(cell, used).id for used in cell.uses if not used.installed]


class _Submission:
    """A cell is submitted once its dependencies are built, so a matrix with none is a single array."""

    def __init__(self, runner: SlurmRunner, cells: Sequence[Cell], directory: Path, options: Options) -> None:
        self.runner, self.options, self.observer = runner, options, runner.observer
        self.directory = directory
        self.waiting = list(cells)
        self.running: list[Submitted] = []
        self.results: dict[str, Result] = {}
        self.stale: set[str] = set()  # cells whose stored pass a node has turned down
        self.numbers = itertools.count()
        self.shown: set[str] = set()

    def finish(self) -> dict[str, Result]:
        self._fetch()
        began = answered = time.monotonic()
        while self.waiting or self.running:
            if ready := [cell for cell in self.waiting if all(need in self.results for need in _needs(cell))]:
                taken = {cell.id for cell in ready}
                self.waiting = [cell for cell in self.waiting if cell.id not in taken]
                self._start(ready)
                continue
            if self.runner.stop.wait(min(15, 0.5 + (time.monotonic() - began) / 50)):
                raise Interrupted
            try:
                listed = self.runner.queue.listed(self.directory)
            except MachineryError as error:
                self._do_without_slurm(error, time.monotonic() - answered > _PATIENCE_SECONDS)
            else:
                answered = time.monotonic()
                self._follow({(task.array, task.index): task for task in listed})
        self._show(set())
        return self.results

    def _fetch(self) -> None:
        """Nodes may have no network. A Docker image can only be built by the node's own engine."""
        provisioner, cells = self.runner.provisioner, [cell for cell in self.waiting if not cell.skip]
        pulled = {c.platform for c in cells if c.platform.runtime == "apptainer"}
        errands: list[Callable[[], object]] = []
        errands += [partial(provisioner.platform, p) for p in pulled if not str(p.image).startswith("/")]
        errands += [partial(gather, cell, provisioner) for cell in cells]
        self.runner.wait(start_threads(4, [partial(quietly, errand) for errand in errands]))

    def _start(self, cells: Sequence[Cell]) -> None:
        likely: list[Cell] = []
        fresh: list[Cell] = []
        for cell in cells:
            if cell.skip or any(record.build.status != "passed" for record in self._dependencies([cell])):
                self._settle([cell])
                continue
            try:
                gather(cell, self.runner.provisioner)
            except (MachineryError, OSError) as error:
                self._settle([cell], error)
            else:
                (likely if self._likely_reused(cell) else fresh).append(cell)
        groups = [(likely, True)] * bool(likely) + [(group, False) for group in sharing_builds(fresh)]
        self._submit([self._task(group, self._dependencies(group), reuse) for group, reuse in groups])

    def follow_up(self, followups: Sequence[Followup]) -> None:
        tasks = []
        for followup in followups:
            if problems := self.runner.fetch(followup.cells):
                self._unexamined(followup.cells, problems[0])
                continue
            kind, task = type(followup), self._task(with_dependencies(list(followup.cells)), (), False)
            tasks.append(replace(task, followup=(f"{kind.__module__}:{kind.__name__}", followup)))
        self._submit(tasks)

    def _submit(self, tasks: Sequence[Task]) -> None:
        queue = self.runner.queue
        for nodes in sorted({task.nodes for task in tasks}):
            alike = [task for task in tasks if task.nodes == nodes]
            try:
                while alike:
                    size, place = queue.largest_array, self.directory / str(next(self.numbers))
                    self.running += slurm_array.submit(queue, place, alike[:size])
                    for cell in (cell for task in alike[:size] if not task.followup for cell in task.cells):
                        self.observer.phase(cell.id, "waiting")
                    del alike[:size]
            except MachineryError as error:
                for task in alike:
                    self._give_up(task, error)

    def _likely_reused(self, cell: Cell) -> bool:
        """Only a node knows its compilers, and so a cell's key. One job looks over all such cells."""
        store, policy = self.options.store, self.options.policy
        origin = gather(cell, self.runner.provisioner).origins.get(variable(cell.package, "ARCHIVE"))
        today = Today([settings_hash(cell)], [origin.content] if origin else None)
        record = reusable(cell, store.history(cell.axes, site_of(cell)), today, policy, store)
        return bool(
            record
            and cell.id not in self.stale
            and not short_of(record, policy.quotas.get(cell.id, {}), store)
        )

    def _dependencies(self, cells: Sequence[Cell]) -> tuple[Record, ...]:
        return tuple(self.results[need].record for need in {need for cell in cells for need in _needs(cell)})

    def _task(self, cells: Sequence[Cell], dependencies: tuple[Record, ...], only_reuse: bool) -> Task:
        options, fetched = self.options, self.runner.provisioner.source
        sources = {load(p.recipe).sources(p): fetched(p) for cell in cells for p in _built(cell)}
        plain = {name: value for name, value in vars(options).items() if isinstance(value, int | str)}
        return Task(
            cells=tuple(cells),
            dependencies=dependencies,
            sources=tuple(sources.items()),
            only_reuse=only_reuse,
            results=options.store.root,
            cache=options.cache.root,
            machine=this_machine(),
            rules=tuple(path.absolute() for path in options.rules),
            policy=options.policy,
            settings=plain,
        )

    def _settle(self, cells: Sequence[Cell], error: Exception | None = None) -> None:
        """Record cells that no job will build, as a local run would."""
        part = PartialRun(self.runner, cells, self._dependencies(cells), self.options)
        self.results |= {result.record.id: result for result in part.settle(error)}

    def _left(self, task: Task) -> list[Cell]:
        return [] if task.followup else [cell for cell in task.cells if cell.id not in self.results]

    def _give_up(self, task: Task, error: MachineryError) -> None:
        if task.followup:
            self._unexamined(task.cells, str(error))
        self._settle(self._left(task), error)

    def _unexamined(self, cells: Sequence[Cell], why: str) -> None:
        """A follow-up's cells have their results already, and the verdict tells what it didn't cover."""
        names = " and ".join(cell.id for cell in cells if not cell.is_dependency)
        self.observer.notice(f"The benchmarks or old programs of {names} didn't run: {why}")

    def _follow(self, listed: dict[tuple[str, str], QueuedTask]) -> None:
        held = [t for t in listed.values() if t.state == "PENDING" and t.reason not in _ORDINARY_WAITS]
        self._show({f"Slurm job {task.array}, which waits: {task.reason}" for task in held})
        for job in list(self.running):
            task = listed.get(job.key)
            if task and task.state == "PENDING":
                continue
            self._collect(job)  # after squeue, so that nothing comes between the two
            if task and not task.ended:
                continue
            self.running.remove(job)
            shell.receive(self.options.cache, job.path.with_suffix(".failed"))
            if job.task.only_reuse and job.done:
                self.stale.update(cell.id for cell in self._left(job.task))
                self.waiting += self._left(job.task)
            elif self._left(job.task) or not job.done:
                self._give_up(job.task, job.ending(task))

    def _do_without_slurm(self, error: MachineryError, for_good: bool) -> None:
        for job in list(self.running):
            self._collect(job)
            if job.done and not self._left(job.task):
                self.running.remove(job)
            elif for_good:
                self.running.remove(job)
                self._give_up(job.task, error)

    def _collect(self, job: Submitted) -> None:
        """Pass on what a job has said."""
        for event in job.events():
            before = self.results.get(event.cell)
            if event.record and not (before and before.record.run >= event.record.run):
                self.results[event.cell] = Result(event.record, event.reused)
                self.observer.finished(event.record, event.reused)
            elif event.phase:
                self.observer.phase(event.cell, event.phase)

    def _show(self, activities: set[str]) -> None:
        for name in activities - self.shown:
            self.observer.activity(name)
        for name in self.shown - activities:
            self.observer.activity_ended(name)
        self.shown = activities
