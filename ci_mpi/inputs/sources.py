"""A package's source: fetched, verified, and cached by content."""

import os
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from ci_mpi import disk
from ci_mpi.errors import MachineryError
from ci_mpi.inputs import archives, debian, directories, git
from ci_mpi.inputs.cache import Cache, digest, file_digest
from ci_mpi.inputs.download import Downloader, NotFound
from ci_mpi.matrix.cell import Source
from ci_mpi.secrecy import without_credentials

_DEBIAN_FRESH_SECONDS = 24 * 3600  # a suite changes its upstream version rarely, if ever


@dataclass(frozen=True)
class Fetched:
    location: str  # without credentials
    sha256: str  # of the file as it came; for a directory, of its files' names and contents
    archive: Path  # as archives.py rewrites it
    commit: str | None = None  # of a git source, in full
    note: str = ""  # what else tells it apart, such as the name of Debian's file
    snapshot: directories.Snapshot | None = None  # with one, `archive` is the directory that it is stored in


class _Seen(msgspec.Struct):
    """What an address gave the last time. Unless it is pinned or we are offline, it is checked again."""

    sha256: str
    note: str = ""
    validators: dict[str, str] = {}
    time: float = 0
    commit: str | None = None


class _Checksums(msgspec.Struct):
    files: dict[str, dict[str, object]] = {}


@dataclass(frozen=True)
class Fetcher:
    cache: Cache
    downloader: Downloader
    offline: bool = False
    ignored: Sequence[Path] = ()  # never part of a directory source
    unpacked: bool = False  # a working directory gives a snapshot, and no tar file

    def fetch(self, sources: Sequence[Source]) -> Fetched:
        """The first of the sources that can be had."""
        disk.remove_stale_partials(self.cache.root / "sources")
        problems: list[MachineryError] = []
        for source in sorted(sources, key=lambda source: self.offline and not self._seen(source)):
            try:
                with disk.lock(
                    self.cache.root / "locks" / digest(source.location)[:32], self.downloader.stop
                ):
                    fetched = self._local(source) if source.location.startswith("/") else self._remote(source)
                os.utime(fetched.archive)  # prune goes by last use
                return fetched
            except MachineryError as error:
                problems.append(error)
        raise MachineryError(problems[-1].cause, "; ".join(map(str, problems)))

    def _archive(self, name: str) -> Path:
        return self.cache.source(name)

    def _local(self, source: Source) -> Fetched:
        path = Path(source.location)
        if source.remembered and source.sha256 and archives.is_sound(self._archive(source.sha256)):
            return Fetched(source.location, source.sha256, self._archive(source.sha256))
        if path.is_dir():
            return self._directory(path, source, source.location)
        if not path.is_file():
            raise MachineryError("bad-source", f"there is no file or directory {path}")
        sha256 = file_digest(path)
        if not archives.is_sound(self._archive(sha256)):
            with disk.scratch_beside(self._archive(sha256)) as copy:  # the original may change as we read
                shutil.copyfile(path, copy)
                sha256 = self._admit(copy, source.sha256, source.location)
        _verify(sha256, source.sha256, source.location)
        return Fetched(source.location, sha256, self._archive(sha256))

    def _directory(self, path: Path, source: Source, label: str) -> Fetched:
        files = archives.directory_files(path, [self.cache.root, *self.ignored])
        if self.unpacked and files and source.location.startswith("/"):
            taken = directories.snapshot(files, self.cache.root / "directories" / digest(label)[:16])
            _verify(sha256 := taken.sha256, source.sha256, label)
            return Fetched(label, sha256, taken.store, snapshot=taken)
        sha256 = archives.directory_digest(files)
        _verify(sha256, source.sha256, label)
        # make goes by modification times, so they are part of the name of a working directory's archive.
        times = digest(sha256, *(str(entry.stat(follow_symlinks=False).st_mtime_ns) for _, entry in files))
        archive = self._archive(times if source.location.startswith("/") else sha256)
        if not archives.is_sound(archive):
            with disk.staged(archive) as partial:
                archives.pack(files, partial, label)
        return Fetched(label, sha256, archive)

    def _admit(self, file: Path, expected: str | None, label: str) -> str:
        sha256 = file_digest(file)
        _verify(sha256, expected, label)
        if not archives.is_sound(self._archive(sha256)):
            with disk.staged(self._archive(sha256)) as partial:
                archives.rewrite(file, partial, label)
        return sha256

    def _index(self, source: Source) -> Path:
        return self.cache.root / "addresses" / digest(source.location)

    def _seen(self, source: Source) -> _Seen | None:
        try:
            seen = msgspec.json.decode(self._index(source).read_bytes(), type=_Seen)
        except FileNotFoundError, msgspec.DecodeError:
            seen = None
        if source.sha256 and not (seen and seen.sha256 == source.sha256):
            seen = _Seen(source.sha256)
        return seen if seen and archives.is_sound(self._archive(seen.sha256)) else None

    def _remote(self, source: Source) -> Fetched:
        label, seen = without_credentials(source.location), self._seen(source)
        is_debian, is_git = source.location.startswith("debian:"), source.location.startswith("git+")
        fresh = seen and is_debian and time.time() - seen.time < _DEBIAN_FRESH_SECONDS
        if not (seen and (source.sha256 or self.offline or fresh)):
            if self.offline:
                raise MachineryError("download-failure", f"{label} is not cached. Run `ci-mpi fetch` first.")
            with disk.scratch_beside(self._archive("new")) as new:
                if is_debian:
                    note = debian.download(source.location, new)
                    seen = _Seen(self._admit(new, source.sha256, label), note, time=time.time())
                elif is_git:
                    seen = self._clone(source, seen, new, label)
                else:
                    seen = self._download(source, seen, new, label)
            disk.write_atomically(self._index(source), msgspec.json.encode(seen))
        archive = self._archive(seen.sha256)
        if is_git:  # a source that was found by its checksum alone may still name its commit
            return Fetched(label, seen.sha256, archive, seen.commit or git.pinned(source.location))
        return Fetched(label, seen.sha256, archive, note=seen.note)

    def _clone(self, source: Source, seen: _Seen | None, directory: Path, label: str) -> _Seen:
        wanted = git.head(source.location, seen.commit if seen else None)
        if seen and seen.commit == wanted:
            return seen
        commit = git.check_out(source.location, wanted, directory)
        # A checkout's times are those of its writing, and would have make regenerate files at random.
        now = int(time.time()) - 60
        for _, entry in disk.entries(directory):
            os.utime(entry, (now, now), follow_symlinks=False)
        return _Seen(self._directory(directory, source, label).sha256, commit=commit)

    def _download(self, source: Source, seen: _Seen | None, file: Path, label: str) -> _Seen:
        expected = source.sha256 or self._published_checksum(source)
        if expected and archives.is_sound(self._archive(expected)):
            return _Seen(expected)
        validators = self.downloader.file(
            source.location, file, seen.validators if seen and not expected else {}
        )
        if validators is None and seen:
            return seen
        note = "unverified: the publisher lists no checksum" if source.checksums and not expected else ""
        return _Seen(self._admit(file, expected, label), note, validators=validators or {})

    def _published_checksum(self, source: Source) -> str | None:
        if not source.checksums:
            return None
        try:
            listing = msgspec.json.decode(self.downloader.text(source.checksums), type=_Checksums)
        except NotFound:  # old releases have none
            return None
        except msgspec.DecodeError as error:
            problem = without_credentials(f"cannot read the checksums at {source.checksums}: {error}")
            raise MachineryError("download-failure", problem) from None
        found = listing.files.get(urlsplit(source.location).path.rpartition("/")[2], {}).get("sha256")
        return found.lower() if isinstance(found, str) and found.isalnum() else None


def current_digest(sources: Sequence[Source], ignored: Sequence[Path]) -> set[str] | None:
    """The digests that these sources may have today, if that can be told with no network."""
    digests = set()
    for source in sources:
        path = Path(source.location)
        if source.location.startswith("/") and path.is_dir():
            digests.add(archives.directory_digest(archives.directory_files(path, ignored)))
        elif source.location.startswith("/") and path.is_file():
            digests.add(file_digest(path))
        elif source.sha256:
            digests.add(source.sha256)
        else:
            return None
    return digests


def _verify(sha256: str, expected: str | None, label: str) -> None:
    if expected and sha256 != expected:
        raise MachineryError("bad-source", f"wrong checksum: {label} has sha256 {sha256}, not {expected}")
