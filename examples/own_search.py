"""A search and a heuristic of your own, to run beside the textbook's.

backtrail queens search 8 --algorithm examples/own_search.py:climb --steps
backtrail queens compare 8 -a hill-climbing -a examples/own_search.py:climb
backtrail queens search 6 --algorithm a-star --heuristic examples/own_search.py:empty_rows
"""

import random
from collections.abc import Iterator

from backtrail.queens import NQueens, attacking_pairs


def neighbours(state: str) -> Iterator[str]:
    """Every state that is one move away, for up to nine queens."""
    for column, own_row in enumerate(state):
        for row in "123456789"[: len(state)].replace(own_row, ""):
            yield state[:column] + row + state[column + 1 :]


def climb(problem: NQueens) -> Iterator[str]:
    """Make any move that helps, and start again when none does. A solution ends it."""
    state = problem.state
    while True:
        pairs = attacking_pairs(state)
        better = [other for other in neighbours(state) if attacking_pairs(other) < pairs]
        state = random.choice(better) if better else problem.generate_random_state()
        yield state


def empty_rows(state: str) -> int:
    """Each empty row takes a move to fill. This never overestimates: A* finds a shortest path."""
    return len(state) - len(set(state))
