"""Connections to an ssh target, through the system's ssh and the user's own configuration."""

import os
import re
import select
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from threading import Event
from typing import IO

from ci_mpi.errors import Interrupted, MachineryError
from ci_mpi.inputs.archives import MAX_BYTES
from ci_mpi.runtimes.base import TICK

_OPTIONS = (
    "BatchMode=yes",
    "ConnectTimeout=30",
    "ServerAliveInterval=15",
    "ServerAliveCountMax=4",
    "RequestTTY=no",
    "RemoteCommand=none",
    # A build is untrusted code, and gets no way back to this machine.
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
)
# The login shell may be csh, so this is all that it sees. `read` takes a script's one line and no more,
# and a line that was cut short is never run.
_BOOTSTRAP = """exec sh -c 'read -r script && eval "$(printf %b "$script")"'"""
_GREETING = b"ci-mpi: connected\n"  # what comes before it is the chatter of login scripts
_LOST = 255


def _command(host: str, *first: str) -> list[str]:
    """Of two values for an option, ssh takes the first."""
    return ["ssh", *(f"-o{option}" for option in (*first, *_OPTIONS)), "--", host]


def on_terminal(host: str, path: str) -> subprocess.Popen[bytes]:
    """Run a script that is on the target, with the user's input and output."""
    return subprocess.Popen(
        [*_command(host, f"RequestTTY={'yes' if os.isatty(0) else 'no'}"), f"exec sh {path}"]
    )


def patience() -> float:
    """For how many seconds a target may be out of reach before its builds are given up."""
    given = os.environ.get("CI_MPI_SSH_PATIENCE", "")
    return int(given) if given.isdigit() else 600


def _line(script: str) -> bytes:
    text = b"printf %s '" + _GREETING + b"'\n" + script.encode(errors="surrogateescape")
    return re.sub(rb"[^ -\[\]-~]", lambda byte: b"\\0%03o" % ord(byte[0]), text) + b"\n"


def clean_up(host: str, script: str) -> bool:
    """Try a script once. It goes on through Ctrl-C, and after we have exited."""
    with suppress(subprocess.TimeoutExpired, OSError):
        return not subprocess.run(
            [*_command(host), _BOOTSTRAP],
            input=_line(script),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            timeout=600,
        ).returncode
    return False


class Connection:
    """One script on the target. Nothing here blocks for longer than a tick."""

    def __init__(self, host: str, script: str) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        # In a session of its own, or Ctrl-C would look like a lost connection.
        self._process = subprocess.Popen(
            [*_command(host), _BOOTSTRAP],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            bufsize=0,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)
        self.unsent = _line(script)
        self._chatter: bytes | None = b""
        self.active = time.monotonic()  # when a byte last moved

    @property
    def greeted(self) -> bool:
        return self._chatter is None

    def exchange(self) -> bytes | None:
        """Send some of `unsent`, and return what has come. None at the end."""
        readable, writable, _ = select.select([self._output], [self._input] if self.unsent else [], [], TICK)
        if readable or writable:
            self.active = time.monotonic()
        if writable:
            try:
                self.unsent = self.unsent[self._input.write(self.unsent) or 0 :]
            except BrokenPipeError:
                self.unsent = b""
        if not readable:
            # A ControlMaster that ssh has started may keep the pipe open.
            gone = self._process.poll() is not None and not select.select([self._output], [], [], 0)[0]
            return None if gone or time.monotonic() - self.active > max(patience(), 60) else b""
        if not (data := self._output.read(1 << 16)):
            return None
        if self._chatter is None:
            return data
        seen = self._chatter + data
        _, greeting, rest = seen.partition(_GREETING)
        self._chatter = None if greeting else seen[-len(_GREETING) :]
        return rest

    def end_input(self) -> None:
        self._input.close()

    def outcome(self) -> tuple[int, str]:
        """After the end: the script's exit status or 255, and what it and ssh complained of."""
        self.end_input()
        status = _LOST
        with suppress(subprocess.TimeoutExpired):
            status = self._process.wait(10)
        self._errors.seek(max(0, os.fstat(self._errors.fileno()).st_size - 1500))
        said = " ".join(self._errors.read().decode(errors="replace").split())
        return status if self.greeted and status >= 0 else _LOST, said or "it gives no answer"

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for file in (self._input, self._output, self._errors):
            file.close()


class Link:
    """A target, and how long it has been out of reach. Threads share it, so all cells give up together."""

    def __init__(self, host: str, stop: Event) -> None:
        self.host, self.stop = host, stop
        self._lost_since: float | None = None

    def reached(self) -> None:
        self._lost_since = None

    def pause(self, why: str, since: float) -> None:
        """Wait before retrying something that has failed ever `since`. Raises once patience runs out."""
        self._lost_since = min(self._lost_since or since, since)
        waited = time.monotonic() - self._lost_since
        if waited >= patience():
            raise MachineryError("engine-failure", f"lost the connection to {self.host}: {why}")
        if self.stop.wait(min(15, 0.2 + waited / 4)):
            raise Interrupted

    def call(self, script: str, sent: Path | None = None, received: IO[bytes] | None = None) -> None:
        """Run a script that may safely run twice, again and again while the connection fails."""
        since = None
        while (problem := self.attempt(script, sent, received)) is not None:
            since = since or time.monotonic()
            self.pause(problem, since)

    def attempt(self, script: str, sent: Path | None = None, received: IO[bytes] | None = None) -> str | None:
        """Returns why the connection failed, if it did."""
        if received:
            received.seek(0)
            received.truncate()
        with closing(Connection(self.host, script)) as connection, open(sent or os.devnull, "rb") as file:
            chunks: Iterator[bytes] = iter(partial(file.read, 1 << 18), b"")
            while (data := connection.exchange()) is not None:
                if self.stop.is_set():
                    raise Interrupted
                if received and received.write(data) and received.tell() > MAX_BYTES:
                    raise MachineryError("engine-failure", f"{self.host} sent over {MAX_BYTES >> 30} GiB")
                if not connection.unsent:
                    connection.unsent = next(chunks, b"")
                    if not connection.unsent:
                        connection.end_input()
            status, said = connection.outcome()
        if status == _LOST:
            return said
        self.reached()
        if status:
            raise self.refusal(said)
        return None

    def refusal(self, said: str) -> MachineryError:
        full = re.search(r"(?i)no space left|quota exceeded|system is full", said)
        return MachineryError("disk-full" if full else "engine-failure", f"on {self.host}: {said}")
