"""JUnit XML: a suite for each cell, holding a case for the cell and one for each of its tests.

With a comparison it agrees with the verdict: only no-go is a failure and only incomplete an error.
"""

import os
from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from xml.sax.saxutils import escape, quoteattr

from ci_mpi.diagnosis.failure import Failure
from ci_mpi.reports import escaping, logs, wording
from ci_mpi.reports.cells import TONES, ReportedCell
from ci_mpi.reports.model import Report
from ci_mpi.reports.wording import headline
from ci_mpi.results.outcome import TestResult

_TAGS = {"bad": "failure", "unsure": "error", "quiet": "skipped", "good": "failure"}
_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_DETAILS = 100  # each cell repeats them
_ROOM = 36  # for four totals to grow to ten digits each


def write(report: Report, file: BinaryIO) -> None:
    """One cell at a time, since the whole may be gigabytes. The file must be seekable, for the totals."""
    totals: Counter[str] = Counter()

    def put(text: str) -> None:
        file.write(escaping.defused_markup(text).encode(errors="replace"))

    def opening(counts: Counter[str]) -> str:
        return _opening(Element("testsuites", name=escaping.line(report.title)), counts)

    put('<?xml version="1.0" encoding="UTF-8"?>\n')
    start = file.tell()
    put(opening(totals) + " " * _ROOM)
    for suite, passed in _suites(report):
        counts = Counter(element.tag for element in suite.iter()) + Counter(testcase=len(passed))
        totals += counts
        indent(suite, level=1)
        suite[-1].tail = None
        children = "".join(tostring(child, encoding="unicode") for child in suite)
        put(f"\n  {_opening(suite, counts)}\n    {children}")
        put(_passed(suite, passed) + "\n  </testsuite>")
    put("\n</testsuites>\n")
    file.seek(start)
    put(opening(totals))
    file.seek(0, os.SEEK_END)


def _opening(element: Element, counts: Counter[str]) -> str:
    alone = Element(element.tag, element.attrib | {total: str(counts[tag]) for total, tag in _TOTALS.items()})
    return tostring(alone, encoding="unicode", short_empty_elements=False).removesuffix(f"</{element.tag}>")


def _passed(suite: Element, tests: list[TestResult]) -> str:
    """They are most of a report, and an Element for each would take five times as long."""
    names = [test.id for test in tests]
    if not "".join(names).isprintable():
        names = [escaping.line(name) for name in names]
    quoted = escape("\n".join(names), {'"': "&quot;"}).split("\n")
    start = f"\n    <testcase classname={quoteattr(suite.attrib['name'])} name="
    return "".join(
        [
            f'{start}"{name}" time="{test.seconds:.3f}" />' if test.seconds else f'{start}"{name}" />'
            for name, test in zip(quoted, tests, strict=False)
        ]
    )


def _suites(report: Report) -> Iterator[tuple[Element, list[TestResult]]]:
    """Each suite, and apart from it the tests that passed."""
    if report.comparison:  # It can be incomplete with no cell to blame, as when all were skipped.
        about = {f"sha256 {location}": sha256 for sha256, location in report.sources.items()}
        suite = _suite(report.title, about | report.coverage, 0)
        case = _case(suite, "verdict")
        if report.comparison.exit_status:
            _outcome(case, report.verdict, report.reason)
        yield suite, []
    for cell in report.tested:
        tests = cell.tests
        others = [test for test in tests if test.status != "passed"]
        yield _cell(cell, others, report), [test for test in tests if test.status == "passed"]


def _cell(cell: ReportedCell, others: list[TestResult], report: Report) -> Element:
    record, known = cell.record, cell.status.known
    about = {"notes": cell.remarks}
    if record:
        about |= {"machine": record.machine, "sha256": record.source.sha256 if record.source else ""}
    seconds = record.seconds if record else 0
    suite = _suite(cell.name, {name: value for name, value in about.items() if value}, seconds)
    case = _case(suite, "cell", seconds)
    if cell.tone != "good":
        told = [finding for finding in report.findings_of[cell] if finding.tone != "good"]
        said = (known, record.skip if record else None, *(finding.summary for finding in told))
        body = [cell.outcome]
        for finding in told:
            details = (*finding.details[:_DETAILS], *wording.more(finding.details, _DETAILS))
            body += [f"{finding.kind}: {finding.summary}", *details]
        body += [_evidence(cell, cell.failure)] if cell.failure else []
        _outcome(case, cell.kind, wording.listed(filter(None, said), 3) or cell.outcome, "\n".join(body))
    for test in others:
        case = _case(suite, test.id, test.seconds)
        if test.status == "skipped":
            _outcome(case, "skipped", "")
        else:
            said = ("flaky" if test.flaky else None, headline(test.failure) if test.failure else None, known)
            message = "; ".join(filter(None, said)) or "failed"
            evidence = _evidence(cell, test.failure) if test.failure else ""
            _outcome(case, report.kind_of_failed_test(cell, test), message, evidence)
    return suite


def _evidence(cell: ReportedCell, failure: Failure) -> str:
    log = cell.log_of(failure)
    facts = {
        "cause": headline(failure),
        "at": failure.location,
        "conflicts": failure.other_location,
        "log": log and logs.with_line(log, failure),
        "hint": failure.hint,
    }
    return "".join(f"{label}: {text}\n" for label, text in facts.items() if text) + failure.excerpt


# The library escapes markup but passes characters that XML can't hold, so each text is made printable.
def _suite(name: str, properties: dict[str, str], seconds: float) -> Element:
    suite = Element("testsuite", name=escaping.line(name), time=f"{seconds:.3f}")
    if properties:
        holder = SubElement(suite, "properties")
        for key, value in properties.items():
            SubElement(holder, "property", name=escaping.line(key), value=escaping.line(value))
    return suite


def _case(suite: Element, name: str, seconds: float = 0) -> Element:
    case = SubElement(suite, "testcase", classname=suite.attrib["name"], name=escaping.line(name))
    if seconds:
        case.set("time", f"{seconds:.3f}")
    return case


def _outcome(case: Element, kind: str, message: str, body: str = "") -> None:
    """Say why a case didn't pass."""
    tag = _TAGS[TONES[kind]]
    typed = {} if tag == "skipped" else {"type": kind}  # the schema has none there
    SubElement(case, tag, typed, message=escaping.line(message)).text = escaping.block(body)
