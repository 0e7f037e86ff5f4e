"""Reading a build's compiler warnings, and the version that its source claims to be."""

import posixpath
import re
from pathlib import Path

from ci_mpi import disk
from ci_mpi.results.remarks import Remarks

# gfortran gives the place on a line of its own, some lines before the warning.
_WARNING = re.compile(
    r"^(?P<file>[^\s:]+\.\w+):\d+(?::[\d-]+)?:(?: warning: (?P<text>.*))?$|^Warning: (?P<fortran>.*)", re.M
)
_OPTION = re.compile(r"\[(-W[\w+#-]+)[^\]]*\]$")
_VERSION = re.compile(r'^#define PACKAGE_VERSION "(.+)"$|^CMAKE_PROJECT_VERSION:STATIC=(.+)$', re.M)


def remarks(work: Path, seen_as: str, make_log: bytes, *, is_whole: bool) -> Remarks:
    """`seen_as` is the workspace's path in the log. A build that reused objects is not `is_whole`."""
    settings = (disk.read_inside(work, f"build/{name}") for name in ("config.log", "CMakeCache.txt"))
    claim = _VERSION.search(b"\n".join(settings).decode(errors="replace"))
    found = warnings(make_log.decode(errors="replace"), seen_as)
    return Remarks(found, is_whole, claim[1] or claim[2] if claim else None)


def warnings(log: str, work: str) -> dict[str, tuple[str, ...]]:
    """By file, the kinds of warning. Lines and wording change with any edit, so they are left out."""
    kinds: dict[str, set[str]] = {}
    file = ""
    for line in _WARNING.finditer(log):
        file = line["file"] or file
        if file and (text := line["text"] or line["fortran"]):
            name = re.sub(rf"^({re.escape(work)}/(src|build)/|(\.\./)+)", "", posixpath.normpath(file))
            option = _OPTION.search(text)
            kind = option[1] if option else re.sub(r"'[^']*'|\"[^\"]*\"|\d+", "_", text)[:80]
            kinds.setdefault(name, set()).add(kind)
    return {name: tuple(sorted(found)) for name, found in kinds.items()}
