"""Finding a cell's kept install, to run more on it."""

from ci_mpi.errors import MachineryError
from ci_mpi.execution.job import Job, RuledOut, resolve
from ci_mpi.matrix.cell import Cell
from ci_mpi.recipes.dependencies import dependency_cell
from ci_mpi.results.installs import DependencyPrefix, KeptTrees
from ci_mpi.results.record import site_of
from ci_mpi.scheduling.local import Runner


def kept_job(runner: Runner, cell: Cell) -> Job | None:
    """The cell's job, or None unless its install and those of its dependencies are still kept."""
    options, dependencies = runner.options, {}
    for used in (used for used in cell.uses if not used.installed):
        layer = dependency_cell(cell, used)
        record = options.store.history(layer.axes, site_of(layer)).latest
        if not (record and DependencyPrefix.of(options.cache, record.build_key or "").is_complete):
            return None
        dependencies[used.name] = record
    try:
        job = resolve(cell, runner.provisioner, options.cache, dependencies)
    except MachineryError, RuledOut:
        return None
    return job if KeptTrees(options.cache).find(job.build_key) else None
