"""Removing old results that no baseline needs."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ci_mpi import disk
from ci_mpi.results import timings
from ci_mpi.results.evidence import keeping
from ci_mpi.results.record import Intent, Manifest, Record
from ci_mpi.results.store import History, Store
from ci_mpi.workflows.nightly.ledger import Entry, Ledger, Line, Night, Part, Reported, Timeline, timelines
from ci_mpi.workflows.nightly.night import FRESH


@dataclass(frozen=True)
class Removal:
    what: str  # such as "result" or "source"
    path: Path
    size: int
    do: Callable[[], object]


def removal(what: str, path: Path) -> Removal:
    size = 0
    for item in [entry for _, entry in disk.entries(path)] if path.is_dir() else [path]:
        with suppress(OSError):
            size += (item.lstat() if isinstance(item, Path) else item.stat(follow_symlinks=False)).st_size
    return Removal(what, path, size, partial(disk.discard, path))


def old_results(store: Store, days: int) -> Iterator[Removal]:
    """What refers to a record goes before the record does, so it is safe to stop anywhere."""
    now, ledger = datetime.now(UTC), Ledger(store)
    days = min(days, 365_000)
    cutoff = f"{now - timedelta(days=days):%Y%m%dT%H%M%S.%f}"  # runs sort by time
    manifests, histories = store.manifests(), store.histories()
    cited: list[Entry] = []
    for part in ledger.read(Part):
        if part.run < cutoff and part.time < now - FRESH:
            yield removal("shard", ledger.path(part))
        else:
            cited += part.entries
    for night, kept in _nights(ledger.read(Night), cutoff, now):
        cited += kept.entries if kept else ()
        if not kept:
            yield removal("night", ledger.path(night))
        elif kept != night:
            yield Removal("part of a night", ledger.path(night), 0, partial(ledger.write, kept))
    yield from _manifests(store, [m for m in manifests if m.run < cutoff], histories)

    runs = {one.run for entry in cited for one in (entry, entry.control) if one and one.run}
    controls = {entry.control.run for entry in cited if entry.control}  # old versions, built out of turn
    runs |= {r.run for r in _baselines(r for h in histories for r in h.records if r.run not in controls)}
    announced = {intent.axes.id for m in manifests if m.run >= cutoff for intent in m.cells}
    staying: dict[str, list[Record]] = {}
    leaving: list[Record] = []
    for history in histories:
        wanted = [record for record in history.records if record.run >= cutoff or record.run in runs]
        if wanted or history.gap or history.axes.id in announced:
            wanted += history.records[-1:]
        keep = {record.run for record in wanted}
        keep |= keeping(history.records, keep)
        for record in history.records:
            (staying.setdefault(record.id, []) if record.run in keep else leaving).append(record)
    yield from _timings(store, staying, cutoff)
    yield from (removal("result", store.directory(record)) for record in leaving)


def _timings(store: Store, staying: dict[str, list[Record]], cutoff: str) -> Iterator[Removal]:
    """An old measurement stays as long as it is evidence: while both of its sides have a result."""
    for path, measured in timings.stored(store):
        sides = [(side, staying.get(side.axes.id, [])) for side in (measured.baseline, measured.candidate)]
        is_evidence = all(
            any(map(side.is_of, records)) and not measured.is_set_aside(records) for side, records in sides
        )
        if measured.run < cutoff and not is_evidence:
            yield removal("timing", path)


def tidy(store: Store, removed: Iterable[Removal]) -> None:
    """Clear what killed runs were writing, and the folders of cells that are gone."""
    for pattern in ("runs", "nights", "shards", "cells/*/*/*/*"):
        for directory in store.root.glob(pattern):
            disk.remove_stale_partials(directory)
    for item in (item for item in removed if item.what in ("result", "timing")):
        with suppress(OSError):  # not empty
            for directory in item.path.parents[:3]:
                directory.rmdir()


def _nights(nights: Sequence[Night], cutoff: str, now: datetime) -> Iterator[tuple[Night, Night | None]]:
    """Each night, and what stays of it."""
    views = (timelines(nights, shard) for shard in {night.shard for night in nights})
    needed = {id(told.entry) for view in views for line in view.values() for told in line.needed()}
    for night in nights:
        entries = tuple(entry for entry in night.entries if id(entry) in needed)
        if night.run >= cutoff or (night.merged and night.time > now - FRESH):
            yield night, night
        else:
            yield night, replace(night, entries=entries, verdict=None, merged=()) if entries else None


def _baselines(stored: Iterable[Record]) -> Iterator[Record]:
    """The records that later comparisons need, reported or not. A branch's snapshots are one cell."""
    lines: dict[Line, list[Record]] = {}
    for record in stored:
        lines.setdefault(Line.of(record.axes, record.axes.branch, record.site), []).append(record)
    for line, records in lines.items():
        by_run = {record.run: record for record in sorted(records, key=lambda record: record.run)}
        unreported = Night(run="", shard="", entries=(), verdict=None)
        timeline = Timeline([Reported(unreported, Entry.of(record)) for record in by_run.values()])
        yield from (by_run[told.entry.run or ""] for told in timeline.needed())
        if not line.axes.branch:  # `release` accepts only clean results
            clean = [r for r in by_run.values() if r.clean and r.source and r.status != "error"]
            yield from _last_of_each(clean, lambda record: record.status)


def _last_of_each(records: Iterable[Record], group: Callable[[Record], Hashable]) -> list[Record]:
    return list({group(record): record for record in records}.values())


def _manifests(store: Store, old: Sequence[Manifest], histories: Sequence[History]) -> Iterator[Removal]:
    """An old manifest keeps only the cells that still lack their result."""
    gaps = {history.axes.id for history in histories if history.gap}
    records = sorted((r for h in histories for r in h.records if r.axes.branch), key=lambda r: r.run)
    moved_on = {record.axes.lineage: record for record in records if record.is_real}

    def is_owed(manifest: Manifest, intent: Intent) -> bool:
        later = moved_on.get(intent.axes.lineage)  # a later snapshot's result makes up for a missing one
        settled = later and later.run > manifest.run and later.id != intent.axes.id
        return intent.axes.id in gaps and not settled

    owed = {(i.axes.id, m.machine, i.elsewhere): id(i) for m in old for i in m.cells if is_owed(m, i)}
    kept = set(owed.values())
    for manifest in old:
        path, cells = (
            store.root / "runs" / f"{manifest.run}.json",
            [i for i in manifest.cells if id(i) in kept],
        )
        if path.parent != store.root / "runs":  # its name came from another machine
            continue
        if not cells:
            yield removal("manifest", path)
        elif len(cells) < len(manifest.cells):
            trimmed = replace(manifest, cells=tuple(cells))
            yield Removal("part of a manifest", path, 0, partial(store.announce, trimmed))
