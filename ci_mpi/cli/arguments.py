"""Parsed arguments, turned into the library's objects."""

import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any

from msgspec.structs import replace

from ci_mpi import disk
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.selection import Shard, select
from ci_mpi.workflows.project import Project
lazy from ci_mpi.execution.options import Options
lazy from ci_mpi.reports.terminal.progress import progress
lazy from ci_mpi.results.validity import Policy
lazy from ci_mpi.scheduling.local import Runner
lazy from ci_mpi.scheduling.slurm.submission import SlurmRunner

_POLICY, _OPTIONS = ("clean", "incremental", "rebuild", "reuse_failures"), ("offline", "jobs")


def project_of(args: Namespace) -> Project:
    return Project(args.matrix, args.results, getattr(args, "force", False))


def chosen(args: Namespace, project: Project) -> tuple[list[Cell], list[Cell]]:
    """This shard's cells, and the other shards'."""
    shard = Shard.parse(args.shard)
    cells = project.vetted(select(project.matrix, args.cells))
    ours = shard.take(cells)
    ids = {cell.id for cell in ours}
    return ours, [cell for cell in cells if cell.id not in ids]


def options_of(args: Namespace, project: Project) -> Options:
    def given(names: tuple[str, ...]) -> dict[str, Any]:
        return {name: getattr(args, name) for name in names if name in args}

    matrix, policy = project.matrix, Policy(**given(_POLICY))
    if getattr(args, "slurm", None) is not None:  # a job leaves no tree on its node
        policy = replace(policy, incremental=False)
    return Options(
        project.store,
        policy=policy,
        rules=matrix.rules,
        cache_gb=matrix.spec.keep.cache_gb,
        **given(_OPTIONS),
    )


@contextmanager
def runner_of(args: Namespace, project: Project) -> Iterator[Runner]:
    """A runner that shows its progress."""
    options = options_of(args, project)
    with disk.lock(options.cache.in_use, Event(), shared=True), progress(sys.stderr) as observer:
        if getattr(args, "slurm", None) is None:
            yield Runner(options, observer)
        else:
            yield SlurmRunner(options, observer, shlex.split(args.slurm))
