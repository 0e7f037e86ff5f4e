"""The cells that build a cell's dependencies."""

from ci_mpi.matrix.cell import DEFAULT_VARIANT, Cell, Package
from ci_mpi.recipes.recipe import load


def dependency_cell(cell: Cell, package: Package) -> Cell:
    """It holds only what bears on the dependency's build, so that one build suits many cells."""
    uses, own = _needed(cell, package, ()), package.own_cell
    below = "+".join(f"{used.name}-{used.version}" for used in uses)
    return Cell(
        platform=cell.platform,
        package=package,
        cuda=cell.cuda if load(package.recipe).takes_cuda else None,
        variant=below or DEFAULT_VARIANT,
        uses=uses,
        run_env=own.run_env,
        launcher=own.launcher,
        conformance=own.conformance and cell.conformance,
        timeout=own.timeout or cell.timeout,
        checks=own.checks,
        force=cell.force,
        is_dependency=True,
        compiler=cell.compiler,
    )


def _needed(cell: Cell, package: Package, above: tuple[str, ...]) -> tuple[Package, ...]:
    if package.name in above:
        raise package.error("with", f"a circle of dependencies: {' -> '.join((*above, package.name))}")
    direct = {option.uses for option in load(package.recipe).options} | set(package.own_cell.uses)
    found = {used.name: used for used in cell.uses if used.name in direct}
    for used in list(found.values()):
        found |= {deeper.name: deeper for deeper in _needed(cell, used, (*above, package.name))}
    return tuple(found[name] for name in sorted(found))


def with_dependencies(cells: list[Cell]) -> list[Cell]:
    """The cells, each after the dependencies that must be built for it."""
    ordered: dict[str, Cell] = {}

    def add(cell: Cell) -> None:
        for used in () if cell.skip else cell.uses:
            if not used.installed:
                add(dependency_cell(cell, used))
        ordered.setdefault(cell.id, cell)

    for cell in cells:
        add(cell)
    return list(ordered.values())
