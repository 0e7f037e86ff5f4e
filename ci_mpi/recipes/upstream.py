"""The step that runs an upstream suite's tests, once it is built like any downstream project."""

import math

from ci_mpi import sh
from ci_mpi.matrix.cell import Cell, Downstream, Selection
from ci_mpi.recipes import environment
from ci_mpi.recipes.recipe import load
from ci_mpi.recipes.steps import ParallelTest, program

_SECONDS = {"quick": 120, "full": 900}  # for one test


def test_step(project: Downstream, chosen: Selection, cell: Cell, prelude: str, build: str) -> ParallelTest:
    recipe = load(project.package.recipe)
    globs = {
        "quick": recipe.quick or ["*"],
        "slow": recipe.slow,
        "only": chosen.only or ["*"],
        "except": chosen.excluded,
    }
    # Each test is a process of its own, so it gets the functions from a file and the variables by export.
    one = environment.launch_function(cell) + (recipe.functions or "") + "\n" + program("suite-test.sh")
    seconds = math.ceil(chosen.timeout or _SECONDS[chosen.set])
    lines = [
        'cd "$BUILD"\nmkdir -p tests\n',
        f"export WORK SRC BUILD PREFIX MPI_PREFIX CUDA GPU SET={chosen.set} TEST_SECONDS={seconds}\n",
        *(sh.here_document(f"tests/{name}", "\n".join(patterns)) for name, patterns in globs.items()),
        sh.here_document("tests/one.sh", one),
        f"listed() {{\n{recipe.tests}\n}}\n",
    ]
    return ParallelTest(
        phase=project.package.name,
        prelude=prelude + "".join(lines),
        command=program("suite.sh"),
        directory=build,
    )
