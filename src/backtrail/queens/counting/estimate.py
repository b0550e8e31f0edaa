"""Estimates from random boxes: of the count, with an interval, and of the time that it takes.

The split's own boxes are what is timed, but they make a poor sample for the count: they differ
greatly, and few fit in the time. So that has small boxes, with each block spread evenly over all
the choices. Every choice is equally likely to be in it, so a box's count, scaled up, is an unbiased
estimate of its family's. These are close to normal, and Student's t gives the interval.
"""

import math
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from operator import itemgetter
from statistics import mean, variance
from typing import TYPE_CHECKING

from backtrail.core.budget import Budget, as_budget, wait_for
from backtrail.core.checks import seed_or_random
from backtrail.core.errors import InputError
from backtrail.core.words import in_time_unit, plural
from backtrail.queens.counting.split import (
    Block,
    Box,
    BoxFamily,
    Split,
    block_for,
    moments,
    split_of,
)
from backtrail.queens.counting.workers import load_join, run_jobs, threads
from backtrail.queens.limits import MAX_COUNTED, check_size

if TYPE_CHECKING:
    from backtrail.queens.counting.join import Join

DEFAULT_SECONDS = 20
MAX_SECONDS = 86_400
CONFIDENCE = 0.99

# The sample's size follows from the seconds asked for, not from the clock, so that a seed repeats.
# It takes about a quarter of them, and the rest go to timing.
_ROUNDS_A_SECOND = 3
_MIN_ROUNDS = 8
_PLACEMENTS = 25_000  # On a sampled box's fullest grid.
_MAX_BLOCK = 36

# For a quick forecast: N=22, the first that may take an hour, costs so many times what N=17 does,
# and each further queen multiplies that.
_YARDSTICK, _FIRST_LONG, _YARDSTICKS, _GROWTH = 17, 22, 1000, 6.3

_STRIPS = 500
_GOLDEN = (5**0.5 - 1) / 2
_HOUR = 3600


@dataclass(frozen=True)
class CountEstimate:
    """Not the count, which lies from `low` to `high` in 99 samples out of 100.

    `core_hours` is the time that the whole count would take on one core of this processor.
    """

    n: int
    estimate: int
    low: int
    high: int
    core_hours: float
    boxes: int
    seed: int

    def to_json(self) -> dict[str, object]:
        """The counts are decimal strings, since they outgrow 2⁵³."""
        counts = {name: str(getattr(self, name)) for name in ("estimate", "low", "high")}
        return vars(self) | counts

    def summary(self) -> str:
        """A few lines for people."""
        boxes = plural(self.boxes, "box", "boxes")
        hours, alone = _rounded(self.core_hours), _duration(_HOUR * self.core_hours)
        digits = "," if self.low == self.high else ".4g"  # Rounding would miss such an interval.
        return (
            f"An estimate for N={self.n}, not the count, from {boxes} drawn with seed "
            f"{self.seed}.\n"
            f"Solutions:     about {self.estimate:{digits}}\n"
            f"99% interval:  {self.low:{digits}} to {self.high:{digits}}\n"
            f"Whole count:   about {hours} core-hours on this processor, or {alone} on one core"
        )


def estimate_count(
    n: int,
    seconds: float = DEFAULT_SECONDS,
    *,
    seed: int | None = None,
    budget: Budget | None = None,
) -> CountEstimate:
    """Estimate the number of solutions, and the cost of counting them, in about so many seconds.

    A budget with less time left shortens the sample.

    >>> guess = estimate_count(16, seconds=0, seed=1)
    >>> guess.low < 14_772_512 < guess.high
    True
    """
    n = check_size(n, MAX_COUNTED, "counting")
    seconds, seed, budget = check_seconds(seconds), seed_or_random(seed), as_budget(budget)
    load_join(n, budget)
    seconds = min(seconds, 0.6 * budget.seconds_left())
    started, rng = time.monotonic(), random.Random(seed)
    estimate, margin, boxes = sample_count(n, seconds, rng, budget)
    left = max(seconds - (time.monotonic() - started), 0)
    hours = core_seconds(split_of(n), left, rng, budget) / _HOUR
    return CountEstimate(
        n, estimate, max(estimate - margin, 0), estimate + margin, hours, boxes, seed
    )


def sample_count(
    n: int, seconds: float, rng: random.Random, budget: Budget
) -> tuple[int, int, int]:
    """The estimate, the half width of its interval, and the number of boxes behind them."""
    join = load_join(n, budget)(n, keeps_grids=False)
    strata = [_Stratum(n, family) for family in split_of(n).families]
    rounds = max(int(seconds * _ROUNDS_A_SECOND), _MIN_ROUNDS)
    deadline = time.monotonic() + seconds

    def draws() -> Iterator[tuple[_Stratum, Box]]:
        for turn in range(rounds):
            if turn >= _MIN_ROUNDS and time.monotonic() > deadline:
                return
            budget.report("Sampling boxes", turn, rounds)
            yield from ((each, each.draw(rng)) for each in strata if each.is_due(turn))

    def count(draw: tuple[_Stratum, Box]) -> int:
        return join.count_box(draw[1])

    with threads(count, 1, join.stop, jobs_each=1) as pool:
        for (stratum, _), solutions in run_jobs(pool, draws(), budget):
            stratum.estimates.append(solutions * stratum.scale)
    estimate = round(sum(mean(each.estimates) for each in strata))
    return estimate, _margin(strata), sum(len(each.estimates) for each in strata)


class _Stratum:
    """A family, and what each of its random boxes says that it holds."""

    def __init__(self, n: int, family: BoxFamily) -> None:
        def from_centre(parity: int, choice: int) -> int:
            total, squares = moments(choice, parity)
            return squares - (n - 1) * total

        # How far its lines lie from the centre has the most say in what a choice holds.
        self._choices = [
            sorted(choices, key=partial(from_centre, parity))
            for parity, choices in enumerate((family.even_choices, family.odd_choices))
        ]
        self._size = min(block_for(n, family.fullest_grid, _PLACEMENTS), _MAX_BLOCK)
        shares = [Fraction(len(each), min(self._size, len(each))) for each in self._choices]
        self.scale = family.copies * (shares[0] * shares[1]) ** 2
        self._whole = shares == [1, 1]
        lopsided = abs(n - 2 * family.dark_queens)
        self._period = 1 if lopsided <= 5 else 4 if lopsided <= 9 else 16
        self.estimates: list[Fraction] = []

    def is_due(self, turn: int) -> bool:
        """Lopsided families hold few solutions, so they are drawn from less often."""
        return turn == 0 if self._whole else turn == 1 or turn % self._period == 0

    def draw(self, rng: random.Random) -> Box:
        def block(choices: list[int]) -> Block:
            size, start = min(self._size, len(choices)), rng.randrange(len(choices))
            return tuple(choices[(start + i * len(choices)) // size] for i in range(size))

        even, odd = self._choices
        return Box((block(even), block(odd)), (block(even), block(odd)))


def _margin(strata: list[_Stratum]) -> int:
    """Half the interval for a sum of means, with Welch and Satterthwaite's degrees of freedom."""
    from scipy.special import stdtrit

    samples = [each.estimates for each in strata if len(each.estimates) > 1]
    variances = [(variance(each) / len(each), len(each) - 1) for each in samples]
    total = sum(each for each, _ in variances)
    if not total:
        return 0
    freedom = total**2 / sum(each**2 / degrees for each, degrees in variances)
    return math.ceil(float(stdtrit(float(freedom), (1 + CONFIDENCE) / 2)) * math.sqrt(total))


def check_seconds(seconds: object) -> float:
    """How long to sample for."""
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise InputError(f"The time to sample for is a number of seconds, not {seconds!r:.30}.")
    if not 0 <= seconds <= MAX_SECONDS:
        raise InputError(f"The time to sample for must be from 0 to {MAX_SECONDS:,} seconds.")
    return seconds


def core_seconds(split: Split, seconds: float, rng: random.Random, budget: Budget) -> float:
    """Time boxes for about so long, and one of each family at least. Returns the time for all."""
    join = load_join(split.n, budget)(split.n)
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
    join, small = load_join(_YARDSTICK, budget)(_YARDSTICK), split_of(_YARDSTICK)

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
        f"This count will take over an hour: roughly {_duration(work / cores)} on "
        f"{plural(cores, 'core')} ({_rounded(work / _HOUR)} core-hours)."
    )


def _duration(seconds: float) -> str:
    """A time as people say it.

    >>> _duration(0.2), _duration(5000), _duration(4e6)
    ('0.2 seconds', '83 minutes', '46 days')
    """
    amount, unit = in_time_unit(seconds)
    number = _rounded(amount)
    return f"{number} {unit}{'s' * (number != '1')}"


def _rounded(number: float) -> str:
    """Two significant figures, written out.

    >>> _rounded(12_345), _rounded(0.000_123_45)
    ('12,000', '0.00012')
    """
    return f"{Decimal(f'{number:.2g}'):,f}"


class _FamilySample:
    """Random boxes of a family that need counting, and the times of those counted so far."""

    def __init__(self, n: int, family: BoxFamily, rng: random.Random) -> None:
        numbers = rng.sample(range(family.strips), min(family.strips, _STRIPS))
        boxes = [(box.slack(n), box) for number in numbers for box in family.strip(number)]
        # A box's time follows its slack, so a few that are spread evenly over it speak for all.
        self.untimed = [box for slack, box in sorted(boxes, key=itemgetter(0)) if slack >= 0]
        self._slots = sum(box.slots for box in self.untimed) * family.strips / len(numbers)
        self._rng, self._spent = rng, 0.0
        self._timed: list[tuple[Box, float]] = []

    def time_next(self, join: "Join") -> None:
        place = (0.5 + len(self._timed) * _GOLDEN) % 1
        box, started = self.untimed.pop(int(place * len(self.untimed))), time.thread_time()
        self._timed.append((box, join.time_box(box, self._rng)))
        self._spent += time.thread_time() - started

    def seconds(self) -> float:
        """The time for the whole family."""
        slots = sum(box.slots for box, _ in self._timed)
        return sum(seconds for _, seconds in self._timed) * self._slots / max(slots, 1)

    def worth(self) -> float:
        """Highest for the family whose next box does most for the estimate, for its time."""
        if not self.untimed:
            return -math.inf
        return (
            self.seconds() / math.sqrt(self._spent * len(self._timed)) if self._spent else math.inf
        )
