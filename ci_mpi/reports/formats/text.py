"""The report for a mailing list, whose readers have neither the logs nor ci-mpi."""

import textwrap
from collections.abc import Iterator, Sequence

from ci_mpi.reports import escaping
from ci_mpi.reports.budget import Budget, fitted
from ci_mpi.reports.findings import ReportedFinding
from ci_mpi.reports.model import Report
from ci_mpi.reports.wording import headline, listed, more

MAIL_LIMIT = 140_000  # lists hold mail over 150 KB, headers and a greeting included
_WIDTH = 76
_LABEL = 15


def render(report: Report) -> str:
    def write(budget: Budget) -> str:
        lines = _lines(report, budget)
        return "".join(f"{escaping.line(line.expandtabs(), budget.width).rstrip()}\n" for line in lines)

    return fitted(write, MAIL_LIMIT)


def _lines(report: Report, budget: Budget) -> Iterator[str]:
    found = report.findings
    yield f"Subject: {_subject(report)}"
    yield ""
    yield f"{report.verdict.upper()}: {report.title}"
    yield from _wrapped("", report.reason, budget)
    yield ""
    sources = report.sources
    for sha256, location in list(sources.items())[: budget.brief]:
        yield f"  source: {location}"
        yield f"  sha256: {sha256}"
    yield from _list(more(sources, budget.brief, "source"), 1)
    for label, text in report.coverage.items():
        yield from _wrapped(f"  {label}: ", text, budget)
    for number, finding in enumerate(found[: budget.findings], 1):
        yield from _finding(number, finding, budget)
    rest = [
        f"{f.kind}: {f.summary} ({listed((c.name for c in f.cells), 1)})" for f in found[budget.findings :]
    ]
    yield from _section("Further findings", _list(rest, budget.brief))
    yield from _section("Notes", list(_notes(report, budget)))
    yield from _section("Warnings", _list(report.warnings, budget.brief))
    rows = report.gravest(budget.rows)
    width = max((len(row.name) for row in rows), default=0)
    cells = [f"  {r.name:<{width}}  {r.result}{f'; {r.remarks}' if r.remarks else ''}" for r in rows]
    yield from _section("Cells", cells + _list(more(report.tested, len(rows), "cell"), 1))


def _subject(report: Report) -> str:
    """The version, what went wrong in which phase and on which platform, and the other causes."""
    grave = report.blocking
    worst = next(iter(grave), None)
    cells = worst.cells if worst else report.tested
    versions = listed((f"{cell.axes.mpi} {cell.axes.version}" for cell in cells), 2) or report.title
    platforms = listed((cell.axes.toolchain for cell in cells), 3)
    if not worst:
        passing = listed((c.axes.toolchain for c in cells if c.state == "passed"), 3)
        what = f"passes on {passing}" if passing else "nothing passed"
    elif worst.failure and (record := worst.witness.record) and record.phase:
        verb = "fails" if record.status == "failed" else "could not run"
        what = f"{record.phase} {verb} on {platforms} ({worst.failure.cause})"
    else:
        what = f"{worst.kind} on {platforms}"
    # The others, by their cause where they have one.
    names = [headline(finding.failure) if finding.failure else finding.kind for finding in grave]
    also = f"; also {listed(names[1:], 3)}" if names[1:] else ""
    return escaping.line(f"[{report.verdict}] {versions}: {what}", 160) + escaping.line(also, 120)


def _finding(number: int, finding: ReportedFinding, budget: Budget) -> Iterator[str]:
    yield from ("", "-" * _WIDTH)
    yield from _wrapped(f"{number}. ", f"{finding.kind}: {finding.summary}", budget)
    yield ""
    facts, record = finding.facts(budget.names), finding.witness.record
    evidence = record if finding.tone != "good" else None
    if evidence:
        facts["built with"] = ", ".join(f"{name} {version}" for name, version in evidence.uses.items())
        facts["patches"] = ", ".join(evidence.source.patches) if evidence.source else ""
    for label, text in facts.items():
        yield from _wrapped(f"  {label}:".ljust(_LABEL), text, budget)
    if finding.details:
        yield from ("", *_list(finding.details, budget.details))
    if evidence and evidence.configure:
        yield from ("", f"  Configure line of {finding.witness.name}:", f"    {evidence.configure}")
    if evidence and evidence.environment:
        yield from ("", "  Environment:")
        yield from (f"    {name}: {value}" for name, value in list(evidence.environment.items())[:20])
    if excerpt := finding.excerpt(budget.excerpt):
        yield from ("", f"  From {finding.log_name or 'the log'}:", *(f"    {line}" for line in excerpt))
    if finding.changed:
        yield from ("", *(f"  {line}" for line in finding.changed_lines(2 * budget.excerpt)))


def _notes(report: Report, budget: Budget) -> Iterator[str]:
    notes = report.notes
    for note in notes[: budget.brief]:
        where = f" ({listed(note.cells, 2)})" if note.cells else ""
        yield from _wrapped("  ", f"{note.kind}: {note.summary}{where}", budget)
        yield from (f"  {line}" for line in _list(note.details, min(budget.details, 10)))
    yield from _list(more(notes, budget.brief, "note"), 1)


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", "-" * _WIDTH, title, "", *lines] if lines else []


def _list(items: Sequence[str], most: int) -> list[str]:
    return [f"  {item}" for item in (*items[:most], *more(items, most))]


def _wrapped(lead: str, text: str, budget: Budget) -> list[str]:
    return textwrap.wrap(
        escaping.line(text, budget.width),
        _WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,  # ids and paths stay whole
        break_on_hyphens=False,
    )
