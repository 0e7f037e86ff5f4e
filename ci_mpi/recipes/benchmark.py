"""The built-in benchmark, as steps. They are in no plan, since they run only beside a baseline."""

import re
import shlex
from collections.abc import Iterable, Sequence

from ci_mpi import sh
from ci_mpi.matrix.cell import Cell
from ci_mpi.recipes import environment
from ci_mpi.recipes.steps import RUN_SECONDS, Build, Suite, Test, program

SPEED = "speed"  # its phase and directory
_COMPILE = """echo '#include <mpi.h>' >header.c
"$PREFIX/bin/mpicc" -E header.c >header.i
set --
for name in Isend Irecv Waitall Barrier Bcast Reduce Allgather Alltoall; do
  if grep -q "MPI_$name *(" header.i; then set -- "$@" "-DHAVE_MPI_$name"; fi
done
"$PREFIX/bin/mpicc" "$@" -o speed speed.c
"""


def benchmark(cell: Cell, setup: Sequence[str]) -> Suite:
    prelude = environment.for_building(cell, setup) + environment.for_running(cell)
    prelude += f'mkdir -p "$WORK/{SPEED}"\ncd "$WORK/{SPEED}"\n'
    compiling = sh.here_document("speed.c", program("speed.c")) + _COMPILE
    launch = 'launch -n 2 "$PWD/speed" "$(./speed)" "$@"'
    return Suite(
        SPEED,
        (Test(phase=SPEED, prelude=prelude, command=launch, directory=SPEED),),
        (Build(phase=SPEED, prelude=prelude, command=compiling, seconds=RUN_SECONDS),),
    )


def left_out(output: str) -> list[str]:
    """The labels of the numbers that one launch had no time for."""
    return re.findall(r"^too late for (.+)$", output, re.M)


def only(labels: Iterable[str]) -> str:
    """sh text for just before the benchmark's command, so that it measures nothing else."""
    return shlex.join(["set", "--", *labels]) + "\n"
