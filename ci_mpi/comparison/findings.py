"""What one pair of results shows, by the table in docs/release.md."""

from collections.abc import Iterator
from dataclasses import dataclass

from ci_mpi.comparison.inventories import Inventories, Unreadable
from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.outcome import Kind, NoteKind, Pair
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.matrix import versions
from ci_mpi.matrix.cell import NO_CUDA
from ci_mpi.results.record import Record


@dataclass(frozen=True)
class Finding:
    """Findings of one kind and `cause` are told together."""

    kind: Kind | NoteKind
    cause: object
    summary: str
    failure: Failure | None = None
    test: str | None = None
    details: tuple[str, ...] = ()


def find(pair: Pair, expectations: Expectations, surfaces: Inventories) -> Iterator[Finding]:
    new, old = pair.candidate, pair.baseline
    if new and new.status == "skipped":
        yield Finding("skipped", new.skip, new.skip or "skipped")
        return
    if not new or new.status == "error":
        yield _not_tested(new, pair, "the candidate")
        return
    if why := expectations.disappointed(new):
        yield Finding("unexpected-pass", why, f"passes, though known to fail: {why}")
    unexcused = {}
    for test, failure in new.failures.items():
        if why := expectations.explains(new, failure, test):
            yield Finding("known-failure", (why, failure.signature), f"{_tell(failure, test)}: {why}")
        else:
            unexcused[test] = failure
    if not old or old.status == "error":
        if unexcused or new.status == "passed":
            yield _not_tested(old, pair, f"the baseline {pair.against}")
        return
    if old.status == "skipped":
        summary = f"{pair.against} is skipped here, so there is nothing to compare with"
        yield Finding(
            "not-tested" if unexcused else "skipped", summary, summary, next(iter(unexcused.values()), None)
        )
        return
    for test, failure in unexcused.items():
        yield _failing(pair, new, old, test, failure)
    for test, failure in old.failures.items():
        if _passed(new, test):
            yield Finding("fixed", (test, failure.signature), _tell(failure, test), failure, test)
    if _passed(new, None):
        yield from _vanished_tests(new, old)
    # A baseline that fails today may have nothing to compare with, but its last whole build has.
    built = next((record for record in (old, *reversed(pair.earlier)) if record.surface), None)
    if new.surface and built:
        yield from _losses(pair, new, built, expectations, surfaces)


def _vanished_tests(new: Record, old: Record) -> Iterator[Finding]:
    gone = [test for test, was in old.tests.items() if was.status == "passed" and _passed(new, test) is None]
    # A suite that fails may have stopped early. If it failed as a whole, that is told already.
    failing = {test.partition(":")[0] for test in new.failures if test} - set(new.failures)
    unseen = tuple(test for test in gone if test not in new.tests and test.partition(":")[0] in failing)
    if unseen and all(test in old.failures for test in new.failures):
        yield Finding(
            "not-tested", "tests", "tests that passed were not run by a failing check", details=unseen
        )
    elif gone:
        yield Finding("difference", "tests", "tests that passed no longer run", details=tuple(gone))


def _tell(failure: Failure, test: str | None) -> str:
    subject = f" ({failure.subject})" if failure.subject and failure.subject not in (test or "") else ""
    return f"{test + ': ' if test else ''}{failure.cause}{subject}"


def _passed(record: Record, test: str | None) -> bool | None:
    """Whether a test passed, or with None all before the tests. None if it was never reached."""
    if test is None:
        return None not in record.failures
    result = record.tests.get(test)
    return None if not result or result.status == "skipped" else result.status == "passed"


def _not_tested(record: Record | None, pair: Pair, side: str) -> Finding:
    if record and record.failure:
        summary = f"{side} could not be tested: {record.failure.text or record.failure.cause}"
        return Finding("not-tested", (side, record.failure.signature), summary, record.failure)
    summary = pair.gap or f"{side} has no result"
    return Finding("not-tested", summary, summary)


def _failing(pair: Pair, new: Record, old: Record, test: str | None, failure: Failure) -> Finding:
    flaky = new.tests[test].flaky if test else new.flaky
    summary = ("flaky: " if flaky else "") + _tell(failure, test)
    before = old.failures.get(test) or old.failures.get(None)
    if failure.machinery:
        return Finding("not-tested", failure.signature, f"could not be tested: {summary}", failure, test)
    if not before:
        return Finding("regression", (test, failure.signature), summary, failure, test)
    # With make -j, which errors show and which comes first is chance.
    found = {failure.signature, *(further.signature for further in failure.further if new.phase == "verify")}
    was_flaky = old.tests[test].flaky if test in old.failures and test else old.flaky
    if found - {before.signature, *(further.signature for further in before.further)} or was_flaky > flaky:
        summary += "; it was flaky" if was_flaky else ""
        summary += f"; {pair.against} fails with {_tell(before, None)}"
        return Finding("failing-differently", (test, failure.signature), summary, failure, test)
    built = [r for r in (pair.last_good, *pair.earlier) if r and r.status in ("passed", "failed")]
    if good := next((r for r in reversed(built) if _passed(r, test)), None):
        summary += f"; {pair.against} passed on {good.time:%Y-%m-%d}, and now fails alike"
        details = environment_changes(good, old)
        return Finding("environment-changed", (test, failure.signature), summary, failure, test, details)
    return Finding("still-failing", (test, failure.signature), summary, failure, test)


def environment_changes(then: Record, now: Record) -> tuple[str, ...]:
    before, after = (
        {**r.environment, "configure": r.configure or "", "machine": r.machine} for r in (then, now)
    )
    changed = tuple(
        f"{name}: was {before.get(name, 'absent')}, is {after.get(name, 'absent')}"
        for name in {**before, **after}
        if before.get(name) != after.get(name)
    )
    if then.definition != now.definition:
        changed += ("the cell's settings in the matrix",)
    return changed or ("none of the recorded tools differs",)


def _losses(
    pair: Pair, new: Record, old: Record, expectations: Expectations, surfaces: Inventories
) -> Iterator[Finding]:
    try:
        differences = surfaces.differences(old, new)
    except Unreadable:
        summary = "the stored list of what was built is missing or damaged"
        yield Finding("not-tested", summary, summary)
        return
    series = [versions.series(record.axes.version) for record in (old, new)]
    # A name that tells no series is held to the stricter rule.
    within = None in series or series[0] == series[1]
    # Another platform is meant to build other things, and so is a cell without CUDA.
    same_build = old.axes.platform == new.axes.platform and (
        new.axes.cuda != NO_CUDA or old.axes.cuda == NO_CUDA
    )
    found: dict[str, list[str]] = {}
    for difference in differences:
        grave = same_build and (difference.weight == "feature" or (within and difference.weight != "note"))
        if grave and (why := expectations.accepts(new, difference.item)):
            found.setdefault(f"accepted:{why}", []).append(difference.item)
        elif grave:
            kind = "abi-break" if difference.weight == "series-abi" else "feature-lost"
            found.setdefault(kind, []).append(difference.item)
        else:
            lost = difference.weight != "note" and not difference.item.startswith("soname")
            item = f"{difference.item} is gone" if lost else difference.item
            found.setdefault(f"difference:{item.partition(' ')[0]}", []).append(item)
    for label, items in found.items():
        kind, _, topic = label.partition(":")
        details = tuple(items)
        if kind == "difference":
            yield Finding("difference", topic, f"{topic.replace('-', ' ')}s that differ", details=details)
        elif kind == "accepted":
            yield Finding("accepted", topic, topic, details=details)
        else:
            named = ", ".join(item.removeprefix("file ") for item in items[:3])
            summary = named + (f" and {len(items) - 3} more" if len(items) > 3 else "")
            summary = summary if items[0].startswith("soname") else f"lost {summary}"
            yield Finding(
                "abi-break" if kind == "abi-break" else "feature-lost", details, summary, details=details
            )
