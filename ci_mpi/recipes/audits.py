"""The soundness suite, which checks every install for dangling links and similar faults."""

from ci_mpi import sh
from ci_mpi.matrix.cell import Package
from ci_mpi.recipes.recipe import load
from ci_mpi.recipes.steps import SOUNDNESS, Audit, Suite, program

FAULT, SKIPPED = "ci-mpi fault: ", "ci-mpi skips this: "


def own_places(package: Package) -> str:
    """Sets "$@". An installed MPI shares its prefix with other software, whose faults aren't its own."""
    globs = (package.installed and load(package.recipe).owns) or [""]
    return "set -- " + " ".join(f'"$PREFIX"/{glob}' for glob in globs) + "\n"


def functions(package: Package) -> str:
    return program("audit.sh") + sh.assignments({"FROM_SOURCE": "" if package.installed else "yes"})


def soundness(package: Package, prelude: str) -> Suite:
    recipe = load(package.recipe)
    modules = "|".join(recipe.pkg_config) or '""'
    prelude += f"unused_modules() {{\n{recipe.unused_pkg_config or ':'}\n}}\n"
    prelude += functions(package) + f"is_mpi_module() {{ case $1 in {modules}) ;; *) false ;; esac; }}\n"
    command = own_places(package) + program("soundness.sh")
    return Suite(
        SOUNDNESS, (Audit(phase="verify", prelude=prelude, command=command, log=f"{SOUNDNESS}.log"),)
    )
