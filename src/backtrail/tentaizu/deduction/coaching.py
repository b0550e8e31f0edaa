"""One next step for a player, told a little at a time."""

from dataclasses import dataclass

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.tentaizu.board import Board, Cell, as_board
from backtrail.tentaizu.deduction.checking import examine
from backtrail.tentaizu.deduction.driver import Deducer
from backtrail.tentaizu.deduction.steps import Step, cells_json
from backtrail.tentaizu.deduction.wording.narration import narrate
from backtrail.tentaizu.deduction.wording.phrases import hint_names

WHERE, WHY, ANSWER = LEVELS = (1, 2, 3)


@dataclass(frozen=True)
class Advice:
    """What to tell a player, and the cells to `look` at. It holds nothing beyond its `level`.

    Its `status` is "step"; "wrong", for a wrong mark; "solved"; "ambiguous", if nothing more is
    forced; or "impossible". Only at level 3 does a "step" come with the `step` itself.
    """

    status: str
    level: int
    text: str
    look: tuple[Cell, ...] = ()
    step: Step | None = None

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, object]:
        return {
            "status": self.status,
            "level": self.level,
            "text": self.text,
            "look": cells_json(self.look),
            "step": self.step and self.step.to_json(),
        }


def hint(board: Board, level: int = WHERE, *, budget: Budget | None = None) -> Advice:
    """The easiest next step from a player's marks: 1 where to look, 2 why, 3 the answer.

    A wrong mark is pointed out first, at every level.

    >>> for level in (1, 2, 3):
    ...     print(hint(Board(["*1.1."]), level))
    Look at the 1 at r1c2.
    The 1 at r1c2 already has its star.
    The 1 at r1c2 already has its star, so r1c3 is empty.
    """
    board, level, budget = as_board(board), whole_number(level, "The level"), as_budget(budget)
    if level not in LEVELS:
        raise InputError("The level must be 1 (where to look), 2 (why) or 3 (the answer).")
    verdict, solutions = examine(board, budget)
    if verdict.status == "wrong":
        return Advice("wrong", level, f"{verdict.text} Mend that first.", verdict.wrong)
    if verdict.status != "right":
        return Advice(verdict.status, level, verdict.text, verdict.hints)

    step = next(narrate(Deducer(board, budget, solutions)), None)
    if step is None:
        text = "Nothing more is forced: the puzzle has more than one solution, so you may choose."
        return Advice("ambiguous", level, text)
    text = {WHERE: _where(board, step), WHY: step.reason, ANSWER: step.text}[level]
    return Advice("step", level, text, step.because, step if level == ANSWER else None)


def _where(board: Board, step: Step) -> str:
    if not step.because:
        return "Count the stars that are left."
    text = f"Look at {hint_names(board, step.because)}"
    return f"{text}, and count the stars that are left." if step.uses_total else f"{text}."
