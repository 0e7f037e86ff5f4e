"""A platform's image: its base, provisioned. Named by its inputs, so it is rebuilt only when they change."""

import hashlib
import io
import json
import os
import tarfile
from collections import deque
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

lazy import docker.credentials
lazy import docker.errors

from ci_mpi import disk
from ci_mpi.errors import Interrupted, MachineryError
from ci_mpi.matrix.cell import Platform
from ci_mpi.runtimes.docker import engine
from ci_mpi.secrecy import masked, secrets_in, without_credentials

CONTAINERS = Path(__file__).parents[2] / "containers"
NO_REGISTRY = f"With no registry, {CONTAINERS / 'debian-base.sh'} makes Debian's images from a mirror."
_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


def engine_platform(platform: Platform) -> str | None:
    return platform.arch and f"linux/{'386' if platform.arch == 'i386' else platform.arch}"


def context(platform: Platform) -> dict[str, str]:
    """The files from which the image is built."""
    setup = "".join(f"RUN {json.dumps(['/bin/sh', '-ec', line])}\n" for line in platform.setup)
    return {
        "Dockerfile": (CONTAINERS / "Dockerfile").read_text() + setup,
        "provision.sh": (CONTAINERS / "provision.sh").read_text(),
    }


def inspect(api: Any, name: str | None) -> str | None:
    try:
        return str(api.inspect_image(name)["Id"])
    except docker.errors.NotFound:
        return None


def ensure(platform: Platform, cache: Path, stop: Event, *, offline: bool) -> tuple[str, str]:
    """Return the image's tag and digest."""
    with engine.client(timeout=1800) as api:
        base = inspect(api, platform.image) or _pull(api, platform, stop, offline)
        files = context(platform)
        inputs = json.dumps([base, files, platform.packages, platform.arch])
        name = hashlib.sha256(inputs.encode()).hexdigest()[:16]
        tag = f"ci-mpi/platform:{name}"
        with disk.lock(cache / "locks" / f"image-{name}", stop):
            if not inspect(api, tag):
                if offline:
                    raise MachineryError(
                        "image-failure", f"{platform.name} has no image yet. Run `ci-mpi fetch`."
                    )
                _build(api, platform, base, files, tag, stop)
        return tag, str(api.inspect_image(tag)["Id"])


def _pull(api: Any, platform: Platform, stop: Event, offline: bool) -> str:
    problem: str | None = "pulling is off"
    try:
        if not offline:
            problem = _follow(_pulling(api, platform), stop)
    except docker.errors.APIError as error:
        problem = error.explanation
    if problem or not (base := inspect(api, platform.image)):
        message = f"cannot get the base image {platform.image}: {problem}. {NO_REGISTRY}"
        raise MachineryError("image-failure", without_credentials(message))
    return base


def _pulling(api: Any, platform: Platform) -> Any:
    pull = partial(api.pull, platform.image, stream=True, decode=True, platform=engine_platform(platform))
    try:
        return pull()
    except docker.errors.APIError:
        raise
    except docker.errors.DockerException, docker.credentials.StoreError:
        return pull(auth_config={})  # A credential helper has failed, and a public image needs none.


def _build(api: Any, platform: Platform, base: str, files: dict[str, str], tag: str, stop: Event) -> None:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    packed.seek(0)
    proxies = {name: os.environ[name] for name in _PROXIES if name in os.environ}
    # The base is here already. The SDK would ask every credential helper, and fail with any of them.
    api._set_auth_headers = lambda headers: None
    events = api.build(
        fileobj=packed,
        custom_context=True,
        tag=tag,
        buildargs={"BASE": base, "PACKAGES": " ".join(platform.packages), **proxies},
        network_mode="host",  # so that package mirrors resolve as they do for the user
        forcerm=True,
        rm=True,
        decode=True,
        timeout=1800,
    )
    if problem := _follow(events, stop):
        problem = masked(problem.encode(), secrets_in(proxies, platform.setup)).decode()
        raise MachineryError("image-failure", f"cannot build the image of {platform.name}: {problem}")


def _follow(events: Iterable[dict[str, Any]], stop: Event) -> str | None:
    """The engine reports a failed build or pull as an item of the stream."""
    tail: deque[str] = deque(maxlen=15)
    for event in events:
        if stop.is_set():
            raise Interrupted
        if "error" in event:
            return "\n".join([event["error"].strip(), *tail])
        tail.extend(line for line in event.get("stream", "").splitlines() if line.strip())
    return None
