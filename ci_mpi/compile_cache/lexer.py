"""Reads C text as the preprocessor splits it: comments, directives, and the words that could be macros."""

import re
from dataclasses import dataclass, field

from ci_mpi.compile_cache.include_scan import HEADER_NAME

Names = frozenset[bytes]

# Stand for an assembler directive that reads a file, and for a pragma that does what -Werror does.
READS_FILE = b".incbin"
FATAL_WARNINGS = b".error"
PASTE = b"##"

JOIN = b"\x01"  # stands for a line break that doesn't end the logical line
_SPACE = rb"[ \t\x01]"
_WORD = re.compile(rb"\w+")
_LEXEME = re.compile(
    rb"""/\*[^*]*\*+(?:[^/*][^*]*\*+)*/ | //[^\n]*
    | "[^"\\\n]*(?:\\.[^"\\\n]*)*"? | '[^'\\\n]*(?:\\.[^'\\\n]*)*'?""",
    re.VERBOSE,
)
_BLANK = bytes(1 if byte in b"\n\x01" else 32 for byte in range(256))
# Where _LEXEME could go wrong: trigraphs, odd line ends, tokens split across lines, odd header names.
_ODD = [
    re.compile(pattern)
    for pattern in (
        rb"[\0\x01\r]",
        rb"\?\?[/=']",
        rb"\\[ \t\f\v]+\n",
        rb"\\\n(?:(?<=\w\\\n)\w|(?<=[/*]\\\n)[/*]|(?<=\\\\\n)|(?<=[\w/*]\\\n)\\\n)",
        rb"""R"(?<![\w"]R")[^ ()\\\n"]{0,16}\(|R"(?<=[LuU8]R")[^ ()\\\n"]{0,16}\(""",
        rb"include[^<\n]{0,20}<[^>\n]*(?://|/\*|['\"])",
    )
]
_DIGIT_SEPARATOR = re.compile(rb"(?<!\w)\d[\w.]*'\w")
_LITERAL_PROBE = re.compile(rb"__has_include(?:_next)?[ \t]*\([ \t]*" + HEADER_NAME)
_PROBED = b"ci_mpi_probed"
DIRECTIVE = re.compile(rb"\n%b*#%b*(\w+)([^\n]*)" % (_SPACE, _SPACE))
DEFINITION = re.compile(rb"%b+(\w+)(?:\(([^)]*)\)|(?=%b)|$)(.*)" % (_SPACE, _SPACE))
_ONLY_DEFINED = re.compile(rb"(?:[ \t\x01()!&|]|defined[ \t\x01(]+\w+\b)*")
_LITERAL_INCLUDE = re.compile(rb"%b*%b%b*" % (_SPACE, HEADER_NAME, _SPACE))
_ASSEMBLER_FILE = re.compile(rb'\.(?i:incbin|include[ \t]*\\?")')
_BETWEEN_STRINGS = re.compile(rb'"(?<!\\")[\s\x01]*"')
_FATAL_PRAGMA = re.compile(rb"diagnostic[ \t\x01]+error")
_PASTING = re.compile(rb"[#%]\x01*[#:]")
_UNUSUAL_DEFINITION = re.compile(rb"(?:#|%:)[\s\x01]*define")


@dataclass
class Identifiers:
    """The words of one file, by what they could do."""

    expanded: set[bytes] = field(default_factory=set)
    quoted: set[bytes] = field(default_factory=set)  # _Pragma could expand them, but not as an argument
    tested: set[bytes] = field(default_factory=set)  # only for being defined
    bodies: list[tuple[bytes, tuple[bytes, ...]]] = field(default_factory=list)
    all_bodies: bool = True  # or else some definitions count as code


def without_comments(data: bytes) -> bytes | None:
    """Everything else keeps its line and column. None if the text is too odd to be sure of."""
    if any(pattern.search(data) for pattern in _ODD):
        return None
    odd = False

    def blank(match: re.Match[bytes]) -> bytes:
        nonlocal odd
        lexeme, start = match[0], match.start()
        if lexeme[:1] == b"'" and _DIGIT_SEPARATOR.search(match.string, max(start - 64, 0), start + 2):
            odd = True
        return lexeme.translate(_BLANK) if lexeme[:1] == b"/" else lexeme

    text = _LEXEME.sub(blank, data.replace(b"\\\n", JOIN))
    return None if odd else b"\n" + text


def is_test(keyword: bytes, rest: bytes) -> bool:
    return keyword in (b"ifdef", b"ifndef") or (
        keyword in (b"if", b"elif") and _ONLY_DEFINED.fullmatch(rest) is not None
    )


def is_literal_include(keyword: bytes, rest: bytes) -> bool:
    return keyword in (b"include", b"include_next") and _LITERAL_INCLUDE.fullmatch(rest) is not None


def _code(text: bytes) -> set[bytes]:
    # Strings count too: _Pragma expands macros in them.
    return {*_WORD.findall(text), *_marks(text)}


def _marks(text: bytes) -> set[bytes]:
    marks = set()
    if b'"' in text and _ASSEMBLER_FILE.search(_BETWEEN_STRINGS.sub(b"", text)):
        marks.add(READS_FILE)
    if b"diagnostic" in text and _FATAL_PRAGMA.search(text):
        marks.add(FATAL_WARNINGS)
    if _PASTING.search(text):
        marks.add(PASTE)
    return marks


def identifiers_of(data: bytes) -> Identifiers:
    text = without_comments(_LITERAL_PROBE.sub(lambda m: m[0].replace(b"__has_include", _PROBED, 1), data))
    if text is None:
        joined = re.sub(rb"(?:\\|\?\?/)[ \t\f\v]*(?:\r\n?|\n)", b"", data)
        return Identifiers(expanded=_code(data) | _code(joined), all_bodies=False)
    words = Identifiers()

    def take(directive: re.Match[bytes]) -> bytes:
        keyword, rest = directive.groups()
        if keyword == b"define" and (definition := DEFINITION.match(rest)):
            name, parameters, body = definition.groups(b"")
            inside = _code(body).difference(_WORD.findall(parameters))
            if parameters and _PROBED in body:
                inside.add(b"__has_include")  # the name may be an argument
            if not all(map(bytes.isdigit, inside)):
                words.bodies.append((name, tuple(inside)))
        elif is_test(keyword, rest):
            words.tested.update(_WORD.findall(rest))
        elif keyword in (b"if", b"elif"):
            return b"\n" + re.sub(rb"\bdefined[ \t(]+__has_\w+", b"", rest)
        elif keyword != b"undef" and not is_literal_include(keyword, rest):
            words.all_bodies &= keyword != b"define"
            return b"\n" + rest
        return b""

    def unquote(literal: re.Match[bytes]) -> bytes:
        if b"(" in literal[0] or b")" in literal[0]:
            return literal[0]
        words.quoted.update(_WORD.findall(literal[0]))
        return b" "

    code = DIRECTIVE.sub(take, text)
    words.expanded = {*_WORD.findall(_LEXEME.sub(unquote, code)), *_marks(code)}
    words.all_bodies &= b"define" not in words.expanded or not _UNUSUAL_DEFINITION.search(code)
    return words
