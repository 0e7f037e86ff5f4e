"""Launching two installs in alternation, until each number is settled or the time is up."""

import random
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from ci_mpi.comparison import slowdown
from ci_mpi.comparison.slowdown import LEAST_LAUNCHES, MOST_LAUNCHES, State
from ci_mpi.execution.alternation import Borrowed
from ci_mpi.matrix.spec import SpeedSpec
from ci_mpi.recipes import benchmark
from ci_mpi.recipes.steps import Test
from ci_mpi.results.outcome import Measurement
from ci_mpi.results.timings import Series
from ci_mpi.suites.measurements import measurements

_SIDES = ("baseline", "candidate")
_FAILURES = 3  # then a command is given up
_PATIENCE = 0.25  # the share of the time that numbers get which are only noisy


@dataclass
class Command:
    """One that prints numbers, as each side has it."""

    test: str  # its id; none for the built-in benchmark
    steps: Sequence[Test]
    seconds: float = 0  # of its last launches, both sides together
    launches: int = 0
    failed: list[str] = field(default_factory=list)  # the side, each time
    series: dict[str, Series] = field(default_factory=dict)
    states: dict[str, State] = field(default_factory=dict)

    @property
    def unsettled(self) -> list[str]:
        return [label for label, state in self.states.items() if state in ("suspect", "noisy")]

    @property
    def gap(self) -> str | None:
        name = self.test or "the benchmark"
        if len(self.failed) >= _FAILURES:
            return f"{name} fails on the {self.failed[-1]}"
        if self.series and len(self.series) < len(self.states):
            return f"there was no time for all of {name}"
        return None if self.series else f"there was no time for {name}"


class Rounds:
    def __init__(self, sides: Sequence[Borrowed], settings: SpeedSpec, began: float) -> None:
        self._sides, self._settings, self._began = sides, settings, began

    @property
    def _left(self) -> float:
        """Less a little, for ending a launch that overruns."""
        return self._began + 0.97 * self._settings.seconds - time.monotonic()

    def run(self, commands: Sequence[Command]) -> None:
        while waiting := [(urgency, n) for n, one in enumerate(commands) if (urgency := self._urgency(one))]:
            self._launch(commands[min(waiting)[1]])
            among = sum(len(one.series) for one in commands)
            for command in commands:
                command.states |= {
                    label: slowdown.read(series, self._settings.ratio, among).state
                    for label, series in command.series.items()
                    if command.states.get(label) != "no-slower"
                }

    def _urgency(self, command: Command) -> int | None:
        """A loss is confirmed first, then every command gets its first round, and noise gets what is left."""
        needed = command.seconds * (1 if command.launches else LEAST_LAUNCHES)
        if needed >= self._left or len(command.failed) >= _FAILURES or command.launches >= MOST_LAUNCHES:
            return None
        if "suspect" in command.states.values():
            return 1
        if command.launches - len(command.failed) < LEAST_LAUNCHES:
            return 2
        return 3 if command.unsettled and self._left > (1 - _PATIENCE) * self._settings.seconds else None

    def _launch(self, command: Command) -> None:
        """Each side once. Their order is random, so that no rhythm of the machine's favours one."""
        is_narrowed = not command.test and command.launches - len(command.failed) >= LEAST_LAUNCHES
        extra, began = benchmark.only(command.unsettled if is_narrowed else ()), time.monotonic()
        found: dict[int, dict[str, Measurement]] = {}
        command.launches += 1
        for side in random.sample((0, 1), 2):
            ended, output = self._sides[side].run(command.steps[side], self._left, extra)
            found[side] = {one.label: one for one in measurements(output)}
            for label in () if command.test else benchmark.left_out(output):
                command.states.setdefault(label, "noisy")
            if not (ended.ok and found[side]):
                command.failed += [] if ended.cut_short == "timeout" else [_SIDES[side]]
                return
        command.seconds = time.monotonic() - began
        _add(command, ((one, found[1][label]) for label, one in found[0].items() if label in found[1]))


def _add(command: Command, pairs: Iterable[tuple[Measurement, Measurement]]) -> None:
    for old, new in pairs:
        series = command.series.get(old.label) or Series(old.name, old.unit, (), (), old.size, command.test)
        if old.unit == new.unit == series.unit and command.states.get(old.label) not in (
            "no-slower",
            "slower",
        ):
            command.series[old.label] = replace(
                series, baseline=(*series.baseline, old.value), candidate=(*series.candidate, new.value)
            )
