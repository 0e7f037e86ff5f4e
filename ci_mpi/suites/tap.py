"""Reading the Test Anything Protocol, versions 12 to 14. Several streams may follow one another."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from ci_mpi.suites.case import Case, Outcome

_PLAN = re.compile(r"1\.\.([0-9]{1,9})\s*(#.*)?")
_POINT = re.compile(r"(not )?ok(?: +([0-9]{1,9}))?(?:\s+(?:-(?:\s+|$))?(.*))?")
_DIRECTIVE = re.compile(r"(?i)(?:^|\s)#\s*(skip|todo)")
_FIELD = re.compile(r" +(duration_ms|message|log): *(.*)")
_NUMBER = re.compile(r"[0-9]{1,12}(\.[0-9]{1,20})?")
_SUBTEST = "    "


@dataclass
class _Stream:
    planned: int | None = None
    points: list[tuple[int, Case]] = field(default_factory=list)

    @property
    def problem(self) -> str | None:
        if self.planned is None:
            return "the TAP stream ended without a plan" if self.points else None
        reported = len(self.points)
        return None if reported == self.planned else f"{self.planned} tests were planned, and {reported} ran"


def is_tap(output: str) -> bool:
    """Any program may print "ok". Only TAP has a plan or a version too."""
    lines = [line.rstrip() for line in output.split("\n")]
    is_announced = any(_PLAN.fullmatch(line) or line.startswith("TAP version ") for line in lines)
    return is_announced and any(_POINT.fullmatch(line) or line.startswith("Bail out!") for line in lines)


def cases(text: str) -> list[Case]:
    """A stream that bails out or breaks its plan adds a failed case with no name."""
    streams, problems = [_Stream()], []
    subtests: Counter[Outcome] = Counter()
    in_block = False
    for line in (line.rstrip() for line in text.split("\n")):
        stream = streams[-1]
        is_planned = stream.planned is not None
        if line.startswith(" "):
            if line.strip() in ("---", "...") and not line.startswith(_SUBTEST):
                in_block = line.endswith("-") and bool(stream.points)
            elif in_block and (found := _FIELD.fullmatch(line)):
                number, case = stream.points[-1]
                stream.points[-1] = number, _described(case, found[1], found[2].strip("'\""))
            elif not in_block and (point := _POINT.fullmatch(line.removeprefix(_SUBTEST))):
                subtests[_case(point, 0).outcome] += 1
        elif point := _POINT.fullmatch(line):
            if is_planned and len(stream.points) == stream.planned and point[2] == "1":
                streams.append(stream := _Stream())
            number = int(point[2] or len(stream.points) + 1)
            counts = {"passed_subtests": subtests["passed"], "failed_subtests": subtests["failed"]}
            stream.points.append((number, replace(_case(point, number), **counts)))  # type: ignore[arg-type]
            subtests, in_block = Counter(), False
        elif plan := _PLAN.fullmatch(line):
            if is_planned:
                streams.append(stream := _Stream())
            stream.planned = int(plan[1])
        elif line.startswith("TAP version ") and (is_planned or stream.points):
            streams.append(_Stream())
        elif line.startswith("Bail out!"):
            problems.append(line)
    problems += filter(None, (stream.problem for stream in streams))
    named = [case for stream in streams for _, case in sorted(stream.points, key=lambda point: point[0])]
    return named + [Case("", "failed", problem) for problem in problems[:1]]


def _case(point: re.Match[str], number: int) -> Case:
    description = point[3] or ""
    directive = _DIRECTIVE.search(description)
    word = directive[1].lower() if directive else None
    name = re.sub(r"\\([#\\])", r"\1", description[: directive.start()] if directive else description)
    name = name.strip()[:1000] or str(number)
    # A failure that is marked "to do" is expected, like Automake's XFAIL.
    outcome: Outcome = "failed" if point[1] and word != "todo" else "skipped" if word == "skip" else "passed"
    return Case(name, outcome, f"not ok: {name}" if outcome == "failed" else "")


def _described(case: Case, key: str, value: str) -> Case:
    if key == "duration_ms":
        return replace(case, seconds=round(float(value) / 1000, 3)) if _NUMBER.fullmatch(value) else case
    if key == "log":
        return case if value.startswith("/") or ".." in value.split("/") else replace(case, log=value)
    return replace(case, text=f"{case.name}: {value}") if value.strip("|>-") else case
