import tracemalloc

import numpy as np
import pytest

from backtrail import Budget, InputError, LimitReached, queens
from backtrail.queens import placement
from tests.queens import brute
from tests.support import modules_loaded_by


@pytest.mark.slow
@pytest.mark.parametrize("closed_form", [False, True])
def test_every_size_gets_a_solution(closed_form):
    for n in [1, *range(4, 80), 1000, 40_001, 200_000]:
        rows = queens.place(n, seed=n, closed_form=closed_form)
        assert len(rows) == n
        assert brute.is_solution(rows), n


@pytest.mark.parametrize("n", [2, 3])
def test_two_and_three_have_none(n):
    assert queens.place(n) is None
    assert queens.place(n, closed_form=True) is None


def test_any_solution_can_come_up():
    assert {tuple(queens.place(5, seed)) for seed in range(150)} == set(brute.solutions(5))


@pytest.mark.slow
@pytest.mark.parametrize("compiled_from", [0, 10**9], ids=["kernel", "numpy"])
def test_a_seed_fixes_a_solution_that_is_spread_evenly(compiled_from, monkeypatch):
    monkeypatch.setattr(placement, "COMPILED_FROM", compiled_from)
    monkeypatch.setattr(placement, "KERNEL_STRIDE", 10_000)
    first, again, other = (queens.place(60_001, seed) for seed in (1, 1, 2))
    assert brute.is_solution(first)
    assert brute.is_solution(other)
    assert np.array_equal(first, again)
    assert np.mean(first == other) < 0.001
    patches = np.histogram2d(first, np.arange(len(first)), bins=20)[0]
    assert patches.max() < 2 * patches.mean()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("compiled_from", "last_rows"), [(0, [35079, 46379, 12193]), (10**9, [11269, 4703, 10925])]
)
def test_a_seed_gives_the_same_solution_on_every_machine(compiled_from, last_rows, monkeypatch):
    monkeypatch.setattr(placement, "COMPILED_FROM", compiled_from)
    assert queens.place(60_001, seed=1)[-3:].tolist() == last_rows


def test_memory_grows_by_under_thirty_bytes_a_queen():
    tracemalloc.start()
    try:
        queens.place(300_000, seed=0)
        assert tracemalloc.get_traced_memory()[1] < 30 * 300_000
    finally:
        tracemalloc.stop()


def test_cancelling_stops_it_midway():
    budget = Budget(on_progress=lambda progress: progress.done > 50_000 and budget.cancel())
    with pytest.raises(LimitReached):
        queens.place(200_000, budget=budget)


@pytest.mark.parametrize(
    ("n", "seed", "cause"),
    [
        (0, 1, "1 or more"),
        (10**8 + 1, 1, "limit of 100,000,000"),
        (8.0, 1, "whole number"),
        (True, 1, "whole number"),
        (8, -1, "seed"),
        (8, "1", "seed"),
    ],
)
def test_bad_arguments_are_refused(n, seed, cause):
    with pytest.raises(InputError, match=cause):
        queens.place(n, seed)


@pytest.mark.slow
def test_ordinary_jobs_never_load_numba():
    code = "from backtrail import queens; queens.place(10**5); queens.complete(200, [(0, 0)])"
    assert "numba" not in modules_loaded_by(code)
