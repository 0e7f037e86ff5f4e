"""A plan cut down to the steps that one regression needs, for bisect."""

from dataclasses import replace

from ci_mpi import sh
from ci_mpi.matrix.cell import Focus
from ci_mpi.recipes.plan import Plan
from ci_mpi.recipes.steps import Suite


def focused(plan: Plan, focus: Focus | None) -> Plan:
    if not focus:
        return plan
    phases = [step.phase for step in plan.building]
    if focus.phase in phases:
        end = len(phases) - phases[::-1].index(focus.phase)
        return replace(plan, building=plan.building[:end], verifying=(), suites=())
    own = [suite for suite in plan.suites if suite.name == focus.suite]
    gates = [suite for suite in plan.suites if suite.gates and own and suite not in own]
    return replace(plan, suites=(*gates, *(_narrowed(suite, focus) for suite in own)))


def _narrowed(suite: Suite, focus: Focus) -> Suite:
    if not focus.test:
        return suite
    only = f"export {sh.assignments({'ONLY': focus.test})}"
    tests = (replace(t, prelude=t.prelude + only) if t.name == focus.step else t for t in suite.tests)
    return replace(suite, tests=tuple(tests))
