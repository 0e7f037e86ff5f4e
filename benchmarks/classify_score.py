"""Score the classifier on labelled folders, beside CTest and buildlog-consultant where they are installed.

    python benchmarks/classify_score.py FOLDER... [--misses]

A folder holds logs and a labels.jsonl with `file`, `class` (`none` for a pass), `also_ok` and `line`.
CTest gives no class, and buildlog-consultant's are not ours, so it is credited for giving any.
"""

import argparse
import importlib
import importlib.util
import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ci_mpi.diagnosis.classify import diagnose


class Answer(NamedTuple):
    line: int | None
    cause: str | None


def ours(log: Path) -> Answer | None:
    failure = diagnose(log)
    return Answer(failure.line, failure.cause) if failure else None


def ctest(log: Path) -> Answer | None:
    """The first error that CTest's dashboard mode finds in a build that prints the log."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(log, Path(folder, "log"))
        Path(folder, "script.cmake").write_text(
            f'set(CTEST_SOURCE_DIRECTORY "{folder}")\nset(CTEST_BINARY_DIRECTORY "{folder}")\n'
            'set(CTEST_BUILD_COMMAND "cat log")\nctest_start(Experimental)\nctest_build()\n'
        )
        try:
            subprocess.run(["ctest", "-S", "script.cmake"], cwd=folder, capture_output=True, timeout=10)
        except subprocess.TimeoutExpired:
            print(f"  CTest gave no answer in 10 s on {log.name}")
            return None
        report = next(Path(folder).glob("Testing/*/Build.xml")).read_bytes()
    found = re.search(rb"<Error>\s*<BuildLogLine>(\d+)", report)
    return Answer(int(found[1]), None) if found else None


def consultant(log: Path) -> Answer | None:
    find = importlib.import_module("buildlog_consultant.common").find_build_failure_description
    try:
        match, problem = find([line + "\n" for line in log.read_bytes().decode(errors="replace").split("\n")])
    except BaseException as error:  # A panic in its Rust half is no Exception.
        if type(error).__name__ != "PanicException":
            raise
        print(f"  buildlog-consultant crashed on {log.name}")
        return None
    return (
        Answer(match.lineno if match else None, problem.kind if problem else None)
        if match or problem
        else None
    )


def score(tool: Callable[[Path], Answer | None], folder: Path, *, misses: bool) -> str:
    labels: list[dict[str, Any]] = list(map(json.loads, (folder / "labels.jsonl").read_text().splitlines()))
    failing = sum(label["class"] != "none" for label in labels)
    classes = lines = alarms = 0
    for label in labels:
        answer = tool(folder / label["file"])
        line, cause = answer or (None, None)
        if label["class"] == "none":
            right = answer is None
            alarms += not right
        else:
            named = cause in (label["class"], *label["also_ok"]) if tool is ours else cause is not None
            placed = line is not None and label["line"] is not None and abs(line - label["line"]) <= 1
            classes, lines, right = classes + named, lines + placed, named and placed
        if misses and not right:
            print(f"  {label['file']}: {label['class']} at {label['line']}, but got {cause} at {line}")
    return f"class {classes}/{failing}  line {lines}/{failing}  false alarms {alarms}/{len(labels) - failing}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--misses", action="store_true", help="list the logs that we get wrong")
    args = parser.parse_args()
    tools = (
        ("ci-mpi", ours, True),
        ("CTest", ctest, bool(shutil.which("ctest"))),
        ("buildlog-consultant", consultant, bool(importlib.util.find_spec("buildlog_consultant"))),
    )
    for folder in args.folders:
        print(folder)
        for name, tool, installed in tools:
            result = (
                score(tool, folder, misses=args.misses and tool is ours) if installed else "not installed"
            )
            print(f"  {name:<22}{result}")


if __name__ == "__main__":
    main()
