"""A passing build is kept, so new tests need no second make."""

import shutil

import pytest
from kit import in_make
from seeds import RELEASE, lines_in, two_versions


@pytest.fixture
def run(lab):
    """Runs the tiny MPI with more in its matrix. Gives its cell, and how often it has been made."""
    lab.tinympi("1.0.0", in_make(f"echo >>{lab.root}/makes"))

    def with_more(more="", *words, status=0):
        lab.tiny_matrix("1.0.0", more=more)
        return lab("run", "--json", *words, status=status).cell, lines_in(lab.root / "makes")

    return with_more


def check(command):
    return f"checks: {{mine: {{run: '{command}'}}}}"


def test_a_new_or_edited_check_runs_on_the_kept_install(lab, run):
    run()
    for word in ("new", "edited"):
        cell, makes = run(check(f"launch -n 1 echo {word} >>{lab.root}/ran"))
        assert (cell["phase"], makes) == ("mine", 1)
    assert (lab.root / "ran").read_text().split() == ["new", "edited"]
    assert list(run(check("false"), status=1)[0]["failed_tests"]) == ["mine"]


def test_a_later_check_has_the_source_and_the_build_directory(run):
    run()
    uses_all = (
        "test -e Makefile && cmp libmpi.so.1 $PREFIX/lib/libmpi.so.1 && cmp $SRC/mpi.h $PREFIX/include/mpi.h"
    )
    cell, makes = run(check(uses_all))
    assert (cell["phase"], makes) == ("mine", 1)


def test_a_later_check_sees_nothing_that_an_earlier_one_did(run):
    run(check("touch left $SRC/left $PREFIX/left"))
    untouched = "test ! -e left && test ! -e $SRC/left && test ! -e $PREFIX/left && cmp $SRC/mpi.h $PREFIX/include/mpi.h"
    assert run(check(f"{untouched} && touch left && echo spoiled >>$PREFIX/include/mpi.h"))[1] == 1
    assert run(check(untouched))[1] == 2  # a change to the install itself can't be undone


def test_a_new_or_edited_downstream_project_builds_on_the_kept_install(lab, run):
    run()
    lab.write(
        "app.yaml", 'make: mpicc -o app "$SRC/app.c"\ninstall: mkdir -p "$PREFIX/bin" && cp app "$PREFIX/bin"'
    )
    downstream = (
        f"downstream: {{app: {{recipe: ./app.yaml, source: ./app, run: 'launch -n 1 app >>{lab.root}/ran'}}}}"
    )
    for word in ("new", "edited"):
        main = f'int main(int n, char **v) {{ MPI_Init(&n, &v); puts("{word}"); return MPI_Finalize(); }}'
        lab.write("app/app.c", f"#include <mpi.h>\n#include <stdio.h>\n{main}\n")
        assert run(downstream)[1] == 1
    assert (lab.root / "ran").read_text().split() == ["new", "edited"]


def test_without_the_cache_the_mpi_is_built_again_only_when_it_is_needed(lab, run):
    run()
    shutil.rmtree(lab.cache)
    cell, makes = run()
    assert (cell["reused"], makes) == (True, 1)
    cell, makes = run(check("test -e libmpi.so.1"))
    assert (cell["phase"], makes) == ("mine", 2)


def test_other_build_settings_and_rebuild_take_no_kept_install(run):
    run()
    assert run(check("true"), "--rebuild")[1] == 2
    assert run("variants: {default: {configure: [--other]}}")[1] == 3


def test_a_release_with_a_new_check_builds_neither_side_again(lab):
    counted = [in_make(f"echo >>{lab.root}/makes")]
    two_versions(lab, counted, counted)
    lab(*RELEASE, status=0)
    lab.tiny_matrix("1.0.0", "1.0.1", more=check("true"))
    cells = lab(*RELEASE, status=0).json["cells"]
    assert [(cell["phase"], cell["clean"]) for cell in cells] == [("mine", True)] * 2
    assert lines_in(lab.root / "makes") == 2
