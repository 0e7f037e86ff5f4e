"""Time MPICH's quick set under ci-mpi, and the same tests under the suite's own configure and runtests.

    python benchmarks/mpich_suite.py MPICH_TARBALL PREFIX [--mpi mpich] [--only 'attr/*' ...]

ci-mpi's time is that of a whole `ci-mpi run` on the installed MPI, with the conformance suite off.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(label: str, command: str, directory: Path) -> float:
    began, before = time.monotonic(), os.times()
    done = subprocess.run(command, shell=True, cwd=directory, capture_output=True, text=True)
    seconds, processor = time.monotonic() - began, sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{label}: {seconds:.1f} s, {processor:.1f} processor-seconds, status {done.returncode}")
    print(*done.stdout.splitlines()[-4:], sep="\n", flush=True)
    return seconds


def line_of(name: str) -> str:
    """A test's line in a list for runtests."""
    program, ranks, *words = name.split()
    return " ".join([program, ranks, *(f"{'env' if w.startswith('MPI') else 'arg'}={w}" for w in words)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tarball", type=lambda text: Path(text).resolve())
    parser.add_argument("prefix", type=lambda text: Path(text).resolve())
    parser.add_argument("--mpi", default="mpich", help="the recipe of the MPI in PREFIX")
    parser.add_argument("--only", nargs="+", default=["*"])
    parser.add_argument("--env", nargs="+", default=[], metavar="NAME=VALUE", help="for the tests, both ways")
    options = parser.parse_args()
    env = dict(setting.split("=", 1) for setting in options.env)
    os.environ.update(env)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        matrix = {
            "mpi": {options.mpi: {"versions": {"site": {"installed": str(options.prefix)}}, "run_env": env}},
            "conformance": False,
            "suites": {"mpich": {"source": str(options.tarball), "only": options.only}},
        }
        (root / "matrix.yaml").write_text(json.dumps(matrix))
        ours = timed("ci-mpi", f"{sys.executable} -m ci_mpi run", root)
        tests = json.loads(next(root.glob("ci-mpi-results/**/tests.json")).read_text())
        names = [test["name"] for test in tests if test["suite"] == "mpich-tests" and test.get("name")]
        subprocess.run(["tar", "xf", options.tarball, "--wildcards", "*test/mpi"], cwd=root, check=True)
        suite = next(root.glob("**/test/mpi"))
        (suite / "chosen").write_text("".join(f"{line_of(name)}\n" for name in names))
        theirs = timed("configure", f"./configure --with-mpi={options.prefix} --enable-strictmpi", suite)
        theirs += timed(
            "runtests", f"perl runtests -tests=chosen -mpiexec={options.prefix}/bin/mpiexec", suite
        )
    print(f"{len(names)} tests: ci-mpi takes {ours / theirs:.0%} of the time")
    return int(ours > theirs / 2)


if __name__ == "__main__":
    sys.exit(main())
