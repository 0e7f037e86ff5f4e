"""Telling a test that fails more often from one that was unlucky."""

from math import comb

from ci_mpi.results.outcome import Outcome

CHANCE = 0.01
FLAKY_ATTEMPTS = 40  # of each side. A 30% flake against none is then beyond chance 39 times in 40
STEADY_ATTEMPTS = 6  # of a baseline's test that passes, where the candidate's never has


def chance_of(new: Outcome, old: Outcome) -> float:
    """Fisher's one-sided test: the chance that `new` has this many failures, if both fail as often."""
    failures = new.failures + old.failures
    ways = (
        comb(new.attempts, k) * comb(old.attempts, failures - k) for k in range(new.failures, failures + 1)
    )
    return sum(ways) / comb(new.attempts + old.attempts, failures)


def is_worse(new: Outcome, old: Outcome) -> bool:
    if not new.failures or not old.ever_passed:
        return False
    # A slow test gets too few attempts for the statistics.
    return (not new.ever_passed and not old.failures) or chance_of(new, old) < CHANCE


def rate(outcome: Outcome) -> str:
    return f"{outcome.failures} of {outcome.attempts}"
