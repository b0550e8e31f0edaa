import random
import statistics
from types import SimpleNamespace

import pytest

from backtrail import Budget, InputError, LimitReached, queens
from backtrail.queens.counting import estimate
from backtrail.queens.counting.split import split_of
from tests.queens.counting.known import SOLUTIONS

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("n", [15, 16])
def test_the_intervals_cover_the_count_and_are_no_wider_than_need_be(n, monkeypatch):
    monkeypatch.setattr(estimate, "_MAX_BLOCK", 10)  # As small a share as on a large board.
    samples = [estimate.sample_count(n, 0, random.Random(seed), Budget()) for seed in range(25)]
    errors = [(guess - SOLUTIONS[n]) / margin for guess, margin, _ in samples]
    assert sum(abs(error) <= 1 for error in errors) >= 24
    assert 0.15 < statistics.stdev(errors) < 0.6
    assert abs(statistics.mean(errors)) < 0.2


@pytest.mark.parametrize("n", [1, 2, 3, 8, 13])
def test_a_sample_of_everything_leaves_no_doubt(n):
    found = queens.estimate_count(n, seed=0)
    assert found.low == found.estimate == found.high == SOLUTIONS[n]


def test_a_seed_repeats_and_another_differs():
    first, again, other = (queens.estimate_count(16, 0, seed=seed) for seed in (1, 1, 2))
    assert (first.estimate, first.low, first.high) == (again.estimate, again.low, again.high)
    assert first.estimate != other.estimate


def test_the_cost_of_a_sample_is_scaled_up_to_all_the_boxes(monkeypatch):
    """On a clock where each slot of a box takes a second."""
    from backtrail.queens.counting.join import Join

    counted = []
    monkeypatch.setattr(Join, "count_box", lambda self, box: counted.append(box.slots) or 0)
    monkeypatch.setattr(estimate.time, "thread_time", lambda: sum(counted))
    split = split_of(22)
    boxes = [box for part in range(split.parts) for box in split.boxes(part)]
    slots = sum(box.slots for box in boxes if box.slack(22) >= 0)
    assert estimate.core_seconds(split, 0, random.Random(0), Budget()) == pytest.approx(
        slots, rel=0.2
    )


def test_the_cost_of_a_large_box_is_scaled_up_from_two_steps(monkeypatch):
    """On a clock where listing a tally's grids takes a second, and so does each of its steps."""
    from backtrail.queens.counting.join import Join

    ticks = []
    steps = SimpleNamespace(steps=7 * [lambda: ticks.append(1)])
    monkeypatch.setattr(Join, "tally", lambda self, phase: ticks.append(1) or [steps])
    monkeypatch.setattr(estimate.time, "thread_time", lambda: len(ticks))
    [box] = split_of(28).families[-1].strip(0)
    assert Join(28).time_box(box, random.Random(0)) == 2 * 4 * (1 + 7)


def test_no_time_gives_no_estimate():
    with pytest.raises(LimitReached):
        queens.estimate_count(28, budget=Budget(0))


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf"), "5", True])
def test_a_bad_time_is_named(seconds):
    with pytest.raises(InputError, match="time to sample for"):
        queens.estimate_count(8, seconds)
