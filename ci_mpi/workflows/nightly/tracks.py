"""What a nightly follows, and the cells of what it finds there tonight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from ci_mpi.errors import MachineryError, UsageError
from ci_mpi.inputs import discovery
from ci_mpi.inputs.download import Downloader
from ci_mpi.matrix import selection, values, versions
from ci_mpi.matrix.cell import Axes, Cell, Package, Source
from ci_mpi.matrix.document import reject
from ci_mpi.matrix.packages import Catalogue
from ci_mpi.matrix.selection import Shard
from ci_mpi.matrix.spec import TrackSpec, VersionSpec
from ci_mpi.recipes.recipe import load
from ci_mpi.results.record import Record
from ci_mpi.workflows.project import Project

_CANDIDATE = " candidate"  # no track's own name has a space
_RELEASES = re.compile(r"releases(?:-(\d+\.\d+))?")


class Track:
    def __init__(self, catalogue: Catalogue, name: str, spec: TrackSpec) -> None:
        self.catalogue, self.name, self.spec = catalogue, str(name), spec
        self.label = values.version(name.replace("/", "-") if "/" in name else name)
        recipe, bare = load(catalogue.recipe), _RELEASES.fullmatch(name)
        self._series = bare[1] if bare else None
        named = re.search(r"([\w.+-]+)-\{version\}[^/]*$", recipe.source or "")
        self._stem = named[1] if named else catalogue.name  # of its tarballs
        given = {kind: text for kind in ("snapshots", "releases", "git") if (text := getattr(spec, kind))}
        if len(given) > 1:
            reject(name, f"the track '{name}' may have only one of 'snapshots', 'releases' and 'git'")
        self.kind = next(iter(given), "releases" if bare else "snapshots")
        if not (address := given.get(self.kind) or getattr(recipe, self.kind)):
            lack = f"the recipe of {catalogue.name} has no '{self.kind}' address"
            reject(name, f"{lack}. Give the track '{name}' its own 'snapshots', 'releases' or 'git'.")
        if self.kind != "git" and not re.match(r"(?i)https?://[\w\[]", address):
            reject(address, f"'{self.kind}' takes an http or https address, not '{address}'")
        if self.kind == "git" and ":" not in address:
            address = values.path(address, catalogue.base)
        self.address = str(address).removeprefix("git+").replace("{branch}", name)

    def package(self, version: str, source: Source | None) -> Package:
        """With no `source`, it comes from where the MPI's other versions do."""
        autogen = self.spec.autogen
        if source and autogen is None:
            autogen = self.catalogue.spec.autogen or self.kind == "git"
        package = self.catalogue.package(version, VersionSpec(autogen=autogen, where=self.spec.where))
        sources = (source,) if source else load(package.recipe).sources(package)
        return msgspec.structs.replace(package, sources=sources, branch=self.name)

    def ask(self, downloader: Downloader) -> dict[str, Package]:
        """Tonight's packages, each by the name under which its history is kept."""
        if self.kind == "snapshots":
            return {self.name: self.package(*discovery.snapshot(downloader, self.address, self._stem))}
        if self.kind == "git":
            commit, source = discovery.commit(self.address, self.name)
            return {self.name: self.package(f"{self.label}-{commit[:10]}", source)}
        release, candidates = discovery.newest(downloader, self.address, self._stem, self._series)
        found = {self.name: release, self.name + _CANDIDATE: candidates.pop() if candidates else None}
        found |= {f"{self.name} {versions.series(one.version)}{_CANDIDATE}": one for one in candidates}
        return {name: self._release(downloader, one) for name, one in found.items() if one}

    def _release(self, downloader: Downloader, release: discovery.Listed) -> Package:
        is_mirror = self.spec.releases and not self.catalogue.spec.source
        link = discovery.tarball(downloader, release, self._stem) if is_mirror else None
        try:
            package = self.package(release.version, Source(link) if link else None)
        except UsageError as error:  # Only the listing could show that it links no tarballs.
            raise MachineryError("download-failure", str(error)) from None
        # With no branch it is a release like any other, which `release` and `compare` can use.
        return msgspec.structs.replace(package, branch=None)


@dataclass
class Tonight:
    """The cells to have results of. Each comes with the name of its track, if it has one."""

    cells: list[tuple[Cell, str | None]] = field(default_factory=list)
    unknown: list[tuple[Cell, str]] = field(default_factory=list)  # stand-ins of tracks not found, and why


def followed(project: Project, patterns: Sequence[str], shard: Shard = Shard()) -> list[Cell]:  # noqa: B008
    """The matrix's cells, and a stand-in for each cell of a track, with the track's name as its version.

    Globs and shards go by these, so that they don't depend on what a server answers to each machine.
    """
    matrix = project.matrix
    cells = list(matrix.cells)
    for track in _tracks(project):
        cells += matrix.cells_of(track.package(track.label, Source(track.address)), track.spec)
    return shard.take(project.vetted(selection.narrow(cells, patterns)), place_of)


def place(axes: Axes, track: str | None) -> str:
    """A name that ties a cell to its entry in `followed`, and is the same on every night."""
    if not track:
        return axes.id
    return f"{msgspec.structs.replace(axes, version='*').id} {track.partition(' ')[0]}"


def place_of(followed_cell: Cell) -> str:
    return place(followed_cell.axes, followed_cell.package.branch)


def as_it_was(cell: Cell, old: Record) -> Cell:
    """A track's cell on an earlier night. Its checksum finds a source that the publisher has dropped."""
    assert old.source
    source = Source(old.source.location, old.source.sha256)
    package = msgspec.structs.replace(cell.package, version=old.axes.version, sources=(source,))
    return msgspec.structs.replace(cell, package=package)


def cell_in_track(project: Project, record: Record) -> Cell | None:
    """The cell of a snapshot's or a commit's record, with its track's settings."""
    if not (record.axes.branch and record.source):
        return None
    name = place(record.axes, record.axes.branch)
    return next((as_it_was(cell, record) for cell in followed(project, ()) if place_of(cell) == name), None)


class TrackResolver:
    """Asks each publisher once. With no downloader, it is offline."""

    def __init__(self, project: Project, downloader: Downloader | None) -> None:
        self._project, self._downloader = project, downloader
        self._answers: dict[Track, dict[str, Package] | str] = {}
        self._tracks = _tracks(project)

    def tonight(self, wanted: Sequence[Cell]) -> Tonight:
        project = self._project
        found = Tonight([(cell, None) for cell in wanted if not cell.package.branch])
        listed = {cell.id for cell in project.matrix.cells}
        for track in self._tracks:
            ours = [
                c for c in wanted if (c.package.name, c.package.branch) == (track.catalogue.name, track.name)
            ]
            if not ours:
                continue
            if isinstance(answer := self._ask(track), str):
                found.unknown += [(cell, answer) for cell in ours if not cell.skip]
                continue
            places = set(map(place_of, ours))
            for name, package in answer.items():
                cells = project.vetted(project.matrix.cells_of(self._distinct(track, package), track.spec))
                # A release that the matrix lists is built as it is listed.
                new = (cell for cell in cells if cell.id not in listed)
                found.cells += [(cell, name) for cell in new if place(cell.axes, name) in places]
        return found

    def _ask(self, track: Track) -> dict[str, Package] | str:
        """Its packages, or why they aren't known."""
        if track not in self._answers:
            lead = f"cannot tell what is new in {track.catalogue.name}'s {track.name}"
            try:
                answer = track.ask(self._downloader) if self._downloader else f"{lead}: --offline"
            except MachineryError as error:
                answer = f"{lead}: {error}"
            self._answers[track] = answer
        return self._answers[track]

    def _distinct(self, track: Track, package: Package) -> Package:
        """Two tracks may find one version, and build it with different settings. Ids must differ."""
        rivals = [other for other in self._tracks if other.catalogue is track.catalogue]
        answers = [self._ask(other) for other in rivals[: rivals.index(track)] if other.kind == track.kind]
        taken = [p.version for answer in answers if isinstance(answer, dict) for p in answer.values()]
        if package.version in taken or (package.branch and package.version in track.catalogue.versions):
            return msgspec.structs.replace(package, version=f"{package.version}+{track.label}")
        return package


def _tracks(project: Project) -> list[Track]:
    mpis = project.matrix.mpis.values()
    return [Track(mpi, name, spec) for mpi in mpis for name, spec in mpi.spec.nightly.items()]
