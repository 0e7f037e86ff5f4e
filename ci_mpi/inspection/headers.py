"""Which names an install's headers mention, and the source of a probe that asks the compiler about them."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, cached_property

from ci_mpi.inspection.public import Public

VALUE, DECLARED = "ci_mpi_v_", "ci_mpi_d_"  # how the probe's own names begin
_EVERYTHING = ("*.h", "*.mod")
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*|\\\n", re.S)
_INCLUDE = re.compile(r"""^[ \t]*#?[ \t]*include[ \t]*["'<]([^"'>]+)""", re.M | re.I)
_FORTRAN = re.compile(r"^ +(parameter *\(|common */|include '|integer\b.*::|(end )?interface\b)", re.M | re.I)
# Without parameters, and neither a statement nor something that changes with each compilation.
_MACRO = re.compile(
    r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(?!.*([{};]|__(?:LINE|DATE|TIME|COUNTER)))\S", re.M
)
_TYPEDEF = re.compile(r"\}\s*(\w+)\s*;|\btypedef\b[^;(){]*\b(\w+)\s*;")
_PARAMETER = re.compile(r"(?:::|[(,]) *(\w+) *=(?!=)")


@dataclass(frozen=True)
class Probe:
    """What one program sees: C headers that it includes together, a Fortran header, or a module."""

    name: str
    suffix: str  # of its source
    files: tuple[str, ...]  # as a program names them
    source: str
    words: Collection[str]  # those of the headers' own text. Others are the system's


class Headers:
    def __init__(self, files: Iterable[str], read: Callable[[str], bytes]) -> None:
        """`files` are an install's. Only plain names are taken, since they go into a script."""
        found = (re.fullmatch(r"include/([\w./+-]+)|lib(?:64)?/(\w+\.mod)", file, re.A) for file in files)
        self._paths = {match[1] or match[2]: match[0] for match in found if match}
        self._text = cache(lambda name: read(self._paths[name]).decode(errors="replace"))

    def probes(self, wanted: Sequence[str], public: Public, symbols: Collection[str]) -> Iterator[Probe]:
        """Each of `wanted` is globs for files that go together. `symbols` are the exported public ones."""
        parameters: set[str] = set()
        types: set[str] = set()
        modules = []
        for entry in wanted or [" ".join(_EVERYTHING)]:
            names = [n for glob in entry.split() for n in sorted(self._paths) if fnmatchcase(n, glob)]
            modules += [name for name in names if name.endswith(".mod")]
            texts = [name for name in dict.fromkeys(names) if not name.endswith(".mod")]
            fortran = [name for name in texts if _FORTRAN.search(self._text(name))]
            for name in self._outermost(fortran):
                own = set(filter(public.has_name, _PARAMETER.findall(self._whole([name]).upper())))
                parameters |= own
                yield _fortran(name, f"include '{name}'", own, ())
            if c := [name for name in texts if name not in fortran]:
                text = _COMMENT.sub(" ", self._whole(c))
                types |= set(filter(public.has_name, (a or b for a, b in _TYPEDEF.findall(text))))
                macros = {found[1] for found in _MACRO.finditer(text)}
                yield _c(
                    entry if wanted else "include", c, text, set(filter(public.has_name, macros)), symbols
                )
        # A module is a binary file, so it is asked for the names that the headers have.
        for name in modules:
            yield _fortran(name, f"use {posixpath.basename(name).removesuffix('.mod')}", parameters, types)

    def undeclared(self, symbols: Iterable[str]) -> set[str]:
        """The C++ symbols that lie in one of the headers' namespaces, under a name that no header has."""
        nested = {symbol: parts for symbol in symbols if (parts := _qualified_name(symbol))}
        spaces, words = self._words if nested else (set(), set())
        return {
            symbol for symbol, parts in nested.items() if parts[0] in spaces and not words.issuperset(parts)
        }

    @cached_property
    def _words(self) -> tuple[set[str], set[str]]:
        """The namespaces of all headers, and all their words."""
        text = self._whole([name for name in self._paths if not name.endswith(".mod")])
        return set(re.findall(r"\bnamespace\s+(\w+)", text)), set(re.findall(r"\w+", text))

    def included(self, names: Iterable[str]) -> set[str]:
        """The installed headers that these include, at any depth."""
        found: set[str] = set()
        pending = list(names)
        while pending:
            directory = posixpath.dirname(name := pending.pop())
            for written in _INCLUDE.findall(self._text(name)):
                places = {posixpath.normpath(posixpath.join(directory, written)), written}
                pending += (new := (places & self._paths.keys()) - found)
                found |= new
        return found

    def _outermost(self, names: Sequence[str]) -> list[str]:
        inner = self.included(names)
        return [name for name in names if name not in inner]

    def _whole(self, names: Sequence[str]) -> str:
        return "\n".join(map(self._text, sorted({*names, *self.included(names)})))


def _qualified_name(symbol: str) -> list[str]:
    """MPI, Comm and Send for _ZNK3MPI4Comm4SendEPKv. Each part follows its length."""
    parts, rest = [], re.sub(r"^_ZNK?", "", symbol)
    while rest != symbol and (length := re.match(r"\d+", rest)):
        end = length.end() + int(length[0])
        parts.append(rest[length.end() : end])
        rest = rest[end:]
    return parts


def _c(name: str, files: Sequence[str], text: str, macros: set[str], symbols: Collection[str]) -> Probe:
    words = set(re.findall(r"\w+", text, re.A))
    lines = ['#include "headers.h"']
    # The comma turns a string or a function into a pointer.
    lines += [f"#ifdef {m}\n__typeof__((0, {m})) {VALUE}{m} = {m};\n#endif" for m in sorted(macros)]
    lines += [f"typedef __typeof__({s}) {DECLARED}{s};" for s in sorted(words.intersection(symbols) - macros)]
    return Probe(name, "c", tuple(files), "\n".join(lines), words)


def _fortran(name: str, access: str, parameters: Iterable[str], types: Iterable[str]) -> Probe:
    lines = ["module probe", access]
    # A handle of mpi_f08 is a type that holds one integer.
    lines += [f"integer :: {VALUE}{p} = transfer({p}, 0)" for p in sorted(parameters)]
    lines += [f"type({t}) :: {DECLARED}{t}" for t in sorted(types)]
    # gfortran describes a common block's members only in a procedure.
    lines += ["end module", "subroutine blocks", access, "end subroutine"]
    return Probe(name, "f90", (name,), "\n".join(lines), ())
