"""The walk-through prints what its page shows."""

import re
import shlex
import subprocess

from kit import PROJECTS, need

ROOT = PROJECTS.parent.parent


def test_the_walkthrough(lab):
    need("git")
    page = (ROOT / "docs/walkthrough.md").read_text()
    subprocess.run([ROOT / "examples/walkthrough.sh", lab.root / "tiny"], check=True)
    lab.root /= "tiny"
    release, bisect = (shlex.split(line) for line in re.findall(r"^\$ ci-mpi (.*)", page, re.M))
    printed = lab(*release, status=1).out + (found := lab(*bisect, status=0).out)
    shown = [
        line for block in re.findall(r"```text\n(.*?)```", page, re.S)[1:] for line in block.splitlines()
    ]
    assert [line for line in shown if line not in printed] == []

    git = ["git", "-C", lab.root, "-c", "user.name=Example", "-c", "user.email=example@example.org"]
    culprit = re.search(r"\b[0-9a-f]{40}\b", found)[0]
    subprocess.run([*git, "checkout", f"{culprit}^", "mpi.c"], check=True)
    for words in (["commit", "-m", "Revert"], ["tag", "v1.1rc2"]):
        subprocess.run([*git, *words], check=True)
    assert lab("release", "tiny@1.1rc2", "--json", status=0).kinds == ["fixed"]
