"""Everything after install: verify, smoke, checks and downstream projects."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from ci_mpi.diagnosis.failure import Failure
from ci_mpi.execution import make as making
from ci_mpi.execution.cores import Cores
from ci_mpi.execution.step_runner import LOADER_LOG, Ran, StepRunner
from ci_mpi.inputs.cache import digest
from ci_mpi.inspection import inventory as survey
from ci_mpi.inspection.loader import Loaded, Unresolved
from ci_mpi.recipes.environment import passed_on, variable
from ci_mpi.recipes.plan import COMPONENT, PASSED, Step
from ci_mpi.recipes.recipe import load
from ci_mpi.recipes.validation import DEVICE_BUFFERS, TWO_NODES
from ci_mpi.results import inventory as surface
from ci_mpi.results.record import CudaLevel, Test
from ci_mpi.suites import parsing as suites

_LINKING = (
    "undefined-symbol",
    "missing-libm",
    "missing-link-library",
    "library-not-found",
    "multiple-definition",
)


@dataclass
class Trial:
    bench: StepRunner
    cores: Cores
    failure: Failure | None = None  # the first
    phase: str | None = None
    flaky: bool = False
    tests: dict[str, Test] = field(default_factory=dict)
    loads: dict[str, str] = field(default_factory=dict)
    components: list[str] | None = None
    smoked: list[str] = field(default_factory=list)
    has_cuda: bool = False

    def run(self) -> None:
        abandoned = set()  # downstream projects that didn't build
        for step in self.bench.job.plan.trying:
            if step.test is None:
                self.phase = step.phase
                self.failure, self.flaky = self._required(step)
                if self.failure:
                    self.bench.mark_failed(step.phase)
                    return
            elif step.test.partition(":")[0] not in abandoned:
                is_build = step.role in ("prepare", "build", "make")
                results = self._build(step) if is_build else self._check(step)
                self.tests |= {
                    n: replace(t, phase=step.phase) if t.failure else t for n, t in results.items()
                }
                failed = [test for test in results.values() if test.failure]
                if failed:
                    self.bench.mark_failed(step.phase)
                    abandoned.update([step.test] if is_build else [])
                self._blame(step, failed)

    def _blame(self, step: Step, failed: list[Test]) -> None:
        # The software's own fault outranks the machinery's.
        for test in failed:
            if test.failure and (not self.failure or (self.failure.machinery and not test.failure.machinery)):
                self.failure, self.flaky, self.phase = test.failure, test.flaky, step.phase
        if not self.failure:
            self.phase = step.phase

    @property
    def cuda_level(self) -> CudaLevel:
        if not self.bench.job.cell.cuda:
            return "none"
        return "ran-on-gpu" if DEVICE_BUFFERS in self.smoked else "built-in" if self.has_cuda else "requested"

    @property
    def nodes(self) -> int:
        return 2 if TWO_NODES in self.smoked else 1 if self.smoked else 0

    def write_surface(self) -> dict[str, str]:
        bench = self.bench
        if self.components is None and load(bench.job.cell.package.recipe).components:
            return {}
        bindings = tuple(sorted(set(self.smoked) - {DEVICE_BUFFERS, TWO_NODES}))
        stopped = self.failure and self.phase in ("verify", "smoke")
        components = tuple(sorted(set(self.components or ())))
        features = surface.Features(components, None if stopped else bindings, self._survey.files)
        bench.session.download("config.log", "CMakeCache.txt")
        answers = survey.answers(bench.work, bench.paths, bench.secrets)
        return surface.write_parts(bench.logs, features, self._survey.abi(), answers)

    @cached_property
    def _survey(self) -> survey.Inventory:
        job, inputs = self.bench.job, self.bench.job.inputs
        self.bench.session.download("prefix/")
        prefix = inputs.mounts["PREFIX"][1].local.resolve() if "PREFIX" in inputs.mounts else None
        if not prefix and "PREFIX" not in inputs.places:
            prefix = self.bench.work / "prefix"
        return survey.Inventory(
            prefix, load(job.cell.package.recipe), shared=bool(job.cell.package.installed)
        )

    def _required(self, step: Step) -> tuple[Failure | None, bool]:
        """A step of verify or smoke: its failure, and whether that comes and goes."""
        bench, name = self.bench, self.bench.job.cell.package.name
        ran = self._run(step)
        if ran.exit.ok:
            if step.role == "components":
                self.components = re.findall(f"^{COMPONENT}(\\S+)", ran.output(), re.M)
            self.has_cuda |= step.role == "cuda"
            return self._verify_libraries(ran) if step.role == "libraries" else None, False
        failure = self._cause(ran)
        if step.role == "smoke":
            return failure, any(self._run(step, rerun).exit.ok for rerun in _reruns(ran, failure))
        if step.role == "cuda" and not (failure.machinery or ran.exit.cut_short):
            return bench.stated(
                "cuda-not-built", "cuda", f"CUDA was asked for, but {name} was built without it"
            ), False
        if step.role == "wrappers" and not failure.machinery:
            return bench.stated("missing-install", "bin/mpicc", f"{name} installed no bin/mpicc"), False
        return failure, False

    def _run(self, step: Step, rerun: int = 0) -> Ran:
        ran = self.bench.run(step, rerun=rerun)
        if step.role in ("smoke", "two-nodes") and not rerun:
            self.smoked += re.findall(f"^{PASSED}(.+)$", ran.output(), re.M)
        return ran

    def _cause(self, ran: Ran) -> Failure:
        if ran.exit.status and (no_gpu := re.search(r"ci-mpi smoke: (no usable GPU.*)", ran.output())):
            return self.bench.stated("engine-failure", "GPU", no_gpu[1])
        failure = self.bench.cause_of(ran)
        return (failure.cause == "unknown" and self._rejected_option(ran)) or failure

    def _rejected_option(self, ran: Ran) -> Failure | None:
        """Some programs answer an option that they lack with their usage and nothing else."""
        output = ran.output()
        if ran.step.role != "test" or not (usage := re.match(r"\s*[Uu]sage: +(\S+)", output)):
            return None
        program = posixpath.basename(usage[1])
        given = re.findall(r"(?<=\s)--?[A-Za-z][\w-]*", ran.step.command.partition(program)[2])
        unlisted = [word for word in given if not re.search(rf"(?<![\w-]){word}\b", output)]
        if not unlisted or {"-h", "--help"} & set(given):
            return None
        text = f"{program} printed its usage, which has no option {unlisted[0]}"
        return replace(self.bench.stated("invalid-option", unlisted[0], text), line=1, excerpt=output[:600])

    def _verify_libraries(self, ran: Ran) -> Failure | None:
        bench, loaded = self.bench, Loaded(ran.output())
        wanted = {
            used.name: (library, bench.paths[variable(used, "PREFIX")])
            for used in bench.job.cell.uses
            if (library := load(used.recipe).library)
        }
        self.loads = {name: min(loaded.copies(library), default="") for name, (library, _) in wanted.items()}
        own = {posixpath.basename(name) for name in self._survey.files}
        prebuilt = bool(bench.job.cell.package.installed)
        holes = [
            *loaded.holes(bench.paths["PREFIX"], self._survey.exports, own, prebuilt),
            *loaded.strays(wanted, passed_on(bench.job.cell)),
        ]
        failures = [self._hole(ran, hole) for hole in holes[:5]]
        return replace(failures[0], further=tuple(failures[1:])) if failures else None

    def _hole(self, ran: Ran, hole: Unresolved) -> Failure:
        bench = self.bench
        failure = bench.stated(hole.cause, hole.subject, hole.text)
        if hole.cause == "unresolved-symbol":  # The rules know which library has a well-known symbol.
            (bench.work.parent / "hole").write_text(f"{hole.text}\n")
            named = bench.diagnose(bench.work.parent / "hole")
            if named and named.cause in ("missing-libm", "missing-link-library"):
                failure = named
        lines = ran.log.read_text(errors="replace").split("\n")
        line = next((number for number, text in enumerate(lines, 1) if hole.subject in text), None)
        return replace(failure, line=line, log=LOADER_LOG)

    def _build(self, step: Step) -> dict[str, Test]:
        """A step in the build of a downstream project."""
        assert step.test
        bench = self.bench
        ran = making.make(bench, step, self.cores, None)[0] if step.role == "make" else bench.run(step)
        return {step.test: Test("passed") if ran.exit.ok else Test("failed", bench.cause_of(ran))}

    def _check(self, step: Step) -> dict[str, Test]:
        ran, results = self._judge(step, 0)
        first = next((test.failure for test in results.values() if test.failure), None)
        for rerun in _reruns(ran, first) if first else ():
            again = self._judge(step, rerun)[1]
            all_passed = not any(test.failure for test in again.values())
            for name, test in results.items():
                if test.failure and (all_passed or (name in again and again[name].status == "passed")):
                    results[name] = replace(test, flaky=True)
            if all(test.flaky for test in results.values() if test.failure):
                break
        return results

    def _judge(self, step: Step, rerun: int) -> tuple[Ran, dict[str, Test]]:
        """Run a check, and go by the results that it leaves as well as by its exit status."""
        assert step.test
        bench, directory = self.bench, self.bench.work / step.directory
        wanted = ("*.trs", "*.xml", "*.log", posixpath.basename(step.junit or "*.xml"))
        bench.session.download(*wanted)
        before = suites.result_files(directory, step.junit)
        ran = self._run(step, rerun)
        bench.session.download(*wanted)
        files = [
            name
            for name, stamp in suites.result_files(directory, step.junit).items()
            if before.get(name) != stamp
        ]
        cases = suites.cases(bench.work, step.directory, files, ran.output())
        results: dict[str, Test] = {}
        for case in cases:
            failure = self._case_failure(step, case, rerun) if case.outcome == "failed" else None
            results[f"{step.test}: {case.name}"] = Test(case.outcome, failure)
        whole = None
        if ran.exit.cut_short or (not ran.exit.ok and not any(test.failure for test in results.values())):
            whole = self._cause(ran)
        elif not ran.exit.ok:
            whole = self._build_failure(ran)
        elif not cases:
            whole = self._silent_failure(ran)
        if whole or not cases:
            results[step.test] = Test("failed" if whole else "passed", whole)
        return ran, results

    def _build_failure(self, ran: Ran) -> Failure | None:
        """A test that doesn't compile leaves no result, and one that fails must not hide it."""
        found = self.bench.diagnose(ran.log)
        causes = (found, *found.further) if found else ()
        return next((cause for cause in causes if cause.location or cause.cause in _LINKING), None)

    def _case_failure(self, step: Step, case: suites.Case, rerun: int) -> Failure:
        bench = self.bench
        failure = bench.stated("test-failure", case.name, case.text)
        if case.log and not rerun:
            kept = bench.keep(step.directory, case.log)
            if (bench.logs / "logs" / kept).exists() and (own := bench.diagnose(bench.logs / "logs" / kept)):
                if own.cause not in ("unknown", "test-failure"):
                    signature = f"{own.signature}:{digest(case.name)[:6]}"
                    return replace(own, log=kept, signature=signature)
                return replace(failure, log=kept, excerpt=own.excerpt)
        return failure

    def _silent_failure(self, ran: Ran) -> Failure | None:
        """Some programs reject an option, print their usage and exit with 0."""
        bench, step = self.bench, ran.step
        found = bench.diagnose(ran.log, failed=False) if step.role == "test" else None
        if found and found.cause == "invalid-option":
            return found
        if rejected := self._rejected_option(ran):
            return rejected
        if step.junit:
            return bench.stated(
                "test-failure", step.test, f"{step.test} left no test results in {step.junit}"
            )
        if step.expect and not re.search(step.expect, ran.output(), re.M):
            return found or bench.stated("test-failure", step.test, f"{step.test} printed no results")
        return None


def _reruns(ran: Ran, failure: Failure) -> range:
    """A failure is tried again only to learn whether it comes and goes. It stays a failure."""
    if failure.machinery:
        return range(0)
    return range(1, 2 if ran.exit.cut_short or ran.seconds > 120 else 3)
