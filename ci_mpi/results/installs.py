"""Build trees that are kept: passing ones to test again, and failed ones for `ci-mpi shell`.

A tree is moved in and out by one rename, so only one process can have it at a time.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ci_mpi import disk
from ci_mpi.inputs.cache import Cache
from ci_mpi.results.record import Phase

KEPT_FAILURES = 20
_ROOM = 5 << 30  # trees are dropped when the disk has less than this free
_STAMP, _LISTING = "install.json", "listing.json"
# Scratch files, and what make notes of the programs that a check compiles.
_MAY_CHANGE = re.compile(r"(tmp|home)/|.*\.(Po|Plo)$")
_Listing = dict[str, tuple[int, int] | None]  # a file's size and time, or None for a directory


class Install(msgspec.Struct, frozen=True):
    """A passing build: its source, build directory and prefix."""

    built: str  # as in its records
    directory: str  # where it was made. Its files hold that path
    phases: tuple[Phase, ...]
    objects_reused: int = 0
    size: int = 0
    incremental: bool = False  # make went on from an earlier build's tree
    reordered: bool = False  # its directories were built side by side

    @property
    def is_clean(self) -> bool:
        return not (self.objects_reused or self.incremental or self.reordered)


@dataclass(frozen=True)
class DependencyPrefix:
    """Where a dependency is installed. It lies apart from its tree, since other builds mount it."""

    path: Path

    @classmethod
    def of(cls, cache: Cache, build_key: str) -> DependencyPrefix:
        return cls(cache.plain / "installs" / build_key[:16])

    @property
    def lock(self) -> Path:
        return self.path.with_suffix(".lock")

    @property
    def is_complete(self) -> bool:
        return self.path.with_suffix(".complete").exists()

    def mark_complete(self) -> None:
        """Also marks its last use."""
        self.path.with_suffix(".complete").touch()

    def clear(self) -> None:
        disk.remove(self.path.with_suffix(".complete"))
        disk.remove(self.path)
        self.path.mkdir()


class KeptTrees:
    def __init__(self, cache: Cache, limit_bytes: int = 0) -> None:
        self.installs, self.failures = cache.scratch / "installs", cache.scratch / "failed"
        self._limit = limit_bytes

    def find(self, build_key: str) -> Install | None:
        return _install(self.installs / build_key[:16])

    def place(self, build_key: str) -> Path | None:
        """Where the tree of a build is, whether it passed or failed."""
        return next(
            (p for p in (self.failures / build_key[:16], self.installs / build_key[:16]) if p.is_dir()), None
        )

    def stamp(self, root: Path, install: Install | None) -> None:
        """Note what a build has made in `root`, before any test adds to it. A failed one has no install."""
        listing = dict(_walk(root / "work"))
        size = sum(found[0] for found in listing.values() if found)
        (root / _LISTING).write_bytes(
            msgspec.msgpack.encode([(os.fsencode(n), s) for n, s in listing.items()])
        )
        if install:
            (root / _STAMP).write_bytes(msgspec.json.encode(msgspec.structs.replace(install, size=size)))

    def take(self, build_key: str, install: Install, root: Path) -> bool:
        """Move an install into the empty `root`, as its build left it. False if it is gone or was changed."""
        if self._take(self.installs / build_key[:16], root) and _install(root) == install:
            return True
        disk.remove(root)
        return False

    def take_tree(self, build_key: str, root: Path) -> bool:
        """The same for any build's tree, whether it passed or failed."""
        return bool((kept := self.place(build_key)) and self._take(kept, root))

    def _take(self, kept: Path, root: Path) -> bool:
        try:
            kept.rename(root)
            pairs = (root / _LISTING).read_bytes()
            listing = msgspec.msgpack.decode(pairs, type=list[tuple[bytes, tuple[int, int] | None]])
            if _restore(root / "work", {os.fsdecode(n): s for n, s in listing}):
                return True
        except OSError, msgspec.DecodeError:
            pass
        disk.remove(root)
        return False

    def borrow(self, build_key: str, root: Path) -> bool:
        """Move an install into the empty `root`, as its tests left it. False if it is gone."""
        with suppress(OSError):
            (self.installs / build_key[:16]).rename(root)
        return root.exists()

    def keep(self, root: Path, build_key: str) -> None:
        """Move a tree here, and drop those that were used longest ago."""
        self.discard(build_key)
        place = (self.installs if (root / _STAMP).exists() else self.failures) / build_key[:16]
        place.parent.mkdir(exist_ok=True)
        with suppress(OSError):  # another run is doing the same
            root.rename(place)
            os.utime(place)
            self._trim(place)

    def discard(self, build_key: str) -> None:
        for directory in (self.installs, self.failures):
            disk.discard(directory / build_key[:16])

    def _trim(self, newest: Path) -> None:
        trees = sorted(newest.parent.glob("[!.]*"), key=os.path.getmtime)
        if newest.parent == self.failures:
            for old in trees[:-KEPT_FAILURES]:
                disk.discard(old)
        elif self._limit:
            sizes = [install.size if (install := _install(tree)) else 0 for tree in trees]
            excess = max(sum(sizes) - self._limit, _ROOM - shutil.disk_usage(newest).free)
            for old, size in zip(trees[:-1], sizes, strict=False):
                if excess > 0:
                    disk.discard(old)
                    excess -= size


def _install(root: Path) -> Install | None:
    try:
        return msgspec.json.decode((root / _STAMP).read_bytes(), type=Install)
    except OSError, msgspec.DecodeError:
        return None


def _walk(work: Path) -> Iterator[tuple[str, tuple[int, int] | None]]:
    pending = [""]
    while pending:
        with suppress(OSError), os.scandir(work / (prefix := pending.pop())) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{prefix}{entry.name}/")
                    yield prefix + entry.name, None
                else:
                    found = entry.stat(follow_symlinks=False)
                    yield prefix + entry.name, (found.st_size, found.st_ctime_ns)


def _restore(work: Path, listing: _Listing) -> bool:
    """Remove the files that tests have added. False if they changed one of the build's own."""
    now = dict(_walk(work))
    if any(now.get(name, 0) != was and not _MAY_CHANGE.match(name) for name, was in listing.items()):
        return False
    for name in now:
        if name not in listing and (os.path.dirname(name) in listing or "/" not in name):
            disk.remove(work / name)
    return True
