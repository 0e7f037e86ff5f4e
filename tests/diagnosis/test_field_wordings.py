"""Kinds of message met in bug reports, composed here for tools that a test can't install."""

import textwrap

import pytest

STOP = "\nmake: *** [Makefile:9: ring] Error 1\n"
LINK_FAILED = "\nclang: error: linker command failed with exit code 1 (use -v to see invocation)"
BOX = "-" * 74 + "\n"
NO_INIT = "It looks like orte_init failed for some reason"
NO_ENDPOINT = f"{BOX}PSM2 was unable to open an endpoint.\n\n  Error: no port\n{BOX}"


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ('a.c(3): error #177: variable "n" was declared but never referenced', "warning-as-error"),
        ("** The compiler has encountered an unexpected problem.", "compiler-crash"),
        ("a.f90(3): error #6631: too few.   [RING]", "fortran-argument-mismatch"),
        ("NVFORTRAN-S-0084-Illegal type conversion (a.f90: 3)", "incompatible-types"),
        ('ftn-9 ftn: ERROR in command line\n  The "-q" option must be followed by 1.', "unsupported-flag"),
        ("xlc: 1501-208 (S) command option I is missing a subargument", "unsupported-flag"),
        ('"a.f", line 3.4: 1515-019 (S) Syntax is incorrect.', "syntax-error"),
        ('a.h:3:2: error: #error "libring 2 or newer"', "missing-dependency"),
        ("ld: fatal: relocation error: R_SPARC_13: file a.o: symbol ring: too far", "link-error"),
        ("ld: too many sections in a.o" + LINK_FAILED, "link-error"),
        ("ld: can't write output file: Permission denied" + LINK_FAILED, "permission-denied"),
        ("ld.so.1: a: fatal: relocation error: file a: symbol ring: not found", "shared-library-load"),
        ("dyld: lazy symbol binding failed: Symbol not found: _ring", "shared-library-load"),
        ("a: dlopen(libring.dylib, 2): image not found", "shared-library-load"),
        ("srun: error: task 3 launch failed: no reason", "launcher-error"),
        ("[mpiexec@n1] start (a.c:3): tm_spawn() failed with 7", "launcher-error"),
        ("n1: rank 3 died from signal 11", "runtime-crash"),
        ("a.c:3 UCX Fatal: transport error: lost", "transport-error"),
        ("configure: error: the library libring does not work", "missing-dependency"),
        ("\t  3 - ring (Failed)\nErrors while running CTest", "test-failure"),
        ("==> Error: sha256 checksum failed for /s/ring.tar.gz", "bad-source"),
        ("==> Patch /s/ring.patch failed.", "bad-source"),
        ("mpirun was unable to reach the second host", "launcher-error"),
        ("srun: error: CPU binding outside of job step allocation", "launcher-error"),
        (f"ORTE_ERROR_LOG: Bad in file ess_hnp_module.c at line 3\n{BOX}{NO_INIT}", "launcher-error"),
        (f"PMIX ERROR: BAD in file gds.c at line 3\n{BOX}{NO_INIT}", "mpi-init-failure"),
        ("sh: 1: prted: not found", "launcher-error"),
        ("ld: fixup error (kind=arm64_b26) at '_ring'", "link-error"),
        ('clang: error: unable to execute command: Executable "as" doesn\'t exist!', "compiler-broken"),
        ("[cli_0]: write_line error; fd=3 buf=:cmd=init pmi_version=1", "mpi-init-failure"),
        ("[n1] pml_ucx.c:3 Error: ucp_ep_create(proc=1) failed: lost", "transport-error"),
        ("[0]PETSC ERROR: Argument out of range", "runtime-crash"),
        ("ring: error in step: unspecified launch failure", "cuda-runtime-error"),
        ("IOError: could not spawn `ring -v`: no such file or directory", "missing-tool"),
        ("FATAL from PE 3: the ring is broken", "runtime-crash"),
        ("a.c:3:4: error: RING undeclared (first use in this function)", "undeclared-identifier"),
        ("MPID_Init(3)....: no channel", "mpi-init-failure"),
        ("    mpi_init:startup:internal-failure", "mpi-init-failure"),
        ("a.c:3 UCX  ERROR no active messages transport to n2", "transport-error"),
        ("rank 3 has terminated without calling MPI_Finalize()", "runtime-crash"),
        ("Fatal Python error: Bus error", "runtime-crash"),
        ("ring: CUDA error 2: out of memory", "cuda-runtime-error"),
        ("ring: libring.so: undefined symbol: ring_next", "shared-library-load"),
        ("ring: error: no such option: --laps", "invalid-option"),
        ("ring: unknown option `laps'\nusage: ring [-v]", "invalid-option"),
        ("**Fatal Error: Cannot open included file 'ring.inc'**", "missing-header"),
        ("[n1:7] **\\* An error occurred in MPI_Recv", "runtime-crash"),
        (
            "  >> 7    a.f90(3): error #7002: Error in opening the compiled modul\n          e file.",
            "fortran-module",
        ),
        ("Error: a.f90, line 3: Invalid #line directive", "syntax-error"),
        ("make: *** [a.o] Segmentation fault", "compiler-crash"),
        ("1/1 ring:laps FAIL     0.01s   exit status 1", "test-failure"),
        ("cc1plus: fatal error: ring.h: No such file or directory", "missing-header"),
        ("ld.lld: error: relocation R_X86_64_TPOFF32 against n cannot be used with -shared", "missing-fpic"),
        ("PermissionError: [Errno 1] Operation not permitted", "permission-denied"),
        ("libtool:   error: ring is beyond repair", "libtool-archive"),
        ("FailedDownloadError: no ring.tar.gz", "download-failure"),
        ("[mpiexec@n1] start (a.c:3): assert (ranks) failed\nSegmentation fault", "launcher-error"),
        ("mpiexec_n1 (mpiexec 3): no answer from the ring", "launcher-error"),
        ("7: There are not enough slots available", "launcher-error"),
        (":info:build a.c:3:4: error: 'n' undeclared", "undeclared-identifier"),
        ("No match for argument: ring-devel", "missing-dependency"),
        ("a.c:3 UCX  ERROR ibv_query_device(ring0) returned 28: No space left on device", "transport-error"),
        ("warning: ring-sys@1.0: a.c:1:9: fatal error: ring.h: No such file or directory", "missing-header"),
        ("KeyError: 'laps'", "runtime-crash"),
        ("error: Step 3.0 exceeded memory limit (9 > 8), being killed", "out-of-memory"),
    ],
)
def test_class_and_line(classify, log, cause):
    failure = classify(log)
    assert (failure.cause, failure.line) == (cause, 1)


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("sh: 1: hg: not found", "missing-tool"),
        (NO_ENDPOINT, "transport-error"),
        ("srun: Job 3 step creation temporarily disabled, retrying", "launcher-error"),
        ("The call to cuMemHostRegister failed.", "cuda-runtime-error"),
        ("slurmstepd: Exceeded step memory limit at some point.", "out-of-memory"),
    ],
)
def test_what_is_often_survived_counts_only_with_a_failure(classify, log, cause):
    assert classify(log) is None
    assert classify(log + STOP).cause == classify(log, failed=True).cause == cause


@pytest.mark.parametrize(
    "log",
    [
        "srun: error: spank: ring.so: not loaded\nrank 0 of 1",
        "curl: (28) slow\nWarning: Problem. Will retry in 2 seconds.",
        "CUDA-aware support is disabled.\nlibcuda.so.1: cannot open shared object file: No such file",
        "a.c:3 UCX  ERROR shmget failed: Operation not permitted",
        "Error: none",
        "checking for -ring... cc: error: unrecognized option '-ring'\nno",
        "  System call: unlink(2) /tmp/ring\n  Error:       Busy (errno 16)",
        "PMIX ERROR: NO-PERMISSIONS in file dstore.c at line 3",
        "rank 3 exited with code 0",
        "stop when time limit reached = no",
        "# FAIL:  0\n# ERROR: 0",
    ],
)
def test_alarming_words_in_a_pass(classify, log):
    assert classify(log) is None


@pytest.mark.parametrize("log", ["ring: checksum failed for block 3", "1 out of 2 hunks FAILED"])
def test_a_releases_own_checksums_and_patches_are_not_the_machines_fault(classify, log):
    assert not classify(log + STOP).machinery


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("RING_HOME is not set, aborting", "missing-dependency"),
        ("Failed to locate the library ring", "library-not-found"),
        ("Unable to link a ring program", "compiler-broken"),
    ],
)
def test_last_words_count_unless_the_log_goes_on_or_passed_with_them(classify, tmp_path, words, cause):
    log = f"Building ring\n{words}\n"
    assert (classify(log).cause, classify(log).line) == (cause, 2)
    assert classify(log + "  CC       ring.o\n") is None
    assert classify(log, infer=False) is None
    (tmp_path / "good.log").write_text(log)
    assert classify(log, against=tmp_path / "good.log") is None


@pytest.mark.parametrize(
    "words",
    [
        "The laps cannot be told apart",
        "Could not find doxygen, skipping the manual",
        "ring not found. Falling back to the bundled copy",
        "sphinx was not found, so the manual will not be built",
    ],
)
def test_last_words_that_name_no_fault_or_a_way_on_are_no_failure(classify, words):
    assert classify(f"Building ring\n{words}\n") is None


def test_a_box_that_was_indented_as_a_whole(classify):
    box = f"{BOX}The ring has no host for its daemon.\nPlease correct this and try again.\n{BOX}"
    assert classify(textwrap.indent(box, "    ")).cause == classify(box).cause == "launcher-error"
