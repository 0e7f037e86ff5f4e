"""What upstream requires of a platform: how to look for it, and how to install it."""

import dataclasses
import shlex
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ci_mpi.matrix.cell import Cell, Package, Platform
from ci_mpi.matrix.names import built_in_recipes
from ci_mpi.recipes import environment
from ci_mpi.recipes.recipe import Option, load

LACKS = "#lacks"  # the probe's fact
# What the default image has, with its apt and dnf packages.
_USUAL = {
    "cc": ("gcc libc6-dev", "gcc"),
    "c++": ("g++", "gcc-c++"),
    "fortran": ("gfortran", "gcc-gfortran"),
    "autoreconf": ("autoconf automake libtool", "autoconf automake libtool"),
    "libtoolize": ("libtool", "libtool"),
    "pkg-config": ("pkg-config", "pkgconf-pkg-config"),
    **{name: (name, name) for name in ("make", "patch", "perl", "python3", "cmake", "automake")},
}
_PROBED = ("cc", "c++", "fortran", "make")  # the matrix may give these other names, which the probe knows
_HEADER_VARIABLES = ("CPPFLAGS", "CFLAGS", "CPATH", "C_INCLUDE_PATH")


@dataclasses.dataclass(frozen=True)
class Need:
    name: str  # a header, a program, or several programs of which one will do: bison|yacc
    apt: str
    dnf: str
    optional: bool = False
    installable: bool = False  # a recipe named its packages, and the default image may lack them

    @classmethod
    def usual(cls, name: str, *, optional: bool = False) -> Need:
        return cls(name, *_USUAL.get(name, (name, name)), optional)

    @property
    def is_header(self) -> bool:
        return self.name.endswith(".h")

    @property
    def test(self) -> str:
        """A command that succeeds if it is there."""
        if self.is_header:
            include = shlex.quote(f"#include <{self.name}>")
            return f"echo {include} | ${{CC:-cc}} ${{CPPFLAGS-}} ${{CFLAGS-}} -E - >/dev/null 2>&1"
        return " || ".join(f"command -v {shlex.quote(one)} >/dev/null" for one in self.name.split("|"))


def of_package(package: Package, cell: Cell) -> list[Need]:
    if package.installed:
        return []
    tools = [
        *load(package.recipe).tools,
        *["patch"] * bool(package.patches),
        *["autoreconf"] * package.autogen,
    ]
    found = [Need.usual(str(tool)) for tool in tools]
    for option in environment.options(package, cell):
        for name, spec in option.needs.items():
            apt, dnf = _USUAL.get(name, (name, spec.apt or name))
            found.append(Need(str(name), spec.apt or apt, spec.dnf or dnf, spec.optional, name not in _USUAL))
    if package.autogen_if_missing and not package.autogen and load(package.recipe).autogen:
        found += [
            dataclasses.replace(need, optional=True)
            for need in of_package(replace(package, autogen=True), cell)
        ]
    return _distinct(found)


def of(cell: Cell) -> list[Need]:
    """The needs of the whole stack, since a dependency's libraries must also load in this cell."""
    given = cell.compiler.commands | cell.package.env
    named = [tool for name, tool in (("CXX", "c++"), ("FC", "fortran")) if given.get(name, "no") != "no"]
    basic = map(Need.usual, ["cc", *named, *([] if cell.package.installed else ["make"])])
    packages = [cell.package, *cell.uses, *(project.package for project in cell.downstream)]
    return _distinct([*basic, *(need for package in packages for need in of_package(package, cell))])


def _distinct(needs: Iterable[Need]) -> list[Need]:
    return list({need.name: need for need in sorted(needs, key=lambda need: not need.optional)}.values())


def programs(package: Package, cell: Cell) -> list[Need]:
    """Those that a build looks for again, once its whole PATH is known."""
    return [n for n in of_package(package, cell) if not (n.optional or n.is_header or n.name in _PROBED)]


def probe(cell: Cell) -> str:
    """sh text for the end of the probe. It leaves out what only the build's own paths could supply."""
    packages = [cell.package, *cell.uses, *(project.package for project in cell.downstream)]
    env = {name: value for name, value in cell.package.env.items() if name in _HEADER_VARIABLES}
    has_own_paths = any(
        used.recipe not in built_in_recipes() or not load(used.recipe).source for used in cell.uses
    )
    texts = [*env.values(), cell.package.env.get("PATH", "")]
    if has_own_paths or any(key in text for key in environment.placeholders(cell) for text in texts):
        return ""
    if any(name in package.env for package in packages[1:] for name in ("PATH", *_HEADER_VARIABLES)):
        wanted = of_package(cell.package, cell)
    else:
        wanted = of(cell)
    tests = "".join(
        f"{n.test} || printf '%s ' {shlex.quote(n.name)}\n" for n in wanted if n.name not in _PROBED
    )
    return tests and f"say '{LACKS}' \"$(\n{environment.exports(env, {})}{tests})\"\n"


def lacking(needs: Iterable[Need], facts: Mapping[str, str]) -> list[Need]:
    absent = facts.get(LACKS, "").split()
    absent += [name for name in _PROBED if facts.get(name, "").startswith("missing")]
    return [need for need in needs if need.name in absent]


def command(needs: Iterable[Need], facts: Mapping[str, str]) -> str:
    """The line that installs them. The probe tells which kind of system it is."""
    manager = facts.get("#packages", "apt-get")
    names = (word for need in needs for word in (need.dnf if manager == "dnf" else need.apt).split())
    return f"{manager} install {' '.join(dict.fromkeys(names))}"


def complaint(platform: str, needs: Iterable[Need], facts: Mapping[str, str]) -> str | None:
    """One message that names all that is missing, or None if only optional things are."""
    found = _distinct(needs)
    if all(need.optional for need in found):
        return None

    def named(need: Need) -> str:
        which = facts.get(need.name, "").removeprefix("missing") if need.name in _PROBED else ""
        return need.name.replace("|", " or ") + which + " (optional)" * need.optional

    listed = ", ".join(map(named, sorted(found, key=lambda need: need.optional)))
    return f"platform {platform} lacks {listed}. Run: {command(found, facts)}"


def platform(cell: Cell) -> Platform:
    """The cell's platform, whose image gets what the recipes need. The matrix's own lines come first."""
    wanted = [need for need in of(cell) if need.installable] if cell.platform.runtime == "docker" else []
    if not wanted:
        return cell.platform
    lines = [
        "if command -v apt-get; then skip=0",
        "elif command -v dnf || command -v microdnf; then skip=1; else exit 0; fi",
        'add() { shift $skip; missing="${missing-} $1"; }',
        *(f"{n.test} || add {shlex.join([n.apt, n.dnf])}" for n in sorted(wanted, key=lambda n: n.name)),
        'set -f; [ -z "${missing-}" ] || sh /usr/local/sbin/ci-mpi-provision $missing',
    ]
    return replace(cell.platform, setup=(*cell.platform.setup, "\n".join(lines)))


def _flags(option: Option) -> list[str]:
    added = [f"{name}+={value}" for name, value in option.flags.items()]
    return [*added, *option.configure] if option.why else added


def described(cell: Cell) -> tuple[str, ...]:
    """What upstream requires of this cell, in words. Until a probe tells the compiler, it says `if`."""
    lines = []
    for package in (cell.package, *(project.package for project in cell.downstream)):
        if package.installed:
            continue
        applying = environment.options(package, cell)
        for option in environment.options(package, cell, any_compiler=not cell.compiler.found):
            if flags := _flags(option):
                since = f" {option.compiler_since} or later" if option.compiler_since else ""
                condition = "" if option in applying else f", if the compiler is {option.compiler}{since}"
                why = f" ({option.why})" if option.why else ""
                lines.append(f"{package.name}: {' '.join(flags)}{condition}{why}")
        for need in of_package(package, cell):
            kind = "wants" if need.optional else "needs"
            lines.append(f"{package.name} {kind} {need.name} (apt: {need.apt}; dnf: {need.dnf})")
    return tuple(lines)
