"""A recipe file: how one project is fetched, built, launched and inspected. docs/recipes.md has the keys."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import field

from ci_mpi.errors import UsageError
from ci_mpi.matrix import document, names, values, versions
from ci_mpi.matrix.cell import PUBLISHER, UNVERSIONED, Cell, Compiler, Package, Source
from ci_mpi.matrix.document import Section


class NeedSpec(Section, frozen=True, kw_only=True):
    """The system packages that hold a program or a header."""

    apt: str | None = None
    dnf: str | None = None
    optional: bool = False  # images get it, but a host may do without

    @classmethod
    def shorthand(cls) -> str:
        return "apt"


class Mode(Section, frozen=True, kw_only=True):
    """A way to run conformance cases, such as over one transport."""

    name: str
    ranks: Annotated[int, msgspec.Meta(ge=2, le=8)] = 3
    cases: tuple[str, ...] = ("pair", "collective")  # groups, or single cases
    setup: str = ":"  # sh. If it fails, this build can't be run that way
    launch: str = ""  # the launcher's options, as sh

    @property
    def label(self) -> str:
        return f"{self.name}-np{self.ranks}".lstrip("-")


class KnownBug(Section, frozen=True, kw_only=True):
    """Conformance cases that some releases fail."""

    cases: tuple[str, ...]  # globs of `CASE` or `MODE: CASE`
    reason: str
    since: str = "0"
    fixed: str | None = None
    multi_node: bool = False  # only across nodes


class Option(Section, frozen=True, kw_only=True):
    """Settings that apply when all of its conditions hold."""

    since: str | None = None
    before: str | None = None
    cuda: bool | None = None
    gpu: bool | None = None
    multi_node: bool | None = None
    cuda_since: str | None = None
    uses: str | None = field(default=None, name="with")
    without: tuple[str, ...] = ()
    autogen: bool | None = None
    compiler: Literal["gcc", "gfortran", "clang", "icx"] | None = None
    compiler_since: str | None = None
    flag: str | None = None  # a regular expression that one of the matrix's configure flags starts with
    no_flag: str | None = None
    conda: bool | None = None
    debian: bool | None = None

    configure: tuple[str, ...] = ()  # these three are sh, and may use the variables
    env: dict[str, str] = {}
    run_env: dict[str, str] = {}
    launcher: str | None = None
    prepare: str | None = None  # a command that runs in the source, after the patches
    verify: str | None = None  # a command that must succeed after install
    conformance: Mode | None = None
    skip: str | None = None
    needs: dict[str, NeedSpec] = {}
    flags: dict[str, str] = {}  # added to variables such as FFLAGS, whatever the matrix sets them to
    why: str | None = None  # upstream requires its flags
    source: str | None = None

    def covers(self, version: str) -> bool:
        is_too_new = self.before and versions.at_least(version, self.before)
        return (not self.since or versions.at_least(version, self.since)) and not is_too_new

    def suits(self, compiler: Compiler) -> bool:
        version = compiler.versions.get(self.compiler or "")
        return not self.compiler or bool(version and versions.at_least(version, self.compiler_since or "0"))

    def applies(
        self, package: Package, cell: Cell, cuda_version: str | None, *, any_compiler: bool = False
    ) -> bool:
        def given(pattern: str) -> bool:
            return any(re.match(pattern, flag) for flag in package.configure)

        return (
            self.covers(package.version)
            and (self.suits(cell.compiler) or (any_compiler and self.compiler not in cell.compiler.versions))
            and self.autogen in (None, package.autogen)
            and not any(used.name in self.without for used in cell.uses)
            and self.cuda in (None, cell.cuda is not None)
            and (
                not self.cuda_since or bool(cuda_version and versions.at_least(cuda_version, self.cuda_since))
            )
            and self.gpu in (None, bool(cell.platform.gpu))
            and self.multi_node in (None, cell.platform.nodes > 1)
            and (not self.uses or any(used.name == self.uses for used in cell.uses))
            and (not self.flag or given(self.flag))
            and not (self.no_flag and given(self.no_flag))
            and self.conda in (None, (package.installed or "").startswith("conda:"))
            and self.debian
            in (None, any(source.location.startswith("debian:") for source in package.sources))
        )


class Run(Section, frozen=True, kw_only=True):
    """A command that tries a downstream project."""

    run: str
    name: str | None = None
    cuda: bool | None = None
    gpu: bool | None = None
    expect: str | None = None  # a regular expression that its output must match
    optional: bool = False  # it runs only where the project's `checks` names it

    @classmethod
    def shorthand(cls) -> str:
        return "run"


class Packaging(Section, frozen=True, kw_only=True):
    """A packager's check: a command, or a second build."""

    run: str | None = None
    configure: tuple[str, ...] = ()  # the second build's, after the matrix's flags
    in_tree: bool = False
    archive: str | None = None  # a command that leaves the second build's source in $HERE/source.tar
    needs_mpi: bool = False

    @classmethod
    def shorthand(cls) -> str:
        return "run"


class Recipe(Section, frozen=True, kw_only=True):
    extends: str | None = None
    source: str | None = None
    checksums: str | None = None
    snapshots: str | None = None
    releases: str | None = None
    repository: str | None = None
    tag: str | None = None  # of a version, in that repository
    tools: tuple[str, ...] = ()

    autogen: str | None = None
    configure: str | None = None
    make: str | None = None
    install: str | None = None
    parallel_directories: bool | None = None  # Automake's directories may be built side by side
    options: tuple[Option, ...] = ()

    cuda_built_in: str | None = None  # a command that succeeds if it is
    takes_cuda: bool | None = None  # as a dependency, it is built with the cell's CUDA
    needs_nvcc: bool | None = None
    library: str | None = None  # what programs that use it load
    owns: tuple[str, ...] = ()  # its own files, in a prefix that it shares
    components: str | None = None
    capabilities: dict[str, str] = {}  # name -> a command that succeeds if the install has it
    public_symbols: tuple[str, ...] = ()
    public_headers: tuple[str, ...] = ()  # each is globs for files that a program includes together
    unversioned_prereleases: bool | None = None

    launcher: str | None = None  # an MPI has one
    two_nodes: str | None = None
    bindings: dict[str, str] = {}  # name -> a command that succeeds if it was built
    checks: dict[str, str] = {}
    packaging: dict[str, Packaging] = {}
    pkg_config: tuple[str, ...] = ()  # globs of the modules with which a C program can call MPI
    unused_pkg_config: str | None = None  # prints the modules that upstream installs for unbuilt parts
    relocation: tuple[str, ...] = ()  # variables that tell a moved install where it is
    known_bugs: tuple[KnownBug, ...] = ()
    runs: tuple[Run, ...] = ()

    # As an upstream suite.
    version: str | None = None  # where the matrix names none
    unpack: tuple[str, ...] = ()  # the only directories of the source that it needs
    tests: str | None = None  # prints each test's name, command and build command
    functions: str | None = None  # for those commands
    quick: tuple[str, ...] = ()  # globs of the quick set's names
    slow: tuple[str, ...] = ()  # and of those that it leaves out

    def sources(self, package: Package) -> tuple[Source, ...]:
        """The package's sources, with the publisher's address filled in."""
        result, version = [], package.version
        version = self.version or version if version == UNVERSIONED else version
        for source in package.sources:
            if source.location == PUBLISHER.location:
                own = (o.source for o in reversed(self.options) if o.source and o.covers(package.version))
                if not (address := next(own, self.source)):
                    problem = f"{package.name} {package.version} needs a 'source': its recipe has no address"
                    raise package.error("source", problem)
                listing = self.checksums and values.for_version(self.checksums, version)
                source = Source(values.for_version(address, version), source.sha256, listing)
            result.append(source)
        return tuple(result)


@cache
def load(name: str, extended_by: tuple[str, ...] = ()) -> Recipe:
    """A built-in recipe by its name, or a file by its absolute path."""
    path = Path(name) if name.startswith("/") else names.RECIPES / f"{name}.yaml"
    if name in extended_by:
        raise UsageError(f"{path}: recipes extend each other in a circle")
    recipe = document.read(path, Recipe)
    for option in recipe.options:
        values.variables(option.env | option.run_env | option.flags)
        if not option.compiler:
            option.refuse(["compiler_since"], "the option names no 'compiler'")
        if option.source:
            others = [key for key in option.given if key not in ("since", "before", "source")]
            option.refuse(others, "an option with a 'source' goes only by 'since' and 'before'")
        for key in option.needs:
            if not re.fullmatch(r"\w[\w.+/|-]*", key):
                document.reject(key, f"'{key}' is no program or header")
    for mode in filter(None, (option.conformance for option in recipe.options)):
        values.name(mode.name, "a mode")
    patterns = [pattern for o in recipe.options for pattern in (o.flag, o.no_flag)]
    for pattern in filter(None, patterns + [run.expect for run in recipe.runs]):
        try:
            re.compile(pattern)
        except re.error as error:
            document.reject(pattern, f"not a regular expression: {error}")
    if not recipe.extends:
        return recipe
    parent = load(values.recipe(recipe.extends, path.parent), (*extended_by, name))
    own = {key: value for key, value in msgspec.structs.asdict(recipe).items() if value not in (None, (), {})}
    merged = {"options": parent.options + recipe.options, "checks": parent.checks | recipe.checks}
    merged["packaging"] = parent.packaging | recipe.packaging
    merged["known_bugs"] = parent.known_bugs + recipe.known_bugs
    return msgspec.structs.replace(parent, **own | merged)
