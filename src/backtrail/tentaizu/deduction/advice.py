"""Help for a player, which gives no more away than she asks for: her marks, and the next step."""

from dataclasses import dataclass

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.tentaizu.board import Board, Cell, as_board
from backtrail.tentaizu.deduction import wording
from backtrail.tentaizu.deduction.clash import find_clash
from backtrail.tentaizu.deduction.deducer import Deducer, some_solutions
from backtrail.tentaizu.deduction.explanation import narrate
from backtrail.tentaizu.deduction.position import Position, marks_of, stars_and_empty
from backtrail.tentaizu.deduction.prover import forced_cells
from backtrail.tentaizu.deduction.steps import Step, as_json
from backtrail.tentaizu.deduction.wording import amount, hint_names, sentence, some_cells

MAX_BROKEN_NAMED = 6

WHERE, WHY, ANSWER = LEVELS = (1, 2, 3)


@dataclass(frozen=True)
class Check:
    """A judgement of a player's marks, by its `status`.

    "solved"      the marked stars are a solution; empty cells need no x
    "right"       some solution agrees with every mark
    "wrong"       none does: `wrong` are the marks at fault, and `hints` those that the marks break
    "impossible"  the puzzle has no solution however it is marked, and `hints` clash
    """

    status: str
    text: str
    wrong: tuple[Cell, ...] = ()
    hints: tuple[Cell, ...] = ()

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, object]:
        return as_json(self, "status text wrong hints")


def check(board: Board, *, budget: Budget | None = None) -> Check:
    """Say whether a player's marks solve the board, are right so far, or which are wrong.

    >>> print(check(Board(["*1.1."], total=1)))
    The star at r1c1 is wrong.
    """
    result, _ = examine(as_board(board), as_budget(budget))
    return result


def examine(board: Board, budget: Budget) -> tuple[Check, list[frozenset[Cell]]]:
    """The judgement and, if it is "right", up to two solutions that agree with the marks."""
    position = Position(board)
    if not position.left and not any(position.need.values()):
        return Check("solved", "Solved: every star is in its place."), []
    if solutions := some_solutions(board, budget):
        return Check("right", _progress(position)), solutions
    return _what_is_wrong(position, budget), []


def _what_is_wrong(position: Position, budget: Budget) -> Check:
    """The judgement of a board that has no solution as it is marked."""
    board = position.board
    puzzle = board.without_marks()
    solutions = some_solutions(puzzle, budget)
    if not solutions:
        clash = find_clash(puzzle, budget)
        assert clash is not None
        return Check("impossible", f"The puzzle has no solution. {clash.text}", hints=clash.hints)

    solution = solutions[0]
    wrong = {cell for cell, star in marks_of(board) if star != (cell in solution)}
    if len(solutions) > 1:  # Such a mark may fit another solution.
        wrong = forced_cells(Position(puzzle), solution, budget, among=wrong)
    if wrong:
        clauses = [_wrong_marks(board, wrong)]
    else:
        clash = find_clash(board, budget)
        assert clash is not None
        wrong = {*clash.stars, *clash.empty}
        names = some_cells(sorted(wrong))
        clauses = [f"each mark fits some solution, but those at {names} do not fit together"]
    broken = tuple(filter(position.is_broken, position.need))
    clauses += [wording.broken_hint(position, hint) for hint in broken[:MAX_BROKEN_NAMED]]
    if unnamed := broken[MAX_BROKEN_NAMED:]:
        clauses.append(f"the marks break {amount(len(unnamed), 'more hint')}")
    if position.left is not None and position.left < 0:
        extra = -position.left
        clauses.append(f"there {wording.is_are(extra)} {amount(extra, 'star')} too many")
    return Check("wrong", " ".join(map(sentence, clauses)), tuple(sorted(wrong)), broken)


def _progress(position: Position) -> str:
    if not marks_of(position.board):
        return "Nothing is marked yet. Write * for a star and x for an empty cell."
    if position.left is None:
        return f"Right so far, with {amount(len(position.stars), 'star')} found."
    return f"Right so far, with {amount(position.left, 'star')} still to find."


def _wrong_marks(board: Board, wrong: set[Cell]) -> str:
    stars, empty = stars_and_empty(mark for mark in marks_of(board) if mark[0] in wrong)
    marks = [f"the star{'s' * (len(stars) > 1)} at {some_cells(stars)}"] if stars else []
    marks += [f"the x{' marks' * (len(empty) > 1)} at {some_cells(empty)}"] if empty else []
    return f"{' and '.join(marks)} {wording.is_are(len(wrong))} wrong"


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
        return as_json(self, "status level text look step")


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
    result, solutions = examine(board, budget)
    if result.status == "wrong":
        return Advice("wrong", level, f"{result.text} Mend that first.", result.wrong)
    if result.status != "right":
        return Advice(result.status, level, result.text, result.hints)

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
