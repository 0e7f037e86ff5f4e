"""One test's result, as its suite reports it."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

Outcome = Literal["passed", "failed", "skipped"]
AUTOMAKE: dict[str, Outcome] = {
    "PASS": "passed",
    "XFAIL": "passed",
    "SKIP": "skipped",
    "FAIL": "failed",
    "XPASS": "failed",
    "ERROR": "failed",
}


@dataclass(frozen=True)
class Case:
    name: str  # empty where a suite gives only its totals
    outcome: Outcome
    text: str = ""
    log: str | None = None  # relative to the suite's directory
    seconds: float = 0
    passed_subtests: int = 0  # both are 0 for a test that has no subtests
    failed_subtests: int = 0


def overall(counts: Counter[Outcome]) -> Outcome:
    return "failed" if counts["failed"] else "passed" if counts["passed"] else "skipped"
