"""What is stored about a cell's run. docs/results.md describes the format."""

import os
import socket
import uuid
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct, field

from ci_mpi.diagnosis.failure import Failure
from ci_mpi.matrix.cell import Axes, Cell, RuntimeName
from ci_mpi.results.outcome import Outcome, Status, Tally, TestResult

FORMAT = 2
CudaLevel = Literal["none", "requested", "built-in", "ran-on-gpu"]


class Phase(Struct, frozen=True):
    name: str
    seconds: float
    passed: bool
    log: str | None = None  # a file beside the record


class Origin(Struct, frozen=True):
    """The source that was built, with its checksum and patches."""

    location: str  # without credentials
    sha256: str
    patches: dict[str, str] = {}  # file name -> sha256
    commit: str | None = None
    note: str = ""  # such as the name of the Debian file

    @property
    def content(self) -> tuple[str, ...]:
        return (self.sha256, *sorted(self.patches.values()))

    def __str__(self) -> str:
        return f"{self.location} ({self.commit or self.note})" if self.commit or self.note else self.location


class Provenance(Struct, frozen=True, kw_only=True):
    """All that a result's validity depends on."""

    source: Origin | None = None
    inputs: dict[str, str] = {}  # digests of every source, patch, toolkit and dependency
    definition: str = ""  # hash of the cell's settings, its platform's among them
    reads: dict[str, str] = {}  # digests of the host's files that its checks name
    toolchain: str | None = None  # hash of the image, or of the host's tools, headers and libraries
    build_key: str | None = None  # hash of all that decides the install
    key: str | None = None  # the same for the install and the tests, apart from `reads`

    @property
    def content(self) -> tuple[str, ...] | None:
        return self.source.content if self.source else None

    def same_subject(self, other: Provenance) -> bool:
        """Whether both have the same source and settings. The machine's tools may differ."""
        return (self.content, self.inputs, self.definition) == (
            other.content,
            other.inputs,
            other.definition,
        ) and all(other.reads.get(path, digest) == digest for path, digest in self.reads.items())


class Record(Provenance, frozen=True, kw_only=True):
    """One try of a cell: the build through verify, and apart from it the tests."""

    format: int = FORMAT
    run: str  # sorts by time
    first_run: str = ""  # of the record that this one continues, with more attempts or a newer date
    built: str = ""  # when the command that made its install began, as a run's name
    axes: Axes
    machine: str
    node: str = ""  # the host name, which under Slurm isn't the machine's
    runtime: RuntimeName
    build: Outcome
    failed_tests: tuple[TestResult, ...] = ()  # all tests are in a file beside the record
    suites: dict[str, Tally] = {}
    skip: str | None = None
    rebuilt: bool = False  # by --rebuild, which sets aside earlier results
    is_dependency: bool = False
    uses: dict[str, str] = {}  # dependency -> its version or path
    loads: dict[str, str] = {}  # dependency -> the library that the loader picked
    configure: str | None = None  # the command line
    required: tuple[str, ...] = ()  # the flags and tools that the recipe declares for this build
    environment: dict[str, str] = {}
    clean: bool = True
    objects_reused: int = 0
    incremental: bool = False  # make went on from the tree of an earlier build
    kept_install: bool = False  # the tests ran on the install of an earlier try
    cuda_level: CudaLevel = "none"
    nodes: int = 0  # how many the smoke test ran on
    phases: tuple[Phase, ...] = ()
    inventory: dict[str, str] = field(default={}, name="surface")  # part -> digest of its file
    unprobed: tuple[str, ...] | None = None  # headers that the ABI probe couldn't use. None if it never ran
    ci_mpi: str = ""

    @property
    def id(self) -> str:
        return self.axes.id

    @property
    def site(self) -> str:
        """What tells two machines' `host` cells apart. A container is the same platform anywhere."""
        return self.machine if self.runtime == "host" else ""

    @property
    def time(self) -> datetime:
        return time_of(self.run)

    @property
    def seconds(self) -> float:
        return sum(phase.seconds for phase in self.phases)

    @property
    def failures(self) -> tuple[Outcome, ...]:
        """The build if it failed, and each test that did. Errors are among them."""
        return (self.build, *self.failed_tests) if self.build.failure else self.failed_tests

    @property
    def unexpected(self) -> tuple[Outcome, ...]:
        """Its failures without the known upstream bugs, which don't fail a cell but are still compared."""
        return tuple(one for one in self.failures if not one.known)

    @property
    def outcome(self) -> Outcome:
        """The outcome of the cell as a whole. A failure of the software outranks an error of the machine."""
        if not self.failed_tests:
            return self.build
        failures = self.unexpected
        return next((one for one in failures if one.status == "failed"), (*failures, self.build)[0])

    @property
    def status(self) -> Status:
        return self.outcome.status

    @property
    def is_real(self) -> bool:
        """An error or a skip says nothing about the software."""
        return self.status in ("passed", "failed")

    @property
    def failure(self) -> Failure | None:
        return self.outcome.failure

    @property
    def phase(self) -> str | None:
        """Where it ended: the failing phase, or the last."""
        return self.outcome.phase if self.failure or not self.phases else self.phases[-1].name

    @property
    def signatures(self) -> set[str]:
        return {one.failure.signature for one in self.failures if one.failure}


class Intent(Struct, frozen=True):
    axes: Axes
    runtime: RuntimeName
    definition: str
    elsewhere: bool = False  # another shard's


class Manifest(Struct, frozen=True, kw_only=True):
    """The cells that a run means to build, written before it starts."""

    format: int = FORMAT
    run: str
    machine: str
    cells: tuple[Intent, ...]


def new_run() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{uuid.uuid4().hex[:6]}"


def time_of(run: str) -> datetime:
    return datetime.strptime(run[:15], "%Y%m%dT%H%M%S").replace(tzinfo=UTC)


def this_machine() -> str:
    env = os.environ
    if name := env.get("CI_MPI_MACHINE"):
        return name
    if env.get("RUNNER_ENVIRONMENT") == "github-hosted":  # alike, under a new host name each job
        return f"github-{env.get('ImageOS', '')}-{env.get('RUNNER_ARCH', '')}"
    return socket.gethostname()


def site_of(cell: Cell) -> str:
    """The site of the record that building it here would give."""
    return this_machine() if cell.platform.runtime == "host" else ""
