"""Trees on their way to an ssh target and back. What comes back was made by untrusted code."""

import os
import shutil
import tarfile
from pathlib import Path
from typing import IO

from ci_mpi import disk
from ci_mpi.errors import MachineryError
from ci_mpi.inputs.archives import MAX_BYTES, MAX_MEMBERS


def pack(directory: Path, archive: Path) -> None:
    def plain(member: tarfile.TarInfo) -> tarfile.TarInfo:
        # Whole seconds and no owners need no extended headers, which an old tar unpacks as files.
        member.mtime, member.uid, member.gid, member.uname, member.gname = int(member.mtime), 0, 0, "", ""
        return member

    with tarfile.open(archive, "w") as output:
        output.add(directory.resolve(), ".", filter=plain)


def unpack(archives: IO[bytes], root: Path) -> None:
    """Unpack tar files that follow one another. Nothing is written outside `root`, or through a link."""
    if not archives.tell():
        return
    archives.seek(0)
    size = 0
    try:
        with tarfile.open(fileobj=archives, mode="r:", ignore_zeros=True) as source:
            for count, member in enumerate(source):
                size += member.size
                if size > MAX_BYTES or count > MAX_MEMBERS:
                    raise ValueError(f"they are over {MAX_BYTES >> 30} GiB or {MAX_MEMBERS} in number")
                if not member.isdir():
                    _write(source, member, root)
    except (tarfile.TarError, ValueError, FileNotFoundError) as error:
        raise MachineryError(
            "engine-failure", f"the files from the ssh target are refused: {error}"
        ) from None


def _write(source: tarfile.TarFile, member: tarfile.TarInfo, root: Path) -> None:
    path = _place(root, member.name)
    disk.remove(path)
    if member.issym():
        path.symlink_to(member.linkname)
    elif member.islnk():
        os.link(_place(root, member.linkname), path, follow_symlinks=False)
    elif member.isreg() and (content := source.extractfile(member)):
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
        path.chmod(0o755 if member.mode & 0o100 else 0o644)


def _place(root: Path, name: str) -> Path:
    """Where a member goes. Its parents are made, as real directories."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if not parts or name.startswith("/") or ".." in parts:
        raise ValueError(f"{name!r} leads outside its directory")
    for part in parts[:-1]:
        root /= part
        if root.is_symlink() or not root.is_dir():
            root.unlink(missing_ok=True)
            root.mkdir()
    return root / parts[-1]
