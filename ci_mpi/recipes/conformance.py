"""The built-in conformance suite, as steps. docs/conformance.md describes it."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from ci_mpi import sh
from ci_mpi.matrix.cell import Cell
from ci_mpi.recipes import environment
from ci_mpi.recipes.conformance_source import source
from ci_mpi.recipes.recipe import Mode, Recipe
from ci_mpi.recipes.steps import CONFORMANCE, Build, Cases, Step, Suite, program
from ci_mpi.recipes.validation import TWO_NODES

PROGRAM = f"{CONFORMANCE}/conformance"  # the compiled C cases, in the workspace
_HOME = f'"$WORK/{CONFORMANCE}"'
_PART = 80_000  # characters of source in one script. Linux limits an argument of `sh -c` to 128 KiB
_ELSEWHERE = ("local", "pair", "collective")  # what a compiled program must also pass on a later library
_DEFAULT = (
    Mode(name="", ranks=2, cases=("header", *_ELSEWHERE)),
    Mode(name="", ranks=4, cases=("collective",)),
    Mode(name="", ranks=5, cases=("collective", "many")),
    Mode(name="", ranks=8, cases=("bcast", "ibcast", "alltoall", "ialltoall")),  # algorithms change at 8
    Mode(name="threads", ranks=2, cases=("threads",)),
)
_FORTRAN = ("mpif.h", "use-mpi", "use-mpi-f08")


def suite(cell: Cell, recipe: Recipe, prelude: str, agent: str) -> Suite:
    """`agent` is the sh text that lets the launcher reach a second node."""
    device = bool(cell.platform.gpu and cell.cuda)
    modes = [*_DEFAULT, *(o.conformance for o in environment.options(cell.package, cell) if o.conformance)]
    modes += [Mode(name="device-buffers", ranks=3, cases=("device",))] if device else []
    if any(check.name == TWO_NODES for check in cell.checks):
        modes.append(
            Mode(name=TWO_NODES, ranks=2, cases=("pair", "collective"), launch=recipe.two_nodes or "")
        )
    cases = {mode: _cases(mode.cases, device=device) for mode in modes}
    fortran = re.findall(r"case \('(\w+)'\)", _text("conformance.f90"))
    cases |= {
        Mode(name=name, ranks=3, cases=(), setup=f"conformance_fortran {name}"): fortran
        for name in _FORTRAN
        if name in recipe.bindings
    }
    tests = (
        Cases(
            phase=CONFORMANCE,
            prelude=prelude + (agent if mode.name == TWO_NODES else ""),
            command=f"set -f -- {mode.label} ${{ONLY:-{' '.join(names)}}}\n. {_HOME}/run",
            name=mode.label,
            two_nodes=mode.name == TWO_NODES,
            known_bugs=tuple(
                bug for bug in recipe.known_bugs if cell.platform.nodes > 1 or not bug.multi_node
            ),
        )
        for mode, names in cases.items()
    )
    return Suite(CONFORMANCE, tuple(tests), tuple(_building(cell, prelude, cases, device=device)))


def run_elsewhere(binary: str, ranks: int = 2, groups: tuple[str, ...] = _ELSEWHERE) -> str:
    """sh that runs a compiled PROGRAM, named by a sh word, with whatever MPI the prelude sets up.

    suites.conformance reads its output.
    """
    return f"{_text('run.sh')}conformance {binary} {ranks} {' '.join(_cases(groups))}\n"


def tests_elsewhere() -> list[str]:
    """The ids that `run_elsewhere`'s usual cases have as tests."""
    return [f"{CONFORMANCE}: {_DEFAULT[0].label}: {case}" for case in _cases(_ELSEWHERE)]


def repeat_command(cell_id: str, mode: str, case: str) -> str:
    return f"echo 'sh $WORK/{CONFORMANCE}/run {mode} {case}' | ci-mpi shell {cell_id}"


def _text(name: str) -> str:
    return program(f"{CONFORMANCE}/{name}")


@cache
def _cases(groups: tuple[str, ...], *, device: bool = False) -> list[str]:
    """`groups` may also name single cases."""
    return [name for name, own in source(device=device).cases.items() if name in groups or own & set(groups)]


@cache
def _writing(*, device: bool) -> list[str]:
    """The commands that write the C source."""
    parts = [""]
    for definition in source(device=device).definitions:
        if len(parts[-1]) + len(definition) > _PART:
            parts.append("")
        parts[-1] += definition
    commands = [sh.here_document(f"part{number:02}.c", part) for number, part in enumerate(parts)]
    return [f"rm -f part*.c\n{commands[0]}", *commands[1:]]


def _building(cell: Cell, prelude: str, modes: Collection[Mode], *, device: bool) -> Iterator[Step]:
    compiling = (
        sh.here_document("conformance.f90", _text("conformance.f90"))
        + sh.here_document("run", _runner(cell, modes))
        + f"{_text('build.sh')}conformance_build {'-ldl' if device else ''}"
    )
    for command in (*_writing(device=device), compiling):
        place = f"mkdir -p {_HOME}\ncd {_HOME}\n"
        yield Build(phase=CONFORMANCE, prelude=prelude + place, command=command, directory=CONFORMANCE)


def _runner(cell: Cell, modes: Collection[Mode]) -> str:
    """`run MODE CASE...`, which also works in `ci-mpi shell`."""
    choices = "".join(
        f"  {mode.label})\n    ranks={mode.ranks} {sh.assignments({'LAUNCH_OPTIONS': mode.launch})}"
        f"    {{ {mode.setup.strip()}\n    }} || conformance_unavailable ;;\n"
        for mode in modes
    )
    return (
        f"{environment.launch_function(cell)}{_text('run.sh')}cd {_HOME}\nprogram=$PWD/conformance\n"
        f'case $1 in\n{choices}  *) echo "There is no mode $1." >&2; exit 2 ;;\nesac\n'
        'shift\nconformance "$program" "$ranks" "$@"\n'
    )
