"""A working directory as it is at one moment. Only the files that changed since the last time are read."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ci_mpi import disk
from ci_mpi.errors import MachineryError
from ci_mpi.inputs.cache import digest

_INDEX = "index.json"
# A file may change again within one tick of its file system's clock, and keep its times.
_SETTLED_NS = 3 * 10**9


class File(NamedTuple):
    content: str  # as archives.directory_digest has it: "-> TARGET", "MODE SHA256", or "" for a directory
    mtime: int
    seen: str = ""  # what stat said when it was read

    @property
    def link(self) -> str | None:
        return self.content[3:] if self.content.startswith("-> ") else None


@dataclass(frozen=True)
class Snapshot:
    """The files' bytes lie in `store`, so that edits made while cells wait or build reach none of them."""

    store: Path
    files: dict[str, File]

    @property
    def sha256(self) -> str:
        return digest(*(f"{name} {file.content}" for name, file in self.files.items()))

    def copy(self, name: str, directory: Path, mtime: int | None = None) -> None:
        file, target = self.files[name], directory / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if not file.content:
            target.mkdir(exist_ok=True)
            return
        disk.remove(target)
        if file.link:
            target.symlink_to(file.link)
        else:
            mode, sha256 = file.content.split()
            data = (self.store / sha256).read_bytes()
            if hashlib.sha256(data).hexdigest() != sha256:
                (self.store / sha256).unlink()
                raise MachineryError("bad-source", f"the cache's copy of {name} was damaged. Run again.")
            target.write_bytes(data)
            target.chmod(0o755 if int(mode) else 0o644)
        os.utime(target, ns=(mtime or file.mtime,) * 2, follow_symlinks=False)


def snapshot(entries: Sequence[tuple[str, os.DirEntry[str]]], store: Path) -> Snapshot:
    """Only one process at a time may take a snapshot into a store."""
    store.mkdir(parents=True, exist_ok=True)
    stored, before, files = set(os.listdir(store)), read_files(store / _INDEX), {}
    settled = time.time_ns() - _SETTLED_NS
    for name, entry in entries:
        status = entry.stat(follow_symlinks=False)
        seen = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if entry.is_symlink():
            files[name] = File(f"-> {os.readlink(entry)}", status.st_mtime_ns)
        elif not entry.is_file():
            files[name] = File("", 0)
        elif (known := before.get(name)) and known.seen == seen and known.content[-64:] in stored:
            files[name] = known
        else:
            data = Path(entry).read_bytes()
            if (sha256 := hashlib.sha256(data).hexdigest()) not in stored:
                (store / "new").write_bytes(data)
                (store / "new").rename(store / sha256)
                stored.add(sha256)
            content = f"{status.st_mode & 0o100} {sha256}"
            files[name] = File(content, status.st_mtime_ns, seen if status.st_ctime_ns < settled else "")
    if files != before:
        write_files(store / _INDEX, files)
    return Snapshot(store, files)


def write_files(path: Path, files: dict[str, File]) -> None:
    disk.write_atomically(path, json.dumps(files).encode())  # msgspec takes no name that isn't UTF-8


def read_files(path: Path) -> dict[str, File]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {name: File(*fields) for name, fields in json.loads(path.read_bytes()).items()}
    return {}
