"""The connection to Docker or Podman."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from ci_mpi.errors import MachineryError
from ci_mpi.secrecy import without_credentials

ADVICE = "Start Docker or Podman's socket, or point DOCKER_HOST at one."


def address() -> str | None:
    """DOCKER_HOST, or the first of the usual sockets that exists."""
    runtime = os.environ.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}")
    usual = (
        "/var/run/docker.sock",
        f"{runtime}/docker.sock",
        os.path.expanduser("~/.docker/run/docker.sock"),
        f"{runtime}/podman/podman.sock",
        "/run/podman/podman.sock",
    )
    sockets = (f"unix://{path}" for path in usual if os.access(path, os.W_OK))
    return os.environ.get("DOCKER_HOST") or next(sockets, None)


@contextmanager
def blamed() -> Iterator[None]:
    """Whatever goes wrong in talking to the engine is the machinery's fault."""
    import docker.errors
    import urllib3.exceptions

    try:
        yield
    except (docker.errors.DockerException, OSError, urllib3.exceptions.HTTPError) as error:
        detail = getattr(error, "explanation", None) or error
        cause = "disk-full" if "no space left" in str(detail).lower() else "engine-failure"
        raise MachineryError(cause, without_credentials(f"the container engine failed: {detail}")) from error


def connect(timeout: int = 120) -> Any:
    """A low-level client, for one thread."""
    if not (host := address()):
        raise MachineryError("engine-failure", f"found no container engine that this user may use. {ADVICE}")
    import docker.utils

    try:
        settings = docker.utils.kwargs_from_env({**os.environ, "DOCKER_HOST": host})
        return docker.APIClient(timeout=timeout, **settings)
    except docker.errors.DockerException as error:
        message = f"no container engine answers at {without_credentials(host)}. {ADVICE}"
        raise MachineryError("engine-failure", message) from error


@contextmanager
def client(timeout: int = 120) -> Iterator[Any]:
    with blamed(), closing(connect(timeout)) as api:
        yield api
