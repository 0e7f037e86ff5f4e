"""The classes and rules of rules/*.yaml and of users' files, validated and ready to match."""

import functools
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, cast

import msgspec
from msgspec.structs import asdict, replace

from ci_mpi import __version__
from ci_mpi.diagnosis import patterns
from ci_mpi.errors import UsageError
from ci_mpi.matrix import document
from ci_mpi.matrix.document import NOT_KEYS, Section

UNKNOWN = "unknown"
Role = Literal[
    "cause", "fatal", "suspect", "clue", "trailer", "header",
    "resumed", "forgiven", "harmless", "progress", "finished", "wording", "box",
    "tests-began", "tests-passed", "last-words", "setting",
]  # fmt: skip
# Too common to search for: these are only tried on a line that is already of interest.
_UNSEARCHED = ("harmless", "progress", "finished", "wording", "last-words", "setting")


class Remedy(Section, frozen=True, kw_only=True):
    """A workaround worth trying. Values in `env` are appended to the cell's own."""

    env: dict[str, str] = {}
    configure: tuple[str, ...] = ()
    mpi: tuple[str, ...] = ()  # only for these recipes
    subject: str = ""  # only for subjects that match
    likely: bool = False  # it usually works, so a cell's hint gives its matrix line


class Hint(Section, frozen=True, kw_only=True):
    """Advice for some failures, in place of their class's. Each pattern that is given must match."""

    classes: tuple[str, ...] = msgspec.field(name="for")
    hint: str
    subject: str = ""
    text: str = ""
    near: str = ""  # the lines around it, since a box or an error stack gives its reason further on
    place: str = ""  # make's directory and the source file, joined
    phase: str = ""
    mpi: tuple[str, ...] = ()
    adds: bool = False  # it follows the other hint, and doesn't replace it


class SystemPackage(Section, frozen=True, kw_only=True):
    """What to install. Each pattern matches a whole name."""

    apt: str
    dnf: str
    headers: str = ""
    libraries: str = ""  # as after -l, or as pkg-config, CMake and configure call them
    tools: str = ""


class FailureClass(Section, frozen=True, kw_only=True):
    """A class of failure."""

    meaning: str
    hint: str
    lacks: Literal["headers", "libraries", "tools"] | None = None  # what kind of thing its subject is
    mpi_hints: dict[str, str] = {}
    machinery: bool = False
    by_place: bool = False  # the subject alone doesn't tell two such faults apart
    remedies: tuple[Remedy, ...] = ()


class KnownLibrary(Section, frozen=True, kw_only=True):
    name: str
    symbols: str
    cause: str = msgspec.field(name="class", default="missing-link-library")


class Rule(Section, frozen=True, kw_only=True):
    match: tuple[str, ...]
    cause: str = msgspec.field(name="class", default=UNKNOWN)
    role: Role = "cause"
    within: str = ""
    preceded_by: str = ""
    followed_by: str = ""
    read_before: tuple[str, ...] = ()
    read_after: tuple[str, ...] = ()
    subject: str = ""
    hint: str = ""
    explains: tuple[str, ...] = ()
    continued: bool = False
    wraps: bool = False
    often_survived: bool = False
    summary: bool = False
    own_fault: bool = False


class _RuleFile(Section, frozen=True, kw_only=True):
    terms: dict[str, str] = {}
    classes: dict[str, FailureClass] = {}
    libraries: tuple[KnownLibrary, ...] = ()
    packages: tuple[SystemPackage, ...] = ()
    rules: tuple[Rule, ...] = ()
    hints: tuple[Hint, ...] = ()


class Rulebook:
    """Rules in order of precedence: users' files first, then ours by file name."""

    def __init__(self, extra: Sequence[Path]) -> None:
        ours = [document.read(path, _RuleFile, bundled=True) for path in _built_in()]
        theirs = [document.read(path, _RuleFile, may_be_empty=True) for path in extra]
        terms = {name: text for file in ours + theirs for name, text in file.terms.items()}
        self.classes = _plain({name: kind for file in ours + theirs for name, kind in file.classes.items()})
        self.libraries = [_plain(library, terms) for file in theirs + ours for library in file.libraries]
        self.packages = [package for file in theirs + ours for package in file.packages]
        self.rules = [_plain(rule, terms) for file in theirs + ours for rule in file.rules]
        self.hints = [_plain(hint, terms) for file in theirs + ours for hint in file.hints]
        # Compiling our own patterns up front would double the start-up time, so a test does that.
        for file in theirs:
            self._check(file, terms)
        self.digest = digest(extra)

        triggers: dict[str, list[tuple[int, int]]] = {}
        self.harmless: list[tuple[int, int]] = []
        for position, rule in enumerate(self.rules):
            for index, pattern in enumerate(rule.match):
                if rule.role == "harmless":
                    self.harmless.append((position, index))
                elif rule.role not in _UNSEARCHED:
                    triggers.setdefault(rule.within or pattern, []).append((position, index))
        self._triggers = triggers

    def _check(self, file: _RuleFile, terms: dict[str, str]) -> None:
        for rule in _plain(file.rules, terms):
            self._check_entry(rule, (rule.cause, *rule.explains), rule_patterns(rule))
            if any(patterns.search(pattern, "") for pattern in rule.match):
                raise UsageError(f"{rule.where}: a pattern under `match` matches every line")
        for library in _plain(file.libraries, terms):
            self._check_entry(library, (library.cause,), (library.symbols,))
        for remedy in (remedy for kind in file.classes.values() for remedy in kind.remedies):
            self._check_entry(remedy, (), (remedy.subject,))
        for hint in _plain(file.hints, terms):
            self._check_entry(
                hint, hint.classes, (hint.subject, hint.text, hint.near, hint.place, hint.phase)
            )
        for package in file.packages:
            self._check_entry(package, (), (package.headers, package.libraries, package.tools))

    def _check_entry(self, entry: Section, causes: Sequence[str], regexes: Sequence[str]) -> None:
        for cause in causes:
            if cause not in self.classes:
                raise UsageError(f"{entry.where}: unknown class {cause!r}; define it under `classes`")
        try:
            for regex in regexes:
                patterns.check(regex)
        except ValueError as error:
            raise UsageError(f"{entry.where}: {error}") from None

    @functools.cached_property
    def sieve(self) -> patterns.Sieve:
        return patterns.Sieve(list(self._triggers))

    @functools.cached_property
    def targets(self) -> list[list[tuple[int, int]]]:
        """For each pattern of the sieve, the (rule, pattern) positions to try when it hits."""
        return list(self._triggers.values())

    def library_of(self, symbol: str) -> KnownLibrary | None:
        return next((lib for lib in self.libraries if patterns.search(f"^(?:{lib.symbols})$", symbol)), None)


def rule_patterns(rule: Rule) -> tuple[str, ...]:
    return (*rule.match, rule.within, rule.preceded_by, rule.followed_by, *rule.read_before, *rule.read_after)


@functools.lru_cache(maxsize=8)
def _load(extra: tuple[tuple[Path, bytes], ...]) -> Rulebook:
    return Rulebook([path for path, _ in extra])


def load(extra: Sequence[Path] = ()) -> Rulebook:
    """The built-in rules with users' files. An edited file is read anew."""
    return _load(tuple((path, _read(path)) for path in extra))


def digest(extra: Sequence[Path] = ()) -> str:
    """Changes whenever a log might be read differently. No rule is parsed for it."""
    hashes = (hashlib.sha256(_read(path)).digest() for path in (*_built_in(), *extra))
    return hashlib.sha256(b"".join((__version__.encode(), *hashes))).hexdigest()[:12]


@functools.cache
def _built_in() -> list[Path]:
    return sorted(Path(__file__).with_name("rules").glob("*.yaml"))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read the rules in {path}: {error.strerror}") from None


def _plain[T](value: T, terms: dict[str, str] | None = None) -> T:
    """With terms expanded, and with ordinary strings, which a record can store."""
    found: Any = value
    if isinstance(value, str):
        found = _expanded(value, terms) if terms and "<<" in value else str(value)
    elif isinstance(value, tuple):
        found = tuple(_plain(item, terms) for item in value)
    elif isinstance(value, dict):
        found = {str(key): _plain(item, terms) for key, item in value.items()}
    elif isinstance(value, Section):
        given = ((name, item) for name, item in asdict(value).items() if item and name not in NOT_KEYS)
        found = replace(value, **{name: _plain(item, terms) for name, item in given})
    return cast(T, found)


def _expanded(text: str, terms: dict[str, str]) -> str:
    expand = functools.partial(re.sub, r"<<([a-z-]+)>>", lambda term: f"(?:{terms[term[1]]})")
    try:
        return expand(expand(str(text)))  # a term may use others
    except KeyError as error:
        document.reject(text, f"unknown term {error}")
