"""A hint fits the subject, the phase and the platform."""

import pytest

from ci_mpi.diagnosis.hints import Situation

STOP = "\nmake: *** [all] Error 1\n"


@pytest.mark.parametrize(
    ("line", "has", "lacks"),
    [
        ("ld: cannot find -ludev", "`libudev-dev` (apt) or `systemd-devel` (dnf)", "cuda"),
        ("ld: cannot find -lhwloc", "libhwloc-dev", "cuda"),
        ("ld: cannot find -lcuda", "lib64/stubs", "apt"),
        ("ld: cannot find -lours", "-L", "cuda"),
        ("/bin/sh: 1: yacc: not found", "bison", "timestamps"),
        ("/bin/sh: 1: aclocal-1.15: not found", "timestamps", "apt"),
        ("a.c:1:9: fatal error: infiniband/verbs.h: No such file or directory", "libibverbs-dev", "tarball"),
        ("a.c:1:9: fatal error: ours/hwloc.h: No such file or directory", "tarball", "libhwloc"),
        ("No package 'libnl-3.0' found", "libnl-3-dev", "tarball"),
        ("ld: attempted static link of dynamic object `libx.so'", "Drop -static", "mcmodel"),
        ("a.c:(.text+0x7): relocation truncated to fit: R_X86_64_PC32 against `b'", "mcmodel", "-static"),
        ("make: *** No rule to make target '-lm', needed by 'a'.  Stop.", "LDADD", "tarball"),
        ("gcc: error: -lm: No such file or directory", "taken for a file", "tarball"),
        ("autoreconf: error: automake failed with exit status: 1", "", "autoreconf"),
    ],
)
def test_by_subject(classify, line, has, lacks):
    hint = classify(line + STOP).hint
    assert has in hint and lacks not in hint


def test_by_platform(classify):
    def hint(**where):
        return classify("ld: cannot find -lnuma" + STOP, where=Situation(**where)).hint

    assert "`packages: [numactl-devel]` to the platform el9" in hint(
        system="rockylinux:9", docker_platform="el9"
    )
    assert "`apt install libnuma-dev`" in hint(system="debian")


def test_by_phase_and_cell(classify):
    def hint(line, phase):
        return classify(line + STOP, where=Situation("mpich", phase, "mpich 4.2.1")).hint

    stale = "configure: error: cannot find install-sh, install.sh, or shtool"
    assert "autogen" in hint(stale, "configure") and hint(stale, "autogen") == ""
    libm = "a.c:(.text+0x5): undefined reference to `cbrt'"
    assert 'add `env: {LIBS: "-lm"}` to mpich 4.2.1' in hint(libm, "make")
    assert "matrix" not in hint(libm, "smoke")
    own = "a.c:(.text+0x5): undefined reference to `MPI_Isend'"
    assert "being built" in hint(own, "make") and "mpicc" in hint(own, "osu-make")
