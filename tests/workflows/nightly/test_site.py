"""What the published site shows, and what it must not."""

from kit import in_make

from ci_mpi.reports.site.anonymizer import Anonymizer
from ci_mpi.workflows.project import Project


def test_flaky_cells_build_times_and_text_from_logs(lab):
    once = f"#!/bin/sh\nmkdir {lab.root}/once 2>/dev/null && exit 9\n"
    lab.tinympi("1.0", ("mpiexec", "#!/bin/sh\n", once))
    lab.tinympi("2.0", in_make("echo 'x.c:1:1: fatal error: <script>.h: No such file or directory'; false"))
    lab.tiny_matrix("1.0", "2.0")
    lab("nightly", "--site", "public", status=1)
    page = (lab.root / "public/index.html").read_text()
    flaky = page.partition('id="flaky"')[2].partition("</table>")[0]
    assert "host/tiny-1.0/nocuda" in flaky and "tiny-2.0" not in flaky
    assert "Build times of host/tiny-1.0/nocuda" in page and "Build times of host/tiny-2.0" not in page
    assert "&lt;script&gt;" in page and "<script" not in page


def test_directories_get_names_also_those_of_another_machine(lab, monkeypatch):
    monkeypatch.setenv("CI_MPI_CACHE", str(lab.cache))
    monkeypatch.setenv("HOME", "/src")
    anonymizer = Anonymizer(Project(lab.tiny_matrix("1.0")), lab.root / "site")
    log = (
        f"cc -I{lab.cache}/x\n/src/a /usr/src/a /srcs /far/away/scratch-0a1b2c/slots/1/work {lab.root}/p.diff"
    )
    assert anonymizer.apply(log.encode()) == (
        b"cc -I$CACHE/x\n$HOME/a /usr/src/a /srcs $SCRATCH/slots/1/work $MATRIX/p.diff"
    )
