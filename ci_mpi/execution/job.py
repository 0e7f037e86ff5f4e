"""A cell with its inputs in hand: what to run, what to mount, and the key of its outcome."""

import dataclasses
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from ci_mpi import sh
from ci_mpi.errors import MachineryError
from ci_mpi.execution.provisioner import Provisioner
from ci_mpi.inputs import named_files
from ci_mpi.inputs.cache import Cache, digest, file_digest
from ci_mpi.inputs.directories import Snapshot
from ci_mpi.inputs.sources import Fetched
from ci_mpi.matrix import values
from ci_mpi.matrix.cell import Cell, Compiler, Package
from ci_mpi.recipes import needs, validation
from ci_mpi.recipes.environment import launcher, nodes, options, source_names, variable
from ci_mpi.recipes.focus import focused
from ci_mpi.recipes.plan import Plan, plan
from ci_mpi.recipes.recipe import load
from ci_mpi.recipes.steps import Step
from ci_mpi.results.installs import DependencyPrefix
from ci_mpi.results.record import Origin, Provenance, Record, site_of
from ci_mpi.results.validity import settings_hash
from ci_mpi.runtimes.base import Mount, Runtime, Session, Workspace
from ci_mpi.secrecy import secrets_in

# Raise this when a stored pass would no longer be one, because results are judged differently.
_JUDGING = "2"
_SYSTEM_PREFIXES = ("/", "/usr", "/usr/local")


class RuledOut(Exception):
    """Upstream doesn't support this cell, which only became clear once its platform was probed."""


@dataclass
class Inputs:
    """Everything outside the workspace, by the variable through which scripts find it."""

    mounts: dict[str, tuple[str, Mount]] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)  # paths that the platform has by itself
    identities: dict[str, str] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)

    def mount(self, name: str, mount_name: str, mount: Mount, identity: str) -> None:
        self.mounts[name] = mount_name, mount
        self.identities[name] = identity

    def paths(self, session: Session) -> dict[str, str]:
        mounted = {name: session.path(mount_name) for name, (mount_name, _) in self.mounts.items()}
        return {"WORK": session.work, "PREFIX": f"{session.work}/prefix"} | mounted | self.places

    def header(self, session: Session) -> str:
        return sh.assignments(self.paths(session))


@dataclass(frozen=True)
class Job:
    cell: Cell
    runtime: Runtime
    identity: str  # the platform's, such as an image digest
    plan: Plan
    inputs: Inputs
    provenance: Provenance
    build_key: str
    compilers: str  # hash of the tools and their settings, for the compile cache
    prefix: DependencyPrefix | None  # a dependency's
    facts: Callable[[], dict[str, str]]  # lazy: a container needn't start for a result to be reused
    snapshot: Snapshot | None = None  # of a working directory that is copied in, in place of an archive

    def workspace(self, local: Path) -> Workspace:
        return Workspace(local, dict(self.inputs.mounts.values()), nodes(self.cell))

    @property
    def named_paths(self) -> list[str]:
        """What its tests may read on this machine, outside the workspace."""
        cell = self.cell
        texts = [cell.launcher or "", *(check.run or "" for check in cell.checks)]
        texts += [value for name, value in cell.run_env.items() if name != "PATH"]
        texts += [run for project in cell.downstream for run in project.run]
        used = set(re.findall(r"\$\{?(\w+)", " ".join(texts))) - {"PATH"}
        packages = (cell.package, *(project.package for project in cell.downstream))
        values = [value for package in packages for name, value in package.env.items() if name in used]
        return named_files.mentioned([" ".join([*texts, *values])]) if cell.platform.runtime == "host" else []


def secrets_of(cell: Cell) -> list[str]:
    packages = [cell.package, *cell.uses, *(project.package for project in cell.downstream)]
    texts = [*cell.platform.setup, *cell.compiler.setup, *(check.run or "" for check in cell.checks)]
    found = secrets_in(cell.run_env, texts + [run for project in cell.downstream for run in project.run])
    return found + [secret for package in packages for secret in secrets_in(package.env, package.configure)]


def resolve(cell: Cell, provisioner: Provisioner, cache: Cache, dependencies: Mapping[str, Record]) -> Job:
    ready = provisioner.platform(needs.platform(cell))
    inputs = gather(cell, provisioner)
    for used in cell.uses:
        if (record := dependencies.get(used.name)) and record.build_key:
            mount = Mount(DependencyPrefix.of(cache, record.build_key).path)
            inputs.mount(variable(used, "PREFIX"), f"deps/{used.name}", mount, record.build_key)
            inputs.identities |= record.inputs

    def facts() -> dict[str, str]:
        found = provisioner.probe(cell)
        _check_platform(cell, found, inputs)
        return found

    probed = {} if ready.runtime.pinned else facts()
    gpu = "gpu" in probed if cell.platform.gpu is None else cell.platform.gpu
    known = replace(cell, platform=replace(cell.platform, gpu=gpu))
    built = [p for p in (cell.package, *(project.package for project in cell.downstream)) if not p.installed]
    if any(option.compiler for p in built for option in options(p, known, any_compiler=True)):
        known = replace(known, compiler=replace(cell.compiler, found=_compilers(facts())))
    steps = focused(plan(known, ready.runtime.setup), cell.focus)
    # The compile cache checks system headers itself, so they stay out of its key.
    tools = sorted(item for item in probed.items() if item[0] not in ("system-files", needs.LACKS))
    toolchain, package, recipe = provisioner.toolchain(cell), cell.package, load(cell.package.recipe)
    identities = inputs.identities
    of_projects = {name for project in cell.downstream for name in source_names(project.package)}
    build_key = digest(
        toolchain,
        repr((cell.axes.toolchain, cell.platform.runtime, cell.platform.ssh, cell.is_dependency)),
        repr((site_of(cell), package.name, package.version, cell.axes.cuda, inputs.places)),
        repr(sorted(item for item in identities.items() if item[0] not in of_projects)),
        *set_up_files(cell),
        *map(repr, steps.building),
    )
    key = digest(
        _JUDGING,
        build_key,
        repr(
            (recipe.public_symbols, recipe.unversioned_prereleases, recipe.owns, sorted(identities.items()))
        ),
        repr(recipe.public_headers),
        *map(_step_digest, steps.steps[len(steps.building) :]),
    )
    provenance = Provenance(
        source=inputs.origins.get(variable(package, "ARCHIVE")),
        inputs=dict(identities),
        definition=settings_hash(cell),
        toolchain=toolchain,
        build_key=build_key,
        key=key,
    )
    prefix = DependencyPrefix.of(cache, build_key) if cell.is_dependency else None
    if prefix:
        inputs.mount("PREFIX", f"deps/{package.name}", Mount(prefix.path, writable=True), build_key)
    of_compiler = [] if cell.compiler == Compiler() else [repr(cell.compiler), identities.get("COMPILER", "")]
    compilers = digest(ready.identity, repr(tools), repr(package.env), *ready.runtime.setup, *of_compiler)
    snapshot = None if package.installed else provisioner.source(package, cell).snapshot
    return Job(
        cell,
        ready.runtime,
        ready.identity,
        steps,
        inputs,
        provenance,
        build_key,
        compilers,
        prefix,
        facts,
        snapshot,
    )


_command_digest = lru_cache(digest)  # most cells share their longest commands


def _step_digest(step: Step) -> str:
    return repr(dataclasses.replace(step, command=_command_digest(step.command)))


def _compilers(facts: Mapping[str, str]) -> dict[str, str]:
    """Their major versions. A Fortran compiler that isn't gfortran has none."""
    family, _, version = facts.get("#gcc", "").partition(" ")
    gfortran = re.match(r"GNU Fortran (?:\(.*\) )?(\d+)", facts.get("fortran", ""))
    return {family: version, "gfortran": gfortran[1] if gfortran else ""}


def set_up_files(cell: Cell) -> list[str]:
    """On the host, a set-up line may run a script that lies outside everything else."""
    lines = [*cell.platform.setup, *cell.compiler.setup]
    paths = named_files.paths_in(lines) if cell.platform.runtime == "host" else []
    return list(named_files.states(filter(os.path.isfile, paths)).values())


def gather(cell: Cell, provisioner: Provisioner) -> Inputs:
    """Get all of a cell's inputs but its built dependencies."""
    inputs = Inputs()
    for package in (cell.package, *(project.package for project in cell.downstream)):
        if not package.installed:
            _add_source(inputs, package, provisioner.source(package, cell))
    if cell.package.installed:
        _add_installed(inputs, "PREFIX", cell.package.installed, cell, provisioner)
    for used in cell.uses:
        if used.installed:
            _add_installed(inputs, variable(used, "PREFIX"), used.installed, cell, provisioner)
    if compiler := provisioner.compiler(cell):
        inputs.mount("COMPILER", "compiler", Mount(compiler.path, pinned=True), compiler.identity)
    if cell.cuda and cell.cuda.path and cell.platform.ssh:
        inputs.places["CUDA"] = cell.cuda.path
    elif cell.cuda:
        toolkit = provisioner.toolkit(cell.cuda, cell.platform)
        inputs.mount("CUDA", "cuda", Mount(toolkit.path), toolkit.identity)
    return inputs


def _add_source(inputs: Inputs, package: Package, fetched: Fetched) -> None:
    name = variable(package, "ARCHIVE")
    inputs.mount(name, f"sources/{package.name}.tar", Mount(fetched.archive), fetched.sha256)
    patches = {}
    for number, path in enumerate(package.patches, 1):
        patches[os.path.basename(path)] = sha256 = file_digest(path)
        mount_name = f"sources/{package.name}-{number}.patch"
        inputs.mount(variable(package, f"PATCH{number}"), mount_name, Mount(Path(path)), sha256)
    inputs.origins[name] = Origin(fetched.location, fetched.sha256, patches, fetched.commit, fetched.note)


def _add_installed(inputs: Inputs, name: str, where: str, cell: Cell, provisioner: Provisioner) -> None:
    on_host = cell.platform.runtime == "host"
    if where.startswith("conda:"):
        found = provisioner.conda(where, cell.platform)
        inputs.mount(name, name.lower(), Mount(found.path, pinned=True), found.identity)
    elif cell.platform.ssh or where in _SYSTEM_PREFIXES or not (on_host or os.path.isdir(where)):
        # It is part of the platform. An image's digest shows when it changes. Without an image nothing does,
        # so the result is never reused.
        inputs.places[name] = where
        inputs.identities[name] = where if cell.platform.image else provisioner.began
    elif os.path.isdir(where):
        inputs.mount(name, name.lower(), Mount(Path(where), pinned=True), provisioner.site(where).identity)
    else:
        raise MachineryError("missing-dependency", f"there is no directory {where}")


def _check_platform(cell: Cell, facts: Mapping[str, str], inputs: Inputs) -> None:
    """A platform that lacks a tool, or isn't what it says, must not fail the software under test."""
    platform = cell.platform
    by_srun = (launcher(cell) or "").split()[:1] == ["srun"]
    if by_srun and not (platform.runtime == "host" and "SLURM_JOB_ID" in os.environ):
        raise MachineryError("engine-failure", "srun needs a host platform in a Slurm job. Add --slurm.")
    if complaint := needs.complaint(platform.name, needs.lacking(needs.of(cell), facts), facts):
        raise MachineryError("missing-tool", complaint)
    if cell.compiler != Compiler() and "#pointer" not in facts:
        problem = f"on platform {platform.name}, the C compiler of {cell.compiler.name} doesn't run"
        raise MachineryError("missing-tool", f"{problem}: {facts.get('cc')}")
    arch = values.architecture(facts.get("arch", ""))
    if platform.arch and platform.image:
        if platform.arch == "i386" and facts.get("#pointer") != "4":
            arch = "64-bit"
        if not arch.startswith(platform.arch.removesuffix("hf").removesuffix("el")):
            raise MachineryError("image-failure", f"{platform.image} is {arch}, not {platform.arch}")
    if platform.gpu and "gpu" not in facts:
        raise MachineryError(
            "engine-failure", f"platform {platform.name} asks for a GPU; nvidia-smi shows none"
        )
    if "CUDA" in inputs.mounts and not cell.force:
        toolkit = inputs.mounts["CUDA"][1].local
        if reason := validation.too_new_for_nvcc(cell, toolkit, facts.get("#gcc", "")):
            raise RuledOut(reason)
