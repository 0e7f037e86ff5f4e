"""Keeping text from logs and matrices from acting on the terminal or CI runner that shows it."""

import re

_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\([0-B]")
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
# Controls, what XML or UTF-8 can't hold, and the marks that reorder text on the screen.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# GitHub's runner trims a line before it looks for a command.
_COMMAND = re.compile(r"^([^\S\n]*)::", re.MULTILINE)


def block(text: str) -> str:
    """Printable lines."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("\ufffd", _LINE_BREAK.sub("\n", _ESCAPE.sub("", text)))


def line(text: str, limit: int | None = None) -> str:
    """One printable line, of at most `limit` characters."""
    text = block(text).replace("\n", " ").replace("\t", " ")
    return text if limit is None or len(text) <= limit else f"{text[: limit - 3]}..."


def defused(text: str) -> str:
    """Finished output, with nothing left in it that GitHub Actions would obey."""
    return _COMMAND.sub(r"\1\\::", text).replace("##[", "##\\[")


def defused_markup(text: str) -> str:
    """The same for HTML and XML, whose readers get the original characters back."""
    return (_COMMAND.sub(r"\1&#58;:", text) if "::" in text else text).replace("##[", "##&#91;")
