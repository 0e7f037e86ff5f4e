"""A report's findings: a comparison's changes, or failures grouped by their cause."""

import os
import shlex
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ci_mpi.comparison.outcome import Change
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.reports import logs
from ci_mpi.reports.cells import TONES, CellIndex, ReportedCell, Tone
from ci_mpi.reports.wording import count, headline, listed, more
from ci_mpi.results.record import Record
lazy from ci_mpi.reports import near_fault


@dataclass(frozen=True)
class ReportedFinding:
    kind: str  # a change's kind, or the state of its cells
    summary: str
    cells: tuple[ReportedCell, ...]
    witness: ReportedCell  # whose log shows the failure
    failure: Failure | None
    tests: tuple[str, ...]
    options: tuple[str, ...]  # that its commands repeat
    change: Change | None = None
    against: tuple[str, ...] = ()  # its baselines, where the comparison has several
    baseline: ReportedCell | None = None  # the witness's
    changed: dict[str, list[str]] = field(default_factory=dict)  # near the fault, by what changed

    def contrasted(self) -> ReportedFinding:
        """With what the baseline's passing logs and its source add."""
        if not (self.failure and self.baseline):
            return self
        failure = near_fault.relocated(self.failure, self.witness, self.baseline)
        return replace(
            self, failure=failure, changed=near_fault.changes(failure, self.witness, self.baseline)
        )

    def changed_lines(self, most: int) -> list[str]:
        """At most so many of each sort."""
        parts = (
            (f"changed {label}:", *lines[:most], *more(lines, most, "line"))
            for label, lines in self.changed.items()
        )
        return [line for part in parts for line in part]

    @property
    def tone(self) -> Tone:
        return TONES[self.kind]

    @property
    def headline(self) -> str:
        """Its summary, with the cause if that doesn't name it."""
        if self.failure and self.failure.cause not in self.summary:
            return f"{self.summary} ({headline(self.failure)})"
        return self.summary

    @property
    def where(self) -> str:
        return self.cells[0].name if len(self.cells) == 1 else count(len(self.cells), "cell")

    @cached_property
    def details(self) -> tuple[str, ...]:
        """The differences in words. Empty if the summary already names them all."""
        details = self.change.details if self.change else ()
        return () if set(details) <= set(self.summary.removeprefix("lost ").split(", ")) else details

    @cached_property
    def log(self) -> Path | None:
        return self.witness.log_of(self.failure) if self.failure and self.kind != "fixed" else None

    @property
    def log_name(self) -> str:
        """The log and its line, for a reader on another machine."""
        log, directory = self.log, self.witness.status.directory
        return logs.with_line(os.path.relpath(log, directory), self.failure) if log and directory else ""

    def excerpt(self, most: int) -> list[str]:
        if not self.failure or self.kind == "fixed":
            return []
        return logs.excerpt(self.witness.status, self.failure, self.log, most)

    def facts(self, most: int) -> dict[str, str]:
        """What is known of it, by label, with lists cut to `most` items."""
        facts = {"cells" if len(self.cells) > 1 else "cell": listed((c.name for c in self.cells), most)}
        if change := self.change:
            good = [pair.last_good or pair.baseline for pair in change.pairs]
            passes = [f"{r.axes.mpi}@{r.axes.version} ({r.time:%Y-%m-%d})" for r in good if r and _passed(r)]
            facts["pattern"] = change.pattern or ""
            commits = [f"{commit[:12]} {said}" for commit, said in change.suspects.items()]
            facts["first bad" if len(commits) == 1 else "suspects"] = listed(commits, most)
            facts["against"] = listed(self.against, most)
            facts["last good"] = listed(passes, most) if self.failure and self.kind != "fixed" else ""
            facts["passes" if self.failure else "unaffected"] = change.sibling or ""
            facts["phase"] = (record.phase or "") if (record := self.witness.record) and self.log else ""
        facts["tests" if len(self.tests) > 1 else "test"] = listed(self.tests, most)
        if self.kind == "known":
            facts["known"] = listed((cell.status.known or "" for cell in self.cells), most)
        if (failure := self.failure) and self.kind != "fixed":
            facts["cause"] = "" if failure.cause in self.summary else headline(failure)
            facts["at"] = failure.location or ""
            facts["conflicts"] = failure.other_location or ""
            facts["also"] = listed(map(headline, failure.further), min(most, 3))
            facts["hint"] = failure.hint
        return {label: text for label, text in facts.items() if text}

    @property
    def commands(self) -> list[str]:
        """What to type next."""
        if not (self.change and (asked := self.change.bisect)) or self.change.suspects:
            return self._of_the_cell()
        ends = ("--good", asked.good, "--bad", asked.bad, f"--regression={asked.regression}")
        return [*self._of_the_cell(), shlex.join(("ci-mpi", "bisect", asked.cell, *ends, *self.options))]

    def _of_the_cell(self) -> list[str]:
        record, options = self.witness.record, self.options
        if self.tone in ("good", "quiet"):
            return []
        if record and record.status == "error":
            return self.witness.commands(options)
        pair = self.change.pairs[0] if self.change else None
        if pair and not (axes := pair.axes).branch and pair.against.startswith(f"{axes.mpi}@"):
            release = ("ci-mpi", "release", f"{axes.mpi}@{axes.version}", "--against", pair.against)
            if self.kind == "slower":  # only this measures both sides again
                return [shlex.join((*release, "--rebuild", *options))]
            if self.kind == "not-tested" and not (pair.candidate and pair.baseline):
                return [shlex.join((*release, *options))]  # it builds what either side lacks
        if not record:
            verbs: tuple[str, ...] = () if pair else ("run",)
        elif record.status == "failed":
            return self.witness.commands(options)
        else:
            verbs = ("repro",) if self.tone == "bad" and self.kind != "slower" else ()
        return [shlex.join(("ci-mpi", verb, self.witness.axes.id, *options)) for verb in verbs]


def _passed(record: Record) -> bool:
    return record.status == "passed"


def of_change(change: Change, index: CellIndex, several: bool, options: tuple[str, ...]) -> ReportedFinding:
    """`several` says that the comparison has more than one baseline."""
    sides = [index.sides(pair) for pair in change.pairs]
    baseline, witness = sides[0]
    # If only the baseline had an error, show the baseline's log.
    if baseline and baseline.state == "error" and witness.state not in ("error", "missing"):
        witness = baseline
    cells = tuple(dict.fromkeys(cell for _, cell in sides))
    tests = (change.test,) if change.test else ()
    against = tuple(pair.against for pair in change.pairs) if several else ()
    return ReportedFinding(
        change.kind, change.summary, cells, witness, change.failure, tests, options, change, against, baseline
    )


def by_cause(cells: list[ReportedCell], options: tuple[str, ...]) -> list[ReportedFinding]:
    groups: dict[tuple[str, str], list[tuple[ReportedCell, str | None, Failure | None]]] = {}
    for cell in cells:
        if (kind := cell.state) in ("passed", "skipped"):
            continue
        unexpected = cell.record.unexpected if cell.record else ()
        failures = {one.id: one.failure for one in unexpected if one.failure}
        for test, failure in failures.items():
            groups.setdefault((kind, failure.signature), []).append((cell, test, failure))
        if not failures:
            groups.setdefault((kind, cell.status.gap or "no cause was recorded"), []).append(
                (cell, None, None)
            )
    found = []
    for (kind, why), members in groups.items():
        witness, first_test, first = members[0]
        touched = tuple(dict.fromkeys(cell for cell, _, _ in members))
        tests = tuple(dict.fromkeys(test for _, test, _ in members if test))
        failing = witness.record.failures if witness.record else ()
        phase = next((f" (in {one.phase})" for one in failing if one.id == first_test and one.phase), "")
        summary = (headline(first) if first else why) + phase
        found.append(ReportedFinding(kind, summary, touched, witness, first, tests, options))
    return found
