"""Dependencies under an MPI, and projects on top of it."""

import subprocess

import pytest
from kit import IMAGE

DEPENDENCY = """
    library: libdep
    make: cc -shared -fPIC -Wl,-soname,libdep.so -o libdep.so "$SRC/dep.c"
    install: mkdir -p "$PREFIX/lib" && cp libdep.so "$PREFIX/lib"
"""
CALLS_IT = ("mpi.c", None, "int dep(void);\nint through(void) { return dep(); }\n")


@pytest.fixture
def stack(lab):
    def write(*versions, libs="-L{dep}/lib -ldep", platforms="{host: {}}", use="1"):
        lab.write("dep.yaml", DEPENDENCY)
        for number, text in enumerate(
            ("int dep(void) { return 1; }", "int dep(void) { oops }", "int other;"), 1
        ):
            lab.write(f"dep-{number}/dep.c", text)
        for version in versions:
            lab.tinympi(version, CALLS_IT)
        more = f"""
            dependencies: {{dep: {{recipe: ./dep.yaml, source: './dep-{{version}}'}}}}
            variants: {{default: {{with: {{dep: {use}}}, env: {{LIBS: '{libs}'}}}}}}
        """
        lab.tiny_matrix(*versions, platforms=platforms, more=more)

    return write


def test_a_dependency_is_built_once_and_is_the_copy_that_loads(lab, stack, docker):
    stack("1", "2", platforms=f"{{box: {{image: '{IMAGE}'}}}}")
    assert list(lab("run", "box/tiny-1", "--json", status=0).cells) == [
        "box/dep-1/nocuda",
        "box/tiny-1/nocuda",
    ]
    dependency, _, second = lab("run", "--json", status=0).json["cells"]
    assert dependency["reused"] and not second["reused"]
    assert second["loads"] == {"dep": "/ci-mpi/deps/dep/lib/libdep.so"}


def test_a_dependencys_failure_is_its_own(lab, stack):
    stack("1", "2", use="2")
    cells = lab("run", "--json", status=1).json["cells"]
    assert [cell["status"] for cell in cells] == ["failed", "error", "error"]
    assert cells[1]["failure"]["class"] == "dependency-failed"


def test_another_copy_of_a_dependency_is_not_taken_for_it(lab, stack):
    stack("1", libs=f"-L{lab.root} -ldep -Wl,--disable-new-dtags,-rpath,{lab.root}")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "libdep.so", "dep-1/dep.c"], cwd=lab.root, check=True)
    assert lab("run", "--json", status=1).cells["host/tiny-1/nocuda"]["failure"]["class"] == "wrong-library"


def test_any_layer_can_be_the_candidate(lab, stack):
    stack("1")
    done = lab("release", "dep@3", "--against", "dep@1", "--json", status=1)
    assert ("regression", ["host/tiny-1/nocuda/dep-3"]) in done.changes


def test_an_installed_mpi_takes_every_later_phase_and_carries_a_downstream_project(lab):
    lab.tinympi("1")
    install = f"./configure --prefix={lab.root}/opt && make && make install"
    subprocess.run(install, shell=True, cwd=lab.root / "trees/tiny-1", check=True, capture_output=True)
    lab.write(
        "app.yaml", 'make: mpicc -o app "$SRC/app.c"\ninstall: mkdir -p "$PREFIX/bin" && cp app "$PREFIX/bin"'
    )
    lab.write(
        "app/app.c",
        """
        #include <mpi.h>
        #include <stdio.h>
        int main(int argc, char **argv) {
            MPI_Init(&argc, &argv);
            if (argc > 1) puts("Usage: app [-m SIZE]");
            return MPI_Finalize();
        }
        """,
    )
    lab.matrix("""
        mpi: {tiny: {recipe: ./tinympi.yaml, versions: {site: {installed: ./opt}}}}
        downstream:
          app: {recipe: ./app.yaml, source: ./app, run: [launch -n 2 app, launch -n 2 app -d cuda]}
    """)
    cell = lab("run", "--json", status=1).cell
    assert [phase["name"] for phase in cell["phases"]][:3] == ["prepare", "verify", "smoke"]
    # It exits with 0, but hasn't done what it was asked.
    assert (cell["phase"], cell["failure"]["class"], cell["failure"]["subject"]) == (
        "app-2",
        "invalid-option",
        "-d",
    )


def test_alarming_words_alone_fail_no_check(lab):
    lab.tiny_matrix("1", more="""checks: {words: "echo 'Error: invalid value refused, as it should be'"}""")
    assert lab("run", "--json").cell["status"] == "passed"


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        (
            "mvapich2: [2.3.7-1]",
            ["mv2/mvapich2-2.3.7-1.tar.gz", '--with-cuda="$CUDA" --enable-cuda', "MV2_ENABLE_AFFINITY"],
        ),
        ("mvapich: [3.0rc]", ["mv2/mvapich-3.0rc.tar.gz", "--with-cuda-sm=80"]),
        ("mvapich: {versions: [4.1], configure: --with-pm=slurm}", ['srun --mpi=pmi2 "$@"']),
        (
            "openmpi: {versions: [5.0.8rc2], with: {ucx: /opt/ucx}}",
            ["v5.0/openmpi-5.0.8rc2.tar.bz2", '--with-ucx="$UCX_PREFIX"'],
        ),
        ("mpich: [4.1]", ["downloads/4.1/mpich-4.1.tar.gz"]),
        ("ucx: [1.18.0-rc1]", ["v1.18.0-rc1/ucx-1.18.0.tar.gz"]),
    ],
)
def test_recipes_plan_their_publishers_addresses_and_flags(lab, entry, says):
    lab.matrix(f"mpi: {{{entry}}}\ncuda: 12.4\ndownstream: {{osu: {{version: 7.5}}}}")
    commands = lab("plan", "--json", status=0).cell["commands"]
    assert [text for text in [*says, "osu_latency -m"] if text not in commands] == []
    assert subprocess.run(["sh", "-n"], input=commands, text=True).returncode == 0


def test_a_failure_with_reused_objects_is_built_again_clean(lab, docker):
    lab.libtool("1"), lab.libtool("2", ("top.c", None, "int added;\n"))
    lab.libtool("3", ("tool.c", None, "#include <absent.h>\n"), ("top.c", None, "int later;\n"))
    lab.matrix(f"""
        platforms: {{box: {{image: '{IMAGE}'}}}}
        mpi: {{mylib: {{recipe: autotools, source: './mylib-{{version}}.tar.gz', versions: [1, 2, 3]}}}}
    """)
    cells = [lab("run", f"mylib@{version}", "--json").cell for version in "123"]
    assert [(cell["status"], cell["objects_reused"], cell["clean"]) for cell in cells] == [
        ("passed", 0, True),
        ("passed", 2, False),
        ("failed", 0, True),
    ]
    gated = lab("release", "mylib@2", "--against", "mylib@1", "--json", status=0).cells
    assert [(cell["reused"], cell["clean"]) for cell in gated.values()] == [(False, True), (True, True)]
