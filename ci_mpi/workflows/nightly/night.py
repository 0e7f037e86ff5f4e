"""One night: find what is new, build only that, and judge it by what was last reported."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache

from msgspec.structs import replace

from ci_mpi.comparison import verdict
from ci_mpi.comparison.findings import Judge
from ci_mpi.comparison.outcome import Comparison, Kind, Pair, Scope
from ci_mpi.comparison.status import CellStatus, cell_status
from ci_mpi.inputs.download import Downloader
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.selection import Shard
from ci_mpi.recipes.dependencies import with_dependencies
from ci_mpi.results.record import Record, new_run, site_of
from ci_mpi.scheduling.local import Runner
from ci_mpi.workflows.confirmation import Confirmation
from ci_mpi.workflows.nightly.audit import due_for_clean
from ci_mpi.workflows.nightly.baselines import Baselines, news
from ci_mpi.workflows.nightly.ledger import Entry, Ledger, Night, Part
from ci_mpi.workflows.nightly.tracks import TrackResolver, as_it_was, followed, place, place_of
from ci_mpi.workflows.project import Project

FRESH = timedelta(hours=20)  # an older part is last night's, and can't stand in for a lost shard
_CUT_SHORT = "its shard was stopped, or is still running"


@dataclass(frozen=True)
class NightReport:
    night: Night  # for the ledger, once the report is out
    comparison: Comparison
    cells: list[CellStatus]
    warnings: list[str]


class Nightly:
    def __init__(self, project: Project, patterns: Sequence[str], shard: Shard) -> None:
        self._project = project
        self._everything, self._ours = followed(project, patterns), followed(project, patterns, shard)
        self._shard = f"{shard.index}/{shard.count}"
        self.ledger = Ledger(project.store)
        # Read first: of two runs side by side, each then reports a new failure.
        self._nights = self.ledger.read(Night)
        self._baselines = Baselines(self.ledger, self._nights, self._shard)
        self._judge = Judge(project.store, project.expectations)
        ours = set(map(place_of, self._ours))
        everything = followed(project, ()) if patterns else self._everything
        self._scope = Scope([c.id for c in everything if place_of(c) not in ours], shard.name, only_news=True)

    def build(self, runner: Runner) -> NightReport:
        scout = TrackResolver(self._project, None if runner.options.offline else Downloader(runner.stop))
        tonight = scout.tonight(self._ours)
        cells = {cell.id: cell for cell, _ in tonight.cells}
        tracks = {cell.id: track for cell, track in tonight.cells}
        elsewhere = [cell for cell, _ in scout.tonight(self._everything).cells if cell.id not in cells]
        # If this run is killed, an earlier one's results must not stand in for it.
        begun = self._hand_in(
            [Entry(axes=c.axes, track=t, site=site_of(c), gap=_CUT_SHORT) for c, t in tonight.cells],
            finished=False,
        )
        policy = replace(
            runner.options.policy, audited=due_for_clean(list(cells.values()), self._project.store)
        )
        results = {result.record.id: result for result in runner.run(list(cells.values()), elsewhere, policy)}
        tonights = list(results)
        absent = [self._absent(cell, why) for cell, why in tonight.unknown]

        def entries_now() -> list[Entry]:
            return [
                Entry.of(results[i].record, tracks.get(i), reused=results[i].reused) for i in tonights
            ] + absent

        @cache
        def can_be_had(cell_id: str) -> bool:
            return not runner.fetch([controls[cell_id]])

        controls: dict[str, Cell] = {}
        control_of: dict[str, str] = {}
        known = {cell.id: cell for cell in with_dependencies(list(cells.values()))}

        def cell_of(pair: Pair, record: Record) -> Cell | None:
            """The cell that rebuilds a record. None if tonight's cell has the same id and a newer source."""
            if record.id in known:
                return known[record.id] if record.run == results[record.id].record.run else None
            if not record.source:
                return None
            controls.setdefault(record.id, as_it_was(known[pair.axes.id], record))
            control_of[pair.axes.id] = record.id
            return controls[record.id] if can_be_had(record.id) else None

        comparison = Confirmation(runner, results, lambda: self._compare(entries_now()), cell_of).verdict()
        done = {i: Entry.of(results[c].record) for i, c in control_of.items() if c in results}
        entries = [replace(entry, control=done.get(entry.axes.id)) for entry in entries_now()]
        self._hand_in(entries, finished=True)
        self.ledger.path(begun).unlink(missing_ok=True)
        return self._report(entries, comparison)

    def _hand_in(self, entries: Sequence[Entry], *, finished: bool) -> Part:
        places = tuple(map(place_of, self._ours))
        part = Part(
            run=new_run(), shard=self._shard, entries=tuple(entries), places=places, finished=finished
        )
        self.ledger.write(part)
        return part

    def merge(self) -> NightReport:
        """Judge what was built tonight, here or in result directories that were copied here."""
        used = {run for night in self._nights for run in night.merged}
        oldest = datetime.now(UTC) - FRESH
        parts = [part for part in self.ledger.read(Part) if part.run not in used and part.time > oldest]
        count = parts[-1].shard.partition("/")[2] if parts else ""
        parts = [part for part in parts if part.shard.endswith(f"/{count}")]
        parts = [part if part.finished else self._salvaged(part) for part in parts]
        entries = self._newest(parts)
        answered = {name for part in parts for name in part.places}
        missing = [cell for cell in self._ours if place_of(cell) not in answered and not cell.skip]
        why = _why_missing(parts, count)
        entries += [self._absent(cell, why) for cell in missing]
        # Until every shard is in, the parts stay for a later merge.
        is_whole = not missing and not any(entry.gap == _CUT_SHORT for entry in entries)
        merged = tuple(part.run for part in parts) if is_whole else ()
        return self._report(entries, self._compare(entries), merged)

    def _salvaged(self, part: Part) -> Part:
        """What a run finished before it was killed still counts."""
        entries = []
        for entry in part.entries:
            latest = self._project.store.history(entry.axes, entry.site).latest
            entries.append(Entry.of(latest, entry.track) if latest and latest.run > part.run else entry)
        return replace(part, entries=tuple(entries), places=tuple(place(e.axes, e.track) for e in entries))

    def _newest(self, parts: Sequence[Part]) -> list[Entry]:
        """In the matrix's order. Of a shard that ran twice, the later run counts."""
        order = {place_of(cell): number for number, cell in enumerate(self._ours)}
        found: dict[tuple[int, str, str], list[Entry]] = {}
        for part in parts:
            groups: dict[tuple[int, str, str], list[Entry]] = {}
            answered = set(part.places)
            for entry in part.entries:
                name = place(entry.axes, entry.track)
                if name in order or name not in answered:  # what isn't followed is a dependency
                    groups.setdefault((order.get(name, -1), name, entry.site), []).append(entry)
            # A run that found nothing may not have known its machine.
            for number, name, site in groups:
                if site:
                    found.pop((number, name, ""), None)
            found |= groups
        return [entry for key in sorted(found) for entry in found[key]]

    def _compare(self, entries: Sequence[Entry]) -> Comparison:
        self._baselines.read()
        pairs = [self._baselines.pair(entry) for entry in entries]
        found = verdict.compare("tonight", pairs, self._judge, self._scope)
        part = f" This is only {self._scope.shard}." if self._scope.shard else ""
        return dataclasses.replace(found, reason=news(found) + part)

    def _report(
        self, entries: Sequence[Entry], comparison: Comparison, merged: tuple[str, ...] = ()
    ) -> NightReport:
        store, expectations = self._project.store, self._project.expectations
        kinds: dict[Pair, dict[Kind, None]] = {}
        for change in comparison.changes:
            for pair in change.pairs:
                kinds.setdefault(pair, {})[change.kind] = None
        pairs = list(zip(entries, comparison.pairs, strict=True))
        told = tuple(replace(entry, kinds=tuple(kinds.get(pair, ()))) for entry, pair in pairs)
        night = Night(
            run=new_run(), shard=self._shard, entries=told, verdict=comparison.verdict, merged=merged
        )
        cells = [
            cell_status(p.candidate, store, expectations, reused=e.reused) for e, p in pairs if p.candidate
        ]
        return NightReport(
            night, comparison, cells, list(filter(None, map(self._baselines.untold_failure, entries)))
        )

    def _absent(self, cell: Cell, why: str) -> Entry:
        """A followed cell with no result. A host cell is put down to the machine that it last ran on."""
        entry = Entry(axes=cell.axes, track=cell.package.branch, gap=why)
        return replace(entry, site=self._baselines.sites.get(entry.line.axes, ""))


def _why_missing(parts: Sequence[Part], count: str) -> str:
    if not parts:
        return "no shard has left results since the last merge. Copy their results here, or drop --no-build."
    came = {part.shard for part in parts}
    lost = [f"{number}/{count}" for number in range(1, int(count) + 1) if f"{number}/{count}" not in came]
    return f"no results came from shard {', '.join(lost)}" if lost else "none of tonight's shards built it"
