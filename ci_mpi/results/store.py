"""The results directory: plain files, so that directories from many machines merge by copying."""

import glob
import os
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from ci_mpi import disk
from ci_mpi.errors import UsageError
from ci_mpi.matrix.cell import DEFAULT_VARIANT, Axes
from ci_mpi.results import migration
from ci_mpi.results.inventory import Abi, Answers, Features, part_digest, part_name
from ci_mpi.results.outcome import TestResult
from ci_mpi.results.record import FORMAT, Intent, Manifest, Record, new_run
from ci_mpi.results.remarks import Remarks

RECORD, TESTS, REPRO = "record.json", "tests.json", "repro.sh"
_RUN = re.compile(r"\d{8}T\d{6}[\w.-]*")


class Unreadable(Exception):
    """A file that a record needs is missing or damaged."""


class _Stamp(msgspec.Struct):
    format: int = FORMAT


@dataclass
class History:
    """One cell's results on one site, oldest first."""

    axes: Axes
    site: str
    records: list[Record] = field(default_factory=list)
    gap: str | None = None  # why the cell has no usable result, even if it has records

    @property
    def latest(self) -> Record | None:
        return None if self.gap or not self.records else self.records[-1]


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.damaged: dict[Path, str] = {}  # every unreadable file met so far, and why
        # A comparison returns to one pair's tests many times, and then never again.
        self._stored_tests = lru_cache(8)(self._read_tests)
        self._cell_directory = cache(self._cell_directory_of)

    def directory(self, record: Record) -> Path:
        return self._cell_directory(record.axes) / record.run

    def _cell_directory_of(self, axes: Axes) -> Path:
        # Always four levels deep, so that no variant's name can be taken for a run's.
        default = f"/{DEFAULT_VARIANT}" if axes.variant == DEFAULT_VARIANT else ""
        return self.root / f"cells/{axes.id}{default}"

    def announce(self, manifest: Manifest) -> None:
        try:
            disk.write_atomically(self.root / "runs" / f"{manifest.run}.json", msgspec.json.encode(manifest))
        except (PermissionError, NotADirectoryError, FileExistsError) as error:
            raise UsageError(f"cannot write results to {self.root}: {error.strerror}") from None

    def save(self, record: Record, files: Path | None = None, tests: Sequence[TestResult] = ()) -> None:
        """Store a record, its tests and a copy of the directory `files`, wholly or not at all."""
        disk.remove_stale_partials(self._cell_directory(record.axes))
        with disk.staged(self.directory(record)) as partial:
            if files:
                shutil.copytree(files, partial, copy_function=shutil.copyfile)
            partial.mkdir(exist_ok=True)
            if tests:
                (partial / TESTS).write_bytes(msgspec.json.encode(tests))
            # For those who read the file itself.
            brief = {"status": record.status, "phase": record.phase, "failure": record.failure}
            fields = brief | {"flaky": record.outcome.flaky} | msgspec.to_builtins(record)
            with (partial / RECORD).open("wb") as file:
                file.write(msgspec.json.format(msgspec.json.encode(fields)))
                file.flush()
                os.fsync(file.fileno())

    def renew(self, record: Record) -> Record:
        """Make an earlier record the cell's latest again."""
        renewed = msgspec.structs.replace(record, run=new_run())
        self.save(renewed, self.directory(record))
        return renewed

    def part[P: (Features, Abi, Answers, Remarks)](self, record: Record, kind: type[P]) -> P:
        if (found := self.read(self.directory(record) / f"{part_name(kind)}.json", kind)) is None:
            raise Unreadable
        return found

    def tests(self, record: Record) -> dict[str, TestResult]:
        """All of a record's tests, by id. Those that failed are as the record has them."""
        return self._stored(record) | {test.id: test for test in record.failed_tests}

    def _stored(self, record: Record) -> dict[str, TestResult]:
        return self._stored_tests(self.directory(record), record.format) if _has_tests(record) else {}

    def _read_tests(self, directory: Path, format: int) -> dict[str, TestResult]:
        if format == 1:
            found = self._decoded(directory / RECORD, lambda data: migration.migrated(data)[1])
        else:
            found = self.read(directory / TESTS, list[TestResult])
        return {test.id: test for test in found or ()}

    def test(self, record: Record, name: str) -> TestResult | None:
        return self._stored(record).get(name)

    def has_its_tests(self, record: Record) -> bool:
        return not _has_tests(record) or bool(self._stored(record))

    def log(self, record: Record, name: str | None, run: str | None = None) -> Path | None:
        return log_path(self.directory(record), name, run)

    def is_whole(self, record: Record) -> bool:
        """Whether what a comparison needs of this record is still beside it."""
        for name, digest in record.inventory.items():
            path = self.directory(record) / f"{name}.json"
            if not path.is_file() or part_digest(path.read_bytes()) != digest:
                return False
        return self.has_its_tests(record)

    def nearest(self, axes: Axes) -> Record | None:
        """The newest record of any version of this lineage: a guide to how long a build will take."""
        cuda_and_variant = "/".join(self._cell_directory(axes).parts[-2:])
        found = self.root.glob(f"cells/{axes.toolchain}/{axes.mpi}-*/{cuda_and_variant}/[0-9]*")
        newest = max(found, key=lambda path: path.name, default=None)
        return self._decoded(newest / RECORD, _record) if newest else None

    def manifests(self) -> list[Manifest]:
        found = (self.read(path, Manifest) for path in sorted(self.root.glob("runs/[!.]*.json")))
        return [manifest for manifest in found if manifest]

    def history(self, axes: Axes, site: str) -> History:
        found = self._histories(self._cell_directory(axes))
        return next((history for history in found if history.site == site), History(axes, site))

    def histories(self, mpi: str | None = None, version: str | None = None) -> list[History]:
        """Every cell that has a record or that some run meant to build."""
        package = f"{glob.escape(mpi)}-{glob.escape(version) if version else '*'}" if mpi else "*"
        directories = sorted(glob.glob(f"{glob.escape(str(self.root))}/cells/*/{package}/*/*/"))
        found = {(h.axes.id, h.site): h for path in directories for h in self._histories(Path(path))}
        _add_intents(found, self.manifests())
        return [h for h in found.values() if mpi in (None, h.axes.mpi) and version in (None, h.axes.version)]

    def _histories(self, directory: Path) -> list[History]:
        try:
            runs = sorted(name for name in os.listdir(directory) if _RUN.fullmatch(name))
        except FileNotFoundError, NotADirectoryError:
            return []
        sites: dict[str, History] = {}
        for run in runs:
            path = directory / run / RECORD
            record = self._decoded(path, _record)
            if record and not self._belongs(record, path):
                self.damaged[path], record = "it is not in its own cell's directory", None
            if record:
                history = sites.setdefault(record.site, History(record.axes, record.site))
                history.records.append(record)
                history.axes, history.gap = record.axes, None
            else:  # It may have been a failure, so an older pass must not take its place.
                for history in sites.values():
                    history.gap = f"its newest record is damaged: {path}"
        return list(sites.values())

    def _belongs(self, record: Record, path: Path) -> bool:
        return self.directory(record) == path.parent

    def read[T](self, path: Path, kind: type[T]) -> T | None:
        """Any other file of the store. Only records differ between the formats."""
        return self._decoded(path, lambda data: msgspec.json.decode(data, type=kind))

    def _decoded[T](self, path: Path, decode: Callable[[bytes], T]) -> T | None:
        try:
            data = path.read_bytes()
            try:
                value = decode(data)
                stamp = getattr(value, "format", FORMAT)
            except msgspec.ValidationError:
                if (stamp := msgspec.json.decode(data, type=_Stamp).format) <= FORMAT:
                    raise
        except (OSError, ValueError, msgspec.DecodeError) as error:
            self.damaged[path] = error.strerror or "" if isinstance(error, OSError) else str(error)
            return None
        if stamp > FORMAT:
            raise UsageError(f"{path} has the newer format {stamp}; this ci-mpi reads {FORMAT}. Upgrade it.")
        return value


def log_path(directory: Path, name: str | None, run: str | None = None) -> Path | None:
    """A file of a result, or of the same cell's `run`. None if the name leads elsewhere."""
    if not name or name.startswith("/") or (".." in name and ".." in name.split("/")):
        return None
    return directory / name if not run else directory.parent / run / name if _RUN.fullmatch(run) else None


def _record(data: bytes) -> Record:
    try:
        return msgspec.json.decode(data, type=Record)
    except msgspec.ValidationError:
        if msgspec.json.decode(data, type=_Stamp).format != 1:
            raise
        return migration.migrated(data)[0]


def _has_tests(record: Record) -> bool:
    return any(tally.passed or tally.failed or tally.skipped for tally in record.suites.values())


def _add_intents(found: dict[tuple[str, str], History], manifests: Iterable[Manifest]) -> None:
    newest: dict[tuple[str, str | None], tuple[Manifest, Intent]] = {}
    for manifest in manifests:
        for intent in manifest.cells:
            # Nobody knows which machine another shard's host cell will run on.
            site = "" if intent.runtime != "host" else None if intent.elsewhere else manifest.machine
            newest[intent.axes.id, site] = manifest, intent
    by_id: dict[str, list[History]] = {}
    for history in found.values():
        by_id.setdefault(history.axes.id, []).append(history)
    for (cell_id, site), (manifest, intent) in sorted(newest.items(), key=lambda item: item[0][1] is None):
        same = [history for history in by_id.get(cell_id, []) if site in (None, history.site)]
        gap = f"run {manifest.run} meant to build it, and left no result"
        if not same:
            found[cell_id, site or ""] = History(intent.axes, site or "", gap=gap)
            by_id.setdefault(cell_id, []).append(found[cell_id, site or ""])
        elif all(_outdated(history, manifest, intent) for history in same):
            for history in same:
                history.gap = history.gap or gap


def _outdated(history: History, manifest: Manifest, intent: Intent) -> bool:
    latest = history.latest
    return not latest or (latest.run < manifest.run and latest.definition != intent.definition)
