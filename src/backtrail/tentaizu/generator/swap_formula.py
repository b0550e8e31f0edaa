"""The few searches for swaps that backtracking cannot finish go to a SAT solver, which learns.

It hears of a hint only once it has broken it, so the formula stays near the dropped hint.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from backtrail.core import sat
from backtrail.core.budget import Budget
from backtrail.tentaizu.deduction.rules.prover import exactly, new_solver
from backtrail.tentaizu.generator.draft import STAR, ZERO, Draft, Swap


def untangle(draft: Draft, place: int, budget: Budget) -> Iterator[Swap]:
    """Swaps that flip `place` or a neighbour: at least all that hold no smaller swap."""
    with new_solver() as solver:
        formula = SwapFormula(draft, solver)
        solver.add_clause(formula.flips([place, *draft.blanks_at(place)]))
        while (flipped := formula.solve(budget)) is not None:
            if unheard := formula.hints_at(flipped) - formula.heard:
                for hint in sorted(unheard):
                    formula.add_hint(hint)
                continue
            for part in separate(draft, flipped):
                solver.add_clause([-flip for flip in formula.flips(part)])
                yield draft.swap(part)


class SwapFormula:
    """A variable for each cell met so far, which says that the cell is flipped."""

    def __init__(self, draft: Draft, solver: Any) -> None:
        self.draft, self.solver = draft, solver
        self.variables: dict[int, int] = {}
        self.heard: set[int] = set()

    def flips(self, cells: Iterable[int]) -> list[int]:
        return [self.variables.setdefault(cell, len(self.variables) + 1) for cell in cells]

    def hints_at(self, cells: Iterable[int]) -> set[int]:
        return {hint for cell in cells for hint in self.draft.hints_at(cell)}

    def add_hint(self, hint: int) -> None:
        symbols, cells = self.draft.cells, self.draft.blanks_at(hint)
        pairs = zip(cells, self.flips(cells), strict=True)
        stars = [-flip if symbols[cell] == STAR else flip for cell, flip in pairs]
        self.solver.append_formula(exactly(symbols[hint] - ZERO, stars))
        self.heard.add(hint)

    def solve(self, budget: Budget) -> set[int] | None:
        """Cells to flip that satisfy the formula, if there are any."""
        self.solver.set_phases([-flip for flip in self.variables.values()])  # Flip few.
        if not sat.solve(self.solver, budget):
            return None
        model = zip(self.variables, self.solver.get_model(), strict=False)
        return {cell for cell, flip in model if flip > 0}


def separate(draft: Draft, flipped: set[int]) -> Iterator[list[int]]:
    """The parts of a swap that share no hint. Each is a swap of its own."""
    while flipped:
        part = [flipped.pop()]
        for cell in part:
            linked = {other for hint in draft.hints_at(cell) for other in draft.blanks_at(hint)}
            part += linked & flipped
            flipped -= linked
        yield part
