"""A cell as the HTML page shows it."""

import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ci_mpi.comparison.status import CellStatus
from ci_mpi.reports import escaping, logs, table, wording
from ci_mpi.reports.findings import TONES
from ci_mpi.reports.roster import Roster
from ci_mpi.results.record import Record


class Segment(NamedTuple):
    """A phase in the bar of times."""

    name: str
    time: str
    share: float  # percent of the longest cell's time
    link: str | None


class HtmlCell:
    def __init__(self, cell: CellStatus, number: int, roster: Roster, base: Path, longest: float) -> None:
        record, kind = cell.record, table.standing(cell, roster)
        self.cell, self.anchor, self.name, self.side = (
            cell,
            f"c{number}",
            roster.name(cell),
            roster.side(cell),
        )
        self.kind = "fixed" if kind == "passed" and roster.kinds(cell) else kind
        self.tone, self.changed = TONES[self.kind], self.kind != wording.state(cell)
        self.outcome, self.remarks = wording.outcome(cell), "; ".join(wording.remarks(cell))
        self.time = wording.duration(record.seconds) if record and record.phases else ""
        self.on_gpu = bool(record and record.cuda_level == "ran-on-gpu")
        self.facts = _facts(record) if record else []
        self.phases = []
        folder = cell.directory and address(cell.directory, base)
        for phase in record.phases if record else ():
            linked = folder and phase.log and logs.stays_inside(phase.log)
            link = f"{folder}/{_quoted(phase.log or '')}" if linked else None
            share = round(100 * phase.seconds / longest, 1)
            self.phases.append(Segment(phase.name, wording.duration(phase.seconds), share, link))

    @property
    def story(self) -> str:
        return "; ".join(filter(None, (self.kind if self.changed else "", self.outcome, self.remarks)))

    @property
    def caption(self) -> str:
        """The small print of a large tile."""
        said = "; ".join(filter(None, (self.outcome if self.changed else self.time, self.remarks)))
        return escaping.line(said, 70) or "\xa0"


def address(path: Path, base: Path) -> str:
    """A link to `path` from a page in the directory `base`."""
    return _quoted(os.path.relpath(path, base))


def _quoted(path: str) -> str:
    return quote(os.fsencode(path))


def _facts(record: Record) -> list[tuple[str, str]]:
    tests = Counter(test.status for test in record.tests.values())
    source = record.source
    facts = [
        ("tests", ", ".join(f"{number:,} {status}" for status, number in sorted(tests.items()))),
        ("run", f"{record.run} on {record.machine} ({record.runtime})"),
        ("source", f"{source.location}, sha256 {source.sha256}" if source else ""),
        ("patches", ", ".join(source.patches) if source else ""),
        ("built with", ", ".join(f"{name} {version}" for name, version in record.uses.items())),
        ("loads", ", ".join(record.loads.values())),
        ("configure", record.configure or ""),
        *record.environment.items(),
    ]
    return [(label, text) for label, text in facts if text]
