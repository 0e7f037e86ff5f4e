"""What has changed in the headers for a program that was compiled against the old ones."""

import re
from collections.abc import Collection, Iterator, Sequence

from ci_mpi.comparison.differences import Difference, Topic
from ci_mpi.results.inventory import Declarations, Member, Type

# A macro that tells how the library was built, or that guards a header.
_SWITCH = re.compile(
    r"(^|_)(HA(VE|S)|WANT|(EN|DIS)ABLED?|BUIL[DT]|USES?|WITH|SUPPORT(S|ED)?|PROTECTS|DEBUG|H|INCLUDED?)(_|$)",
    re.I,
)
_OF_THE_BUILD = re.compile(
    r"(^|_)(CC|CXX|FC|COMPILER|BUIL[DT]|CONFIGURE|HOST|USER|ARCH|GIT|COMMIT|TIME)(_|$)", re.I
)
_SPARE = re.compile(r"reserved|pad|unused|spare", re.I)
# A record that begins by saying which of its members are there may grow, as UCX's do.
_EXTENSIBLE = re.compile(r"(field|attr|comp)_mask$|^struct_size$")


def changes(
    old: Declarations, new: Declarations, within: str, versioned: Collection[str]
) -> Iterator[Difference]:
    """`versioned` are symbols with a new version. Old programs get the old one, with its own types."""
    yield from _constants(old, new, within)
    types = _Types(old.types, new.types, within)
    for name in old.symbols.keys() & new.symbols.keys() & set(versioned):
        types.alike(old.symbols[name], new.symbols[name], name)
    types.changed.clear()
    others = []
    groups: list[tuple[Topic, dict[str, int], dict[str, int]]] = [
        ("type", old.named, new.named),
        ("prototype", old.symbols, new.symbols),
    ]
    for kind, before, after in groups:
        for name in sorted(before.keys() & after.keys() - set(versioned)):
            if not types.alike(before[name], after[name], name):
                spelled = _spelled(old.types, before[name]), _spelled(new.types, after[name])
                others.append(Difference(kind, name, *spelled, within))
    yield from dict.fromkeys([*types.changed, *others])


def _constants(old: Declarations, new: Declarations, within: str) -> Iterator[Difference]:
    for name, before in sorted(old.constants.items()):
        if (after := new.constants.get(name)) != before:
            yield Difference(_topic(name, before, after, old), name, before, after, within)


def _topic(name: str, before: str, after: str | None, old: Declarations) -> Topic:
    is_switch = {before, after} <= {"0", "1", None} and _SWITCH.search(name)
    # A handle that was null, such as an optional datatype's, is an addition when it gets a value.
    nulls = (value for other, value in old.constants.items() if other.endswith("_NULL"))
    was_null = before.startswith(("0x", "&")) and not name.endswith("_NULL") and before in nulls
    if is_switch or was_null or (before.startswith('"') and _OF_THE_BUILD.search(name)):
        return "answer"
    # A Fortran string comes with its length, so an old program's longer one is only padded.
    if old.is_fortran and "_MAX_" in name and after and 0 < int(after, 0) < int(before, 0):
        return "limit"
    return "constant"


def _spelled(types: Sequence[Type], index: int) -> str:
    """Such as `int32 (void *, MPI_Status *)`."""
    found = types[index]
    parts = [_spelled(types, part) for part in found.parts]
    match found.kind:
        case "int" | "float":
            return f"{found.kind}{8 * found.size}"
        case "pointer":
            return f"{parts[0]} *".replace("* *", "**")
        case "array":
            return f"{parts[0]}[{found.size or ''}]"
        case "function":
            return f"{parts[0]} ({', '.join(parts[1:])})"
    return found.name or found.kind


class _Types:
    """Compares types by their shape.

    A struct that differs is reported once, however many functions use it.
    """

    def __init__(self, old: Sequence[Type], new: Sequence[Type], within: str) -> None:
        self.old, self.new, self.within = old, new, within
        self.changed: list[Difference] = []
        self._seen: set[tuple[int, int]] = set()

    def alike(self, before: int, after: int, user: str) -> bool:
        old, new = self.old[before], self.new[after]
        if old.kind == new.kind == "record":
            if (before, after) not in self._seen:
                self._seen.add((before, after))
                self._compare(old, new, old.name or user)
            return True
        if {old.kind, new.kind} <= {"opaque", "record"}:
            return True
        if old.kind == new.kind == "pointer":
            targets = {self.old[old.parts[0]].kind, self.new[new.parts[0]].kind}
            if targets & {"void", "opaque"}:  # There is no layout to compare.
                return True
        is_unbounded = old.kind == "array" and not (old.size and new.size)
        return (
            (old.kind, len(old.parts)) == (new.kind, len(new.parts))
            and (old.size == new.size or is_unbounded)
            and all(self.alike(a, b, user) for a, b in zip(old.parts, new.parts, strict=True))
        )

    def _compare(self, old: Type, new: Type, name: str) -> None:
        kind: Topic = "common-block" if name.startswith("/") else "type"
        may_grow = old.members and _EXTENSIBLE.search(old.members[0].name)
        if new.size != old.size and not (may_grow and new.size > old.size):
            self.changed.append(Difference(kind, name, f"{old.size} bytes", f"{new.size} bytes", self.within))
        known = {member.name for member in old.members if member.name}
        for member in (member for member in old.members if not _SPARE.search(member.name)):
            same = [other for other in new.members if other.name == member.name and other.name]
            renamed = [o for o in new.members if o.offset == member.offset and o.name not in known]
            heirs, user = same or renamed, f"{name}.{member.name}".rstrip(".")
            if not any(self._same_member(member, heir, user) for heir in heirs):
                after = _placed(self.new, heirs[0]) if heirs else f"without {member.name}"
                self.changed.append(Difference(kind, name, _placed(self.old, member), after, self.within))

    def _same_member(self, old: Member, new: Member, user: str) -> bool:
        return (old.offset, old.bits) == (new.offset, new.bits) and self.alike(old.type, new.type, user)


def _placed(types: Sequence[Type], member: Member) -> str:
    place = f":{member.bits} at bit {member.offset}" if member.bits else f" at byte {member.offset // 8}"
    return f"with {_spelled(types, member.type)} {member.name}{place}"
