"""Where downloads, toolkits and build trees live."""

import hashlib
import os
import re
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

lazy import platformdirs

from ci_mpi import disk
from ci_mpi.errors import UsageError


@dataclass(frozen=True)
class Cache:
    root: Path

    @classmethod
    def default(cls) -> Cache:
        if chosen := os.environ.get("CI_MPI_CACHE"):
            return cls(Path(chosen).expanduser().resolve())
        return cls(platformdirs.user_cache_path("ci-mpi").resolve())

    @property
    def in_use(self) -> Path:
        """Runs share this lock. Only a `prune` that gets it alone removes what builds read."""
        return self.root / "locks" / "in-use"

    def source(self, name: str) -> Path:
        return self.root / "sources" / f"{name}.tar"

    @cached_property
    def plain(self) -> Path:
        """The cache's root, or a stand-in for it if make couldn't build under that path."""
        return _plain(self.root)

    @cached_property
    def scratch(self) -> Path:
        """For build trees. It is this machine's own, since a cache may be shared over a network."""
        chosen = os.environ.get("CI_MPI_SCRATCH")
        base = _plain(Path(chosen or self.root).expanduser().resolve())
        own = base / f"scratch-{digest(os.uname().nodename, str(os.getuid()))[:6]}"
        return private(own, "CI_MPI_SCRATCH" if chosen else "CI_MPI_CACHE")


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogateescape")).hexdigest()


def file_digest(path: Path | str) -> str:
    result = hashlib.sha256()
    with open(path, "rb") as file:
        while chunk := file.read(1 << 20):
            result.update(chunk)
    return result.hexdigest()


def fingerprint(directory: Path) -> str:
    """Changes when anything in an installation does. It reads no file, so it is quick."""
    stats = ((name, entry.stat(follow_symlinks=False)) for name, entry in disk.entries(directory))
    return digest(*(f"{name} {stat.st_size} {stat.st_mtime_ns}" for name, stat in stats))


def _plain(path: Path) -> Path:
    # Autotools and make can't build where the path has a space or a character that sh reads.
    if re.fullmatch(r"[\w./+-]+", str(path)):
        return path
    stand_in = Path(tempfile.gettempdir()).resolve() / f"ci-mpi-{os.getuid()}-{digest(str(path))[:8]}"
    return private(stand_in, "TMPDIR")


def private(path: Path, variable: str) -> Path:
    """Make a directory that only this user can open. An error advises setting `variable`."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make {path}: {error.strerror}. Set {variable} to another place.") from None
    if path.lstat().st_uid != os.getuid():
        raise UsageError(f"{path} belongs to another user. Set {variable} to another place.")
    return path
