"""The reports that can be written to a file."""

import io
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from ci_mpi.errors import UsageError, suggestion
from ci_mpi.reports.model import Report

FORMATS = ("html", "markdown", "text", "junit", "json")


def write(report: Report, format: str, file: BinaryIO, *, output: Path | None = None) -> None:
    """`file` must be seekable. `output` is where the report will lie: links to logs are relative to it."""
    if format not in FORMATS:
        raise UsageError(f"there is no report format '{format}'. {suggestion(format, FORMATS)}")
    module = import_module(f"ci_mpi.reports.formats.{format}")
    if format == "junit":
        module.write(report, file)
    else:
        text = module.render(report, output) if format == "html" else module.render(report)
        file.write(text.encode(errors="replace"))


def render(report: Report, format: str, *, output: Path | None = None) -> str:
    write(report, format, file := io.BytesIO(), output=output)
    return file.getvalue().decode()
