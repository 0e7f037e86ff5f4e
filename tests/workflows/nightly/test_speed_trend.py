"""Speed from night to night. The numbers are the snapshots' own, so that only the machinery is under test."""

import shutil

from kit import CONFLICT


def test_a_slower_snapshot_is_told_once_and_the_site_plots_the_trend(lab, publisher):
    publisher.follow(more="speed: {}\nchecks: {mine: {run: cat $SRC/numbers}}")
    with (lab.root / "nightly.yaml").open("a") as recipe:
        recipe.write("launcher: ''\n")

    def night(seconds, status):
        publisher.snapshot(("numbers", None, f"SPEED: <b>solve at 8 B: {seconds} s\n"))
        return lab("nightly", "--json", status=status).kinds

    assert night(2, 0) == []
    shutil.rmtree(next(lab.cache.glob("scratch*/installs")))  # as on a fresh CI machine
    assert night(3, 1) == ["slower"]
    assert night(3.1, 0) == []
    publisher.snapshot(CONFLICT)
    lab("nightly", status=1)
    assert night(3.2, 0) == ["fixed"]
    assert night(3.1, 0) == []
    index, report = ((lab.results / "site" / name).read_text() for name in ("index.html", "report.html"))
    assert [f": {value} s</title>" in index for value in (2, 3, 3.1)] == [True] * 3
    drawn = index.partition('<g class="candidate">')[2].partition("</g>")[0]
    assert (drawn.count("<circle"), drawn.count("<line x1")) == (3, 1)  # none crosses the failed night
    assert "candidate, 8 B: 3.1 s" in report
    assert "&lt;b&gt;solve" in report and "<b>solve" not in index + report
