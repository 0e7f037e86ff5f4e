"""Upstream suites, on the tiny MPI."""

import json
import subprocess

import pytest

from ci_mpi.errors import UsageError
from ci_mpi.recipes.plan import plan
from ci_mpi.workflows.project import Project

# A source laid out as MPICH's test/mpi is.
PROGRAM = """
    #include <stdio.h>
    #include <stdlib.h>
    #include "mpi.h"
    int main(int argc, char **argv) {
        int rank, size, one = 1, sum;
        MPI_Init(&argc, &argv);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
    #ifdef LATER
        MPI_Later_call();
    #endif
        MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        if (!rank) fputs("a warning with no newline", stderr);
        if (!rank) puts(sum == (argc > 1 ? atoi(argv[1]) : size) && !getenv("SPOIL") ? " No Errors" : " Found 1 errors");
        return MPI_Finalize();
    }
"""
TESTLIST = """
    sum 2
    sum 2 arg=3  # the sum isn't 3
    sum 1 env=SPOIL=1
    later 1
    broken 1
    sum 8
    sum 3 xfail=ticket1
    @largetest@sum 4
"""


def results(lab):
    tests = json.loads((lab.records()[-1]["directory"] / "tests.json").read_text())
    return {test["name"]: test for test in tests if test["suite"].endswith("-tests") and test.get("name")}


def test_mpichs_lists_are_read_and_each_line_is_a_test(lab):
    lab.write("mpich/README", "")
    lab.write("mpich/test/mpi/coll/sum.c", PROGRAM)
    lab.write("mpich/test/mpi/coll/broken.c", "int main(void) { return }")
    lab.write("mpich/test/mpi/coll/testlist.in", TESTLIST)
    lab.write(
        "mpich/test/mpi/coll/Makefile.am",
        "later_SOURCES = \\\n sum.c\nlater_CPPFLAGS = -DLATER $(AM_CPPFLAGS)\n",
    )
    for name in ("util/mtest", "dtpools/src/dtpools"):
        lab.write(f"mpich/test/mpi/{name}.c", "int unused;")
    lab.tiny_matrix("1", more="suites: {mpich: {source: ./mpich}}")
    cell = lab("run", "--json", status=1).cell
    found = results(lab)
    assert {name: (test["status"], test.get("attempts", 1)) for name, test in found.items()} == {
        "coll/sum 2": ("passed", 1),
        "coll/sum 2 3": ("failed", 3),
        "coll/sum 1 SPOIL=1": ("failed", 3),
        "coll/later 1": ("skipped", 1),
        "coll/broken 1": ("failed", 3),
    }
    assert found["coll/sum 2"]["seconds"] > 0
    failure = cell["failed_tests"]["mpich-tests: coll/sum 2 3"]["failure"]
    assert "Found 1 errors" in (lab.records()[-1]["directory"] / "logs" / failure["log"]).read_text()


def test_a_suite_of_ones_own_finds_a_regression_and_a_hang_costs_only_itself(lab):
    lab.write("mine/README", "")
    lab.write(
        "mine.yaml",
        r"""
        tests: |
          printf 'same #1\ttrue\nversion\tis_old\nhang\tis_old || sleep 600\nlong\tfalse\nunwanted\tfalse\n'
        functions: |
          is_old() { grep -q "^old" "$WORK/src/age"; }
        slow: long
        """,
    )
    lab.tinympi("1", ("age", None, "old")), lab.tinympi("2", ("age", None, "new"))
    suite = "{recipe: ./mine.yaml, source: ./mine, except: unw*, timeout: %d, only: %s}"
    lab.tiny_matrix("1", "2", more=f"suites: {{mine: {suite % (60, '[s*, v*, l*, u*]')}}}")
    done = lab("release", "tiny@2", "--against", "tiny@1", "--json", status=1)
    assert [(c["kind"], c["test"]) for c in done.json["changes"]] == [("regression", "mine-tests: version")]
    assert set(results(lab)) == {"same #1", "version"}
    lab.tiny_matrix("2", more=f"suites: {{mine: {suite % (1, 'hang')}}}")
    assert "timed out after 1 s" in lab("run", "--json", status=1).cell["failure"]["text"]
    lab.tiny_matrix("2", more=f"suites: {{mine: {suite % (1, 'misspelt')}}}")
    assert lab("run", "--json", status=1).cell["phase"] == "mine-tests"


def cells(lab, text):
    project = Project(lab.matrix(text))
    return project.vetted(project.matrix.cells)


def test_every_cell_runs_the_copy_in_the_oldest_mpich_or_a_named_one(lab):
    mpis = "mpi: {openmpi: [5.0.7], mpich: {source: './m-{version}.tar', versions: [4.3.0rc1, 4.1.2, 4.2.3]}}"
    for entry, version in (("[mpich]", "4.1.2"), ("{mpich: {version: 4.2.3}}", "4.2.3")):
        found = {cell.downstream[0].package.sources for cell in cells(lab, f"{mpis}\nsuites: {entry}")}
        assert [source.location for [source] in found] == [f"{lab.root}/m-{version}.tar"]


def test_the_built_in_suites_are_sh(lab):
    [cell] = cells(lab, "mpi: {openmpi: [5.0.7]}\nsuites: {mpich: full, mpi4py: quick, hdf5: {}, osu: {}}")
    for step in plan(cell, ()).steps:
        assert subprocess.run(["sh", "-n"], input=step.prelude + step.command, text=True).returncode == 0
    with pytest.raises(UsageError, match=r"matrix.yaml:2: there is no suite 'hdf'.*hdf5"):
        cells(lab, "mpi: {openmpi: [5.0.7]}\nsuites: [hdf]")


def test_runs_are_named_after_their_benchmarks_and_an_optional_one_must_be_asked_for(lab):
    def phases(entry):
        [cell] = cells(
            lab, f"mpi: {{openmpi: [5.0.7]}}\ncuda: 12.4\ndownstream: {{osu: {{version: 7.5, {entry}}}}}"
        )
        return [step.phase for step in plan(cell, ()).suites[-1].tests]

    assert phases("") == ["osu_latency", "osu_bw", "osu_allreduce"]
    assert phases("checks: [osu_latency_mp -d cuda]")[3:] == ["osu_latency_mp-d-cuda"]
    assert phases("run: [launch -n 2 $OSU/pt2pt/osu_bw, A=b osu_bw -m 1, make test]") == [
        "osu_bw",
        "osu_bw-2",
        "osu-make-2",
    ]
    with pytest.raises(UsageError, match="osu has no check 'latency'"):
        phases("checks: [latency]")
