"""Inside GitHub Actions: folded logs, annotations and the step summary."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from ci_mpi.reports import escaping, logs
from ci_mpi.reports.findings import ReportedFinding
from ci_mpi.reports.model import Report
from ci_mpi.reports.terminal import screen
lazy from ci_mpi.reports.formats.markdown import render

ANNOTATIONS = 10  # of each type; GitHub drops the rest without a word
SUMMARY_LIMIT = 1 << 20
_LOGS, _LINES, _WIDTH = 30, 100, 1000
_TYPES = {"bad": "error", "unsure": "warning", "quiet": "notice", "good": "notice"}


def publish(report: Report, file: TextIO) -> None:
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    messages = [(_TYPES[f.tone], f"{f.kind}: {f.summary}", _message(f)) for f in report.findings]
    if report.comparison:
        messages.insert(0, (_TYPES[report.tone], f"{report.verdict}: {report.title}", report.reason))
    messages += [("warning", "ci-mpi", warning) for warning in report.warnings]
    if trouble := _summarize(report):
        messages.append(("warning", "ci-mpi", trouble))
    screen.write_as_is(
        "".join(f"{line}\n" for line in (*_folded(report.findings), *_annotations(messages))), file
    )


def _folded(found: list[ReportedFinding]) -> Iterator[str]:
    for finding in [finding for finding in found if finding.failure and finding.tone != "good"][:_LOGS]:
        if lines := logs.tail(finding.witness.status, finding.log, _LINES):
            title = escaping.line(f"{finding.witness.name}: the end of {finding.log}")
            yield f"::group::{_data(title)}"
            yield from (escaping.defused(escaping.line(line.expandtabs(), _WIDTH)) for line in lines)
            yield "::endgroup::"


def _annotations(messages: list[tuple[str, str, str]]) -> Iterator[str]:
    for kind in ("error", "warning", "notice"):
        same = [(title, text) for other, title, text in messages if other == kind]
        if len(same) > ANNOTATIONS:
            same[ANNOTATIONS - 1 :] = [
                ("ci-mpi", f"{len(same) - ANNOTATIONS + 1} more: see the step summary.")
            ]
        for title, text in same:
            title = _data(escaping.line(title, 200)).replace(":", "%3A").replace(",", "%2C")
            yield f"::{kind} title={title}::{_data(text[:4000])}"


def _message(finding: ReportedFinding) -> str:
    facts = (f"{label}: {text}" for label, text in finding.facts(5).items())
    return "\n".join((*facts, *finding.details[:5], *finding.excerpt(5)))


def _data(text: str) -> str:
    return escaping.defused(escaping.block(text)).replace("%", "%25").replace("\n", "%0A")


def _summarize(report: Report) -> str | None:
    """Add to the step summary, or say why not."""
    if not (name := os.environ.get("GITHUB_STEP_SUMMARY")):
        return None
    try:
        with Path(name).open("ab") as summary:
            room = SUMMARY_LIMIT - summary.tell() - 2  # an earlier command of the step may have written too
            text = render(report, room).encode()
            if len(text) >= room:
                return "The step summary is full."
            summary.write(b"\n" + text)
    except OSError as error:
        return f"Cannot write the step summary: {error.strerror}"
    return None
