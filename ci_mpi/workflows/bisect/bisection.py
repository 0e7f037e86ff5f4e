"""From a good and a bad commit to the first bad one."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ci_mpi import disk
from ci_mpi.comparison.outcome import INCOMPLETE, Comparison, Request
from ci_mpi.errors import CiMpiError, MachineryError, UsageError
from ci_mpi.execution import cores
from ci_mpi.execution.edits import BUILD_SYSTEM
from ci_mpi.execution.events import Observer
from ci_mpi.execution.options import Options
from ci_mpi.inputs import git
from ci_mpi.inputs.cache import digest
from ci_mpi.inputs.repository import Repository, commit_in, is_repository
from ci_mpi.matrix import selection, values, versions
from ci_mpi.matrix.cell import Cell
from ci_mpi.recipes.recipe import load
from ci_mpi.results.record import Record
from ci_mpi.workflows.bisect.regressions import Regression, choose, regressions
from ci_mpi.workflows.bisect.requests import with_requests
from ci_mpi.workflows.bisect.search import Mark, Search
from ci_mpi.workflows.bisect.trials import Trials
from ci_mpi.workflows.project import Project
from ci_mpi.workflows.remedy import cell_of

_MOST_LANES = 3  # each starts with a whole build
_MOST_BISECTIONS = 5  # a night
_MOST_ERRORS = 6  # in a row. By then it is the machine, and not the commits


@dataclass(frozen=True)
class Trial:
    commit: str
    mark: Mark
    why: str  # of a skip
    record: Record | None


@dataclass(frozen=True)
class Answer:
    cell: str
    repository: str
    good: str
    bad: str
    regression: Regression
    others: Sequence[Regression]
    suspects: dict[str, str]  # oldest first, each with its subject, author and date
    is_confirmed: bool  # clean builds show the last suspect bad, and the commits before the suspects good
    steps: Sequence[Trial]
    confirmations: Sequence[Trial]
    results: Path

    @property
    def first_bad(self) -> str | None:
        return next(iter(self.suspects)) if len(self.suspects) == 1 else None

    @property
    def witness(self) -> Record | None:
        last = next(reversed(self.suspects))
        return next(trial.record for trial in reversed(self.confirmations) if trial.commit == last)


def bisect(project: Project, request: Request, options: Options, observer: Observer) -> Answer:
    cell = _cell(project, request.cell)
    address = _address(cell, request.repo)
    home = options.cache.root / "bisections" / digest(address, cell.id, str(project.store.root))[:16]
    if not (lock := disk.try_lock(home.with_suffix(".lock"))):
        raise UsageError(f"another run is bisecting {cell.id}. Try again when it has ended.")
    with lock:
        home.mkdir(exist_ok=True)
        os.utime(home)  # prune goes by last use
        repository = Repository(address, home / "mirror.git", options.offline)
        good, bad = (repository.commit(*_names(project, cell, ref)) for ref in (request.good, request.bad))
        if not (parents := repository.between(good, bad)):
            how = "is the same commit as" if good == bad else "comes before"
            raise UsageError(f"--bad {request.bad} {how} --good {request.good}")
        bases = [base for base in repository.merge_bases(good, bad) if base != good]
        trials = Trials(cell, repository, home, options, observer, project.expectations)
        for ends in trials.ends(good, bad, request.regression):
            if regression := choose(found := regressions(ends), request.regression):
                break
        else:
            raise _nothing_to_follow(ends, request)
        observer.note(cell.id, f"following {regression.change.kind}: {regression.summary}")
        lanes = max(1, min((options.jobs or cores.available()) // 2, _MOST_LANES))
        changes = repository.changes(good, bad)
        reconfiguring = {
            commit for commit, name, comes_or_goes in changes if comes_or_goes or BUILD_SYSTEM.search(name)
        }
        # If the bad end doesn't build, only the good end has left objects, and no step needs its install.
        focus = regression.focus(one_test=False)
        built: str | None = bad
        if focus and focus.phase in ("autogen", "configure", "make"):
            built = good
            trials.go_on_from_good()
        if cell.platform.ssh or cell.package.patches or regression.is_speed:
            built = None  # every step is dear, wherever it is
        walk = _Walk(cell.id, trials, regression, Search(parents, reconfiguring), lanes, built, observer)
        suspects, is_confirmed = walk.to_the_end(bases)
        answer = Answer(
            cell.id,
            str(repository),
            good,
            bad,
            regression,
            [other for other in found if other is not regression],
            {commit: repository.describe(commit) for commit in suspects},
            is_confirmed,
            walk.steps,
            walk.confirmations,
            trials.store.root,
        )
        trials.discard_trees(but=answer.witness)
        return answer


def with_suspects(
    comparison: Comparison, project: Project, options: Options, observer: Observer
) -> tuple[Comparison, list[str]]:
    """Bisect a comparison's regressions. What goes wrong is returned, and changes no verdict."""
    changes, problems, begun = [], [], 0
    for change in with_requests(comparison, project).changes:
        if change.bisect and (begun := begun + 1) <= _MOST_BISECTIONS:
            try:
                change = replace(change, suspects=bisect(project, change.bisect, options, observer).suspects)
            except (CiMpiError, OSError) as error:
                problems.append(f"cannot bisect {change.summary}: {error}")
        changes.append(change)
    if begun > _MOST_BISECTIONS:
        problems.append(f"only the first {_MOST_BISECTIONS} of {begun} regressions were bisected")
    return replace(comparison, changes=tuple(changes)), problems


class _Walk:
    def __init__(
        self,
        name: str,
        trials: Trials,
        regression: Regression,
        search: Search,
        lanes: int,
        built: str | None,
        observer: Observer,
    ) -> None:
        self._name, self._trials, self._regression = name, trials, regression
        self._search, self._lanes, self._observer = search, lanes, observer
        self._built = built  # the commit in the first lane's tree
        self._errors = 0
        self.steps: list[Trial] = []
        self.confirmations: list[Trial] = []

    def to_the_end(self, bases: Sequence[str]) -> tuple[list[str], bool]:
        """With shortcuts first. If clean builds disagree, once more with clean builds alone."""
        search = self._search
        self._refuse_bad(self._try(bases, self.confirmations, clean=True))
        marks = self._narrow({}, clean=False)
        suspects = search.suspects(marks)
        expected: dict[str, Mark] = dict.fromkeys(search.border(suspects), "good")
        expected |= {suspects[0]: "skip", suspects[len(suspects) // 2 - 1]: "skip", suspects[-1]: "bad"}
        clean = self._try(list(expected), self.confirmations, clean=True)
        if clean == expected:
            return suspects, True
        self._observer.note(self._name, "clean builds don't bear that out, so only they are used now")
        marks = self._narrow(clean, clean=True)
        suspects = search.suspects(marks)
        border, confirmed = search.border(suspects), {trial.commit for trial in self.confirmations}
        unconfirmed = [commit for commit in (*border, suspects[-1]) if commit not in confirmed]
        marks |= self._try(unconfirmed, self.confirmations, clean=True)
        self._refuse_bad({commit: marks[commit] for commit in border})
        if marks[suspects[-1]] != "bad":
            problem = f"a clean build of {suspects[-1][:10]} doesn't show the regression again"
            raise MachineryError("unknown", f"{problem}. Its results are in {self._trials.store.root}")
        return suspects, all(marks[commit] == "good" for commit in border)

    def _refuse_bad(self, ancestors: dict[str, Mark]) -> None:
        for commit in (commit for commit, mark in ancestors.items() if mark == "bad"):
            raise UsageError(
                f"{commit[:10]} has the regression already, and comes before a good commit, which has a fix "
                f"that the bad end lacks. To go further back, give --bad {commit[:10]} and an older --good."
            )

    def _narrow(self, known: dict[str, Mark], *, clean: bool) -> dict[str, Mark]:
        marks = dict(known)
        while commits := self._search.next(marks, self._lanes, None if clean else self._built):
            self._built = self._built and commits[0]
            self._observer.note(self._name, f"{len(self._search.suspects(marks))} commits are left")
            marks |= self._try(commits, self.steps, clean=clean)
        return marks

    def _try(self, commits: Sequence[str], journal: list[Trial], *, clean: bool) -> dict[str, Mark]:
        # A test may depend on those before it, so a clean build runs its whole suite.
        focus, cells, tried = self._regression.focus(one_test=not clean), {}, []
        # Timings are stored by cell, so under another name a clean build is timed anew.
        label = "clean." if clean and self._regression.is_speed else ""
        for lane, commit in enumerate(commits):
            try:
                cells[commit] = self._trials.cell(commit, lane, focus, label)
            except MachineryError as error:  # such as a submodule's commit that was never published
                tried.append(Trial(commit, "skip", str(error), None))
        if cells:
            comparisons = self._trials.compare(list(cells.values()), self._regression.quotas, clean=clean)
            for commit, comparison in zip(cells, comparisons, strict=True):
                tried.append(Trial(commit, *self._regression.mark(comparison), comparison.pairs[0].candidate))
        for trial in tried:
            journal.append(trial)
            said = f"{trial.commit[:10]} is {'skipped: ' + trial.why if trial.why else trial.mark}"
            self._observer.note(self._name, said)
            is_error = trial.mark == "skip" and trial.record and trial.record.status == "error"
            self._errors = self._errors + 1 if is_error else 0
            if self._errors == _MOST_ERRORS:
                problem = f"{_MOST_ERRORS} commits in a row could not be tested: {trial.why}"
                raise MachineryError("unknown", f"{problem}. Mend that, and the same command resumes.")
        return {trial.commit: trial.mark for trial in tried}


def _cell(project: Project, pattern: str) -> Cell:
    try:
        cells = selection.select(project.matrix, [pattern])
    except UsageError as unlisted:
        try:  # a snapshot or a candidate
            return cell_of(project, project.latest(pattern))
        except UsageError:
            raise unlisted from None
    cells = [cell for cell in cells if cell.id == pattern] or cells
    if len(cells) > 1:
        ids = ", ".join(cell.id for cell in cells[:5])
        raise UsageError(f"'{pattern}' matches {len(cells)} cells. Name one: {ids}")
    [cell] = project.vetted(cells)
    if cell.skip:
        raise UsageError(f"{cell.id} is skipped: {cell.skip}")
    return cell


def _address(cell: Cell, given: str | None) -> str:
    own = [source.location for source in cell.package.sources]
    found = [git.split(place)[0] for place in own if place.startswith("git+")]
    found += [place for place in own if os.path.isdir(place) and is_repository(place)]
    if not (address := given or next(iter(found), None) or load(cell.package.recipe).repository):
        raise UsageError(f"no git repository of {cell.package.name} is known. Name one with --repo.")
    address = address.removeprefix("git+")
    return address if ":" in address and not os.path.exists(address) else values.path(address, Path.cwd())


def _names(project: Project, cell: Cell, ref: str) -> list[str]:
    """What git may know a reference or a version by."""
    version = versions.as_typed(ref.removeprefix(f"{cell.package.name}@"))
    catalogue = project.matrix.mpis.get(cell.package.name)
    listed = catalogue.package(version).sources if catalogue and version in catalogue.versions else ()
    names = [ref, *(git.split(s.location)[1] for s in listed if s.location.startswith("git+")), version]
    if versions.release_of(version):
        names.append(values.for_version(load(cell.package.recipe).tag or "v{version}", version))
    return [*names, *filter(None, [commit_in(version)])]


def _nothing_to_follow(ends: Comparison, request: Request) -> CiMpiError:
    if names := ", ".join(repr(one.name) for one in regressions(ends)[:20]):
        return UsageError(
            f"no regression between the two ends matches '{request.regression}'. They are: {names}"
        )
    for change in ends.changes:
        if change.kind in INCOMPLETE:
            return MachineryError("unknown", f"the two ends could not be compared: {change.summary}")
    seen = "".join(f"; {change.kind}: {change.summary}" for change in ends.changes[:3])
    return UsageError(f"{request.bad} is no worse than {request.good}, so there is nothing to bisect{seen}")
