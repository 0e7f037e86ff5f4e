"""What an audit of an install found. Each fault is a test of its own, so an old one can't hide a new one."""

import re
from collections.abc import Iterator

from ci_mpi.execution.causes import Causes
from ci_mpi.execution.step_runner import Ran
from ci_mpi.recipes.audits import FAULT, SKIPPED
from ci_mpi.results.outcome import Outcome

_FAULT = re.compile(f"{FAULT}([\\w-]+)\t([^\t]+)\t(.*)")
# Versions are dropped from file names, so that a fault has the same name in both releases.
_VERSION = re.compile(r"(?<=\.so)[.\d]+|[-_]?\d+(\.\d+)+([-_]?(rc|a|b)\d+)?")


def outcomes(ran: Ran, causes: Causes) -> Iterator[tuple[str, Outcome]]:
    """Each fault's name and outcome. First comes the outcome of the command itself, with no name."""
    lines = ran.output().splitlines()
    faults: dict[tuple[str, str], list[str]] = {}
    for found in filter(None, map(_FAULT.match, lines)):
        faults.setdefault((found[1], _VERSION.sub("", found[2])), []).append(found[3])
    if ran.exit.cut_short or not (ran.exit.ok or faults):
        yield "", causes.of(ran)
    else:
        yield "", Outcome(status="skipped" if any(line.startswith(SKIPPED) for line in lines) else "passed")
    for (cause, name), texts in faults.items():
        first, *others = dict.fromkeys(texts)
        text = f"{first} (and {len(others)} more)" if others else first
        excerpt = "\n".join([first, *others[:19]])
        yield name, causes.stated(ran, cause, name, text, excerpt=excerpt, machinery=cause == "missing-tool")
