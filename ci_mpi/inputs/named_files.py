"""The files of this machine that a command names by an absolute path."""

import os
import re
import stat
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from ci_mpi import disk
from ci_mpi.inputs.cache import digest, file_digest

MOST_FILES = 2000  # of one directory
_MOST_MENTIONED, _SCRIPT = 200, 64 << 10
_LARGE = 16 << 20  # beyond this, size and time stand for the content
# A path starts a word, or follows an option such as -I, an = or a colon. `$SRC/x` and URLs are none.
_PATH = re.compile(
    r"""(?<![^\s=(<])"(/[^"$\n]+)"|(?<![^\s=(<])'(/[^'\n]+)'"""
    r"""|(?:(?<![^\s=:,;&|(<`])|(?<=(?<!\S)-[A-Z])|(?<=(?<![^\s=(<])["']))(/(?!/)[^\s:,;&|()<>'"`$]+)"""
)
_NEVER = re.compile(r"/(dev|proc|sys|run)(/|$)|/(tmp|var/tmp|usr|usr/local)?$")


def paths_in(texts: Iterable[str]) -> list[str]:
    found = (os.path.normpath("".join(groups)) for text in texts for groups in _PATH.findall(text))
    return [path for path in dict.fromkeys(found) if not _NEVER.match(path)]


def mentioned(texts: Iterable[str]) -> list[str]:
    """The paths in commands, and the files that those mention: as after `cd`, or beside a script."""
    found: dict[str, None] = {}
    pending: list[tuple[str, list[str]]] = [(text, []) for text in texts]
    while pending and len(found) < _MOST_MENTIONED:
        text, beside = pending.pop(0)
        paths = paths_in([text])
        words = dict.fromkeys(word.lstrip("/") for word in re.findall(r"[\w./+-]+", text))
        places = [*beside, *filter(os.path.isdir, paths)]
        near = (os.path.normpath(f"{place}/{word}") for place in places for word in words)
        for path in (*(filter(os.path.isfile, paths) if beside else paths), *filter(os.path.isfile, near)):
            if path not in found:
                found[path] = None
                data = disk.read_inside(Path("/"), path, _SCRIPT + 1)
                if 0 < len(data) <= _SCRIPT and b"\0" not in data:
                    pending.append((data.decode(errors="replace"), [os.path.dirname(path)]))
    return list(found)


def states(paths: Iterable[str], ignored: Sequence[Path] = ()) -> dict[str, str]:
    """A digest of each path, and of the files in each directory. A pattern stands for its directory."""
    skipped = {str(path) for path in ignored}

    def skip(entry: os.DirEntry[str]) -> bool:
        return entry.path in skipped or entry.name.startswith(".") or entry.name == "__pycache__"

    found = {}
    for path in (re.sub(r"/[^/]*[*?\[].*", "", path) or "/" for path in paths):
        if _NEVER.match(path):
            continue
        # A directory that holds the results or the cache changes with every run, so it is left out.
        if any(Path(other).is_relative_to(path) for other in skipped):
            continue
        found[path] = _state(path)
        inside = disk.entries(Path(path).resolve(), skip) if os.path.isdir(path) else ()
        found |= {entry.path: _state(entry.path) for _, entry in islice(inside, MOST_FILES)}
    return {path: state for path, state in found.items() if path.isprintable()}


def changed(then: Mapping[str, str]) -> str | None:
    """The first of these paths that is no longer as it was."""
    return next((path for path, state in then.items() if _state(path) != state), None)


@cache
def _content(path: str, *_: int) -> str:
    """Many cells name the same files."""
    return file_digest(path)[:16]


def _state(path: str) -> str:
    try:
        found = os.stat(path)
        if stat.S_ISDIR(found.st_mode):
            return digest(*sorted(name for name in os.listdir(path) if not name.startswith(".")))[:16]
        if stat.S_ISREG(found.st_mode) and found.st_size < _LARGE:
            return _content(path, found.st_size, found.st_ctime_ns)
    except OSError, ValueError:
        return "absent"
    return f"{found.st_size} {found.st_mtime_ns}"
