"""`search`: check what was asked for, count the steps, stop at the limit, and judge the result."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral
from random import Random
from typing import Any, NamedTuple, Self

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import seed_or_random
from backtrail.core.drawable import Drawable
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import plural, quoted
from backtrail.queens.attacks import attacking_columns
from backtrail.queens.board import Rows, format_state, parse_state, random_rows, row_list
from backtrail.queens.problem import NQueens
from backtrail.queens.searches import algorithms, own_code
from backtrail.queens.searches.algorithms import Algorithm, AnyAlgorithm, Approach
from backtrail.queens.searches.counted_board import EMPTY, GuidedBoard, new_board
from backtrail.queens.searches.own_code import Heuristic, Problem
from backtrail.queens.searches.steps import (
    Ending,
    Event,
    Kind,
    Recorder,
    SearchStep,
    SearchStopped,
    Visit,
)

REPORT_EVERY = 100
DEFAULT_KEPT_STEPS = 100_000
MAX_KEPT_STEPS = 1_000_000

Listener = Callable[[SearchStep], object]

_KEYS = ("algorithm", "solved", "state", "pairs", "steps", "status", "n", "start", "seed")
_KEYS_IF_SET = ("expanded", "largest_frontier", "path", "heuristic", "reason")


def search(
    start: "NQueens | Rows | int",
    algorithm: AnyAlgorithm = algorithms.DEFAULT_ALGORITHM,
    seed: int | None = None,
    *,
    heuristic: object = None,
    on_step: Listener | None = None,
    budget: Budget | None = None,
    **options: float | None,
) -> "SearchResult":
    """Run one of the textbook's searches, or your own.

    `start` is a state, an `NQueens` (which is left as it is), zero-based rows, or N for a random
    state. Backtracking takes only N from it. `algorithm` is a name in `ALGORITHMS`, such as
    "annealing", "backtracking" or "a-star". The keywords are described in `OPTIONS`, and
    `ALGORITHMS[name].defaults` has those that one algorithm takes.

    `algorithm` may also be a function that takes an `NQueens`, and yields each state it moves to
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
    chosen = algorithms.find_algorithm(algorithm)
    settings = algorithms.check_options(options, heuristic, chosen)
    seed = seed_or_random(seed)
    problem: Any = start if own_code.is_problem(start) and hasattr(start, "state") else None
    given: Any = start if problem is None else problem.state
    if isinstance(given, int | Integral):
        rows = random_rows(chosen.check_size(given), Random(seed))
    else:
        chosen.check_size(len(rows := row_list(given)))
    plan = make_plan(chosen, rows, seed, settings, heuristic, problem)
    return SearchResult.of(Run(plan, budget).finish(on_step))


class Plan(NamedTuple):
    """All that decides a search. Unless it runs a user's code, it always takes the same steps."""

    algorithm: Algorithm
    start: tuple[int, ...]
    seed: int
    options: Mapping[str, Any]
    max_steps: float
    heuristic: Heuristic | None

    @property
    def runs_users_code(self) -> bool:
        return self.heuristic is not None or self.algorithm.is_own


def make_plan(
    algorithm: Algorithm,
    start: Sequence[int],
    seed: int,
    settings: Mapping[str, float],
    heuristic: object = None,
    problem: Problem = None,
) -> Plan:
    """The plan for this algorithm, with as much of the rest as it takes."""
    options: dict[str, Any] = {k: settings[k] for k in algorithm.defaults if k in settings}
    problem, guide = algorithm.problem or problem, None
    if not (heuristic is problem is None or algorithm.backtracks):
        # A blind search has no use for a heuristic, but it tests for the goal by a problem's count.
        guide = own_code.find_heuristic(heuristic if algorithm.guided else None, problem, start)
    if algorithm.is_own:
        options = {"problem": problem, "heuristic": guide}
    max_steps = settings.get("max_steps", algorithm.default_max_steps(len(start)))
    keeps_steps = guide is not None or algorithm.is_own
    if keeps_steps and "max_steps" not in settings:
        max_steps = min(max_steps, DEFAULT_KEPT_STEPS)
    if keeps_steps and max_steps > MAX_KEPT_STEPS:
        raise InputError(
            f"A search that runs your own code keeps its steps, up to a limit of {MAX_KEPT_STEPS:,}"
            ". Allow fewer.",
            option="max_steps",
        )
    return Plan(algorithm, tuple(start), seed, options, max_steps, guide)


class Run:
    """A search under way. `ending` is set if it is stopped, and `reason` may say why."""

    def __init__(self, plan: Plan, budget: Budget | None) -> None:
        self.plan = plan
        self.budget = as_budget(budget)
        rows = [EMPTY] * len(plan.start) if plan.algorithm.backtracks else plan.start
        self.board = GuidedBoard(rows, plan.heuristic) if plan.heuristic else new_board(rows)
        self.steps = 0
        self.ending: Ending | None = None
        self.reason = ""
        self.kept: list[SearchStep] = []
        self.last_visit: Visit | None = None
        if plan.algorithm.has_frontier:
            self.last_visit = Visit(0, 1, 0, 1, () if self.board.pairs else (bytes(rows),))

    def finish(self, on_step: Listener | None = None, *, reports: bool = True) -> Self:
        """Search to the end. `on_step` hears the start and each step."""
        if self.plan.runs_users_code:
            with own_code.seeded_globally(self.plan.seed), own_code.interrupted_by(self.budget):
                self._take(self._keeping(on_step), reports)
        else:
            self._take(self.events() if on_step is None else map(on_step, self.trail()), reports)
        return self

    def events(self) -> Iterator[Event]:
        """Search, up to the step limit."""
        algorithm, _, seed, options, max_steps, heuristic = self.plan
        check = self.budget.check
        check()
        if not (algorithm.backtracks or self.board.pairs):
            return
        # A random start comes from `Random(seed)`. The search must not draw those numbers again.
        rng = Random(seed << 32 | 0xFFFF_FFFF)
        try:
            if heuristic or max_steps == 0:
                self._check_limits()
            for event in algorithm.run(self.board, rng, self.budget, **options):
                self.steps += 1
                self.last_visit = event.visit
                yield event
                if heuristic or self.steps == max_steps:
                    self._check_limits()
                check()
        except SearchStopped as stop:
            self.ending, self.reason = stop.ending, stop.reason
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

    def _take(self, steps: Iterable[object], reports: bool) -> None:
        for _ in islice(steps, REPORT_EVERY - 1, None, REPORT_EVERY):  # It takes them all.
            if reports:
                self.budget.report(f"Running {self.plan.algorithm.name}", self.steps)

    def _keeping(self, on_step: Listener | None) -> Iterator[object]:
        for step in self.trail():
            self.kept.append(step)
            yield on_step and on_step(step)

    def _check_limits(self) -> None:
        """Stop at the step limit, and where a user's count would have called the board solved."""
        count = self.plan.heuristic
        if count and count.counts_pairs and self.board.pairs and self.board.cost == 0:
            state = quoted(format_state(self.board.rows))
            reason = f"{count.name} gives 0 for {state}"
            if count([0] * self.board.n) == 0:  # It may count on a grid that its menu fills.
                reason += " (and for a full row: does it read the state, which alone is set?)"
            raise SearchStopped(Ending.FALSE_CLAIM, reason)
        if self.steps == self.plan.max_steps:
            raise SearchStopped(Ending.OUT_OF_STEPS)


@dataclass(frozen=True)
class SearchResult(Mapping[str, Any], Drawable):
    """How a search ended. `result.solved` and `result["solved"]` are the same.

    `state` is the last board, `pairs` its attacking pairs, and `steps` a count. `reason` says what
    was wrong with an illegal move or a false claim. `heuristic` names the user's, if one guided it.
    `seed` repeats the search, even if none was given.
    A frontier search also has `expanded`, `largest_frontier` and `path`.
    `figure()` draws attacks against time, or backtracking's tree. `save(path)` can also animate it.
    """

    algorithm: str
    status: Ending
    state: str
    pairs: int
    steps: int
    seed: int = field(repr=False, compare=False)
    reason: str | None = field(repr=False)
    heuristic: str | None = field(repr=False)
    _start: tuple[int, ...] = field(repr=False, compare=False)
    _approach: Approach = field(repr=False)
    _last_visit: Visit | None = field(repr=False)
    # Our searches keep no steps, and take them again from the plan. A user's code is run only once.
    _trail: Plan | tuple[SearchStep, ...] = field(repr=False, compare=False)

    @classmethod
    def of(cls, run: Run) -> Self:
        """Judge a finished run. It is solved only if its own board is full and has no pairs."""
        plan, is_full = run.plan, EMPTY not in run.board.rows
        # Backtracking that fails has no full board of its own, and leaves the start as it was.
        board = run.board if is_full else new_board(plan.start)
        algorithm, reason = plan.algorithm, run.reason
        if is_full and board.pairs == 0:
            status, reason = Ending.SOLVED, ""
        else:
            misses_nothing = algorithm.backtracks or algorithm.has_frontier
            status = run.ending or (Ending.IMPOSSIBLE if misses_nothing else Ending.STUCK)
        if reason and status is Ending.FALSE_CLAIM:
            left, right = next(attacking_columns(board.rows))
            reason += f", but the queens in columns {left + 1} and {right + 1} attack each other"
        return cls(
            algorithm.name,
            status,
            format_state(board.rows),
            board.pairs,
            run.steps,
            plan.seed,
            reason or None,
            plan.heuristic.name if plan.heuristic else None,
            plan.start,
            algorithm.approach,
            run.last_visit,
            tuple(run.kept) if plan.runs_users_code else plan,
        )

    @property
    def solved(self) -> bool:
        return self.status is Ending.SOLVED

    @property
    def n(self) -> int:
        return len(self._start)

    @property
    def start(self) -> str:
        return format_state(self._start)

    @property
    def expanded(self) -> int | None:
        """How many nodes a frontier search expanded. Its `steps` are the nodes that it visited."""
        return self._last_visit.expanded if self._last_visit else None

    @property
    def largest_frontier(self) -> int | None:
        """The most nodes that waited at one time."""
        return self._last_visit.largest_frontier if self._last_visit else None

    @property
    def path(self) -> list[str] | None:
        """A frontier search's states from the start to the solution; empty if it found none."""
        return list(map(format_state, self._last_visit.path)) if self._last_visit else None

    @property
    def rows(self) -> list[int]:
        """The last board, as zero-based rows."""
        return parse_state(self.state)

    @property
    def backtracks(self) -> bool:
        """Whether the search began on an empty board, and so has a search tree."""
        return self._approach is Approach.BACKTRACKING

    @property
    def text(self) -> str:
        """The ending, in a sentence or two."""
        steps, pairs = plural(self.steps, "step"), plural(self.pairs, "attacking pair")
        left = f", with {pairs}" if self._approach in (Approach.LOCAL, Approach.OWN) else ""
        measure = f" of {self.heuristic}" if self.heuristic else ""
        ending = {
            Ending.SOLVED: f"Solved in {steps}.",
            Ending.STUCK: f"Stuck at a local optimum{measure} after {steps}{left}.",
            Ending.OUT_OF_STEPS: f"Out of steps after {steps}{left}.",
            Ending.OUT_OF_MEMORY: f"Out of memory after {steps}: {self.reason}.",
            Ending.IMPOSSIBLE: f"Proved impossible in {steps}: N={self.n} has no solution.",
            Ending.GAVE_UP: f"Gave up after {steps}{left}, though a move would improve the board.",
            Ending.ILLEGAL_MOVE: f"Illegal move at step {self.steps + 1:,}: {self.reason}.",
            Ending.FALSE_CLAIM: f"False claim of a solution after {steps}: {self.reason}.",
        }[self.status]
        is_one_own_step = self._approach is Approach.OWN and self.steps == 1
        if is_one_own_step and next(self.trail()).kind is Kind.JUMP:
            return f"{ending} It returned a board without yielding its moves, which is one step."
        if not (visit := self._last_visit):
            return ending
        path = f" The path has {plural(len(visit.path) - 1, 'move')}." if visit.path else ""
        return (
            f"{ending}{path} Expanded {plural(visit.expanded, 'node')}; the largest frontier held "
            f"{visit.largest_frontier:,}."
        )

    def trail(
        self, *, with_start: bool = False, budget: Budget | None = None
    ) -> Iterator[SearchStep]:
        """The steps, one at a time, numbered from 1. `with_start` puts a step 0 before them."""
        steps = Run(self._trail, budget).trail() if isinstance(self._trail, Plan) else self._trail
        return (step for step in steps if step.number or with_start)

    def to_json(self) -> dict[str, object]:
        return {**self, "status": self.status.value}

    def __getitem__(self, key: str) -> Any:
        if key not in _KEYS and (key not in _KEYS_IF_SET or getattr(self, key) is None):
            raise KeyError(key)
        return getattr(self, key)

    def __iter__(self) -> Iterator[str]:
        yield from _KEYS
        yield from (key for key in _KEYS_IF_SET if getattr(self, key) is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)
