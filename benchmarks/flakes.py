"""Counts the verdicts of `ci-mpi release` when 30% of the tiny MPI's launches crash at random.

Usage: python benchmarks/flakes.py [TRIALS]

The targets: with the flake in the candidate alone, go at most 5 times in 100; with it on both sides, no-go at
most 5 times in 100.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT = Path(__file__).parent.parent / "tests/projects/tinympi"
MATRIX = "mpi: {tiny: {recipe: ./recipe.yaml, source: './tiny-{version}.tar.gz', versions: [1.0.0]}}\n"
# 19,661 of the 65,536 values of two bytes are 30%.
FLAKE = "if [ $(od -An -N2 -tu2 /dev/urandom) -lt 19661 ]; then echo 'Segmentation fault'; exit 139; fi\n"
VERDICTS = ("go", "no-go", "incomplete")
CASES = (("the candidate alone", {"1.0.1"}, "go"), ("both sides", {"1.0.0", "1.0.1"}, "no-go"))


def trial(flaky: set[str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        shutil.copy(PROJECT / "recipe.yaml", root)
        (root / "matrix.yaml").write_text(MATRIX + "speed: off\n")
        for version in ("1.0.0", "1.0.1"):
            tree = shutil.copytree(PROJECT, root / f"tiny-{version}")
            if version in flaky:
                first, *rest = (tree / "mpiexec").read_text().splitlines(keepends=True)
                (tree / "mpiexec").write_text("".join([first, FLAKE, *rest]))
            shutil.make_archive(str(tree), "gztar", root, tree.name)
        done = subprocess.run(
            [sys.executable, "-m", "ci_mpi", "release", "tiny@1.0.1", "--against", "tiny@1.0.0", "--json"],
            cwd=root,
            env=os.environ | {"CI_MPI_CACHE": str(root / "cache")},
            capture_output=True,
            text=True,
        )
        if not done.stdout:
            sys.exit(f"ci-mpi gave no report:\n{done.stderr}")
        return str(json.loads(done.stdout)["verdict"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Count the verdicts on a random 30% flake.")
    parser.add_argument("trials", nargs="?", type=int, default=100)
    trials = parser.parse_args().trials
    print(f"| a flake in | {' | '.join(VERDICTS)} | target |\n| --- | --- | --- | --- | --- |")
    with ThreadPoolExecutor(2) as pool:
        for where, flaky, wrong in CASES:
            counts = Counter(pool.map(trial, [flaky] * trials))
            figures = " | ".join(str(counts[verdict]) for verdict in VERDICTS)
            met = "met" if counts[wrong] * 100 <= 5 * trials else "missed"
            print(f"| {where} | {figures} | {wrong} in at most 5%: {met} |", flush=True)


if __name__ == "__main__":
    main()
