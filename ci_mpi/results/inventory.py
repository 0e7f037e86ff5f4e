"""What a build offers its users, kept so that two green builds can be compared."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from ci_mpi.results.remarks import Remarks


class Library(Struct, frozen=True):
    soname: str | None = None
    needs: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    internal: tuple[str, ...] = ()


class Features(Struct, frozen=True):
    components: tuple[str, ...] = ()
    bindings: tuple[str, ...] | None = ()  # None if the smoke test never got through them
    files: tuple[str, ...] = ()


class Abi(Struct, frozen=True):
    libraries: dict[str, Library] = {}  # by path, up to and with `.so`
    unversioned_prereleases: bool = False  # the project resets its sonames in pre-releases


class Answers(Struct, frozen=True):
    configure: dict[str, str] = {}


# Each part is a file of its own, and the record holds its digest: equal parts are never opened.
InventoryPart = Features | Abi | Answers | Remarks


def part_name(kind: type[InventoryPart]) -> str:
    return kind.__name__.lower()


def part_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def write_parts(directory: Path, *parts: InventoryPart) -> dict[str, str]:
    digests = {}
    for part in parts:
        name, data = part_name(type(part)), msgspec.json.encode(part, order="sorted")
        (directory / f"{name}.json").write_bytes(data)
        digests[name] = part_digest(data)
    return digests
