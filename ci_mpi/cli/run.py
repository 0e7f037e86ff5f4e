"""`ci-mpi run`"""

from argparse import Namespace

from ci_mpi.cli import output
from ci_mpi.cli.arguments import chosen, project_of, runner_of
from ci_mpi.comparison.status import exit_status
from ci_mpi.reports.model import Report


def main(args: Namespace) -> int:
    project = project_of(args)
    cells, elsewhere = chosen(args, project)
    output.check_outputs(args)
    with runner_of(args, project) as runner:
        results = runner.run(cells, elsewhere)
    statuses = tuple(project.status(result.record, reused=result.reused) for result in results)
    output.present(Report("Results", statuses, None, project.warnings, project.arguments), args)
    return exit_status(statuses)
