"""`ci-mpi prune`"""

import sys
from argparse import Namespace
from collections import Counter

from ci_mpi.cli.arguments import project_of
from ci_mpi.cli.main import complain
from ci_mpi.cli.output import print_json
from ci_mpi.errors import UsageError
from ci_mpi.reports import escaping, wording
from ci_mpi.workflows.prune.retention import prune


def main(args: Namespace) -> int:
    if args.days is not None and args.days < 0:
        raise UsageError(f"--days takes a whole number from 0, not {args.days}")
    project = project_of(args)
    pruned = prune(project, args.days, dry_run=args.dry_run)
    for warning in (*project.warnings, *pruned.warnings):
        complain(warning)
    if args.json:
        removed = [{"what": item.what, "path": item.path, "bytes": item.size} for item in pruned.removals]
        print_json({"dry_run": args.dry_run, "removed": removed, "warnings": pruned.warnings})
    lines = [f"{item.what}: {item.path}" for item in pruned.removals if args.dry_run]
    counts = Counter(item.what for item in pruned.removals)
    told = ", ".join(f"{what}: {number:,}" for what, number in counts.items())
    size = wording.size(sum(item.size for item in pruned.removals))
    verb = "Would remove" if args.dry_run else "Removed"
    lines.append(f"{verb} {size} ({told})." if counts else "There is nothing to remove.")
    print(escaping.defused(escaping.block("\n".join(lines))), file=sys.stderr if args.json else sys.stdout)
    return 0
