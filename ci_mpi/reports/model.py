"""What every report is rendered from. Each fact is resolved here, once, and a format only words it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import get_args

from ci_mpi.comparison.outcome import NO_GO, Comparison, Note
from ci_mpi.comparison.status import CellStatus, exit_status
from ci_mpi.reports.cells import TONES, CellIndex, ReportedCell, Tone, package
from ci_mpi.reports.findings import ReportedFinding, by_cause, of_change
from ci_mpi.reports.wording import cuda_tally, listed, tally
from ci_mpi.results.outcome import TestResult

_CONTRASTED = 3  # regressions that are set beside their baseline, which means reading logs and sources


@dataclass(frozen=True)
class Report:
    title: str  # such as "mpich@4.2.1 against mpich@4.0.2", or "Latest results"
    statuses: tuple[CellStatus, ...]  # with a comparison, those of both sides
    comparison: Comparison | None = None
    warnings: tuple[str, ...] = ()  # such as damaged records
    options: tuple[str, ...] = ()  # arguments that a suggested command must repeat, such as --results DIR

    @cached_property
    def _index(self) -> CellIndex:
        return CellIndex(self.statuses, self.comparison)

    @property
    def cells(self) -> list[ReportedCell]:
        return self._index.cells

    @cached_property
    def tested(self) -> list[ReportedCell]:
        """All but the baselines."""
        return [cell for cell in self.cells if cell.side != "baseline"]

    def gravest(self, most: int) -> list[ReportedCell]:
        """The tested cells, or the gravest of them if they are too many."""
        if len(self.tested) <= most:
            return self.tested
        tones = get_args(Tone)
        return sorted(self.tested, key=lambda cell: tones.index(cell.tone))[:most]

    @cached_property
    def findings(self) -> list[ReportedFinding]:
        """The most serious first, then those with the most cells.

        Cells outside the comparison are included.
        """
        changes, baselines = (c.changes, c.baselines) if (c := self.comparison) else ((), ())
        found = [of_change(change, self._index, len(baselines) > 1, self.options) for change in changes]
        uncompared = [cell for cell in self.cells if not cell.side and package(cell) not in baselines]
        found += by_cause(uncompared, self.options)
        kinds = list(TONES)
        found.sort(key=lambda finding: (kinds.index(finding.kind), -len(finding.cells)))
        first = [one.contrasted() if one.kind == "regression" else one for one in found[:_CONTRASTED]]
        return first + found[_CONTRASTED:]

    @cached_property
    def blocking(self) -> list[ReportedFinding]:
        """The findings that prevent a go. One of each kind comes first, so a short list shows every kind."""
        grave = [finding for finding in self.findings if finding.tone in ("bad", "unsure")]
        first = {finding.kind: finding for finding in reversed(grave)}
        return sorted(grave, key=lambda finding: finding is not first[finding.kind])

    @cached_property
    def findings_of(self) -> dict[ReportedCell, list[ReportedFinding]]:
        touching = defaultdict(list)
        for finding in self.findings:
            for cell in finding.cells:
                touching[cell].append(finding)
        return touching

    @cached_property
    def _findings_by_test(self) -> dict[tuple[ReportedCell, str], list[ReportedFinding]]:
        touching = defaultdict(list)
        for finding in self.findings:
            for key in product(finding.cells, finding.tests):
                touching[key].append(finding)
        return touching

    def kind_of_failed_test(self, cell: ReportedCell, test: TestResult) -> str:
        own, failure = self._findings_by_test.get((cell, test.id), []), test.failure
        kind = next((finding.kind for finding in own if finding.tone != "good"), cell.kind)
        if (test.known or kind in NO_GO) and failure and not own:
            return "known"  # a comparison names every failed test that the matrix doesn't excuse
        return "error" if kind == "failed" and failure and failure.machinery else kind

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.comparison.notes if self.comparison else ()

    @cached_property
    def verdict(self) -> str:
        """A comparison's verdict. Without one: passed, failed or incomplete, as the exit status has it."""
        if self.comparison:
            return self.comparison.verdict
        if status := exit_status([cell.status for cell in self.cells]):
            return "failed" if status == 1 else "incomplete"
        states = {cell.state for cell in self.cells}
        return next((state for state in ("passed", "known", "skipped") if state in states), "incomplete")

    @property
    def tone(self) -> Tone:
        return TONES[self.verdict]

    @cached_property
    def reason(self) -> str:
        return self.comparison.reason if self.comparison else tally([cell.status for cell in self.cells])

    @cached_property
    def sources(self) -> dict[str, str]:
        """The sha256 of what was tested -> where it came from."""
        if self.comparison:
            return self.comparison.sources
        origins = (cell.record.source for cell in self.cells if cell.record and not cell.record.is_dependency)
        return {origin.sha256: str(origin) for origin in origins if origin and origin.sha256}

    @cached_property
    def coverage(self) -> dict[str, str]:
        """What was tested and what wasn't, by label."""
        tested = [cell.status for cell in self.tested]
        facts = {
            "candidate": tally(tested) if self.comparison else "",
            "CUDA": cuda_tally(tested),
            "not covered": listed(self.comparison.not_covered, 12, "; ") if self.comparison else "",
        }
        return {label: text for label, text in facts.items() if text}
