"""Shards in directories of their own, merged by copying; and building with no network."""

import shutil

from kit import CONFLICT, in_configure, until


def essence(done):
    """A report without what differs from one run to the next."""
    keys = ("id", "status", "phase", "skip", "source", "configure", "environment", "gap")
    cells = [[*map(cell.get, keys), (cell["failure"] or {}).get("signature")] for cell in done.json["cells"]]
    changes = [
        (change["kind"], change["cells"], change["summary"]) for change in done.json.get("changes", ())
    ]
    return done.status, done.json.get("reason"), changes, cells


def merge(lab, *numbers):
    for number in numbers:
        shutil.copytree(lab.root / f"shard{number}", lab.results, dirs_exist_ok=True)


def test_three_shards_merge_into_the_report_of_one_run(lab):
    lab.tinympi("2.0", CONFLICT)
    lab.tiny_matrix("1.0", "2.0", platforms="{a: {}, b: {}}", more="exclude: [{platform: b, version: 1.0}]")
    lab("run", "--results", "whole", status=1)
    parts = [lab("run", "--shard", f"{n}/3", "--results", f"shard{n}", "--json").cells for n in (1, 2, 3)]
    assert sorted(map(len, parts)) == [1, 1, 2] and len(set().union(*parts)) == 4
    merge(lab, 1, 2)
    assert {cell for cell, told in lab("report", "--json").cells.items() if told["gap"]} == set(parts[2])
    merge(lab, 3)
    assert essence(lab("report", "--json")) == essence(lab("report", "--json", "--results", "whole"))


def test_sharded_nights(lab, publisher):
    def build(*numbers):
        return [lab("nightly", "--shard", f"{n}/3", "--results", f"shard{n}").status for n in numbers]

    def report(status):
        return lab("nightly", "--no-build", "--json", status=status)

    publisher.follow("main, next, last")
    publisher.snapshot()
    publisher.snapshot(CONFLICT, branch="next")
    publisher.snapshot(branch="last")
    assert sorted(build(1, 2, 3)) == [0, 0, 1]
    merge(lab, 1, 2, 3)
    asked = len(publisher.asked)
    merged = report(1)  # new, though its shard has told it
    assert len(publisher.asked) == asked
    assert essence(merged) == essence(lab("nightly", "--json", "--results", "whole"))

    # Last night's results don't stand in for shards that are lost, even when nothing is new.
    assert report(3).kinds == ["not-tested"]
    assert build(1, 2, 3) == [0, 0, 0]
    merge(lab, 1, 3)
    assert "shard 2/3" in report(3).json["changes"][0]["summary"]
    merge(lab, 2)
    assert report(0).kinds == ["still-failing"]


def test_of_a_stopped_shard_what_it_finished_counts_and_the_rest_is_missing(lab):
    lab.tiny_matrix("1.0", "2.0")
    lab("nightly", status=0)
    lab.tinympi("1.0", CONFLICT)
    failed = f'grep -qs \'"status": *"failed"\' {lab.results}/cells/*/*/*/*/[0-9]*/record.json'
    lab.tinympi("2.0", in_configure(f"until {failed}; do sleep 0.1; done; touch {lab.root}/hangs; sleep 600"))
    with lab.start("nightly", "--jobs", "2") as process:
        try:
            until((lab.root / "hangs").exists)
        finally:
            process.terminate()
            process.communicate()
    assert lab("nightly", "--no-build", "--json", status=1).changes == [
        ("regression", ["host/tiny-1.0/nocuda"]),
        ("not-tested", ["host/tiny-2.0/nocuda"]),
    ]


def test_after_fetch_a_run_needs_no_network(lab, publisher):
    publisher.release("1.0")
    source = f"{publisher.url}/downloads/1.0/tiny-1.0.tar.gz"
    lab.matrix(f"mpi: {{tiny: {{recipe: ./tinympi.yaml, versions: {{1.0: '{source}'}}}}}}")
    assert "ci-mpi fetch" in lab("run", "--offline", status=3).out
    lab("fetch", status=0)
    publisher.asked.clear()
    assert lab("run", "--offline", "--json", status=0).cell["status"] == "passed"
    assert lab("nightly", "--offline", "--json", status=0).cell["reused"]
    assert publisher.asked == []
