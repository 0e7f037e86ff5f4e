"""The built-in suite, on a tiny MPI that gains functions, sound and broken."""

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
