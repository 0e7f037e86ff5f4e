"""A cell as the HTML page shows it."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ci_mpi.comparison.failures import tell
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.reports import escaping, wording
from ci_mpi.reports.cells import TONES, ReportedCell
from ci_mpi.reports.findings import ReportedFinding
from ci_mpi.reports.logs import address
from ci_mpi.results.record import Record
from ci_mpi.results.store import log_path


class Segment(NamedTuple):
    """A phase in the bar of times."""

    name: str
    time: str
    share: float  # percent of the longest cell's time
    link: str | None


class Problem(NamedTuple):
    """A line of a cell's row: one of its failures, or a change that has none, such as a lost feature."""

    text: str
    kind: str
    link: str | None = None  # the anchor of its finding
    failure: Failure | None = None
    known: str | None = None  # the upstream bug

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"


class HtmlCell:
    def __init__(
        self,
        cell: ReportedCell,
        anchor: str,
        findings: Sequence[tuple[str, ReportedFinding]],
        base: Path,
        longest: float,
    ) -> None:
        """`findings` are those that affect the cell, each with its anchor."""
        record, directory = cell.record, cell.status.directory
        self.cell, self.anchor = cell, anchor
        self.kind = "fixed" if cell.kind == "passed" and cell.changes else cell.kind
        self.changed = self.kind != cell.state
        self.on_gpu = bool(record and record.cuda_level == "ran-on-gpu")
        self.facts = _facts(record) if record else []
        self.problems = _problems(cell, findings)
        self.phases = []
        folder = address(directory, base) if directory else ""
        for phase in record.phases if record else ():
            log = log_path(directory, phase.log) if directory else None
            link = f"{folder}/{quote(os.fsencode(phase.log))}" if log and phase.log else None
            share = round(100 * phase.seconds / longest, 1)
            self.phases.append(Segment(phase.name, wording.duration(phase.seconds), share, link))

    @property
    def story(self) -> str:
        return "; ".join(
            filter(None, (self.kind if self.changed else "", self.cell.outcome, self.cell.remarks))
        )

    @property
    def caption(self) -> str:
        """The small print of a large tile."""
        cell = self.cell
        said = "; ".join(filter(None, (cell.outcome if self.changed else cell.time, cell.remarks)))
        return escaping.line(said, 70) or "\xa0"


def anchor(name: str) -> str:
    return re.sub(r"[^\w./+-]+", "-", name, flags=re.ASCII)


def finding_anchor(finding: ReportedFinding) -> str:
    """The same for as long as the cause is."""
    cause = finding.failure.signature if finding.failure else finding.summary
    return "cause-" + sha256(ascii((cause, finding.change and finding.tests)).encode()).hexdigest()[:10]


def anchors(names: Iterable[str]) -> Iterator[str]:
    """Each once, in the order given."""
    seen: Counter[str] = Counter()
    for name in map(anchor, names):
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}~{seen[name]}"


def lasting_name(cell: ReportedCell) -> str:
    """A followed branch's cell keeps this name from night to night."""
    name = cell.name.replace(cell.axes.id, cell.axes.followed_id, 1)
    return f"baseline/{name}" if cell.side == "baseline" else name


def _problems(cell: ReportedCell, findings: Sequence[tuple[str, ReportedFinding]]) -> list[Problem]:
    """The most serious first."""
    by_cause = {
        (finding.change and finding.change.test, finding.failure.signature): (finding.kind, link)
        for link, finding in findings
        if finding.failure and finding.kind != "fixed"
    }
    found = []
    for outcome in cell.record.failures if cell.record else ():
        if failure := outcome.failure:
            own = by_cause.get((outcome.id, failure.signature)) or by_cause.get((None, failure.signature))
            kind, link = own or ("known" if outcome.known else cell.state, None)
            found.append(Problem(tell(failure, outcome.id), kind, link, failure, outcome.known))
    linked = {problem.link for problem in found}
    found += [Problem(one.headline, one.kind, link) for link, one in findings if link not in linked]
    kinds = list(TONES)
    return sorted(found, key=lambda problem: kinds.index(problem.kind))


def _facts(record: Record) -> list[tuple[str, str]]:
    tests = {s: sum(getattr(t, s) for t in record.suites.values()) for s in ("failed", "passed", "skipped")}
    source = record.source
    facts = [
        ("tests", ", ".join(f"{number:,} {status}" for status, number in tests.items() if number)),
        ("run", f"{record.run} on {record.machine} ({record.runtime})"),
        ("source", f"{source}, sha256 {source.sha256}" if source else ""),
        ("patches", ", ".join(source.patches) if source else ""),
        ("built with", ", ".join(f"{name} {version}" for name, version in record.uses.items())),
        ("loads", ", ".join(record.loads.values())),
        ("configure", record.configure or ""),
        *record.environment.items(),
    ]
    return [(label, text) for label, text in facts if text]
