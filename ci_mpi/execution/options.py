"""How a run is to be done."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ci_mpi.inputs.cache import Cache
from ci_mpi.results.store import Store
from ci_mpi.results.validity import Policy


@dataclass(frozen=True)
class Options:
    store: Store
    cache: Cache = field(default_factory=Cache.default)
    policy: Policy = field(default_factory=Policy)
    offline: bool = False
    jobs: int | None = None  # cores to use; None for all that this process may
    rules: Sequence[Path] = ()  # users' failure rules
    cache_gb: int = 20
