"""The one rule for whether a stored result is still valid, and whether it can replace a build."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

from ci_mpi.inputs import named_files
from ci_mpi.inputs.cache import digest, file_digest
from ci_mpi.matrix import values
from ci_mpi.matrix.cell import SYSTEM, Cell, Downstream, Limits, Package
from ci_mpi.recipes.recipe import load
from ci_mpi.results.evidence import since_rebuild
from ci_mpi.results.record import Record, new_run, this_machine
from ci_mpi.results.store import History, Store


@dataclass(frozen=True)
class Today:
    """What a cell's provenance would be now. Parts that need a build or a download are left out."""

    definitions: Collection[str] | None = None  # its settings hash is one of these
    contents: Collection[tuple[str, ...]] | None = None  # and its source one of these
    inputs: Mapping[str, Collection[str]] = field(default_factory=dict)
    toolchains: Callable[[], Collection[str]] | None = None  # called only for a host cell of this machine
    key: str | None = None


def outdated(record: Record, today: Today) -> str | None:
    """Why a result is no longer valid, worded to follow "the result". None if it is valid."""
    if record.source and today.contents is not None and record.source.content not in today.contents:
        return "is out of date, since its source has changed"
    if any(record.inputs[name] not in now for name, now in today.inputs.items() if name in record.inputs):
        return "was built with other sources than the matrix names now"
    if today.definitions is not None and record.definition not in today.definitions:
        return "was built with other settings, or on another platform, than the matrix has now"
    if today.key and record.key != today.key:
        return "was built with other commands or tools than a build would use now"
    if record.reads and record.site == this_machine() and (path := named_files.changed(record.reads)):
        return f"read {path}, which has changed since"
    is_ours = record.toolchain and record.site and record.node == os.uname().nodename
    if is_ours and today.toolchains and record.toolchain not in today.toolchains():
        return "was built before this machine's compilers, headers or libraries changed"
    return None


class Policy(msgspec.Struct, frozen=True, kw_only=True):
    """What a command asks of the results that it takes."""

    began: str = msgspec.field(default_factory=new_run)
    clean: bool = False  # no objects were reused
    incremental: bool = False  # a working directory may be built in the tree of its last build
    rebuild: bool = False  # this command built them, and earlier ones are set aside
    reuse_failures: bool = False  # a failure isn't tried again
    audited: frozenset[str] = frozenset()  # cells whose result must be of a clean build
    fresh: frozenset[str] = frozenset()  # cells that this command must have built, cleanly
    installs: frozenset[str] = frozenset()  # cells whose install must be kept, and not only their result
    quotas: dict[str, dict[str, int]] = {}  # cell -> test -> attempts

    def wants_clean(self, cell: Cell) -> bool:
        # A dependency is always built clean, since clean builds will be made on top of it.
        return self.clean or cell.is_dependency or cell.id in self.fresh or cell.id in self.audited

    def allows(self, cell: Cell, clean: bool, incremental: bool) -> bool:
        """Whether a build that was made in this way will do."""
        return (clean or not self.wants_clean(cell)) and (self.incremental or not incremental)

    def is_recent(self, cell: Cell, built: str) -> bool:
        """Whether an install, or a result of it, is new enough."""
        return built == self.began or not (self.rebuild or cell.id in self.fresh)


def reusable(cell: Cell, history: History, today: Today, policy: Policy, store: Store) -> Record | None:
    """The stored result to use in place of a build. It is the newest, so no pass hides a later failure."""
    standing = [record for record in history.records if not outdated(record, today)]
    # After an error, build again: the command that met it had already found the earlier results wanting.
    valid = since_rebuild(standing) if standing and standing[-1].is_real else []
    last = next((r for r in reversed(valid) if policy.allows(cell, r.clean, r.incremental)), None)
    if history.gap or not (last and policy.is_recent(cell, last.built) and store.is_whole(last)):
        return None
    doubtful = any(one.status == "error" or one.suspects_machine for one in last.failures)
    tries_again = last.unexpected and (doubtful or not policy.reuse_failures)
    return None if tries_again and (last.first_run or last.run) < policy.began else last


def short_of(record: Record, quotas: Mapping[str, int], store: Store) -> bool:
    """Whether one of its tests has had fewer attempts than asked for."""
    tests = ((store.test(record, name), quota) for name, quota in quotas.items())
    return any(t and t.status in ("passed", "failed") and max(t.attempts, t.quota) < n for t, n in tests)


def settings_hash(cell: Cell) -> str:
    """A hash of the cell's settings. It needs no download, and is the same on every machine."""
    platform = cell.platform
    image = platform.image or ""
    image = os.path.basename(image) if image.startswith("/") else image
    settings = [
        [
            platform.runtime,
            image,
            platform.arch,
            platform.ssh,
            platform.packages,
            platform.setup,
            platform.gpu,
        ],
        [cell.run_env, cell.launcher, cell.timeout, cell.checks, bool(cell.skip)],
        _package(cell.package),
        [(used.name, used.version, _package(used)) for used in cell.uses],
        [_project(project) for project in cell.downstream],
    ]
    if cell.compiler.name != SYSTEM:  # so that results from before this axis existed stay valid
        settings.append([cell.compiler])
    if platform.limits != Limits():
        settings.append([platform.limits])
    settings += [["nodes", platform.nodes]] if platform.nodes > 1 else []
    settings += [] if cell.conformance else [["no conformance"]]
    return digest(msgspec.json.encode(settings).decode())[:16]


def _project(project: Downstream) -> list[object]:
    package, chosen = project.package, project.tests or project.checks
    return [package.name, package.version, _package(package), project.run, *([chosen] if chosen else [])]


def _package(package: Package) -> list[object]:
    installed = package.installed and os.path.basename(package.installed)
    return [
        package.configure,
        package.env,
        installed,
        _recipe(package.recipe),
        *package.sanitize,
        *package.autogen_arguments,
    ]


@cache
def _recipe(name: str) -> str:
    """A built-in recipe is hashed by name only, so that stored results stay valid after an upgrade."""
    if not name.startswith("/"):
        return name
    parent = load(name).extends
    return digest(file_digest(name), _recipe(values.recipe(parent, Path(name).parent)) if parent else "")
