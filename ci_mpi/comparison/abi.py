"""What has changed in an install's libraries for the programs that were linked with the old ones."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from ci_mpi.comparison import declarations
from ci_mpi.comparison.differences import Difference
from ci_mpi.results.inventory import Abi, Library

_VERSION = re.compile(r"\d+(?:[._]\d+)+(?:[-._]?(?:rc|alpha|beta|a|b)\d*)?|\d{12}-[0-9a-f]{7,}")
LIBRARY = re.compile(r"(?:lib\w*/)(?:[\w-]+-linux-\w+/)?lib[^/]*\.(?:so|a|dylib)$")


def versionless(text: str) -> str:
    return _VERSION.sub("#", text)


def changes(old: Abi, new: Abi, prerelease: tuple[bool, ...]) -> Iterator[Difference]:
    renamed = {versionless(path): library for path, library in new.libraries.items()}
    kept: set[str] = set()  # the libraries that old programs will load
    versioned: set[str] = set()
    for path, before in old.libraries.items():
        name = posixpath.basename(path)
        if not (after := new.libraries.get(path) or renamed.get(versionless(path))):
            continue  # inventories.py reports it as a lost file
        sonames = [_soname(before), _soname(after)]
        is_reset = new.unversioned_prereleases and any(
            early and soname.endswith(".so.0") for early, soname in zip(prerelease, sonames, strict=True)
        )
        if sonames[0] != sonames[1] and not is_reset:
            yield Difference("soname", before.soname or name, before.soname or "none", after.soname or "none")
        # No program is linked with a plug-in.
        if before.soname == after.soname and not is_reset and LIBRARY.match(path):
            kept.add(path)
        if before != after:
            found = _symbols(_without_leaks(before, path, old), _reached(after, new), name, _room(old))
            yield from (replace(difference, promised=path in kept) for difference in found)
            had = {symbol.partition("@")[0] for symbol in before.public if "@" in symbol}
            versioned |= had & {symbol.partition("@")[0] for symbol in {*after.public} - {*before.public}}
    for name, declared in old.headers.items():
        if name in new.headers and declared.libraries and declared != new.headers[name]:
            found = declarations.changes(declared, new.headers[name], name, versioned)
            yield from (replace(difference, promised=kept >= {*declared.libraries}) for difference in found)


def _without_leaks(library: Library, path: str, abi: Abi) -> Library:
    """The library, with symbols made internal that only another library's headers declare."""
    own = {s for declared in abi.headers.values() if path in declared.libraries for s in declared.symbols}
    every = {symbol for declared in abi.headers.values() for symbol in declared.symbols}
    leaks = (every - own).intersection(library.public) if own else set()
    public = tuple(symbol for symbol in library.public if symbol not in leaks)
    return replace(library, public=public, internal=(*library.internal, *sorted(leaks)))


def _reached(library: Library, abi: Abi) -> list[Library]:
    """The library and all that it loads. A symbol that has moved to one of those is still found."""
    by_soname = {other.soname: other for other in abi.libraries.values()}
    reached = [library]
    for one in reached:
        reached += [by_soname.pop(soname) for soname in one.needs if soname in by_soname]
    return reached


def _room(abi: Abi) -> dict[str, int]:
    """The bytes that an old program reserves for each opaque object and each Fortran common block."""
    room: dict[str, int] = {}
    sizes = {
        name: size for library in abi.libraries.values() for name, size in (library.objects or {}).items()
    }
    for declared in abi.headers.values():
        # A program never looks inside an opaque object, so one that shrinks does no harm.
        opaque = (name for name, index in declared.symbols.items() if declared.types[index].kind == "opaque")
        room |= {name: sizes.get(name, 0) for name in opaque}
        for name in (name for name in declared.named if name.startswith("/")):
            room |= {
                name.strip("/") + end: declared.types[declared.named[name]].size for end in ("", "_", "__")
            }
    return room


def _symbols(
    before: Library, reached: list[Library], within: str, room: dict[str, int]
) -> Iterator[Difference]:
    exported = {
        s: (s, library) for library in reversed(reached) for s in (*library.internal, *library.public)
    }
    # A program that asks for an unversioned symbol is given a versioned one of that name.
    exported = {symbol.partition("@")[0]: found for symbol, found in exported.items()} | exported
    yield from (Difference("symbol", s, within=within) for s in before.public if s not in exported)
    yield from (Difference("internal-symbol", s, within=within) for s in before.internal if s not in exported)
    public = {symbol for library in reached if library.objects is not None for symbol in library.public}
    for symbol in before.public if before.objects is not None else ():
        now, library = exported.get(symbol, ("", before))
        was, shape = _shape(before, symbol), _shape(library, now)
        has_room = was[0] == shape[0] and shape[1] <= room.get(symbol, -1)
        if now in public and was != shape and not has_room:
            worded = (f"{kind} of {size} bytes" if size else kind for kind, size in (was, shape))
            yield Difference("object", symbol, next(worded), next(worded), within)


def _shape(library: Library, symbol: str) -> tuple[str, int]:
    if not library.objects or symbol not in library.objects:
        return "a function", 0
    return "thread-local data" if symbol in library.thread_local else "data", library.objects[symbol]


def _soname(library: Library) -> str:
    stem, dot_so, number = (library.soname or "").partition(".so")
    return versionless(stem) + dot_so + number


def is_absorbed(file: str, old: Abi, new: Abi) -> bool:
    """Whether a library or plug-in that is gone was private, and its code now lives in another file."""
    if not (gone := old.libraries.get(file)) or (gone.public and LIBRARY.match(file)):
        return False
    if LIBRARY.match(file) and any(gone.soname in library.needs for library in old.libraries.values()):
        return True
    own = {*gone.public, *gone.internal}
    # What several plug-ins export, such as their entry point, says nothing of this one.
    own -= {
        s for path, other in old.libraries.items() if path != file for s in (*other.public, *other.internal)
    }
    return bool(own) and own <= {
        s for other in new.libraries.values() for s in (*other.public, *other.internal)
    }
