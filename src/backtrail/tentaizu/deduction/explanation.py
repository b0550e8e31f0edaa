"""A whole board explained: its steps, and how they end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import overload

from backtrail.core.budget import Budget, as_budget
from backtrail.core.drawable import Drawable
from backtrail.core.errors import LimitReached
from backtrail.tentaizu.board import Board, Cell, as_board
from backtrail.tentaizu.deduction.clash import Clash, find_clash
from backtrail.tentaizu.deduction.driver import Deducer
from backtrail.tentaizu.deduction.steps import GRADES, Step, cells_json
from backtrail.tentaizu.deduction.wording.narration import narrate
from backtrail.tentaizu.deduction.wording.phrases import amount, some_cells


@dataclass(frozen=True)
class Explanation(Sequence[Step], Drawable):
    """A sequence of steps, which ends in one of four ways, by its `status`.

    "unique"    the steps decide every cell, and `stars` is the solution
    "multiple"  they decide all that is forced; `stars` and `other` are two solutions
    "none"      there are no steps, and `clash` says what cannot be met
    "timeout"   they are those found in time; only a `CutShort` error holds such an explanation
    """

    board: Board
    steps: tuple[Step, ...] = field(repr=False)
    status: str
    stars: tuple[Cell, ...] = ()
    other: tuple[Cell, ...] | None = None
    clash: Clash | None = None

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Step, ...]: ...
    def __getitem__(self, index: int | slice) -> Step | tuple[Step, ...]:
        return self.steps[index]

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __str__(self) -> str:
        numbered = (f"{n}. {step.rule.title}: {step}" for n, step in enumerate(self, 1))
        return "\n".join([*numbered, self.ending])

    @property
    def grade(self) -> str | None:
        """The grade of the hardest step, if the board has one solution."""
        hardest = max({step.grade for step in self}, key=GRADES.index, default=GRADES[0])
        return hardest if self.status == "unique" else None

    @property
    def differences(self) -> tuple[Cell, ...]:
        """The cells in which the two solutions of an ambiguous board differ."""
        return () if self.other is None else tuple(sorted(set(self.stars) ^ set(self.other)))

    @property
    def ending(self) -> str:
        """How the steps end, in words."""
        if self.status == "timeout":
            return f"Stopped after {amount(len(self), 'step')}, before the board was finished."
        if self.clash:
            return f"There is no solution. {self.clash.text}"
        if self.other is not None:
            return (
                f"Nothing {'more ' * bool(self)}is forced: the board has more than one solution. "
                f"Two of them differ at {some_cells(self.differences)}."
            )
        return f"Solved in {amount(len(self), 'step')}. The grade is {self.grade}."

    def to_json(self) -> dict[str, object]:
        return {
            "status": self.status,
            "total": self.board.total,
            "grade": self.grade,
            "steps": [step.to_json() for step in self],
            "ending": self.ending,
            "stars": cells_json(self.stars),
            "other": None if self.other is None else cells_json(self.other),
            "differences": cells_json(self.differences),
            "clash": self.clash and self.clash.to_json(),
        }


class CutShort(LimitReached):
    """The budget ran out. `explanation` has the steps found by then."""

    def __init__(self, message: str, explanation: Explanation) -> None:
        super().__init__(message, explanation)
        self.explanation = explanation

    def __str__(self) -> str:
        return str(self.args[0])


def explain(board: Board, *, budget: Budget | None = None) -> Explanation:
    """Solve a board by deduction, always taking the easiest step. Marks are taken as given.

    If the budget runs out, the `LimitReached` has the steps found so far as its `explanation`.

    >>> print(explain(Board(["1..."], total=1)))
    1. One hint: The 1 at r1c1 needs one star and has just one open cell, so r1c2 is a star.
    2. The total: No stars are left, so r1c3 and r1c4 are empty.
    Solved in two steps. The grade is easy.
    """
    board, budget = as_board(board), as_budget(budget)
    deducer = Deducer(board, budget)
    steps: list[Step] = []
    try:
        budget.check()
        steps.extend(narrate(deducer))
        if not deducer.solutions:
            steps.clear()
            return Explanation(board, (), "none", clash=find_clash(board, budget))
    except LimitReached as limit:
        raise CutShort(str(limit), Explanation(board, tuple(steps), "timeout")) from None
    stars, *other = (tuple(sorted(solution)) for solution in deducer.solutions)
    if other:
        return Explanation(board, tuple(steps), "multiple", stars, other[0])
    return Explanation(board, tuple(steps), "unique", stars)
