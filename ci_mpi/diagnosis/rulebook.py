"""The classes and rules of rules/*.yaml and of users' files, validated and ready to match."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import yaml

from ci_mpi import __version__
from ci_mpi.diagnosis import patterns
from ci_mpi.errors import UsageError

UNKNOWN = "unknown"
Role = Literal[
    "cause", "fatal", "suspect", "clue", "trailer", "header",
    "resumed", "forgiven", "harmless", "progress", "finished", "wording", "box",
]  # fmt: skip
# Too common to search for: these are only tried on a line that is already of interest.
_UNSEARCHED = ("harmless", "progress", "finished", "wording")
_T = TypeVar("_T")


class _Entry(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Remedy(_Entry, frozen=True, kw_only=True):
    """A workaround worth trying. Values in `env` are appended to the cell's own."""

    env: dict[str, str] = {}
    configure: tuple[str, ...] = ()
    mpi: tuple[str, ...] = ()  # only for these recipes
    subject: str = ""  # only for subjects that match


class FailureClass(_Entry, frozen=True, kw_only=True):
    """A class of failure."""

    meaning: str
    hint: str
    mpi_hints: dict[str, str] = {}
    machinery: bool = False
    by_place: bool = False  # the subject alone doesn't tell two such faults apart
    remedies: tuple[Remedy, ...] = ()


class KnownLibrary(_Entry, frozen=True, kw_only=True):
    name: str
    symbols: str
    cause: str = msgspec.field(name="class", default="missing-link-library")


class Rule(_Entry, frozen=True, kw_only=True):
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


class Rulebook:
    """Rules in order of precedence: users' files first, then ours by file name."""

    def __init__(self, extra: Sequence[Path]) -> None:
        self.classes: dict[str, FailureClass] = {}
        self.libraries: list[KnownLibrary] = []
        self.rules: list[Rule] = []
        self._terms: dict[str, str] = {}
        self.digest = digest(extra)
        ours = [_File(path) for path in _built_in()]
        theirs = [_File(path) for path in extra]
        for file in ours + theirs:
            self._terms.update(file.mapping("terms", str))
            self.classes.update(file.mapping("classes", FailureClass))
        for file in theirs + ours:
            self._add(file, trusted=file in ours)

        triggers: dict[str, list[tuple[int, int]]] = {}
        self.harmless: list[tuple[int, int]] = []
        for position, rule in enumerate(self.rules):
            for index, pattern in enumerate(rule.match):
                if rule.role == "harmless":
                    self.harmless.append((position, index))
                elif rule.role not in _UNSEARCHED:
                    triggers.setdefault(rule.within or pattern, []).append((position, index))
        self._triggers = triggers

    def _add(self, file: _File, *, trusted: bool) -> None:
        """Compiling our own patterns up front would double the start-up time, so a test does that."""
        for node in file.items("rules"):
            rule = file.convert(node, Rule, self._terms)
            self.rules.append(rule)
            if not trusted:
                self._check(file, node, (rule.cause, *rule.explains), rule_patterns(rule))
                if any(patterns.search(pattern, "") for pattern in rule.match):
                    raise file.error(node, "a pattern under `match` matches every line")
        for node in file.items("libraries"):
            library = file.convert(node, KnownLibrary, self._terms)
            self.libraries.append(library)
            if not trusted:
                self._check(file, node, (library.cause,), (library.symbols,))

    def _check(self, file: _File, node: yaml.Node, causes: Sequence[str], regexes: Sequence[str]) -> None:
        for cause in causes:
            if cause not in self.classes:
                raise file.error(node, f"unknown class {cause!r}; define it under `classes`")
        for regex in regexes:
            file.check(node, regex)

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


class _File:
    """One YAML file, kept as nodes so that every complaint has a line."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            root = yaml.compose(_read(path), Loader=yaml.CBaseLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise UsageError(f"{path}:{line}: {error.problem}") from None
        except yaml.YAMLError as error:
            raise UsageError(f"{path}:1: {error}") from None
        self._sections = self._pairs(root) if root else {}
        for name, node in self._sections.items():
            if name not in ("terms", "classes", "libraries", "rules"):
                raise self.error(node, f"unknown section {name!r}; use classes, rules, libraries or terms")

    def error(self, node: yaml.Node, problem: str) -> UsageError:
        return UsageError(f"{self._path}:{node.start_mark.line + 1}: {problem}")

    def check(self, node: yaml.Node, regex: str) -> None:
        try:
            patterns.check(regex)
        except ValueError as error:
            raise self.error(node, str(error)) from None

    def items(self, section: str) -> list[yaml.Node]:
        node = self._sections.get(section)
        if node is not None and not isinstance(node, yaml.SequenceNode):
            raise self.error(node, f"`{section}` must be a list")
        return node.value if node else []

    def mapping(self, section: str, shape: type[_T]) -> Iterator[tuple[str, _T]]:
        for name, node in self._pairs(self._sections[section]).items() if section in self._sections else ():
            entry = self.convert(node, shape, None)
            for remedy in entry.remedies if isinstance(entry, FailureClass) else ():
                self.check(node, remedy.subject)
            yield name, entry

    def convert(self, node: yaml.Node, shape: type[_T], terms: dict[str, str] | None) -> _T:
        try:
            return msgspec.convert(self._plain(node, terms, depth=0), shape, strict=False)
        except msgspec.ValidationError as error:
            raise self.error(node, str(error)) from None

    def _pairs(self, node: yaml.Node) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self.error(node, "expected a mapping")
        pairs: dict[str, yaml.Node] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in pairs:
                raise self.error(key, "a key must be text, and appear once")
            pairs[key.value] = value
        return pairs

    def _plain(self, node: yaml.Node, terms: dict[str, str] | None, depth: int) -> Any:
        if depth > 4:  # deeper than the schema goes; also ends recursive aliases
            raise self.error(node, "nested too deeply")
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, terms, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            plain = {key: self._plain(value, terms, depth + 1) for key, value in self._pairs(node).items()}
            if isinstance(plain.get("match"), str):
                plain["match"] = [plain["match"]]
            return plain
        if terms is None:
            return node.value
        expand = functools.partial(re.sub, r"<<([a-z-]+)>>", lambda term: f"(?:{terms[term[1]]})")
        try:
            return expand(expand(node.value))  # a term may use others
        except KeyError as error:
            raise self.error(node, f"unknown term {error}") from None
