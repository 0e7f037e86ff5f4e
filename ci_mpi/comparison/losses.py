"""Which differences between two inventories stop a release."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ci_mpi.comparison import differences
from ci_mpi.comparison.differences import Difference
from ci_mpi.comparison.inventories import Inventories
from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.outcome import LOSSES, Finding, Kind, Pair
from ci_mpi.matrix import versions
from ci_mpi.matrix.cell import NO_CUDA
from ci_mpi.results.evidence import since_rebuild
from ci_mpi.results.record import Record

_FOR_USERS = re.compile(r"s?bin/|include/|.*\.mod$")


def losses(
    pair: Pair,
    new: Record,
    inventories: Inventories,
    expectations: Expectations,
    broken: Iterable[Difference],
) -> Iterator[Finding]:
    """`broken` are the old programs that fail."""
    if not (new.inventory and (old := pair.last_built)):
        return
    yield from _findings([*inventories.differences(old, new), *broken], old, new, expectations)
    # If a rebuilt baseline has lost the same feature, the machine has changed.
    alike = since_rebuild(
        [record for record in pair.earlier if record.id == old.id and record.same_subject(old)]
    )
    first = next((record for record in alike if record.inventory), old)
    if shared := set(inventories.differences(first, old)):
        both = [difference for difference in inventories.differences(first, new) if difference in shared]
        for loss in (loss for loss in _findings(both, first, old, expectations) if loss.kind in LOSSES):
            summary = f"{loss.summary}; {old.axes.version} shows the same when it is built again"
            changed = (*differences.of_environment(first, old), *loss.differences)
            yield replace(loss, kind="environment-changed", summary=summary, differences=changed)


def _kind(difference: Difference, within_major: bool, within_series: bool) -> Kind | None:
    match difference.kind:
        case "binding" | "capability" if difference.is_loss:
            return "feature-lost"
        case "component" | "library" if difference.is_loss and within_major:
            return "feature-lost"
        case "file" if within_series and _FOR_USERS.match(difference.name):
            return "feature-lost"
        case "constant" if difference.is_loss:  # Old programs still run, but their source doesn't compile.
            return "feature-lost" if within_series else None
        case (
            "soname"
            | "symbol"
            | "object"
            | "constant"
            | "type"
            | "prototype"
            | "common-block"
            | "old-program"
        ):
            return "abi-break" if within_series or difference.promised else None
    return None


def _findings(
    found: list[Difference], old: Record, new: Record, expectations: Expectations
) -> Iterator[Finding]:
    series = [versions.series(record.axes.version) for record in (old, new)]
    # A version without a number, such as `main`, counts as being in the same series, which is stricter.
    within = None in series or series[0] == series[1]
    within_major = within or len({str(name).partition(".")[0] for name in series}) == 1
    # Another platform, compiler or MPI is meant to build other things, and so is a cell without CUDA.
    same_build = (old.axes.toolchain, old.axes.mpi) == (new.axes.toolchain, new.axes.mpi) and (
        new.axes.cuda != NO_CUDA or old.axes.cuda == NO_CUDA
    )
    grave: dict[Kind, list[Difference]] = {}
    listed: dict[str, list[Difference]] = {}
    for difference in found:
        if not (kind := _kind(difference, within_major, within) if same_build else None):
            listed.setdefault(difference.kind, []).append(difference)
        elif why := expectations.accepts(new, difference):
            yield Finding("accepted", why, why, differences=(difference,))
        else:
            grave.setdefault(kind, []).append(difference)
    for topic, items in listed.items():
        plural = re.sub("y$", "ie", topic.replace("-", " ")) + "s"
        yield Finding("difference", topic, f"{plural} that differ", differences=tuple(items))
    for kind, items in grave.items():
        names = (d.name if d.kind == "file" else d.label if d.is_loss else str(d) for d in items[:3])
        summary = ", ".join(names) + (f" and {len(items) - 3} more" if len(items) > 3 else "")
        summary = f"lost {summary}" if items[0].is_loss else summary
        yield Finding(kind, tuple(items), summary, differences=tuple(items))
