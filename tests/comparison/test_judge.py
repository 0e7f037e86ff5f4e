"""The table of verdicts, on stored records."""

import pytest
from msgspec.structs import replace

from ci_mpi.comparison.differences import Difference
from ci_mpi.comparison.findings import Judge
from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.outcome import Pair
from ci_mpi.comparison.verdict import compare
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.matrix.cell import Axes
from ci_mpi.matrix.selection import baselines
from ci_mpi.results import outcome as outcomes
from ci_mpi.results.evidence import Evidence
from ci_mpi.results.outcome import Outcome, failed, tallies
from ci_mpi.results.record import Origin, Record, new_run
from ci_mpi.results.store import Store


def result(name, failures=0, attempts=1, signature="x", **fields):
    failure = Failure(cause="test-failure", signature=signature) if failures else None
    fields = {"status": "failed" if failures else "passed"} | fields
    return outcomes.TestResult(
        suite="s", name=name, failure=failure, failures=failures, attempts=attempts, **fields
    )


def ran(*tests, **fields):
    return {"tests": [result(""), *tests], **fields}


def broke(signature="x", **fields):
    return {"build": failed(Failure(cause="unknown", signature=signature), "make"), **fields}


def judged(root, old, new):
    store, sides = Store(root), []
    for version, tries in (("1", old), ("2", new)):
        for fields in map(dict, tries):
            tests, run = fields.pop("tests", []), new_run()
            record = Record(
                run=run, built=run, axes=Axes("p", "m", version), machine="m", runtime="docker", key="k",
                source=Origin("m.tar", version), build=Outcome(status="passed"), suites=tallies(["s"], tests),
                failed_tests=tuple(test for test in tests if test.failure),
            )  # fmt: skip
            store.save(record := replace(record, **fields), tests=tests)
        sides.append(Evidence.of(record, store))
    pair = Pair(record.axes, sides[1], sides[0], "m@1", store.history(sides[0].newest.axes, "").records)
    return compare("m@2", [pair], Judge(store, Expectations()))


TEN = [result(str(number)) for number in range(10)]
CASES = {
    "sound": ([ran(*TEN)], [ran(*TEN)], []),
    "a later pass": ([ran()], [broke(), ran()], ["regression"]),
    "a later pass on a changed machine": ([ran()], [broke(key="then"), ran()], ["regression"]),
    "a repaired machine": ([broke(key="then"), ran()], [broke(key="then"), ran()], []),
    "rebuilt": ([ran()], [broke(), ran(rebuilt=True)], []),
    "other settings": ([ran()], [broke(definition="then"), ran()], []),
    "an old failure of the baseline": ([broke(key="then"), ran()], [broke()], ["regression"]),
    "the baseline passed once": ([ran(), broke()], [broke()], ["environment-changed"]),
    "another cause": ([broke()], [broke("y")], ["failing-differently"]),
    "a test fails": ([ran(result("a"))], [ran(result("a", 3, 3))], ["regression"]),
    "alike": ([ran(result("a", 3, 3))], [ran(result("a", 3, 3))], ["still-failing"]),
    "flakes": ([ran(result("a", 0, 40))], [ran(result("a", 12, 40))], ["regression"]),
    "flakes rarely": ([ran(result("a", 0, 40))], [ran(result("a", 1, 40))], ["not-tested"]),
    "flakes alike": ([ran(result("a", 8, 40, "y"))], [ran(result("a", 14, 40))], ["still-failing"]),
    "flakes much more": ([ran(result("a", 2, 40))], [ran(result("a", 30, 40))], ["regression"]),
    "a test passed once": (
        [ran(result("a", 0, 12)), ran(result("a", 3, 3))], [ran(result("a", 3, 3))], ["environment-changed"],
    ),
    "more subtests": (
        [ran(result("a", 1, failed_subtests=1))], [ran(result("a", 1, failed_subtests=9))], ["failing-differently"],
    ),
    "fewer subtests run": ([ran(result("a", passed_subtests=50))], [ran(result("a", passed_subtests=2))], ["not-tested"]),
    "skipped": ([ran(result("a"))], [ran(result("a", status="skipped"))], ["not-tested"]),
    "one removed": ([ran(*TEN)], [ran(*TEN[1:])], []),
    "all renamed": ([ran(*TEN)], [ran(*(result(f"new {test.name}") for test in TEN))], []),
    "half gone": ([ran(*TEN)], [ran(*TEN[:5])], ["not-tested"]),
    "none reported": ([ran(result("a"))], [ran()], ["not-tested"]),
    "fixed": ([ran(result("a", 3, 3))], [ran(result("a"))], ["fixed"]),
}  # fmt: skip


@pytest.mark.parametrize(("old", "new", "kinds"), CASES.values(), ids=CASES)
def test_the_kind_of_change(tmp_path, old, new, kinds):
    assert [change.kind for change in judged(tmp_path, old, new).changes] == kinds


def test_a_difference_is_typed(tmp_path):
    [change] = judged(tmp_path, *CASES["skipped"][:2]).changes
    assert change.differences == (Difference("test", "s: a", "passed", "skipped"),)


@pytest.mark.parametrize(
    ("version", "found"),
    [
        ("5.0.8rc3", ["5.0.7", "5.0.8rc2"]),
        ("5.0.8", ["5.0.7", "5.0.8rc2"]),
        ("5.1.0rc1", ["5.0.7"]),
        ("4.1.0", ["4.0.0rc1"]),
        ("1.0", []),
    ],
)
def test_default_baselines(version, found):
    assert (
        baselines(version, ["4.0.0rc1", "5.0.6", "5.0.7rc1", "5.0.7", "5.0.8rc1", "5.0.8rc2", "6.0.0", "dev"])
        == found
    )
