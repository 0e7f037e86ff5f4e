"""A shell in the tree of a failed build, on its platform."""

import os
import shlex
from contextlib import closing
from pathlib import Path
from threading import Event

import msgspec

from ci_mpi import disk, sh
from ci_mpi.errors import UsageError
from ci_mpi.execution.job import Inputs, Job
from ci_mpi.execution.workdirs import WorkDirectory
from ci_mpi.inputs.cache import Cache, digest
from ci_mpi.matrix.cell import Platform
from ci_mpi.recipes.environment import for_running
from ci_mpi.recipes.steps import Test, Verify
from ci_mpi.results.installs import KEPT_FAILURES, KeptTrees
from ci_mpi.results.outcome import Outcome, TestResult
from ci_mpi.results.record import Record
from ci_mpi.runtimes.base import Workspace
from ci_mpi.runtimes.choice import runtime_for


class _Scene(msgspec.Struct):
    directory: Path
    platform: Platform
    inputs: Inputs
    prelude: str
    command: str = ""
    running: str = ""  # what defines `launch`


def _scene_name(cell_id: str) -> str:
    return f"scene-{digest(cell_id)[:8]}.json"  # cells that share a build each have their own


def failure_of(record: Record) -> Outcome | None:
    """What a shell is opened on. A known upstream bug counts, though its cell passes."""
    return record.outcome if record.status == "failed" else next(iter(record.failed_tests), None)


def remember(place: WorkDirectory, job: Job, outcome: Outcome) -> None:
    steps = [step for step in job.plan.steps if step.phase == outcome.phase]
    name = outcome.step if isinstance(outcome, TestResult) else None
    step = next((step for step in steps if isinstance(step, Test) and step.name == name), steps[0])
    command = "\n".join(s.command for s in steps) if isinstance(step, Verify) else step.command
    scene = _Scene(
        place.root, job.runtime.platform, job.inputs, step.prelude, str(command), for_running(job.cell)
    )
    (place.root / _scene_name(job.cell.id)).write_bytes(msgspec.json.encode(scene, enc_hook=os.fspath))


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
                return session.interact(_script(scene.inputs.header(session) + scene.prelude, scene, record))
        finally:
            trees.keep(place.root, record.build_key)
