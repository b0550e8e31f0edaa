"""Loading the tuned solver, which takes a moment, and some seconds more on its very first use."""

import threading

from backtrail.budget import Budget, wait_for

_loaded = threading.Event()


def is_loaded() -> bool:
    return _loaded.is_set()


def load(budget: Budget) -> None:
    """Import Numba and compile the kernels, without going deaf to the budget or to Ctrl-C."""
    if not is_loaded():
        budget.report("Loading the tuned solver (its first run compiles it)")
        wait_for(_import_and_compile, budget)


def _import_and_compile() -> None:
    from backtrail.tentaizu.engine import search

    search.compile_kernels()
    _loaded.set()
