"""What passes between the submitting process and a Slurm job: a task one way, and events the other."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import msgspec

from ci_mpi.execution.options import Options
from ci_mpi.execution.records import stopped
from ci_mpi.inputs.sources import Fetched
from ci_mpi.matrix.cell import Cell, Source
from ci_mpi.recipes.environment import nodes
from ci_mpi.results.record import Record
from ci_mpi.results.validity import Policy
from ci_mpi.scheduling.local import LocalRun, Result, Runner


class Task(msgspec.Struct, frozen=True, kw_only=True):
    cells: tuple[Cell, ...]
    dependencies: tuple[Record, ...]
    sources: tuple[tuple[tuple[Source, ...], Fetched], ...]  # as the submitting machine fetched them
    only_reuse: bool  # deliver the stored passes that hold on a node, and build nothing
    results: Path
    cache: Path
    machine: str
    rules: tuple[Path, ...]
    policy: Policy
    settings: dict[str, Any]  # the other fields of Options
    # In place of the cells' own runs, a Followup: its class, as `module:name`, and its fields.
    followup: tuple[str, Any] | None = None

    @property
    def nodes(self) -> int:
        return 1 if self.only_reuse else max(map(nodes, self.cells))

    def write(self, path: Path) -> None:
        path.write_bytes(msgspec.json.encode(self, enc_hook=str))

    @classmethod
    def read(cls, path: Path) -> Task:
        return msgspec.json.decode(path.read_bytes(), type=cls, dec_hook=lambda _, text: Path(text))


class Event(msgspec.Struct, frozen=True):
    """A line of a task's events file: a cell starts a phase, or has its record. The last is empty."""

    cell: str = ""
    phase: str = ""
    record: Record | None = None
    reused: bool = False


class PartialRun(LocalRun):
    """Some cells of a run, whose dependencies have their results already."""

    def __init__(
        self, runner: Runner, cells: Sequence[Cell], known: Sequence[Record], options: Options
    ) -> None:
        super().__init__(runner, cells, options)
        for record in known:
            self.results[record.id] = Future()
            self.results[record.id].set_result(Result(record))

    def settle(self, error: Exception | None) -> list[Result]:
        """Record cells that can't be built: for this error, or as their dependencies or the matrix say."""
        for cell in self.cells:
            if error:
                self._conclude(cell, stopped(cell, error))
            else:
                self._guarded([cell], 0)
        return [self.results[cell.id].result(0) for cell in self.cells]
