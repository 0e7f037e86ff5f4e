"""A matrix and its results directory: what every command starts from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.status import CellStatus, cell_status
from ci_mpi.errors import UsageError, suggestion
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.document import reject
from ci_mpi.matrix.expand import Matrix, matches
from ci_mpi.matrix.selection import Release
from ci_mpi.recipes.validation import vetted
from ci_mpi.results.evidence import Evidence
from ci_mpi.results.record import Record, this_machine
from ci_mpi.results.store import Store
lazy from ci_mpi.diagnosis.classify import known_classes

DEFAULT_MATRIX = Path("matrix.yaml")
RESULTS_FOLDER = "ci-mpi-results"


@dataclass(frozen=True)
class Project:
    matrix_path: Path | None = None  # None: matrix.yaml
    results_path: Path | None = None  # None: a folder beside the matrix
    force: bool = False

    @cached_property
    def matrix(self) -> Matrix:
        matrix = Matrix(self.matrix_path or DEFAULT_MATRIX)
        if matrix.rules or matrix.spec.known:
            classes = [*known_classes(matrix.rules), "unknown"]
            for known in matrix.spec.known:
                if known.cause and known.cause not in classes:
                    reject(
                        known.cause, f"there is no class '{known.cause}'. {suggestion(known.cause, classes)}"
                    )
        return matrix

    @property
    def matrix_if_any(self) -> Matrix | None:
        """Stored results can be read with no matrix at hand."""
        return self.matrix if self.matrix_path or DEFAULT_MATRIX.exists() else None

    @cached_property
    def store(self) -> Store:
        return Store(self.results_path or (self.matrix_path or DEFAULT_MATRIX).parent / RESULTS_FOLDER)

    @cached_property
    def expectations(self) -> Expectations:
        return Expectations.of(self.matrix_if_any)

    def vetted(self, cells: Iterable[Cell]) -> list[Cell]:
        return vetted(cells, force=self.force)

    @property
    def arguments(self) -> tuple[str, ...]:
        """What another command must be given to find the same matrix and results."""
        named = (("--matrix", self.matrix_path), ("--results", self.results_path))
        return tuple(word for option, path in named if path for word in (option, str(path)))

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(
            f"{path} is damaged and counts as missing: {why}" for path, why in self.store.damaged.items()
        )

    def latest(self, pattern: str) -> Record:
        """The newest failure that still counts, or else the newest result, of the cell that matches."""
        records = [history.latest for history in self.store.histories() if history.latest]
        name, _, site = pattern.partition(" on ")  # as reports and the nightly site name a cell
        records = [record for record in records if site in ("", record.site)]
        nights = sorted((r for r in records if r.axes.followed_id == name), key=lambda record: record.run)
        found = (
            [r for r in records if r.id == name]
            or nights[-1:]
            or [r for r in records if matches(r.id, [pattern])]
        )
        if not (ids := sorted({record.id for record in found})):
            nearest = suggestion(pattern, (record.id for record in records))
            raise UsageError(f"no result in {self.store.root} matches '{pattern}'. {nearest}")
        if len(ids) > 1:
            raise UsageError(f"'{pattern}' matches {len(ids)} cells. Name one: {', '.join(ids[:5])}")
        newest = max(found, key=lambda record: (record.machine == this_machine(), record.run))
        # Where a later try has passed, it is the failure that there is something to learn from.
        return next((r for r in reversed(Evidence.of(newest, self.store).tries) if r.unexpected), newest)

    def status(self, record: Record, *, reused: bool = False) -> CellStatus:
        """A cell's status, from this result and the earlier ones that still count."""
        return cell_status(
            Evidence.of(record, self.store).record, self.store, self.expectations, reused=reused
        )

    def as_stored(self, release: Release) -> Release:
        """A version that the matrix doesn't list gets its source and checksum from its stored results."""
        catalogue = self.matrix.mpis.get(release.name) or self.matrix.dependencies.get(release.name)
        if release.source or not catalogue or release.version in catalogue.versions:
            return release
        histories = self.store.histories(release.name, release.version)
        stored = [(record.run, record.source) for h in histories for record in h.records if record.source]
        if not stored:
            return release
        origin = max(stored, key=lambda item: item[0])[1]
        if origin.patches:
            raise UsageError(f"{release} was built with patches. List it in the matrix to build it again.")
        return replace(release, source=origin.location, sha256=origin.sha256)
