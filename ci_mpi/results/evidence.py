"""The results that count for a cell: every try with the same source and settings since --rebuild."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from ci_mpi.results.outcome import Outcome, TestResult, pooled
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store


def since_rebuild(records: Sequence[Record]) -> list[Record]:
    """The passes and failures since the last --rebuild, oldest first and each try once.

    All `records` must have the same source and settings.
    """
    real = [record for record in records if record.is_real]
    cut = max((record.built for record in real if record.rebuilt), default="")
    tries = {r.first_run or r.run: r for r in real if max(r.built, r.first_run or r.run) >= cut}
    return sorted(tries.values(), key=lambda record: record.run)


@dataclass(frozen=True)
class Evidence:
    store: Store
    newest: Record  # may be an error or a skip
    tries: Sequence[Record] = ()
    # Failures that a later try didn't repeat, and that may have been the machine's fault: the machine has
    # changed since, or their logs blame it. They count unless the baseline had them too.
    overtaken: Sequence[Record] = ()

    @classmethod
    def of(cls, newest: Record, store: Store, history: Sequence[Record] | None = None) -> Evidence:
        """What was known when `newest` was stored. `history` is its cell's, if that has been read."""
        if history is None:
            history = store.history(newest.axes, newest.site).records
        alike = [r for r in history if r.run < newest.run and r.key and r.same_subject(newest)]
        # An incremental build may fail by what earlier ones left in its tree.
        alike = since_rebuild([*(r for r in alike if newest.incremental or not r.incremental), newest])
        tries = [
            record
            for record in alike
            if record is alike[-1]
            or (record.key == alike[-1].key and not any(one.suspects_machine for one in record.failures))
        ]
        counted = {record.run for record in tries}
        return cls(store, newest, tries, [r for r in alike if r.failures and r.run not in counted])

    def against(self, baseline: Evidence | None) -> Evidence:
        """With the overtaken failures counted, unless the baseline has had them too."""
        theirs = (*baseline.tries, *baseline.overtaken) if baseline else self.overtaken
        shared = {signature for record in theirs for signature in record.signatures}
        own = [record for record in self.overtaken if not record.signatures <= shared]
        return replace(self, tries=[*own, *self.tries], overtaken=()) if own else self

    @cached_property
    def record(self) -> Record:
        """The newest try, with the failures and attempts of them all."""
        if not any(record.failures for record in self.tries) or list(self.tries) == [self.newest]:
            return self.newest
        names = dict.fromkeys(name for _, name in self._failed)
        tests = [t for name in names if isinstance(t := self.outcome(name), TestResult) and t.failure]
        return msgspec.structs.replace(self.tries[-1], build=self.outcome(None), failed_tests=tuple(tests))

    def outcomes(self, test: str | None) -> list[Outcome]:
        """How a test went in each try that reached it. None is the build."""
        found = ((record, self._outcome(record, test)) for record in self.tries)
        return [
            outcome if record is self.tries[-1] else msgspec.structs.replace(outcome, run=record.run)
            for record, outcome in found
            if outcome
        ]

    def _outcome(self, record: Record, test: str | None) -> Outcome | None:
        if test is None:
            return record.build
        return self._failed.get((record.run, test)) or self.store.test(record, test)

    @cached_property
    def _failed(self) -> dict[tuple[str, str], TestResult]:
        return {(record.run, test.id): test for record in self.tries for test in record.failed_tests}

    def outcome(self, test: str | None) -> Outcome | None:
        return pooled(outcomes) if (outcomes := self.outcomes(test)) else None


def keeping(history: Sequence[Record], kept: Collection[str]) -> set[str]:
    """The runs that pruning must keep along with `kept`.

    Without them it would forget a failure, or bring back one that --rebuild had set aside.
    """
    needed = set()
    for record in (record for record in history if record.run in kept and record.key):
        tries = since_rebuild([other for other in history if other.same_subject(record)])
        kinds = {(r.rebuilt, r.key == record.key, frozenset(r.signatures)): r for r in tries}
        needed |= {r.run for r in kinds.values() if r.failures or r.rebuilt or r is tries[-1]}
    return needed
