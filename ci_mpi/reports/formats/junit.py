"""JUnit XML: a suite for each cell, holding a case for the cell and one for each of its tests.

With a comparison it agrees with the verdict: only no-go is a failure and only incomplete an error.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from typing import NamedTuple

from ci_mpi.comparison.outcome import NO_GO
from ci_mpi.comparison.status import CellStatus
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.reports import escaping, logs, table, wording
from ci_mpi.reports.findings import TONES, Finding, findings, headline
from ci_mpi.reports.model import Report
from ci_mpi.reports.roster import Roster

_ELEMENTS = {"bad": "failure", "unsure": "error", "quiet": "skipped", "good": ""}
_DETAILS = 100  # each cell repeats them


class _Case(NamedTuple):
    name: str
    element: str = ""  # none for a pass
    kind: str = ""
    message: str = ""
    body: str = ""
    seconds: float = 0


def render(report: Report) -> str:
    roster = Roster(report)
    touching: dict[int, list[Finding]] = defaultdict(list)
    for finding in findings(roster):
        for cell in finding.cells:
            touching[id(cell)].append(finding)
    totals: Counter[str] = Counter()
    suites = []
    if report.comparison:  # It can be incomplete with no cell to blame, as when all were skipped.
        verdict = _Case("verdict", _ELEMENTS[TONES[roster.verdict]], roster.verdict, roster.reason)
        about = {f"sha256 {location}": sha256 for sha256, location in roster.sources().items()}
        suites.append(_suite(report.title, [verdict], about | roster.coverage(), totals))
    for cell in roster.tested:
        cases = [_cell(cell, roster, touching[id(cell)]), *_tests(cell, roster, touching[id(cell)])]
        suites.append(_suite(roster.name(cell), cases, _properties(cell), totals))
    root = f'<testsuites name="{_attribute(report.title)}" {_counts(totals)}>'
    return escaping.defused_markup(
        f'<?xml version="1.0" encoding="UTF-8"?>\n{root}\n{"".join(suites)}</testsuites>\n'
    )


def _cell(cell: CellStatus, roster: Roster, touching: list[Finding]) -> _Case:
    kind, seconds = table.standing(cell, roster), cell.record.seconds if cell.record else 0
    if not (element := _ELEMENTS[TONES[kind]]):
        return _Case("cell", seconds=seconds)
    told = [finding for finding in touching if finding.tone != "good"]
    said = [cell.known, cell.record and cell.record.skip, *(finding.summary for finding in told)]
    message = wording.listed((text for text in said if isinstance(text, str)), 3) or wording.outcome(cell)
    body = [wording.outcome(cell)]
    for finding in told:
        details = (*finding.details[:_DETAILS], *wording.more(finding.details, _DETAILS))
        body += [f"{finding.kind}: {finding.summary}", *details]
    if cell.record and cell.record.failure:
        body.append(_evidence(cell, cell.record.failure))
    return _Case("cell", element, kind, message, "\n".join(body), seconds)


def _tests(cell: CellStatus, roster: Roster, touching: list[Finding]) -> Iterator[_Case]:
    for name, test in cell.record.tests.items() if cell.record else ():
        if test.status != "failed":
            yield _Case(name, "skipped" if test.status == "skipped" else "")
            continue
        own = (finding.kind for finding in touching if name in finding.tests and finding.tone != "good")
        kind = next(own, None) or table.standing(cell, roster)
        if kind in NO_GO and test.failure and not any(name in finding.tests for finding in touching):
            kind = "known"  # a comparison names every failed test that the matrix doesn't excuse
        elif kind == "failed" and test.failure and test.failure.machinery:
            kind = "error"
        said = (test.flaky and "flaky", test.failure and headline(test.failure), cell.known)
        message = "; ".join(text for text in said if isinstance(text, str)) or "failed"
        body = _evidence(cell, test.failure) if test.failure else ""
        yield _Case(name, _ELEMENTS[TONES[kind]] or "failure", kind, message, body)


def _evidence(cell: CellStatus, failure: Failure) -> str:
    log = logs.of_failure(cell, failure)
    facts = {
        "cause": headline(failure),
        "at": failure.location,
        "conflicts": failure.other_location,
        "log": log and logs.with_line(log, failure),
        "hint": failure.hint,
    }
    return "".join(f"{label}: {text}\n" for label, text in facts.items() if text) + failure.excerpt


def _properties(cell: CellStatus) -> dict[str, str]:
    found = {"notes": "; ".join(wording.remarks(cell))}
    if record := cell.record:
        found |= {"machine": record.machine, "sha256": record.source.sha256 if record.source else ""}
    return {name: value for name, value in found.items() if value}


def _suite(name: str, cases: list[_Case], properties: dict[str, str], totals: Counter[str]) -> str:
    counts, name = Counter(case.element for case in cases), _attribute(name)
    totals.update(counts)
    lines = [f'<testsuite name="{name}" {_counts(counts)} time="{cases[0].seconds:.3f}">']
    if properties:
        each = (f'<property name="{_attribute(k)}" value="{_attribute(v)}"/>' for k, v in properties.items())
        lines.append(f"  <properties>{''.join(each)}</properties>")
    for case in cases:
        start = f'  <testcase classname="{name}" name="{_attribute(case.name)}"'
        start += f' time="{case.seconds:.3f}"' if case.seconds else ""
        if not case.element:
            lines.append(f"{start}/>")
            continue
        kind = "" if case.element == "skipped" else f' type="{case.kind}"'  # the schema has none there
        body = escape(escaping.block(case.body), quote=False)
        outcome = f'<{case.element}{kind} message="{_attribute(case.message)}">{body}</{case.element}>'
        lines.append(f"{start}>{outcome}</testcase>")
    return "\n".join(lines) + "\n</testsuite>\n"


def _counts(counts: Counter[str]) -> str:
    failures, errors, skipped = counts["failure"], counts["error"], counts["skipped"]
    return f'tests="{counts.total()}" failures="{failures}" errors="{errors}" skipped="{skipped}"'


@lru_cache(maxsize=4096)  # every cell has the same tests
def _attribute(text: str) -> str:
    return escape(escaping.line(text))
