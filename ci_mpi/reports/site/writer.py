"""The nightly's static site: the history, each night's report, and copies of the logs that they link."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ci_mpi import disk
from ci_mpi.comparison.status import CellStatus
from ci_mpi.errors import UsageError
from ci_mpi.reports import formats
from ci_mpi.reports.cells import ReportedCell
from ci_mpi.reports.formats import html
from ci_mpi.reports.log_pages import LogPages
from ci_mpi.reports.model import Report
from ci_mpi.reports.site import history
from ci_mpi.reports.site.anonymizer import Anonymizer
from ci_mpi.workflows.nightly.ledger import WHOLE, Entry, Ledger, Night
from ci_mpi.workflows.project import Project

_LATEST = {"md": "markdown", "txt": "text", "xml": "junit", "json": "json"}
_RUN = re.compile(r"\d{8}T\d{6}\.\d{6}-[0-9a-f]{6}")


class Site:
    def __init__(self, root: Path, project: Project) -> None:
        self.root, self._ledger = Path(os.path.abspath(root)), Ledger(project.store)
        self.index = self.root / "index.html"
        try:
            (self.root / "nights").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot write the site to {root}: {error.strerror}") from None
        # What appears from now on may be another run's, and is not ours to clear.
        self._found = [*self.root.glob("nights/*.html"), *self.root.glob("logs/*")]
        self._anonymous = Anonymizer(project, self.root).apply

    def publish(self, report: Report, tonight: Night) -> None:
        earlier = self._ledger.read(Night)
        nights = [night for night in earlier if night.shard in (WHOLE, tonight.shard)] + [tonight]
        report = replace(report, statuses=tuple(map(self._with_logs, report.statuses)), options=())
        page = self.root / "nights" / f"{tonight.run}.html"
        log_pages = LogPages(None, self._anonymous)
        self._write(page, html.render(report, page, log_pages, home="../index.html"))
        latest = self.root / "report.html"
        self._write(latest, html.render(report, latest, log_pages, home="index.html"))
        for suffix, format in _LATEST.items():
            path = self.root / f"report.{suffix}"
            self._write(path, formats.render(report, format, output=path))
        pages = {path.stem for path in self.root.glob("nights/*.html")}
        pages &= {night.run for night in nights if night.verdict}
        self._write(
            self.index,
            history.render(report, nights, pages, self._cell, self.root, self._ledger.store, log_pages),
        )

        cited = {one.run for night in nights for e in night.entries for one in (e, e.control) if one}
        for path in self._found:
            if _RUN.fullmatch(run := path.name.removesuffix(".html")) and run not in pages | cited:
                disk.remove(path)

    def _cell(self, entry: Entry) -> ReportedCell | None:
        record = self._ledger.record(entry)
        return ReportedCell(self._with_logs(CellStatus(record.axes, record))) if record else None

    def _with_logs(self, cell: CellStatus) -> CellStatus:
        if not (record := cell.record):
            return cell
        original = self._ledger.store.directory(record)
        for log in ReportedCell(replace(cell, directory=original)).logs:
            name = str(log.relative_to(original.parent))
            if not (copy := self.root / "logs" / name).exists():
                disk.write_atomically(copy, self._anonymous(disk.read_inside(original.parent, name, 1 << 30)))
        return replace(cell, directory=self.root / "logs" / original.name)

    def _write(self, path: Path, text: str) -> None:
        disk.write_atomically(path, self._anonymous(text.encode(errors="replace")))
