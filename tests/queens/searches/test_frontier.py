from itertools import pairwise, permutations

import pytest
import simpleai.search as peer

from backtrail.queens import NQueens, compare, search
from backtrail.queens.searches import systematic
from tests.queens.searches.oracle import pairs

PEERS = {
    "breadth-first": peer.breadth_first,
    "depth-first": peer.depth_first,
    "iterative-deepening": peer.iterative_limited_depth_first,
    "greedy": peer.greedy,
    "a-star": peer.astar,
}


def count(state):
    return pairs([int(digit) for digit in state])


def empty_rows(state):
    return len(state) - len(set(state))


def distance(state, other):
    return sum(a != b for a, b in zip(state, other, strict=True))


class PeerQueens(peer.SearchProblem):
    def actions(self, state):
        rows = "123456789"[: len(state)]
        return [(c, row) for c, own in enumerate(state) for row in rows if row != own]

    def result(self, state, action):
        return state[: action[0]] + action[1] + state[action[0] + 1 :]

    def is_goal(self, state):
        return count(state) == 0


class Watcher:
    """What SimpleAI's own viewer counts, without the log that it keeps."""

    def __init__(self):
        self.visited, self.expanded, self.largest = [], 0, 0

    def event(self, name, *details):
        if name == "new_iteration":
            self.largest = max(self.largest, len(details[0]))
        elif name == "chosen_node":
            self.visited.append(details[0].state)
        self.expanded += name == "expanded"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "start", "options"),
    [
        *((name, start, {"graph_search": True}) for name in PEERS for start in ("1234", "4114")),
        *((name, "2211", {"graph_search": False}) for name in ("breadth-first", "a-star")),
        ("iterative-deepening", "13432", {"graph_search": False}),
        ("greedy", "43254323", {"graph_search": True}),
        ("a-star", "111111", {"graph_search": True}),
        ("a-star", "123456", {"graph_search": True}),
        ("a-star", "11111", {"graph_search": True, "heuristic": empty_rows}),
        ("a-star", "12345", {"graph_search": True, "heuristic": lambda s: 3 * count(s)}),
        ("greedy", "11111", {"graph_search": True, "heuristic": empty_rows}),
    ],
)
def test_the_same_nodes_as_simpleai_in_the_same_order(algorithm, start, options):
    problem, watcher = PeerQueens(start), Watcher()
    problem.heuristic = options.get("heuristic", count)
    goal = PEERS[algorithm](problem, options["graph_search"], viewer=watcher)
    result = search(start, algorithm, **options)
    assert ["".join(str(r + 1) for r in step.rows) for step in result.trail()] == watcher.visited
    assert (result.expanded, result.largest_frontier) == (watcher.expanded, watcher.largest)
    assert result.path == [state for _, state in goal.path()]


@pytest.mark.parametrize(
    ("algorithm", "heuristic"),
    [("breadth-first", None), ("iterative-deepening", None), ("a-star", empty_rows)],
)
def test_shortest_paths(algorithm, heuristic):
    solutions = [s for s in map("".join, permutations("12345")) if count(s) == 0]
    for state in (NQueens.random(5, seed).state for seed in range(8)):
        path = search(state, algorithm, heuristic=heuristic).path
        assert len(path) - 1 == min(distance(state, solution) for solution in solutions)
        assert all(distance(*move) == 1 for move in pairwise(path))


def test_a_start_that_is_solved():
    result = search("2413", "a-star")
    assert (result.path, result.expanded, result.largest_frontier) == (["2413"], 0, 1)


def test_a_search_that_fills_memory_says_so(monkeypatch):
    monkeypatch.setattr(systematic, "MAX_BOARDS", 500)
    result = search("1" * 8, "breadth-first")
    assert (result.status, result.path) == ("out of memory", [])
    assert 400 < result.largest_frontier < 500 + 56


def test_a_comparison_has_the_work_of_frontier_searches_only():
    comparison = compare(3, ["hill-climbing", "breadth-first"], runs=3)
    climbing, breadth = (summary.to_json() for summary in comparison.summaries)
    assert "mean_expanded" not in climbing and breadth["mean_expanded"] == 3**3
    assert comparison.to_csv().splitlines()[0].endswith("mean_expanded,mean_largest_frontier")
