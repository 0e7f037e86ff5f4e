"""What a shared object exports and needs."""

import io
import itertools
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

_UNDEFINED, _ABSOLUTE = 0, 0xFFF1
_LINKER_MADE = {"_init", "_fini", "_edata", "_end", "__bss_start", "__bss_start__", "_bss_end__", "__end__"}


@dataclass(frozen=True)
class Dynamic:
    soname: str | None
    needs: tuple[str, ...]
    exports: tuple[str, ...]  # NAME, or NAME@VERSION


def read(data: bytes) -> Dynamic | None:
    """None if it isn't a dynamic ELF file, or is damaged."""
    if not data.startswith(b"\x7fELF"):
        return None
    from elftools.common.exceptions import ELFError
    from elftools.elf.dynamic import DynamicSection
    from elftools.elf.elffile import ELFFile

    try:
        elf = ELFFile(io.BytesIO(data))
        dynamic = next(elf.iter_sections("SHT_DYNAMIC"), None)
        table = next(elf.iter_sections("SHT_DYNSYM"), None)
        if not isinstance(dynamic, DynamicSection) or not table:
            return None
        names = elf.get_section(table["sh_link"]).data()
        # pyelftools would take seconds over the tens of thousands of symbols of an MPI.
        layout = ("<" if elf.little_endian else ">") + ("IBBH16x" if elf.elfclass == 64 else "I8xBBH")
        symbols = zip(struct.iter_unpack(layout, table.data()), _versions(elf), strict=False)
        exports = {
            names[start : names.index(b"\0", start)].decode(errors="replace") + version
            for (start, info, other, section), version in symbols
            if section not in (_UNDEFINED, _ABSOLUTE) and info >> 4 and other & 3 in (0, 3)  # global, visible
        }
        tags = [vars(tag) for tag in dynamic.iter_tags()]
    except (ELFError, struct.error, ValueError, OverflowError, AssertionError):
        return None
    return Dynamic(
        next((tag["soname"] for tag in tags if "soname" in tag), None),
        tuple(tag["needed"] for tag in tags if "needed" in tag),
        tuple(sorted(exports - _LINKER_MADE)),
    )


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
