"""Containers on Docker or Podman: one for each cell, with no network and no privileges."""

import os
import select
import shlex
import shutil
import socket
import struct
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from threading import Event
from typing import Any

from ci_mpi.errors import MachineryError, UsageError
from ci_mpi.inputs.cache import Cache
from ci_mpi.runtimes.base import (
    CONTAINER_ROOT,
    TICK,
    HitLimit,
    Mount,
    Runtime,
    Session,
    Stream,
    Workspace,
    container_path,
)
from ci_mpi.runtimes.docker import engine, images, limits
from ci_mpi.sh import here_document

WORK = f"{CONTAINER_ROOT}/work"
LABEL = "ci-mpi.workspace"
_SHARED_MEMORY = "2g"  # the default 64 MB is too small for MPI
# A docker command may be installed with no engine behind it.
_CHOOSE_ENGINE = "ENGINE=${ENGINE:-$(! docker info >/dev/null 2>&1 && command -v podman || echo docker)}\n"
# A rootless engine's root is the user. A repro script may meet another engine than the one that wrote it.
_CHOOSE_USER = """AS=$("$ENGINE" run --rm --network none --entrypoint '' -v "$DIR/work":/work:z \\
  "$IMAGE" stat -c %u:%g /work)
"""
_CHOOSE_GPUS = f"case $ENGINE in *podman) GPUS=--device={engine.CDI_GPUS} ;; *) GPUS=--gpus=all ;; esac\n"


class Docker(Runtime):
    pinned = True
    tag = digest = ""

    @property
    def setup(self) -> tuple[str, ...]:
        return ()  # they ran when the image was built

    def check(self) -> None:
        with engine.client(timeout=20) as api:
            api.ping()

    def notes(self) -> list[str]:
        notes = limits.unenforced(self.info)
        with engine.client() as api:
            if not images.inspect(api, self.platform.image):
                notes.append(
                    f"{self.platform.image} isn't here yet, and will be pulled. {images.NO_REGISTRY}"
                )
        return notes

    def ready(self) -> str:
        self.check()
        self.tag, self.digest = images.ensure(self.platform, self.cache, self.stop, offline=self.offline)
        return self.digest

    def open(self, workspace: Workspace) -> Session:
        return DockerSession(self, workspace, self.stop)

    @cached_property
    def info(self) -> dict[str, Any]:
        with engine.client() as api:
            return engine.corrected(api.info())

    @property
    def _security(self) -> str:
        return " ".join(self.info.get("SecurityOptions") or [])

    @property
    def limits(self) -> limits.InForce:
        return limits.in_force(self.platform.limits, self.info)

    @property
    def user(self) -> str:
        # A rootless engine's root is the user.
        return "0:0" if "rootless" in self._security else f"{os.getuid()}:{os.getgid()}"

    def mode(self, mount: Mount) -> str:
        """A mount's options. Under SELinux our own files are relabelled, but never a site's directory."""
        ours = (self.cache, Cache(self.cache).plain)
        is_ours = mount.writable or mount.local.is_file() or any(map(mount.local.is_relative_to, ours))
        label = "selinux" in self._security and is_ours and os.access(mount.local, os.W_OK)
        return ("rw" if mount.writable else "ro") + (",z" if label else "")

    def standalone(self, mounts: Mapping[str, tuple[str, Mount]]) -> str:
        platform = self.platform
        files = "".join(
            here_document(f'"$DIR/image/{name}"', text) for name, text in images.context(platform).items()
        )
        build = [f"--build-arg=BASE={platform.image}", f"--build-arg=PACKAGES={' '.join(platform.packages)}"]
        options = [f'-v "$DIR/work":{WORK}:z', f"-e WORK={WORK}", self.limits.options]
        options.append("-e TAR_OPTIONS=--no-same-owner")  # a rootless engine's root can't give files away
        options += ['"$GPUS"'] if platform.gpu else []
        for variable, (name, mount) in mounts.items():
            inside = shlex.quote(container_path(name, mount))
            # A directory that is only read may be a site's. `z` does nothing without SELinux.
            mode = "z" if mount.writable else "ro" if mount.local.is_dir() else "ro,z"
            options.append(f'-v "${variable}":{inside}:{mode} -e {variable}={inside}')
        inner = f"{self.limits.command}; /bin/sh {WORK}/build.sh && : >{WORK}/passed"
        return (
            f"{_CHOOSE_ENGINE}IMAGE={self.tag}\n"
            f"{_CHOOSE_GPUS if platform.gpu else ''}"
            'if ! "$ENGINE" image inspect "$IMAGE" >/dev/null 2>&1; then\nmkdir -p "$DIR/image"\n'
            f'{files}"$ENGINE" build --network host {shlex.join(build)} -t "$IMAGE" "$DIR/image"\nfi\n'
            f"{_CHOOSE_USER}"
            f'"$ENGINE" run --rm --network none --hostname localhost --shm-size {_SHARED_MEMORY} \\\n'
            "  --user \"$AS\" --cap-drop ALL --security-opt no-new-privileges --entrypoint '' \\\n"
            + "".join(f"  {option} \\\n" for option in options)
            + f'  "$IMAGE" {" ".join(self.personality)} /bin/sh -c "{inner}"\n'
            # An older Podman tells the docker client that every container with --rm exited with 0.
            + '[ -e "$DIR/work/passed" ]\n'
        )


class DockerSession(Session):
    work = WORK

    def __init__(
        self,
        runtime: Docker,
        workspace: Workspace,
        stop: Event,
        network: str = "none",
        name: str = "localhost",
    ) -> None:
        super().__init__(workspace, stop)
        self.runtime, self.network, self.hostname = runtime, network, name
        self.api = engine.connect()
        self.container: str | None = None
        self.tether: Any = None
        # Elsewhere the engine is in a virtual machine, and a FIFO doesn't cross into it.
        self.shares_files = (
            sys.platform == "linux" and runtime.info.get("OperatingSystem") != "Docker Desktop"
        )

    def path(self, mount: str) -> str:
        return container_path(mount, self.workspace.mounts[mount])

    def start(self) -> str:
        """The container, started if it isn't running."""
        if not self.container:
            self.container = self._create()
            # It lives as long as its standard input is open. If we die, even by KILL, it is removed.
            self.tether = self.api.attach_socket(self.container, params={"stdin": 1, "stream": 1})
            self.api.start(self.container)
        return self.container

    def _create(self) -> str:
        targets = {self.path(name): mount for name, mount in self.workspace.mounts.items()}
        targets[WORK] = Mount(self.workspace.local, writable=True)
        private = self.network != "none"
        created = self.api.create_container(
            self.runtime.digest,
            # PID 1 is a shell, which reaps the processes that a launcher leaves behind.
            entrypoint=["/bin/sh", "-c", "cat >/dev/null; exit"],
            command=[],
            stdin_open=True,
            user=self.runtime.user,
            hostname=self.hostname,
            working_dir=WORK,
            labels={LABEL: str(self.workspace.local)},
            use_config_proxy=False,
            host_config=self.api.create_host_config(
                binds=[f"{m.local}:{target}:{self.runtime.mode(m)}" for target, m in targets.items()],
                network_mode=self.network,
                cap_drop=["ALL"],
                security_opt=["no-new-privileges"],
                shm_size=_SHARED_MEMORY,
                auto_remove=True,
                device_requests=[engine.gpus(self.api.version())] if self.runtime.platform.gpu else None,
                **self.runtime.limits.host_config,
            ),
            networking_config=self.api.create_networking_config(
                {self.network: self.api.create_endpoint_config(aliases=[self.hostname])}
            )
            if private
            else None,
        )
        return str(created["Id"])

    def stream(self, script: str) -> Stream:
        with engine.blamed():
            # The SDK can swallow output that comes with the HTTP reply, so the script waits for a line.
            gated = f"read -r _ || exit; exec </dev/null 2>&1; {self.runtime.limits.command}\n{script}"
            command = [*self.runtime.personality, "/bin/sh", "-c", gated]
            execution = self.api.exec_create(self.start(), command, stdin=True)["Id"]
            connection = self.api.exec_start(execution, socket=True)
            try:
                yield from _output(_raw(connection))
            finally:
                _hang_up(connection)
            # A broken stream looks like a finished one, so ask the engine whether the script ended.
            for _ in range(200):
                state = self.api.exec_inspect(execution)
                if not state["Running"] and state["ExitCode"] is not None:
                    # It may still call a dying container running, but can't start anything in it.
                    if state["ExitCode"] and self._status_of(":") and not self._is_full():
                        break
                    return int(state["ExitCode"])
                time.sleep(0.025)
            raise MachineryError("engine-failure", "the container was lost while it was building")

    def _status_of(self, script: str) -> int:
        execution = self.api.exec_create(self.container, ["/bin/sh", "-c", script])["Id"]
        self.api.exec_start(execution)
        return int(self.api.exec_inspect(execution)["ExitCode"] or 0)

    def _is_full(self) -> bool:
        """Whether processes that were left behind leave no room to start another."""
        if not (most := self.runtime.limits.processes) or self.api.api_version < "1.41":
            return False
        stats = self.api.stats(self.container, stream=False, one_shot=True)
        return bool(stats.get("pids_stats", {}).get("current", 0) > most - limits.EXEC_THREADS)

    def hit_limit(self) -> HitLimit | None:
        if not (self.runtime.limits.memory or self.runtime.limits.processes):
            return None  # With no cgroup of its own, the container would read the whole machine's counts.
        with engine.blamed():
            status = self._status_of(limits.ASK)
            hit = limits.HITS.get(status) or ("too-many-processes" if status and self._is_full() else None)
        if hit:
            self.kill()  # The next container counts from zero, and has none of this one's processes.
        return hit

    def kill(self) -> None:
        container, self.container = self.container, None
        if container:
            with suppress(MachineryError), engine.blamed():
                self.api.remove_container(container, force=True, v=True)
        if self.tether:
            _hang_up(self.tether)
            self.tether = None

    def close(self) -> None:
        self.kill()
        self.api.close()

    def interact(self, script: str) -> int:
        if not (program := shutil.which("docker") or shutil.which("podman")):
            raise UsageError("a shell in a container needs the docker or podman command")
        with engine.blamed():
            container = self.start()
        command = [program, "exec", "-it" if sys.stdin.isatty() else "-i", container]
        address = engine.address() or ""
        return subprocess.run(
            [*command, *self.runtime.personality, "/bin/sh", "-c", script],
            env=os.environ | {"DOCKER_HOST": address, "CONTAINER_HOST": address},
        ).returncode

    @contextmanager
    def two_nodes(self) -> Iterator[tuple[Session, Session]]:
        with ExitStack() as stack, engine.blamed():
            network = f"ci-mpi-{uuid.uuid4().hex[:12]}"
            self.api.create_network(network, internal=True, labels={LABEL: str(self.workspace.local)})
            stack.callback(self._remove_network, network)
            first, second = (
                stack.enter_context(
                    closing(DockerSession(self.runtime, self.workspace, self.stop, network, name))
                )
                for name in ("node1", "node2")
            )
            first.start()
            second.start()
            yield first, second

    def _remove_network(self, network: str) -> None:
        with suppress(MachineryError), engine.blamed():
            self.api.remove_network(network)


def remove_leftovers(workspace: str) -> None:
    """Remove what a killed run made for a workspace and never started, and its networks."""
    with suppress(MachineryError), engine.client(timeout=20) as api:
        ours = {"label": f"{LABEL}={workspace}"}
        for container in api.containers(all=True, filters=ours):
            api.remove_container(container["Id"], force=True, v=True)
        for network in api.networks(filters=ours):
            api.remove_network(network["Id"])


def _raw(connection: Any) -> socket.socket:
    raw: socket.socket = getattr(connection, "_sock", connection)
    return raw


def _hang_up(connection: Any) -> None:
    raw = _raw(connection)
    with suppress(OSError):
        raw.shutdown(socket.SHUT_RDWR)
    connection._response.close()
    raw.close()


def _output(connection: socket.socket) -> Iterator[bytes]:
    """The payload of the engine's frames. The SDK's own reader would block with no time limit."""
    connection.sendall(b"\n")
    pending = b""
    while True:
        if select.select([connection], [], [], TICK)[0]:
            if not (received := connection.recv(1 << 18)):
                return
            pending += received
        payloads, start = [], 0
        while len(pending) - start >= 8:
            end = start + 8 + struct.unpack_from(">I", pending, start + 4)[0]
            if end > len(pending):
                break
            payloads.append(pending[start + 8 : end])
            start = end
        pending = pending[start:]
        yield b"".join(payloads)
