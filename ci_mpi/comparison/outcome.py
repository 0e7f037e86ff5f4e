"""What a comparison is given, and what it finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

from ci_mpi.comparison.differences import Difference
from ci_mpi.comparison.speed import Speed
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.matrix.cell import Axes
from ci_mpi.results.evidence import Evidence
from ci_mpi.results.record import Record

Verdict = Literal["go", "no-go", "incomplete"]
Kind = Literal[
    "regression",
    "failing-differently",
    "feature-lost",
    "abi-break",
    "slower",
    "environment-changed",
    "not-tested",
    "still-failing",
    "fixed",
]  # gravest first
NoteKind = Literal["unexpected-pass", "known-failure", "accepted", "skipped", "remark", "difference"]
LOSSES: tuple[Kind, ...] = ("feature-lost", "abi-break")
NO_GO: tuple[Kind, ...] = ("regression", "failing-differently", *LOSSES, "slower")
INCOMPLETE: tuple[Kind, ...] = ("environment-changed", "not-tested")


class Dated(NamedTuple):
    version: str
    time: datetime


@dataclass(frozen=True)
class Past:
    """The history of a nightly's cell, as earlier reports gave it."""

    last_pass: Record | None = None
    streaks: Mapping[str, Dated] = field(default_factory=dict)  # by signature, when a failure began


@dataclass(frozen=True, eq=False)
class Pair:
    """A candidate's cell beside its baseline's."""

    axes: Axes  # the candidate's
    new: Evidence | None
    old: Evidence | None
    against: str  # the baseline's name, such as mpich@4.0.2
    earlier: Sequence[Record] = ()  # the baseline's earlier results, oldest first
    gap: str | None = None  # why a side has no result, where more is known than that it is missing
    past: Past | None = None  # set for a nightly, where a new cell has no baseline yet

    @cached_property
    def evidence(self) -> Evidence | None:
        """All that counts against the candidate."""
        return self.new and self.new.against(self.old)

    @property
    def candidate(self) -> Record | None:
        return self.evidence.record if self.evidence else None

    @property
    def baseline(self) -> Record | None:
        return self.old.record if self.old else None

    @property
    def last_good(self) -> Record | None:
        passes = (record for record in reversed(self.earlier) if record.status == "passed")
        return self.past.last_pass if self.past else next(passes, None)

    @property
    def last_built(self) -> Record | None:
        """A baseline that fails today may have no inventory, but its last whole build has."""
        return next((r for r in (self.baseline, *reversed(self.earlier)) if r and r.inventory), None)


@dataclass(frozen=True)
class Finding:
    """What one pair shows. Findings with the same kind and `cause` are reported together."""

    kind: Kind | NoteKind
    cause: object
    summary: str
    failure: Failure | None = None
    test: str | None = None
    differences: tuple[Difference, ...] = ()


class Request(NamedTuple):
    """What `ci-mpi bisect` is given."""

    cell: str
    good: str
    bad: str
    repo: str | None = None
    regression: str | None = None


@dataclass(frozen=True)
class Change:
    """One cause, with all the cells that it affects."""

    kind: Kind
    pairs: tuple[Pair, ...]
    summary: str  # one line
    failure: Failure | None = None  # of the first pair: the candidate's, or for `fixed` the baseline's
    test: str | None = None  # set when the change is to one test
    differences: tuple[Difference, ...] = ()  # may be thousands
    pattern: str | None = None  # what its cells share and the passing cells lack
    sibling: str | None = None  # id of the most similar cell that passes
    bisect: Request | None = None  # the bisect command that would find its commit
    suspects: Mapping[str, str] = field(default_factory=dict, hash=False)  # commit -> its subject

    @property
    def cells(self) -> list[str]:
        return list(dict.fromkeys(pair.axes.id for pair in self.pairs))

    @cached_property
    def details(self) -> tuple[str, ...]:
        """The differences in words. Lost things are only named, since the summary says "lost"."""
        return tuple(d.label if d.is_loss and self.kind in LOSSES else str(d) for d in self.differences)


@dataclass(frozen=True)
class Note:
    """Something to list below the changes. It has no bearing on the verdict."""

    kind: NoteKind
    summary: str
    cells: tuple[str, ...]
    differences: tuple[Difference, ...] = ()

    @cached_property
    def details(self) -> tuple[str, ...]:
        return tuple(map(str, self.differences))


@dataclass(frozen=True)
class Scope:
    """What a comparison leaves out."""

    left_out: Sequence[str] = ()  # ids of the cells that globs or other shards have
    shard: str | None = None  # such as "shard 1 of 2"
    only_news: bool = False  # the exit status is 0 unless something has changed


@dataclass(frozen=True)
class Comparison:
    candidate: str  # such as mpich@4.2.1
    baselines: tuple[str, ...]
    verdict: Verdict
    reason: str  # one sentence
    exit_status: int  # 0 also for a shard that has found nothing, whose verdict is incomplete
    pairs: tuple[Pair, ...]  # a candidate's cell appears once for each baseline
    changes: tuple[Change, ...]  # gravest first
    notes: tuple[Note, ...] = ()
    sources: dict[str, str] = field(default_factory=dict)  # the candidate's sha256 -> where it came from
    not_covered: tuple[str, ...] = ()  # such as "GPU execution"
    speeds: Mapping[Pair, Speed] = field(default_factory=dict)  # of the pairs whose speed can be compared
    # Of the pairs whose baseline's programs are to run on the candidate, whether they have.
    replayed: Mapping[Pair, bool] = field(default_factory=dict)
