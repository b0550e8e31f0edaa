"""Which search runs. Both give exact answers, so the choice never changes a puzzle."""

from backtrail.core.budget import Budget
from backtrail.core.tiers import TunedTier
from backtrail.tentaizu.engine.region_search import MAX_CELLS
from backtrail.tentaizu.generator.readable import ReadableSearch
from backtrail.tentaizu.generator.swap_search import SwapSearch

SECONDS_PER_CELL = 0.0002  # So the head start lasts for about a hundred 7×7 puzzles.


def choose_search(cells: int, budget: Budget) -> type[SwapSearch]:
    """The search for one more puzzle of this size."""
    if cells <= MAX_CELLS and tuned_search.can_wait():
        tuned_search.head_start -= cells * SECONDS_PER_CELL
        return ReadableSearch
    return tuned_search.load(budget)


def _import_and_compile() -> type[SwapSearch]:
    from backtrail.tentaizu.generator import tuned

    tuned.compile_kernels()
    return tuned.TunedSearch


tuned_search = TunedTier("tuned search", _import_and_compile)
