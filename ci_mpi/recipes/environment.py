"""The sh text that stands before a phase's command: its variables and environment.

The runner sets the variables that hold paths: WORK, PREFIX, CUDA, COMPILER, and those named here.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from ci_mpi import sh
from ci_mpi.matrix.cell import Cell, Package
from ci_mpi.recipes import compilers
from ci_mpi.recipes.recipe import Option, load
from ci_mpi.recipes.validation import cuda_version

# On one node only srun gets the job's variables: an mpirun that saw them would start its ranks through Slurm.
# A job's cores may be fewer than the ranks.
_SRUN = 'srun() (eval "$CI_MPI_SLURM"; command srun --overlap --overcommit --nodes=1 --export=ALL "$@")\n'
# On several nodes any launcher gets them. Told of one slot a node, it spreads even two ranks over two nodes.
_ACROSS = (
    'eval "$CI_MPI_SLURM"; unset SLURM_NTASKS_PER_NODE; '
    "export SLURM_TASKS_PER_NODE='1(x{nodes})' SLURM_OVERLAP=1 SLURM_OVERCOMMIT=1 SLURM_EXPORT_ENV=ALL; "
)


def variable(package: Package, suffix: str) -> str:
    """HWLOC_PREFIX, OSU_ARCHIVE, MPICH_PATCH1."""
    name = re.sub(r"\W", "_", package.name).upper()
    return f"{'_' if name[0].isdigit() else ''}{name}_{suffix}"


def source_names(package: Package) -> list[str]:
    """The variables of its archive and of each patch."""
    patches = (f"PATCH{number}" for number in range(1, len(package.patches) + 1))
    return [variable(package, suffix) for suffix in ("ARCHIVE", *patches)]


def options(package: Package, cell: Cell, *, any_compiler: bool = False) -> list[Option]:
    """With `any_compiler`, also those that would apply if a probe found their compiler."""
    version = cuda_version(cell.cuda)
    return [
        o
        for o in load(package.recipe).options
        if o.applies(package, cell, version, any_compiler=any_compiler)
    ]


def placeholders(cell: Cell) -> dict[str, str]:
    """What a matrix's flags and variables may refer to, since they are never read as sh."""
    names = {"{prefix}": "PREFIX", "{source}": "SRC", "{cuda}": "CUDA"}
    return names | {f"{{{used.name}}}": variable(used, "PREFIX") for used in cell.uses}


def passed_on(cell: Cell) -> set[str]:
    """The dependencies that the build is told to use. Others may be meant for another MPI of the matrix."""
    asked = " ".join([*cell.package.configure, *cell.package.env.values()])
    by_recipe = {option.uses for option in options(cell.package, cell)}
    return {used.name for used in cell.uses if used.name in by_recipe or f"{{{used.name}}}" in asked}


def exports(env: Mapping[str, str], known: Mapping[str, str]) -> str:
    """The matrix's variables. A value may extend its own variable, as in `PATH: /opt/bin:$PATH`."""
    return "".join(
        f"export {name}={sh.word(value, {f'${name}': name, f'${{{name}}}': name, **known})}\n"
        for name, value in env.items()
    )


def recipe_exports(tables: Iterable[Mapping[str, str]]) -> str:
    return "".join(f'export {name}="{value}"\n' for table in tables for name, value in table.items())


def required_flags(package: Package, cell: Cell) -> str:
    flags = (item for option in options(package, cell) for item in option.flags.items())
    return "".join(
        f'export {name}="${{{name}:+${name} }}{value}"\n' for name, value in flags if not package.installed
    )


def platform_lines(cell: Cell, setup: Sequence[str]) -> str:
    """What makes the platform, with the cell's compiler."""
    setup = [*setup, *compilers.setup(cell.compiler)]
    lines = "".join(
        f"{{ {line}\n}} || {{ echo 'ci-mpi: a set-up line failed'; exit 1; }}\n" for line in setup
    )
    return (
        f'{lines}set -e\nexport HOME="$WORK/home" TMPDIR="$WORK/tmp" LC_ALL=C\nmkdir -p "$HOME" "$TMPDIR"\n'
    ) + compilers.exports(cell)


def search_paths(prefix: str) -> str:
    """What a site's module file would set for the installation that this variable names."""
    return (
        sh.prepend("PATH", f"${prefix}/bin")
        + sh.prepend("LD_LIBRARY_PATH", f"${prefix}/lib:${prefix}/lib64")
        + sh.prepend("PKG_CONFIG_PATH", f"${prefix}/lib/pkgconfig:${prefix}/lib64/pkgconfig")
        + sh.prepend("CMAKE_PREFIX_PATH", f"${prefix}")
    )


def for_building(cell: Cell, setup: Sequence[str]) -> str:
    gpu = cell.platform.gpu
    text = platform_lines(cell, setup) + f'SRC="$WORK/src" BUILD="$WORK/build" GPU={"yes" if gpu else "no"}\n'
    # Recipes say `make`. MAKE picks another, and the runner may add arguments.
    text += 'make() { eval "command ${MAKE:-make} \\"\\$@\\" ${MAKE_ARGUMENTS-}"; }\n'
    if cell.cuda:
        text += 'export CUDA_HOME="$CUDA" CUDA_PATH="$CUDA"\n' + sh.prepend("PATH", "$CUDA/bin")
        text += sh.prepend("LIBRARY_PATH", "$CUDA/lib64/stubs") + sh.prepend("LD_LIBRARY_PATH", "$CUDA/lib64")
        if not gpu:  # Programs linked with the driver must still load.
            text += sh.prepend("LD_LIBRARY_PATH", "$WORK/stubs")
    text += "".join(search_paths(variable(used, "PREFIX")) for used in cell.uses)
    text += recipe_exports(option.env for option in options(cell.package, cell))
    text += exports(compilers.matrix_env(cell.package, cell.compiler), placeholders(cell))
    return text + required_flags(cell.package, cell) + compilers.sanitizing(cell.package)


def launcher(cell: Cell) -> str | None:
    own = load(cell.package.recipe).launcher
    chosen = [cell.launcher, *(option.launcher for option in reversed(options(cell.package, cell))), own]
    return own and next(filter(None, chosen))


def nodes(cell: Cell) -> int:
    """What launches nothing, as most dependencies, needs only one of its platform's nodes."""
    return cell.platform.nodes if launcher(cell) else 1


def launch_function(cell: Cell) -> str:
    command = launcher(cell) or ""
    if nodes(cell) > 1:
        command = _ACROSS.format(nodes=nodes(cell)) + command
    # In a downstream project PREFIX is that project's.
    return (_SRUN if command.startswith("srun") else "") + f'launch() (PREFIX=$MPI_HOME; {command} "$@")\n'


def for_running(cell: Cell) -> str:
    """What follows `for_building` once the package is installed."""
    text = search_paths("PREFIX") + recipe_exports(option.run_env for option in options(cell.package, cell))
    if launcher(cell):
        text += f'export MPI_HOME="$PREFIX" CI_MPI_NODES={nodes(cell)}\n{launch_function(cell)}'
    return text + compilers.sanitizing_runs(cell.package) + exports(cell.run_env, placeholders(cell))
