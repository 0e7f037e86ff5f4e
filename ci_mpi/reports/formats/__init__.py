"""The reports that can be written to a file."""

from importlib import import_module
from pathlib import Path

from ci_mpi.errors import UsageError, suggestion
from ci_mpi.reports.model import Report

FORMATS = ("html", "markdown", "text", "junit", "json")


def render(report: Report, format: str, *, output: Path | None = None) -> str:
    """`output` is where the report will be written: links to logs are relative to it."""
    if format not in FORMATS:
        raise UsageError(f"there is no report format '{format}'. {suggestion(format, FORMATS)}")
    module = import_module(f"ci_mpi.reports.formats.{format}")
    text: str = module.render(report, output) if format == "html" else module.render(report)
    return text
