"""Which edits make is left to follow."""

import pytest

from ci_mpi.execution.edits import Edits
from ci_mpi.inputs.directories import File

BEFORE = {name: File("0 a", 1) for name in ("a.c", "inc/a.h", "a.c~", "src/Makefile.mk", "api.txt", "NEWS")}


@pytest.mark.parametrize(
    ("name", "content", "autogen", "why"),
    [
        ("a.c", "0 b", True, None),
        ("inc/a.h", "0 b", True, None),
        ("inc/b.h", "0 b", True, None),
        ("NEWS", "0 b", True, None),
        ("api.txt", "0 b", False, None),
        ("a.c~", None, True, None),
        ("src/.Makefile.am.swp", "0 b", True, None),
        ("api.txt", "0 b", True, "autogen may read"),
        ("a.c", None, False, "was deleted"),
        ("src/Makefile.mk", "0 b", False, "build system"),
        ("confdb/depcomp", "0 b", False, "build system"),
        ("src/a.h", "0 b", False, "is new"),
        ("b.c", "0 b", False, "is new"),
        ("a.c", "-> b.c", False, "link"),
    ],
)
def test_an_edit(name, content, autogen, why):
    after = {other: file for other, file in (BEFORE | {name: File(content, 2)}).items() if file.content}
    found = Edits(BEFORE, after).beyond_make(autogen, lambda: True)
    assert found is None if why is None else why in found and name in found
