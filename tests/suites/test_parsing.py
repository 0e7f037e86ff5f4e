"""Result files: Automake's, from its real harness, and JUnit's."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import need

from ci_mpi.suites.case import AUTOMAKE
from ci_mpi.suites.parsing import cases, result_files

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
SUITE = {
    "configure.ac": """AC_INIT([suite], [1])
AC_CONFIG_AUX_DIR([.])
AM_INIT_AUTOMAKE([foreign])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
""",
    "Makefile.am": """TESTS = good.sh bad.sh hard.sh absent.sh known.sh many.tap
XFAIL_TESTS = known.sh
TEST_EXTENSIONS = .sh .tap
SH_LOG_COMPILER = sh
TAP_LOG_COMPILER = sh
TAP_LOG_DRIVER = $(SHELL) $(srcdir)/tap-driver.sh
""",
    "good.sh": "exit 0",
    "bad.sh": "exit 1",
    "hard.sh": "exit 99",
    "absent.sh": "exit 77",
    "known.sh": "exit 1",
    "many.tap": "echo 1..4; echo ok 1; echo not ok 2; echo ok 3; echo 'ok 4 # SKIP no GPU'",
}
PLAIN = {"good": "passed", "bad": "failed", "hard": "failed", "absent": "skipped", "known": "passed"}


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """A directory in which `make check` has run, and what it printed: coloured, and with the failures' logs."""
    need("autoreconf", "automake", "make")
    tree = tmp_path_factory.mktemp("suite")
    for name, text in SUITE.items():
        (tree / name).write_text(text)
    subprocess.run("autoreconf -i && ./configure", shell=True, cwd=tree, check=True, capture_output=True)
    make = ["make", "check", "VERBOSE=1", "AM_COLOR_TESTS=always"]
    return tree, subprocess.run(make, cwd=tree, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    work = tmp_path_factory.mktemp("work")

    def read(name, data):
        (work / name).write_bytes(data)
        return cases(work, ".", [name], "FAIL: only printed")

    return read


def test_automakes_files(checked):
    tree, output = checked
    found = {case.name: case for case in cases(tree, ".", list(result_files(tree, None)), output)}
    assert {name: case.outcome for name, case in found.items()} == PLAIN | {"many": "failed"}
    assert (found["many"].passed_subtests, found["many"].failed_subtests) == (2, 1)
    assert (found["hard"].text, found["hard"].log) == ("ERROR: hard", "hard.log")
    assert found["bad"].failed_subtests == 0


def test_automakes_output_alone(checked):
    tree, output = checked
    subtests = {f"many.tap {n}": each for n, each in enumerate(["passed", "failed", "passed", "skipped"], 1)}
    expected = {f"{name}.sh": outcome for name, outcome in PLAIN.items()} | subtests
    assert [(case.name, case.outcome) for case in cases(tree, ".", [], output)] == list(expected.items())


def test_a_result_that_is_written_anew_has_a_new_stamp(checked, tmp_path):
    shutil.copy(checked[0] / "good.trs", tmp_path)
    before = result_files(tmp_path, "**/*.xml")
    shutil.copy(checked[0] / "good.trs", tmp_path / "new")
    (tmp_path / "new").replace(tmp_path / "good.trs")
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/unit.xml").touch()
    after = result_files(tmp_path, "**/*.xml")
    assert after.keys() == {"good.trs", "deep/unit.xml"} and after["good.trs"] != before["good.trs"]


@quick
@given(st.lists(st.sampled_from(sorted(AUTOMAKE)), min_size=2), st.sampled_from(["\n", "\r\n"]))
def test_subtests_are_counted(read, words, newline):
    [case] = read("a.trs", "".join(f":test-result: {word}{newline}" for word in words).encode())
    outcomes = [AUTOMAKE[word] for word in words]
    assert (case.passed_subtests, case.failed_subtests) == (
        outcomes.count("passed"),
        outcomes.count("failed"),
    )
    assert (case.outcome == "failed") == ("failed" in outcomes)


CHILDREN = {"system-out": "passed", "failure": "failed", "error": "failed", "skipped": "skipped"}


@quick
@given(
    st.lists(
        st.tuples(
            st.text("a<&é", min_size=1, max_size=2), st.sampled_from(sorted(CHILDREN)), st.floats(0, 1e6)
        ),
        min_size=1,
    )
)
def test_junit_gives_each_test_its_own_name_outcome_and_time(read, tests):
    suite = ElementTree.Element("testsuite")
    for name, child, seconds in tests:
        ElementTree.SubElement(
            ElementTree.SubElement(suite, "testcase", name=name, time=f"{seconds:.3f}"), child
        )
    found = read("a.xml", ElementTree.tostring(suite))
    assert len({case.name for case in found}) == len(tests)
    assert [(case.name.split()[0], case.outcome, case.seconds) for case in found] == [
        (name, CHILDREN[child], round(seconds, 3)) for name, child, seconds in tests
    ]


@pytest.mark.parametrize(
    ("attributes", "outcome", "seconds"),
    [
        ("time='1,200.5'", "passed", 1200.5),
        ("time='5e-05'", "passed", 0.00005),
        ("time='nan'", "passed", 0),
        ("time='-1'", "passed", 0),
        ("status='disabled'", "skipped", 0),
    ],
)
def test_junit_attributes(read, attributes, outcome, seconds):
    [case] = read("a.xml", f"<s><testcase name='a' {attributes}/></s>".encode())
    assert (case.outcome, case.seconds) == (outcome, seconds)


@quick
@given(st.sampled_from(["a.trs", "a.xml"]), st.binary() | st.just(b"<!DOCTYPE s [<!ENTITY a 'b'>]><s/>"))
def test_an_unreadable_file_is_a_failure(read, name, data):
    assert [case.outcome for case in read(name, data)] == ["failed"]
