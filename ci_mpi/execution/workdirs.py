"""The directories in which cells are built."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from ci_mpi import disk
from ci_mpi.errors import MachineryError
from ci_mpi.inputs.cache import Cache, digest
from ci_mpi.runtimes.host import end_processes
lazy from ci_mpi.runtimes.docker import remove_leftovers

DECLARATIONS = "declarations"  # beside `work`: what was read from the last ABI probes


@dataclass(frozen=True)
class WorkDirectory:
    """A build sees only `work`. The logs lie beside it, out of a container's reach."""

    root: Path

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def lock(self) -> Path:
        return self.root.with_suffix(".lock")

    @property
    def is_taken(self) -> bool:
        if lock := disk.try_lock(self.lock):
            lock.close()
        return not lock

    def prepare(self, runtime: str) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        (self.root / runtime).touch()

    def clear(self) -> None:
        """End and remove whatever a killed run left here."""
        if self.root.exists():
            end_processes(self.work)
            if (self.root / "docker").exists():
                remove_leftovers(str(self.work))
            disk.remove(self.root)


def slot(cache: Cache, name: str, number: int = 0) -> WorkDirectory:
    return WorkDirectory(cache.scratch / "slots" / f"{digest(name)[:8]}-{number}")


@contextmanager
def claim(
    cache: Cache, name: str, own: Path | None = None, stop: Event | None = None
) -> Iterator[WorkDirectory]:
    """An unused path. The same name gives the same one whenever it is free, since objects embed paths.

    With `own`, wait until that path is free and use it.
    """
    for number in itertools.count():
        place = WorkDirectory(own) if own else slot(cache, name, number)
        if not (lock := disk.lock(place.lock, stop or Event()) if own else disk.try_lock(place.lock)):
            continue
        with lock:
            place.clear()
            if place.root.exists():  # a file in it can't be removed
                if own:
                    raise MachineryError("permission-denied", f"cannot remove {own}")
                continue
            try:
                yield place
            finally:
                disk.remove(place.root)
            return


def sweep(cache: Cache) -> None:
    for root in (cache.scratch / "slots").glob("*[0-9]"):
        if lock := disk.try_lock(WorkDirectory(root).lock):
            with lock:
                WorkDirectory(root).clear()
