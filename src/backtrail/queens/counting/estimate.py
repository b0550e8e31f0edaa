"""An estimate of the count, with an interval, from random boxes.

The split's own boxes make a poor sample: each holds choices that are much alike, so the boxes
differ greatly, and few fit in the time. The boxes here are small, and each block is spread evenly
over all the choices. Every choice is equally likely to be in it, so a box's count, scaled up, is an
unbiased estimate of its family's. These are close to normal, and Student's t gives the interval.
"""

import math
import random
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import seed_or_random
from backtrail.queens.counting.compiled import JOIN
from backtrail.queens.counting.cost import DEFAULT_SECONDS, check_seconds, core_seconds
from backtrail.queens.counting.recipes import placements_per_slot
from backtrail.queens.counting.split import Block, Box, BoxFamily, split_of
from backtrail.queens.counting.spread import moments
from backtrail.queens.counting.workers import run_jobs, threads
from backtrail.queens.limits import MAX_COUNTED, check_size

CONFIDENCE = 0.99

# The sample's size follows from the seconds asked for, not from the clock, so that a seed repeats.
# It takes about a quarter of them, and the rest go to timing.
_ROUNDS_A_SECOND = 3
_FEWEST_ROUNDS = 8
_PLACEMENTS = 25_000  # On a sampled box's fullest grid.
_LARGEST_BLOCK = 36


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
    JOIN.load(budget)
    seconds = min(seconds, 0.6 * budget.seconds_left())
    started, rng = time.monotonic(), random.Random(seed)
    estimate, margin, boxes = sample_count(n, seconds, rng, budget)
    left = max(seconds - (time.monotonic() - started), 0)
    hours = core_seconds(split_of(n), left, rng, budget) / 3600
    return CountEstimate(
        n, estimate, max(estimate - margin, 0), estimate + margin, hours, boxes, seed
    )


def sample_count(
    n: int, seconds: float, rng: random.Random, budget: Budget
) -> tuple[int, int, int]:
    """The estimate, the half width of its interval, and the number of boxes behind them."""
    join = JOIN.load(budget)(n, keeps_grids=False)
    strata = [_Stratum(n, family) for family in split_of(n).families]
    rounds = max(int(seconds * _ROUNDS_A_SECOND), _FEWEST_ROUNDS)
    deadline = time.monotonic() + seconds

    def draws() -> Iterator[tuple[_Stratum, Box]]:
        for turn in range(rounds):
            if turn >= _FEWEST_ROUNDS and time.monotonic() > deadline:
                return
            budget.report("Sampling boxes", turn, rounds)
            yield from ((each, each.draw(rng)) for each in strata if each.is_due(turn))

    def count(draw: tuple[_Stratum, Box]) -> int:
        return join.count_box(draw[1])

    with threads(count, 1, join.stop, jobs_each=1) as pool:
        for (stratum, _), solutions in run_jobs(pool, draws(), budget):
            stratum.estimates.append(solutions * stratum.scale)
    estimate = round(sum(statistics.mean(each.estimates) for each in strata))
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
        fitting = math.isqrt(int(_PLACEMENTS / placements_per_slot(n, family.fullest_grid)))
        self._size = min(max(fitting, 1), _LARGEST_BLOCK)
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
        return Box((block(even), block(odd)), (block(even), block(odd)), 1)


def _margin(strata: list[_Stratum]) -> int:
    """Half the interval for a sum of means, with Welch and Satterthwaite's degrees of freedom."""
    from scipy.special import stdtrit

    samples = [each.estimates for each in strata if len(each.estimates) > 1]
    variances = [(statistics.variance(each) / len(each), len(each) - 1) for each in samples]
    variance = sum(each for each, _ in variances)
    if not variance:
        return 0
    freedom = variance**2 / sum(each**2 / degrees for each, degrees in variances)
    return math.ceil(float(stdtrit(float(freedom), (1 + CONFIDENCE) / 2)) * math.sqrt(variance))
