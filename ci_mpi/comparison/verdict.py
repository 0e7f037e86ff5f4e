"""From pairs of results to changes, and from the changes to one verdict."""

from collections.abc import Sequence
from typing import cast, get_args

from ci_mpi.comparison import old_programs
from ci_mpi.comparison.coverage import not_covered, works
from ci_mpi.comparison.differences import Difference
from ci_mpi.comparison.findings import Judge, slowdowns
from ci_mpi.comparison.outcome import (
    INCOMPLETE,
    NO_GO,
    Change,
    Comparison,
    Finding,
    Kind,
    Note,
    NoteKind,
    Pair,
    Scope,
    Verdict,
)
from ci_mpi.comparison.patterns import Contrast

_Group = list[tuple[Finding, Pair]]


def compare(candidate: str, pairs: Sequence[Pair], judge: Judge, scope: Scope | None = None) -> Comparison:
    scope = scope or Scope()
    groups: dict[tuple[str, object], _Group] = {}
    speeds = {pair: speed for pair in pairs if (speed := judge.speed(pair))}
    for pair in pairs:
        for finding in (*judge.findings(pair), *slowdowns(speeds.get(pair))):
            groups.setdefault((finding.kind, finding.cause), []).append((finding, pair))
    replays = {pair: judge.old_programs(pair) for pair in pairs if old_programs.applies(pair)}
    records = [pair.candidate for pair in pairs if pair.candidate]
    contrast = Contrast(filter(works, records))
    changes = [
        _change(group, contrast) for kind in get_args(Kind) for key, group in groups.items() if key[0] == kind
    ]
    notes = [_note(group) for kind in get_args(NoteKind) for key, group in groups.items() if key[0] == kind]
    name = candidate.partition("@")[0]
    tested = [record for record in records if record.axes.mpi == name] or records
    return Comparison(
        candidate,
        tuple(dict.fromkeys(pair.against for pair in pairs)),
        *_weigh(changes, pairs, scope),
        pairs=tuple(pairs),
        changes=tuple(changes),
        notes=tuple(notes),
        sources={record.source.sha256: str(record.source) for record in tested if record.source},
        not_covered=tuple(not_covered(pairs, scope, speeds, replays)),
        speeds=speeds,
        replayed={pair: bool(found) for pair, found in replays.items() if judge.expectations.old_programs},
    )


def _differences(group: _Group) -> tuple[Difference, ...]:
    return tuple(dict.fromkeys(difference for finding, _ in group for difference in finding.differences))


def _change(group: _Group, contrast: Contrast) -> Change:
    first, pairs = group[0][0], tuple(dict.fromkeys(pair for _, pair in group))
    kind = cast(Kind, first.kind)
    affected = [pair.candidate for pair in pairs if pair.candidate and kind not in ("not-tested", "fixed")]
    pattern, sibling = contrast.describe(affected, first.test)
    return Change(
        kind, pairs, first.summary, first.failure, first.test, _differences(group), pattern, sibling
    )


def _note(group: _Group) -> Note:
    first, cells = group[0][0], tuple(dict.fromkeys(pair.axes.id for _, pair in group))
    summary, found = first.summary, _differences(group)
    if first.kind == "difference":  # Short reports show the summary alone.
        summary += f" ({len(found)}): {', '.join(one.name for one in found[:3])}{', ...' * (len(found) > 3)}"
    return Note(cast(NoteKind, first.kind), summary, cells, found)


def _weigh(changes: Sequence[Change], pairs: Sequence[Pair], scope: Scope) -> tuple[Verdict, str, int]:
    total = len({pair.axes.id for pair in pairs})
    unit = "cell" if total == 1 else "cells"

    def count(kinds: Sequence[Kind]) -> str:
        cells = {cell for change in changes if change.kind in kinds for cell in change.cells}
        return f"{len(cells)} of {total} {unit}" if cells else ""

    part = f" This is only {scope.shard}: merge the results of all to judge them." if scope.shard else ""
    if worse := count(NO_GO):
        return "no-go", f"The candidate is worse than its baseline in {worse}.{part}", 1
    if untested := count(INCOMPLETE):
        return "incomplete", f"Nothing is known to be worse, but {untested} could not be judged.{part}", 3
    if not (working := {pair.axes.id for pair in pairs if pair.candidate and works(pair.candidate)}):
        return "incomplete", f"The candidate passed nowhere.{part}", 0 if scope.only_news else 3
    reason = f"Nothing is worse. The candidate works in {len(working)} of {total} {unit}.{part}"
    return "incomplete" if scope.shard else "go", reason, 0
