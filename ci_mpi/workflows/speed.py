"""Measuring a pair's speed: on this machine, in this command, with no build beside it."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ci_mpi.errors import MachineryError
from ci_mpi.execution import cores
from ci_mpi.execution.alternation import Borrowed, borrowed
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.spec import SpeedSpec
from ci_mpi.recipes.benchmark import benchmark
from ci_mpi.recipes.steps import Suite, Test
from ci_mpi.results import timings
from ci_mpi.results.record import Record, new_run, site_of, this_machine
from ci_mpi.results.timings import Series, SideBySide, Subject
from ci_mpi.scheduling.local import Runner
from ci_mpi.workflows.kept import kept_job
from ci_mpi.workflows.rounds import Command, Rounds


@dataclass(frozen=True)
class Stopwatch:
    runner: Runner
    settings: SpeedSpec

    def measure(self, cells: Sequence[Cell], records: Sequence[Record]) -> None:
        """Store what the baseline and the candidate show, in that order, if both installs are at hand."""
        if len(jobs := [job for cell in cells if (job := kept_job(self.runner, cell))]) < len(cells):
            return
        options, observer, stop = self.runner.options, self.runner.observer, self.runner.stop
        budget = cores.Cores(options.cache.scratch / "cores", options.jobs or cores.available(), stop)
        observer.activity(activity := f"timings of {cells[1].id}")
        try:
            with budget.hold_all(), borrowed(jobs, options.cache, stop) as sides:
                series, gaps, seconds = self._measured(sides, records)
        except (MachineryError, OSError) as error:
            series, gaps, seconds = [], [f"it could not be measured: {error}"], 0
        finally:
            observer.activity_ended(activity)
        old, new = (
            Subject(job.cell.axes, site_of(job.cell), replace(job.provenance, reads=record.reads))
            for job, record in zip(jobs, records, strict=True)
        )
        measured = SideBySide(
            run=new_run(),
            machine=this_machine(),
            baseline=old,
            candidate=new,
            seconds=round(seconds, 2),
            series=tuple(series),
            gaps=tuple(gaps),
        )
        timings.save(options.store, measured)

    def _measured(
        self, sides: Sequence[Borrowed], records: Sequence[Record]
    ) -> tuple[list[Series], list[str], float]:
        old, new = (dict(self._printing(side, r)) for side, r in zip(sides, records, strict=True))
        commands = [
            Command(test, (step, new[test][0]), seconds + new[test][1])
            for test, (step, seconds) in old.items()
            if test in new
        ]
        began, gaps = time.monotonic(), []
        if all(record.nodes for record in records):
            suites = [benchmark(side.job.cell, side.job.runtime.setup) for side in sides]
            if all(map(_build, sides, suites, strict=False)):
                commands.insert(0, Command("", [suite.tests[0] for suite in suites]))
            else:
                gaps.append("the benchmark doesn't compile")
        Rounds(sides, self.settings, began).run(commands)
        gaps += filter(None, (command.gap for command in commands))
        return (
            [one for command in commands for one in command.series.values()],
            gaps,
            time.monotonic() - began,
        )

    def _printing(self, side: Borrowed, record: Record) -> Iterator[tuple[str, tuple[Test, float]]]:
        """The commands that printed numbers when they were tested, and how long they took."""
        tests = self.runner.options.store.tests(record).values()
        known: Mapping[object, tuple[str, float]] = {
            (t.suite, t.step): (t.id, t.seconds) for t in tests if t.measurements and t.status == "passed"
        }
        for suite in side.job.plan.suites:
            for step in suite.tests:
                # A later try on the same install removes the downstream projects that it doesn't need.
                if (found := known.get((suite.name, step.name))) and (
                    side.has(step.directory) or _build(side, suite)
                ):
                    yield found[0], (step, found[1])


def _build(side: Borrowed, suite: Suite) -> bool:
    return all(side.run(step, step.seconds)[0].ok for step in suite.building)
