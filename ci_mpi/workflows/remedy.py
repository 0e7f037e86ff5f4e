"""Trying a failure's known workarounds in scratch builds."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from ci_mpi import disk
from ci_mpi.diagnosis.classify import Remedy, remedies
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.errors import UsageError
from ci_mpi.execution.events import Observer
from ci_mpi.execution.options import Options
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.selection import Release, release_cells
from ci_mpi.recipes.dependencies import with_dependencies
from ci_mpi.results.installs import KeptTrees
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store
from ci_mpi.results.validity import Policy
from ci_mpi.scheduling.local import Runner
from ci_mpi.workflows.nightly.tracks import cell_in_track
from ci_mpi.workflows.project import Project

_MOST_CAUSES = 6
_REFUSALS = ("unsupported-flag", "invalid-option", "compiler-broken", "library-not-found")


@dataclass(frozen=True)
class Attempt:
    env: dict[str, str]  # whole values, as the matrix would need them
    configure: tuple[str, ...]
    record: Record
    cured: Failure | None = None
    log: Path | None = None  # of its failure


def cell_of(project: Project, record: Record) -> Cell:
    """The cell that a record is of. The matrix needn't list its version."""
    if tracked := cell_in_track(project, record):
        return msgspec.structs.replace(tracked, force=True)
    cells = project.matrix.cells
    if record.axes.mpi in project.matrix.mpis:
        release = project.as_stored(Release(record.axes.mpi, record.axes.version))
        cells = [*cells, *release_cells(project.matrix, release, every_extra=True)]
    for cell in with_dependencies(cells):
        if cell.id == record.id:
            return msgspec.structs.replace(cell, force=True)
    raise UsageError(f"{project.matrix.path} no longer has the cell {record.id}")


def attempts(cell: Cell, failed: Record, options: Options, observer: Observer) -> Iterator[Attempt]:
    """Build with each workaround in turn, into a results directory that is thrown away.

    One that cures its cause is kept, and the next cause's workarounds are tried on top of it.
    """
    package, kept = cell.package, Attempt({}, (), failed)
    seen = set(failed.signatures)
    with tempfile.TemporaryDirectory(dir=options.cache.scratch) as scratch:
        runner = Runner(replace(options, store=Store(Path(scratch)), policy=Policy(clean=True)), observer)
        for _ in range(_MOST_CAUSES):
            failure = kept.record.failure
            assert failure
            for remedy in remedies(failure, mpi=Path(package.recipe).stem, rules=options.rules):
                env, configure = _added(remedy, package.env, kept)
                if (env, configure) == (kept.env, kept.configure):
                    continue
                changed = msgspec.structs.replace(
                    package, env=package.env | env, configure=(*package.configure, *configure)
                )
                record = runner.run([msgspec.structs.replace(cell, package=changed, skip=None)])[-1].record
                if record.build.failure and record.build_key:
                    KeptTrees(options.cache).discard(record.build_key)
                cured = record.status == "passed" or _got_further(record, kept.record, seen)
                log = _keep_log(record, runner.options.store, options.store, failed)
                attempt = Attempt(env, configure, record, failure if cured else None, log)
                yield attempt
                if record.status != "failed":
                    return
                if cured:
                    kept = attempt
                    seen |= record.signatures
                    break
            else:
                return


def _added(remedy: Remedy, own: Mapping[str, str], kept: Attempt) -> tuple[dict[str, str], tuple[str, ...]]:
    env = dict(kept.env)
    for name, value in remedy.env.items():
        if f" {value} " not in f" {(before := env.get(name, own.get(name, '')))} ":
            env[name] = f"{before} {value}".strip()
    return env, tuple(dict.fromkeys((*kept.configure, *remedy.configure)))


def _got_further(new: Record, old: Record, seen: set[str]) -> bool:
    """A workaround that breaks an earlier phase, or is itself refused, has only hidden the cause."""
    now, before = new.failure, old.failure
    if new.status != "failed" or not (now and before) or now.cause in _REFUSALS:
        return False
    remains = any((one.cause, one.subject) == (before.cause, before.subject) for one in (now, *now.further))
    return not remains and now.signature not in seen and len(new.phases) >= len(old.phases)


def _keep_log(record: Record, scratch: Store, results: Store, failed: Record) -> Path | None:
    """Beside the result that is being remedied, so that it is pruned with it."""
    log = scratch.log(record, record.outcome.log)
    if not (log and log.is_file()):
        return None
    copy = results.directory(failed) / "remedy" / f"{record.run}-{log.name}"
    try:
        disk.write_atomically(copy, log.read_bytes())
    except OSError:  # The results may be someone else's.
        return None
    return copy
