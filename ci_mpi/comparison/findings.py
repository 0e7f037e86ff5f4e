"""What one pair of results shows, by the table in docs/release.md."""

from collections.abc import Iterator
from dataclasses import replace

from ci_mpi.comparison import differences, old_programs
from ci_mpi.comparison.coverage import works
from ci_mpi.comparison.failures import FailureJudge, tell
from ci_mpi.comparison.inventories import Inventories
from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.losses import losses
from ci_mpi.comparison.outcome import NO_GO, Finding, Pair
from ci_mpi.comparison.remarks import remarks
from ci_mpi.comparison.signatures import Signatures
from ci_mpi.comparison.speed import Speed, speed_of
from ci_mpi.comparison.vanishing import vanished
from ci_mpi.results.evidence import Evidence
from ci_mpi.results.old_programs import OldPrograms, stored
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store, Unreadable


class Judge:
    def __init__(self, store: Store, expectations: Expectations) -> None:
        self.store, self.expectations = store, expectations
        self._inventories = Inventories(store)
        self._signatures = Signatures(store, expectations.rules)

    def findings(self, pair: Pair) -> Iterator[Finding]:
        try:
            yield from (_in_context(finding, pair) for finding in self._findings(pair))
        except Unreadable:
            summary = "the stored list of what was built or tested is missing or damaged"
            yield Finding("not-tested", summary, summary)

    def old_programs(self, pair: Pair) -> OldPrograms | None:
        """How the baseline's programs did on the candidate, or None if they haven't been tried."""
        new, old = pair.candidate, pair.baseline
        return stored(self.store, old, new) if new and old and self.expectations.old_programs else None

    def speed(self, pair: Pair) -> Speed | None:
        """None where there is nothing to time, or no two things to compare."""
        new, old = pair.candidate, pair.baseline
        if not (self.expectations.speed.measure and new and old and works(new) and works(old)):
            return None
        is_same = new.id == old.id and new.same_subject(old)
        has_numbers = new.nodes or any(test.measurements for test in self.store.tests(new).values())
        return speed_of(old, new, self.store, self.expectations) if has_numbers and not is_same else None

    def _findings(self, pair: Pair) -> Iterator[Finding]:
        evidence, new, old = pair.evidence, pair.candidate, pair.baseline
        if new and new.status == "skipped":
            yield Finding("skipped", new.skip, new.skip or "skipped")
            return
        if not (evidence and evidence.newest.is_real):
            yield _not_tested(evidence, pair, "the candidate")
        if not (evidence and new and new.is_real):
            return
        if why := self.expectations.disappointed(new):
            yield Finding("unexpected-pass", why, f"passes, though known to fail: {why}")
        unexcused = []
        for outcome, failure in ((one, one.failure) for one in new.failures if one.failure):
            if why := self.expectations.explains(new, outcome):
                yield Finding(
                    "known-failure", (why, failure.signature), f"{tell(failure, outcome.id)}: {why}"
                )
            else:
                unexcused.append(FailureJudge(pair, self._signatures, evidence, outcome, failure))
        if old and old.status == "skipped":
            summary = f"{pair.against} is skipped here, so there is nothing to compare with"
            first = unexcused[0].failure if unexcused else None
            yield Finding("not-tested" if first else "skipped", summary, summary, first)
        elif not (pair.old.newest.is_real if pair.old else pair.past):
            # A build failure that the matrix lists as known needs no baseline.
            if unexcused or new.build.ever_passed:
                yield _not_tested(pair.old, pair, f"the baseline {pair.against}")
        else:
            yield from (judge.finding() for judge in unexcused)
            yield from _fixed(evidence, old) if old else ()
            broken = old_programs.broken(pair, self.old_programs(pair))
            yield from losses(pair, new, self._inventories, self.expectations, broken)
            yield from remarks(new, old, self.store)
            if old and new.build.ever_passed:
                yield from vanished(new, old, self.store, self.expectations)


def slowdowns(speed: Speed | None) -> Iterator[Finding]:
    if not speed:
        return
    yield from (Finding("accepted", why, why, differences=(loss,)) for why, loss in speed.accepted)
    if losses := speed.losses:
        summary = str(losses[0]) + f", and {len(losses) - 1} more" * (len(losses) > 1)
        yield Finding("slower", frozenset(loss.name for loss in losses), summary, differences=losses)


def _fixed(new: Evidence, old: Record) -> Iterator[Finding]:
    for before in old.failures:
        now = new.outcome(before.id)
        if before.failure and before.status == "failed" and now and now.status == "passed":
            test, failure = before.id, before.failure
            # Format 1 stored a failed smoke test as a failure of the build.
            if test or not any(one.phase == before.phase for one in new.record.failures):
                yield Finding("fixed", (test, failure.signature), tell(failure, test), failure, test)


def _not_tested(evidence: Evidence | None, pair: Pair, side: str) -> Finding:
    if evidence and (record := evidence.newest).failure:
        summary = f"{side} could not be tested: {record.failure.text or record.failure.cause}"
        return Finding("not-tested", (side, record.failure.signature), summary, record.failure)
    summary = pair.gap or f"{side} has no result"
    return Finding("not-tested", summary, summary)


def _in_context(finding: Finding, pair: Pair) -> Finding:
    """Say what else has changed. A source that is the same, and is built the same way, is not to blame."""
    new, old = pair.candidate, pair.baseline
    if finding.kind not in NO_GO or not (new and old) or new.axes.lineage != old.axes.lineage:
        return finding
    changed = (*differences.of_environment(old, new), *finding.differences)
    if new.inputs and new.same_subject(old):
        summary = f"{finding.summary}; its source is unchanged"
        return replace(finding, kind="environment-changed", summary=summary, differences=changed)
    if pair.past and (old.environment, old.definition) != (new.environment, new.definition):
        summary = f"{finding.summary}; its platform or settings have changed too"
        return replace(finding, summary=summary, differences=changed)
    return finding
