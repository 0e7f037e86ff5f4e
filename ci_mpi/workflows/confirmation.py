"""Confirming a first comparison: rebuilds, reruns, old programs and speed, before a verdict is given.

The extra work depends only on the stored results. So the same command, run again, does nothing more
and gives the same verdict.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from msgspec.structs import replace

from ci_mpi.comparison import rates
from ci_mpi.comparison.outcome import LOSSES, NO_GO, Change, Comparison, Pair
from ci_mpi.execution.job import Job
from ci_mpi.matrix.cell import Cell
from ci_mpi.results.record import Record
from ci_mpi.results.validity import short_of
from ci_mpi.scheduling.local import Result, Runner
from ci_mpi.workflows.kept import kept_job
from ci_mpi.workflows.old_programs import replay
from ci_mpi.workflows.speed import Stopwatch


@dataclass
class Confirmation:
    runner: Runner
    results: dict[str, Result]  # by cell. What is built again replaces what was there
    compare: Callable[[], Comparison]  # by `results` as they are
    cell_of: Callable[[Pair, Record], Cell | None]  # None for a result that can't be made again
    _asked: set[tuple[str, str | None, int]] = field(default_factory=set)
    _timed: set[tuple[str, ...]] = field(default_factory=set)
    _reinstalled: set[str] = field(default_factory=set)
    _replayed: set[tuple[str, ...]] = field(default_factory=set)

    def verdict(self) -> Comparison:
        """Compare and gather evidence until none is missing. The loop ends, since nothing is done twice."""
        while True:
            comparison, cells = self.compare(), {}
            fresh: set[str] = set()
            quotas: dict[str, dict[str, int]] = {}
            for cell, test, attempts in self._wanted(comparison):
                if (cell.id, test, attempts) not in self._asked:
                    self._asked.add((cell.id, test, attempts))
                    cells[cell.id] = cell
                    if test:
                        own = quotas.setdefault(cell.id, {})
                        own[test] = max(attempts, own.get(test, 0))
                    else:
                        fresh.add(cell.id)
            if cells:
                self._run(list(cells.values()), fresh=frozenset(fresh), quotas=quotas)
            elif not (self._replay(comparison) or self._measure_speed(comparison)):
                return comparison

    def _run(self, cells: list[Cell], **wishes: Any) -> None:
        for result in self.runner.run(cells, policy=replace(self.runner.options.policy, **wishes)):
            before = self.results.get(result.record.id)
            if not (before and before.record.run == result.record.run):
                self.results[result.record.id] = result

    def _replay(self, comparison: Comparison) -> bool:
        """Whether there were any old programs to try."""
        before = len(self._replayed)
        for pair in comparison.to_replay if self.runner.builds_here else ():
            new, old = pair.candidate, pair.baseline
            if not (new and old) or new.runtime == "ssh" or (new.run, old.run) in self._replayed:
                continue
            self._replayed.add((new.run, old.run))
            if cell := self.cell_of(pair, new):
                replay(pair, self.runner, partial(self._installed, cell))
        return len(self._replayed) > before

    def _installed(self, cell: Cell) -> tuple[Job, Record] | None:
        """Its kept install and its result. One that was dropped is built again, once."""
        if not (job := kept_job(self.runner, cell)) and cell.id not in self._reinstalled:
            self._reinstalled.add(cell.id)
            self._run([cell], installs=frozenset([cell.id]))
            job = kept_job(self.runner, cell)
        return (job, self.results[cell.id].record) if job else None

    def _measure_speed(self, comparison: Comparison) -> bool:
        """Whether there was any to measure. Installs are made pair by pair, since few may be kept."""
        before = len(self._timed)
        for pair, speed in comparison.speeds.items() if self.runner.builds_here else ():
            records = [side.newest for side in (pair.old, pair.new) if side]
            name = tuple(record.id for record in records)
            if not speed.is_wanted or name in self._timed or records[0].runtime == "ssh":
                continue
            self._timed.add(name)
            cells = [cell for record in records if (cell := self.cell_of(pair, record))]
            if len(cells) == len(records):
                stopwatch = Stopwatch(self.runner, speed.settings)
                if lacking := [cell for cell in cells if not kept_job(self.runner, cell)]:
                    self._run(lacking, installs=frozenset(cell.id for cell in lacking))
                stopwatch.measure(cells, records)
        return len(self._timed) > before

    def _wanted(self, comparison: Comparison) -> Iterator[tuple[Cell, str | None, int]]:
        """Cells to build again, with no test, and tests that need more attempts."""
        for change in comparison.changes:
            for pair in change.pairs:
                asked = [(record, None, 0) for record in self._to_rebuild(change, pair)]
                for record, test, attempts in (*asked, *self._to_retest(change, pair)):
                    if cell := self.cell_of(pair, record):
                        yield cell, test, attempts

    def _to_rebuild(self, change: Change, pair: Pair) -> list[Record]:
        """The results to build again. Only two builds from one command can tell release from machine."""
        if change.kind == "slower":  # measured side by side already
            return []
        new, old = pair.candidate, pair.last_built if change.kind in LOSSES else pair.baseline
        if not (new and old and new.is_real and old.is_real) or new.built == old.built:
            return []
        # A baseline that has stopped passing casts doubt on a candidate's stored pass.
        is_suspect = change.kind == "fixed" and any(r.id == old.id and not r.unexpected for r in pair.earlier)
        is_in_doubt = change.kind in NO_GO or (
            change.kind == "not-tested" and (change.differences or change.test)
        )
        if not ((is_suspect or is_in_doubt) and self.cell_of(pair, old)):
            return []
        return [record for record in (new, old) if record.built != self.runner.options.policy.began]

    def _to_retest(self, change: Change, pair: Pair) -> Iterator[tuple[Record, str, int]]:
        """The tests that need more attempts, to tell a worse failure rate from bad luck."""
        test, new, old = change.test, pair.evidence, pair.old
        if not (test and new and old) or change.kind == "fixed":
            return
        mine, theirs = new.outcome(test), old.outcome(test)
        if not (mine and theirs and theirs.ever_passed):
            return
        flaky = mine.flaky or theirs.flaky
        for side in (new, old) if flaky or mine.known else (old,):
            attempts = rates.FLAKY_ATTEMPTS if flaky else rates.STEADY_ATTEMPTS
            if side.newest.is_real and short_of(side.newest, {test: attempts}, side.store):
                yield side.newest, test, attempts
