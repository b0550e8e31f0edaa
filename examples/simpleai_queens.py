"""Solve the course's NQueens with SimpleAI's A* and hill climbing.

pip install simpleai
python examples/simpleai_queens.py
"""

from simpleai.search import SearchProblem, astar, hill_climbing

from backtrail.queens import NQueens, attacking_pairs

Move = tuple[int, str]  # A zero-based column, and the digit of its queen's new row.


class QueensProblem(NQueens, SearchProblem):
    """Up to nine queens, so that each is one digit of the state."""

    def __init__(self, N: int, state: str | None = None) -> None:
        NQueens.__init__(self, N, state)
        SearchProblem.__init__(self, initial_state=self.state)

    def actions(self, state: str) -> list[Move]:
        rows = "123456789"[: self.N]
        return [(column, row) for column in range(self.N) for row in rows if row != state[column]]

    def result(self, state: str, action: Move) -> str:
        column, row = action
        return state[:column] + row + state[column + 1 :]

    def is_goal(self, state: str) -> bool:
        return attacking_pairs(state) == 0

    def heuristic(self, state: str) -> int:
        """A move can remove several pairs, so A* is quick but may miss the shortest path."""
        return attacking_pairs(state)

    def value(self, state: str) -> int:
        """Hill climbing goes up, so fewer pairs must be worth more."""
        return -attacking_pairs(state)


def main() -> None:
    problem = QueensProblem(8, state="43254323")
    print(problem, f"({problem.count_attacking_pairs()} attacking pairs)")

    goal = astar(problem, graph_search=True)
    print(f"A*: {goal.state} after {goal.depth} moves")

    # SimpleAI returns the top of the hill without a word on whether it is a solution. So ask.
    top, climbs = hill_climbing(problem), 1
    while not problem.is_goal(top.state):
        top, climbs = hill_climbing(QueensProblem.random(8, seed=climbs)), climbs + 1
    print(f"Hill climbing: {top.state} on climb {climbs}")


if __name__ == "__main__":
    main()
