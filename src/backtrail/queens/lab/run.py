"""A search under way: its steps are counted, and it is stopped at its limit."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Any, NamedTuple, Self

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import quoted
from backtrail.queens.board.state import format_state
from backtrail.queens.lab.algorithms import Algorithm
from backtrail.queens.lab.counted_board import EMPTY, new_board
from backtrail.queens.lab.events import Ending, Event, Halt, Kind, Visit
from backtrail.queens.lab.heuristics import GuidedBoard, Heuristic, Problem, find_heuristic
from backtrail.queens.lab.steps import Recorder, SearchStep
from backtrail.queens.lab.users_code import interrupted_by, seeded_globally

REPORT_EVERY = 100
USUAL_KEPT_STEPS = 100_000
MAX_KEPT_STEPS = 1_000_000

Listener = Callable[[SearchStep], object]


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
    options: dict[str, Any] = {k: settings[k] for k in algorithm.options if k in settings}
    if algorithm.is_own:
        options["problem"] = problem = algorithm.problem or problem
    guide = None
    if not (heuristic is problem is None or algorithm.backtracks):
        # A blind search has no use for a heuristic, but it tests for the goal by a problem's count.
        guide = find_heuristic(heuristic if algorithm.guided else None, problem, start)
    max_steps = settings.get("max_steps", algorithm.default_max_steps(len(start)))
    keeps_steps = guide is not None or algorithm.is_own
    if keeps_steps and "max_steps" not in settings:
        max_steps = min(max_steps, USUAL_KEPT_STEPS)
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
            with seeded_globally(self.plan.seed), interrupted_by(self.budget):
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
        except Halt as halt:
            self.ending, self.reason = halt.ending, halt.reason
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
            if count([0] * self.board.n) == 0:  # It may count on a grid that her menu fills.
                reason += " (and for a full row: does it read the state, which alone the lab sets?)"
            raise Halt(Ending.FALSE_CLAIM, reason)
        if self.steps == self.plan.max_steps:
            raise Halt(Ending.OUT_OF_STEPS)
