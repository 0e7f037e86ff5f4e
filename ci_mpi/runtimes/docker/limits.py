"""What one container may use, so that a runaway build can't take the other cells with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ci_mpi.matrix.cell import Limits
from ci_mpi.runtimes.base import HitLimit

_PROCESSES, _FILE_MB = 16384, 16384
EXEC_THREADS = 8  # what the engine needs in a container to start a command there
HITS: dict[int, HitLimit] = {71: "out-of-memory", 72: "too-many-processes"}
# The engine's own flag is set only once the container has ended, so ask its cgroup, of version 1 or 2.
# It starts no process, since there may be no room for one.
ASK = """cd /sys/fs/cgroup 2>/dev/null || exit 0
counted() {
  [ -r "$1" ] && while read -r name n; do [ "$name" != "$2" ] || [ "$n" = 0 ] || exit "$3"; done <"$1"
}
counted memory.events oom_kill 71; counted memory/memory.oom_control oom_kill 71
counted pids.events max 72; counted pids/pids.events max 72
exit 0"""


@dataclass(frozen=True)
class InForce:
    """In bytes. None where the engine can't set it."""

    memory: int | None
    with_swap: int | None
    processes: int | None
    file: int

    @property
    def host_config(self) -> dict[str, Any]:
        return {
            "mem_limit": self.memory,
            "memswap_limit": self.with_swap,
            "pids_limit": self.processes,
        }

    @property
    def options(self) -> str:
        """The same, for `docker run`."""
        named = {"memory": self.memory, "memory-swap": self.with_swap, "pids-limit": self.processes}
        return " ".join(f"--{k}={v}" for k, v in named.items() if v)

    @property
    def command(self) -> str:
        """The file size is set from inside: asked for one ulimit, Podman drops all that a site has set."""
        return f"ulimit -f {self.file // 512} 2>/dev/null"


def in_force(asked: Limits, info: Mapping[str, Any]) -> InForce:
    """`info` is the engine's. A rootless one may have no cgroups."""
    wanted = asked.memory_mb << 20 if asked.memory_mb else info.get("MemTotal", 0) * 3 // 4
    memory = wanted if wanted and info.get("MemoryLimit") else None
    processes = (asked.processes or _PROCESSES) if info.get("PidsLimit") else None
    return InForce(
        memory, memory if info.get("SwapLimit") else None, processes, (asked.file_mb or _FILE_MB) << 20
    )


def unenforced(info: Mapping[str, Any]) -> list[str]:
    lacking = [
        name for name, key in (("memory", "MemoryLimit"), ("processes", "PidsLimit")) if not info.get(key)
    ]
    return [f"this engine can't limit a container's {' or '.join(lacking)}"] if lacking else []
