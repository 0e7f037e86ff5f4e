"""Comparing stored results, with nothing built."""

from collections.abc import Sequence

from ci_mpi.comparison import verdict
from ci_mpi.comparison.findings import Judge
from ci_mpi.comparison.outcome import Comparison, Scope
from ci_mpi.comparison.pairing import Side, Skip, pair_up
from ci_mpi.errors import UsageError, suggestion
from ci_mpi.inputs.cache import Cache
from ci_mpi.matrix import selection, versions
from ci_mpi.matrix.cell import AXES, Axes, Cell
from ci_mpi.matrix.expand import matches
from ci_mpi.results.installs import KeptTrees
from ci_mpi.results.record import Record, site_of
from ci_mpi.workflows.project import Project
from ci_mpi.workflows.today import Present


def compare(project: Project, baseline: str, candidate: str, patterns: Sequence[str] = ()) -> Comparison:
    """Both sides are MPI@VERSION, or both AXIS=VALUE such as cuda=12.4. Globs narrow the cells."""
    (old_axis, old_mpi, old_value), (axis, mpi, value) = _parse(baseline), _parse(candidate)
    if old_axis != axis:
        raise UsageError(f"{baseline} and {candidate} are not two MPI versions, or two values of one axis")
    if (old_mpi, old_value) == (mpi, value):
        raise UsageError(f"both sides are {candidate}")
    present = Present(project)
    sides = [_side(present, axis, old_mpi, old_value), _side(present, axis, mpi, value)]
    everything = pair_up(sides[0], sides[1], axis, value, project.store)
    releases, globs = ([w for w in patterns if selection.is_release(w) is kind] for kind in (True, False))
    for word in releases:
        if not any(_is_of(pair.axes, word) for pair in everything):
            raise UsageError(f"no cell of {candidate} is of {word}")
    pairs = [pair for pair in everything if not releases or any(_is_of(pair.axes, word) for word in releases)]
    if not (pairs := [pair for pair in pairs if not globs or matches(pair.axes.id, globs)]) and patterns:
        raise UsageError(f"no cell of {candidate} matches {' or '.join(patterns)}")
    taken = set(pairs)
    scope = Scope([pair.axes.id for pair in everything if pair not in taken])
    return verdict.compare(sides[1].name, pairs, Judge(project.store, project.expectations), scope)


def untimed(project: Project, comparison: Comparison) -> list[tuple[list[Cell], list[Record]]]:
    """Cells of two different MPIs whose speed isn't measured yet, and whose installs are kept here."""
    found, matrix, trees = [], project.matrix_if_any, KeptTrees(Cache.default())
    for pair, speed in comparison.speeds.items():
        records = [side.newest for side in (pair.old, pair.new) if side]
        if not (matrix and speed.is_wanted and len({r.axes.mpi for r in records} & matrix.mpis.keys()) == 2):
            continue
        cells = []
        for record in (record for record in records if trees.find(record.build_key or "-")):
            release = project.as_stored(selection.Release(record.axes.mpi, record.axes.version))
            listed = project.vetted(selection.release_cells(matrix, release, every_extra=True))
            cells += [cell for cell in listed if (cell.id, site_of(cell)) == (record.id, record.site)]
        found += [(cells, records)] if len(cells) == len(records) else []
    return found


def newest_two(project: Project) -> tuple[str, str]:
    """The two highest versions of the MPI that was built last."""
    records = [
        h.records[-1] for h in project.store.histories() if h.records and not h.records[-1].is_dependency
    ]
    for mpi in dict.fromkeys(
        r.axes.mpi for r in sorted(records, key=lambda record: record.run, reverse=True)
    ):
        found = sorted({r.axes.version for r in records if r.axes.mpi == mpi}, key=versions.order)
        if len(found) > 1:
            return f"{mpi}@{found[-2]}", f"{mpi}@{found[-1]}"
    raise UsageError(f"{project.store.root} has no two versions of one MPI to compare. Try `ci-mpi run`.")


def _is_of(axes: Axes, word: str) -> bool:
    release = selection.parse_release(word, [])
    return (axes.mpi, axes.version) == (release.name, release.version)


def _parse(text: str) -> tuple[str, str | None, str]:
    axis, _, value = text.partition("=")
    if axis in AXES and AXES[axis].comparable and value:
        return axis, None, AXES[axis].spell(value)
    if "@" not in text or (release := selection.parse_release(text, [])).source:
        others = ", ".join(f"{name}=NAME" for name, one in AXES.items() if one.comparable)
        raise UsageError(f"'{text}' can't be compared. Write one of MPI@VERSION, {others}")
    return "version", release.name, release.version


def _side(present: Present, axis: str, mpi: str | None, value: str) -> Side:
    def is_ours(axes: Axes) -> bool:
        return getattr(axes, axis) == value and mpi in (None, axes.mpi)

    project, name = present.project, f"{mpi}@{value}" if mpi else f"{axis}={value}"
    histories = [h for h in project.store.histories(mpi, value if mpi else None) if is_ours(h.axes)]
    matrix = project.matrix_if_any
    listed = matrix.cells if matrix else []
    cells = [cell for cell in listed if is_ours(cell.axes)]
    if not histories and not cells:
        everything = [cell.axes for cell in listed] + [history.axes for history in project.store.histories()]
        known = {f"{a.mpi}@{a.version}" if mpi else f"{axis}={getattr(a, axis)}" for a in everything}
        raise UsageError(
            f"{name} is neither in the matrix nor in {project.store.root}. {suggestion(name, known)}"
        )
    expected = {
        cell.axes: Skip(vetted.skip, bool(cell.skip)) if vetted.skip else None
        for cell, vetted in zip(cells, project.vetted(cells), strict=True)
    }
    return Side(name, histories, expected, present.today)
