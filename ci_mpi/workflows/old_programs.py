"""Trying a baseline's compiled programs on a candidate's kept install."""

from collections.abc import Callable
from contextlib import suppress

from ci_mpi.errors import MachineryError
from ci_mpi.execution import cores
from ci_mpi.execution.alternation import borrowed
from ci_mpi.execution.job import Job
from ci_mpi.execution.old_programs import Replay, promised
from ci_mpi.results import old_programs
from ci_mpi.results.inventory import Abi
from ci_mpi.results.old_programs import OldPrograms
from ci_mpi.results.record import Record
from ci_mpi.results.store import Unreadable
from ci_mpi.scheduling.local import Runner


def replay(
    old: Record,
    new: Record,
    wanted: set[str],
    runner: Runner,
    install: Callable[[], tuple[Job, Record] | None],
) -> None:
    """Run them and store the outcome.

    `install` may rebuild the candidate, so it is called only if they can run.
    """
    options, store = runner.options, runner.options.store
    # Nothing is stored if the machinery fails, so the next command tries again.
    with suppress(MachineryError, OSError, Unreadable):
        programs, abi = old_programs.kept(store, old), store.part(new, Abi)
        sonames, gap = promised(programs, store.part(old, Abi), abi)
        found, log = OldPrograms(baseline=old.id, gap=gap), ""
        if sonames:
            if not (ready := install()):
                return
            job, new = ready
            budget = cores.Cores(
                options.cache.scratch / "cores", options.jobs or cores.available(), runner.stop
            )
            with budget.hold(0), borrowed([job], options.cache, runner.stop) as (side,):
                replaying = Replay(side, abi, wanted)
                found = replaying.run({name: (programs[name], sonames[name]) for name in sonames}, found)
                log = replaying.log
                # Rule out the machine: the candidate's own programs must still pass the tests that failed.
                own = {
                    n: (data, set[str]()) for n, data in old_programs.kept(store, new).items() if found.failed
                }
                if Replay(side, abi, found.failed).run(own, found).failed:
                    raise MachineryError("engine-failure", "the candidate's own programs fail too")
        old_programs.save(store, old, new, found, log)
