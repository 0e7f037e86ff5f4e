"""Which runtime a platform gets."""

from importlib import import_module
from pathlib import Path
from threading import Event

from ci_mpi.matrix.cell import Platform
from ci_mpi.runtimes.base import Runtime


def runtime_for(platform: Platform, cache: Path, stop: Event, *, offline: bool = False) -> Runtime:
    """The runtime `docker` is the class Docker of docker/, and so on."""
    kind: type[Runtime] = getattr(
        import_module(f"ci_mpi.runtimes.{platform.runtime}"), platform.runtime.title()
    )
    return kind(platform, cache, stop, offline=offline)
