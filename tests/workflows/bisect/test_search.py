"""The search, on random histories with merges and commits that can't be tested."""

import random

import pytest

from ci_mpi.workflows.bisect.search import Search


def history(rng, size):
    parents, before = {}, {"good": set()}
    for number in range(size):
        names = list(before)
        own = {rng.choice(names[-3:]) for _ in range(rng.choice([1, 1, 2]))}
        if number == size - 1:
            own = set(names) - {parent for others in parents.values() for parent in others}
        parents[str(number)] = tuple(sorted(own))
        before[str(number)] = {str(number)}.union(*(before[parent] for parent in own))
    return parents, before


def finish(search, mark, lanes):
    marks, rounds = {}, 0
    while commits := search.next(marks, lanes):
        assert len(set(commits) - set(marks)) == len(commits) <= lanes
        marks, rounds = marks | {commit: mark(commit) for commit in commits}, rounds + 1
    return search.suspects(marks), rounds


@pytest.mark.parametrize("lanes", [1, 3])
def test_the_culprit_is_always_a_suspect_and_alone_unless_skips_hide_it(lanes):
    rng = random.Random(lanes)
    for _ in range(300):
        parents, before = history(rng, rng.randint(1, 40))
        culprit = rng.choice(list(parents))
        broken = {commit for commit in list(parents)[:-1] if rng.random() < 0.15}
        truth = {c: "skip" if c in broken else "bad" if culprit in before[c] else "good" for c in parents}
        suspects, _ = finish(Search(parents), truth.get, lanes)
        assert culprit in suspects
        assert set(suspects[:-1]) <= broken
        if not broken & {culprit, *parents[culprit]}:
            assert suspects == [culprit]


@pytest.mark.parametrize(("lanes", "most"), [(1, 8), (3, 4)])
def test_each_round_divides_the_range_evenly(lanes, most):
    search = Search({str(n): (str(n - 1),) for n in range(256)})
    for culprit in range(0, 256, 5):
        truth = {str(n): "bad" if n >= culprit else "good" for n in range(256)}
        assert finish(search, truth.get, lanes) == ([str(culprit)], most)
