"""What one of the candidate's failures means, given what the baseline did."""

from dataclasses import dataclass

from ci_mpi.comparison import differences, rates
from ci_mpi.comparison.differences import Difference
from ci_mpi.comparison.outcome import Finding, Kind, Pair
from ci_mpi.comparison.signatures import Signatures
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.recipes.steps import CONFORMANCE, SMOKE, SOUNDNESS
from ci_mpi.results.evidence import Evidence
from ci_mpi.results.outcome import Outcome, TestResult
from ci_mpi.results.record import Record
from ci_mpi.results.store import Unreadable


def tell(failure: Failure, test: str | None = None) -> str:
    subject = f" ({failure.subject})" if failure.subject and failure.subject not in (test or "") else ""
    return f"{test + ': ' if test else ''}{failure.cause}{subject}"


def blocker(record: Record, test: TestResult) -> Outcome | None:
    """The failure that kept a test from running, if one did."""
    if not record.build.ever_passed:
        return record.build
    tally = record.suites.get(test.suite)
    never_started = not tally or not (tally.passed or tally.failed or tally.skipped)
    commands = [other for other in record.failed_tests if other.is_command and not other.ever_passed]
    own = (one for one in commands if one.suite == test.suite and one.step in ("", test.step))
    gate = (one for one in commands if never_started and one.suite == SMOKE and not record.nodes)
    return next(own, None) or next(gate, None)


@dataclass(frozen=True)
class FailureJudge:
    pair: Pair
    signatures: Signatures
    new: Evidence
    outcome: Outcome
    failure: Failure

    def finding(self) -> Finding:
        pair, outcome, test = self.pair, self.outcome, self.outcome.id
        if outcome.status == "error":
            return self._as("not-tested", "could not be tested")
        if not pair.old:
            return self._as_known() or self._as("regression", "it has no earlier result")
        baseline, before = pair.old.record, pair.old.outcome(test)
        if isinstance(outcome, TestResult) and not before:
            if not pair.old.store.has_its_tests(baseline):
                raise Unreadable
            before = blocker(baseline, outcome)
            if not before and outcome.suite == SOUNDNESS and SOUNDNESS not in baseline.suites:
                return self._as("not-tested", f"the stored result of {pair.against} is older than this check")
        elif before and before.status == "error":
            return self._as("not-tested", f"{pair.against} could not be tested")
        if not (before and before.failure) and not (test and before and before.status == "passed"):
            if isinstance(outcome, TestResult) and outcome.suite == CONFORMANCE:
                return self._untried(baseline)
            return self._as("regression")
        assert before
        # One try that is worse is enough, and later tries don't undo it. It must be worse than both the
        # baseline's pooled attempts and its newest try.
        theirs = [before, *pair.old.outcomes(test)[-1:]]
        mine = [outcome, *self.new.outcomes(test)]
        if test and any(all(rates.is_worse(one, other) for other in theirs) for one in mine):
            return self._as("regression", self._rates(before) if outcome.flaky or before.flaky else "")
        if not before.failure:
            return self._as("not-tested", f"{self._rates(before)}: too rare to tell if it is worse")
        return self._both_fail(baseline, before, before.failure)

    def _untried(self, baseline: Record) -> Finding:
        """A conformance case that the baseline skipped or lacks."""
        against = self.pair.against
        if CONFORMANCE in baseline.suites:
            summary = f"conformance cases fail for features that {against} lacks"
            new = Difference("test", self.outcome.id or "", "skipped", self.failure.cause)
            return self._as_known() or Finding("difference", summary, summary, differences=(new,))
        return self._as_known() or self._as("not-tested", f"{against} has no conformance results")

    def _as_known(self) -> Finding | None:
        if not (why := self.outcome.known):
            return None
        return Finding("known-failure", why, f"a known upstream bug: {why}")

    def _both_fail(self, baseline: Record, before: Outcome, theirs: Failure) -> Finding:
        outcome, against = self.outcome, self.pair.against
        # A crash that comes and goes takes many shapes, so only its rate is compared.
        comes_and_goes = outcome.id and outcome.flaky and before.id == outcome.id
        if not (comes_and_goes or self.signatures.alike((self.new.record, outcome), (baseline, before))):
            return self._as("failing-differently", f"{against} fails with {tell(theirs)}")
        if isinstance(outcome, TestResult) and isinstance(before, TestResult):
            now, then = outcome.failed_subtests, before.failed_subtests
            if then and now > then + max(1, then // 4):
                return self._as("failing-differently", f"{now} subtests fail, and {then} of {against}")
            if outcome.empty:
                return self._as("not-tested", f"{against} left no test results either")
        if good := self._better(baseline):
            changed = differences.of_environment(good, baseline)
            said = f"{against} passed on {good.time:%Y-%m-%d}, and now fails in the same way"
            unexplained = "" if changed else ", though none of the recorded tools differs"
            return self._as("environment-changed", said + unexplained, changed)
        if outcome.suspects_machine:
            return self._as("not-tested", f"{against} fails in the same way, so the machine is at fault")
        if outcome.id and before.flaky and not outcome.ever_passed:
            return self._as("not-tested", f"{self._rates(before)}: too few attempts to tell if it is worse")
        return self._as_known() or self._as("still-failing", self._history())

    def _better(self, baseline: Record) -> Record | None:
        """An earlier result of the baseline itself that didn't have this failure."""
        assert self.pair.old
        test, store = self.outcome.id, self.pair.old.store
        now = (self.pair.old.outcomes(test) or [baseline.outcome])[-1]
        for record in reversed(self.pair.earlier):
            if (record.id, record.content) == (baseline.id, baseline.content) and record.is_real:
                then = store.test(record, test) if test else record.build
                if then and then.status == "passed" and rates.is_worse(now, then):
                    return record
        return None

    def _rates(self, before: Outcome) -> str:
        return f"it fails {rates.rate(self.outcome)} times, and {self.pair.against} {rates.rate(before)}"

    def _history(self) -> str:
        if not (past := self.pair.past):
            return ""
        began, good = past.streaks.get(self.failure.signature), past.last_pass
        since = f"since {began.version} on {began.time:%Y-%m-%d}; " if began else ""
        last = good and f"last passed with {good.axes.version} on {good.time:%Y-%m-%d}"
        return since + (last or "it has never passed")

    def _as(self, kind: Kind, remark: str = "", changed: tuple[Difference, ...] = ()) -> Finding:
        test = self.outcome.id
        summary = ("flaky: " if self.outcome.flaky else "") + tell(self.failure, test)
        # Failure rates differ from cell to cell, so they stay out of the key that groups cells by cause.
        cause = (test, self.failure.signature, remark if kind == "still-failing" or not self.pair.old else "")
        return Finding(
            kind, cause, f"{summary}; {remark}" if remark else summary, self.failure, test, changed
        )
