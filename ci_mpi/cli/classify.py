"""`ci-mpi classify`: the root cause in any log."""

import argparse
import gc
import sys
import textwrap
from collections.abc import Iterator

import msgspec

from ci_mpi.diagnosis.classify import diagnose_stream
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.diagnosis.lines import printable
from ci_mpi.diagnosis.reading import READ_ERRORS
from ci_mpi.errors import UsageError
lazy from ci_mpi.matrix.expand import Matrix


def main(args: argparse.Namespace) -> int:
    gc.freeze()  # Searching the imported modules for garbage would be a tenth of a short run.
    if args.build_dir and not args.build_dir.is_dir():
        raise UsageError(f"--build-dir {args.build_dir} is not a directory")
    if args.matrix:
        args.rules = [*args.rules, *Matrix(args.matrix).rules]
    results = [(_shown(path), _diagnose(path, args)) for path in args.logs or ["-"]]
    if args.json:
        document = {"logs": [{"path": path, "failure": failure} for path, failure in results]}
        sys.stdout.buffer.write(msgspec.json.encode(document).replace(b"##[", b"#\\u0023[") + b"\n")
    else:
        for path, failure in results:
            for line in _report(path, failure):
                sys.stdout.buffer.write(_inert(line).encode() + b"\n")
    return 0


def _shown(path: str) -> str:
    return path.encode(errors="replace").decode()


def _diagnose(path: str, args: argparse.Namespace) -> Failure | None:
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stream:
            return diagnose_stream(
                stream, build_dir=args.build_dir, mpi=args.mpi, rules=args.rules or (), against=args.against
            )
    except READ_ERRORS as error:
        named = getattr(error, "filename", None) or " or ".join(map(str, filter(None, (path, args.against))))
        raise UsageError(f"cannot read {named}: {getattr(error, 'strerror', None) or error}") from None


def _report(path: str, failure: Failure | None) -> Iterator[str]:
    if failure is None:
        yield f"{path}: no failure found"
        return
    yield _headline(path, failure)
    quoted = failure.excerpt if failure.cause == "unknown" else failure.text
    yield from (f"  | {line}" for line in quoted.split("\n"))
    fields = (
        ("best line", failure.text if failure.cause == "unknown" else None),
        ("source", failure.location),
        ("conflicts", failure.other_location),
        ("blame", "the machine, not the software" if failure.machinery else None),
        ("signature", failure.signature),
        *(("also", _headline(path, further)) for further in failure.further),
    )
    yield from (f"  {name:<10} {value}" for name, value in fields if value)
    yield from textwrap.wrap(
        failure.hint, 100, initial_indent="  hint       ", subsequent_indent=" " * 13, break_on_hyphens=False
    )


def _headline(path: str, failure: Failure) -> str:
    place = f"{failure.log or path}:{failure.line}" if failure.line else path
    return f"{place}: {failure.cause}" + (f" ({failure.subject})" if failure.subject else "")


def _inert(line: str) -> str:
    """Text that neither a terminal nor GitHub Actions takes as a command."""
    line = printable(line).replace("\n", " ").replace("##[", "## [")
    return line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line
