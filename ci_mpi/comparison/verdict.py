"""Pairs of results, grouped into changes and weighed into one verdict."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast, get_args

from ci_mpi.comparison.findings import Finding, find
from ci_mpi.comparison.inventories import Inventories
from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.outcome import (
    INCOMPLETE,
    NO_GO,
    Change,
    Comparison,
    Kind,
    Note,
    NoteKind,
    Pair,
    Verdict,
)
from ci_mpi.comparison.patterns import Contrast
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store

Finder = Callable[[Pair, Expectations, Inventories], Iterable[Finding]]


def compare(
    candidate: str, pairs: Sequence[Pair], store: Store, expectations: Expectations, find: Finder = find
) -> Comparison:
    surfaces = Inventories(store)
    groups: dict[tuple[str, object], list[tuple[Finding, Pair]]] = {}
    for pair in pairs:
        for finding in find(pair, expectations, surfaces):
            groups.setdefault((finding.kind, finding.cause), []).append((finding, pair))
    records = [pair.candidate for pair in pairs if pair.candidate]
    passed = [record for record in records if _works(record, expectations)]
    contrast = Contrast(passed)
    changes = [
        _change(group, contrast) for kind in get_args(Kind) for key, group in groups.items() if key[0] == kind
    ]
    notes = [_note(group) for kind in get_args(NoteKind) for key, group in groups.items() if key[0] == kind]
    verdict, reason = _weigh(changes, passed, len({pair.axes.id for pair in pairs}))
    name = candidate.partition("@")[0]
    tested = [record for record in records if record.axes.mpi == name] or records
    return Comparison(
        candidate=candidate,
        baselines=tuple(dict.fromkeys(pair.against for pair in pairs)),
        verdict=verdict,
        reason=reason,
        pairs=tuple(pairs),
        changes=tuple(changes),
        notes=tuple(notes),
        sources={record.source.sha256: record.source.location for record in tested if record.source},
        not_covered=_not_covered(passed),
    )


def _works(record: Record, expectations: Expectations) -> bool:
    """It passed, but for single tests that are known to fail."""
    return record.status == "passed" or (None not in record.failures and bool(expectations.excuse(record)))


def _details(group: list[tuple[Finding, Pair]]) -> tuple[str, ...]:
    distinct = dict.fromkeys(finding.details for finding, _ in group)
    return tuple(dict.fromkeys(detail for details in distinct for detail in details))


def _change(group: list[tuple[Finding, Pair]], contrast: Contrast) -> Change:
    first, pairs = group[0][0], tuple(pair for _, pair in group)
    kind = cast(Kind, first.kind)
    affected = [pair.candidate for pair in pairs if pair.candidate and kind not in ("not-tested", "fixed")]
    pattern, sibling = contrast.describe(affected)
    return Change(kind, pairs, first.summary, first.failure, first.test, _details(group), pattern, sibling)


def _note(group: list[tuple[Finding, Pair]]) -> Note:
    first, cells = group[0][0], tuple(dict.fromkeys(pair.axes.id for _, pair in group))
    summary, details = first.summary, _details(group)
    if first.kind == "difference" and details:  # Short reports show the summary alone.
        names = [
            detail.split(" ")[1] if detail.startswith(f"{first.cause} ") else detail for detail in details[:3]
        ]
        summary += f" ({len(details)}): {', '.join(names)}{', ...' * (len(details) > 3)}"
    return Note(cast(NoteKind, first.kind), summary, cells, details)


def _weigh(changes: Sequence[Change], passed: Sequence[Record], total: int) -> tuple[Verdict, str]:
    def count(kinds: Sequence[Kind]) -> str:
        cells = {cell for change in changes if change.kind in kinds for cell in change.cells}
        return f"{len(cells)} of {total} cell{'s' * (total != 1)}" if cells else ""

    if worse := count(NO_GO):
        return "no-go", f"The candidate is worse than its baseline in {worse}."
    if untested := count(INCOMPLETE):
        return "incomplete", f"Nothing is known to be worse, but {untested} could not be judged."
    if not passed:
        return "incomplete", "The candidate passed nowhere."
    return "go", f"Nothing is worse. The candidate passes in {len({r.id for r in passed})} of {total}."


def _not_covered(passed: Sequence[Record]) -> tuple[str, ...]:
    covered = {
        "GPU execution": any(record.cuda_level == "ran-on-gpu" for record in passed),
        "multi-node": any(record.nodes > 1 for record in passed),
    }
    return tuple(name for name, was in covered.items() if not was)
