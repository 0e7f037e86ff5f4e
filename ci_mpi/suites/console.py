"""Reading the results that a suite prints: `PASS: name` lines, or totals such as `# FAIL: 3`."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from ci_mpi.diagnosis.lines import without_colour
from ci_mpi.suites.case import AUTOMAKE, Case, Outcome, overall

_WORD = "|".join(AUTOMAKE)
_RESULT = re.compile(rf"({_WORD}):[ \t]+(\S.{{0,200}})")
_REMARK = re.compile(r"\s+(\(.*\)|# .*)$")  # an exit status, a time or a reason
_COUNT = rf"\b({_WORD}|TOTAL):\s*([0-9]{{1,9}})\b"
_TOTALS = re.compile(
    rf"(#\s*)?({_COUNT}( ?(/|of|out of) ?[0-9]+)?( (sub)?(test|case|check)s?( passed| failed| skipped)?)?"
    r"( \([^()]*\))?[ \t,;/|.]*)+"
)


class _Result(NamedTuple):
    word: str
    name: str
    line: str


def printed(output: str) -> list[Case]:
    lines = [line.rstrip() for line in without_colour(output.encode()).decode().splitlines()]
    results: list[_Result] = []
    headings: list[_Result] = []  # of the logs that Automake shows when it sums up
    numbered: list[_Result] = []  # `PASS: 2` may be a total or a name
    totals: list[str] = []
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        match = _RESULT.match(line)
        result = match and _Result(match[1], _REMARK.sub("", match[2].rstrip()), match[0])
        if result and re.fullmatch("[0-9]+", result.name):
            numbered.append(result)
        elif _TOTALS.fullmatch(line):
            totals.append(line)
        elif result:
            (headings if below == "=" * len(line) else results).append(result)
    if _are_names(numbered):
        results += numbered
    elif totals or results or any(result.word != "ERROR" for result in numbered):
        totals += [result.line for result in numbered]

    # A heading lacks the extension of its test's file, and the numbers of its subtests.
    listed = {posixpath.splitext(result.name.split()[0])[0] for result in results}
    results += [heading for heading in headings if heading.name not in listed]
    counts = [(word, int(count)) for line in totals for word, count in re.findall(_COUNT, line)]
    # Any program may log "ERROR: ...". It is a result only among others.
    if all(result.word == "ERROR" for result in results) and not any(w == "ERROR" and n for w, n in counts):
        results = []
    found = list(
        {(r.name, AUTOMAKE[r.word]): Case(r.name, AUTOMAKE[r.word], r.line) for r in results}.values()
    )
    return found + _summary(counts, ", ".join(dict.fromkeys(totals)), found)


def _are_names(numbered: list[_Result]) -> bool:
    """Whether lines such as `PASS: 2` name tests.

    Test numbers count upwards or repeat a word, whereas totals use each word once a suite.
    """
    words = [result.word for result in numbered]
    numbers = sorted(int(result.name) for result in numbered)
    if len(numbers) > 1 and numbers[0] and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return True
    block = list(dict.fromkeys(words))
    if len(block) == 1:
        return len(set(numbers)) > 1
    return bool(block) and words != block * (len(words) // len(block))


def _summary(counts: list[tuple[str, int]], text: str, named: list[Case]) -> list[Case]:
    """The totals as one test, unless the named tests already say as much."""
    subtests: Counter[Outcome] = Counter()
    for word, count in counts:
        if word in AUTOMAKE:
            subtests[AUTOMAKE[word]] += count
    unexplained = subtests["failed"] and not any(case.outcome == "failed" for case in named)
    if not subtests or (named and not unexplained):
        return []
    passed, failed = subtests["passed"], subtests["failed"]
    return [Case("", overall(subtests), text, passed_subtests=passed, failed_subtests=failed)]
