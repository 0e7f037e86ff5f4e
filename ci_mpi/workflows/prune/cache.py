"""Trimming the cache to its limit, by last use. Only what has one of our own names is touched."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from ci_mpi import disk
from ci_mpi.execution.workdirs import WorkDirectory
from ci_mpi.inputs.cache import Cache
from ci_mpi.workflows.prune.results import Removal, removal

_PARTIAL = re.compile(rf"{re.escape(disk.PARTIAL)}[0-9a-f]{{32}}")
_STALE_SECONDS = 24 * 3600


@dataclass(frozen=True)
class _Area:
    what: str
    directory: Path
    names: str
    # The file whose time is that of the last use. Without it, the thing counts as not there.
    stamp: Callable[[Path], Path] = lambda path: path
    is_input: bool = True  # a running build may read it, or be about to


def _areas(cache: Cache) -> list[_Area]:
    toolkit = r"((cuda|gcc|clang|icx)-[\d.]+|package)-[0-9a-f]{8}"
    return [
        _Area("source", cache.root / "sources", r"[0-9a-f]{64}\.tar"),
        _Area("toolkit", cache.plain / "toolkits", toolkit, lambda path: path / ".ci-mpi-complete"),
        _Area(
            "install", cache.plain / "installs", r"[0-9a-f]{16}", lambda path: path.with_suffix(".complete")
        ),
        _Area("working directory", cache.root / "directories", r"[0-9a-f]{16}"),
        _Area("bisection", cache.root / "bisections", r"[0-9a-f]{16}"),
        _Area("image", cache.root / "apptainer", r"[0-9a-f]{16}(\.sif)?"),
        _Area("build tree", cache.scratch / "installs", r"[0-9a-f]{16}", is_input=False),
        _Area("failed tree", cache.scratch / "failed", r"[0-9a-f]{16}", is_input=False),
        _Area("objects", cache.root / "objects", r"[0-9a-f]{16,}-\w+\.pack", is_input=False),
    ]


class Trimming:
    """While it is open, runs that start wait for it. If one was running already, its inputs stay."""

    def __init__(self, cache: Cache, limit_gb: int) -> None:
        self._cache, self._limit = cache, limit_gb << 30
        self._lock: IO[bytes] | None = None
        self.busy = False
        self.left = 0  # bytes, once all of `removals` are done

    def __enter__(self) -> Trimming:
        self._lock = disk.try_lock(self._cache.in_use)
        # `ci-mpi shell` holds only its slot.
        slots = map(WorkDirectory, self._cache.scratch.glob("slots/*.lock"))
        self.busy = not self._lock or any(slot.is_taken for slot in slots)
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock:
            self._lock.close()

    def removals(self) -> Iterator[Removal]:
        yield from self._partials()
        found = sorted(self._contents(), key=lambda item: item[0])
        self.left = sum(item.size for _, _, item in found)
        for _, is_input, item in found:
            if self.left > self._limit and not (is_input and self.busy):
                self.left -= item.size
                yield item

    def _contents(self) -> Iterator[tuple[float, bool, Removal]]:
        for area in _areas(self._cache):
            for path in area.directory.glob("*"):
                if re.fullmatch(area.names, path.name) and not path.is_symlink():
                    item, stamp = removal(area.what, path), area.stamp(path)
                    if stamp != path:
                        item = replace(item, do=partial(_unstamped, stamp, item))
                    yield _changed(stamp), area.is_input, item
        if (downloads := self._cache.root / "conda/packages").is_dir():  # installed toolkits don't need them
            yield 0, True, removal("toolkit downloads", downloads)

    def _partials(self) -> Iterator[Removal]:
        """With no run going on, any is stale. Otherwise one may be a long download."""
        directories = [area.directory for area in _areas(self._cache)]
        for directory in (*directories, self._cache.root / "addresses", self._cache.root / "conda"):
            for path in directory.glob(f"{disk.PARTIAL}*"):
                stale = not self.busy or time.time() - _changed(path) > _STALE_SECONDS
                if stale and _PARTIAL.fullmatch(path.name):
                    yield removal("partial file", path)


def _unstamped(stamp: Path, item: Removal) -> None:
    stamp.unlink(missing_ok=True)
    item.do()


def _changed(path: Path) -> float:
    with suppress(OSError):
        return path.lstat().st_mtime
    return 0
