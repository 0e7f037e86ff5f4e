"""Packagers' checks, as suites. None of them changes the build or the install that the other tests use."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import msgspec

from ci_mpi.matrix.cell import Cell, Package
from ci_mpi.recipes import audits, environment
from ci_mpi.recipes.recipe import Packaging, load
from ci_mpi.recipes.steps import Audit, Build, Prepare, Step, Suite, program

_PUT_BACK = program("put_back.sh") + "put_back\n"


@dataclass(frozen=True)
class Packager:
    cell: Cell
    prelude: str  # of a build
    building: Callable[[Package, Cell, str], Iterable[Step]]
    smoke: str  # sh text that writes the smoke programs into the current directory, and defines `smoke`

    def suite(self, name: str, check: Packaging) -> Suite:
        if not (check.configure or check.in_tree or check.archive):
            return Suite(name, (self._audit(name, self.prelude, check.run or ""),))
        if self.cell.package.installed:
            return Suite(name, (self._audit(name, self.prelude, 'skip "it was not built here"'),))
        return self._second_build(name, check)

    def _second_build(self, name: str, check: Packaging) -> Suite:
        home, package = f"packaging/{name}", self.cell.package
        package = msgspec.structs.replace(package, configure=(*package.configure, *check.configure))
        build = "src" if check.in_tree else "build"
        prelude = f'PREFIX="$WORK/{home}/prefix"\n{self.prelude}'
        prelude += f'SRC="$WORK/{home}/src" BUILD="$WORK/{home}/{build}"\n'
        steps: list[Step] = [
            Prepare(phase=f"{name}-prepare", prelude=prelude, command=f'rm -rf "$WORK/{home}"')
        ]
        if check.archive:
            before = self.prelude + self._functions(name)
            steps.append(
                Build(phase=f"{name}-archive", prelude=before, command=check.archive, undo=_PUT_BACK)
            )
            package = msgspec.structs.replace(package, patches=(), autogen=False, autogen_if_missing=False)
            prelude += f'{environment.variable(package, "ARCHIVE")}="$WORK/{home}/here/source.tar"\n'
        for step in self.building(package, self.cell, prelude):
            directory = f"{home}/{build if step.directory == 'build' else step.directory}"
            steps.append(replace(step, phase=f"{name}-{step.phase}", directory=directory))
        lines = [
            'rm -rf "$SRC" "$BUILD"',
            "smoke c 2" if load(package.recipe).launcher else "",
            check.run or "",
        ]
        return Suite(name, (replace(self._audit(name, prelude, "\n".join(lines)), name="use"),), tuple(steps))

    def _audit(self, name: str, prelude: str, command: str) -> Audit:
        prelude += environment.for_running(self.cell) + self._functions(name) + self.smoke
        return Audit(phase=name, prelude=prelude, command=f"{command}\nfinish", undo=_PUT_BACK)

    def _functions(self, name: str) -> str:
        """What a check's command may use. docs/packaging.md lists it."""
        recipe = load(self.cell.package.recipe)
        bindings = "".join(f"{binding}) {built} ;;\n" for binding, built in recipe.bindings.items())
        moved = " ".join(f'{variable}="$1"' for variable in ("MPI_HOME", *recipe.relocation))
        return (
            f'{audits.functions(self.cell.package)}HERE="$WORK/packaging/{name}/here"\n'
            f"install_it() {{\n{(recipe.install or ':').strip()}\n}}\n"
            f"has() {{ case $1 in\n{bindings}*) false ;; esac; }}\n"
            f"move_to() {{\nPREFIX=$1\nexport {moved}\n{environment.search_paths('PREFIX')}}}\n"
            f"{program('put_back.sh')}{program('packaging.sh')}"
        )
