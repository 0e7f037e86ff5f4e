"""A short name for a fault that stays the same wherever, whenever and in whatever order it is built."""

import hashlib
import re

from ci_mpi.diagnosis.lines import fold_quotes

_VOLATILE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[;,]? ?\(?(?:did you mean|have '|first use in).*| ?\{aka [^}]*\}| \(aka '[^']*'\)", ""),
        (r"\[[\w.@-]+:[\w:]+(?:@[\w.-]+)?\]|\[\w+@[\w.-]+\]", ""),  # [host:pid], [proxy:0:0@host]
        (r"\b(on (?:node|host)|(?:node|host)(?:name)?[:=]) ?\S+", "host"),
        (r"[^\s'(=,]*/(?=[^\s/])", ""),  # directories
        (r"\b(?:cc[A-Za-z0-9]{6}|tmpxft_[\w-]+)(?=\.)|\b(?:cmTC_|TryCompile-|tmp\.)\w+", "tmp"),
        (r"-[0-9a-f]{6}(?=\.o\b)|\blt-", ""),
        (r"\b0x[0-9a-fA-F]+", "0"),
        (r"(\.so|\.dylib)[.\d]+", r"\1"),
        (r"(?<=\w)[-_]v?\d+\.\d[\w+~]*(?:[.-]\d\w*|-rc\d+)*", ""),  # NAME-1.2.3rc1
        (r"\b\d+(?:\.\d+)*(?:(?:rc|a|b)\d+)?\b", "0"),
        (r"0(?:[:.]0)+", "0"),
        (r"['\s]+", " "),
    )
]


def signature(cause: str, *marks: str) -> str:
    """A digest of the class and of what, in `marks`, tells this fault from others of the class."""
    parts = [cause]
    for mark in marks:
        stable = fold_quotes(mark[:600])
        for pattern, replacement in _VOLATILE:
            stable = pattern.sub(replacement, stable)
        parts.append(stable.strip(" ."))
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:12]
