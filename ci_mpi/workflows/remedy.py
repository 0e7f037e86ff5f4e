"""Trying a failure's known workarounds in scratch builds."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from ci_mpi.diagnosis.classify import remedies
from ci_mpi.errors import UsageError
from ci_mpi.execution.events import Observer
from ci_mpi.execution.options import Options
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.selection import Release, release_cells
from ci_mpi.recipes.dependencies import with_dependencies
from ci_mpi.results.installs import KeptTrees
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store
from ci_mpi.results.validity import Policy
from ci_mpi.scheduling.local import Runner
from ci_mpi.workflows.nightly.tracks import cell_in_track
from ci_mpi.workflows.project import Project


@dataclass(frozen=True)
class Attempt:
    env: dict[str, str]  # whole values, as the matrix would need them
    configure: tuple[str, ...]
    record: Record


def cell_of(project: Project, record: Record) -> Cell:
    """The cell that a record is of. The matrix needn't list its version."""
    if tracked := cell_in_track(project, record):
        return msgspec.structs.replace(tracked, force=True)
    cells = project.matrix.cells
    if record.axes.mpi in project.matrix.mpis:
        release = project.as_stored(Release(record.axes.mpi, record.axes.version))
        cells = [*cells, *release_cells(project.matrix, release, every_extra=True)]
    for cell in with_dependencies(cells):
        if cell.id == record.id:
            return msgspec.structs.replace(cell, force=True)
    raise UsageError(f"{project.matrix.path} no longer has the cell {record.id}")


def attempts(cell: Cell, failed: Record, options: Options, observer: Observer) -> Iterator[Attempt]:
    """Build with each candidate in turn, into a results directory that is thrown away."""
    assert failed.failure
    package = cell.package
    with tempfile.TemporaryDirectory(dir=options.cache.scratch) as scratch:
        runner = Runner(replace(options, store=Store(Path(scratch)), policy=Policy(clean=True)), observer)
        for remedy in remedies(failed.failure, mpi=Path(package.recipe).stem, rules=options.rules):
            env = {name: f"{package.env.get(name, '')} {value}".strip() for name, value in remedy.env.items()}
            flags = (*package.configure, *remedy.configure)
            changed = msgspec.structs.replace(package, env=package.env | env, configure=flags)
            record = runner.run([msgspec.structs.replace(cell, package=changed, skip=None)])[-1].record
            if record.build.failure and record.build_key:
                KeptTrees(options.cache).discard(record.build_key)
            yield Attempt(env, remedy.configure, record)
