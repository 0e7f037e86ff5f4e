import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from reports import samples

from ci_mpi.reports import escaping
from ci_mpi.reports.model import Report
from ci_mpi.reports.terminal.progress import progress
from ci_mpi.reports.terminal.report import SCREEN, show, show_table


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


@pytest.fixture(autouse=True)
def colour_terminal(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("LINES", "40")


def shown(report: Report, file: io.StringIO | None = None) -> str:
    show(report, file := file or io.StringIO())
    return file.getvalue()


def test_one_cause_is_told_once_with_where_to_look_and_what_to_type(tmp_path: Path) -> None:
    report = samples.run(tmp_path)
    text = shown(report)
    assert text.count("failed: prototype-conflict: opal_atomic_add") == 1
    told = text[text.index("failed: prototype-conflict") : text.index("flaky: ")]
    assert "i386/openmpi-2.0/nocuda, armhf/openmpi-2.0/nocuda" in told
    assert "atomic.h:40" in told and samples.CONFLICT.hint in told
    assert f"{report.statuses[3].directory}/make.log:3\n" in told
    for verb in ("shell", "repro", "remedy"):
        assert f"ci-mpi {verb} i386/openmpi-2.0/nocuda --results 'my results'\n" in told
    assert f"{report.statuses[7].directory}/logs/ring.log:1\n" in text
    assert "ci-mpi doctor --results" in text and "ci-mpi shell rocky-9" not in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [([0], "PASSED"), ([0, 5], "PASSED"), ([5], "KNOWN"), ([8], "SKIPPED"), ([0, 7], "FAILED")]
    + [(cells, "INCOMPLETE") for cells in ([0, 6], [0, 9], [])],
)
def test_the_last_line_is_never_a_false_green(tmp_path: Path, cells: list[int], verdict: str) -> None:
    every = samples.run(tmp_path).statuses
    assert shown(Report("Run", tuple(every[n] for n in cells))).splitlines()[-1].startswith(f"{verdict}: ")


@pytest.mark.parametrize("kind", [io.StringIO, Terminal])
def test_thousands_of_details_fit_one_screen(tmp_path: Path, kind: type[io.StringIO]) -> None:
    report = replace(samples.release(tmp_path, lost=5000), options=("--results", "r"))
    lines = escaping.block(shown(report, kind())).splitlines()
    assert len(lines) <= SCREEN
    assert any(line.startswith("  ... and 4,99") for line in lines)
    command = "ci-mpi report --compare openmpi@1.0 openmpi@2.0 --format html --output report.html --results r"
    assert f"in full: {command}" in lines
    assert lines[-1].startswith("NO-GO")


def test_many_changes_fit_one_screen_and_the_rest_are_counted(tmp_path: Path) -> None:
    lines = shown(samples.flood(tmp_path)).splitlines()
    assert len(lines) <= SCREEN
    untold = next(int(line.split()[2]) for line in lines if line.endswith("more: regression"))
    assert untold + sum(line.startswith("regression: ") for line in lines) == 70


@pytest.mark.parametrize("cells", [2, 150])
def test_a_terminal_gets_colour_unless_told_otherwise(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, cells: int
) -> None:
    report = Report("Run", tuple(samples.cell(tmp_path, f"p{number}") for number in range(cells)))
    assert shown(report, Terminal()).count("\x1b[32mpassed") == cells
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[32m" not in shown(report, Terminal())


@pytest.mark.parametrize("comparison", [False, True])
def test_log_text_is_not_markup_or_escapes(tmp_path: Path, comparison: bool) -> None:
    text = shown(samples.hostile(tmp_path, comparison), Terminal())
    assert "[/bold] [link=http://localhost/]x[/link] :smile:" in text
    assert not any(escape in text for escape in ("\x1b]", "\x07", "\x9b", "\r", "\x00", "\x1b[31mred"))


def test_an_ascii_pipe_takes_any_text(tmp_path: Path) -> None:
    file = io.TextIOWrapper(raw := io.BytesIO(), encoding="ascii")
    show(samples.flood(tmp_path, 1), file)
    assert b"NO-GO: ?`|<" in raw.getvalue()


@pytest.mark.parametrize("kind", [io.StringIO, Terminal])
def test_a_long_listing_is_aligned_and_whole(kind: type[io.StringIO]) -> None:
    rows = [("x" * (number % 200 + 1), None, f"{{{number}}}") for number in range(10_000)]
    show_table(("cell", "skip", "number"), rows, file := kind())
    lines = escaping.block(file.getvalue()).splitlines()
    assert [line.split() for line in lines[1:]] == [[name, number] for name, _, number in rows]
    assert {line.index("{") for line in lines[1:]} == {lines[0].index("number")}


def test_a_pipe_gets_a_line_for_each_event_but_none_for_reuse(tmp_path: Path) -> None:
    passed, failed = (
        samples.cell(tmp_path).record,
        samples.cell(tmp_path, "i386", failure=samples.CONFLICT).record,
    )
    assert passed and failed
    with progress(file := io.StringIO()) as observer:
        observer.planned([passed.id, failed.id])
        observer.finished(passed, reused=True)
        for done in range(100):
            observer.activity("openmpi.tar", done, 9_000_000)
        observer.activity_ended("openmpi.tar")
        observer.phase(failed.id, "make")
        observer.finished(failed, reused=False)
    assert file.getvalue().splitlines() == [
        "preparing openmpi.tar (9.0 MB)",
        f"{failed.id}: make",
        f"[2/2] {failed.id}: failed in make (8m27s): prototype-conflict: opal_atomic_add",
    ]


def test_the_live_display_shows_what_runs_and_gives_the_cursor_back(tmp_path: Path) -> None:
    record = samples.cell(tmp_path).record
    assert record
    file = Terminal()
    with pytest.raises(KeyboardInterrupt), progress(file) as observer, ThreadPoolExecutor(4) as threads:
        observer.planned(list("abcdefgh"))
        list(threads.map(lambda name: observer.phase(name, "waiting"), "abcdefg"))
        observer.phase("a", "[/configure]")
        observer.activity("openmpi.tar", 3_000_000, 9_000_000)
        observer.finished(record, reused=False)
        raise KeyboardInterrupt
    text = escaping.block(file.getvalue())
    for part in (
        "[/configure]",
        "3.0 MB of 9.0 MB",
        "1 of 8 done, 1 running, 6 waiting",
        f"{record.id}: passed",
    ):
        assert part in text
    assert file.getvalue().rindex("\x1b[?25h") > file.getvalue().rindex("\x1b[?25l")


def test_a_pipe_costs_no_heavy_import() -> None:
    program = """
import json, sys
from ci_mpi.reports.formats import github_actions
from ci_mpi.reports import formats
from ci_mpi.reports import model
from ci_mpi.reports.terminal import progress
from ci_mpi.reports.terminal.report import show
with progress.progress(sys.stderr) as observer:
    observer.phase("a", "make")
show(report := model.Report("Run", ()), sys.stderr)
formats.render(report, "json")
print(json.dumps(list(sys.modules)))
"""
    modules = json.loads(
        subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    )
    assert not {"rich", "jinja2"} & set(modules)
