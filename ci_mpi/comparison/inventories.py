"""What a green build has lost against another green build."""

import posixpath
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from itertools import filterfalse

from ci_mpi.comparison import abi
from ci_mpi.comparison.abi import LIBRARY, versionless
from ci_mpi.comparison.differences import PRESENT, Difference, Topic
from ci_mpi.matrix import versions
from ci_mpi.results.inventory import Abi, Answers, Features, part_name
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store


class Inventories:
    """Compares inventory files. Those with equal digests aren't opened, and other pairs are read once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._done: dict[tuple[object, ...], list[Difference]] = {}

    def differences(self, baseline: Record, candidate: Record) -> list[Difference]:
        early = tuple(versions.is_prerelease(record.axes.version) for record in (baseline, candidate))
        libraries = [record.inventory.get(part_name(Abi)) for record in (baseline, candidate)]
        abis = cache(lambda: (self._store.part(baseline, Abi), self._store.part(candidate, Abi)))
        features = partial(_features, is_absorbed=lambda file: abi.is_absorbed(file, *abis()))
        return [
            *self._compare(Features, features, baseline, candidate, *libraries),
            *self._compare(Abi, partial(abi.changes, prerelease=early), baseline, candidate, early),
            *self._compare(Answers, _answers, baseline, candidate),
        ]

    def _compare[P: (Features, Abi, Answers)](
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


def _lost(old: Collection[str], new: Collection[str]) -> list[str]:
    """What is gone, and was not just renamed for the new version."""
    renamed = {versionless(name) for name in set(new) - set(old)}
    return sorted(name for name in set(old) - set(new) if versionless(name) not in renamed)


def _component(file: str) -> str:
    """mca_btl_tcp.so is the component btl:tcp, whether it is a plug-in or built into a library."""
    stem = posixpath.basename(file).removesuffix(".so")
    return ":".join(stem.split("_", 2)[1:]) if stem.startswith("mca_") else stem


def _features(old: Features, new: Features, is_absorbed: Callable[[str], bool]) -> Iterator[Difference]:
    yield from _listed("component", old.components, new.components)
    if old.bindings is not None and new.bindings is not None:
        yield from _listed("binding", old.bindings, new.bindings)
    if old.capabilities is not None and new.capabilities is not None:
        yield from _listed("capability", old.capabilities, new.capabilities)
    # Plug-ins in these directories are compared by the recipe's list of components, and not as files.
    listed = {*old.components, *new.components}
    asked = {posixpath.dirname(f) for f in old.files if f.endswith(".so") and _component(f) in listed}
    for file in _lost(old.files, new.files):
        is_library, is_shared = LIBRARY.match(file), file.endswith(".so")
        if is_library and not is_absorbed(file):
            yield Difference("library", posixpath.basename(file))
        elif is_shared and not (is_library or posixpath.dirname(file) in asked or is_absorbed(file)):
            yield Difference("component", _component(file), within=file)
        elif not (file.endswith(".la") or (is_shared and _component(file) in listed)):
            yield Difference("file", file)


def _listed(kind: Topic, old: Collection[str], new: Collection[str]) -> Iterator[Difference]:
    yield from (Difference(kind, name) for name in _lost(old, new))
    yield from (Difference(kind, name, None, PRESENT) for name in _lost(new, old))


def _answers(old: Answers, new: Answers) -> Iterator[Difference]:
    for name, before in sorted(filterfalse(new.configure.items().__contains__, old.configure.items())):
        after = new.configure.get(name)
        if after is None or versionless(before) != versionless(after):
            yield Difference("answer", name, before, after)
