"""`ci-mpi release`"""

from argparse import Namespace

from ci_mpi.cli import output
from ci_mpi.cli.arguments import project_of, runner_of
from ci_mpi.matrix.selection import Shard
from ci_mpi.workflows.release import Gate


def main(args: Namespace) -> int:
    project, shard = project_of(args), Shard.parse(args.shard)
    gate = Gate(project, args.candidate, args.against, args.cells)
    output.check_outputs(args)
    with runner_of(args, project) as runner:
        comparison, results = gate.run(runner, shard)
    built = [project.status(r.record, reused=r.reused) for r in results]
    output.present(output.compared(comparison, project, built), args)
    return comparison.exit_status
