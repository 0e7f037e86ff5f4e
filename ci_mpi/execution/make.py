"""The make phase: given idle cores, and the objects of earlier builds."""

import io
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from ci_mpi import sh
from ci_mpi.compile_cache.session import CacheSession as Offer
from ci_mpi.compile_cache.session import CompileCache as ObjectCache
from ci_mpi.compile_cache.session import Tree
from ci_mpi.execution.cores import Cores
from ci_mpi.execution.step_runner import Ran, StepRunner
from ci_mpi.recipes.plan import Step


def make(bench: StepRunner, step: Step, cores: Cores, objects: ObjectCache | None) -> tuple[Ran, int]:
    """Run a make step, and say how many objects it reused."""
    offer = _offer(bench, step, objects) if objects and bench.session.shares_files else Offer()
    with offer, _parallel(bench, step, cores) as extra:
        extra += sh.assignments({"MAKE_ARGUMENTS": shlex.join(offer.make_arguments)})
        extra += "".join(f"export {name}={shlex.quote(value)}\n" for name, value in offer.env.items())
        ran = bench.run(step, extra)
        return ran, offer.finish() if ran.exit.ok else offer.reused


@contextmanager
def _parallel(bench: StepRunner, step: Step, cores: Cores) -> Iterator[str]:
    job = bench.job

    def flags(jobs: int, words: str) -> str:
        return f'JOBS={jobs}\nexport MAKEFLAGS="{words} ${{MAKEFLAGS-}}"\n'

    is_gnu = job.facts().get("make", "").startswith("GNU Make")
    if (
        is_gnu
        and bench.session.shares_files
        and not os.path.lexists(bench.work / step.directory / "build.ninja")
    ):
        with cores.jobserver(bench.work / "jobs"):
            # Every GNU make since 3.78 takes this spelling.
            yield 'exec 8<>"$WORK/jobs" 9<>"$WORK/jobs"\n' + flags(1, "-j --jobserver-fds=8,9")
    else:
        with cores.borrow() as jobs:
            yield flags(jobs, f"-j{jobs}")


def _offer(bench: StepRunner, step: Step, objects: ObjectCache) -> Offer:
    def run(script: str) -> tuple[int, str]:
        output = io.BytesIO()
        ended = bench.session.run(sh.assignments(bench.paths) + step.prelude + script, output, step.seconds)
        return ended.status, output.getvalue().decode(errors="replace")

    session, job, cell = bench.session, bench.job, bench.job.cell
    mounts = tuple(session.path(name) for name, mount in job.inputs.mounts.values() if mount.local.is_dir())
    tree = Tree(str(bench.work), session.work, job.toolchain, cell.platform.runtime == "host", mounts)
    return objects.offer(tree, f"{cell.platform.name}/{cell.package.name}/{cell.variant}", run)
