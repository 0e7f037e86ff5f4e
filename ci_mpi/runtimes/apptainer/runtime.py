"""Containers on Apptainer, for clusters with no Docker and no root: one for each script."""

import os
import re
import shlex
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from threading import Event

from ci_mpi import disk
from ci_mpi.errors import Interrupted, MachineryError
from ci_mpi.runtimes.apptainer import images
from ci_mpi.runtimes.base import CONTAINER_ROOT, Mount, Runtime, Session, Stream, Workspace, container_path
from ci_mpi.runtimes.host import HostSession
from ci_mpi.secrecy import without_credentials

WORK = f"{CONTAINER_ROOT}/work"
# A site's configuration may bind more, such as every user's home.
_CONTAINED = ("--containall", "--no-eval", "--no-privs", "--no-mount", "hostfs,cwd,home,bind-paths")
_NO_NETWORK = ("--net", "--network", "none", "--hostname", "localhost")
_HOSTS = "127.0.0.1 localhost\n::1 localhost\n"  # MPI needs the host's name to resolve
_ENTERED = "ci-mpi: in the container"
_SECONDS_TO_START = 600


class _NoFuse(Exception):
    """Apptainer can't mount a SIF here. It fails, or unpacks the whole image for every script."""


class Apptainer(Runtime):
    pinned = True
    image = Path()
    options: tuple[str, ...] = ()

    def check(self) -> None:
        images.program()
        images.local_image(self.platform)

    def notes(self) -> list[str]:
        image = images.local_image(self.platform)
        if not image:
            return [without_credentials(f"{self.platform.image} is pulled once, and kept in the cache")]
        with suppress(_NoFuse):
            if self._options_for(image) == _CONTAINED:
                return ["this machine allows no network namespace, so builds can reach the network"]
            return []
        return [f"this user can't mount {image} with FUSE, so it is unpacked once into the cache"]

    def ready(self) -> str:
        self.check()
        store = images.ImageStore(self.cache, self.stop, self.offline)
        self.image, identity = store.get(self.platform)
        self.image = store.unpacked_already(identity) or self.image
        try:
            options = self._options_for(self.image)
        except _NoFuse:
            self.image = store.unpack(self.image, identity)
            options = self._options_for(self.image)
        self.options = options + (("--nv",) if self.platform.gpu else ())
        return identity

    def _options_for(self, image: Path) -> tuple[str, ...]:
        """The strictest isolation options that work on this machine."""
        for options in (_CONTAINED + _NO_NETWORK, _CONTAINED):
            words = ["exec", *options, "--pwd", "/", str(image), "/bin/sh", "-c", ":"]
            status, said = images.call(words, self.stop)
            if image.is_file() and ("temporary sandbox" in said or (status and "/dev/fuse" in said)):
                raise _NoFuse
            if status == 0:
                return options
            if not re.search(r"(?i)network|namespace|\buts\b|hostname", said):
                break
        raise MachineryError("engine-failure", f"Apptainer cannot run {image}: {said[-1500:]}")

    def open(self, workspace: Workspace) -> Session:
        return ApptainerSession(self, workspace, self.stop)

    def standalone(self, mounts: Mapping[str, tuple[str, Mount]]) -> str:
        binds = ['--bind "$DIR/hosts":/etc/hosts:ro', f'--bind "$DIR/work":{WORK} --env WORK={WORK}']
        for variable, (name, mount) in mounts.items():
            inside = shlex.quote(container_path(name, mount))
            mode = "rw" if mount.writable else "ro"
            binds.append(f'--bind "${variable}":{inside}:{mode} --env {variable}={inside}')
        origin = images.local_image(self.platform) or images.address(self.platform)
        return (
            f'if [ -z "${{IMAGE-}}" ]; then\n  IMAGE={shlex.quote(str(self.image))}\n'
            f'  [ -e "$IMAGE" ] || IMAGE={shlex.quote(without_credentials(str(origin)))}\nfi\n'
            f'mkdir "$DIR/private"\nprintf %s {shlex.quote(_HOSTS)} >"$DIR/hosts"\n'
            f'apptainer --silent exec {shlex.join(self.options)} --workdir "$DIR/private" --pwd {WORK} \\\n'
            + "".join(f"  {bind} \\\n" for bind in binds)
            + f'  "$IMAGE" {" ".join(self.personality)} /bin/sh {WORK}/build.sh\n'
        )


class ApptainerSession(HostSession):
    """A container's processes are this machine's, and all end with its first one."""

    def __init__(self, runtime: Apptainer, workspace: Workspace, stop: Event) -> None:
        super().__init__(workspace, stop)
        self.runtime, self.work = runtime, WORK
        # Holds the container's /tmp. Beside the workspace, since a build could plant links in that.
        self._private = Path(tempfile.mkdtemp(prefix="apptainer-", dir=workspace.local.parent))
        (self._private / "hosts").write_text(_HOSTS)

    def path(self, mount: str) -> str:
        return container_path(mount, self.workspace.mounts[mount])

    def command(self, script: str) -> Sequence[str]:
        runtime = self.runtime
        targets = {self.path(name): mount for name, mount in self.workspace.mounts.items()}
        targets |= {WORK: Mount(self.workspace.local, writable=True)}
        targets |= {"/etc/hosts": Mount(self._private / "hosts")}
        words = [images.program(), "--silent", "--nocolor", "exec", *runtime.options]
        words += ["--workdir", str(self._private), "--pwd", WORK]
        words += [f"--mount={_bind(target, mount)}" for target, mount in targets.items()]
        return [*words, str(runtime.image), *runtime.personality, "/bin/sh", "-c", script]

    def environment(self) -> dict[str, str]:
        """The apptainer command's environment. Variables such as APPTAINER_BIND would undo the isolation."""
        env = {name: os.environ[name] for name in ("PATH", "HOME", "LD_LIBRARY_PATH") if name in os.environ}
        if self.runtime.platform.gpu and "CUDA_VISIBLE_DEVICES" in os.environ:
            env["APPTAINERENV_CUDA_VISIBLE_DEVICES"] = os.environ["CUDA_VISIBLE_DEVICES"]
        return env | {"APPTAINER_TMPDIR": str(self._private)}

    def stream(self, script: str) -> Stream:
        # Apptainer's failures and the script's have the same exit statuses, so the script announces itself.
        said, word = b"", f"{_ENTERED}\n".encode()
        deadline = time.monotonic() + _SECONDS_TO_START
        with closing(super().stream(f"echo '{_ENTERED}'\n{script}")) as stream:
            while word not in said:  # Nothing is yielded yet, so a slow start isn't taken for a hung build.
                if self.stop.is_set():
                    raise Interrupted
                if (chunk := next(stream, None)) is None or time.monotonic() > deadline:
                    problem = said.decode(errors="replace").strip()[-1500:]
                    cause = "disk-full" if "no space left" in problem else "engine-failure"
                    raise MachineryError(cause, f"Apptainer did not start the container: {problem}")
                said += chunk
            yield said.partition(word)[2]
            return (yield from stream)

    def close(self) -> None:
        super().close()
        disk.remove(self._private)


def _bind(target: str, mount: Mount) -> str:
    """A row of CSV. Unlike --bind, it takes paths with commas and colons."""
    fields = ["type=bind", f"src={mount.local}", f"dst={target}", *([] if mount.writable else ["ro"])]
    return ",".join('"' + field.replace('"', '""') + '"' for field in fields)
