"""A player's marks, judged without giving the rest of the solution away."""

from dataclasses import dataclass

from backtrail.core.budget import Budget, as_budget
from backtrail.tentaizu.board import Board, Cell, as_board
from backtrail.tentaizu.deduction.clash import find_clash
from backtrail.tentaizu.deduction.driver import some_solutions
from backtrail.tentaizu.deduction.rules.forced import forced_cells
from backtrail.tentaizu.deduction.steps import cells_json
from backtrail.tentaizu.deduction.wording.phrases import amount, is_are, sentence, some_cells
from backtrail.tentaizu.deduction.wording.sentences import broken_hint
from backtrail.tentaizu.deduction.working_board import WorkingBoard, marks_of, split

MOST_FAULTS_NAMED = 6


@dataclass(frozen=True)
class Check:
    """A verdict on a player's marks, by its `status`.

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
        return {
            "status": self.status,
            "text": self.text,
            "wrong": cells_json(self.wrong),
            "hints": cells_json(self.hints),
        }


def check(board: Board, *, budget: Budget | None = None) -> Check:
    """Say whether a player's marks solve the board, are right so far, or which are wrong.

    >>> print(check(Board(["*1.1."], total=1)))
    The star at r1c1 is wrong.
    """
    verdict, _ = examine(as_board(board), as_budget(budget))
    return verdict


def examine(board: Board, budget: Budget) -> tuple[Check, list[frozenset[Cell]]]:
    """The verdict and, if it is "right", up to two solutions that agree with the marks."""
    position = WorkingBoard(board)
    if not position.left and not any(position.need.values()):
        return Check("solved", "Solved: every star is in its place."), []
    if solutions := some_solutions(board, budget):
        return Check("right", _progress(position)), solutions
    return _find_fault(position, budget), []


def _find_fault(position: WorkingBoard, budget: Budget) -> Check:
    """The verdict on a board that has no solution as it is marked."""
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
        wrong = forced_cells(WorkingBoard(puzzle), solution, budget, among=wrong)
    if wrong:
        faults = [_wrong_marks(board, wrong)]
    else:
        clash = find_clash(board, budget)
        assert clash is not None
        wrong = {*clash.stars, *clash.empty}
        names = some_cells(sorted(wrong))
        faults = [f"each mark fits some solution, but those at {names} do not fit together"]
    broken = tuple(filter(position.is_broken, position.need))
    faults += [broken_hint(position, hint) for hint in broken[:MOST_FAULTS_NAMED]]
    if unnamed := broken[MOST_FAULTS_NAMED:]:
        faults.append(f"the marks break {amount(len(unnamed), 'more hint')}")
    if position.left is not None and position.left < 0:
        faults.append(f"there {is_are(-position.left)} {amount(-position.left, 'star')} too many")
    return Check("wrong", " ".join(map(sentence, faults)), tuple(sorted(wrong)), broken)


def _progress(position: WorkingBoard) -> str:
    if not marks_of(position.board):
        return "Nothing is marked yet. Write * for a star and x for an empty cell."
    if position.left is None:
        return f"Right so far, with {amount(len(position.stars), 'star')} found."
    return f"Right so far, with {amount(position.left, 'star')} still to find."


def _wrong_marks(board: Board, wrong: set[Cell]) -> str:
    stars, empty = split(mark for mark in marks_of(board) if mark[0] in wrong)
    marks = [f"the star{'s' * (len(stars) > 1)} at {some_cells(stars)}"] if stars else []
    marks += [f"the x{' marks' * (len(empty) > 1)} at {some_cells(empty)}"] if empty else []
    return f"{' and '.join(marks)} {is_are(len(wrong))} wrong"
