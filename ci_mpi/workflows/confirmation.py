"""Confirming a first comparison: rebuilds, reruns, old programs and speed, before a verdict is given.

The extra work depends only on the stored results. So the same command, run again, does nothing more
and gives the same verdict.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product

from msgspec.structs import replace

from ci_mpi.comparison import rates
from ci_mpi.comparison.old_programs import passes_on_both
from ci_mpi.comparison.outcome import LOSSES, NO_GO, Change, Comparison, Pair
from ci_mpi.matrix.cell import Cell
from ci_mpi.results.record import Record
from ci_mpi.results.validity import short_of
from ci_mpi.scheduling.local import Result, Runner
from ci_mpi.workflows.followup import Baseline, CandidateFollowup


@dataclass
class Confirmation:
    runner: Runner
    results: dict[str, Result]  # by cell. What is built again replaces what was there
    compare: Callable[[], Comparison]  # by `results` as they are
    cell_of: Callable[[Pair, Record], Cell | None]  # None for a result that can't be made again
    _asked: set[tuple[str, str | None, int]] = field(default_factory=set)
    _timed: set[tuple[str, ...]] = field(default_factory=set)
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
                policy = replace(self.runner.options.policy, fresh=frozenset(fresh), quotas=quotas)
                self._take(self.runner.run(list(cells.values()), policy=policy))
            elif not self._follow_up(comparison):
                return comparison

    def _take(self, results: list[Result]) -> None:
        for result in results:
            before = self.results.get(result.record.id)
            if not (before and before.record.run == result.record.run):
                self.results[result.record.id] = result

    def _follow_up(self, comparison: Comparison) -> bool:
        """Whether there was any speed to measure, or any old programs to try."""
        by_cell: dict[str, list[Pair]] = {}
        for pair in dict.fromkeys([*comparison.speeds, *comparison.replayed]):
            by_cell.setdefault(pair.axes.id, []).append(pair)
        if not (
            followups := [one for pairs in by_cell.values() if (one := self._followup(pairs, comparison))]
        ):
            return False
        self._take(self.runner.follow_up(followups))
        # Its own builds make new records, which must not ask for it again.
        for followup in followups:
            news = self._runs(followup.record)
            olds = (run for baseline in followup.baselines for run in self._runs(baseline.record))
            self._replayed.update(product(news, olds))
        return True

    def _runs(self, record: Record) -> set[str]:
        """Its own, and that of its cell's result now."""
        return {record.run, self.results.get(record.id, Result(record)).record.run}

    def _followup(self, pairs: list[Pair], comparison: Comparison) -> CandidateFollowup | None:
        new = pairs[0].candidate
        if not (new and new.runtime != "ssh" and (cell := self.cell_of(pairs[0], new))):
            return None
        olds = {pair: Baseline(pair.baseline) for pair in pairs if pair.baseline}
        is_due = False
        for pair, old in olds.items():
            speed, name = comparison.speeds.get(pair), (new.id, old.record.id)
            if speed and speed.is_wanted and name not in self._timed:
                self._timed.add(name)
                if other := self.cell_of(pair, old.record):
                    old.timed, is_due = (other, speed.settings), True
            if comparison.replayed.get(pair) is False and (new.run, old.record.run) not in self._replayed:
                is_due = True
        for pair, old in olds.items():
            if is_due and pair in comparison.replayed:
                tests = self.runner.options.store.tests(old.record)
                old.replayed = {test for test in tests if passes_on_both(pair, test)}
        return CandidateFollowup(cell, new, list(olds.values())) if is_due else None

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
