import copy
import pickle
import random
import threading
from contextlib import suppress

import pytest
import simpleai.search as peer

from backtrail import Budget, InputError, LimitReached
from backtrail.queens import ALGORITHMS, NQueens, attacking_pairs, compare, search
from backtrail.queens.searches import own_code
from tests.queens.searches.oracle import pairs, successors

GUIDED = [name for name, algorithm in ALGORITHMS.items() if algorithm.guided]


def wander(problem):
    state = problem.state
    while True:
        yield (state := problem.result(state, random.choice(problem.actions(state))))


def textbook_climb(problem):
    while True:
        neighbours = [copy.deepcopy(problem) for _ in problem.actions(problem.state)]
        for neighbour, move in zip(neighbours, problem.actions(problem.state), strict=True):
            neighbour.state = problem.result(problem.state, move)
        best = min(neighbours, key=lambda each: each.count_attacking_pairs())
        if best.count_attacking_pairs() >= problem.count_attacking_pairs():
            return problem.state
        problem = best


class RowsOnly(NQueens):
    def count_attacking_pairs(self):
        return len(self.state) - len(set(self.state))


def yielding(*states, then=None):
    def mine(problem):
        yield from states
        return then

    return mine


def test_her_moves_get_a_true_trail_that_repeats_with_the_seed():
    before, heard = random.getstate(), []
    result = search(4, wander, seed=1, on_step=heard.append)
    assert result.solved and result.algorithm == "wander" and result.steps > 5
    assert heard == list(result.trail(with_start=True))
    assert all(step.pairs == pairs(step.rows) for step in heard)
    assert list(search(4, wander, seed=1).trail()) == heard[1:]
    assert list(pickle.loads(pickle.dumps(result)).trail()) == heard[1:]
    assert random.getstate() == before


@pytest.mark.parametrize(
    ("function", "status", "steps", "words"),
    [
        (yielding("2211", "2411", "2413", "never asked for"), "solved", 2, "Solved"),
        (yielding([1, 3, 0, 0], ("2413", 0)), "solved", 2, "Solved"),
        (lambda problem: ["2211", "2411", "2413"], "solved", 2, "Solved"),
        (lambda problem: ("2413", 17), "solved", 1, "Solved"),
        (lambda rows: [1, 3, 0, 2], "solved", 1, "Solved"),
        (lambda problem: setattr(problem, "state", "3142"), "solved", 1, "Solved"),
        (yielding("2411", "3142"), "illegal move", 1, "step 2: '2411' to '3142' moves 4 queens"),
        (lambda problem: ["2211", "2413"], "illegal move", 0, "moves 2 queens"),
        (yielding("2215"), "illegal move", 0, "has row 5"),
        (yielding("221"), "illegal move", 0, "needs 4"),
        (yielding([1, 1, 0]), "illegal move", 0, "N is 4"),
        (yielding([2, 4, 1, 3]), "illegal move", 0, "zero-based"),
        (yielding(7), "illegal move", 0, "7 is no board"),
        (lambda problem: "1234", "false claim", 1, "'1234', but the queens in columns 1 and 2"),
        (yielding("2411", then=True), "false claim", 1, "columns 3 and 4"),
        (lambda state: (state, True), "false claim", 0, "'2211'"),
        (lambda problem: None, "gave up", 0, "a move would improve"),
        (lambda problem: [], "gave up", 0, "Gave up"),
        (yielding("2411", "2411", then=False), "gave up", 2, "Gave up"),
        (yielding(*["2211"] * 20), "out of steps", 10, "Out of steps"),
    ],
)
def test_endings(function, status, steps, words):
    result = search("2211", function, max_steps=10)
    assert (result.status, result.steps) == (status, steps)
    assert words in result.text
    assert result.solved == (pairs(result.rows) == 0)
    assert ("reason" in result) == (status in ("illegal move", "false claim"))


def test_a_local_optimum_that_is_returned_is_no_false_claim():
    results = [search(5, textbook_climb, seed) for seed in range(12)]
    assert {result.status for result in results} == {"solved", "stuck"}


def test_a_random_state_of_the_problem_is_a_restart():
    def guess(problem):
        while True:
            yield problem.generate_random_state()

    result = search(4, guess, seed=1)
    assert result.solved and "restart" in {step.kind for step in result.trail()}


def test_simpleais_searches_run_as_they_are():
    def astar(problem):
        return peer.astar(problem, graph_search=True)

    states = ["".join(str(r + 1) for r in step.rows) for step in search("11111", astar).trail()]
    assert states == search("11111", "a-star").path[1:]
    endings = {search(5, peer.hill_climbing, seed).status for seed in range(12)}
    assert endings == {"solved", "stuck", "gave up"}  # It may stop after one sideways move.


def test_a_method_gets_a_copy_of_its_problem():
    class Mine(NQueens):
        def fix(self):
            self.state = "2413"
            yield

    mine = Mine(4, "2411")
    assert search(mine, mine.fix).solved and mine.state == "2411"


@pytest.mark.parametrize("algorithm", GUIDED)
def test_the_pairs_as_a_heuristic_change_nothing(algorithm):
    plain = search(6, algorithm, seed=2, max_steps=30)
    guided = search(6, algorithm, seed=2, max_steps=30, heuristic=lambda rows: pairs(rows))
    assert [step.rows for step in guided.trail()] == [step.rows for step in plain.trail()]
    assert all(step.heuristic == step.pairs for step in guided.trail())


@pytest.mark.parametrize("algorithm", GUIDED)
def test_a_heuristic_is_followed(algorithm):
    def misplaced(state):
        return sum(a != b for a, b in zip(state, "25314", strict=True)) / 2

    results = [search("11111", algorithm, seed, heuristic=misplaced) for seed in range(5)]
    assert sum(result.state == "25314" for result in results) >= 3  # Of ten solutions.


@pytest.mark.parametrize("algorithm", ["hill-climbing", "annealing", "a-star", "breadth-first"])
def test_a_subclasss_own_count_is_used_and_its_mistake_named(algorithm):
    result = search(RowsOnly(5, "11234"), algorithm, seed=1)
    assert result.status == "false claim" and len(set(result.state)) == 5
    assert "RowsOnly.count_attacking_pairs gives 0" in result.text


def test_a_stuck_search_names_the_heuristic_that_it_is_stuck_on():
    result = search("1111", heuristic=lambda state: -attacking_pairs(state))
    assert "local optimum of <lambda>" in result.text
    assert min(successors(result.rows).values()) < result.pairs


def test_a_comparison_counts_her_faults_on_the_same_starts():
    def cheat(problem):
        yield "2413"

    ours, hers, cheats = compare(4, ["annealing", wander, cheat], 30, 1, max_steps=0).summaries
    assert ours.solved == hers.solved == cheats.solved
    [cheats] = compare(4, cheat, runs=30, seed=1).summaries
    assert cheats.illegal_moves == 30 - cheats.solved > 20
    assert "Illegal move at step 1" in cheats.first_fault
    [climbs] = compare(RowsOnly.random(6), "hill-climbing", runs=10, seed=1).summaries
    assert climbs.false_claims == 10 - climbs.solved > 0


def test_a_loop_that_never_yields_is_stopped_by_the_budget():
    def spin(problem):
        while True:
            pass

    with pytest.raises(LimitReached, match="time limit"):
        search("1111", spin, budget=Budget(0.05))


def test_code_that_swallows_the_interruption_gets_it_again(monkeypatch):
    def stubborn(problem):
        for _ in range(2):
            with suppress(BaseException):
                while True:
                    pass
        while True:
            pass

    monkeypatch.setattr(own_code, "GRACE_SECONDS", 0.005)
    threads = threading.active_count()
    with pytest.raises(LimitReached, match="time limit"):
        search("1111", stubborn, budget=Budget(0.05))
    assert threading.active_count() <= threads


@pytest.mark.parametrize(
    ("algorithm", "options", "message"),
    [
        (lambda problem: 1 / 0, {}, r"ZeroDivisionError in test_own_code.py, line \d+"),
        (lambda problem: exit(), {}, "SystemExit"),
        (lambda: None, {}, "takes no argument"),
        (lambda problem, limit: None, {}, "needs limit"),
        (wander, {"sideways": 1}, "not for wander"),
        (wander, {"max_steps": 10**7}, "limit of 1,000,000"),
        ("greedy", {"heuristic": 3}, "function of a state"),
        ("greedy", {"heuristic": lambda state: None}, "gave None for the state '1111'"),
        ("beam", {"heuristic": lambda state: float("nan")}, "finite"),
        ("beam", {"heuristic": lambda state: state[9]}, "IndexError"),
        ("backtracking", {"heuristic": len}, "not for backtracking"),
    ],
)
def test_bad_input(algorithm, options, message):
    with pytest.raises(InputError, match=message):
        search("1111", algorithm, **options)


def test_her_default_is_not_replaced_by_the_start():
    def extend(n, rows=()):
        return [*rows, 1, 3, 0, 2][:n]

    result = search("1111", extend)
    assert result.solved and "without yielding its moves" in result.text


@pytest.mark.parametrize(
    ("answer", "status"),
    [(["2413", 7], "solved"), ([None, 7], "gave up"), ((False, 7), "gave up")],
)
def test_an_answer_may_come_with_a_count(answer, status):
    assert search("1111", lambda problem: answer).status == status


def test_a_comparison_says_whom_a_heuristic_guided():
    names = ["greedy", "backtracking"]
    comparison = compare(4, names, runs=1, seed=1, heuristic=lambda state: 0)
    assert comparison.title.endswith("heuristic <lambda> for greedy")


def test_a_count_that_ignores_the_state_is_pointed_out():
    class OnAGrid(NQueens):
        def count_attacking_pairs(self):
            return 0

    assert "does it read the state" in search(OnAGrid(4, "1234")).text
