import functools
import os
import shutil
import signal
import subprocess

import pytest
from kit import IMAGE, PROJECTS, Lab, lacking, need

from ci_mpi.errors import MachineryError
from ci_mpi.runtimes.docker import engine, images

# Started in the background, pytest would pass on to every child that Ctrl-C is to be ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _nothing_left_out((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _nothing_left_out((yield))


def _nothing_left_out(report):
    """In CI a skip or an xfail is a failure, wherever it comes from."""
    if os.environ.get("CI_MPI_TEST_EVERYTHING") and (report.skipped or hasattr(report, "wasxfail")):
        reason = vars(report).pop("wasxfail", report.longrepr)
        report.outcome, report.longrepr = "failed", f"no test may skip or xfail in CI: {reason}"
    return report


@pytest.fixture(scope="session")
def libtool_project(tmp_path_factory):
    @functools.cache
    def generate():
        need("autoreconf", "automake", "libtoolize")
        tree = shutil.copytree(PROJECTS / "libtool", tmp_path_factory.mktemp("libtool") / "project")
        subprocess.run(["autoreconf", "-fi"], cwd=tree, check=True, capture_output=True)
        shutil.rmtree(tree / "autom4te.cache")
        return tree

    return generate


@pytest.fixture
def lab(tmp_path, libtool_project):
    return Lab(tmp_path, libtool_project)


@pytest.fixture
def docker():
    """A client of a real engine that has the base image."""
    try:
        api = engine.connect()
    except MachineryError:
        lacking("a Docker engine")
    with api:
        if not images.inspect(api, IMAGE):
            lacking(f"the image {IMAGE} (pull it, or see containers/debian-base.sh)")
        yield api
