"""How fast the classifier reads large logs, and in how much memory.

    python benchmarks/classify_speed.py [--megabytes 50 200] [--filler REAL.log]

Each log is classified by a fresh process, start-up included. The filler is the output of a real compiler on
a file with warnings, between libtool's commands, unless you give a log of a passing build.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

CLASSIFY = (
    "import sys, pathlib, msgspec; from ci_mpi.diagnosis.classify import diagnose;"
    "sys.stdout.buffer.write(msgspec.json.encode(diagnose(pathlib.Path(sys.argv[1]))))"
)
WARNS = 'int f(int n, unsigned m) { int error_code; char *s = "fatal error"; return n < m; }'
COMMAND = (
    "libtool: compile:  gcc -DHAVE_CONFIG_H -I. -I/src/ompi/mca/part{0} -I../../opal/include -O3 -Wall "
    "-Werror=implicit-function-declaration -MT error_{0}.lo -MD -c error_{0}.c -fPIC -o .libs/error_{0}.o\n"
)


def compiled(source: str, *flags: str) -> bytes:
    command = ["cc", "-Wall", "-Wextra", "-fsyntax-only", *flags, "-xc", "-"]
    return subprocess.run(command, input=source.encode(), capture_output=True).stderr.replace(
        b"<stdin>", b"x.c"
    )


def made_filler(*flags: str) -> bytes:
    warnings = compiled(WARNS, *flags)
    return b"".join(COMMAND.format(n).encode() + (b"" if n % 10 else warnings) for n in range(4000))


def shapes(filler: bytes) -> Iterator[tuple[str, bytes, float | None, bytes]]:
    """Name, filler, how far into the log the fault lies, and the fault."""
    fault = compiled("#include <ring.h>") + b"make: *** [Makefile:2: x.lo] Error 1\n"
    yield "cause at the start", filler, 0, fault
    yield "cause in the middle", filler, 0.5, fault
    yield "cause at the end", filler, 1, fault
    yield "no failure", filler, None, b""
    yield "one line", filler.replace(b"\n", b" "), 1, fault.replace(b"\n", b" ")
    yield "one line of one letter", b"a" * 100_000, 1, b" " + fault
    yield "coloured", made_filler("-fdiagnostics-color=always"), 1, fault
    yield "nothing but errors", fault * 1000, 0, fault


def write(path: Path, size: int, filler: bytes, position: float | None, fault: bytes) -> None:
    copies = max(size // len(filler), 1)
    with path.open("wb") as log:
        for copy in range(copies + 1):
            if position is not None and copy == round(position * copies):
                log.write(fault)
            if copy < copies:
                log.write(filler)


def measure(path: Path) -> tuple[str, float, float, float]:
    """Class, wall seconds, processor seconds and peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", CLASSIFY, path], stdout=subprocess.PIPE) as child:
        assert child.stdout
        failure = json.load(child.stdout)
        _, _, usage = os.wait4(child.pid, 0)
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return (
        failure["class"] if failure else "none",
        time.perf_counter() - start,
        usage.ru_utime + usage.ru_stime,
        peak,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[50, 200])
    parser.add_argument("--filler", type=Path)
    args = parser.parse_args()
    print(f"{'log':<24}{'MB':>5} {'class':<16}{'wall s':>7}{'cpu s':>7}{'MB/cpu s':>10}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "build.log")
        for name, filler, position, fault in shapes(
            args.filler.read_bytes() if args.filler else made_filler()
        ):
            for megabytes in args.megabytes:
                write(path, megabytes * 10**6, filler, position, fault)
                size = path.stat().st_size / 1e6
                cause, wall, cpu, peak = measure(path)
                print(f"{name:<24}{size:5.0f} {cause:<16}{wall:7.2f}{cpu:7.2f}{size / cpu:10.0f}{peak:9.0f}")


if __name__ == "__main__":
    main()
