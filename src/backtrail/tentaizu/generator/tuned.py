"""The Python face of the kernels."""

from collections.abc import Iterator

import numpy as np

from backtrail.core.budget import Budget
from backtrail.tentaizu.generator import kernel
from backtrail.tentaizu.generator.draft import MANY_HINTS, Draft, Swap
from backtrail.tentaizu.generator.swap_search import SearchTooLong, SwapSearch


class TunedSearch(SwapSearch):
    def __init__(self, draft: Draft, budget: Budget) -> None:
        super().__init__(draft, budget)
        self.memory = np.zeros((kernel.ROWS, len(draft.cells)), np.int64)
        self.arguments = np.frombuffer(draft.cells, np.uint8), self.memory, draft.stride
        self.flips = self.memory[kernel.FLIPS].data  # Quicker to slice than an array.

    def backtrack(self, place: int) -> Iterator[Swap]:
        size, gain = kernel.next_swap(*self.arguments, place, True)
        while size > 0:
            yield Swap(frozenset(self.flips[:size]), gain)
            size, gain = kernel.next_swap(*self.arguments, place, False)
        if size == kernel.TANGLED:
            raise SearchTooLong

    def drop_needless(self, hints: list[int]) -> list[int]:
        if self.draft.partners:  # The kernel drops one hint at a time.
            return super().drop_needless(hints)
        doubtful, done = np.array(hints, np.int64), 0
        while (done := kernel.drop_needless(*self.arguments, doubtful, done)) < len(hints):
            if len(hints) >= MANY_HINTS:
                self.budget.report("Dropping hints", done, len(hints))
            if not super().drop_needless([hints[done]]):  # The kernel paused, or gave this one up.
                doubtful[done] = kernel.SETTLED
            done += 1
        return [hint for hint in doubtful.tolist() if hint != kernel.SETTLED]


def compile_kernels() -> None:
    """Compile both kernels, or load them from the cache."""
    search = TunedSearch(Draft(1, 1, stars=[], hints=[3]), Budget())
    search.drop_needless([3])
    next(search.swaps(3), None)
