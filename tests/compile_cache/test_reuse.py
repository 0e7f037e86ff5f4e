"""Whole builds: what is reused, where nothing is, and what happens when things go wrong."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from compile_cache.tiny import Project
from kit import lacking, need

from ci_mpi.compile_cache import session
from ci_mpi.compile_cache.session import CompileCache, Tree

UNIT = ("-C", "sub", "deep/unit.lo")
RULES = "src/sub/extra.mk"


def test_next_version_installs_the_same_bytes_as_a_clean_build(project: Project) -> None:
    version = {
        name: (project.configured / name).read_text().replace("1.0.7", "1.0.8")
        for name in ("build/config.h", "build/libtool")
    }
    assert project.build({}, "-j2") == 0
    assert project.build(version, "-j2") == 3  # all but version.c
    assert project.log.count("  CC  ") == 4
    assert project.run("make", "install")[0] == 0
    assert "  CC  " not in project.log
    installed = project.files("prefix")
    assert sorted(path.name for path in project.work.iterdir()) == ["build", "prefix", "src"]
    project.build_clean(version, "install")
    assert b"1.0.8" in installed["prefix/lib/libtiny.so"][1]
    assert installed == project.files("prefix")


def test_a_reused_object_starts_no_compiler(project: Project, tmp_path: Path) -> None:
    (tmp_path / "as").write_text(f'#!/bin/sh\necho "$*" >>{tmp_path}/calls\nexec {shutil.which("as")} "$@"\n')
    (tmp_path / "as").chmod(0o755)
    project.env["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
    project.build({}, *UNIT)
    assert project.build({}, *UNIT, "V=0") == 0  # make exports V, and the environment counts
    assert project.build({}, *UNIT) == 1
    assert (tmp_path / "calls").read_text().count("unit.o") == 2


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
def test_verbose_rules_under_a_strict_shell(project: Project, shell: str) -> None:
    edits = {RULES: f"V = 1\nSHELL = {shell}\nLIBTOOL = /bin/bash ../libtool\n.SHELLFLAGS = -ec\n"}
    project.build(edits, *UNIT)
    assert project.build(edits, *UNIT) == 1


def test_cxx(project: Project) -> None:
    need("g++")
    edits = {
        RULES: "%.o: %.cc\n\tg++ -MT $@ -MD -MP -MF $@.d -c -o $@ $<\n",
        "src/sub/x.cc": "#include <cstdio>\nint x() { return std::getchar(); }\n",
    }
    project.build(edits, "-C", "sub", "x.o")
    assert project.build(edits, "-C", "sub", "x.o") == 1


def test_other_recipes_see_no_difference(project: Project) -> None:
    line = 'echo "$$0 $$# $(SHELL) $(LIBTOOL) $(CC) $(MAKEFILE_LIST)" -MD $@ >$@'
    edits = {RULES: f"odd.o: odd.txt\nodd.o odd.txt:\n\t{line}\n"}
    project.build(edits, "-C", "sub", "odd.o")
    hooked = project.files("build", "odd.*")
    project.build_clean(edits, "-C", "sub", "odd.o")
    assert hooked == project.files("build", "odd.*")


def test_nothing_is_added_to_a_build_without_autoconf(project: Project) -> None:
    with project.offered({"build/config.status": None}) as offer:
        assert (offer.make_arguments, offer.env, offer.finish()) == ((), {}, 0)


def test_nothing_is_added_for_another_make(project: Project, tmp_path: Path) -> None:
    bmake = shutil.which("bmake") or lacking("bmake")
    (tmp_path / "make").symlink_to(bmake)
    project.env["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
    with project.offered({}) as offer:
        assert offer.make_arguments == ()


def test_another_path_to_the_same_compiler_changes_nothing(project: Project, tmp_path: Path) -> None:
    project.build({}, *UNIT)
    project.env["PATH"] = f"{tmp_path}/venv/bin:{os.environ['PATH']}"
    assert project.build({}, *UNIT) == 1


def test_unusable_cache(project: Project) -> None:
    project.cache.write_text("not a directory")
    assert project.build({}, *UNIT) == 0


def test_versions_that_alternate_both_stay(project: Project) -> None:
    other = {"src/second/unit.h": "#define VALUE 2\n"}
    assert [project.build(edits, *UNIT) for edits in ({}, other, {}, other)] == [0, 0, 1, 1]


def test_failed_build_stores_nothing(project: Project) -> None:
    with project.offered({}) as offer:
        assert project.make(offer, *UNIT, "missing") != 0
    assert not list(project.cache.iterdir())


def test_recipe_killed_in_its_turn(project: Project, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(session, "_PATIENCE_SECONDS", 0.05)
    with project.offered({}) as offer:
        with (project.work / ".objects/turn").open("rb", buffering=0) as turn:
            turn.read(1)
        assert project.make(offer, *UNIT) == 0
    assert project.files("build", "unit.o")


def test_build_outlives_a_killed_orchestrator(project: Project) -> None:
    project.unpack({})
    script = f"""
import os, pathlib
from ci_mpi.compile_cache.session import CompileCache, Tree
work = {str(project.work)!r}
tree = Tree(work, work, "", host=True)
cache = CompileCache(pathlib.Path({str(project.cache)!r}), 1 << 30)
offer = cache.offer(tree, "tiny", lambda _: (0, "GNU Make 4.3"))
print(*offer.make_arguments, *offer.env, *offer.env.values(), sep="\\n", flush=True)
os.kill(os.getpid(), 9)
"""
    argument, name, value = project.run(sys.executable, "-c", script)[1].splitlines()
    assert project.run("make", argument, *UNIT, env={name: value})[0] == 0
    assert project.files("build", "unit.o")
    assert [project.build({}, *UNIT) for _ in range(2)] == [0, 1]


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGINT])
def test_a_dead_server_leaves_its_count_and_the_build_goes_on(project: Project, death: int) -> None:
    project.build({})
    with project.offered({}) as offer:
        assert project.make(offer, *UNIT) == 0
        (server,) = (
            p for p in psutil.Process().children() if "compile_cache.server" in " ".join(p.cmdline())
        )
        server.send_signal(death)
        assert project.make(offer) == 0
        assert offer.finish() == 1
    assert project.files("build", "*main.o")


def test_python_that_talks_at_start_up(project: Project, tmp_path: Path, monkeypatch) -> None:
    (tmp_path / "sitecustomize.py").write_text("print('hello', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert [project.build({}, *UNIT) for _ in range(2)] == [0, 1]


def test_nothing_is_written_through_links(project: Project, tmp_path: Path) -> None:
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "victim").write_text("intact")
    project.build({}, *UNIT)
    assert project.build({"build/sub/deep/.libs/unit.o": outside / "victim"}, *UNIT) == 1
    assert [path.read_text() for path in outside.iterdir()] == ["intact"]
    assert project.build({"build/sub/deep/.libs": outside}, *UNIT) == 0


def test_container_with_a_mount_that_changes(project: Project, tmp_path: Path) -> None:
    """A mount namespace stands in for the container: the build sees other paths than this process does."""
    enter = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.run([*enter, "true"], capture_output=True).returncode:
        lacking("mount namespaces")
    local, toolkit = tmp_path / "local", tmp_path / "toolkit"
    toolkit.mkdir()

    def run(script: str, env: dict[str, str]) -> tuple[int, str]:
        mounts = f"mount --bind {local} {project.work} && mount --bind {toolkit} /mnt"
        return project.run(*enter, f"{mounts} && cd {project.work}/build && {script}", env=env)

    def build(kit: str) -> int:
        (toolkit / "kit.h").write_text(kit)
        project.unpack(
            {
                RULES: "CPPFLAGS = -I/mnt\n",
                "src/real.c": "#include <stdio.h>\n#include <kit.h>\nint unit(void) { return KIT; }\n",
                "src/sub/deep/unit.c": project.work / "src/real.c",
            }
        )
        shutil.rmtree(local, ignore_errors=True)
        shutil.move(project.work, local)
        (project.work / "build").mkdir(parents=True)
        tree = Tree(str(local), str(project.work), "", host=False, mounts=("/mnt",))
        with CompileCache(project.cache, project.limit).offer(tree, "tiny", lambda s: run(s, {})) as offer:
            status, log = run(shlex.join(["make", *offer.make_arguments, *UNIT]), dict(offer.env))
            assert status == 0, log
            return offer.finish()

    assert build("#define KIT 1\n") == 0
    assert build("#define KIT 1\n#define UNUSED 1\n") == 1
    assert build("#define KIT 2\n") == 0
    (toolkit / "stdio.h").write_text("")
    assert build("#define KIT 2\n") == 0
