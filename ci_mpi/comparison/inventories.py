"""What a green build has lost against another green build."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar

from ci_mpi.matrix import versions
from ci_mpi.results.inventory import Abi, Answers, Features, Library, part_name
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store

P = TypeVar("P", Features, Abi, Answers)
_VERSION = re.compile(r"\d+(?:[._]\d+)+(?:[-._]?(?:rc|alpha|beta|a|b)\d*)?|\d{12}-[0-9a-f]{7,}")
_LIBRARY = re.compile(r"(?:lib\w*/)(?:[\w-]+-linux-\w+/)?lib[^/]*\.(?:so|a|dylib)$")


@dataclass(frozen=True)
class Difference:
    # A `series` difference is a lost feature or an ABI break within a series, and a note across two.
    weight: Literal["feature", "series-feature", "series-abi", "note"]
    item: str  # a kind and a name, then anything: "symbol MPI_Send of libmpi.so"


class Unreadable(Exception):
    """A part that a record names is missing or damaged."""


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
        digests: list[str | None] = [record.surface.get(part_name(kind)) for record in (old, new)]
        if digests[0] == digests[1]:
            return []
        key: tuple[object, ...] = (*digests, *given)
        if key not in self._done:
            before, after = self._store.part(old, kind), self._store.part(new, kind)
            if before is None or after is None:
                raise Unreadable
            self._done[key] = list(how(before, after))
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
    for kind, before, after in (
        ("component", old.components, new.components),
        ("binding", old.bindings, new.bindings),
    ):
        if before is not None and after is not None:
            yield from (Difference("feature", f"{kind} {name}") for name in _lost(before, after))
            yield from (Difference("note", f"{kind} {name} is new") for name in _lost(after, before))
    for file in _lost(old.files, new.files):
        if _LIBRARY.match(file):
            yield Difference("feature", f"library {posixpath.basename(file)}")
        elif file.endswith(".so"):
            if _component(file) not in (*old.components, *new.components):
                yield Difference("feature", f"component {_component(file)} ({file})")
        elif re.match(r"s?bin/|include/", file) or file.endswith(".mod"):
            yield Difference("series-feature", f"file {file}")
        elif not file.endswith(".la"):
            yield Difference("note", f"file {file} is no longer installed")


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
            yield Difference("series-abi", f"soname {before.soname} became {after.soname}")
        if before.public == after.public and before.internal == after.internal:
            continue
        # A symbol that has moved into a library that this one loads is still found.
        reached = [after, *(by_soname[soname] for soname in after.needs if soname in by_soname)]
        exported = {symbol for library in reached for symbol in (*library.public, *library.internal)}
        exported |= {
            symbol.partition("@")[0] for symbol in exported
        }  # A program that asks for no version gets one.
        yield from (
            Difference("series-abi", f"symbol {s} of {name}") for s in before.public if s not in exported
        )
        gone = (symbol for symbol in before.internal if symbol not in exported)
        yield from (Difference("note", f"internal-symbol {symbol} of {name} is gone") for symbol in gone)


def _soname(library: Library) -> str:
    stem, dot_so, number = (library.soname or "").partition(".so")
    return _versionless(stem) + dot_so + number


def _answers(old: Answers, new: Answers) -> Iterator[Difference]:
    for name in sorted(old.configure):
        before, after = old.configure[name], new.configure.get(name, "unset")
        if before != after and _versionless(before) != _versionless(after):
            yield Difference("note", f"answer {name} was {before}, and is {after}")
