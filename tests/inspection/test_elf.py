"""The ELF reader, on what the compiler makes."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ci_mpi.inspection import elf

SOURCE = """
#include <math.h>
int world;
static int own(void) { return 1; }
__attribute__((visibility("hidden"))) int hidden(void) { return own(); }
__attribute__((visibility("protected"))) int guarded(void) { return 2; }
double PMPI_Wtime(double x) { return cos(x); }
double MPI_Wtime(double) __attribute__((weak, alias("PMPI_Wtime")));
"""


@pytest.fixture(scope="module")
def library(link, tmp_path_factory):
    return link(tmp_path_factory.mktemp("elf") / "libmpi.so", SOURCE, "-Wl,-soname,libmpi.so.12", "-lm")


def test_soname_needs_and_visible_symbols(library):
    found = elf.read(library.read_bytes())
    assert found.soname == "libmpi.so.12" and "libm.so.6" in found.needs
    assert found.exports == ("MPI_Wtime", "PMPI_Wtime", "guarded", "world")


def test_stripping_changes_nothing(library, tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "stripped", library], check=True)
    assert elf.read((tmp_path / "stripped").read_bytes()) == elf.read(library.read_bytes())


def test_symbol_versions(link, tmp_path):
    (tmp_path / "map").write_text("MPI_1 { global: MPI_*; local: *; }; MPI_2 { global: world; } MPI_1;")
    found = elf.read(link(tmp_path / "a.so", SOURCE, f"-Wl,--version-script={tmp_path}/map").read_bytes())
    assert (found.soname, found.exports) == (None, ("MPI_Wtime@MPI_1", "world@MPI_2"))


def test_what_is_not_dynamic(link, tmp_path):
    assert elf.read(link(tmp_path / "a.o", SOURCE, "-c").read_bytes()) is None
    assert elf.read(b"INPUT(libmpi.so.12)\n") is None


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.integers(-2000, 1500), st.integers(0, 255)), max_size=12),
    st.none() | st.integers(0, 16000),
)
def test_a_damaged_file_raises_nothing(library, changes, length):
    """The headers and tables are at the two ends of the file."""
    data = bytearray(library.read_bytes())
    for position, byte in changes:
        data[position] = byte
    found = elf.read(bytes(data[:length]))
    assert found is None or list(found.exports) == sorted(set(found.exports))
