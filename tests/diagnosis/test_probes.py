"""Reading config.log and CMake's log, as the real tools write them."""

import os
import subprocess

import pytest
from kit import need

# yaksa's check in small: a compile whose failure configure reports only as "not functional".
NESTED = """AC_INIT(inner, 1)
AC_PROG_CC
AC_CHECK_HEADER(absent.h, , , [ ])
AC_MSG_CHECKING([whether nvcc works])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#error -- unsupported GNU version! gcc versions later than 13
]])], ,
  [AC_MSG_RESULT(no); AC_MSG_ERROR([CUDA was requested but it is not functional])])
"""


def output(command, folder):
    return subprocess.run(
        command, shell=True, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ).stdout


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    need("autoconf")
    build = tmp_path_factory.mktemp("build")
    inner = build / "modules/yaksa"
    inner.mkdir(parents=True)
    (inner / "configure.ac").write_text(NESTED)
    (build / "config.log").write_text("\nconfigure:9: error: YAKSA configure failed\n")
    return build, output(
        "autoreconf -i && ./configure", inner
    ) + b"configure: error: YAKSA configure failed\n"


def test_the_cause_is_in_a_nested_config_log(classify, nested):
    build, log = nested
    assert classify(log).cause == "cuda-not-found"
    failure = classify(log, build_dir=build)
    assert (failure.cause, failure.log) == ("cuda-host-compiler", "modules/yaksa/config.log")
    assert "unsupported GNU" in (build / failure.log).read_text().split("\n")[failure.line - 1]
    assert failure.further[0].cause == "cuda-not-found"


def test_a_config_log_given_directly(classify, nested):
    assert classify((nested[0] / "modules/yaksa/config.log").read_bytes()).cause == "cuda-host-compiler"


def test_links_and_fifos_are_left_alone(classify, nested, tmp_path):
    build, log = nested
    (tmp_path / "modules").symlink_to(build / "modules")
    (tmp_path / "config.log").symlink_to(build / "modules/yaksa/config.log")
    (tmp_path / "fifo").mkdir()
    os.mkfifo(tmp_path / "fifo/config.log")
    assert classify(log, build_dir=tmp_path).log is None


def test_the_cause_is_in_cmakes_log(classify, tmp_path):
    need("cmake")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(p C)\ninclude(CheckCSourceCompiles)\n"
        'set(CMAKE_REQUIRED_FLAGS -qring)\ncheck_c_source_compiles("int main(){}" RING_WORKS)\n'
        'message(FATAL_ERROR "RING is unusable")\n'
    )
    failure = classify(output("cmake -B b .", tmp_path), build_dir=tmp_path / "b")
    assert (failure.cause, failure.subject) == ("unsupported-flag", "-qring")
    assert failure.log.startswith("CMakeFiles/")
