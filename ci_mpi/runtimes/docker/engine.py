"""The connection to Docker or Podman."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

lazy import docker.errors
lazy import docker.types
lazy import docker.utils
lazy import urllib3.exceptions

from ci_mpi.errors import MachineryError
from ci_mpi.matrix import versions
from ci_mpi.secrecy import without_credentials

CDI_GPUS = "nvidia.com/gpu=all"
ADVICE = "Start Docker or Podman's socket, or point DOCKER_HOST at one."


def address() -> str | None:
    """DOCKER_HOST, the current Docker context, or the first of the usual sockets that exists."""
    runtime = os.environ.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}")
    usual = (
        "/var/run/docker.sock",
        f"{runtime}/docker.sock",
        os.path.expanduser("~/.docker/run/docker.sock"),
        f"{runtime}/podman/podman.sock",
        "/run/podman/podman.sock",
    )
    sockets = (f"unix://{path}" for path in usual if os.access(path, os.W_OK))
    return os.environ.get("DOCKER_HOST") or _context() or next(sockets, None)


def _context() -> str | None:
    """Docker Desktop, Colima and rootless Docker are found through the context that they make current."""
    home = Path(os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker"))
    name = os.environ.get("DOCKER_CONTEXT")
    with suppress(OSError, ValueError, AttributeError):
        name = name or json.loads((home / "config.json").read_bytes()).get("currentContext")
    if not name or name == "default":
        return None
    advice = "Choose another with DOCKER_CONTEXT, or set DOCKER_HOST."
    try:
        entry = home / "contexts/meta" / hashlib.sha256(name.encode()).hexdigest() / "meta.json"
        host = str(json.loads(entry.read_bytes())["Endpoints"]["docker"]["Host"])
    except OSError, ValueError, LookupError, TypeError:
        raise MachineryError("engine-failure", f"{home} has no Docker context '{name}'. {advice}") from None
    if not host.startswith("unix://"):
        problem = f"the Docker context '{name}' is at {without_credentials(host)}, and can't mount our files"
        raise MachineryError("engine-failure", f"{problem}. {advice}")
    return host


def corrected(info: Mapping[str, Any]) -> dict[str, Any]:
    """Podman 4.3 says in its own way that it is rootless, and then claims limits that it ignores."""
    if not info.get("Rootless"):
        return dict(info)
    security = {"SecurityOptions": [*(info.get("SecurityOptions") or ()), "name=rootless"]}
    ignored = ("MemoryLimit", "SwapLimit", "PidsLimit") if info.get("CgroupVersion") == "1" else ()
    return {**info, **security, **dict.fromkeys(ignored, False)}


def gpus(version: Mapping[str, Any]) -> Any:
    """The request for all GPUs.

    Podman silently ignores Docker's form of it, and before 5.4 its own form too.
    """
    if not any("Podman" in part.get("Name", "") for part in version.get("Components") or ()):
        return docker.types.DeviceRequest(count=-1, capabilities=[["gpu"]])
    if not versions.at_least(version["Version"], "5.4"):
        problem = f"Podman {version['Version']} can't be asked for a GPU. Use Podman 5.4 or later, or Docker."
        raise MachineryError("engine-failure", problem)
    return docker.types.DeviceRequest(driver="cdi", device_ids=[CDI_GPUS])


@contextmanager
def blamed() -> Iterator[None]:
    """Whatever goes wrong in talking to the engine is the machinery's fault."""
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
