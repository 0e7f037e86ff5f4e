"""`nodes: N`, on nodes that each have their own name, network, processes and temporary directory."""

import subprocess

from kit import UNDER_SRUN, Done, until

BY_SRUN = "{cluster: {nodes: %d, launcher: srun, run_env: {TINY_DIR: .}}}"
CELL = "cluster/tiny-1/nocuda"


def test_every_launch_spans_the_nodes(nodes, lab):
    lab.tinympi("1", *UNDER_SRUN)
    lab.tinympi("1", name="below")
    more = """
        dependencies: {below: {recipe: autotools, source: ./below-1.tar.gz, versions: [1]}}
        with: {below: 1}
        checks:
          hosts: {run: '[ $(launch -n $CI_MPI_NODES hostname | sort -u | wc -l) = 3 ]'}
          alone: {run: '[ "$(launch -n 1 echo only)" = only ]'}
    """
    lab.tiny_matrix("1", platforms=BY_SRUN % 3, more=more)
    before = set(nodes("squeue", "-h", "--array", "--states=all", "-o", "%i:%D"))
    assert lab("run", "--json", "--slurm", status=0).cells[CELL]["nodes"] == 3
    jobs = set(nodes("squeue", "-h", "--array", "--states=all", "-o", "%i:%D")) - before
    assert sorted(job[-1] for job in jobs) == ["1", "3"]  # a dependency needs only one node
    assert not list(lab.cache.glob("scratch-*/slots/*[0-9]"))


def test_a_killed_srun_leaves_no_rank_in_a_users_own_allocation(nodes, lab):
    lab.tinympi("1", *UNDER_SRUN)
    # A rank holds a lock for as long as it lives.
    lab.write("rank", f"#!/bin/sh\nexec flock {lab.root}/$(hostname).held sleep 600\n")
    leave = f"launch -n 2 {lab.root}/rank & until [ $(ls {lab.root}/*.held | wc -l) = 2 ]; do sleep 0.1; done"
    lab.tiny_matrix("1", platforms=BY_SRUN % 2, more=f"checks: {{leave: {{run: '{leave}'}}}}")
    then_look = 'set -e; "$@"; for lock in *.held; do flock -w 30 $lock true; done'
    lab.enter = (*lab.enter, "salloc", "--nodes=2", "sh", "-c", then_look, "sh")
    assert lab("run", "--json", status=0).cell["nodes"] == 2


def test_a_launcher_that_stays_on_one_node_fails(nodes, lab):
    lab.tiny_matrix("1", platforms="{cluster: {nodes: 2}}")
    failure = lab("run", "--json", "--slurm", status=1).cell["failure"]
    assert (failure["class"], failure["subject"]) == ("launcher-error", "placement")
    assert "ran on 1 of 2 nodes" in failure["text"]


def test_no_job_and_an_unshared_directory_are_errors(nodes, lab):
    lab.tinympi("1", *UNDER_SRUN)
    lab.tiny_matrix("1", platforms="{cluster: {nodes: 2}}")
    assert "Add --slurm" in lab("run", "--json", status=3).cell["failure"]["text"]
    # In a user's own allocation, with scratch that only the login node has.
    lab.env["CI_MPI_SCRATCH"] = lab.env["TMPDIR"]
    lab.enter = (*lab.enter, "salloc", "--quiet", "--nodes=2")
    assert "does not see" in lab("run", "--json", status=3).cell["failure"]["text"]


def test_losing_the_other_node_is_an_error(nodes, lab):
    lab.tinympi("1", *UNDER_SRUN)
    waiting = f"checks: {{wait: {{run: 'touch {lab.root}/began; launch -n 2 sleep 600'}}}}"
    lab.tiny_matrix("1", platforms=BY_SRUN % 2, more=waiting)
    with lab.start("run", "--json", "--slurm", "--nodelist=node[1-2]") as run:
        until((lab.root / "began").exists, 120)
        nodes("scontrol", "update", "NodeName=node2", "State=DOWN", "Reason=test")
        done = Done(0, *run.communicate(timeout=180))
    assert (run.returncode, done.cell["status"]) == (3, "error")
    assert "lost its node" in done.cell["failure"]["text"]


def test_a_nightly_measures_speed_and_runs_old_programs_across_nodes(nodes, lab):
    def night(*edits, status):
        lab.tinympi("1", *UNDER_SRUN, *edits)
        git = ["git", f"--git-dir={lab.root}/history", "-c", "user.name=a", "-c", "user.email=a@example.org"]
        for words in ("init -qb main", "add .", "commit -qm tonight"):
            subprocess.run([*git, "--work-tree=.", *words.split()], cwd=lab.root / "trees/tiny-1", check=True)
        return lab("nightly", "--json", "--slurm", status=status)

    mpi = f"{{tiny: {{recipe: ./tinympi.yaml, nightly: {{main: {{git: {lab.root}/history, autogen: false}}}}}}}}"
    lab.matrix(f"platforms: {BY_SRUN % 2}\nmpi: {mpi}\nspeed: {{seconds: 120}}\nold_programs: true")
    assert night(status=0).kinds == []
    far = 'if (count == 1 && strcmp(getenv("SLURM_NODEID"), "0")) usleep(30000);'
    done = night(("mpi.c", "    move(rank, to,", f"    {far}\n    move(rank, to,"), status=1)
    assert done.kinds == ["slower"]
    assert done.json["changes"][0]["summary"].startswith("latency at 4 B went from ")
    assert not [
        topic for topic in done.json["not_covered"] if topic.startswith(("old programs", "multi-node"))
    ]
