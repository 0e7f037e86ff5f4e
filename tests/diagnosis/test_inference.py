"""Messages that no rule knows word for word."""

import subprocess

import pytest
from kit import need

STOP = "\nmake: *** [Makefile:9: ring] Error 1\n"
RULE = "-" * 74 + "\n"


def output_of(script, folder, files):
    need(script.split()[0])
    for name, text in files.items():
        (folder / name).write_text(text)
    done = subprocess.run(f"export LC_ALL=C; {script} 2>&1", shell=True, cwd=folder, stdout=subprocess.PIPE)
    assert done.returncode
    return done.stdout


REASONS = [
    ("Only one of WITH_RING and WITH_TREE makes sense", "conflicting-options"),
    ("RING_LAPS must be one of few or many", "invalid-option"),
    ("The ring needs CUDA 12", "cuda-not-found"),
    ("ragel must be on your PATH", "missing-tool"),
    ("Please set RING_ROOT first", "missing-dependency"),
    ("The file ring.txt does not exist", "missing-input"),
    ("The ring is not round", "unknown"),
]


@pytest.mark.parametrize(("reason", "cause"), REASONS)
@pytest.mark.parametrize("script", ["make", "cmake -S . -B build"])
def test_a_reason_reads_alike_whoever_states_it(classify, tmp_path, script, reason, cause):
    files = {
        "Makefile": f"$(error {reason})\n",
        "CMakeLists.txt": f'cmake_minimum_required(VERSION 3.10)\nproject(r NONE)\nmessage(FATAL_ERROR "{reason}")',
    }
    failure = classify(output_of(script, tmp_path, files))
    assert failure.cause == cause
    assert reason in failure.text


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("a.c", "#error port me\n", "unsupported-platform"),
        ("a.c", "<<<<<<< HEAD\n", "syntax-error"),
        ("a.c", '_Static_assert(0, "no");\n/* syntax */\n', "unknown"),
        ("a.c", "int unexpected_token[-1];\n", "unknown"),
        (
            "a.f90",
            "call s(1.)\ncontains\nsubroutine s(x)\nreal, intent(out) :: x\nend\nend\n",
            "fortran-argument-mismatch",
        ),
    ],
)
def test_a_compilers_rarer_errors(classify, tmp_path, name, source, cause):
    compiler = "gcc" if name == "a.c" else "gfortran"
    assert classify(output_of(f"{compiler} -c {name}", tmp_path, {name: source})).cause == cause


@pytest.mark.parametrize("recipe", ["tar xzf ring.tgz", "patch -f ring.tgz <ring.patch"])
def test_what_a_release_brings_along_is_its_own_fault(classify, tmp_path, recipe):
    files = {
        "Makefile": f"all:\n\t{recipe}\n",
        "ring.tgz": "<html>\n",
        "ring.patch": "--- a\n+++ b\n@@ -1 +1 @@\n-round\n+square\n",
    }
    failure = classify(output_of("make", tmp_path, files))
    assert (failure.cause, failure.machinery) == ("bad-source", False)


def test_a_class_from_words_never_excuses_the_software(classify):
    failure = classify("error: unable to fetch the ring" + STOP)
    assert (failure.cause, failure.machinery) == ("download-failure", False)


def test_faults_of_one_inferred_class_differ(classify):
    first, second = (classify(f"Makefile:1: *** {name} is required.  Stop.") for name in ("ring", "tree"))
    assert first.cause == second.cause == "missing-dependency"
    assert first.signature != second.signature


@pytest.mark.parametrize("padding", [0, 5000])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Your job does not fit the\nslots of node n1.", "launcher-error"),
        ("The laps directive is not recognized.\n\nPlease check for a typo.", "invalid-option"),
        ("A queue pair broke.\n" + "More of it.\n" * 20 + "The job will now abort.", "transport-error"),
        ("WARNING: the slots of node n1 are slow.", None),
        ("The binding was not possible.\nThe job will continue.", None),
        ("Results of the ring\n  3 laps", None),
        ("Settings of this run\nMemory allocated: none, no cpu", None),
    ],
)
def test_a_boxed_message(classify, padding, text, cause):
    failure = classify("rank 0 says hello to all\n" * padding + f"{RULE}{text}\n{RULE}")
    assert (failure and (failure.cause, failure.line)) == (cause and (cause, padding + 2))


ABORT = f"{RULE}MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\n{RULE}"


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("lap 1\nring: cannot close the ring\nring: bad lap 2\n", 2),
        ("lap 1\nlap 2\nwarning: unable to pin\n", 5),
        ("lap 1\nlap 2\n[hwloc/linux] failed to find a directory\n", 5),
        ("lap 1\nlap 2\nerror = 0.003\n", 5),
    ],
)
def test_an_abort_is_shown_by_the_programs_own_complaint(classify, before, line):
    failure = classify(before + ABORT)
    assert (failure.cause, failure.line) == ("runtime-crash", line)
    assert failure.signature == classify(ABORT).signature


@pytest.mark.parametrize(
    ("log", "cause", "line"),
    [
        (
            "Fatal error in PMPI_Send: Other MPI error\npoll(3)..: OFI send failed (a.c:3)",
            "transport-error",
            2,
        ),
        (
            "1/1 Test #1: ring ...***Failed  0.1 sec\nThere are not enough slots available",
            "launcher-error",
            2,
        ),
        ("Undefined    first referenced\n symbol     in file\nfloor      a.o", "missing-libm", 3),
        ("rank 3 exited on signal 9 (Killed).\nerror: Detected 1 oom_kill event", "out-of-memory", 2),
        (
            "ld: warning: libtree.so, needed by x.so, not found\nundefined reference to `deflate'",
            "missing-link-library",
            2,
        ),
        (
            "ld: warning: libz.so.1, needed by x.so, not found\nundefined reference to `deflate'",
            "library-not-found",
            1,
        ),
    ],
)
def test_the_more_telling_line_wins(classify, log, cause, line):
    failure = classify(log)
    assert (failure.cause, failure.line) == (cause, line)


@pytest.mark.parametrize(
    "log",
    [
        f"{RULE}WARNING: a device is slow.\n{RULE}Hello from rank 0\nHello from rank 1 on cpu 3",
        "Found 0 errors",
        "Wrong results: 0",
        "test_ring (rejects incorrect data) ... ok",
        "git not found, using version 1.0",
        "cuInit failed: no device, skipping the GPU",
        "dirname: missing operand\nTry 'dirname --help' for more information.\n1 0.2",
    ],
)
def test_what_passing_runs_print(classify, log):
    assert classify(log) is None


@pytest.mark.parametrize(
    ("log", "machinery"),
    [
        ("curl: (6) Could not resolve host: h\nxz: (stdin): File format not recognized", True),
        ("curl: (6) Could not resolve host: h\ntar: a.tgz: Cannot open: No such file or directory", True),
        ("curl: (6) Could not resolve host: h\ngcc: error: a.c: No such file or directory", False),
        ("ring: a.c:3: Assertion `n' failed.\nerror: Detected 1 oom_kill event", False),
    ],
)
def test_blame_follows_the_first_fault(classify, log, machinery):
    assert classify(log + STOP).machinery == machinery


@pytest.mark.parametrize("path", ["ring.c", "convert.c", "asm/token.c", "error/syntax.c"])
@pytest.mark.parametrize("message", ["initializer element is not constant", "size of 'token' is negative"])
def test_paths_and_names_are_not_the_compilers_words(classify, path, message):
    assert classify(f"{path}:3:1: error: {message}").cause == "unknown"


def test_a_redrawn_line_is_shown_by_its_last_state(classify):
    assert classify("10%\r50%\ra.c:3:1: error: 'n' undeclared").text.startswith("a.c")


def test_another_jobs_complaint_leaves_the_signature_alone(classify):
    alone = "gen: the table is short\nmake: *** [Makefile:3: table.h] Error 1"
    assert classify(f"docs: dot not found\n{alone}").signature == classify(alone).signature


def test_many_banners_hide_nothing(classify):
    log = f"{RULE}The step is done\n" * 5000 + "sh: 1: flex: not found" + STOP
    assert classify(log).cause == "missing-tool"


def test_two_tests_that_crash_alike_are_two_faults(classify):
    first, second = (
        classify(f"1/1 Test #1: {name} ...***Failed  0.1 sec\n*** Process received signal ***")
        for name in ("ring", "tree")
    )
    assert first.cause == second.cause == "runtime-crash"
    assert first.signature != second.signature


def test_words_do_not_keep_a_checks_own_output_unread(classify, tmp_path):
    reason = "error: the ring's size must be one of 4 or 8"
    assert classify(f"configure: {reason}", infer=False).cause == "unknown"
    assert classify(f"configure: {reason}").cause == "invalid-option"
    (tmp_path / "config.log").write_text(
        f"\nconfigure:1: checking ring\ncc1: No space left on device\nconfigure:2: $? = 1\nconfigure:3: {reason}\n"
    )
    failure = classify(f"configure: {reason}", build_dir=tmp_path)
    assert (failure.cause, failure.machinery) == ("disk-full", True)
