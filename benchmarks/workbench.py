"""A real MPI as a working directory, for local_loop.py and bisection.py."""

import json
import os
import resource
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from ci_mpi.execution import cores
from ci_mpi.inputs.cache import Cache
from ci_mpi.inputs.download import Downloader
from ci_mpi.inputs.sources import Fetcher
from ci_mpi.matrix.cell import Source


@dataclass(frozen=True)
class Mpi:
    version: str
    source: str
    flags: str
    sources: str  # a directory of C files that are all built
    header: str  # one that many of them include


MPIS = {
    "mpich": Mpi(
        "4.2.1",
        "debian:trixie/mpich",
        "--with-device=ch3:nemesis --disable-fortran --disable-cxx --disable-romio --enable-fast=none "
        "--disable-static --without-hwloc --without-cuda",
        "src/mpi/coll/allreduce",
        "src/mpi/coll/algorithms/treealgo/treealgo.h",
    ),
    "openmpi": Mpi(
        "4.1.4",
        "debian:bookworm/openmpi",
        "--disable-mpi-fortran --disable-oshmem --disable-io-romio",
        "ompi/mca/coll/base",
        "ompi/mca/coll/base/coll_base_util.h",
    ),
}


@dataclass(frozen=True)
class Timed:
    wall: float
    cpu: float
    out: str


class Workbench:
    def __init__(self, root: Path, name: str, location: str | None = None) -> None:
        self.root, self.mpi, self.source = root, MPIS[name], root / "src"
        self.cell = f"host/{name}-{self.mpi.version}/nocuda"
        fetched = Fetcher(Cache.default(), Downloader(Event())).fetch([Source(location or self.mpi.source)])
        self.source.mkdir()
        self.sh(f"tar xf {shlex.quote(str(fetched.archive))} -C src")
        entry = {
            "configure": self.mpi.flags.split(),
            "env": {"SOURCE_DATE_EPOCH": "1700000000"},
            "versions": {self.mpi.version: {"source": "./src"}},
        }
        (root / "matrix.yaml").write_text(json.dumps({"platforms": {"host": {}}, "mpi": {name: entry}}))
        (root / "noxfile.py").write_text("from ci_mpi.nox import register\nregister()\n")

    def configure(self, source: str) -> str:
        """sh text, like `make`."""
        configure = f'{source}/configure --prefix="$PWD/prefix" {self.mpi.flags}'
        return f"rm -rf hand && mkdir hand && (cd hand && {configure})"

    @property
    def make(self) -> str:
        return f"make -C hand -j{cores.available()} && make -C hand install"

    def sh(self, command: str) -> Timed:
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        env = os.environ | {"CI_MPI_CACHE": str(self.root / "cache"), "PATH": path}
        began, before = time.perf_counter(), _cpu()
        done = subprocess.run(command, shell=True, cwd=self.root, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"failed: {command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return Timed(time.perf_counter() - began, _cpu() - before, done.stdout)


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def append(path: Path, text: str) -> None:
    with path.open("a") as file:
        file.write(text)
