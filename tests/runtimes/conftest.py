"""Real targets for each runtime: a private sshd on loopback, and an image for Apptainer."""

import io
import os
import shlex
import shutil
import socket
import subprocess
import uuid
from contextlib import ExitStack, closing, suppress
from threading import Event

import psutil
import pytest
from kit import IMAGE, lacking, need, until

from ci_mpi.errors import MachineryError
from ci_mpi.matrix.cell import Platform
from ci_mpi.runtimes.base import Workspace
from ci_mpi.runtimes.choice import runtime_for
from ci_mpi.runtimes.docker import engine, images

# All that the ssh target has. Its sh is dash, and its make is BSD's.
TARGET_TOOLS = """cc as ld tar awk cat chmod cksum cp dd dirname env find grep ldd ln ls mkdir mkfifo mktemp
mv rm sed seq sleep sort tee touch tr uname wc yes"""


class Sshd:
    """The host `target`. `ssh` on the PATH is the system's, with a configuration file of the test's."""

    def __init__(self, root):
        self.root, self.scratch, self.tools = root, root / "scratch", root / "tools"
        for directory in (self.scratch, self.tools, root / "bin"):
            directory.mkdir()
        for name in TARGET_TOOLS.split():
            (self.tools / name).symlink_to(shutil.which(name))
        (self.tools / "sh").symlink_to(shutil.which("dash"))
        (self.tools / "make").symlink_to(shutil.which("bmake"))
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", root / key], check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        # A login as it might be on a BSD: csh, and a start-up file that talks.
        (root / "login").write_text(
            f"echo Welcome; PATH={self.tools} CI_MPI_SCRATCH={self.scratch} LOGIN_SECRET=hunter22; "
            "export PATH CI_MPI_SCRATCH LOGIN_SECRET; "
            f'exec {shutil.which("tcsh")} -fc "$SSH_ORIGINAL_COMMAND"'
        )
        (root / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {root}/host\nAuthorizedKeysFile {root}/user.pub\n"
            "PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
            f"PermitUserRC no\nSetEnv HOME={root}\nForceCommand . {root}/login\n"
        )
        (root / "known_hosts").write_text(f"target {(root / 'host.pub').read_text()}")
        (root / "config").write_text(
            "Host target\n HostKeyAlias target\nHost stranger\n HostKeyAlias stranger\n"
            f"Host *\n HostName 127.0.0.1\n Port {self.port}\n IdentityFile {root}/user\n"
            " IdentityAgent none\n"
            f" UserKnownHostsFile {root}/known_hosts\n KexAlgorithms curve25519-sha256\n"
        )
        (root / "bin/ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {root}/config "$@"\n')
        (root / "bin/ssh").chmod(0o755)
        self.start()

    def start(self):
        config, log = self.root / "sshd_config", self.root / "sshd.log"
        log.write_text("")
        self.process = subprocess.Popen([shutil.which("sshd"), "-D", "-f", config, "-E", log])
        until(lambda: "Server listening" in log.read_text())

    def connections(self):
        return [p for p in psutil.Process(self.process.pid).children(recursive=True) if _is_sshd(p)]

    def stop(self):
        """Cuts every connection too."""
        if self.process.poll() is None:
            psutil.Process(self.process.pid).suspend()
            for connection in self.connections():
                with suppress(psutil.Error):
                    connection.kill()
            self.process.kill()
            self.process.wait()

    def processes(self):
        """All that runs on the target."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("PATH", "").endswith(str(self.tools)):
                    found.append(process)
        return found

    def is_clean(self):
        return not any(self.scratch.iterdir()) and not self.processes()


def _is_sshd(process):
    with suppress(psutil.Error):
        return process.name().startswith("sshd")


@pytest.fixture
def sshd(tmp_path_factory, monkeypatch, lab):
    need("ssh", "sshd", "dash", "bmake", "tcsh")
    server = Sshd(tmp_path_factory.mktemp("sshd"))
    lab.env["PATH"] = f"{server.root}/bin:{os.environ['PATH']}"
    monkeypatch.setenv("PATH", lab.env["PATH"])
    yield server
    server.stop()
    for process in server.processes():
        with suppress(psutil.Error):
            process.kill()


@pytest.fixture(scope="session")
def images_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("images")


@pytest.fixture(scope="session")
def root_directory(tmp_path_factory, images_cache):
    """The files of the Docker platform's image, less what a small C project has no use for."""
    need("apptainer")
    root = tmp_path_factory.mktemp("root")
    try:
        _, image = images.ensure(Platform("box", "docker", IMAGE), images_cache, Event(), offline=False)
    except MachineryError as error:
        lacking(f"a Docker engine, to make an image for Apptainer: {error}")
    unwanted = ("dev/*", "usr/share", "var/lib", "*python*", "*perl*", "c++", "cc1plus", "f951")
    tar = ["tar", "x", "-C", root, *(f"--exclude={pattern}" for pattern in unwanted)]
    with engine.client() as api, subprocess.Popen(tar, stdin=subprocess.PIPE) as unpacking:
        container = api.create_container(image, "true", network_disabled=True)
        try:
            unpacking.stdin.writelines(api.export(container))
        finally:
            api.remove_container(container)
    assert unpacking.returncode == 0
    yield root
    shutil.rmtree(root)


@pytest.fixture
def apptainer(tmp_path_factory, monkeypatch, lab):
    """When the tests run as root, Apptainer gets a user namespace in which it is an ordinary user."""
    need("apptainer")
    if os.getuid() == 0:
        wrapper = tmp_path_factory.mktemp("bin") / "apptainer"
        ordinary = "unshare --map-user=65534 --map-group=65534"
        wrapper.write_text(
            f'#!/bin/sh\nHOME={wrapper.parent} exec {ordinary} {shutil.which("apptainer")} "$@"\n'
        )
        wrapper.chmod(0o755)
        lab.env["PATH"] = f"{wrapper.parent}:{os.environ['PATH']}"
        monkeypatch.setenv("PATH", lab.env["PATH"])


class Site:
    """A platform, for use through a matrix or through its runtime."""

    def __init__(self, platform, root, stack):
        self.platform, self.root, self.stack = platform, root, stack
        self.stop = Event()
        self.runtime = runtime_for(platform, root / "cache", self.stop)
        self.identity = None

    @property
    def yaml(self):
        keys = {key: getattr(self.platform, key) for key in ("runtime", "image", "ssh", "arch")}
        return f"{{there: {{{', '.join(f'{key}: {value!r}' for key, value in keys.items() if value)}}}}}"

    def open(self, mounts=None):
        if self.identity is None:
            self.identity = self.runtime.ready()
        work = self.root / uuid.uuid4().hex[:6] / "work"
        work.mkdir(parents=True)
        return self.stack.enter_context(closing(self.runtime.open(Workspace(work, mounts or {}))))

    def run(self, session, script, timeout=120):
        log = io.BytesIO()
        ended = session.run(f"cd {shlex.quote(session.work)}\n{script}", log, timeout)
        return ended, log.getvalue().decode(errors="surrogateescape")


@pytest.fixture
def site_of(request, tmp_path):
    def make(runtime, **settings):
        if runtime != "host":
            request.getfixturevalue("sshd" if runtime == "ssh" else runtime)
        if runtime == "apptainer" and "image" not in settings:
            settings["image"] = str(request.getfixturevalue("root_directory"))
        usual = {"docker": {"image": IMAGE}, "ssh": {"ssh": "target"}}.get(runtime, {})
        stack = ExitStack()
        request.node.addfinalizer(stack.close)
        return Site(Platform("there", runtime, **usual | settings), tmp_path, stack)

    return make


class Sleepers:
    """Commands that sleep for ages, and that this machine's process table tells from all others."""

    def __init__(self):
        self.seconds = str(10**6 + uuid.uuid4().int % 10**8)
        self.command = f"sleep {self.seconds}"

    def alive(self):
        return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", self.seconds]]


@pytest.fixture
def sleepers():
    ours = Sleepers()
    yield ours
    for process in ours.alive():
        with suppress(psutil.Error):
            process.kill()
