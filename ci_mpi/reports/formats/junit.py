"""JUnit XML: a suite for each cell, holding a case for the cell and one for each of its tests.

With a comparison it agrees with the verdict: only no-go is a failure and only incomplete an error.
"""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ci_mpi.diagnosis.failure import Failure
from ci_mpi.reports import escaping, logs, wording
from ci_mpi.reports.cells import TONES, ReportedCell
from ci_mpi.reports.model import Report
from ci_mpi.reports.wording import headline

_TAGS = {"bad": "failure", "unsure": "error", "quiet": "skipped", "good": "failure"}
_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_DETAILS = 100  # each cell repeats them


def render(report: Report) -> str:
    root = Element("testsuites", name=escaping.line(report.title))
    if report.comparison:  # It can be incomplete with no cell to blame, as when all were skipped.
        about = {f"sha256 {location}": sha256 for sha256, location in report.sources.items()}
        case = _case(_suite(root, report.title, about | report.coverage, 0), "verdict")
        if report.comparison.exit_status:
            _outcome(case, report.verdict, report.reason)
    for cell in report.tested:
        _cell(root, cell, report)
    for suite in (root, *root):
        tags = Counter(element.tag for element in suite.iter())
        suite.attrib.update({total: str(tags[tag]) for total, tag in _TOTALS.items()})
    indent(root)
    text = tostring(root, encoding="unicode")
    return escaping.defused_markup(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n')


def _cell(root: Element, cell: ReportedCell, report: Report) -> None:
    record, known = cell.record, cell.status.known
    about = {"notes": cell.remarks}
    if record:
        about |= {"machine": record.machine, "sha256": record.source.sha256 if record.source else ""}
    seconds = record.seconds if record else 0
    suite = _suite(root, cell.name, {name: value for name, value in about.items() if value}, seconds)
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
    for test in cell.tests:
        case = _case(suite, test.id, test.seconds)
        if test.status == "skipped":
            _outcome(case, "skipped", "")
        elif test.status != "passed":
            said = ("flaky" if test.flaky else None, headline(test.failure) if test.failure else None, known)
            message = "; ".join(filter(None, said)) or "failed"
            evidence = _evidence(cell, test.failure) if test.failure else ""
            _outcome(case, report.kind_of_failed_test(cell, test), message, evidence)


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
def _suite(root: Element, name: str, properties: dict[str, str], seconds: float) -> Element:
    suite = SubElement(root, "testsuite", name=escaping.line(name), time=f"{seconds:.3f}")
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
