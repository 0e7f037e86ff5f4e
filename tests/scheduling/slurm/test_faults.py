"""What Slurm does to a job is never held against the software."""

import signal
import sys
from contextlib import contextmanager

import pytest
from kit import Done, in_make, until


@contextmanager
def building(lab, *options, command="sleep 600"):
    """A run whose one job is in make."""
    lab.tinympi("1", in_make(f"touch {lab.root}/began; {command}"))
    lab.tiny_matrix("1")
    with lab.start("run", "--json", "--clean", "--slurm", *options) as run:
        try:
            until((lab.root / "began").exists, 120)
            yield run
        finally:
            run.kill()


def failure_of(run, lab):
    out, err = run.communicate(timeout=180)
    assert run.returncode == 3, err
    assert [record["status"] for record in lab.records()] == ["error"]
    return Done(3, out, err).cell["failure"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("scancel {job}", "was cancelled"),
        ("scontrol update JobId={job} EndTime=now+1", "wall time"),
        ("scontrol update NodeName=node State=DOWN Reason=test", "lost its node"),
    ],
)
def test_a_job_that_slurm_ends_is_an_error(command, words, slurm, lab):
    with building(lab, "--time=10") as run:
        slurm(*command.format(job=slurm.jobs()[0]).split())
        assert words in failure_of(run, lab)["text"]


def test_a_job_that_is_killed_for_memory_is_an_error(slurm, lab):
    hog = f"{sys.executable} -c 'import time; held = b\"x\" * (400 << 20); time.sleep(600)'"
    with building(lab, "--mem=300M", command=hog) as run:
        assert failure_of(run, lab)["class"] == "out-of-memory"


def test_a_job_cancelled_in_the_queue_is_an_error_and_the_others_go_on(slurm, lab):
    lab.tiny_matrix("1", "2")
    with lab.start("run", "--json", "--slurm", "--hold") as run:
        first, second = until(slurm.jobs)
        slurm("scancel", first)
        slurm("scontrol", "release", second)
        cells = Done(0, *run.communicate(timeout=180)).cells.values()
    assert (run.returncode, [cell["status"] for cell in cells]) == (3, ["error", "passed"])


def test_a_refused_submission_is_an_error_in_slurms_words(slurm, lab):
    lab.tiny_matrix("1")
    cell = lab("run", "--json", "--slurm", "--partition=absent", status=3).cell
    assert "invalid partition" in cell["failure"]["text"]


def test_ctrl_c_cancels_the_array(slurm, lab):
    with building(lab) as run:
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
    until(slurm.is_idle)
    assert not lab.records()
    assert not list(lab.root.glob("local/*/slots/*[0-9]"))


def test_the_next_run_cancels_a_killed_runs_jobs_and_no_others(slurm, lab):
    other = slurm("sbatch", "--parsable", "--hold", "--wrap=true")
    with building(lab) as run:
        lab.tiny_matrix("2")
        lab("run", "--slurm", status=0)
        assert len(slurm.jobs("RUNNING")) == 1
        run.kill()
    lab("run", "--slurm", status=0)
    until(lambda: slurm.jobs() == other)
