"""`ci-mpi remedy`"""

import shlex
import sys
from argparse import Namespace

from ci_mpi.cli.arguments import project_of, runner_of
from ci_mpi.cli.output import print_json
from ci_mpi.diagnosis.hints import matrix_lines
from ci_mpi.errors import UsageError
from ci_mpi.execution.job import secrets_of
from ci_mpi.reports import escaping
from ci_mpi.reports.wording import headline
from ci_mpi.secrecy import masked_values
from ci_mpi.workflows.remedy import Attempt, attempts, cell_of


def main(args: Namespace) -> int:
    project = project_of(args)
    record = project.latest(args.cell)
    if record.status != "failed" or not record.failure:
        raise UsageError(f"{record.id} has the status {record.status}, so there is nothing to remedy")
    cell = cell_of(project, record)
    with runner_of(args, project) as runner:
        tried = list(attempts(cell, record, runner.options, runner.observer))
    lines = [line for attempt in tried for line in _told(attempt)]
    best = next((attempt for attempt in reversed(tried) if attempt.cured), None)
    worked = best and best.record.status == "passed"
    if not worked:
        left = (best.record if best else record).failure or record.failure
        lines.append(f"No workaround that is known cures {headline(left)}.")
        lines += [f"Hint: {left.hint}"] * bool(left.hint)
        lines.append(
            f"To look for yourself: {shlex.join(['ci-mpi', 'shell', record.id, *project.arguments])}"
        )
    if best:
        lead = "Add this" if worked else "To get that far, add this"
        lines += ["", f"{lead} to {cell.package.name} {cell.package.version} in {project.matrix.path}:", ""]
        lines += [f"  {line}" for line in matrix_lines(best.env, best.configure)]
    text = masked_values("\n".join(lines), secrets_of(cell))
    print(escaping.defused(escaping.block(text)), file=sys.stderr if args.json else sys.stdout)
    if args.json:
        entries = [
            {
                "env": a.env,
                "configure": a.configure,
                "status": a.record.status,
                "cured": a.cured and headline(a.cured),
                "log": a.log and str(a.log),
            }
            for a in tried
        ]
        document = {"cell": record.id, "attempts": entries, "worked": entries[-1] if worked else None}
        print_json(masked_values(document, secrets_of(cell)))
    return 0 if worked else 3 if tried and tried[-1].record.status == "error" else 1


def _told(attempt: Attempt) -> list[str]:
    record, cured = attempt.record, attempt.cured
    words = shlex.join([*(f"{name}={value}" for name, value in attempt.env.items()), *attempt.configure])
    outcome = (
        f"{record.status} in {record.phase}, {headline(record.failure)}" if record.failure else record.status
    )
    progress = f"cured {headline(cured)}, then " if cured else ""
    return [f"{words}: {progress}{outcome}", *([f"  log: {attempt.log}"] if attempt.log else [])]
