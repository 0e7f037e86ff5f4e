"""`ci-mpi nightly`"""

import sys
from argparse import Namespace
from dataclasses import replace

from ci_mpi.cli import output
from ci_mpi.cli.arguments import project_of, runner_of
from ci_mpi.cli.main import complain
from ci_mpi.errors import UsageError
from ci_mpi.matrix.selection import Shard
from ci_mpi.reports.site.writer import Site
from ci_mpi.workflows.bisect.bisection import with_suspects
from ci_mpi.workflows.nightly.night import Nightly
from ci_mpi.workflows.prune.retention import prune


def main(args: Namespace) -> int:
    project, shard = project_of(args), Shard.parse(args.shard)
    if args.no_build and shard.count > 1:
        raise UsageError("--no-build reports on all shards, so it takes no --shard")
    if args.bisect and args.slurm is not None:
        raise UsageError("--bisect builds on this machine, and not in Slurm jobs. Give only one of the two.")
    nightly = Nightly(project, args.cells, shard)
    output.check_outputs(args)
    # Shards' directories are merged, and one's site must not be taken for the whole.
    place = args.site or (project.store.root / "site" if shard.count == 1 else None)
    site = place and Site(place, project)
    if args.no_build:
        outcome = nightly.merge()
    else:
        with runner_of(args, project) as runner:
            outcome = nightly.build(runner)

    night, comparison, warnings = outcome.night, outcome.comparison, outcome.warnings
    if args.bisect:
        with runner_of(args, project) as runner:
            comparison, problems = with_suspects(comparison, project, runner.options, runner.observer)
        warnings = [*warnings, *problems]
    report = output.compared(comparison, project, outcome.cells)
    title = f"Nightly of {night.time:%Y-%m-%d}" + (f", shard {night.shard}" if shard.count > 1 else "")
    report = replace(report, title=title, warnings=(*warnings, *report.warnings))
    output.present(report, args)
    if site:
        site.publish(report, night)
        print(f"history: {site.index}", file=sys.stderr)
    try:
        for warning in prune(project).warnings:
            complain(warning)
    except OSError as error:  # It must not change tonight's verdict.
        complain(f"cannot prune: {error}")
    sys.stdout.flush()
    nightly.ledger.write(night)  # last: until now, a failure is new again to the next run
    return outcome.comparison.exit_status
