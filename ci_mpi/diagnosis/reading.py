"""Streams a log of any size, and decodes only the passages around lines of interest."""

import importlib
import io
import itertools
import lzma
import zlib
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from ci_mpi.diagnosis.lines import OVERLAP, LogLine, read_lines, without_colour, without_margin

BLOCK = 1 << 16
BEFORE, AFTER, TAIL = 14, 30, 40  # lines of context
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)
_CONTEXT_BYTES = 8192
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}


class Passage(NamedTuple):
    lines: list[LogLine]
    focus: range  # the lines to examine; the others are context
    maybe_wrapped: bool


def decompressed(stream: io.BufferedReader) -> IO[bytes]:
    head = stream.peek(6)
    if head.startswith(b"\x28\xb5\x2f\xfd"):
        raise OSError("it is compressed with zstd; pipe it in from `zstdcat`")
    for magic, module in _COMPRESSIONS.items():
        if head.startswith(magic):
            opened: IO[bytes] = importlib.import_module(module).open(stream)
            return opened
    return stream


class Reader:
    """One pass over a log. `tail` holds its last lines once the passages have run out."""

    def __init__(self, stream: IO[bytes], first_line: int = 1) -> None:
        self._stream = stream
        self._number = first_line
        self.tail: list[LogLine] = []

    def passages(
        self, of_interest: Callable[[bytes], bool], is_moot: Callable[[int, bytes, bytes], bool]
    ) -> Iterator[Passage]:
        """`is_moot` is given a block's first line number, the block and the next one."""
        previous = b""
        for block, following in itertools.pairwise(itertools.chain(self._blocks(), [b""])):
            if not previous and not following:
                # Short enough to have come by mail, whose wrapping hides messages from the sieve.
                lines = without_margin(read_lines(block, self._number))
                self.tail = lines[-TAIL:]
                yield Passage(lines, range(len(lines)), maybe_wrapped=True)
                return
            skipped = is_moot(self._number, block, following)
            for start, end in () if skipped else _narrow(block, 0, len(block), of_interest):
                number = self._number + block.count(b"\n", 0, start)
                before = _last_lines(previous[-_CONTEXT_BYTES:] + block[:start], number, BEFORE)
                focus = read_lines(block[start:end], number)
                ahead = (block[end : end + _CONTEXT_BYTES] + following[:_CONTEXT_BYTES])[:_CONTEXT_BYTES]
                ahead = b"\n".join(ahead.split(b"\n", AFTER)[:AFTER])
                after = read_lines(ahead, number + block.count(b"\n", start, end))
                yield Passage(before + focus + after, range(len(before), len(before) + len(focus)), False)
            self._number += block.count(b"\n")
            if not following:
                self.tail = _last_lines(previous + block, self._number, TAIL)
            previous = block

    def _blocks(self) -> Iterator[bytes]:
        """Whole lines, except that a line longer than a block comes in overlapping pieces."""
        rest = b""
        while data := self._stream.read(BLOCK):
            whole = len(data) < BLOCK
            data = rest + data
            cut = len(data) if whole else data.rfind(b"\n") + 1
            rest = data[cut:] if cut else data[-OVERLAP:]
            if data:
                yield without_colour(data[:cut] if cut else data)
        if rest:
            yield rest


def _narrow(
    block: bytes, start: int, end: int, of_interest: Callable[[bytes], bool]
) -> Iterator[tuple[int, int]]:
    """Bisect down to short runs of whole lines."""
    if not of_interest(block[start:end]):
        return
    half = (start + end) // 2
    middle = block.find(b"\n", half, end - 1) + 1 or block.rfind(b"\n", start, half) + 1
    if end - start <= 2048 or not middle:
        yield start, end
    else:
        yield from _narrow(block, start, middle, of_interest)
        yield from _narrow(block, middle, end, of_interest)


def _last_lines(data: bytes, number_at_end: int, count: int) -> list[LogLine]:
    kept = data[-2 * _CONTEXT_BYTES :].split(b"\n")[-count - 1 :]
    return read_lines(b"\n".join(kept), number_at_end - len(kept) + 1)[-count:]
