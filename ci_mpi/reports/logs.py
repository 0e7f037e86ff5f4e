"""Finding a cell's logs, and reading their ends."""

import os
from pathlib import Path

from ci_mpi.comparison.status import CellStatus
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.reports import escaping

_TAIL_BYTES = 64 << 10


def with_line(log: object, failure: Failure | None) -> str:
    return f"{log}:{failure.line}" if failure and failure.line else str(log)


def tail(cell: CellStatus, log: Path | None, most: int) -> list[str]:
    """A log's last lines. Empty if it was pruned, or is a link to something that is no log."""
    try:
        if not (
            log
            and cell.directory
            and log.is_file()
            and log.resolve().is_relative_to(cell.directory.resolve().parent)
        ):
            return []
        with log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return escaping.block(file.read(_TAIL_BYTES).decode(errors="replace")).splitlines()[-most:]
    except OSError:
        return []
