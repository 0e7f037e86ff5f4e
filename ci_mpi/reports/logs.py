"""Finding a cell's logs, and reading their ends."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from ci_mpi.comparison.status import CellStatus
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.reports import escaping

_TAIL_BYTES = 64 << 10
_WORK = re.compile(r"(?:\$[A-Z]+)?(?:/[\w.+-]+){0,20}?/(?:slots/[0-9a-f]{8}-\d+|ci-mpi(?:\.\w+)?)/work\b")
_PLACES = {"/src": "$SRC", "/build": "$BUILD", "": "$WORK"}


def with_line(log: object, failure: Failure | None) -> str:
    return f"{log}:{failure.line}" if failure and failure.line else str(log)


def address(path: Path, base: Path) -> str:
    """A link to `path` from a page in the directory `base`."""
    return quote(os.fsencode(os.path.relpath(path, base)))


def excerpt(cell: CellStatus, failure: Failure, log: Path | None, most: int) -> list[str]:
    """At most so many lines, around the one that states the cause."""
    stated = escaping.block(failure.text).strip()
    lines = escaping.block(failure.excerpt).strip("\n").splitlines() or stated.splitlines()
    lines = lines or tail(cell, log, most)
    at = next((n for n, text in enumerate(lines) if stated and stated[:200] in text), len(lines))
    start = max(0, min(at - most // 3, len(lines) - most))
    return [shortened(line) for line in lines[start : start + most]]


def shortened(text: str) -> str:
    """With a build's own directories named as `ci-mpi shell` names them."""
    if not ("/work" in text and (work := _WORK.search(text))):
        return text
    return re.sub(rf"{re.escape(work[0])}(/src|/build|)(?![\w.+-])", lambda found: _PLACES[found[1]], text)


def is_readable(cell: CellStatus, log: Path) -> bool:
    """Not if it was pruned, or is a link to something that is no log."""
    inside = cell.directory and log.resolve().is_relative_to(cell.directory.resolve().parent)
    return bool(inside) and log.is_file() and os.access(log, os.R_OK)


def tail(cell: CellStatus, log: Path | None, most: int) -> list[str]:
    """A log's last lines."""
    try:
        if not (log and is_readable(cell, log)):
            return []
        with log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return escaping.block(file.read(_TAIL_BYTES).decode(errors="replace")).splitlines()[-most:]
    except OSError:
        return []
