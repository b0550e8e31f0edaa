"""One object for the deadline, cancelling and progress of long work."""

import copy
import math
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TypeVar

from backtrail.core.errors import InputError, LimitReached

T = TypeVar("T")

POLL_SECONDS = 0.05
HAS_THREADS = sys.platform != "emscripten"  # Python in a browser has none.

_work_clock = getattr(time, "thread_time", time.monotonic)  # Nor has it this clock.


@dataclass(frozen=True)
class Progress:
    """How far the work has come. `total` is None where it cannot be known."""

    stage: str
    done: float = 0
    total: float | None = None


class Budget:
    """A deadline, a cancel switch and a progress listener. The clock starts at once.

    >>> budget = Budget(seconds=60)
    >>> budget.cancel()
    >>> budget.check()
    Traceback (most recent call last):
    backtrail.core.errors.LimitReached: The work was cancelled.
    """

    def __init__(
        self,
        seconds: float | None = None,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        if seconds is not None and (isinstance(seconds, str) or not seconds >= 0):
            raise InputError(f"A time limit is 0 seconds or more, not {seconds!r}.")
        self._seconds = seconds
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        self._on_progress = on_progress
        self._cancelled = False

    def cancel(self) -> None:
        """Stop the work at its next check. Any thread may call this."""
        self._cancelled = True

    def seconds_left(self) -> float:
        """The time to the deadline: 0 once it has passed, and infinite if there is none."""
        return max(0.0, self._deadline - time.monotonic())

    def check(self) -> None:
        """Raise `LimitReached` if the work should stop."""
        if self._cancelled:
            raise LimitReached("The work was cancelled.")
        if time.monotonic() >= self._deadline:
            raise LimitReached(f"No answer within the time limit of {self._seconds:g} s.")

    def report(self, stage: str, done: float = 0, total: float | None = None) -> None:
        """Tell the listener how far the work has come, then `check`."""
        if self._on_progress is not None:
            self._on_progress(Progress(stage, done, total))
        self.check()

    def track(self, stage: str, items: Collection[T]) -> Iterator[T]:
        """The items, with a `report` before each."""
        for done, item in enumerate(items):
            self.report(stage, done, len(items))
            yield item


def as_budget(budget: Budget | None) -> Budget:
    """A caller's `budget=`, checked. None means no limit.

    >>> as_budget(5)
    Traceback (most recent call last):
    backtrail.core.errors.InputError: The budget must be a Budget, such as Budget(seconds=5), not 5.
    """
    if budget is None:
        return Budget()
    if not hasattr(budget, "check"):
        raise InputError(
            f"The budget must be a Budget, such as Budget(seconds=5), not {budget!r:.30}."
        )
    return budget


def continued(budget: Budget, on_progress: Callable[[Progress], None] | None) -> Budget:
    """A budget for the next stage of the work: the same deadline, and another listener."""
    later = copy.copy(budget)
    later._on_progress = on_progress
    return later


class Allowance(Budget):
    """A few seconds out of a larger budget, for work that is worth a try but no wait.

    They are this thread's processor time, so that a busy machine gives an idle one's output.
    When they are spent, `LimitReached` is raised; `outer.check()` then tells whose limit it was.
    """

    def __init__(self, outer: Budget, seconds: float) -> None:
        super().__init__(on_progress=outer._on_progress)
        self._outer = outer
        self._end = _work_clock() + seconds

    def seconds_left(self) -> float:
        return self._end - _work_clock()

    def check(self) -> None:
        self._outer.check()
        if self.seconds_left() <= 0:  # Windows counts this time in steps of 16 ms.
            raise LimitReached("The allowance is spent.")


def wait_for(work: Callable[[], T], budget: Budget) -> T:
    """Run `work`, which cannot check a budget itself (a compile, say), on a thread.

    The caller still hears Ctrl-C and the budget. Work that is given up runs to its end in the
    background, so it must be finite and touch nothing that the caller goes on using.
    """
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    budget.check()
    if not HAS_THREADS:
        return work()
    thread = threading.Thread(target=run, name="backtrail-wait", daemon=True)
    thread.start()
    thread.join(POLL_SECONDS)
    while thread.is_alive():
        budget.check()
        thread.join(POLL_SECONDS)
    if errors:
        raise errors[0]
    return results[0]
