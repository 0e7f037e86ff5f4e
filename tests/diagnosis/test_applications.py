"""Logs of programs that are built on an MPI, pasted with no exit status. The messages are composed here."""

import pytest

from ci_mpi.diagnosis.hints import Situation

STOP = "\nmake: *** [all] Error 1\n"


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("[ERROR  ] the ring lost a lap", "runtime-crash"),
        ("ring: lap 3 failed\nGoodbye", "runtime-crash"),
        ("ERROR: the ring lost a lap", "runtime-crash"),
        ("[rank1]: ring.LapError: too slow", "runtime-crash"),
        ("ring.LapError", "runtime-crash"),
        ("*ERROR* the ring is locked\nmpi4py is too old for that", "runtime-crash"),
        ("Error reading the laps\n  at line 3\nSee the manual", "runtime-crash"),
        ("Image   PC   Routine   Line   Source\nring  00AF  lap  3  ring.f90", "runtime-crash"),
        ("Fatal error:\n\nThe host file has no second line", "launcher-error"),
        ("ring setup failed:\nNo module named laps", "missing-dependency"),
        ("ERROR: giving up on the ring\nring: could not find the tree", "missing-dependency"),
        ("ring: NCCL failure in lap 3", "transport-error"),
        ("ring: GPU 1 reported an error", "cuda-runtime-error"),
        ("ring: failed to allocate 9 GB", "out-of-memory"),
        ("ValueError: ring.Lap size changed, may indicate binary incompatibility", "wrong-library"),
        ("ring exited with code -1073741515 (0xC0000135), aborting", "shared-library-load"),
        ("I am rank 0 of 1\nI am rank 0 of 1", "launcher-error"),
        ("ERROR: the ring's build script gave up", "unknown"),
    ],
)
def test_a_programs_own_words(classify, log, cause):
    failure = classify(f"Lap 1\n{log}\n")
    assert (failure.cause, failure.line, failure.machinery) == (cause, 2, False)


@pytest.mark.parametrize(
    "log",
    [
        "L2 error: 1.5e-7\nMax error: 3e-4",
        "Error in the last lap is 0.002",
        "Laps run: 10, failed: 0",
        "Failed laps: 2",
        "  LAP   ERROR   TIME\n 1 0.1 0.2",
        "Built with error checking enabled",
        "ring: pinning failed\nHello from rank 0 of 2",
        "ring: pinning failed, retrying",
        "ring: pinning failed\n" + "Lap done\n" * 4,
        "[ERROR] a lap was lost\n" + "Lap done\n" * 8,
        "[ERROR] a lap was lost\nElapsed time 3 s",
        "I am rank 0 of 1",
        "* Error occurred in topology.c line 3",
    ],
)
def test_what_a_passing_run_ends_with(classify, log):
    assert classify(log) is None


def test_a_cell_is_never_judged_by_last_words_or_their_setting(classify):
    log = "[ERROR] the ring lost a lap"
    assert classify(log, infer=False) is None
    assert classify(log, failed=True).cause == "unknown"


def test_another_commands_complaint_gives_no_class(classify):
    log = "error: the ring is not round\nring: could not find the tree" + STOP
    assert classify(log).cause == "unknown"


UNDECLARED = "a.c:1:1: error: '{}' undeclared"
ABORT = "application called MPI_Abort(MPI_COMM_WORLD, 1)\n"


@pytest.mark.parametrize(
    ("log", "has"),
    [
        (ABORT + "Primary job  terminated normally, but", "two MPIs"),
        (ABORT, "stopped itself"),
        ("srun: error: n1: task 0: Exited with exit code 3", "further up"),
        ("ring: symbol lookup error: ring: undefined symbol: ompi_mpi_int", "Open MPI's mpi.h"),
        ("/u/miniconda3/lib/libring.so: undefined reference to `lap'", "conda environment"),
        (UNDECLARED.format("H5Pset_dxpl_mpio"), "serial build"),
        (UNDECLARED.format("__malloc_hook"), "glibc"),
        (UNDECLARED.format("cudaLap"), "CUDA toolkit"),
        (UNDECLARED.format("PyLap_New"), "older Python"),
        ("a.c:1:9: fatal error: Python.h: No such file or directory", "python3-dev"),
        ("a.cc:1:1: error: 'optional' in namespace 'std' does not name a type", "-std=c++17"),
        ("a.cc:1:1: error: 'uint8_t' in namespace 'std' does not name a type", "<cstdint>"),
        ("ucx-1.9/src/uct/cuda/" + UNDECLARED.format("n"), "--without-cuda"),
        ("pmix-4.1/src/" + UNDECLARED.format("n"), "newest release"),
        ("Error: Line truncated at (1)", "-ffree-line-length-none"),
        ("a.o: undefined reference to `dgemm_'", "-llapack"),
        ("ld: cannot find -lMPI::MPI_C", "find_package"),
        ("ld: library not found for -lSystem", "xcode-select"),
        ("configure: error: lap.h not found. Retry with --disable-laps", "offers --disable-laps"),
        (
            "checking for lap.h... yes\nchecking for lap in -llap... no\nconfigure: error: lap not found",
            "didn't link",
        ),
        ("Could NOT find MPI_C (missing: MPI_C_WORKS)", "CMAKE_C_COMPILER"),
        ("ring: CUDA error: invalid device ordinal", "CUDA_VISIBLE_DEVICES"),
        ("ring: NCCL failure in lap 3", "NCCL_SOCKET_IFNAME"),
        ("ring: error: unable to lock the file", "HDF5_USE_FILE_LOCKING"),
        ("ring: a.c:3: Assertion `world_size == 4' failed.", "number of ranks"),
        ("forrtl: severe (174): SIGSEGV", "ulimit -s"),
    ],
)
def test_the_hint_fits_the_situation(classify, log, has):
    assert has in classify(log).hint


def test_a_cell_is_not_sent_to_a_newer_release(classify):
    log = "pmix-4.1/src/" + UNDECLARED.format("n") + STOP
    assert "newest" not in classify(log, where=Situation("openmpi", "make")).hint


@pytest.mark.parametrize(
    ("words", "has"),
    [
        ("at 0 got 1, expected 3", "different MPIs"),
        ("got 1", "different MPIs"),
        ("at 0 got 0, expected 3", "integer size"),
        ("got 0", "integer size"),
        ("got 12", "another number"),
        ("0 of 3 finished", "not every rank"),
    ],
)
def test_only_a_world_of_one_blames_another_mpis_launcher(classify, words, has):
    failure = classify(f"ci-mpi smoke: wrong world size: {words}")
    assert has in failure.hint
    assert failure.signature == classify("ci-mpi smoke: wrong world size").signature
