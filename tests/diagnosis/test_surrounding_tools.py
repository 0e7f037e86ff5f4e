"""The tools around the compiler: packagers, test drivers and autogen."""

import subprocess

import pytest

from ci_mpi.diagnosis import evidence

LINK = "/usr/bin/ld: cannot find -lnuma: No such file or directory\n"


@pytest.mark.parametrize("prefix", ["412s ", "  7s ", "DEBUG util.py:446:  ", "DEBUG: "])
def test_a_packagers_prefix_hides_nothing(classify, prefix):
    failure = classify(f"{prefix}Making all in src\n{prefix}No package 'ucx' found\n")
    assert (failure.cause, failure.line, failure.text) == ("missing-dependency", 2, "No package 'ucx' found")


@pytest.mark.parametrize(
    ("log", "cause", "line"),
    [
        ("  >> file 'bin/a' found: OK\n  >> file 'bin/mpif90' found: FAILED\n", "missing-install", 2),
        ("error: File not found: /b/usr/lib64/libx.so\nRPM build errors:\n", "missing-install", 1),
        ("error: Failed build dependencies:\n\tucx-devel is needed by x-1.x86_64\n", "missing-dependency", 2),
        ("ERROR: Submodule modules/yaksa is not checked out.\n", "missing-input", 1),
        ("   9  {\n==>    10     ucs_assert(n > 0);\n   11  }\n", "runtime-crash", 2),
        (
            "FAIL: ring\n==========\n\nstarting\nrank 1: send failed\nFAIL ring (exit status: 1)\n",
            "test-failure",
            5,
        ),
        (
            "configure: WARNING: --enable-a and --enable-b were\nconfigure: WARNING: both given.\n"
            "configure: error: Please correct the configure command\n",
            "conflicting-options",
            1,
        ),
        ("a.c:(.text+0x5): undefined reference to `hwloc_topology_load'\n", "missing-link-library", 1),
    ],
)
def test_class_and_line(classify, log, cause, line):
    failure = classify(log)
    assert (failure.cause, failure.line) == (cause, line)


def output_of(script, directory):
    return subprocess.run(f"exec 2>&1; {script}", shell=True, cwd=directory, stdout=subprocess.PIPE).stdout


def test_an_error_that_a_passing_ctest_expects_is_no_failure(classify, tmp_path):
    (tmp_path / "bad.c").write_text("int x = y;\n")
    (tmp_path / "CTestTestfile.cmake").write_text(
        "add_test(refused cc -c bad.c)\nset_tests_properties(refused PROPERTIES WILL_FAIL TRUE)\n"
    )
    log = output_of("ctest -V", tmp_path)
    assert b"undeclared" in log and classify(log) is None
    assert classify(LINK.encode() + b"make: *** [all] Error 1\n" + log).cause == "library-not-found"


def test_ignored_errors_are_not_read_one_by_one(classify, monkeypatch):
    passages, read = [], evidence.rule_matches
    monkeypatch.setattr(evidence, "rule_matches", lambda *both: passages.append(1) or read(*both))
    ignored = "cp: cannot stat x: No such file\nmake[1]: [Makefile:9: tidy] Error 1 (ignored)\n" * 20_000
    assert classify(LINK + ignored) is None
    assert classify(ignored + LINK + "make: *** [all] Error 1\n").line == 40_001
    assert len(passages) < 300  # of 2,000
