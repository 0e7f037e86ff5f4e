"""The make phase: given idle cores, and the objects of earlier builds."""

import io
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from ci_mpi import sh
from ci_mpi.compile_cache.session import CacheSession, CompileCache, Tree
from ci_mpi.execution.cores import Cores
from ci_mpi.execution.parallel_directories import ParallelDirectories
from ci_mpi.execution.step_runner import Ran, StepRunner
from ci_mpi.recipes.steps import Step


def make(
    steps: StepRunner,
    step: Step,
    cores: Cores,
    cache: CompileCache | None = None,
    directories: ParallelDirectories | None = None,
) -> tuple[Ran, int]:
    """Run a make step, and say how many objects it reused."""
    reuse = _reuse(steps, step, cache) if cache and steps.session.shares_files else CacheSession()
    with reuse, parallel(steps, step, cores) as extra:
        extra += sh.assignments({"MAKE_ARGUMENTS": shlex.join(reuse.make_arguments)})
        extra += "".join(f"export {name}={shlex.quote(value)}\n" for name, value in reuse.env.items())
        ran = (directories and directories.run(step, extra)) or steps.run(step, extra)
        return ran, reuse.finish() if ran.exit.ok else reuse.reused


@contextmanager
def parallel(steps: StepRunner, step: Step, cores: Cores) -> Iterator[str]:
    """Yields the sh text that gives make the idle cores."""
    job = steps.job

    def flags(jobs: int, words: str) -> str:
        return f'JOBS={jobs}\nexport MAKEFLAGS="{words} ${{MAKEFLAGS-}}"\n'

    is_gnu = job.facts().get("make", "").startswith("GNU Make")
    if (
        is_gnu
        and steps.session.shares_files
        and not os.path.lexists(steps.work / step.directory / "build.ninja")
    ):
        with cores.jobserver(steps.work / "jobs"):
            # Every GNU make since 3.78 takes this spelling.
            yield 'exec 8<>"$WORK/jobs" 9<>"$WORK/jobs"\n' + flags(1, "-j --jobserver-fds=8,9")
    else:
        with cores.borrow() as jobs:
            yield flags(jobs, f"-j{jobs}")


def _reuse(steps: StepRunner, step: Step, cache: CompileCache) -> CacheSession:
    def run(script: str) -> tuple[int, str]:
        output = io.BytesIO()
        ended = steps.session.run(sh.assignments(steps.paths) + step.prelude + script, output, step.seconds)
        return ended.status, output.getvalue().decode(errors="replace")

    session, job, cell = steps.session, steps.job, steps.job.cell
    mounts = tuple(session.path(name) for name, mount in job.inputs.mounts.values() if mount.local.is_dir())
    tree = Tree(str(steps.work), session.work, job.compilers, cell.platform.runtime == "host", mounts)
    return cache.offer(tree, f"{cell.axes.toolchain}/{cell.package.name}/{cell.variant}", run)
