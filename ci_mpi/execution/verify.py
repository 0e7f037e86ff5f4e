"""The verify phase: whether an install is whole, and the inventory of what it offers."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from ci_mpi.execution.abi_probe import AbiProbe
from ci_mpi.execution.causes import Causes
from ci_mpi.execution.step_runner import Ran, StepRunner
from ci_mpi.inspection.inventory import Inventory, answers
from ci_mpi.inspection.loader import Loaded, Unresolved
from ci_mpi.recipes.environment import passed_on, variable
from ci_mpi.recipes.plan import CAPABILITY, COMPONENT, LOADER_LOG
from ci_mpi.recipes.recipe import load
from ci_mpi.recipes.steps import ListComponents, ListLibraries, ProbeAbi, Verify, VerifyCuda
from ci_mpi.results.inventory import Features, write_parts
from ci_mpi.results.outcome import Outcome


@dataclass
class Verifier:
    steps: StepRunner
    causes: Causes
    loads: dict[str, str] = field(default_factory=dict)
    components: list[str] | None = None
    capabilities: tuple[str, ...] | None = None
    has_cuda: bool = False

    @cached_property
    def probe(self) -> AbiProbe:
        return AbiProbe(self.steps)

    def run(self) -> Outcome:
        failures = map(self._failure, self.steps.job.plan.verifying)
        return next(filter(None, failures), Outcome(status="passed"))

    def write_inventory(self, bindings: Collection[str] | None) -> dict[str, str]:
        """Written even if tests fail, since such a build may have lost features too."""
        steps = self.steps
        if self.components is None and load(steps.job.cell.package.recipe).components:
            return {}
        components = tuple(sorted(set(self.components or ())))
        features = Features(
            components,
            None if bindings is None else tuple(sorted(bindings)),
            self._inventory.files,
            self.capabilities,
        )
        steps.session.download("config.log", "CMakeCache.txt")
        return write_parts(
            steps.logs,
            features,
            self._inventory.abi(self.probe.found),
            answers(steps.work, steps.paths, steps.secrets),
        )

    @cached_property
    def _inventory(self) -> Inventory:
        package, inputs = self.steps.job.cell.package, self.steps.job.inputs
        self.steps.session.download("prefix/")
        prefix = inputs.mounts["PREFIX"][1].local.resolve() if "PREFIX" in inputs.mounts else None
        if not prefix and "PREFIX" not in inputs.places:
            prefix = self.steps.work / "prefix"
        return Inventory(prefix, load(package.recipe), shared=bool(package.installed))

    def _failure(self, step: Verify) -> Outcome | None:
        if isinstance(step, ProbeAbi):
            self.probe.run(step, self._inventory)
            return None
        ran = self.steps.run(step)
        if not ran.exit.ok:
            outcome = self.causes.of(ran)
            is_telling = outcome.status == "error" or ran.exit.cut_short
            return self.causes.stated(ran, *step.cause) if step.cause and not is_telling else outcome
        match step:
            case ListComponents():
                self.components = re.findall(f"^{COMPONENT}(\\S+)", ran.output(), re.M)
                self.capabilities = tuple(re.findall(f"^{CAPABILITY}(.+)", ran.output(), re.M))
            case VerifyCuda():
                self.has_cuda = True
            case ListLibraries():
                return self._unresolved(ran)
        return None

    def _unresolved(self, ran: Ran) -> Outcome | None:
        cell, paths, loaded = self.steps.job.cell, self.steps.paths, Loaded(ran.output())
        wanted = {
            used.name: (library, paths[variable(used, "PREFIX")])
            for used in cell.uses
            if (library := load(used.recipe).library)
        }
        self.loads = {name: min(loaded.copies(library), default="") for name, (library, _) in wanted.items()}
        own = {posixpath.basename(name) for name in self._inventory.files}
        found = [
            *loaded.unresolved(paths["PREFIX"], self._inventory.exports, own, bool(cell.package.installed)),
            *loaded.strays(wanted, passed_on(cell)),
        ]
        outcomes = [self._outcome(ran, one) for one in found[:5]]
        if not (failures := [outcome.failure for outcome in outcomes if outcome.failure]):
            return None
        return replace(outcomes[0], failure=replace(failures[0], further=tuple(failures[1:])))

    def _outcome(self, ran: Ran, one: Unresolved) -> Outcome:
        lines = ran.log.read_text(errors="replace").split("\n")
        line = next((number for number, text in enumerate(lines, 1) if one.subject in text), None)
        outcome = self.causes.stated(ran, one.cause, one.subject, one.text, line=line, log=LOADER_LOG)
        if one.cause == "unresolved-symbol":  # The rules know which library has a well-known symbol.
            (message := self.steps.work.parent / "unresolved").write_text(f"{one.text}\n")
            named = self.causes.diagnose(message)
            if named and named.cause in ("missing-libm", "missing-link-library"):
                return replace(outcome, failure=replace(named, line=line, log=LOADER_LOG))
        return outcome
