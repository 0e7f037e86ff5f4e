"""The sh text that gives a build its cell's compiler, and its sanitizers."""

import re

from ci_mpi import sh
from ci_mpi.matrix.cell import COMMANDS, Cell, Compiler, Package

# `module` is a shell function, which a new shell doesn't inherit.
MODULES = 'if [ -r "${MODULESHOME-}/init/sh" ]; then . "$MODULESHOME/init/sh"; fi'
DRIVERS = "drivers"  # in an installed compiler's prefix, $COMPILER


def setup(compiler: Compiler) -> tuple[str, ...]:
    return (f"command -v module >/dev/null || {MODULES}", *compiler.setup) if compiler.setup else ()


def _commands(compiler: Compiler) -> dict[str, str]:
    """By variable, a sh word."""
    own = COMMANDS.get(compiler.family or "", {})
    words = {name: f'"$COMPILER/{DRIVERS}/{command}"' for name, command in own.items()}
    words |= {name: sh.word(command, {}) for name, command in compiler.commands.items()}
    # MPICH before 4, and MVAPICH2, look for a Fortran 77 compiler of their own.
    return words | ({"F77": words["FC"]} if "FC" in words else {})


def exports(cell: Cell) -> str:
    commands = _commands(cell.compiler)
    text = sh.prepend("PATH", f"$COMPILER/{DRIVERS}") if cell.compiler.family else ""
    for name, word in commands.items():
        may_lack = cell.compiler.family and name != "CC"  # then the platform's own stays
        text += f"[ ! -x {word} ] || export {name}={word}\n" if may_lack else f"export {name}={word}\n"
    if cell.cuda and (commands or cell.compiler.setup):
        # nvcc takes a program with no options, and would otherwise run the gcc on the PATH.
        host = "${CC:-gcc}" if "CC" in commands and "CXX" not in commands else "${CXX:-g++}"
        text += f'CUDAHOSTCXX={host}\nexport CUDAHOSTCXX="${{CUDAHOSTCXX%% -*}}"\n'
        text += 'export NVCC_PREPEND_FLAGS="-ccbin $CUDAHOSTCXX ${NVCC_PREPEND_FLAGS-}"\n'
    return text


def matrix_env(package: Package, compiler: Compiler) -> dict[str, str]:
    """The package's variables. One may extend the cell's compiler or turn it off, but not replace it."""
    commands = _commands(compiler)
    return {
        name: value
        for name, value in package.env.items()
        if name not in commands or re.search(rf"\$\{{?{name}\b|^(no)?$", value)
    }


def ruled_out(cell: Cell) -> str | None:
    compiler = cell.compiler
    if compiler.family and cell.platform.ssh:
        return f"{compiler.name} can't be installed over ssh. Give the host's own copy a name and a 'cc'"
    arches = ("amd64",) if compiler.family == "icx" else ("amd64", "arm64", "ppc64le")
    if compiler.family and cell.platform.arch not in (None, *arches):
        return f"conda-forge has no {compiler.family} for {cell.platform.arch}"
    replacing = (flag for flag in cell.package.configure if flag.partition("=")[0] in _commands(compiler))
    return next((f"the flag {flag} would replace {compiler.name}" for flag in replacing), None)


def sanitizing(package: Package) -> str:
    """The option is part of each command, so that the MPI's wrappers pass it on to its programs."""
    if not package.sanitize:
        return ""
    option = f"-fsanitize={','.join(package.sanitize)} -fno-omit-frame-pointer"
    text = "".join(
        f"own=${{{name}:-{usual}}}\n"
        f'if command -v "${{own%% *}}" >/dev/null; then export {name}="$own {option}"; fi\n'
        for name, usual in (("CC", "cc"), ("CXX", "c++"), ("FC", "gfortran"), ("F77", "gfortran"))
    )
    # MPIs and configure's test programs leave memory to the end of the process on purpose.
    return text + 'export ASAN_OPTIONS="detect_leaks=0:${ASAN_OPTIONS-}"\n'


def sanitizing_runs(package: Package) -> str:
    """UBSan goes on after a report unless told not to. During configure that would change its answers."""
    halt = 'export UBSAN_OPTIONS="halt_on_error=1:print_stacktrace=1:${UBSAN_OPTIONS-}"\n'
    return halt if package.sanitize else ""
