"""Diagnosis beside a passing log and a source that worked."""

import io
import subprocess
import tarfile

import pytest
from kit import in_make

from ci_mpi.diagnosis.build_changes import changed_flags
from ci_mpi.diagnosis.source_changes import hunks

NOISE = "echo 'gen: cannot open the cache, going on'; echo 'gen: error: no colours'"


@pytest.fixture
def made(tmp_path):
    def log_of(name, *recipe):
        (tmp_path / name).mkdir()
        (tmp_path / name / "Makefile").write_text("all:\n" + "".join(f"\t@{line}\n" for line in recipe))
        subprocess.run(f"make -C {name} >{name}.log 2>&1", shell=True, cwd=tmp_path)
        return tmp_path / f"{name}.log"

    return log_of


def test_what_the_passing_log_says_too_is_not_the_cause(classify, made):
    good = made("good", NOISE)
    bad = made("bad", "echo 'table 7 is out of step'", NOISE, "false").read_bytes()
    assert "no colours" in classify(bad).text
    assert classify(bad, against=good).text == "table 7 is out of step"


def test_a_false_alarm_goes_and_a_new_error_stays(classify, tmp_path):
    (good := tmp_path / "good.log").write_text("done\n/a/1.0/run.sh: line 4: figlet: command not found\n")
    again = "done\n/b/2.0/run.sh: line 9: figlet: command not found\n"
    assert classify(again) and classify(again, against=good) is None
    assert classify(again.replace("figlet", "yacc"), against=good).subject == "yacc"
    assert classify("done\npacking failed halfway\n", against=good).line == 2
    good.write_text("# FAIL: 0\n")
    assert classify("# FAIL: 2\n", against=good).cause == "test-failure"


def test_flags_are_those_of_the_failing_file_and_not_of_the_last_job():
    good = "gcc -O2 -DA -c -o a.o a.c\ngcc -O2 -c -o b.o b.c\ngcc -o p a.o b.o -lm\n"
    bad = "gcc -O2 -DB -c -o a.o a.c\ngcc -O3 -c -o b.o b.c\n"
    assert changed_flags(good, bad, "src/a.c") == ["- -DA", "+ -DB"]
    assert changed_flags(good, bad + "gcc -o p a.o b.o\n", "") == ["- -lm"]
    assert changed_flags(good, "  CC a.o\n", "a.c") == []


def test_hunks_of_a_symbol_in_another_file_with_a_long_name(tmp_path):
    header = "deep/" * 30 + "api.h"
    for side, files in {
        "old": {header: "int kept;\nint gone;\n", "use.c": "gone\n", "other.c": "1\n"},
        "new": {header: "int kept;\n", "use.c": "gone\n", "other.c": "2\n"},
    }.items():
        with tarfile.open(tmp_path / side, "w", format=tarfile.PAX_FORMAT) as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
    [hunk] = hunks(tmp_path / "old", tmp_path / "new", ["../use.c:1"], "gone")
    assert hunk[0].startswith(header) and "-int gone;" in hunk


def test_a_regression_shows_what_changed_near_the_fault(lab):
    def release(version, answer, flag, *edits):
        checks = f"echo 'checking for rings... {answer}'; echo 'checking for cc... cc'"
        flags = ("Makefile.in", "-shared", f"{flag} -shared")
        lab.tinympi(version, ("configure", "# configured", checks), flags, *edits)

    release(
        "1",
        "yes",
        "-DRINGS",
        in_make(f"ls absent; {NOISE}"),
        ("mpi.c", None, "int ring_size;\nint *p = &ring_size;\n"),
    )
    release("2", "no", "-DNO_RINGS", ("mpi.c", None, "int *p = &ring_size;\n"))
    release("3", "yes", "-DRINGS", in_make(f"echo 'table 7 is out of step'; {NOISE}; false"))
    release("4", "yes", "-DRINGS", in_make("echo 'table 7 is out of step'; ls absent; false"))
    lab.tiny_matrix("1", "2", "3", "4")
    lab("run", status=1)
    [change] = lab("compare", "tiny@1", "tiny@2", "--json", status=1).json["changes"]
    assert change["changed"]["flags"] == ["- -DRINGS", "+ -DNO_RINGS"]
    assert change["changed"]["configure"] == ["for rings: yes -> no"]
    assert "-int ring_size;" in change["changed"]["source"]
    mail = lab("report", "--compare", "tiny@1", "tiny@2", "--format", "text").out
    assert "-int ring_size;" in mail and "$SRC/mpi.c" in mail

    document = lab("compare", "tiny@1", "tiny@3", "--json", status=1).json
    shown, stored = document["changes"][0]["failure"], document["cells"][-1]["failure"]
    assert shown["text"] == "table 7 is out of step" != stored["text"]
    assert shown["signature"] == stored["signature"]

    [change] = lab("compare", "tiny@1", "tiny@4", "--json", status=1).json["changes"]
    assert change["failure"]["class"] == "missing-input"
    assert change["changed"]["log"][-1] == "table 7 is out of step"
