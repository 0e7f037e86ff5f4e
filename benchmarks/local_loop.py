"""Times an edit's result beside `make && make install`, and checks the install after many edits.

Usage: python benchmarks/local_loop.py [mpich|openmpi] [--source ADDRESS] [--edits N] [--directory KEPT]

The cell has no smoke or conformance test, so all that it takes beyond make and install is ci-mpi's own time.
That includes verify, the ABI probe and the soundness checks. A kept directory is built only once.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

from workbench import MPIS, Workbench, append, contents


def compare_times(bench: Workbench) -> None:
    if not (bench.root / "hand").exists():
        bench.sh(bench.configure("../src"))
    edited = min((bench.source / bench.mpi.sources).glob("*.c"))
    commands = {
        "`make && make install`": bench.make,
        "`ci-mpi run`": "ci-mpi run --json",
        "`nox -s`": f"nox -s {bench.cell} -- --json",
    }
    bench.sh(f"ci-mpi run && {bench.make}")
    rows: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for name, command in [*commands.items()] * 5:
        append(edited, f"int edit_{edited.stat().st_size};\n")
        timed = bench.sh(command)
        if command != bench.make and not json.loads(timed.out)["cells"][0]["incremental"]:
            sys.exit(f"{command} built everything again")
        rows[name].append((timed.wall, timed.cpu))
    print("| median of 5 | seconds | processor seconds |\n| --- | --- | --- |")
    for name, times in rows.items():
        medians = (f"{statistics.median(column):.1f} |" for column in zip(*times, strict=True))
        print(f"| {name} |", *medians, flush=True)


def edit(bench: Workbench, rng: random.Random, number: int) -> None:
    directory = bench.source / bench.mpi.sources
    path = rng.choice(sorted(directory.glob("*.c")))
    kinds = ["code", "old time", "same time", "header", "add", "delete", "build system"]
    [kind] = rng.choices(kinds, [8, 4, 4, 3, 3, 1, 1])
    if kind == "header":
        append(bench.source / bench.mpi.header, f"#define EDIT_{number} 1\n")
    elif kind == "build system":
        append(bench.source / "configure", f"# edit {number}\n")
    elif kind == "delete" and (added := sorted(directory.glob("edit_*.h"))):
        added[0].unlink()
    elif kind in ("add", "delete"):
        (directory / f"edit_{number}.h").write_text(f"int added_{number};\n")
    else:
        before = path.stat().st_mtime
        append(path, f"int seeded_{number} = {number};\n")
        if kind != "code":
            os.utime(path, (before, before if kind == "same time" else 1e9))


def installed(bench: Workbench) -> dict[str, str]:
    [prefix] = bench.root.glob("cache/scratch*/installs/*/work/prefix")
    return contents(prefix)


def compare_installs(bench: Workbench, edits: int) -> None:
    rng, incremental = random.Random(16), 0
    for number in range(edits):
        edit(bench, rng, number)
        incremental += json.loads(bench.sh("ci-mpi run --json").out)["cells"][0]["incremental"]
    after = installed(bench)
    # Paths are written into the files, and --rebuild builds in the same place.
    # With two jobs, it also keeps upstream's order.
    rebuild = "rm -rf cache/objects && ci-mpi run --rebuild --jobs 2 --json"
    cell = json.loads(bench.sh(rebuild).out)["cells"][0]
    differing = sorted({name for name, _ in after.items() ^ installed(bench).items()})
    print(
        f"\n{incremental} of {edits} builds were incremental. {len(differing)} of {len(after)} files differ."
    )
    if differing or not cell["clean"]:
        sys.exit("\n".join(differing) or "the last build was not clean")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("mpi", nargs="?", choices=list(MPIS), default="mpich")
    parser.add_argument("--source")
    parser.add_argument("--edits", type=int, default=50)
    parser.add_argument("--directory", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Workbench(Path(args.directory or scratch).resolve(), args.mpi, args.source, tests=False)
        compare_times(bench)
        if args.edits:
            compare_installs(bench, args.edits)


if __name__ == "__main__":
    main()
