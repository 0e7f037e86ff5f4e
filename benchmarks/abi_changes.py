"""Scores ci-mpi, abidiff and abi-compliance-checker on the seeded changes in tests/header_changes.py.

Usage: python benchmarks/abi_changes.py

It needs gfortran and Debian's abigail-tools and abi-compliance-checker. The target: each of ci-mpi's verdicts
is right. abidiff is scored on libraries with -g, which is its best case, and on the same as released.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from header_changes import CHANGES, is_right, judged

OTHERS = ("abidiff -g", "abidiff", "abi-compliance-checker", "the same, -strict")
CHECKER = ("abi-compliance-checker", "-l", "seed", "-symbols-list", "../1.0/public", "-quiet")


def status(directory: Path, *command: str) -> int:
    return subprocess.run(command, cwd=directory, capture_output=True).returncode


def prepare(directory: Path) -> None:
    for library, flags in (("released.so", []), ("debug.so", ["-g"])):
        link = ["cc", *flags, "-shared", "-fPIC", "-Wl,-soname,libseed.so.1", "-o", library, "lib.c"]
        subprocess.run(link, cwd=directory, check=True)
    parts = {"version": directory.name, "headers": directory / "lib.h", "libs": directory / "released.so"}
    (directory / "seed.xml").write_text(
        "".join(f"<{tag}>\n{text}\n</{tag}>\n" for tag, text in parts.items())
    )
    if status(directory, *CHECKER[:3], "-dump", "seed.xml", "-dump-path", "abi.dump"):
        sys.exit(f"abi-compliance-checker can't read {directory}")


def breaks(directory: Path) -> tuple[bool, ...]:
    """By each tool's exit status. Each is told which symbols are public, and to leave additions aside."""
    found = []
    for library in ("debug.so", "released.so"):
        options = ["--no-added-syms", "--suppressions", "../private"]
        options += ["--hd1", "../1.0", "--hd2", "."] if library == "debug.so" else []
        if (code := status(directory, "abidiff", *options, f"../1.0/{library}", library)) & 3:
            sys.exit(f"abidiff failed in {directory}")
        found.append(bool(code))
    for options in ([], ["-strict"]):  # which makes its warnings count
        code = status(directory, *CHECKER, *options, "-binary", "-old", "../1.0/abi.dump", "-new", "abi.dump")
        if code > 1:
            sys.exit(f"abi-compliance-checker failed in {directory}")
        found.append(bool(code))
    return tuple(found)


def main() -> int:
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        root = Path(name)
        comparisons = judged(root, CHANGES, os.environ | {"CI_MPI_CACHE": str(root / "cache")})
        directories = [root / f"1.{number}" for number in range(len(CHANGES) + 1)]
        list(pool.map(prepare, directories))
        listing = subprocess.check_output(["nm", "-Dj", root / "1.0/released.so"], text=True)
        (root / "1.0/public").write_text("".join(f"{s}\n" for s in listing.split() if s.startswith("MPI_")))
        (root / "private").write_text("[suppress_function]\nsymbol_name_regexp = ^helper\n")
        verdicts = list(pool.map(breaks, directories[1:]))
    rights = [
        (is_right(change, comparison), *(said == bool(change.breaks) for said in others))
        for change, comparison, others in zip(CHANGES, comparisons, verdicts, strict=True)
    ]
    print(f"| change | is | ci-mpi | {' | '.join(OTHERS)} |\n|{' --- |' * (3 + len(OTHERS))}")
    for change, row in zip(CHANGES, rights, strict=True):
        cells = ("right" if right else "missed" if change.breaks else "false alarm" for right in row)
        print(f"| {change.name} | {'a break' if change.breaks else 'harmless'} | {' | '.join(cells)} |")
    for title, is_break in (("breaks found", True), ("harmless changes passed", False)):
        rows = [row for change, row in zip(CHANGES, rights, strict=True) if bool(change.breaks) == is_break]
        totals = (str(sum(column)) for column in zip(*rows, strict=True))
        print(f"| {title} | of {len(rows)} | {' | '.join(totals)} |")
    return 0 if all(row[0] for row in rights) else 1


if __name__ == "__main__":
    sys.exit(main())
