"""What a verdict didn't examine."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ci_mpi.comparison import old_programs
from ci_mpi.comparison.outcome import Pair, Scope
from ci_mpi.comparison.speed import Speed
from ci_mpi.recipes.steps import CONFORMANCE, SMOKE, SOUNDNESS
from ci_mpi.results.old_programs import OldPrograms
from ci_mpi.results.record import Record

_NAMED = 4
_BUILT_IN = (SMOKE, CONFORMANCE, SOUNDNESS)
# Each topic is covered if its predicate holds for at least one working cell.
_SHOWN_BY: dict[str, Callable[[Record], object]] = {
    "GPU execution": lambda record: record.cuda_level == "ran-on-gpu",
    "multi-node": lambda record: record.nodes > 1,
    "launching a program": lambda record: record.nodes,
    "conformance to the standard": lambda r: CONFORMANCE in r.suites and r.suites[CONFORMANCE].passed,
    "upstream's tests": lambda r: any(t.passed for suite, t in r.suites.items() if suite not in _BUILT_IN),
}
# Each topic is listed as not covered, with the cells for which its predicate holds.
_LACKED_BY: dict[str, Callable[[Record], object]] = {
    "skipped cells": lambda record: record.status == "skipped",
    "all tests after a failed build or launch": lambda record: record.is_real and not works(record),
    "what the failed tests would check": lambda record: works(record) and record.failed_tests,
    "skipped tests": lambda record: any(tally.skipped for tally in record.suites.values()),
    "a clean build": lambda record: not record.clean and not record.incremental,
    "a whole build, in place of an incremental one": lambda record: record.incremental,
    "changes to the platform since format 1 stored the result": lambda record: (
        record.format == 1 and record.is_real
    ),
}


def works(record: Record) -> bool:
    """It built, and launched if it is an MPI."""
    return record.is_real and record.build.ever_passed and bool(record.nodes or SMOKE not in record.suites)


def _unprobed(old: Record, new: Record) -> str | None:
    if old.unprobed is None or new.unprobed is None:
        return "the ABI beyond sonames and symbol names"
    files = sorted({*old.unprobed, *new.unprobed})
    more = " and others" * (len(files) > _NAMED)
    return f"the ABI in {', '.join(files[:_NAMED])}{more}, where no probe compiles" if files else None


def not_covered(
    pairs: Sequence[Pair],
    scope: Scope,
    speeds: Mapping[Pair, Speed],
    replays: Mapping[Pair, OldPrograms | None],
) -> Iterator[str]:
    records = [pair.candidate for pair in pairs if pair.candidate]
    working = list(filter(works, records))
    yield from (topic for topic, shows in _SHOWN_BY.items() if not any(map(shows, working)))
    yield from () if speeds else ["speed"]
    yield from [old_programs.TOPIC] if replays and not any(replays.values()) else ()
    cells = {topic: [r.id for r in records if lacks(r)] for topic, lacks in _LACKED_BY.items()}
    cells["cells with no result"] = [
        p.axes.id for p in pairs if not p.candidate or p.candidate.status == "error"
    ]
    cells["lost features and the ABI, with no built baseline"] = [
        pair.axes.id for pair in pairs if pair.candidate and works(pair.candidate) and not pair.last_built
    ]
    for pair, speed in speeds.items():
        for gap in speed.gaps:
            cells.setdefault(gap, []).append(pair.axes.id)
    for pair in pairs:
        new, old = pair.candidate, pair.last_built
        if new and old and works(new) and (topic := _unprobed(old, new)):
            cells.setdefault(topic, []).append(pair.axes.id)
    for pair, replay in replays.items() if any(replays.values()) else ():
        if topic := old_programs.gap(replay):
            cells.setdefault(topic, []).append(pair.axes.id)
    cells[f"cells outside {scope.shard or 'the selection'}"] = list(scope.left_out)
    for topic, found in cells.items():
        if ids := list(dict.fromkeys(found)):
            more = f" and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else ""
            yield f"{topic} ({', '.join(ids[:_NAMED])}{more})"
