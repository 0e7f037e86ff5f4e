"""How a build or one test went."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ci_mpi.diagnosis.failure import Failure

Status = Literal["passed", "failed", "error", "skipped"]


class Outcome(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """One failed attempt makes the status `failed`, however many others passed."""

    status: Status
    phase: str | None = None
    failure: Failure | None = None
    attempts: int = 1
    failures: int = 0
    log: str | None = None  # the output that shows the failure, beside the record
    rules: str | None = None  # digest of the rules that read the failure from that log; "" if not known
    suspects_machine: bool = False  # the log blames the machine, but nothing confirms that
    known: str | None = None  # the upstream bug that the recipe expects here
    run: str | None = None  # the result that holds the log, where that is an earlier one

    @property
    def id(self) -> str | None:
        """A test's name in reports. None for the build."""
        return None

    @property
    def flaky(self) -> bool:
        return 0 < self.failures < self.attempts

    @property
    def ever_passed(self) -> bool:
        return self.status == "passed" or self.flaky


class Measurement(Struct, frozen=True, omit_defaults=True):
    name: str
    value: float
    unit: str = ""
    size: int = 0  # of its messages, in bytes

    @property
    def label(self) -> str:
        return f"{self.name} at {self.size} B" if self.size else self.name


class TestResult(Outcome, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    suite: str
    name: str = ""
    step: str = ""  # the name, within the suite, of the command that ran it
    seconds: float = 0  # of one attempt
    passed_subtests: int = 0
    failed_subtests: int = 0
    empty: bool = False  # a command that should have left results left none
    quota: int = 0  # attempts that were asked for; a slow test gets fewer
    measurements: tuple[Measurement, ...] = ()

    @property
    def id(self) -> str:
        return f"{self.suite}: {self.name}" if self.name else self.suite

    @property
    def is_command(self) -> bool:
        """It stands for a command as a whole, and not for one of the tests that the command reported."""
        return self.name == self.step


class Tally(Struct, frozen=True):
    """A suite in brief. Two with the same digest have the same tests and statuses."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    digest: str = ""


def failed(failure: Failure, phase: str | None = None, log: str | None = None) -> Outcome:
    status: Status = "error" if failure.machinery else "failed"
    return Outcome(status=status, phase=phase, failure=failure, failures=1, log=log)


def pooled[AnyOutcome: Outcome](outcomes: Sequence[AnyOutcome]) -> AnyOutcome:
    """Attempts added up into one outcome, which shows the first failure. Errors and skips don't count."""
    real = [outcome for outcome in outcomes if outcome.status in ("passed", "failed")]
    if not real:
        return outcomes[-1]
    shown = next((outcome for outcome in real if outcome.failures), real[0])
    return replace(shown, attempts=sum(o.attempts for o in real), failures=sum(o.failures for o in real))


def countable(tests: Iterable[TestResult]) -> list[TestResult]:
    """Leaves out a command such as `make check` that reported tests, unless it has its own failure."""
    tests = list(tests)
    told = {(test.suite, test.step) for test in tests if test.name != test.step}
    return [test for test in tests if test.failure or (test.suite, test.name) not in told]


def tallies(suites: Iterable[str], tests: Iterable[TestResult]) -> dict[str, Tally]:
    """`suites` are those that were asked for. One that never started has an empty tally."""
    members: dict[str, list[TestResult]] = {suite: [] for suite in suites}
    for test in countable(tests):
        members.setdefault(test.suite, []).append(test)
    found = {}
    for suite, own in members.items():
        statuses = [test.status for test in own]
        listing = "\n".join(sorted(f"{test.name} {test.status} {test.passed_subtests}" for test in own))
        passed, skipped = statuses.count("passed"), statuses.count("skipped")
        digest = hashlib.sha256(listing.encode(errors="replace")).hexdigest()[:16]
        found[suite] = Tally(passed, len(own) - passed - skipped, skipped, digest)
    return found
