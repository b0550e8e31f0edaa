"""The one loader of tuned code, and when a process moves to it from the readable tier.

Loading a tuned tier takes a moment, and some seconds when it is first compiled. A small job is done
long before that, so the readable tier gets a head start. Where there is no Numba, as in a browser,
the head start never ends.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import ClassVar, Generic, Literal, TypeVar

from backtrail.core.budget import Allowance, Budget, wait_for
from backtrail.core.errors import LimitReached

T = TypeVar("T")

HEAD_START = 1.0  # Seconds.


@cache
def can_compile() -> bool:
    """Whether Numba is installed. It is not imported to find that out."""
    return find_spec("numba") is not None


class TunedTier(Generic[T]):
    """Compiled code that is loaded once it is worth the wait, and is used from then on."""

    # Set by tests and benchmarks alone, so that the tier does not depend on what ran before.
    chosen: ClassVar[Literal["readable", "tuned"] | None] = None

    def __init__(
        self, name: str, import_and_compile: Callable[[], T], head_start: float = HEAD_START
    ) -> None:
        self.name, self.import_and_compile = name, import_and_compile
        self.head_start = head_start
        self.loaded: T | None = None

    def can_wait(self) -> bool:
        """Whether a job that the readable tier can do is still one for it."""
        if self._never_moves():
            return True
        return self.chosen is None and self.loaded is None and self.head_start > 0

    def spend(self, seconds: float) -> None:
        """Take the cost of a job that went to the readable tier off the head start."""
        self.head_start -= seconds

    @contextmanager
    def trial(self, budget: Budget) -> Iterator[Budget]:
        """A budget for the readable tier, which ends with the head start.

        If that comes first, the block is left quietly, and the job is one for `load`.
        """
        if self._never_moves():
            yield budget
            return
        allowance = Allowance(budget, self.head_start)
        try:
            yield allowance
        except LimitReached:
            budget.check()
        finally:
            self.head_start = allowance.seconds_left()

    def load(self, budget: Budget) -> T:
        """Load or compile the kernels, without going deaf to the budget or to Ctrl-C."""
        if self.loaded is None:
            if not can_compile():
                raise LimitReached(
                    "A job of this size needs Numba, which is missing here. "
                    "Install Backtrail on your computer, and run it there."
                )
            budget.report(f"Loading the {self.name} (its first run compiles it)")
            self.loaded = wait_for(self.import_and_compile, budget)
        return self.loaded

    def _never_moves(self) -> bool:
        return self.chosen == "readable" or not can_compile()
