"""Slurm's commands. Our jobs are known by their working directory, so no job id has to be remembered."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ci_mpi.errors import MachineryError, UsageError

_ENDED = {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY"}
_ENDED |= {"PREEMPTED", "REVOKED", "SPECIAL_EXIT", "TIMEOUT"}
_OURS = ("--wait", "-W", "--wrap", "--test-only", "--chdir", "-D", "--output", "-o", "--error", "-e")
_SETTINGS = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT", "SLURM_CLUSTERS", "SLURM_MPI_TYPE")


@dataclass(frozen=True)
class QueuedTask:
    """A task of a job array, as squeue shows it."""

    array: str
    index: str
    state: str
    reason: str
    directory: str

    @property
    def ended(self) -> bool:
        return self.state in _ENDED


def _environment() -> dict[str, str]:
    """Without what would hide jobs from us, or hold ours to the shape of a job that we are in."""
    unwanted = ("SQUEUE_", "SCANCEL_", "SBATCH_WAIT", *(["SLURM_"] if "SLURM_JOB_ID" in os.environ else []))
    return {n: value for n, value in os.environ.items() if n in _SETTINGS or not n.startswith(unwanted)}


def _call(*words: str, script: str = "") -> str:
    try:
        done = subprocess.run(
            words,
            input=script,
            capture_output=True,
            text=True,
            errors="replace",
            env=_environment(),
            timeout=300,
            start_new_session=True,  # a second Ctrl-C must not stop scancel
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise MachineryError("engine-failure", f"{words[0]} failed: {error}") from None
    if done.returncode:
        raise MachineryError("engine-failure", " ".join(done.stderr.split())[-1000:] or f"{words[0]} failed")
    return done.stdout


def is_ending() -> bool:
    """Whether Slurm has begun to end the job that we are in. It says so before it signals any process."""
    job = f"{os.environ['SLURM_ARRAY_JOB_ID']}_{os.environ['SLURM_ARRAY_TASK_ID']}"
    try:
        state = _call("squeue", "--noheader", "--all", "--states=all", f"--jobs={job}", "--format=%T").strip()
    except MachineryError:
        return False
    return state in (*_ENDED, "COMPLETING")


def _take(options: list[str], long: str, short: str) -> str | None:
    """Remove an option, in any of its spellings, and return its value."""
    for at, word in enumerate(options):
        if word in (long, short) and at + 1 < len(options):
            del options[at]
            return options.pop(at)
        if word.startswith((f"{long}=", short)):
            return options.pop(at).removeprefix(f"{long}=").removeprefix(short)
    return None


class Queue:
    def __init__(self, sbatch_options: Sequence[str]) -> None:
        if not shutil.which("sbatch"):
            raise UsageError("--slurm needs sbatch, which is not on the PATH")
        self._options = list(sbatch_options)
        self._throttle = _take(self._options, "--array", "-a") or ""
        if not re.fullmatch(r"(%\d+)?", self._throttle):
            raise UsageError("ci-mpi numbers the array's tasks. To run N at a time, give --array=%N.")
        clusters = _take(self._options, "--clusters", "-M")
        if clusters and ("," in clusters or clusters == "all"):
            raise UsageError("give sbatch one cluster, so that its jobs can be followed")
        self._cluster = [f"--clusters={clusters}"] if clusters else []
        for word in self._options:
            if (name := word.partition("=")[0] if word.startswith("--") else word[:2]) in _OURS:
                raise UsageError(f"sbatch's {name} can't be used: ci-mpi writes, places and follows the jobs")

    @cached_property
    def largest_array(self) -> int:
        config = _call("scontrol", *self._cluster, "show", "config")
        limits = re.findall(r"(?:^MaxArraySize *= |max_array_tasks=)(\d+)", config, re.M)
        if not (limit := min(map(int, limits), default=1001)):
            raise MachineryError("engine-failure", "this cluster allows no job arrays: MaxArraySize is 0")
        return limit

    def submit(self, directory: Path, count: int, nodes: int, script: str) -> str:
        """Returns the array's job id. Task N writes its output to N.out."""
        # Later options win. A job that loses its node is an error, and not silently tried again.
        defaults = ["--job-name=ci-mpi", "--nodes=1", "--no-requeue"]
        fixed = [f"--array=0-{count - 1}{self._throttle}", f"--chdir={directory}", "--output=%a.out"]
        fixed += [f"--nodes={nodes}"] if nodes > 1 else []
        said = _call("sbatch", *defaults, *self._cluster, *self._options, *fixed, "--parsable", script=script)
        if not (job := re.search(r"^(\d+)(;.*)?$", said, re.M)):
            raise MachineryError("engine-failure", f"sbatch gave no job id: {said.strip()[-500:]}")
        return job[1]

    def listed(self, under: Path) -> list[QueuedTask]:
        """This user's tasks that work under a directory. Those that ended long ago are no longer shown."""
        options = ["--noheader", "--all", "--array", "--states=all", f"--user={os.getuid()}"]
        lines = _call("squeue", *self._cluster, *options, "--format=%F|%K|%T|%r|%Z").splitlines()
        tasks = (QueuedTask(*line.split("|", 4)) for line in lines if line.count("|") >= 4)
        return [task for task in tasks if Path(task.directory).is_relative_to(under)]

    def cancel(self, under: Path) -> None:
        if arrays := sorted({task.array for task in self.listed(under) if not task.ended}):
            _call("scancel", *self._cluster, "--quiet", *arrays)
