"""The searches: the textbook's figures, hill climbing beside SimpleAI's, and min-conflicts.

python -m benchmarks.queens_search
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import combinations

from simpleai.search import SearchProblem, hill_climbing

from backtrail import queens
from benchmarks.harness import best_time, print_machine, print_table

State = tuple[int, ...]
Row = tuple[object, ...]


class PeerQueens(SearchProblem):  # type: ignore[misc]
    """N-Queens for SimpleAI, kept lean: tuples for states, and nothing parsed or checked."""

    def actions(self, state: State) -> list[tuple[int, int]]:
        n = len(state)
        return [(column, row) for column in range(n) for row in range(n) if row != state[column]]

    def result(self, state: State, action: tuple[int, int]) -> State:
        column, row = action
        return (*state[:column], row, *state[column + 1 :])

    def value(self, state: State) -> int:
        pairs = combinations(enumerate(state), 2)
        return -sum(a == b or abs(a - b) == right - left for (left, a), (right, b) in pairs)


def shares(runs: int) -> Iterator[Row]:
    for algorithm, sideways, part, target in (
        ("hill-climbing", None, 1, "14%, 4 steps, 3 steps"),
        ("hill-climbing", 100, 2, "94%, about 20 steps, about 60 steps"),
        ("annealing", None, 10, "95% or more"),
        ("genetic", None, 40, "95% or more"),
        ("min-conflicts", None, 2, "95% or more"),
    ):
        comparison = queens.compare(8, [algorithm], max(1, runs // part), 1, sideways=sideways)
        [summary] = comparison.summaries
        means = summary.mean_steps_solved, summary.mean_steps_stuck
        yield (
            algorithm + (f", {sideways} sideways" if sideways else ""),
            f"{summary.runs:,}",
            f"{summary.share_solved:.1%} ({summary.share_low:.1%} to {summary.share_high:.1%})",
            *("none" if mean is None else f"{mean:.1f}" for mean in means),
            target,
        )


def race(n: int, runs: int) -> Row:
    """Both climb from the same starts. Our time includes reading and checking each state."""
    states = [queens.NQueens.random(n, seed).state for seed in range(runs)]
    tuples = [tuple(queens.parse_state(state)) for state in states]

    def ours() -> int:
        return sum(queens.search(s, "hill-climbing", seed).solved for seed, s in enumerate(states))

    def theirs() -> int:
        return sum(hill_climbing(PeerQueens(start)).value == 0 for start in tuples)

    our_time, our_solved = best_time(ours, clock=time.process_time)
    their_time, their_solved = best_time(theirs, clock=time.process_time)
    times = (f"{1000 * seconds / runs:.3f}" for seconds in (our_time, their_time))
    return n, f"{runs:,}", our_solved, their_solved, *times, f"{their_time / our_time:.0f}×"


def peak_megabytes(work: Callable[[], object]) -> str:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{peak / 1e6:.1f}"


def min_conflicts(n: int) -> Row:
    def solve() -> queens.SearchResult:
        return queens.search(n, "min-conflicts", seed=1)

    seconds, result = best_time(solve, repeats=2)
    pairs = queens.attacking_pairs(result.state)
    watchers = solve, lambda: sum(1 for _ in result.trail()), lambda: list(result.trail())
    return f"{n:,}", pairs, f"{result.steps:,}", f"{seconds:.2f}", *map(peak_megabytes, watchers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20_000, help="eight-queens starts")
    runs = parser.parse_args().runs
    print_machine()
    print_table(
        ["N", "Starts", "Solved", "Solved by SimpleAI", "CPU ms a climb", "SimpleAI", "Speed-up"],
        (race(n, starts) for n, starts in ((8, 1000), (16, 30))),
    )
    print_table(
        [
            "Min-conflicts, N",
            "Pairs left",
            "Steps",
            "Seconds",
            "Peak MB",
            "Trail read",
            "Trail kept",
        ],
        map(min_conflicts, (1000, 10_000)),
    )
    print_table(
        ["Eight queens", "Runs", "Solved (95% interval)", "Steps solved", "Steps stuck", "Target"],
        shares(runs),
    )


if __name__ == "__main__":
    main()
