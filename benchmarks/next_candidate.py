"""Times the next candidate's build against hand-written scripts and ReFrame, on a quiet machine.

Usage: python benchmarks/next_candidate.py [--mpi mpich openmpi] [--seeds 1 2] [--only NAME...]

Each MPI is built in two cells, which share no object. A candidate changes 40 sources, 2 headers, the version
(rc1 to rc2) and every file's time. Those who keep nothing between builds build only the first candidate.
The files that ci-mpi installed for the last candidate are compared with a clean build's.
Needs apt (for the sources), ccache, and reframe on the PATH. It takes about 85 minutes on 2 cores.
"""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from threading import Event
from typing import Any

from workbench import append

from ci_mpi.execution import cores
from ci_mpi.inputs.cache import Cache
from ci_mpi.inputs.download import Downloader
from ci_mpi.inputs.sources import Fetcher
from ci_mpi.matrix.cell import Source

MPICH = (
    "--without-cuda --with-device=ch3:nemesis --disable-fortran --disable-cxx --disable-romio "
    "--enable-fast=none --disable-static --without-hwloc"
)
# The source, its version, configure's flags, and the directories in which candidates change files.
MPIS = {
    "openmpi": ("debian:bookworm/openmpi", "4.1.4", "--disable-mpi-fortran", ["ompi/mpi/c", "ompi/mca/coll"]),
    "mpich": ("debian:trixie/mpich", "4.2.1", MPICH, ["src/mpi/coll", "src/mpi/comm", "src/mpi/datatype"]),
}
PINNED = {"SOURCE_DATE_EPOCH": "1700000000", "USER": "builder", "HOSTNAME": "builder"}
CLEAN = "ci-mpi-clean"
CELL = """#!/bin/sh
# cell.sh VERSION JOBS CELL, where CELL is PLATFORM/MPI
set -e
here=$(dirname "$0") mpi=${3#*/}
mkdir -p "$here/trees/$3/src" "$here/trees/$3/build"; cd "$here/trees/$3"
tar xf "$here/$mpi-$1.tar.gz" -C src --strip-components=1; cd build
export CCACHE_DIR="$here/ccache/$3"
{ "$PWD/../src/configure" --prefix="$PWD/../prefix" $(cat "$here/$mpi.flags")
  make -j"$2"; make install; } >log 2>&1
"""
REFRAME = """import json
import os
import reframe
import reframe.utility.sanity as sanity

@reframe.simple_test
class Build(reframe.RunOnlyRegressionTest):
    cell = parameter(os.environ["CELLS"].split())
    valid_systems = valid_prog_environs = ["*"]
    executable = os.environ["CELL_SCRIPT"]

    @run_before("run")
    def arguments(self):
        self.executable_opts = [os.environ["VERSION"], os.environ["JOBS"], self.cell, "&& echo built"]

    @sanity_function
    def built(self):
        return sanity.assert_found("built", self.stdout)
"""


def write_sources(root: Path, mpi: str, seeds: list[int], source: str = "", header: str = "") -> None:
    """The base as version 0, and a candidate for each seed, each made from the one before.

    `header` is one more that gets a declaration in each candidate.
    """
    location, version, flags, directories = MPIS[mpi]
    (root / f"{mpi}.flags").write_text(flags)
    tree = root / mpi
    tree.mkdir()
    base = Fetcher(Cache.default(), Downloader(Event())).fetch([Source(source or location)]).archive
    subprocess.run(["tar", "xf", base, "-C", tree], check=True)
    times = {path: int(path.lstat().st_mtime) for path in tree.rglob("*")}
    named = {path: path.read_bytes() for path in (tree / "configure", tree / "VERSION") if path in times}
    for number, seed in enumerate([0, *seeds], 1):
        if seed:
            change(tree, directories, seed)
        if seed and header:
            append(tree / header, f"extern int declared_{seed};\n")
        for path, text in named.items():
            text = text.replace(version.encode(), f"{version}rc{number}".encode())
            path.write_bytes(text.replace(b"\ngreek=\n", b"\ngreek=rc%d\n" % number))
        for path, mtime in times.items():
            os.utime(path, (mtime + number * 86400,) * 2, follow_symlinks=False)
        subprocess.run(["tar", "czf", f"{mpi}-{seed}.tar.gz", mpi], cwd=root, check=True)
    shutil.rmtree(tree)


def change(tree: Path, directories: list[str], seed: int) -> None:
    """Every changed file gets a line at the top. The sources get code, and one header a declaration."""
    chance = random.Random(seed)
    sources, headers = (
        chance.sample(sorted(path for name in directories for path in (tree / name).rglob(glob)), count)
        for glob, count in (("*.c", 40), ("*.h", 2))
    )
    for number, path in enumerate(sources + headers):
        name, code = f"fix_{seed}_{number}", ""
        if path in sources:
            code = f"\nstatic const int {name} __attribute__((used)) = 1;\n"
        elif path == headers[0]:
            code = f"\nextern int {name};\n"
        path.write_bytes(b"/* fixed */\n" + path.read_bytes() + code.encode())


def write_matrix(root: Path, mpis: list[str]) -> None:
    entries = {
        mpi: {
            "source": f"./{mpi}-{{version}}.tar.gz",
            "configure": MPIS[mpi][2],
            "env": PINNED,
            "versions": [0],
        }
        for mpi in mpis
    }
    sums = f'find "$PREFIX" -type f -exec cksum {{}} + >"$(mktemp {root}/installed/XXXXXX)"'
    matrix = {"platforms": ["a", "b"], "mpi": entries, "checks": {"sums": sums}}
    (root / "matrix.yaml").write_text(json.dumps(matrix))


def runs(mpis: list[str], seeds: list[int]) -> list[tuple[str, str, int]]:
    """Who builds, with what command, and which version."""
    xargs = "printf '%s\\n' $CELLS | xargs -n1 -P$JOBS $CELL_SCRIPT $VERSION $JOBS"
    ccache = f"export CC='ccache gcc' CXX='ccache g++'; {xargs}"
    ours = f"{sys.executable} -m ci_mpi run --json {' '.join(f'{mpi}@$VERSION' for mpi in mpis)}"
    return [
        *(("ci-mpi", ours, version) for version in (0, *seeds)),
        (CLEAN, f"{ours} --clean", seeds[-1]),
        ("xargs", xargs, seeds[0]),
        ("loop", "for cell in $CELLS; do $CELL_SCRIPT $VERSION $JOBS $cell || exit; done", seeds[0]),
        ("reframe", "reframe -c checks.py -r --prefix reframe --report-file reframe/report.json", seeds[0]),
        *(("xargs-ccache", ccache, version) for version in (0, *seeds)),
    ]


def timed(command: str, root: Path, env: dict[str, str]) -> tuple[float, float, bytes]:
    """Wall seconds, processor seconds and output. What earlier runs left is cleared first."""
    for name in ("trees", "installed"):
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
    os.sync()
    began, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, shell=True, cwd=root, env=env, capture_output=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{(done.stdout + done.stderr).decode()[-3000:]}")
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return time.perf_counter() - began, used, done.stdout


def print_phases(cells: list[dict[str, Any]]) -> None:
    for cell in cells:
        phases = ", ".join(f"{phase['name']} {phase['seconds']:.0f}" for phase in cell["phases"])
        print(f"{cell['id']}: {cell['objects_reused']} objects reused; {phases}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mpi", nargs="+", choices=list(MPIS), default=list(MPIS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--only", nargs="+")
    args, jobs = parser.parse_args(), cores.available()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for mpi in args.mpi:
            write_sources(root, mpi, args.seeds)
        write_matrix(root, args.mpi)
        (root / "checks.py").write_text(REFRAME)
        (root / "cell.sh").write_text(CELL)
        (root / "cell.sh").chmod(0o755)
        env = os.environ | {"JOBS": str(jobs), "CELL_SCRIPT": str(root / "cell.sh"), "LC_ALL": "C"}
        env |= {
            "CELLS": " ".join(f"{p}/{mpi}" for mpi in args.mpi for p in "ab"),
            "CI_MPI_CACHE": scratch + "/cache",
        }
        installed: dict[str, set[str]] = {}
        print("| who | builds | seconds | cores busy |\n| --- | --- | --- | --- |")
        for name, command, version in runs(args.mpi, args.seeds):
            if name not in (args.only or [name]):
                continue
            seconds, used, output = timed(command, root, env | {"VERSION": str(version)})
            what = f"candidate {version}" if version else "the base, from nothing"
            print(f"| {name} | {what} | {seconds:.0f} | {used / seconds / jobs:.0%} |", flush=True)
            if name in ("ci-mpi", CLEAN):
                print_phases(json.loads(output)["cells"])
                installed[name] = {
                    line for f in root.glob("installed/*") for line in f.read_text().splitlines()
                }
            if name == CLEAN and "ci-mpi" in installed:
                differing = {line.split()[-1] for line in installed["ci-mpi"] ^ installed[CLEAN]}
                print(
                    f"{len(differing)} of {len(installed[CLEAN])} installed files differ",
                    *differing,
                    file=sys.stderr,
                )


if __name__ == "__main__":
    main()
