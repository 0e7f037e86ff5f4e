"""Keeping the machines' directories out of what is published."""

import html
import os
import re
from pathlib import Path

from ci_mpi.inputs.cache import Cache
from ci_mpi.workflows.project import Project

_SLOTS = re.compile(rb"/scratch-[0-9a-f]{6}(?=/slots/)")
_START = re.compile(rb"/[\w./+-]*\Z")
_WORD_END = re.compile(rb"[\w.]\Z")
_FLAG_OR_ESCAPE = re.compile(rb"-[A-Z]|\\[nt]")  # as in -I/home, or a new line in JSON


class Anonymizer:
    def __init__(self, project: Project, site: Path) -> None:
        cache = Cache.default()
        places = {
            "$HOME": [Path.home()],
            "$MATRIX": [project.matrix.base],
            "$CACHE": [cache.root, cache.plain],
            "$SCRATCH": [cache.scratch],
            "$RESULTS": [project.store.root],
            ".": [site],
        }
        self._names = {
            os.fsencode(spelling): name.encode()
            for name, paths in places.items()
            for path in (*paths, *map(Path.resolve, paths))
            for spelling in (str(path), html.escape(str(path)))
            if path != path.parent
        }

    def apply(self, data: bytes) -> bytes:
        """Give each directory its name. Lines keep their numbers."""
        names = {**dict.fromkeys(_scratches(data), b"$SCRATCH"), **self._names}

        def name(match: re.Match[bytes]) -> bytes:
            before = data[max(0, match.start() - 2) : match.start()]
            is_tail = _WORD_END.search(before) and not _FLAG_OR_ESCAPE.fullmatch(before)  # of another path
            return match[0] if is_tail else names[match[0]]

        longest_first = b"|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rb"(?:%b)(?![\w.+-])" % longest_first, name, data)


def _scratches(data: bytes) -> list[bytes]:
    """Where builds ran. Only their logs tell that of other machines."""
    ends = {match[0]: match.end() for match in _SLOTS.finditer(data)}
    found = (_START.search(data[max(0, end - 300) : end]) for end in list(ends.values())[:100])
    return [match[0] for match in found if match]
