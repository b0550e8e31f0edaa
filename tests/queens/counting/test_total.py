import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from backtrail import InputError, LimitReached, queens
from backtrail.core.budget import Budget
from backtrail.queens.counting import recursive
from tests.queens.counting.known import DISTINCT, SOLUTIONS, solutions
from tests.support import modules_loaded_by

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("n", SOLUTIONS)
def test_published_counts(n):
    total = queens.count(n)
    assert total == SOLUTIONS[n]
    assert type(total) is int


@pytest.mark.parametrize("n", DISTINCT)
def test_published_counts_up_to_symmetry(n):
    total = queens.count(n, distinct=True)
    assert total == DISTINCT[n]
    assert type(total) is int


@pytest.mark.parametrize("n", range(1, 11))
def test_the_tuned_counter_agrees_with_the_recursive_one(n, tmp_path):
    path = tmp_path / "parts"  # A checkpoint sends even a small board to the tuned counter.
    assert queens.count(n, checkpoint=path) == recursive.count_all(n, Budget())
    assert queens.count(n, distinct=True, checkpoint=path) == recursive.count_distinct(n, Budget())


def test_the_recursive_counter_agrees_with_brute_force():
    assert recursive.count_all(7, Budget()) == len(solutions(7))


@pytest.mark.parametrize("workers", [1, 3, 1000, np.int64(2)])
def test_any_number_of_workers_gives_the_same_total(workers):
    assert queens.count(np.int32(15), workers) == SOLUTIONS[15]


def test_counts_may_run_side_by_side():
    sizes = [13, 14, 15, 16, 15, 14]
    with ThreadPoolExecutor(len(sizes)) as pool:
        assert list(pool.map(queens.count, sizes)) == [SOLUTIONS[n] for n in sizes]


def test_a_small_board_waits_for_no_heavy_library():
    code = "from backtrail import queens; queens.count(12); queens.count(9, distinct=True)"
    assert not modules_loaded_by(code) & {"numba", "numpy", "distributed"}


def test_the_kernels_are_loaded_before_any_thread_counts():
    """A compile in the midst of a count would be deaf to Ctrl-C, and spoil the forecast."""
    modules_loaded_by(
        "from backtrail import Budget\n"
        "from backtrail.queens.counting import workers\n"
        "from backtrail.queens.counting.kernels import dense, sparse\n"
        "workers.load_join(16, Budget())\n"
        "assert dense._count_band.dispatcher.signatures\n"
        "assert not sparse._match.dispatcher.signatures\n"
        "workers.load_join(20, Budget())\n"
        "assert sparse._match.dispatcher.signatures\n"
    )


def test_progress_rises_to_its_total():
    heard = []
    queens.count(15, budget=Budget(on_progress=heard.append))
    counting = [progress for progress in heard if progress.total]
    assert [progress.done for progress in counting] == list(range(counting[0].total + 1))


@pytest.mark.parametrize("n", [20, 31, 32])
def test_a_cancelled_count_stops_and_leaves_no_thread(n):
    def cancel_soon(progress):
        if progress.total and not progress.done:
            threading.Timer(0.2, budget.cancel).start()

    budget = Budget(on_progress=cancel_soon)
    with pytest.raises(LimitReached):
        queens.count(n, 2, budget=budget)
    assert not [thread for thread in threading.enumerate() if "backtrail-count" in thread.name]


def notices(n, **settings):
    heard = []
    budget = Budget(on_progress=lambda progress: "Counting" in progress.stage and budget.cancel())
    with pytest.raises(LimitReached):
        queens.count(n, 1, budget=budget, on_notice=heard.append, **settings)
    return heard


def test_only_a_count_of_over_an_hour_says_so_before_it_starts(tmp_path):
    assert notices(20) == []
    [notice] = notices(28)
    assert "over an hour" in notice
    assert "no checkpoint" in notice
    [notice] = notices(26, checkpoint=tmp_path / "parts")
    assert "no checkpoint" not in notice


@pytest.mark.parametrize("n", [8, 14])
@pytest.mark.parametrize("distinct", [False, True])
def test_no_time_gives_no_answer(n, distinct):
    with pytest.raises(LimitReached):
        queens.count(n, distinct=distinct, budget=Budget(0))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 0}, "1 or more"),
        ({"n": 33}, "limit of 32"),
        ({"n": 8.0}, "whole number"),
        ({"n": True}, "whole number"),
        ({"n": "8"}, "whole number"),
        ({"workers": 0}, "workers must be 1 or more"),
        ({"workers": True}, "workers must be a whole number"),
        ({"distinct": "no"}, "True or False"),
        ({"checkpoint": 3}, "name of a file"),
        ({"checkpoint": ""}, "name of a file"),
        ({"scheduler": ""}, "tcp://HOST:8786"),
        ({"scheduler": 8786}, "tcp://HOST:8786"),
        ({"scheduler": "127.0.0.1"}, "tcp://HOST:8786"),
        ({"scheduler": "127.0.0.1:99999"}, "tcp://HOST:8786"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        queens.count(**{"n": 8, **arguments})
