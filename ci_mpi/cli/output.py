"""Showing a command's report, and writing it to files."""

import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import msgspec

from ci_mpi import disk
from ci_mpi.cli.parser import FORMATS
from ci_mpi.comparison.outcome import Comparison
from ci_mpi.comparison.status import CellStatus, cell_status
from ci_mpi.errors import UsageError
from ci_mpi.reports.model import Report
from ci_mpi.workflows.bisect.requests import with_requests
from ci_mpi.workflows.project import Project
lazy from ci_mpi.reports import formats
lazy from ci_mpi.reports.formats import github_actions, html
lazy from ci_mpi.reports.log_pages import LogPages
lazy from ci_mpi.reports.terminal.report import show


def print_json(document: object) -> None:
    # GitHub Actions would take ##[ for a command.
    text = msgspec.json.format(msgspec.json.encode(document, enc_hook=str)).replace(b"##[", b"#\\u0023[")
    sys.stdout.buffer.write(text + b"\n")


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise UsageError(
            f"can't tell a format from the name {path}. End it with one of {', '.join(FORMATS)}."
        )
    return FORMATS[path.suffix.lower()]


def check_outputs(args: Namespace) -> None:
    """Before hours of building."""
    for path in args.output:
        format_of(path)


def write(report: Report, path: Path, format: str | None = None) -> None:
    format, output = format or format_of(path), path.absolute()
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout
            with path.open("wb") as stream:
                send(report, format, stream, output)
        elif format == "html":
            pages = LogPages(output.with_name(f"{path.stem}-logs"))
            disk.write_atomically(output, html.render(report, output, pages).encode(errors="replace"))
            pages.remove_others()
        else:
            with disk.staged(output) as partial, partial.open("wb") as file:
                formats.write(report, format, file, output=output)
    except (PermissionError, NotADirectoryError, IsADirectoryError, FileExistsError) as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def send(report: Report, format: str, stream: BinaryIO, output: Path | None = None) -> None:
    """To a stream that may be a pipe."""
    with tempfile.TemporaryFile() as file:
        formats.write(report, format, file, output=output)
        file.seek(0)
        shutil.copyfileobj(file, stream)


def compared(comparison: Comparison, project: Project, built: Iterable[CellStatus] = ()) -> Report:
    cells = {(s.axes.id, s.record.site if s.record else ""): s for s in built}
    for pair in comparison.pairs:
        # A night shows an earlier one's result only if it was built again for this one.
        new, old = pair.candidate, pair.baseline
        is_shown = not pair.past or (new and old and old.built == new.built and old.id != new.id)
        for record in filter(None, (old if is_shown else None, new)):
            before = cells.get((record.id, record.site))
            reused = bool(before and before.reused)
            cells[record.id, record.site] = cell_status(
                record, project.store, project.expectations, reused=reused
            )
        if not pair.candidate:
            cells.setdefault(
                (pair.axes.id, ""), CellStatus(pair.axes, None, gap=pair.gap or "it has no result")
            )
    title = f"{comparison.candidate} against {' and '.join(comparison.baselines)}"
    comparison = with_requests(comparison, project)
    return Report(title, tuple(cells.values()), comparison, project.warnings, project.arguments)


def present(report: Report, args: Namespace) -> None:
    for_people = sys.stderr if args.json else sys.stdout
    show(report, for_people)
    github_actions.publish(report, for_people)
    if args.json:
        print(formats.render(report, "json").rstrip("\n"))
    for path in args.output:
        write(report, path)
