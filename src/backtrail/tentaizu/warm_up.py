"""Loading the compiled code before it is needed."""

from backtrail.core.budget import Budget
from backtrail.tentaizu.engine.solver.loading import tuned_solver
from backtrail.tentaizu.generator.loading import tuned_search


def load_tuned(budget: Budget) -> None:
    """Load the tuned tier now, so that no later call waits for it."""
    tuned_solver.load(budget)
    tuned_search.load(budget)
