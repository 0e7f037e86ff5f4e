"""The HTML pages, in a real Chromium.

CI_MPI_TEST_BROWSERS=firefox tries Firefox. That works with playwright 1.58; 1.66 sends a command that Firefox lacks.
"""

import dataclasses
import itertools
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from kit import CONFLICT, lacking
from msgspec.structs import replace
from reports import samples

from ci_mpi.cli.output import write
from ci_mpi.comparison.outcome import Change
from ci_mpi.reports.cells import ReportedCell
from ci_mpi.reports.formats import html
from ci_mpi.reports.formats.text import render as mail
from ci_mpi.reports.log_pages import LogPages
from ci_mpi.reports.model import Report
from ci_mpi.reports.site import history
from ci_mpi.results.store import Store
from ci_mpi.workflows.nightly.ledger import Entry, Night

try:
    from playwright.sync_api import Browser, Page, sync_playwright
except ImportError:
    lacking("playwright")

Opener = Callable[[Report], Page]
PHONE = {"width": 390, "height": 800}
IN_VIEW = """part => {
    const box = part.getBoundingClientRect();
    return part.contains(document.elementFromPoint(box.right - 3, box.top + box.height / 2));
}"""


@pytest.fixture(scope="module", params=os.environ.get("CI_MPI_TEST_BROWSERS", "chromium").split())
def browser(request) -> Iterator[Browser]:
    if not (path := shutil.which(request.param) or shutil.which(f"{request.param}-browser")):
        lacking(f"{request.param} on PATH")
    with sync_playwright() as playwright:
        if request.param == "firefox":  # this channel drives an unpatched Firefox
            # Playwright loses track of a page that Firefox restores from memory.
            prefs = {"network.dns.disabled": True, "browser.sessionhistory.max_total_viewers": 0}
            yield playwright.firefox.launch(
                executable_path=path, channel="moz-firefox", firefox_user_prefs=prefs
            )
        else:
            yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def opened(browser: Browser, tmp_path: Path) -> Iterator[Opener]:
    """Opens a report, which must load nothing else and raise no error."""
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True), []
    output = tmp_path / "site" / "report.html"
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on(
        "request",
        lambda request: (
            None if request.url.startswith(output.parent.as_uri()) else trouble.append(request.url)
        ),
    )

    def open_report(report: Report) -> Page:
        output.parent.mkdir(exist_ok=True)
        write(report, output)
        page.goto(output.as_uri())
        return page

    yield open_report
    page.close()
    assert trouble == []


def test_six_cells_read_from_the_verdict_to_the_log(opened: Opener, tmp_path: Path) -> None:
    page = opened(samples.release(tmp_path / "odd #name? 100%"))
    assert page.inner_text("body").startswith("NO-GO")
    assert page.locator("a.tile").count() == 6
    assert [text.split()[1] for text in page.locator("a.tile.bad").all_inner_texts()] == [
        "feature-lost",
        "regression",
    ]
    assert page.inner_text(".finding mark") == samples.CONFLICT.text
    causes = page.locator("#causes li")
    assert "prototype-conflict: opal_atomic_add" in causes.first.inner_text() and causes.count() == 2
    assert causes.last.evaluate(IN_VIEW)

    page.click("a.tile:has-text('regression')")
    assert "configure 1m35s, make 6m52s" in page.inner_text(".cell[open]")
    widths = page.locator(".cell[open] .times i").evaluate_all("bars => bars.map(bar => bar.offsetWidth)")
    assert widths[1] / widths[0] == pytest.approx(412 / 95, rel=0.1)

    if page.context.browser.browser_type.name != "chromium":  # no other can be switched to dark from here
        return
    colours = """() => ["backgroundColor", "color"]
        .map(name => parseInt(getComputedStyle(document.body)[name].slice("rgb(".length)))"""
    paper, ink = page.evaluate(colours)
    page.emulate_media(color_scheme="dark")
    dark_paper, dark_ink = page.evaluate(colours)
    assert max(ink, dark_paper) < 50 and min(paper, dark_ink) > 200


def test_five_hundred_cells_fit_the_page_and_can_be_filtered(opened: Opener, tmp_path: Path) -> None:
    faults = {("p3", "13.0"): samples.CONFLICT, ("p4", "none"): samples.FULL_DISK}
    axes = itertools.product(range(10), range(10), ("none", "12.4", "12.6", "12.9", "13.0"))
    cells = (
        samples.cell(tmp_path, f"p{p}", f"5.{v}", faults.get((f"p{p}", cuda)), cuda=cuda)
        for p, v, cuda in axes
    )
    page = opened(Report("Latest results", tuple(cells)))

    def left() -> list[int]:
        parts = (".cell:not([hidden])", "a.tile:not(.dimmed)", ".finding:not([hidden])")
        return [page.locator(part).count() for part in parts]

    assert left() == [500, 500, 2]
    assert page.locator("#grid").evaluate("grid => grid.scrollWidth <= grid.clientWidth")
    page.click("button[value=failed]")
    assert left() == [10, 10, 1]
    page.select_option("select[name=version]", "5.7")
    assert left() == [1, 1, 1]
    page.click("button[value=failed]")
    assert left() == [50, 50, 2]
    page.fill("input", "Disk-Full p4")
    assert left() == [1, 1, 1]
    assert page.inner_text(".cell:visible").startswith("p4/openmpi-5.7/nocuda")


@pytest.mark.parametrize("comparison", [False, True])
def test_log_text_stays_text(opened: Opener, tmp_path: Path, comparison: bool) -> None:
    page = opened(samples.hostile(tmp_path, comparison))
    assert "<script>window.forged=1</script>" in page.inner_text(".finding pre")
    assert "::error::forged" in page.inner_text(".finding pre")
    assert page.evaluate("[window.forged, document.scripts.length, document.images.length]") == [None, 1, 0]
    page.locator("a[href$='#marked']").first.dispatch_event("click")
    page.wait_for_selector("#marked")
    assert "<script>window.forged=1</script>" in page.inner_text("ol")
    assert page.evaluate("[window.forged, document.scripts.length, document.images.length]") == [None, 0, 0]


def test_the_first_screen_and_the_mails_subject_name_every_kind_of_cause(opened, tmp_path):
    report = samples.release(tmp_path)
    broken, lost = report.comparison.changes
    changes = (*(dataclasses.replace(broken, test=f"test-{n}") for n in range(8)), lost)
    report = dataclasses.replace(report, comparison=dataclasses.replace(report.comparison, changes=changes))
    page = opened(report)
    page.fill("input", "test-3")
    assert page.locator(".finding:visible").count() == 1  # though its cell has seven more
    assert page.locator("#causes .badge").all_inner_texts()[:2] == ["regression", "feature-lost"]
    assert "; also feature-lost" in mail(report).partition("\n")[0]


def test_a_row_has_its_own_excerpt_and_commands(opened, tmp_path):
    text = "/tmp/scratch-0a1b2c/slots/0123abcd-0/work/src/ring.c:1:1: error: the ring is open"
    own = replace(samples.CONFLICT, text=text, excerpt=text, hint="Run `close` first.")
    cells = (samples.cell(tmp_path, "a", failure=samples.CONFLICT), samples.cell(tmp_path, "b", failure=own))
    page = opened(Report("Latest results", cells))
    page.click("a.tile[href='#b/openmpi-2.0/nocuda']")
    assert page.inner_text(".cell[open] mark") == "$SRC/ring.c:1:1: error: the ring is open"
    assert page.inner_text(".cell[open] .hint") == "Run close first."
    assert "ci-mpi repro b/openmpi-2.0/nocuda" in page.inner_text(".cell[open] .commands")
    page.select_option("select[name=platform]", "b")
    assert "repro b/" in page.inner_text(".finding .commands")

    sides = [(samples.cell(tmp_path, version="1.0", failure=own), samples.cell(tmp_path, failure=own))]
    page = opened(
        samples.compared(sides, [Change("still-failing", (samples.pair(*sides[0]),), "fails", own)])
    )
    assert "ci-mpi shell debian-13/openmpi-2.0/nocuda" in page.text_content(".finding .commands")
    page.click("a.tile.candidate")
    assert "ci-mpi shell debian-13/openmpi-2.0/nocuda" in page.inner_text(".cell[open] .commands")


def test_a_row_leads_to_its_changes_and_puts_known_bugs_last(opened, tmp_path):
    page = opened(samples.release(tmp_path))
    page.click("a.tile:has-text('feature-lost')")
    page.click(".cell[open] a:has-text('lost 3 components')")
    assert "btl:2" in page.inner_text(".finding:target")

    bug = replace(samples.WRONG, subject="old", signature="old")
    tests = [samples.result(f"old {n}", bug, known="a race") for n in range(5)]
    cell = samples.cell(tmp_path, phase="smoke", tests=[*tests, samples.result("new", samples.CONFLICT)])
    page = opened(Report("Latest results", (cell,)))
    page.click("a.tile")
    assert page.locator(".cell p .badge").all_inner_texts() == ["failed", *["known"] * 5]
    assert page.locator(".cell mark").all_inner_texts() == [samples.CONFLICT.text]


def test_thousands_of_failed_tests_are_all_found_on_a_small_page(opened, tmp_path):
    tests = [samples.result(f"program_{n}_", samples.WRONG) for n in range(3000)]
    cells = (samples.cell(tmp_path, f"p{n}", phase="smoke", tests=tests[: 1000 * n]) for n in (1, 2, 3))
    page = opened(Report("Latest results", tuple(cells)))
    assert page.locator("*").count() < 1000
    page.fill("input", "program_2999_")
    assert page.inner_text(".cell:visible").startswith("p3/")


def test_search_finds_what_notes_say_and_filters_hide_them(opened, tmp_path):
    page = opened(samples.release(tmp_path))
    page.fill("input", "answers differ")
    assert page.inner_text(".cell:visible").startswith("debian-13/")
    page.fill("input", "nowhere")
    assert page.is_visible("#nothing") and page.locator(".finding:visible").count() == 0


def test_the_address_holds_the_filters_and_a_log_opens_at_its_line(opened, tmp_path):
    report = samples.release(tmp_path)
    broken = report.statuses[1]
    lines = ["a\rb"] * 300_000 + [samples.CONFLICT.text] + ["after"] * 50_000
    (broken.directory / "make.log").write_text("\n".join(lines))
    failure = replace(samples.CONFLICT, line=300_001)
    changes = (dataclasses.replace(report.comparison.changes[0], failure=failure),)
    page = opened(
        dataclasses.replace(report, comparison=dataclasses.replace(report.comparison, changes=changes))
    )

    def shown():
        return page.locator(".cell:not([hidden])").evaluate_all("rows => rows.map(row => row.id)")

    page.fill("input", "atomic.h:40")
    page.click("button[value=regression]")
    assert shown() == ["i386/openmpi-2.0/nocuda"]
    assert page.url.endswith("?q=atomic.h%3A40&kind=regression")
    page.click("a.log")
    assert page.inner_text("#marked") == samples.CONFLICT.text and page.locator("#marked").evaluate(IN_VIEW)
    number = "item => item.parentNode.start + [...item.parentNode.children].indexOf(item)"
    assert page.locator("#marked").evaluate(number) == 300_001
    page.go_back()
    assert page.input_value("input") == "atomic.h:40" and shown() == ["i386/openmpi-2.0/nocuda"]

    assert not page.is_visible("#nothing")
    page.fill("input", "nowhere")
    page.click("#nothing button")
    assert len(shown()) == 6 and "?" not in page.url.rstrip("?")


def test_nothing_hides_behind_the_bar_or_beside_a_phones_screen(opened, tmp_path):
    page = opened(samples.release(tmp_path))
    page.set_viewport_size({"width": 800, "height": 300})
    page.locator(".cell > summary").last.focus()
    for _ in range(5):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").evaluate(IN_VIEW)
    page.set_viewport_size(PHONE)
    page.locator("#grid").scroll_into_view_if_needed()
    assert all(tile.evaluate(IN_VIEW) for tile in page.locator("a.tile.candidate").all())
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def branch_cell(root, platform, branch, version, failure=None):
    cell = samples.cell(root, platform, version, failure)
    axes = replace(cell.axes, branch=branch)
    return dataclasses.replace(cell, axes=axes, record=replace(cell.record, axes=axes))


def test_a_branchs_baseline_stands_beside_its_own_candidate(opened, tmp_path):
    sides = [
        [branch_cell(tmp_path, "a", branch, f"{branch}-{n}") for n in (1, 2)] for branch in ("main", "v5")
    ]
    page = opened(samples.compared(sides, []))
    headings = [text.split()[1] for text in page.locator("th[scope=colgroup]").all_inner_texts()]
    assert headings == ["main-1", "main-2", "v5-1", "v5-2"]


def nightly_site(root, site):
    """30 nights. Tonight one cell is newly broken, one still is, and one that was has no result."""
    broken = {"new": (9, 30), "old": range(25, 31), "untested": range(25, 31)}
    nights, cells = [], {}
    for day in range(1, 31):
        entries = []
        for name, days in broken.items():
            cell = branch_cell(root, name, "main", f"main-{day}", samples.CONFLICT if day in days else None)
            kinds = () if day not in days else ("still-failing" if day - 1 in days else "regression",)
            cells[name, day] = cells[cell.axes] = cell
            entry = replace(Entry.of(cell.record, "main"), kinds=kinds)
            gap = Entry(axes=cell.axes, track="main", kinds=("not-tested",))
            entries.append(gap if (name, day) == ("untested", 30) else entry)
        nights.append(Night(run=f"202701{day:02}T020000", shard="1/1", entries=tuple(entries), verdict="go"))
    sides = [(cells[name, 29], cells[name, 30]) for name in broken]
    change = Change("regression", (samples.pair(*sides[0]),), "make fails", samples.CONFLICT)
    report, pages = samples.compared(sides, [change]), LogPages(site / "logs")
    (site / "report.html").write_text(html.render(report, site / "report.html", pages, "index.html"))
    index = history.render(
        report, nights, (), lambda entry: ReportedCell(cells[entry.axes]), site, Store(root), pages
    )
    (site / "index.html").write_text(index)


def test_the_nightly_index_tells_failures_apart_and_leads_to_them(opened, tmp_path):
    page = opened(Report("Latest results", ()))
    nightly_site(tmp_path, tmp_path / "site")
    page.set_viewport_size(PHONE)
    page.reload()
    page.click("text=All nights")
    assert page.inner_text("#news") == "1 newly failing or worse, 1 not judged, 1 still failing"
    assert page.locator("#failing .badge").all_inner_texts() == [
        "newly failing or worse",
        "not judged",
        "still failing",
    ]
    plot = page.locator("svg[aria-label*='new/openmpi-main']")
    assert (plot.locator("circle").count(), plot.locator("line").count()) == (28, 26)
    page.locator("#nights").evaluate("table => scrollTo(0, table.offsetTop)")
    tiles = page.locator("#nights tr:nth-child(2) .tile").all()
    seen = [day for day, tile in enumerate(tiles, 1) if tile.evaluate(IN_VIEW)]
    assert seen == list(range(seen[0], 31))  # none shows to the left of the names

    page.click("#changes a")
    assert "make fails" in page.inner_text(".finding:target")
    page.go_back()
    page.click("#failing a:has-text('old/')")
    assert page.inner_text(".cell[open]").startswith("old/openmpi-main-30/nocuda")


@pytest.fixture
def served(lab):
    """The address of the nightly site, on a plain static server."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=lab.results / "site")) as server:
        threading.Thread(target=partial(server.serve_forever, 0.02), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_real_site_on_a_static_server_leads_from_the_news_to_the_log(browser, lab, served):
    lab.tinympi("1", CONFLICT), lab.tinympi("2", CONFLICT)
    lab.tiny_matrix("2", "3")
    lab("nightly", status=1)
    with browser.new_page() as page:
        page.goto(served)
        page.click("#changes a")
        page.wait_for_selector(".finding:target")
        cause = page.url
        page.click("text=All nights")
        page.wait_for_selector("#changes")

        lab.tiny_matrix("1", "2", "3")
        (lab.root / "tiny-3.tar.gz").unlink()
        lab("nightly", status=1)
        page.reload()
        counts = "1 newly failing or worse, 1 not judged, 1 still failing"
        assert page.inner_text("#news") == counts and counts in page.inner_text("header")
        assert "there is no file" in page.inner_text("#failing tr:has-text('not judged')")
        page.click("#failing tr:has-text('still failing') a:text-is('log')")
        assert "$SRC/mpi.c" in page.inner_text("#marked") and page.locator("#marked").evaluate(IN_VIEW)

        page.goto(cause)  # last night's link
        assert "prototype-conflict" in page.inner_text(".finding:target")
        page.goto(served)
        page.locator("#nights tr:has-text('tiny-2') a.tile").first.click()
        command = page.inner_text(".cell[open] .commands").splitlines()[1].split()
        assert command[:2] == ["ci-mpi", "repro"] and lab(*command[1:], status=0).out.startswith("#!/bin/sh")
        page.click("text=All nights")
        assert page.inner_text("#news") == counts
