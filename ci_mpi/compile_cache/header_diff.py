"""Compares two versions of a header macro by macro."""

import re
from dataclasses import dataclass

from ci_mpi.compile_cache.lexer import (
    DEFINITION,
    DIRECTIVE,
    JOIN,
    Names,
    is_literal_include,
    is_test,
    without_comments,
)
from ci_mpi.compile_cache.tree import CacheMiss

# A definition that can't be an error in itself: no parameters, and only numbers and strings.
_CONSTANT = re.compile(rb"""[A-Z]\w*(?:[ ](?:[ ()+*<>|,.-]|\d\w*\b|"(?:[ !#-\[\]-~]|\\["\\nt])*")*)?""")


@dataclass(frozen=True)
class HeaderDiff:
    values: Names = frozenset()  # macros whose definitions differ in any way
    presence: Names = frozenset()  # those of them that may differ in being defined
    moved: bool = False  # its code is the same, but on other lines


_Outline = tuple[list[tuple[int, bytes]], dict[bytes, list[tuple[int, bytes | None]]]]


def _outline(data: bytes) -> _Outline:
    """A header's lines other than definitions; and where among them each macro is set, and to what."""
    text = without_comments(data)
    if text is None:
        raise CacheMiss("a changed header can't be read safely")
    lines: list[tuple[int, bytes]] = []
    macros: dict[bytes, list[tuple[int, bytes | None]]] = {}
    number, defined_at = 0, -1
    for line in text.split(b"\n"):
        directive = DIRECTIVE.fullmatch(b"\n" + line)
        keyword, rest = directive.groups() if directive else (b"", b"")
        definition = DEFINITION.match(rest)
        if keyword in (b"define", b"undef"):
            defined_at = len(lines)
        if definition and keyword == b"define":
            macros.setdefault(definition[1], []).append((len(lines), rest.strip(b" \t\x01")))
        elif definition and keyword == b"undef" and rest.strip() == definition[1]:
            macros.setdefault(definition[1], []).append((len(lines), None))
        elif keyword in (b"else", b"endif") or is_test(keyword, rest) or is_literal_include(keyword, rest):
            lines.append((0, line.rstrip()))
        elif line.strip(b" \t\x01"):
            # Debug information and __LINE__ record where code is.
            # A directive between a macro's name and its arguments keeps it from expanding.
            parted = defined_at == len(lines) and line.lstrip(b" \t\f\v\x01")[:1] == b"("
            lines.append((number, line.rstrip() + b"#" * parted))
        number += 1 + line.count(JOIN)
    return lines, macros


def difference(old: bytes, new: bytes) -> HeaderDiff | None:
    """The macros in which two versions of a header differ, or None if they differ in more."""
    (old_lines, old_macros), (new_lines, new_macros) = _outline(old), _outline(new)
    if [text for _, text in old_lines] != [text for _, text in new_lines]:
        return None
    values, presence = set(), set()
    for name in old_macros.keys() | new_macros.keys():
        before, after = old_macros.get(name, []), new_macros.get(name, [])
        if before == after:
            continue
        if not all(_CONSTANT.fullmatch((text or name).replace(b"\t", b" ")) for _, text in before + after):
            return None
        values.add(name)
        if [(at, text is None) for at, text in before] != [(at, text is None) for at, text in after]:
            presence.add(name)
    return HeaderDiff(frozenset(values), frozenset(presence), moved=old_lines != new_lines)
