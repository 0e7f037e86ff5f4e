"""Whether a number got worse, beyond chance. The same binary varies by launch, so a launch is one sample."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from statistics import median
from typing import Literal

from ci_mpi.results.timings import Series

State = Literal["slower", "suspect", "noisy", "no-slower"]  # gravest first
LEAST_LAUNCHES, MOST_LAUNCHES = 4, 60  # of each side
_ROUND_CHANCE = 0.02  # for one round by itself
_CHANCE = 1e-4  # for both rounds, shared among the two tests and all of a pair's numbers
# Launches that take seconds can't be many. Then it is enough that the threshold lies between the two sides.
_FEW_LAUNCHES = 6
_CALM = 5  # on a busy machine, ranks that wait for their turn take a thousand times as long


@dataclass(frozen=True)
class Reading:
    series: Series
    state: State
    ratio: float  # the median of neighbouring launches', as time: above 1, the candidate is slower

    @property
    def medians(self) -> tuple[float, float]:
        return median(self.series.baseline), median(self.series.candidate)


def read_all(every: Sequence[Series], threshold: float) -> tuple[Reading, ...]:
    """A measurement that is over."""
    whole = [series for series in every if 0 < len(series.baseline) == len(series.candidate)]
    is_calm = all(max(series.baseline) <= _CALM * min(series.baseline) for series in whole)
    return tuple(read(series, threshold, len(whole), few_will_do=is_calm) for series in whole)


def read(series: Series, threshold: float, among: int, *, few_will_do: bool = False) -> Reading:
    """`threshold` is a ratio such as 1.25, and `among` is how many numbers were measured with this one."""
    old, new = (
        [1 / value if series.is_rate else value for value in values]
        for values in (series.baseline, series.candidate)
    )
    ratio = _ratio(old, new)

    def is_worse(launches: slice) -> bool:
        before, after = old[launches], new[launches]
        is_large = bool(before) and _ratio(before, after) >= threshold
        return is_large and _least_chance(before, after) <= _ROUND_CHANCE

    state: State = "suspect" if ratio >= threshold else "noisy"
    if _least_chance(new, [threshold * time for time in old]) <= _ROUND_CHANCE:
        state = "no-slower"
    elif state == "suspect" and _least_chance(old, new) <= _CHANCE / 2 / among:
        # The first round ends once it shows a loss. The launches after it must show that loss again.
        first = next(count for count in range(1, len(old) + 1) if is_worse(slice(count)) or count == len(old))
        state = "slower" if is_worse(slice(first, None)) else state
    elif few_will_do and len(old) >= _FEW_LAUNCHES and min(new) >= threshold * max(old):
        state = "slower"
    return Reading(series, state, ratio)


def _ratio(old: Sequence[float], new: Sequence[float]) -> float:
    return median(after / before for before, after in zip(old, new, strict=True))


def _least_chance(lower: Sequence[float], higher: Sequence[float]) -> float:
    """One test needs few launches. The other still sees a loss when the machine's own speed shifts."""
    return min(chance(lower, higher), paired_chance(lower, higher))


def paired_chance(lower: Sequence[float], higher: Sequence[float]) -> float:
    """Wilcoxon's signed-rank test of neighbouring launches, exact. A tie counts against the order."""
    pairs = sorted(zip(lower, higher, strict=True), key=lambda pair: max(pair) / min(pair))
    return _rank_sums(len(pairs))[sum(rank for rank, (a, b) in enumerate(pairs, 1) if a >= b)]


@cache
def _rank_sums(n: int) -> list[float]:
    """The share of the subsets of 1 to n whose sum is at most so much."""
    counts = [1] + [0] * (n * (n + 1) // 2)
    for rank in range(1, n + 1):
        counts = [a + b for a, b in zip(counts, [0] * rank + counts, strict=False)]
    return [count / (1 << n) for count in accumulate(counts)]


def chance(lower: Sequence[float], higher: Sequence[float]) -> float:
    """How likely two samples of one population are to lie this far apart: the Mann-Whitney test, exact."""
    ordered = sorted(higher)
    inversions = sum(bisect_right(ordered, value) for value in lower)  # a tie is one
    return _at_most(len(lower), len(higher))[inversions]


@cache
def _at_most(m: int, n: int) -> list[float]:
    """The share of orders with at most so many inversions, from the Gaussian binomial's coefficients."""
    counts = [1] + [0] * (m * n)
    for i in range(1, m + 1):
        for k in range(m * n, n + i - 1, -1):
            counts[k] -= counts[k - n - i]
        for k in range(i, m * n + 1):
            counts[k] += counts[k - i]
    total = sum(counts)
    return [count / total for count in accumulate(counts)]
