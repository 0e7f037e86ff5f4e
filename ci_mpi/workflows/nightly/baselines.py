"""The baselines of a nightly: for each cell, the result that was last reported."""

from collections import Counter
from collections.abc import Collection, Sequence

from ci_mpi.comparison.outcome import INCOMPLETE, NO_GO, Comparison, Dated, Pair, Past
from ci_mpi.results.evidence import Evidence
from ci_mpi.results.record import Record
from ci_mpi.workflows.nightly.ledger import Entry, Ledger, Line, Night, Timeline, timelines

_AGAINST = "the previous result"
NEWS = {"newly failing or worse": NO_GO, "not judged": INCOMPLETE, "still failing": ("still-failing",)}


class Baselines:
    def __init__(self, ledger: Ledger, nights: Sequence[Night], shard: str) -> None:
        self._ledger, self._timelines = ledger, timelines(nights, shard)
        self.sites = {line.axes: line.site for line in self._timelines if line.site}
        self._stored: dict[Line, list[Record]] = {}
        self._histories: dict[tuple[str, str], list[Record]] = {}

    def read(self) -> None:
        """Take in what is stored now."""
        histories = self._ledger.store.histories()
        self._histories = {(history.axes.id, history.site): history.records for history in histories}
        self._stored = {}
        for record in (record for history in histories for record in history.records):
            self._stored.setdefault(_stored_line(record), []).append(record)

    def pair(self, entry: Entry) -> Pair:
        load, timeline = self._ledger.record, self._timelines.get(entry.line, Timeline())
        if not (record := load(entry)):
            return Pair(entry.axes, None, None, _AGAINST, gap=entry.gap or "its record is missing or damaged")
        # A pass from any command can be the baseline. A failure that no nightly has reported can't, or
        # tonight's would look like old news.
        passes = [other for other in self._untold(entry, record) if other.status == "passed"]
        passed = max(passes, key=lambda other: other.run, default=None)
        real = timeline.real
        previous = passed or load(real[-1].entry if real else None)
        built = next(filter(None, (load(one.entry) for one in reversed(real) if one.entry.built)), passed)
        since = {told.run: self._since(told, record) for told in (built, previous) if told}
        streaks = {
            signature: Dated(streak[0].entry.axes.version, streak[0].night.time)
            for signature in (real[-1].entry.signatures if real else ())
            if (streak := timeline.streak(signature))
        }
        last_pass = passed or load(timeline.last_pass.entry if timeline.last_pass else None)
        old = self._evidence(since[previous.run][-1]) if previous else None
        earlier = [one for records in since.values() for one in records]
        return Pair(entry.axes, self._evidence(record), old, _AGAINST, earlier, past=Past(last_pass, streaks))

    def untold_failure(self, entry: Entry) -> str | None:
        """A failure that came and went between two reports."""
        record, timeline = self._ledger.record(entry), self._timelines.get(entry.line)
        if not (record and record.status == "passed" and timeline and timeline.real):
            return None
        failed = [other for other in self._untold(entry, record) if other.status == "failed"]
        if not (failed and failed[-1].failure):
            return None
        when = f"{failed[-1].time:%Y-%m-%d}"
        return f"{failed[-1].id} failed ({failed[-1].failure.cause}) on {when}, and no nightly reported it."

    def _untold(self, entry: Entry, record: Record) -> list[Record]:
        real = self._timelines.get(entry.line, Timeline()).real
        since = real[-1].night.run if real else ""
        # Leave out what tonight's command built itself to confirm its comparison.
        others = (
            other for other in self._stored.get(_stored_line(record), []) if other.built != record.built
        )
        return [other for other in others if since < other.run < record.run]

    def _since(self, told: Record, tonight: Record) -> list[Record]:
        """A reported result, followed by the later results for the same source."""
        later = self._histories.get((told.id, told.site), []) if told.id != tonight.id else []
        return [told, *(r for r in later if r.run > told.run and r.is_real and r.content == told.content)]

    def _evidence(self, record: Record) -> Evidence:
        return Evidence.of(record, self._ledger.store, self._histories.get((record.id, record.site), []))


def _stored_line(record: Record) -> Line:
    return Line.of(record.axes, record.axes.branch, record.site)


def news_of(kinds: Collection[str]) -> str | None:
    """How a night counts a cell that has changes of these kinds: once, by the most serious."""
    return next((label for label, own in NEWS.items() if any(kind in kinds for kind in own)), None)


def news(comparison: Comparison) -> str:
    """The sentence after a night's verdict, which counts the cells that changed."""
    kinds: dict[Pair, set[str]] = {}
    for change in comparison.changes:
        for pair in change.pairs:
            kinds.setdefault(pair, set()).add(change.kind)
    counts = Counter(map(news_of, kinds.values()))
    tally = {label: counts[label] for label in NEWS} | {
        "fixed": sum("fixed" in own for own in kinds.values())
    }
    worse, unsure, *_ = tally.values()
    total = len(comparison.pairs)
    told = ", ".join(f"{number} {label}" for label, number in tally.items() if number) or "none changed"
    lead = "" if worse else "No new failure is known. " if unsure else "No new failure. "
    return f"{lead}Of {total} cell{'s' * (total != 1)}: {told}."
