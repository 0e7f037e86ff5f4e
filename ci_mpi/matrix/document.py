"""Reading a YAML file into typed structs, with a file and line in every error.

Scalars are taken as the text that was typed, so that 12.10 is not 12.1 and `no` is not false.
"""

import math
import re
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import yaml
from msgspec import inspect as types

from ci_mpi.errors import UsageError, suggestion
from ci_mpi.secrecy import without_credentials

MAX_BYTES = 1 << 20
MAX_DEPTH = 40
MAX_NODES = 200_000  # after aliases are expanded

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
_ANCHOR_HOLDER = re.compile(r"x-|[._]")


class Text(str):
    """A string that remembers its file and line."""

    where = ""
    alone = False  # it was written in place of a list


def where(text: str) -> str:
    return getattr(text, "where", "")


def reject(text: str, problem: str) -> NoReturn:
    """Raise an error about a value that was read from a file, or typed as an argument."""
    raise UsageError(without_credentials(f"{where(text)}: {problem}" if where(text) else problem))


class Section(msgspec.Struct, frozen=True, kw_only=True):
    """A mapping with fixed keys. A subclass may name the key that a bare value or list stands for."""

    where: str = ""
    blank: bool = False  # nothing at all was written, not even {}
    given: tuple[str, ...] = ()  # the keys that were written, unless as empty or false

    @classmethod
    def shorthand(cls) -> str | None:
        return None

    def refuse(self, keys: Collection[str], why: str) -> None:
        """Reject any of `keys` that was written, since it would have no effect here."""
        for key in self.given:
            if key in keys:
                reject(key, idle(key, why))


def idle(key: str, why: str) -> str:
    return f"'{key}' would have no effect: {why}. Remove it."


NOT_KEYS = Section.__struct_fields__


def read[T](path: Path, shape: type[T], *, may_be_empty: bool = False, bundled: bool = False) -> T:
    """A `bundled` file is ci-mpi's own, and is spared the pass that measures its depth."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MiB")
    try:
        if not bundled:
            _check_depth(path, data)
        root = yaml.compose(data, _LOADER)
    except yaml.MarkedYAMLError as error:
        raise UsageError(_syntax_error(path, data, error)) from None
    except yaml.reader.ReaderError as error:
        line = data[: error.position].count(b"\n") + 1
        raise UsageError(f"{path}:{line}: {error.reason}. Save the file as UTF-8 text.") from None
    if root is None and may_be_empty:
        return shape()
    if root is None:
        raise UsageError(f"{path}:1: the file is empty")
    value: T = _Decoder(path).decode(root, shape_of(shape), "the file")
    return value


shape_of: Callable[[Any], types.Type] = cache(types.type_info)


def _check_depth(path: Path, data: bytes) -> None:
    # Composing recurses, in C; parsing doesn't.
    depth = 0
    for count, event in enumerate(yaml.parse(data, _LOADER)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH or count > MAX_NODES:
            limit = f"{MAX_DEPTH} levels of nesting" if depth > MAX_DEPTH else f"{MAX_NODES} values"
            line = event.start_mark.line if event.start_mark else 0
            raise UsageError(f"{path}:{line + 1}: over the limit of {limit}")


def _syntax_error(path: Path, data: bytes, error: yaml.MarkedYAMLError) -> str:
    line = error.problem_mark.line if error.problem_mark else 0
    message = f"{path}:{line + 1}: not valid YAML: {error.problem}"
    if error.context and error.context_mark:
        message += f" ({error.context}, from line {error.context_mark.line + 1})"
    text = b"".join(data.splitlines()[line : line + 1])
    if text.startswith(b"```"):
        return f"{message}. Remove the Markdown fence around it."
    if b"\t" in text:
        return f"{message}. Indent with spaces, not tabs."
    if b"\xc2\xa0" in text:
        return f"{message}. The line has a no-break space; type a plain one."
    return f"{message}. Quote a value that starts with *." if b"*" in text else message


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.tag.endswith(":null")


class _Decoder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.visited = 0

    def where(self, node: yaml.Node) -> str:
        return f"{self.path}:{node.start_mark.line + 1}"

    def fail(self, node: yaml.Node, problem: str) -> NoReturn:
        raise UsageError(without_credentials(f"{self.where(node)}: {problem}"))

    def count(self, node: yaml.Node) -> None:
        self.visited += 1
        if self.visited > MAX_NODES:
            self.fail(node, f"aliases expand to more than the limit of {MAX_NODES} values")

    def decode(self, node: yaml.Node, shape: types.Type, name: str) -> Any:
        self.count(node)
        match shape:
            case types.UnionType():
                return self.either(node, shape, name)
            case types.StructType():
                return self.section(node, shape, name)
            case types.DictType():
                return self.table(node, shape, name)
            case types.VarTupleType():
                many = isinstance(node, yaml.SequenceNode)
                items = node.value if many else [] if _is_null(node) else [node]
                found = tuple(self.decode(item, shape.item_type, name) for item in items)
                if not many and found and isinstance(found[0], Text):
                    found[0].alone = True
                return found
        return self.scalar(node, shape, name)

    def either(self, node: yaml.Node, shape: types.UnionType, name: str) -> Any:
        if shape.includes_none and _is_null(node):
            return None
        options = [option for option in shape.types if not isinstance(option, types.NoneType)]
        wants_mapping = isinstance(node, yaml.MappingNode)
        fitting = [o for o in options if isinstance(o, types.DictType | types.StructType) == wants_mapping]
        if isinstance(node, yaml.SequenceNode) or (not wants_mapping and node.value.startswith("-")):
            fitting.sort(key=lambda option: not isinstance(option, types.VarTupleType))  # a list, or one flag
        return self.decode(node, (fitting or options)[0], name)

    def text(self, node: yaml.Node, name: str) -> Text:
        if not isinstance(node, yaml.ScalarNode):
            kind = "list" if isinstance(node, yaml.SequenceNode) else "mapping (quote text that holds ': ')"
            self.fail(node, f"{name} takes a single value here, not a {kind}")
        if "\0" in node.value:
            self.fail(node, f"{name} holds a NUL character")
        if node.value.startswith(("\u201c", "\u2018", "\u2013", "\u2014", "\xa0")):
            self.fail(
                node, f"'{node.value}' starts with a typographic quote, dash or space; type a plain one"
            )
        text = Text(node.value)
        text.where = self.where(node)
        return text

    def scalar(self, node: yaml.Node, shape: types.Type, name: str) -> Any:
        text = self.text(node, name)
        match shape:
            case types.BoolType():
                if text.lower() not in _BOOLEANS:
                    self.fail(node, f"{name} is true or false, not '{text}'")
                return _BOOLEANS[text.lower()]
            case types.IntType():
                if not re.fullmatch(r"0*[1-9][0-9]{0,8}", text):
                    self.fail(node, f"{name} is a whole number above 0, not '{text}'")
                return int(text)
            case types.FloatType():
                time = re.fullmatch(r"([0-9]+\.?[0-9]*) ?(s|m|min|h|)", text)
                if not time or not 0 < float(time[1]) < math.inf:
                    self.fail(node, f"{name} is a number of seconds above 0 (or 30m, 2h), not '{text}'")
                return float(time[1]) * _SECONDS[time[2]]
            case types.LiteralType() if text not in shape.values:
                self.fail(node, f"'{text}' is no valid {name}. {suggestion(text, map(str, shape.values))}")
        return text

    def pairs(self, node: yaml.Node, name: str, depth: int = 0) -> dict[Text, yaml.Node]:
        """A mapping's entries, with `<<` merged in."""
        if not isinstance(node, yaml.MappingNode):
            space = (
                "plain space, not a no-break one,"
                if isinstance(node.value, str) and "\xa0" in node.value
                else "space"
            )
            self.fail(node, f"{name} takes 'key: value' entries, with a {space} after the colon")
        if depth > MAX_DEPTH:
            self.fail(node, f"merges nest deeper than the limit of {MAX_DEPTH}")
        own: dict[Text, yaml.Node] = {}
        merged: dict[Text, yaml.Node] = {}
        self.count(node)
        for key_node, value in node.value:
            self.count(key_node)
            key = self.text(key_node, f"a key of {name}")
            if key_node.tag.endswith(":merge"):
                for base in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    merged = self.pairs(base, "<<", depth + 1) | merged
            elif key in own:
                first = next(earlier for earlier in own if earlier == key)
                self.fail(key_node, f"duplicate key '{key}' in {name}; the first is at {first.where}")
            else:
                own[key] = value
        return merged | own

    def table(self, node: yaml.Node, shape: types.DictType, name: str) -> dict[Text, Any]:
        entries: dict[Text, yaml.Node] = {}
        # A list may stand for a table: each item is a name with no settings, or a table itself.
        for item in node.value if isinstance(node, yaml.SequenceNode) else [] if _is_null(node) else [node]:
            if isinstance(item, yaml.ScalarNode) and isinstance(shape.value_type, types.StructType):
                empty = yaml.ScalarNode("tag:yaml.org,2002:null", "", item.start_mark)
                found: dict[Text, yaml.Node] = {self.text(item, name): empty}
            else:
                found = self.pairs(item, name)
            for key in found:
                if key in entries:
                    self.fail(item, f"duplicate entry '{key}' in {name}")
            entries |= found
        return {key: self.decode(value, shape.value_type, f"'{key}'") for key, value in entries.items()}

    def section(self, node: yaml.Node, shape: types.StructType, name: str) -> Any:
        cls: Any = shape.cls
        fields = {field.encode_name: field for field in shape.fields if field.name not in NOT_KEYS}
        entries: dict[Any, yaml.Node]
        if _is_null(node):
            entries = {}
        elif cls.shorthand() and not isinstance(node, yaml.MappingNode):
            entries = {cls.shorthand(): node}
        else:
            entries = self.pairs(node, name)
        values: dict[str, Any] = {}
        for key, value in entries.items():
            if field := fields.get(key):
                values[field.name] = self.decode(value, field.type, f"'{key}'")
            elif re.match(r"[\w-]+:\S", key):
                reject(key, f"'{key}' needs a space after the colon")
            elif not _ANCHOR_HOLDER.match(key):
                reject(key, f"unknown key '{key}' in {name}. {suggestion(key, fields)}")
        for key, field in fields.items():
            if field.required and field.name not in values:
                self.fail(node, f"{name} needs the key '{key}'")
        given = tuple(key for key in entries if key in fields and values[fields[key].name])
        return cls(where=self.where(node), blank=_is_null(node), given=given, **values)
