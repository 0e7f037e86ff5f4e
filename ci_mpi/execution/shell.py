"""A shell in the tree of a failed build, on its platform."""

import os
import shlex
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import IO

import msgspec

from ci_mpi import disk, sh
from ci_mpi.errors import MachineryError, UsageError
from ci_mpi.execution import workdirs
from ci_mpi.execution.job import Inputs, Job
from ci_mpi.execution.workdirs import WorkDirectory
from ci_mpi.inputs.cache import Cache, digest, private
from ci_mpi.matrix.cell import Platform
from ci_mpi.recipes.environment import for_running
from ci_mpi.recipes.steps import Test, Verify
from ci_mpi.results.installs import KEPT_FAILURES, KeptTrees
from ci_mpi.results.outcome import Outcome, TestResult
from ci_mpi.results.record import Record
from ci_mpi.runtimes.base import Session, Workspace
from ci_mpi.runtimes.choice import runtime_for

_PACKED = "work.tar"  # in place of a tree that was on another machine
_BUSY = "a build is using this cell's directory. Try again when it has ended."


class _Scene(msgspec.Struct):
    directory: Path
    platform: Platform
    inputs: Inputs
    prelude: str
    command: str = ""
    running: str = ""  # what defines `launch`
    work: str = ""  # as its scripts saw it


def _scene_name(cell_id: str) -> str:
    return f"scene-{digest(cell_id)[:8]}.json"  # cells that share a build each have their own


def failure_of(record: Record) -> Outcome | None:
    """What a shell is opened on. A known upstream bug counts, though its cell passes."""
    return record.outcome if record.status == "failed" else next(iter(record.failed_tests), None)


def remember(place: WorkDirectory, job: Job, session: Session, record: Record) -> None:
    if not (outcome := failure_of(record)):
        return
    steps = [step for step in job.plan.steps if step.phase == outcome.phase]
    name = outcome.step if isinstance(outcome, TestResult) else None
    step = next((step for step in steps if isinstance(step, Test) and step.name == name), steps[0])
    command = "\n".join(s.command for s in steps) if isinstance(step, Verify) else step.command
    platform, running = job.runtime.platform, for_running(job.cell)
    scene = _Scene(place.root, platform, job.inputs, step.prelude, str(command), running, session.work)
    try:
        if record.status == "failed":  # a known bug isn't worth sending a whole tree
            session.pack(place.root / _PACKED)
    except MachineryError, OSError:  # The result stands without a shell.
        return
    (place.root / _scene_name(job.cell.id)).write_bytes(msgspec.json.encode(scene, enc_hook=os.fspath))


def send(cache: Cache, build_keys: Iterable[str], outbox: Path) -> None:
    """Pack the failed trees of a Slurm job, whose scratch is about to be removed."""
    for tree in filter(None, map(KeptTrees(cache).place, build_keys)):
        if scenes := list(tree.glob("scene-*")):
            with suppress(MachineryError, OSError), disk.staged(outbox / tree.name) as parcel:
                parcel.mkdir()
                for scene in scenes:
                    shutil.copyfile(scene, parcel / scene.name)
                disk.tar("cf", parcel / _PACKED, tree / "work")


def receive(cache: Cache, outbox: Path) -> None:
    trees = KeptTrees(cache)
    for parcel in outbox.glob("[!.]*"):
        with suppress(OSError), disk.scratch_beside(trees.failures / parcel.name) as near:
            trees.keep(Path(shutil.move(parcel, near)), parcel.name)


def _script(prelude: str, scene: _Scene, record: Record) -> str:
    """Functions don't outlive an exec, so `launch` and `again` are programs that run the prelude anew."""
    failure = failure_of(record) or record.outcome
    banner = [
        f"{record.id} failed in {failure.phase}. This is its tree, with its environment.",
        "  again              repeats the failing command, which is in $TMPDIR/shell/command",
        "  launch -n 2 PROG   runs a program with the MPI's launcher, once it is installed",
        "  $SRC is a copy of the source. Edits here don't reach yours, and the next build starts over.",
    ]
    programs = {
        "command": scene.command,
        "again": f'#!/bin/sh\n{prelude}JOBS=${{JOBS:-1}}\n. "$TMPDIR/shell/command"',
        "launch": f'#!/bin/sh\nfrom=$PWD\n{prelude}{scene.running}cd "$from"\nlaunch "$@"',
    }
    if "launch()" not in programs["launch"]:  # it is no MPI
        del programs["launch"], banner[2]
    script = prelude + 'mkdir -p "$TMPDIR/shell"\n'
    for name, text in programs.items():
        script += f'printf "%s\\n" {shlex.quote(text)} >"$TMPDIR/shell/{name}"\n'
    script += 'chmod +x "$TMPDIR"/shell/[al]*\n' + sh.prepend("PATH", "$TMPDIR/shell")
    script += f"printf '%s\\n' {shlex.join(banner)} >&2\n"
    return script + 'export WORK SRC BUILD PREFIX\nexec "$(command -v bash || echo sh)"'


def enter(cache: Cache, record: Record) -> int:
    trees, cell_id = KeptTrees(cache), record.id
    kept = trees.place(record.build_key) if record.build_key else None
    if not (record.build_key and kept and (file := kept / _scene_name(cell_id)).exists()):
        raise UsageError(
            f"no failed tree of {cell_id} is kept here (the last {KEPT_FAILURES} are). "
            f"`ci-mpi run {cell_id}` builds it again."
        )
    scene = msgspec.json.decode(file.read_bytes(), type=_Scene, dec_hook=lambda _, text: Path(text))
    runtime = runtime_for(scene.platform, cache.root, Event())
    runtime.ready()
    is_packed = (kept / _PACKED).exists()
    with _room(cache, scene) if is_packed else _moved_back(trees, kept, scene) as work:
        workspace = Workspace(work, dict(scene.inputs.mounts.values()), earlier=scene.work)
        with closing(runtime.open(workspace)) as session:
            if is_packed:
                session.unpack(kept / _PACKED)
            return session.interact(_script(scene.inputs.header(session) + scene.prelude, scene, record))


@contextmanager
def _moved_back(trees: KeptTrees, kept: Path, scene: _Scene) -> Iterator[Path]:
    """Makefiles hold absolute paths, so the tree goes back to where it was built."""
    with _lock(place := WorkDirectory(scene.directory)):
        place.clear()
        kept.rename(place.root)
        try:
            yield place.work
        finally:
            trees.keep(place.root, kept.name)


@contextmanager
def _room(cache: Cache, scene: _Scene) -> Iterator[Path]:
    """An empty directory for a packed tree. A host build needs the path that it had on its Slurm node."""
    if scene.platform.runtime != "host":
        with workdirs.claim(cache, "shell") as place:
            place.prepare(scene.platform.runtime)
            yield place.work
        return
    of_job = WorkDirectory(scene.directory.parents[1])
    try:
        private(of_job.root.parents[1], "")
    except UsageError:
        problem = f"this tree works only in {of_job.root}, which you can't make on this machine."
        raise UsageError(f"{problem} Use `ci-mpi repro`, or give jobs another CI_MPI_SCRATCH.") from None
    with _lock(of_job):
        # Not every shared file system shows a node's lock to this machine.
        if (of_job.root / "host").exists():
            raise UsageError(_BUSY)
        of_job.clear()
        try:
            (work := WorkDirectory(scene.directory).work).mkdir(parents=True)
            yield work
        finally:
            disk.remove(of_job.root)


def _lock(place: WorkDirectory) -> IO[bytes]:
    if not (lock := disk.try_lock(place.lock)):
        raise UsageError(_BUSY)
    return lock
