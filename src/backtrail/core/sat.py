"""A SAT call that obeys a budget."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from backtrail.core.budget import HAS_THREADS, Budget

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
        answer = solve_slice(solver, conflicts, assumptions)
        if answer is not None:
            return answer
        elapsed = max(time.monotonic() - started, SLICE_SECONDS / 2)
        conflicts = max(50, int(conflicts * SLICE_SECONDS / elapsed))


def solve_slice(solver: Any, conflicts: int, assumptions: Sequence[int] = ()) -> bool | None:
    """Search on for about this many conflicts. None if that does not settle it.

    Glucose counts its conflicts only at a restart, which on a hard problem can be seconds away.
    """
    solver.conf_budget(conflicts)

    def search() -> bool | None:
        answer: bool | None = solver.solve_limited(list(assumptions), expect_interrupt=True)
        return answer

    # On the main thread, python-sat answers Ctrl-C by jumping out of the solver, and leaves the
    # signal blocked ever after. `expect_interrupt` prevents that in every solver but CaDiCaL.
    if not (HAS_THREADS and type(solver).__name__.startswith("Cadical")):
        return search()
    with ThreadPoolExecutor(1) as aside:
        return aside.submit(search).result()
