"""The swaps that the hints allow and only the total forbids.

Any other solution of the hints differs from ours by swaps that share no cell. So with a total,
ours is the only solution for as long as no such swaps have gains that add up to nought.
"""

from collections.abc import Iterable

from backtrail.core.budget import Budget
from backtrail.tentaizu.generator.draft import Swap


class SwapLedger:
    """Swaps of which no selection cancels out.

    >>> ledger = SwapLedger(Budget())
    >>> ledger.admit([Swap(frozenset({1}), gain=1), Swap(frozenset({2}), gain=1)])
    True
    >>> ledger.admit([Swap(frozenset({3, 4}), gain=-2)])
    False
    """

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.known: dict[Swap, None] = {}  # A set that keeps its order.
        self.rises: list[Swap] = []
        self.falls: list[Swap] = []

    def __len__(self) -> int:
        return len(self.known)

    def admit(self, swaps: Iterable[Swap]) -> bool:
        """Enter all these swaps, or none if they would make a second solution."""
        size_before = len(self.known)
        for swap in swaps:
            if swap in self.known:
                continue
            if self.can_cancel(swap.cells, swap.gain):
                self.cut_to(size_before)
                return False
            self.known[swap] = None
            (self.rises if swap.gain > 0 else self.falls).append(swap)
        return True

    def cut_to(self, size: int) -> None:
        """Strike out the latest swaps."""
        while len(self.known) > size:
            swap, _ = self.known.popitem()
            (self.rises if swap.gain > 0 else self.falls).pop()

    def can_cancel(self, flipped: frozenset[int], gain: int, rise: int = 0, fall: int = 0) -> bool:
        """Whether more swaps, from these places in the two lists on, bring the gain to nought."""
        if gain == 0:
            return True
        self.budget.check()
        swaps, first = (self.rises, rise) if gain < 0 else (self.falls, fall)
        for index in range(first, len(swaps)):
            swap = swaps[index]
            if flipped.isdisjoint(swap.cells):
                onward = (index + 1, fall) if gain < 0 else (rise, index + 1)
                if self.can_cancel(flipped | swap.cells, gain + swap.gain, *onward):
                    return True
        return False
