"""What the two tiers of the search for swaps share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from backtrail.budget import Budget
from backtrail.tentaizu.generator.sky import Sky, Swap, in_turn
from backtrail.tentaizu.generator.tangles import untangle


class Tangled(Exception):
    """The search has run too long to be finished by backtracking."""


class Search(ABC):
    """Finds the swaps of one sky. While it is in use, hints come and go through it."""

    def __init__(self, sky: Sky, budget: Budget) -> None:
        self.sky, self.budget = sky, budget

    @abstractmethod
    def backtrack(self, place: int) -> Iterator[Swap]:
        """As `swaps`, but it may raise `Tangled`."""

    def swaps(self, place: int) -> Iterator[Swap]:
        """Swaps that flip `place` or a neighbour: at least all that hold no smaller swap."""
        try:
            yield from self.backtrack(place)
        except Tangled:
            yield from untangle(self.sky, place, self.budget)

    def drop(self, hint: int) -> None:
        self.sky.drop(hint)

    def restore(self, hint: int) -> None:
        self.sky.restore(hint)

    def drop_needless(self, hints: list[int]) -> list[int]:
        """Drop each hint that prevents no swap. Return those that a total might yet replace."""
        doubtful = []
        for hint in in_turn(hints, "Dropping hints", self.budget):
            self.drop(hint)
            if swap := next(self.swaps(hint), None):
                self.restore(hint)
                if swap.gain != 0:
                    doubtful.append(hint)
        return doubtful
