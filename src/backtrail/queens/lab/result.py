"""How a search ended, and the ways to look at it again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from backtrail.core.budget import Budget
from backtrail.core.words import plural
from backtrail.io import PathLike
from backtrail.io.writing import STILL_FORMATS, output_format
from backtrail.queens.board.attacks import attacking_columns
from backtrail.queens.board.state import format_state, parse_state
from backtrail.queens.lab.algorithms import Approach
from backtrail.queens.lab.counted_board import EMPTY, new_board
from backtrail.queens.lab.events import Ending, Kind, Visit
from backtrail.queens.lab.run import Plan, Run
from backtrail.queens.lab.steps import SearchStep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_FORMATS = (*STILL_FORMATS, "gif")
_KEYS = ("algorithm", "solved", "state", "pairs", "steps", "status", "n", "start", "seed")
_KEYS_IF_SET = ("expanded", "largest_frontier", "path", "heuristic", "reason")


@dataclass(frozen=True)
class SearchResult(Mapping[str, Any]):
    """How a search ended. `result.solved` and `result["solved"]` are the same.

    `state` is the last board, `pairs` its attacking pairs, and `steps` a count. `reason` says what
    was wrong with an illegal move or a false claim. `heuristic` names the user's, if one guided it.
    `seed` repeats the search, even if none was given.
    A frontier search also has `expanded`, `largest_frontier` and `path`.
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
        """Judge a finished run. It is solved only if its own board is full and at peace."""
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
        if (
            self._approach is Approach.OWN
            and self.steps == 1
            and next(self.trail()).kind is Kind.JUMP
        ):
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

    def figure(self, budget: Budget | None = None) -> "Figure":
        """Attacks against time, or for backtracking the search tree."""
        from backtrail.render.queens.charts import attacks_figure
        from backtrail.render.queens.search_tree import tree_figure

        return tree_figure(self, budget) if self.backtracks else attacks_figure(self, budget)

    def save(self, path: PathLike, budget: Budget | None = None) -> None:
        """Write `figure()` as SVG, PNG or PDF, or the search as an animated GIF."""
        from backtrail.render.figures import save
        from backtrail.render.queens.animation import save_animation

        if output_format(path, PICTURE_FORMATS) == "gif":
            save_animation(self, path, budget)
        else:
            save(self.figure(budget), path)

    def _repr_png_(self) -> bytes:
        from backtrail.render.figures import render

        return render(self.figure(), "png")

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
