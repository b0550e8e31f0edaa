"""Which search runs. Both give exact answers, so the choice never changes a puzzle."""

from backtrail.budget import Budget
from backtrail.tentaizu.generator.readable import ReadableSearch
from backtrail.tentaizu.generator.search import Search
from backtrail.tentaizu.tiers import TunedTier

SECONDS_PER_CELL = 0.0002  # So the head start lasts for about a hundred 7×7 puzzles.


def choose_search(cells: int, budget: Budget) -> type[Search]:
    """The search for one more puzzle of this size."""
    if tuned_search.can_wait(cells):
        tuned_search.head_start -= cells * SECONDS_PER_CELL
        return ReadableSearch
    return tuned_search.load(budget)


def _import_and_compile() -> type[Search]:
    from backtrail.tentaizu.generator import tuned

    tuned.compile_kernels()
    return tuned.TunedSearch


tuned_search = TunedTier("tuned search", _import_and_compile)
