"""Borrowing several kept installs at once, so that commands can run on each in turn."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from ci_mpi.errors import MachineryError
from ci_mpi.execution import workdirs
from ci_mpi.execution.job import Job, secrets_of
from ci_mpi.inputs.cache import Cache
from ci_mpi.recipes.steps import Step
from ci_mpi.results.installs import KeptTrees
from ci_mpi.runtimes.base import Exit, Session
from ci_mpi.secrecy import masked


@dataclass(frozen=True)
class Borrowed:
    """On the host a tree works only at the path where it was built, which may be the other side's too."""

    job: Job
    session: Session
    parked: Path  # where the tree waits
    home: Path  # and where it runs

    def has(self, directory: str) -> bool:
        return (self.parked / "work" / directory).is_dir()

    def run(self, step: Step, seconds: float, extra: str = "") -> tuple[Exit, str]:
        log = io.BytesIO()
        script = self.job.inputs.header(self.session) + step.prelude + extra + step.command
        self.parked.rename(self.home)
        try:
            ended = self.session.run(script, log, seconds)
        finally:
            self.home.rename(self.parked)
        return ended, masked(log.getvalue(), secrets_of(self.job.cell)).decode(errors="replace")


@contextmanager
def borrowed(jobs: Sequence[Job], cache: Cache, stop: Event) -> Iterator[list[Borrowed]]:
    trees = KeptTrees(cache)
    installs = [trees.find(job.build_key) for job in jobs]
    homes = [
        Path(install.directory) if install and job.cell.platform.runtime == "host" else None
        for job, install in zip(jobs, installs, strict=True)
    ]
    with ExitStack() as stack:
        for path in sorted(set(filter(None, homes))):
            stack.enter_context(workdirs.claim(cache, "", path, stop))
        sides = []
        for job, home in zip(jobs, homes, strict=True):
            parked = stack.enter_context(workdirs.claim(cache, "borrowed")).root
            if not trees.borrow(job.build_key, parked):
                raise MachineryError("engine-failure", f"the install of {job.cell.id} is no longer kept")
            stack.callback(trees.keep, parked, job.build_key)
            workspace = job.workspace((home or parked) / "work")
            session = stack.enter_context(closing(job.runtime.open(workspace)))
            sides.append(Borrowed(job, session, parked, home or parked))
        yield sides
