"""Retention: the results by age, and the cache by size."""

from dataclasses import dataclass

from ci_mpi.execution import workdirs
from ci_mpi.inputs.cache import Cache
from ci_mpi.matrix.spec import Retention
from ci_mpi.workflows.project import Project
from ci_mpi.workflows.prune.cache import Trimming
from ci_mpi.workflows.prune.results import Removal, old_results, tidy


@dataclass(frozen=True)
class Pruned:
    removals: list[Removal]
    warnings: list[str]


def prune(project: Project, days: int | None = None, *, dry_run: bool = False) -> Pruned:
    matrix, cache = project.matrix_if_any, Cache.default()
    keep = matrix.spec.keep if matrix else Retention()
    results = list(old_results(project.store, keep.days if days is None else days))
    if not dry_run:
        for item in results:
            item.do()
        tidy(project.store, results)
        workdirs.sweep(cache)
    with Trimming(cache, keep.cache_gb) as trimming:
        cached = list(trimming.removals())
        for item in () if dry_run else cached:
            item.do()
    over = trimming.left > keep.cache_gb << 30
    warning = f"the cache stays over {keep.cache_gb} GiB, since a run is using it. Run `ci-mpi prune` later."
    return Pruned(results + cached, [warning] if over else [])
