"""Reading format 1. Its files are never rewritten."""

import re
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ci_mpi.diagnosis.failure import Failure
from ci_mpi.inputs.cache import digest
from ci_mpi.matrix.cell import Cell
from ci_mpi.results.outcome import Outcome, Status, TestResult, failed, tallies
from ci_mpi.results.record import Origin, Record


class _Test(Struct):
    status: Status
    failure: Failure | None = None
    flaky: bool = False
    phase: str | None = None


class _Record(_Test):
    """What format 2 holds in another way."""

    run: str = ""
    key: str | None = None
    source: Origin | None = None
    tests: dict[str, _Test] = {}


def migrated(data: bytes) -> tuple[Record, list[TestResult]]:
    old = msgspec.json.decode(data, type=_Record)
    tests = [_test(name, test) for name, test in old.tests.items()]
    # Beside a downstream project's build stand its commands.
    built = {test.suite for test in tests if not test.name and not test.failure}
    tests = [replace(test, step=test.name) if test.suite in built else test for test in tests]
    failing = tuple(test for test in tests if test.failure)
    # The cell's failure was the first failed test's, if there was one.
    in_a_test = any(test.failure == old.failure for test in failing)
    changed: dict[str, Any] = {
        "build": Outcome(status="passed") if in_a_test else _outcome(old, bool(old.key)),
        "failed_tests": failing,
        "suites": tallies((), tests),
        "source": old.source and _origin(old.source),
        "inputs": {"format 1": old.key or ""},  # only the key tells that two are of the same inputs
        "first_run": old.run,
        "built": old.run,
    }
    return msgspec.convert(msgspec.json.decode(data) | msgspec.to_builtins(changed), Record), tests


def settings_hash(cell: Cell) -> str:
    """The `definition` that format 1 stored for a cell."""
    uses = [(used.name, used.version, used.configure) for used in cell.uses]
    checks = [{"name": check.name, "run": check.run, "junit": check.junit} for check in cell.checks]
    extras = [cell.launcher, checks, [project.package.name for project in cell.downstream], bool(cell.skip)]
    settings = [cell.package.configure, cell.package.env, cell.run_env, uses, extras]
    return digest(msgspec.json.encode(settings).decode())[:16]


def _outcome(old: _Test, was_run: bool = True) -> Outcome:
    if not (failure := old.failure):
        return Outcome(status=old.status, phase=old.phase)
    from_log = (failure.line or failure.cause == "unknown") and old.phase != "verify"
    is_own = failure.log and old.phase not in ("configure", "make")
    log = f"logs/{failure.log}" if is_own else f"{old.phase}.log" if was_run else None
    return replace(failed(failure, old.phase, log), attempts=1 + old.flaky, rules="" if from_log else None)


def _test(label: str, old: _Test) -> TestResult:
    suite, _, name = label.partition(": ")
    return TestResult(suite=suite, name=name, **msgspec.structs.asdict(_outcome(old)))


def _origin(old: Origin) -> Origin:
    """A commit or a Debian file's name stood in brackets after the address."""
    if not (parts := re.fullmatch(r"([^/].*) \((\S+)\)", old.location)):
        return old
    if parts[1].startswith("git+"):
        return replace(old, location=parts[1], commit=parts[2])
    return replace(old, location=parts[1], note=parts[2])
