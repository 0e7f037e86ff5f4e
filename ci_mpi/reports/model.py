"""What every report is rendered from."""

from dataclasses import dataclass

from ci_mpi.comparison.outcome import Comparison
from ci_mpi.comparison.status import CellStatus


@dataclass(frozen=True)
class Report:
    title: str  # such as "mpich@4.2.1 against mpich@4.0.2", or "Latest results"
    cells: tuple[CellStatus, ...]  # with a comparison, those of both sides
    comparison: Comparison | None = None
    warnings: tuple[str, ...] = ()  # such as damaged records
    options: tuple[str, ...] = ()  # arguments that a suggested command must repeat, such as --results DIR
