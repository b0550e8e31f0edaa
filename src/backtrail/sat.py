"""A SAT call that obeys a budget."""

import time
from collections.abc import Sequence
from typing import Any

from backtrail.budget import Budget

SLICE_SECONDS = 0.2
FIRST_SLICE_CONFLICTS = 500


def solve(solver: Any, budget: Budget, assumptions: Sequence[int] = ()) -> bool:
    """Say whether the clauses in a python-sat solver can be satisfied.

    CaDiCaL ignores `interrupt()`, so the search runs in slices of so many conflicts, sized to
    last about `SLICE_SECONDS`. What the solver has learnt carries over from slice to slice.
    """
    conflicts = FIRST_SLICE_CONFLICTS
    while True:
        budget.check()
        started = time.monotonic()
        solver.conf_budget(conflicts)
        try:
            answer: bool | None = solver.solve_limited(assumptions=list(assumptions))
        except Exception as error:
            # python-sat catches Ctrl-C itself, and raises an error that only its text tells apart.
            if "keyboard interrupt" in str(error).lower():
                raise KeyboardInterrupt from None
            raise
        if answer is not None:
            return answer
        elapsed = max(time.monotonic() - started, SLICE_SECONDS / 2)
        conflicts = max(50, int(conflicts * SLICE_SECONDS / elapsed))
