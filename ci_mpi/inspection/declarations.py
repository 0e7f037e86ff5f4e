"""Reading a compiled probe: its data has the constants, and its debugging information the types."""

import io
import re
import struct
from collections.abc import Iterator
from typing import Any

from elftools.common.exceptions import DWARFError, ELFError
from elftools.elf.elffile import ELFFile
from msgspec.structs import replace

from ci_mpi.inspection.headers import DECLARED, VALUE, Probe
from ci_mpi.inspection.public import Public
from ci_mpi.results.inventory import Declarations, Member, Type

_FLOATS, _UNSIGNED = (3, 4), (2, 7, 8)  # values of DW_AT_encoding
_VERSION = re.compile(
    r"(?!.*MAX_).*(VERSION|(?<![A-Z])(MAJOR|MINOR|MICRO|PATCH(LEVEL)?|RELEASE|REV(ISION)?|GREEK|DATE|BUILD)_*$)",
    re.I,
)
# These grow with each addition. MPI_MAX and MPI_COUNT are handles, and MPI_LASTUSEDCODE is a key.
_LAST = re.compile(r"_LAST(CODE)?(_|$)", re.I)
_END_OF_ENUM = re.compile(r"_\w+_(MAX|COUNT|NUM|END)_*$|_NUM_", re.I)


def read(data: bytes, probe: Probe, public: Public) -> Declarations | None:
    """None if it isn't an ELF object with debugging information that can be read here."""
    try:
        return _Reader(ELFFile(io.BytesIO(data)), probe, public).declarations()
    except ELFError, DWARFError, struct.error, LookupError, ValueError, TypeError, StopIteration:
        return None


def _value(die: Any, name: str, default: Any = None) -> Any:
    found = die.attributes.get(f"DW_AT_{name}")
    return default if found is None else found.value


def _name(die: Any) -> str:
    return str(_value(die, "name", b"").decode(errors="replace"))


def _target(die: Any) -> Any:
    return die.get_DIE_from_attribute("DW_AT_type") if "DW_AT_type" in die.attributes else None


def _bare(die: Any) -> Any:
    """Typedefs and qualifiers mean nothing to a compiled program."""
    while die and re.fullmatch(r"DW_TAG_(typedef|(const|volatile|restrict|atomic)_type)", die.tag):
        die = _target(die)
    return die


def _number(value: int) -> str:
    """The same for a macro and an enumerator, whether their 32 bits are signed or not."""
    value -= (1 << 32) * (1 << 31 <= value < 1 << 32)
    return str(value) if abs(value) < 1 << 16 else hex(value % (1 << 32) if abs(value) <= 1 << 31 else value)


class _Reader:
    def __init__(self, elf: Any, probe: Probe, public: Public) -> None:
        self.elf, self.probe, self.public = elf, probe, public
        self.order: Any = "little" if elf.little_endian else "big"
        self.unit = next(elf.get_dwarf_info().iter_CUs())
        self.types: list[Type] = []
        self.places: dict[object, int] = {}  # a DIE's offset, or a type that isn't a record -> its index
        self.enums: list[Any] = []  # the public ones

    def declarations(self) -> Declarations:
        dies = [die for die in self.unit.iter_DIEs() if not die.is_null()]
        symbols: dict[str, int] = {}
        named: dict[str, int] = {}
        variables = {}
        for die in dies:
            name = _name(die)
            is_own = name in self.probe.words and self.public.has_name(name)
            if name.startswith(DECLARED):
                into = symbols if die.tag == "DW_TAG_typedef" else named
                into[name.removeprefix(DECLARED)] = self._type(_target(die))
            elif die.tag == "DW_TAG_variable" and (name.startswith(VALUE) or is_own):
                variables[name] = _bare(_target(die))
            elif die.tag == "DW_TAG_common_block" and list(die.iter_children()):
                named[f"/{name}/"] = self._common_block(die)
            elif is_own and die.tag == "DW_TAG_typedef":
                named[name] = self._type(die)
            elif is_own and die.tag in ("DW_TAG_structure_type", "DW_TAG_union_type"):
                named.setdefault(name, self._type(die))
            elif is_own and die.tag == "DW_TAG_enumerator":
                self.enums.append(die.get_parent())
        constants = dict([*self._enumerators(), *self._data(variables)])
        constants = {n: v for n, v in constants.items() if not (_VERSION.match(n) or _LAST.search(n))}
        return Declarations(constants, symbols, named, tuple(self.types), self.probe.suffix != "c")

    def _enumerators(self) -> Iterator[tuple[str, str]]:
        for enum in (enum for enum in dict.fromkeys(self.enums) if not self.public.excludes(_name(enum))):
            values = [(_name(die), _value(die, "const_value")) for die in enum.iter_children()]
            if len(values) > 1 and _END_OF_ENUM.search(values[-1][0]) and values[-1][1] == values[-2][1] + 1:
                values.pop()
            own = ((name, value) for name, value in values if name in self.probe.words)
            yield from ((name, _number(value)) for name, value in own if not self.public.excludes(name))

    def _data(self, variables: dict[str, Any]) -> Iterator[tuple[str, str]]:
        table = list(next(self.elf.iter_sections("SHT_SYMTAB")).iter_symbols())
        sections = list(self.elf.iter_sections())
        pointers = {
            (section["sh_info"], entry["r_offset"]): entry.entry
            for section in sections
            if section.name.startswith((".rel.", ".rela.")) and "data" in section.name
            for entry in section.iter_relocations()
        }
        for symbol in table:
            # A Fortran compiler puts the module's name in front.
            name = symbol.name[max(symbol.name.find(VALUE), 0) :]
            if name not in variables or not isinstance(index := symbol["st_shndx"], int):
                continue
            data = sections[index].data()[symbol["st_value"] :][: symbol["st_size"]]
            encoding = _value(variables[name], "encoding")
            number = int.from_bytes(data, self.order, signed=encoding not in _UNSIGNED)
            name = name.removeprefix(VALUE)
            name = name if self.probe.suffix == "c" else name.upper()
            if pointer := pointers.get((index, symbol["st_value"])):
                target, offset = table[pointer["r_info_sym"]], pointer.get("r_addend", number)
                if target["st_shndx"] == "SHN_UNDEF":
                    yield name, f"&{target.name}" + f"{offset:+}" * bool(offset)
                elif isinstance(place := target["st_shndx"], int) and "rodata" in sections[place].name:
                    text = sections[place].data()[target["st_value"] + offset :].partition(b"\0")[0]
                    if re.fullmatch(rb"[\w.:-]+", text):  # a key, and no path or command line
                        yield name, f'"{text.decode()}"'
            elif encoding in _FLOATS and len(data) in (4, 8):
                layout = ("<" if self.elf.little_endian else ">") + ("f" if len(data) == 4 else "d")
                yield name, str(struct.unpack(layout, data)[0])
            else:
                yield name, _number(number)

    def _add(self, key: object, found: Type) -> int:
        if key not in self.places:
            self.places[key] = len(self.types)
            self.types.append(found)
        return self.places[key]

    def _type(self, written: Any) -> int:
        die = _bare(written)
        if die and die.offset in self.places:
            return self.places[die.offset]
        if die and die.tag in ("DW_TAG_structure_type", "DW_TAG_union_type"):
            size = _value(die, "byte_size")
            record = Type("opaque" if size is None else "record", size or 0, _name(die) or _name(written))
            index = self._add(die.offset, record)  # first, since a member may point back to it
            self.types[index] = replace(record, members=tuple(self._members(die)))
            return index
        found = self._plain(die) if die else Type("void")
        is_single = (found.kind, found.size) == ("array", 1)  # which lies in memory as its element does
        index = found.parts[0] if is_single else self._add(found, found)
        return self.places.setdefault(die.offset, index) if die else index

    def _plain(self, die: Any) -> Type:
        size = _value(die, "byte_size", 0)
        match die.tag:
            case "DW_TAG_pointer_type":
                return Type("pointer", self.unit["address_size"], parts=(self._type(_target(die)),))
            case "DW_TAG_array_type":
                count = 1
                for extent in die.iter_children():
                    first = _value(extent, "lower_bound", int(self.probe.suffix != "c"))
                    count *= _value(extent, "count", _value(extent, "upper_bound", first - 1) - first + 1)
                return Type("array", count, parts=(self._type(_target(die)),))
            case "DW_TAG_subroutine_type" if _value(die, "prototyped"):
                parts = [
                    self._type(_target(part)) if _target(part) else self._add("...", Type("..."))
                    for part in die.iter_children()
                ]
                return Type("function", parts=(self._type(_target(die)), *parts))
            case "DW_TAG_enumeration_type":
                self.enums.append(die)
                return Type("int", size)
            case "DW_TAG_base_type" | "DW_TAG_string_type":
                return Type("float" if _value(die, "encoding") in _FLOATS else "int", size)
        return Type("opaque")

    def _members(self, record: Any) -> Iterator[Member]:
        for die in (die for die in record.iter_children() if die.tag == "DW_TAG_member"):
            start, bits = 8 * _value(die, "data_member_location", 0), _value(die, "bit_size", 0)
            if (top := _value(die, "bit_offset")) is not None:  # the older form counts from the highest bit
                start += 8 * _value(die, "byte_size") - top - bits if self.elf.little_endian else top
            yield Member(_name(die), _value(die, "data_bit_offset", start), self._type(_target(die)), bits)

    def _common_block(self, block: Any) -> int:
        """Its size is its symbol's. Each member's location is an address."""
        dies = list(block.iter_children())
        addresses = [int.from_bytes(bytes(_value(die, "location")[1:]), self.order) for die in dies]
        members = [
            Member(_name(die).upper(), 8 * (address - min(addresses)), self._type(_target(die)))
            for die, address in zip(dies, addresses, strict=True)
        ]
        table, name = next(self.elf.iter_sections("SHT_SYMTAB")), _name(block)
        linked = _value(block, "linkage_name", b"").decode()
        symbols = table.get_symbol_by_name(linked or name) or table.get_symbol_by_name(f"{name}_")
        size = symbols[0]["st_size"] if symbols else 0
        return self._add(block.offset, Type("record", size, f"/{name}/", members=tuple(members)))
