"""Showing a run as it goes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock
from typing import TextIO

from ci_mpi.comparison.status import CellStatus
from ci_mpi.execution.events import Observer
from ci_mpi.reports import wording
from ci_mpi.reports.cells import ReportedCell
from ci_mpi.reports.terminal import screen
from ci_mpi.reports.terminal.screen import STYLES, Line
from ci_mpi.results.record import Record
lazy from ci_mpi.reports.terminal.live_display import LiveDisplay


@contextmanager
def progress(file: TextIO) -> Iterator[Observer]:
    observer = _LiveJournal(file) if file.isatty() and os.environ.get("TERM") != "dumb" else _Journal(file)
    try:
        yield observer
    finally:
        observer.close()


class _Journal(Observer):
    """A line for each event."""

    def __init__(self, file: TextIO) -> None:
        self.file, self.lock = file, Lock()
        self.total = self.done = 0
        self.phases: dict[str, str] = {}
        self.activities: set[str] = set()

    def planned(self, cell_ids: Sequence[str]) -> None:
        with self.lock:
            self.total += len(cell_ids)

    def phase(self, cell_id: str, phase: str) -> None:
        with self.lock:
            if self.phases.get(cell_id) != phase:
                self.phases[cell_id] = phase
                self.say([(f"{cell_id}: {phase}", "")])

    def note(self, cell_id: str, text: str) -> None:
        with self.lock:
            self.say([(f"{cell_id}: {text}", "")])

    def activity(self, name: str, done: int = 0, total: int | None = None) -> None:
        with self.lock:
            if name not in self.activities:
                self.activities.add(name)
                self.say([(f"preparing {name}" + (f" ({wording.size(total)})" if total else ""), "")])

    def activity_ended(self, name: str) -> None:
        with self.lock:
            self.activities.discard(name)

    def notice(self, text: str) -> None:
        with self.lock:
            self.say([(text, "")])

    def finished(self, record: Record, reused: bool) -> None:
        with self.lock:
            self.done += 1
            self.phases.pop(record.id, None)
            if not reused:  # the closing report lists those
                self.say(_ending(record, f"[{self.done}/{max(self.total, self.done)}] "))

    def say(self, line: Line) -> None:
        with suppress(OSError):  # a closed pipe or terminal must not end hours of builds
            screen.write(screen.lines([line], self.file), self.file)

    def close(self) -> None: ...


class _LiveJournal(_Journal):
    """A live display, started by the first event that isn't a reused result."""

    display: LiveDisplay | None = None

    def started(self) -> LiveDisplay:
        if not self.display:
            self.display = LiveDisplay(self.file, lambda: (self.done, self.total))
        return self.display

    def phase(self, cell_id: str, phase: str) -> None:
        with self.lock:
            self.started().phase(cell_id, phase)

    def activity(self, name: str, done: int = 0, total: int | None = None) -> None:
        with self.lock:
            self.started().activities[name] = done, total

    def activity_ended(self, name: str) -> None:
        if self.display:
            self.display.activities.pop(name, None)

    def finished(self, record: Record, reused: bool) -> None:
        if self.display:
            self.display.cells.pop(record.id, None)
        super().finished(record, reused)

    def say(self, line: Line) -> None:
        with suppress(OSError):
            self.started().say(line)

    def close(self) -> None:
        if self.display:
            with suppress(OSError):
                self.display.close()


def _ending(record: Record, counter: str) -> Line:
    cell = ReportedCell(CellStatus(record.axes, record))
    time = f" ({cell.time})" if cell.time else ""
    why = wording.headline(cell.failure) if cell.failure else record.skip
    outcome = (cell.outcome, STYLES[cell.tone])
    return [(counter, "dim"), (f"{record.id}: ", ""), outcome, (time, "dim"), (f": {why}" if why else "", "")]
