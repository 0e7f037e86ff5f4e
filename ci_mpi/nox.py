"""A matrix's cells as nox sessions. In a noxfile: `from ci_mpi.nox import register; register()`."""

import logging
import os
import signal
import time
from collections.abc import Sequence
from pathlib import Path
from threading import Thread

import nox

from ci_mpi.cli.main import INTERRUPTED, complain, main
from ci_mpi.errors import UsageError
from ci_mpi.matrix.cell import Cell
from ci_mpi.workflows.project import Project

_COMMANDS = {
    "plan": "List the cells, or show one's commands: nox -s plan -- CELL",
    "compare": "Compare stored results: nox -s compare -- BASE CANDIDATE",
    "report": "Report the latest results: nox -s report -- --output report.html",
    "release": "Gate a candidate: nox -s release -- CANDIDATE --against BASE",
    "nightly": "Build what is new upstream, and report what changed",
    "bisect": "Find the commit that brought a regression: nox -s bisect -- CELL --good REF --bad REF",
}
_MEANINGS = {
    1: "a build failed, or the verdict is no-go",
    2: "bad arguments",
    3: "something could not be tested",
}


def register(
    matrix: str | os.PathLike[str] = "matrix.yaml", results: str | os.PathLike[str] | None = None
) -> None:
    """Add a session for each cell, and for the commands. Paths are relative to the noxfile."""
    # nox shows every library's debug messages, which hold whole URLs with their tokens.
    for library in ("urllib3", "docker", "asyncio", "ci_mpi"):
        logging.getLogger(library).setLevel(logging.ERROR)
    project = Project(Path(matrix), Path(results) if results else None)
    try:
        cells = project.vetted(project.matrix.cells)
    except UsageError as error:
        complain(str(error))
        raise SystemExit(error.exit_status) from None
    for name, summary in _COMMANDS.items():
        _add(name, summary, [name, *project.arguments], default=name == "plan")
    for cell in cells:
        summary = f"Skipped: {cell.skip}" if cell.skip else f"Build and test on {cell.platform.runtime}"
        _add(cell.id, summary, ["run", cell.id, *project.arguments], cell=cell)


def _end_with(parent: int) -> None:
    """A worker of `nox -j` leads its own process group, so no signal reaches it when nox is killed."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)


def _add(
    name: str, summary: str, words: Sequence[str], *, default: bool = False, cell: Cell | None = None
) -> None:
    def run(session: nox.Session) -> None:
        if session.parallel:
            Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
        status = main([*words, *(session.posargs or ["--list"] * default)])
        if status == INTERRUPTED:
            raise KeyboardInterrupt
        if status:
            session.error(_MEANINGS.get(status, f"exit status {status}"))
        if cell and cell.skip and "--force" not in session.posargs:
            session.skip(" ".join(cell.skip.split()))

    run.__doc__ = summary
    tags = cell.axes.tags if cell else []
    nox.session(name=name, python=False, tags=tags, default=default, allow_parallel=bool(cell))(run)
