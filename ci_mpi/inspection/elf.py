"""What a shared object exports and needs."""

import io
import itertools
import re
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

lazy from elftools.common.exceptions import ELFError
lazy from elftools.elf.dynamic import DynamicSection
lazy from elftools.elf.elffile import ELFFile

_UNDEFINED, _ABSOLUTE = 0, 0xFFF1
_GLOBAL, _OBJECT, _COMMON, _THREAD_LOCAL = 1, 1, 5, 6
_RPATH, _RUNPATH = 15, 29
_LINKER_MADE = {"_init", "_fini", "_edata", "_end", "__bss_start", "__bss_start__", "_bss_end__", "__end__"}


@dataclass(frozen=True)
class Dynamic:
    soname: str | None
    needs: tuple[str, ...]
    exports: tuple[str, ...]  # NAME, or NAME@VERSION
    objects: Mapping[str, int]  # the sizes of those that are data
    thread_local: frozenset[str]
    instances: frozenset[str]  # of C++ templates and inline functions: each program has its own copy


def read(data: bytes) -> Dynamic | None:
    """None if it isn't a dynamic ELF file, or is damaged."""
    if not data.startswith(b"\x7fELF"):
        return None
    try:
        elf = ELFFile(io.BytesIO(data))
        dynamic = next(elf.iter_sections("SHT_DYNAMIC"), None)
        table = next(elf.iter_sections("SHT_DYNSYM"), None)
        if not isinstance(dynamic, DynamicSection) or not table:
            return None
        names = elf.get_section(table["sh_link"]).data()
        # pyelftools would take seconds over the tens of thousands of symbols of an MPI.
        layout = ("<" if elf.little_endian else ">") + ("IBBH8xQ" if elf.elfclass == 64 else "I4xIBBH")
        rows = struct.iter_unpack(layout, table.data())
        symbols = rows if elf.elfclass == 64 else ((start, *rest, size) for start, size, *rest in rows)
        exports = {
            names[start : names.index(b"\0", start)].decode(errors="replace") + version: (
                *divmod(info, 16),
                size,
            )
            for (start, info, other, section, size), version in zip(symbols, _versions(elf), strict=False)
            if section not in (_UNDEFINED, _ABSOLUTE) and info >> 4 and other & 3 in (0, 3)  # global, visible
        }
        tags = [vars(tag) for tag in dynamic.iter_tags()]
    except ELFError, struct.error, ValueError, OverflowError, AssertionError:
        return None
    return Dynamic(
        next((tag["soname"] for tag in tags if "soname" in tag), None),
        tuple(tag["needed"] for tag in tags if "needed" in tag),
        tuple(sorted(exports.keys() - _LINKER_MADE)),
        {
            name: size
            for name, (_, kind, size) in exports.items()
            if kind in (_OBJECT, _COMMON, _THREAD_LOCAL)
        },
        frozenset(name for name, (_, kind, _) in exports.items() if kind == _THREAD_LOCAL),
        _instances({name: binding for name, (binding, _, _) in exports.items() if name.startswith("_Z")}),
    )


def with_runpath(data: bytes) -> bytes:
    """A dynamic program whose RPATH has become a RUNPATH, so that LD_LIBRARY_PATH goes before it."""
    elf, changed = ELFFile(io.BytesIO(data)), bytearray(data)
    dynamic = next(elf.iter_sections("SHT_DYNAMIC"))
    entry = struct.Struct(("<" if elf.little_endian else ">") + ("QQ" if elf.elfclass == 64 else "II"))
    entries = list(entry.iter_unpack(dynamic.data()))
    for number, (tag, value) in enumerate(entries if _RUNPATH not in dict(entries) else ()):
        if tag == _RPATH:
            entry.pack_into(changed, dynamic["sh_offset"] + number * entry.size, _RUNPATH, value)
    return bytes(changed)


def _instances(bindings: Mapping[str, int]) -> frozenset[str]:
    """The weak C++ symbols. A vtable is always weak, but programs need those of the library's classes."""
    strong = "\n".join(
        name.replace("_ZNK", "_ZN") for name, binding in bindings.items() if binding == _GLOBAL
    )

    def is_defined_here(name: str) -> bool:
        of_class = re.match(r"_ZT[VIS](?:N([^@]+)E|(\d[^@]+))", name)
        return bool(of_class and f"_ZN{of_class[1] or of_class[2]}" in strong)

    return frozenset(n for n, binding in bindings.items() if binding != _GLOBAL and not is_defined_here(n))


def _versions(elf: Any) -> Iterable[str]:
    """Each symbol's version. A program asks for the one that it was linked with."""
    defined, table = (next(elf.iter_sections(kind), None) for kind in ("SHT_GNU_verdef", "SHT_GNU_versym"))
    if not defined or not table:
        return itertools.repeat("")
    # A damaged file may claim any number of them.
    versions = itertools.islice(defined.iter_versions(), defined["sh_size"] // 20)
    names = {entry["vd_ndx"]: f"@{next(more).name}" for entry, more in versions}
    indexes = (
        index & 0x7FFF for (index,) in struct.iter_unpack("<H" if elf.little_endian else ">H", table.data())
    )
    return [names.get(index, "") if index > 1 else "" for index in indexes]
