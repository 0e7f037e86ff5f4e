"""The workflows for GitHub Actions: linted, and their scripts run here in a directory for each job."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from kit import CONFLICT, need

EXAMPLES = Path(__file__).parents[3] / "examples"
WORKFLOWS = sorted(EXAMPLES.glob("github/*.yml"))
_RUNNERS_OWN = ("Install", "Load the images", "Save the images")


def test_actionlint():
    need("actionlint")
    done = subprocess.run(["actionlint", *WORKFLOWS], capture_output=True, text=True)
    assert (len(WORKFLOWS), done.returncode) == (2, 0), done.stdout + done.stderr


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.stem)
def test_no_script_holds_an_expression(path):
    jobs = yaml.safe_load(path.read_text())["jobs"].values()
    assert not [step for job in jobs for step in job["steps"] if "${{" in step.get("run", "")]


def test_the_example_matrix_gets_a_job_for_each_cell_of_its_tracks(lab):
    done = lab("plan", "--nightly", "--github", "--matrix", EXAMPLES / "nightly.yaml", status=0)
    assert len(done.json["include"]) == 10


class Rehearsal:
    """Runs a workflow's scripts. Artifacts and the cached history are files that it copies."""

    def __init__(self, lab, name, **inputs):
        self.lab, self.workflow = lab, yaml.safe_load((EXAMPLES / "github" / name).read_text())
        self.inputs = {f"inputs.{key}": value for key, value in inputs.items()}
        self.home = lab.root / "github"

    def run(self, lost=None):
        """The report's exit status, and its step summary."""
        for directory in ("artifacts", "cache"):
            (self.home / directory).mkdir(parents=True, exist_ok=True)
        if status := self._job("plan", {}):
            return status, ""
        outputs = dict(line.split("=", 1) for line in (self.home / "job/output").read_text().splitlines())
        for entry in json.loads(outputs["matrix"])["include"]:
            if entry["index"] != lost:
                assert self._job("build", {f"matrix.{key}": value for key, value in entry.items()}) == 0
        status = self._job("report", {})
        shutil.rmtree(self.home / "artifacts")
        return status, (self.home / "job/summary").read_text()

    def _job(self, name, context):
        def filled(text):
            return re.sub(
                r"\$\{\{ (.*?) \}\}", lambda m: str((self.inputs | context).get(m[1], "")), str(text)
            )

        job, work = self.workflow["jobs"][name], self.home / "job"
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        for file in (*self.lab.root.glob("*.yaml"), *self.lab.root.glob("*.tar.gz")):
            shutil.copy(file, work)
        env = self.lab.env | {k: filled(v) for k, v in (self.workflow["env"] | job.get("env", {})).items()}
        env |= {"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "summary"}
        env |= {"CI_MPI_SCRATCH": str(self.home / "scratch"), "PYTHON": sys.executable}
        status = 0
        for step in job["steps"]:
            if status and "!cancelled()" not in step.get("if", ""):
                continue
            if "uses" in step:
                self._copy(step["uses"], {k: filled(v) for k, v in step.get("with", {}).items()}, work)
            elif step["name"] not in _RUNNERS_OWN:
                script = f'ci-mpi() {{ "$PYTHON" -m ci_mpi "$@"; }}\n{step["run"]}'
                done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=work, env=env)
                status = status or (0 if step.get("continue-on-error") else done.returncode)
        return status

    def _copy(self, action, given, work):
        action = action.partition("@")[0].removeprefix("actions/")
        store = self.home / ("cache" if action.startswith("cache/") else "artifacts")
        if action in ("upload-artifact", "cache/save"):
            shutil.copy(work / given["path"], store)
        elif action in ("download-artifact", "cache/restore"):
            for file in store.glob(given.get("pattern") or "history.tar.gz"):
                shutil.copy(file, work)


def test_the_nightly_workflow_keeps_its_history_and_misses_a_lost_shard(lab, publisher):
    publisher.follow(platforms="{a: {}, b: {}}")
    publisher.snapshot(CONFLICT)
    nightly = Rehearsal(lab, "nightly.yml")
    status, summary = nightly.run()
    assert status == 1 and "regression" in summary
    status, summary = nightly.run(lost=2)
    assert status == 3 and "still-failing" in summary and "reused" in summary and "shard 2/2" in summary


def test_the_release_workflow(lab):
    lab.tiny_matrix("1.0", platforms="{a: {}, b: {}}")
    lab.tinympi("1.1rc1")
    sides = {"candidate": "tiny@1.1rc1", "baseline": "tiny@1.0"}
    workflow = Rehearsal(lab, "release-candidate.yml", **sides, source="./tiny-1.1rc1.tar.gz")
    assert workflow.run()[0] == 0
    assert workflow.run(lost=1)[0] == 3
    sides["candidate"] = f"$(touch {lab.root}/obeyed)"
    assert Rehearsal(lab, "release-candidate.yml", **sides).run()[0] == 2
    assert not (lab.root / "obeyed").exists()
