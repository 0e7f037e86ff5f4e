"""The statistics of flaky tests."""

from math import comb

from hypothesis import given, settings
from hypothesis import strategies as st

from ci_mpi.comparison import rates
from ci_mpi.recipes.plan import LAUNCHES
from ci_mpi.results.outcome import Outcome, pooled


def outcome(failures, attempts):
    return Outcome(status="failed" if failures else "passed", failures=failures, attempts=attempts)


def binomial(k, n, p):
    return comb(n, k) * p**k * (1 - p) ** (n - k)


def blamed(new, old):
    n = rates.FLAKY_ATTEMPTS
    pairs = [
        (a, b) for a in range(n + 1) for b in range(n + 1) if rates.is_worse(outcome(a, n), outcome(b, n))
    ]
    return sum(binomial(a, n, new) * binomial(b, n, old) for a, b in pairs)


def test_the_chance_is_fishers():
    assert abs(rates.chance_of(outcome(3, 4), outcome(1, 4)) - 17 / 70) < 1e-12  # the tasting of tea


def test_a_30_percent_flake_is_met_and_assigned_and_equal_sides_are_not_blamed():
    assert 0.7**LAUNCHES < 0.02 and blamed(0.3, 0) > 0.97
    assert max(blamed(p, p) for p in (0.02, 0.1, 0.3, 0.5, 0.9)) < rates.CHANCE


OUTCOMES = st.integers(1, 60).flatmap(lambda n: st.builds(outcome, st.integers(0, n), st.just(n)))


@given(OUTCOMES, OUTCOMES)
@settings(derandomize=True, database=None)
def test_worse_is_an_order_that_more_failures_never_undo(new, old):
    assert not (rates.is_worse(new, old) and rates.is_worse(old, new)) and not rates.is_worse(new, new)
    assert rates.is_worse(pooled([new, outcome(1, 1)]), old) >= rates.is_worse(new, old)
