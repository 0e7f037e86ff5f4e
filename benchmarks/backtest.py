"""Runs the default gate on each consecutive pair of conda-forge's releases of Open MPI and MPICH.

Usage: python benchmarks/backtest.py DIRECTORY [--mpi NAME [--from V] [--to V]] [--no-speed] [-j N]

Results stay in DIRECTORY, so a second start goes on where the first ended. Each regression must be confirmed
by a program in benchmarks/regressions that passes on the older release and fails on the newer. The first line
of such a program gives its ranks and the tests that it stands for. Exits with 1 if one isn't confirmed.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Any

RELEASES = {
    "openmpi": "4.0.3 4.0.4 4.0.5 4.1.1 4.1.2 4.1.3 4.1.4 4.1.5 4.1.6 5.0.0 5.0.2 5.0.3 5.0.5 5.0.6 5.0.7"
    " 5.0.8 5.0.10 5.0.11",
    "mpich": "3.4.1 3.4.3 4.0.2 4.0.3 4.1.1 4.1.2 4.2.1 4.2.2 4.2.3 4.3.0 4.3.1 4.3.2 5.0.0 5.0.1 5.0.2",
}
PROGRAMS = Path(__file__).parent.resolve() / "regressions"
BLAMING = ("regression", "failing-differently")


def write_matrix(directory: Path, **settings: object) -> Path:
    mpis = {
        mpi: {"versions": {version: {"installed": f"conda:{mpi}={version}"} for version in versions.split()}}
        for mpi, versions in RELEASES.items()
    }
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "matrix.yaml").write_text(json.dumps({"platforms": {"host": {}}, "mpi": mpis, **settings}))
    return directory


def ci_mpi(directory: Path, *words: str) -> Any:
    command = [sys.executable, "-m", "ci_mpi", *words, "--json"]
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def confirmed(directory: Path, mpi: str, pair: tuple[str, str], test: str) -> str | None:
    """The name of a program that shows the same regression with none of the suite's code."""
    for program in sorted(PROGRAMS.glob("*.c")):
        heading = re.match(r"/\* (\d+) ranks?; (.*) \*/", program.read_text())
        assert heading, program
        if not any(fnmatchcase(test.rpartition(" ")[2], glob) for glob in heading[2].split()):
            continue
        check = f"mpicc -o alone {shlex.quote(str(program))} && launch -n {heading[1]} ./alone"
        own = write_matrix(directory / program.stem, conformance=False, checks={"alone": check})
        cells = ci_mpi(own, "run", *(f"{mpi}@{version}" for version in pair))["cells"]
        failing = {cell["id"]: list(cell["failed_tests"]) for cell in cells}
        if [failing[f"host/{mpi}-{version}/nocuda"] for version in pair] == [[], ["alone"]]:
            return program.name
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--mpi", choices=list(RELEASES))
    parser.add_argument("--from", dest="first", metavar="VERSION")
    parser.add_argument("--to", dest="last", metavar="VERSION")
    parser.add_argument("--no-speed", action="store_true")
    parser.add_argument("-j", "--jobs", default="1")
    args = parser.parse_args()
    known = RELEASES[args.mpi].split() if args.mpi else []
    if any(version and version not in known for version in (args.first, args.last)):
        parser.error("--from and --to need --mpi, and one of its releases")
    directory = write_matrix(args.directory, **({"speed": "off"} if args.no_speed else {}))
    unconfirmed = 0
    for mpi in [args.mpi] if args.mpi else RELEASES:
        versions = RELEASES[mpi].split()
        versions = versions[
            versions.index(args.first or versions[0]) : versions.index(args.last or versions[-1]) + 1
        ]
        # Cells of one command count as built together, so no verdict has to build its two sides again.
        ci_mpi(directory, "run", "--clean", "-j", args.jobs, *(f"{mpi}@{version}" for version in versions))
        for old, new in pairwise(versions):
            report = ci_mpi(
                directory, "release", f"{mpi}@{new}", "--against", f"{mpi}@{old}", "-j", args.jobs
            )
            (directory / f"{mpi}-{new}.json").write_text(json.dumps(report))
            kinds = dict.fromkeys(change["kind"] for change in report["changes"])
            print(f"{mpi} {old} -> {new}: {report['verdict']}  {', '.join(kinds)}", flush=True)
            for change in (change for change in report["changes"] if change["kind"] in BLAMING):
                program = confirmed(directory, mpi, (old, new), change["test"] or "")
                unconfirmed += not program
                print(f"    {change['summary']}: {f'confirmed by {program}' if program else 'NOT CONFIRMED'}")
    return int(unconfirmed > 0)


if __name__ == "__main__":
    sys.exit(main())
