"""Docker and Podman."""

from ci_mpi.runtimes.docker.runtime import LABEL, Docker, remove_leftovers

__all__ = ["LABEL", "Docker", "remove_leftovers"]
