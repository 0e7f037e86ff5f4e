"""Two cells' speed, measured side by side. Each measurement is one file, so directories merge by copying."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Struct

from ci_mpi import disk
from ci_mpi.matrix.cell import Axes
from ci_mpi.results.outcome import Measurement
from ci_mpi.results.record import FORMAT, Provenance, Record
from ci_mpi.results.store import Store

FOLDER = "speed"
_Values = tuple[Annotated[float, msgspec.Meta(gt=0)], ...]


class Series(Struct, frozen=True, omit_defaults=True):
    """One number, from each launch of each side. The two sides' nth launches ran back to back."""

    name: str
    unit: str
    baseline: _Values
    candidate: _Values
    size: int = 0
    test: str = ""  # the id of the command that prints it; none for the built-in benchmark

    @property
    def label(self) -> str:
        own = Measurement(self.name, 0, self.unit, self.size).label
        return f"{self.test}: {own}" if self.test else own

    @property
    def is_rate(self) -> bool:
        """Whether more is better."""
        return self.unit.endswith("/s")


class Subject(Struct, frozen=True):
    axes: Axes
    site: str
    provenance: Provenance

    def is_of(self, record: Record) -> bool:
        return (self.axes.id, self.site) == (record.id, record.site) and self.provenance.same_subject(record)


class SideBySide(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    run: Annotated[str, msgspec.Meta(pattern=r"^\d{4}(0\d|1[0-2])[0-3]\dT\d{6}[\w.-]*\Z")]
    machine: str
    baseline: Subject
    candidate: Subject
    seconds: float = 0
    series: tuple[Series, ...] = ()
    gaps: tuple[str, ...] = ()  # what wasn't measured, and why

    def is_set_aside(self, history: Sequence[Record]) -> bool:
        """Whether --rebuild has since made either side again."""
        rebuilt = (record for record in history if record.rebuilt and record.built > self.run)
        return any(side.is_of(record) for record in rebuilt for side in (self.baseline, self.candidate))


def save(store: Store, measured: SideBySide) -> None:
    path = store.root / FOLDER / measured.candidate.axes.id / f"{measured.run}.json"
    disk.write_atomically(path, msgspec.json.encode(measured))


def stored(store: Store, candidate: Axes | None = None) -> Iterator[tuple[Path, SideBySide]]:
    """Those of one candidate's cell, or all. Oldest first."""
    root = store.root / FOLDER
    paths = (root / candidate.id).glob("[0-9]*.json") if candidate else root.rglob("[0-9]*.json")
    for path in sorted(paths, key=lambda path: path.name):
        if path.is_file() and (measured := store.read(path, SideBySide)):
            yield path, measured


def between(store: Store, baseline: Record, candidate: Record) -> list[SideBySide]:
    """Every measurement of these two sources and settings since the last --rebuild."""
    every = (measured for _, measured in stored(store, candidate.axes))
    found = [one for one in every if one.candidate.is_of(candidate) and one.baseline.is_of(baseline)]
    sides = (baseline, candidate) if found else ()
    history = [record for side in sides for record in store.history(side.axes, side.site).records]
    return [one for one in found if not one.is_set_aside(history)]
