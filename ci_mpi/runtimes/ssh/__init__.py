"""A machine that is reached over ssh."""

from ci_mpi.runtimes.ssh.runtime import Ssh

__all__ = ["Ssh"]
