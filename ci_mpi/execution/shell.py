"""A shell in the tree of a failed build, on its platform."""

import os
from contextlib import closing
from pathlib import Path
from threading import Event

import msgspec

from ci_mpi import disk
from ci_mpi.errors import UsageError
from ci_mpi.execution import workdirs
from ci_mpi.execution.job import Inputs, Job
from ci_mpi.inputs.cache import Cache
from ci_mpi.matrix.cell import Platform
from ci_mpi.runtimes.base import Workspace
from ci_mpi.runtimes.choice import runtime_for

_FILE = "scene.json"


class _Scene(msgspec.Struct):
    slot: Path
    platform: Platform
    inputs: Inputs
    prelude: str


def remember(slot: workdirs.WorkDirectory, job: Job, phase: str | None) -> None:
    step = next(step for step in job.plan.steps if step.phase == phase)
    scene = _Scene(slot.root, job.cell.platform, job.inputs, step.prelude)
    (slot.root / _FILE).write_bytes(msgspec.json.encode(scene, enc_hook=os.fspath))


def enter(cache: Cache, results: Path, cell_id: str) -> int:
    kept = workdirs.kept_tree(cache, results, cell_id)
    if not (kept / _FILE).exists():
        raise UsageError(
            f"no failed tree of {cell_id} is kept here (the last {workdirs.KEPT_TREES} are). "
            f"`ci-mpi run {cell_id}` builds it again."
        )
    scene = msgspec.json.decode((kept / _FILE).read_bytes(), type=_Scene, dec_hook=lambda _, text: Path(text))
    if scene.platform.ssh:
        raise UsageError(
            f"nothing is left on an ssh target. Use `ci-mpi repro {cell_id}` to build there again."
        )
    runtime = runtime_for(scene.platform, cache.root, Event())
    runtime.ready()
    # Makefiles hold absolute paths, so the tree goes back to where it was built.
    slot = workdirs.WorkDirectory(scene.slot)
    if not (lock := disk.try_lock(slot.lock)):
        raise UsageError(f"a build is using the directory of {cell_id}. Try again when it has ended.")
    with lock:
        slot.clear()
        kept.rename(slot.root)
        try:
            with closing(runtime.open(Workspace(slot.work, dict(scene.inputs.mounts.values())))) as session:
                shell = 'export WORK SRC BUILD PREFIX\nexec "$(command -v bash || echo sh)"'
                return session.interact(scene.inputs.header(session) + scene.prelude + shell)
        finally:
            workdirs.keep(slot, kept)
