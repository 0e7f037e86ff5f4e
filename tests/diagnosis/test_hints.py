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


BOX = "-" * 74 + "\n"
NO_INIT = "Fatal error in MPI_Init: Other MPI error, error stack:\nMPID_Init(3)....: "
NO_SEND = "Fatal error in MPI_Send: Other MPI error, error stack:\nsend(3)....: "
CRASH = "*** Process received signal ***\nSignal: Segmentation fault (11)\n[ 0] "


@pytest.mark.parametrize(
    ("log", "has"),
    [
        (NO_INIT + "gethostbyname failed, n1", "/etc/hosts"),
        (NO_INIT + "OFI endpoint open failed", "FI_PROVIDER"),
        (NO_INIT + "ucx function returned with failed status", "UCX_TLS"),
        (NO_INIT + "PMI2_Init failed: 14", "srun --mpi=list"),
        (NO_INIT + "shm_open failed", "--shm-size"),
        (NO_SEND + "Cannot read from remote process", "SYS_PTRACE"),
        ("Fatal error in MPI_Send: Invalid communicator, error stack:", "another MPI's mpi.h"),
        ("Fatal error in MPI_Send: Invalid rank, error stack:", "wrong argument"),
        (CRASH + "/lib/libuct.so.0(+0x1)", "crash is in UCX"),
        (CRASH + "/lib/libhcoll.so.1(+0x1)", "^hcoll"),
        (CRASH + "./ring(main+0x1)", "backtrace"),
        ("mpirun --mca btl_tcp_if_include lo ./ring\nMPID_Init(3)....: no channel", "transport asked for"),
        ("mpirun has detected an attempt to run as root.", "--allow-run-as-root"),
        ("There are not enough slots available in the system", "--oversubscribe"),
        ("A request was made to bind a process", "--bind-to none"),
        ("sh: 1: prted: not found\nPRTE was unable to reliably start a daemon", "--prefix"),
        ("Host key verification failed.\nORTE was unable to reliably start a daemon", "known_hosts"),
        ("ORTE has lost communication with a daemon", "firewall"),
        ("  mpi_init:startup:internal-failure\nBut I couldn't open the help file:", "OPAL_PREFIX"),
        ("ring: error while loading shared libraries: libmpi.so.12: no", "Install that MPI"),
        ("ring: error while loading shared libraries: libcuda.so.1: no", "driver"),
        ("ring: libstdc++.so.6: version `GLIBCXX_9' not found (required by ring)", "is older"),
        ("sh: 1: mpicc: not found" + STOP, "libopenmpi-dev"),
        ("/bin/mpicc: line 9: x86_64-conda-linux-gnu-cc: command not found" + STOP, "c-compiler"),
        ("/bin/mpicc: line 9: icc: command not found" + STOP, "MPICH_CC"),
        ("CMake Error at a:1 (message):\n  Could NOT find MPI (missing: MPI_C_FOUND)", "CC=mpicc"),
        ("configure: error: No Fortran compiler found", "gfortran"),
        ('configure: error: C++ preprocessor "cpp" fails sanity check', "gcc-c++"),
        ("configure: error: cannot run C compiled programs.", "LD_LIBRARY_PATH"),
        ("configure: error: this needs the hwloc library", "libhwloc-dev"),
        ("checking for numa.h... no\nconfigure: error: see above", "libnuma-dev"),
        ("a.c:1:1: error: 'PMIX_RING' undeclared", "another version of the library"),
        ("a.c:1:1: error: too many arguments to function 'f'; expected 0, have 1", "-std=gnu17"),
        ("a.o: undefined reference to `mpi_send_'", "mpifort"),
        ("a.o: undefined reference to `mpi_type_struct_'", "--enable-mpi1-compatibility"),
        ("a.o: undefined reference to `MPI::Comm::Comm()'", "OMPI_SKIP_MPICXX"),
        ("Fatal Error: Cannot open module file 'mpi.mod' for reading at (1)", "mpifort"),
    ],
)
def test_by_the_words_around_it(classify, log, has):
    assert has in classify(log).hint


@pytest.mark.parametrize(
    ("directory", "file", "advice"),
    [
        ("/s/opal/mca/btl/uct", "a.c", "--enable-mca-no-build=btl-uct."),
        ("/s", "../ompi/mca/op/avx/a.c", "--enable-mca-no-build=op-avx."),
        ("/s/oshmem/mca/spml/ucx", "a.c", "--disable-oshmem."),
        ("/s", "prov/efa/src/a.c", "--disable-efa."),
        ("/s/opal/mca/btl/base", "a.c", "doesn't have it."),  # no build can do without this
    ],
)
def test_an_optional_part_can_be_left_out(classify, directory, file, advice):
    log = f"{file}:1:1: error: 'n' undeclared\nmake[2]: *** [a.lo] Error 1\n"
    hint = classify(log + f"make[2]: Leaving directory '{directory}'\n").hint
    assert hint.startswith("No included header declares n.") and hint.endswith(advice)


def test_a_users_hints_come_first(classify, tmp_path):
    rules = tmp_path / "site.yaml"
    rules.write_text("""
        hints:
          - {for: missing-tool, subject: yacc, near: login node, hint: Load the module for $subject.}
          - {for: missing-tool, adds: true, hint: Ask the help desk.}
    """)
    log = "sh: 1: yacc: not found" + STOP
    assert (
        classify("on a login node\n" + log, rules=[rules]).hint
        == "Load the module for yacc. Ask the help desk."
    )
    assert classify(log, rules=[rules]).hint.endswith("Install it. Ask the help desk.")
