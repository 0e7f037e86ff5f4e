"""The search, on random histories with merges and commits that can't be tested."""

import random
from itertools import pairwise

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


def finish(search, mark, lanes, built=None):
    marks, rounds = {}, 0
    while commits := search.next(marks, lanes, built and [built, *marks][-1]):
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
        suspects, _ = finish(
            Search(parents, rng.sample(list(parents), len(parents) // 4)),
            truth.get,
            lanes,
            rng.choice([None, "good"]),
        )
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


def test_steps_keep_to_a_configured_tree_while_it_can_clear_enough():
    changes = [40, 80, 120, 160]
    search = Search({str(n): (str(n - 1),) for n in range(200)}, list(map(str, changes)))

    def configures(culprit, built):
        tried = []
        found, _ = finish(
            search, lambda c: tried.append(int(c)) or ("bad" if int(c) >= culprit else "good"), 1, built
        )
        assert found == [str(culprit)] and len(tried) <= 12
        return sum(a // 40 != b // 40 for a, b in pairwise([199, *tried]))

    assert sum(configures(n, "199") for n in range(200)) < 0.75 * sum(configures(n, None) for n in range(200))
