"""Which search runs. Both give exact answers, so the choice never changes a puzzle."""

import threading

from backtrail.budget import Budget, wait_for
from backtrail.tentaizu.generator.readable import ReadableSearch
from backtrail.tentaizu.generator.search import Search

LARGEST_READABLE = 625  # Cells.
HEAD_START = 5000  # Cells: about a hundred 7×7 puzzles.


class Tiers:
    """Gives a process's first small puzzles to the readable search, which is ready at once."""

    def __init__(self) -> None:
        self.head_start = HEAD_START
        self.loaded = threading.Event()

    def choose(self, cells: int, budget: Budget) -> type[Search]:
        """The search for one more puzzle of this size."""
        if not self.loaded.is_set():
            self.head_start -= cells
            if self.head_start >= 0 and cells <= LARGEST_READABLE:
                return ReadableSearch
            self.load(budget)
        from backtrail.tentaizu.generator.tuned import TunedSearch

        return TunedSearch

    def load(self, budget: Budget) -> None:
        """Import Numba and compile the kernels, without going deaf to the budget or to Ctrl-C."""
        budget.report("Loading the tuned search (its first run compiles it)")
        wait_for(_import_and_compile, budget)
        self.loaded.set()


def _import_and_compile() -> None:
    from backtrail.tentaizu.generator import tuned

    tuned.compile_kernels()


tiers = Tiers()
