"""Side-by-side measurements, as reports show them. A plot is a box of 100 by 100 whose top is y = 0."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import msgspec

from ci_mpi.comparison.outcome import Comparison, Pair
from ci_mpi.comparison.slowdown import Reading
from ci_mpi.comparison.speed import Speed, figure
from ci_mpi.results.timings import Series

PANELS, PLOTS = 24, 16  # the most on a page, and in a panel


class Point(NamedTuple):
    x: float
    y: float
    low: float  # the y of its extreme launches
    high: float
    title: str
    joined: bool  # to the point before it


class Plot(NamedTuple):
    title: str
    unit: str
    sides: dict[str, list[Point]]  # baseline and candidate
    ticks: list[tuple[float, str]]
    top: str
    bottom: str
    is_slower: bool


class Panel(NamedTuple):
    """One cell's plots."""

    title: str
    remark: str
    plots: list[Plot]
    readings: Sequence[Reading] = ()
    is_slower: bool = False
    cell: str | None = None  # its id, for a report's filters


def plot(
    title: str,
    marks: Sequence[tuple[float, str, Series]],
    *,
    is_slower: bool = False,
    breaks: Sequence[float] = (),
) -> Plot:
    """Each mark has its x, from 0 to 100, and its name on that axis. The y axis is logarithmic.

    No line crosses an x in `breaks`.
    """
    values = [value for _, _, one in marks for value in (*one.baseline, *one.candidate)]
    # At least a factor of two, or noise would look like a change.
    margin = math.sqrt(max(1, 2 * min(values) / max(values)))
    bottom, top = min(values) / margin, max(values) * margin

    def y(value: float) -> float:
        return round(100 * math.log(top / value) / math.log(top / bottom), 1)

    def point(x: float, name: str, side: str, series: Series) -> Point:
        own = getattr(series, side)
        told = f"{side}, {name}: {figure(median(own))} {series.unit}"
        before = max((other for other, _, _ in marks if other < x), default=x)
        joined = not any(before < one < x for one in breaks)
        return Point(round(x, 1), y(median(own)), y(min(own)), y(max(own)), told, joined)

    sides = {side: [point(x, n, side, one) for x, n, one in marks] for side in ("baseline", "candidate")}
    named = marks if len(marks) <= 4 else (marks[0], marks[-1])
    unit = f"{marks[0][2].unit}, {'more' if marks[0][2].is_rate else 'less'} is better"
    ticks = [(round(x, 1), name) for x, name, _ in named]
    return Plot(title, unit, sides, ticks, figure(top), figure(bottom), is_slower)


def panels(comparison: Comparison | None) -> list[Panel]:
    """Losses first."""
    measured = [item for item in (comparison.speeds.items() if comparison else ()) if item[1].readings]
    measured.sort(key=lambda item: not item[1].losses)
    return [_panel(pair, speed) for pair, speed in measured[:PANELS]]


def _panel(pair: Pair, speed: Speed) -> Panel:
    groups: dict[tuple[str, str], list[Reading]] = {}
    for reading in sorted(speed.readings, key=lambda reading: reading.series.size):
        groups.setdefault((reading.series.test, reading.series.name), []).append(reading)
    lost = {loss.name for loss in speed.losses}
    plots = []
    for names, readings in groups.items():
        places = [math.log(one.series.size or 1) for one in readings]
        span = places[-1] - places[0]
        marks = [
            (10 + 80 * (place - places[0]) / span if span else 50, _size(one.series.size), one.series)
            for place, one in zip(places, readings, strict=True)
        ]
        is_slower = any(one.series.label in lost for one in readings)
        plots.append(plot(": ".join(filter(None, names)), marks, is_slower=is_slower))
    states = [one.state for one in speed.readings]
    remark = ", ".join(f"{states.count(state)} {state}" for state in sorted(set(states), reverse=True))
    plots.sort(key=lambda one: not one.is_slower)
    readings = sorted(speed.readings, key=lambda one: -one.ratio)
    title = f"{pair.axes.id} against {pair.against}"
    return Panel(title, remark, plots[:PLOTS], readings, bool(lost), pair.axes.id)


def _size(octets: int) -> str:
    units = (("MiB", 1 << 20), ("KiB", 1 << 10), ("B", 1))
    return next((f"{octets // one} {unit}" for unit, one in units if octets and not octets % one), "")


def as_json(comparison: Comparison) -> list[dict[str, object]]:
    return [
        {
            "cell": pair.axes.id,
            "baseline": measured.baseline.axes.id,
            "machine": measured.machine,
            "run": measured.run,
            "seconds": measured.seconds,
            "numbers": [
                {"label": one.series.label, "state": one.state, "ratio": round(one.ratio, 3)}
                | msgspec.structs.asdict(one.series)
                for one in speed.readings
            ],
        }
        for pair, speed in comparison.speeds.items()
        if (measured := speed.measured)
    ]
