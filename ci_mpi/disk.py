"""File operations that stay right when processes run side by side, are killed, or can't be trusted."""

import errno
import fcntl
import os
import stat
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import filterfalse
from pathlib import Path
from threading import Event
from typing import IO

from ci_mpi.errors import Interrupted, MachineryError

PARTIAL = ".partial-"
_UNWRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST)
_ELSEWHERE = "Set CI_MPI_CACHE, or CI_MPI_SCRATCH if the path is under that, to a place"


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Yield an unused name in the directory of `path`. Whatever it comes to name is removed afterwards."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{uuid.uuid4().hex}")
    try:
        yield partial
    finally:
        remove(partial)


@contextmanager
def staged(final: Path) -> Iterator[Path]:
    """Yield a path to fill, as a file or a directory. It becomes `final` unless the block raises."""
    with scratch_beside(final) as partial:
        yield partial
        partial.replace(final)


def write_atomically(path: Path, data: bytes) -> None:
    with staged(path) as partial:
        partial.write_bytes(data)


def remove(path: Path) -> None:
    """Remove a file or a tree, also one that a build made read-only. Never follows a link."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
    elif subprocess.run(["rm", "-rf", "--", path], capture_output=True).returncode:
        subprocess.run(["chmod", "-R", "u+rwX", path.absolute()], capture_output=True)
        subprocess.run(["rm", "-rf", "--", path], capture_output=True)


def discard(path: Path) -> None:
    """Rename, then remove, so that nobody ever finds half of it, even after a kill."""
    if os.path.lexists(path):
        with suppress(FileNotFoundError), scratch_beside(path) as doomed:
            path.rename(doomed)


def tar(mode: str, archive: Path, directory: Path) -> None:
    """Pack or unpack a whole directory, with the times that make goes by."""
    done = subprocess.run(["tar", mode, archive, "-C", directory, "."], capture_output=True, errors="replace")
    if done.returncode:
        raise MachineryError("engine-failure", f"tar failed on {directory}: {done.stderr[-500:].strip()}")


def remove_stale_partials(directory: Path) -> None:
    """Clear what killed processes were staging. A live one keeps its partial's time fresh."""
    for partial in directory.glob(f"{PARTIAL}*"):
        try:
            if time.time() - partial.lstat().st_mtime > 3600:
                remove(partial)
        except FileNotFoundError:
            continue


def try_lock(path: Path, *, shared: bool = False) -> IO[bytes] | None:
    """Lock `path` until the returned file is closed or the process dies. None if it is taken."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a+b")
    except OSError as error:
        if error.errno not in _UNWRITABLE:
            raise
        problem = f"cannot write {path}: {error.strerror}. {_ELSEWHERE} that you can write."
        raise MachineryError("permission-denied", problem) from None
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    except OSError as error:
        file.close()
        problem = f"the file system of {path} has no flock ({error.strerror}). {_ELSEWHERE} that has it"
        raise MachineryError("engine-failure", f"{problem}, or mount Lustre with -o flock.") from None
    return file


def lock(path: Path, stop: Event, *, shared: bool = False) -> IO[bytes]:
    """Wait for a lock, or for the run to be stopped."""
    while not (held := try_lock(path, shared=shared)):
        if stop.wait(0.05):
            raise Interrupted
    return held


def entries(
    root: Path, skip: Callable[[os.DirEntry[str]], bool] = lambda _: False, *, empty: bool = False
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The files and links under `root`, by relative name. With `empty`, empty directories too."""
    pending = [] if root.is_symlink() else [("", str(root))]
    while pending:
        prefix, directory = pending.pop()
        try:
            with os.scandir(directory) as listing:
                found = sorted(filterfalse(skip, listing), key=lambda entry: entry.name)
        except OSError:
            if empty:  # The caller is copying, and must not silently miss a directory.
                raise
            continue
        for entry in found:
            if entry.is_dir(follow_symlinks=False) and not (empty and not os.listdir(entry)):
                pending.append((f"{prefix}{entry.name}/", entry.path))
            else:
                yield prefix + entry.name, entry


def read_inside(root: Path, name: str, limit: int = 64 << 20) -> bytes:
    """Read a file that a build wrote. Empty if it is missing, is no plain file or leads out of `root`."""
    try:
        parts = Path(os.path.realpath(root / name)).relative_to(root.resolve()).parts
        descriptor = os.open(root, os.O_RDONLY)
        for part in parts:  # one at a time, since the build may be swapping a directory for a link
            try:
                inner = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
            finally:
                os.close(descriptor)
            descriptor = inner
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            return b""
        with open(descriptor, "rb") as file:
            return file.read(limit)
    except OSError, ValueError:
        return b""
