"""Fitting a report to a screen, a comment or a mail by giving less detail, never by cutting it off."""

from collections.abc import Callable
from typing import NamedTuple

from ci_mpi.reports.escaping import defused


class Budget(NamedTuple):
    findings: int  # shown in full
    brief: int  # further findings, notes and warnings, in a line each
    details: int  # for each finding
    excerpt: int  # lines
    names: int  # in a list within a line
    rows: int  # of the table of cells
    width: int  # characters of any text from a log or a matrix


BUDGETS = (
    Budget(60, 200, 60, 40, 12, 300, 4000),
    Budget(30, 100, 30, 20, 8, 100, 2000),
    Budget(20, 40, 12, 8, 6, 40, 600),
    Budget(8, 20, 8, 5, 4, 12, 400),
    Budget(6, 8, 5, 3, 3, 8, 400),
    Budget(5, 6, 3, 1, 2, 4, 400),
    Budget(3, 8, 3, 1, 2, 0, 400),
    Budget(2, 8, 2, 1, 2, 0, 300),
    Budget(1, 14, 2, 1, 2, 0, 300),
    Budget(1, 7, 2, 1, 1, 0, 300),
    Budget(1, 3, 2, 1, 1, 0, 300),  # small enough for any input
)


def fitted(write: Callable[[Budget], str], limit: int) -> str:
    """The fullest text of less than `limit` bytes."""
    for budget in BUDGETS:
        if len((text := defused(write(budget))).encode()) < limit:
            break
    return text
