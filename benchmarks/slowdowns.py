"""Counts how often `ci-mpi release` says `slower` on real MPIs: with a seeded slowdown, and with none.

Usage: python benchmarks/slowdowns.py [--trials N] [--mpi NAME] [seeded] [itself] [busy]

Both sides are the same package of conda-forge's under a PMPI layer. In a seeded trial the candidate's layer
makes one operation take 50% longer, a different one from trial to trial. The targets: that is found in 19 of
20 trials, and a build is never slower than itself, also beside a busy process.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

MPIS = {"mpich": "4.2.3", "openmpi": "5.0.7"}
CASES = {"seeded": "one operation 50% slower", "itself": "itself", "busy": "itself, beside a busy process"}
SEEDS = ("allreduce", "alltoall", "allgather", "bcast", "reduce")
# A slowed call spins afterwards, for half as long as it took. Handles fit a long in both MPIs.
LAYER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
typedef long L;
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}
static int is_slowed(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, ROOT "/slowed/%s/%s", getenv("SIDE"), name);
    return !access(path, F_OK);
}
#define LAYER(name) int MPI_##name(L a, L b, L c, L d, L e, L f, L g) { \
    static int (*real)(L, L, L, L, L, L, L), slowed; \
    if (!real) real = dlsym(RTLD_DEFAULT, "PMPI_" #name), slowed = is_slowed(#name); \
    double before = now(); \
    int status = real(a, b, c, d, e, f, g); \
    double after = now(), until = after + (after - before) / 2; \
    while (slowed && now() < until) continue; \
    return status; }
LAYER(Allreduce) LAYER(Alltoall) LAYER(Allgather) LAYER(Bcast) LAYER(Reduce)
"""


def prepare(root: Path, mpi: str) -> None:
    """What the layer slows is no setting of the cell's, so that its smoke tests run only once."""
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", f'-DROOT="{root}"', "-o", root / "layer.so", "-xc", "-", "-ldl"],
        input=LAYER.encode(),
        check=True,
    )
    versions = {
        MPIS[mpi] + suffix: {
            "installed": f"conda:{mpi}={MPIS[mpi]}",
            "run_env": {"LD_PRELOAD": str(root / "layer.so"), "SIDE": side},
        }
        for suffix, side in (("", "old"), (".1", "new"))
    }
    (root / "matrix.yaml").write_text(
        json.dumps({"conformance": False, "mpi": {mpi: {"versions": versions}}})
    )


def trial(root: Path, mpi: str, slowed: str) -> dict[str, Any]:
    for folder in ("ci-mpi-results/speed", "slowed"):
        shutil.rmtree(root / folder, ignore_errors=True)
    (root / "slowed/new" / slowed).mkdir(parents=True)
    words = ["release", f"{mpi}@{MPIS[mpi]}.1", "--against", MPIS[mpi], "--json"]
    done = subprocess.run([sys.executable, "-m", "ci_mpi", *words], cwd=root, capture_output=True, text=True)
    report = json.loads(done.stdout or "{}")
    if not (report.get("speed") and report["speed"][0]["numbers"]):
        sys.exit(f"nothing was measured:\n{done.stdout}\n{done.stderr}")
    return dict(report["speed"][0])


@contextmanager
def beside(case: str) -> Iterator[None]:
    busy = subprocess.Popen([sys.executable, "-c", "while True: pass"]) if case == "busy" else None
    try:
        yield
    finally:
        if busy:
            busy.kill()
            busy.wait()


def row(root: Path, mpi: str, case: str, trials: int) -> str:
    counts, seconds, ratios = Counter[str](), [], []
    for number in range(trials):
        slowed = SEEDS[number % len(SEEDS)] if case == "seeded" else ""
        with beside(case):
            speed = trial(root, mpi, slowed.title())
        own = [one for one in speed["numbers"] if slowed in ("", one["name"])]
        states = {one["state"] for one in own} or {"noisy"}
        state = next(state for state in ("slower", "suspect", "noisy", "no-slower") if state in states)
        counts[state] += 1
        seconds.append(speed["seconds"])
        ratios += [one["ratio"] for one in own]
        told = [
            f"{one['label']} {one['state']} {one['ratio']}" for one in own if slowed or one["ratio"] >= 1.25
        ]
        print(mpi, case, state, f"{speed['seconds']} s", *told, sep="; ", file=sys.stderr)
    figures = [trials, *(counts[state] for state in ("slower", "suspect", "noisy", "no-slower"))]
    cells = [
        mpi,
        CASES[case],
        *figures,
        f"{median(ratios or [0]):.2f}",
        f"{median(seconds):.1f}",
        f"{max(seconds):.1f}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Count the verdicts on speed, on real MPIs.")
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; all by default")
    parser.add_argument("--trials", type=int, default=10, help="of each case on each MPI")
    parser.add_argument("--mpi", choices=MPIS)
    parser.add_argument("--directory", type=Path, help="to work in and keep, which spares the smoke tests")
    args = parser.parse_args()
    print("| MPI | against | trials | slower | suspect | noisy | no-slower | ratio | median s | longest s |")
    print("| --- " * 10 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for mpi in [args.mpi] if args.mpi else MPIS:
            (root := (args.directory or Path(scratch)).absolute() / mpi).mkdir(parents=True, exist_ok=True)
            prepare(root, mpi)
            for case in args.cases or CASES:
                print(row(root, mpi, case, args.trials), flush=True)


if __name__ == "__main__":
    main()
