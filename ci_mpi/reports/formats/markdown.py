"""The report for a pull request or a step summary."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ci_mpi.reports import escaping
from ci_mpi.reports.budget import Budget, fitted
from ci_mpi.reports.findings import ReportedFinding
from ci_mpi.reports.model import Report
from ci_mpi.reports.wording import COLUMNS, count, listed, more

COMMENT_LIMIT = 65_000  # GitHub takes 65,536 characters; the rest is for a bot's own marker
_MARKS = {"bad": ":x:", "unsure": ":warning:", "quiet": ":heavy_minus_sign:", "good": ":white_check_mark:"}
# GitHub finds mentions, issue numbers and addresses in escaped text too. Only code is left alone.
_ORDINARY = re.compile(
    r"(?!.*(?:www\.|gh-\d))[(\"']?[^\W_]+(?:[-'/.,][^\W_]+)*[)\"']?[.,;:?]?", re.IGNORECASE
)
_OPEN = 8  # lines of a list that are shown unfolded


def render(report: Report, limit: int = COMMENT_LIMIT) -> str:
    return fitted(lambda budget: "\n".join(_Page(report, budget).lines()), limit)


def _code(text: str) -> str:
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


class _Page:
    def __init__(self, report: Report, budget: Budget) -> None:
        self.report, self.budget = report, budget

    def lines(self) -> Iterator[str]:
        report, found, budget = self.report, self.report.findings, self.budget
        verdict = f"{_MARKS[report.tone]} {report.verdict.upper()}"
        yield f"## {verdict}: {self.prose(self.report.title)}\n"
        yield f"**Why:** {self.prose(report.reason)}\n"
        for label, text in report.coverage.items():
            yield self.fact(label, text)
        sources = report.sources
        for sha256, location in list(sources.items())[: budget.brief]:
            yield f"- **sha256:** {self.code(sha256)} {self.code(location)}"
        yield from (f"- {text}" for text in more(sources, budget.brief, "source"))
        for finding in found[: budget.findings]:
            yield from self.finding(finding)
        rest = [(f.kind, f.summary, [c.name for c in f.cells], ()) for f in found[budget.findings :]]
        yield from self.briefly("Further findings", rest)
        yield from self.briefly("Notes", [(n.kind, n.summary, n.cells, n.details) for n in report.notes])
        yield from self.briefly("Warnings", [("warning", text, (), ()) for text in self.report.warnings])
        yield from self.cells()

    def finding(self, finding: ReportedFinding) -> Iterator[str]:
        yield f"\n### {_MARKS[finding.tone]} {finding.kind}: {self.prose(finding.summary)}\n"
        for label, text in finding.facts(self.budget.names).items():
            yield self.fact(label, text)
        if finding.log_name:
            yield f"- **log:** {self.code(finding.log_name)}"
        yield from self.fenced(finding.excerpt(self.budget.excerpt))
        yield from self.fenced(finding.changed_lines(2 * self.budget.excerpt), "diff")
        yield from self.details(finding.details)
        yield from self.fenced(finding.commands, "sh")

    def briefly(
        self, title: str, items: Sequence[tuple[str, str, Sequence[str], Sequence[str]]]
    ) -> Iterator[str]:
        if items:
            yield f"\n### {title}\n"
        for kind, summary, cells, details in items[: self.budget.brief]:
            where = f" in {self.code(listed(cells, 1))}" if cells else ""
            yield f"- **{kind}:** {self.prose(summary)}{where}"
            yield from self.details(details)
        yield from (f"- {text}" for text in more(items, self.budget.brief))

    def cells(self) -> Iterator[str]:
        rows, total = self.report.gravest(self.budget.rows), len(self.report.tested)
        if not rows:
            yield ""
            return
        told = f"The {len(rows):,} gravest of " if len(rows) < total else ""
        yield f"\n<details{' open' if len(rows) <= 12 else ''}>"
        yield f"<summary>{told}{count(total, 'cell')}</summary>\n"
        yield f"| {' | '.join(COLUMNS)} |\n| --- | --- | ---: | --- |"
        for row in rows:
            outcome = f"{_MARKS[row.tone]} {self.prose(row.result)}"
            columns = (self.code(row.name), outcome, row.time, self.prose(row.remarks))
            yield "| " + " | ".join(column.replace("|", "\\|") for column in columns) + " |"
        yield "\n</details>\n"

    def details(self, details: Sequence[str]) -> Iterator[str]:
        shown = self.fenced([*details[: self.budget.details], *more(details, self.budget.details)])
        if len(details) > _OPEN:
            shown = [f"\n<details><summary>{count(len(details), 'item')}</summary>", *shown, "</details>\n"]
        return iter(shown)

    def fenced(self, lines: Sequence[str], language: str = "text") -> list[str]:
        text = "\n".join(escaping.line(line.expandtabs(), self.budget.width) for line in lines)
        fence = _fence(text, 3)
        return [f"\n{fence}{language}\n{text}\n{fence}\n"] if lines else []

    def fact(self, label: str, text: str) -> str:
        exact = label in ("cell", "passes", "unaffected", "at", "conflicts", "test")
        return f"- **{label}:** {self.code(text) if exact else self.prose(text)}"

    def code(self, text: str) -> str:
        return _code(escaping.line(text, self.budget.width) or " ")

    def prose(self, text: str) -> str:
        """Ordinary words as they are, and anything else as code. Not for the start of a line."""
        words = escaping.line(text, self.budget.width).split()
        runs = groupby(words, key=lambda word: bool(_ORDINARY.fullmatch(word)))
        return " ".join(" ".join(run) if ordinary else _code(" ".join(run)) for ordinary, run in runs)
