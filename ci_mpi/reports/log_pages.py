"""A failure's log as a numbered page. A page on disk can't read another file, so a part is copied."""

import hashlib
import html
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ci_mpi import disk
from ci_mpi.reports import escaping, logs
from ci_mpi.reports.cells import ReportedCell

_AROUND = 64 << 10  # bytes shown on each side of the marked line
_LINES = 500  # on each side, at most
_BLOCK = 1 << 20
_OURS = re.compile(r"[0-9a-f]{12}\.html")
_PAGE = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }}
body {{ margin: 0; }}
header {{ position: sticky; top: 0; padding: 8px 12px; background: Canvas; border-bottom: 1px solid #8886; }}
header, li {{ overflow-wrap: anywhere; }}
ol {{ margin: 0; padding: 8px 12px 40vh {margin}ch; }}
li {{ min-height: 1.5em; white-space: pre-wrap; }}
li::marker {{ color: #888; }}
#marked {{ background: #e5484d40; font-weight: 600; scroll-margin-top: 40vh; }}
</style>
<header><b>{title}</b> &middot; lines {first:,} to {last:,} &middot;
<a href="{raw}">the whole log</a></header>
<ol start="{first}">{lines}</ol></html>
"""


class LogPages:
    """Writes each page when its link is asked for: into `folder`, or with none beside its log."""

    def __init__(self, folder: Path | None, censor: Callable[[bytes], bytes] = bytes) -> None:
        self._folder, self._censor = folder, censor
        self._pages: dict[tuple[Path, int | None], Path | None] = {}

    def page(self, cell: ReportedCell, log: Path, line: int | None) -> Path | None:
        """With no line, the log's last is marked. None if the log is gone or no page can be written."""
        if (log, line) not in self._pages:
            self._pages[log, line] = None
            name = hashlib.sha256(os.fsencode(f"{log}:{line}")).hexdigest()[:12]
            page = (self._folder or log.parent) / f"{name}.html"
            with suppress(OSError):
                if logs.is_readable(cell.status, log):
                    text = _rendered(f"{cell.name}: {log.name}", log, line, logs.address(log, page.parent))
                    disk.write_atomically(page, self._censor(text.encode(errors="replace")))
                    self._pages[log, line] = page
        return self._pages[log, line]

    def remove_others(self) -> None:
        """The pages of an earlier report of the same name."""
        for page in set(self._folder.glob("*.html") if self._folder else ()) - set(self._pages.values()):
            if _OURS.fullmatch(page.name):
                page.unlink(missing_ok=True)


def _rendered(title: str, log: Path, line: int | None, raw: str) -> str:
    with log.open("rb") as file:
        number, start = _start_of(file, line)
        file.seek(max(0, start - _AROUND))
        before = file.read(min(start, _AROUND)).split(b"\n")[start > _AROUND : -1]
        after = file.read(_AROUND).removesuffix(b"\n").split(b"\n")
        after = after[:-1] if file.read(1) and len(after) > 1 else after
    before, after = before[-_LINES:], after[: _LINES + 1]
    text = b"\n".join((*before, *after)).decode(errors="replace")
    # One of the log's lines must stay one line here, or the numbers would be wrong.
    text = re.sub("[\r\x0b\x0c\x85\u2028\u2029]", " ", text)
    items = [f"<li>{one}" for one in html.escape(escaping.block(logs.shortened(text))).split("\n")]
    items[len(before)] = items[len(before)].replace("<li>", '<li id="marked">')
    first, last = number - len(before), number + len(after) - 1
    title = html.escape(escaping.line(title))
    return _PAGE.format(
        title=title, first=first, last=last, raw=raw, lines="".join(items), margin=len(str(last)) + 4
    )


def _start_of(file: BinaryIO, line: int | None) -> tuple[int, int]:
    """The number and offset of that line, or of the last if the log has fewer."""
    number, start, offset, size = 1, 0, 0, os.fstat(file.fileno()).st_size
    while number != line and (block := file.read(min(_BLOCK, max(0, size - 1 - offset)))):
        passed = min(block.count(b"\n"), line - number) if line else block.count(b"\n")
        if passed:
            rest = block.split(b"\n", passed)[-1] if number + passed == line else block.rpartition(b"\n")[2]
            number, start = number + passed, offset + len(block) - len(rest)
        offset += len(block)
    return number, start
