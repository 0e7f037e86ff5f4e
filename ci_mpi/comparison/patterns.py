"""What the cells of a change share, that the unaffected cells lack."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from ci_mpi.matrix import versions
from ci_mpi.matrix.cell import NO_CUDA, SYSTEM
from ci_mpi.results.record import Record


def _cuda(record: Record) -> str:
    return "no CUDA" if record.axes.cuda == NO_CUDA else f"CUDA {record.axes.cuda}"


def _cuda_major(record: Record) -> str:
    return _cuda(record).partition(".")[0] if versions.release_of(record.axes.cuda) else _cuda(record)


def _arch(record: Record) -> str:
    arch = record.environment.get("arch", "")
    return {"x86_64": "amd64", "i686": "i386", "aarch64": "arm64"}.get(arch, arch)


# The more general first: an architecture explains more than a platform's name does.
_TRAITS: tuple[Callable[[Record], str], ...] = (
    _arch,
    lambda record: "no CUDA" if record.axes.cuda == NO_CUDA else "CUDA",
    _cuda_major,
    _cuda,
    lambda record: "the system compiler" if record.axes.compiler == SYSTEM else record.axes.compiler,
    lambda record: record.axes.platform,
    lambda record: f"variant {record.axes.variant}",
    lambda record: record.environment.get("cc", ""),
    lambda record: record.environment.get("libc", ""),
    lambda record: record.axes.mpi,
    lambda record: record.site,
)
Profile = tuple[str, ...]


def _profile(record: Record) -> Profile:
    return tuple(trait(record) for trait in _TRAITS)


class Contrast:
    """Finds what sets the affected cells apart from the candidate's working cells."""

    def __init__(self, working: Iterable[Record]) -> None:
        self._working = {r.id: (_profile(r), {test.id for test in r.failed_tests}) for r in working}

    def describe(self, affected: Sequence[Record], test: str | None) -> tuple[str | None, str | None]:
        """The pattern, and the id of the most similar cell that isn't affected."""
        ids = {record.id for record in affected}
        others = {
            cell: one
            for cell, (one, failing) in self._working.items()
            if cell not in ids and test not in failing
        }
        if not others or not affected:
            return None, None
        mine = [_profile(record) for record in affected]
        sibling = max(others, key=lambda cell: sum(map(str.__eq__, others[cell], mine[0], strict=False)))
        return _pattern(set(mine), set(others.values())), sibling


def _pattern(mine: set[Profile], others: set[Profile]) -> str | None:
    ours, theirs = ([set(column) for column in zip(*side, strict=True)] for side in (mine, others))
    usable = [index for index in range(len(_TRAITS)) if "" not in ours[index] | theirs[index]]
    apart = [index for index in usable if not ours[index] & theirs[index]]
    shared = [index for index in usable if len(ours[index]) == 1]
    if single := [index for index in apart if index in shared]:
        return f"only {_listed(ours[single[0]])}; passes on {_listed(theirs[single[0]])}"
    one = next(iter(mine))
    for first, second in combinations(shared, 2):
        if not any((other[first], other[second]) == (one[first], one[second]) for other in others):
            return f"only {one[first]} with {one[second]}"
    return f"only {_listed(ours[apart[0]])}; passes on {_listed(theirs[apart[0]])}" if apart else None


def _listed(names: set[str]) -> str:
    first = sorted(names)[:4]
    return ", ".join(first) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
