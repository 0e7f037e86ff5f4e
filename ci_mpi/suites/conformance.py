"""The journal of the built-in conformance suite."""

import re
from dataclasses import dataclass

from ci_mpi.suites.case import Outcome

OUTSIDE = ("MPI_Init", "MPI_Finalize")  # logged like cases, but their failure is the launch's
_LINE = re.compile(r"^ci-mpi conformance: (\w+) (\S+) ?(.*)")
_CLASSES = {"wrong": "wrong-result", "crash": "runtime-crash", "hang": "timeout", "died": "runtime-crash"}


@dataclass
class Entry:
    outcome: Outcome = "failed"  # until it ends
    cause: str = "runtime-crash"
    text: str = ""
    line: int | None = None  # of the output, from 1
    seconds: float = 0


@dataclass(frozen=True)
class Journal:
    cases: dict[str, Entry]
    version: str | None = None  # as the library gives it
    stopped: str | None = None  # why the last cases didn't run
    is_unavailable: bool = False  # this build has no such transport or binding


def read(output: str) -> Journal:
    """Only a case's first failure is kept, since a wrong value may be why it then crashes."""
    cases: dict[str, Entry] = {}
    facts: dict[str, str] = {}
    for number, line in enumerate(output.splitlines(), 1):
        if not (found := _LINE.match(line)):
            continue
        event, name, text = found.groups()
        if event not in ("begin", "end", "skip", *_CLASSES):
            facts[event] = f"{name} {text}"
            continue
        entry = cases.setdefault(name, Entry())
        if event == "end":
            entry.seconds = float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else 0
        if entry.text or event == "begin":
            continue
        if event in _CLASSES:
            entry.outcome, entry.cause, entry.text, entry.line = "failed", _CLASSES[event], text, number
        else:
            entry.outcome, entry.text = ("skipped", text or "skipped") if event == "skip" else ("passed", "")
    version = re.search(r"\d+\.\d+[\w.]*", facts.get("library", ""))
    return Journal(cases, version and version[0], facts.get("stopped"), "unavailable" in facts)
