"""A log of the same build when it passed. What it also says is not the cause of a failure."""

import io
import re
from collections.abc import Iterator
from typing import IO

from ci_mpi.diagnosis.inference import complains
from ci_mpi.diagnosis.lines import LogLine, fold_quotes, read_lines, without_colour
from ci_mpi.diagnosis.matching import RuleMatch, plays
from ci_mpi.diagnosis.reading import decompressed
from ci_mpi.diagnosis.rulebook import Role, Rulebook

# What differs between two runs of one build. A lone zero stays, since "0 failed" isn't "3 failed".
_VOLATILE = re.compile(
    r"/[^\s'(),=:]*/|\[[\w.-]+:\d+\]|\b(?:cc[A-Za-z0-9]{6}\.|tmp\.\w+|cmTC_\w+)"
    r"|\bv?(?:[1-9]|0[\w.:%])[\w.]*|[ \t]+"
)
_CHUNK = 1 << 20
_WORDS = re.compile(r"[A-Za-z]{3}")


def _lines(stream: IO[bytes]) -> Iterator[LogLine]:
    number = 1
    while data := stream.read(_CHUNK) + stream.readline(_CHUNK):
        yield from read_lines(without_colour(data), number)
        number += data.count(b"\n")


def _form(text: str) -> int:
    return hash(_VOLATILE.sub("", fold_quotes(text)))


class PassingLog:
    def __init__(self, stream: io.BufferedReader) -> None:
        self._forms = {_form(text) for text in {line.text for line in _lines(decompressed(stream))}}

    def has(self, line: LogLine) -> bool:
        return _form(line.text) in self._forms

    def excuses(self, found: RuleMatch) -> bool:
        """Signs that a build went on mean the same in any log. Only signs of failure are dropped."""
        failing = ("cause", "fatal", "suspect", "clue", "box", "trailer", "header")
        return found.rule.role in failing and self.has(found.shown)

    def first_news(self, book: Rulebook, lines: list[LogLine]) -> tuple[LogLine | None, LogLine | None]:
        """Among a failed job's last lines: the first new complaint, and where its last new words begin."""
        routine: tuple[Role, ...] = ("progress", "harmless", "trailer", "forgiven")
        recent = [line for line in lines if _WORDS.search(line.text)]
        is_new = [not (self.has(one) or any(plays(book, role, one) for role in routine)) for one in recent]
        new = [line for line, news in zip(recent, is_new, strict=True) if news]
        start = max((at for at, news in enumerate(is_new) if news), default=None)
        while start and is_new[start - 1]:
            start -= 1
        return next((line for line in new if complains(line)), None), None if start is None else recent[start]
