"""`ci-mpi shell`"""

import signal
from argparse import Namespace

from ci_mpi.cli.arguments import project_of
from ci_mpi.errors import UsageError
from ci_mpi.execution import shell
from ci_mpi.inputs.cache import Cache


def main(args: Namespace) -> int:
    project = project_of(args)
    record = project.latest(args.cell)
    if not shell.failure_of(record):
        raise UsageError(f"{record.id} has the status {record.status}, and only a failed cell's tree is kept")
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the shell's
    return shell.enter(Cache.default(), record)
