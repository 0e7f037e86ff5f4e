"""A baseline's compiled smoke and conformance programs, run on a candidate's install."""

import posixpath
import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ci_mpi import disk, sh
from ci_mpi.execution.alternation import Borrowed
from ci_mpi.execution.step_runner import StepRunner
from ci_mpi.execution.testing import FAILING_ATTEMPTS
from ci_mpi.inspection import elf
from ci_mpi.inspection.loader import Loaded
from ci_mpi.recipes import conformance
from ci_mpi.recipes.steps import CONFORMANCE, SMOKE, Launch, Test
from ci_mpi.results.inventory import Abi
from ci_mpi.results.old_programs import PROGRAMS, OldPrograms
from ci_mpi.suites import conformance as journal

_HOME = "tmp/old-programs"
_SECONDS = 60  # for a launch of the smoke program, which hangs on a library that misreads it
_Failures = dict[str, str]  # by test


def keep(steps: StepRunner, launched: Sequence[Launch]) -> None:
    """Copy the programs to the result. A later candidate needs no more of this build."""
    paths = [f"{SMOKE}/smoke-{step.binding}" for step in launched if step.phase == SMOKE]
    for path in [*paths, conformance.PROGRAM] if paths else ():
        if data := disk.read_inside(steps.work, path):
            disk.write_atomically(steps.logs / PROGRAMS / posixpath.basename(path), data)


def promised(programs: Mapping[str, bytes], old: Abi, new: Abi) -> tuple[dict[str, set[str]], str | None]:
    """The programs whose sonames the candidate keeps, with those sonames; and why others can't run."""
    theirs, ours = ({library.soname for library in abi.libraries.values()} for abi in (old, new))
    found, gap = {}, None if programs else "the baseline's result holds no compiled programs"
    for name, data in programs.items():
        dynamic = elf.read(data)
        if not (needs := {soname for soname in (dynamic.needs if dynamic else ()) if soname in theirs}):
            gap = "they load no ELF library of the install"
        elif needs <= ours:
            found[name] = needs
        else:
            gap = f"there is no {min(needs - ours)} any more"
    return found, gap


@dataclass
class Replay:
    side: Borrowed
    abi: Abi  # the candidate's
    wanted: Collection[str]  # the tests that pass on each side with its own programs
    log: str = ""
    passed: list[str] = field(default_factory=list)
    failed: _Failures = field(default_factory=dict)

    def run(self, programs: Mapping[str, tuple[bytes, set[str]]], result: OldPrograms) -> OldPrograms:
        """`programs` come with the sonames that they must find in this install."""
        home, gap = self.side.parked / "work" / _HOME, result.gap
        disk.remove(home)
        home.mkdir(parents=True)
        home.chmod(0o777)  # a container may have another user
        tests = {(s.name, step.name): step for s in self.side.job.plan.suites for step in s.tests}
        smoke = {f"smoke-{name}": step for (suite, name), step in tests.items() if suite == SMOKE}
        first = next(iter(smoke.values()))
        for name in (name for name in (*smoke, CONFORMANCE) if name in programs):
            data, sonames = programs[name]
            (home / name).write_bytes(elf.with_runpath(data))
            (home / name).chmod(0o755)
            if stray := self._stray(first, name, sonames):
                gap = f"the loader doesn't take {stray} from the candidate"
            elif name in smoke:
                self._attempt([f"{SMOKE}: {smoke[name].name}"], partial(self._smoke, smoke[name]))
            elif not self.failed:  # else every case would crash or hang in turn
                self._attempt(conformance.tests_elsewhere(), partial(self._cases, first))
        disk.remove(home)
        return OldPrograms(baseline=result.baseline, passed=tuple(self.passed), failed=self.failed, gap=gap)

    def _attempt(self, tests: Sequence[str], run: Callable[[list[str]], _Failures]) -> None:
        """A test counts as failed only if it fails in every attempt."""
        tried = pending = [test for test in tests if test in self.wanted]
        failures: _Failures = {}
        for _ in range(FAILING_ATTEMPTS):
            failures = run(pending) if pending else {}
            pending = [test for test in pending if test in failures]
        self.failed |= failures
        self.passed += (test for test in tried if test not in failures)

    def _sh(self, step: Test, command: str, seconds: float) -> tuple[bool, str]:
        # The libraries that programs link with may lie deeper than lib.
        places = {posixpath.dirname(path) for path in self.abi.libraries if "/lib" in path}
        extra = f'cd "$WORK/{_HOME}"\n' + "".join(
            sh.prepend("LD_LIBRARY_PATH", f"$PREFIX/{place}")
            for place in sorted(places, reverse=True)
            if re.fullmatch(r"[\w./+-]+", place, re.A)
        )
        ended, output = self.side.run(replace(step, command=command), seconds, extra)
        output += "\nit timed out" * (ended.cut_short == "timeout")
        self.log += f"{output}\n"
        return ended.ok, output

    def _stray(self, step: Test, name: str, sonames: set[str]) -> str | None:
        """A soname that doesn't load from the candidate. A pass on the old library would prove nothing."""
        loaded = Loaded(self._sh(step, f"ldd ./{shlex.quote(name)}", _SECONDS)[1])
        prefix = posixpath.normpath(self.side.job.inputs.paths(self.side.session)["PREFIX"])
        return next((s for s in sorted(sonames) if not loaded.path_of(s).startswith(f"{prefix}/")), None)

    def _smoke(self, step: Test, tests: list[str]) -> _Failures:
        command = sh.assignments({"binding": step.name, "ranks": "3"}) + "smoke_launch"
        is_ok, output = self._sh(step, command, _SECONDS)
        return {} if is_ok else dict.fromkeys(tests, _first_words(output))

    def _cases(self, step: Test, tests: list[str]) -> _Failures:
        names = {test.rpartition(" ")[2]: test for test in tests}
        output = self._sh(
            step, conformance.run_elsewhere(f'"$PWD/{CONFORMANCE}"', groups=tuple(names)), step.seconds
        )[1]
        entries = journal.read(output).cases
        unreached = journal.Entry(text=f"it was never reached: {_first_words(output)}")
        found = {test: entries.get(name, unreached) for name, test in names.items()}
        return {test: e.text or "it never ended" for test, e in found.items() if e.outcome == "failed"}


def _first_words(output: str) -> str:
    return next((line.strip()[:200] for line in output.splitlines() if re.search(r"\w", line)), "")
