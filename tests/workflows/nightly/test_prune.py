"""Retention of results and of the cache."""

import os

from kit import CONFLICT, in_configure, until
from msgspec.structs import replace

from ci_mpi.diagnosis.failure import Failure
from ci_mpi.matrix.cell import Axes
from ci_mpi.results.outcome import Outcome
from ci_mpi.results.record import Intent, Manifest, Origin, Record
from ci_mpi.results.store import Store

RELEASE = Axes("debian", "tiny", "1.0")


def stored(lab, day, status, axes=RELEASE, **fields):
    fields = {"clean": False, "source": Origin("tiny.tar.gz", "0"), "key": str(day)} | fields
    failure = Failure(cause="unknown", signature="x") if status == "failed" else None
    build = Outcome(status=status, failure=failure)
    run = f"202001{day:02}T000000"
    Store(lab.results).save(Record(run=run, axes=axes, machine="m", runtime="docker", build=build, **fields))


def announced(lab, day, *cells):
    intents = tuple(Intent(axes, "docker", "") for axes in cells)
    Store(lab.results).announce(Manifest(run=f"202001{day:02}T000000", machine="m", cells=intents))


def days(lab):
    return [int(record["run"][6:8]) for record in lab.records()]


def test_what_baselines_need_outlives_any_retention(lab, publisher):
    publisher.follow()
    names = []
    for edits, status in (((), 0), ((), 0), ([CONFLICT], 1), ([CONFLICT], 0), ([CONFLICT], 0)):
        names.append(publisher.snapshot(*edits))
        lab("nightly", status=status)
    stored(lab, 1, "error")
    stored(lab, 2, "error")
    for part in lab.results.glob("shards/*.json"):  # They stay for some hours, for a merge.
        part.unlink()
    lab("prune", "--days", "0", status=0)
    assert {record["axes"]["version"] for record in lab.records()} == {"1.0", names[1], names[2], names[4]}
    stored(lab, 3, "error")
    assert len(list(lab.results.glob("cells/host/*"))) == len(list(lab.results.glob("nights/*"))) == 3
    assert not any(cell["gap"] for cell in lab("report", "--json").json["cells"])
    done = lab("nightly", "--json", status=0)
    told = done.json["changes"][0]["summary"]
    assert done.cell["reused"] and f"since {names[2]}" in told and f"last passed with {names[1]}" in told
    assert days(lab)[0] == 3  # a nightly prunes too
    assert len(list(lab.results.glob("site/nights/*"))) == 1
    assert len(list(lab.results.glob("site/logs/*"))) <= 4


def test_old_results_go_but_not_a_releases_clean_pass(lab):
    for day, clean in enumerate((True, True, False, False), 1):
        stored(lab, day, "passed", clean=clean)
    stored(lab, 5, "error")
    stored(lab, 6, "error")
    lab("prune", "--days", "99999", status=0)
    assert len(lab("prune", "--dry-run", "--json", status=0).json["removed"]) == 3
    assert days(lab) == [1, 2, 3, 4, 5, 6]
    lab("prune", status=0)
    assert days(lab) == [2, 4, 6]
    lab("prune", "--days", "-1", status=2)


def test_a_kept_pass_keeps_the_later_failure_of_the_same_build(lab):
    stored(lab, 1, "passed", key="same")
    stored(lab, 2, "failed", key="same")
    stored(lab, 3, "failed", key="other")
    stored(lab, 4, "failed", key="other")
    lab("prune", status=0)
    assert days(lab) == [1, 2, 4]


def test_old_manifests_go_without_hiding_a_missing_result(lab):
    lost, early, late = (
        replace(RELEASE, version="2.0"),
        *(Axes("debian", "tiny", v, branch="b") for v in "xy"),
    )
    announced(lab, 1, RELEASE, lost)
    announced(lab, 2, RELEASE, lost, early)
    stored(lab, 3, "passed")
    stored(lab, 4, "passed", late)
    lab("prune", status=0)
    [manifest] = Store(lab.results).manifests()
    assert [intent.axes for intent in manifest.cells] == [lost]
    assert [cell for cell, told in lab("report", "--json").cells.items() if told["gap"]] == [lost.id]


def test_the_cache_loses_what_was_used_longest_ago_and_only_what_is_ours(lab):
    def large(name, used):
        path = lab.write(f"cache/{name}", "")
        os.truncate(path, 400 << 20)  # sparse
        os.utime(path, (used, used))
        return path

    lab.tiny_matrix("1.0", more="keep: {cache_gb: 1}")
    old = [
        large(f"sources/{'a' * 64}.tar", 1),
        large("toolkits/cuda-12.4-0123abcd/.ci-mpi-complete", 2).parent,
        large(f"installs/{'b' * 16}/lib/libx.so", 3).parent.parent,
        large(f"installs/{'b' * 16}.complete", 3),
        large(f"sources/.partial-{'c' * 32}", 9),
    ]
    recent = [large(f"sources/{'d' * 64}.tar", 5), large("toolkits/cuda-13.0-0123abcd/.ci-mpi-complete", 6)]
    foreign = [large(name, 1) for name in ("thesis.tar", "sources/mine.tar", "toolkits/mine/x")]
    lab("prune", status=0)
    assert not any(path.exists() for path in old) and all(path.exists() for path in recent + foreign)


def test_nothing_is_pulled_from_under_a_running_build(lab):
    began, go_on = lab.root / "began", lab.root / "go-on"
    lab.tinympi("1.0", in_configure(f"touch {began}; until [ -f {go_on} ]; do sleep 0.1; done"))
    lab.tinympi("2.0", CONFLICT)
    lab.tiny_matrix("1.0", "2.0", more="keep: {cache_gb: 1}")
    lab("run", "*/tiny-2.0", status=1)
    assert list(lab.cache.glob("scratch-*/failed/*"))
    with lab.start("run", "*/tiny-1.0") as process:
        try:
            until(began.exists)
            os.truncate(lab.write(f"cache/sources/{'a' * 64}.tar", ""), 2 << 30)  # sparse
            assert "a run is using it" in lab("prune", status=0).err
            assert len(list(lab.cache.glob("sources/*.tar"))) == 3
        finally:
            go_on.touch()
            process.communicate()
    assert process.returncode == 0 and not list(lab.cache.glob("scratch-*/failed/*"))
    lab("prune", status=0)
    assert not (lab.cache / f"sources/{'a' * 64}.tar").exists()
