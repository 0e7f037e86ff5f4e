"""The report that a command ends with."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import TextIO

from ci_mpi.reports import escaping, logs
from ci_mpi.reports.budget import BUDGETS, Budget
from ci_mpi.reports.findings import ReportedFinding
from ci_mpi.reports.model import Report
from ci_mpi.reports.terminal import screen
from ci_mpi.reports.terminal.screen import STYLES, Line
from ci_mpi.reports.wording import COLUMNS, count, listed, more

SCREEN = 40  # lines, which a comparison must fit
_SIDE = re.compile(r"[\w.+-]+[@=][\w.+-]+")  # as `report --compare` takes it
_RUN = Budget(findings=20, brief=100, details=0, excerpt=6, names=6, rows=sys.maxsize, width=600)


def show(report: Report, file: TextIO) -> None:
    columns = shutil.get_terminal_size().columns if file.isatty() else sys.maxsize
    for budget in BUDGETS[2:] if report.comparison else (_RUN,):
        rows = _rows(report, budget)
        lines = [*_findings(report, budget), *_closing(report, budget)]
        text = screen.lines([[(report.title, "bold")]], file)
        text += screen.table(COLUMNS, rows, file) if rows else ""
        text += screen.lines(lines, file)
        if sum((len(line) - 1) // columns + 1 or 1 for line in escaping.block(text).splitlines()) <= SCREEN:
            break
    screen.write(text, file)


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]], file: TextIO) -> None:
    spans = [[("" if value is None else str(value), "") for value in row] for row in rows]
    screen.write(screen.table(headers, spans, file), file)


def _rows(report: Report, budget: Budget) -> list[Line]:
    if len(report.tested) > budget.rows:  # the findings name the cells that matter
        return []
    return [
        [
            (r.name, ""),
            (r.result, STYLES[r.tone]),
            (r.time, ""),
            (escaping.line(r.remarks, budget.width), "dim"),
        ]
        for r in report.tested
    ]


def _findings(report: Report, budget: Budget) -> Iterator[Line]:
    found = report.findings
    for finding in found[: budget.findings]:
        yield []
        yield _heading(finding, budget)
        facts = finding.facts(budget.names)
        hint = facts.pop("hint", None)
        for label, text in facts.items():
            yield _fact(label, text)
        for text in finding.excerpt(budget.excerpt):
            yield [("  | ", "dim"), (escaping.line(text.expandtabs(), budget.width), "")]
        for text in finding.changed_lines(budget.excerpt) if budget.excerpt > 1 else ():
            yield [(f"  {escaping.line(text.expandtabs(), budget.width)}", "")]
        yield from _details(finding.details, budget.details, budget)
        if finding.log:
            yield _fact("log", logs.with_line(finding.log, finding.failure))
        if hint:
            yield _fact("hint", hint)
        for number, command in enumerate(finding.commands):
            yield _fact("" if number else "next", command, "bold")
    if rest := found[budget.findings :]:
        yield []
        for finding in rest[: budget.brief]:
            yield [
                *_heading(finding, budget),
                (f"  {_where([c.name for c in finding.cells])}", "dim"),
            ]
        if untold := rest[budget.brief :]:
            yield [(f"... and {len(untold):,} more: {listed((f.kind for f in untold), 8)}", "dim")]


def _closing(report: Report, budget: Budget) -> Iterator[Line]:
    found = report.findings
    yield []
    trimmed = len(found) > budget.findings or any(f.changed or len(f.details) > budget.details for f in found)
    if comparison := report.comparison:
        for note in comparison.notes[: budget.brief]:
            cells = f"  {_where(note.cells)}"
            yield [
                (f"{note.kind}: ", STYLES["quiet"]),
                (escaping.line(note.summary, budget.width), ""),
                (cells, "dim"),
            ]
        yield from _more(comparison.notes, budget.brief, "note")
        trimmed = trimmed or len(comparison.notes) > budget.brief or any(n.details for n in comparison.notes)
    for warning in report.warnings[: budget.brief]:
        yield [("warning: ", STYLES["unsure"]), (warning, "")]
    yield from _more(report.warnings, budget.brief, "warning")
    if trimmed:
        yield [("in full: ", "dim"), (_in_full(report), "")]
    if comparison:
        if comparison.sources:
            yield [("sha256: ", "dim"), (listed(comparison.sources, budget.names), "")]
        for label, text in report.coverage.items():
            yield [(f"{label}: ", "dim"), (text, "")]
    yield [(report.verdict.upper(), f"bold {STYLES[report.tone]}"), (f": {report.reason}", "")]


def _in_full(report: Report) -> str:
    compare: tuple[str, ...] = ()
    if comparison := report.comparison:
        sides = (*comparison.baselines, comparison.candidate)
        if len(sides) != 2 or sides[0] == sides[1] or not all(map(_SIDE.fullmatch, sides)):
            return "the HTML and JSON reports"
        compare = ("--compare", *sides)
    return shlex.join(
        ("ci-mpi", "report", *compare, "--format", "html", "--output", "report.html", *report.options)
    )


def _heading(finding: ReportedFinding, budget: Budget) -> Line:
    return [
        (finding.kind, STYLES[finding.tone]),
        (f": {escaping.line(finding.summary, budget.width)}", "bold"),
    ]


def _where(cells: Sequence[str]) -> str:
    return cells[0] if len(cells) == 1 else count(len(cells), "cell")


def _fact(label: str, text: str, style: str = "") -> Line:
    return [(f"  {label:<10}", "dim"), (text, style)]


def _details(details: Sequence[str], most: int, budget: Budget) -> Iterator[Line]:
    for detail in details[:most]:
        yield [(f"  - {escaping.line(detail, budget.width)}", "")]
    yield from _more(details, most, indent="  ")


def _more(items: Sized, shown: int, noun: str = "", indent: str = "") -> Iterator[Line]:
    return ([(indent + text, "dim")] for text in more(items, shown, noun))
