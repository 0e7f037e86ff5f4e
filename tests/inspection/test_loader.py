"""What the real loader says of real libraries, through the script that a cell runs."""

import os
import subprocess
from importlib.resources import files

import pytest
from kit import need

from ci_mpi.inspection.loader import Loaded

SCRIPT = files("ci_mpi.recipes") / "programs/libraries.sh"
CALLER = "int wanted(void); int call(void) { return wanted(); }"
PROVIDER = "int wanted(void) { return 0; }"


@pytest.fixture
def prefix(tmp_path):
    return tmp_path / "prefix"


def loaded(prefix):
    need("ldd", "nm")
    env = {"PATH": os.environ["PATH"], "TMPDIR": str(prefix.parent)}
    return Loaded(subprocess.run(["sh", SCRIPT, prefix], env=env, capture_output=True, text=True).stdout)


def unresolved(prefix, exported=(), own=(), prebuilt=False):
    found = loaded(prefix).unresolved(str(prefix), lambda: set(exported), set(own), prebuilt)
    return [(each.cause, each.subject) for each in found]


def dependency(link, path):
    return link(path, PROVIDER, f"-Wl,-soname,{path.name}")


def test_an_undefined_symbol_unless_the_install_has_it(link, prefix):
    link(prefix / "lib/libmpi.so", CALLER)
    assert unresolved(prefix) == [("unresolved-symbol", "wanted")]
    assert unresolved(prefix, exported=["wanted"]) == []


def test_a_plugin_may_use_what_its_host_has_loaded(link, prefix, tmp_path):
    ucx = dependency(link, tmp_path / "ucx/libucp.so.0")
    link(prefix / "lib/libmpi.so", CALLER, ucx, f"-Wl,-rpath,{ucx.parent}")
    link(prefix / "lib/mca_pml.so", CALLER)
    assert unresolved(prefix) == []


def test_a_library_that_the_loader_cannot_find(link, prefix, tmp_path):
    link(prefix / "lib/mca_pml.so", CALLER, dependency(link, tmp_path / "ucx/libucp.so.0"))
    assert unresolved(prefix)[0] == ("shared-library-load", "libucp.so.0")
    assert unresolved(prefix, own=["libucp.so"]) == []
    assert unresolved(prefix, prebuilt=True) == []


def test_the_gpu_driver_is_the_machines(link, prefix, tmp_path):
    driver = link(tmp_path / "stubs/libcuda.so.99", "void cuInit(void) {}", "-Wl,-soname,libcuda.so.99")
    link(prefix / "lib/libmpi.so", "void cuInit(void); void call(void) { cuInit(); }", driver)
    assert unresolved(prefix) == []


def test_a_dependency_must_come_from_its_own_prefix(link, prefix, tmp_path):
    ucx = dependency(link, tmp_path / "ucx-1.18/libucp.so.0")
    link(prefix / "lib/libmpi.so", CALLER, ucx, f"-Wl,-rpath,{ucx.parent}")
    found = loaded(prefix)

    def strays(library, directory, required=()):
        return [each.text for each in found.strays({"ucx": (library, f"{tmp_path}/{directory}")}, required)]

    assert found.copies("libucp") == {str(ucx)}
    assert strays("libucp", "ucx-1.18", ["ucx"]) == strays("libuct", "ucx-1.18") == []
    assert strays("libucp", "ucx-1.1") == [f"{ucx} is loaded, not the ucx in {tmp_path}/ucx-1.1"]
    assert "nothing that was installed loads libuct" in strays("libuct", "ucx-1.18", ["ucx"])[0]
