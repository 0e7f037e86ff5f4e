"""A working directory's one configured tree, carried from each build to the next.

Between builds it is a kept tree like any other. A build that is killed leaves none, so the next starts over.
"""

import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from ci_mpi import disk
from ci_mpi.execution.edits import Edits
from ci_mpi.execution.job import Job, set_up_files
from ci_mpi.execution.options import Options
from ci_mpi.execution.workdirs import DECLARATIONS, WorkDirectory, slot
from ci_mpi.inputs.cache import digest
from ci_mpi.inputs.directories import Snapshot, read_files, write_files
from ci_mpi.recipes.recipe import load
from ci_mpi.results.installs import KeptTrees
from ci_mpi.results.outcome import Outcome

CONFIGURING = ("autogen", "configure")  # the phases that an incremental build leaves out
_CUT_SHORT = ("timeout", "endless-output", "out-of-memory")  # these leave half-written files
_FILES, _STATE = "sources.json", "state.json"


class _State(msgspec.Struct):
    directory: str
    settings: dict[str, str]
    failed: bool
    doubt: str | None  # why no build may go on from this one


@dataclass(frozen=True)
class WorkingTree:
    job: Job
    snapshot: Snapshot
    options: Options

    @property
    def place(self) -> WorkDirectory:
        cell = self.job.cell
        # What follows + tells builds of one version apart, as a bisection's commits.
        name = (self.snapshot.store.name, cell.package.version.partition("+")[0], *cell.axes.lineage)
        return slot(self.options.cache, digest(*name))

    @property
    def _pointer(self) -> Path:
        return self.place.root.with_suffix(".last")

    @property
    def _settings(self) -> dict[str, str]:
        job, recipe = self.job, load(self.job.cell.package.recipe)
        others = sorted(item for item in job.inputs.identities.items() if item[0] not in job.inputs.origins)
        steps = (step for step in job.plan.building if step.phase not in ("make", "install"))
        return {
            "the platform": digest(job.provenance.toolchain or "", *set_up_files(job.cell)),
            "a dependency": digest(repr((others, job.inputs.places))),
            "the flags or the recipe": digest(*map(repr, steps), repr(recipe.make)),
        }

    def fill(self, place: WorkDirectory, clean: bool) -> tuple[bool, str | None]:
        """Put the source in an empty place. Says whether the last tree came too, or else why not."""
        last = self._pointer.read_text() if self._pointer.exists() else None
        why = last and self._resume(last, place, clean)
        if last and not why:
            return True, None
        disk.remove(place.root)
        self._pointer.write_text("unfinished")
        for name in self.snapshot.files:
            self.snapshot.copy(name, place.work / "src")
        return False, why

    def _resume(self, build_key: str, place: WorkDirectory, clean: bool) -> str | None:
        trees, source, policy = KeptTrees(self.options.cache), place.work / "src", self.options.policy
        kept = trees.place(build_key)
        if clean or policy.rebuild or not policy.incremental:
            if kept and (kept / _STATE).exists():
                trees.discard(build_key)
            return "a whole build is wanted"
        if not kept:
            return "the last build was cut short, or its tree is gone"
        if not trees.take_tree(build_key, place.root):
            return "a test or a shell has changed its tree"
        try:
            state = msgspec.json.decode((place.root / _STATE).read_bytes(), type=_State)
        except OSError, msgspec.DecodeError:
            state = None
        before = read_files(place.root / _FILES)
        if not (state and before and state.directory == str(place.root)):
            return "another kind of build has replaced its tree"
        if changed := [what for what, now in self._settings.items() if state.settings.get(what) != now]:
            return f"{changed[0]} changed"
        edits = Edits(before, self.snapshot.files)
        tracks_headers = cache(lambda: _tracks_headers(place.work / "build"))
        if why := state.doubt or edits.beyond_make(self.job.cell.package.autogen, tracks_headers):
            return why
        if state.failed and (name := edits.retimed):
            return f"the last build failed, and {name} has a new time"
        if any((parent := (source / name).parent).resolve() != parent for name in edits.names):
            return "the build has put links among its sources"
        self._update(edits, place)
        return None

    def _update(self, edits: Edits, place: WorkDirectory) -> None:
        """Leave only the sources and the build directory, so that no file of the last install lingers."""
        for path in (*place.root.iterdir(), *place.work.iterdir()):
            if path not in (place.work, place.work / "src", place.work / "build", place.root / DECLARATIONS):
                disk.remove(path)
        for name in (name for name in edits.names if name not in edits.after):
            disk.remove(place.work / "src" / name)
        # Newer than all that was built, whatever times they came with, and in their own order.
        changed = sorted((file.mtime, name) for name in edits.names if (file := edits.after.get(name)))
        now, ranks = time.time_ns(), {mtime: rank for rank, (mtime, _) in enumerate(changed)}
        for mtime, name in changed:
            self.snapshot.copy(name, place.work / "src", now + ranks[mtime])

    def remember(self, root: Path, outcome: Outcome) -> None:
        doubt = None
        if outcome.status == "error" or (outcome.failure and outcome.failure.cause in _CUT_SHORT):
            doubt = "the last build was cut short"
        elif outcome.phase in ("prepare", *CONFIGURING):
            doubt = f"the last build failed in {outcome.phase}"
        state = _State(str(root), self._settings, bool(outcome.failure), doubt)
        (root / _STATE).write_bytes(msgspec.json.encode(state))
        write_files(root / _FILES, self.snapshot.files)
        self._pointer.write_text(self.job.build_key)


def _tracks_headers(build: Path) -> bool:
    return any(name.endswith((".Po", ".Plo", ".d", ".ninja_deps")) for name, _ in disk.entries(build))
