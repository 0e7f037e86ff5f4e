"""One night: find what is new, build only that, and judge it by what was last reported."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from msgspec.structs import replace

from ci_mpi.comparison.outcome import Comparison, Kind
from ci_mpi.comparison.status import CellStatus, cell_status
from ci_mpi.inputs.download import Downloader
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.selection import Shard
from ci_mpi.results.record import new_run, this_machine
from ci_mpi.scheduling.local import Runner
from ci_mpi.workflows.nightly.baselines import Case, Judge, untold_failure
from ci_mpi.workflows.nightly.ledger import Entry, Ledger, Night, Part
from ci_mpi.workflows.nightly.tracks import TrackResolver, as_it_was, followed, place, place_of
from ci_mpi.workflows.project import Project

FRESH = timedelta(hours=20)  # an older part is last night's, and can't stand in for a lost shard
_CUT_SHORT = "its shard was stopped, or is still running"


@dataclass(frozen=True)
class Outcome:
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

    def build(self, runner: Runner) -> Outcome:
        scout = TrackResolver(self._project, None if runner.options.offline else Downloader(runner.stop))
        tonight = scout.tonight(self._ours)
        cells = {cell.id: cell for cell, _ in tonight.cells}
        tracks = {cell.id: track for cell, track in tonight.cells}
        elsewhere = [cell for cell, _ in scout.tonight(self._everything).cells if cell.id not in cells]
        # If this run is killed, an earlier one's results must not stand in for it.
        begun = self._hand_in([_begun(cell, track) for cell, track in tonight.cells], finished=False)
        results = runner.run(list(cells.values()), elsewhere)
        entries = [Entry.of(r.record, tracks.get(r.record.id), reused=r.reused) for r in results]
        judge = self._judge()
        entries = self._controlled(entries, cells, judge, runner)
        entries += [_absent(cell, why, judge) for cell, why in tonight.unknown]
        self._hand_in(entries, finished=True)
        self.ledger.path(begun).unlink(missing_ok=True)
        return self._outcome(entries, judge)

    def _hand_in(self, entries: Sequence[Entry], *, finished: bool) -> Part:
        places = tuple(map(place_of, self._ours))
        part = Part(
            run=new_run(), shard=self._shard, entries=tuple(entries), places=places, finished=finished
        )
        self.ledger.write(part)
        return part

    def merge(self) -> Outcome:
        """Judge what was built tonight, here or in result directories that were copied here."""
        used = {run for night in self._nights for run in night.merged}
        oldest = datetime.now(timezone.utc) - FRESH
        parts = [part for part in self.ledger.read(Part) if part.run not in used and part.time > oldest]
        count = parts[-1].shard.partition("/")[2] if parts else ""
        parts = [part for part in parts if part.shard.endswith(f"/{count}")]
        parts = [part if part.finished else self._salvaged(part) for part in parts]
        entries = self._newest(parts)
        answered = {name for part in parts for name in part.places}
        missing = [cell for cell in self._ours if place_of(cell) not in answered and not cell.skip]
        why = _why_missing(parts, count)
        judge = self._judge()
        entries += [_absent(cell, why, judge) for cell in missing]
        # Until every shard is in, the parts stay for a later merge.
        is_whole = not missing and not any(entry.gap == _CUT_SHORT for entry in entries)
        return self._outcome(entries, judge, tuple(part.run for part in parts) if is_whole else ())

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

    def _judge(self) -> Judge:
        return Judge(self.ledger, self._nights, self._shard, self._project.expectations)

    def _controlled(
        self, entries: list[Entry], cells: dict[str, Cell], judge: Judge, runner: Runner
    ) -> list[Entry]:
        """Is it the new version or the machine? Only the last good version, built tonight, can tell."""
        controls = {}
        for case in map(judge.case, entries):
            if _may_be_the_machine(case) and case.reference and judge.is_worse(case):
                control = as_it_was(cells[case.entry.axes.id], case.reference)
                if control.id not in cells and not runner.fetch([control]):
                    controls[case.entry.axes.id] = control
        if not controls:
            return entries
        again = {r.record.id: r.record for r in runner.run(list(controls.values()), rebuild=True, clean=True)}
        done = {cell_id: Entry.of(again[control.id]) for cell_id, control in controls.items()}
        return [replace(entry, control=done.get(entry.axes.id)) for entry in entries]

    def _outcome(self, entries: Sequence[Entry], judge: Judge, merged: tuple[str, ...] = ()) -> Outcome:
        store, expectations = self._project.store, self._project.expectations
        cases = [judge.case(entry) for entry in entries]
        comparison = judge.compare(cases)
        kinds: dict[int, dict[Kind, None]] = {}
        for change in comparison.changes:
            for pair in change.pairs:
                kinds.setdefault(id(pair), {})[change.kind] = None
        pairs = zip(entries, comparison.pairs, strict=True)
        told = tuple(replace(entry, kinds=tuple(kinds.get(id(pair), ()))) for entry, pair in pairs)
        night = Night(
            run=new_run(), shard=self._shard, entries=told, verdict=comparison.verdict, merged=merged
        )
        cells = [cell_status(c.record, store, expectations, reused=c.entry.reused) for c in cases if c.record]
        return Outcome(night, comparison, cells, list(filter(None, map(untold_failure, cases))))


def _begun(cell: Cell, track: str | None) -> Entry:
    site = this_machine() if cell.platform.runtime == "host" else ""
    return Entry(axes=cell.axes, track=track, site=site, gap=_CUT_SHORT)


def _absent(cell: Cell, why: str, judge: Judge) -> Entry:
    """A followed cell with no result. A host cell is put down to the machine that it last ran on."""
    entry = Entry(axes=cell.axes, track=cell.package.branch, gap=why)
    return replace(entry, site=judge.sites.get(entry.line.axes, ""))


def _why_missing(parts: Sequence[Part], count: str) -> str:
    if not parts:
        return "no shard has left results since the last merge. Copy their results here, or drop --no-build."
    came = {part.shard for part in parts}
    lost = [f"{number}/{count}" for number in range(1, int(count) + 1) if f"{number}/{count}" not in came]
    return f"no results came from shard {', '.join(lost)}" if lost else "none of tonight's shards built it"


def _may_be_the_machine(case: Case) -> bool:
    """An image's digest covers all that is in it. Nothing does that for a host."""
    new, old = case.record, case.reference
    if not (case.entry.track and new and old and old.source and old.id != new.id):
        return False
    return new.runtime in ("host", "ssh") or (old.environment, old.uses) != (new.environment, new.uses)
