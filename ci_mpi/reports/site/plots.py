"""The history's plots of build times, as shapes in a box of 100 by 100 whose top is y = 0."""

from collections.abc import Sequence
from typing import NamedTuple

from ci_mpi.reports.wording import count, duration
from ci_mpi.workflows.nightly.ledger import Night, Reported


class Point(NamedTuple):
    x: float
    y: float
    title: str
    joined: bool = True  # to the point before it


class Curve(NamedTuple):
    points: list[Point]
    top: str  # the time at y = 0; the bottom is no time at all
    last: str


def curve(builds: Sequence[tuple[int, Reported]], nights: int, broken: Sequence[int]) -> Curve | None:
    """One cell's builds, each with the number of its night. No line crosses a `broken` night."""
    times = [
        (number, told.entry.seconds, f"{told.night.time:%Y-%m-%d}: {told.entry.axes.version}")
        for number, told in builds
    ]
    if not times:
        return None
    whole, numbers = _scaled(times, nights), [number for number, _ in builds]
    spans = zip(whole.points, [0, *numbers], numbers, strict=False)
    points = [point._replace(joined=not any(a < n < b for n in broken)) for point, a, b in spans]
    return whole._replace(points=points)


def bars(nights: Sequence[Night]) -> Curve:
    """All that each night built."""
    times = []
    for number, night in enumerate(nights):
        entries = (one for entry in night.entries for one in (entry, entry.control) if one)
        seconds = [entry.seconds for entry in entries if entry.seconds and not entry.reused]
        times.append((number, sum(seconds), f"{night.time:%Y-%m-%d}: {count(len(seconds), 'build')}"))
    return _scaled(times, len(nights))


def _scaled(times: Sequence[tuple[int, float, str]], nights: int) -> Curve:
    top = max(seconds for _, seconds, _ in times) or 1
    points = [
        Point(round(100 * (n + 0.5) / nights, 2), round(100 - 100 * s / top, 2), f"{title}, {duration(s)}")
        for n, s, title in times
    ]
    return Curve(points, duration(top), duration(times[-1][1]))
