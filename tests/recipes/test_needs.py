"""What recipes declare that upstream requires."""

import subprocess

import pytest
from kit import IMAGE, in_configure, need
from msgspec.structs import replace

from ci_mpi.errors import UsageError
from ci_mpi.matrix.cell import Compiler
from ci_mpi.matrix.expand import Matrix
from ci_mpi.recipes import needs
from ci_mpi.recipes.plan import plan
from ci_mpi.recipes.recipe import load
from ci_mpi.recipes.validation import too_new_for_nvcc, vetted


def recipe(lab, *options):
    text = (lab.root / "tinympi.yaml").read_text()
    lab.write("tinympi.yaml", text + "options:\n" + "".join(f"  - {option}\n" for option in options))


def cell_of(lab, mpi, more=""):
    [cell] = vetted(Matrix(lab.matrix(f"mpi: {{{mpi}}}\n{more}")).cells)
    return cell


def test_doctor_and_run_name_all_that_a_host_lacks_before_any_build(lab):
    recipe(
        lab,
        "{needs: {stdio.h: libc6-dev, absent|sh: dash, nicety: {optional: true}}}",
        "{since: 2, needs: {frob: frob-bin, sub/frob.h: {apt: libfrob-dev, dnf: frob-devel}}}",
        "{since: 3, needs: [twiddle]}",
    )
    lab.tiny_matrix("1", "2", "3")
    done = lab("run", "--json", status=3)
    for text in (done.err.splitlines()[0], lab("doctor", status=3).out):
        line = text.partition("apt-get install ")[2].splitlines()[0]
        assert sorted(line.split()) == ["frob-bin", "libfrob-dev", "nicety", "twiddle"]
    first, second, _ = done.json["cells"]
    assert (first["status"], second["status"], second["phases"]) == ("passed", "error", [])
    assert second["failure"]["class"] == "missing-tool"
    assert "lacks frob, sub/frob.h, nicety (optional)" in second["failure"]["text"]


def test_a_header_is_looked_for_where_the_matrix_says(lab):
    recipe(lab, "{needs: {frob.h: libfrob-dev}}")
    lab.write("own/frob.h", "")
    lab.tiny_matrix("1", platforms=f"{{host: {{env: {{CPPFLAGS: -I{lab.root}/own}}}}}}")
    lab("doctor", status=0)


def test_a_dnf_system_gets_its_own_names(lab):
    wanted = needs.lacking(needs.of(cell_of(lab, "mvapich2: [2.3.7]")), {"#lacks": "infiniband/verbs.h"})
    assert needs.command(wanted, {"#packages": "dnf"}) == "dnf install rdma-core-devel"


def test_an_image_gets_what_a_recipe_needs(lab, docker):
    recipe(lab, "{needs: {ed: ed, stdio.h: no-such-package}}")
    lab.tinympi("1", in_configure("ed --version || exit"))
    lab.tiny_matrix("1", platforms=f"{{box: {{image: '{IMAGE}'}}}}")
    assert "tiny needs ed (apt: ed; dnf: ed)" in lab("run", "--json", status=0).cell["required"]


def test_a_flag_goes_by_the_compiler_that_is_found_and_is_recorded(lab):
    need("gfortran")
    recipe(
        lab,
        "{compiler: gfortran, compiler_since: 5, flags: {FFLAGS: -fold}, why: it is old}",
        "{compiler: gfortran, compiler_since: 99, flags: {FFLAGS: -ffuture}}",
        "{compiler: icx, flags: {FFLAGS: -fother}}",
    )
    lab.tinympi("1", in_configure('[ "$FFLAGS" = "-O1 -fold" ] || exit'))
    lab.tiny_matrix("1", platforms="{host: {env: {FFLAGS: -O1}}}")
    assert "FFLAGS+=-fold, if the compiler is gfortran 5 or later (it is old)" in lab("plan").out
    assert lab("run", "--json", status=0).cell["required"] == ["tiny: FFLAGS+=-fold (it is old)"]


def test_autogen_takes_arguments(lab):
    need("autoreconf")
    lab.write("src/autogen.sh", '#!/bin/sh\n[ "$#:$2" = "2:b c" ] || exit 1\necho exit 7 >configure\n')
    lab.matrix("mpi: {own: {recipe: autotools, versions: {1: {source: ./src, autogen: [-a, b c]}}}}")
    assert lab("run", "--json", status=1).cell["phase"] == "configure"
    assert cell_of(lab, "openmpi: {autogen: --no-oshmem, versions: [5]}").package.autogen_arguments == (
        "--no-oshmem",
    )


def test_a_checkout_gets_autogen_unasked_and_a_tarball_without_configure_fails(lab):
    lab.write("bare/autogen.sh", "#!/bin/sh\ncp template configure\n")
    lab.write("bare/template", "#!/bin/sh\necho 'all install:' >Makefile; exit 7\n")
    commit = "git -c user.name=a -c user.email=a@example.org commit -m a"
    made = f"chmod +x * && tar cf ../bare.tar * && git init -b main && git add . && {commit}"
    subprocess.run(made, shell=True, cwd=lab.root / "bare", check=True, capture_output=True)
    git = f"'git+file://{lab.root}/bare#main'"
    versions = f"{{1: {git}, 2: ./bare.tar, 3: {{source: {git}, autogen: false}}}}"
    lab.matrix(f"mpi: {{own: {{recipe: autotools, versions: {versions}}}}}")
    cells = sorted(lab("run", "--json", status=1).json["cells"], key=lambda cell: cell["id"])
    assert ["autogen" in [phase["name"] for phase in cell["phases"]] for cell in cells] == [
        True,
        False,
        False,
    ]


def test_what_autogen_may_need_is_optional(lab):
    wanted = needs.of(cell_of(lab, "pmix: {versions: {4.2.2: debian:bookworm/pmix}}"))
    assert {"flex", "autoreconf"} <= {one.name for one in wanted if one.optional}


@pytest.mark.parametrize(("source", "mended"), [("debian:trixie/ucx", True), ("publisher", False)])
def test_only_debians_repack_is_mended(lab, source, mended):
    prepare = plan(cell_of(lab, f"ucx: {{versions: {{1.18.1: {source}}}}}"), ()).building[0]
    assert ("debian/rules.in" in prepare.command) == mended


def test_a_recipe_can_prepare_its_source(lab):
    lab.tinympi("1", in_configure('[ -f "$(dirname "$0")/made" ] || exit 1'))
    recipe(lab, "{prepare: touch made}")
    lab.tiny_matrix("1")
    lab("run", status=0)


@pytest.mark.parametrize(
    "option", ["{compiler_since: 3}", "{source: a, cuda: true}", "{needs: ['a; b']}", "{flags: {a b: c}}"]
)
def test_a_bad_option_is_refused_with_its_line(lab, option):
    recipe(lab, option)
    with pytest.raises(UsageError, match=r"tinympi.yaml:5: "):
        load(str(lab.root / "tinympi.yaml"))


@pytest.mark.parametrize(
    ("mpi", "gfortran", "wanted"),
    [
        ("mpich: [4.0.2]", "12", True),
        ("mpich: [4.0.2]", "9", False),
        ("mpich: [4.1]", "12", False),
        ("mvapich: [3.0]", "10", True),
        ("mvapich: [4.0]", "12", False),
        ("mvapich2: [2.3.7]", "12", True),
    ],
)
def test_old_fortran_bindings_get_their_flag(lab, mpi, gfortran, wanted):
    cell = replace(cell_of(lab, mpi), compiler=Compiler(found={"gfortran": gfortran}))
    assert ("-fallow-argument-mismatch" in plan(cell, ()).building[0].prelude) == wanted


@pytest.mark.parametrize(
    ("mpi", "uses", "given", "withheld"),
    [
        ("mpich: [3.4.3]", "hwloc", "--with-device=ch4:ofi", "--with-hwloc="),
        ("mpich: [3.3.2]", "hwloc", "--with-hwloc-prefix=", "--with-device"),
        ("mpich: [4.2.1]", "hwloc", "--with-hwloc=", "--with-device"),
        ("mvapich: [3.0]", "ucx", "--with-device=ch4:ucx", "ch4:ofi"),
        ("mvapich: [3.0]", "hwloc", "--with-device=ch4:ofi", "--with-hwloc="),
        ("mvapich2: [2.3.7]", "hwloc", "--prefix", "--with-hwloc"),
    ],
)
def test_each_version_gets_the_options_that_it_has(lab, mpi, uses, given, withheld):
    configure = plan(cell_of(lab, mpi, f"with: {{{uses}: /usr}}"), ()).configure
    assert given in configure and withheld not in configure


@pytest.mark.parametrize(
    ("mpi", "present", "absent"),
    [
        ("openmpi: {autogen: true, versions: [main]}", {"git", "flex"}, set()),
        ("openmpi: [5.0.7]", {"perl"}, {"git", "flex"}),
        ("prrte: {autogen: true, versions: [3.0.8]}", {"git", "flex"}, set()),
        ("mpich: {autogen: true, versions: [main]}", {"which"}, set()),
        ("mvapich2: [2.3.7]", {"infiniband/verbs.h", "bison|byacc|yacc"}, set()),
        ("mvapich2: {configure: --with-device=ch3:sock, versions: [2.3.7]}", set(), {"infiniband/verbs.h"}),
    ],
)
def test_needs_go_by_version_flags_and_kind_of_source(lab, mpi, present, absent):
    required = {one.name for one in needs.of(cell_of(lab, mpi)) if not one.optional}
    assert present <= required and not absent & required


@pytest.mark.parametrize(
    ("mpi", "skipped"),
    [("mpich: [4.3.1]", True), ("mpich: [4.3.x]", False), ("mpich: [4.2.x]", True), ("mvapich: [4.0]", True)],
)
def test_what_cuda_13_rules_out(lab, mpi, skipped):
    assert bool(cell_of(lab, mpi, "cuda: [13.0]").skip) == skipped


def test_nvccs_limits_hold_for_a_downstream_project_and_for_clang(lab):
    lab.write("cuda/include/crt/host_config.h", "#if __GNUC__ > 13\n#if (__clang_major__ >= 18) || x\n")
    alone, carrying = (cell_of(lab, "openmpi: [5]", more) for more in ("", "downstream: {osu: {version: 7}}"))
    refused = [
        bool(too_new_for_nvcc(carrying, lab.root / "cuda", cc))
        for cc in ("gcc 13", "gcc 14", "clang 17", "clang 18", "")
    ]
    assert refused == [False, True, False, True, False]
    assert not too_new_for_nvcc(alone, lab.root / "cuda", "gcc 14")


@pytest.mark.parametrize(
    ("mpi", "file"),
    [
        ("osu: [5.7.1]", "osu-micro-benchmarks-5.7.1.tgz"),
        ("osu: [5.9]", "osu-micro-benchmarks-5.9.tar.gz"),
        ("prrte: [2.0.2]", "prte-2.0.2.tar.bz2"),
        ("prrte: [3.0.8]", "prrte-3.0.8.tar.bz2"),
    ],
)
def test_an_address_goes_by_version(lab, mpi, file):
    package = cell_of(lab, mpi).package
    assert load(package.recipe).sources(package)[0].location.endswith(f"/{file}")


def test_a_cuda_that_conda_forge_never_had_says_so(lab):
    lab.tiny_matrix("1", more="cuda: [11.8]")
    failure = lab("run", "--json", "--offline", status=3).cell["failure"]
    assert (failure["class"], "starts at 12.0" in failure["text"]) == ("cuda-not-found", True)
