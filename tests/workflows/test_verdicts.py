"""The release gate, on real builds."""

import io
import uuid

import pytest
from kit import CONFLICT, IMAGE, NO_HEADER, in_install, in_make, lacking

from ci_mpi.runtimes.docker import images

BOX = f"{{box: {{image: '{IMAGE}'}}}}"
RELEASE = ("release", "tiny@1.0.2", "--against", "tiny@1.0.1", "--json")
STATUS = {"go": 0, "no-go": 1, "incomplete": 3}
EXTRA_SYMBOL = ("mpi.c", None, "int ompi_f08_extra;\n")


@pytest.mark.parametrize(
    ("old", "new", "verdict", "kinds"),
    [
        ([], [], "go", []),
        ([], [CONFLICT], "no-go", ["regression"]),
        ([CONFLICT], [], "go", ["fixed"]),
        (
            [CONFLICT],
            [CONFLICT, ("mpi.c", '#include "mpi.h"', '\n\n#include "mpi.h"')],
            "incomplete",
            ["still-failing"],
        ),
        ([CONFLICT], [NO_HEADER], "no-go", ["failing-differently"]),
        (
            [in_install("mkdir $(PREFIX)/lib/tiny; cp $(SONAME) $(PREFIX)/lib/tiny/mca_btl_x.so")],
            [],
            "no-go",
            ["feature-lost"],
        ),
        ([EXTRA_SYMBOL], [], "no-go", ["abi-break"]),
        ([], [in_make("echo 'cc: No space left on device'; false")], "no-go", ["regression"]),
    ],
)
def test_the_table_in_docker(lab, docker, old, new, verdict, kinds):
    lab.tinympi("1.0.1", *old), lab.tinympi("1.0.2", *new)
    lab.tiny_matrix("1.0.1", "1.0.2", platforms=BOX)
    done = lab(*RELEASE, status=STATUS[verdict])
    assert (done.json["verdict"], done.kinds) == (verdict, kinds)
    assert (
        lab("compare", "tiny@1.0.1", "tiny@1.0.2", "--json", status=STATUS[verdict]).changes == done.changes
    )


def test_a_fault_on_i386_alone_is_attributed_to_it(lab, docker):
    if not images.inspect(docker, f"i386/{IMAGE}"):
        lacking(f"the image i386/{IMAGE}")
    lab.tinympi("1.0.2", ("mpi.c", None, "#if __SIZEOF_LONG__ == 4\nlong MPI_Init;\n#endif\n"))
    lab.tiny_matrix(
        "1.0.1",
        "1.0.2",
        platforms=f"{{wide: {{image: '{IMAGE}'}}, narrow: {{image: 'i386/{IMAGE}', arch: i386}}}}",
    )
    [change] = lab(*RELEASE, status=1).json["changes"]
    assert (change["cells"], change["pattern"]) == (
        ["narrow/tiny-1.0.2/nocuda"],
        "only i386; passes on amd64",
    )


def test_a_swapped_base_image_is_the_machines_change_and_not_the_releases(lab, docker):
    lab.tiny_matrix("1.0.1", platforms=BOX)
    lab("run", status=0)
    # Built on the provisioned image, so that provisioning it again installs nothing.
    provisioned, base = lab.records()[0]["environment"]["image"], f"ci-mpi-test:{uuid.uuid4().hex}"
    lab.tiny_matrix("1.0.1", "1.0.2", platforms=f"{{box: {{image: '{base}'}}}}")
    dockerfile = io.BytesIO(f"FROM {provisioned}\nRUN rm /usr/include/fcntl.h".encode())
    assert not [
        event
        for event in docker.build(fileobj=dockerfile, tag=base, rm=True, decode=True, network_mode="none")
        if "error" in event
    ]
    try:
        [change] = lab(*RELEASE, status=3).json["changes"]
    finally:
        docker.remove_image(base)
    assert change["kind"] == "environment-changed" and change["details"][0].startswith("image: was sha256:")


def test_a_stored_baseline_is_rebuilt_before_the_candidate_is_blamed(lab):
    for version in ("1.0.1", "1.0.2"):
        lab.tinympi(version, in_make(f"test ! -e {lab.root}/broken"))
    lab.tiny_matrix("1.0.1", "1.0.2")
    lab("run", "tiny@1.0.1", status=0)
    lab.write("broken", "")
    assert lab(*RELEASE, status=3).kinds == ["environment-changed"]


def test_a_candidate_may_be_any_file_and_the_baseline_the_previous_version(lab):
    lab.tiny_matrix("1.0.1")
    candidate = lab.tinympi("1.0.2rc1")
    assert "--against" in lab("release", lab.tinympi("0.9"), status=2).err
    lab("run", status=0)
    done = lab("release", f"tiny@{candidate.name}", "--json", status=0)
    assert {cell: found["reused"] for cell, found in done.cells.items()} == {
        "host/tiny-1.0.2rc1/nocuda": False,
        "host/tiny-1.0.1/nocuda": True,
    }
    assert done.json["not_covered"][:2] == ["GPU execution", "multi-node"]
    # The next one is held against that candidate, which the matrix never listed.
    lab("release", lab.tinympi("1.0.2rc2", CONFLICT), status=1)


def test_a_break_that_the_last_candidate_had_too_shows_against_the_last_release(lab):
    backwards = ("Makefile.in", "libmpi.so.1", "libmpi.so.0")
    lab.tinympi("4.1.7rc1", backwards), lab.tinympi("4.1.7", backwards), lab.tinympi("4.2.0", backwards)
    lab.tiny_matrix("4.1.6", "4.1.7rc1", "4.1.7", "4.2.0")
    lab("release", "tiny@4.1.7", "--against", "tiny@4.1.7rc1", status=0)
    done = lab(
        "release", "tiny@4.1.7", "--against", "tiny@4.1.7rc1", "--against", "4.1.6", "--json", status=1
    )
    assert done.json["changes"][0]["details"] == ["soname libmpi.so.1 became libmpi.so.0"]
    lab("release", "tiny@4.2.0", "--against", "tiny@4.1.6", status=0)
    # Some projects reset their sonames in pre-releases on purpose.
    lab.write("tinympi.yaml", (lab.root / "tinympi.yaml").read_text() + "unversioned_prereleases: true\n")
    lab("release", "tiny@4.1.7rc1", "--against", "tiny@4.1.6", status=0)
    lab("release", "tiny@4.1.7", "--against", "tiny@4.1.6", status=1)


def test_a_flipped_configure_answer_that_loses_the_shared_libraries(lab):
    atomics = ("configure.ac", "AC_OUTPUT", "AC_DEFINE([HAVE_WIDE_ATOMICS], [1], [x])\nAC_OUTPUT")
    lab.libtool("2.0.1", atomics)
    lab.libtool(
        "2.0.2rc2",
        ("configure.ac", "[disable-static]", "[disable-shared]"),
        ("configure.ac", "[1.0]", "[2.0.2]"),
    )
    lab.matrix("mpi: {mylib: {recipe: autotools, source: './mylib-{version}.tar.gz', versions: [2.0.1]}}")
    done = lab("release", "mylib@2.0.2rc2", "--against", "mylib@2.0.1", "--json", status=1)
    assert (done.kinds, done.json["changes"][0]["details"]) == (
        ["feature-lost"],
        ["library libbase.so", "library libtop.so"],
    )
    notes = [detail for note in done.json["notes"] for detail in note["details"]]
    assert "answer HAVE_WIDE_ATOMICS was 1, and is unset" in notes and not [
        note for note in notes if "2.0.2" in note
    ]


def test_internal_symbols_and_accepted_changes_do_not_stop_a_release(lab):
    lab.tinympi(
        "1.0.1", EXTRA_SYMBOL, in_install("touch $(PREFIX)/notes-1.0.1.txt $(PREFIX)/include/v1.0.1.h")
    )
    lab.tinympi("1.0.2", in_install("touch $(PREFIX)/include/v1.0.2.h"))
    lab.tiny_matrix("1.0.1", "1.0.2", more="accept: [{change: ompi_f08_*, reason: never documented}]")
    assert [note["kind"] for note in lab(*RELEASE, status=0).json["notes"]] == ["accepted", "difference"]
    lab.tiny_matrix("1.0.1", "1.0.2")
    lab(*RELEASE, status=1)
    lab.write("tinympi.yaml", (lab.root / "tinympi.yaml").read_text() + "public_symbols: MPI_*\n")
    lab(*RELEASE, status=0)


def test_a_known_failure_hides_no_other_and_an_unexpected_pass_is_told(lab):
    def gate(*edits, status):
        lab.tinympi("1.0.2", *edits)
        return lab(*RELEASE, status=status).json

    known = "known: [{cell: '*/odd', class: missing-header, link: 'https://example.org/1'}]"
    lab.tiny_matrix(
        "1.0.1", "1.0.2", more=f"variants: {{default: {{}}, odd: {{env: {{CC: cc -DODD}}}}}}\n{known}"
    )
    assert (
        gate(("mpi.c", None, "#ifdef ODD\n#include <absent.h>\n#endif\n"), status=0)["notes"][0]["kind"]
        == "known-failure"
    )
    lab("run", "tiny@1.0.2", status=0)
    assert (
        gate(("mpi.c", None, "#ifdef ODD\nlong MPI_Init;\n#endif\n"), status=1)["changes"][0]["kind"]
        == "regression"
    )
    assert gate(status=0)["notes"][0]["kind"] == "unexpected-pass"


def test_a_flaky_smoke_test_is_never_retried_into_a_pass(lab):
    once = f"shift 2; mkdir {lab.root}/once 2>/dev/null && exit 1"
    lab.tinympi("1.0.2", ("mpiexec", "shift 2", once))
    lab.tiny_matrix("1.0.1", "1.0.2")
    for _ in range(2):
        done = lab(*RELEASE, status=3)
        assert done.cells["host/tiny-1.0.2/nocuda"]["flaky"] and "flaky" in done.json["changes"][0]["summary"]


def test_never_go_with_a_missing_cell_or_on_other_bytes(lab):
    compare = ("compare", "tiny@1", "tiny@2", "--json")
    lab.tiny_matrix("1", "2", platforms="[a, b]")
    lab("run", "a", "b/tiny-1", status=0)
    assert lab(*compare, status=3).changes == [("not-tested", ["b/tiny-2/nocuda"])]
    lab(*compare, "a", status=0)
    lab("run", status=0), lab(*compare, status=0)
    lab.tinympi("2", ("mpi.c", None, "/* uploaded again */\n"))
    lab(*compare, status=3)
    lab("run", "a", status=0)
    (lab.root / "matrix.yaml").unlink()
    assert lab(*compare, status=3).changes == [("not-tested", ["b/tiny-2/nocuda"])]


def test_single_tests_of_make_check_regress_and_get_fixed(lab):
    lab.libtool("1", ("first.test", None, "exit 1\n"))
    lab.libtool("2", ("second.test", None, "exit 1\n"))
    lab.matrix(
        "checks: [check]\nmpi: {mylib: {recipe: autotools, source: './mylib-{version}.tar.gz', versions: [1, 2]}}"
    )
    changes = lab("release", "mylib@2", "--against", "mylib@1", "--json", status=1).json["changes"]
    assert [(c["kind"], c["test"]) for c in changes] == [
        ("regression", "check: second"),
        ("fixed", "check: first"),
    ]


@pytest.mark.parametrize(
    ("xml", "status"),
    [
        ("<s><testcase name='a'/></s>", 0),
        ("<s><testcase name='a'><failure/></testcase></s>", 1),
        ("<s>", 1),
        ("<s/>", 1),
    ],
)
def test_a_check_is_judged_by_its_junit_and_not_by_its_exit_status_alone(lab, xml, status):
    lab.write("found.xml", xml)
    lab.tiny_matrix("1", more=f"checks: {{suite: {{run: cp {lab.root}/found.xml ., junit: '*.xml'}}}}")
    assert lab("run", "--json", status=status).cell["phase"] == "suite"


def test_compare_along_another_axis(lab):
    lab.tinympi("2", ("mpi.c", None, "#ifdef ODD\nlong MPI_Init;\n#endif\n"))
    lab.tiny_matrix("1", "2", more="variants: {default: {}, odd: {env: {CC: cc -DODD}}}")
    lab("run", status=1)
    done = lab("compare", "variant=default", "variant=odd", "--json", status=1)
    assert done.changes == [("regression", ["host/tiny-2/nocuda/odd"])]
    lab("compare", "variant=default", "variant=odd", "tiny@1", status=0)
