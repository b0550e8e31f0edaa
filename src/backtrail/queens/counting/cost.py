"""The processor time of a whole count, from timing a sample of its own boxes."""

import math
import random
import time
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from backtrail.core.budget import Budget, wait_for
from backtrail.core.errors import InputError
from backtrail.core.words import in_time_unit, plural
from backtrail.queens.counting.compiled import JOIN
from backtrail.queens.counting.split import Box, BoxFamily, Split, split_of
from backtrail.queens.counting.workers import run_jobs, threads

if TYPE_CHECKING:
    from backtrail.queens.counting.join import Join

DEFAULT_SECONDS = 20
MOST_SECONDS = 86_400

# For a quick forecast: N=22, the first that may take an hour, costs so many times what N=17 does,
# and each further queen multiplies that.
_YARDSTICK, _FIRST_LONG, _YARDSTICKS, _GROWTH = 17, 22, 2400, 6.3

_STRIPS = 500
_GOLDEN = (5**0.5 - 1) / 2
_HOUR = 3600


def check_seconds(seconds: object) -> float:
    """How long to sample for."""
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise InputError(f"The time to sample for is a number of seconds, not {seconds!r:.30}.")
    if not 0 <= seconds <= MOST_SECONDS:
        raise InputError(f"The time to sample for must be from 0 to {MOST_SECONDS:,} seconds.")
    return seconds


def core_seconds(split: Split, seconds: float, rng: random.Random, budget: Budget) -> float:
    """Time boxes for about so long, and one of each family at least. Returns the time for all."""
    join = JOIN.load(budget)(split.n)
    started = time.monotonic()
    samples = [_FamilySample(split.n, family, rng) for family in split.families]

    def turns() -> Iterator[_FamilySample]:
        yield from (sample for sample in samples if sample.untimed)
        while time.monotonic() - started < seconds and any(each.untimed for each in samples):
            yield max(samples, key=_FamilySample.worth)

    with threads(partial(_FamilySample.time_next, join=join), 1, join.stop, jobs_each=1) as pool:
        for _ in run_jobs(pool, turns(), budget):
            budget.report("Timing boxes", min(time.monotonic() - started, seconds), seconds or None)
    return sum(sample.seconds() for sample in samples)


def warning_of_length(split: Split, share: float, cores: int, budget: Budget) -> str | None:
    """A sentence, if this share of a count will keep so many cores busy for over an hour.

    A large board's own boxes take seconds each, so a small board is timed and scaled up.
    """
    if split.n < _FIRST_LONG:
        return None
    join, small = JOIN.load(budget)(_YARDSTICK), split_of(_YARDSTICK)

    def time_small() -> float:
        started = time.thread_time()
        for part in range(small.parts):
            join.count_part(small, part)
        return time.thread_time() - started

    work = share * wait_for(time_small, budget) * _YARDSTICKS * _GROWTH ** (split.n - _FIRST_LONG)
    cores = max(cores, 1)
    if work / cores <= _HOUR:
        return None
    return (
        f"This count will take over an hour: roughly {duration(work / cores)} on "
        f"{plural(cores, 'core')} ({rounded(work / _HOUR)} core-hours)."
    )


def duration(seconds: float) -> str:
    """A time as people say it.

    >>> duration(0.2), duration(5000), duration(4e6)
    ('0.2 seconds', '83 minutes', '46 days')
    """
    amount, unit = in_time_unit(seconds)
    number = rounded(amount)
    return f"{number} {unit}{'s' * (number != '1')}"


def rounded(number: float) -> str:
    """Two significant figures, written out.

    >>> rounded(12_345), rounded(0.000_123_45)
    ('12,000', '0.00012')
    """
    return f"{Decimal(f'{number:.2g}'):,f}"


class _FamilySample:
    """Random boxes of a family that need counting, and the times of those counted so far."""

    def __init__(self, n: int, family: BoxFamily, rng: random.Random) -> None:
        numbers = rng.sample(range(family.strips), min(family.strips, _STRIPS))
        strips = [[box for box in family.strip(number) if box.slack(n) >= 0] for number in numbers]
        # A box's time follows its slack, so a few that are spread evenly over it speak for all.
        self.untimed = [(box, len(strip)) for strip in strips for box in strip]
        self.untimed.sort(key=lambda entry: entry[0].slack(n))
        self._slots = sum(box.slots for box, _ in self.untimed) * family.strips / len(numbers)
        self._timed: list[tuple[Box, float]] = []

    def time_next(self, join: "Join") -> None:
        place = (0.5 + len(self._timed) * _GOLDEN) % 1
        box, strip_length = self.untimed.pop(int(place * len(self.untimed)))
        started = time.thread_time()
        join.begin_strip(box)
        begun = time.thread_time()
        join.count_box(box)
        self._timed.append((box, (begun - started) / strip_length + time.thread_time() - begun))

    def seconds(self) -> float:
        """The time for the whole family."""
        slots = sum(box.slots for box, _ in self._timed)
        return sum(seconds for _, seconds in self._timed) * self._slots / max(slots, 1)

    def worth(self) -> float:
        """Highest for the family whose next box does most for the estimate, for its time."""
        if not self.untimed:
            return -math.inf
        spent = sum(seconds for _, seconds in self._timed)
        return self.seconds() / math.sqrt(spent * len(self._timed)) if spent else math.inf
