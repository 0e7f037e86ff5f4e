"""The numbers in a command's output: `SPEED:` lines, and the tables of the OSU micro-benchmarks."""

import math
import re
from collections.abc import Iterator

from ci_mpi.results.outcome import Measurement

MOST = 200  # of one command
_NUMBER = r"\d+\.?\d*(?:[eE][-+]?\d+)?"
_LINE = re.compile(
    rf"^SPEED: +(\S.{{0,99}}?)(?: at (\d{{1,15}}) B)?: +({_NUMBER}) +([^\s\d.]\S{{0,19}})\s*$", re.M
)
_TITLE = re.compile(r"# OSU (?:MPI\S* )?(.{1,80}?)(?: Test)?(?: v[\d.]+\S*)?\s*$")
# Only the first column counts: the others are its extremes, its parts or a count of iterations.
_HEADING = re.compile(r"# *(Size +)?(?:[A-Za-z. ]{1,30}\((us|MB/s)\)|(MB/s))")
_ROW = re.compile(rf" *(?:(\d{{1,15}}) +)?({_NUMBER})(?: |$)")


def measurements(output: str) -> tuple[Measurement, ...]:
    """Of one that is printed twice, the last counts."""
    lines = (Measurement(n, float(v), unit, int(size or 0)) for n, size, v, unit in _LINE.findall(output))
    tables = _osu(output) if "# OSU " in output else ()
    found = {one.label: one for one in (*lines, *tables) if 0 < one.value < math.inf}
    return tuple(found.values())[:MOST]


def _osu(output: str) -> Iterator[Measurement]:
    name, heading = "", None
    for line in output.splitlines():
        if title := _TITLE.match(line):
            name, heading = title[1].lower(), None
        elif line.startswith("#"):
            heading = _HEADING.match(line) or heading
        elif name and heading and (row := _ROW.match(line)) and bool(row[1]) == bool(heading[1]):
            value = float(row[2])
            if value >= 0.1:  # with two decimals, rounding alone would make a smaller one 25% worse
                yield Measurement(name, value, heading[2] or heading[3], int(row[1] or 0))
