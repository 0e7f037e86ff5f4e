"""A cell's suites, with each test attempted as often as it takes to know how it behaves."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from ci_mpi.execution.attempt import PASS, Attempt, result_of
from ci_mpi.execution.causes import Causes
from ci_mpi.execution.cores import Cores
from ci_mpi.execution.make import make
from ci_mpi.execution.step_runner import StepRunner
from ci_mpi.recipes.steps import Launch, Make, Suite, Test
from ci_mpi.results.outcome import TestResult, pooled

FAILING_ATTEMPTS = 3  # to learn whether a failure comes and goes. It stays a failure
RERUN_SECONDS = 120  # for the further attempts of one step


@dataclass
class Tester:
    steps: StepRunner
    causes: Causes
    cores: Cores
    quotas: Mapping[str, int]  # by test, the attempts that a comparison has asked for
    results: dict[str, TestResult] = field(default_factory=dict)

    def run(self) -> None:
        for suite in self.steps.job.plan.suites:
            if self._build(suite, rerun=False):
                for number, step in enumerate(suite.tests):
                    first = Attempt(self.steps, self.causes, suite.name, step, cores=self.cores).results()
                    self._add(first)
                    self._repeat(suite, step)
                    if suite.gates and first and not number and not self.results[first[0].id].ever_passed:
                        return

    def top_up(self) -> None:
        """Give the tests in `results` the attempts that they lack, and run no others."""
        for suite in self.steps.job.plan.suites:
            wanted = [test for test in self.results.values() if test.suite == suite.name]
            wanted = [test for test in wanted if max(test.attempts, test.quota) < self.quotas.get(test.id, 0)]
            if wanted and self._build(suite, rerun=True):
                for step in suite.tests:
                    if any(test.step == step.name for test in wanted):
                        self._repeat(suite, step)

    @property
    def tests(self) -> list[TestResult]:
        quotas = self.quotas
        return [
            replace(t, quota=max(t.quota, quotas[t.id])) if t.id in quotas else t
            for t in self.results.values()
        ]

    def launched(self, *, ever: bool = True) -> list[Launch]:
        """The launches of the smoke program that have passed, or else those that never have."""
        steps = {
            (suite.name, step.name): step for suite in self.steps.job.plan.suites for step in suite.tests
        }
        found = (steps.get((t.suite, t.name)) for t in self.results.values() if t.ever_passed == ever)
        return [step for step in found if isinstance(step, Launch)]

    def _build(self, suite: Suite, *, rerun: bool) -> bool:
        """A downstream project's build is one test. A suite's only step may have its name."""
        outcome, work, key = PASS, self.steps.work, self.steps.job.provenance.key or ""
        stamp = work.parent / f"{suite.name}.built-for"  # another cell may share this install
        if (
            rerun
            and suite.home
            and (work / suite.home).is_dir()
            and stamp.exists()
            and stamp.read_text() == key
        ):
            return True
        stamp.unlink(missing_ok=True)
        for step in suite.building:
            ran = make(self.steps, step, self.cores)[0] if isinstance(step, Make) else self.steps.run(step)
            if not ran.exit.ok:
                outcome = self.causes.of(ran)
                break
        if outcome.failure or (suite.building and not rerun and all(step.name for step in suite.tests)):
            self._add([result_of(outcome, suite.name)])
        if suite.home and not outcome.failure:
            stamp.write_text(key)
        return not outcome.failure

    def _add(self, results: Iterable[TestResult]) -> None:
        for result in results:
            before = self.results.get(result.id)
            self.results[result.id] = pooled([before, result]) if before else result

    def _lacking(self, test: TestResult, step: Test) -> int:
        if test.status not in ("passed", "failed"):
            return 0
        wanted = (
            (step.attempts if test.is_command else 1) if test.ever_passed or test.known else FAILING_ATTEMPTS
        )
        return max(wanted, self.quotas.get(test.id, 0)) - test.attempts

    def _repeat(self, suite: Suite, step: Test) -> None:
        """Rerun only the tests that need more attempts. Even a very slow test is run at least twice."""
        deadline, before = time.monotonic() + RERUN_SECONDS, None
        seconds: float | None = None
        while True:
            own = [t for t in self.results.values() if (t.suite, t.step) == (suite.name, step.name)]
            lacking = {test.id: number for test in own if (number := self._lacking(test, step)) > 0}
            if not lacking or lacking == before:  # a test that is no longer reported can't be repeated
                return
            pending, before = [test for test in own if test.id in lacking], lacking
            seconds = max(seconds or own[0].seconds, 0.001)
            left = deadline - time.monotonic()
            if seconds > left and min(test.attempts for test in pending) > 1:
                return
            only = [] if any(test.is_command for test in pending) else [test.name for test in pending]
            launches = max(1, min(max(lacking.values()), int(min(left, step.seconds / 4) / seconds)))
            diagnosed = {test.name for test in own if test.failure}
            results = Attempt(
                self.steps, self.causes, suite.name, step, True, only, launches, diagnosed, self.cores
            ).results()
            seconds = results[0].seconds if results else None
            self._add(results)
