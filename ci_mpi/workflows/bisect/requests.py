"""The bisection that would explain a comparison's regression, where the commits of both sides can be told."""

from dataclasses import replace

from ci_mpi.comparison.outcome import LOSSES, Change, Comparison, Request
from ci_mpi.inputs.repository import commit_in
from ci_mpi.matrix import versions
from ci_mpi.recipes.recipe import load
from ci_mpi.results.record import Record
from ci_mpi.workflows.bisect.regressions import of_change
from ci_mpi.workflows.project import Project


def with_requests(comparison: Comparison, project: Project) -> Comparison:
    changes = (replace(change, bisect=_request(change, project)) for change in comparison.changes)
    return replace(comparison, changes=tuple(changes))


def _request(change: Change, project: Project) -> Request | None:
    if not ((found := of_change(change)) and (matrix := project.matrix_if_any)):
        return None
    for pair in change.pairs:
        new, old = pair.candidate, pair.last_built if change.kind in LOSSES else pair.baseline
        if not (new and old and new.source and (catalogue := matrix.mpis.get(new.axes.mpi))):
            continue
        is_known = new.source.commit or load(catalogue.recipe).repository
        good, bad = _reference(old), _reference(new)
        if is_known and good and bad and good != bad and new.axes.lineage == old.axes.lineage:
            return Request(new.id, good, bad, regression=found[0].name)
    return None


def _reference(record: Record) -> str | None:
    version = record.axes.version
    if record.source and record.source.commit:
        return record.source.commit[:12]
    return commit_in(version) or (version if versions.release_of(version) and "+" not in version else None)
