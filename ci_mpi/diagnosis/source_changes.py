"""The hunks of the difference between two cached sources that touch a failing file or symbol."""

import difflib
import functools
import itertools
import mmap
import posixpath
import re
from pathlib import Path

_BLOCK = 512
_LARGEST = 1 << 19  # Larger files are generated, and slow to compare.
_MOST_FILES = 40  # that mention a symbol
_LINES = 16  # shown of a hunk
_NEAR = 20  # lines between a hunk and the fault
_PAX_PATH = re.compile(rb"(?:^|\n)\d+ path=([^\n]*)\n")
_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))?")
_CODE = re.compile(
    r"(?i)(?:\.(?:[ch](?:pp|xx)?|cc|cu|f\d*|s|am|ac|m4|mk|cmake|map|sh|py|pl|in)|Lists\.txt|file)$"
)


class _Archive:
    """tarfile takes half a second to list an MPI's source. The cache's archives have one known form."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._data = data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.files: dict[str, slice] = {}
        at, long_name = 0, None
        while (header := data[at : at + 160]) and header[0]:
            size, kind, at = int(header[124:135], 8), header[156:157], at + _BLOCK
            if kind == b"0" and size <= _LARGEST:
                name = long_name[1] if long_name else header[:100].rstrip(b"\0")
                self.files[name.decode(errors="replace")] = slice(at, at + size)
            long_name = _PAX_PATH.search(data[at : at + size]) if kind == b"x" else None
            at += -(-size // _BLOCK) * _BLOCK

    def read(self, name: str) -> bytes:
        return self._data[self.files[name]] if name in self.files else b""


@functools.lru_cache(maxsize=1)
def _compared(old: Path, new: Path) -> tuple[_Archive, _Archive, list[str]]:
    """Both archives, and the files of code that differ. A report's regressions mostly share these."""
    before, after = _Archive(old), _Archive(new)
    code = (name for name in after.files | before.files if _CODE.search(name[-10:]))
    return before, after, [name for name in code if before.read(name) != after.read(name)]


def hunks(old: Path, new: Path, places: list[str], symbol: str | None) -> list[list[str]]:
    """Each as the lines of a unified diff, the nearest to the fault first. `places` are FILE or FILE:LINE."""
    before, after, differing = _compared(old, new)
    faults: dict[str, int | None] = {}
    for place in places:
        file, _, line = place.partition(":")
        faults |= dict.fromkeys(_named(after, file), int(line) if line.isdigit() else None)
    names = dict.fromkeys(faults)
    if symbol:
        mentions = (name for name in differing if symbol.encode() in before.read(name) + after.read(name))
        names |= dict.fromkeys(itertools.islice(mentions, _MOST_FILES))
    word = re.compile(rf"(?:\b|-l){re.escape(symbol)}\b" if symbol else "(?!)")
    ranked = []
    for name in names:
        for hunk in _diff(before.read(name), after.read(name)):
            edits_symbol = any(word.search(line[1:]) for line in hunk[1:] if line[0] != " ")
            distance = _distance(hunk[0], faults.get(name))
            if edits_symbol or distance <= _NEAR or (name in faults and not (symbol and faults[name])):
                ranked.append(
                    (
                        (distance > 0, not edits_symbol, distance),
                        [f"{name} {hunk[0]}", *_around(hunk, faults.get(name), word)],
                    )
                )
    return [hunk for _, hunk in sorted(ranked, key=lambda item: item[0])]


def _named(archive: _Archive, file: str) -> list[str]:
    """A compiler names a file from its own directory. If too many files end so, none is meant."""
    tail = re.sub(r"^(?:\.\./)+", "", posixpath.normpath(file))
    found = [tail] if tail in archive.files else [name for name in archive.files if name.endswith(f"/{tail}")]
    return found if len(found) <= 3 else []


def _diff(old: bytes, new: bytes) -> list[list[str]]:
    found: list[list[str]] = []
    before, after = (data.decode(errors="replace").split("\n") if data else [] for data in (old, new))
    for line in list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:] if old != new else ():
        if line.startswith("@@"):
            found.append([])
        found[-1].append(line)
    return found


def _around(hunk: list[str], line: int | None, word: re.Pattern[str]) -> list[str]:
    """Of a long hunk, the part with the failing line, or else with the symbol."""
    span, body = _HUNK.match(hunk[0]), hunk[1:]
    numbers = itertools.accumulate((text[0] != "-" for text in body), initial=int(span[1]) if span else 0)
    at_fault = (at for at, number in zip(range(len(body)), numbers, strict=False) if number == line)
    at_symbol = (at for at, text in enumerate(body) if text[0] != " " and word.search(text[1:]))
    start = max(0, min(next(itertools.chain(at_fault, at_symbol), 0) - _LINES // 2, len(body) - _LINES))
    return ["..."] * (start > 0) + body[start : start + _LINES] + ["..."] * (start + _LINES < len(body))


def _distance(heading: str, line: int | None) -> float:
    span = _HUNK.match(heading)
    if not (span and line):
        return float("inf")
    return max(0, int(span[1]) - line, line - int(span[1]) - int(span[2] or 1))
