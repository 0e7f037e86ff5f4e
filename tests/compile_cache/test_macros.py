"""Seeded random programs, with the real preprocessor as the judge of whether a macro mattered."""

import random
import subprocess

from kit import need

from ci_mpi.compile_cache.content import Content
from ci_mpi.compile_cache.header_diff import difference
from ci_mpi.compile_cache.macros import refuse_lines, refuse_macros
from ci_mpi.compile_cache.tree import CacheMiss

HEADER_LINES = [
    *(f"#define {name} {value}" for name in ("AB", "CD", "A1") for value in ("1", "2", '"/*"')),
    "#undef AB",
    "/* #undef CD */",
    "#ifndef AB\n#define AB 3\n#endif",
    "#define EF AB",
    "/*\n#define AB 4\n*/",
    "// \\\n#define CD 5",
    "int line = __LINE__;",
    "",
]
SOURCE_LINES = [
    "AB",
    "EF",
    "C\\\nD",
    "CAT(A, B)",
    "CAT(C, D)",
    "CAT(A, ONE)",
    "#ifdef CD\nyes\n#endif",
    "#if !defined(AB) && defined A1\nyes\n#endif",
    "#define IS defined(CD)\n#if IS\nyes\n#endif",
    "%:ifdef AB\nyes\n%:endif",
    "# /* */ ifdef /*\n*/ CD\nyes\n#endif",
    "#define F(AB) AB\nF(0)",
    "#define G (CD)\nG",
    "'\"' /* AB */ '\"'",
    "'\"' CD '\"'",
    '"\\"/*" AB "*/"',
    "#if 0\ndon't /*\n#endif\nAB\n/* */",
    "1'0 /* ' \n*/ CD",
    "/\\\n* */ AB",
    "// CD",
    "plain",
    '_Pragma("message CAT(A, B)")',
    'CAT(L, "A") "B"',
]
PRELUDE = "#define ONE 1\n#define CAT_(x, y) x##y\n#define CAT(x, y) CAT_(x, y)\n"


def preprocess(header: str, source: str) -> list[bytes]:
    text = f"{header}#line 1\n{source}".encode()
    command = ["gcc", "-std=gnu2x", "-E", "-P", "-w", "-"]
    return subprocess.run(command, input=text, capture_output=True, check=True).stdout.split()


def judge(old: str, new: str, other: str):
    """The change, if it is called harmless."""
    contents = {content.digest: content for content in (Content(new.encode()), Content(other.encode()))}
    try:
        if change := difference(old.encode(), new.encode()):
            refuse_macros(change.values, change.presence, contents)
            if change.moved:
                refuse_lines(Content(new.encode()), contents)
    except CacheMiss:
        return None
    return change


def test_a_change_called_harmless_leaves_the_tokens_alone() -> None:
    need("gcc")
    chance, accepted = random.Random(6), 0
    for _ in range(600):
        lines = chance.choices(HEADER_LINES, k=3)
        old = "\n".join(lines) + "\n"
        at = chance.randrange(4)
        lines[at : at + chance.randrange(2)] = [chance.choice(HEADER_LINES)]
        new = "\n".join(lines) + "\n"
        source = PRELUDE + "\n".join(chance.choices(SOURCE_LINES, k=2)) + "\n"
        if change := judge(old, new, source):
            accepted += bool(change.values)
            assert preprocess(old, source) == preprocess(new, source), (old, new, source)
    assert accepted > 50


DEFINITIONS = [
    *(f"#define {name} {body}" for name in ("AB", "CD") for body in ("__LINE__", "EF", "1", "CAT(E, F)")),
    "#define EF __LINE__",
    "#define EF 2",
    "#define FN(x) x AB",
    "#define FN(x) __LI ## x",
    "%:define CD __LINE__",
    "\f#define AB __LINE__",
    "#define EF __LI\\\nNE__",
]
CODE = [
    "AB",
    "CD",
    "CAT(A, B)",
    "CAT(__LINE, __)",
    "FN(NE__)",
    "FN(\n1)",
    "#if AB > 1\nyes\n#endif",
    "int a;",
    "b",
]


def test_code_said_to_move_harmlessly_gives_the_same_tokens() -> None:
    need("gcc")
    chance, accepted = random.Random(7), 0
    for _ in range(500):
        earlier = PRELUDE + "\n".join(chance.choices(DEFINITIONS, k=2)) + "\n"
        old = "\n".join(chance.choices(CODE, k=2)) + "\n"
        new = "/* new */\n" + old
        if judge(old, new, earlier):
            accepted += 1
            assert preprocess(earlier, old) == preprocess(earlier, new), (earlier, old)
    assert 50 < accepted < 400
