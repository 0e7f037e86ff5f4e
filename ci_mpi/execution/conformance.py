"""One run of conformance cases, as outcomes."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec.structs import replace

from ci_mpi.execution.causes import Causes
from ci_mpi.execution.step_runner import Ran
from ci_mpi.inputs.cache import digest
from ci_mpi.matrix import versions
from ci_mpi.recipes.conformance import repeat_command
from ci_mpi.recipes.steps import Cases
from ci_mpi.results.outcome import Outcome
from ci_mpi.suites import conformance
from ci_mpi.suites.conformance import Entry


def outcomes(ran: Ran, step: Cases, causes: Causes) -> Iterator[tuple[str, Outcome, float]]:
    """Each case's name, outcome and seconds. First comes the launch's own, with no name."""
    cell, output = causes.steps.job.cell, ran.output()
    journal = conformance.read(output)
    with ran.log.open("rb") as log:
        lines_before = log.read(ran.start).count(b"\n")

    def outcome(name: str, entry: Entry) -> Outcome:
        if entry.outcome != "failed":
            return Outcome(status=entry.outcome)
        text = entry.text or "the launch ended before the case did"
        found = causes.stated(
            ran,
            entry.cause,
            name,
            text,
            # The same fault may be a wrong value in one run and a crash in the next.
            signature=digest("conformance", name)[:12],
            line=entry.line and entry.line + lines_before,
            excerpt=text,
            hint=f"To repeat this case alone: `{repeat_command(cell.id, step.name, name)}`",
        )
        version = journal.version or cell.package.version
        return replace(found, known=_known(step, f"{step.name}: {name}", version))

    outside = [(n, e) for n, e in journal.cases.items() if n in conformance.OUTSIDE and e.outcome == "failed"]
    if journal.is_unavailable:
        whole = Outcome(status="skipped")
    elif journal.stopped:
        whole = causes.stated(ran, "test-failure", step.name, journal.stopped)
    elif outside and not ran.exit.cut_short and "MPI_Init" not in journal.cases:
        whole = outcome(*outside[0])
    else:
        whole = Outcome(status="passed") if ran.exit.ok else causes.of(ran)
    yield "", whole, ran.seconds
    for name, entry in journal.cases.items():
        if name not in conformance.OUTSIDE:
            yield name, outcome(name, entry), entry.seconds


def _known(step: Cases, test: str, version: str) -> str | None:
    for bug in step.known_bugs:
        is_affected = versions.at_least(version, bug.since) and not (
            bug.fixed and versions.at_least(version, bug.fixed)
        )
        names = (test, test.rpartition(" ")[2])
        if is_affected and any(fnmatchcase(name, pattern) for name in names for pattern in bug.cases):
            return str(bug.reason)
    return None
