"""Times `ci-mpi bisect` beside `git bisect run`, on a history that is made from a real MPICH tarball.

Usage: python benchmarks/bisection.py [--source ADDRESS] [--commits N] [--fault FAULT] [--alone]

It takes over an hour on 2 cores.
"""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from workbench import Workbench, append

from ci_mpi.results.record import time_of
from ci_mpi.results.store import Store

_GIT = "git -C src -c user.name=Benchmark -c user.email=benchmark@example.org"
_SUM = "src/mpi/coll/op/opsum.c"
FAULTS = {
    "a build failure": lambda text: f"{text}\nint planted = undeclared_by_the_culprit;\n",
    "a wrong result": lambda text: text.replace("((a)+(b))", "((a)-(b))"),
}
_PROGRAM = """#include <mpi.h>
int main(void) {
    int one = 1, sum;
    MPI_Init(0, 0);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    return sum != 3;
}
"""


def history(bench: Workbench, fault: str, commits: int) -> str:
    """Some commits change a header or the build system, and some don't build. Returns the culprit."""
    rng, culprit = random.Random(16), ""
    files = sorted((bench.source / bench.mpi.sources).glob("*.c"))
    broken = bench.source / "src/mpi/coll/op/opmax.c"
    sound, planted = broken.read_text(), commits * 5 // 8
    bench.sh(f"{_GIT} init -q && {_GIT} add -Af && {_GIT} commit -qm start && {_GIT} tag good")
    for number in range(1, commits + 1):
        is_broken = rng.random() < 0.05 and number not in (planted - 1, planted, commits)
        broken.write_text(sound + '#include "absent.h"\n' * is_broken)
        if (kind := rng.random()) < 0.02:
            append(bench.source / "configure", f"# commit {number}\n")
        elif kind < 0.1:
            append(bench.source / bench.mpi.header, f"#define COMMIT_{number} 1\n")
        else:
            append(rng.choice(files), f"static int commit_{number};\n")
        if number == planted:
            text = (bench.source / _SUM).read_text()
            assert FAULTS[fault](text) != text
            (bench.source / _SUM).write_text(FAULTS[fault](text))
        made = bench.sh(f"{_GIT} commit -qam 'commit {number}' && {_GIT} rev-parse HEAD").out.strip()
        culprit = made if number == planted else culprit
    return culprit


def by_hand(bench: Workbench, *, clean: bool) -> tuple[float, str]:
    # With a checkout's own times, make would run automake again.
    same_times = "find clone -name .git -prune -o -type f -exec touch -r sum.c {} +"
    (bench.root / "sum.c").write_text(_PROGRAM)
    (bench.root / "step.sh").write_text(
        f"cd ..\n{'' if clean else '[ -d hand ] || '}{{ {same_times}; {bench.configure('../clone')}; }}\n"
        f"{{ {bench.make}; }} >make.log 2>&1 || {{ grep -q undeclared_by make.log && exit 1; exit 125; }}\n"
        "hand/prefix/bin/mpicc -o sum sum.c || exit 125\nhand/prefix/bin/mpiexec -n 3 ./sum || exit 1\n"
    )
    bench.sh("rm -rf clone hand && git clone -q src clone")
    timed = bench.sh("cd clone && git bisect start HEAD good && git bisect run sh ../step.sh")
    return timed.wall, bench.sh("git -C clone rev-parse refs/bisect/bad").out.strip()


def by_ci_mpi(bench: Workbench) -> tuple[float, float, str]:
    timed = bench.sh(f"ci-mpi bisect {bench.cell} --good good --bad HEAD --json")
    answer = json.loads(timed.out)
    records = [record for h in Store(Path(answer["results"])).histories() for record in h.records]
    for record in sorted(records, key=lambda record: record.run):
        phases = ", ".join(f"{phase.name} {phase.seconds:.0f}" for phase in record.phases)
        print(f"{record.run[9:15]} {record.id}: {record.objects_reused} reused; {phases}", file=sys.stderr)
    last_step = min(record.run for record in records if record.id == answer["trials"][-1]["id"])
    searching = time_of(last_step) - time_of(min(record.built for record in records))
    return timed.wall, searching.total_seconds(), answer["first_bad"]


def rows(bench: Workbench, *, alone: bool) -> Iterator[tuple[str, float, str]]:
    whole, searching, named = by_ci_mpi(bench)
    yield "`ci-mpi bisect`", whole, named
    yield "the same, before its confirmation", searching, named
    if not alone:
        yield "`git bisect run`, clean builds", *by_hand(bench, clean=True)
        yield "`git bisect run`, only make", *by_hand(bench, clean=False)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--source")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--fault", choices=list(FAULTS))
    parser.add_argument("--alone", action="store_true", help="leave out `git bisect run`")
    args = parser.parse_args()
    print("| fault | way | seconds | right commit |\n| --- | --- | --- | --- |")
    for fault in [args.fault] if args.fault else FAULTS:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Workbench(Path(scratch), "mpich", args.source)
            culprit = history(bench, fault, args.commits)
            for way, seconds, commit in rows(bench, alone=args.alone):
                is_right = "yes" if commit == culprit else "no"
                print(f"| {fault} | {way} | {seconds:.0f} | {is_right} |", flush=True)


if __name__ == "__main__":
    main()
