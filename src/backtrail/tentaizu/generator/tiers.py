"""Which search runs. Both give exact answers, so the choice never changes a puzzle."""

import threading

from backtrail.budget import Budget, wait_for
from backtrail.tentaizu.generator.readable import ReadableSearch
from backtrail.tentaizu.generator.search import Search
from backtrail.tentaizu.generator.sky import Sky

LARGEST_READABLE = 625  # Cells.
HEAD_START = 10_000  # The readable search covers so many cells while Numba would be loading.


class Tiers:
    """Gives small boards to the readable search, until the tuned one would have paid its way."""

    def __init__(self) -> None:
        self.head_start = HEAD_START
        self.loaded = threading.Event()

    def search(self, sky: Sky, budget: Budget) -> Search:
        if not self.loaded.is_set():
            self.head_start -= sky.size
            if self.head_start >= 0 and sky.size <= LARGEST_READABLE:
                return ReadableSearch(sky, budget)
            self.load(budget)
        from backtrail.tentaizu.generator.tuned import TunedSearch

        return TunedSearch(sky, budget)

    def load(self, budget: Budget) -> None:
        """Import Numba and compile the kernels, without going deaf to the budget or to Ctrl-C."""
        budget.report("Loading the tuned search (its first run compiles it)")
        wait_for(_import_and_compile, budget)
        self.loaded.set()


def _import_and_compile() -> None:
    from backtrail.tentaizu.generator import tuned

    tuned.compile_kernels()


tiers = Tiers()
