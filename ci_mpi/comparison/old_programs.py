"""What a baseline's compiled programs showed on the candidate's libraries."""

from collections.abc import Iterator

from ci_mpi.comparison.differences import Difference
from ci_mpi.comparison.outcome import Pair
from ci_mpi.results.old_programs import OldPrograms

TOPIC = "old programs on the new library"


def applies(pair: Pair) -> bool:
    """Two versions of one MPI that both launch, built the same way."""
    new, old = pair.candidate, pair.baseline
    if not (new and old and new.is_real and old.is_real and new.nodes and old.nodes):
        return False
    return new.axes.lineage == old.axes.lineage and not (new.id == old.id and new.same_subject(old))


def passes_on_both(pair: Pair, test: str) -> bool:
    outcomes = (side and side.outcome(test) for side in (pair.old, pair.evidence))
    return all(outcome and outcome.status == "passed" for outcome in outcomes)


def broken(pair: Pair, found: OldPrograms | None) -> Iterator[Difference]:
    """A test that also fails when it is compiled for its own library says nothing of the ABI."""
    for test, text in found.failed.items() if found else ():
        if passes_on_both(pair, test):
            yield Difference("old-program", test, "passed", text, promised=True)


def gap(found: OldPrograms | None) -> str | None:
    return found.gap and f"{TOPIC}: {found.gap}" if found else TOPIC
