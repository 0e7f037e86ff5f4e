"""The built-in suite, on a tiny MPI that gains functions, sound and broken."""

import textwrap

ON = "conformance: true"
DECLARED = (
    "mpi.h",
    "int MPI_Finalize(void);",
    "int MPI_Finalize(void);\nint MPI_Bcast(void *, int, int, int, int);",
)
BCAST = """
int MPI_Bcast(void *data, int count, int type, int root, int comm)
{
    int other;
    %s
    for (other = 0; other < size; other++)
        if (other != root && (rank == root || rank == other))
            move(root, other, data, count * sizeof(int));
    return 0;
}
"""
SHORT = "if (count == 600) count--;"


def bcast(fault=""):
    return DECLARED, ("mpi.c", None, BCAST % fault)


def failed(cell):
    return {name.removeprefix("conformance: "): test for name, test in cell["failed_tests"].items()}


def test_a_wrong_value_is_told_and_is_a_regression(lab):
    lab.tinympi("1", *bcast())
    lab.tinympi("2", *bcast(SHORT))
    lab.tiny_matrix("1", "2", more=ON)
    done = lab("release", "tiny@2", "--against", "1", "--json", status=1)
    assert set(done.kinds) == {"regression"}
    assert done.cells["host/tiny-1/nocuda"]["status"] == "passed"
    tests = failed(done.cells["host/tiny-2/nocuda"])
    assert set(tests) == {"np2: bcast", "np4: bcast", "np5: bcast", "np8: bcast"}
    failure = tests["np2: bcast"]["failure"]
    assert failure["class"] == "wrong-result"
    assert "MPI_Bcast on rank" in failure["text"]
    assert "data[599] is -1515870811, expected" in failure["text"]
    assert "600 ints as MPI_INT" in failure["text"]
    assert "echo 'sh $WORK/conformance/run np2 bcast' | ci-mpi shell host/tiny-2/nocuda" in failure["hint"]
    again = lab("shell", "host/tiny-2/nocuda", input="sh $WORK/conformance/run np2 bcast")
    assert "wrong bcast" in again.out
    assert "allreduce" not in again.out


def with_known_bugs(lab, entries):
    lab.write("tinympi.yaml", (lab.root / "tinympi.yaml").read_text() + f"known_bugs: {entries}\n")


def test_a_crash_and_a_hang_cost_only_their_cases_and_known_bugs_fail_no_run(lab):
    faults = "if (count == 600 && size == 4) abort();\nwhile (count == 600 && size == 2 && !rank) {}"
    # The launcher must end the other ranks, as a real one does.
    ending = ("mpiexec", '"$@" &', '"$@" || kill -9 $(cat $TINY_DIR/pids) &')
    listing = ("mpi.c", "    rank = atoi(", '    system("echo $PPID >>$TINY_DIR/pids");\n    rank = atoi(')
    lab.tinympi("1", *bcast(faults), ending, listing)
    with_known_bugs(lab, "[{cases: [bcast], since: 1, fixed: 2, reason: it is young}]")
    lab.tiny_matrix("1", more=ON)
    cell = lab("run", "--json", status=0).cell
    assert (cell["status"], cell["known"]) == ("passed", "2 conformance cases fail by known upstream bugs")
    tests = failed(cell)
    classes = {
        name: (test["failure"]["class"], test["known"], test["attempts"]) for name, test in tests.items()
    }
    assert classes == {
        "np2: bcast": ("timeout", "it is young", 1),
        "np4: bcast": ("runtime-crash", "it is young", 1),
    }
    assert "MPI_Bcast on rank" in tests["np4: bcast"]["failure"]["text"]
    log = (lab.records()[0]["directory"] / "conformance.log").read_text()
    assert log.count("end allreduce ") == 3  # it comes after bcast, on 2, 4 and 5 ranks
    assert "crash bcast" in lab("shell", cell["id"], input="sh $WORK/conformance/run np4 bcast").out
    again = lab("run", "--json", "-o", "report.xml", status=0).cell
    assert again["reused"]
    assert "<failure" not in (lab.root / "report.xml").read_text()


def test_a_known_bug_hides_no_regression(lab):
    lab.tinympi("1", *bcast())
    for version in "234":
        lab.tinympi(version, *bcast("if (count == 600 && size == 4) count--;"))
    with_known_bugs(lab, "[{cases: ['np4: bc*'], since: 2, fixed: 4, reason: it is young}]")
    lab.tiny_matrix(*"1234", more=ON)
    cells = lab("run", "--clean", "--json", status=1).cells
    assert [cell["status"] for cell in cells.values()] == ["passed", "passed", "passed", "failed"]
    assert lab("report").out.count("failed: wrong-result") == 1
    assert lab("release", "tiny@2", "--against", "1", "--json", status=1).kinds == ["regression"]
    same = lab("release", "tiny@3", "--against", "2", "--json", status=0)
    assert not same.kinds
    assert "a known upstream bug: it is young" in same.out


def test_what_an_mpi_lacks_is_skipped_and_what_it_loses_is_not_go(lab):
    lab.tinympi("1")
    lab.tinympi("2", *bcast("if (count == 600 && size == 4) count--;"))
    lab.tinympi("3", *bcast())
    lab.tinympi("4", DECLARED)  # and not built
    lab.tinympi("5", ("mpi.h", "int MPI_Finalize(void);", "int MPI_Finalize(void);\nint MPI_Bcast(int);"))
    lab.tiny_matrix(*"12345", more=ON)
    cells = lab("run", "--clean", "--json", status=1).cells
    assert [cell["status"] for cell in cells.values()] == ["passed", "failed", "passed", "passed", "failed"]
    gained = lab("compare", "tiny@1", "tiny@2", "--json", status=0)
    assert "conformance cases fail for features that tiny@1 lacks (1): conformance: np4: bcast" in gained.out
    lost = lab("compare", "tiny@3", "tiny@4", "--json")
    assert "conformance: tests that passed are now skipped" in [c["summary"] for c in lost.json["changes"]]
    unbuildable = lab("compare", "tiny@1", "tiny@5", "--json", status=1)
    assert [c["test"] for c in unbuildable.json["changes"] if c["kind"] == "regression"] == ["conformance"]


def test_a_recipe_adds_modes_and_the_matrix_turns_the_suite_off(lab):
    lab.tinympi("1", *bcast('if (count == 600 && getenv("TINY_SLOW")) count--;'))
    modes = """
        options:
          - conformance: {name: slow, ranks: 3, cases: [bcast], setup: export TINY_SLOW=1}
          - conformance: {name: absent, setup: "false"}
    """
    lab.write("tinympi.yaml", (lab.root / "tinympi.yaml").read_text() + textwrap.dedent(modes))
    lab.tiny_matrix("1", more="variants: {default: {}, quick: {conformance: false}}")
    cells = lab("run", "--json", status=1).cells
    assert list(failed(cells["host/tiny-1/nocuda"])) == ["slow-np3: bcast"]
    assert cells["host/tiny-1/nocuda/quick"]["status"] == "passed"
    listing = lab("plan", "host/tiny-1/nocuda", status=0).out
    assert "threads-np2, slow-np3, absent-np3" in listing
    assert "MPI_Bcast" not in listing
