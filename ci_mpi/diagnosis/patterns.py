"""Rules' regular expressions, on RE2, so that no log and no rule can take more than linear time."""

import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import re2

# An escape, a character class, or one of the characters that the sieve must read more loosely.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|['^$]")
_LOOSER = {"'": "(?:['`\"]|‘|’|“|”|\\?)", "^": "", "$": ""}  # noqa: RUF001


class Match(NamedTuple):
    start: int
    text: str
    groups: dict[str, str]


@functools.cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


def check(pattern: str) -> None:
    """Raise ValueError unless the pattern is fit for a rule."""
    try:
        _compiled(pattern)
    except re2.error as error:
        raise ValueError(f"bad regular expression {pattern!r}: {error.args[0].decode()}") from None


def search(pattern: str, text: str) -> Match | None:
    if not pattern:
        return Match(0, "", {})
    found = _compiled(pattern).search(text)
    if found is None:
        return None
    return Match(found.start(), found.group(), {k: v for k, v in found.groupdict().items() if v})


def _loosen(match: re.Match[str]) -> str:
    token, quote = match[0], "'"
    if token[0] == "[" and token[1] != "^" and quote in token:
        return f"(?:{token}|{_LOOSER[quote]})"
    return _LOOSER.get(token, token)


class Sieve:
    """Says in one pass which of many patterns may match somewhere in raw log bytes.

    It errs towards yes: it knows nothing of timestamps or mail quoting, so it ignores anchors.
    """

    def __init__(self, patterns: Sequence[str]) -> None:
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.never_nl = True
        options.never_capture = True
        options.max_mem = 48 << 20
        self._set = re2.Set.SearchSet(options)
        for pattern in patterns:
            self._set.Add(_TOKEN.sub(_loosen, pattern).encode())
        self._set.Compile()

    def hits(self, data: bytes) -> list[int]:
        return self._set.Match(data) or []
