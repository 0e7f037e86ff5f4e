"""The report for scripts. Nothing in it is trimmed."""

import json
import re

import msgspec

from ci_mpi.comparison.outcome import Change, Note
from ci_mpi.reports import speed
from ci_mpi.reports.cells import ReportedCell
from ci_mpi.reports.findings import ReportedFinding
from ci_mpi.reports.model import Report
from ci_mpi.results.outcome import Outcome, TestResult
from ci_mpi.results.record import Record

_TEST_KEYS = (
    "status",
    "failure",
    "flaky",
    "phase",
    "suite",
    "name",
    "seconds",
    "attempts",
    "failures",
    "known",
)
_ESCAPED = re.compile(r"[^\x00-\x7e]|(?<=##)\[")  # controls among them, and GitHub's marker for a command


def render(report: Report) -> str:
    document: dict[str, object] = {"title": report.title}
    if comparison := report.comparison:
        told = {id(finding.change): finding for finding in report.findings}
        document |= {
            "verdict": comparison.verdict,
            "reason": comparison.reason,
            "candidate": comparison.candidate,
            "baselines": comparison.baselines,
            "sources": comparison.sources,
            "not_covered": comparison.not_covered,
            "changes": [_change(change, told[id(change)]) for change in comparison.changes],
            "notes": [_note(note) for note in comparison.notes],
            "speed": speed.as_json(comparison),
        }
    document |= {"cells": [_cell(cell) for cell in report.cells], "warnings": report.warnings}
    # msgspec refuses the surrogates of an undecodable path, but it indents many times faster.
    compact = json.dumps(msgspec.to_builtins(document), ensure_ascii=False).encode(errors="replace")
    return _ESCAPED.sub(_escape, msgspec.json.format(compact).decode()) + "\n"


def _escape(match: re.Match[str]) -> str:
    return r"\u005b" if match[0] == "[" else json.dumps(match[0])[1:-1]


def _change(change: Change, finding: ReportedFinding) -> dict[str, object]:
    return {
        "kind": change.kind,
        "cells": change.cells,
        "summary": change.summary,
        "failure": finding.failure,
        "test": change.test,
        "details": change.details,
        "differences": change.differences,
        "changed": finding.changed,
        "pattern": change.pattern,
        "sibling": change.sibling,
        "against": list(dict.fromkeys(pair.against for pair in change.pairs)),
        "bisect": change.bisect and change.bisect._asdict(),
        "first_bad": next(iter(change.suspects)) if len(change.suspects) == 1 else None,
        "suspects": list(change.suspects),
    }


def _note(note: Note) -> dict[str, object]:
    return {name: getattr(note, name) for name in ("kind", "summary", "cells", "details", "differences")}


def _test(test: TestResult) -> dict[str, object]:
    return {name: getattr(test, name) for name in _TEST_KEYS}


def _cell(cell: ReportedCell) -> dict[str, object]:
    # A cell with no result has the same keys as any other, and is never a pass.
    record = cell.record or Record(
        run="", axes=cell.axes, machine="", runtime="host", build=Outcome(status="error"), clean=False
    )
    log = cell.failure and cell.log_of(cell.failure)
    return {
        "id": record.id,
        "status": record.status,
        "phase": record.phase,
        "reused": cell.status.reused,
        "failure": cell.failure,
        "gap": None if cell.record else cell.status.gap or "it has no result",
        **msgspec.structs.asdict(cell.axes),
        "required": record.required,
        "side": cell.side,
        "machine": record.machine or None,
        "run": record.run or None,
        "flaky": record.outcome.flaky,
        "known": cell.status.known,
        "unexpected_pass": cell.status.unexpected_pass,
        "skip": record.skip,
        "source": record.source,
        "configure": record.configure,
        "environment": record.environment,
        "clean": record.clean,
        "incremental": record.incremental,
        "objects_reused": record.objects_reused,
        "cuda_level": record.cuda_level,
        "nodes": record.nodes,
        "is_dependency": record.is_dependency,
        "uses": record.uses,
        "loads": record.loads,
        "seconds": round(record.seconds, 3),
        "phases": record.phases,
        "directory": cell.status.directory and str(cell.status.directory),
        "log": log and str(log),
        "build": record.build.status,
        "kept_install": record.kept_install,
        "tests": sum(tally.passed + tally.failed + tally.skipped for tally in record.suites.values()),
        "suites": {
            name: {"passed": t.passed, "failed": t.failed, "skipped": t.skipped}
            for name, t in record.suites.items()
        },
        "failed_tests": {test.id: _test(test) for test in record.failed_tests},
    }
