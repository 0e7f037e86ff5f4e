"""What each night built and what it reported, kept in the results directory.

A failure is new until it has been reported. So a night is recorded only after its report is out.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Struct

from ci_mpi import disk
from ci_mpi.comparison.outcome import Kind, Verdict
from ci_mpi.errors import UsageError
from ci_mpi.matrix.cell import Axes
from ci_mpi.results.outcome import Status
from ci_mpi.results.record import FORMAT, Record, time_of
from ci_mpi.results.store import Store

WHOLE = "1/1"
RunName = Annotated[str, msgspec.Meta(pattern=r"^\d{4}(0\d|1[0-2])[0-3]\dT\d{6}[\w.-]*\Z")]


class Line(NamedTuple):
    """A cell from night to night. In a track, its version changes."""

    axes: Axes  # in a track, with the track's name as its version and its branch
    site: str

    @classmethod
    def of(cls, axes: Axes, track: str | None, site: str) -> Line:
        return cls(msgspec.structs.replace(axes, version=track or axes.version, branch=track), site)


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One cell on one night. It copies what the history page needs, so that its record isn't opened."""

    axes: Axes
    track: str | None = None
    site: str = ""
    run: RunName | None = None  # its record's
    gap: str | None = None  # why it has none
    status: Status | None = None
    key: str | None = None
    reused: bool = False
    built: bool = False  # it got far enough to have an inventory
    flaky: bool = False
    seconds: float = 0
    signatures: tuple[str, ...] = ()
    control: Entry | None = None  # the last good version, rebuilt to rule out the machine
    kinds: tuple[Kind, ...] = ()  # as reported

    @classmethod
    def of(cls, record: Record, track: str | None = None, *, reused: bool = False) -> Entry:
        failures = [f for one in record.failures if one.failure for f in (one.failure, *one.failure.further)]
        return cls(
            axes=record.axes,
            track=track,
            site=record.site,
            run=record.run,
            status=record.status,
            key=record.key,
            reused=reused,
            built=record.status == "passed" or bool(record.inventory),
            flaky=any(one.flaky for one in record.unexpected),
            seconds=round(record.seconds, 2),
            signatures=tuple(dict.fromkeys(failure.signature for failure in failures)),
        )

    @property
    def line(self) -> Line:
        return Line.of(self.axes, self.track, self.site)


class _Sheet(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    run: RunName
    shard: Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,6}/[0-9]{1,6}\Z")]
    entries: tuple[Entry, ...]

    @property
    def time(self) -> datetime:
        return time_of(self.run)


class Part(_Sheet, frozen=True, kw_only=True):
    """What one command built, for `--no-build` to find."""

    places: tuple[str, ...]  # the followed cells that it is responsible for
    finished: bool  # until then, its entries are only what it means to build


class Night(_Sheet, frozen=True, kw_only=True):
    """What one nightly reported."""

    verdict: Verdict | None  # None once pruned down to the entries that baselines need
    merged: tuple[str, ...] = ()  # the parts that it used up


_FOLDERS = {Part: "shards", Night: "nights"}


class Reported(NamedTuple):
    night: Night
    entry: Entry


@dataclass
class Timeline:
    """All that was reported of one cell, oldest first."""

    told: list[Reported] = field(default_factory=list)

    @property
    def real(self) -> list[Reported]:
        """An error, a skip or a gap says nothing about the software."""
        return [one for one in self.told if one.entry.status in ("passed", "failed")]

    @property
    def last_pass(self) -> Reported | None:
        return next((one for one in reversed(self.told) if one.entry.status == "passed"), None)

    def streak(self, signature: str) -> list[Reported]:
        """The nights, up to the last real result, on which it has failed like this without a break."""
        real = self.real
        others = (number for number, one in enumerate(real, 1) if signature not in one.entry.signatures)
        return real[max(others, default=0) :]

    def needed(self) -> list[Reported]:
        """What later nights are compared with, and what dates the present failures."""
        real = self.real
        found = [*self.told[-1:], *real[-1:], *[one for one in real if one.entry.built][-1:]]
        for signature in real[-1].entry.signatures if real else ():
            began = len(real) - len(self.streak(signature))
            found += real[max(0, began - 1) : began + 1]  # the night before keeps an older streak apart
        return [*found, self.last_pass] if self.last_pass else found


def timelines(nights: Iterable[Night], shard: str = WHOLE) -> dict[Line, Timeline]:
    """What a shard reports is still new to the report that merges it."""
    found: dict[Line, Timeline] = {}
    for night in nights:
        for entry in night.entries if night.shard in (WHOLE, shard) else ():
            found.setdefault(entry.line, Timeline()).told.append(Reported(night, entry))
    return found


class Ledger:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._records: dict[tuple[str, str], dict[str, Record]] = {}

    def path(self, sheet: Part | Night) -> Path:
        return self.store.root / _FOLDERS[type(sheet)] / f"{sheet.run}.json"

    def write(self, sheet: Part | Night) -> None:
        try:
            disk.write_atomically(self.path(sheet), msgspec.json.encode(sheet))
        except (PermissionError, NotADirectoryError, FileExistsError) as error:
            raise UsageError(f"cannot write {self.path(sheet)}: {error.strerror}") from None

    def read[S: (Part, Night)](self, kind: type[S]) -> list[S]:
        """Oldest first."""
        paths = sorted(self.store.root.glob(f"{_FOLDERS[kind]}/[0-9]*.json"))
        return [sheet for path in paths if (sheet := self.store.read(path, kind))]

    def record(self, entry: Entry | None) -> Record | None:
        if not (entry and entry.run):
            return None
        if entry.run not in self._records.get(cell := (entry.axes.id, entry.site), {}):
            self._records[cell] = {r.run: r for r in self.store.history(entry.axes, entry.site).records}
        return self._records[cell].get(entry.run)
