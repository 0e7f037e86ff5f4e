"""What a build offers its users, kept so that two green builds can be compared."""

import hashlib
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from ci_mpi.results.remarks import Remarks


class Library(Struct, frozen=True):
    soname: str | None = None
    needs: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    internal: tuple[str, ...] = ()
    # The public symbols that aren't functions, with their sizes. None in results from before they were read.
    objects: dict[str, int] | None = None
    thread_local: tuple[str, ...] = ()


class Member(Struct, frozen=True, array_like=True):
    name: str
    offset: int  # in bits
    type: int
    bits: int = 0  # of a bit field


class Type(Struct, frozen=True, omit_defaults=True):
    """A type as compiled code has it. It refers to others by their place in a table."""

    kind: Literal["void", "int", "float", "pointer", "array", "function", "...", "record", "opaque"]
    size: int = 0  # in bytes, or an array's elements
    name: str = ""
    parts: tuple[int, ...] = ()  # what it points to or holds; a function's result and parameters
    members: tuple[Member, ...] = ()


class Declarations(Struct, frozen=True):
    """What a compiler makes of some headers, or of a Fortran module."""

    constants: dict[str, str] = {}
    symbols: dict[str, int] = {}  # the types of the exported functions and variables
    named: dict[str, int] = {}  # types, and Fortran's /common blocks/
    types: tuple[Type, ...] = ()
    is_fortran: bool = False
    libraries: tuple[str, ...] = ()  # while their sonames stay the same, these declarations must too


class Features(Struct, frozen=True):
    components: tuple[str, ...] = ()
    bindings: tuple[str, ...] | None = ()  # None if the smoke test never got through them
    files: tuple[str, ...] = ()
    capabilities: tuple[str, ...] | None = None  # None in results from before they were asked for


class Abi(Struct, frozen=True):
    libraries: dict[str, Library] = {}  # by path, up to and with `.so`
    unversioned_prereleases: bool = False  # the project resets its sonames in pre-releases
    headers: dict[str, Declarations] = {}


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
