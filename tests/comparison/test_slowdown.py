import random
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ci_mpi.comparison.slowdown import chance, read, read_all
from ci_mpi.results.timings import Series

VALUES = st.lists(st.integers(1, 6), min_size=1, max_size=5)


def state(old, new, unit="us", few_will_do=True):
    return read(Series("latency", unit, tuple(old), tuple(new)), 1.25, 20, few_will_do=few_will_do).state


def around(value, count):
    return [value * (1 + number % 3 / 100) for number in range(count)]


@settings(derandomize=True, deadline=None)
@given(VALUES, VALUES)
def test_the_chance_is_the_share_of_orders_that_are_as_far_apart(lower, higher):
    def inversions(a, b):
        return sum(x >= y for x in a for y in b)

    ranks = set(range(len(lower) + len(higher)))
    orders = [inversions(own, ranks - set(own)) for own in combinations(ranks, len(lower))]
    expected = sum(found <= inversions(lower, higher) for found in orders) / len(orders)
    assert chance(lower, higher) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (around(1, 4), around(1, 4), "no-slower"),
        (around(1, 3), around(1, 3), "noisy"),
        (around(1, 40), around(1.2, 40), "no-slower"),
        (around(1, 11), around(1.3, 11), "slower"),
        (around(1, 6), around(1.5, 6), "slower"),
        (around(1, 8), [*around(1.5, 7), 1.2], "suspect"),
        (around(1, 5), around(40, 5), "suspect"),
        # The first round alone shows it.
        (around(1, 7) + around(1, 5), around(1.5, 7) + around(0.9, 5), "suspect"),
        # The machine becomes three times as slow, and then fast again.
        ([1, 1, 3, 3] * 5, [1.5, 1.5, 4.5, 4.5] * 5, "slower"),
        ([1, 1, 3, 3] * 2, [1.1, 1.1, 3.3, 3.3] * 2, "no-slower"),
        ([1, 9, 1, 9, 1, 9], [9, 1, 9, 1, 1, 9], "noisy"),
    ],
)
def test_what_launches_show(old, new, expected):
    assert state(old, new) == expected
    assert state([1 / time for time in old], [1 / time for time in new], "MB/s") == expected


def test_a_few_launches_decide_only_on_a_calm_machine():
    gross = Series("start-up", "s", tuple(around(1, 6)), tuple(around(3, 6)))
    wild = Series("latency", "us", (1, 1, 4000, 1), (1, 1, 1, 1))
    assert read_all([gross], 1.25)[0].state == "slower"
    assert read_all([gross, wild], 1.25)[0].state == "suspect"


def test_a_build_whose_launches_are_fast_or_slow_by_luck_is_not_slower_than_itself():
    dice = random.Random(1)
    for _ in range(200):
        old, new = ([dice.choice((1, 3)) * dice.uniform(1, 1.1) for _ in range(30)] for _ in range(2))
        assert "slower" not in {state(old[:n], new[:n], few_will_do=n == 30) for n in range(1, 31)}
