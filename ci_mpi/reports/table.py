"""The table of cells, for the reports that are made of lines."""

from typing import NamedTuple

from ci_mpi.comparison.status import CellStatus
from ci_mpi.reports import wording
from ci_mpi.reports.findings import TONES, Tone
from ci_mpi.reports.roster import Roster

_GRAVITY = {"bad": 0, "unsure": 1, "quiet": 2, "good": 3}


class Row(NamedTuple):
    name: str
    outcome: str  # with a comparison, also how it changed
    time: str
    remarks: str
    tone: Tone


HEADERS = ("cell", "result", "time", "notes")


def rows(roster: Roster, most: int | None = None) -> tuple[list[Row], int]:
    """The rows, and how many were left out. The gravest are kept."""
    cells = roster.tested
    kept = cells
    if most is not None and len(cells) > most:
        kept = sorted(cells, key=lambda cell: _GRAVITY[tone(cell, roster)])[:most]
    return [_row(cell, roster) for cell in kept], len(cells) - len(kept)


def standing(cell: CellStatus, roster: Roster) -> str:
    """The gravest change that stands against a cell, or else its state."""
    return next((kind for kind in roster.kinds(cell) if kind != "fixed"), None) or wording.state(cell)


def tone(cell: CellStatus, roster: Roster) -> Tone:
    """A build that passed and must not ship is not shown in green."""
    return TONES[standing(cell, roster)]


def _row(cell: CellStatus, roster: Roster) -> Row:
    kinds, record = roster.kinds(cell), cell.record
    outcome = wording.outcome(cell) + (f" ({', '.join(kinds)})" if kinds else "")
    time = wording.duration(record.seconds) if record and record.phases else ""
    return Row(roster.name(cell), outcome, time, "; ".join(wording.remarks(cell)), tone(cell, roster))
