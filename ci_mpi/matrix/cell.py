"""A cell: one build, with every setting resolved."""

import re
from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ci_mpi.errors import UsageError
from ci_mpi.matrix import names, versions

NO_CUDA = "none"
DEFAULT_VARIANT = "default"
SYSTEM = "system"  # the platform's own compiler
# The compilers that are installed by version, and what each brings. The rest are the platform's.
COMMANDS = {
    "gcc": {"CC": "gcc", "CXX": "g++", "FC": "gfortran"},
    "clang": {"CC": "clang", "CXX": "clang++"},
    "icx": {"CC": "icx", "CXX": "icpx"},
}
RuntimeName = Literal["host", "docker", "apptainer", "ssh"]


class Axes(Struct, frozen=True):
    platform: str
    mpi: str
    version: str
    cuda: str = NO_CUDA
    variant: str = DEFAULT_VARIANT
    branch: str | None = None  # what a nightly follows
    compiler: str = SYSTEM

    @property
    def toolchain(self) -> str:
        """The platform with its compiler: the first part of the id."""
        return self.platform if self.compiler == SYSTEM else f"{self.platform}+{self.compiler}"

    @property
    def id(self) -> str:
        cuda = "nocuda" if self.cuda == NO_CUDA else f"cuda-{self.cuda}"
        variant = "" if self.variant == DEFAULT_VARIANT else f"/{self.variant}"
        return f"{self.toolchain}/{self.mpi}-{self.version}/{cuda}{variant}"

    @property
    def followed_id(self) -> str:
        """The id with its branch in place of its version, which stays the same from night to night."""
        return replace(self, version=self.branch).id if self.branch else self.id

    @property
    def values(self) -> dict[str, str]:
        """By the name of each axis."""
        return {name: getattr(self, name) for name in AXES}

    @property
    def lineage(self) -> tuple[str, ...]:
        """The axes without the version under test."""
        return (*(getattr(self, name) for name in AXES if name != "version"), self.branch or "")

    @property
    def tags(self) -> list[str]:
        """What `nox -t` selects the cell by."""
        return [tag for axis in AXES.values() for tag in axis.tags(self)]


class Axis(Struct, frozen=True):
    name: str  # its field in Axes, and its key in `exclude`, `extra` and JSON
    tags: Callable[[Axes], list[str]]
    spell: Callable[[str], str] = str  # a value as typed -> as Axes holds it
    default: str | None = None  # None: an `extra` must give it
    comparable: bool = False  # `compare` takes NAME=VALUE


def _cuda_name(text: str) -> str:
    if text.lower() in ("none", "nocuda", "null", "~", "", "no", "false", "off"):
        return NO_CUDA
    return versions.as_typed(re.sub(r"(?i)^cuda-?(?=\d)", "", text))


def _cuda_tags(axes: Axes) -> list[str]:
    return ["nocuda"] if axes.cuda == NO_CUDA else [f"cuda-{axes.cuda}", "cuda"]


def _compiler_name(text: str) -> str:
    return re.sub(rf"(?i)^({'|'.join(COMMANDS)})[-@ ]?(?=\d)", lambda typed: f"{typed[1].lower()}-", text)


def _compiler_tags(axes: Axes) -> list[str]:
    family, _, version = axes.compiler.partition("-")
    return [axes.compiler, family] if version and family in COMMANDS else [axes.compiler]


AXES = {
    axis.name: axis
    for axis in (
        Axis("platform", lambda axes: [axes.platform], comparable=True),
        Axis("mpi", lambda axes: [axes.mpi], names.squeezed),
        Axis("version", lambda axes: [f"{axes.mpi}-{axes.version}", axes.version], versions.as_typed),
        Axis("cuda", _cuda_tags, _cuda_name, NO_CUDA, comparable=True),
        Axis("variant", lambda axes: [axes.variant], default=DEFAULT_VARIANT, comparable=True),
        Axis("compiler", _compiler_tags, _compiler_name, SYSTEM, comparable=True),
    )
}


class Limits(Struct, frozen=True):
    """Of one container. None stands for the default."""

    memory_mb: int | None = None
    processes: int | None = None
    file_mb: int | None = None


class Platform(Struct, frozen=True):
    name: str
    runtime: RuntimeName = "host"
    image: str | None = None
    arch: str | None = None
    ssh: str | None = None
    packages: tuple[str, ...] = ()
    setup: tuple[str, ...] = ()
    jobs: int | None = None
    gpu: bool | None = None  # None: use one if the platform shows one
    limits: Limits = Limits()
    nodes: int = 1  # of a Slurm job, over which programs are launched


class Source(Struct, frozen=True):
    location: str  # URL, absolute path, debian:SUITE/PACKAGE, git+URL#REF, or "publisher"
    sha256: str | None = None
    checksums: str | None = None  # address of the publisher's JSON file of checksums
    remembered: bool = False  # from a stored result: use the cached copy, even if the file has changed


PUBLISHER = Source("publisher")
UNVERSIONED = "0"  # the version of a project that names none


class Check(Struct, frozen=True):
    name: str
    run: str | None = None  # None: a check that ci-mpi or the recipe defines
    junit: str | None = None


class CellSettings(Struct, frozen=True):
    """What the matrix says of a cell, apart from its build's flags and variables."""

    run_env: dict[str, str] = {}
    launcher: str | None = None
    timeout: float | None = None
    conformance: bool = True
    checks: tuple[Check, ...] = ()
    uses: dict[str, str] = {}  # by name, a version or an absolute path


class Package(Struct, frozen=True):
    """One version of something to build: an MPI, a dependency or a downstream project."""

    name: str
    version: str
    recipe: str  # a built-in recipe's name, or an absolute path
    sources: tuple[Source, ...] = (PUBLISHER,)
    patches: tuple[str, ...] = ()
    autogen: bool = False
    autogen_arguments: tuple[str, ...] = ()
    autogen_if_missing: bool = False  # nobody asked for autogen, so it runs only where configure is missing
    installed: str | None = None  # a prefix or conda:SPEC, used in place of a build
    branch: str | None = None
    configure: tuple[str, ...] = ()
    env: dict[str, str] = {}
    sanitize: tuple[str, ...] = ()
    own_cell: CellSettings = CellSettings()  # of a dependency
    implied: bool = False  # a dependency that only another one's `with` asks for
    where: str = ""  # file:line, for messages
    written: dict[str, str] = {}  # file:line of its own keys and of each `checks.NAME`, for messages

    def error(self, key: str, problem: str) -> UsageError:
        where = self.written.get(key) or self.where
        return UsageError(f"{where}: {problem}" if where else problem)


class Cuda(Struct, frozen=True):
    name: str
    path: str | None = None  # a site's toolkit; otherwise `name` is a version to install


class Compiler(Struct, frozen=True):
    name: str = SYSTEM
    family: str | None = None  # with a version, one to install
    version: str | None = None
    commands: dict[str, str] = {}  # a site's own, by variable
    setup: tuple[str, ...] = ()
    found: dict[str, str] = {}  # by a probe: the version of gcc or clang, and of gfortran

    @property
    def versions(self) -> dict[str, str]:
        """By the name of each compiler that it is known to have."""
        names = [self.family, *(["gfortran"] if self.family == "gcc" else [])]
        return {name: self.version for name in names if name and self.version} | self.found


class Selection(Struct, frozen=True):
    """Which of an upstream suite's tests run."""

    set: str
    only: tuple[str, ...] = ()  # globs of their names
    excluded: tuple[str, ...] = ()
    timeout: float | None = None  # for each


class Downstream(Struct, frozen=True):
    """A project that is built on the cell's MPI. With `tests` it is an upstream suite."""

    package: Package
    run: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()  # the names of its recipe's optional runs
    tests: Selection | None = None


class Focus(Struct, frozen=True):
    """The part of a cell that is run: up to a phase of its build, or up to verify and then one suite."""

    phase: str | None = None
    suite: str | None = None
    step: str = ""
    test: str | None = None  # one of those that the step reports


class Cell(Struct, frozen=True):
    platform: Platform
    package: Package
    cuda: Cuda | None = None
    variant: str = DEFAULT_VARIANT
    run_env: dict[str, str] = {}
    launcher: str | None = None  # sh text, in place of the recipe's
    timeout: float | None = None
    conformance: bool = True
    uses: tuple[Package, ...] = ()
    checks: tuple[Check, ...] = ()
    downstream: tuple[Downstream, ...] = ()
    skip: str | None = None
    force: bool = False  # build even what upstream rules out
    stands_for: str | None = None  # the matrix's variant, when a candidate has replaced a dependency
    is_dependency: bool = False
    compiler: Compiler = Compiler()
    focus: Focus | None = None

    @property
    def axes(self) -> Axes:
        package, cuda = self.package, self.cuda.name if self.cuda else NO_CUDA
        platform, compiler = self.platform.name, self.compiler.name
        return Axes(platform, package.name, package.version, cuda, self.variant, package.branch, compiler)

    @property
    def id(self) -> str:
        return self.axes.id
