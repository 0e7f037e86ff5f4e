"""Faults to seed in the tiny MPI, and the commands that should find them."""

import shutil
import subprocess

from kit import in_configure

RELEASE = ("release", "tiny@1.0.1", "--against", "tiny@1.0.0", "--json")
COMPARE = ("compare", "tiny@1.0.0", "tiny@1.0.1", "--json")
STATUS = {"go": 0, "no-go": 1, "incomplete": 3}
BASELINE, CANDIDATE = "host/tiny-1.0.0/nocuda", "host/tiny-1.0.1/nocuda"
SUITE = "checks: {suite: {run: 'sh $SRC/suite.sh'}}"
ODD = "variants: {default: {}, odd: {configure: [--odd]}}"


def suite(commands):
    return ("suite.sh", None, commands)


def when_odd(says="configure: error: --odd is broken"):
    return in_configure(f"case $* in *--odd*) echo '{says}'; exit 1 ;; esac")


def in_launcher(commands):
    """Commands that run before each launch, with the program as $1."""
    return ("mpiexec", "shift 2", f"shift 2\n{commands}")


def two_versions(lab, old=(), new=(), **matrix):
    lab.tinympi("1.0.0", *old), lab.tinympi("1.0.1", *new)
    lab.tiny_matrix("1.0.0", "1.0.1", **matrix)


def gate(lab, verdict):
    """The report of `release`, with which `compare` must agree."""
    done = lab(*RELEASE, status=STATUS[verdict])
    assert done.json["verdict"] == verdict
    assert lab(*COMPARE, status=done.status).changes == done.changes
    return done


def lines_in(path):
    return len(path.read_text().splitlines()) if path.exists() else 0


def push(lab, *edits, more=""):
    """Commit a tiny MPI with these edits to the branch that the matrix follows."""
    repo = lab.root / "repo"
    lab.tinympi("main", *edits)
    shutil.copytree(lab.root / "trees/tiny-main", repo, dirs_exist_ok=True)
    commit = "git -c user.name=a -c user.email=a@example.org commit --allow-empty -m Change"
    subprocess.run(
        f"git init -b main && git add . && {commit}", shell=True, cwd=repo, check=True, capture_output=True
    )
    track = f"main: {{git: 'file://{repo}', autogen: false}}"
    lab.matrix(f"mpi: {{tiny: {{recipe: ./tinympi.yaml, nightly: {{{track}}}}}}}\n{more}\n")
