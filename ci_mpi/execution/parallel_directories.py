"""Configuring, making and installing an Automake project's directories side by side, to fill many cores.

Automake visits them one after another. Here each waits only for the earlier ones whose libraries it links.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ci_mpi import disk, sh
from ci_mpi.execution.cores import Cores
from ci_mpi.execution.step_runner import Ran, StepRunner
from ci_mpi.recipes.recipe import load
from ci_mpi.recipes.steps import Step, program

_FEWEST_CORES = 4  # with fewer, it gains too little to give up a clean build
_DESCRIPTION = re.compile(r"^ci-mpi directory: (.*)\|(.*)\|(.*)\|(.*)\|(.*)$", re.M)
_RULES, _SCHEDULE, _SITE = "directory.mk", "schedule.mk", "config.site"
# Open MPI writes configure's arguments into its libraries, so --no-create can't be one of them.
_WITHOUT_CONFIG_STATUS = f"""\
echo 'no_create=yes; unset CONFIG_SITE' >"$TMPDIR/{_SITE}"
export CONFIG_SITE="${{CONFIG_SITE:-$TMPDIR/{_SITE}}}"
"""


@dataclass(frozen=True)
class Directory:
    path: str  # as make gets there, perhaps through a link
    subdirectories: Sequence[str]  # these two are real paths
    links_from: Sequence[str]
    traits: Sequence[str]


class ParallelDirectories:
    """For one build. Whatever fails here is left to upstream's own command, whose outcome counts."""

    def __init__(self, steps: StepRunner, cores: Cores) -> None:
        self._steps, self._cores = steps, cores
        self._is_scheduled = False
        self.is_used = False  # until then the build is a clean one

    @staticmethod
    def suits(steps: StepRunner, cores: Cores) -> bool:
        return bool(
            load(steps.job.cell.package.recipe).parallel_directories
            and cores.count >= _FEWEST_CORES
            and steps.session.shares_files
            and re.match(r"GNU Make ([4-9]|\d\d)\.", steps.job.facts().get("make", ""))
        )

    def configure(self, step: Step) -> Ran:
        """Every test runs as usual. Only the writing of the makefiles is shared out."""
        ran = self._steps.run(step, _WITHOUT_CONFIG_STATUS)
        if not ran.exit.ok:
            return ran
        self.is_used = True
        with self._cores.borrow() as jobs:
            return self._steps.run(replace(step, command=program("config_status.sh")), f"JOBS={jobs}\n")

    def run(self, step: Step, extra: str) -> Ran | None:
        """Make, and then install. None if upstream's own command must take over."""
        steps, self.is_used = self._steps, True
        if step.phase == "make":
            disk.write_atomically(steps.work / _RULES, program(_RULES).encode())
            listing = f'make -O --no-print-directory -f Makefile -f "$WORK/{_RULES}" ci-mpi-list'
            ran = steps.run(replace(step, command=listing, log="logs/directories.txt"), extra)
            if ran.exit.cut_short:
                return ran
            if order := ran.exit.ok and _in_order(ran.output()):
                text = "".join(_schedule(order, f"{steps.session.work}/{_RULES}"))
                disk.write_atomically(steps.work / _SCHEDULE, text.encode())
                self._is_scheduled = True
        if not self._is_scheduled:
            return None
        schedule = sh.assignments({"schedule": f'-f "$WORK/{_SCHEDULE}"'})
        ran = steps.run(step, f'{extra}{schedule}MAKE_ARGUMENTS="${{MAKE_ARGUMENTS-}} $schedule"\n')
        if ran.exit.ok or ran.exit.cut_short:
            return ran
        # Its errors may come from the order alone, and must not be taken for the cause.
        ran.log.rename(steps.logs / "logs" / f"parallel-{step.phase}.txt")
        self._is_scheduled = False
        return None


def _in_order(listing: str) -> dict[str, Directory]:
    """By real path, in the order in which Automake would finish them. Empty if one is missing."""
    found = {
        real: Directory(path, *map(str.split, lists)) for real, path, *lists in _DESCRIPTION.findall(listing)
    }
    if not found or any(name not in found for one in found.values() for name in one.subdirectories):
        return {}
    order: dict[str, Directory] = {}

    def visit(real: str) -> None:
        if one := found.pop(real, None):
            for name in (*one.subdirectories, real):
                if name == real:
                    order.setdefault(real, one)
                else:
                    visit(name)

    visit(next(iter(found)))
    return order


def _schedule(order: Mapping[str, Directory], rules: str) -> Iterator[str]:
    """A makefile. `all.N` makes one directory, and `all-before.N` all that come before it."""
    numbers = {real: number for number, real in enumerate(order)}

    def owner(real: str) -> int:
        return (
            numbers.get(real, len(order))
            if real in numbers or real == "/"
            else owner(posixpath.dirname(real))
        )

    for goal in ("all", "install"):
        yield f".PHONY: {goal}\n{goal}: {goal}-before.{len(order)}\n{goal}-before.0:\n"
    for number, one in enumerate(order.values()):
        make = f"\t@cd {one.path} && $(MAKE)"
        linked = sorted({other for other in map(owner, one.links_from) if other < number})
        for goal, options in (("all", ""), ("install", "--eval=.NOTPARALLEL: ")):  # hooks may rely on that
            waits = [f"{goal}.{other}" for other in linked]
            if {"ordered-all", f"ordered-{goal}"} & set(one.traits):
                waits = [f"{goal}-before.{number}"]
            if goal == "all" and waits and "objects" in one.traits:
                yield f"objects.{number}:\n{make} -f Makefile -f {rules} ci-mpi-objects\n"
                waits.append(f"objects.{number}")
            target = f"{goal}-am" if one.subdirectories else goal
            yield f"{goal}.{number}: {' '.join(waits)}\n{make} {options}{target}\n"
            yield f"{goal}-before.{number + 1}: {goal}-before.{number} {goal}.{number}\n"
