"""Which search runs. Both give exact answers, so the choice never changes a puzzle."""

import threading

from backtrail.budget import Budget, wait_for
from backtrail.tentaizu.generator.sky import Sky
from backtrail.tentaizu.generator.swaps import ReadableSearch, Search

LARGEST_READABLE = 703  # In bytes of sky: 25×25.
HEAD_START = 15_000  # The readable search covers so many in the time that Numba takes to load.


class Tiers:
    """Gives small boards to the readable search, until the tuned one would have paid its way."""

    def __init__(self) -> None:
        self.head_start = HEAD_START
        self.loaded = threading.Event()

    def search(self, sky: Sky, budget: Budget) -> Search:
        if not self.loaded.is_set():
            self.head_start -= len(sky.cells)
            if self.head_start >= 0 and len(sky.cells) <= LARGEST_READABLE:
                return ReadableSearch(sky)
            self.load(budget)
        from backtrail.tentaizu.generator.tuned import TunedSearch

        return TunedSearch(sky)

    def load(self, budget: Budget) -> None:
        """Import Numba and compile the kernel, without going deaf to the budget or to Ctrl-C."""
        budget.report("Loading the tuned search (its first run compiles it)")
        wait_for(_import_and_compile, budget)
        self.loaded.set()


def _import_and_compile() -> None:
    from backtrail.tentaizu.generator.tuned import TunedSearch

    search = TunedSearch(Sky(1, 1, stars=[], hints=[3]))
    search.drop(3)
    next(search.swaps(3))


tiers = Tiers()
