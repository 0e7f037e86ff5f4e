"""`ci-mpi report`"""

import sys
from argparse import Namespace

from ci_mpi.cli import output
from ci_mpi.cli.arguments import project_of
from ci_mpi.cli.main import complain
from ci_mpi.comparison.status import latest
from ci_mpi.errors import UsageError
from ci_mpi.matrix.expand import matches
from ci_mpi.reports.model import Report
from ci_mpi.workflows import compare
from ci_mpi.workflows.project import Project
lazy from ci_mpi.reports.terminal.report import show


def main(args: Namespace) -> int:
    project = project_of(args)
    if args.compare:
        report = output.compared(
            compare.compare(project, args.compare[0], args.compare[1], args.cells), project
        )
    else:
        report = _latest(project, args.cells)
    if args.output:
        output.write(report, args.output, args.format)
        for warning in report.warnings:
            complain(warning)
    if args.json or (args.format and not args.output):
        output.send(report, "json" if args.json else args.format, sys.stdout.buffer)
    elif not args.output:
        show(report, sys.stdout)
    return 0


def _latest(project: Project, patterns: list[str]) -> Report:
    histories = [h for h in project.store.histories() if not patterns or matches(h.axes.id, patterns)]
    if not histories and not project.store.damaged:
        which = f" of {' or '.join(patterns)}" if patterns else ""
        raise UsageError(f"{project.store.root} has no results{which}. Build some with `ci-mpi run`.")
    cells = latest(histories, project.store, project.expectations)
    return Report("Latest results", tuple(cells), None, project.warnings, project.arguments)
