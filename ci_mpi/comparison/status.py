"""Each cell's status by its own latest result, without a comparison."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ci_mpi.comparison.known import Expectations
from ci_mpi.matrix.cell import Axes
from ci_mpi.results.evidence import Evidence
from ci_mpi.results.outcome import TestResult
from ci_mpi.results.record import Record
from ci_mpi.results.store import History, Store


@dataclass(frozen=True)
class CellStatus:
    axes: Axes
    record: Record | None
    directory: Path | None = None  # holds the record's logs
    gap: str | None = None  # why there is no record
    known: str | None = None  # why its failure is expected
    unexpected_pass: str | None = None  # why it was expected to fail
    reused: bool = False  # the run that is being reported didn't build it
    tests: Callable[[], Mapping[str, TestResult]] = dict  # read only for a report that lists them all


def cell_status(
    record: Record, store: Store, expectations: Expectations, *, reused: bool = False
) -> CellStatus:
    known, unexpected = expectations.excuse(record), expectations.disappointed(record)
    return CellStatus(
        record.axes,
        record,
        store.directory(record),
        None,
        known,
        unexpected,
        reused,
        partial(store.tests, record),
    )


def latest(histories: Iterable[History], store: Store, expectations: Expectations) -> list[CellStatus]:
    return [
        cell_status(Evidence.of(history.latest, store, history.records).record, store, expectations)
        if history.latest
        else CellStatus(history.axes, None, gap=history.gap or "it has no result")
        for history in histories
    ]


def exit_status(standings: Sequence[CellStatus]) -> int:
    if any(s.record and s.record.status == "failed" and not s.known for s in standings):
        return 1
    return 3 if any(not s.record or s.record.status == "error" for s in standings) else 0
