"""One regression between the two ends, and whether a commit has it. The release gate's judge decides."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ci_mpi.comparison import rates
from ci_mpi.comparison.coverage import works
from ci_mpi.comparison.differences import Difference
from ci_mpi.comparison.failures import blocker, tell
from ci_mpi.comparison.outcome import INCOMPLETE, LOSSES, NO_GO, Change, Comparison
from ci_mpi.comparison.slowdown import Reading
from ci_mpi.comparison.speed import Speed
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.matrix.cell import Focus
from ci_mpi.results.outcome import Outcome, TestResult
from ci_mpi.workflows.bisect.search import Mark

_PHASES = ("prepare", "autogen", "configure", "make", "install", "verify")
_ON_LAUNCH = ("binding", "speed", "old-program")  # the other differences show in the install itself
_MISSED = 0.002  # the chance that a bad commit may pass all its attempts
_MOST_ATTEMPTS = 200


@dataclass(frozen=True)
class Regression:
    change: Change
    difference: Difference | None = None  # one of a change's losses, which may each have their own commit
    speed: Speed | None = None  # as measured at the two ends

    @property
    def is_speed(self) -> bool:
        return self.change.kind == "slower"

    @property
    def name(self) -> str:
        """What --regression takes."""
        change = self.change
        if self.difference:
            return self.difference.label
        return change.test or (change.failure.cause if change.failure else change.kind)

    @property
    def summary(self) -> str:
        return str(self.difference or self.change.summary)

    @property
    def _outcome(self) -> Outcome | None:
        """How it fails at the bad end."""
        evidence = self.change.pairs[0].evidence
        return evidence.outcome(self.change.test) if evidence and self.change.failure else None

    def focus(self, *, one_test: bool) -> Focus | None:
        outcome = self._outcome
        if isinstance(outcome, TestResult):
            alone = outcome.name.removeprefix(f"{outcome.step}: ") if not outcome.is_command else None
            return Focus(suite=outcome.suite, step=outcome.step, test=alone if one_test else None)
        if outcome:
            return Focus(phase=outcome.phase)
        return Focus() if self.difference and self.difference.kind not in _ON_LAUNCH else None

    @property
    def quotas(self) -> dict[str, int]:
        """How often its test must pass before a commit is good."""
        if not isinstance(test := self._outcome, TestResult):
            return {}
        # A few attempts may have overstated the rate.
        rate = max(test.failures, 1) / (test.attempts + 1) / (2 if test.flaky else 1)
        needed = math.ceil(math.log(_MISSED) / math.log(1 - rate))
        return {test.id: min(_MOST_ATTEMPTS, max(needed, rates.FLAKY_ATTEMPTS * test.flaky))}

    def mark(self, comparison: Comparison) -> tuple[Mark, str]:
        """For a commit that was compared with the good end. A skip comes with its reason."""
        if any(self._is(other) for other in regressions(comparison)):
            return "bad", ""
        record = comparison.pairs[0].candidate
        if record and record.is_real and self._was_examined(comparison):
            return "good", ""
        if record and record.failure:
            return "skip", tell(record.failure, record.outcome.id)
        doubts = (change.summary for change in comparison.changes if change.kind in INCOMPLETE)
        return "skip", (record and record.skip) or next(doubts, "it doesn't show either way")

    def _is(self, other: Regression) -> bool:
        mine, theirs = self.change, other.change
        if mine.failure and theirs.failure and mine.test == theirs.test:
            # A crash that comes and goes takes many shapes. With make -j, which error is first is chance.
            is_flaky = mine.test and any(one and one.flaky for one in (self._outcome, other._outcome))
            return bool(is_flaky) or mine.failure.signature in _signatures(theirs.failure)
        return not mine.failure and (mine.kind, self.name) == (theirs.kind, other.name)

    def _was_examined(self, comparison: Comparison) -> bool:
        """Whether the regression would have shown, had the commit had it."""
        [pair], wanted = comparison.pairs, self._outcome
        record, evidence = pair.candidate, pair.evidence
        assert record and evidence and pair.old
        is_in_doubt = any(
            change.test == self.change.test and change.kind in (*NO_GO, *INCOMPLETE)
            for change in comparison.changes
            if change.failure
        )
        if isinstance(wanted, TestResult):
            if found := evidence.outcome(wanted.id):
                return found.status == "passed" or (found.status == "failed" and not is_in_doubt)
            # A commit from before the test was added.
            return not (pair.old.outcome(wanted.id) or blocker(record, wanted) or record.status == "error")
        if wanted:
            return not is_in_doubt or _order(record.build) > _order(wanted)
        if self.is_speed:
            now, then = self._reading(comparison.speeds.get(pair)), self._reading(self.speed)
            # Noise that hides the threshold needn't hide this loss, which may be far greater.
            return bool(
                now
                and then
                and now.state not in ("slower", "suspect")
                and (now.state != "noisy" or now.ratio**2 < then.ratio)
            )
        if self.focus(one_test=False):
            unprobed = {*(record.unprobed or ())} - {*(pair.old.record.unprobed or ())}
            return bool(record.inventory) and not (self.difference and self.difference.within in unprobed)
        # An old program says nothing where the same test fails when it is compiled anew.
        own = self.difference and evidence.outcome(self.difference.name)
        is_open = any(change.kind in INCOMPLETE for change in comparison.changes)
        return works(record) and not is_open and not (own and own.failure)

    def _reading(self, speed: Speed | None) -> Reading | None:
        name = self.difference and self.difference.name
        return next((one for one in speed.readings if one.series.label == name), None) if speed else None


def _order(outcome: Outcome) -> int:
    return _PHASES.index(outcome.phase) if outcome.phase in _PHASES else len(_PHASES)


def _signatures(failure: Failure) -> set[str]:
    return {one.signature for one in (failure, *failure.further)}


def of_change(change: Change, speed: Speed | None = None) -> list[Regression]:
    if change.kind not in NO_GO:
        return []
    lost = change.differences if change.kind in (*LOSSES, "slower") and not change.failure else ()
    return [Regression(change, difference, speed) for difference in lost] or [Regression(change)]


def regressions(comparison: Comparison) -> list[Regression]:
    """Gravest first."""
    speed = comparison.speeds.get(comparison.pairs[0])
    return [regression for change in comparison.changes for regression in of_change(change, speed)]


def choose(found: Sequence[Regression], wanted: str | None) -> Regression | None:
    """By its whole name, or else by a part of its name, kind or summary."""
    exact = (one for one in found if wanted in (None, one.name))
    near = (one for one in found if (wanted or "") in f"{one.name}\n{one.change.kind}\n{one.summary}")
    return next(exact, None) or next(near, None)
