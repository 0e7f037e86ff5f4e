"""What this machine lacks for a matrix, found with no download and no build."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Literal

from msgspec.structs import replace

from ci_mpi.errors import MachineryError
from ci_mpi.execution import cores
from ci_mpi.execution.events import Observer
from ci_mpi.execution.options import Options
from ci_mpi.execution.provisioner import Provisioner
from ci_mpi.inputs.cache import Cache
from ci_mpi.matrix.cell import Cell, Compiler, Package, Platform
from ci_mpi.recipes import needs
from ci_mpi.recipes.needs import Need
from ci_mpi.runtimes.choice import runtime_for
from ci_mpi.workflows.project import Project

_ENOUGH_GB = 5  # an Open MPI build takes about 1
State = Literal["ok", "note", "missing"]


@dataclass(frozen=True)
class Observation:
    state: State  # `missing` stops some cell of the matrix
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
        yield from _host([Cell(Platform("host"), Package("any", "0", "autotools"))], project)
        engine = next(_platform(Platform("containers", "docker"), cache))
        yield Observation("ok" if engine.state == "ok" else "note", engine.topic, engine.text)
        return
    cells = [cell for cell in project.vetted(matrix.cells) if not cell.skip]
    yield Observation("ok", "matrix", f"{matrix.path}; cells to build: {len(cells)}")
    for platform in matrix.platforms.values():
        yield from _platform(platform, cache)
    if on_host := [cell for cell in cells if cell.platform.runtime == "host"]:
        yield from _host(on_host, project)
    yield from dict.fromkeys(finding for cell in cells for finding in _inputs(cell))


def _platform(platform: Platform, cache: Cache) -> Iterator[Observation]:
    runtime = runtime_for(platform, cache.root, Event())
    try:
        runtime.check()
        yield Observation("ok", platform.name, f"{platform.runtime} is usable")
        yield from (Observation("note", platform.name, note) for note in runtime.notes())
    except MachineryError as error:
        yield Observation("missing", platform.name, str(error))


def _host(cells: Sequence[Cell], project: Project) -> Iterator[Observation]:
    """Asks the same probe as a run does, and ends each platform with one line that installs all it lacks."""
    provisioner = Provisioner(Options(project.store, offline=True), Observer(), Event())
    lacking: dict[str, list[Need]] = {}
    facts: dict[str, str] = {}
    found: list[Observation] = []
    for cell in cells:
        # An installed compiler is fetched by the run. The platform's own stands in for it here.
        probed = replace(cell, compiler=Compiler()) if cell.compiler.family else cell
        wanted = [*needs.of(probed), *(Need.usual(name, optional=True) for name in ("c++", "fortran"))]
        try:
            facts = provisioner.probe(probed)
        except MachineryError as error:
            found.append(Observation("missing", cell.axes.toolchain, str(error)))
            continue
        absent = needs.lacking(wanted, facts)
        lacking.setdefault(cell.platform.name, []).extend(absent)
        for need in wanted:
            state: State = "ok" if need not in absent else "note" if need.optional else "missing"
            usual = "found" if state == "ok" else f"not on platform {cell.platform.name}"
            found.append(Observation(state, need.name, facts.get(need.name, usual)))
    stopping = {one.topic for one in found if one.state == "missing"}
    yield from dict.fromkeys(one for one in found if one.state != "note" or one.topic not in stopping)
    for name, absent in lacking.items():
        if absent:
            state = "note" if all(need.optional for need in absent) else "missing"
            yield Observation(state, name, f"Run: {needs.command(absent, facts)}")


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
