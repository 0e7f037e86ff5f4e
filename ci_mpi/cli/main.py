"""The entry point, and the one place where errors become exit statuses."""

import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
lazy import traceback

from ci_mpi.cli.parser import parse
from ci_mpi.errors import CiMpiError
lazy from ci_mpi.reports import escaping

INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # Reading results makes millions of objects, and no cycles.
    args = parse(list(sys.argv[1:] if words is None else words))
    try:
        with _interrupting_once():
            status: int = import_module(f"ci_mpi.cli.{args.command}").main(args)
            sys.stdout.flush()
            return status
    except KeyboardInterrupt:
        complain("interrupted. Finished results are kept, and the same command resumes.")
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (CiMpiError, OSError) as error:
        complain(str(error))
        return error.exit_status if isinstance(error, CiMpiError) else CiMpiError.exit_status
    except Exception:  # Python's own status would be 1, which says that a build failed.
        traceback.print_exc()
        complain("this is a bug in ci-mpi, and says nothing about the software under test")
        return CiMpiError.exit_status


def complain(message: str) -> None:
    print(escaping.defused(escaping.block(f"ci-mpi: {message}")), file=sys.stderr)


@contextmanager
def _interrupting_once() -> Iterator[None]:
    """INT, TERM and HUP all unwind, and a second signal doesn't cut the clean-up short."""

    def interrupt(*_: object) -> None:
        for number in before:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
