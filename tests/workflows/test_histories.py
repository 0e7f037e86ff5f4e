"""Random histories through the real store, validity rule, confirmation and comparison.

Only the builds are scripted, so that a thousand commands take seconds.
"""

import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from msgspec.structs import replace

from ci_mpi.comparison.outcome import NO_GO
from ci_mpi.diagnosis import classify
from ci_mpi.execution.options import Options
from ci_mpi.execution.records import record_of
from ci_mpi.inputs.cache import Cache, file_digest
from ci_mpi.matrix.selection import Shard, select
from ci_mpi.results import outcome as outcomes
from ci_mpi.results.outcome import Outcome, failed, pooled, tallies
from ci_mpi.results.record import Origin, new_run, site_of
from ci_mpi.results.validity import Policy, Today, reusable, settings_hash, short_of
from ci_mpi.scheduling.local import Result, Runner
from ci_mpi.workflows.compare import compare
from ci_mpi.workflows.nightly.night import Nightly
from ci_mpi.workflows.project import Project
from ci_mpi.workflows.release import Gate

VARIANTS, VERSIONS = ("a", "b"), ("1", "2")
RANK = {"go": 0, "incomplete": 1, "no-go": 2}
MESSAGES = {
    "widget": "frobnicator 7 gave up",
    "header": "x.c:1:1: fatal error: y.h: No such file or directory",
}
RULE = "rules: [{class: missing-tool, match: '(?P<subject>frobnicator) . gave up'}]"
MATRIX = "variants: {a: {}, b: {configure: --b}}\nrules: [rules.yaml]\nmpi: {m: {recipe: autotools, %s}}"


@dataclass(frozen=True)
class Behaviour:
    build: str | None = None  # the message that it fails with
    races: int | None = None  # and then only in its odd (1) or its even (0) builds
    failures: int = 0  # of its test, in every ten attempts

    @property
    def is_deterministic(self):
        return not (self.build and self.races is not None) and self.failures in (0, 10)


BEHAVIOURS = st.builds(
    Behaviour,
    st.sampled_from([None, None, "widget", *MESSAGES]),
    st.sampled_from([None, None, 0, 1]),
    st.sampled_from([0, 0, 3, 10]),
)


class ScriptedRunner(Runner):
    def __init__(self, world, project, counts, errors=(), **policy):
        super().__init__(
            Options(project.store, Cache(world.root / "cache"), Policy(**policy), rules=project.matrix.rules)
        )
        self.world, self.counts, self.errors, self.rounds = world, counts, errors, 0

    def fetch(self, cells):
        return []

    def carry_out(self, everything, options):
        self.rounds += 1
        assert self.rounds < 10, "the command doesn't end"
        return [self._one(cell, options) for cell in everything]

    def _one(self, cell, options):
        store, policy = options.store, options.policy
        version = self.world.version_of(cell)
        place, quota = (version, cell.variant), policy.quotas.get(cell.id, {})
        history = store.history(cell.axes, site_of(cell))
        stored = reusable(cell, history, Today([settings_hash(cell)]), policy, store)
        if stored and not short_of(stored, quota, store):
            return Result(stored if stored is history.latest else store.renew(stored), True)
        logs = Path(tempfile.mkdtemp(dir=self.world.root))
        behaviour, tests = self.world.behaviours[place], list(store.tests(stored).values()) if stored else []
        if stored:
            record = replace(stored, run=new_run())
        else:
            sha256 = file_digest(self.world.root / f"{version}.tar")
            fields = {"source": Origin("/m.tar", sha256), "key": sha256, "inputs": {"M_ARCHIVE": sha256}}
            build = self._build(place, behaviour, logs)
            record = record_of(cell, build, built=policy.began, rebuilt=policy.rebuild, **fields)
        while not record.build.failure and (
            not tests or tests[0].attempts < max(quota.get("t", 0), 1 if tests[0].ever_passed else 3)
        ):
            tests = [pooled([*tests, self._test(place, behaviour)])]
        record = replace(
            record, failed_tests=tuple(t for t in tests if t.failure), suites=tallies(["t"], tests)
        )
        store.save(record, logs, tests)
        return Result(record)

    def _build(self, place, behaviour, logs):
        if place in self.errors:
            return failed(classify.stated("disk-full", None, "the disk is full"), "make")
        self.counts[place] += 1
        if not behaviour.build or behaviour.races not in (None, self.counts[place] % 2):
            return Outcome(status="passed")
        (logs / "make.log").write_text(MESSAGES[behaviour.build] + "\n")
        rules = self.options.rules
        failure = classify.diagnose(logs / "make.log", failed=True, rules=rules)
        return replace(failed(failure, "make", "make.log"), rules=classify.rules_digest(rules))

    def _test(self, place, behaviour):
        self.counts[place, "t"] += 1
        if self.counts[place, "t"] * 3 % 10 >= behaviour.failures:
            return outcomes.TestResult(suite="t", status="passed")
        failure = classify.stated("test-failure", "t", "FAIL: t")
        return outcomes.TestResult(suite="t", status="failed", failure=failure, failures=1)


PLACES = [(version, variant) for version in VERSIONS for variant in VARIANTS]
RULES = st.sampled_from([RULE, "rules: []"])
ERRORS = st.sets(st.sampled_from(PLACES), max_size=1)


class Histories(RuleBasedStateMachine):
    @initialize(drawn=st.lists(BEHAVIOURS, min_size=4, max_size=4), identical=st.booleans())
    def begin(self, drawn, identical):
        self.root = Path(tempfile.mkdtemp())
        self.behaviours = dict(zip(PLACES, drawn[:2] * 2 if identical else drawn, strict=True))
        self.counts, self.commits, self.was_compared_with_nightly = Counter(), {}, False
        for version in VERSIONS:
            (self.root / f"{version}.tar").write_text(version)
        (self.root / "rules.yaml").write_text("rules: []")
        (self.root / "matrix.yaml").write_text(MATRIX % "source: './{version}.tar', versions: [1, 2]")

    def teardown(self):
        if hasattr(self, "root"):
            shutil.rmtree(self.root)

    def version_of(self, cell):
        return self.commits.get(cell.package.version[-10:], cell.package.version)

    def project(self, results="results", matrix="matrix.yaml"):
        return Project(self.root / matrix, self.root / results)

    def gate(self, results="results", shard="1/1", errors=(), counts=None, rebuild=False):
        project = self.project(results)
        runner = ScriptedRunner(
            self,
            project,
            self.counts if counts is None else counts,
            errors,
            reuse_failures=True,
            rebuild=rebuild,
        )
        return self.sound(Gate(project, "m@2", ["1"], []).run(runner, Shard.parse(shard))[0], project)

    def sound(self, comparison, project):
        for change in (change for change in comparison.changes if change.kind in NO_GO):
            for pair in change.pairs:
                old, new = (self.behaviours[version, pair.axes.variant] for version in VERSIONS)
                assert not (old == new and new.is_deterministic), f"identical sides: {change.summary}"
        if comparison.verdict == "go":
            newest = {history.axes.id: history.latest for history in project.store.histories()}
            assert all(newest[cell.id].is_real for cell in project.matrix.cells)
        return comparison

    @rule(errors=ERRORS, rebuild=st.booleans())
    def release_and_type_it_again(self, errors, rebuild):
        first = self.gate(errors=errors, rebuild=rebuild)
        again = self.gate(errors=errors)
        assert RANK[again.verdict] >= RANK[first.verdict]
        assert compare(self.project(), "m@1", "m@2").verdict == again.verdict

    @rule(version=st.sampled_from(VERSIONS), errors=ERRORS, rules=RULES)
    def run_and_type_it_again(self, version, errors, rules):
        self.change_the_rules(rules)
        project, found = self.project(), []
        before = compare(project, "m@1", "m@2").verdict
        for _ in range(2):
            results = ScriptedRunner(self, project, self.counts, errors).run(
                select(project.matrix, [f"m@{version}"])
            )
            found.append({r.record.id for r in results if project.status(r.record).record.status == "failed"})
        assert found[0] <= found[1]
        if before == "no-go" and version == "2":  # no later try of the candidate makes up for a failure
            assert compare(project, "m@1", "m@2").verdict == "no-go"

    @rule(index=st.sampled_from("12"), errors=ERRORS)
    def shard(self, index, errors):
        assert self.gate(f"shard{index}", f"{index}/2", errors).verdict != "go"

    @rule()
    def merge_in_either_order(self):
        shards, verdicts = sorted(self.root.glob("shard*")), set()
        for order in (shards, shards[::-1]):
            for directory in (*self.root.glob("results"), *order):
                shutil.copytree(directory, self.root / "merged", dirs_exist_ok=True)
            merged = compare(self.project("merged"), "m@1", "m@2")
            verdicts.add((merged.verdict, tuple((change.kind, *change.cells) for change in merged.changes)))
            shutil.rmtree(self.root / "merged", ignore_errors=True)
        assert len(verdicts) == 1
        for directory in shards:
            shutil.copytree(directory, self.root / "results", dirs_exist_ok=True)

    @rule(text=RULES)
    def change_the_rules(self, text):
        (self.root / "rules.yaml").write_text(text)

    @rule()
    def nightly_agrees_with_release(self):
        # A night builds the baseline twice, and so knows more of one that races.
        if self.was_compared_with_nightly or any(
            b.build and b.races is not None for (v, _), b in self.behaviours.items() if v == "1"
        ):
            return
        self.was_compared_with_nightly = True
        (self.root / "nightly.yaml").write_text(MATRIX % "nightly: {main: {git: ./repo}}")
        git, counts = (
            ["git", "-C", self.root / "repo", "-c", "user.name=T", "-c", "user.email=t@example.org"],
            Counter(),
        )
        subprocess.run(["git", "init", "-qb", "main", self.root / "repo"], check=True)
        for version in VERSIONS:
            subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", version], check=True)
            self.commits[subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)[:10]] = version
            project = self.project("nights", "nightly.yaml")
            nightly = Nightly(project, [], Shard())
            night = nightly.build(ScriptedRunner(self, project, counts, reuse_failures=True))
            nightly.ledger.write(night.night)
        assert night.comparison.verdict == self.gate("fresh", counts=Counter()).verdict

    @invariant()
    def stored_results_are_judged_soundly(self):
        project = self.project()
        self.sound(compare(project, "m@1", "m@2"), project)


test_histories = Histories.TestCase
test_histories.settings = settings(
    max_examples=100,
    stateful_step_count=10,
    deadline=None,
    derandomize=True,
    database=None,
    phases=["generate"],
)
