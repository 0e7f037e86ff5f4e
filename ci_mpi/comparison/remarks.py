"""What is worth a line in the report and has no bearing on the verdict: new warnings, and a wrong version."""

from collections.abc import Iterator

from ci_mpi.comparison.differences import PRESENT, Difference
from ci_mpi.comparison.outcome import Finding
from ci_mpi.matrix import versions
from ci_mpi.results.inventory import part_name
from ci_mpi.results.record import Record
from ci_mpi.results.remarks import Remarks
from ci_mpi.results.store import Store


def remarks(new: Record, old: Record | None, store: Store) -> Iterator[Finding]:
    if not (digest := new.inventory.get(part_name(Remarks))):
        return
    now = store.part(new, Remarks)
    # A snapshot or a branch has no version to be wrong about.
    if now.version and not new.axes.branch and _disagree(new.axes.version, now.version):
        summary = f"the source of {new.axes.mpi} {new.axes.version} calls itself {now.version}"
        yield Finding("remark", summary, summary)
    if not old or old.inventory.get(part_name(Remarks)) in (None, digest):
        return
    if (then := store.part(old, Remarks)).is_whole:
        found = tuple(
            Difference("warning", f"{file} {kind}", None, PRESENT)
            for file, kinds in now.warnings.items()
            for kind in kinds
            if kind not in then.warnings.get(file, ())
        )
        if found:
            yield Finding("difference", "warning", "new compiler warnings", differences=found)


def _disagree(named: str, claimed: str) -> bool:
    """A candidate may carry its release's version, and a packager's suffix is no part of it."""
    if not (versions.series(named) and versions.series(claimed) and "." in named):
        return False
    (ours, *our_stage, _), (theirs, *their_stage, _) = versions.order(named), versions.order(claimed)
    return ours != theirs or (versions.is_prerelease(claimed) and our_stage != their_stage)
