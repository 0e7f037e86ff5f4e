"""Reading the results that a test suite leaves: Automake's, JUnit's, TAP, or PASS and FAIL lines."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree

from ci_mpi import disk
from ci_mpi.suites import tap
from ci_mpi.suites.case import AUTOMAKE, Case, Outcome, overall
from ci_mpi.suites.console import printed

__all__ = ["Case", "Outcome", "cases", "result_files"]

_RECIPES_JUNIT, _RECIPES_TAP = "ci-mpi-junit.xml", "ci-mpi.tap"
Stamps = dict[str, tuple[int, int]]


def result_files(directory: Path, junit: str | None) -> Stamps:
    """Compare these before and after a run, so that an earlier run's results aren't taken for its own."""
    pattern = (junit or _RECIPES_JUNIT).removeprefix("./").replace("**/", "*")
    found = disk.entries(directory)
    wanted = ((n, e) for n, e in found if n.endswith(".trs") or n == _RECIPES_TAP or fnmatchcase(n, pattern))
    stats = ((name, entry.stat(follow_symlinks=False)) for name, entry in wanted)
    return {name: (stat.st_ctime_ns, stat.st_ino) for name, stat in stats}


def cases(work: Path, directory: str, files: list[str], output: str) -> list[Case]:
    found: list[Case] = []
    for name in files:
        data = disk.read_inside(work, f"{directory}/{name}")
        if name == _RECIPES_TAP:
            found += tap.cases(data.decode(errors="replace"))
        else:
            found += [_automake(name, data)] if name.endswith(".trs") else _junit(name, data)
    found = found or printed(output) or (tap.cases(output) if tap.is_tap(output) else [])
    seen: Counter[str] = Counter()
    for number, case in enumerate(found):
        seen[case.name] += 1
        if seen[case.name] > 1:
            found[number] = replace(case, name=f"{case.name} ({seen[case.name]})")
    return found


def _automake(file: str, data: bytes) -> Case:
    fields = re.findall(r"^:(global-)?test-result: *([A-Z]+)", data.decode(errors="replace"), re.M)
    words = [word for _, word in fields] or ["ERROR"]
    outcome = overall(Counter(AUTOMAKE.get(word, "failed") for word in words))
    word = next((word for word in words if AUTOMAKE.get(word) == outcome), "ERROR")
    name = file.removesuffix(".trs")
    case = Case(name, outcome, f"{word}: {name}", f"{name}.log")
    subtests = Counter(AUTOMAKE.get(word, "failed") for whole, word in fields if not whole)
    if subtests.total() < 2:
        return case
    return replace(case, passed_subtests=subtests["passed"], failed_subtests=subtests["failed"])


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
        time = case.get("time", "").replace(",", "")
        seconds = float(time) if re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,20}([eE]-?[0-9]{1,2})?", time) else 0
        if problem is not None:
            text = f"{name}: {problem.get('message') or (problem.text or '').strip()}"
            yield Case(name, "failed", text, seconds=seconds)
        else:
            # CTest and GoogleTest mark a disabled test by its status alone.
            skipped = case.find("skipped") is not None or case.get("status") in ("disabled", "notrun")
            yield Case(name, "skipped" if skipped else "passed", seconds=seconds)
