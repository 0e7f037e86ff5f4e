"""What object reuse needs to know of a build."""

import msgspec

HOOK_VARIABLE = "CI_MPI_HOOK"
HOOK_DIRECTORY = ".objects"
READY = b"ready"
STUCK_SECONDS = 300  # after which a server is taken to hang, as on a file system that is gone


class Tree(msgspec.Struct, frozen=True):
    """A work directory, holding src and build, in which configure has run."""

    local: str  # as this process sees it
    path: str  # as the build sees it
    toolchain: str  # hash of what is pinned outside the work directory
    host: bool  # the build sees this process's file system
    mounts: tuple[str, ...] = ()  # read-only directories, as the build sees them


class ServerSettings(msgspec.Struct, frozen=True):
    """What a server is started with."""

    tree: Tree
    root: str
    family: str
    limit_bytes: int
    patience_seconds: float


class CacheMiss(Exception):
    """Reuse can't be shown to be safe, so the object is compiled."""
