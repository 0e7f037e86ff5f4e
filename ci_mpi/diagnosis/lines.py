"""Undoes what terminals, CI services, Markdown and mail programs do to a log's lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST = 4000
OVERLAP = 400  # a message that straddles a cut in a long line is whole on one side of it

_ESCAPE = re.compile(rb"\x1b(?:\[[0-9;?]{0,40}[ -/]?[@-~]|\][^\x07\x1b\n]{0,400}(?:\x07|\x1b\\)|\([0-B])")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xa0\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")
_QUOTE = re.compile('[`"\u2018\u2019\u201c\u201d]')
_PREFIX = re.compile(
    r"""(?:
        (?:[^\t]{1,80}\t[^\t]{1,80}\t)?\ ?\[?(?:\d{4}-\d\d-\d\d[T\ ])?\d\d:\d\d:\d\d(?:[.,]\d+)?
            (?:Z|[+-]\d\d:?\d\d)?\]?(?:\ \d\d[OE]\+?)?(?:\ |$)  # CI timestamps
      | \#\d+\ \d+\.\d+\  | \[\ *\d+s\]\                        # BuildKit, Open Build Service
      | \ {0,3}\d{1,6}s\  | DEBUG(?::|\ util\.py:\d+:\ )\       # autopkgtest, mock
      | \#\#\[error\] | \[\d+,\d+\]<std(?:out|err)>:\ ?         # GitHub Actions, mpirun --tag-output
      | \ {0,4}\d{1,5}:(?:\ |$) | :info:[a-z]+\                 # ctest -V, srun --label, MacPorts
      | \[(?:rank)?\d+\](?:<std(?:out|err)>:\ ?|:\ )            # horovodrun, torchrun
      | cargo:warning= | warning:\ [\w-]+@[\d.]+:\              # a compiler's lines under Cargo
      | \ {0,6}\d{1,7}\t                                        # cat -n
      | \ {0,3}>+\ ?                                            # mail quoting
      | \ {0,8}\d{1,7}\ {4}(?=\ *[^\ |\d])                      # Spack's line numbers
    ){0,12}""",
    re.VERBOSE,
)
_MARKDOWN = re.compile(r"\\(?=[*_])|^(?:\*\*|[`_])(?=[a-zA-Z]+\b.*[*`_]$)|(?<=[\w'])\*\*$")
_QUOTE_MARK = re.compile(r" (?:>+ )+")
_MESSAGE_START = re.compile(
    r"[ \r](?=[^\s:]{1,200}:\d+:(?:\d+:)? (?:fatal error|error|warning|note):|g?make(?:\[\d+\])?: "
    r"|checking (?:for|whether|if) |configure: |collect2: |libtool: |/usr/bin/ld: |nvcc fatal|CMake Error)"
)


class LogLine(NamedTuple):
    number: int  # pieces of one physical line share it
    text: str


def without_colour(data: bytes) -> bytes:
    return _ESCAPE.sub(b"", data) if b"\x1b" in data else data


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def fold_quotes(text: str) -> str:
    return _QUOTE.sub("'", text)


def read_lines(data: bytes, first: int) -> list[LogLine]:
    """The messages in colourless `data`, whose first line has the number `first`."""
    physical = data.decode(errors="replace").removesuffix("\n").split("\n") if data else []
    return [LogLine(number, text) for number, raw in enumerate(physical, first) for text in _messages(raw)]


def without_margin(lines: list[LogLine]) -> list[LogLine]:
    """A pasted log is often indented as a whole."""
    margin = min((len(text) - len(text.lstrip(" ")) for _, text in lines if text.strip()), default=0)
    return [LogLine(number, text[margin:]) for number, text in lines]


def _messages(raw: str) -> Iterator[str]:
    for redrawn in raw.rstrip().split("\r"):
        text = printable(redrawn)
        run_together = text.startswith(">") and len(text) > 120
        for quoted in _QUOTE_MARK.split(text) if run_together else (text,):
            bare = _MARKDOWN.sub("", _PREFIX.sub("", quoted, count=1))
            for message in _MESSAGE_START.split(bare) if len(bare) > 200 else (bare,):
                for start in range(0, max(len(message) - OVERLAP, 1), LONGEST - OVERLAP):
                    yield message[start : start + LONGEST]
