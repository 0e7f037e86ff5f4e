"""With a real toolkit from conda-forge, and no GPU."""

import shutil
import subprocess
from threading import Event

import pytest
from kit import IMAGE, PROJECTS, in_make, lacking, need

from ci_mpi.errors import MachineryError
from ci_mpi.inputs.cache import Cache
from ci_mpi.inputs.conda import Conda

EXAMPLES = PROJECTS.parent.parent / "examples"
USES_CUDA = [
    ("mpi.c", None, "#include <cuda_runtime_api.h>\nint count(int *n) { return cudaGetDeviceCount(n); }\n"),
    ("Makefile.in", "$(LIBS)", "-I$(CUDA_HOME)/include -L$(CUDA_HOME)/lib64 -lcudart"),
]
NO_GPU = "{host: {gpu: false}}"


@pytest.fixture(scope="session")
def toolkit(tmp_path_factory):
    need("gcc", "g++")
    gcc = int(subprocess.check_output(["gcc", "-dumpversion"], text=True).partition(".")[0])
    # Beside every worker's own directory, so that they share one download.
    cache = Cache(tmp_path_factory.getbasetemp().parent / "conda-cache")
    try:
        return Conda(cache, Event()).cuda("12.4" if gcc <= 13 else "13.0", None).path
    except MachineryError:
        lacking("CUDA from conda-forge")


def test_cuda_that_was_asked_for_and_silently_dropped_fails(lab, toolkit):
    lab.tinympi("2", *USES_CUDA)
    lab.tiny_matrix("1", "2", platforms=NO_GPU, more=f"cuda: [{{site: {toolkit}}}]")
    dropped, built = lab("run", "--json", status=1).json["cells"]
    assert (dropped["failure"]["class"], dropped["cuda_level"]) == ("cuda-not-built", "requested")
    assert (built["id"], built["status"], built["cuda_level"]) == (
        "host/tiny-2/cuda-site",
        "passed",
        "built-in",
    )


def test_the_toolkit_is_read_only_in_a_container(lab, toolkit, docker):
    lab.tinympi("1", *USES_CUDA, in_make('[ "$CUDA_HOME" = /ci-mpi/cuda ] && ! touch "$CUDA_HOME/planted"'))
    lab.tiny_matrix("1", platforms=f"{{box: {{image: '{IMAGE}'}}}}", more=f"cuda: [{toolkit}]")
    assert lab("run", "--json", status=0).cell["cuda_level"] == "built-in"


def test_a_gcc_too_new_for_a_needed_nvcc_is_skipped_unless_forced(lab):
    need("gcc")
    lab.write("old/include/cuda.h", "#define CUDA_VERSION 9000\n")
    lab.write("old/include/crt/host_config.h", "#if __GNUC__ > 6\n#error unsupported\n#endif\n")
    lab.write("tinympi.yaml", (lab.root / "tinympi.yaml").read_text() + "needs_nvcc: true\n")
    lab.tiny_matrix("1", platforms=NO_GPU, more="cuda: [{name: old, path: ./old}]")
    assert "gcc up to 6" in lab("run", "--json", status=0).cell["skip"]
    assert lab("run", "--json", "--force", status=1).cell["phase"] == "verify"


def test_the_libtool_example_builds_and_without_its_rule_has_a_hole(lab, toolkit):
    need("autoreconf", "libtoolize")
    for name in ("whole", "holed"):
        shutil.copytree(EXAMPLES / "cuda-libtool", lab.root / name)
    rules = lab.root / "holed/Makefile.am"
    rules.write_text(rules.read_text().partition(".cu.lo:")[0])
    lab.matrix(f"""
        mpi: {{twice: {{recipe: autotools, autogen: true, versions: {{1: ./whole, 2: ./holed}}}}}}
        cuda: [{toolkit}]
    """)
    whole, holed = lab("run", "--json", status=1).json["cells"]
    assert whole["status"] == "passed"
    assert (holed["failure"]["class"], holed["failure"]["subject"]) == ("unresolved-symbol", "twice_on_gpu")
    assert "examples/cuda-libtool" in holed["failure"]["hint"]


def test_broken_quoting_under_cmake_is_named(lab, toolkit):
    need("cmake")
    shutil.copytree(EXAMPLES / "cmake-cuda", lab.root / "app")
    project = """
        cmake_minimum_required(VERSION 3.18)
        set(CMAKE_CUDA_ARCHITECTURES 80)
        project(app LANGUAGES CUDA)
        set(CMAKE_CUDA_FLAGS "-DGREETING=hello world")
        add_library(kernel kernel.cu)
    """
    lab.write("app/CMakeLists.txt", project)
    lab.matrix(f"mpi: {{app: {{recipe: cmake, versions: {{1: ./app}}}}}}\ncuda: [{toolkit}]")
    failure = lab("run", "--json", status=1).cell["failure"]
    assert failure["class"] == "nvcc-arguments" and "single input file" in failure["text"]
