"""Running one search: count its steps, stop it at its limit, and judge how it ended."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Integral
from random import Random
from typing import Any, Unpack

from backtrail.budget import Budget
from backtrail.errors import LimitReached
from backtrail.queens.lab.algorithms import Algorithm, Options, check_options, find_algorithm
from backtrail.queens.lab.board import EMPTY, new_board
from backtrail.queens.lab.events import Event, Kind
from backtrail.queens.lab.steps import Recorder, SearchStep
from backtrail.queens.limits import check_seed
from backtrail.queens.problem import NQueens, random_rows
from backtrail.queens.rows import Rows, row_list
from backtrail.queens.state import format_state, parse_state
from backtrail.words import plural

SIZES_WITHOUT_SOLUTION = (2, 3)
REPORT_EVERY = 100


class Ending(StrEnum):
    """How a search ended."""

    SOLVED = "solved"
    STUCK = "stuck"
    OUT_OF_STEPS = "out of steps"
    IMPOSSIBLE = "impossible"


@dataclass(frozen=True)
class Plan:
    """All that decides a search. The same plan always takes the same steps."""

    algorithm: Algorithm
    start: tuple[int, ...]
    seed: int
    options: Mapping[str, float]


class Run:
    """A search under way."""

    def __init__(self, plan: Plan, budget: Budget | None) -> None:
        self.plan = plan
        self.budget = budget or Budget()
        self.board = new_board(
            [EMPTY] * len(plan.start) if plan.algorithm.backtracks else plan.start
        )
        self.steps = 0
        self.out_of_steps = False

    def events(self) -> Iterator[Event]:
        """Search, up to the step limit."""
        algorithm, options = self.plan.algorithm, dict(self.plan.options)
        max_steps = options.pop("max_steps", algorithm.default_max_steps(self.board.n))
        self.budget.check()
        self.out_of_steps = max_steps == 0
        if self.out_of_steps or not (algorithm.backtracks or self.board.pairs):
            return
        # A random start comes from `Random(seed)`. The search must not draw those numbers again.
        rng = Random(self.plan.seed << 32 | 0xFFFF_FFFF)
        try:
            for event in algorithm.run(self.board, rng, self.budget, **options):
                self.steps += 1
                yield event
                if self.steps == max_steps:
                    self.out_of_steps = True
                    return
                self.budget.check()
        except RecursionError:
            raise LimitReached(
                f"{algorithm.name} needs about {self.board.n} more frames than are in use, and "
                "Python's recursion limit is lower. Raise it with sys.setrecursionlimit."
            ) from None

    def trail(self) -> Iterator[SearchStep]:
        """Search, and yield the start as step 0, then each step."""
        recorder = Recorder(self.board)
        yield recorder.record(0, Event(Kind.START))
        for event in self.events():
            yield recorder.record(self.steps, event)

    def result(self) -> "SearchResult":
        """Judge the board on which the search ended."""
        # Backtracking that fails has no full board of its own, and leaves the start as it was.
        board = new_board(self.plan.start) if EMPTY in self.board.rows else self.board
        if board.pairs == 0:
            status = Ending.SOLVED
        elif self.out_of_steps:
            status = Ending.OUT_OF_STEPS
        else:
            status = Ending.IMPOSSIBLE if self.plan.algorithm.backtracks else Ending.STUCK
        name, state = self.plan.algorithm.name, format_state(board.rows)
        return SearchResult(name, status, state, board.pairs, self.steps, self.plan)


@dataclass(frozen=True)
class SearchResult(Mapping[str, Any]):
    """How a search ended. `result.solved` and `result["solved"]` are the same.

    `state` is the last board, `pairs` its attacking pairs, and `steps` a count. No step is kept:
    `trail()` takes them again from the seed.
    """

    algorithm: str
    status: Ending
    state: str
    pairs: int
    steps: int
    _plan: Plan = field(repr=False, compare=False)

    _KEYS = ("algorithm", "solved", "state", "pairs", "steps", "status", "n", "start", "seed")

    @property
    def solved(self) -> bool:
        return self.status is Ending.SOLVED

    @property
    def n(self) -> int:
        return len(self._plan.start)

    @property
    def start(self) -> str:
        return format_state(self._plan.start)

    @property
    def seed(self) -> int:
        """The seed that repeats this search, even if none was given."""
        return self._plan.seed

    @property
    def rows(self) -> list[int]:
        """The last board, as zero-based rows."""
        return parse_state(self.state)

    @property
    def backtracks(self) -> bool:
        """Whether the search began on an empty board, and so has a search tree."""
        return self._plan.algorithm.backtracks

    @property
    def text(self) -> str:
        """The ending as a sentence."""
        steps, pairs = plural(self.steps, "step"), plural(self.pairs, "attacking pair")
        left = "" if self.backtracks else f", with {pairs}"
        return {
            Ending.SOLVED: f"Solved in {steps}.",
            Ending.STUCK: f"Stuck at a local optimum after {steps}{left}.",
            Ending.OUT_OF_STEPS: f"Out of steps after {steps}{left}.",
            Ending.IMPOSSIBLE: f"Proved impossible in {steps}: N={self.n} has no solution.",
        }[self.status]

    def trail(
        self, *, with_start: bool = False, budget: Budget | None = None
    ) -> Iterator[SearchStep]:
        """The steps, one at a time, numbered from 1. `with_start` puts a step 0 before them."""
        steps = Run(self._plan, budget).trail()
        return (step for step in steps if step.number or with_start)

    def to_json(self) -> dict[str, object]:
        return {**self, "status": self.status.value}

    def __getitem__(self, key: str) -> Any:
        if key not in self._KEYS:
            raise KeyError(key)
        return getattr(self, key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._KEYS)

    def __len__(self) -> int:
        return len(self._KEYS)


def search(
    start: "NQueens | Rows | int",
    algorithm: str,
    seed: int | None = None,
    *,
    on_step: Callable[[SearchStep], object] | None = None,
    budget: Budget | None = None,
    **options: Unpack[Options],
) -> SearchResult:
    """Run one of the textbook's searches.

    `start` is a state, an `NQueens` (which is left as it is), zero-based rows, or N for a random
    state. Backtracking takes only N from it. The algorithms, with their options:

        hill-climbing    sideways, restarts       min-conflicts
        first-choice     restarts                 backtracking
        annealing        temperature, cooling     forward-checking
        beam             width                    fewest-options-first
        genetic          population, mutation

    All take `max_steps`. `on_step` hears the start, as step 0, and then each step as it happens.

    >>> result = search("43254323", "hill-climbing", seed=1)
    >>> result.text
    'Stuck at a local optimum after 4 steps, with 2 attacking pairs.'
    >>> next(result.trail()).text
    'Move column 5 from row 4 to row 7: 12 attacking pairs.'
    """
    chosen = find_algorithm(algorithm)
    settings = check_options(options, chosen)
    seed = seed_or_random(seed)
    run = Run(Plan(chosen, _start_rows(start, chosen, seed), seed, settings), budget)
    for _ in run.events() if on_step is None else map(on_step, run.trail()):
        if run.steps % REPORT_EVERY == REPORT_EVERY - 1:
            run.budget.report(f"Running {algorithm}", run.steps)
    return run.result()


def seed_or_random(seed: int | None) -> int:
    """The seed, checked, or a new one that is short enough to type again."""
    checked = check_seed(seed)
    return int.from_bytes(os.urandom(4)) if checked is None else checked


def _start_rows(start: "NQueens | Rows | int", algorithm: Algorithm, seed: int) -> tuple[int, ...]:
    if isinstance(start, NQueens):
        rows = parse_state(start.state)
    elif isinstance(start, int | Integral):
        rows = random_rows(algorithm.check_size(start), Random(seed))
    else:
        rows = row_list(start)
    algorithm.check_size(len(rows))
    return tuple(rows)
