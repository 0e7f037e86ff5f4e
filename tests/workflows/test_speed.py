"""Speed, side by side. The losses here are printed or are huge, so that a busy machine can't hide them."""

import shutil
from threading import Event

import pytest
from kit import IMAGE

from ci_mpi import disk
from ci_mpi.execution.cores import Cores

# The numbers are the tarball's own, so that only the machinery is under test.
PRINTING = """
    speed: {%s}
    checks: {mine: {run: cat $SRC/numbers}}
    mpi: {app: {recipe: ./app.yaml, source: './tiny-{version}.tar.gz', versions: [1.0, 1.1]}}
"""


def printing(lab, old, new, settings="", more=""):
    lab.write("app.yaml", "make: 'true'\ninstall: mkdir -p $PREFIX/bin\n")
    for version, text in (("1.0", old), ("1.1", new)):
        if not (lab.root / f"tiny-{version}.tar.gz").exists():
            lab.tinympi(version, ("numbers", None, text))
    lab.matrix(PRINTING % settings + more)


def timings(lab):
    return sorted(lab.results.glob("speed/**/*.json"))


def test_a_candidate_that_sleeps_in_send_is_slower_and_stays_so(lab):
    lab.tinympi(
        "1.1", ("mpi.c", "    move(rank, to,", "    if (count == 1) usleep(30000);\n    move(rank, to,")
    )
    lab.tiny_matrix("1.0", "1.1", more="speed: {seconds: 60}")
    done = lab("release", "tiny@1.1", "--json", "--jobs", "1", "--output", "report.html", status=1)
    [change] = done.json["changes"]
    assert change["kind"] == "slower"
    assert change["summary"].startswith("latency at 4 B went from ")
    first = timings(lab)
    assert lab("release", "tiny@1.1", "--json", status=1).json["changes"] == [change]
    assert timings(lab) == first
    assert len(lab.records()) == 2
    assert "ci-mpi release tiny@1.1 --against tiny@1.0 --rebuild" in lab("release", "tiny@1.1").out


def test_a_sleep_in_mpi_init_counts_in_full_though_it_is_cut_short(lab):
    lab.tinympi("1.1", ("mpi.c", "    rank = atoi(", "    sleep(2);\n    rank = atoi("))
    lab.tiny_matrix("1.0", "1.1", more="speed: {seconds: 60}")
    [speed] = lab("release", "tiny@1.1", "--json", status=1).json["speed"]
    [number] = (one for one in speed["numbers"] if one["state"] == "slower")
    assert number["name"] == "start-up"
    assert min(number["candidate"]) > 1990


def test_a_loss_is_evidence_until_rebuild_and_survives_copying_and_pruning(lab):
    printing(lab, "SPEED: solve: 2 s\nSPEED: io: 10 MB/s\n", "SPEED: solve: 2.4 s\nSPEED: io: 5 MB/s\n")
    done = lab("release", "app@1.1", "--json", status=1)
    assert done.json["changes"][0]["details"] == ["mine: io went from 10 MB/s to 5 MB/s"]
    lab("prune", "--days", "0", status=0)
    shutil.copytree(lab.results, lab.root / "merged")
    assert lab("compare", "app@1.0", "app@1.1", "--json", "--results", "merged").kinds == ["slower"]

    lab("run", "app@1.1", "--rebuild", status=0)
    done = lab("compare", "app@1.0", "app@1.1", "--json", status=0)
    assert any(gap.startswith("speed, with no side-by-side") for gap in done.json["not_covered"])
    lab("prune", "--days", "0", status=0)
    assert not timings(lab)


@pytest.mark.parametrize(
    ("settings", "more", "kinds"),
    [
        ("threshold: 10", "", ["slower"]),
        ("", "", []),
        ("threshold: 10", "    accept: [{change: 'mine: solve*', reason: safer}]", []),
    ],
)
def test_the_matrix_sets_the_threshold_or_accepts_a_loss(lab, settings, more, kinds):
    printing(lab, "SPEED: solve at 8 B: 2 s\n", "SPEED: solve at 8 B: 2.4 s\n", settings, more)
    done = lab("release", "app@1.1", "--json")
    assert done.kinds == kinds
    assert [note["kind"] for note in done.json["notes"]] == ["accepted"] * bool(more)
    assert not any(gap.startswith("speed") for gap in done.json["not_covered"])


def test_missing_installs_are_built_again(lab):
    printing(lab, "SPEED: solve: 2 s\n", "SPEED: solve: 4 s\n", "measure: off")
    assert "speed" in lab("release", "app@1.1", "--json", status=0).json["not_covered"]
    [installs] = lab.cache.glob("scratch*/installs")
    shutil.rmtree(installs)
    printing(lab, "", "")
    assert lab("release", "app@1.1", "--json", status=1).kinds == ["slower"]


def test_a_loss_that_there_was_no_time_to_confirm_blocks_nothing_and_is_told(lab):
    printing(lab, "SPEED: solve: 2 s\n", "SPEED: solve: 4 s\n", "seconds: 0.001")
    done = lab("release", "app@1.1", "--json", status=0)
    assert "speed: there was no time for mine (host/app-1.1/nocuda)" in done.json["not_covered"]


def test_two_mpis_are_compared_by_tests_and_speed_and_the_rest_is_listed(lab):
    lab.write("app.yaml", "make: 'true'\ninstall: mkdir -p $PREFIX/bin && cp $SRC/tool-* $PREFIX/bin\n")
    for name, seconds in (("old", 1), ("new", 3)):
        lines = f"SPEED: solve: {seconds} s\n" + "".join(f"PASS: {name}{n}\n" for n in range(9 // seconds))
        lab.tinympi("1.0", ("numbers", None, lines), (f"tool-{name}", None, ""), name=name)
    lab.matrix("""
        speed: {}
        checks: {mine: {run: cat $SRC/numbers}}
        mpi:
          old: {recipe: ./app.yaml, versions: {1.0: ./old-1.0.tar.gz}}
          new: {recipe: ./app.yaml, versions: {1.0: ./new-1.0.tar.gz}}
        """)
    lab("run", status=0)
    done = lab("compare", "old@1.0", "new@1.0", "--json", status=1)
    assert done.changes == [("slower", ["host/new-1.0/nocuda"])]
    assert any("bin/tool-old" in note["summary"] for note in done.json["notes"])
    done = lab("release", "old@1.0", "--against", "new@1.0", "--json", status=0)
    assert [number["state"] for number in done.json["speed"][0]["numbers"]] == ["no-slower"]
    assert len(lab.records()) == 2


def test_the_benchmark_runs_in_containers(lab, docker):
    platforms = f"{{box: {{image: '{IMAGE}'}}}}"
    lab.tiny_matrix("1.0", "1.1", more="speed: {seconds: 40, threshold: 100000}", platforms=platforms)
    [speed] = lab("release", "tiny@1.1", "--json", status=0).json["speed"]
    assert {"start-up", "latency at 4 B"} <= {number["label"] for number in speed["numbers"]}


def test_no_core_is_free_during_a_measurement_not_even_of_a_larger_budget(tmp_path):
    files = [tmp_path / str(number) for number in range(4)]
    disk.try_lock(files[3]).close()
    with Cores(tmp_path, 3, Event()).hold_all():
        assert not any(map(disk.try_lock, files))
    Cores(tmp_path, 1, Event()).hold().close()
