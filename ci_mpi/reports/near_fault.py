"""What the baseline's logs and source say about a regression. None of it is stored."""

import re
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ci_mpi.diagnosis.build_changes import changed_answers, changed_flags
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.diagnosis.source_changes import hunks
from ci_mpi.inputs.cache import Cache
from ci_mpi.reports import logs
from ci_mpi.reports.cells import ReportedCell
from ci_mpi.reports.wording import more
lazy from ci_mpi.diagnosis.classify import diagnose
lazy from ci_mpi.diagnosis.reading import READ_ERRORS

_LARGEST = 8 << 20  # of a log that is compared
_MOST_FLAGS, _MOST_ANSWERS, _MOST_HUNKS = 12, 6, 3
_SYMBOL = re.compile(r"[A-Za-z_][\w./+-]{2,80}")


def relocated(failure: Failure, cell: ReportedCell, baseline: ReportedCell) -> Failure:
    """An unknown cause, with the line that the passing log points to. Its class and signature stay."""
    is_open = failure.cause == "unknown" and not failure.location
    found = _beside_passing_log(failure, cell, baseline) if is_open else None
    return replace(failure, line=found.line, text=found.text, excerpt=found.excerpt) if found else failure


def _beside_passing_log(failure: Failure, cell: ReportedCell, baseline: ReportedCell) -> Failure | None:
    bad, good = _twin_logs(failure, cell, baseline)
    with suppress(*READ_ERRORS):
        return diagnose(bad, failed=True, against=good) if bad and good else None
    return None


def changes(failure: Failure, cell: ReportedCell, baseline: ReportedCell) -> dict[str, list[str]]:
    """By what changed, the lines that show it."""
    bad, good = map(_text, _twin_logs(failure, cell, baseline))
    file = (failure.location or "").partition(":")[0]
    links = "reference" in failure.text or not file
    before_fault = "\n".join(bad.split("\n", failure.line or 0)[: failure.line or 0][:-1])
    flags = changed_flags(good, before_fault, "" if links else file) if _is_a_tools(failure) else []
    configured = (_text(_usable(side, side.log_of_phase("configure"))) for side in (baseline, cell))
    answers = changed_answers(next(configured), next(configured), f"{failure.subject or ''} {failure.text}")
    # A rule may have matched a line that the passing baseline printed too.
    is_old = failure.text and logs.shortened(failure.text) in good
    news = _beside_passing_log(failure, cell, baseline) if is_old else None
    doubt = f"The baseline passed with that same line. Line {news.line} is new:" if news else ""
    found = {
        "log": [doubt, logs.shortened(news.text)]
        if news and news.line != failure.line and logs.shortened(news.text) not in good
        else [],
        "flags": [*flags[:_MOST_FLAGS], *more(flags, _MOST_FLAGS)],
        "configure": [*answers[:_MOST_ANSWERS], *more(answers, _MOST_ANSWERS)],
        "source": _source(failure, cell, baseline),
    }
    return {label: lines for label, lines in found.items() if lines}


def _is_a_tools(failure: Failure) -> bool:
    """Only a compiler's or linker's complaint follows a command whose flags matter."""
    return bool(failure.location) or bool(
        re.search(r"\b(?:ld|lld|g?cc|clang|nvcc)\b|reference", failure.text)
    )


def _source(failure: Failure, cell: ReportedCell, baseline: ReportedCell) -> list[str]:
    origins = [side.record.source for side in (baseline, cell) if side.record and side.record.source]
    if len({origin.sha256 for origin in origins}) != 2:
        return []
    old, new = (Cache.default().source(Path(origin.sha256).name) for origin in origins)
    places = [place for place in (failure.location, failure.other_location) if place]
    symbol = failure.subject if _SYMBOL.fullmatch(failure.subject or "") else None
    symbol = None if failure.cause in ("unknown", "timeout", "warning-as-error") else symbol
    with suppress(OSError, ValueError):  # It was pruned, or built on another machine.
        found = hunks(old, new, places, symbol) if places or symbol else []
        return [*(line for one in found[:_MOST_HUNKS] for line in one), *more(found, _MOST_HUNKS, "hunk")]
    return []


def _twin_logs(
    failure: Failure, cell: ReportedCell, baseline: ReportedCell
) -> tuple[Path | None, Path | None]:
    """The log that shows the failure, and the baseline's of the same phase."""
    bad = cell.log_of(failure)
    phases = baseline.record.phases if baseline.record and bad else ()
    name = next((one.name for one in phases if one.passed and bad and one.log == bad.name), "")
    return _usable(cell, bad), _usable(baseline, baseline.log_of_phase(name))


def _usable(cell: ReportedCell, log: Path | None) -> Path | None:
    return log if log and logs.is_readable(cell.status, log) and log.stat().st_size <= _LARGEST else None


def _text(log: Path | None) -> str:
    return logs.shortened(log.read_text(errors="replace")) if log else ""
