"""The report as one page that needs no other file and no network."""

from base64 import b64encode
from collections import Counter
from hashlib import sha256
from pathlib import Path

import jinja2
from markupsafe import Markup

from ci_mpi import __version__
from ci_mpi.matrix.versions import order
from ci_mpi.reports import escaping, logs, speed, wording
from ci_mpi.reports.cells import TONES
from ci_mpi.reports.formats.html_cell import HtmlCell, address
from ci_mpi.reports.formats.html_grid import grids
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


def render(report: Report, output: Path | None = None) -> str:
    pages = environment()
    base = output.absolute().parent if output else Path.cwd()
    records = [cell.record for cell in report.cells if cell.record]
    longest = max((record.seconds for record in records), default=0) or 1
    entries = {cell: HtmlCell(cell, number, base, longest) for number, cell in enumerate(report.cells)}
    pages.filters["entry"] = entries.__getitem__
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
        address=lambda path: address(path, base),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        shortened=logs.shortened,
        tones=TONES,
        marks=MARKS,
        wording=wording,
        version=__version__,
    )
    return escaping.defused_markup(page) + "\n"
