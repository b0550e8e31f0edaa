"""Loads the compiled engines while the player is still looking at the first board."""

import threading

from backtrail.core.budget import Budget


def start() -> threading.Thread:
    """Start loading. A request that needs an engine sooner waits for it, and says so."""
    thread = threading.Thread(target=_load_engines, name="backtrail-warm-up", daemon=True)
    thread.start()
    return thread


def _load_engines() -> None:
    from backtrail.tentaizu.engine.solver.loading import tuned_solver
    from backtrail.tentaizu.generator.loading import tuned_search

    tuned_solver.load(Budget())
    tuned_search.load(Budget())
