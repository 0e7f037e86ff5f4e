"""Reports of what the comparison itself finds."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from reports import samples

from ci_mpi.comparison.findings import Judge
from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.status import CellStatus
from ci_mpi.comparison.verdict import compare
from ci_mpi.matrix.spec import Known
from ci_mpi.reports.findings import ReportedFinding
from ci_mpi.reports.formats import render
from ci_mpi.reports.model import Report
from ci_mpi.results.store import Store


def report_of(old: CellStatus, new: CellStatus, root: Path, *known: Known) -> Report:
    comparison = compare("openmpi@2.0", [samples.pair(old, new)], Judge(Store(root), Expectations(known)))
    return Report("Release", (old, new), comparison)


def finding_of(old: CellStatus, new: CellStatus, root: Path) -> ReportedFinding:
    (found,) = report_of(old, new, root).findings
    return found


def test_the_baselines_error_points_at_the_baselines_log(tmp_path: Path) -> None:
    old = samples.cell(tmp_path, version="1.0", failure=samples.FULL_DISK)
    finding = finding_of(old, samples.cell(tmp_path), tmp_path)
    assert finding.log and finding.log.parent == old.directory
    assert finding.commands == ["ci-mpi doctor"]


def test_a_failure_with_a_skipped_baseline_points_at_its_own_log(tmp_path: Path) -> None:
    old = samples.cell(tmp_path, version="1.0", status="skipped")
    new = samples.cell(tmp_path, failure=samples.CONFLICT)
    log = finding_of(old, new, tmp_path).log
    assert log and log.parent == new.directory


@pytest.mark.parametrize("lacking", [0, 1])
def test_a_missing_side_ends_with_the_command_that_builds_it(tmp_path: Path, lacking: int) -> None:
    sides = [samples.cell(tmp_path, version=version) for version in ("1.0", "2.0")]
    sides[lacking] = CellStatus(sides[lacking].axes, None)
    commands = finding_of(sides[0], sides[1], tmp_path).commands
    assert commands == ["ci-mpi release openmpi@2.0 --against openmpi@1.0"]


def test_junit_skips_a_known_test_beside_one_that_regressed(tmp_path: Path) -> None:
    tests = [samples.result("ring", samples.WRONG), samples.result("io", samples.CONFLICT)]
    new = samples.cell(tmp_path, failure=samples.WRONG, tests=tests)
    known = Known(cell=("*",), cause=samples.WRONG.cause, reason="reported upstream")
    text = render(report_of(samples.cell(tmp_path, version="1.0"), new, tmp_path, known), "junit")
    found = {case.get("name"): case[0].tag for case in ElementTree.fromstring(text).iter("testcase")}
    assert found == {"verdict": "failure", "cell": "failure", "ring": "skipped", "io": "failure"}
