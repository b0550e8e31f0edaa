"""Making Tentaizu puzzles, beside hint removal with an incremental SAT solver.

    python -m benchmarks.tentaizu_generate [--all-solvers] [--large]

Both sides scatter stars at random and drop hints in a random order until none can go. The peer
builds one formula for each puzzle, with a selector for each hint, and makes one call for each
hint. A hint's fate becomes a unit clause as soon as it is known, and a solver that has
cardinality constraints takes the total as those. Times are CPU times, over the same seeds.
"""

import argparse
import functools
import random
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from pysat.card import CardEnc
from pysat.solvers import Solver

from backtrail import tentaizu
from backtrail.core.budget import Budget
from backtrail.tentaizu import GRADES, Board
from benchmarks.harness import print_machine, print_table

COUNTING_SOLVERS = ("minicard", "gluecard3", "gluecard4")
SOLVERS = (*COUNTING_SOLVERS, "minisat22", "glucose4", "maplechrono", "cadical153", "cadical195")

# Side, total, puzzles, and the solvers that `--all-solvers` shows to be the fastest.
RACES = [(7, 10, 1000, ("minicard",)), (50, None, 5, ("cadical153", "minisat22"))]
FIRST_PUZZLES = 35  # A process makes so many at 7×7 before it loads the tuned search.
GRADED = [(5, 5, 30), (7, 7, 30), (8, 12, 10), (15, 15, 10), (50, 50, 1)]
LARGE = [(100, 100, 1), (300, 300, 1)]


@functools.cache
def neighbours(side: int) -> dict[int, list[int]]:
    """Each cell's neighbours, as SAT variables."""
    board = Board(["." * side] * side)
    return {
        row * side + column + 1: [r * side + c + 1 for r, c in board.neighbours((row, column))]
        for row, column in board.cells(".")
    }


@functools.cache
def hint_clauses(side: int, cell: int, number: int) -> list[tuple[int, ...]]:
    """A hint's clauses, in force while its selector is true. Puzzles of one size share them."""
    around, off = neighbours(side)[cell], -(side * side + cell)
    at_most = combinations([-other for other in around], number + 1)
    at_least = combinations(around, len(around) - number + 1)
    return [(off, *clause) for clause in [(-cell,), *at_most, *at_least]]


def by_sat(name: str, side: int, total: int | None, seed: int) -> Board:
    """The peer: a puzzle from which the named solver has removed every hint that it can."""
    size, around = side * side, neighbours(side)
    cells, shuffler = list(around), random.Random(seed)
    while True:
        shuffler.shuffle(cells)
        stars = set(cells[: total or round(size / 5)])
        if total or not any(stars.issuperset(around[star]) for star in stars):
            break
    hints = {cell: len(stars.intersection(around[cell])) for cell in cells if cell not in stars}
    symbols = ["."] * size
    with Solver(name=name) as solver:
        for cell, number in hints.items():
            solver.append_formula(hint_clauses(side, cell, number))
        if total is None:
            solver.add_clause([-cell if cell in stars else cell for cell in cells])
        else:
            solver.add_clause([-star for star in stars])
            if name in COUNTING_SOLVERS:
                solver.add_atmost(cells, total)
                solver.add_atmost([-cell for cell in cells], size - total)
            else:
                solver.append_formula(CardEnc.equals(cells, total, top_id=2 * size).clauses)
        untried = [size + cell for cell in hints]
        while untried:
            selector = untried.pop()
            needed = solver.solve(assumptions=untried)
            solver.add_clause([selector if needed else -selector])
            if needed:
                symbols[selector - size - 1] = str(hints[selector - size])
    return Board(["".join(symbols[start : start + side]) for start in range(0, size, side)], total)


def timed(makers: Sequence[Callable[[int], Board]], count: int) -> list[list[tuple[float, Board]]]:
    """Each maker's time and puzzle for each seed. They take turns, so noise falls on all alike."""
    runs: list[list[tuple[float, Board]]] = [[] for _ in makers]
    turn = max(1, count // 20)
    for first in range(0, count, turn):
        for make, results in zip(makers, runs, strict=True):
            for seed in range(first, min(first + turn, count)):
                started = time.process_time()
                board = make(seed)
                results.append((time.process_time() - started, board))
    return runs


def mean_seconds(results: list[tuple[float, Board]]) -> float:
    return statistics.fmean(seconds for seconds, _ in results)


def figures(results: list[tuple[float, Board]]) -> list[str]:
    worst = max(seconds for seconds, _ in results)
    hints = statistics.fmean(len(board.hints) for _, board in results)
    return [f"{mean_seconds(results) * 1e3:,.2f}", f"{worst * 1e3:,.1f}", f"{hints:,.1f}"]


def race(
    tier: str, side: int, total: int | None, count: int, solvers: Sequence[str]
) -> Iterator[list[str]]:
    ours = functools.partial(tentaizu.generate, side, side, total, None)
    peers = [functools.partial(by_sat, name, side, total) for name in solvers]
    runs = timed([ours, *peers], count)
    for name, results in zip([f"Backtrail, {tier}", *solvers], runs, strict=True):
        ratio = mean_seconds(results) / mean_seconds(runs[0])
        yield [results[0][1].summary, str(count), name, *figures(results), f"{ratio:.1f}×"]
        if tier == "tuned" and any(tentaizu.analyze(b).status != "unique" for _, b in results):
            raise SystemExit(f"{name} made a puzzle that has no single solution.")


def races(all_solvers: bool) -> Iterator[list[str]]:
    side, total, _, fastest = RACES[0]
    tentaizu.generate()  # For its imports.
    yield from race("readable", side, total, FIRST_PUZZLES, fastest)
    tentaizu.load_tuned(Budget())
    for side, total, count, fastest in RACES:
        yield from race("tuned", side, total, count, SOLVERS if all_solvers else fastest)


def by_grade(sizes: list[tuple[int, int, int]]) -> Iterator[list[str]]:
    for rows, columns, count in sizes:
        for grade in (None, *GRADES):
            (results,) = timed(
                [functools.partial(tentaizu.generate, rows, columns, ..., grade)], count
            )
            yield [results[0][1].summary, str(count), grade or "ungraded", *figures(results)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the Tentaizu generator.")
    parser.add_argument("--all-solvers", action="store_true", help="try every SAT solver as peer")
    parser.add_argument("--large", action="store_true", help="add 100×100 and 300×300 by grade")
    options = parser.parse_args()
    measures = ["Mean, ms", "Worst, ms", "Hints"]
    print_machine()
    print_table(
        ["Board", "Puzzles", "Maker", *measures, "Time over ours"], races(options.all_solvers)
    )
    print_table(["Board", "Puzzles", "Grade", *measures], by_grade(GRADED + LARGE * options.large))


if __name__ == "__main__":
    main()
