"""What has changed since the last report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from ci_mpi.comparison import verdict
from ci_mpi.comparison.findings import Finding, environment_changes, find
from ci_mpi.comparison.inventories import Inventories
from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.outcome import INCOMPLETE, NO_GO, Comparison, Pair, Verdict
from ci_mpi.comparison.pairing import last_good
from ci_mpi.results.record import Record
from ci_mpi.workflows.nightly.ledger import Entry, Ledger, Line, Night, Timeline, timelines

_AGAINST = "the previous result"


@dataclass(frozen=True)
class Case:
    """Tonight's result of one line, and what it is measured by."""

    entry: Entry
    record: Record | None
    timeline: Timeline
    previous: Record | None  # for failures: the last real result
    reference: Record | None  # for lost features: the last build that showed its own
    last_pass: Record | None
    control: Record | None  # the reference, built again tonight
    untold: Sequence[Record]  # results that no report has told


class Judge:
    def __init__(
        self, ledger: Ledger, nights: Sequence[Night], shard: str, expectations: Expectations
    ) -> None:
        self._ledger, self._expectations = ledger, expectations
        self._surfaces = Inventories(ledger.store)
        self._timelines = timelines(nights, shard)
        self.sites = {line.axes: line.site for line in self._timelines if line.site}
        self._stored: dict[Line, list[Record]] = {}
        for record in (record for history in ledger.store.histories() for record in history.records):
            self._stored.setdefault(_stored_line(record), []).append(record)

    def case(self, entry: Entry) -> Case:
        load, timeline = self._ledger.record, self._timelines.get(entry.line, Timeline())
        record, real = load(entry), timeline.real
        since = real[-1].night.run if real else ""
        stored = self._stored.get(_stored_line(record), []) if record else []
        untold = [other for other in stored if record and since < other.run < record.run]
        # A pass counts whoever built it. A failure that was never told must not make tonight's an old one.
        passed = last_good(untold)
        built = (load(one.entry) for one in reversed(real) if one.entry.built)
        control = load(entry.control)
        return Case(
            entry=entry,
            record=record,
            timeline=timeline,
            previous=passed or load(real[-1].entry if real else None),
            reference=next(filter(None, built), passed),
            last_pass=passed or load(timeline.last_pass.entry if timeline.last_pass else None),
            control=control if control and control.status in ("passed", "failed") else None,
            untold=untold,
        )

    def is_worse(self, case: Case) -> bool:
        """Whether something that worked in the reference no longer does."""
        return any(f.kind in NO_GO and f.kind != "failing-differently" for f in self._findings(case))

    def compare(self, cases: Sequence[Case]) -> Comparison:
        pairs = [
            Pair(c.entry.axes, c.record, c.control, _AGAINST, c.last_pass, c.entry.gap or _lost(c))
            for c in cases
        ]
        case_of = {id(pair): case for pair, case in zip(pairs, cases, strict=True)}

        def findings(pair: Pair, *_: object) -> Iterator[Finding]:
            case = case_of[id(pair)]
            return self._findings(case) if case.record else find(pair, self._expectations, self._surfaces)

        found = verdict.compare("tonight", pairs, self._ledger.store, self._expectations, findings)
        outcome, reason = _weigh(found)
        return replace(found, verdict=outcome, reason=reason)

    def _against(self, new: Record, old: Record, good: Record | None = None) -> list[Finding]:
        return list(find(Pair(new.axes, new, old, _AGAINST, good), self._expectations, self._surfaces))

    def _findings(self, case: Case) -> Iterator[Finding]:
        if not (new := case.record):
            return
        previous, reference, control = case.previous, case.reference, case.control
        if control and previous and (previous.status == "passed" or previous == reference):
            failures = self._against(new, _without_surface(control), previous)
        else:  # With no history, any failure is new.
            failures = self._against(new, _without_surface(previous or _as_passed(new)))
            failures = [_explained(finding, previous, new) for finding in failures]
        yield from (_dated(finding, case) for finding in failures)
        if not (reference and new.surface):
            return
        if control and control.surface:
            yield from self._losses(new, control)
            for loss in self._losses(control, reference):
                if loss.kind in NO_GO:
                    also = f"{loss.summary}; so has {reference.axes.version}, when built again"
                    details = (*environment_changes(reference, control), *loss.details)
                    yield replace(loss, kind="environment-changed", summary=also, details=details)
        else:
            yield from (_explained(loss, reference, new) for loss in self._losses(new, reference))

    def _losses(self, new: Record, old: Record) -> list[Finding]:
        found = self._against(_as_passed(new), _as_passed(old))
        return [finding for finding in found if finding.kind != "unexpected-pass"]


def untold_failure(case: Case) -> str | None:
    """A failure that came and went between two reports."""
    failed = [record for record in case.untold if record.status == "failed"]
    if not (failed and case.timeline.real and case.record and case.record.status == "passed"):
        return None
    cause = failed[-1].failure.cause if failed[-1].failure else "unknown"
    return f"{failed[-1].id} failed ({cause}) on {failed[-1].time:%Y-%m-%d}, and no report told it."


def _stored_line(record: Record) -> Line:
    return Line.of(record.axes, record.axes.branch, record.site)


def _lost(case: Case) -> str | None:
    return None if case.record else "its record is missing or damaged"


def _as_passed(record: Record) -> Record:
    return msgspec.structs.replace(record, status="passed", failure=None, tests={})


def _without_surface(record: Record) -> Record:
    return msgspec.structs.replace(record, surface={})


def _explained(finding: Finding, old: Record | None, new: Record) -> Finding:
    """Say what else has changed. A source that is the same, and is built the same way, is not to blame."""
    if finding.kind not in NO_GO:
        return finding
    if not old:
        summary = f"{finding.summary}; it has no earlier result"
        return replace(finding, cause=(finding.cause, "first"), summary=summary)
    details = (*environment_changes(old, new), *finding.details)
    origins = [r.source and (r.source.sha256, r.source.patches, r.definition) for r in (old, new)]
    if origins[0] and origins[0] == origins[1] and old.key != new.key:
        summary = f"{finding.summary}; its source is unchanged"
        return replace(finding, kind="environment-changed", summary=summary, details=details)
    if (old.environment, old.definition) != (new.environment, new.definition):
        summary = f"{finding.summary}; its platform or settings have changed too"
        return replace(finding, summary=summary, details=details)
    return finding


def _dated(finding: Finding, case: Case) -> Finding:
    if finding.kind != "still-failing" or not finding.failure:
        return finding
    summary = finding.summary
    if spell := case.timeline.spell(finding.failure.signature):
        summary += f"; since {spell[0].entry.axes.version} on {spell[0].night.time:%Y-%m-%d}"
    if good := case.timeline.last_pass:
        summary += f"; last passed with {good.entry.axes.version} on {good.night.time:%Y-%m-%d}"
    else:
        summary += "; it has never passed"
    return replace(finding, cause=(finding.cause, summary), summary=summary)


def _weigh(comparison: Comparison) -> tuple[Verdict, str]:
    """Unlike a release, a night on which nothing passes is no news if nothing passed the night before."""

    def count(*kinds: str) -> int:
        return len(
            {id(pair) for change in comparison.changes if change.kind in kinds for pair in change.pairs}
        )

    worse, unsure = count(*NO_GO), count(*INCOMPLETE)
    tally = {
        "newly failing or worse": worse,
        "not judged": unsure,
        "fixed": count("fixed"),
        "still failing": count("still-failing"),
    }
    total = len(comparison.pairs)
    told = ", ".join(f"{number} {label}" for label, number in tally.items() if number) or "none changed"
    lead = "" if worse else "No new failure is known. " if unsure else "No new failure. "
    reason = f"{lead}Of {total} cell{'s' * (total != 1)}: {told}."
    return "no-go" if worse else "incomplete" if unsure else "go", reason
