"""Checking cells against their recipes before anything runs, and skipping unsupported ones."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from ci_mpi.errors import suggestion
from ci_mpi.matrix import versions
from ci_mpi.matrix.cell import Cell, Cuda, Downstream, Package
from ci_mpi.matrix.document import idle
from ci_mpi.recipes import compilers
from ci_mpi.recipes.dependencies import dependency_cell
from ci_mpi.recipes.recipe import load
from ci_mpi.recipes.steps import SOUNDNESS

DEVICE_BUFFERS, TWO_NODES = "device-buffers", "two-nodes"
# How host_config.h states a limit, and how far that number is beyond the newest version that it takes.
_NVCC_LIMITS = {"gcc": (rb"#if __GNUC__ > (\d+)", 0), "clang": (rb"#if \(__clang_major__ >= (\d+)\)", 1)}
PHASES = ("fetch", "prepare", "autogen", "configure", "make", "install", "verify", "smoke", "conformance")


def vetted(cells: Iterable[Cell], *, force: bool = False) -> list[Cell]:
    """Raise for a cell that can't be planned, and mark those that upstream rules out as skipped."""
    result = []
    for cell in cells:
        _check(cell)
        if force:
            cell = replace(cell, force=True)
        elif not (cell.skip or cell.force) and (reason := _ruled_out(cell)):
            cell = replace(cell, skip=f"{reason} (--force builds it)")
        result.append(cell)
    return result


def _check(cell: Cell) -> None:
    for package in (cell.package, *cell.uses, *(project.package for project in cell.downstream)):
        if not package.installed:
            load(package.recipe).sources(package)
        _check_keys(package)
    _check_checks(cell)
    for project in cell.downstream:
        _check_project(project)
    for used in cell.uses:
        if not used.installed and (used.own_cell.checks or used.own_cell.uses):
            _check_checks(dependency_cell(cell, used))


def _check_keys(package: Package) -> None:
    """A package's own keys must mean something to its recipe. A platform's or variant's may be for others."""
    for key in ("launcher", "autogen", "configure", "conformance"):
        if key not in package.written:
            continue
        recipe, step = load(package.recipe), "launcher" if key == "conformance" else key
        reads_flags = key == "configure" and any(option.flag or option.no_flag for option in recipe.options)
        if not (getattr(recipe, step) or reads_flags):
            raise package.error(key, idle(key, f"the recipe of {package.name} has no '{step}'"))


def _check_project(project: Downstream) -> None:
    package, recipe = project.package, load(project.package.recipe)
    if project.tests and not recipe.tests:
        raise package.error("recipe", f"the recipe of {package.name} has no 'tests', so it is no suite")
    optional = [run.name for run in recipe.runs if run.optional and run.name]
    for name in project.checks:
        if name not in optional:
            raise package.error(
                "checks", f"{package.name} has no check '{name}'. {suggestion(name, optional)}"
            )


def _check_checks(cell: Cell) -> None:
    package, recipe = cell.package, load(cell.package.recipe)
    defined = [*recipe.checks, *([DEVICE_BUFFERS, TWO_NODES] if recipe.launcher else [])]
    defined += [name for name, check in recipe.packaging.items() if recipe.launcher or not check.needs_mpi]
    names = [check.name for check in cell.checks] + [project.package.name for project in cell.downstream]
    for name in names:
        if name in (*PHASES, SOUNDNESS) or names.count(name) > 1:
            problem = f"in {cell.id}, '{name}' already names a phase. Give the check another name."
            raise package.error(f"checks.{name}", problem)
    for check in (check for check in cell.checks if not check.run):
        key = f"checks.{check.name}"
        if check.name not in defined:
            advice = f"{suggestion(check.name, defined)} Or give it a command with 'run'."
            raise package.error(key, f"{package.name} has no check '{check.name}'. {advice}")
        if check.junit and check.name not in recipe.checks:
            raise package.error(key, idle("junit", f"the check '{check.name}' writes no JUnit file"))


def _ruled_out(cell: Cell) -> str | None:
    if cell.cuda and cell.platform.arch in ("i386", "arm", "armhf", "armel"):
        return "there is no 32-bit CUDA"
    if reason := compilers.ruled_out(cell):
        return reason
    # The rules need a version number, which a name such as `main` or `patched` lacks.
    if cell.package.installed or not versions.release_of(cell.package.version):
        return None
    version = cuda_version(cell.cuda)
    options = load(cell.package.recipe).options
    return next((o.skip for o in options if o.skip and o.applies(cell.package, cell, version)), None)


@cache
def cuda_version(cuda: Cuda | None) -> str | None:
    if not cuda or not cuda.path:
        return cuda.name if cuda else None
    number = _find(Path(cuda.path, "include/cuda.h"), rb"#define CUDA_VERSION +(\d+)")
    return f"{number // 1000}.{number % 1000 // 10}" if number else None


def too_new_for_nvcc(cell: Cell, toolkit: Path, compiler: str) -> str | None:
    """Why nvcc would refuse this compiler, by the toolkit's own header. `compiler` is like `gcc 14`."""
    packages = [cell.package, *(project.package for project in cell.downstream)]
    building = [p for p in packages if load(p.recipe).needs_nvcc and not p.installed]
    if all(any(name.startswith("NVCC") for name in cell.package.env | p.env) for p in building):
        return None
    family, _, number = compiler.partition(" ")
    pattern, beyond = _NVCC_LIMITS.get(family, (b"", 0))
    limit = _find(toolkit / "include/crt/host_config.h", pattern) if pattern else None
    if limit and int(number) > limit - beyond:
        has = f"{cell.axes.toolchain} has {compiler}"
        return f"this CUDA's nvcc takes {family} up to {limit - beyond}, and {has} (--force builds it)"
    return None


def _find(header: Path, pattern: bytes) -> int | None:
    found = re.search(pattern, header.read_bytes()) if header.is_file() else None
    return int(found[1]) if found else None
