"""The ABI and lost features, through the release gate."""

import json

import pytest
from header_changes import CHANGES, Change, is_right, judged
from kit import IMAGE, in_install, in_make, lacking, need

from ci_mpi.runtimes.docker import images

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


def test_seeded_changes_to_headers(lab):
    """benchmarks/abi_changes.py tries them all."""
    need("gfortran")
    single = Change("a scalar becomes an array of one", None, "STRING, MPI_BOTTOM,", "STRING, MPI_BOTTOM(1),")
    changes = [*CHANGES[::3], single]
    comparisons = judged(lab.root, changes, lab.env)
    assert [c.name for c, found in zip(changes, comparisons, strict=True) if not is_right(c, found)] == []


def with_a_hidden_constant(value):
    """A function-like macro puts a number into each program, where no probe sees it."""
    return [
        ("mpi.h", None, f"int tiny_init(int);\n#define MPI_Init(argc, argv) tiny_init({value})\n"),
        ("mpi.c", "int MPI_Init(int *argc, char ***argv)\n{", "int tiny_init(int given)\n{ /* begin */"),
        ("mpi.c", "/* begin */", f'if (given != {value}) puts("unknown protocol"), exit(5);'),
        ("mpicc.in", "-lmpi", "-lmpi -Wl,--disable-new-dtags,-rpath,$TINY_RPATH"),
    ]


def old_programs(done):
    return [topic for topic in done.json["not_covered"] if topic.startswith("old programs")]


def test_old_programs_run_on_the_new_library_whatever_their_rpath(lab):
    shelf = lab.root / "shelf"  # where the baseline's library stays, for its programs' RPATH to find
    rpath = ("mpicc.in", "$TINY_RPATH", str(shelf))
    old = [*with_a_hidden_constant(1), rpath, in_install(f"mkdir -p {shelf}; cp $(SONAME) {shelf}")]
    new = [*with_a_hidden_constant(2), ("mpicc.in", "$TINY_RPATH", "@PREFIX@/lib")]
    done = gate(lab, old, new, "no-go", more="old_programs: true")
    assert done.kinds == ["abi-break"] and old_programs(done) == []
    assert details(done) == ["the baseline's compiled smoke: c fails on the new library: unknown protocol"]
    runs = len(lab.records())
    for command in (("compare", "tiny@1.0.1", "tiny@1.0.2"), ("release", "tiny@1.0.2")):
        assert details(lab(*command, "--json", status=1)) == details(done)
    assert len(lab.records()) == runs
    lab.tiny_matrix(
        "1.0.1", "1.0.2", more="old_programs: true\naccept: [{change: 'smoke: c', reason: agreed}]"
    )
    lab("compare", "tiny@1.0.1", "tiny@1.0.2", status=0)


def test_old_programs_that_work_are_covered_and_those_not_run_are_said(lab, docker):
    more = "old_programs: true\nconformance: true"
    lab.tiny_matrix("1.0.1", "1.0.2", more=more, platforms=f"{{box: {{image: '{IMAGE}'}}}}")
    lab("run", status=0)
    assert old_programs(lab("compare", "tiny@1.0.1", "tiny@1.0.2", "--json", status=0))
    assert old_programs(lab("release", "tiny@1.0.2", "--json", status=0)) == []
    [stored] = lab.results.glob("cells/box/tiny-1.0.2/*/*/*/old-programs/*.json")
    assert {test.partition(":")[0] for test in json.loads(stored.read_text())["passed"]} == {
        "smoke",
        "conformance",
    }


def test_an_old_conformance_case_may_fail_where_the_smoke_test_passes(lab):
    def summing(value):
        macro = f"#define MPI_Allreduce(in, out, n, t, op, c) MPI_Allreduce(in, out, n, t, {value}, c)\n"
        wrong = f'if (op != {value} && getenv("CASES"))\n        ++*sum;\n    free(part);'
        return [
            ("mpi.h", None, f"#ifndef LIBRARY\n{macro}#endif\n"),
            ("mpi.c", '#include "mpi.h"', '#define LIBRARY\n#include "mpi.h"'),
            ("mpi.c", "free(part);", wrong),
            ("mpiexec", "shift 2", "shift 2; case $1 in *conformance) export CASES=1 ;; esac"),
        ]

    done = gate(lab, summing(1), summing(2), "no-go", more="old_programs: true\nconformance: true")
    [line] = details(done)
    assert line.startswith("the baseline's compiled conformance: np2: allreduce fails on the new library: ")


def test_old_programs_are_not_held_against_a_new_soname(lab):
    done = gate(lab, [], [NEW_SONAME], "go", "1.1.0", more="old_programs: true")
    assert "there is no libmpi.so.1 any more" in old_programs(done)[0]


def test_a_function_that_its_namespace_never_declared_is_not_public(lab):
    need("c++")
    header = [("mpi.h", None, "#ifdef __cplusplus\nnamespace X { int told(); }\n#endif\n")]
    old = cxx_library("namespace X { int told() { return 1; } int untold() { return 2; } }\n")
    done = gate(lab, old + header, cxx_library("int other;\n") + header, "no-go")
    assert details(done) == ["symbol _ZN1X4toldEv of libbindings.so"]


def test_a_symbol_that_leaked_from_another_library_is_not_public(lab):
    def second(source):
        link = "cc -shared -fPIC -Wl,-soname,libsecond.so.1 -o libsecond.so.1 ../src/second.c"
        copy = "cp libsecond.so.1 $(PREFIX)/lib; cp $(SRC)/second.h $(PREFIX)/include"
        header = ("second.h", None, "int one(void), two(void), MPI_Send(), MPI_Recv(), MPI_Finalize();\n")
        both = ("mpi.c", None, "int one, two;\n")  # so that libmpi has all that second.h declares
        return [
            both,
            ("second.c", None, f"int MPI_Send, MPI_Recv, MPI_Finalize;\n{source}"),
            header,
            in_make(link),
            in_install(copy),
        ]

    old, recipe = second("int one, two, MPI_Init;\n"), "public_headers: [mpi.h, second.h]\n"
    assert details(gate(lab, old, second("int one;\n"), "no-go", recipe=recipe)) == [
        "symbol two of libsecond.so"
    ]


def test_handles_and_layouts_are_read_on_i386(lab, docker):
    if not images.inspect(docker, f"i386/{IMAGE}"):
        lacking(f"the image i386/{IMAGE}")

    def handle(offset):
        return ("mpi.h", None, f"extern char MPI_table[];\n#define MPI_HANDLE (MPI_table + {offset})\n")

    wide = ("mpi.h", "typedef int MPI_Status;", "typedef struct { int count; long more; } MPI_Status;")
    platforms = f"{{narrow: {{image: 'i386/{IMAGE}', arch: i386}}}}"
    assert details(
        gate(lab, [STATUS_STRUCT, handle(4)], [wide, handle(8)], "no-go", platforms=platforms)
    ) == [
        "constant MPI_HANDLE of include was &MPI_table+4, and is &MPI_table+8",
        "type MPI_Status of include was 4 bytes, and is 8 bytes",
    ]
