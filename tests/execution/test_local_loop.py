"""A working directory, built again and again in one tree."""

import os
import random
import shutil
import signal

import pytest
from kit import CONFLICT, IMAGE, PROJECTS, in_make, until


def edit(directory, name, old, new):
    path = directory / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def tiny(lab):
    lab.tiny_matrix("1")
    edit(lab.root, "matrix.yaml", "versions: [1]", "versions: {1: {}, dev: {source: ./dev}}")
    return shutil.copytree(PROJECTS / "tinympi", lab.root / "dev")


def run(lab, *more, status=0):
    return lab("run", "*/*-dev/*", "--json", *more, status=status)


def test_an_edit_is_built_in_the_same_tree_and_its_failure_is_no_evidence(lab, tiny):
    # It fails only where an earlier build has been.
    edit(tiny, *in_make("[ ! -f stale ] && touch stale"))
    assert run(lab).cell["clean"]
    edit(tiny, "mpi.c", "/* received */", "/* second */")
    cell = run(lab, status=1).cell
    assert (cell["incremental"], cell["clean"]) == (True, False)
    assert [phase["name"] for phase in cell["phases"]] == ["prepare", "make"]
    assert not list(lab.cache.glob("sources/*.tar"))
    assert len([*lab.cache.glob("scratch*/installs/*"), *lab.cache.glob("scratch*/failed/*")]) == 1
    lab("run", "tiny@1", status=0)
    assert lab("compare", "tiny@1", "tiny@dev", "--json", status=3).kinds == ["not-tested"]
    gate = lab("release", "tiny@dev", "--against", "1", "--json", status=0)
    assert gate.cells["host/tiny-dev/nocuda"]["clean"]


def test_a_build_says_why_it_starts_over(lab, tiny):
    def why(status=0):
        done = run(lab, status=status)
        assert not done.cell["incremental"]
        return done.err.partition("starting over: ")[2].partition("\n")[0]

    edit(tiny, *in_make(f"touch {lab.root}/making; while [ -f {lab.root}/hold ]; do sleep 0.1; done"))
    edit(tiny, *CONFLICT)
    assert why(1) == ""
    edit(lab.root, "matrix.yaml", "./dev", "./dev, configure: [--other]")
    assert why(1) == "the flags or the recipe changed"
    edit(tiny, "mpi.h", "int MPI_Finalize", "long MPI_Finalize")
    assert why() == "mpi.h changed, and the makefiles don't track headers"
    (lab.root / "making").unlink(), (lab.root / "hold").touch()
    edit(tiny, "mpi.c", "/* received */", "")
    with lab.start("run", "*/*-dev/*") as process:
        until((lab.root / "making").exists)
        process.send_signal(signal.SIGKILL)
    (lab.root / "hold").unlink()
    assert why() == "the last build was cut short, or its tree is gone"


def test_a_failure_is_shown_at_once_after_starting_over_with_reused_objects(lab):
    lab.libtool("1")
    source = lab.root / "trees/mylib-1"
    lab.matrix(f"mpi: {{mylib: {{recipe: autotools, versions: {{dev: {{source: {source}}}}}}}}}")
    run(lab)
    lab.write(source / "extra.c", "")
    edit(source, "tool.c", "!= 2", "!= undeclared")
    cell = run(lab, status=1).cell
    assert cell["objects_reused"] and cell["incremental"]


def test_a_shell_repeats_the_failure_and_launches(lab, tiny):
    edit(tiny, "mpi.c", "sum[i] += part[i]", "sum[i] -= part[i]")
    run(lab, status=1)
    typed = 'again >/dev/null || echo "fails again"; launch -n 2 echo rank; echo >>"$SRC/mpi.c"\n'
    done = lab("shell", "*/*-dev/*", input=typed, status=0)
    assert done.out == "fails again\nrank\nrank\n" and "failed in smoke" in done.err
    edit(tiny, "mpi.c", "-= part", "+= part")
    assert "starting over: a test or a shell has changed its tree" in run(lab).err


def test_in_a_container_and_with_a_check_that_builds_the_source_again(lab, tiny, docker):
    lab.tiny_matrix("dev", platforms=f"{{box: {{image: '{IMAGE}'}}}}", more="checks: [twice]")
    edit(lab.root, "tinympi.yaml", "bindings:", "packaging: {twice: {configure: [--other]}}\nbindings:")
    edit(lab.root, "matrix.yaml", "./tiny-{version}.tar.gz", "./dev")
    run(lab)
    edit(tiny, "mpi.c", "/* received */", "")
    cell = run(lab).cell
    assert cell["incremental"] and cell["suites"]["twice"]["passed"]


def test_after_edits_of_all_kinds_the_install_is_that_of_a_clean_build(lab):
    data = "install-data-local:\n\tmkdir -p $(prefix)/share && cp -R $(srcdir)/data $(prefix)/share\n"
    lab.libtool("1", ("Makefile.am", None, data), ("mylib.h", None, "#define STEP 0\n"))
    source = lab.root / "trees/mylib-1"
    edit(source, "base.c", "return 1;", "return STEP + 0;")
    lab.write(source / "data/first", "0"), lab.write(source / "data/second~", "0")
    sums = 'cd "$PREFIX" && find . -type f ! -name "*.a" -exec cksum {} + -exec ls -l {} + | cut -c-10 | sort'
    lab.matrix(f"""
        platforms: {{host: {{}}}}
        mpi:
          mylib:
            recipe: autotools
            configure: [--disable-static]
            checks: [{{sums: '({sums}; find . | sort) >{lab.root}/sums'}}]
            versions: {{dev: {{source: {source}}}}}
    """)

    def old_timestamp():
        edit(source, "top.c", "return 2 *", "return 3 *")
        os.utime(source / "top.c", (1e9, 1e9))

    def same_size_and_time():
        before = (source / "tool.c").stat()
        edit(source, "tool.c", "!= 2", "!= 7")
        os.utime(source / "tool.c", ns=(before.st_atime_ns, before.st_mtime_ns))

    edits = [
        old_timestamp,
        same_size_and_time,
        lambda: edit(source, "mylib.h", "STEP 0", "STEP 5"),
        lambda: lab.write(source / "data/new/third", "3"),
        lambda: (source / "data/second~").unlink(),
        lambda: (source / "data/first").chmod(0o755),
    ]
    random.Random(16).shuffle(edits)
    run(lab)
    first = (lab.root / "sums").read_text()
    edit(source, "base.c", "int base_round", "broken base_round")
    assert run(lab, status=1).cell["incremental"]
    edit(source, "base.c", "broken base_round", "int base_round")
    for pair in zip(edits[::2], edits[1::2], strict=True):
        for change in pair:
            change()
        assert run(lab).cell["incremental"]
    incremental = (lab.root / "sums").read_text()
    abi = (lab.records()[-1]["directory"] / "abi.json").read_text()
    shutil.rmtree(lab.cache / "objects", ignore_errors=True)
    assert run(lab, "--rebuild").cell["clean"]
    assert first != incremental == (lab.root / "sums").read_text()
    assert '"STEP":"5"' in abi and abi == (lab.records()[-1]["directory"] / "abi.json").read_text()
