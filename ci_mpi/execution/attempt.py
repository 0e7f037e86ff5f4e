"""One run of a test step, and the test results that it gives."""

import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from ci_mpi import sh
from ci_mpi.execution import audit, conformance
from ci_mpi.execution.causes import Causes
from ci_mpi.execution.cores import Cores
from ci_mpi.execution.make import parallel
from ci_mpi.execution.step_runner import Ran, StepRunner
from ci_mpi.inputs.cache import digest
from ci_mpi.recipes.plan import NOT_BUILT, PASSED
from ci_mpi.recipes.steps import Audit, Cases, Launch, ParallelTest, Test
from ci_mpi.results.outcome import Outcome, TestResult
from ci_mpi.suites import parsing
from ci_mpi.suites.measurements import measurements
from ci_mpi.suites.parsing import Case

PASS = Outcome(status="passed")
_LINKING = (
    "undefined-symbol",
    "missing-libm",
    "missing-link-library",
    "library-not-found",
    "multiple-definition",
)


def result_of(outcome: Outcome, suite: str, name: str = "", step: str = "", **fields: Any) -> TestResult:
    return TestResult(suite=suite, name=name, step=step, **msgspec.structs.asdict(outcome) | fields)


@dataclass(frozen=True)
class Attempt:
    steps: StepRunner
    causes: Causes
    suite: str
    step: Test
    rerun: bool = False
    only: Collection[str] = ()  # the names of the tests that are wanted; none for all
    launches: int = 1
    diagnosed: Collection[str] = ()  # names of tests whose first failure keeps its log
    cores: Cores | None = None

    def results(self) -> list[TestResult]:
        """The command's own result comes first."""
        if isinstance(self.step, Audit):
            ran = self.steps.run(self.step, rerun=self.rerun)
            found = audit.outcomes(ran, self.causes)
            return [self._result(outcome, name, seconds=round(ran.seconds, 3)) for name, outcome in found]
        if isinstance(self.step, Cases):
            cases = conformance.outcomes(self._run(), self.step, self.causes)
            return [self._result(outcome, name, seconds=round(took, 3)) for name, outcome, took in cases]
        return list(self._launched(self.step) if isinstance(self.step, Launch) else self._checked())

    def _result(self, outcome: Outcome, name: str = "", **fields: Any) -> TestResult:
        whole = self.step.name
        return result_of(outcome, self.suite, ": ".join(filter(None, (whole, name))), whole, **fields)

    def _launched(self, step: Launch) -> Iterator[TestResult]:
        ran = self.steps.run(step, f"LAUNCHES={self.launches}\n" if self.rerun else "", rerun=self.rerun)
        lines = ran.output().splitlines()
        if not (ran.exit.ok and NOT_BUILT in lines):
            attempts = max(1, lines.count(PASSED + step.binding) + (not ran.exit.ok))
            outcome = PASS if ran.exit.ok else self.causes.of(ran)
            yield self._result(outcome, attempts=attempts, seconds=round(ran.seconds / attempts, 3))

    def _run(self) -> Ran:
        steps, step = self.steps, self.step
        only = "\n".join(name.removeprefix(f"{step.name}: ") for name in self.only)
        extra = f"export {sh.assignments({'ONLY': only})}" if only else ""
        cores = self.cores if isinstance(step, ParallelTest) else None
        with parallel(steps, step, cores) if cores else nullcontext("") as jobs:
            return steps.run(step, extra + jobs, rerun=self.rerun)

    def _checked(self) -> Iterator[TestResult]:
        """Go by the results that a command leaves as well as by its exit status."""
        steps, step = self.steps, self.step
        directory = steps.work / step.directory
        wanted = ("*.trs", "*.tap", "*.xml", "*.log", posixpath.basename(step.junit or "*.xml"))
        steps.session.download(*wanted)
        before = parsing.result_files(directory, step.junit)
        ran = self._run()
        steps.session.download(*wanted)
        after = parsing.result_files(directory, step.junit)
        files = [name for name, stamp in after.items() if before.get(name) != stamp]
        cases = parsing.cases(steps.work, step.directory, files, ran.output())
        totals = next((case for case in cases if not case.name), Case("", "passed"))
        named = [case for case in cases if case.name]
        empty = False
        if ran.exit.cut_short or (not ran.exit.ok and all(case.outcome != "failed" for case in named)):
            whole = self._failure(ran)
        elif not ran.exit.ok:
            whole = self._build_failure(ran)
        elif cases:
            whole = self._outcome(ran, totals)
        else:
            whole = (step.strict and self._refusal(ran)) or self._silence(ran)
            empty = bool(whole.failure and whole.failure.cause == "test-failure")
        numbers = measurements(ran.output())
        yield self._result(
            whole, seconds=round(ran.seconds, 3), empty=empty, measurements=numbers, **_subtests(totals)
        )
        for case in named:
            yield self._result(self._outcome(ran, case), case.name, seconds=case.seconds, **_subtests(case))

    def _failure(self, ran: Ran) -> Outcome:
        outcome = self.causes.of(ran)
        is_unknown = outcome.failure and outcome.failure.cause == "unknown"
        return (is_unknown and self._usage(ran)) or outcome

    def _build_failure(self, ran: Ran) -> Outcome:
        """Look for a test that didn't compile. It leaves no result, so other failed tests would hide it."""
        found = self.causes.diagnose(ran.log)
        causes = (found, *found.further) if found else ()
        return next((self.causes.read(ran, c) for c in causes if c.location or c.cause in _LINKING), PASS)

    def _outcome(self, ran: Ran, case: Case) -> Outcome:
        if case.outcome != "failed":
            return Outcome(status=case.outcome)
        outcome = self.causes.stated(ran, "test-failure", case.name or self.suite, case.text)
        if not (case.log and outcome.failure) or self._result(PASS, case.name).name in self.diagnosed:
            return outcome
        kept = self.steps.keep(self.step.directory, case.log)
        log = self.steps.logs / "logs" / kept
        if not (log.exists() and (own := self.causes.diagnose(log))):
            return outcome
        if own.cause in ("unknown", "test-failure"):
            return self.causes.read(ran, replace(outcome.failure, log=kept, excerpt=own.excerpt), log)
        signature = f"{own.signature}:{digest(case.name)[:6]}"
        return self.causes.read(ran, replace(own, log=kept, signature=signature), log)

    def _refusal(self, ran: Ran) -> Outcome | None:
        """Some programs reject an option, print their usage and exit with 0."""
        found = self.causes.diagnose(ran.log, failed=False)
        return self.causes.read(ran, found) if found and found.cause == "invalid-option" else self._usage(ran)

    def _usage(self, ran: Ran) -> Outcome | None:
        """Some programs answer an unknown option by printing only their usage text."""
        output = ran.output()
        if not (usage := re.match(r"\s*[Uu]sage: +(\S+)", output)):
            return None
        program = posixpath.basename(usage[1])
        given = re.findall(r"(?<=\s)--?[A-Za-z][\w-]*", self.step.command.partition(program)[2])
        unlisted = [word for word in given if not re.search(rf"(?<![\w-]){word}\b", output)]
        if not unlisted or {"-h", "--help"} & set(given):
            return None
        text = f"{program} printed its usage, which has no option {unlisted[0]}"
        return self.causes.stated(ran, "invalid-option", unlisted[0], text, line=1, excerpt=output[:600])

    def _silence(self, ran: Ran) -> Outcome:
        """A command that exited with 0 and reported no test."""
        step, name = self.step, self._result(PASS).id
        if step.junit:
            return self.causes.stated(
                ran, "test-failure", name, f"{name} left no test results in {step.junit}"
            )
        if not step.expect or re.search(step.expect, ran.output(), re.M):
            return PASS
        if found := self.causes.diagnose(ran.log, failed=False):
            return self.causes.read(ran, found)
        return self.causes.stated(ran, "test-failure", name, f"{name} printed no results")


def _subtests(case: Case) -> dict[str, Any]:
    return {"passed_subtests": case.passed_subtests, "failed_subtests": case.failed_subtests}
