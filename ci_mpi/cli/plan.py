"""`ci-mpi plan`"""

import sys
from argparse import Namespace
from itertools import groupby
from threading import Event

from ci_mpi.cli.arguments import chosen, project_of
from ci_mpi.cli.output import print_json
from ci_mpi.matrix.cell import Cell
from ci_mpi.matrix.selection import Shard
from ci_mpi.reports import escaping
lazy from ci_mpi.execution.job import secrets_of
lazy from ci_mpi.inputs.cache import Cache
lazy from ci_mpi.recipes import needs
lazy from ci_mpi.recipes.plan import plan
lazy from ci_mpi.recipes.recipe import load
lazy from ci_mpi.recipes.steps import CONFORMANCE, Cases
lazy from ci_mpi.reports.terminal.report import show_table
lazy from ci_mpi.runtimes.choice import runtime_for
lazy from ci_mpi.secrecy import masked, without_credentials
lazy from ci_mpi.workflows.nightly.tracks import followed

_GITHUB_JOBS = 256


def main(args: Namespace) -> int:
    project = project_of(args)
    if args.nightly:
        cells = followed(project, args.cells, Shard.parse(args.shard))
    else:
        cells, _ = chosen(args, project)
    if args.github:
        # An empty job matrix is an error to GitHub, so there is always one shard.
        count = max(1, min(sum(not cell.skip for cell in cells), args.max_jobs, _GITHUB_JOBS))
        jobs = ",".join(f'{{"index":{n},"shard":"{n}/{count}"}}' for n in range(1, count + 1))
        print(f'{{"include":[{jobs}]}}')
    elif args.json:
        print_json({"cells": [_entry(cell, commands=len(cells) == 1) for cell in cells]})
    else:
        rows = [(cell.id, _place(cell), f"skipped: {cell.skip}" if cell.skip else "") for cell in cells]
        show_table(("cell", "runs on", ""), rows, sys.stdout)
        if len(cells) == 1 and not args.list:
            print(escaping.defused(escaping.block(_listing(cells[0]))))
        else:
            building = sum(not cell.skip for cell in cells)
            print(f"\n{building} of {len(cells)} cells to build. `ci-mpi plan CELL` shows one's commands.")
    return 0


def _place(cell: Cell) -> str:
    return f"{cell.platform.runtime} {cell.platform.image or cell.platform.ssh or ''}".strip()


def _entry(cell: Cell, *, commands: bool) -> dict[str, object]:
    entry: dict[str, object] = {"id": cell.id, **cell.axes.values, "skip": cell.skip}
    return entry | {"commands": _listing(cell)} if commands else entry


def _listing(cell: Cell) -> str:
    package = cell.package
    sources = (
        [package.installed]
        if package.installed
        else [s.location for s in load(package.recipe).sources(package)]
    )
    steps = plan(cell, runtime_for(cell.platform, Cache.default().root, Event()).setup).steps
    lines = ["", *(f"# source: {without_credentials(source)}" for source in sources)]
    lines += [f"# patch: {patch}" for patch in package.patches]
    lines += [f"# upstream: {line}" for line in needs.described(cell)]
    lines += ["# WORK is the cell's private directory, and PREFIX is $WORK/prefix.", "", "# every phase"]
    shown = steps[0].prelude
    lines.append(shown.rstrip())
    for phase, group in groupby(steps, lambda step: step.phase):
        own = list(group)
        extra = own[0].prelude.removeprefix(shown).partition("cat >smoke.c")[0]  # without the test programs
        if phase == CONFORMANCE:  # ten thousand lines of C
            modes = ", ".join(step.name for step in own if isinstance(step, Cases))
            lines += ["", f"# {phase}", f"# compiles the built-in suite, and runs it as: {modes}"]
            continue
        lines += ["", f"# {phase}", extra + "\n".join(step.command.rstrip() for step in own)]
    return masked("\n".join(lines).encode(), secrets_of(cell)).decode()
