"""Which cells a command means: globs, MPI@VERSION, and shards."""

import os
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from ci_mpi.errors import UsageError, suggestion
from ci_mpi.matrix import values, versions
from ci_mpi.matrix.cell import DEFAULT_VARIANT, Cell, Source
from ci_mpi.matrix.expand import Matrix, matches
from ci_mpi.matrix.spec import SourceSpec, VersionSpec
from ci_mpi.secrecy import without_credentials

_ARCHIVE = re.compile(r"(\.orig)?\.(tar(\.\w+)?|tgz|tbz2?|txz|zip)$")


@dataclass(frozen=True)
class Release:
    """A version named on the command line, perhaps with a source of its own."""

    name: str
    version: str
    source: str | None = None
    sha256: str | None = None  # set when the source is a stored result's

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


def is_release(text: str) -> bool:
    return "@" in text or "://" in text or bool(_ARCHIVE.search(text))


def parse_release(text: str, names: Sequence[str]) -> Release:
    """NAME@VERSION, NAME@SOURCE, NAME@VERSION=SOURCE, or a tarball whose file name tells both."""
    parts = re.fullmatch(r"(?:([\w.+ -]+)@)?(?:([\w.+-]+)=)?(.*)", text, re.S)
    assert parts
    name, version, rest = parts.groups()
    name = name and values.package_name(name)
    source = None
    if version or values.is_path(rest) or _ARCHIVE.search(rest):
        source = values.location(rest, Path.cwd())
        if source.startswith("/") and not os.path.exists(source):
            raise UsageError(f"there is no file or directory {source}")
        stem = _ARCHIVE.sub("", unquote(re.split(r"[?#]", source)[0]).rstrip("/").rpartition("/")[2])
        fitting = [known for known in names if stem.lower().startswith((f"{known}-", f"{known}_"))]
        name = name or max(fitting, key=len, default=names[0] if len(names) == 1 else None)
        version = version or _version_in(stem, name or "")
    if not name or not (version or rest):
        raise UsageError(f"'{without_credentials(text)}' is not of the form MPI@VERSION, MPI@URL or MPI@FILE")
    return Release(name, values.version(version or rest), source)


def _version_in(stem: str, name: str) -> str:
    if re.match(f"(?i){re.escape(name)}[-_].", stem):
        stem = stem[len(name) + 1 :]
    elif numbered := re.search(r"[-_](v?\d.*)", stem):
        stem = numbered[1]
    return re.sub(r"[^A-Za-z0-9._+-]", "-", stem).strip("._+-") or "candidate"


def known_names(matrix: Matrix) -> list[str]:
    return [*matrix.mpis, *matrix.dependencies]


def release_cells(
    matrix: Matrix, release: Release, like: str | None = None, *, every_extra: bool = False
) -> list[Cell]:
    """The cells that test a release. One that isn't listed takes the settings of `like`, or the nearest.

    With `every_extra` it gets the extra cells of all versions, so that any two releases have the same cells.
    """
    catalogue = matrix.mpis.get(release.name) or matrix.dependencies.get(release.name)
    if not catalogue:
        nearest = suggestion(release.name, known_names(matrix))
        raise UsageError(f"{matrix.path} has no MPI or dependency '{release.name}'. {nearest}")
    if release.version in catalogue.versions:
        like = release.version
    elif like not in catalogue.versions:
        like = previous(release.version, list(catalogue.versions))
    own = catalogue.versions.get(like or "", VersionSpec())
    if release.source or like != release.version:
        source = (SourceSpec(source=release.source),) if release.source else ()
        own = replace(own, source=source, sha256=None, patches=(), autogen=None, installed=None, where="")
    package = catalogue.package(release.version, own)
    if release.source and release.sha256:
        package = replace(package, sources=(Source(release.source, release.sha256, remembered=True),))
    if like and package.sources != catalogue.package(like).sources and catalogue.package(like).autogen:
        arguments = catalogue.package(like).autogen_arguments
        package = replace(package, autogen=True, autogen_arguments=arguments, autogen_if_missing=True)
    if release.name in matrix.mpis:
        return matrix.cells_of(package, own, None if every_extra else {like, release.version})

    cells: dict[str, Cell] = {}
    for cell in matrix.cells:
        if old := next((used for used in cell.uses if used.name == release.name), None):
            uses = matrix.with_dependency(cell, package, own)
            if (package.version, package.sources) != (old.version, old.sources):
                # This stack needs an id that differs from the matrix's own cell.
                prefix = "" if cell.variant == DEFAULT_VARIANT else f"{cell.variant}+"
                cell = replace(
                    cell,
                    uses=uses,
                    variant=f"{prefix}{release.name}-{release.version}",
                    stands_for=cell.variant,
                )
            cells[cell.id] = cell
    if not cells:
        raise UsageError(f"no cell of {matrix.path} is built with {release.name}")
    return list(cells.values())


def previous(version: str, among: Sequence[str]) -> str | None:
    earlier = [other for other in among if versions.order(other) < versions.order(version)]
    return max(earlier, key=versions.order, default=None)


def baselines(version: str, among: Sequence[str]) -> list[str]:
    """The last release before a version, and the previous candidate for it."""
    releases = [other for other in among if versions.release_of(other) and not versions.is_prerelease(other)]
    own = [other for other in among if versions.order(other)[0] == versions.order(version)[0]]
    found = [previous(version, releases), previous(version, list(filter(versions.is_prerelease, own)))]
    return list(filter(None, found if any(found) else [previous(version, among)]))


def narrow(cells: Sequence[Cell], patterns: Sequence[str]) -> list[Cell]:
    """The cells that any pattern matches. A pattern that matches none is an error."""
    ids = [cell.id for cell in cells]
    chosen: set[str] = set()
    for pattern in patterns:
        if not (found := [cell_id for cell_id in ids if matches(cell_id, [pattern])]):
            raise UsageError(f"no cell matches '{pattern}'. {suggestion(pattern, ids)} See `ci-mpi plan`.")
        chosen.update(found)
    return [cell for cell in cells if cell.id in chosen] if patterns else list(cells)


def select(matrix: Matrix, words: Sequence[str]) -> list[Cell]:
    """Releases among `words` replace the matrix's versions; globs then narrow the choice."""
    releases = [parse_release(word, known_names(matrix)) for word in words if is_release(word)]
    cells = {cell.id: cell for release in releases for cell in release_cells(matrix, release)}
    patterns = [word for word in words if not is_release(word)]
    return narrow(list(cells.values()) if releases else matrix.cells, patterns)


@dataclass(frozen=True)
class Shard:
    index: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> Shard:
        parts = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
        if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
            raise UsageError(f"--shard takes I/N with I from 1 to N, not '{text}'")
        return cls(int(parts[1]), int(parts[2]))

    @property
    def name(self) -> str | None:
        """None for the whole."""
        return f"shard {self.index} of {self.count}" if self.count > 1 else None

    def take(self, cells: Sequence[Cell], group: Callable[[Cell], Hashable] | None = None) -> list[Cell]:
        """This shard's cells. The split depends only on their names, and a group stays together."""
        if self.count == 1:
            return list(cells)
        group = group or (lambda cell: cell.id)
        # Skipped cells go last, so that the real work is even. Each version is spread over the shards.
        ordered = sorted(cells, key=lambda c: (bool(c.skip), c.package.name, c.package.version, c.id))
        mine = set(list(dict.fromkeys(map(group, ordered)))[self.index - 1 :: self.count])
        return [cell for cell in cells if group(cell) in mine]
