"""Putting lines and tables on a terminal with rich, or into a pipe without it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TextIO

lazy from rich import box
lazy from rich.console import Console, RenderableType
lazy from rich.table import Table
lazy from rich.text import Text

from ci_mpi.reports import escaping

Span = tuple[str, str]  # text and its style
Line = Sequence[Span]
STYLES = {"bad": "bold red", "unsure": "bold yellow", "good": "green", "quiet": "cyan"}
_RICH_ROWS = 100  # rich takes about a millisecond to lay out a row


def console(file: TextIO) -> Console:
    return Console(file=file, markup=False, emoji=False, highlight=False)


def write(text: str, file: TextIO) -> None:
    write_as_is(escaping.defused(text), file)


def write_as_is(text: str, file: TextIO) -> None:
    """Also to a file whose encoding lacks some of the characters."""
    encoding = getattr(file, "encoding", None) or "utf-8"
    file.write(text.encode(encoding, "replace").decode(encoding))
    file.flush()


def styled(line: Line) -> Text:
    return Text.assemble(*((_shown(text), style) for text, style in line))


def lines(content: Iterable[Line], file: TextIO) -> str:
    """Text for `file`. Lines are never broken, so that what they hold can be copied."""
    if not file.isatty():
        return "".join(escaping.line("".join(text for text, _ in line)).rstrip() + "\n" for line in content)
    return _captured(styled(()).join(styled(line).append("\n") for line in content), file, soft_wrap=True)


def table(headers: Sequence[str], rows: Sequence[Line], file: TextIO) -> str:
    if not file.isatty() or len(rows) > _RICH_ROWS:
        return _aligned([[(header, "bold") for header in headers], *rows], file)
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    for header in headers:
        grid.add_column(styled([(header, "")]), overflow="fold", no_wrap=not grid.columns)
    for row in rows:
        grid.add_row(*(styled([span]) for span in row))
    return _captured(grid, file)


def _aligned(rows: Sequence[Line], file: TextIO) -> str:
    """A table of any length, at the speed of plain text."""
    cells = [[escaping.line(text) for text, _ in row] for row in rows]
    widths = [max(map(len, column)) + 2 for column in zip(*cells, strict=True)]
    if file.isatty():
        for texts, row in zip(cells, rows, strict=True):
            for at, (_, style) in enumerate(row):
                texts[at] = _painted(style, file).format(texts[at]) + " " * (widths[at] - len(texts[at]))
    return "".join("".join(map(str.ljust, texts, widths, strict=False)).rstrip() + "\n" for texts in cells)


@lru_cache(maxsize=32)
def _painted(style: str, file: TextIO) -> str:
    """A format string that shows its argument in a style."""
    return _captured(styled([("{}", style)]), file, soft_wrap=True)


def _captured(content: RenderableType, file: TextIO, *, soft_wrap: bool = False) -> str:
    terminal = console(file)
    with terminal.capture() as captured:
        terminal.print(content, soft_wrap=soft_wrap, end="")
    return captured.get()


def _shown(text: str) -> str:
    return escaping.defused(escaping.line(text))
