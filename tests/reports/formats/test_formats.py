import email
import io
import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from reports import samples

from ci_mpi.comparison.outcome import Change, Kind
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.errors import UsageError
from ci_mpi.reports.formats import FORMATS, render
from ci_mpi.reports.model import Report
from ci_mpi.reports.terminal.report import show

EVERY = ("terminal", *FORMATS)
FOR_PEOPLE = [name for name in EVERY if name != "json"]


def written(report: Report, format: str) -> str:
    if format != "terminal":
        return render(report, format)
    show(report, file := io.StringIO())
    return file.getvalue()


def outcomes(report: Report) -> dict[tuple[str, str], str]:
    root = ElementTree.fromstring(render(report, "junit"))
    for suite in (root, *root):
        for total, tag in {
            "tests": "testcase",
            "failures": "failure",
            "errors": "error",
            "skipped": "skipped",
        }.items():
            assert int(suite.attrib[total]) == len(list(suite.iter(tag)))
    return {
        (case.attrib["classname"].split("/")[0], case.attrib["name"]): case[0].tag if len(case) else "pass"
        for case in root.iter("testcase")
    }


@pytest.mark.parametrize("comparison", [False, True])
@pytest.mark.parametrize("format", EVERY)
def test_no_format_can_command_a_terminal_or_a_runner(tmp_path: Path, format: str, comparison: bool) -> None:
    text = written(samples.hostile(tmp_path, comparison), format)
    assert "forged" in text.encode().decode()
    assert "##[" not in text
    assert not [line for line in text.splitlines() if line.lstrip().startswith("::")]
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", text)


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_every_qualification_is_shown(tmp_path: Path, format: str) -> None:
    text = written(samples.run(tmp_path), format)
    cuda = ("CUDA built in, not run on a GPU", "CUDA ran on a GPU")
    for phrase in (
        *cuda,
        "flaky",
        "reported upstream",
        "1,200 objects reused",
        "no 32-bit CUDA",
        "left no result",
    ):
        assert phrase in text


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_two_machines_host_cells_are_told_apart(tmp_path: Path, format: str) -> None:
    cells = [samples.cell(tmp_path, "host", runtime="host", machine=name) for name in ("alpha", "beta")]
    both, alone = written(Report("Run", tuple(cells)), format), written(Report("Run", (cells[0],)), format)
    assert "nocuda on alpha" in both and "nocuda on beta" in both
    assert "nocuda on alpha" not in alone


@pytest.mark.parametrize("format", EVERY)
def test_a_report_may_have_no_cells(format: str) -> None:
    assert "Nothing yet" in written(Report("Nothing yet", ()), format)


def test_an_unknown_format_gets_the_nearest() -> None:
    with pytest.raises(UsageError, match="Did you mean 'html'"):
        render(Report("Run", ()), "htm")


def test_json_keeps_the_contract(tmp_path: Path) -> None:
    document = json.loads(render(samples.run(tmp_path), "json"))
    cells = document["cells"]
    assert "verdict" not in document
    assert len({tuple(cell) for cell in cells}) == 1
    assert [cells[0][key] for key in ("status", "phase", "reused", "failure")] == [
        "passed",
        "smoke",
        True,
        None,
    ]
    assert cells[3]["failure"]["class"] == "prototype-conflict"
    assert cells[3]["failure"].keys() >= {"line", "subject", "signature", "hint"}
    assert Path(cells[3]["log"]).is_file()
    assert list(cells[7]["failed_tests"]) == ["ring"]
    assert (cells[9]["status"], cells[9]["gap"]) == ("error", "its shard left no result")


def test_json_trims_and_alters_nothing(tmp_path: Path) -> None:
    document = json.loads(render(samples.release(tmp_path, lost=5000), "json"))
    assert document["verdict"] == "no-go"
    assert [(change["kind"], change["cells"], len(change["details"])) for change in document["changes"]] == [
        ("regression", ["i386/openmpi-2.0/nocuda"], 0),
        ("feature-lost", ["alpine/openmpi-2.0/nocuda"], 5000),
    ]
    assert [cell["side"] for cell in document["cells"][:2]] == ["baseline", "candidate"]
    hostile = json.loads(render(samples.hostile(tmp_path, comparison=True), "json"))
    assert hostile["reason"] == samples.HOSTILE.replace("\udc80", "?")


def test_junit_tells_failed_from_error_from_skipped(tmp_path: Path) -> None:
    found = outcomes(samples.run(tmp_path))
    expected = {
        "debian-13": "pass",
        "armhf": "failure",
        "netbsd": "skipped",
        "rocky-9": "error",
        "solaris": "error",
    }
    assert {platform: found[platform, "cell"] for platform in expected} == expected
    assert [found["alpine", test] for test in ("ring", "hello", "io")] == ["failure", "pass", "skipped"]


@pytest.mark.parametrize(
    ("kind", "outcome"),
    [("regression", "failure"), ("still-failing", "skipped"), ("environment-changed", "error")],
)
def test_junit_agrees_with_the_comparison(tmp_path: Path, kind: Kind, outcome: str) -> None:
    tests = [samples.result("ring", samples.WRONG)]
    old, new = (
        samples.cell(tmp_path, "a", version, samples.WRONG, tests=tests) for version in ("1.0", "2.0")
    )
    change = Change(kind, (samples.pair(old, new),), "ring fails", samples.WRONG, "ring")
    found = outcomes(samples.compared([(old, new)], [change]))
    assert (found["a", "cell"], found["a", "ring"], len(found)) == (outcome, outcome, 3)


def test_junit_fails_a_green_build_that_must_not_ship(tmp_path: Path) -> None:
    found = outcomes(samples.release(tmp_path))
    assert (found["alpine", "cell"], found["debian-13", "cell"]) == ("failure", "pass")


def test_junit_is_not_green_when_nothing_was_tested() -> None:
    assert list(outcomes(samples.compared([], [], verdict="incomplete")).values()) == ["error"]


def test_junit_is_well_formed_whatever_the_log(tmp_path: Path) -> None:
    root = ElementTree.fromstring(render(samples.hostile(tmp_path, comparison=False), "junit").encode())
    body = next(root.iter("failure")).text or ""
    assert "]]>" in body and "##[error]" in body


@pytest.mark.parametrize("comparison", [False, True])
def test_markdown_holds_foreign_text_only_as_code(tmp_path: Path, comparison: bool) -> None:
    tokens = MarkdownIt().enable("table").parse(render(samples.hostile(tmp_path, comparison), "markdown"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {token.type for token in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert not re.search(r"[@#<\[|`]|://|:smile:", " ".join(t.content for t in inline if t.type == "text"))
    assert not [
        token
        for token in tokens
        if token.tag == "h1" or (token.type == "html_block" and "forged" in token.content)
    ]
    assert any("```\n# forged" in token.content for token in tokens if token.type == "fence")


def test_a_pipe_stays_in_its_markdown_table_cell(tmp_path: Path) -> None:
    report = Report("Run", (samples.cell(tmp_path, status="skipped", skip="a|b | c"),))
    page = MarkdownIt().enable("table").render(render(report, "markdown"))
    assert "<td><code>a|b |</code> c</td>" in page


@pytest.mark.parametrize(("format", "limit"), [("markdown", 65_536), ("text", 150_000)])
def test_a_flood_is_trimmed_to_what_the_medium_takes(tmp_path: Path, format: str, limit: int) -> None:
    text = render(samples.flood(tmp_path), format)
    assert len(text.encode()) < limit
    assert "NO-GO" in text and "... and " in text


def test_the_mail_stands_alone(tmp_path: Path) -> None:
    mail = email.message_from_string(render(samples.release(tmp_path), "text"))
    assert mail.items() == [
        ("Subject", "[no-go] openmpi 2.0: make fails on i386 (prototype-conflict); also feature-lost")
    ]
    body = " ".join(str(mail.get_payload()).split())
    for fact in (
        f"sha256: {samples.SHA256}",
        "last good: openmpi@1.0",
        "passes: debian-13/openmpi-2.0/nocuda",
        "/src/configure --prefix=/opt/mpi",
        "cc: gcc 14.2.0",
        samples.CONFLICT.text,
        "not covered: GPU execution",
    ):
        assert fact in body
    assert str(tmp_path) not in body


def test_a_failure_with_no_excerpt_shows_the_end_of_its_log(tmp_path: Path) -> None:
    failure = Failure(cause="unknown", signature="unknown")
    assert "last line" in render(Report("Run", (samples.cell(tmp_path, failure=failure),)), "text")


@pytest.mark.parametrize("name", ["../../../../../private", "link"])
def test_a_log_name_cannot_lead_out_of_its_record(tmp_path: Path, name: str) -> None:
    cell = samples.cell(tmp_path, failure=Failure(cause="unknown", signature="unknown", log=name))
    assert cell.directory
    (tmp_path / "private").write_text("not for the list")
    (cell.directory / "logs").mkdir()
    (cell.directory / "logs/link").symlink_to(tmp_path / "private")
    assert (cell.directory / "logs" / name).read_text() == "not for the list"
    assert "not for the list" not in render(Report("Run", (cell,)), "text")


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_a_failure_outside_the_comparison_is_still_told(tmp_path: Path, format: str) -> None:
    report = samples.compared([(samples.cell(tmp_path, version="1.0"), samples.cell(tmp_path))], [])
    stray = samples.cell(tmp_path, version="3.0", failure=samples.FULL_DISK)
    assert samples.FULL_DISK.hint in written(replace(report, statuses=(*report.statuses, stray)), format)


def test_the_manual_lists_every_json_key(tmp_path: Path) -> None:
    manual = (Path(__file__).parents[3] / "docs/reports.md").read_text()
    keys = {
        name: re.findall("`(.+?)`", row) for name, row in re.findall(r"^\| ([a-z ]+) \|(.*)", manual, re.M)
    }
    document = json.loads(render(samples.release(tmp_path), "json"))
    assert set(document) == {*keys["document"], *keys["with a comparison"]}
    for name in ("cell", "change", "note"):
        assert list(document[f"{name}s"][0]) == keys[name]
