"""What a report has to tell: a comparison's changes, or failures grouped by their cause."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ci_mpi.comparison.outcome import INCOMPLETE, NO_GO, Change
from ci_mpi.comparison.status import CellStatus
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.reports import logs
from ci_mpi.reports.escaping import block
from ci_mpi.reports.roster import Roster
from ci_mpi.reports.wording import listed, state
from ci_mpi.results.record import Record

Tone = Literal["bad", "unsure", "quiet", "good"]
TONES: dict[str, Tone] = {
    **dict.fromkeys((*NO_GO, "no-go", "failed", "flaky"), "bad"),
    **dict.fromkeys((*INCOMPLETE, "incomplete", "error", "missing"), "unsure"),
    **dict.fromkeys(("still-failing", "known", "skipped"), "quiet"),
    **dict.fromkeys(("fixed", "go", "passed"), "good"),
}
_GRAVITY = {word: place for place, word in enumerate(TONES)}


@dataclass(frozen=True)
class Finding:
    kind: str  # a change's kind, or the state of its cells
    summary: str
    cells: tuple[CellStatus, ...]
    witness: CellStatus  # whose log shows the failure
    failure: Failure | None = None
    tests: tuple[str, ...] = ()
    change: Change | None = None

    @property
    def tone(self) -> Tone:
        return TONES[self.kind]

    @property
    def details(self) -> tuple[str, ...]:
        """Those that the summary doesn't already name."""
        details = self.change.details if self.change else ()
        return (
            ()
            if all(detail in self.summary.removeprefix("lost ").split(", ") for detail in details)
            else details
        )

    @property
    def log(self) -> Path | None:
        return logs.of_failure(self.witness, self.failure) if self.failure and self.kind != "fixed" else None

    @property
    def log_name(self) -> str:
        """The log and its line, for a reader on another machine."""
        log, directory = self.log, self.witness.directory
        return logs.with_line(log.relative_to(directory), self.failure) if log and directory else ""

    def excerpt(self, most: int) -> list[str]:
        """At most so many lines, around the one that states the cause."""
        if not self.failure or self.kind == "fixed":
            return []
        stated = block(self.failure.text).strip()
        lines = block(self.failure.excerpt).strip("\n").splitlines() or stated.splitlines()
        lines = lines or logs.tail(self.witness, self.log, most)
        at = next((n for n, text in enumerate(lines) if stated and stated in text), len(lines))
        start = max(0, min(at - most // 3, len(lines) - most))
        return lines[start : start + most]

    def facts(self, roster: Roster, most: int) -> dict[str, str]:
        """What is known of it, by label, with lists cut to `most` items."""
        facts = {"cells" if len(self.cells) > 1 else "cell": listed(map(roster.name, self.cells), most)}
        if change := self.change:
            good = [pair.last_good or pair.baseline for pair in change.pairs]
            passes = [f"{r.axes.mpi}@{r.axes.version} ({r.time:%Y-%m-%d})" for r in good if r and _passed(r)]
            several = roster.comparison and len(roster.comparison.baselines) > 1
            facts["pattern"] = change.pattern or ""
            facts["against"] = listed((pair.against for pair in change.pairs), most) if several else ""
            facts["last good"] = listed(passes, most) if self.failure and self.kind != "fixed" else ""
            facts["passes" if self.failure else "unaffected"] = change.sibling or ""
            facts["phase"] = (record.phase or "") if (record := self.witness.record) and self.log else ""
        facts["tests" if len(self.tests) > 1 else "test"] = listed(self.tests, most)
        if self.kind == "known":
            facts["known"] = listed((cell.known or "" for cell in self.cells), most)
        if (failure := self.failure) and self.kind != "fixed":
            facts["cause"] = "" if failure.cause in self.summary else headline(failure)
            facts["at"] = failure.location or ""
            facts["conflicts"] = failure.other_location or ""
            facts["also"] = listed(map(headline, failure.further), min(most, 3))
            facts["hint"] = failure.hint
        return {label: text for label, text in facts.items() if text}

    def commands(self, options: tuple[str, ...]) -> list[str]:
        """What to type next."""
        record = self.witness.record
        if self.tone in ("good", "quiet"):
            return []
        if record and record.status == "error":
            return [shlex.join(("ci-mpi", "doctor", *options))]
        pair = self.change.pairs[0] if self.change else None
        if pair and not (pair.candidate and pair.baseline):
            axes = pair.axes  # `release` builds what either side lacks
            if self.kind == "not-tested" and not axes.branch and pair.against.startswith(f"{axes.mpi}@"):
                sides = (f"{axes.mpi}@{axes.version}", "--against", pair.against)
                return [shlex.join(("ci-mpi", "release", *sides, *options))]
        if not record:
            verbs: tuple[str, ...] = () if pair else ("run",)
        elif record.status == "failed":
            verbs = ("shell", "repro", "remedy")
        else:
            verbs = ("repro",) if self.tone == "bad" else ()
        return [shlex.join(("ci-mpi", verb, self.witness.axes.id, *options)) for verb in verbs]


def findings(roster: Roster) -> list[Finding]:
    """Gravest first, then widest. A cell that no comparison covers still has its failure told."""
    changes = roster.comparison.changes if roster.comparison else ()
    found = [_of_change(change, roster) for change in changes] + _by_cause(roster.uncompared)
    return sorted(found, key=lambda finding: (_GRAVITY[finding.kind], -len(finding.cells)))


def headline(failure: Failure) -> str:
    return f"{failure.cause}: {failure.subject}" if failure.subject else failure.cause


def _passed(record: Record) -> bool:
    return record.status == "passed"


def _of_change(change: Change, roster: Roster) -> Finding:
    sides = [roster.sides(pair) for pair in change.pairs]
    baseline, candidate = sides[0]
    # When the candidate itself was tested, the machinery's fault is in the baseline's log.
    theirs = baseline and state(baseline) == "error" and state(candidate) not in ("error", "missing")
    cells = tuple({id(cell): cell for _, cell in sides}.values())
    tests = (change.test,) if change.test else ()
    witness = baseline if theirs and baseline else candidate
    return Finding(change.kind, change.summary, cells, witness, change.failure, tests, change)


def _by_cause(cells: list[CellStatus]) -> list[Finding]:
    groups: dict[tuple[str, str], list[tuple[CellStatus, str | None, Failure | None]]] = {}
    for cell in cells:
        if (kind := state(cell)) in ("passed", "skipped"):
            continue
        failures = cell.record.failures if cell.record else {}
        for test, failure in failures.items():
            groups.setdefault((kind, failure.signature), []).append((cell, test, failure))
        if not failures:
            groups.setdefault((kind, cell.gap or "no cause was recorded"), []).append((cell, None, None))
    found = []
    for (kind, why), members in groups.items():
        witness, _, first = members[0]
        touched = tuple({id(cell): cell for cell, _, _ in members}.values())
        tests = tuple(dict.fromkeys(test for _, test, _ in members if test))
        phase = f" (in {witness.record.phase})" if witness.record and witness.record.phase else ""
        found.append(
            Finding(kind, (headline(first) if first else why) + phase, touched, witness, first, tests)
        )
    return found
