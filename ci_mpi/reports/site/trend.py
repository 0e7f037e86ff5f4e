"""Each cell's speed from night to night."""

from collections.abc import Sequence

from ci_mpi.reports.speed import PANELS, PLOTS, Panel, plot
from ci_mpi.reports.wording import count
from ci_mpi.results import timings
from ci_mpi.results.store import Store
from ci_mpi.results.timings import Series, SideBySide
from ci_mpi.workflows.nightly.ledger import Entry, Line, Night


def trends(nights: Sequence[Night], store: Store) -> list[Panel]:
    lines: dict[Line, list[tuple[float, Night, Entry]]] = {}
    for number, night in enumerate(nights):
        x = 10 + 80 * number / max(1, len(nights) - 1)
        for entry in (entry for entry in night.entries if not entry.reused):
            lines.setdefault(entry.line, []).append((x, night, entry))
    panels, several = [], len({line.site for line in lines if line.site}) > 1
    for line, told in lines.items():
        marks: dict[str, list[tuple[float, str, Series]]] = {}
        seen = set()
        for x, night, entry in told:
            if (measured := _last(night, entry, store)) and measured.run not in seen:
                seen.add(measured.run)
                for series in (one for one in measured.series if one.baseline and one.candidate):
                    marks.setdefault(series.label, []).append((x, f"{night.time:%m-%d}", series))
        if marks:
            title = line.axes.id + (f" on {line.site}" if several and line.site else "")
            breaks = [x for x, _, entry in told if not entry.built]
            plots = [plot(label, marks[label], breaks=breaks) for label in _telling(marks)]
            panels.append(Panel(title, count(len(seen), "night"), plots))
        if len(panels) == PANELS:
            break
    return panels


def _last(night: Night, entry: Entry, store: Store) -> SideBySide | None:
    every = reversed([measured for _, measured in timings.stored(store, entry.axes)])
    return next((one for one in every if one.run < night.run and one.candidate.site == entry.site), None)


def _telling(marks: dict[str, list[tuple[float, str, Series]]]) -> list[str]:
    """The labels to plot: each operation's smallest message size first, and then each one's largest."""
    sizes: dict[tuple[str, str], list[Series]] = {}
    for series in sorted((own[0][2] for own in marks.values()), key=lambda series: series.size):
        sizes.setdefault((series.test, series.name), []).append(series)
    return list(dict.fromkeys(own[end].label for end in (0, -1) for own in sizes.values()))[:PLOTS]
