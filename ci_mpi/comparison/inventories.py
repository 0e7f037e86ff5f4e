"""What a green build has lost against another green build."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from typing import TypeVar

from msgspec.structs import replace

from ci_mpi.comparison import declarations
from ci_mpi.comparison.differences import PRESENT, Difference, Topic
from ci_mpi.matrix import versions
from ci_mpi.results.inventory import Abi, Answers, Features, Library, part_name
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store

P = TypeVar("P", Features, Abi, Answers)
_VERSION = re.compile(r"\d+(?:[._]\d+)+(?:[-._]?(?:rc|alpha|beta|a|b)\d*)?|\d{12}-[0-9a-f]{7,}")
_LIBRARY = re.compile(r"(?:lib\w*/)(?:[\w-]+-linux-\w+/)?lib[^/]*\.(?:so|a|dylib)$")


class Inventories:
    """Compares parts. Equal parts are never opened, and each two unequal ones only once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._done: dict[tuple[object, ...], list[Difference]] = {}

    def differences(self, baseline: Record, candidate: Record) -> list[Difference]:
        early = tuple(versions.is_prerelease(record.axes.version) for record in (baseline, candidate))
        libraries = [record.inventory.get(part_name(Abi)) for record in (baseline, candidate)]
        abis = cache(lambda: (self._store.part(baseline, Abi), self._store.part(candidate, Abi)))
        features = partial(_features, is_absorbed=lambda file: _is_absorbed(file, *abis()))
        return [
            *self._compare(Features, features, baseline, candidate, *libraries),
            *self._compare(Abi, partial(_abi, prerelease=early), baseline, candidate, early),
            *self._compare(Answers, _answers, baseline, candidate),
        ]

    def _compare(
        self,
        kind: type[P],
        how: Callable[[P, P], Iterator[Difference]],
        old: Record,
        new: Record,
        *given: object,
    ) -> list[Difference]:
        digests: list[str | None] = [record.inventory.get(part_name(kind)) for record in (old, new)]
        if digests[0] == digests[1]:
            return []
        key: tuple[object, ...] = (*digests, *given)
        if key not in self._done:
            self._done[key] = list(how(self._store.part(old, kind), self._store.part(new, kind)))
        return self._done[key]


def _versionless(text: str) -> str:
    return _VERSION.sub("#", text)


def _lost(old: Collection[str], new: Collection[str]) -> list[str]:
    """What is gone, and was not just renamed for the new version."""
    renamed = {_versionless(name) for name in set(new) - set(old)}
    return sorted(name for name in set(old) - set(new) if _versionless(name) not in renamed)


def _component(file: str) -> str:
    """mca_btl_tcp.so is the component btl:tcp, whether it is a plug-in or built into a library."""
    stem = posixpath.basename(file).removesuffix(".so")
    return ":".join(stem.split("_", 2)[1:]) if stem.startswith("mca_") else stem


def _is_absorbed(file: str, old: Abi, new: Abi) -> bool:
    """Whether a library or plug-in that is gone was only a way of packing code that no program links with."""
    if not (gone := old.libraries.get(file)) or (gone.public and _LIBRARY.match(file)):
        return False
    if _LIBRARY.match(file) and any(gone.soname in library.needs for library in old.libraries.values()):
        return True
    own = {*gone.public, *gone.internal}
    # What several plug-ins export, such as their entry point, says nothing of this one.
    own -= {
        s for path, other in old.libraries.items() if path != file for s in (*other.public, *other.internal)
    }
    return bool(own) and own <= {
        s for other in new.libraries.values() for s in (*other.public, *other.internal)
    }


def _features(old: Features, new: Features, is_absorbed: Callable[[str], bool]) -> Iterator[Difference]:
    yield from _listed("component", old.components, new.components)
    if old.bindings is not None and new.bindings is not None:
        yield from _listed("binding", old.bindings, new.bindings)
    if old.capabilities is not None and new.capabilities is not None:
        yield from _listed("capability", old.capabilities, new.capabilities)
    # Where the recipe's list of components speaks for a directory, its files don't.
    listed = {*old.components, *new.components}
    asked = {posixpath.dirname(f) for f in old.files if f.endswith(".so") and _component(f) in listed}
    for file in _lost(old.files, new.files):
        is_library, is_shared = _LIBRARY.match(file), file.endswith(".so")
        if is_library and not is_absorbed(file):
            yield Difference("library", posixpath.basename(file))
        elif is_shared and not (is_library or posixpath.dirname(file) in asked or is_absorbed(file)):
            yield Difference("component", _component(file), within=file)
        elif not (file.endswith(".la") or (is_shared and _component(file) in listed)):
            yield Difference("file", file)


def _listed(kind: Topic, old: Collection[str], new: Collection[str]) -> Iterator[Difference]:
    yield from (Difference(kind, name) for name in _lost(old, new))
    yield from (Difference(kind, name, None, PRESENT) for name in _lost(new, old))


def _abi(old: Abi, new: Abi, prerelease: tuple[bool, ...]) -> Iterator[Difference]:
    renamed = {_versionless(path): library for path, library in new.libraries.items()}
    kept: set[str] = set()  # the libraries that old programs will load
    versioned: set[str] = set()
    for path, before in old.libraries.items():
        name = posixpath.basename(path)
        if not (after := new.libraries.get(path) or renamed.get(_versionless(path))):
            continue  # a lost file is told as such
        sonames = [_soname(before), _soname(after)]
        is_reset = new.unversioned_prereleases and any(
            early and soname.endswith(".so.0") for early, soname in zip(prerelease, sonames, strict=True)
        )
        if sonames[0] != sonames[1] and not is_reset:
            yield Difference("soname", before.soname or name, before.soname or "none", after.soname or "none")
        # No program is linked with a plug-in.
        if before.soname == after.soname and not is_reset and _LIBRARY.match(path):
            kept.add(path)
        if before != after:
            found = _symbols(before, _reached(after, new), name, _opaque_objects(old))
            yield from (replace(difference, promised=path in kept) for difference in found)
            had = {symbol.partition("@")[0] for symbol in before.public if "@" in symbol}
            versioned |= had & {symbol.partition("@")[0] for symbol in {*after.public} - {*before.public}}
    for name, declared in old.headers.items():
        if name in new.headers and declared.libraries and declared != new.headers[name]:
            found = declarations.changes(declared, new.headers[name], name, versioned)
            yield from (replace(difference, promised=kept >= {*declared.libraries}) for difference in found)


def _reached(library: Library, abi: Abi) -> list[Library]:
    """A symbol that has moved into a library that this one loads is still found."""
    by_soname = {other.soname: other for other in abi.libraries.values()}
    reached = [library]
    for one in reached:
        reached += [by_soname.pop(soname) for soname in one.needs if soname in by_soname]
    return reached


def _opaque_objects(abi: Abi) -> set[str]:
    declared = ((name, h.types[index]) for h in abi.headers.values() for name, index in h.symbols.items())
    return {name for name, found in declared if found.kind == "opaque"}


def _symbols(before: Library, reached: list[Library], within: str, opaque: set[str]) -> Iterator[Difference]:
    exported = {
        s: (s, library) for library in reversed(reached) for s in (*library.internal, *library.public)
    }
    # A program that asks for no version gets one.
    exported = {symbol.partition("@")[0]: found for symbol, found in exported.items()} | exported
    yield from (Difference("symbol", s, within=within) for s in before.public if s not in exported)
    yield from (Difference("internal-symbol", s, within=within) for s in before.internal if s not in exported)
    public = {symbol for library in reached if library.objects is not None for symbol in library.public}
    for symbol in before.public if before.objects is not None else ():
        now, library = exported.get(symbol, ("", before))
        was, shape = _shape(before, symbol), _shape(library, now)
        # A program holds its own copy of an object. If it never looks inside, the copy may be too large.
        has_room = symbol in opaque and was[0] == shape[0] and was[1] > shape[1]
        if now in public and was != shape and not has_room:
            worded = (f"{kind} of {size} bytes" if size else kind for kind, size in (was, shape))
            yield Difference("object", symbol, next(worded), next(worded), within)


def _shape(library: Library, symbol: str) -> tuple[str, int]:
    if not library.objects or symbol not in library.objects:
        return "a function", 0
    return "thread-local data" if symbol in library.thread_local else "data", library.objects[symbol]


def _soname(library: Library) -> str:
    stem, dot_so, number = (library.soname or "").partition(".so")
    return _versionless(stem) + dot_so + number


def _answers(old: Answers, new: Answers) -> Iterator[Difference]:
    for name in sorted(old.configure):
        before, after = old.configure[name], new.configure.get(name)
        if after is None or (before != after and _versionless(before) != _versionless(after)):
            yield Difference("answer", name, before, after)
