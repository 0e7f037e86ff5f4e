"""Each case builds one object, changes something, and compares the rebuilt object with a clean build's."""

import shutil
from pathlib import Path

import pytest
from compile_cache.tiny import Edits, Project
from kit import need

UNIT = ("-C", "sub", "deep/unit.lo")
SOURCE, HEADER, RULES = "src/sub/deep/unit.c", "src/second/unit.h", "src/sub/extra.mk"
ONE, TWO = "#define VALUE 1\n", "#define VALUE 2\n"
PASTE = "#define PASTE_(a, b) a##b\n#define PASTE(a, b) PASTE_(a, b)\n"


def unit(value: str, preamble: str = "") -> dict[str, str]:
    return {SOURCE: f'#include "unit.h"\n{preamble}\nint unit(void) {{ return {value}; }}\n'}


def either(condition: str) -> dict[str, str]:
    return unit("PICKED", f"{condition}\n#define PICKED 7\n#else\n#define PICKED 8\n#endif")


def moved(code: str, flags: str = "-O2", value: str = "f(0)") -> tuple[Edits, Edits, Edits]:
    """A header's code goes down a line, in a build without -g."""
    return {**unit(value), RULES: f"CFLAGS = {flags}\n"}, {HEADER: code}, {HEADER: f"/* new */\n{code}"}


def returns(value: str) -> str:
    return f"static int f(int x) {{ return {value}; }}\n"


# What both versions have, what the first has, and what the second has.
STALE: dict[str, tuple[Edits, Edits, Edits]] = {
    "source": ({}, unit("1"), unit("2")),
    "code in a header": (unit("v"), {HEADER: "enum { v = 1 };\n"}, {HEADER: "enum { v = 2 };\n"}),
    "macro value": ({}, {}, {HEADER: TWO}),
    "macro behind macros": (unit("B()", "#define A VALUE\n#define B() A"), {}, {HEADER: TWO}),
    "macro in a condition": (either("#if VALUE == 1"), {}, {HEADER: TWO}),
    "macro newly defined": (
        either("#ifdef NEW"),
        {HEADER: "/* #undef NEW */\n"},
        {HEADER: "#define NEW 1\n"},
    ),
    "macro newly undefined": (either("#if defined(VALUE)"), {}, {HEADER: ONE + "#undef VALUE\n"}),
    "macro moved into a branch": (
        either("#ifdef VALUE"),
        {HEADER: ONE + "#if 0\n#endif\n"},
        {HEADER: "\n#ifdef NO\n" + ONE + "#endif\n"},
    ),
    "macro only a system header reads": (
        unit("sizeof(_POSIX_C_SOURCE) + _POSIX_C_SOURCE", "#include <features.h>"),
        {HEADER: "\n"},
        {HEADER: "#define _XOPEN_SOURCE 600\n"},
    ),
    "macro that turns assert off": (
        unit("0", "#include <assert.h>\nvoid check(int x) { assert(x); }"),
        {HEADER: "\n"},
        {HEADER: "#define NDEBUG 1\n"},
    ),
    "macro named by a flag": ({**unit("GIVEN"), RULES: "CPPFLAGS = -DGIVEN=VALUE\n"}, {}, {HEADER: TWO}),
    "pasted macro name": (unit("PASTE(VA, PASTE(L, UE))", PASTE), {}, {HEADER: TWO}),
    "macro name pasted from a line number": (
        unit("PASTE(AT, __LINE__)", PASTE),
        {HEADER: "#define AT5 1\n"},
        {HEADER: "#define AT5 2\n"},
    ),
    "macro name split across lines": (unit("VAL\\\nUE"), {}, {HEADER: TWO}),
    "macro after a comment sign in a string": (unit('sizeof "/*" + VALUE + sizeof "*/"'), {}, {HEADER: TWO}),
    "macro between raw strings": (unit('sizeof R"("/*)" + VALUE + sizeof R"(*/")"'), {}, {HEADER: TWO}),
    "unused macro under -g3": ({**unit("0"), RULES: "CFLAGS = -g3\n"}, {}, {HEADER: TWO}),
    "line of a declaration under -g": (
        unit("(pair){0}.a"),
        {HEADER: "typedef struct { int a; } pair;\n"},
        {HEADER: "#define UNUSED 1\ntypedef struct { int a; } pair;\n"},
    ),
    "line number in moved code": moved(returns("__LINE__")),
    "line number from a built-in": moved(returns("__builtin_LINE()")),
    "line number from a system header": moved("#include <assert.h>\n" + returns("assert(x), 0")),
    "line number from a flag": moved(returns("HERE"), "-DHERE=__LINE__"),
    "line number from a pasted name": moved(PASTE + "#define HERE __LINE__\n" + returns("PASTE(HE, RE)")),
    "line number from a paste across lines": moved(
        "#define CAT(a, b) a #\\\n# b\n#define HERE __LINE__\n" + returns("CAT(HE, RE)")
    ),
    "line number from a default argument, with g++ as CC": (
        {
            SOURCE: 'static int at(int n = __builtin_LINE()) { return n; }\n#include "unit.h"\nint n = f(0);\n',
            RULES: "CC = g++\nCFLAGS = -O2\n",
        },
        *moved(returns("at()"))[1:],
    ),
    "definition between a macro and its arguments": (
        moved("")[0],
        {HEADER: "int F(int);\n#define F(x) 7\n" + returns("F\n(1)")},
        {HEADER: "int F(int);\n#define F(x) 7\n" + returns("F\n#define UNUSED 1\n(1)")},
    ),
    "line number for a sanitizer": moved(returns("x + 1"), "-fsanitize=undefined"),
    "flag": ({}, {RULES: "CFLAGS = -O0\n"}, {RULES: "CFLAGS = -O2\n"}),
    "definition": (unit("D"), {RULES: "CPPFLAGS = -DD=1\n"}, {RULES: "CPPFLAGS = -DD=2\n"}),
    "flag that the shell expands": (
        {**unit("D"), RULES: "CPPFLAGS = -DD=`cat $(srcdir)/d`\n"},
        {"src/sub/d": "1"},
        {"src/sub/d": "2"},
    ),
    "response file": (
        {**unit("D"), RULES: "CPPFLAGS = @$(srcdir)/d\n"},
        {"src/sub/d": "-DD=1"},
        {"src/sub/d": "-DD=2"},
    ),
    "header shadowed from an earlier directory": ({}, {}, {"src/first/unit.h": TWO}),
    "header shadowed from beside the source": ({}, {}, {"src/sub/deep/unit.h": TWO}),
    "header shadowed by one that make writes": (
        {},
        {},
        {RULES: "deep/unit.lo: early\nearly:\n\tmkdir ../early; echo '#define VALUE 2' >../early/unit.h\n"},
    ),
    "header with a computed name shadowed": (
        {
            **unit("INNER", '#define NAME "in/ner.h"\n#include NAME'),
            "src/second/in/ner.h": "#define INNER 1\n",
        },
        {},
        {"src/first/in/ner.h": "#define INNER 2\n"},
    ),
    "header with a computed name shadowed from beside the source": (
        {SOURCE: '#define NAME "unit.h"\n#include NAME\nint unit = VALUE;\n'},
        {},
        {"src/sub/deep/unit.h": TWO},
    ),
    "header probed for another file appears": (
        {**either("#if FOUND"), HEADER: '#define FOUND __has_include("new.h")\n'},
        {},
        {"src/sub/deep/new.h": ""},
    ),
    "header above the directory shadowed": (
        {**unit("UP", '#include "../up.h"'), "src/up.h": "#define UP 1\n"},
        {},
        {"src/sub/up.h": "#define UP 2\n"},
    ),
    "system header shadowed": (
        unit("CHAR_BIT", "#include <limits.h>"),
        {},
        {"src/first/limits.h": "#define CHAR_BIT 9\n"},
    ),
    "forced header shadowed": (
        {**unit("F"), RULES: "CPPFLAGS = -include f.h\n", "src/second/f.h": "#define F 1\n"},
        {},
        {"build/sub/f.h": "#define F 2\n"},
    ),
    "shadowing header deleted": ({}, {"src/first/unit.h": TWO}, {}),
    "link redirected": (
        {"src/a.h": ONE, "src/b.h": TWO},
        {HEADER: Path("../a.h")},
        {HEADER: Path("../b.h")},
    ),
    "dangling link gains its target": ({"src/first/unit.h": Path("../a.h")}, {}, {"src/a.h": TWO}),
    "probed header appears": (either("#if __has_include(<sys/new.h>)"), {}, {"src/first/sys/new.h": ""}),
    "probed header deleted": (either('#if __has_include("old.h")'), {"src/first/old.h": ""}, {}),
    "header probed through a macro appears": (
        either("#define HAS(x) __has_include(<x>)\n#if HAS(new.h)"),
        {},
        {"src/first/new.h": ""},
    ),
    "copy of a once-only header changes": (
        {**unit("VALUE", '#include "copy.h"'), HEADER: "#pragma once\n" + ONE},
        {"src/first/copy.h": "#pragma once\n" + ONE},
        {"src/first/copy.h": "#undef VALUE\n" + TWO},
    ),
    "link to a once-only header replaced": (
        {**unit("VALUE", '#include "copy.h"'), HEADER: "#pragma once\n" + ONE},
        {"src/first/copy.h": Path("../second/unit.h")},
        {"src/first/copy.h": "#undef VALUE\n" + TWO},
    ),
    "precompiled header appears": (
        {SOURCE: '#include "unit.h"\nint unit(void) { return VALUE; }\n', "src/other.h": TWO},
        {},
        {
            RULES: "deep/unit.lo: pch\npch:\n\t$(CC) $(DEFS) $(CFLAGS) -fPIC -DPIC"
            " -o $(top_srcdir)/second/unit.h.gch $(top_srcdir)/other.h\n"
        },
    ),
    "CPATH from the makefile": (
        {**unit("C", "#include <c.h>"), "src/a/c.h": "#define C 1\n", "src/b/c.h": "#define C 2\n"},
        {RULES: "export CPATH = $(top_srcdir)/a\n"},
        {RULES: "export CPATH = $(top_srcdir)/b\n"},
    ),
    "header shadowed within CPATH": (
        {
            **unit("C", "#include <c.h>"),
            "src/b/c.h": "#define C 1\n",
            RULES: "export C_INCLUDE_PATH = $(top_srcdir)/a:$(top_srcdir)/b\n",
            "src/a/other.h": "",
        },
        {},
        {"src/a/c.h": "#define C 2\n"},
    ),
    "file read by the assembler": (
        unit("0", '__asm__(".inc" "bin \\"blob\\"");'),
        {"build/sub/blob": "1"},
        {"build/sub/blob": "2"},
    ),
}


def objects(project: Project) -> dict[str, tuple[int, bytes]]:
    return project.files("build", "*.o")


def check_not_stale(project: Project, first: dict[str, tuple[int, bytes]], edits: Edits, *goal: str) -> None:
    project.build(edits, *goal)
    second = objects(project)
    project.build_clean(edits, *goal)
    assert objects(project) != first, "the case changes nothing"
    assert second == objects(project)


@pytest.mark.parametrize("case", STALE)
def test_no_stale_object_survives(project: Project, case: str) -> None:
    both, before, after = STALE[case]
    project.build({**both, **before}, *UNIT)
    check_not_stale(project, objects(project), {**both, **after}, *UNIT)


def moved_harmlessly(code: str, flags: str = "-O2", value: str = "f(0)") -> tuple[Edits, Edits]:
    both, before, after = moved(code, flags, value)
    return {**both, **before}, {**both, **after}


HARMLESS: dict[str, tuple[Edits, Edits]] = {
    "unused macro changes": ({HEADER: ONE + '#define NAME "a"\n'}, {HEADER: ONE + '#define NAME "b"\n'}),
    "used macro moves under -g": ({}, {HEADER: "/* new */\n#define OTHER 3\n" + ONE}),
    "guarded macro changes its value": (
        {HEADER: ONE + "#ifndef OTHER\n#define OTHER 1\n#endif\n#define UNUSED OTHER\n"},
        {HEADER: ONE + "#ifndef OTHER\n#define OTHER 2\n#endif\n#define UNUSED OTHER\n"},
    ),
    "name that only its own body could paste": (
        {HEADER: ONE + "#define OTHER 1\n#define AN_END END(OTHER)\n", **unit("0", "int AN_;")},
        {HEADER: ONE + "#define OTHER 2\n#define AN_END END(OTHER)\n", **unit("0", "int AN_;")},
    ),
    "code moves": moved_harmlessly(returns("x + 1")),
    "code moves at -O0": moved_harmlessly(returns("x ? 1 : 2"), "-O0"),
    "assembler text moves": moved_harmlessly('static int f(int x) { __asm__(""); return x; }\n'),
    "code moves beside a macro for the line": moved_harmlessly(
        PASTE + "#define HERE __LINE__\nint PASTE(a, b);\n", value="HERE"
    ),
    "strings spell a changed macro": (
        {HEADER: ONE + "#define OTHER 1\n", **unit('sizeof "OT HER"')},
        {HEADER: ONE + "#define OTHER 2\n", **unit('sizeof "OT HER"')},
    ),
    "unrelated header appears": ({}, {"src/first/unrelated.h": TWO}),
    "probe comes out the same": (either("#if __has_include(<no.h>)"), either("#if __has_include(<no.h>)")),
}


@pytest.mark.parametrize("case", HARMLESS)
def test_harmless_change_reuses_the_same_bytes(project: Project, case: str) -> None:
    before, after = HARMLESS[case]
    project.build(before, *UNIT)
    assert project.build(after, *UNIT) == 1
    reused = project.files("build/sub/deep")
    project.build_clean(after, *UNIT)
    assert reused == project.files("build/sub/deep")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {HEADER: None}),
        ({}, {HEADER: ONE + "#define BROKEN(x) #y\n"}),
        ({RULES: "CFLAGS = -Werror\n", **unit("0", ONE)}, {HEADER: TWO}),
    ],
    ids=["deleted header", "malformed unused macro", "redefinition under -Werror"],
)
def test_a_failure_is_not_hidden(project: Project, before: Edits, after: Edits) -> None:
    project.build(before, *UNIT)
    with project.offered({**before, **after}) as offer:
        assert project.make(offer, *UNIT) != 0
    assert "error" in project.log


def test_generated_source(project: Project) -> None:
    project.build({}, "made.lo")
    assert project.build({}, "made.lo") == 1
    check_not_stale(project, objects(project), {"src/made.txt": "2\n"}, "made.lo")


def test_header_rewritten_between_two_compiles_of_one_build(project: Project) -> None:
    def edits(value: int) -> Edits:
        # The pause lets the header be read when it is old enough to be remembered.
        again = f"echo '#define VALUE {value}' >$(top_srcdir)/second/unit.h"
        rules = f"both:\n\tsleep 2.1; $(MAKE) other.lo; {again}; $(MAKE) deep/unit.lo\n"
        return {RULES: rules, "src/sub/other.c": '#include "unit.h"\nint other = VALUE;\n'}

    project.build({}, *UNIT)
    check_not_stale(project, objects(project), edits(2), "-C", "sub", "both")


@pytest.mark.parametrize("macro", ["__DATE__", "__TIME__", "__TIMESTAMP__", "PASTE(__DA, TE__)"])
def test_the_time_is_never_reused(project: Project, macro: str) -> None:
    edits = unit(f"{macro}[0]", PASTE)
    project.build(edits, *UNIT)
    assert project.build(edits, *UNIT) == 0


def test_header_that_only_the_pic_compile_reads(project: Project) -> None:
    script = (project.configured / "build/libtool").read_text()
    static = {"build/libtool": script.replace("build_old_libs=no", "build_old_libs=yes", 1)}
    project.build(static, *UNIT)
    assert project.build(static, *UNIT) == 1
    assert len(objects(project)) == 2
    both = {**static, **unit("VALUE", '#ifdef PIC\n#include "pic.h"\n#endif')}
    project.build({**both, "src/first/pic.h": "int pic = 1;\n"}, *UNIT)
    check_not_stale(project, objects(project), {**both, "src/first/pic.h": "int pic = 2;\n"}, *UNIT)


def test_libtool_that_adds_another_flag(project: Project) -> None:
    script = (project.configured / "build/libtool").read_text()
    project.build({}, *UNIT)
    check_not_stale(project, objects(project), {"build/libtool": script.replace("-DPIC", "-DPIC -O0")}, *UNIT)


@pytest.mark.parametrize(
    ("program", "extra"), [("gcc", "-O0"), ("as", "--defsym extra=1")], ids=["compiler", "assembler"]
)
def test_program_replaced_under_the_same_name(
    project: Project, tmp_path: Path, program: str, extra: str
) -> None:
    def install(arguments: str) -> None:
        (tmp_path / program).write_text(f'#!/bin/sh\nexec {shutil.which(program)} "$@" {arguments}\n')
        (tmp_path / program).chmod(0o755)

    project.env["PATH"] = f"{tmp_path}:/usr/bin:/bin"
    install("")
    project.build({}, *UNIT)
    install(extra)
    check_not_stale(project, objects(project), {}, *UNIT)


def test_another_toolchain(project: Project) -> None:
    project.build({}, *UNIT)
    project.toolchain = "upgraded"
    assert project.build({}, *UNIT) == 0


def test_header_of_the_host_changes(project: Project, tmp_path: Path) -> None:
    edits = {**unit("SITE", "#include <site.h>"), RULES: f"CPPFLAGS = -isystem {tmp_path}/site\n"}
    (tmp_path / "site").mkdir()
    (tmp_path / "site/site.h").write_text("#define SITE 1\n")
    project.build(edits, *UNIT)
    assert project.build(edits, *UNIT) == 1
    (tmp_path / "site/site.h").write_text("#define SITE 2\n")
    check_not_stale(project, objects(project), edits, *UNIT)


def test_fortran_module(project: Project) -> None:
    need("gfortran")

    def edits(value: int) -> Edits:
        return {
            RULES: "user.o: m.o\n%.o: %.F90\n\tgfortran -MT $@ -MD -MP -MF $@.d -c -o $@ $<\n",
            "src/sub/m.F90": f"module m\ninteger, parameter :: v = {value}\nend module\n",
            "src/sub/user.F90": "integer function f()\nuse m\nf = v\nend function\n",
        }

    project.build(edits(1), "-C", "sub", "user.o")
    check_not_stale(project, objects(project), edits(2), "-C", "sub", "user.o")
