"""What every runtime offers: a platform to get ready, and sessions that run sh scripts on it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import IO, Literal

from ci_mpi import disk
from ci_mpi.errors import Interrupted, MachineryError
from ci_mpi.matrix.cell import Platform

MAX_LOG_BYTES = 256 << 20
TICK = 0.1  # a stream yields at least this often, so that limits are kept while it is silent
CONTAINER_ROOT = "/ci-mpi"

HitLimit = Literal["out-of-memory", "too-many-processes"]
# A script's output in chunks (empty ones while it is silent), then its exit status.
Stream = Generator[bytes, None, int]


@dataclass(frozen=True)
class Mount:
    """A local file or directory that a build needs."""

    local: Path
    writable: bool = False
    pinned: bool = False  # paths are written into it, so the build must see it at its local path


@dataclass(frozen=True)
class Workspace:
    local: Path  # an existing directory, which is the build's own
    mounts: Mapping[str, Mount] = field(default_factory=dict)  # by a short name, such as deps/hwloc
    nodes: int = 1  # of a Slurm job, which must all see it
    earlier: str = ""  # where an earlier session's scripts saw it, for a runtime that chooses the place


@dataclass(frozen=True)
class Exit:
    status: int
    cut_short: Literal["timeout", "endless-output"] | HitLimit | None = None

    @property
    def ok(self) -> bool:
        return self.status == 0 and not self.cut_short


class Session(ABC):
    """A place to run one cell's scripts. Closing it ends every process that they started."""

    work: str  # the workspace, as scripts see it
    shares_files = True  # scripts work in the local directory itself, so a FIFO there reaches them

    def __init__(self, workspace: Workspace, stop: Event) -> None:
        self.workspace = workspace
        self.stop = stop

    @abstractmethod
    def path(self, mount: str) -> str:
        """Where scripts see a mount."""

    @abstractmethod
    def stream(self, script: str) -> Stream:
        """Run a script with sh, in a scrubbed environment and with no input. May raise MachineryError."""

    @abstractmethod
    def kill(self) -> None:
        """End all that is running. More scripts may follow."""

    @abstractmethod
    def interact(self, script: str) -> int:
        """Run a script on the user's terminal."""

    def close(self) -> None:
        self.kill()

    def download(self, *patterns: str) -> None:  # noqa: B027
        """Bring files to the local workspace: `dir/` is a whole tree, others are names for `find -name`."""

    def pack(self, archive: Path) -> None:  # noqa: B027
        """Put the workspace in a tar file, if closing the session would lose it."""

    def unpack(self, archive: Path) -> None:
        """Fill the workspace from a tar file."""
        disk.tar("xf", archive, self.workspace.local)

    def hit_limit(self) -> HitLimit | None:
        """What the kernel denied the script that has just failed."""
        return None

    def two_nodes(self) -> AbstractContextManager[tuple[Session, Session]]:
        """Sessions on the hosts node1 and node2, which share this workspace and reach only each other."""
        problem = "the two-nodes check needs a Docker platform. Under Slurm, use the platform's 'nodes'."
        raise MachineryError("engine-failure", problem)

    def run(self, script: str, log: IO[bytes], timeout: float) -> Exit:
        deadline, written = time.monotonic() + timeout, 0
        with closing(self.stream(script)) as stream:
            while not self.stop.is_set():
                try:
                    chunk = next(stream)
                except StopIteration as end:
                    return Exit(end.value, self.hit_limit() if end.value else None)
                written += log.write(chunk)
                log.flush()
                if written > MAX_LOG_BYTES or time.monotonic() > deadline:
                    break
        self.kill()  # only now: an engine is slow to end what has output waiting
        if self.stop.is_set():
            raise Interrupted
        return Exit(-1, "endless-output" if written > MAX_LOG_BYTES else "timeout")


class Runtime(ABC):
    """One platform. Threads share it."""

    pinned = False  # `ready` names the whole toolchain, so it needn't be probed for a cell's key

    def __init__(self, platform: Platform, cache: Path, stop: Event, *, offline: bool = False) -> None:
        self.platform = platform
        self.cache = cache
        self.stop = stop
        self.offline = offline

    @property
    def setup(self) -> tuple[str, ...]:
        """Lines to run before every script."""
        return self.platform.setup

    @property
    def personality(self) -> list[str]:
        # A 32-bit container shares the 64-bit kernel, and config.guess asks the kernel.
        return ["linux32"] if self.platform.arch == "i386" else []

    @abstractmethod
    def check(self) -> None:
        """Quickly raise a MachineryError that says what this machine lacks and how to get it."""

    def notes(self) -> list[str]:
        """What else `ci-mpi doctor` should say, once `check` has passed."""
        return []

    def ready(self) -> str:
        """Build or fetch what the platform needs, and return its identity, such as an image digest."""
        self.check()
        return ""

    @abstractmethod
    def open(self, workspace: Workspace) -> Session: ...

    @abstractmethod
    def standalone(self, mounts: Mapping[str, tuple[str, Mount]]) -> str:
        """sh text for a repro script, to run "$DIR/work/build.sh" on the platform without ci-mpi.

        `mounts` gives, for each variable that build.sh reads, the mount's name and the mount. The same
        variables hold the local paths when this text starts. build.sh also reads WORK.
        """


def container_path(name: str, mount: Mount) -> str:
    return str(mount.local) if mount.pinned else f"{CONTAINER_ROOT}/{name}"
