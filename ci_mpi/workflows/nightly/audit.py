"""Which cells are due for a clean build, so that reused objects can hide nothing for more than a week."""

from collections.abc import Hashable, Sequence
from datetime import UTC, datetime, timedelta

from ci_mpi.matrix.cell import Axes, Cell
from ci_mpi.results.record import Record, site_of, time_of
from ci_mpi.results.store import Store

_DUE = timedelta(days=6, hours=12)  # nights don't start on the minute


def due_for_clean(cells: Sequence[Cell], store: Store) -> frozenset[str]:
    lines: dict[Hashable, list[Record]] = {}
    for name in {cell.package.name for cell in cells}:
        for history in store.histories(name):
            own = lines.setdefault(_line(history.axes, history.site), [])
            own += (record for record in history.records if record.is_real)

    def is_due(records: Sequence[Record]) -> bool:
        if not records:
            return False
        built = [(time_of(record.built or record.run), record.clean) for record in records]
        since = max((time for time, clean in built if clean), default=min(built)[0])
        return datetime.now(UTC) - since > _DUE

    return frozenset(c.id for c in cells if is_due(lines.get(_line(c.axes, site_of(c)), ())))


def _line(axes: Axes, site: str) -> Hashable:
    """A track's cell has another version each night."""
    return axes.lineage if axes.branch else axes.id, site
