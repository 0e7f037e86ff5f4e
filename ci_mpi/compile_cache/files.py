"""The files that a compiler sees, by the paths it uses, kept up to date while make changes them.

Links are resolved as on the target, and nothing in the work directory is opened through one. What lies
outside it in a container is read by the target itself, once: image and mounts don't change during a build.
"""

import contextlib
import operator
import os
import posixpath
import shlex
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from ci_mpi.compile_cache.content import Content
from ci_mpi.compile_cache.tree import CacheMiss, Tree

LARGEST_FILE = 64 << 20
# A file changed again within one tick of its file system's clock looks the same. Lustre's tick is a second.
_SETTLED_NS = 2 * 10**9
_MOST_LINKS = 40
_WRITABLE = ("/tmp/", "/var/tmp/", "/dev/", "/proc/", "/sys/", "/run/", "/home/", "/root/")
_DIRECTORY = os.O_RDONLY | os.O_DIRECTORY


@dataclass(frozen=True)
class Listing:
    names: frozenset[str]
    irregular: frozenset[str]  # directories, links and the rest
    precompiled: bool  # GCC takes x.h.gch for x.h, and doesn't say what went into it

    @classmethod
    def of(cls, names: list[str], irregular: Iterable[str] = ()) -> Listing:
        return cls(frozenset([*names, ".."]), frozenset(irregular), ".gch/" in "/".join([*names, ""]))


@dataclass(frozen=True)
class Seen[T]:
    value: T
    changed_ns: int = 0


_NOTHING = Seen(Listing(frozenset(), frozenset(), False))
_Stamp = tuple[int, int, int]
# Names one state of one file, since no program can set ctime back.
_stamp = operator.attrgetter("st_ctime_ns", "st_ino", "st_dev")


def hand_over(descriptor: int, parent: os.stat_result) -> None:
    """What root makes in the work directory must stay writable for a build that runs as its owner."""
    if os.geteuid() == 0 and parent.st_uid != 0:
        os.fchown(descriptor, parent.st_uid, parent.st_gid)


def create(directory: int, name: str) -> BinaryIO:
    """A new file in place of whatever had the name, so never the target of a link."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(name, dir_fd=directory)
    descriptor = os.open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=directory)
    hand_over(descriptor, os.fstat(directory))
    return open(descriptor, "r+b")


class Files:
    def __init__(self, tree: Tree, run: Callable[[str], bytes]) -> None:
        self.now_ns = 0  # by the work directory's clock
        self._tree = tree
        self._run = run
        self._local = os.path.realpath(tree.local)
        self._work = self._local if tree.host else tree.path
        # By stamp, or by path for what the target has read.
        self._contents: dict[_Stamp | str, Seen[Content]] = {}
        self._listings: dict[_Stamp | str, Seen[Listing]] = {}

    def _key(self, path: str) -> _Stamp | str:
        local = path if self._tree.host else self._here(path)
        try:
            return path if local is None else _stamp(os.stat(local))
        except OSError:
            return ""

    def header(self, path: str) -> Seen[Content]:
        """Like `read`, but kept for next time."""
        return self._contents.get(self._key(path)) or self._read(self.resolve(path), Content, self._contents)

    def read(self, path: str) -> Seen[Content]:
        return self._read(self.resolve(path), Content, {})

    def read_output(self, path: str) -> Seen[bytes]:
        return self._read(self._confine(path), bytes, {})

    def _read[T](self, real: str, kind: Callable[[bytes], T], kept: dict[_Stamp | str, Seen[T]]) -> Seen[T]:
        if self._here(real) is None:
            if real not in kept:
                kept[real] = Seen(kind(self._fetch(real, "cat {0}")))
            return kept[real]
        with self._open(real, os.O_RDONLY | os.O_NONBLOCK) as descriptor:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_FILE:
                raise CacheMiss(f"{real} is not an ordinary file")
            with open(descriptor, "rb", buffering=0, closefd=False) as file:
                return self._keep(kind(file.readall()), descriptor, kept)

    def listing(self, path: str) -> Seen[Listing]:
        key = self._key(path)
        return self._listings.get(key) or (_NOTHING if self._tree.host and not key else self._list(path))

    def _list(self, path: str) -> Seen[Listing]:
        try:
            real = self.resolve(path)
            if self._here(real) is None:
                if real not in self._listings:
                    names = self._fetch(real, "if [ -d {0} ]; then ls -A {0}/; else echo /; fi")
                    listing = Listing.of(os.fsdecode(names).splitlines())
                    self._listings[real] = _NOTHING if names == b"/\n" else Seen(listing)
                return self._listings[real]
            with self._open(real, _DIRECTORY) as descriptor:
                with os.scandir(descriptor) as scan:
                    entries = list(scan)
                irregular = [entry.name for entry in entries if not entry.is_file(follow_symlinks=False)]
                listing = Listing.of([entry.name for entry in entries], irregular)
                return self._keep(listing, descriptor, self._listings)
        except FileNotFoundError, NotADirectoryError:
            return _NOTHING

    def _keep[T](self, value: T, descriptor: int, kept: dict[_Stamp | str, Seen[T]]) -> Seen[T]:
        # The time is taken last, so that it covers a change during the read.
        status = os.fstat(descriptor)
        seen = Seen(value, status.st_ctime_ns)
        if status.st_ctime_ns + _SETTLED_NS < self.now_ns:
            kept[_stamp(status)] = seen
        return seen

    def status(self, path: str) -> os.stat_result | None:
        """Of what the path leads to; None if that is nothing."""
        try:
            local = self._here(self.resolve(path))
            if local is None:
                raise CacheMiss(f"{path} leads out of the work directory")
            return os.lstat(local)
        except FileNotFoundError, NotADirectoryError:
            return None

    def write(self, path: str, data: bytes, mode: int) -> None:
        """Makes the last directory too, as libtool does its .libs."""
        directory, name = posixpath.split(path)
        if self.status(directory) is None:
            above, last = posixpath.split(directory)
            with self._open(self._confine(above), _DIRECTORY) as parent, contextlib.suppress(FileExistsError):
                os.mkdir(last, dir_fd=parent)
                with self._open(self._confine(directory), _DIRECTORY) as made:
                    hand_over(made, os.fstat(parent))
        with self._open(self._confine(directory), _DIRECTORY) as parent, create(parent, name) as file:
            os.fchmod(file.fileno(), mode & 0o666)
            file.write(data)

    def _confine(self, path: str) -> str:
        real = self.resolve(path)
        if not self._inside(real):
            raise CacheMiss(f"{path} is outside the work directory")
        return real

    def _inside(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self._work}/")

    def _here(self, path: str) -> str | None:
        """A target's path on this machine, if it has one."""
        if self._tree.host:
            return path
        return self._local + path[len(self._work) :] if self._inside(path) else None

    def resolve(self, path: str) -> str:
        """Without links and dots, as far as it stays on this machine."""
        real, links = "", 0
        rest = path.split("/")[::-1]
        while rest:
            name = rest.pop()
            if name in ("", "."):
                continue
            if name == "..":
                real = real.rpartition("/")[0]
                continue
            step = f"{real}/{name}"
            local = self._here(step)
            if local is None and not self._work.startswith(f"{step}/"):
                return "/".join([step, *reversed(rest)])
            if local is None or not stat.S_ISLNK(os.lstat(local).st_mode):
                real = step
                continue
            links += 1
            if links > _MOST_LINKS:
                raise CacheMiss(f"{path} is a loop of links")
            target = os.readlink(local)
            real = "" if target.startswith("/") else real
            rest += target.split("/")[::-1]
        return real or "/"

    @contextlib.contextmanager
    def _open(self, real: str, flags: int) -> Iterator[int]:
        """Name by name, in case the build has put a link in the way since the path was resolved."""
        names = real[len(self._work) :].split("/")[1:] if self._inside(real) else [real]
        descriptor = os.open(self._local, _DIRECTORY)
        try:
            for index, name in enumerate(names, 1):
                wanted = flags if index == len(names) else _DIRECTORY
                inner = os.open(name, wanted | os.O_NOFOLLOW, dir_fd=descriptor)
                os.close(descriptor)
                descriptor = inner
            yield descriptor
        finally:
            os.close(descriptor)

    def _fetch(self, path: str, script: str) -> bytes:
        plain = posixpath.normpath(path) + "/"
        mounted = plain.startswith(tuple(f"{mount}/" for mount in self._tree.mounts))
        if not mounted and plain.startswith((*_WRITABLE, f"{self._work}/")):
            raise CacheMiss(f"{path} could change unseen")
        return self._run(script.format(shlex.quote(path)))
