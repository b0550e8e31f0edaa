"""Run a search as plain Python at first, and compiled once it has proved to be long."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from backtrail.core.budget import Budget
from backtrail.core.tiers import TunedTier
from backtrail.queens.completion.open_board import Numbers, OpenBoard

HEAD_START = 0.5  # Seconds. These kernels are small, and load quickly.
PYTHON_STEPS = 200  # Between looks at the clock.

Advance = Callable[..., Any]

_tiers: dict[Advance, TunedTier[Advance]] = {}


class ResumableSearch:
    """A resumable search: its `advance` function, and the arrays that it works on.

    Both tiers take the same steps, so the moment of the switch never changes an answer.
    """

    def __init__(
        self,
        advance: Advance,
        board: OpenBoard,
        state: tuple[Numbers, ...],
        budget: Budget,
    ) -> None:
        self._function = advance
        self._arrays: tuple[Numbers, ...] = (board.lines, board.starts, board.squares, *state)
        self._views = [memoryview(array) for array in self._arrays]
        self._budget = budget
        compile_it = partial(_compile, advance, [array[:0].copy() for array in self._arrays])
        self._tier = _tiers.setdefault(advance, TunedTier("tuned search", compile_it, HEAD_START))

    def advance(self, steps: int) -> Any:
        """Take up to this many steps. Returns the function's outcome, which is 0 for a pause."""
        while steps > 0:
            if not self._tier.can_wait():
                return self._tier.load(self._budget)(steps, *self._arrays)
            self._budget.check()
            started = time.thread_time()
            outcome = self._function(min(steps, PYTHON_STEPS), *self._views)
            self._tier.head_start -= time.thread_time() - started
            if outcome:
                return outcome
            steps -= PYTHON_STEPS
        return 0


def _compile(advance: Advance, arrays: list[Numbers]) -> Advance:
    """The kernel, compiled for arrays of these types."""
    from numba import typeof

    from backtrail.core.jit import kernel

    compiled: Any = kernel(advance)
    compiled.compile(tuple(map(typeof, (0, *arrays))))
    return cast(Advance, compiled)
