"""One budget of cores for all running cells, also those of other processes, as under `nox -j`.

A core is a lock on a file, so a killed process gives its cores back. A cell holds one from start to
finish. While it runs make it borrows idle ones, and hands them to make as jobserver tokens.
"""

import heapq
import itertools
import math
import os
import select
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread
from typing import IO

from ci_mpi import disk
from ci_mpi.errors import Interrupted

_BYTES_A_JOB = 1 << 30
_TICK = 0.02


def available() -> int:
    """What the affinity mask, Slurm's allocation, the cgroup's quota and the memory all allow."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    if (allocated := os.environ.get("SLURM_CPUS_ON_NODE", "")).isdigit():
        limits.append(int(allocated))
    memory = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for group in cgroups():
        quota = _numbers(group / "cpu.max") or _numbers(
            group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"
        )
        if len(quota) == 2 and quota[0] > 0:
            limits.append(math.ceil(quota[0] / quota[1]))
        memory += _numbers(group / "memory.max") or _numbers(group / "memory.limit_in_bytes")
    return max(1, min(*limits, round(min(memory) / _BYTES_A_JOB)))


def cgroups() -> Iterator[Path]:
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or {"cpu", "memory"} & set(controllers.split(",")):
                own = Path(path.lstrip("/"))
                yield from (Path("/sys/fs/cgroup", controllers, level) for level in (own, *own.parents))


def _numbers(*files: Path) -> list[int]:
    try:
        return [int(word) for file in files for word in file.read_text().split()]
    except OSError, ValueError:  # absent, or "max"
        return []


class Cores:
    def __init__(self, directory: Path, count: int, stop: Event) -> None:
        self.count = count
        self._files = [directory / str(number) for number in range(count)]
        self._waiting = directory / "waiting"
        self._stop = stop
        self._queue: list[tuple[int, int]] = []
        self._tickets = itertools.count()
        self._guard = Lock()

    def _take(self) -> IO[bytes] | None:
        return next(filter(None, map(disk.try_lock, self._files)), None)

    def hold(self, rank: int = 0) -> IO[bytes]:
        """Wait for a core. Of this process's cells the lowest rank goes first."""
        with self._guard:
            ticket = (rank, next(self._tickets))
            heapq.heappush(self._queue, ticket)
        try:
            with disk.lock(self._waiting, self._stop, shared=True):
                while not (self._queue[0] == ticket and (core := self._take())):
                    if self._stop.wait(_TICK if self._queue[0] == ticket else 5 * _TICK):
                        raise Interrupted
                return core
        finally:
            with self._guard:
                self._queue = sorted(other for other in self._queue if other != ticket)

    @contextmanager
    def hold_all(self) -> Iterator[None]:
        """Wait until no cell runs, also on the cores that only another process's budget has."""
        with ExitStack() as stack:
            with disk.lock(self._waiting, self._stop, shared=True):
                for file in sorted({*self._files, *self._waiting.parent.glob("[0-9]*")}):
                    stack.enter_context(disk.lock(file, self._stop))
            yield

    def _wanted(self) -> bool:
        """Whether a cell waits to start. It comes first: its configure can use only one core anyway."""
        if self._queue or not (alone := disk.try_lock(self._waiting)):
            return True
        alone.close()
        return False

    @contextmanager
    def borrow(self) -> Iterator[int]:
        """Hold the cores that are idle now, for a make with no jobserver. Yields its number of jobs."""
        with ExitStack() as stack:
            jobs = 1
            while not self._wanted() and (core := self._take()):
                stack.enter_context(core)
                jobs += 1
            yield jobs

    @contextmanager
    def jobserver(self, fifo: Path) -> Iterator[None]:
        """Keep a FIFO supplied with a token for each idle core, and take back those that make leaves."""
        disk.remove(fifo)
        os.mkfifo(fifo, 0o600)
        pipe = os.open(fifo, os.O_RDWR | os.O_NONBLOCK | os.O_NOFOLLOW)
        done = Event()
        feeder = Thread(target=self._feed, args=(pipe, done), daemon=True)
        feeder.start()
        try:
            yield
        finally:
            done.set()
            feeder.join()
            os.close(pipe)
            disk.remove(fifo)

    def _feed(self, pipe: int, done: Event) -> None:
        borrowed: list[IO[bytes]] = []
        while not done.wait(_TICK):
            with suppress(BlockingIOError):  # make was quicker
                if select.select([pipe], [], [], 0)[0]:
                    for _ in os.read(pipe, len(borrowed)):
                        borrowed.pop().close()
                elif len(borrowed) < self.count - 1 and not self._wanted():
                    for _ in range(max(1, len(borrowed))):  # doubling, to fill a large machine quickly
                        if core := self._take():
                            borrowed.append(core)
                            os.write(pipe, b"+")
        for core in borrowed:
            core.close()
