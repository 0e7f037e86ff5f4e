"""Results of format 1 open whole. make_format1.py says how they were made."""

import json
import re
import subprocess
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

COMPARE = ("compare", "tiny@1.0.0", "tiny@1.0.1", "--json")
ASKED_IN = "/tmp/format1/moved"


def files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.fixture
def stored(lab):
    """Unpacks the results into the lab, and gives each file's bytes."""
    with tarfile.open(Path(__file__).with_name("format1.tar.gz")) as archive:
        archive.extractall(lab.root, filter="data")
    lab.env["CI_MPI_MACHINE"] = "builder"
    return files(lab.results)


@pytest.fixture
def read(lab, stored):
    """Runs a command that must neither warn nor write to the results."""

    def command(*words, status=None):
        done = lab(*words, status=status)
        assert done.status in (0, 1)
        # With --json, standard error has the terminal's report.
        assert not (done.json["warnings"] if "--json" in words else done.err)
        assert files(lab.results) == stored
        return done

    return command


def said(lab, name):
    return (lab.root / "said" / name).read_text().replace(ASKED_IN, str(lab.root))


def as_far_as(old, new):
    """The new value without the keys that were added since the old one."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [as_far_as(*pair) for pair in zip(old, new, strict=True)]
    return new


def assert_same_cells(old_cells, done):
    assert sorted(done.cells) == sorted(cell["id"] for cell in old_cells)
    for old in old_cells:
        new = done.cells[old["id"]]
        if old["source"] and (git := re.fullmatch(r"(.*) \((\w{40})\)", old["source"]["location"])):
            old["source"] |= {"location": git[1], "commit": git[2]}
        if old["status"] == "skipped" and old["side"]:  # `compare` takes it from the matrix, under a new run
            del old["run"], old["directory"]
        smoke = {name for name in new["failed_tests"] if name.startswith("smoke: ")}
        assert not smoke or (old["status"], old["phase"]) == ("failed", "smoke")
        assert set(new["failed_tests"]) - smoke == set(old["failed_tests"])
        assert new["tests"] - old["tests"] in (0, len(smoke))
        assert as_far_as(old, new | {"tests": old["tests"]}) == old


def test_every_field_of_every_cell_is_as_it_was(lab, read):
    old = json.loads(said(lab, "report.json"))["cells"]
    assert {cell["status"] for cell in old} == {"passed", "failed", "error", "skipped"}
    assert_same_cells(old, read("report", "--json"))


def outcomes(xml):
    cases = ElementTree.fromstring(xml).iter("testcase")
    return {
        (case.get("classname"), case.get("name")): [
            child.tag for child in case if child.tag in ("failure", "error", "skipped")
        ]
        for case in cases
        if not case.get("name").startswith("smoke: ")
    }


def test_every_junit_case_ends_as_it_did(lab, read):
    assert outcomes(read("report", "--format", "junit").out) == outcomes(said(lab, "report.xml"))


@pytest.mark.parametrize("form", ["html", "markdown", "text", "junit", "json"])
def test_every_format_tells_the_causes(read, form):
    for more in ((), ("--compare", "tiny@1.0.0", "tiny@1.0.1")):
        report = read("report", "--format", form, *more).out
        assert "MPI_Init" in report and "libaio.so.1" in report
    assert "libextra.so" in report


@pytest.mark.parametrize("name", ["compare.json", "compare-no-matrix.json"])
def test_the_verdict_is_as_it_was(lab, read, name):
    if "no-matrix" in name:
        (lab.root / "matrix.yaml").unlink()
    old, done = json.loads(said(lab, name)), read(*COMPARE, status=1)
    assert done.json["verdict"] == old["verdict"]
    assert_same_cells(old["cells"], done)
    found = {(kind, cell.rpartition("/")[2]) for kind, cells in done.changes for cell in cells}
    # One crash in a few launches is too rare to assign, so the flaky cell's kind is left open.
    assert found >= {
        ("regression", "odd"),
        ("regression", "crash"),
        ("regression", "checked"),
        ("feature-lost", "nocuda"),
        ("feature-lost", "stacked"),
        ("not-tested", "stranded"),
    }
    assert found & {("regression", "flaky"), ("not-tested", "flaky")}


def test_repro_gives_a_script_and_a_bundle_with_a_tests_log(lab, read):
    script = read("repro", "host/tiny-1.0.1/nocuda/odd", status=0).out
    assert "-DODD" in script and subprocess.run(["sh", "-n"], input=script, text=True).returncode == 0
    lab("repro", "host/tiny-1.0.1/nocuda/checked", "--bundle", "bundle.tar.gz", status=0)
    with tarfile.open(lab.root / "bundle.tar.gz") as bundle:
        assert "io.log" in [Path(name).name for name in bundle.getnames()]


def test_prune_would_keep_each_cells_latest_result(lab, read):
    listed = read("prune", "--dry-run", "--days", "0", status=0).out
    latest = [Path(cell["directory"]) for cell in json.loads(said(lab, "report.json"))["cells"]]
    assert not [path for path in latest if str(path.relative_to(lab.results)) in listed]


def test_a_further_night_knows_what_the_earlier_ones_told(lab, stored):
    done = lab("nightly", "*/odd", "--json", status=0)
    assert (done.changes, done.json["warnings"]) == ([("still-failing", ["host/tiny-1.0.1/nocuda/odd"])], [])
    # It ends by pruning, so old files may be gone.
    assert all(data == stored[path] for path, data in files(lab.results).items() if path in stored)
    assert "tiny-1.0.1" in (lab.results / "site/index.html").read_text()
