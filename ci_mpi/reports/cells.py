"""A cell as every report shows it: its name, its side of a comparison, its tests and its logs."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal

from ci_mpi.comparison.outcome import INCOMPLETE, NO_GO, Comparison, Pair
from ci_mpi.comparison.status import CellStatus
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.reports import wording
from ci_mpi.results.outcome import Outcome, TestResult, countable
from ci_mpi.results.store import log_path

Tone = Literal["bad", "unsure", "quiet", "good"]
TONES: dict[str, Tone] = {  # gravest first
    **dict.fromkeys((*NO_GO, "no-go", "failed", "flaky"), "bad"),
    **dict.fromkeys((*INCOMPLETE, "incomplete", "error", "missing"), "unsure"),
    **dict.fromkeys(("still-failing", "known", "skipped"), "quiet"),
    **dict.fromkeys(("fixed", "go", "passed"), "good"),
}


class ReportedCell:
    def __init__(self, status: CellStatus) -> None:
        self.status, self.axes, self.record = status, status.axes, status.record
        self.state, self.outcome = wording.state(status), wording.outcome(status)
        self.remarks = "; ".join(wording.remarks(status))
        self.time = wording.duration(self.record.seconds) if self.record and self.record.phases else ""
        # A CellIndex fills these in from the other cells.
        self.name = status.axes.id
        self.side: Literal["baseline", "candidate"] | None = None
        self.changes: list[str] = []  # the kinds that touch a candidate, gravest first

    @property
    def kind(self) -> str:
        """Its most serious change other than `fixed`, or else its state."""
        return next((kind for kind in self.changes if kind != "fixed"), self.state)

    @property
    def tone(self) -> Tone:
        """A build that passed and must not ship is not shown in green."""
        return TONES[self.kind]

    @property
    def result(self) -> str:
        """Such as `failed in make (regression)`."""
        return self.outcome + (f" ({', '.join(self.changes)})" if self.changes else "")

    @property
    def tests(self) -> list[TestResult]:
        """Read anew each time, since a report of many cells couldn't hold them all."""
        return countable(self.status.tests().values())

    @property
    def failures(self) -> dict[str | None, Failure]:
        """Each failed test's failure by its name, and under None the build's."""
        return {one.id: one.failure for one in self.record.failures if one.failure} if self.record else {}

    @property
    def failure(self) -> Failure | None:
        """The failure of the cell as a whole."""
        return self.record.failure if self.record else None

    def commands(self, options: tuple[str, ...]) -> list[str]:
        """What to type next about this cell."""
        record = self.record
        if not record or record.status == "skipped":
            return []
        if record.status == "error":
            return [shlex.join(("ci-mpi", "doctor", *options))]
        verbs = ["shell", "repro", "remedy"] if record.status == "failed" else ["repro"]
        if record.build.flaky or any(one.run for one in record.failures):  # a later try has passed
            verbs = ["repro", "run --rebuild"]
        return [shlex.join(("ci-mpi", *verb.split(), record.id, *options)) for verb in verbs]

    def log_of(self, failure: Failure) -> Path | None:
        """The log that the failure's line number counts in."""
        outcome = self._outcomes.get(id(failure)) or self._outcomes.get(failure.signature)
        name = f"logs/{failure.log}" if failure.log else outcome.log if outcome else None
        directory = self.status.directory
        return log_path(directory, name, outcome.run if outcome else None) if directory else None

    def log_of_phase(self, name: str) -> Path | None:
        directory, phases = self.status.directory, self.record.phases if self.record else ()
        return next((log_path(directory, one.log) for one in phases if directory and one.name == name), None)

    @cached_property
    def _outcomes(self) -> dict[object, Outcome]:
        failed = [(one, one.failure) for one in self.record.failures if one.failure] if self.record else []
        return {key: one for one, failure in reversed(failed) for key in (id(failure), failure.signature)}

    @property
    def logs(self) -> set[Path]:
        """Every file that a report may link."""
        directory, phases = self.status.directory, self.record.phases if self.record else ()
        found = [log_path(directory, phase.log) for phase in phases if directory]
        return set(filter(None, (*found, *map(self.log_of, self.failures.values()))))


class CellIndex:
    """A report's cells, each once, with their names, sides and changes."""

    def __init__(self, statuses: Iterable[CellStatus], comparison: Comparison | None) -> None:
        self._cells = {_key(status): ReportedCell(status) for status in statuses}
        self._gaps = {(*c.axes.lineage, package(c)): c for c in self._cells.values() if not c.record}
        for baseline, candidate in map(self.sides, comparison.pairs if comparison else ()):
            if baseline:
                baseline.side = baseline.side or "baseline"
            candidate.side = "candidate"
        for change in comparison.changes if comparison else ():
            for _, candidate in map(self.sides, change.pairs):
                if change.kind not in candidate.changes:
                    candidate.changes.append(change.kind)
        self.cells = list(self._cells.values())
        sites: dict[str, set[str]] = defaultdict(set)
        for cell in self.cells:
            if cell.record:
                sites[cell.axes.id].add(cell.record.site)
        for cell in self.cells:
            if cell.record and cell.record.site and len(sites[cell.axes.id]) > 1:
                cell.name += f" on {cell.record.site}"

    def sides(self, pair: Pair) -> tuple[ReportedCell | None, ReportedCell]:
        """A pair's baseline and candidate."""
        candidate = self._cell(CellStatus(pair.axes, pair.candidate, gap=pair.gap))
        if pair.baseline:
            baseline = self._cells.get(_key(CellStatus(pair.baseline.axes, pair.baseline)))
            return None if baseline is candidate else baseline, candidate
        return self._gaps.get((*pair.axes.lineage, pair.against)), candidate

    def _cell(self, status: CellStatus) -> ReportedCell:
        if (key := _key(status)) not in self._cells:
            self._cells[key] = ReportedCell(status)
        return self._cells[key]


def package(cell: ReportedCell) -> str:
    """Such as mpich@4.2.1."""
    return f"{cell.axes.mpi}@{cell.axes.version}"


def _key(cell: CellStatus) -> tuple[str, ...]:
    return (cell.axes.id, cell.record.machine, cell.record.run) if cell.record else (cell.axes.id,)
