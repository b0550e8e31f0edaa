"""Dropping hints until none can go without the rules of a grade getting stuck.

Solving the board afresh for each hint would take time in the square of its size. So each decided
cell remembers what it was deduced from. When a hint goes, only the cells that rested on it are
reopened, with those that rested on them, and the rules are asked to decide these again.
"""

from collections import defaultdict
from collections.abc import Set
from functools import cache

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.deduction.grading import finish_by_total
from backtrail.tentaizu.deduction.rules.bounds import Bound, BoundKind, LocalRules
from backtrail.tentaizu.deduction.working_board import WorkingBoard
from backtrail.tentaizu.generator.draft import Draft, in_turn
from backtrail.tentaizu.generator.swap_search import SwapSearch
from backtrail.tentaizu.generator.thinning import lean_on_total


def thin_at(draft: Draft, grade: str, tier: type[SwapSearch], budget: Budget) -> None:
    """Drop every hint that the rules of an easy, a medium or a hard puzzle can do without."""
    solution = frozenset(map(draft.place, draft.stars))
    reasoning = Reasoning(draft.board(len(solution)), solution, grade != "easy", budget)

    def rules_do_without(hint: int, use_total: bool = True) -> bool:
        return reasoning.try_without(list(map(draft.place, draft.with_partner(hint))), use_total)

    kept = []
    for hint in in_turn(draft.hints, "Dropping hints", budget):
        if rules_do_without(hint, use_total=False):
            draft.drop(hint)
        else:
            kept.append(hint)
    if grade == "hard":  # Rule 3 is slow to fail, so it hears only of boards with one solution.
        lean_on_total(tier(draft, budget), kept, rules_do_without)


class EditableBoard(WorkingBoard):
    """A position whose hints come and go."""

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.neighbours = cache(board.neighbours)

    def drop(self, hint: Cell) -> None:
        """Make a hint an empty cell, which is not yet open."""
        del self.need[hint], self.around[hint]
        self.hints_at[hint] = []
        self._link(hint)

    def restore(self, hint: Cell) -> None:
        """Make an empty cell, which is not open, a hint again."""
        neighbours = self.neighbours(hint)
        self.need[hint] = self.board.hints[hint] - len(self.stars.intersection(neighbours))
        self.around[hint] = self.open.intersection(neighbours)
        del self.hints_at[hint]
        self.spare.discard(hint)
        self._link(hint)

    def live_hints(self) -> list[Cell]:
        return sorted(self.hints_touching(self.open))  # Few cells are open, and hints are many.

    def _link(self, place: Cell) -> None:
        """Tell the blanks at and around this place which hints now touch them."""
        for cell in (place, *self.neighbours(place)):
            if cell in self.hints_at:
                self.hints_at[cell] = [hint for hint in self.neighbours(cell) if hint in self.need]
                (self.spare.discard if self.hints_at[cell] else self.spare.add)(cell)


class Reasoning:
    """A board solved as far as rule 1 goes, or with `pairs` rules 1 and 2, and each cell's grounds.

    Rule 3 rests on the whole board, so its steps are never kept.
    """

    def __init__(self, board: Board, solution: Set[Cell], pairs: bool, budget: Budget) -> None:
        self.working = EditableBoard(board)
        self.solution, self.pairs, self.budget = solution, pairs, budget
        self.grounds: dict[Cell, list[Cell]] = {}
        self.resting_on: dict[Cell, set[Cell]] = defaultdict(set)
        self.remember(self.deduce())

    def try_without(self, hints: list[Cell], use_total: bool) -> bool:
        """Drop some hints if the rules get as far without them. Otherwise leave all as it was."""
        working = self.working
        was_open = frozenset(working.open)
        working.open = set(was_open)  # A set that once was large is slow to walk.
        for hint in hints:
            working.drop(hint)
        for cell in self.in_doubt_without(hints):
            working.reopen(cell)
        steps = self.deduce()
        if working.open == was_open or (use_total and self.total_finishes()):
            self.remember(steps)
            return True
        self.return_to(was_open)
        for hint in hints:
            working.restore(hint)
        return False

    def total_finishes(self) -> bool:
        was_open = frozenset(self.working.open)
        finished = finish_by_total(self.working, self.solution, self.budget)
        self.return_to(was_open)
        return finished

    def deduce(self) -> list[Bound]:
        rules, steps = LocalRules(self.working), []
        find = rules.next_bound if self.pairs else rules.one_hint
        while bound := find():
            self.budget.check()
            rules.apply(bound.expects)
            steps.append(bound)
        return steps

    def return_to(self, open_cells: Set[Cell]) -> None:
        for cell in self.working.open - open_cells:
            self.working.decide(cell, cell in self.solution)
        for cell in open_cells - self.working.open:
            self.working.reopen(cell)

    def in_doubt_without(self, hints: list[Cell]) -> set[Cell]:
        """The hints' own cells, and every decided cell that rests on them, however indirectly."""
        doubted, unseen = set(hints), list(hints)
        while unseen:
            cells = self.resting_on[unseen.pop()] - doubted
            doubted |= cells
            unseen += cells
        return doubted - self.working.open

    def remember(self, steps: list[Bound]) -> None:
        for cell in self.working.open:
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
        sides = [set(self.working.neighbours(hint)) for hint in bound.hints]
        greater = set() if bound.kind is BoundKind.FULL else sides[0]
        lesser = set() if bound.kind is BoundKind.NEEDS_ALL else sides[-1]
        exceptions = (greater - lesser - self.solution) | ((lesser - greater) & self.solution)
        return [*bound.hints, *exceptions]
