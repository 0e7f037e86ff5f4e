"""The HTML page, in a real Chromium."""

import itertools
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from kit import lacking
from reports import samples

from ci_mpi.reports.formats import render
from ci_mpi.reports.model import Report

try:
    from playwright.sync_api import Browser, Page, sync_playwright
except ImportError:
    lacking("playwright")

Opener = Callable[[Report], Page]


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        lacking("Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def opened(browser: Browser, tmp_path: Path) -> Iterator[Opener]:
    """Opens a report, which must load nothing else and raise no error."""
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True), []
    output = tmp_path / "site" / "report.html"
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on(
        "request", lambda request: None if request.url == output.as_uri() else trouble.append(request.url)
    )

    def open_report(report: Report) -> Page:
        output.parent.mkdir(exist_ok=True)
        output.write_text(render(report, "html", output=output), encoding="utf-8")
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
    assert (page.get_attribute("a.log", "href") or "").startswith("../")
    log = Path(unquote(urlsplit(page.locator("a.log").evaluate("link => link.href")).path))
    assert samples.CONFLICT.text in log.read_text()

    page.click("a.tile:has-text('regression')")
    assert "configure 1m35s, make 6m52s" in page.inner_text(".cell[open]")
    widths = page.locator(".cell[open] .times i").evaluate_all("bars => bars.map(bar => bar.offsetWidth)")
    assert widths[1] / widths[0] == pytest.approx(412 / 95, rel=0.1)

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
