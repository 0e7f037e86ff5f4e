"""Reading the results that a test suite leaves: Automake's, JUnit's, or PASS and FAIL lines."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from ci_mpi import disk

Outcome = Literal["passed", "failed", "skipped"]
_AUTOMAKE: dict[str, Outcome] = {
    "PASS": "passed",
    "XFAIL": "passed",
    "SKIP": "skipped",
    "FAIL": "failed",
    "XPASS": "failed",
    "ERROR": "failed",
}
_RECIPES_JUNIT = "ci-mpi-junit.xml"
Stamps = dict[str, tuple[int, int]]


@dataclass(frozen=True)
class Case:
    name: str
    outcome: Outcome
    text: str = ""
    log: str | None = None  # relative to the suite's directory


def result_files(directory: Path, junit: str | None) -> Stamps:
    """Compare these before and after a run, so that an earlier run's results aren't taken for its own."""
    pattern = (junit or _RECIPES_JUNIT).removeprefix("./").replace("**/", "*")
    wanted = ((n, e) for n, e in disk.entries(directory) if n.endswith(".trs") or fnmatchcase(n, pattern))
    stats = ((name, entry.stat(follow_symlinks=False)) for name, entry in wanted)
    return {name: (stat.st_ctime_ns, stat.st_ino) for name, stat in stats}


def cases(work: Path, directory: str, files: list[str], output: str) -> list[Case]:
    found: list[Case] = []
    for name in files:
        data = disk.read_inside(work, f"{directory}/{name}")
        found += [_automake(name, data)] if name.endswith(".trs") else _junit(name, data)
    if not found:
        lines = re.finditer(r"^(PASS|XFAIL|SKIP|FAIL|XPASS): +(\S.{0,200})", output, re.M)
        # An exit status, a time or a remark may follow the name.
        found = [Case(re.sub(r" +(\(.*\)|# .*)\s*$", "", m[2]).strip(), _AUTOMAKE[m[1]], m[0]) for m in lines]
        # Automake repeats each failure when it sums up, and its summary is not a second test.
        found = list({(case.name, case.outcome): case for case in found}.values())
    seen: Counter[str] = Counter()
    for number, case in enumerate(found):
        seen[case.name] += 1
        if seen[case.name] > 1:
            found[number] = replace(case, name=f"{case.name} ({seen[case.name]})")
    return found


def _automake(file: str, data: bytes) -> Case:
    words = re.findall(r"^:(?:global-)?test-result: *([A-Z]+)", data.decode(errors="replace"), re.M)
    outcomes = {_AUTOMAKE.get(word, "failed") for word in words} or {"failed"}
    name = file.removesuffix(".trs")
    outcome: Outcome = "failed" if "failed" in outcomes else "passed" if "passed" in outcomes else "skipped"
    word = next((word for word in words if _AUTOMAKE.get(word) == outcome), "ERROR")
    return Case(name, outcome, f"{word}: {name}", f"{name}.log")


def _junit(file: str, data: bytes) -> Iterator[Case]:
    try:
        if b"<!ENTITY" in data:
            raise ElementTree.ParseError("it declares entities")
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        yield Case(file, "failed", f"{file} is not readable as JUnit XML: {error}")
        return
    for case in root.iter("testcase"):
        name = ".".join(dict.fromkeys(filter(None, (case.get("classname"), case.get("name")))))[:200]
        problem = next((child for child in case if child.tag in ("failure", "error")), None)
        if problem is not None:
            yield Case(name, "failed", f"{name}: {problem.get('message') or (problem.text or '').strip()}")
        else:
            yield Case(name, "passed" if case.find("skipped") is None else "skipped")
