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

from ci_mpi import disk
from ci_mpi.execution import cores
from ci_mpi.inputs.cache import Cache, file_digest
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
    def __init__(self, root: Path, name: str, location: str | None = None, *, tests: bool = True) -> None:
        """A `root` that an earlier run has left is used as it is."""
        self.root, self.mpi, self.source = root, MPIS[name], root / "src"
        self.cell = f"host/{name}-{self.mpi.version}/nocuda"
        if not self.source.exists():
            fetched = Fetcher(Cache.default(), Downloader(Event())).fetch(
                [Source(location or self.mpi.source)]
            )
            self.source.mkdir(parents=True)
            self.sh(f"tar xf {shlex.quote(str(fetched.archive))} -C src")
        entry = {
            "configure": self.mpi.flags.split(),
            "env": {"SOURCE_DATE_EPOCH": "1700000000"},
            "versions": {self.mpi.version: {"source": "./src"}},
        }
        if not tests:  # with no binding, there is no smoke test
            (root / "untested.yaml").write_text(json.dumps({"extends": name, "bindings": {"c": "false"}}))
            entry["recipe"] = "./untested.yaml"
        matrix = {"platforms": {"host": {}}, "conformance": tests, "mpi": {name: entry}}
        (root / "matrix.yaml").write_text(json.dumps(matrix))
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
        env = os.environ | dict.fromkeys(("CI_MPI_CACHE", "CI_MPI_SCRATCH"), f"{self.root}/cache")
        env["PATH"] = path
        began, before = time.perf_counter(), _cpu()
        done = subprocess.run(command, shell=True, cwd=self.root, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"failed: {command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return Timed(time.perf_counter() - began, _cpu() - before, done.stdout)


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def contents(prefix: Path) -> dict[str, str]:
    """Each installed file's mode and checksum, or a link's target."""
    return {
        name: os.readlink(entry)
        if entry.is_symlink()
        else f"{entry.stat().st_mode} {file_digest(entry.path)}"
        for name, entry in disk.entries(prefix)
    }


def append(path: Path, text: str) -> None:
    with path.open("a") as file:
        file.write(text)
