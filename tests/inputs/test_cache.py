"""A cache that can't be used says what to set."""

import errno
import fcntl

import pytest

from ci_mpi import disk
from ci_mpi.errors import MachineryError


@pytest.mark.parametrize("variable", ["CI_MPI_CACHE", "CI_MPI_SCRATCH"])
def test_a_place_that_cannot_be_written(lab, variable):
    lab.tiny_matrix("1")
    lab.env[variable] = str(lab.write("file", "") / "below")  # which even root can't make
    done = lab("run")
    assert done.status in (2, 3) and f"Set {variable}" in done.err


def test_a_file_system_without_flock(tmp_path, monkeypatch):
    def as_lustre_does(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", as_lustre_does)
    with pytest.raises(MachineryError, match=r"has no flock.*Set CI_MPI_CACHE"):
        disk.try_lock(tmp_path / "lock")
