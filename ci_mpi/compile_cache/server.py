"""The process that answers one build's compile recipes. In threads, all builds would queue for one core.

It adds a dot to the tally for each object that it reuses. A line on standard input has it store the build's
objects and end. If that input closes, as when ci-mpi is killed, it only ends.
"""

import contextlib
import gc
import logging
import os
import signal
from pathlib import Path

import msgspec

from ci_mpi.compile_cache.channel import Channel
from ci_mpi.compile_cache.lookup import REUSED, Lookup
from ci_mpi.compile_cache.pack_store import PackStore
from ci_mpi.compile_cache.tree import READY, STUCK_SECONDS, ServerSettings


def serve(text: str, tally: int) -> None:
    settings = msgspec.json.decode(text, type=ServerSettings)
    logging.basicConfig(level=logging.DEBUG, format="%(message)s")
    gc.set_threshold(50_000)  # Nearly all that is built here is kept.
    with (
        contextlib.closing(PackStore(Path(settings.root), settings.family, settings.limit_bytes)) as packs,
        contextlib.closing(Channel(settings.tree, 0, settings.patience_seconds)) as channel,
    ):
        lookup = Lookup(settings.tree, packs, channel.run)
        os.write(1, READY)
        os.dup2(2, 1)
        with contextlib.suppress(EOFError):
            for request in channel.requests():
                signal.alarm(STUCK_SECONDS)  # To die is to let every recipe go on.
                answer = lookup.answer(request)
                signal.alarm(0)
                if answer.startswith(REUSED):
                    os.write(tally, b".")  # first, so that no build is taken for a clean one
                channel.answer(answer)
        channel.hang_up()
        if os.read(0, 1):
            signal.alarm(STUCK_SECONDS)
            packs.publish()
