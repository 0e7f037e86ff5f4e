"""Seeded changes to a small library and its headers, each labelled by whether it breaks old programs."""

import shutil
import subprocess
import sys
from dataclasses import dataclass

from ci_mpi.workflows.compare import compare
from ci_mpi.workflows.project import Project

FILES = {
    "lib.h": """\
#ifndef LIB_H
#define LIB_H 1
#define MPI_VERSION 3
#define MPI_RELEASE_DATE "2026.01"
#define MPI_HAVE_LONG_DOUBLE 1
#define MPI_ANY_SOURCE (-2)
#define MPI_MAX_NAME 128
#define MPI_MAX_LIBRARY_VERSION_STRING 256
#define MPI_ERR_LASTCODE 92
#define MPI_TICK 0.5
#define MPI_KEY_RANK "mpi.rank"
#define MPI_IN_PLACE ((void *) 1)
#define PRIVATE_LIMIT 4
typedef int MPI_Datatype;
#define MPI_DATATYPE_NULL ((MPI_Datatype) 0x0c000000)
#define MPI_REAL2 MPI_DATATYPE_NULL
#define MPI_INT ((MPI_Datatype) 0x4c000405)
typedef struct comm *MPI_Comm;
extern struct comm MPI_world, MPI_self;
#define MPI_COMM_WORLD (&MPI_world)
typedef long MPI_Aint;
typedef enum { LEVEL_SINGLE, LEVEL_FUNNELED, LEVEL_MULTIPLE, LEVEL_KIND_COUNT } level;
struct extent { MPI_Aint lower; int length; };
typedef struct status { int source; int tag; long count; short error; } MPI_Status;
typedef struct { unsigned ready : 1, kind : 3; int reserved; } MPI_Flags;
typedef union { long whole; double real; } MPI_Value;
typedef void MPI_Handler(MPI_Comm *comm, int *code);
extern int MPI_table[4];
extern int MPI_debug;
int MPI_Init(level wanted);
int MPI_Send(void *data, int count, MPI_Datatype type, MPI_Comm comm);
int MPI_Wait(MPI_Status *status, MPI_Flags *flags, MPI_Value *value);
int MPI_Extent(struct extent *extent, int *size);
int MPI_Set_handler(MPI_Handler *handler);
double MPI_Wtime(void);
#endif
""",
    "lib.c": """\
#include "lib.h"
struct comm { char inside[64]; } MPI_world = {{1}}, MPI_self = {{2}};
int MPI_table[4] = {1};
int MPI_debug = 1;
int helper(void) { return 0; }
int MPI_Init(level wanted) { return 0; }
int MPI_Send(void *data, int count, MPI_Datatype type, MPI_Comm comm) { return 0; }
int MPI_Wait(MPI_Status *status, MPI_Flags *flags, MPI_Value *value) { return 0; }
int MPI_Extent(struct extent *extent, int *size) { return 0; }
int MPI_Set_handler(MPI_Handler *handler) { return 0; }
double MPI_Wtime(void) { return 0; }
""",
    "libf.h": """\
      integer MPI_SUM, MPI_MAX_STRING, MPI_BOTTOM, MPI_IGNORE(5)
      parameter (MPI_SUM=3)
      parameter (MPI_MAX_STRING=128)
      common /mpipriv/ MPI_BOTTOM, MPI_IGNORE
""",
}
RECIPE = """\
make: cc -shared -fPIC -Wl,-soname,libseed.so.1 -o libseed.so.1 "$SRC/lib.c"
install: mkdir -p "$PREFIX/lib" "$PREFIX/include" && cp libseed.so.1 "$PREFIX/lib" && cp "$SRC"/*.h "$PREFIX/include"
public_symbols: MPI_*
"""


@dataclass(frozen=True)
class Change:
    name: str
    breaks: str | None  # the name that the report must give
    old: str = ""  # replaced wherever it stands
    new: str = ""

    def write(self, directory):
        assert any(self.old in text for text in FILES.values()), self.name
        directory.mkdir()
        for name, text in FILES.items():
            (directory / name).write_text(text.replace(self.old, self.new))


CHANGES = [
    Change("a macro's value", "MPI_ANY_SOURCE", "(-2)", "(-1)"),
    Change("a buffer's length", "MPI_MAX_NAME", "NAME 128", "NAME 256"),
    Change("a length with VERSION in its name", "MPI_MAX_LIBRARY_VERSION_STRING", "STRING 256", "STRING 512"),
    Change("an integer handle", "MPI_INT", "0x4c000405", "0x4c000406"),
    Change("a handle that points elsewhere", "MPI_COMM_WORLD", "(&MPI_world)", "(&MPI_self)"),
    Change("a sentinel address", "MPI_IN_PLACE", "(void *) 1", "(void *) -1"),
    Change("a floating-point constant", "MPI_TICK", "0.5", "0.25"),
    Change("a key's string", "MPI_KEY_RANK", "mpi.rank", "mpi.rnk"),
    Change("an enumerator put in between", "LEVEL_MULTIPLE", "FUNNELED,", "FUNNELED, LEVEL_SERIALIZED,"),
    Change("a struct grows", "status", "short error;", "short error; char more[32];"),
    Change("two members swap", "status", "int source; int tag;", "int tag; int source;"),
    Change("a member becomes a float", "status", "long count;", "double count;"),
    Change("a struct is packed", "status", "short error; }", "short error; } __attribute__((packed))"),
    Change("a bit field widens", "MPI_Flags", "ready : 1", "ready : 2"),
    Change("a union grows", "MPI_Value", "double real;", "double real; char text[24];"),
    Change("a struct with no public name", "extent", "int length;", "long length;"),
    Change("a typedef narrows", "MPI_Aint", "typedef long MPI_Aint", "typedef int MPI_Aint"),
    Change("a parameter widens", "MPI_Send", "int count,", "long count,"),
    Change("a parameter is added", "MPI_Init", "level wanted", "level wanted, int *provided"),
    Change("parameters swap", "MPI_Send", "void *data, int count", "int count, void *data"),
    Change("an output widens", "MPI_Extent", "int *size", "long *size"),
    Change("a result becomes a float", "MPI_Wtime", "double MPI_Wtime", "float MPI_Wtime"),
    Change("a callback's parameter", "MPI_Handler", "int *code", "int code"),
    Change("a function is renamed", "MPI_Wtime", "MPI_Wtime", "MPI_Clock"),
    Change("an exported array grows", "MPI_table", "MPI_table[4]", "MPI_table[8]"),
    Change("an opaque object grows", "MPI_world", "inside[64]", "inside[128]"),
    Change("a variable becomes thread-local", "MPI_debug", "int MPI_debug", "__thread int MPI_debug"),
    Change("a variable becomes a float", "MPI_debug", "int MPI_debug", "float MPI_debug"),
    Change("a Fortran parameter", "MPI_SUM", "MPI_SUM=3", "MPI_SUM=4"),
    Change("a common block grows", "/mpipriv/", "MPI_IGNORE(5)", "MPI_IGNORE(6)"),
    Change("a common block is reordered", "/mpipriv/", "/ MPI_BOTTOM, MPI_IGNORE", "/ MPI_IGNORE, MPI_BOTTOM"),
    Change("a comment", None, "typedef long", "/* addresses */\ntypedef long"),
    Change("the version", None, "MPI_VERSION 3", "MPI_VERSION 4"),
    Change("the release date", None, "2026.01", "2027.02"),
    Change("a build switch", None, "LONG_DOUBLE 1", "LONG_DOUBLE 0"),
    Change("the last error code", None, "LASTCODE 92", "LASTCODE 96"),
    Change("a private macro", None, "PRIVATE_LIMIT 4", "PRIVATE_LIMIT 8"),
    Change("a new macro", None, "#define MPI_TICK", "#define MPI_NEW 7\n#define MPI_TICK"),
    Change("a null handle gets a value", None, "REAL2 MPI_DATATYPE_NULL", "REAL2 ((MPI_Datatype) 0x4c000226)"),
    Change("a value is spelled otherwise", None, "NAME 128", "NAME (1 << 7)"),
    Change("a macro becomes an enumerator", None, "#define MPI_ANY_SOURCE (-2)", "enum { MPI_ANY_SOURCE = -2 };"),
    Change("an enumerator before the end marker", None, "MULTIPLE,", "MULTIPLE, LEVEL_NEW,"),
    Change("a new function", None, "int helper(void)", "int MPI_New(void) { return 0; }\nint helper(void)"),
    Change("a private function is renamed", None, "helper", "assistant"),
    Change("a parameter is renamed", None, "void *data", "void *buffer"),
    Change("a parameter becomes const", None, "void *data", "const void *data"),
    Change("an equal typedef", None, "int count,", "MPI_Datatype count,"),
    Change("a struct's tag is renamed", None, "struct status", "struct mpi_status"),
    Change("a member is renamed", None, "long count;", "long bytes;"),
    Change("a member in padding", None, "short error;", "short error; short cancelled;"),
    Change("a reserved member is used", None, "int reserved;", "float weight;"),
    Change("a union gets a small member", None, "double real;", "double real; int small;"),
    Change("an opaque object shrinks", None, "inside[64]", "inside[32]"),
    Change("a function becomes weak", None, "double MPI_Wtime(void) {", "__attribute__((weak)) double MPI_Wtime(void) {"),
    Change("a Fortran length shrinks", None, "STRING=128", "STRING=127"),
]  # fmt: skip


def judged(root, changes, env=None):
    """Builds the baseline as 1.0 and each change as a series of its own, and gives each one's comparison."""
    versions = [f"1.{number}" for number in range(len(changes) + 1)]
    for version, change in zip(versions, [Change("the baseline", None), *changes], strict=True):
        change.write(root / version)
        shutil.make_archive(root / version, "tar", root, version)
    (root / "seed.yaml").write_text(RECIPE)
    entry = f"{{recipe: ./seed.yaml, source: './{{version}}.tar', versions: {versions}}}"
    (root / "matrix.yaml").write_text(f"mpi: {{seed: {entry}}}\n")
    subprocess.run(
        [sys.executable, "-m", "ci_mpi", "run"], cwd=root, env=env, check=True, capture_output=True
    )
    project = Project(root / "matrix.yaml", root / "ci-mpi-results")
    return [compare(project, "seed@1.0", f"seed@{version}") for version in versions[1:]]


def is_right(change, comparison):
    kinds = [found.kind for found in comparison.changes]
    names = {difference.name for found in comparison.changes for difference in found.differences}
    if not change.breaks:
        return comparison.verdict == "go"
    return comparison.verdict == "no-go" and kinds == ["abi-break"] and change.breaks in names
