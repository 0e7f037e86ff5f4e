"""Finding the files that a command depends on."""

import pytest

from ci_mpi.inputs import named_files


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("cc /a/t.c -I/a/include -o t", ["/a/t.c", "/a/include"]),
        ("X=/a:/b sh '/my suite/run' <\"/in put\" 2>/dev/null", ["/a", "/b", "/my suite/run", "/in put"]),
        ('$PREFIX/bin/mpicc "$SRC"/t.c ./t https://example.org/x /proc/self', []),
    ],
)
def test_absolute_paths_are_found_and_no_others(command, paths):
    assert named_files.paths_in([command]) == paths


def test_files_after_cd_and_beside_a_script_count_and_others_do_not(lab):
    lab.write("run.sh", 'cc "$(dirname "$0")/ring.c"')
    lab.write("ring.c", '#include "sub/ring.h"')
    header, other = lab.write("sub/ring.h", ""), lab.write("notes.txt", "")
    then = named_files.states(named_files.mentioned([f"cd {lab.root} && sh run.sh"]), [lab.results])
    other.write_text("edited")
    assert named_files.changed(then) is None
    header.write_text("edited")
    assert named_files.changed(then) == str(header)
