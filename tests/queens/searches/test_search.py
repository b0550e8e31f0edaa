import json
import pickle
import random
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, pairwise, permutations

import numpy as np
import pytest

from backtrail import Budget, InputError, LimitReached
from backtrail.queens import ALGORITHMS, OPTIONS, NQueens, attacking_pairs, search
from tests.queens.searches.oracle import pairs, successors

BACKTRACKERS = ["backtracking", "forward-checking", "fewest-options-first"]
every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def transitions(result):
    return pairwise(result.trail(with_start=True))


@every_algorithm
@pytest.mark.parametrize("start", ["1234", "11111111", "13432", "1 1 2 2 3 3 4 4 5 10"])
def test_every_step_and_the_ending_are_true(algorithm, start):
    heard = []
    result = search(start, algorithm, seed=1, max_steps=300, on_step=heard.append)
    assert heard == list(result.trail(with_start=True))
    assert [step.number for step in heard] == list(range(result.steps + 1))
    assert all(step.pairs == pairs(step.rows) for step in heard)
    assert all(json.loads(json.dumps(step.to_json()))["rows"] == step.rows for step in heard)
    assert result.pairs == pairs(result.rows)
    assert result.solved == (result.pairs == 0)
    if result.solved or not result.backtracks:
        assert heard[-1].rows == result.rows


@every_algorithm
@pytest.mark.parametrize("max_steps", [0, 1, None])
def test_1234_is_never_reported_as_solved(algorithm, max_steps):
    for seed in range(10):
        result = search("1234", algorithm, seed, max_steps=max_steps)
        assert result.solved == (result.state in ("2413", "3142"))


@pytest.mark.parametrize("algorithm", ["hill-climbing", "first-choice", "beam"])
def test_a_local_optimum_says_so(algorithm):
    results = [search("11111111", algorithm, seed) for seed in range(20)]
    stuck = [result for result in results if not result.solved]
    assert stuck
    for result in stuck:
        assert result.status == "stuck" and "local optimum" in result.text
        assert min(successors(result.rows).values()) >= result.pairs > 0


@every_algorithm
@pytest.mark.parametrize("n", [2, 3])
def test_two_and_three_queens_end_unsolved(algorithm, n):
    result = search(n, algorithm, seed=1)
    assert not result.solved and result.pairs > 0
    misses_nothing = algorithm in BACKTRACKERS or result.expanded is not None
    assert (result.status == "impossible") == misses_nothing


@every_algorithm
def test_one_queen_is_solved(algorithm):
    result = search("1", algorithm)
    assert (result.solved, result.state, result.pairs) == (True, "1", 0)


def test_a_tiny_population_never_raises():
    for seed in range(200):
        result = search(5, "genetic", seed, population=5)
        assert result.solved == (pairs(result.rows) == 0)


@pytest.mark.parametrize("n", [8, 18])
def test_hill_climbing_takes_the_steepest_move(n):
    for before, after in transitions(search(n, "hill-climbing", seed=1)):
        assert after.pairs == min(successors(before.rows).values()) < before.pairs


def test_sideways_moves_are_limited_in_a_row():
    longest = 0
    for seed in range(40):
        result = search(8, "hill-climbing", seed, sideways=3)
        level = (before.pairs == after.pairs for before, after in transitions(result))
        longest = max([longest, *(len(list(run)) for flat, run in groupby(level) if flat)])
    assert longest == 3


@pytest.mark.parametrize("algorithm", ["hill-climbing", "first-choice"])
def test_restarts(algorithm):
    hopeless = search(3, algorithm, seed=1, restarts=4)
    assert [step.kind for step in hopeless.trail()].count("restart") == 4
    assert all(search(8, algorithm, seed, restarts=200).solved for seed in range(10))


def test_annealing_goes_uphill_only_while_warm():
    def goes_uphill(**options):
        result = search(8, "annealing", seed=1, max_steps=500, **options)
        return any(after.pairs > before.pairs for before, after in transitions(result))

    assert goes_uphill()
    assert not goes_uphill(temperature=0)
    assert not goes_uphill(temperature=1e-300, cooling=0.1)


def test_min_conflicts_moves_a_queen_to_her_best_row():
    for before, after in transitions(search(8, "min-conflicts", seed=1)):
        if after.kind != "kick":
            moves = successors(before.rows).items()
            in_column = [count for (column, _), count in moves if column == after.square[1]]
            assert after.pairs == min(before.pairs, *in_column)


@pytest.mark.slow
def test_min_conflicts_solves_ten_thousand_queens():
    result = search(10_000, "min-conflicts", seed=1)
    assert result.solved and attacking_pairs(result.state) == 0


@pytest.mark.slow
def test_a_trail_that_is_not_kept_costs_no_memory():
    def peak(steps):
        tracemalloc.start()
        result = search(3, "min-conflicts", seed=1, max_steps=steps)
        assert sum(1 for _ in result.trail()) == steps
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(5000) < peak(100) + 10_000


@pytest.mark.parametrize("algorithm", BACKTRACKERS[:2])
@pytest.mark.parametrize("n", [4, 5, 6, 7])
def test_backtracking_finds_the_first_solution_in_order(algorithm, n):
    first = next(rows for rows in permutations(range(n)) if pairs(rows) == 0)
    assert search(n, algorithm).rows == list(first)


def test_looking_ahead_saves_work():
    tries = [sum(s.kind != "take-back" for s in search(8, name).trail()) for name in BACKTRACKERS]
    assert tries == [876, 88, 75]
    assert search(100, "fewest-options-first").solved


def test_the_recursion_limit_is_announced():
    with pytest.raises(InputError, match="limit of 500 for backtracking"):
        search(501, "backtracking")

    def call_from_deep(depth):
        return call_from_deep(depth - 1) if depth else search(100, "fewest-options-first")

    frame, in_use = sys._getframe(), 0
    while frame := frame.f_back:
        in_use += 1
    with pytest.raises(LimitReached, match="setrecursionlimit"):
        call_from_deep(sys.getrecursionlimit() - in_use - 70)


@every_algorithm
def test_the_step_limit(algorithm):
    result = search("1" * 9, algorithm, seed=1, max_steps=1)
    assert (result.status, result.steps, result.solved) == ("out of steps", 1, False)


@every_algorithm
def test_cancelling(algorithm):
    budget = Budget()
    with pytest.raises(LimitReached, match="cancelled"):
        search(20, algorithm, 1, budget=budget, on_step=lambda s: s.number and budget.cancel())


def test_every_form_of_start_is_the_same_search():
    problem = NQueens.random(8, seed=5)
    state, rows = problem.state, [int(digit) - 1 for digit in problem.state]
    starts = (problem, state, rows, np.array(rows), 8, np.int64(8))
    assert len({search(start, "annealing", seed=5) for start in starts}) == 1
    assert problem.state == state


def test_a_result_is_also_a_mapping():
    result = search("43254323", "min-conflicts")
    assert {"algorithm", "solved", "state", "pairs", "steps", "status"} <= result.keys()
    assert all(result[key] == getattr(result, key) for key in result)
    assert json.loads(json.dumps(result.to_json())) == dict(result)
    assert search("43254323", "min-conflicts", result.seed) == result
    assert result.get("trail") is None


def test_a_result_survives_pickling():
    result = search(8, "min-conflicts")
    assert list(pickle.loads(pickle.dumps(result)).trail()) == list(result.trail())


def test_hill_climbing_is_the_default():
    assert search("43254323", seed=1) == search("43254323", "hill-climbing", seed=1)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_defaults_are_those_of_a_plain_call(name):
    defaults = ALGORITHMS[name].defaults
    assert defaults.keys() <= OPTIONS.keys()
    assert search(5, name, 1, max_steps=50, **defaults) == search(5, name, 1, max_steps=50)


def test_a_rejected_square_names_its_attackers():
    rejected = [step for step in search(6, "backtracking").trail() if step.kind == "reject"]
    assert rejected
    for step in rejected:
        row, column = step.square
        alone = {
            (r, c): [r, *[None] * (column - c - 1), row] for c, r in enumerate(step.rows[:column])
        }
        assert step.attackers == [queen for queen, rows in alone.items() if pairs(rows)] != []


def test_searches_share_no_state():
    before = random.getstate()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: search(8, "annealing", seed=3), range(8)))
    assert len(set(results)) == 1
    assert random.getstate() == before


@pytest.mark.parametrize(
    ("start", "algorithm", "options", "message"),
    [
        (8, "climbing", {}, "Choose hill-climbing, "),
        (8, None, {}, "no algorithm"),
        (8, "annealing", {"sideways": 1}, "sideways is for hill-climbing, not for annealing"),
        (8, "beam", {"breadth": 1}, "no option 'breadth'"),
        (8, "beam", {"width": 0}, "from 1 to 1,000"),
        (8, "beam", {"width": 2.5}, "whole number"),
        (8, "genetic", {"mutation": 2}, "from 0 to 1"),
        (8, "annealing", {"temperature": float("nan")}, "finite"),
        (8, "annealing", {"temperature": "hot"}, "finite"),
        (8, "annealing", {"seed": -1}, "seed"),
        ("129", "annealing", {}, "Column 3"),
        ([], "annealing", {}, "1 or more"),
        (0, "annealing", {}, "1 or more"),
        (True, "annealing", {}, "whole number"),
        (8.0, "annealing", {}, "not float"),
        (10**9, "annealing", {}, "limit"),
    ],
)
def test_bad_input(start, algorithm, options, message):
    with pytest.raises(InputError, match=message):
        search(start, algorithm, **options)
