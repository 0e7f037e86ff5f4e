"""What a comparison runs on the installs of a candidate and its baselines: benchmarks and old programs."""

from msgspec import Struct
from msgspec.structs import replace

from ci_mpi.execution.job import Job
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.spec import SpeedSpec
from ci_mpi.results import old_programs
from ci_mpi.results.record import Record
from ci_mpi.scheduling.local import Result, Runner
from ci_mpi.workflows.kept import kept_job
from ci_mpi.workflows.old_programs import replay
from ci_mpi.workflows.speed import Stopwatch


class Baseline(Struct):
    record: Record
    timed: tuple[Cell, SpeedSpec] | None = None
    replayed: set[str] | None = None  # the tests that pass on both sides


class CandidateFollowup(Struct):
    """It has all the baselines of one cell, since a Slurm job builds the installs anew and keeps none."""

    cell: Cell
    record: Record
    baselines: list[Baseline]

    @property
    def cells(self) -> list[Cell]:
        return [self.cell, *(baseline.timed[0] for baseline in self.baselines if baseline.timed)]

    def run(self, runner: Runner) -> list[Result]:
        built: dict[str, Result] = {}

        def newest(record: Record) -> Record:
            return built[record.id].record if record.id in built else record

        def install(*cells: Cell) -> None:
            if lacking := [cell for cell in cells if not kept_job(runner, cell)]:
                policy = replace(runner.options.policy, installs=frozenset(cell.id for cell in lacking))
                built.update((result.record.id, result) for result in runner.run(lacking, policy=policy))

        def installed() -> tuple[Job, Record] | None:
            if self.cell.id not in built:
                install(self.cell)
            return (job, newest(self.record)) if (job := kept_job(runner, self.cell)) else None

        for baseline in self.baselines:  # one by one, since few installs may be kept
            if baseline.timed:
                install(*(sides := (baseline.timed[0], self.cell)))
                baseline.record = newest(baseline.record)
                Stopwatch(runner, baseline.timed[1]).measure(sides, (baseline.record, newest(self.record)))
        # What old programs show is stored beside the candidate's record, and a new build has a new one.
        new = None
        while new is not (new := newest(self.record)):
            for baseline in self.baselines:
                old, wanted = baseline.record, baseline.replayed
                if wanted is not None and not old_programs.stored(runner.options.store, old, new):
                    replay(old, new, wanted, runner, installed)
        return list(built.values())
