"""The conformance suite's C files, joined into one program that compiles on whatever part of MPI there is.

Each definition stands under an #if that asks for every MPI name in it, and for the definitions that it uses.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from threading import Lock

from ci_mpi.recipes.steps import CONFORMANCE, program

# A chapter may use what those before it define.
_CHAPTERS = (
    *("harness", "trials", "point_to_point", "requests", "collectives", "datatypes", "datatypes_special"),
    *("operations", "communicators", "intercollectives", "topologies", "attributes", "one_sided", "files"),
    *("errors", "threads", "environment"),
)
_CASE = re.compile(r"^CASE\((\w+), ([\w ]+)\)", re.M)
_OPTIONAL = re.compile(r"^ *IF_PROVIDED\((.*)\)$", re.M)
_DEFINED = re.compile(r"^(?:#define |static [^(=\n]*?)(\w+)(?:[(;]|\[\w*\]| =)", re.M)
_WORD = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"|(?:\.|->)(?!MPI_)\w+|(\w+)', re.S)
# The handles of an MPI that has no types for them are ints.
_HEAD = '#include "provided.h"\n' + "".join(
    f"#if HAS_{handle}\n#define {name} {handle}\n#else\n#define {name} int\n#endif\n"
    for name, handle in (("COMMUNICATOR", "MPI_Comm"), ("DATATYPE", "MPI_Datatype"), ("OPERATION", "MPI_Op"))
)


@dataclass(frozen=True)
class Source:
    definitions: tuple[str, ...]
    cases: dict[str, frozenset[str]]  # name -> the groups that it is in


_joining = Lock()  # cells are planned in many threads at once, and each would miss the cache


def source(*, device: bool = False) -> Source:
    with _joining:
        return _joined(device)


@cache
def _joined(device: bool) -> Source:
    definitions = [_HEAD]
    cases: dict[str, frozenset[str]] = {}
    conditional: set[str] = set()
    for file in (*_CHAPTERS, *(["device"] if device else []), "main"):
        if file == "main":
            rows = "".join(
                f'#if HAS_case_{c}\n{{"{c}", case_{c}}},\n#else\n{{"{c}"}},\n#endif\n' for c in cases
            )
            definitions.append(
                f"static struct {{ const char *name; void (*body)(void); }} cases[] = {{\n{rows}}};\n"
            )
        for written in re.split(r"\n\n(?=\S)", program(f"{CONFORMANCE}/{file}.c")):
            for text in _forms(written):
                if case := _CASE.search(text):
                    cases[case[1]] = frozenset(case[2].split())
                    text = text.replace(case[0], f"static void case_{case[1]}(void)")
                definitions.append(_guarded(text, conditional))
    return Source(tuple(definitions), cases)


def _forms(text: str) -> Iterator[str]:
    """A case of a collective stands for its blocking, non-blocking, persistent and large-count forms."""
    if "FORM(" not in text:
        yield text
        return
    forms = [("BLOCKING", "{}"), ("NONBLOCKING", "i{}"), ("PERSISTENT", "{}_init"), ("BLOCKING", "{}_c")]
    for macro, spelling in forms:
        count, displacement = ("MPI_Count", "MPI_Aint") if spelling == "{}_c" else ("int", "int")
        form = re.sub(r"\bCOUNT\b", count, text).replace("DISPLACEMENT", displacement)
        for function in re.findall(r"FORM\(MPI_(\w+),", text):
            name = spelling.format(function).capitalize()
            form = form.replace(f"FORM(MPI_{function},", f"{macro}(MPI_{name},")
        # The last two share their algorithms with the first two, so one number of ranks will do.
        groups = "many" if spelling.startswith("{}_") else r"\2"
        yield _CASE.sub("CASE(" + spelling.format(r"\1") + f", {groups})", form)
        if not spelling.startswith("{}_") and " TRIALS(" in text and (case := _CASE.search(text)):
            name = spelling.format(case[1])  # trials.c goes by the suffix
            yield f"CASE({name}_alone, local) {{ use(MPI_COMM_SELF), case_{name}(); }}"


def _guarded(text: str, conditional: set[str]) -> str:
    """`conditional` holds the names so far that may be left out, and gains those of this text."""

    def condition(code: str) -> str:
        words = dict.fromkeys(_WORD.findall(code))
        needed = (w for w in words if w.startswith("MPI_") or w in conditional)
        return "&&".join(f"HAS_{word}" for word in needed if word not in own) or "1"

    own = _DEFINED.findall(text)
    needs = condition(_OPTIONAL.sub("", text))
    text = _OPTIONAL.sub(lambda line: f"#if {condition(line[1])}\n{line[1]}\n#endif", text)
    conditional.update(own if needs != "1" else ())
    marks = "".join(f"#define HAS_{name} 1\n" for name in own)
    return f"#if {needs}\n{marks}{text}\n#endif\n"
