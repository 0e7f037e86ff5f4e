"""A report's cells: what each is called, and which side of a comparison it is on."""

from collections import defaultdict

from ci_mpi.comparison.outcome import Pair
from ci_mpi.comparison.status import CellStatus, exit_status
from ci_mpi.matrix.cell import Axes
from ci_mpi.reports.model import Report
from ci_mpi.reports.wording import cuda_tally, listed, tally
from ci_mpi.results.record import Record


class Roster:
    def __init__(self, report: Report) -> None:
        self.comparison = report.comparison
        self._cells = {_key(cell.axes, cell.record): cell for cell in report.cells}
        self._gaps = {
            (*c.axes.lineage, f"{c.axes.mpi}@{c.axes.version}"): c for c in report.cells if not c.record
        }
        pairs = self.comparison.pairs if self.comparison else ()
        sides = [self.sides(pair) for pair in pairs]
        self._candidates = {id(candidate) for _, candidate in sides}
        self._baselines = {id(baseline) for baseline, _ in sides if baseline} - self._candidates
        self.cells = list(self._cells.values())
        self._sites: dict[str, set[str]] = defaultdict(set)
        for cell in self.cells:
            if cell.record:
                self._sites[cell.axes.id].add(cell.record.site)
        self._kinds: dict[int, list[str]] = defaultdict(list)
        for change in self.comparison.changes if self.comparison else ():
            for pair in change.pairs:
                if change.kind not in (kinds := self._kinds[id(self.sides(pair)[1])]):
                    kinds.append(change.kind)

    def sides(self, pair: Pair) -> tuple[CellStatus | None, CellStatus]:
        """A pair's baseline and candidate."""
        candidate = self._cell(pair.axes, pair.candidate, pair.gap)
        if pair.baseline:
            return self._cell(pair.baseline.axes, pair.baseline, None), candidate
        return self._gaps.get((*pair.axes.lineage, pair.against)), candidate

    def _cell(self, axes: Axes, record: Record | None, gap: str | None) -> CellStatus:
        if (key := _key(axes, record)) not in self._cells:
            self._cells[key] = CellStatus(axes, record, gap=None if record else gap)
        return self._cells[key]

    def side(self, cell: CellStatus) -> str | None:
        return (
            "candidate"
            if id(cell) in self._candidates
            else "baseline"
            if id(cell) in self._baselines
            else None
        )

    def kinds(self, cell: CellStatus) -> list[str]:
        """The kinds of change that touch a candidate's cell, gravest first."""
        return self._kinds.get(id(cell), [])

    def machine(self, cell: CellStatus) -> str:
        """Its machine, where that is needed to tell it from another cell."""
        return cell.record.site if cell.record and len(self._sites[cell.axes.id]) > 1 else ""

    def name(self, cell: CellStatus) -> str:
        machine = self.machine(cell)
        return f"{cell.axes.id} on {machine}" if machine else cell.axes.id

    @property
    def tested(self) -> list[CellStatus]:
        """All but the baselines."""
        return [cell for cell in self.cells if id(cell) not in self._baselines]

    @property
    def uncompared(self) -> list[CellStatus]:
        """The cells in no pair, less those of a baseline that the candidate doesn't have."""
        baselines = self.comparison.baselines if self.comparison else ()
        alone = (cell for cell in self.cells if not self.side(cell))
        return [cell for cell in alone if f"{cell.axes.mpi}@{cell.axes.version}" not in baselines]

    @property
    def verdict(self) -> str:
        """A comparison's verdict. Without one: passed, failed or incomplete, as the exit status has it."""
        if self.comparison:
            return self.comparison.verdict
        if status := exit_status(self.cells):
            return "failed" if status == 1 else "incomplete"
        statuses = {cell.record.status for cell in self.cells if cell.record}
        if "passed" in statuses:
            return "passed"
        return "known" if "failed" in statuses else "skipped" if statuses else "incomplete"

    def sources(self) -> dict[str, str]:
        """The sha256 of what was tested -> where it came from."""
        if self.comparison:
            return self.comparison.sources
        origins = (cell.record.source for cell in self.cells if cell.record and not cell.record.is_dependency)
        return {origin.sha256: origin.location for origin in origins if origin and origin.sha256}

    def coverage(self) -> dict[str, str]:
        """What was tested and what wasn't, by label."""
        facts = {
            "candidate": tally(self.tested) if self.comparison else "",
            "CUDA": cuda_tally(self.tested),
            "not covered": listed(self.comparison.not_covered, 12) if self.comparison else "",
        }
        return {label: text for label, text in facts.items() if text}

    @property
    def reason(self) -> str:
        return self.comparison.reason if self.comparison else tally(self.cells)


def _key(axes: Axes, record: Record | None) -> tuple[str, ...]:
    return (axes.id, record.machine, record.run) if record else (axes.id,)
