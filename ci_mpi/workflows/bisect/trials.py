"""Building commits, apart from the project's results, and comparing each with the good end."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ci_mpi.comparison import rates, verdict
from ci_mpi.comparison.findings import Judge
from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.outcome import Change, Comparison, Pair
from ci_mpi.execution.events import Observer
from ci_mpi.execution.options import Options
from ci_mpi.execution.provisioner import Provisioner
from ci_mpi.inputs.repository import Repository
from ci_mpi.matrix.cell import Cell, Focus, Source
from ci_mpi.recipes.recipe import load
from ci_mpi.recipes.steps import SOUNDNESS
from ci_mpi.results.evidence import Evidence
from ci_mpi.results.installs import KeptTrees
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store
from ci_mpi.results.validity import Policy
from ci_mpi.scheduling.local import Result, Runner
from ci_mpi.workflows.confirmation import Confirmation

_SECOND_LOOK = 12  # attempts at each test, where the ends seem alike


class _TrialConfirmation(Confirmation):
    def _to_rebuild(self, change: Change, pair: Pair) -> list[Record]:
        return []  # The ends were built together, and so will the culprit and its parent be.


class Trials:
    """Results are stored as usual, in a directory of their own. That is all it takes to resume."""

    def __init__(
        self,
        cell: Cell,
        repository: Repository,
        home: Path,
        options: Options,
        observer: Observer,
        rules: Expectations,
    ) -> None:
        self._cell, self._repository, self._home, self._observer = cell, repository, home, observer
        self.store = Store(home / "results")
        policy = Policy(reuse_failures=True, incremental=True)
        self._options = dataclasses.replace(options, store=self.store, policy=policy)
        self._rules = rules
        self._judge = Judge(self.store, dataclasses.replace(rules, speed=replace(rules.speed, measure=False)))
        self._results: dict[str, Result] = {}
        self._trees: set[str] = set()
        self._lanes: dict[int | str, int | str] = {}  # those that have another's checkout and tree

    def go_on_from_good(self) -> None:
        """Give the first lane the good end's tree. The good end can't be built or tested after this."""
        self._lanes = {0: "good", 1: 0}

    def cell(self, commit: str, lane: int | str, focus: Focus | None = None, label: str = "") -> Cell:
        """The cell at a commit, which stays checked out until its lane is used again."""
        source, package = (
            self._repository.check_out(commit, self._home / f"checkout-{self._lanes.get(lane, lane)}"),
            self._cell.package,
        )
        lacks_configure = bool(load(package.recipe).autogen) and not (source / "configure").exists()
        package = replace(
            package,
            version=f"{package.version}+{label}g{commit[:10]}",
            sources=(Source(str(source)),),
            autogen=package.autogen or lacks_configure,
            autogen_if_missing=False,
            installed=None,
        )
        return replace(self._cell, package=package, focus=focus)

    def ends(self, good: str, bad: str, wanted: str | None) -> Iterator[Comparison]:
        """Ever closer looks at the two ends. Only after the last are the steps timed too."""
        # The good end has a name of its own, since it may be built as a step too.
        self._good, worse = self.cell(good, "good", label="good."), self.cell(bad, 0)
        whole = replace(self._options.policy, incremental=False)
        yield from self._compare([worse], [self._good], whole, Confirmation)
        # A flaky test may have been lucky.
        tests = self.store.tests(self._results[worse.id].record).values()
        chosen = (test.id for test in tests if (wanted in test.id if wanted else test.suite != SOUNDNESS))
        if quotas := dict.fromkeys(chosen, rates.FLAKY_ATTEMPTS if wanted else _SECOND_LOOK):
            yield from self._compare([worse], [], replace(whole, quotas={worse.id: quotas}), Confirmation)
        if self._rules.speed.measure:
            self._judge = Judge(self.store, self._rules)
            yield from self._compare([worse], [], whole, Confirmation)

    def compare(self, cells: Sequence[Cell], quotas: Mapping[str, int], *, clean: bool) -> list[Comparison]:
        wanted = {cell.id: dict(quotas) for cell in cells}
        policy = replace(self._options.policy, clean=clean, quotas=wanted)
        return self._compare(cells, [], policy, _TrialConfirmation)

    def _compare(
        self, cells: Sequence[Cell], more: Sequence[Cell], policy: Policy, confirmation: type[Confirmation]
    ) -> list[Comparison]:
        # A runner reads each source once, and the checkouts have changed.
        runner = Runner(dataclasses.replace(self._options, policy=policy), self._observer)
        # Even a whole build leaves its tree for the next step, and the good end's install stays the same.
        runner.provisioner = Provisioner(self._options, self._observer, runner.stop)
        self._results |= {result.record.id: result for result in runner.run([*more, *cells])}
        known = {cell.id: cell for cell in (self._good, *cells)}
        self._trees |= {key for cell_id in known if (key := self._results[cell_id].record.build_key)}
        return [
            confirmation(runner, self._results, partial(self._judged, c), lambda _, r: known[r.id]).verdict()
            for c in cells
        ]

    def _judged(self, cell: Cell) -> Comparison:
        new, old = (Evidence.of(self._results[one.id].record, self.store) for one in (cell, self._good))
        name = f"{cell.package.name}@{cell.package.version}"
        return verdict.compare(name, [Pair(cell.axes, new, old, "the good end")], self._judge)

    def discard_trees(self, but: Record | None) -> None:
        for build_key in self._trees - {but and but.build_key}:
            KeptTrees(self._options.cache).discard(build_key)
