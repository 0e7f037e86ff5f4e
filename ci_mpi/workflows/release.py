"""The release gate: build what is lacking on both sides, compare, and confirm before blaming."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ci_mpi.comparison import verdict
from ci_mpi.comparison.outcome import NO_GO, Comparison, Pair
from ci_mpi.comparison.pairing import last_good
from ci_mpi.errors import UsageError
from ci_mpi.matrix import selection
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.selection import Release, Shard
from ci_mpi.recipes.dependencies import dependency_cell
from ci_mpi.scheduling.local import Result, Runner
from ci_mpi.workflows.project import Project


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
        baselines = [selection.parse_release(text, names) for text in texts] or [self._previous()]
        for baseline in baselines:
            if baseline.name != name:
                raise UsageError(f"{baseline} and {self.candidate} are not versions of the same software")
        if self.candidate.source and self.candidate.version in (other.version for other in baselines):
            self.candidate = replace(self.candidate, version=f"{self.candidate.version}+candidate")
        if self.candidate.version in (other.version for other in baselines):
            raise UsageError(f"{self.candidate} can't be its own baseline")
        self._matches = self._match(baselines, patterns)

    def _previous(self) -> Release:
        name, version = self.candidate.name, self.candidate.version
        histories = [h for h in self._project.store.histories(name) if not h.axes.branch]
        built = [r for history in histories for r in history.records if r.status in ("passed", "failed")]
        if not (found := selection.previous(version, [record.axes.version for record in built])):
            raise UsageError(f"no version of {name} before {version} has results. Name one with --against.")
        return Release(name, found)

    def _match(self, baselines: Sequence[Release], patterns: Sequence[str]) -> list[_Match]:
        project, matrix = self._project, self._project.matrix
        new = project.vetted(
            selection.release_cells(matrix, self.candidate, baselines[0].version, every_extra=True)
        )
        chosen = {cell.id for cell in selection.narrow(new, patterns)}
        matches = []
        for baseline in baselines:
            stored = project.as_stored(baseline)
            cells = project.vetted(selection.release_cells(matrix, stored, every_extra=True))
            old = {self._lineage(cell): cell for cell in cells}
            matches += [_Match(c, old[self._lineage(c)], str(baseline)) for c in new if c.id in chosen]
        if self.candidate.name not in matrix.mpis:  # A dependency's own build is compared too.
            built = [match for match in matches if not match.candidate.skip]
            own = [_Match(self._layer(m.candidate), self._layer(m.baseline), m.against) for m in built]
            matches += {(match.candidate.id, match.against): match for match in own}.values()
        return matches

    def _layer(self, cell: Cell) -> Cell:
        return dependency_cell(cell, next(used for used in cell.uses if used.name == self.candidate.name))

    def _lineage(self, cell: Cell) -> tuple[str, ...]:
        axes, name = cell.axes, self.candidate.name
        if axes.mpi == name:
            return axes.lineage
        return (axes.platform, axes.mpi, axes.version, axes.cuda, cell.stands_for or cell.variant)

    def run(self, runner: Runner, shard: Shard = Shard()) -> tuple[Comparison, list[Result]]:  # noqa: B008
        everything = {cell.id: cell for m in self._matches for cell in (m.candidate, m.baseline)}
        candidates = list({match.candidate.id: match.candidate for match in self._matches}.values())
        ours = {cell.id for cell in shard.take(candidates)}
        matches = [match for match in self._matches if match.candidate.id in ours]
        # There is no use in a baseline for a cell that is skipped.
        cells = {m.candidate.id: m.candidate for m in matches}
        cells |= {m.baseline.id: m.baseline for m in matches if not m.candidate.skip}
        elsewhere = [cell for cell in candidates if cell.id not in ours]
        results = {r.record.id: r for r in runner.run(list(cells.values()), elsewhere, clean=True)}
        comparison = self._compare(matches, results)
        while stale := [everything[cell] for cell in sorted(_doubted(comparison)) if results[cell].reused]:
            again = runner.run(stale, rebuild=True, clean=True)
            results |= {r.record.id: r for r in again if not (r.reused and r.record.id in results)}
            comparison = self._compare(matches, results)
        if elsewhere:
            part = f"shard {shard.index} of {shard.count}"
            comparison = replace(
                comparison,
                reason=f"{comparison.reason} This is only {part}: `ci-mpi compare` judges them all, merged.",
                not_covered=(*comparison.not_covered, f"{len(elsewhere)} cells outside {part}"),
            )
        return comparison, list(results.values())

    def _compare(self, matches: Sequence[_Match], results: dict[str, Result]) -> Comparison:
        store, pairs = self._project.store, []
        for match in matches:
            old = results[match.baseline.id].record if match.baseline.id in results else None
            earlier = store.history(old.axes, old.site).records if old else []
            new = results[match.candidate.id].record
            pairs.append(Pair(new.axes, new, old, match.against, last_good(earlier), None, earlier))
        return verdict.compare(str(self.candidate), pairs, store, self._project.expectations)


def _doubted(comparison: Comparison) -> set[str]:
    """Is it the release or the machine? Only cells that were built today can tell."""
    cells = set()
    for change in comparison.changes:
        for pair in change.pairs:
            if pair.baseline and change.kind in NO_GO:
                cells.add(pair.baseline.id)
            suspect = change.kind in ("feature-lost", "abi-break") or (
                change.kind == "fixed" and pair.last_good
            )
            if suspect and pair.candidate and not pair.candidate.is_flaky:
                cells.add(pair.candidate.id)
    return cells
