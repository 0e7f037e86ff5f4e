"""The compiler axis, with a real gcc from conda-forge. CI_MPI_TEST_COMPILERS names others to try."""

import os
import re
from pathlib import Path
from threading import Event

import pytest
from kit import IMAGE, in_configure, in_install, lacking, need

from ci_mpi.errors import MachineryError, UsageError
from ci_mpi.inputs import compilers
from ci_mpi.inputs.cache import Cache
from ci_mpi.inputs.conda import Conda
from ci_mpi.matrix.expand import Matrix
from ci_mpi.recipes.plan import plan
from ci_mpi.recipes.validation import vetted
from ci_mpi.results.validity import settings_hash

NAMES = os.environ.get("CI_MPI_TEST_COMPILERS", "gcc-9").split()
MACROS = {"gcc": "__GNUC__", "clang": "__clang_major__", "icx": "__INTEL_LLVM_COMPILER / 10000"}
SITE = "{mine: {cc: mycc, setup: 'PATH=%s:$PATH'}}"
ZLIB = "#include <zlib.h>\nconst char *base_zlib(void) { return zlibVersion(); }\n"
OTHER_LANGUAGES = r"""
    printf '#include <iostream>\nint main() { try { throw 1; } catch (int) { std::cout << 1; } }\n' >a.cc
    ${CXX:-c++} a.cc -o cxx && ./cxx
    printf 'print *, 1\nend\n' >a.f90
    ${FC:-gfortran} a.f90 -o fortran && ./fortran
    ldd cxx fortran "$MYLIB_PREFIX"/lib/*.so "$MYLIB_PREFIX"/bin/* "$PREFIX"/lib/*.so
"""


@pytest.fixture(params=NAMES)
def compiler(request, lab, tmp_path_factory):
    # Beside every worker's own directory, so that they share one download.
    shared = os.environ.get("CI_MPI_TEST_CACHE") or tmp_path_factory.getbasetemp().parent / "conda-cache"
    lab.env |= {"CI_MPI_CACHE": str(shared), "CI_MPI_SCRATCH": str(lab.cache)}
    try:
        compilers.install(Conda(Cache(Path(shared)), Event()), *request.param.split("-"), None)
    except MachineryError:
        lacking(f"{request.param} from conda-forge")
    return request.param


@pytest.mark.parametrize("where", ["host", "docker"])
def test_a_stack_is_built_with_the_compiler_and_the_platforms_libraries(lab, compiler, where, request):
    if where == "docker":
        request.getfixturevalue("docker")
    need("gfortran")
    family, version = compiler.split("-")
    guard = f"#if {MACROS[family]} != {version}\n#error another compiler\n#endif\n"
    read_only = '! touch "$$(dirname $(CC))/planted"' if where == "docker" else ":"
    lab.tinympi("1", ("mpi.c", None, guard), in_install(read_only))
    lab.libtool("1", ("base.c", None, guard + ZLIB))
    commands = "".join(f"\n          {line.strip()}" for line in OTHER_LANGUAGES.strip().split("\n"))
    platform = f"{{image: '{IMAGE}'}}" if where == "docker" else "{}"
    more = f"""
        compilers: [{compiler}]
        with: {{mylib: 1}}
        dependencies: {{mylib: {{recipe: autotools, source: ./mylib-1.tar.gz, env: {{LIBS: -lz}}}}}}
        checks:
         languages: |{commands}
        downstream: {{app: {{recipe: ./tinympi.yaml, source: ./tiny-1.tar.gz}}}}
    """
    lab.tiny_matrix("1", platforms=f"{{box: {platform}}}", more=more)
    cells = lab("run", "--json", status=0).cells
    assert {name: (cell["compiler"], cell["status"]) for name, cell in cells.items()} == {
        f"box+{compiler}/{name}-1/nocuda": (compiler, "passed") for name in ("mylib", "tiny")
    }
    [log] = lab.results.glob(f"cells/box+{compiler}/tiny-1/nocuda/default/*/languages.log")
    loaded = dict(re.findall(r"^\t(\S+) => (\S+)", log.read_text(), re.M))
    assert loaded["libz.so.1"].startswith(("/lib", "/usr/lib"))
    its_own = {name.partition(".")[0] for name, path in loaded.items() if "/toolkits/" in path}
    gnu, intel = (
        {"libstdc++", "libgcc_s", "libgfortran", "libquadmath"},
        {"libimf", "libsvml", "libirng", "libintlc"},
    )
    assert its_own <= {"gcc": gnu, "clang": set(), "icx": intel}[family]
    brings_fortran = "conda" in cells[f"box+{compiler}/tiny-1/nocuda"]["environment"]["fortran"]
    assert brings_fortran or compiler not in ("gcc-9", "gcc-15")
    assert not brings_fortran or "libgfortran" in its_own


def test_a_sites_compiler_is_compared_and_named_in_the_pattern(lab):
    lab.write("bin/mycc", '#!/bin/sh\nexec cc -DMINE "$@"\n')
    lab.tinympi("2", ("mpi.c", None, "#ifdef MINE\n#error not with this one\n#endif\n"))
    lab.tiny_matrix("1", "2", more=f"compilers: [system, {SITE % (lab.root / 'bin')}]")
    [change] = lab("release", "tiny@2", "--json", status=1).json["changes"]
    assert (change["cells"], change["kind"]) == (["host+mine/tiny-2/nocuda"], "regression")
    assert change["pattern"] == "only mine; passes on the system compiler"
    compared = lab("compare", "compiler=system", "compiler=mine", "--json", status=1)
    assert compared.changes == [("regression", ["host+mine/tiny-2/nocuda"])]
    lab("report", "--output", "report.html")
    page = (lab.root / "report.html").read_text()
    assert re.search('<select [^>]*name="compiler"', page) and 'data-compiler="mine"' in page
    listed = lab.nox("-l", "-t", "mine").out
    assert re.findall(r"^\* (\S+)", listed, re.M) == ["host+mine/tiny-1/nocuda", "host+mine/tiny-2/nocuda"]


def test_a_variable_extends_the_compiler_but_does_not_replace_it(lab):
    lab.tinympi("1", in_configure('echo "building with $CC, and $CUDAHOSTCXX: $NVCC_PREPEND_FLAGS"; exit 1'))
    lab.write("cuda/include/cuda.h", "")
    more = """
        compilers: [{mine: {cc: gcc -O1, cxx: g++ -O1}}]
        cuda: [./cuda]
        variants: {a: {env: {CC: other}}, b: {env: {CC: $CC -g}}, c: {configure: CC=other}}
    """
    lab.tiny_matrix("1", platforms="{host: {gpu: false}}", more=more)
    assert "would replace mine" in lab("run", "--json", status=1).json["cells"][2]["skip"]
    said = [log.read_text().splitlines()[-1] for log in sorted(lab.results.rglob("configure.log"))]
    assert said == [f"building with {cc}, and g++: -ccbin g++ " for cc in ("gcc -O1", "gcc -O1 -g")]


@pytest.mark.parametrize(
    ("fault", "subject"),
    [
        ("", None),
        ("volatile char *volatile p = malloc(4); p[4] = 1;", "heap-buffer-overflow"),
        ("volatile int n = 2147483647; n += 1;", "signed integer overflow"),
    ],
)
def test_a_sanitizers_report_is_a_failure_with_its_class(lab, fault, subject):
    lab.tinympi("1", ("mpi.c", "int MPI_Finalize(void) {", f"int MPI_Finalize(void) {{ {fault}"))
    lab.tiny_matrix("1", more="variants: [sanitizers]")
    failure = lab("run", "--json", status=int(bool(fault))).cell["failure"]
    assert (failure and (failure["class"], failure["subject"])) == (subject and ("sanitizer-report", subject))


def test_a_build_that_drops_the_sanitizer_fails(lab):
    lab.tinympi("1", in_configure("CC=cc"))
    lab.tiny_matrix("1", more="variants: [asan]")
    assert lab("run", "--json", status=1).cell["failure"]["class"] == "sanitizer-not-built"


def cells(lab, more):
    return vetted(Matrix(lab.matrix(f"mpi: {{mpich: [4.2.1]}}\n{more}")).cells)


def test_ids_excludes_and_extras(lab):
    more = """compilers: [system, GCC15, clang-21]
exclude: [{compiler: "clang-*"}]
extra: [{platform: host, mpi: mpich, version: 4.2.1, compiler: icx-2025}]"""
    found = cells(lab, more)
    assert [(cell.id.partition("/")[0], bool(cell.skip)) for cell in found] == [
        ("host", False),
        ("host+gcc-15", False),
        ("host+clang-21", True),
        ("host+icx-2025", False),
    ]
    assert settings_hash(found[0]) == settings_hash(cells(lab, "")[0]) != settings_hash(found[1])


def test_a_sites_commands_are_settings(lab):
    hashes = {
        settings_hash(cells(lab, f"compilers: [{{a: {{{key}: x}}}}]")[0]) for key in ("cc", "fc", "setup")
    }
    assert len(hashes) == 3


@pytest.mark.parametrize("platform", ["{ssh: far}", "{image: a, arch: i386}"])
def test_a_platform_that_can_have_no_installed_compiler_is_skipped(lab, platform):
    found = cells(lab, f"platforms: {{a: {platform}}}\ncompilers: [system, gcc-15]")
    assert [bool(cell.skip) for cell in found] == [False, True]


@pytest.mark.parametrize(
    "listed", ["gcc", "tcc-1", "gcc-9, gcc9", "{system: {cc: a}}", "{a: {}}", "{a/b: {cc: a}}"]
)
def test_a_bad_compiler_is_refused_with_its_line(lab, listed):
    with pytest.raises(UsageError, match=r"matrix.yaml:2: .*compiler"):
        cells(lab, f"compilers: [{listed}]")


def test_a_downstream_project_may_name_the_wrapper(lab):
    [cell] = cells(lab, "compilers: gcc-15\ndownstream: {osu: {version: 7, env: {CC: mpicc}}}")
    assert "export CC=mpicc" in plan(cell, ()).steps[-1].prelude


def test_a_compiler_that_does_not_run_is_not_the_softwares_fault(lab):
    lab.tiny_matrix("1", more="compilers: [{unlicensed: {cc: 'false'}}]")
    assert lab("run", "--json", status=3).cell["failure"]["class"] == "missing-tool"
