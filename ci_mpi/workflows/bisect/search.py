"""Which commits may still be the first bad one, and which to try next."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import Literal

Mark = Literal["good", "bad", "skip"]
_LEAST_SHARE = 0.1  # of the suspects, that a step must be sure to clear to be worth even a make


class Search:
    def __init__(self, parents: Mapping[str, Sequence[str]], reconfiguring: Collection[str] = ()) -> None:
        """`parents` has the commits of the range, oldest first. The last is the bad end.

        `reconfiguring` are those whose changes make a configured tree start over.
        """
        self._parents = parents
        self._bit = {commit: 1 << number for number, commit in enumerate(parents)}
        self._history: dict[str, int] = {}  # a commit and its ancestors in the range, as bits
        for commit, own in parents.items():
            self._history[commit] = self._bit[commit]
            for parent in own:
                self._history[commit] |= self._history.get(parent, 0)
        self._reconfiguring = sum(self._bit[commit] for commit in reconfiguring)

    def suspects(self, marks: Mapping[str, Mark]) -> list[str]:
        """Oldest first. The last is known to be bad, and none of the others is known to be good."""
        bad = next((c for c in self._parents if marks.get(c) == "bad"), [*self._parents][-1])
        left = self._history[bad]
        for commit, mark in marks.items():
            # A good commit after a bad one has had a fix, and says nothing of what came before.
            if mark == "good" and not self._history.get(commit, 0) & self._bit[bad]:
                left &= ~self._history.get(commit, 0)
        return [commit for commit, bit in self._bit.items() if left & bit]

    def next(self, marks: Mapping[str, Mark], count: int, built: str | None = None) -> list[str]:
        """Up to `count` commits that split the suspects evenly. None once all have been tried.

        An uneven split is better if the tree of the commit `built` can go on to it with make alone.
        """
        suspects = self.suspects(marks)
        left = sum(self._bit[commit] for commit in suspects)
        weights = {commit: (self._history[commit] & left).bit_count() for commit in suspects[:-1]}
        order = sorted(weights, key=weights.__getitem__)
        if built and count == 1 and marks.get(built) != "skip":
            cleared = {
                commit: min(weight, len(suspects) - weight)
                for commit, weight in weights.items()
                if commit not in marks and self._is_configured_alike(commit, built)
            }
            if max(cleared.values(), default=0) >= len(suspects) * _LEAST_SHARE:
                return [max(cleared, key=cleared.__getitem__)]
        chosen: list[str] = []
        for part in range(1, count + 1):
            runs = [list(run) for taken, run in groupby(order, {*marks, *chosen}.__contains__) if not taken]
            if not runs:
                break
            best = min(order, key=lambda commit: abs(weights[commit] - len(suspects) * part / (count + 1)))
            if best in marks or best in chosen:  # Commits next to one that was skipped tend to fail alike.
                longest = max(runs, key=len)
                best = longest[len(longest) // 2]
            chosen.append(best)
        return chosen

    def _is_configured_alike(self, one: str, other: str) -> bool:
        return not (self._history[one] ^ self._history.get(other, 0)) & self._reconfiguring

    def border(self, suspects: Sequence[str]) -> list[str]:
        """The commits just before the suspects, which must be good."""
        inside = set(suspects)
        return list(dict.fromkeys(p for commit in suspects for p in self._parents[commit] if p not in inside))
