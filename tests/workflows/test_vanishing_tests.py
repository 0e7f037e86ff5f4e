"""Tests that stop running, or fail much more, are changes. Each test that a suite prints is counted."""

import pytest
from seeds import CANDIDATE, SUITE, gate, push, suite, two_versions


def printing(passed=0, skipped=0):
    words = ["PASS"] * passed + ["SKIP"] * skipped
    return suite("".join(f"echo '{word}: case{number}'\n" for number, word in enumerate(words, 1)))


def subtests(failed):
    """One Automake test with 50 subtests."""
    results = ":test-result: FAIL\\n" * failed + ":test-result: PASS\\n" * (50 - failed)
    return suite(f"printf '{results}' >tap.trs; echo 'some subtests failed' >tap.log; exit 1")


@pytest.mark.parametrize(
    "new",
    [printing(19, skipped=1), printing(0), printing(5)],
    ids=["one skips", "none is left", "most are gone"],
)
def test_tests_that_stop_running_leave_the_verdict_incomplete(lab, new):
    two_versions(lab, [printing(20)], [new], more=SUITE)
    done = gate(lab, "incomplete")
    assert done.changes and all(change == ("not-tested", [CANDIDATE]) for change in done.changes)


def test_one_removed_test_is_only_a_note(lab):
    two_versions(lab, [printing(20)], [printing(19)], more=SUITE)
    done = gate(lab, "go")
    assert done.changes == [] and "case20" in str(done.json["notes"])


def test_tests_that_always_skipped_and_new_tests_change_nothing(lab):
    two_versions(lab, [printing(2, skipped=3)], [printing(3, skipped=9)], more=SUITE)
    assert gate(lab, "go").changes == []


def test_a_night_tells_of_tests_that_now_skip(lab):
    push(lab, printing(3), more=SUITE)
    lab("nightly", status=0)
    push(lab, printing(skipped=3), more=SUITE)
    assert set(lab("nightly", "--json", status=3).kinds) == {"not-tested"}


@pytest.mark.parametrize(
    ("before", "after", "verdict", "kind"),
    [(1, 50, "no-go", "failing-differently"), (1, 1, "go", "still-failing")],
)
def test_a_failing_suite_is_judged_by_how_many_subtests_fail(lab, before, after, verdict, kind):
    two_versions(lab, [subtests(before)], [subtests(after)], more=SUITE)
    assert gate(lab, verdict).kinds == [kind]


@pytest.mark.parametrize(
    ("word", "verdict", "more"), [("PASS", "go", []), ("FAIL", "no-go", [("regression", "suite: ring")])]
)
def test_a_test_that_fails_on_both_sides_blocks_nothing_and_hides_nothing(lab, word, verdict, more):
    old, new = (suite(f"echo FAIL: nfs; echo {ring}: ring; exit 1") for ring in ("PASS", word))
    two_versions(lab, [old], [new], more=SUITE)
    changes = [(change["kind"], change["test"]) for change in gate(lab, verdict).json["changes"]]
    assert changes == [*more, ("still-failing", "suite: nfs")]


def test_a_hard_error_fails_a_suite_that_exits_with_0(lab):
    lab.tinympi("1.0.0", suite("echo PASS: ring; echo ERROR: spawn; echo 'ERROR: io (exit status: 99)'"))
    lab.tiny_matrix("1.0.0", more=SUITE)
    assert set(lab("run", "--json", status=1).cell["failed_tests"]) == {"suite: spawn", "suite: io"}


@pytest.mark.parametrize(("failed", "status"), [(0, 0), (2, 1)])
def test_totals_fail_a_suite_only_when_they_count_a_failure(lab, failed, status):
    lab.tinympi("1.0.0", suite(f"echo 'PASS:  31'; echo 'FAIL:  {failed}'; echo 'ERROR: 0'"))
    lab.tiny_matrix("1.0.0", more=SUITE)
    assert bool(lab("run", "--json", status=status).cell["failed_tests"]) == bool(failed)
