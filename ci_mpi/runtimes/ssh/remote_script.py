"""One script on an ssh target. It outlives a connection, and the next one reads on in its log."""

import re
import shlex
import time
import uuid
from collections.abc import Generator
from contextlib import closing

from ci_mpi.runtimes import base
from ci_mpi.runtimes.ssh.connection import Connection, Link

_MARK_BYTES = 32 + 5  # the token, then `:live`, `:gone`, or `=` and the exit status


class Overdue(Exception):
    """The target itself says that the script is still running, after its deadline."""


class RemoteScript:
    def __init__(self, link: Link, preamble: str, directory: str, script: str, deadline: float) -> None:
        self._link, self._preamble, self._script, self._deadline = link, preamble, script, deadline
        self._directory, self._token = directory, uuid.uuid4().hex
        self._marks = re.compile(self._token.encode() + rb"(:live|:gone|=\d{4})")
        self._offset = 0  # how much of the log has been passed on
        self._heard = time.monotonic()

    def stream(self) -> Generator[bytes, None, int | None]:
        """The script's output, then its exit status, or None if it ended and left none."""
        # The target's disk is spared a build that prints without end while nobody listens.
        blocks = base.MAX_LOG_BYTES // 512 + 1024
        while True:
            words = ["step", self._directory, self._token, str(self._offset), str(blocks), self._script]
            with closing(Connection(self._link.host, self._preamble + shlex.join(words))) as connection:
                if end := (yield from self._follow(connection)):
                    return None if end == b":gone" else int(end[1:])
                status, said = connection.outcome()
            if status not in (0, 255):
                raise self._link.refusal(said)
            self._link.pause(said, self._heard)

    def _follow(self, connection: Connection) -> Generator[bytes, None, bytes | None]:
        """Keep asking for what is new. Returns the last mark, or None if the connection ends first."""
        held, asked, due = b"", None, 0.0
        began = time.monotonic()
        while True:
            if asked is None and time.monotonic() >= due:
                connection.unsent += b"\n"
                asked = time.monotonic()
            if (data := connection.exchange()) is None:
                return None
            if data:
                self._heard = time.monotonic()
                self._link.reached()
            held += data
            mark = self._marks.search(held)
            # What may be the start of a mark waits for its rest.
            end = mark.start() if mark else max(0, len(held) - _MARK_BYTES)
            self._offset += end
            yield held[:end]
            held = held[mark.end() if mark else end :]
            if not mark:
                continue
            if mark[1] != b":live":
                return mark[1]
            if asked and asked > self._deadline:
                raise Overdue
            asked, due = None, time.monotonic() + min(2, (time.monotonic() - began) / 20)
