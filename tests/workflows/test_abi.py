"""The ABI and lost features, through the release gate."""

import json

import pytest
from kit import IMAGE, in_install, in_make, need

STATUS = {"go": 0, "no-go": 1}
BIGGER_STATUS = ("mpi.h", "typedef int MPI_Status;", "typedef struct { int count, more[8]; } MPI_Status;")
STATUS_STRUCT = ("mpi.h", "typedef int MPI_Status;", "typedef struct { int count; } MPI_Status;")
NEW_SONAME = ("Makefile.in", "libmpi.so.1", "libmpi.so.2")


def gate(lab, old, new, verdict, version="1.0.2", recipe="", **matrix):
    lab.write("tinympi.yaml", (lab.root / "tinympi.yaml").read_text() + recipe)
    lab.tinympi("1.0.1", *old), lab.tinympi(version, *new)
    lab.tiny_matrix("1.0.1", version, **matrix)
    return lab("release", f"tiny@{version}", "--against", "1.0.1", "--json", status=STATUS[verdict])


def details(done, where="changes"):
    return [line for item in done.json[where] for line in item["details"]]


def test_a_type_that_grew_under_the_same_soname_breaks_any_series(lab, docker):
    platforms = f"{{box: {{image: '{IMAGE}'}}}}"
    done = gate(lab, [STATUS_STRUCT], [BIGGER_STATUS], "no-go", "2.0.0", platforms=platforms)
    assert done.kinds == ["abi-break"]
    assert details(done) == ["type MPI_Status of include was 4 bytes, and is 36 bytes"]
    assert not [topic for topic in done.json["not_covered"] if "ABI" in topic]
    lab.tiny_matrix(
        "1.0.1", "2.0.0", more="accept: [{change: MPI_Status, reason: agreed}]", platforms=platforms
    )
    lab("compare", "tiny@1.0.1", "tiny@2.0.0", status=0)


def test_under_a_new_soname_a_new_series_may_change_anything(lab):
    done = gate(lab, [STATUS_STRUCT], [BIGGER_STATUS, NEW_SONAME], "go", "1.1.0")
    assert "type MPI_Status of include was 4 bytes, and is 36 bytes" in details(done, "notes")


def test_a_prerelease_with_soname_0_promises_nothing_to_another_series(lab):
    reset = ("Makefile.in", "libmpi.so.1", "libmpi.so.0")
    recipe = "unversioned_prereleases: true\n"
    gate(lab, [STATUS_STRUCT], [BIGGER_STATUS, reset], "go", "1.1.0rc1", recipe)
    assert gate(lab, [STATUS_STRUCT], [BIGGER_STATUS, reset], "no-go", "1.0.2rc1").kinds == ["abi-break"]


def test_a_header_that_no_probe_can_use_is_said_and_hides_no_other(lab):
    odd = in_install("echo 'class Odd {};' >$(PREFIX)/include/a.h")
    done = gate(lab, [STATUS_STRUCT, odd], [BIGGER_STATUS, odd], "no-go")
    assert done.kinds == ["abi-break"]
    assert [topic for topic in done.json["not_covered"] if topic.startswith("the ABI in a.h, where no probe")]


def test_a_result_from_before_the_probe_is_compared_by_names(lab):
    table = ("mpi.c", None, "int table[4];\n")
    gate(lab, [STATUS_STRUCT, table], [BIGGER_STATUS, table], "no-go")
    for record in (record for record in lab.records() if record["axes"]["version"] == "1.0.1"):
        directory = record.pop("directory")
        abi = json.loads((directory / "abi.json").read_text())
        del abi["headers"], abi["libraries"]["lib/libmpi.so"]["objects"], record["unprobed"]
        (directory / "abi.json").write_text(json.dumps(abi))
        (directory / "record.json").write_text(json.dumps(record))
    done = lab("compare", "tiny@1.0.1", "tiny@1.0.2", "--json", status=0)
    assert [topic for topic in done.json["not_covered"] if topic.startswith("the ABI beyond sonames")]


def cxx_library(source):
    link = "c++ -shared -fPIC -Wl,-soname,libbindings.so.1 -o libbindings.so.1 $(SRC)/bindings.cc"
    return [
        ("bindings.cc", None, source),
        ("Makefile.in", "@: made", link),
        in_install("cp libbindings.so.1 $(PREFIX)/lib"),
    ]


@pytest.mark.parametrize(
    ("name", "verdict", "lost"),
    [("twice", "go", []), ("renamed", "no-go", ["symbol _Z5twicei of libbindings.so"])],
)
def test_inline_functions_and_templates_are_no_part_of_the_abi(lab, name, verdict, lost):
    need("c++")
    old = """
        template <class T> T sum(T a, T b) { return a + b; }
        inline int same(int a) { return a; }
        int twice(int a) { return sum(a, same(a)); }
    """
    new = f"int {name}(int a) {{ return 2 * a; }}\n"
    assert details(gate(lab, cxx_library(old), cxx_library(new), verdict)) == lost


COMPONENT = "int mca_btl_x_component;\n"
PLUG_IN = [
    ("x.c", None, COMPONENT),
    in_make("cc -shared -fPIC -o mca_btl_x.so ../src/x.c"),
    in_install("mkdir $(PREFIX)/lib/tiny; cp mca_btl_x.so $(PREFIX)/lib/tiny"),
]


@pytest.mark.parametrize(
    ("new", "version", "verdict"),
    [([], "1.1.0", "no-go"), ([("mpi.c", None, COMPONENT)], "1.0.2", "go"), ([], "2.0.0", "go")],
)
def test_a_plug_in_may_be_built_in_or_be_dropped_by_a_major_version(lab, new, version, verdict):
    done = gate(lab, PLUG_IN, new, verdict, version)
    assert "mca_btl_x.so" in " ".join(details(done, "notes" if verdict == "go" else "changes"))


def test_a_major_version_may_not_lose_a_capability(lab):
    recipe = 'capabilities: {files: \'[ -f "$PREFIX/io" ]\', gpus: "false", always: "true"}\n'
    done = gate(lab, [in_install("touch $(PREFIX)/io")], [], "no-go", "2.0.0", recipe)
    assert (done.kinds, details(done)) == (["feature-lost"], ["capability files"])
