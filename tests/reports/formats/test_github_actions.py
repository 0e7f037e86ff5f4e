import io
from pathlib import Path

import pytest
from reports import samples

from ci_mpi.reports.formats.github_actions import SUMMARY_LIMIT, publish
from ci_mpi.reports.model import Report


@pytest.fixture
def summary(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(path := tmp_path / "summary.md"))
    return path


def published(report: Report) -> list[str]:
    publish(report, file := io.StringIO())
    return file.getvalue().splitlines()


def test_nothing_happens_elsewhere(summary: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("GITHUB_ACTIONS")
    assert published(samples.run(summary.parent)) == []
    assert not summary.exists()


def test_logs_are_folded_and_causes_annotated(summary: Path) -> None:
    lines = published(samples.release(summary.parent))
    assert lines[0].startswith("::group::i386/openmpi-2.0/nocuda")
    end = lines.index("::endgroup::")
    assert samples.CONFLICT.text in lines[:end]
    titles = [line.split("%3A")[0] for line in lines[end + 1 :]]
    assert titles == [f"::error title={kind}" for kind in ("no-go", "regression", "feature-lost")]
    assert "NO-GO" in summary.read_text()


def test_a_log_cannot_issue_commands(summary: Path) -> None:
    lines = published(samples.hostile(summary.parent, comparison=True))
    commands = [line.split("::")[1].split()[0] for line in lines if line.lstrip().startswith("::")]
    assert commands == ["group", "endgroup", "error", "error"]
    assert not any("##[" in line for line in lines)
    assert any("stop-commands" in line for line in lines[: lines.index("::endgroup::")])


def test_annotations_past_the_limit_are_counted(summary: Path) -> None:
    errors = [line for line in published(samples.flood(summary.parent, 30)) if line.startswith("::error ")]
    assert len(errors) == 10
    assert "22 more" in errors[-1]


@pytest.mark.parametrize("room", [100, 100_000])
def test_the_summary_stays_under_its_limit_with_what_was_there(summary: Path, room: int) -> None:
    summary.write_text(earlier := "x" * (SUMMARY_LIMIT - room))
    lines = published(samples.flood(summary.parent, 30))
    assert summary.stat().st_size < SUMMARY_LIMIT
    assert summary.read_text().startswith(earlier)
    assert ("NO-GO" in summary.read_text()) == (room > 100) != ("summary is full" in lines[-1])


def test_an_unwritable_summary_is_only_a_warning(summary: Path) -> None:
    summary.mkdir()
    assert "Cannot write the step summary" in published(samples.release(summary.parent))[-1]
