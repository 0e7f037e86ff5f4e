"""The compiled test programs that are kept with a result, and how a baseline's fared on a candidate."""

from pathlib import Path

import msgspec
from msgspec import Struct

from ci_mpi import disk
from ci_mpi.inputs.cache import digest
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store

PROGRAMS = "programs"  # a directory beside the record


class OldPrograms(Struct, frozen=True, kw_only=True):
    baseline: str  # its cell
    passed: tuple[str, ...] = ()  # tests, by id
    failed: dict[str, str] = {}  # those that failed each time, with what they said
    gap: str | None = None  # why some or all didn't run


def kept(store: Store, record: Record) -> dict[str, bytes]:
    directory = store.directory(record)
    names = (path.name for path in sorted(directory.glob(f"{PROGRAMS}/*")))
    return {name: disk.read_inside(directory, f"{PROGRAMS}/{name}") for name in names}


def _path(store: Store, baseline: Record, candidate: Record) -> Path:
    """Beside the candidate's record, so that it is copied and pruned with that."""
    name = digest(baseline.id, baseline.built, baseline.key or "")[:16]
    return store.directory(candidate) / "old-programs" / f"{name}.json"


def save(store: Store, baseline: Record, candidate: Record, found: OldPrograms, log: str) -> None:
    path = _path(store, baseline, candidate)
    disk.write_atomically(path.with_suffix(".log"), log.encode())
    disk.write_atomically(path, msgspec.json.encode(found))


def stored(store: Store, baseline: Record, candidate: Record) -> OldPrograms | None:
    path = _path(store, baseline, candidate)
    return store.read(path, OldPrograms) if path.exists() else None
