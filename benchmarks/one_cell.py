"""Times a lone Open MPI candidate, as a CUDA cell, beside `configure && make -j && make -j install`.

Usage: python benchmarks/one_cell.py DIRECTORY [--cuda PATH] [--source ADDRESS] [--only ci-mpi|hand]

The candidate is that of next_candidate.py, with a new declaration in a header that most files include.
ci-mpi builds the base first. The candidate is then built by hand in the same place, and the installed files
are compared. `--only hand` does that half later, in the same DIRECTORY. It takes 11 minutes on 16 cores.
"""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

from next_candidate import MPIS, PINNED, timed, write_sources
from workbench import contents

from ci_mpi.execution import cores
from ci_mpi.runtimes.host import KEPT

_HEADER = "opal/include/opal_config_bottom.h"
_PHASES = ("configure", "make", "install")


def row(who: str, phases: dict[str, float], seconds: float, used: float) -> None:
    times = [phases[name] for name in _PHASES]
    columns = (f"{figure:.0f}" for figure in (*times, sum(times), seconds))
    print(f"| {who}", *columns, f"{used / seconds:.1f} |", sep=" | ", flush=True)


def by_ci_mpi(root: Path, cuda: str, source: str, env: dict[str, str]) -> None:
    write_sources(root, "openmpi", [1], source, _HEADER)
    entry = {"source": "./openmpi-{version}.tar.gz", "configure": MPIS["openmpi"][2], "env": PINNED}
    matrix = {"platforms": ["host"], "cuda": [{"site": cuda}], "conformance": False}
    (root / "matrix.yaml").write_text(json.dumps(matrix | {"mpi": {"openmpi": entry | {"versions": [0, 1]}}}))
    for version, what in enumerate(["the base, from nothing", "the candidate"]):
        seconds, used, output = timed(f"{sys.executable} -m ci_mpi run --json openmpi@{version}", root, env)
        [cell] = json.loads(output)["cells"]
        phases = {phase["name"]: phase["seconds"] for phase in cell["phases"]}
        row(f"ci-mpi, {what}", phases, seconds, used)
        print(f"{cell['cuda_level']}; {cell['objects_reused']} objects reused; {phases}", file=sys.stderr)
    (root / "candidate.json").write_bytes(output)


def by_hand(root: Path, cuda: str, env: dict[str, str]) -> None:
    [cell] = json.loads((root / "candidate.json").read_text())["cells"]
    stamp = max(root.glob("cache/scratch*/installs/*/install.json"), key=os.path.getmtime)
    work = Path(json.loads(stamp.read_text())["directory"], "work")  # installed files hold its path
    shutil.rmtree(work, ignore_errors=True)
    # ci-mpi's builds don't see this shell's CC and its like, which Open MPI would write into its files.
    env = {name: value for name, value in env.items() if name in (*KEPT, "LC_ALL")} | PINNED
    env |= {"SRC": f"{work}/src", "PREFIX": f"{work}/prefix", "CUDA": os.path.realpath(cuda)}
    jobs = cores.available()
    commands = {
        "unpack": f"mkdir -p $SRC {work}/build && tar xf openmpi-1.tar.gz -C $SRC --strip-components=1",
        "configure": f"cd {work}/build && {cell['configure']}",
        "make": f"cd {work}/build && make -j{jobs}",
        "install": f"cd {work}/build && make -j{jobs} install",
    }
    took = {name: timed(command, root, env)[:2] for name, command in commands.items()}
    phases = {name: seconds for name, (seconds, _) in took.items()}
    row("by hand, the candidate", phases, *map(sum, zip(*took.values(), strict=True)))
    ours, theirs = contents(stamp.parent / "work/prefix"), contents(work / "prefix")
    differing = sorted({name for name, _ in ours.items() ^ theirs.items()})
    print(f"\n{len(differing)} of {len(theirs)} installed files differ.")
    if differing:
        sys.exit("\n".join(differing))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--cuda", default="/usr/local/cuda")
    parser.add_argument("--source", default="")
    parser.add_argument("--only", choices=["ci-mpi", "hand"])
    args = parser.parse_args()
    root = args.directory.resolve()
    env = os.environ | {"CI_MPI_CACHE": f"{root}/cache", "CI_MPI_SCRATCH": f"{root}/cache", "LC_ALL": "C"}
    print("| who | configure | make | install | all three | whole command | cores busy |")
    print("| --- " * 7 + "|")
    if args.only != "hand":
        root.mkdir()
        by_ci_mpi(root, args.cuda, args.source, env)
    if args.only != "ci-mpi":
        by_hand(root, args.cuda, env)


if __name__ == "__main__":
    main()
