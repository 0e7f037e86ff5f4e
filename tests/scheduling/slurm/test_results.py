"""A run on Slurm gives what a local run gives."""

import pytest
from kit import CONFLICT, NO_HEADER, UNDER_SRUN, Done, in_configure, until


def verdicts(done):
    def verdict(cell):
        failure = cell["failure"] or {}
        return cell["status"], cell["phase"], failure.get("class"), failure.get("signature")

    return {name: verdict(cell) for name, cell in done.cells.items()}


def test_twelve_cells_end_as_they_do_locally_and_passes_are_reused(slurm, lab):
    lab.tinympi("2", CONFLICT)
    lab.tinympi("3", NO_HEADER)
    more = """
        variants: {default: {}, debug: {configure: [--debug]}, tuned: {run_env: {TUNED: "1"}}}
        exclude: [{version: 4, variant: tuned, reason: not wanted}]
    """
    lab.tiny_matrix("1", "2", "3", "4", "5", more=more)
    (lab.root / "tiny-5.tar.gz").write_text("damaged")
    local = lab("run", "--json", "--clean", "--results", "local-results", status=1)
    before = set(slurm.jobs("all"))
    queued = lab("run", "--json", "--clean", "--slurm", "--time=10", "-J", "it's $(mine)", status=1)
    assert verdicts(queued) == verdicts(local)
    statuses = sorted(cell["status"] for cell in queued.cells.values())
    assert statuses == ["error"] * 3 + ["failed"] * 6 + ["passed"] * 5 + ["skipped"]
    assert len(set(slurm.jobs("all")) - before) == 8  # cells that differ only at run time share a job
    assert "host/tiny-1/nocuda: " in queued.err
    assert verdicts(lab("report", "--format", "json", status=0)) == verdicts(local)
    assert not list(lab.cache.glob("slurm/*/*"))
    assert not list(lab.root.glob("local/*/slots/*[0-9]"))

    again = lab("run", "--json", "*/tiny-[14]", "--slurm", status=0).cells.values()
    assert [cell["reused"] for cell in again if cell["status"] == "passed"] == [True] * 5
    assert len(set(slurm.jobs("all")) - before) == 9


def test_more_cells_than_an_array_holds_and_a_pass_that_no_longer_holds(slurm, lab):
    compiler = lab.write("compiler", '#!/bin/sh\nexec cc "$@"\n')
    variants = ", ".join(f"v{n}: {{configure: [--n={n}], env: {{CC: {compiler}}}}}" for n in range(9))
    lab.tiny_matrix("1", more=f"variants: {{{variants}}}")
    assert len(lab("run", "--json", "--clean", "--slurm", "--array=%3", status=0).cells) == 9
    lab.write("compiler", "#!/bin/sh\necho broken >&2; exit 1\n")
    cell = lab("run", "--json", "*/*/*/v0", "--slurm").cell
    assert not cell["reused"]
    assert cell["status"] != "passed"


def test_a_job_builds_what_was_fetched_on_its_own_cores_and_scratch(slurm, lab):
    lab.env["CI_MPI_MACHINE"] = "login"
    both = f"touch {lab.root}/$$.here; until [ $(ls {lab.root}/*.here | wc -l) = 2 ]; do sleep 0.1; done; pwd"
    for version in "12":
        lab.tinympi(version, in_configure(both))
    lab.tiny_matrix("1", "2", more="variants: {default: {timeout: 120}}")
    with lab.start("run", "--slurm", "--hold", "--export=PATH,TMPDIR,SLURM_CONF") as run:
        jobs = until(slurm.jobs)
        lab.tinympi("1", CONFLICT)
        slurm("scontrol", "release", ",".join(jobs))
        _, progress = run.communicate(timeout=300)
    assert run.returncode == 0, progress
    for record in lab.records():
        assert record["machine"] == "login"
        assert f"\n{lab.root}/local/" in (record["directory"] / "configure.log").read_text()


def test_a_dependency_is_built_once_before_the_cells_that_use_it(slurm, lab):
    lab.tinympi("1", in_configure(f"echo built >>{lab.root}/builds"), name="below")
    lab.tinympi("2", CONFLICT, name="below")
    more = """
        dependencies: {below: {recipe: autotools, source: './below-{version}.tar.gz', versions: [1, 2]}}
        variants: {sound: {with: {below: 1}}, broken: {with: {below: 2}}}
    """
    lab.tiny_matrix("1", "2", more=more)
    cells = lab("run", "--json", "--clean", "--rebuild", "--slurm", status=1).cells
    assert (lab.root / "builds").read_text() == "built\n"
    for version in "12":
        assert cells[f"host/tiny-{version}/nocuda/sound"]["status"] == "passed"
        assert cells[f"host/tiny-{version}/nocuda/broken"]["failure"]["class"] == "dependency-failed"


def test_a_release_is_judged_and_its_baseline_confirmed(slurm, lab):
    lab.tinympi("2", CONFLICT)
    lab.tiny_matrix("1", "2")
    lab("run", "*/tiny-1", "--clean", status=0)
    done = lab("release", "tiny@2", "--against", "tiny@1", "--json", "--slurm", status=1)
    assert done.kinds == ["regression"]
    assert [record["axes"]["version"] for record in lab.records()] == ["1", "2", "1"]
    typed = 'again || sed -i "s/^long MPI_F/int MPI_F/" "$SRC/mpi.c"; again; exit\n'
    for _ in "12":  # edits don't last
        assert "conflicting types" in lab("shell", "*/tiny-2", input=typed, status=0).err
    assert not list(lab.root.glob("local/*/slots/*[0-9]"))


def test_srun_gets_the_jobs_variables_and_nothing_else_does(slurm, lab):
    lab.tinympi(
        "1",
        in_configure('[ -z "$SLURM_JOB_ID$SLURM_NODELIST" ] || exit 1'),
        *UNDER_SRUN,
    )
    lab.tiny_matrix("1", platforms="{host: {launcher: srun --mpi=pmi2, run_env: {TINY_DIR: .}}}")
    assert lab("run", "--json", status=3).cell["status"] == "error"
    assert lab("run", "--json", "--slurm", status=0).cell["phase"] == "smoke"


@pytest.mark.parametrize("option", ["--wait", "--array=1-4", "-o/dev/null", "--clusters=a,b"])
def test_options_that_would_take_the_jobs_from_us_are_refused(option, slurm, lab):
    lab.tiny_matrix("1")
    lab("run", "--slurm", "--", option, status=2)
    assert not lab.records()


def test_one_job_tries_the_old_programs_of_all_baselines_and_losing_it_blames_nobody(slurm, lab):
    def held():
        return slurm("squeue", "-h", "-o", "%r") == ["JobHeldUser"] and slurm.jobs()

    lab.tiny_matrix("1.0", "1.1rc1", "1.1rc2", more="old_programs: true")
    lab("run", "--clean", status=0)
    with lab.start("release", "tiny@1.1rc2", "--json", "--slurm", "--hold") as run:
        slurm("scontrol", "release", *until(held))  # the job that looks at the stored passes
        slurm("scancel", *until(held))
        done = Done(0, *run.communicate(timeout=180))
    assert run.returncode == 0 and "old programs of host/tiny-1.1rc2/nocuda didn't run" in done.err
    assert "old programs on the new library" in done.json["not_covered"]

    done = lab("release", "tiny@1.1rc2", "--json", "--slurm", status=0)
    assert not [topic for topic in done.json["not_covered"] if topic.startswith("old programs")]
    assert len(lab.records()) == 4
