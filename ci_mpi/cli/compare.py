"""`ci-mpi compare`"""

from argparse import Namespace

from ci_mpi.cli import output
from ci_mpi.cli.arguments import project_of, runner_of
from ci_mpi.errors import UsageError
from ci_mpi.workflows import compare
lazy from ci_mpi.workflows.speed import Stopwatch


def main(args: Namespace) -> int:
    project = project_of(args)
    if args.base and not args.candidate:
        raise UsageError("compare takes two sides, such as mpich@4.0.2 mpich@4.2.1, or none")
    output.check_outputs(args)
    base, candidate = (args.base, args.candidate) if args.base else compare.newest_two(project)
    comparison = compare.compare(project, base, candidate, args.cells)
    if untimed := compare.untimed(project, comparison):
        with runner_of(Namespace(offline=True), project) as runner:
            for cells, records in untimed:
                Stopwatch(runner, project.expectations.speed).measure(cells, records)
        comparison = compare.compare(project, base, candidate, args.cells)
    output.present(output.compared(comparison, project), args)
    return comparison.exit_status
