"""What the two tiers of the search for swaps share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from backtrail.core.budget import Budget
from backtrail.tentaizu.generator.draft import Draft, Swap, in_turn
from backtrail.tentaizu.generator.swap_formula import untangle


class SearchTooLong(Exception):
    """The search has run too long to be finished by backtracking."""


class SwapSearch(ABC):
    """Finds the swaps of one draft. While it is in use, hints come and go through it."""

    def __init__(self, draft: Draft, budget: Budget) -> None:
        self.draft, self.budget = draft, budget

    @abstractmethod
    def backtrack(self, place: int) -> Iterator[Swap]:
        """As `swaps` for one place, but it may raise `SearchTooLong`."""

    def swaps(self, hint: int) -> Iterator[Swap]:
        """Swaps that flip a hint's cell or a neighbour: at least all that hold no smaller swap."""
        for place in self.draft.with_partner(hint):
            try:
                yield from self.backtrack(place)
            except SearchTooLong:
                yield from untangle(self.draft, place, self.budget)

    def drop(self, hint: int) -> None:
        self.draft.drop(hint)

    def restore(self, hint: int) -> None:
        self.draft.restore(hint)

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
