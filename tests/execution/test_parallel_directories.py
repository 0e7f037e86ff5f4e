"""A recursive Automake project whose directories are built side by side."""

import shutil
import subprocess

import pytest
from kit import IMAGE, PROJECTS, need


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    need("autoreconf", "automake", "libtoolize")
    tree = shutil.copytree(PROJECTS / "recursive", tmp_path_factory.mktemp("recursive") / "project")
    subprocess.run(["autoreconf", "-fi"], cwd=tree, check=True, capture_output=True)
    shutil.rmtree(tree / "autom4te.cache")
    return tree


@pytest.fixture
def source(lab, generated):
    lab.write("recipe.yaml", "extends: autotools\nparallel_directories: true\n")
    return shutil.copytree(generated, lab.root / "dev")


def matrix(lab, platform, checks=""):
    lab.matrix(f"""
        platforms: {{here: {platform}}}
        mpi:
          recursive:
            recipe: ./recipe.yaml
            env: {{CONFIG_SHELL: /bin/sh}}  # quicker than bash
            checks: [{checks}]
            versions: {{dev: {{source: ./dev}}}}
    """)


def add_rule(source, directory, rule):
    """To the generated file, since Automake is slow."""
    with (source / directory / "Makefile.in").open("a") as file:
        file.write(rule)


def run(lab, *more, status=0):
    cell = lab("run", "--json", "--jobs", "4", *more, status=status).cell
    return cell, sorted(path.name for path in lab.records()[-1]["directory"].glob("logs/parallel-*"))


def test_directories_overlap_and_install_what_a_clean_build_does(lab, source):
    sums = f'cd "$PREFIX" && find . -type f -exec cksum {{}} + | sort >{lab.root}/sums'
    matrix(lab, "{}", f"{{sums: '{sums}'}}")
    # In upstream's order, the first of these would wait in vain.
    lab.write("meet", f"""\
        #!/bin/sh
        touch {lab.root}/$1
        for second in $(seq 60); do [ -f {lab.root}/$2 ] && exit; sleep 1; done
        touch {lab.root}/alone
    """)  # fmt: skip
    for goal in ("all", "install"):
        for own, other in (("one", "two"), ("two", "one")):
            rule = f"{goal}: meet-{goal}\nmeet-{goal}:\n\t{lab.root}/meet {goal}-{own} {goal}-{other}\n"
            add_rule(source, f"plugins/{own}", rule)
    cell, failed = run(lab)
    assert (cell["clean"], failed, (lab.root / "alone").exists()) == (False, [], False)
    side_by_side = (lab.root / "sums").read_text()
    assert all(name in side_by_side for name in ("made.h", "two.so", "version.txt", "bin/plugins"))
    # An edit reaches what links with it.
    (source / "top.c").write_text((source / "top.c").read_text() + "int edited;\n")
    cell, failed = run(lab)
    assert cell["incremental"] and not failed
    edited = (lab.root / "sums").read_text()
    shutil.rmtree(lab.cache / "objects")
    assert lab("run", "--json", "--jobs", "2", "--rebuild", status=0).cell["clean"]
    assert side_by_side != edited == (lab.root / "sums").read_text()


def test_upstreams_order_takes_over_and_has_the_last_word(lab, generated, source, docker):
    matrix(lab, f"{{image: '{IMAGE}'}}")
    # Nothing declares that the tool's object needs the first library, and that waits until it has been tried.
    add_rule(source, "tool", "tool.o: needs\nneeds:\n\ttest -f ../base/libbase.la || ! touch ../tried\n")
    add_rule(source, "base", "base.lo: | late\nlate:\n\tuntil [ -f ../tried ]; do sleep 0.1; done\n")
    cell, failed = run(lab)
    assert failed == ["parallel-make.txt"]
    (source / "plugins/two/two.c").write_text('#include "absent.h"\n')
    cell, _ = run(lab, status=1)
    assert (cell["failure"]["class"], cell["incremental"]) == ("missing-header", True)
    shutil.copy(generated / "base/Makefile.in", source / "base")  # a clean build would wait for ever
    cell, failed = run(lab, "--rebuild", status=1)
    assert (cell["failure"]["class"], cell["clean"], failed) == ("missing-header", True, [])
