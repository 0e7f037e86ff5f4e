"""The release gate: build what is lacking on both sides, compare, and confirm before blaming."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from ci_mpi.comparison import verdict
from ci_mpi.comparison.findings import Judge
from ci_mpi.comparison.outcome import Comparison, Pair, Scope
from ci_mpi.comparison.pairing import own_past
from ci_mpi.errors import UsageError
from ci_mpi.matrix import selection
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.selection import Release, Shard
from ci_mpi.recipes.dependencies import dependency_cell
from ci_mpi.results.evidence import Evidence
from ci_mpi.scheduling.local import Result, Runner
from ci_mpi.workflows.confirmation import Confirmation
from ci_mpi.workflows.project import Project

_RENAMED = "+candidate"  # of a file that has its baseline's version


@dataclass(frozen=True)
class _Match:
    candidate: Cell
    baseline: Cell
    against: str


class Gate:
    def __init__(
        self, project: Project, candidate: str, against: Sequence[str], patterns: Sequence[str]
    ) -> None:
        self._project = project
        names = selection.known_names(project.matrix)
        self.candidate = selection.parse_release(candidate, names)
        name = self.candidate.name
        # A baseline may be a bare version.
        texts = [text if "@" in text else f"{name}@{text}" for text in against]
        baselines = [selection.parse_release(text, names) for text in texts] or self._usual()
        for baseline in baselines:
            if baseline.name != name and not {baseline.name, name} <= project.matrix.mpis.keys():
                raise UsageError(
                    f"{baseline} and {self.candidate} are neither versions of the same software, "
                    "nor two MPIs of the matrix"
                )
        own = [other.version for other in baselines if other.name == name]
        if self.candidate.source and self.candidate.version in own:
            self.candidate = replace(self.candidate, version=f"{self.candidate.version}{_RENAMED}")
        if self.candidate.version in own:
            raise UsageError(f"{self.candidate} can't be its own baseline")
        self._matches, self._left_out = self._match(baselines, own[0] if against and own else None, patterns)

    def _usual(self) -> list[Release]:
        """The last release and the previous candidate, of the versions that are listed or have results."""
        name, version, matrix = self.candidate.name, self.candidate.version, self._project.matrix
        histories = [h for h in self._project.store.histories(name) if not h.axes.branch]
        known = [history.axes.version for history in histories if any(r.is_real for r in history.records)]
        catalogue = matrix.mpis.get(name) or matrix.dependencies.get(name)
        known += catalogue.versions if catalogue else ()
        known += (used.version for cell in matrix.cells for used in cell.uses if used.name == name)
        if not (found := selection.baselines(version, [v for v in known if not v.endswith(_RENAMED)])):
            raise UsageError(
                f"no version of {name} before {version} is listed or has results. Name one with --against."
            )
        return [Release(name, other) for other in found]

    def _match(
        self, baselines: Sequence[Release], like: str | None, patterns: Sequence[str]
    ) -> tuple[list[_Match], list[str]]:
        project, matrix = self._project, self._project.matrix
        new = project.vetted(selection.release_cells(matrix, self.candidate, like, every_extra=True))
        chosen = {cell.id for cell in selection.narrow(new, patterns)}
        matches = []
        for baseline in baselines:
            stored = project.as_stored(baseline)
            cells = project.vetted(selection.release_cells(matrix, stored, every_extra=True))
            old = {self._lineage(cell): cell for cell in cells}
            # Another MPI may lack an `extra` cell.
            alike = ((cell, old.get(self._lineage(cell))) for cell in new if cell.id in chosen)
            matches += [_Match(cell, other, str(baseline)) for cell, other in alike if other]
        chosen = {match.candidate.id for match in matches}
        if self.candidate.name not in matrix.mpis:  # A dependency's own build is compared too.
            built = [match for match in matches if not match.candidate.skip]
            own = [_Match(self._layer(m.candidate), self._layer(m.baseline), m.against) for m in built]
            matches += {(match.candidate.id, match.against): match for match in own}.values()
        return matches, [cell.id for cell in new if cell.id not in chosen]

    def _layer(self, cell: Cell) -> Cell:
        return dependency_cell(cell, next(used for used in cell.uses if used.name == self.candidate.name))

    def _lineage(self, cell: Cell) -> tuple[str, ...]:
        axes, name = cell.axes, self.candidate.name
        if name in self._project.matrix.mpis:
            return msgspec.structs.replace(axes, mpi=name).lineage
        return (axes.toolchain, axes.mpi, axes.version, axes.cuda, cell.stands_for or cell.variant)

    def run(self, runner: Runner, shard: Shard = Shard()) -> tuple[Comparison, list[Result]]:  # noqa: B008
        candidates = list({match.candidate.id: match.candidate for match in self._matches}.values())
        ours = {cell.id for cell in shard.take(candidates)}
        matches = [match for match in self._matches if match.candidate.id in ours]
        # There is no use in a baseline for a cell that is skipped.
        cells = {m.candidate.id: m.candidate for m in matches}
        cells |= {m.baseline.id: m.baseline for m in matches if not m.candidate.skip}
        elsewhere = [cell for cell in candidates if cell.id not in ours]
        results = {result.record.id: result for result in runner.run(list(cells.values()), elsewhere)}
        judge = Judge(self._project.store, self._project.expectations)
        scope = Scope([*(cell.id for cell in elsewhere), *self._left_out], shard.name)

        def compare() -> Comparison:
            return verdict.compare(
                str(self.candidate), [self._pair(m, results) for m in matches], judge, scope
            )

        comparison = Confirmation(runner, results, compare, lambda _, record: cells[record.id]).verdict()
        return comparison, list(results.values())

    def _pair(self, match: _Match, results: dict[str, Result]) -> Pair:
        store, new = self._project.store, results[match.candidate.id].record
        baseline = results.get(match.baseline.id)
        history = store.history(baseline.record.axes, baseline.record.site).records if baseline else []
        old = Evidence.of(baseline.record, store, history) if baseline else None
        return Pair(new.axes, Evidence.of(new, store), old, match.against, own_past(old, history))
