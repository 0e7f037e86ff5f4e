"""What every install is audited for, and the remarks on a build."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import in_configure, in_install, in_make

from ci_mpi.comparison.remarks import _disagree
from ci_mpi.inspection.remarks import warnings

DANGLING = "ln -s gone $(PREFIX)/lib/libold.so"
HELPER = "echo 'int h(void) { return 0; }' | $(CC) -shared -fPIC -o libhelp.so -x c -"


def pc(name, libs, cflags=""):
    text = f"Name: a\\nDescription: a\\nVersion: 1\\nLibs: {libs}\\nCflags: {cflags}\\n"
    return f"mkdir -p $(PREFIX)/lib/pkgconfig; printf '{text}' >$(PREFIX)/lib/pkgconfig/{name}.pc"


def faults(record):
    return {test["name"]: test["failure"]["class"] for test in record.get("failed_tests", ())}


@pytest.mark.parametrize("platform", ["{}", "{image: 'debian:12'}"], ids=["host", "docker"])
def test_each_fault_is_a_test_of_its_own_and_a_mention_is_none(lab, platform, request):
    if "image" in platform:
        request.getfixturevalue("docker")
    lines = [
        DANGLING,
        "ln -s ../../src/mpi.h $(PREFIX)/include/old.h",
        "echo \"dependency_libs=' -L$(CURDIR)/sub -lm'\" >$(PREFIX)/lib/libmpi.la",
        "echo 'cc -I $(SRC)' >$(PREFIX)/bin/mpicxx",
        pc("mpi", "-L$(PREFIX)/lib", "-I$(PREFIX)/include"),
        pc("other", "-labsent"),
        # These are sound.
        pc("unbuilt", "-labsent"),
        pc("good", "-L$(PREFIX)/lib -lmpi"),
        "echo 'int h(void); int e(void) { return h(); }' | $(CC) -shared -fPIC -o $(PREFIX)/extra.so -x c -",
        pc("extra", "-Wl,--no-as-needed $(PREFIX)/extra.so"),
        "printf '# -I$(CURDIR)/a\\necho $(SRC)/configure CFLAGS=-I$(SRC)/b\\ncc -I$(CURDIR)ing' >$(PREFIX)/bin/info",
    ]
    lab.tinympi(
        "1",
        ("Makefile.in", "all:\n", f"all:\n\t{HELPER}\n"),
        ("Makefile.in", "mpi.c $(LIBS)", "mpi.c -g -L. -Wl,--no-as-needed -lhelp -Wl,-rpath,$(CURDIR)"),
        in_install("\n\t".join(lines)),
    )
    lab.write(
        "tinympi.yaml",
        (lab.root / "tinympi.yaml").read_text()
        + "pkg_config: [mpi]\nunused_pkg_config: echo unbuilt other-too\n",
    )
    lab.tiny_matrix("1", platforms=f"{{there: {platform}}}")
    lab("run", "--clean", status=1)
    [record] = lab.records()
    assert record["suites"]["smoke"]["passed"] == 1
    assert faults(record) == {
        "a binary has the run path build": "needs-build-tree",
        "a binary loads build/libhelp.so": "needs-build-tree",
        "a link leads to src/mpi.h": "needs-build-tree",
        "a .la file names build/sub": "needs-build-tree",
        "a wrapper names src": "needs-build-tree",
        "lib/libold.so dangles": "dangling-link",
        "mpi.pc doesn't link": "bad-pkg-config",
        "other.pc doesn't link": "bad-pkg-config",
    }


def test_a_fault_of_the_baseline_neither_blocks_nor_hides_another(lab):
    lab.tinympi("1.0.0", in_install(f"{DANGLING}.1.0"))
    lab.tinympi("1.0.1", in_install(f"{DANGLING}.1.1"))
    lab.tinympi("1.0.2", in_install(f"{DANGLING}.1.2; ln -s gone $(PREFIX)/bin/mpirun"))
    lab.tiny_matrix("1.0.0", "1.0.1", "1.0.2")
    assert lab("release", "tiny@1.0.1", "--against", "1.0.0", "--json", status=0).kinds == ["still-failing"]
    done = lab("release", "tiny@1.0.2", "--against", "1.0.0", "--json", status=1)
    assert done.kinds == ["regression", "still-failing"]
    assert "bin/mpirun" in done.json["changes"][0]["summary"]


def test_in_a_shared_prefix_only_the_mpis_own_files_count(lab):
    lab.tinympi("1", in_install(f"cp -R $(PREFIX) {lab.root}/site"))
    lab.tiny_matrix("1")
    lab("run", status=0)
    lab.write(
        "site/bin/mpicc", f'#!/bin/sh\nexec cc -I{lab.root}/site/include "$@" -L{lab.root}/site/lib -lmpi'
    )
    head = "Name: a\nDescription: a\nVersion: 1\n"
    flags = f"Cflags: -I{lab.root}/site/include\nLibs: -L{lab.root}/site/lib -lmpi -lits_dependency\n"
    lab.write("site/lib/pkgconfig/mpi.pc", head + flags)
    lab.write("site/lib/pkgconfig/other.pc", head + "Requires: absent\n")
    for name in ("libother.so", "libmpi_old.so"):
        (lab.root / "site/lib" / name).symlink_to("gone")
    lab.write("own.yaml", "extends: ./tinympi.yaml\npkg_config: [mpi]\nowns: [bin/mpi*, lib/libmpi*]")
    lab.matrix("mpi: {tiny: {recipe: ./own.yaml, versions: {2: {installed: ./site}}}}")
    lab("run", status=1)
    assert faults(lab.records()[-1]) == {"lib/libmpi_old.so dangles": "dangling-link"}


def test_a_pkg_config_file_need_not_say_where_a_dependency_is_but_must_say_where_its_own_library_is(lab):
    lab.write("site/lib/libnet.so", "INPUT(-lm)\n")
    lab.tinympi("1", in_install(f"{pc('net', '-L$(PREFIX)/lib -lmpi -lnet')}; {pc('own', '-lmpi')}"))
    lab.matrix(
        "mpi: {tiny: {recipe: ./tinympi.yaml, versions: {1: ./trees/tiny-1}, "
        f"run_env: {{LD_LIBRARY_PATH: '{lab.root}/site/lib:$LD_LIBRARY_PATH'}}}}}}"
    )
    lab("run", status=1)
    assert faults(lab.records()[-1]) == {"own.pc doesn't link": "bad-pkg-config"}


def test_new_warnings_and_another_version_are_remarked_on(lab):
    old = ("mpi.c", None, "#warning old\n")
    new = ("mpi.c", None, "int narrow(void) { return 1 << 40; }\n")
    claim = """printf '#define PACKAGE_VERSION "1.0.0"\\n' >config.log"""
    lab.tinympi("1.0.0", old, in_configure(claim))
    lab.tinympi("1.0.1", new, old, in_configure(claim), in_make("echo 'a.c:1:1: note: no warning'"))
    lab.tiny_matrix("1.0.0")
    notes = lab("release", "tiny@1.0.1", "--against", "1.0.0", "--json", status=0).json["notes"]
    assert [note["summary"] for note in notes] == [
        "the source of tiny 1.0.1 calls itself 1.0.0",
        "new compiler warnings (1): mpi.c -Wshift-count-overflow",
    ]

    # The log of a build that reused objects lacks their warnings.
    [baseline] = [record for record in lab.records() if record["axes"]["version"] == "1.0.0"]
    part = baseline["directory"] / "remarks.json"
    part.write_text(part.read_text().replace('"is_whole":true', '"is_whole":false'))
    notes = lab("compare", "tiny@1.0.0", "tiny@1.0.1", "--json", status=0).json["notes"]
    assert [note["kind"] for note in notes] == ["remark"]


@pytest.mark.parametrize(
    ("named", "claimed", "differ"),
    [
        ("5.0.8rc2", "5.0.8rc1", True),
        ("5.0.8", "5.0.8rc3", True),
        ("5.0.8", "5.0.7", True),
        ("5.0.8rc2", "5.0.8", False),
        ("2.3.7-1", "2.3.7", False),
        ("4.0", "4.0.0", False),
        ("main", "6.0.0a1", False),
    ],
)
def test_which_versions_disagree(named, claimed, differ):
    assert _disagree(named, claimed) == differ


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.integers(1, 9999),
    st.sampled_from(["/w/src/", "../../", "/w/build/", "./"]),
    st.from_regex(r"[a-z]{1,8}", fullmatch=True),
)
def test_a_warning_is_the_same_on_any_line_and_from_any_directory(line, place, name):
    log = (
        f"{place}io/a.c:{line}:3: warning: unused variable '{name}' [-Wunused-variable]\n"
        f"{place}b.f90:{line}:2:\n\n  call {name}(x)\nWarning: Type mismatch in '{name}' at (1)\n"
    )
    assert warnings(log, "/w") == {"io/a.c": ("-Wunused-variable",), "b.f90": ("Type mismatch in _ at (_)",)}
