"""`search`: check what was asked for, and run it."""

from collections.abc import Callable
from numbers import Integral
from random import Random
from typing import Any, Unpack

from backtrail.core.budget import Budget
from backtrail.core.checks import seed_or_random
from backtrail.queens.board.rows import Rows, row_list
from backtrail.queens.lab.algorithms import (
    DEFAULT_ALGORITHM,
    Algorithm,
    AnyAlgorithm,
    Options,
    check_applies,
    check_options,
    find_algorithm,
)
from backtrail.queens.lab.heuristics import is_problem
from backtrail.queens.lab.result import SearchResult
from backtrail.queens.lab.run import Run, make_plan
from backtrail.queens.lab.steps import SearchStep
from backtrail.queens.problem import NQueens, random_rows


def search(
    start: "NQueens | Rows | int",
    algorithm: AnyAlgorithm = DEFAULT_ALGORITHM,
    seed: int | None = None,
    *,
    heuristic: object = None,
    on_step: Callable[[SearchStep], object] | None = None,
    budget: Budget | None = None,
    **options: Unpack[Options],
) -> SearchResult:
    """Run one of the textbook's searches, or your own.

    `start` is a state, an `NQueens` (which is left as it is), zero-based rows, or N for a random
    state. Backtracking takes only N from it. The algorithms:

        one board      hill-climbing, first-choice, annealing, min-conflicts
        many boards    beam, genetic
        backtracking   backtracking, forward-checking, fewest-options-first
        a frontier     breadth-first, depth-first, iterative-deepening, greedy, a-star

    The options, as keywords:

        sideways       hill-climbing: the sideways moves allowed in a row (0)
        restarts       hill-climbing, first-choice: the new starts allowed when stuck (0)
        temperature    annealing: at the first step (1.2)
        cooling        annealing: a factor a step (without it, T falls as step^-0.2)
        width          beam: the boards that it holds (10)
        population     genetic: the boards in a generation (50)
        mutation       genetic: the probability that a child mutates (0.9)
        graph_search   a frontier: pass over boards met before (True; iterative-deepening False)
        max_steps      all: stop after this many steps (the default suits N)

    `algorithm` may be a function that takes an `NQueens`, and yields each state that it moves to
    or returns a solution. `heuristic` is a function of a state, to be lowered in place of the
    attacking pairs; without it, a start's own `count_attacking_pairs` is followed. `on_step` hears
    the start, as step 0, and then each step as it happens.

    >>> result = search("43254323", seed=1)
    >>> result.text
    'Stuck at a local optimum after 4 steps, with 2 attacking pairs.'
    >>> next(result.trail()).text
    'Move column 7 from row 2 to row 1: 12 attacking pairs.'
    >>> search("1234", "breadth-first").path
    ['1234', '2234', '2434', '2414', '2413']
    """
    chosen = find_algorithm(algorithm)
    settings = check_options(options, chosen)
    if heuristic is not None:
        check_applies("heuristic", chosen)
    seed = seed_or_random(seed)
    problem: Any = start if is_problem(start) and hasattr(start, "state") else None
    rows = _start_rows(start if problem is None else problem.state, chosen, seed)
    plan = make_plan(chosen, rows, seed, settings, heuristic, problem)
    return SearchResult.of(Run(plan, budget).finish(on_step))


def _start_rows(start: Any, algorithm: Algorithm, seed: int) -> list[int]:
    if isinstance(start, int | Integral):
        return random_rows(algorithm.check_size(start), Random(seed))
    rows = row_list(start)
    algorithm.check_size(len(rows))
    return rows
