"""In CI no test may be left out."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import kit, pytest

def test_passes(): assert True
def test_lacks(): kit.need("no-such-program")

@pytest.mark.skip
def test_marked(): ...

@pytest.mark.xfail
def test_expected_to_fail(): assert False
"""


@pytest.mark.parametrize(
    ("everything", "status", "summary"),
    [("", 0, "1 passed, 3 skipped, 1 xfailed"), ("1", 1, "2 failed, 1 passed, 2 errors")],
)
def test_a_skip_fails_the_run_only_in_ci(tmp_path, everything, status, summary):
    for name in ("conftest.py", "kit.py"):
        shutil.copy(Path(__file__).with_name(name), tmp_path)
    (tmp_path / "test_some.py").write_text(TESTS)
    (tmp_path / "test_whole_file.py").write_text("import kit\nkit.lacking('a module')\n")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env=os.environ | {"CI_MPI_TEST_EVERYTHING": everything, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status and summary in done.stdout, done.stdout
