"""Running many cells on this machine's cores. Valid results are reused, and the rest are built."""

import queue
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from threading import Event, Thread
from time import monotonic
from typing import Protocol

import msgspec

from ci_mpi import disk
from ci_mpi.errors import Interrupted, MachineryError, UsageError
from ci_mpi.execution import cores, workdirs
from ci_mpi.execution.events import Observer
from ci_mpi.execution.job import Job, RuledOut, gather, resolve
from ci_mpi.execution.options import Options
from ci_mpi.execution.provisioner import Provisioner
from ci_mpi.execution.records import skipped, stopped
from ci_mpi.matrix.cell import Cell
from ci_mpi.recipes import needs
from ci_mpi.recipes.dependencies import dependency_cell, with_dependencies
from ci_mpi.results.installs import DependencyPrefix, KeptTrees
from ci_mpi.results.record import Intent, Manifest, Record, new_run, site_of, this_machine
from ci_mpi.results.store import History
from ci_mpi.results.validity import Policy, Today, reusable, settings_hash, short_of
lazy from ci_mpi.execution.build import Builder

_GRACE_SECONDS = 1.5  # nox gives an interrupted session two


@dataclass(frozen=True)
class Result:
    record: Record
    reused: bool = False


class Followup(Protocol):
    """Work on the installs of some cells, which builds those that it lacks. A struct, so it can be sent."""

    @property
    def cells(self) -> Sequence[Cell]: ...

    def run(self, runner: Runner) -> list[Result]:
        """Returns what it had to build."""


class Runner:
    """Inputs are fetched once for a runner, so all of its runs build the same bytes."""

    def __init__(self, options: Options, observer: Observer | None = None) -> None:
        self.options = options
        self.observer = observer or Observer()
        self.stop = Event()
        self.provisioner = Provisioner(options, self.observer, self.stop)

    def announce(self, cells: Sequence[Cell], elsewhere: Sequence[Cell] = ()) -> None:
        """Write the run's manifest. `elsewhere` are the other shards' cells."""
        intents = [Intent(cell.axes, cell.platform.runtime, settings_hash(cell)) for cell in cells]
        intents += [Intent(cell.axes, cell.platform.runtime, settings_hash(cell), True) for cell in elsewhere]
        self.options.store.announce(Manifest(run=new_run(), machine=this_machine(), cells=tuple(intents)))

    def run(
        self, cells: Sequence[Cell], elsewhere: Sequence[Cell] = (), policy: Policy | None = None
    ) -> list[Result]:
        """A result for each cell, and for each dependency that one needs. `policy` replaces the options'."""
        everything = with_dependencies(list(cells))
        self.announce(everything, elsewhere)
        self.observer.planned([cell.id for cell in everything])
        workdirs.sweep(self.options.cache)
        return self.carry_out(everything, replace(self.options, policy=policy or self.options.policy))

    def carry_out(self, everything: Sequence[Cell], options: Options) -> list[Result]:
        return LocalRun(self, everything, options).finish()

    def follow_up(self, followups: Sequence[Followup]) -> list[Result]:
        """Run each where cells are built."""
        return [result for followup in followups for result in followup.run(self)]

    def fetch(self, cells: Sequence[Cell]) -> list[str]:
        """Get every input that the cells need. Returns what went wrong."""
        problems: dict[str, None] = {}

        def get(supply: Callable[[], object]) -> None:
            try:
                supply()
            except MachineryError as error:
                problems[str(error)] = None

        self.wait(
            start_threads(
                4, [partial(get, supply) for supply in self.errands(with_dependencies(list(cells)))]
            )
        )
        return list(problems)

    def errands(self, cells: Sequence[Cell]) -> list[Callable[[], object]]:
        errands: dict[object, Callable[[], object]] = {}
        for cell in (cell for cell in cells if not cell.skip):
            platform = needs.platform(cell)
            errands.setdefault(platform, partial(self.provisioner.platform, platform))
            projects = tuple(project.package.name for project in cell.downstream)
            inputs = (
                cell.package.name,
                cell.package.version,
                cell.cuda,
                cell.platform.arch,
                projects,
                cell.compiler.name,
            )
            errands.setdefault(inputs, partial(gather, cell, self.provisioner))
        return list(errands.values())

    def wait(self, threads: Sequence[Thread]) -> None:
        try:
            for thread in threads:
                thread.join()
        except BaseException:
            self.stop.set()
            deadline = monotonic() + _GRACE_SECONDS
            for thread in threads:
                thread.join(max(0, deadline - monotonic()))
            raise


def start_threads(count: int, tasks: Iterable[Callable[[], object]]) -> list[Thread]:
    """Do tasks in order. The threads are daemons, so a stalled download can't hold up an exit."""
    pending: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
    for task in tasks:
        pending.put(task)

    def work() -> None:
        with suppress(queue.Empty, Interrupted):
            while True:
                pending.get_nowait()()

    threads = [Thread(target=work, daemon=True) for _ in range(min(count, pending.qsize()))]
    for thread in threads:
        thread.start()
    return threads


def sharing_builds(cells: Iterable[Cell]) -> list[list[Cell]]:
    """Cells that differ only in run-time settings share a build."""
    groups: dict[bytes, list[Cell]] = {}
    for cell in cells:
        shared = msgspec.structs.replace(
            cell, variant="", stands_for=None, run_env={}, launcher=None, checks=()
        )
        groups.setdefault(msgspec.json.encode(shared), []).append(cell)
    return list(groups.values())


class LocalRun:
    def __init__(self, runner: Runner, cells: Sequence[Cell], options: Options) -> None:
        self.runner, self.cells, self.observer, self.options = runner, cells, runner.observer, options
        self.results: dict[str, Future[Result]] = {cell.id: Future() for cell in cells}
        self.histories = {cell.id: self._history(cell) for cell in cells}
        self.unfinished: dict[str, Record] = {}
        self.local = cores.Cores(
            options.cache.scratch / "cores", options.jobs or cores.available(), runner.stop
        )

    def _history(self, cell: Cell) -> History:
        return self.options.store.history(cell.axes, site_of(cell))

    def finish(self) -> list[Result]:
        ordered = sorted(sharing_builds(self.cells), key=self._urgency)
        # Downloads and image builds for later cells overlap with the first builds.
        start_threads(
            3, [partial(quietly, errand) for errand in self.runner.errands([g[0] for g in ordered])]
        )
        self.runner.wait(start_threads(1, [partial(quietly, self._say_what_lacks)]))
        remote = len({cell.platform for cell in self.cells if cell.platform.ssh})
        tasks = [partial(self._guarded, group, rank) for rank, group in enumerate(ordered)]
        self.runner.wait(start_threads(self.local.count + 4 * remote + 8, tasks))
        return [self.results[cell.id].result(0) for cell in self.cells]

    def _say_what_lacks(self) -> None:
        on_host = [cell for cell in self.cells if cell.platform.runtime == "host" and not cell.skip]
        for complaint in self.runner.provisioner.lacks(on_host):
            self.observer.notice(complaint)

    def _urgency(self, group: list[Cell]) -> tuple[bool, bool, float]:
        """Dependencies first, in their own order. Then likely failures, then long builds."""
        cell = group[0]
        if cell.is_dependency:
            return False, False, 0
        last = self.histories[cell.id].latest or self.options.store.nearest(cell.axes)
        seconds = last.seconds if last else float("inf")
        return True, not (last and last.status == "failed"), -seconds

    def _guarded(self, group: list[Cell], rank: int) -> None:
        try:
            self._serve(group, rank)
        except (Interrupted, UsageError) as error:
            for cell in group:
                if not self.results[cell.id].done():
                    self.results[cell.id].set_exception(error)
        except Exception as error:
            for cell in group:
                if not self.results[cell.id].done():
                    self._conclude(cell, stopped(cell, error))

    def _conclude(self, cell: Cell, record: Record) -> None:
        """Store and deliver a record that has no logs."""
        latest = self.histories[cell.id].latest
        if record.skip and latest and (latest.skip, latest.definition) == (record.skip, record.definition):
            record = latest
        else:
            try:
                self.options.store.save(record)
            except OSError as error:  # The manifest shows that this cell has no result.
                record = stopped(cell, error)
        self._deliver(Result(record))

    def _deliver(self, result: Result) -> None:
        self.results[result.record.id].set_result(result)
        self.observer.finished(result.record, result.reused)

    def _serve(self, group: list[Cell], rank: int) -> None:
        first, cache = group[0], self.options.cache
        if self.runner.stop.is_set():
            raise Interrupted
        if first.skip:
            for cell in group:
                self._conclude(cell, skipped(cell, first.skip))
            return
        dependencies = self._dependencies(first)
        jobs = [resolve(cell, self.runner.provisioner, cache, dependencies) for cell in group]
        with ExitStack() as stack:
            if jobs[0].prefix:
                self._claim(jobs[0], jobs[0].prefix, stack)
            if not (jobs := [job for job in jobs if not self._reuse(job)]):
                return
            jobs[0].facts()
            for record in dependencies.values():  # Nobody may rebuild or prune a dependency under us.
                prefix = DependencyPrefix.of(cache, record.build_key or "")
                stack.enter_context(disk.lock(prefix.lock, self.runner.stop, shared=True))
                if not prefix.is_complete:
                    raise MachineryError(
                        "dependency-failed", f"another run removed the dependency in {prefix.path}"
                    )
                prefix.mark_complete()
            self._build(jobs, rank)

    def _build(self, jobs: list[Job], rank: int) -> None:
        cell, budget, stop = jobs[0].cell, self.local, self.runner.stop
        if cell.platform.ssh:
            place = self.options.cache.scratch / f"cores-{cell.platform.ssh.replace('/', '_')}"
            budget = cores.Cores(place, cell.platform.jobs or 1, stop)
        self.observer.phase(cell.id, "waiting")
        with budget.hold(rank):
            for record in Builder(self.options, self.observer, budget, stop, self.unfinished).build(jobs):
                if jobs[0].prefix and not record.build.failure:
                    jobs[0].prefix.mark_complete()
                self._deliver(Result(record))

    def _dependencies(self, cell: Cell) -> dict[str, Record]:
        records = {}
        for used in (used for used in cell.uses if not used.installed):
            records[used.name] = record = self.results[dependency_cell(cell, used).id].result().record
            if record.skip:
                raise RuledOut(f"{record.id}: {record.skip}")
            if record.build.failure:
                raise MachineryError("dependency-failed", f"its dependency {record.id} did not build")
        return records

    def _claim(self, job: Job, prefix: DependencyPrefix, stack: ExitStack) -> None:
        """Get the sole right to build a dependency, unless another process builds it meanwhile."""
        while not self._reusable(job):
            if lock := disk.try_lock(prefix.lock):
                stack.enter_context(lock)
            elif self.runner.stop.wait(0.2):
                raise Interrupted
            self.histories[job.cell.id] = self._history(job.cell)
            if lock:
                return

    def _reusable(self, job: Job) -> Record | None:
        cell, store, policy = job.cell, self.options.store, self.options.policy
        today = Today([job.provenance.definition], key=job.provenance.key)
        record = reusable(cell, self.histories[cell.id], today, policy, store)
        if not record or (job.prefix and not record.build.failure and not job.prefix.is_complete):
            return None
        if cell.id in policy.installs and not KeptTrees(self.options.cache).find(job.build_key):
            return None
        if short_of(record, policy.quotas.get(cell.id, {}), store):
            self.unfinished[cell.id] = record
            return None
        return record

    def _reuse(self, job: Job) -> bool:
        if not (record := self._reusable(job)):
            return False
        if record is not self.histories[job.cell.id].latest:
            record = self.options.store.renew(record)
        self._deliver(Result(record, reused=True))
        return True


def quietly(errand: Callable[[], object]) -> None:
    with suppress(Exception):  # Each cell that needs it meets the same error, and records it.
        errand()
