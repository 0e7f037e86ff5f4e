"""Records of cells, as far as they can be written without building."""

import errno
import os
from typing import Any

import msgspec

from ci_mpi import __version__
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.errors import MachineryError
from ci_mpi.execution.job import RuledOut, secrets_of
from ci_mpi.matrix.cell import Cell
from ci_mpi.results.outcome import Outcome, failed
from ci_mpi.results.record import Record, new_run, this_machine
from ci_mpi.results.validity import settings_hash
from ci_mpi.secrecy import masked
lazy from ci_mpi.diagnosis.classify import known_classes, stated


def record_of(cell: Cell, build: Outcome, **fields: Any) -> Record:
    run = new_run()
    defaults: dict[str, Any] = {
        "cuda_level": "requested" if cell.cuda else "none",
        "definition": settings_hash(cell),
    }
    return Record(
        run=run,
        first_run=run,
        axes=cell.axes,
        machine=this_machine(),
        node=os.uname().nodename,
        runtime=cell.platform.runtime,
        build=build,
        is_dependency=cell.is_dependency,
        uses={used.name: used.installed or used.version for used in cell.uses},
        ci_mpi=__version__,
        **defaults | fields,
    )


def skipped(cell: Cell, why: str) -> Record:
    return record_of(cell, Outcome(status="skipped"), skip=why)


def stopped(cell: Cell, error: Exception) -> Record:
    """The record of a cell that couldn't be built."""
    if isinstance(error, RuledOut):
        return skipped(cell, str(error))
    failure = machinery_failure(error, cell)
    phase = "fetch" if failure.cause in ("download-failure", "bad-source") else "prepare"
    return record_of(cell, failed(failure, phase))


def machinery_failure(error: Exception, cell: Cell) -> Failure:
    """Whatever was raised, it says nothing about the software under test."""
    if isinstance(error, MachineryError):
        cause, text = error.cause, str(error)
    elif isinstance(error, OSError):
        full = any(
            os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)
        )  # shutil drops errno
        cause = (
            "disk-full" if full else "permission-denied" if isinstance(error, PermissionError) else "unknown"
        )
        text = str(error)
    else:
        cause, text = "unknown", f"a bug in ci-mpi: {error!r}"
    text = masked(text.encode(errors="replace"), secrets_of(cell)).decode()
    first = text.partition("\n")[0]
    failure = stated(cause if cause in known_classes() else "unknown", first[:80], first)
    more = text if text != failure.text else ""
    return msgspec.structs.replace(failure, cause=cause, subject=None, machinery=True, excerpt=more)
