"""Tests that passed for the baseline, and that the candidate didn't run."""

from collections.abc import Iterator

from ci_mpi.comparison.differences import Difference
from ci_mpi.comparison.failures import blocker
from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.outcome import Finding
from ci_mpi.recipes.steps import SMOKE
from ci_mpi.results.outcome import TestResult, countable
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store, Unreadable


def vanished(new: Record, old: Record, store: Store, expectations: Expectations) -> Iterator[Finding]:
    # The bindings that the smoke test no longer tries are lost features.
    changed = [
        s for s, tally in old.suites.items() if s != SMOKE and tally.passed and tally != new.suites.get(s)
    ]
    if not changed:
        return
    if not (store.has_its_tests(new) and store.has_its_tests(old)):
        raise Unreadable
    now, then = store.tests(new), store.tests(old)
    for suite in changed:
        before, after = (countable([t for t in side.values() if t.suite == suite]) for side in (then, now))
        gone: list[Difference] = []
        skipped: list[Difference] = []
        for test in before:
            if (later := now.get(test.id)) and later.status == "passed" and not test.passed_subtests:
                continue  # as nearly all do
            if not (test.ever_passed and (difference := _difference(test, later))):
                continue
            if difference.is_loss and (cause := blocker(new, test)) and not _always_fails(then, cause.id):
                continue  # the failure that kept it from running is reported instead
            if why := expectations.accepts(new, difference):
                yield Finding("accepted", why, why, differences=(difference,))
            else:
                (gone if difference.is_loss else skipped).append(difference)
        # Another MPI has its own tests.
        if gone and (
            suite not in new.suites or new.axes.mpi != old.axes.mpi or _were_removed(gone, before, after)
        ):
            yield Finding(
                "difference", "test", "tests that passed are no longer there", differences=tuple(gone)
            )
            gone = []
        if gone or skipped:
            summary = f"{suite}: tests that passed {'no longer run' if gone else 'are now skipped'}"
            yield Finding("not-tested", summary, summary, differences=(*gone, *skipped))


def _difference(then: TestResult, now: TestResult | None) -> Difference | None:
    if not now or now.status == "skipped":
        return Difference("test", then.id, "passed", now.status if now else None)
    ran, runs = (test.passed_subtests + test.failed_subtests for test in (then, now))
    if _is_many(ran - max(runs, 1), ran) and (now.status == "passed" or then.failure):
        return Difference("test", then.id, f"{ran} subtests", f"{runs} subtests")
    return None


def _were_removed(gone: list[Difference], before: list[TestResult], after: list[TestResult]) -> bool:
    """Whether upstream just removed or renamed them. Not if the suite stopped early or shrank a lot."""
    reported = [test for test in after if not test.is_command]
    stopped = any(test.failure for test in after) and gone[-1].name == before[-1].id
    shrinkage = len(before) - len(after)
    return bool(reported) and not (stopped and shrinkage > 0) and not _is_many(shrinkage, len(before))


def _is_many(lost: int, of: int) -> bool:
    return lost > max(1, of // 20)


def _always_fails(tests: dict[str, TestResult], name: str | None) -> bool:
    return bool(name and name in tests and tests[name].failure and not tests[name].flaky)
