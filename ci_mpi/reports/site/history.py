"""The history page: when each failure began, which cells are flaky, and how long builds take."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ci_mpi import __version__
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.reports import wording
from ci_mpi.reports.cells import TONES, ReportedCell
from ci_mpi.reports.formats.html import MARKS, environment, finding_anchors, log_link
from ci_mpi.reports.formats.html_cell import anchor
from ci_mpi.reports.log_pages import LogPages
from ci_mpi.reports.model import Report
from ci_mpi.reports.site import plots
from ci_mpi.reports.site.trend import trends
from ci_mpi.reports.wording import headline
from ci_mpi.results.store import Store
from ci_mpi.workflows.nightly.baselines import NEWS, news_of
from ci_mpi.workflows.nightly.ledger import Entry, Night, Reported, Timeline, timelines

NIGHTS = 45  # that fit across the page
_CAUSES = 3  # of one cell. Its row in the report has the rest
_NEWS = {label: TONES[kinds[0]] for label, kinds in NEWS.items()} | {"known": "quiet"}
Linker = Callable[[ReportedCell, Failure], str | None]
Opener = Callable[[Entry], ReportedCell | None]  # gives a cell whose logs are in the site


class Tile(NamedTuple):
    kind: str
    title: str
    link: str | None
    reused: bool


class Failing(NamedTuple):
    """A cause for which a cell needs attention."""

    cell: str
    anchor: str
    news: str  # one of _NEWS
    cause: str
    began: Reported
    last_pass: Reported | None
    log: str | None = None


@dataclass(frozen=True)
class TimelineRow:
    name: str
    tiles: list[Tile | None]
    flaky: list[Reported]
    times: plots.Curve | None


def render(
    report: Report,
    nights: Sequence[Night],
    pages: Collection[str],
    cell: Opener,
    base: Path,
    store: Store,
    log_pages: LogPages,
) -> str:
    """The last of `nights` is that of `report`. Those among `pages` have a report to link."""
    shown = [night for night in nights if night.verdict][-NIGHTS:]
    columns = {night.run: number for number, night in enumerate(shown)}
    links = {run: f"nights/{run}.html" for run in pages}
    lines = timelines(nights, nights[-1].shard)
    sites = Counter(line.axes for line in lines)
    current = {entry.line for entry in nights[-1].entries}
    rows: list[TimelineRow] = []
    failing: list[Failing] = []
    for line, timeline in lines.items():
        name = line.axes.id + (f" on {line.site}" if sites[line.axes] > 1 and line.site else "")
        told = {one.night.run: one for one in timeline.told if one.night.run in columns}
        if any(one.entry.status != "skipped" for one in told.values()):
            tiles = [
                _tile(told[run], links.get(run), anchor(name)) if run in told else None for run in columns
            ]
            built = [(columns[run], one) for run, one in told.items() if _is_timed(one.entry)]
            broken = [
                columns[run]
                for run, one in told.items()
                if one.entry.status != "passed" and not one.entry.built
            ]
            rows.append(TimelineRow(name, tiles, _flaky(timeline), plots.curve(built, len(shown), broken)))
        if line in current:
            failing += _failing(name, timeline, report, cell, partial(log_link, base=base, pages=log_pages))
    return (
        environment()
        .get_template("history.html")
        .render(
            report=report,
            changes=[both for both in finding_anchors(report) if both[1].kind != "still-failing"],
            news_tones=_NEWS,
            news={news: len({one.cell for one in failing if one.news == news}) for news in _NEWS},
            nights=shown,
            links=links,
            rows=sorted(rows, key=lambda row: row.name),
            legend=[kind for kind in TONES if any(t and t.kind == kind for row in rows for t in row.tiles)],
            failing=sorted(failing, key=lambda one: (list(_NEWS).index(one.news), one.cell)),
            bars=plots.bars(shown),
            speed_panels=trends(shown, store),
            tones=TONES,
            marks=MARKS,
            wording=wording,
            version=__version__,
        )
    )


def _is_timed(entry: Entry) -> bool:
    """A build that stopped early would look like a quick one."""
    return (entry.built or entry.flaky) and not entry.reused


def _tile(told: Reported, page: str | None, row: str) -> Tile:
    entry = told.entry
    state = "flaky" if entry.flaky else entry.status or "missing"
    news = [kind for kind in entry.kinds if kind != "not-tested" or entry.status in ("passed", "failed")]
    # A failure with no change reported must be a known one.
    kind = news[0] if news else "known" if entry.status == "failed" else state
    title = f"{told.night.time:%Y-%m-%d}: {entry.axes.version}, {state}"
    notes = [*news, *(["nothing new to build"] if entry.reused else []), *filter(None, [entry.gap])]
    return Tile(kind, "; ".join([title, *notes]), page and f"{page}#{row}", entry.reused)


def _flaky(timeline: Timeline) -> list[Reported]:
    """The builds that passed only when rerun, or that failed though the very same build has passed."""
    passed = {one.entry.key for one in timeline.real if one.entry.status == "passed"}
    failed = (one for one in timeline.real if one.entry.status == "failed")
    found = [one for one in failed if one.entry.flaky or one.entry.key in passed]
    return list({one.entry.run: one for one in reversed(found)}.values())[::-1]


def _failing(
    name: str, timeline: Timeline, report: Report, open_cell: Opener, link: Linker
) -> Iterator[Failing]:
    """Every cell that the night's verdict counts is here, under the same word."""
    tonight = timeline.told[-1]
    entry = tonight.entry
    if not (news := news_of(entry.kinds) or ("known" if entry.status == "failed" else None)):
        return
    row = partial(Failing, name, anchor(name), news, last_pass=timeline.last_pass)
    cell = open_cell(entry) if entry.status == "failed" else None
    if cell and cell.record:
        causes = {one.failure.signature: one.failure for one in cell.record.unexpected if one.failure}
        began = {signature: timeline.streak(signature)[0] for signature in causes}
        newest = sorted(causes, key=lambda signature: began[signature].night.run, reverse=True)
        for signature in newest[:_CAUSES]:
            yield row(headline(causes[signature]), began[signature], log=link(cell, causes[signature]))
        if rest := newest[_CAUSES:]:
            yield row(f"and {wording.count(len(rest), 'more cause')}", began[rest[-1]])
    else:  # It has an error or no result, or it passes but has lost something.
        own = (f for one in report.tested if one.axes == entry.axes for f in report.findings_of.get(one, ()))
        streak = list(takewhile(lambda one: one.entry.kinds == entry.kinds, reversed(timeline.told)))
        yield row(next((finding.headline for finding in own), entry.gap or news), streak[-1])
