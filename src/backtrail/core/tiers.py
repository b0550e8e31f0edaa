"""The one loader of tuned code, and when a process moves to it from the readable tier.

Loading a tuned tier takes about a second, and some seconds more when it is first compiled. A small
job is done long before that, so the readable tier gets a head start of about the same length.
"""

from collections.abc import Callable
from typing import ClassVar, Generic, Literal, TypeVar

from backtrail.core.budget import Budget, wait_for

T = TypeVar("T")

HEAD_START = 1.0  # Seconds.


class TunedTier(Generic[T]):
    """Compiled code that is loaded once it is worth the wait, and is used from then on.

    Whoever gives a job to the readable tier instead takes its cost off `head_start`.
    """

    # Set by tests and benchmarks, so that the tier does not depend on what ran before.
    chosen: ClassVar[Literal["readable", "tuned"] | None] = None

    def __init__(
        self, name: str, import_and_compile: Callable[[], T], head_start: float = HEAD_START
    ) -> None:
        self.name, self.import_and_compile = name, import_and_compile
        self.head_start = head_start
        self.loaded: T | None = None

    def can_wait(self) -> bool:
        """Whether a small job is still one for the readable tier."""
        if self.chosen is not None:
            return self.chosen == "readable"
        return self.loaded is None and self.head_start > 0

    def load(self, budget: Budget) -> T:
        """Import Numba and compile the kernels, without going deaf to the budget or to Ctrl-C."""
        if self.loaded is None:
            budget.report(f"Loading the {self.name} (its first run compiles it)")
            self.loaded = wait_for(self.import_and_compile, budget)
        return self.loaded
