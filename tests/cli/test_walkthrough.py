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
    release, bisect, again = (shlex.split(line) for line in re.findall(r"^\$ ci-mpi (.*)", page, re.M))
    printed = lab(*release, status=1).out + lab(*bisect, status=0).out
    subprocess.run(re.search(r"^\$ (git .*)", page, re.M)[1], shell=True, cwd=lab.root, check=True)
    printed += lab(*again, status=0).out
    shown = [
        line for block in re.findall(r"```text\n(.*?)```", page, re.S)[1:] for line in block.splitlines()
    ]
    assert [line for line in shown if line not in printed] == []
