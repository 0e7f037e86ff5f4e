"""A cell as the HTML page shows it."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ci_mpi.reports import escaping, wording
from ci_mpi.reports.cells import ReportedCell
from ci_mpi.results.record import Record
from ci_mpi.results.store import log_path


class Segment(NamedTuple):
    """A phase in the bar of times."""

    name: str
    time: str
    share: float  # percent of the longest cell's time
    link: str | None


class HtmlCell:
    def __init__(self, cell: ReportedCell, number: int, base: Path, longest: float) -> None:
        record, directory = cell.record, cell.status.directory
        self.cell, self.anchor = cell, f"c{number}"
        self.kind = "fixed" if cell.kind == "passed" and cell.changes else cell.kind
        self.changed = self.kind != cell.state
        self.on_gpu = bool(record and record.cuda_level == "ran-on-gpu")
        self.facts = _facts(record) if record else []
        self.phases = []
        for phase in record.phases if record else ():
            log = log_path(directory, phase.log) if directory else None
            link = address(log, base) if log else None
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


def address(path: Path, base: Path) -> str:
    """A link to `path` from a page in the directory `base`."""
    return quote(os.fsencode(os.path.relpath(path, base)))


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
