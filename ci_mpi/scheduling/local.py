"""Many cells on this machine's cores: what can be reused is, and the rest is built."""

import queue
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from threading import Event, Thread
from time import monotonic, sleep

import msgspec

from ci_mpi import disk
from ci_mpi.errors import Interrupted, MachineryError, UsageError
from ci_mpi.execution import cores, workdirs
from ci_mpi.execution.events import Observer
from ci_mpi.execution.job import Job, RuledOut, definition, gather, install_directory, resolve
from ci_mpi.execution.options import Options
from ci_mpi.execution.provisioner import Provisioner
from ci_mpi.execution.records import machinery_failure, record_of
from ci_mpi.matrix.cell import Cell
from ci_mpi.recipes.dependencies import dependency_cell, with_dependencies
from ci_mpi.results.record import Intent, Manifest, Record, new_run, this_machine
from ci_mpi.results.store import History

_GRACE_SECONDS = 1.5  # nox gives an interrupted session two


@dataclass(frozen=True)
class Result:
    record: Record
    reused: bool = False


class Runner:
    """Inputs are fetched once for a runner, so all of its runs build the same bytes."""

    def __init__(self, options: Options, observer: Observer | None = None) -> None:
        self.options = options
        self.observer = observer or Observer()
        self.stop = Event()
        self.provisioner = Provisioner(options, self.observer, self.stop)

    def announce(self, cells: Sequence[Cell], elsewhere: Sequence[Cell] = ()) -> None:
        """Write the run's manifest. `elsewhere` are the other shards' cells."""
        intents = [Intent(cell.axes, cell.platform.runtime, definition(cell)) for cell in cells]
        intents += [Intent(cell.axes, cell.platform.runtime, definition(cell), True) for cell in elsewhere]
        self.options.store.announce(Manifest(run=new_run(), machine=this_machine(), cells=tuple(intents)))

    def run(
        self,
        cells: Sequence[Cell],
        elsewhere: Sequence[Cell] = (),
        *,
        rebuild: bool = False,
        clean: bool = False,
    ) -> list[Result]:
        """A result for each cell, and for each dependency that one needs.

        `rebuild` and `clean` add to the options for these cells, but not for their dependencies.
        """
        everything = with_dependencies(list(cells))
        self.announce(everything, elsewhere)
        self.observer.planned([cell.id for cell in everything])
        workdirs.sweep(self.options.cache)
        return self.carry_out(everything, rebuild, clean)

    def carry_out(self, everything: Sequence[Cell], rebuild: bool, clean: bool) -> list[Result]:
        return Run(self, everything, rebuild, clean).finish()

    def fetch(self, cells: Sequence[Cell]) -> list[str]:
        """Get every input that the cells need. Returns what went wrong."""
        problems: dict[str, None] = {}

        def get(supply: Callable[[], object]) -> None:
            try:
                supply()
            except MachineryError as error:
                problems[str(error)] = None

        self.wait(
            _threads(4, [partial(get, supply) for supply in self.errands(with_dependencies(list(cells)))])
        )
        return list(problems)

    def errands(self, cells: Sequence[Cell]) -> list[Callable[[], object]]:
        errands: dict[object, Callable[[], object]] = {}
        for cell in (cell for cell in cells if not cell.skip):
            errands.setdefault(cell.platform, partial(self.provisioner.platform, cell.platform))
            projects = tuple(project.package.name for project in cell.downstream)
            needs = (cell.package.name, cell.package.version, cell.cuda, cell.platform.arch, projects)
            errands.setdefault(needs, partial(gather, cell, self.provisioner))
        return list(errands.values())

    def wait(self, threads: Sequence[Thread]) -> None:
        try:
            began = monotonic()
            # Before Python 3.13, a join that Ctrl-C interrupts marks its thread as ended.
            while any(thread.is_alive() for thread in threads):
                sleep(min(0.01 + (monotonic() - began) / 200, 0.2))
        except BaseException:
            self.stop.set()
            deadline = monotonic() + _GRACE_SECONDS
            for thread in threads:
                thread.join(max(0, deadline - monotonic()))
            raise


def _threads(count: int, tasks: Iterable[Callable[[], object]]) -> list[Thread]:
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


class Run:
    def __init__(self, runner: Runner, cells: Sequence[Cell], rebuild: bool, clean: bool) -> None:
        self.runner, self.cells, self.observer = runner, cells, runner.observer
        self.options = options = runner.options
        self.rebuild, self.clean = rebuild, clean or options.clean
        self.results: dict[str, Future[Result]] = {cell.id: Future() for cell in cells}
        self.histories = {cell.id: self._history(cell) for cell in cells}
        self.local = cores.Cores(
            options.cache.scratch / "cores", options.jobs or cores.available(), runner.stop
        )

    def _history(self, cell: Cell) -> History:
        return self.options.store.history(
            cell.axes, this_machine() if cell.platform.runtime == "host" else ""
        )

    def finish(self) -> list[Result]:
        ordered = sorted(sharing_builds(self.cells), key=self._urgency)
        # Downloads and image builds for later cells overlap with the first builds.
        _threads(3, [partial(_quietly, errand) for errand in self.runner.errands([g[0] for g in ordered])])
        remote = len({cell.platform for cell in self.cells if cell.platform.ssh})
        tasks = [partial(self._guarded, group, rank) for rank, group in enumerate(ordered)]
        self.runner.wait(_threads(self.local.count + 4 * remote + 8, tasks))
        return [self.results[cell.id].result(0) for cell in self.cells]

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
                    self._conclude(cell, self._stopped(cell, error))

    @staticmethod
    def _stopped(cell: Cell, error: Exception) -> Record:
        if isinstance(error, RuledOut):
            return record_of(cell, "skipped", skip=str(error))
        failure = machinery_failure(error, cell)
        phase = "fetch" if failure.cause in ("download-failure", "bad-source") else "prepare"
        return record_of(cell, "error", phase=phase, failure=failure)

    def _conclude(self, cell: Cell, record: Record) -> None:
        """Store and deliver a record that has no logs."""
        latest = self.histories[cell.id].latest
        if record.skip and latest and (latest.skip, latest.definition) == (record.skip, record.definition):
            record = latest
        else:
            try:
                self.options.store.save(record)
            except OSError as error:  # The manifest shows that this cell has no result.
                record = self._stopped(cell, error)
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
                self._conclude(cell, record_of(cell, "skipped", skip=cell.skip))
            return
        keys = self._dependency_keys(first)
        jobs = [resolve(cell, self.runner.provisioner, cache, keys) for cell in group]
        with ExitStack() as stack:
            if first.is_dependency:
                self._claim_install(jobs[0], stack)
            if not (jobs := [job for job in jobs if not self._reuse(job)]):
                return
            jobs[0].facts()
            for key in keys.values():  # Nobody may rebuild or prune a dependency under us.
                place = install_directory(cache, key)
                stack.enter_context(disk.lock(place.with_suffix(".lock"), self.runner.stop, shared=True))
                if not place.with_suffix(".complete").exists():
                    raise MachineryError(
                        "dependency-failed", f"another run removed the dependency in {place}"
                    )
                place.with_suffix(".complete").touch()
            self._build(jobs, rank)

    def _build(self, jobs: list[Job], rank: int) -> None:
        from ci_mpi.execution.build import Builder

        cell, budget = jobs[0].cell, self.local
        if cell.platform.ssh:
            place = self.options.cache.scratch / f"cores-{cell.platform.ssh.replace('/', '_')}"
            budget = cores.Cores(place, cell.platform.jobs or 1, self.runner.stop)
        place = install_directory(self.options.cache, jobs[0].key)
        if cell.is_dependency:
            disk.remove(place.with_suffix(".complete"))
            disk.remove(place)
            place.mkdir()
        self.observer.phase(cell.id, "waiting")
        with budget.hold(rank):
            for record in Builder(replace(self.options, clean=self.clean), self.observer, budget).build(jobs):
                if cell.is_dependency and record.status == "passed":
                    place.with_suffix(".complete").touch()
                self._deliver(Result(record))

    def _dependency_keys(self, cell: Cell) -> dict[str, str]:
        keys = {}
        for used in (used for used in cell.uses if not used.installed):
            record = self.results[dependency_cell(cell, used).id].result().record
            if record.skip:
                raise RuledOut(f"{record.id}: {record.skip}")
            if record.status != "passed" or not record.key:
                raise MachineryError("dependency-failed", f"its dependency {record.id} did not build")
            keys[used.name] = record.key
        return keys

    def _claim_install(self, job: Job, stack: ExitStack) -> None:
        """Get the sole right to build a dependency, unless another process builds it meanwhile."""
        place = install_directory(self.options.cache, job.key)
        while not self._reusable(job):
            if lock := disk.try_lock(place.with_suffix(".lock")):
                stack.enter_context(lock)
            elif self.runner.stop.wait(0.2):
                raise Interrupted
            self.histories[job.cell.id] = self._history(job.cell)
            if lock:
                return

    def _reusable(self, job: Job) -> Record | None:
        if self.options.rebuild or (self.rebuild and not job.cell.is_dependency):
            return None
        history = self.histories[job.cell.id]
        # The newest with this key counts: an older pass must not hide a later failure.
        same = [r for r in history.records if r.key == job.key and r.status != "error"]
        if history.gap or not same:
            return None
        for record in reversed(same) if self.clean else ():
            if record.is_flaky:  # A gate must not be passed by trying until it works.
                return record
            if record.rebuilt:
                break
        if self.options.reuse_failures and same[-1].status == "failed":
            return None if any(failure.machinery for failure in same[-1].failures.values()) else same[-1]
        same = [r for r in same if r.clean or not self.clean or r.status != "passed"]
        complete = install_directory(self.options.cache, job.key).with_suffix(".complete")
        usable = same and same[-1].status == "passed" and (not job.cell.is_dependency or complete.exists())
        return same[-1] if usable and self.options.store.is_whole(same[-1]) else None

    def _reuse(self, job: Job) -> bool:
        if not (record := self._reusable(job)):
            return False
        if record is not self.histories[job.cell.id].latest or record.definition != definition(job.cell):
            record = self.options.store.renew(
                msgspec.structs.replace(record, definition=definition(job.cell))
            )
        self._deliver(Result(record, reused=True))
        return True


def _quietly(errand: Callable[[], object]) -> None:
    with suppress(Exception):  # Each cell that needs it meets the same error, and records it.
        errand()
