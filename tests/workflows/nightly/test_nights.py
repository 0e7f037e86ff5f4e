"""Night after night, against a local publisher."""

import json
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest
from kit import CONFLICT, NO_HEADER, in_configure, in_install, need

from ci_mpi.workflows.nightly.tracks import cell_in_track
from ci_mpi.workflows.project import Project

EXTRA_LIBRARY = in_install("cp $(SONAME) $(PREFIX)/lib/libextra.so")


def night(lab, status, *words):
    return lab("nightly", "--json", *words, status=status)


def summary(done):
    [change] = done.json["changes"]
    return change["summary"]


def test_five_nights(lab, publisher):
    publisher.follow()
    good = publisher.snapshot()
    first = night(lab, 0)
    assert (first.json["verdict"], first.changes) == ("go", [])
    assert (first.cell["id"], first.cell["status"]) == (f"host/tiny-{good}/nocuda", "passed")

    records = lab.records()
    unchanged = night(lab, 0)
    assert (unchanged.changes, unchanged.cell["reused"], lab.records()) == ([], True, records)
    assert sum(path.endswith(".tar.bz2") for path in publisher.asked) == 1

    bad = publisher.snapshot(CONFLICT)
    broken = night(lab, 1)
    assert broken.changes == [("regression", [f"host/tiny-{bad}/nocuda"])]
    assert broken.cells[f"host/tiny-{bad}/nocuda"]["clean"]

    publisher.snapshot(CONFLICT)
    still = night(lab, 0)
    assert still.kinds == ["still-failing"] and not still.cell["reused"]
    assert f"since {bad} on 20" in summary(still) and f"last passed with {good} on 20" in summary(still)

    records = lab.records()
    assert summary(night(lab, 0)) == summary(still)
    assert lab.records() == records
    site = shutil.copytree(lab.results / "site", lab.root / "published")
    failing = (site / "index.html").read_text().partition('id="failing"')[2].partition("</table>")[0]
    assert re.findall("<small>(.*?)</small>", failing) == [bad, good]

    assert "host/tiny-main/nocuda" in failing
    assert lab("repro", "host/tiny-main/nocuda", status=0).out == lab("repro", still.cell["id"], status=0).out

    mended = publisher.snapshot()
    assert night(lab, 0).changes == [("fixed", [f"host/tiny-{mended}/nocuda"])]
    tiles = re.findall(r'<a class="tile.*?data-kind="(.*?)"', (lab.results / "site/index.html").read_text())
    assert tiles == ["passed", "passed", "regression", "still-failing", "still-failing", "fixed"]

    # The copy stands alone, and tells nothing of this machine.
    links = [(p, link) for p in site.rglob("*.html") for link in re.findall('href="([^"#]+)', p.read_text())]
    assert any(link.endswith("make.log") for _, link in links)
    for page, link in links:
        target = (page.parent / unquote(link)).resolve()
        assert target.is_file() and target.is_relative_to(site), link
    assert not [p for p in site.rglob("*") if p.is_file() and str(lab.root) in p.read_text()]
    assert (site / json.loads((site / "report.json").read_text())["cells"][0]["log"]).is_file()


def test_a_failure_on_the_first_night_is_new_and_so_is_another_one(lab, publisher):
    publisher.follow()
    publisher.snapshot(CONFLICT)
    assert night(lab, 1).kinds == ["regression"]
    assert "never passed" in summary(night(lab, 0))
    publisher.snapshot(NO_HEADER)
    assert night(lab, 1).kinds == ["failing-differently"]


def test_an_error_is_tried_again_and_hides_no_earlier_result(lab, publisher):
    publisher.follow()
    began = publisher.snapshot(CONFLICT)
    night(lab, 1)
    tarball = publisher.root / f"nightly/main/tiny-{publisher.snapshot(CONFLICT)}.tar.bz2"
    whole = tarball.read_bytes()
    tarball.write_bytes(whole[:-1])
    assert "wrong checksum" in summary(night(lab, 3))
    tarball.write_bytes(whole)
    assert f"since {began}" in summary(night(lab, 0))


def test_a_failed_discovery_is_incomplete_and_the_other_tracks_go_on(lab, publisher):
    publisher.follow("main, v5.0.x")
    name = publisher.snapshot(branch="v5.0.x")
    for text in (None, "../../../escape", "<html>Sign in</html>"):
        if text:
            publisher.point(text)
        done = night(lab, 3)
        assert done.changes == [("not-tested", ["host/tiny-main/nocuda"])]
        assert done.cells[f"host/tiny-{name[1:]}/nocuda"]["status"] == "passed"
    assert night(lab, 0, "*/tiny-5.0.x").changes == []
    assert "--offline" in summary(night(lab, 3, "*/tiny-5.0.x", "--offline"))


def test_a_lost_feature_is_found_across_a_broken_night_and_told_once(lab, publisher):
    publisher.follow()
    publisher.snapshot(EXTRA_LIBRARY)
    night(lab, 0)
    publisher.snapshot(CONFLICT)
    night(lab, 1)
    publisher.snapshot()
    assert night(lab, 1).kinds == ["feature-lost", "fixed"]
    assert night(lab, 0).kinds == []


def test_last_nights_programs_run_on_tonights_snapshot(lab, publisher):
    def protocol(number):
        return [
            ("mpi.h", None, f"#define MPI_Comm_rank(comm, rank) MPI_Comm_rank({number}, rank)\n"),
            (
                "mpi.c",
                "MPI_Comm_rank(int comm, int *result) {",
                f"(MPI_Comm_rank)(int c, int *result) {{ if (c != {number}) exit(5);",
            ),
        ]

    publisher.follow(more="old_programs: true")
    publisher.snapshot(*protocol(1))
    night(lab, 0)
    publisher.snapshot(*protocol(2))
    assert summary(night(lab, 1)).startswith("the baseline's compiled smoke: c fails")
    assert night(lab, 0).kinds == []


def test_a_failure_that_was_built_but_not_reported_is_still_new(lab, publisher):
    publisher.follow()
    publisher.snapshot()
    night(lab, 0)
    publisher.snapshot(CONFLICT)
    with lab.start("nightly", stderr=subprocess.DEVNULL) as process:
        process.stdout.close()  # it dies when it comes to its report
    assert process.returncode not in (0, 1) and any(r["status"] == "failed" for r in lab.records())
    other = shutil.copytree(lab.results, lab.root / "other")
    assert night(lab, 1).kinds == ["regression"]

    publisher.snapshot()
    [warning] = night(lab, 0, "--results", other).json["warnings"]
    assert "no nightly reported it" in warning


@pytest.mark.parametrize("lost", ["build", "feature"])
def test_a_new_snapshot_is_not_blamed_for_what_the_machine_lost(lab, publisher, lost):
    header = lab.write("system/needed.h", "")
    needs_it = {
        "build": ("mpi.c", None, f'#include "{header}"\n'),
        "feature": in_install(f"test ! -f {header} || {EXTRA_LIBRARY[2]}"),
    }[lost]
    publisher.follow()
    good = publisher.snapshot(needs_it)
    night(lab, 0)
    header.unlink()
    (publisher.root / f"nightly/main/tiny-{good}.tar.bz2").unlink()  # publishers keep only the last few
    publisher.snapshot(needs_it)
    assert night(lab, 3).kinds == ["environment-changed"]
    assert night(lab, 0).kinds == (["still-failing"] if lost == "build" else [])


def test_ordinary_versions_are_new_when_their_bytes_or_platform_change(lab):
    compiler = lab.write("mycc", '#!/bin/sh\nexec cc "$@"\n')
    lab.tiny_matrix("1.0", "2.0", platforms=f"{{host: {{env: {{CC: {compiler}}}}}}}")
    lab("run", status=0)
    lab.tinympi("2.0", CONFLICT)
    done = night(lab, 1)
    assert done.changes == [("regression", ["host/tiny-2.0/nocuda"])]
    assert done.cells["host/tiny-1.0/nocuda"]["reused"]

    lab.write("mycc", '#!/bin/sh\ncase $* in *-shared*) exec cc -include gone.h "$@";; esac\nexec cc "$@"\n')
    assert night(lab, 3, "*/tiny-1.0").changes == [("environment-changed", ["host/tiny-1.0/nocuda"])]


def test_the_newest_release_and_candidate(lab, publisher):
    track = f"releases: {{releases: '{publisher.url}/downloads/'}}"
    lab.matrix(f"mpi: {{tiny: {{recipe: ./tinympi.yaml, nightly: {{{track}}}}}}}")
    for version in ("1.9", "1.10rc2", "1.10", "1.11rc9", "1.11rc10"):
        publisher.release(version)
    assert list(night(lab, 0).cells) == ["host/tiny-1.10/nocuda", "host/tiny-1.11rc10/nocuda"]
    publisher.release("1.11", CONFLICT)
    assert night(lab, 1).changes == [("regression", ["host/tiny-1.11/nocuda"])]
    assert lab("compare", "tiny@1.10", "tiny@1.11", "--json", status=1).kinds == ["regression"]


def test_the_head_of_a_git_branch(lab):
    need("git", "autoreconf")
    lab.tinympi("git", ("autogen.sh", None, "#!/bin/sh\nmv configure.in configure\n"))
    tree = lab.root / "trees/tiny-git"
    (tree / "configure").rename(tree / "configure.in")
    (tree / "autogen.sh").chmod(0o755)

    def commit():
        git = ["git", "-C", tree, "-c", "user.name=Tester", "-c", "user.email=tester@example.org"]
        for words in (["init", "-b", "topic/x"], ["add", "."], ["commit", "-m", "Change"]):
            subprocess.run([*git, *words], check=True, capture_output=True)
        return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)[:10]

    lab.matrix("mpi: {tiny: {recipe: ./tinympi.yaml, nightly: {topic/x: {git: ./trees/tiny-git}}}}")
    head = commit()
    assert night(lab, 0).cell["id"] == f"host/tiny-topic-x-{head}/nocuda"
    assert night(lab, 0).cell["reused"]
    (tree / "mpi.c").write_text("#include <absent.h>\n")
    head = commit()
    assert night(lab, 1).changes == [("regression", [f"host/tiny-topic-x-{head}/nocuda"])]


def test_two_tracks_that_find_one_snapshot_build_it_each_its_own_way(lab, publisher):
    name = publisher.snapshot(in_configure('case "$*" in *--strict*) exit 1;; esac'))
    folder = f"snapshots: '{publisher.url}/nightly/main'"
    tracks = f"main: {{{folder}}}, strict: {{{folder}, configure: --strict}}"
    lab.matrix(f"mpi: {{tiny: {{recipe: ./tinympi.yaml, nightly: {{{tracks}}}}}}}")
    assert night(lab, 1).changes == [("regression", [f"host/tiny-{name}+strict/nocuda"])]
    project = Project(lab.root / "matrix.yaml")
    cell = cell_in_track(project, project.latest("*+strict/*"))
    assert (cell.id, cell.package.configure) == (f"host/tiny-{name}+strict/nocuda", ("--strict",))


def test_a_damaged_ledger_is_named_and_a_newer_one_is_refused(lab):
    lab.tinympi("1.0", CONFLICT)
    lab.tiny_matrix("1.0")
    night(lab, 1)
    [sheet] = lab.results.glob("nights/*.json")
    sheet.write_text("{")
    assert sheet.name in night(lab, 1).json["warnings"][0]
    sheet.write_text('{"format": 99}')
    assert "newer format" in night(lab, 2).err


@pytest.mark.parametrize(
    ("track", "message"),
    [
        ("[main]", "no 'snapshots' address"),
        ("[releases]", "no 'releases' address"),
        ("{main: {snapshots: ./folder}}", "http or https"),
        ("{main: {git: ./a, releases: 'http://127.0.0.1:1/'}}", "only one of"),
    ],
)
def test_a_bad_track_is_refused_with_its_line(lab, track, message):
    lab.matrix(f"mpi:\n  tiny:\n    recipe: ./tinympi.yaml\n    nightly: {track}\n")
    error = night(lab, 2).err
    assert "matrix.yaml:4" in error and message in error
