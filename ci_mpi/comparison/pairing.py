"""Pairing the stored results of a candidate with those of its baseline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from ci_mpi.comparison.outcome import Pair
from ci_mpi.matrix.cell import Axes
from ci_mpi.results.evidence import Evidence
from ci_mpi.results.outcome import Outcome
from ci_mpi.results.record import Record, new_run
from ci_mpi.results.store import History, Store
from ci_mpi.results.validity import Today, outdated


@dataclass(frozen=True)
class Skip:
    why: str
    excluded: bool  # by the matrix itself, so that not even --force builds it


@dataclass(frozen=True)
class Side:
    name: str
    histories: Sequence[History]
    expected: Mapping[Axes, Skip | None] = field(default_factory=dict)  # the matrix's cells
    today: Callable[[Axes], Today] = lambda _: Today()


def own_past(baseline: Evidence | None, history: Sequence[Record]) -> list[Record]:
    """The baseline's results of the same bytes, under any settings."""
    return [r for r in history if baseline and r.content == baseline.newest.content and not r.incremental]


def pair_up(baseline: Side, candidate: Side, axis: str, value: str, store: Store) -> list[Pair]:
    """Match cells that differ only in `axis`, for which the candidate has `value`.

    Two different MPIs are paired as if they were two versions of one.
    """
    own = [*candidate.expected, *(history.axes for history in candidate.histories)]
    shared = {axis: value} | ({"mpi": own[0].mpi} if own and axis == "version" else {})

    def lineage(axes: Axes) -> Axes:
        return msgspec.structs.replace(axes, **shared)

    def place(history: History) -> tuple[Axes, str]:
        return lineage(history.axes), "" if axis == "platform" else history.site

    old, new = ({place(history): history for history in side.histories} for side in (baseline, candidate))
    wanted = dict.fromkeys(new)
    seen = {axes for axes, _ in new}
    listed = {lineage(axes): None for axes in (*candidate.expected, *baseline.expected)}
    for axes, site in old:
        # The candidate needs a result for each of the baseline's cells that the matrix still lists, including
        # another machine's host cells.
        if (axes in listed or not listed) and axis == "version":
            wanted[axes, site] = None
            seen.add(axes)
    missed = listed if axis == "version" else dict.fromkeys(candidate.expected)
    wanted |= {(axes, ""): None for axes in missed if axes not in seen}
    old_results, new_results = _Results(baseline, lineage, store), _Results(candidate, lineage, store)
    pairs = []
    for key in wanted:
        before, before_gap = old_results.evidence(key[0], old.get(key))
        after, after_gap = new_results.evidence(key[0], new.get(key))
        earlier = own_past(before, old[key].records if key in old else [])
        pairs.append(Pair(key[0], after, before, baseline.name, earlier, after_gap or before_gap))
    return pairs


class _Results:
    def __init__(self, side: Side, lineage: Callable[[Axes], Axes], store: Store) -> None:
        self._side, self._store = side, store
        self._skips = {lineage(axes): (axes, skip) for axes, skip in side.expected.items()}
        records = sorted((h.latest for h in side.histories if h.latest), key=lambda record: record.run)
        self._newest = {(r.axes.mpi, r.axes.version): r.source.content for r in records if r.source}

    def evidence(self, place: Axes, history: History | None) -> tuple[Evidence | None, str | None]:
        """A cell's valid results, or the reason that it has none."""
        axes, skip = self._skips.get(place, (place, None))
        record = history.latest if history else None
        if skip and (skip.excluded or not record):  # It needs no stored result.
            skipped = Outcome(status="skipped")
            record = Record(
                run=new_run(), axes=axes, machine="", runtime="host", build=skipped, skip=skip.why
            )
            return Evidence(self._store, record), None
        if not (history and record):
            return None, history.gap if history else None
        if record.incremental and record.failures:
            return None, f"{self._side.name} failed in an incremental build, which `run --clean` must confirm"
        today = self._side.today(record.axes)
        # A version's cells must all have been built from the same source: the one that its newest result
        # used, provided that the source file hasn't changed since.
        if newest := self._newest.get((record.axes.mpi, record.axes.version)):
            today = replace(today, contents=[newest] if newest in (today.contents or [newest]) else [])
        if not (skip and record.skip) and (why := outdated(record, today)):
            return None, f"the result for {self._side.name} {why}"
        return Evidence.of(record, self._store, history.records), None
