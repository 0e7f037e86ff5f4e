"""Looking over an installed tree and its configure run."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import translate
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from ci_mpi import disk
from ci_mpi.inspection import elf
from ci_mpi.inspection.headers import Headers, Probe
from ci_mpi.inspection.public import Public
from ci_mpi.recipes.recipe import Recipe
from ci_mpi.results.inventory import Abi, Answers, Declarations, Library
from ci_mpi.secrecy import masked

_SHARED = re.compile(r"(.*\.so)(\.\d+)*$")
_FORTRAN_SYMBOL = re.compile(r"(?!.*_f08)[a-z][a-z\d_]*_")
_CACHED = re.compile(r"^(\w+_cv_\w+)=(.*)$|^#define (\w+) (.*)$", re.M)
# What differs between any two builds, or only repeats the command line.
_NO_ANSWER = re.compile(
    r"_cv_env_|VERSION|GREEK|RELEASE|REPO_REV|IDENT|DATE|_HOST$|_USER$|^PACKAGE|_CLI$|CONFIGURE_ARGS|TARBALL"
)


def _any_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs)))


class Inventory:
    def __init__(self, prefix: Path | None, recipe: Recipe, *, shared: bool) -> None:
        """`shared`: other software is installed in the prefix too."""
        self._prefix, self._recipe = prefix, recipe
        owned = _any_of(f"{glob}*" for glob in (recipe.owns if shared else ()))
        self._entries = {name: e for name, e in (disk.entries(prefix) if prefix else ()) if owned.match(name)}
        self.is_readable = prefix is not None
        self.public = Public(recipe.public_symbols)

    def _read(self, name: str) -> bytes:
        return disk.read_inside(self._prefix, name, 1 << 30) if self._prefix else b""

    def _dynamic(self, names: Iterable[str]) -> dict[str, elf.Dynamic]:
        plain = [name for name in names if self._entries[name].is_file(follow_symlinks=False)]
        read = ((name, elf.read(self._read(name))) for name in plain)
        return {name: dynamic for name, dynamic in read if dynamic}

    @cached_property
    def _libraries(self) -> dict[str, elf.Dynamic]:
        return self._dynamic(filter(_SHARED.match, self._entries))

    def exports(self) -> set[str]:
        """All that the installed libraries and programs offer to a plug-in that they load."""
        programs = self._dynamic(name for name in self._entries if re.match(r"s?bin/|libexec/", name))
        return {
            symbol.partition("@")[0]
            for found in (self._libraries | programs).values()
            for symbol in found.exports
        }

    @cached_property
    def files(self) -> tuple[str, ...]:
        printable = (name.encode(errors="replace").decode() for name in self._entries)
        return tuple(sorted({_SHARED.sub(r"\1", name) for name in printable}))

    @cached_property
    def headers(self) -> Headers:
        return Headers(self.files, self._read)

    def probes(self) -> Iterator[Probe]:
        symbols = {symbol for library in self._offered.values() for symbol in _unversioned(library)}
        return self.headers.probes(self._recipe.public_headers, self.public, symbols)

    @cached_property
    def _offered(self) -> dict[str, Library]:
        is_public, libraries = self.public.has_symbol, {}
        for name, found in self._libraries.items():
            public = {s for s in found.exports if is_public(s.partition("@")[0])} - found.instances
            public -= self.headers.undeclared(public)
            libraries[_SHARED.sub(r"\1", name.encode(errors="replace").decode())] = Library(
                found.soname,
                found.needs,
                tuple(sorted(public)),
                tuple(symbol for symbol in found.exports if symbol not in public),
                {symbol: size for symbol, size in found.objects.items() if symbol in public},
                tuple(sorted(found.thread_local & public)),
            )
        return libraries

    def abi(self, headers: Mapping[str, Declarations]) -> Abi:
        """Headers belong to the library with most of their functions, and Fortran's also to its binding's."""
        exported = {path: _unversioned(library) for path, library in sorted(self._offered.items())}

        def holder(wanted: set[str], by_share: bool) -> list[str]:
            """The library that best matches `wanted`. With `by_share`, its other symbols count against it."""
            fits = {
                path: len(wanted & symbols) / (len(wanted | symbols) if by_share else 1)
                for path, symbols in exported.items()
                if wanted & symbols
            }
            return [max(fits, key=fits.__getitem__)] if fits else []

        holders = {name: holder(set(found.symbols), by_share=True) for name, found in headers.items()}
        main = next(filter(None, holders.values()), [])
        fortran = {s for symbols in exported.values() for s in symbols if _FORTRAN_SYMBOL.fullmatch(s)}
        binding = holder(fortran, by_share=False)
        owned = {
            n: replace(found, libraries=tuple(holders[n] or main + binding)) for n, found in headers.items()
        }
        return Abi(self._offered, bool(self._recipe.unversioned_prereleases), owned)


def _unversioned(library: Library) -> set[str]:
    return {symbol.partition("@")[0] for symbol in library.public}


def answers(work: Path, paths: Mapping[str, str], secrets: Sequence[str]) -> Answers:
    """What the top configure script or CMake found out."""
    text = disk.read_inside(work, "build/config.log", 256 << 20).rpartition(b"## Cache variables. ##")[2]
    pairs = [
        (a or c, b or d) for a, b, c, d in _CACHED.findall(masked(text, secrets).decode(errors="replace"))
    ]
    cmake = disk.read_inside(work, "build/CMakeCache.txt").decode(errors="replace")
    pairs += re.findall(r"^(?!CMAKE_)(\w+):(?:BOOL|INTERNAL)=(.{0,20})$", cmake, re.M)
    found = {}
    for name, value in pairs:
        if not _NO_ANSWER.search(name):
            for variable, path in sorted(paths.items(), key=lambda item: -len(item[1])):
                value = value.replace(path, f"${variable}")
            found[name] = value[:200]
    return Answers(found)
