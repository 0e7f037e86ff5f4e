"""The directories in which cells are built, and the failed trees that are kept for `ci-mpi shell`."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ci_mpi import disk
from ci_mpi.inputs.cache import Cache, digest
from ci_mpi.runtimes.host import end_processes

KEPT_TREES = 20


@dataclass(frozen=True)
class WorkDirectory:
    """Only `work` is the build's. The logs lie beside it, out of a container's reach."""

    root: Path

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def lock(self) -> Path:
        return self.root.with_suffix(".lock")

    def note_runtime(self, runtime: str) -> None:
        (self.root / runtime).touch()

    def clear(self) -> None:
        """End and remove whatever a killed run left here."""
        if self.root.exists():
            end_processes(self.work)
            if (self.root / "docker").exists():
                from ci_mpi.runtimes.docker import remove_leftovers

                remove_leftovers(str(self.work))
            disk.remove(self.root)


@contextmanager
def claim(cache: Cache, name: str) -> Iterator[WorkDirectory]:
    """An empty slot. The same name gives the same path whenever it is free, since objects embed paths."""
    for number in itertools.count():
        slot = WorkDirectory(cache.scratch / "slots" / f"{digest(name)[:8]}-{number}")
        if not (lock := disk.try_lock(slot.lock)):
            continue
        with lock:
            slot.clear()
            if slot.root.exists():  # a file in it can't be removed
                continue
            slot.work.mkdir(parents=True)
            try:
                yield slot
            finally:
                disk.remove(slot.root)
            return


def sweep(cache: Cache) -> None:
    for root in (cache.scratch / "slots").glob("*[0-9]"):
        if lock := disk.try_lock(WorkDirectory(root).lock):
            with lock:
                WorkDirectory(root).clear()


def kept_tree(cache: Cache, results: Path, cell_id: str) -> Path:
    return cache.scratch / "failed" / digest(str(results.resolve()), cell_id)[:16]


def keep(slot: WorkDirectory, place: Path) -> None:
    """Move a slot's content to `place`, and drop the oldest trees."""
    place.parent.mkdir(exist_ok=True)
    disk.remove(place)
    with suppress(OSError):  # another run is doing the same
        slot.root.rename(place)
        os.utime(place)
        for old in sorted(place.parent.iterdir(), key=os.path.getmtime)[:-KEPT_TREES]:
            disk.remove(old)
