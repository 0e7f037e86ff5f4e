"""Any source, rewritten as a plain tar file that is safe for any platform's tar to unpack.

The result has no compression, top directory, owners, devices or paths that lead outside. Files keep
their bytes and times, which autotools depends on.
"""

import io
import lzma
import os
import posixpath
import stat
import tarfile
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from ci_mpi import disk
from ci_mpi.errors import MachineryError
from ci_mpi.inputs.cache import digest, file_digest

MAX_BYTES = 8 << 30  # unpacked
MAX_MEMBERS = 500_000
_NOT_SOURCE = {".git", ".hg", ".svn", ".nox", ".venv", "__pycache__"}
Member = tuple[tarfile.TarInfo, IO[bytes] | None]


class _Unsafe(Exception):
    pass


def rewrite(archive: Path, target: Path, name: str) -> None:
    try:
        try:
            _write(_members(archive), target, strip=True)
        except _NoCommonTop:
            _write(_members(archive), target, strip=False)
    except _Unsafe as error:
        raise MachineryError("bad-source", f"{name} is refused: {error}") from None
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # this machine's fault, such as a full disk. Bad bz2 or gzip data has no errno
        problem = str(error).splitlines()[0].rstrip(":")
        raise MachineryError("bad-source", f"{name} is not a whole tar or zip archive: {problem}") from None


def directory_files(directory: Path, ignored: Sequence[Path]) -> list[tuple[str, os.DirEntry[str]]]:
    """A working directory's files, without version control, results or the cache."""
    root = directory.resolve()
    inside = {str(path.resolve()) for path in ignored if path.resolve() != root}
    return list(
        disk.entries(root, skip=lambda entry: entry.name in _NOT_SOURCE or entry.path in inside, empty=True)
    )


def directory_digest(files: Iterable[tuple[str, os.DirEntry[str]]]) -> str:
    def content(entry: os.DirEntry[str]) -> str:
        if entry.is_symlink():
            return f"-> {os.readlink(entry)}"
        return f"{entry.stat().st_mode & 0o100} {file_digest(entry.path)}" if entry.is_file() else ""

    return digest(*(f"{name} {content(entry)}" for name, entry in files))


def pack(files: Iterable[tuple[str, os.DirEntry[str]]], target: Path, name: str) -> None:
    def members() -> Iterator[Member]:
        for relative, entry in files:
            member, status = tarfile.TarInfo(relative), entry.stat(follow_symlinks=False)
            member.mode, member.mtime = status.st_mode, status.st_mtime
            if entry.is_symlink():
                member.type, member.linkname = tarfile.SYMTYPE, os.readlink(entry)
                yield member, None
            elif entry.is_dir():
                member.type = tarfile.DIRTYPE
                yield member, None
            elif entry.is_file():
                member.size = status.st_size
                with open(entry, "rb") as file:
                    yield member, file

    try:
        # A working directory often links to things elsewhere. Such links are copied, never followed.
        _write(members(), target, strip=False, confined=False)
    except _Unsafe as error:
        raise MachineryError("bad-source", f"{name} is refused: {error}") from None


def _members(archive: Path) -> Iterator[Member]:
    with archive.open("rb") as file:
        is_zip = file.read(2) == b"PK" and zipfile.is_zipfile(file)
    if is_zip:
        yield from _zip_members(archive)
        return
    with tarfile.open(archive) as source:
        while member := source.next():
            yield member, source.extractfile(member) if member.isreg() else None
        # tarfile takes a cut or damaged archive for one that has ended. Reading on checks its checksum.
        assert source.fileobj
        source.fileobj.seek(source.offset)
        if source.fileobj.read(512) != bytes(512):
            raise EOFError("it is cut short or damaged")
        for _ in range(1024):
            source.fileobj.read(1 << 16)


def _zip_members(archive: Path) -> Iterator[Member]:
    with zipfile.ZipFile(archive) as source:
        for entry in source.infolist():
            member = tarfile.TarInfo(entry.filename)
            member.mode, member.mtime = entry.external_attr >> 16, time.mktime((*entry.date_time, 0, 0, -1))
            with source.open(entry) as file:
                if entry.is_dir():
                    member.type = tarfile.DIRTYPE
                elif stat.S_ISLNK(member.mode):
                    member.type, member.linkname = tarfile.SYMTYPE, os.fsdecode(file.read(4096))
                else:
                    member.size = entry.file_size
                yield member, file


class _NoCommonTop(Exception):
    pass


def _parts(name: str) -> list[str]:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or ".." in parts:
        raise _Unsafe(f"the member {name!r} leads outside its directory")
    return parts


def _write(members: Iterable[Member], target: Path, *, strip: bool, confined: bool = True) -> None:
    top: str | None = None
    kinds: dict[str, bytes] = {}  # every path so far, its parents included
    links: dict[str, str] = {}
    size = 0
    with tarfile.open(target, "w", format=tarfile.PAX_FORMAT) as output:
        for count, (member, content) in enumerate(members):
            size += member.size
            if size > MAX_BYTES or count > MAX_MEMBERS:
                raise _Unsafe(
                    f"it is over the limit of {MAX_BYTES >> 30} GiB or {MAX_MEMBERS} files unpacked"
                )
            parts = _parts(member.name)
            # macOS adds these metadata files to the archives that it makes.
            if not parts or parts[0] == "__MACOSX" or (len(parts) == 1 and parts[0].startswith("._")):
                continue
            if strip:
                top = top or parts[0]
                if parts.pop(0) != top or not (parts or member.isdir()):
                    raise _NoCommonTop
            if not parts or member.isdev():
                continue
            plain = tarfile.TarInfo("/".join(parts))
            plain.type = (
                member.type if member.isdir() or member.issym() or member.islnk() else tarfile.REGTYPE
            )
            plain.mode = 0o755 if member.isdir() or member.mode & 0o100 else 0o644
            plain.mtime, plain.size = member.mtime, member.size if plain.isreg() else 0
            if member.issym():
                plain.linkname = links[plain.name] = member.linkname
            elif member.islnk():
                plain.linkname = "/".join(_parts(member.linkname)[strip:])
                if kinds.get(plain.linkname) != tarfile.REGTYPE:
                    raise _Unsafe(f"the hard link {member.name!r} leads to no file of the archive")
            _claim(plain, kinds)
            output.addfile(plain, (content or io.BytesIO()) if plain.isreg() else None)
    if not kinds:
        raise _Unsafe("it holds no files")
    for name in links if confined else ():
        if _leads_outside(name, links) and not _is_autotools_link(links[name]):
            raise _Unsafe(f"the link {name!r} leads outside its directory, to {links[name]!r}")
    with target.open("ab") as file:
        file.write(_seal(target, target.stat().st_size))


def _seal(archive: Path, size: int) -> bytes:
    """A checksum, kept past the end of the archive where no tar reads."""
    checksum = 0
    with archive.open("rb") as file:
        while size > 0 and (chunk := file.read(min(size, 1 << 20))):
            checksum, size = zlib.crc32(chunk, checksum), size - len(chunk)
    return b"%08x" % checksum + bytes(tarfile.RECORDSIZE - 8)


def is_sound(archive: Path) -> bool:
    """Whether the cache has it undamaged. A changed byte would be blamed on the software."""
    try:
        with archive.open("rb") as file:
            size = file.seek(-tarfile.RECORDSIZE, os.SEEK_END)
            return file.read() == _seal(archive, size)
    except OSError:
        return False


def _claim(member: tarfile.TarInfo, kinds: dict[str, bytes]) -> None:
    """Refuse a member that would be written through a link. Some file systems ignore case."""
    parent = member.name
    while parent := posixpath.dirname(parent):
        if kinds.setdefault(parent, tarfile.DIRTYPE) != tarfile.DIRTYPE or f"\0{parent.lower()}" in kinds:
            raise _Unsafe(f"the member {member.name!r} lies under a link or a file")
    if kinds.get(member.name) == tarfile.SYMTYPE and not member.issym():
        raise _Unsafe(f"the member {member.name!r} would be written through a link")
    kinds[member.name] = member.type
    if member.issym():
        kinds[f"\0{member.name.lower()}"] = member.type


def _leads_outside(name: str, links: dict[str, str]) -> bool:
    """Follow a link as the kernel would, through the archive's other links."""
    place: list[str] = []
    pending = name.split("/")[::-1]
    for _ in range(1000):
        if not pending:
            return False
        part = pending.pop()
        if part == "..":
            if not place:
                return True
            place.pop()
        elif part not in ("", "."):
            if (onward := links.get("/".join([*place, part]))) is None:
                place.append(part)
            elif onward.startswith("/"):
                return True
            else:
                pending += onward.split("/")[::-1]
    return True


def _is_autotools_link(target: str) -> bool:
    # `autoreconf -i` without --copy links its helpers, and some published tarballs keep such links.
    helpers = ("/usr/share/automake", "/usr/share/libtool/", "/usr/share/aclocal/", "/usr/share/autoconf/")
    return posixpath.normpath(target).startswith(helpers)
