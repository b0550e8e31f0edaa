"""Dropping hints until none can go without the rules of a grade getting stuck.

Solving the board afresh for each hint would take time in the square of its size. So each decided
cell remembers what it was deduced from. When a hint goes, only the cells that rested on it are
reopened, with those that rested on them, and the rules are asked to decide these again.
"""

import bisect
from collections import defaultdict
from collections.abc import Set

from backtrail.budget import Budget
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.deduction import GRADES
from backtrail.tentaizu.deduction.bounds import Bound, Kind, LocalRules
from backtrail.tentaizu.deduction.position import Position
from backtrail.tentaizu.deduction.totals import by_the_total
from backtrail.tentaizu.generator.sky import Sky, in_turn


def thin_at(sky: Sky, grade: str, budget: Budget) -> None:
    """Drop every hint that easy, medium or hard rules can do without."""
    solution = frozenset(map(sky.place, sky.stars))
    reasoning = Reasoning(sky.board(len(solution)), solution, grade, budget)
    hints = sky.hints
    while True:
        kept = []
        for hint in in_turn(hints, "Dropping hints", budget):
            if reasoning.can_drop(sky.place(hint)):
                sky.drop(hint)
            else:
                kept.append(hint)
        # Rule 3 gives up on a long search, so with fewer hints it may find a sum that it missed.
        if grade != "hard" or kept == hints:
            return
        hints = kept


def grade_of(board: Board, solution: Set[Cell], budget: Budget) -> str:
    """The grade of a board whose only solution is known, so that none has to be searched for."""
    for grade in GRADES[:-1]:
        if Reasoning(board, solution, grade, budget).can_finish():
            return grade
    return GRADES[-1]


class Draft(Position):
    """A position whose hints come and go."""

    def drop(self, hint: Cell) -> None:
        """Make a hint an empty cell, which is not yet open."""
        self.hints_at[hint] = [cell for cell in self.board.neighbours(hint) if cell in self.need]
        del self.need[hint], self.around[hint]
        for cell in self.board.neighbours(hint):
            if cell in self.hints_at:
                self.hints_at[cell].remove(hint)

    def restore(self, hint: Cell) -> None:
        """Make an empty cell, which is not open, a hint again."""
        del self.hints_at[hint]
        neighbours = self.board.neighbours(hint)
        self.need[hint] = self.board.hints[hint] - len(self.stars.intersection(neighbours))
        self.around[hint] = self.open.intersection(neighbours)
        for cell in neighbours:
            if cell in self.hints_at:
                bisect.insort(self.hints_at[cell], hint)

    def live_hints(self) -> list[Cell]:
        return sorted(self.hints_touching(self.open))  # Few cells are open, and hints are many.


class Reasoning:
    """A board solved as far as a grade's rules 1 and 2 go, with the grounds for each cell.

    Rule 3 rests on the whole board, so its steps are never kept.
    """

    def __init__(self, board: Board, solution: Set[Cell], grade: str, budget: Budget) -> None:
        self.draft = Draft(board)
        self.solution, self.grade, self.budget = solution, grade, budget
        self.grounds: dict[Cell, list[Cell]] = {}
        self.resting_on: dict[Cell, set[Cell]] = defaultdict(set)
        self.remember(self.deduce())

    def can_drop(self, hint: Cell) -> bool:
        """Drop a hint if the rules still solve the board. Otherwise leave all as it was."""
        draft = self.draft
        was_open = draft.open = set(draft.open)  # A fresh set sheds the room of a larger past.
        draft.open = set(was_open)
        draft.drop(hint)
        for cell in self.in_doubt_without(hint):
            draft.reopen(cell)
        steps = self.deduce()
        if self.can_finish():
            self.remember(steps)
            return True
        self.return_to(was_open)
        draft.restore(hint)
        return False

    def can_finish(self) -> bool:
        """Whether no cell is open, or the total is allowed and decides all that are."""
        draft = self.draft
        if not draft.open or self.grade != "hard":
            return not draft.open
        was_open = set(draft.open)
        while draft.open and (bound := by_the_total(draft, self.solution, self.budget)):
            for fact in bound.expects:
                draft.decide(*fact)
            self.deduce()
        finished = not draft.open
        self.return_to(was_open)
        return finished

    def deduce(self) -> list[Bound]:
        """Take steps by rules 1 and 2, as far as the grade allows them."""
        rules, steps = LocalRules(self.draft), []
        find = rules.one_hint if self.grade == "easy" else rules.next_bound
        while bound := find():
            self.budget.check()
            rules.apply(bound.expects)
            steps.append(bound)
        return steps

    def return_to(self, open_cells: Set[Cell]) -> None:
        for cell in self.draft.open - open_cells:
            self.draft.decide(cell, cell in self.solution)
        for cell in open_cells - self.draft.open:
            self.draft.reopen(cell)

    def in_doubt_without(self, hint: Cell) -> set[Cell]:
        """The hint's own cell, and every decided cell that rests on it, however indirectly."""
        doubted, unseen = {hint}, [hint]
        while unseen:
            cells = self.resting_on[unseen.pop()] - doubted
            doubted |= cells
            unseen += cells
        return doubted - self.draft.open

    def remember(self, steps: list[Bound]) -> None:
        for cell in self.draft.open:
            self.set_grounds(cell, [])
        for bound in steps:
            grounds = self.grounds_for(bound)
            for cell, _ in bound.expects:
                self.set_grounds(cell, grounds)

    def set_grounds(self, cell: Cell, grounds: list[Cell]) -> None:
        for ground in self.grounds.get(cell, ()):
            self.resting_on[ground].discard(cell)
        self.grounds[cell] = grounds
        for ground in grounds:
            self.resting_on[ground].add(cell)

    def grounds_for(self, bound: Bound) -> list[Cell]:
        """A step's hints, and the exceptions that used up its slack.

        Those are the empty cells where it expects stars, and the stars where it expects none.
        """
        first, *second = (set(self.draft.board.neighbours(hint)) for hint in bound.hints)
        if bound.kind is Kind.FULL:
            return [*bound.hints, *(first & self.solution)]
        cells = first.symmetric_difference(*second or [()])
        return [*bound.hints, *(c for c in cells if (c in first) != (c in self.solution))]
