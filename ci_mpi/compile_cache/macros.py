"""Finds out whether a compile could depend on a macro, or on the lines that a header's code is on.

No condition is evaluated and no macro expanded: whatever is written anywhere in the compile's files counts.
What is found in a file is kept, since most headers are in most compiles.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial

from ci_mpi.compile_cache.content import Content
from ci_mpi.compile_cache.lexer import PASTE, READS_FILE, Identifiers, Names, identifiers_of
from ci_mpi.compile_cache.tree import CacheMiss

_UNLISTED = frozenset([b"__has_include", b"__has_include_next", b"__has_embed", READS_FILE])
# What makes an object depend on more than its listed files. A __has_include of a literal name isn't counted.
UNTRACKED = _UNLISTED | {b"__DATE__", b"__TIME__", b"__TIMESTAMP__"}
# What libtool's flags for a shared library change.
PIC = frozenset([b"PIC", b"__PIC__", b"__pic__", b"__PIE__", b"__pie__"])
# These count only where written out: most C files hold enough one-letter words to paste any lower-case name.
_NEVER_PASTED = _UNLISTED | {b"__pic__", b"__pie__"}
_LINE = frozenset([b"__LINE__", b"__builtin_LINE"])
_DEEPEST = 20  # macros within macros. Beyond that, compiling is quicker than following them

Contents = Mapping[bytes, Content]  # the files of one compile, by digest


@lru_cache(maxsize=600)
def _words(content: Content) -> Identifiers:
    return identifiers_of(content.data)


@dataclass(frozen=True)
class _Question[T]:
    """Put to each file once. Most have nothing to say."""

    ask: Callable[[Identifiers], T | None]
    asked: set[bytes] = field(default_factory=set)
    said: dict[bytes, T] = field(default_factory=dict)

    def answers(self, contents: Contents) -> list[T]:
        for name in set(contents).difference(self.asked):
            if answer := self.ask(_words(contents[name])):
                self.said[name] = answer
            self.asked.add(name)
        return list(filter(None, map(self.said.get, contents)))


@dataclass(frozen=True, slots=True)
class _MacroUse:
    """What one file does with some names."""

    used: bool
    dependents: tuple[bytes, ...]  # macros that expand to one of them
    fragments: tuple[bytes, ...]  # words that are part of one of them


def refuse_macros(values: Names, presence: Names, contents: Contents) -> None:
    """Raises CacheMiss unless these files give the same tokens whatever the macros are."""
    while True:
        findings = _uses(values, presence).answers(contents)
        if any(finding.used for finding in findings):
            raise CacheMiss("it uses a changed macro, the time or an unlisted file")
        names = values.union(*(finding.dependents for finding in findings))
        if names == values:
            break
        values = names
    if name := _any_pasted(names, frozenset[bytes]().union(*(finding.fragments for finding in findings))):
        raise CacheMiss(f"{name.decode()} could be pasted together")


@lru_cache(maxsize=256)
def _uses(values: Names, presence: Names) -> _Question[_MacroUse]:
    if sum(len(name) ** 2 for name in values) > 10**6:
        raise CacheMiss("too many macros have changed")
    return _Question(partial(_examine, values, presence))


def _examine(values: Names, presence: Names, words: Identifiers) -> _MacroUse | None:
    fragments = _fragments(values)
    # A body's words come into play only once its macro is named, which is what we are ruling out.
    bodies = [
        (name, body) for name, body in words.bodies if not (fragments.isdisjoint(body) or name in values)
    ]
    finding = _MacroUse(
        used=bool(values & words.expanded or values & words.quoted or presence & words.tested),
        dependents=tuple(name for name, body in bodies if not values.isdisjoint(body)),
        fragments=tuple((fragments & words.expanded).union(*(fragments.intersection(b) for _, b in bodies))),
    )
    return finding if finding.used or finding.fragments else None


@lru_cache(maxsize=32)
def _fragments(names: Names) -> Names:
    return names.union(
        n[i:j] for n in names - _NEVER_PASTED for i in range(len(n)) for j in range(i + 1, len(n) + 1)
    )


@lru_cache(maxsize=256)
def _any_pasted(names: Names, fragments: Names) -> bytes | None:
    return next((name for name in names - _NEVER_PASTED if _pasted(name, fragments)), None)


def _pasted(name: bytes, fragments: Names) -> bool:
    """Whether ## could make it of two or more words. __LINE__ and __COUNTER__ supply any digits."""
    ends = [0]
    for start in ends:
        for end in range(start + 1, len(name) + bool(start)):
            piece = name[start:end]
            if (piece in fragments or piece.isdigit()) and end not in ends:
                ends.append(end)
    return len(name) in ends


def refuse_lines(header: Content, contents: Contents) -> None:
    """Raises CacheMiss if anything in this header's code could expand to the number of its line."""
    words = _words(header)
    reached = frozenset(words.expanded | words.quoted)
    for _ in range(_DEEPEST):
        if any(_can_name(reached, name) for name in _LINE):
            break
        before, reached = reached, reached.union(*_expansions(reached).answers(contents))
        if reached == before:
            return
    raise CacheMiss("code that may use __LINE__ has moved")


def _can_name(words: Names, name: bytes) -> bool:
    return name in words or (PASTE in words and _pasted(name, words))


@lru_cache(maxsize=64)
def _expansions(reached: Names) -> _Question[Names]:
    """The further words that a file's macros make of these."""

    def ask(words: Identifiers) -> Names:
        if not words.all_bodies:
            return _LINE
        bodies = (body for name, body in words.bodies if _can_name(reached, name))
        return frozenset[bytes]().union(*bodies) - reached

    return _Question(ask)
