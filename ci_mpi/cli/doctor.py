"""`ci-mpi doctor`"""

import sys
from argparse import Namespace

from ci_mpi.cli.arguments import project_of
from ci_mpi.cli.output import print_json
from ci_mpi.reports.terminal.report import show_table
from ci_mpi.workflows.doctor import examine


def main(args: Namespace) -> int:
    findings = list(examine(project_of(args)))
    rows = [(finding.state, finding.topic, finding.text) for finding in findings]
    show_table(("", "what", "found"), rows, sys.stderr if args.json else sys.stdout)
    if args.json:
        print_json({"checks": findings})
    return 3 if any(finding.state == "missing" for finding in findings) else 0
