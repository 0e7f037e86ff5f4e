"""Tiny real projects, and a directory in which to use ci-mpi as a user does."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

PROJECTS = Path(__file__).parent / "projects"
IMAGE = "debian:12"


def lacking(what):
    """Skip for want of a tool. In CI conftest.py makes that a failure."""
    pytest.skip(f"needs {what}", allow_module_level=True)  # noqa: TID251


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            lacking(program)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def cells(self):
        return {cell["id"]: cell for cell in self.json["cells"]}

    @property
    def cell(self):
        [cell] = self.json["cells"]
        return cell

    @property
    def changes(self):
        return [(change["kind"], change["cells"]) for change in self.json["changes"]]

    @property
    def kinds(self):
        return [change["kind"] for change in self.json["changes"]]


class Lab:
    enter = ()  # what stands before each command, to run it in other namespaces

    def __init__(self, root, libtool_project):
        self.root = root
        self.results = root / "ci-mpi-results"
        self.cache = root / "cache"
        self._libtool_project = libtool_project
        outside = ("GITHUB_", "RUNNER_", "SLURM_JOB", "CI_MPI_", "FORCE_COLOR")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(outside)}
        self.env["CI_MPI_CACHE"] = str(self.cache)
        shutil.copy(PROJECTS / "tinympi/recipe.yaml", root / "tinympi.yaml")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        if path.read_text().startswith("#!"):
            path.chmod(0o755)
        return path

    def matrix(self, text):
        """Speed, old programs and a tiny MPI's conformance are tested only where a test names the key."""
        text = textwrap.dedent(text)
        text += "\nconformance: false" if "tinympi.yaml" in text and "conformance" not in text else ""
        text += "" if "old_programs:" in text else "\nold_programs: false\n"
        return self.write("matrix.yaml", text if "speed:" in text else f"{text}\nspeed: off\n")

    def tiny_matrix(self, *versions, more="", platforms="{host: {}}"):
        """A matrix of the tiny MPI. Versions that have no tarball yet get a sound one."""
        for version in versions:
            if not (self.root / f"tiny-{version}.tar.gz").exists():
                self.tinympi(version)
        listed = ", ".join(versions)
        entry = f"{{recipe: ./tinympi.yaml, source: './tiny-{{version}}.tar.gz', versions: [{listed}]}}"
        return self.matrix(f"platforms: {platforms}\nmpi:\n  tiny: {entry}\n{textwrap.dedent(more)}\n")

    def tinympi(self, version, *edits, name="tiny"):
        """A tarball of a tiny MPI. An edit is (file, old text, new text); with no old text it appends."""
        return self._pack(PROJECTS / "tinympi", f"{name}-{version}", edits)

    def libtool(self, version, *edits, name="mylib"):
        """A tarball of an autotools and libtool project."""
        return self._pack(self._libtool_project(), f"{name}-{version}", edits)

    def _pack(self, project, name, edits):
        tree = self.root / "trees" / name
        shutil.rmtree(tree, ignore_errors=True)
        shutil.copytree(project, tree)
        for file, old, new in edits:
            path = tree / file
            text = path.read_text() if path.exists() else ""
            assert old is None or old in text, f"{file} lacks {old!r}"
            path.write_text(text + new if old is None else text.replace(old, new))
        if any(file == "configure.ac" for file, _, _ in edits):
            subprocess.run(["autoreconf"], cwd=tree, check=True, capture_output=True)
        elif any(file == "Makefile.am" for file, _, _ in edits):
            subprocess.run(["automake"], cwd=tree, check=True, capture_output=True)
        with tarfile.open(self.root / f"{name}.tar.gz", "w:gz", compresslevel=1) as archive:
            archive.add(tree, name)
        return self.root / f"{name}.tar.gz"

    def start(self, *words, module="ci_mpi", **options):
        options = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "stdin": subprocess.DEVNULL,
        } | options
        command = [*self.enter, sys.executable, "-m", module, *map(str, words)]
        return subprocess.Popen(command, cwd=self.root, env=self.env, text=True, errors="replace", **options)

    def __call__(self, *words, status=None, input="", module="ci_mpi"):
        with self.start(*words, module=module, stdin=subprocess.PIPE) as process:
            out, err = process.communicate(input, timeout=900)
        assert "Traceback" not in err, err
        assert status in (None, process.returncode), f"exit status {process.returncode}\n{out}\n{err}"
        return Done(process.returncode, out, err)

    def nox(self, *words, status=None):
        self.write("noxfile.py", "from ci_mpi.nox import register\n\nregister()\n")
        return self(*words, status=status, module="nox")

    def records(self):
        paths = sorted(
            self.results.glob("cells/*/*/*/*/[0-9]*/record.json"), key=lambda path: path.parent.name
        )
        return [json.loads(path.read_text()) | {"directory": path.parent} for path in paths]


# Edits that make a tiny MPI fail.
CONFLICT = ("mpi.c", "int MPI_Finalize(void) {", "long MPI_Finalize(void) {")
NO_HEADER = ("mpi.c", "#include <fcntl.h>", "#include <absent.h>")

# Edits that let srun launch it. Its ranks meet in TINY_DIR.
UNDER_SRUN = (
    ("mpi.c", '"TINY_RANK"', '"SLURM_PROCID"'),
    ("mpi.c", '"TINY_SIZE"', '"SLURM_NTASKS"'),
    ("mpi.c", "#include <fcntl.h>", "#include <fcntl.h>\n#include <sys/stat.h>"),
    ("mpi.c", "    if (!channels", "    mkfifo(name, 0600);\n    if (!channels"),
)


def in_configure(commands):
    return ("configure", "# configured", commands)


def in_make(commands):
    return ("Makefile.in", "@: made", commands.replace("$", "$$"))


def in_install(commands):
    return ("Makefile.in", "@: installed", commands)
