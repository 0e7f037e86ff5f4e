"""`ci-mpi remedy`"""

import json
import shlex
import sys
from argparse import Namespace

from ci_mpi.cli.arguments import project_of, runner_of
from ci_mpi.cli.output import print_json
from ci_mpi.errors import UsageError
from ci_mpi.execution.job import secrets_of
from ci_mpi.reports import escaping
from ci_mpi.secrecy import masked_values
from ci_mpi.workflows.remedy import Attempt, attempts, cell_of


def main(args: Namespace) -> int:
    project = project_of(args)
    record = project.latest(args.cell)
    if record.status != "failed" or not record.failure:
        raise UsageError(f"{record.id} has the status {record.status}, so there is nothing to remedy")
    cell, tried = cell_of(project, record), []
    with runner_of(args, project) as runner:
        for attempt in attempts(cell, record, runner.options, runner.observer):
            tried.append(attempt)
            if attempt.record.status != "failed":
                break
    lines = [f"{_words(attempt)}: {_outcome(attempt)}" for attempt in tried]
    worked = next((attempt for attempt in tried if attempt.record.status == "passed"), None)
    if worked:
        lines += ["", f"Add this to {cell.package.name} {cell.package.version} in {project.matrix.path}:", ""]
        lines += _matrix_lines(worked)
    else:
        lines.append(
            "None of these made it pass." if tried else f"No workaround is known for {record.failure.cause}."
        )
        lines.append(
            f"To look for yourself: {shlex.join(['ci-mpi', 'shell', record.id, *project.arguments])}"
        )
    text = masked_values("\n".join(lines), secrets_of(cell))
    print(escaping.defused(escaping.block(text)), file=sys.stderr if args.json else sys.stdout)
    if args.json:
        entries = [{"env": a.env, "configure": a.configure, "status": a.record.status} for a in tried]
        document = {"cell": record.id, "attempts": entries, "worked": entries[-1] if worked else None}
        print_json(masked_values(document, secrets_of(cell)))
    return 0 if worked else 3 if tried and tried[-1].record.status == "error" else 1


def _words(attempt: Attempt) -> str:
    return shlex.join([*(f"{name}={value}" for name, value in attempt.env.items()), *attempt.configure])


def _outcome(attempt: Attempt) -> str:
    record = attempt.record
    return f"{record.status} in {record.phase}, {record.failure.cause}" if record.failure else record.status


def _matrix_lines(attempt: Attempt) -> list[str]:
    env = ", ".join(f"{name}: {json.dumps(value)}" for name, value in attempt.env.items())
    return [f"  env: {{{env}}}"] * bool(env) + [f"  configure: {json.dumps(attempt.configure)}"] * bool(
        attempt.configure
    )
