"""The names of the files that one file includes."""

import os
import re
import sys
from collections.abc import Iterable
from typing import NamedTuple

HEADER_NAME = rb'(?:<([^>\n]+)>|"([^"\n]+)")'
# Comments and dead branches match too. More names only mean more to compare.
_NAMED = re.compile(rb"include(?:_next)?_*[ \t]*\(?[ \t]*" + HEADER_NAME)
_UNNAMED = re.compile(rb'i(?:nclude(?:_next)?\b(?![ \t]*[<"])|mport\b)')
_DIRECTIVE_START = re.compile(rb"(?:#|%:|\?\?=|\*/)[ \t\f\v]*\Z")
_ONCE = re.compile(rb"pragma[ \t]+once|Pragma[ \t(]+\"once|#[ \t]*import\b")


class IncludeScan(NamedTuple):
    names: tuple[str, ...]  # as `steps` gives them
    quoted: tuple[str, ...]  # those that are looked for beside the including file first
    computed: bool  # something is not named on the spot
    once: bool


def scan_includes(data: bytes) -> IncludeScan:
    text = data.replace(b"\\\n", b"")
    pairs = _NAMED.findall(text)
    return IncludeScan(
        names=steps(os.fsdecode(angled or quoted) for angled, quoted in pairs),
        quoted=steps(os.fsdecode(quoted) for _, quoted in pairs if quoted),
        computed=any(
            _DIRECTIVE_START.search(text, max(m.start() - 80, 0), m.start()) for m in _UNNAMED.finditer(text)
        ),
        once=(b"once" in text or b"import" in text) and _ONCE.search(text) is not None,
    )


def steps(names: Iterable[str]) -> tuple[str, ...]:
    """Each name, its directories and its parts: `a/b.h` gives `./`, `./a/`, `./a/b.h`, `a`, `b.h`.

    In one flat set, the names of hundreds of headers merge without a loop in Python.
    """
    found: set[str] = set()
    for name in names:
        way = "/" if name.startswith("/") else "./"
        for part in name.split("/"):
            if part not in ("", "."):
                found.update((way, part))
                way += f"{part}/"
        found.add(way[:-1])
    return tuple(map(sys.intern, found))
