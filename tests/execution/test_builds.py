"""Real builds of tiny projects, on the host and in Docker."""

import os
import subprocess
import tarfile

import pytest
from kit import CONFLICT, IMAGE, in_configure, in_install, in_make, need

CELL = "host/tiny-1/nocuda"
FAULTS = {
    "prototype-conflict": [("top.c", "int top_twice(double value) {", "int top_twice(int value) {")],
    "missing-libm": [
        ("base.c", '#include "mylib.h"', "#include <math.h>"),
        ("base.c", "(int) value", "cbrt(value)"),
    ],
    # The object that libtool needs for its relink is gone by the time it installs.
    "libtool-relink": [("Makefile.am", None, "all-local: tool\n\trm -f .libs/top.o\n")],
}


@pytest.fixture(params=["host", "docker"])
def platforms(request):
    if request.param == "docker":
        request.getfixturevalue("docker")
    return "{host: {}}" if request.param == "host" else f"{{box: {{image: '{IMAGE}'}}}}"


def test_each_classic_fault_of_a_second_candidate_is_a_named_regression(lab, platforms):
    lab.libtool("1.0rc1")
    for number, edits in enumerate(FAULTS.values(), 2):
        lab.libtool(f"1.0rc{number}", *edits)
    lab.matrix(f"""
        platforms: {platforms}
        mpi:
          mylib: {{recipe: autotools, source: './mylib-{{version}}.tar.gz', versions: [1.0rc1, 1.0rc2, 1.0rc3, 1.0rc4]}}
    """)
    good, *bad = lab("run", "--json", status=1).json["cells"]
    assert good["status"] == "passed"
    found = [(cell["status"], cell["phase"], cell["failure"]["class"]) for cell in bad]
    assert found == list(zip(["failed"] * 3, ["make", "make", "install"], FAULTS, strict=True))
    assert bad[0]["failure"]["location"].endswith("top.c:3")
    done = lab("compare", "mylib@1.0rc1", "mylib@1.0rc3", "--json", status=1)
    assert (done.json["verdict"], done.changes) == ("no-go", [("regression", [bad[1]["id"]])])
    assert lab("compare", "mylib@1.0rc3", "mylib@1.0rc1", "--json", status=0).kinds == ["fixed"]


def test_a_pass_is_reused_until_something_that_decides_it_changes(lab):
    compiler = lab.write("mycc", '#!/bin/sh\nexec cc "$@"\n')

    def reused(*options, flags="[]"):
        lab.tiny_matrix("1", more=f"variants: {{default: {{configure: {flags}, env: {{CC: {compiler}}}}}}}")
        return lab("run", "--json", *options, status=0).cell["reused"]

    assert [reused(), reused(), reused("--rebuild"), reused(flags="[--other]"), reused()] == [0, 1, 0, 0, 1]
    assert "--other" not in lab.records()[-1]["configure"]
    lab.write("mycc", '#!/bin/sh\nexec cc -O1 "$@"\n')
    assert not reused()
    lab.tinympi("1", ("mpi.c", None, "/* changed */\n"))
    assert not reused()


def test_an_older_pass_does_not_hide_a_later_failure(lab):
    lab.tinympi("1", in_make(f"test ! -e {lab.root}/broken"))
    lab.tiny_matrix("1")
    lab("run", status=0)
    lab.write("broken", "")
    lab("run", "--rebuild", status=1)
    assert not lab("run", "--json", status=1).cell["reused"]


@pytest.mark.parametrize(
    ("edit", "phase", "cause"),
    [
        (("mpiexec", "TINY_RANK=$rank", "TINY_RANK=0 TINY_SIZE=1"), "smoke", "launcher-error"),
        (("mpiexec", "ranks=$(seq", "exit 0\n$(seq"), "smoke", "launcher-error"),
        (("mpi.c", "/* received */", "if (count > 1000) ((int *) data)[999] = 0;"), "smoke", "wrong-result"),
        (("mpi.c", "sum[i] += part[i]", "sum[i] = part[i]"), "smoke", "wrong-result"),
        (in_install("rm $(PREFIX)/bin/mpicc"), "verify", "missing-install"),
        (
            ("mpi.c", None, "void kernel(void);\nvoid call(void) { kernel(); }\n"),
            "verify",
            "unresolved-symbol",
        ),
        (
            ("mpi.c", None, "#include <math.h>\ndouble f(double x) { return cbrt(x); }\n"),
            "verify",
            "missing-libm",
        ),
    ],
)
def test_a_green_make_is_not_a_pass(lab, edit, phase, cause):
    lab.tinympi("1", edit)
    lab.tiny_matrix("1")
    cell = lab("run", "--json", status=1).cell
    assert (cell["status"], cell["phase"], cell["failure"]["class"]) == ("failed", phase, cause)


def test_text_from_the_matrix_stays_text(lab, platforms):
    flags = ["--a=two words", "--b=$(touch pwned)", "--c='\"`x`;*", "--d=${HOME}"]
    lab.tinympi("1", in_configure('printf "option: %s\\n" "$ODD"'))
    odd = (
        "{configure: ["
        + ", ".join("'" + flag.replace("'", "''") + "'" for flag in flags)
        + "], env: {ODD: '$(id) `x`'}}"
    )
    lab.tiny_matrix("1", platforms=platforms, more=f"variants: {{default: {odd}}}")
    lab.env["CI_MPI_CACHE"] = str(lab.root / "a cache's place")
    lab.env["TMPDIR"] = str(lab.root)
    lab("run", status=0)
    log = (lab.records()[0]["directory"] / "configure.log").read_text()
    assert log.splitlines()[1:] == [f"option: {text}" for text in (*flags, "$(id) `x`")]


def test_the_callers_environment_stays_out_and_a_set_up_line_gets_in(lab):
    lab.env |= {"CFLAGS": "-Dleaked", "MY_THING": "leaked"}
    lab.tinympi("1", in_configure("env"))
    lab.tiny_matrix("1", platforms="{host: {setup: export SITE=loaded}, broken: {setup: module load absent}}")
    cells = lab("run", "--json", status=3).cells
    assert cells["broken/tiny-1/nocuda"]["status"] == "error"
    [log] = [path.read_text() for path in lab.results.rglob("configure.log")]
    assert "SITE=loaded" in log and "leaked" not in log


def test_a_patch_is_applied_and_recorded_and_one_that_does_not_fit_is_an_error(lab):
    need("patch")
    old, new = "int MPI_Finalize(void) { return 0; }", "long MPI_Finalize(void) { return 0; }"
    lab.write("my fix.patch", f"--- a/mpi.c\n+++ b/mpi.c\n@@ -32 +32 @@\n-{old}\n+{new}\n")
    lab.tinympi("1"), lab.tinympi("2", CONFLICT)
    lab.matrix("""
        mpi:
          tiny:
            recipe: ./tinympi.yaml
            versions: {1: {source: tiny-1.tar.gz, patches: my fix.patch}, 2: {source: tiny-2.tar.gz, patches: my fix.patch}}
    """)
    patched, unfit = lab("run", "--json", status=1).json["cells"]
    assert (patched["failure"]["class"], unfit["status"]) == ("prototype-conflict", "error")
    assert all(list(record["source"]["patches"]) == ["my fix.patch"] for record in lab.records())


def test_cmake(lab):
    need("cmake")
    lab.write(
        "p/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(p SHARED p.c)\ninstall(TARGETS p)\n",
    )
    lab.write("p/p.c", "int p(void) { return ANSWER; }\n")
    lab.matrix("""
        mpi: {p: {recipe: cmake, versions: {1: ./p}}}
        variants: {default: {}, defined: {configure: [-DCMAKE_C_FLAGS=-DANSWER=42]}}
    """)
    plain, defined = lab("run", "--json", status=1).json["cells"]
    assert (plain["failure"]["class"], defined["status"]) == ("undeclared-identifier", "passed")


def test_cells_that_differ_only_at_run_time_share_a_build(lab):
    lab.tinympi(
        "1",
        in_make(f"echo built >>{lab.root}/builds"),
        ("mpiexec", "shift 2", 'shift 2; [ -z "$BREAK" ] || exit 1'),
    )
    lab.tiny_matrix("1", more="variants: {default: {}, broken: {run_env: {BREAK: 1}}}")
    assert [cell["status"] for cell in lab("run", "--json", status=1).json["cells"]] == ["passed", "failed"]
    assert (lab.root / "builds").read_text() == "built\n"


def test_no_more_jobs_run_than_cores_are_given_and_idle_cores_are_used(lab):
    log = lab.root / "jobs"
    jobs = f"\nj%:\n\t@echo + >>{log}; sleep 0.3; echo - >>{log}\n"
    for version in "123":
        lab.tinympi(version, ("Makefile.in", "all:", "all: j1 j2 j3 j4 j5 j6"), ("Makefile.in", None, jobs))
    lab.tiny_matrix("1", "2", "3")

    def busiest(*commands):
        log.unlink(missing_ok=True)
        for process in [lab.start("run", "--rebuild", *words) for words in commands]:
            process.communicate()
            assert process.returncode == 0
        marks = log.read_text().split()
        return max(marks[:end].count("+") - marks[:end].count("-") for end in range(len(marks)))

    assert busiest(["-j3", CELL]) == 3
    assert busiest(["-j2", CELL], ["-j2", "*-[23]/*"]) == 2


def test_repro_and_shell(lab, platforms):
    lab.tinympi("1", CONFLICT, in_configure("echo looked >config.log"))
    lab.tiny_matrix("1", platforms=platforms)
    lab("run", status=1)
    done = lab("shell", "*/tiny-1/*", input='cat config.log "$SRC/recipe.yaml"; again; exit 5\n', status=5)
    assert "looked\nextends: autotools" in done.out and "conflicting types" in done.err
    lab("repro", "*/tiny-1/*", "--bundle", "bundle.tgz", status=0)
    with tarfile.open(lab.root / "bundle.tgz") as bundle:
        assert {"repro.sh", "make.log", "config.log"} <= {
            os.path.basename(name) for name in bundle.getnames()
        }
    script = lab("repro", "*/tiny-1/*", status=0).out
    subprocess.run(["rm", "-rf", lab.cache, lab.results], check=True)
    bare = {
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "TMPDIR": str(lab.root),
        "DOCKER_HOST": os.environ.get("DOCKER_HOST", ""),
    }
    again = subprocess.run(["sh"], input=script, env=bare, capture_output=True, text=True)
    assert again.returncode == 1 and "conflicting types for 'MPI_Finalize'" in again.stdout + again.stderr


def test_remedy_goes_on_to_the_next_cause_and_says_how_far_it_got(lab):
    calls = "#include <math.h>\nvoid absent(void);\ndouble f(double x) { return cbrt(x); }\n"
    lab.tinympi(
        "1",
        ("mpi.c", None, calls + "void g(void) { int idle; absent(); }\n"),
        ("Makefile.in", "-shared", "$(CFLAGS) -Wl,-z,defs -shared"),
    )
    lab.tiny_matrix("1", more="variants:\n default:\n  env: {CFLAGS: -Werror=unused-variable}")
    hint = lab("run", "--json", status=1).json["cells"][0]["failure"]["hint"]
    assert "-Wno-error=unused-variable" in hint and "to tiny 1" in hint
    done = lab("remedy", CELL, "--json", status=1)
    cured = [attempt["cured"] for attempt in done.json["attempts"]]
    assert cured == ["warning-as-error: unused-variable", "missing-libm: cbrt"]
    assert "absent" in (lab.root / done.json["attempts"][-1]["log"]).read_text()
    assert "cures undefined-symbol: absent" in done.err
    assert '-Wno-error=unused-variable", LIBS: "-lm"}' in done.err.splitlines()[-1]


def test_remedy_says_which_workaround_worked_and_changes_no_result(lab):
    lab.tinympi(
        "1",
        ("mpi.c", None, "#include <math.h>\ndouble f(double x) { return cbrt(x); }\n"),
        ("configure", '"$LIBS"', '"$MPICH2LIB_LIBS"'),
    )
    lab.tiny_matrix("1")
    lab("run", status=1)
    before = lab.records()
    done = lab("remedy", CELL, "--json", status=0)
    assert [attempt["status"] for attempt in done.json["attempts"]] == ["failed", "failed", "passed"]
    assert lab.records() == before
    lab.tiny_matrix("1", more=f"variants:\n default:\n{done.err.splitlines()[-1]}")
    lab("run", status=0)
