"""Records of cells, as far as they can be written without building."""

import errno
import os
from typing import Any

import msgspec

from ci_mpi import __version__
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.errors import MachineryError
from ci_mpi.execution.job import definition, secrets_of
from ci_mpi.matrix.cell import Cell
from ci_mpi.results.record import Record, Status, new_run, this_machine
from ci_mpi.secrecy import masked


def record_of(cell: Cell, status: Status, **fields: Any) -> Record:
    fields.setdefault("cuda_level", "requested" if cell.cuda else "none")
    return Record(
        run=new_run(),
        axes=cell.axes,
        machine=this_machine(),
        runtime=cell.platform.runtime,
        status=status,
        definition=definition(cell),
        is_dependency=cell.is_dependency,
        uses={used.name: used.installed or used.version for used in cell.uses},
        ci_mpi=__version__,
        **fields,
    )


def machinery_failure(error: Exception, cell: Cell) -> Failure:
    """Whatever was raised, it says nothing about the software under test."""
    from ci_mpi.diagnosis.classify import known_classes, stated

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
