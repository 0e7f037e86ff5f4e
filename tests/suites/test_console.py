"""Results that a suite prints."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ci_mpi.suites.case import AUTOMAKE
from ci_mpi.suites.console import printed

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
words = st.sampled_from(sorted(AUTOMAKE))
names = st.from_regex(r"[a-z][a-z0-9_/-]{0,12}( [0-9] ranks)?", fullmatch=True)
results = st.dictionaries(names, words, max_size=8).map(lambda found: {"First": "PASS"} | found)


def outcomes(output):
    return {case.name: case.outcome for case in printed(output)}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("PASS: a\nERROR: b", {"a": "passed", "b": "failed"}),
        ("ERROR: no locale, going on", {}),
        ("ERROR: 404", {}),
        ("ERROR: no locale\nPASS: 12\nFAIL: 0", {"": "passed"}),
        ("ERROR: b\n# PASS:  0\n# ERROR: 1", {"b": "failed"}),
        ("PASS: 1\nPASS: 2\nFAIL: 3", {"1": "passed", "2": "passed", "3": "failed"}),
        ("PASS: 1\nFAIL: 2\n# PASS: 1\n# FAIL: 1", {"1": "passed", "2": "failed"}),
        ("FAIL: 0\nPASS: 1\nPASS: 2", {"0": "failed", "1": "passed", "2": "passed"}),
        ("PASS: 64\nPASS: 1024", {"64": "passed", "1024": "passed"}),
        ("PASS: 2 ranks\nFAIL: 8 ranks (exit status: 1)", {"2 ranks": "passed", "8 ranks": "failed"}),
        ("PASS: a\nPASS: b\nPASS: 2\nFAIL: 0", {"a": "passed", "b": "passed"}),
        ("PASS: a\n# FAIL: 3", {"a": "passed", "": "failed"}),
        ("FAIL: a.sh\nFAIL: a\n=======\nFAIL a.sh (exit status: 1)", {"a.sh": "failed"}),
        ("FAIL: a\n=======\n", {"a": "failed"}),
        ("running 1/1\rFAIL: a", {"a": "failed"}),
    ],
)
def test_lines(output, expected):
    assert outcomes(output) == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("PASS: 12\nFAIL: 0", ("passed", 12, 0)),
        ("FAIL: 0\nPASS: 1", ("passed", 1, 0)),
        ("PASS: 12 tests\nFAIL: 0 tests", ("passed", 12, 0)),
        ("PASS: 9/12 (75%)\nFAIL: 3/12 (25%)", ("failed", 9, 3)),
        ("TOTAL: 12, PASS: 11, FAIL: 1", ("failed", 11, 1)),
        ("PASS: 12\nFAIL: 0\nPASS: 5\nFAIL: 1", ("failed", 17, 1)),
        ("PASS: 0\nSKIP: 4\nFAIL: 0", ("skipped", 0, 0)),
        ("# FAIL: 3", ("failed", 0, 3)),
    ],
)
def test_totals_are_one_test_with_subtests(output, expected):
    [case] = printed(output)
    assert (case.name, case.outcome, case.passed_subtests, case.failed_subtests) == ("", *expected)


@quick
@given(results, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["{}", "\x1b[0;31m{}\x1b[m"]), st.booleans())
def test_colour_line_ends_and_repeats_change_nothing(tests, newline, colour, repeated):
    lines = [f"{colour.format(word)}: {name}" for name, word in tests.items()]
    lines += [f"{line} (exit status: 1)" for line in lines if repeated]
    found = [(case.name, case.outcome) for case in printed(newline.join([*lines, ""]))]
    assert found == [(name, AUTOMAKE[word]) for name, word in tests.items()]


@quick
@given(st.lists(words, min_size=2, max_size=9).filter(lambda found: set(found) != {"ERROR"}))
def test_numbered_tests_keep_their_names(found):
    output = "".join(f"{word}: {number}\n" for number, word in enumerate(found, 1))
    assert outcomes(output) == {str(number): AUTOMAKE[word] for number, word in enumerate(found, 1)}


@quick
@given(
    results, st.lists(st.tuples(st.sampled_from(["", "# "]), words, st.integers(0, 4))), st.integers(1, 99)
)
def test_no_other_line_hides_a_failure(tests, counts, failed):
    lines = [f"{word}: {name}" for name, word in tests.items()] + [
        "{}{}: {}".format(*each) for each in counts
    ]
    assert "failed" in outcomes("\n".join([*lines, f"FAIL: {failed}"])).values()


@quick
@given(st.lists(st.text() | st.sampled_from(["PASS: ", "ERROR: ", "# ", "\n", "7", " (", ")", "\x1b["])))
def test_any_text_is_read(pieces):
    assert all(case.outcome in AUTOMAKE.values() and case.text for case in printed("".join(pieces)))
