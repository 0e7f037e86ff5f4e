"""Apptainer."""

from ci_mpi.runtimes.apptainer.runtime import Apptainer

__all__ = ["Apptainer"]
