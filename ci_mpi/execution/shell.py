"""A shell in the tree of a failed build, on its platform."""

import os
from contextlib import closing
from pathlib import Path
from threading import Event

import msgspec

from ci_mpi import disk
from ci_mpi.errors import UsageError
from ci_mpi.execution.job import Inputs, Job
from ci_mpi.execution.workdirs import WorkDirectory
from ci_mpi.inputs.cache import Cache, digest
from ci_mpi.matrix.cell import Platform
from ci_mpi.results.installs import KEPT_FAILURES, KeptTrees
from ci_mpi.results.record import Record
from ci_mpi.runtimes.base import Workspace
from ci_mpi.runtimes.choice import runtime_for


class _Scene(msgspec.Struct):
    directory: Path
    platform: Platform
    inputs: Inputs
    prelude: str


def _scene_name(cell_id: str) -> str:
    return f"scene-{digest(cell_id)[:8]}.json"  # cells that share a build each have their own


def remember(place: WorkDirectory, job: Job, phase: str | None) -> None:
    step = next(step for step in job.plan.steps if step.phase == phase)
    scene = _Scene(place.root, job.runtime.platform, job.inputs, step.prelude)
    (place.root / _scene_name(job.cell.id)).write_bytes(msgspec.json.encode(scene, enc_hook=os.fspath))


def enter(cache: Cache, record: Record) -> int:
    trees, cell_id = KeptTrees(cache), record.id
    kept = trees.place(record.build_key) if record.build_key else None
    if not (record.build_key and kept and (file := kept / _scene_name(cell_id)).exists()):
        raise UsageError(
            f"no failed tree of {cell_id} is kept here (the last {KEPT_FAILURES} are). "
            f"`ci-mpi run {cell_id}` builds it again."
        )
    scene = msgspec.json.decode(file.read_bytes(), type=_Scene, dec_hook=lambda _, text: Path(text))
    if scene.platform.ssh:
        raise UsageError(
            f"nothing is left on an ssh target. Use `ci-mpi repro {cell_id}` to build there again."
        )
    runtime = runtime_for(scene.platform, cache.root, Event())
    runtime.ready()
    # Makefiles hold absolute paths, so the tree goes back to where it was built.
    place = WorkDirectory(scene.directory)
    if not (lock := disk.try_lock(place.lock)):
        raise UsageError(f"a build is using the directory of {cell_id}. Try again when it has ended.")
    with lock:
        place.clear()
        kept.rename(place.root)
        try:
            with closing(runtime.open(Workspace(place.work, dict(scene.inputs.mounts.values())))) as session:
                shell = 'export WORK SRC BUILD PREFIX\nexec "$(command -v bash || echo sh)"'
                return session.interact(scene.inputs.header(session) + scene.prelude + shell)
        finally:
            trees.keep(place.root, record.build_key)
