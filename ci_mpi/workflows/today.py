"""What a cell's provenance would be today, as far as that can be told with no build and no server."""

from functools import cache, cached_property
from threading import Event

from ci_mpi.errors import MachineryError
from ci_mpi.inputs.cache import Cache, file_digest
from ci_mpi.inputs.sources import current_digest
from ci_mpi.matrix.cell import Axes, Cell, Package
from ci_mpi.matrix.selection import Release, release_cells
from ci_mpi.recipes.dependencies import with_dependencies
from ci_mpi.recipes.environment import source_names
from ci_mpi.results import migration
from ci_mpi.results.validity import Today, settings_hash
from ci_mpi.workflows.project import Project
lazy from ci_mpi.execution.events import Observer
lazy from ci_mpi.execution.options import Options
lazy from ci_mpi.execution.provisioner import Provisioner
lazy from ci_mpi.workflows.nightly.tracks import followed


class Present:
    def __init__(self, project: Project) -> None:
        self.project = project
        ignored = [project.store.root, Cache.default().root]
        self._digests = cache(lambda sources: current_digest(sources, ignored))
        self._patch = cache(file_digest)
        self._unlisted = cache(self._cells_of)

    def today(self, axes: Axes) -> Today:
        listed = self._listed.get(axes.id)
        # A version that the matrix doesn't list was given the settings of one that it does, or of a track.
        cells = [listed] if listed else self._unlisted(axes.mpi, axes.version).get(axes.lineage, [])
        if not cells:
            return Today()
        cell = cells[0]
        hashes = (settings_hash, migration.settings_hash)
        definitions = {of(one) for one in (*cells, *self.project.vetted(cells)) for of in hashes}
        others = [*cell.uses, *(project.package for project in cell.downstream)]
        inputs = {name: now for package in others for name, now in self._inputs(package).items()}
        patches = sorted(map(self._patch, cell.package.patches))
        digests = self._digests(cell.package.sources) if listed and not cell.package.installed else None
        contents = None if digests is None else [(digest, *patches) for digest in digests]
        inputs |= self._inputs(cell.package) if listed else {}
        return Today(definitions, contents, inputs, lambda: self._toolchain(cells))

    def _inputs(self, package: Package) -> dict[str, set[str]]:
        if package.installed:
            return {}
        digests = [self._digests(package.sources), *({self._patch(path)} for path in package.patches)]
        return {
            name: now for name, now in zip(source_names(package), digests, strict=True) if now is not None
        }

    @cached_property
    def _listed(self) -> dict[str, Cell]:
        matrix = self.project.matrix_if_any
        return {cell.id: cell for cell in with_dependencies(matrix.cells)} if matrix else {}

    def _cells_of(self, name: str, version: str) -> dict[tuple[str, ...], list[Cell]]:
        matrix = self.project.matrix_if_any
        if not matrix or name not in matrix.mpis:
            return {}
        release = Release(name, version, "/")  # its source plays no part
        cells = release_cells(matrix, release, every_extra=True)
        for like in matrix.mpis[name].versions:
            cells += release_cells(matrix, release, like, every_extra=True)
        tracked = [cell for cell in followed(self.project, ()) if cell.package.branch]
        found: dict[tuple[str, ...], list[Cell]] = {}
        for cell in (*cells, *tracked):
            # What a track of releases finds is stored with no branch.
            for lineage in {cell.axes.lineage, (*cell.axes.lineage[:-1], "")}:
                found.setdefault(lineage, []).append(cell)
        return found

    def _toolchain(self, cells: list[Cell]) -> set[str]:
        try:
            return set(map(self._provisioner.toolchain, cells))
        except MachineryError:  # it has no working platform now
            return set()

    @cached_property
    def _provisioner(self) -> Provisioner:
        return Provisioner(Options(self.project.store, offline=True), Observer(), Event())
