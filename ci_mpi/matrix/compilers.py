"""The values of the compiler axis."""

import re
from collections.abc import Mapping, Sequence

from ci_mpi.matrix import values
from ci_mpi.matrix.cell import AXES, COMMANDS, SYSTEM, Compiler
from ci_mpi.matrix.document import reject
from ci_mpi.matrix.spec import CompilerSpec

_FORMS = "Write system, gcc-N, clang-N, icx-YEAR, or a site's own as {NAME: {cc: ..., setup: ...}}."


def listed(items: Sequence[str | Mapping[str, CompilerSpec]]) -> dict[str, Compiler]:
    found: dict[str, Compiler] = {}
    for item in items or [SYSTEM]:
        for key, spec in [(item, None)] if isinstance(item, str) else item.items():
            compiler = _site(key, spec) if spec and spec.given else named(key)
            if found.setdefault(compiler.name, compiler) is not compiler:
                reject(key, f"duplicate compiler '{compiler.name}'")
    return found or listed(())


def named(text: str) -> Compiler:
    """The platform's own, or a family and a version to install."""
    name = AXES["compiler"].spell(text)
    if name == SYSTEM:
        return Compiler()
    parts = re.fullmatch(r"([a-z]+)-([0-9]{1,4}(?:\.[0-9]{1,3}){0,2})", name)
    if not parts or parts[1] not in COMMANDS:
        reject(text, f"there is no compiler '{text}'. {_FORMS}")
    return Compiler(name, family=parts[1], version=parts[2])


def _site(key: str, spec: CompilerSpec) -> Compiler:
    name = AXES["compiler"].spell(values.name(key, "a compiler"))
    if name == SYSTEM:
        reject(key, f"'{SYSTEM}' is the platform's own compiler. Give this one another name.")
    if not (spec.cc or spec.cxx or spec.fc or spec.setup):
        reject(key, f"compiler '{name}' needs a 'cc', 'cxx', 'fc' or 'setup'")
    given = {"CC": spec.cc, "CXX": spec.cxx, "FC": spec.fc}
    commands = {variable: str(command) for variable, command in given.items() if command}
    return Compiler(name, commands=commands, setup=tuple(map(str, spec.setup)))
