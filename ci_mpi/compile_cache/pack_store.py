"""The cache on disk: one file, a pack, for each build.

A pack appears by rename and never changes, and a reader keeps it open. So there are no locks, and a process
may be killed or a pack deleted at any moment. Each record has a checksum.
"""

import contextlib
import os
import struct
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ci_mpi.compile_cache.content import Content, digest
from ci_mpi.compile_cache.tree import CacheMiss

# Part of every family's name. Raise it when older records can't be read, or shouldn't be trusted.
_FORMAT = "2"
_PACKS_A_FAMILY = 16
_FOOTER = struct.Struct("<QQI")

_Span = tuple[int, int, int]  # offset, length, checksum


class PackEntry(msgspec.Struct, frozen=True, array_like=True):
    """One compile: what it read and what it wrote."""

    dependencies: bytes  # the dependency file, compressed
    inputs: list[bytes]  # the digest of each file that it lists
    search: bytes  # the outcome of the search for headers
    mode: int
    pic: bytes | None  # libtool's object for a shared library
    plain: bytes | None
    libtool_object: bytes | None


class _Index(msgspec.Struct, array_like=True):
    entries: dict[bytes, _Span] = {}  # by the key of the command
    headers: dict[bytes, _Span] = {}  # by digest


class _Pack:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = path.open("rb")
        try:
            self.file.seek(-_FOOTER.size, os.SEEK_END)
            self.index = self.load(_FOOTER.unpack(self.file.read()), _Index)
        except BaseException:
            self.file.close()
            raise

    def load[T](self, span: _Span, kind: type[T]) -> T:
        offset, length, checksum = span
        if offset + length <= os.fstat(self.file.fileno()).st_size:
            data = os.pread(self.file.fileno(), length, offset)
            if zlib.crc32(data) == checksum:
                with contextlib.suppress(msgspec.DecodeError):
                    return msgspec.msgpack.decode(data, type=kind)
        raise CacheMiss(f"{self.path} is damaged")


class PackStore:
    """A family's packs, and the new one that this build fills."""

    def __init__(self, root: Path, family: str, limit_bytes: int) -> None:
        self._root = root
        self._limit_bytes = limit_bytes
        self._family = digest(_FORMAT, family).hex()
        root.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(".part", f"{self._family}-", root)
        self._part = Path(name)
        self._file = open(descriptor, "wb", buffering=0)  # noqa: SIM115 (open until close)
        self._index = _Index()
        self._packs: list[_Pack] = []
        for path, _ in _newest_first(root, f"{self._family}-*.pack")[:_PACKS_A_FAMILY]:
            with contextlib.suppress(OSError, CacheMiss):
                self._packs.append(_Pack(path))

    def entries(self, key: bytes) -> Iterator[PackEntry]:
        for pack in self._packs:
            if key in pack.index.entries:
                with contextlib.suppress(CacheMiss):
                    yield pack.load(pack.index.entries[key], PackEntry)

    def header(self, wanted: bytes) -> bytes:
        for pack in self._packs:
            if wanted in pack.index.headers:
                return pack.load(pack.index.headers[wanted], bytes)
        raise CacheMiss("an earlier version of a header is gone")

    def add(self, key: bytes, entry: PackEntry, headers: list[Content]) -> None:
        for header in headers:
            if header.digest not in self._index.headers:
                self._index.headers[header.digest] = self._append(header.data)
        self._index.entries[key] = self._append(entry)

    def _append(self, record: object) -> _Span:
        data = msgspec.msgpack.encode(record)
        offset = self._file.tell()
        if offset + len(data) > self._limit_bytes or self._file.write(data) != len(data):
            raise CacheMiss("the cache is full")
        return offset, len(data), zlib.crc32(data)

    def publish(self) -> None:
        """Make the new pack visible, then drop the oldest files until the cache is within its limits."""
        if self._index.entries:
            self._file.write(_FOOTER.pack(*self._append(self._index)))
            self._file.close()
            self._part.rename(self._part.with_suffix(".pack"))
        for path, _ in _newest_first(self._root, f"{self._family}-*.pack")[_PACKS_A_FAMILY:]:
            path.unlink(missing_ok=True)
        total = 0
        # What killed builds left goes the same way. A running build that loses its file only stores nothing.
        for path, size in _newest_first(self._root, "*.pa[cr][kt]"):
            total += size
            if total > self._limit_bytes:
                path.unlink(missing_ok=True)

    def close(self) -> None:
        for file in (self._file, *(pack.file for pack in self._packs)):
            with contextlib.suppress(OSError):
                file.close()
        with contextlib.suppress(OSError):
            self._part.unlink()


def _newest_first(root: Path, pattern: str) -> list[tuple[Path, int]]:
    found = []
    for path in root.glob(pattern):
        with contextlib.suppress(FileNotFoundError):
            status = path.stat()
            found.append((status.st_mtime_ns, path, status.st_size))
    return [(path, size) for _, path, size in sorted(found, reverse=True)]
