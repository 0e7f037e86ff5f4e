"""The report as one page that loads no other file and needs no network."""

from base64 import b64encode
from collections import Counter, defaultdict
from hashlib import sha256
from pathlib import Path

import jinja2
from markupsafe import Markup

from ci_mpi import __version__
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.matrix.versions import order
from ci_mpi.reports import escaping, logs, speed, wording
from ci_mpi.reports.cells import TONES, ReportedCell
from ci_mpi.reports.findings import ReportedFinding
from ci_mpi.reports.formats.html_cell import HtmlCell, anchors, finding_anchor, lasting_name
from ci_mpi.reports.formats.html_grid import grids
from ci_mpi.reports.log_pages import LogPages
from ci_mpi.reports.model import Report

# Colour is never the only sign of a state.
MARKS = {
    **dict.fromkeys(("failed", "regression", "failing-differently", "still-failing"), "\u2715"),
    **dict.fromkeys(("feature-lost", "abi-break", "slower"), "\u25bc"),
    **dict.fromkeys(("error", "environment-changed"), "!"),
    **dict.fromkeys(("missing", "not-tested"), "?"),
    "flaky": "\u2248",
    "known": "\u25cb",
    "skipped": "\u2013",
    "passed": "\u2713",
    "fixed": "\u25b2",
}
_IN_FULL = 3  # failures of a cell that get an excerpt and a numbered log
_LINKED = 20  # of a cell's problems that get links. The rest are plain text, which a browser opens quickly
_PAGED = 200  # findings that get a numbered log
_COLOURS = 8  # of phases, in report.css
_AXES = ("platform", "compiler", "mpi", "version", "cuda", "variant")


def environment() -> jinja2.Environment:
    """For any page of ours. Every value is escaped, and stripped of what isn't printable."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader("ci_mpi.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: escaping.block(value) if type(value) is str else value,
    )


def log_link(cell: ReportedCell, failure: Failure, base: Path, pages: LogPages | None) -> str | None:
    log = cell.log_of(failure)
    page = pages.page(cell, log, failure.line) if log and pages else None
    return f"{logs.address(page, base)}#marked" if page else logs.address(log, base) if log else None


def finding_anchors(report: Report) -> list[tuple[str, ReportedFinding]]:
    return list(zip(anchors(map(finding_anchor, report.findings)), report.findings, strict=True))


def render(
    report: Report, output: Path | None = None, log_pages: LogPages | None = None, home: str = ""
) -> str:
    """Without `log_pages`, links lead to the logs themselves. `home` is the address of a site's index."""
    pages = environment()
    base = output.absolute().parent if output else Path.cwd()
    records = [cell.record for cell in report.cells if cell.record]
    longest = max((record.seconds for record in records), default=0) or 1
    named = zip(report.cells, anchors(map(lasting_name, report.cells)), strict=True)
    findings = finding_anchors(report)
    anchor_of = {id(finding): anchor for anchor, finding in findings}
    affecting = defaultdict(list)
    for both in findings:
        for cell in both[1].cells:
            affecting[cell].append(both)
    entries = {cell: HtmlCell(cell, anchor, affecting[cell], base, longest) for cell, anchor in named}
    tested = defaultdict(list)  # two machines' host cells have one id
    for cell in report.tested:
        tested[cell.axes.id].append(entries[cell].anchor)
    pages.globals["shortened"] = logs.shortened
    pages.filters["entry"] = entries.__getitem__
    pages.filters["rows"] = lambda ids: " ".join(anchor for one in ids for anchor in tested[one])
    phases = dict.fromkeys(phase.name for record in records for phase in record.phases)
    gravity = list(TONES)
    ordered = sorted(
        entries.values(), key=lambda entry: (entry.cell.side == "baseline", gravity.index(entry.kind))
    )
    legend: dict[str, str | None] = {}  # a kind that only baselines have is drawn as theirs are
    for entry in ordered:
        legend.setdefault(entry.kind, entry.cell.side)
    choices = {axis: sorted({getattr(cell.axes, axis) for cell in report.cells}, key=order) for axis in _AXES}
    script = pages.get_template("report.js").render()
    page = pages.get_template("report.html").render(
        report=report,
        grids=grids(report),
        speed_panels=speed.panels(report.comparison),
        entries=ordered,
        counts=Counter(entry.kind for entry in ordered if entry.cell.side != "baseline"),
        legend=legend,
        choices={axis: values for axis, values in choices.items() if len(values) > 1},
        phases={name: number % _COLOURS for number, name in enumerate(phases)},
        newest=max(records, key=lambda record: record.run).time if records else None,
        log_link=lambda cell, failure, paged: log_link(cell, failure, base, log_pages if paged else None),
        findings=findings,
        blocking=[(anchor_of[id(finding)], finding) for finding in report.blocking],
        in_full=_IN_FULL,
        linked=_LINKED,
        paged=_PAGED,
        home=home,
        logs=logs,
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        tones=TONES,
        marks=MARKS,
        wording=wording,
        version=__version__,
    )
    return escaping.defused_markup(page) + "\n"
