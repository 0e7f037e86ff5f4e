"""The keys of matrix.yaml, as they are written."""

from typing import Any, Literal

from msgspec import NODEFAULT, defstruct, field

from ci_mpi.matrix.cell import AXES
from ci_mpi.matrix.document import Section


class CheckSpec(Section, frozen=True, kw_only=True):
    run: str | None = None
    junit: str | None = None

    @classmethod
    def shorthand(cls) -> str:
        return "run"


class BuildSettings(Section, frozen=True, kw_only=True):
    configure: tuple[str, ...] = ()
    env: dict[str, str] = {}


class Settings(BuildSettings, frozen=True, kw_only=True):
    """What may stand on a platform, an MPI, a version or a variant."""

    sanitize: tuple[Literal["address", "undefined"], ...] = ()
    run_env: dict[str, str] = {}
    launcher: str | None = None
    timeout: float | None = None
    conformance: bool | None = None
    uses: dict[str, str] = field(default={}, name="with")
    checks: dict[str, CheckSpec] = {}


class LimitsSpec(Section, frozen=True, kw_only=True):
    memory_mb: int | None = None
    processes: int | None = None
    file_mb: int | None = None


class PlatformSpec(Settings, frozen=True, kw_only=True):
    image: str | None = None
    runtime: Literal["host", "docker", "apptainer", "ssh"] | None = None
    arch: str | None = None
    ssh: str | None = None
    packages: tuple[str, ...] = ()
    setup: tuple[str, ...] = ()
    jobs: int | None = None
    nodes: int | None = None
    gpu: bool | None = None
    limits: LimitsSpec | None = None


class CompilerSpec(Section, frozen=True, kw_only=True):
    """A site's own compiler."""

    cc: str | None = None
    cxx: str | None = None
    fc: str | None = None
    setup: tuple[str, ...] = ()


class SourceSpec(Section, frozen=True, kw_only=True):
    source: str | None = None
    url: str | None = None
    sha256: str | None = None

    @classmethod
    def shorthand(cls) -> str:
        return "source"


class VersionSpec(Settings, frozen=True, kw_only=True):
    source: tuple[SourceSpec, ...] = ()
    sha256: str | None = None
    patches: tuple[str, ...] = ()
    autogen: bool | tuple[str, ...] | None = None
    installed: str | None = None

    @classmethod
    def shorthand(cls) -> str:
        return "source"


class TrackSpec(Settings, frozen=True, kw_only=True):
    """Something that `nightly` follows."""

    snapshots: str | None = None
    releases: str | None = None
    git: str | None = None
    autogen: bool | tuple[str, ...] | None = None


class PackageSpec(Settings, frozen=True, kw_only=True):
    recipe: str | None = None
    source: tuple[SourceSpec, ...] = ()  # for versions that name none; may hold {version} and {series}
    autogen: bool | tuple[str, ...] | None = None
    versions: dict[str, VersionSpec] = {}
    nightly: dict[str, TrackSpec] = {}

    @classmethod
    def shorthand(cls) -> str:
        return "versions"


class ProjectSpec(BuildSettings, frozen=True, kw_only=True):
    """Something that is built on each cell's MPI."""

    recipe: str | None = None
    version: str | None = None
    source: tuple[SourceSpec, ...] = ()
    sha256: str | None = None
    patches: tuple[str, ...] = ()
    autogen: bool | tuple[str, ...] | None = None
    bundled: bool = False  # its programs come with the MPI
    cells: tuple[str, ...] = ("*",)


class DownstreamSpec(ProjectSpec, frozen=True, kw_only=True):
    run: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()


class SuiteSpec(ProjectSpec, frozen=True, kw_only=True):
    set: Literal["quick", "full"] = "quick"
    only: tuple[str, ...] = ()
    excluded: tuple[str, ...] = field(default=(), name="except")
    timeout: float | None = None

    @classmethod
    def shorthand(cls) -> str:
        return "set"


def _section(keys: list[tuple[str, Any, Any]]) -> Any:
    return defstruct("AxisKeys", keys, bases=(Section,), frozen=True, kw_only=True)


_AxisGlobs = _section([(name, tuple[str, ...], ()) for name in AXES])
_AxisValues = _section([(axis.name, str, axis.default or NODEFAULT) for axis in AXES.values()])


class ExcludeSpec(_AxisGlobs, frozen=True, kw_only=True):  # type: ignore[misc, valid-type, call-arg]
    reason: str = "excluded by the matrix"


class ExtraSpec(_AxisValues, frozen=True, kw_only=True):  # type: ignore[misc, valid-type, call-arg]
    force: bool = False


class Known(Section, frozen=True, kw_only=True):
    """A failure that is expected."""

    cell: tuple[str, ...] = ("*",)
    cause: str | None = field(default=None, name="class")
    subject: str | None = None
    signature: str | None = None
    test: str | None = None
    reason: str | None = None
    link: str | None = None


class Accepted(Section, frozen=True, kw_only=True):
    """A lost feature, an ABI change or a loss of speed that is intended."""

    change: tuple[str, ...]
    cell: tuple[str, ...] = ("*",)
    reason: str | None = None
    link: str | None = None


class SpeedSpec(Section, frozen=True, kw_only=True):
    """How `release` and `nightly` compare speed."""

    measure: bool = True
    threshold: int = 25  # the loss, in percent of the baseline's time, that is `slower`
    seconds: float = 20  # for one pair of cells

    @classmethod
    def shorthand(cls) -> str:
        return "measure"

    @property
    def ratio(self) -> float:
        return 1 + self.threshold / 100


class Retention(Section, frozen=True, kw_only=True):
    days: int = 30
    cache_gb: int = 20


class MatrixSpec(Section, frozen=True, kw_only=True):
    mpi: dict[str, PackageSpec]
    platforms: dict[str, PlatformSpec] | None = None
    cuda: tuple[str | dict[str, str], ...] = ()
    compilers: tuple[str | dict[str, CompilerSpec], ...] = ()
    variants: dict[str, Settings] = {}
    exclude: tuple[ExcludeSpec, ...] = ()
    extra: tuple[ExtraSpec, ...] = ()
    uses: dict[str, str] = field(default={}, name="with")
    checks: dict[str, CheckSpec] = {}
    conformance: bool | None = None
    dependencies: dict[str, PackageSpec] = {}
    downstream: dict[str, DownstreamSpec] = {}
    suites: dict[str, SuiteSpec] = {}
    known: tuple[Known, ...] = ()
    accept: tuple[Accepted, ...] = ()
    rules: tuple[str, ...] = ()
    keep: Retention = Retention()
    speed: SpeedSpec = SpeedSpec()
    old_programs: bool = True
