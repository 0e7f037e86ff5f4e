"""What a green build has lost against another green build."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import TypeVar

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
        return [
            *self._compare(Features, _features, baseline, candidate),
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


def _features(old: Features, new: Features) -> Iterator[Difference]:
    yield from _listed("component", old.components, new.components)
    if old.bindings is not None and new.bindings is not None:
        yield from _listed("binding", old.bindings, new.bindings)
    for file in _lost(old.files, new.files):
        if _LIBRARY.match(file):
            yield Difference("library", posixpath.basename(file))
        elif file.endswith(".so"):
            if _component(file) not in (*old.components, *new.components):
                yield Difference("component", _component(file), within=file)
        elif not file.endswith(".la"):
            yield Difference("file", file)


def _listed(kind: Topic, old: Collection[str], new: Collection[str]) -> Iterator[Difference]:
    yield from (Difference(kind, name) for name in _lost(old, new))
    yield from (Difference(kind, name, None, PRESENT) for name in _lost(new, old))


def _abi(old: Abi, new: Abi, prerelease: tuple[bool, ...]) -> Iterator[Difference]:
    renamed = {_versionless(path): library for path, library in new.libraries.items()}
    by_soname = {library.soname: library for library in new.libraries.values()}
    for path, before in old.libraries.items():
        name = posixpath.basename(path)
        if not (after := new.libraries.get(path) or renamed.get(_versionless(path))):
            continue  # a lost file is told as such
        sonames = [_soname(before), _soname(after)]
        reset = [
            early and soname.endswith(".so.0") for early, soname in zip(prerelease, sonames, strict=True)
        ]
        if sonames[0] != sonames[1] and not (new.unversioned_prereleases and any(reset)):
            yield Difference("soname", before.soname or name, before.soname or "none", after.soname or "none")
        if before.public == after.public and before.internal == after.internal:
            continue
        # A symbol that has moved into a library that this one loads is still found.
        reached = [after, *(by_soname[soname] for soname in after.needs if soname in by_soname)]
        exported = {symbol for library in reached for symbol in (*library.public, *library.internal)}
        exported |= {
            symbol.partition("@")[0] for symbol in exported
        }  # A program that asks for no version gets one.
        yield from (Difference("symbol", s, within=name) for s in before.public if s not in exported)
        gone = (symbol for symbol in before.internal if symbol not in exported)
        yield from (Difference("internal-symbol", symbol, within=name) for symbol in gone)


def _soname(library: Library) -> str:
    stem, dot_so, number = (library.soname or "").partition(".so")
    return _versionless(stem) + dot_so + number


def _answers(old: Answers, new: Answers) -> Iterator[Difference]:
    for name in sorted(old.configure):
        before, after = old.configure[name], new.configure.get(name)
        if after is None or (before != after and _versionless(before) != _versionless(after)):
            yield Difference("answer", name, before, after)
