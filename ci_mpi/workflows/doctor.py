"""What this machine lacks for a matrix, found with no download and no build."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Literal

from ci_mpi.errors import MachineryError
from ci_mpi.execution import cores
from ci_mpi.inputs.cache import Cache
from ci_mpi.matrix.cell import Cell, Platform
from ci_mpi.recipes.recipe import load
from ci_mpi.runtimes.choice import runtime_for
from ci_mpi.workflows.project import Project

_ENOUGH_GB = 5  # an Open MPI build takes about 1
_PACKAGES = {"cc": "gcc", "c++": "g++", "autoreconf": "autoconf automake libtool"}


@dataclass(frozen=True)
class Observation:
    state: Literal["ok", "note", "missing"]  # `missing` stops some cell of the matrix
    topic: str
    text: str


def examine(project: Project) -> Iterator[Observation]:
    cache, matrix = Cache.default(), project.matrix_if_any
    free = shutil.disk_usage(cache.scratch).free >> 30
    advice = "" if free >= _ENOUGH_GB else ". Run `ci-mpi prune`, or set CI_MPI_CACHE to a larger disk"
    yield Observation("note" if advice else "ok", "cache", f"{cache.root}, {free} GiB free{advice}")
    yield Observation("ok", "cores", str(cores.available()))
    if not matrix:
        yield Observation("note", "matrix", "none here. `ci-mpi init` writes one")
        yield from _host([])
        engine = next(_platform(Platform("containers", "docker"), cache))
        yield Observation("ok" if engine.state == "ok" else "note", engine.topic, engine.text)
        return
    cells = [cell for cell in project.vetted(matrix.cells) if not cell.skip]
    yield Observation("ok", "matrix", f"{matrix.path}; cells to build: {len(cells)}")
    for platform in matrix.platforms.values():
        yield from _platform(platform, cache)
    if on_host := [cell for cell in cells if cell.platform.runtime == "host" and not cell.platform.setup]:
        yield from _host(on_host)
    yield from dict.fromkeys(finding for cell in cells for finding in _inputs(cell))


def _platform(platform: Platform, cache: Cache) -> Iterator[Observation]:
    runtime = runtime_for(platform, cache.root, Event())
    try:
        runtime.check()
        yield Observation("ok", platform.name, f"{platform.runtime} is usable")
        yield from (Observation("note", platform.name, note) for note in runtime.notes())
    except MachineryError as error:
        yield Observation("missing", platform.name, str(error))


def _host(cells: Sequence[Cell]) -> Iterator[Observation]:
    packages = [cell.package for cell in cells if "PATH" not in cell.package.env]
    needed = {"cc", "make"} if not cells else set()
    for package in packages:
        needed |= {
            *(package.env.get("CC") or "cc").split()[:1],
            *(package.env.get("MAKE") or "make").split()[:1],
        }
        needed |= {*load(package.recipe).tools, *["patch"] * bool(package.patches)}
        needed |= {"autoreconf"} if package.autogen else set()
    wanted = {"c++": "most MPIs need it", "gfortran": "Fortran bindings need it", "perl": "Open MPI needs it"}
    for tool in [*sorted(needed), *wanted]:
        if path := shutil.which(tool):
            yield Observation("ok", tool, path)
        else:
            why = f"; {wanted[tool]}" if tool in wanted else ""
            how = f"not on the PATH{why}. On Debian: apt-get install {_PACKAGES.get(tool, tool)}"
            yield Observation("missing" if tool in needed else "note", tool, how)


def _inputs(cell: Cell) -> Iterator[Observation]:
    if cell.cuda and cell.cuda.path and not cell.platform.ssh:
        found = os.path.isfile(f"{cell.cuda.path}/include/cuda.h")
        text = cell.cuda.path if found else f"{cell.cuda.path} has no include/cuda.h"
        yield Observation("ok" if found else "missing", f"CUDA {cell.cuda.name}", text)
    for package in (cell.package, *cell.uses, *(project.package for project in cell.downstream)):
        problems = [_unusable(source.location) for source in package.sources]
        if all(problems) and not package.installed:
            yield Observation("missing", f"{package.name} {package.version}", "; ".join(problems))


def _unusable(location: str) -> str:
    if location.startswith("/") and not os.path.exists(location):
        return f"there is no {location}"
    for prefix, tool in (("debian:", "apt-get"), ("git+", "git")):
        if location.startswith(prefix) and not shutil.which(tool):
            return f"its source needs {tool}"
    return ""
