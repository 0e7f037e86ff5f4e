"""The live part of the progress display. Importing it imports rich."""

import time
from collections.abc import Callable
from typing import TextIO

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from ci_mpi.reports import wording
from ci_mpi.reports.terminal import screen
from ci_mpi.reports.terminal.screen import Line

WAITING = "waiting"
_BAR = 24


class LiveDisplay:
    def __init__(self, file: TextIO, counts: Callable[[], tuple[int, int]]) -> None:
        self.cells: dict[str, tuple[str, float]] = {}  # id -> its phase, and when it stopped waiting
        self.activities: dict[str, tuple[int, int | None]] = {}
        self._counts, self._began = counts, time.monotonic()
        self._console = screen.console(file)
        self._live = Live(
            console=self._console,
            get_renderable=self._draw,
            refresh_per_second=2,  # the cores are for the builds
            transient=True,
            redirect_stdout=False,  # it may be a pipe that waits for JSON
        )
        self._live.start()

    def phase(self, cell_id: str, phase: str) -> None:
        before, since = self.cells.get(cell_id, (WAITING, 0.0))
        self.cells[cell_id] = phase, time.monotonic() if before == WAITING else since

    def say(self, line: Line) -> None:
        self._console.print(screen.styled(line), soft_wrap=True)

    def close(self) -> None:
        self._live.stop()

    def _draw(self) -> RenderableType:
        # Drawn on rich's thread, from copies: a lock here could deadlock with rich's own.
        cells, activities, now = self.cells.copy(), self.activities.copy(), time.monotonic()
        running = [(name, phase, since) for name, (phase, since) in cells.items() if phase != WAITING]
        room = max(1, self._console.height - len(activities) - 3)
        grid = Table.grid(padding=(0, 2))
        for name, phase, since in running[:room]:
            spans = ((name, ""), (phase, "cyan"), (wording.duration(now - since), "dim"))
            grid.add_row(*(screen.styled([span]) for span in spans))
        for name, (done, total) in activities.items():
            amount = " of ".join(wording.size(octets) for octets in (done, total) if octets)
            grid.add_row(screen.styled([(name, "")]), ProgressBar(total, done, _BAR), amount)
        done, total = self._counts()
        counts = (
            f"{done} of {max(total, done)} done, {len(running)} running, {len(cells) - len(running)} waiting"
        )
        footer = Table.grid(padding=(0, 2))
        footer.add_row(ProgressBar(max(total, 1), done, _BAR), counts, wording.duration(now - self._began))
        return Group(grid, footer)
