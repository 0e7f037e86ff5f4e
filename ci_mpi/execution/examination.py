"""Everything after install, for one cell: verify, the suites, and the record of it all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from ci_mpi import disk
from ci_mpi.errors import MachineryError
from ci_mpi.execution import old_programs
from ci_mpi.execution.causes import Causes
from ci_mpi.execution.cores import Cores
from ci_mpi.execution.options import Options
from ci_mpi.execution.records import machinery_failure, record_of
from ci_mpi.execution.step_runner import StepRunner
from ci_mpi.execution.testing import Tester
from ci_mpi.execution.verify import Verifier
from ci_mpi.inputs import named_files
from ci_mpi.inspection.remarks import remarks
from ci_mpi.recipes.environment import nodes
from ci_mpi.recipes.validation import DEVICE_BUFFERS, TWO_NODES
from ci_mpi.results.installs import Install
from ci_mpi.results.inventory import write_parts
from ci_mpi.results.outcome import Outcome, TestResult, failed, tallies
from ci_mpi.results.record import Record, new_run
from ci_mpi.secrecy import masked_values

Examined = tuple[Record, list[TestResult]]


@dataclass(frozen=True)
class Built:
    outcome: Outcome  # through install
    install: Install
    is_kept: bool = False


def examine(built: Built, steps: StepRunner, cores: Cores, options: Options) -> Examined:
    job, cell, causes = steps.job, steps.job.cell, Causes(steps, options.rules)
    verifier = Verifier(steps, causes)
    tester = Tester(steps, causes, cores, options.policy.quotas.get(cell.id, {}))
    ours = [options.store.root, options.cache.root, options.cache.scratch]
    reads = named_files.states(job.named_paths, ours)
    build, inventory = built.outcome, {}
    try:
        if not build.failure:
            if not (build := verifier.run()).failure:
                tester.run()
                old_programs.keep(steps, tester.launched())
            is_known = not build.failure and not tester.launched(ever=False)
            bindings = {step.binding for step in tester.launched()} - {DEVICE_BUFFERS, TWO_NODES}
            inventory = verifier.write_inventory(bindings if is_known else None)
            inventory |= _remarks(built.install, steps) if inventory else {}
    except (MachineryError, OSError) as error:
        build = build if build.failure else _lost(error, steps)
    launched = {step.binding for step in tester.launched()}
    cuda = "ran-on-gpu" if DEVICE_BUFFERS in launched else "built-in" if verifier.has_cuda else "requested"
    facts = {"image": job.identity, **job.facts(), "cuda": cell.cuda and cell.cuda.name}
    environment = {name: value for name, value in facts.items() if value and name[0] != "#"}
    # A file that the checks changed is their output, and must not make the result invalid.
    unchanged = {path: state for path, state in reads.items() if not named_files.changed({path: state})}
    record = record_of(
        cell,
        _masked(build, Outcome, steps.secrets),
        **msgspec.structs.asdict(replace(job.provenance, reads=unchanged)),
        built=built.install.built,
        rebuilt=options.policy.rebuild,
        loads=masked_values(verifier.loads, steps.secrets),
        configure=masked_values(job.plan.configure, steps.secrets),
        required=job.plan.required,
        environment=masked_values(environment, steps.secrets),
        clean=built.install.is_clean,
        incremental=built.install.incremental,
        objects_reused=built.install.objects_reused,
        kept_install=built.is_kept,
        cuda_level=cuda if cell.cuda else "none",
        nodes=2 if TWO_NODES in launched else nodes(cell) if launched else 0,
        inventory=inventory,
        unprobed=verifier.probe.unprobed,
    )
    return _with_tests(record, tester)


def _remarks(install: Install, steps: StepRunner) -> dict[str, str]:
    log = disk.read_inside(steps.logs, "make.log", 256 << 20)
    found = remarks(steps.work, steps.paths["WORK"], log, is_whole=install.is_clean)
    return write_parts(steps.logs, found)


def top_up(earlier: Record, steps: StepRunner, cores: Cores, options: Options) -> Examined:
    """An earlier try, continued with more attempts at some of its tests."""
    quotas = options.policy.quotas[earlier.id]
    tester = Tester(steps, Causes(steps, options.rules), cores, quotas, options.store.tests(earlier))
    record = replace(earlier, run=new_run())
    try:
        tester.top_up()
    except (MachineryError, OSError) as error:
        record = replace(record, build=_masked(_lost(error, steps), Outcome, steps.secrets))
    return _with_tests(record, tester)


def _lost(error: Exception, steps: StepRunner) -> Outcome:
    return failed(machinery_failure(error, steps.job.cell), steps.phase, f"{steps.phase}.log")


def _with_tests(record: Record, tester: Tester) -> Examined:
    steps = tester.steps
    tests = _masked(tester.tests, list[TestResult], steps.secrets)
    failing = tuple(test for test in tests if test.failure)
    bad = {outcome.phase for outcome in (record.build, *failing) if outcome.failure and not outcome.known}
    phases = tuple(replace(phase, passed=phase.name not in bad) for phase in steps.phases.values())
    suites = tallies((suite.name for suite in steps.job.plan.suites), tests)
    return replace(record, failed_tests=failing, suites=suites, phases=phases), tests


def _masked[T](value: T, kind: Any, secrets: Sequence[str]) -> T:
    result: T = msgspec.convert(masked_values(msgspec.to_builtins(value), secrets), kind)
    return result
