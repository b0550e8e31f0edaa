"""The swaps of a draft: finding them, and telling whether some of them cancel out."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from backtrail.core import sat
from backtrail.core.budget import Budget
from backtrail.core.tiers import TunedTier
from backtrail.tentaizu.deduction.prover import exactly, new_solver
from backtrail.tentaizu.generator import swap_search
from backtrail.tentaizu.generator.draft import MANY_HINTS, STAR, ZERO, Draft, Swap
from backtrail.tentaizu.generator.swap_search import COUNTS, FLIPS, GAIN, GAVE_UP, ROWS, SETTLED

SECONDS_A_CELL = 0.0005  # So the head start lasts for forty 7×7 puzzles, or one of 44×44.


class Kernels(NamedTuple):
    """Those of `swap_search` on one tier. A search of over `max_steps` goes to a SAT solver."""

    next_swap: Callable[..., int]
    drop_needless: Callable[..., int]
    max_steps: int
    numpy: Any = None  # If they take arrays.


KERNELS: Any = swap_search.next_swap, swap_search.drop_needless
INTERPRETED = Kernels(KERNELS[0].py_func, KERNELS[1].py_func, max_steps=1000)


def _compile() -> Kernels:
    import numpy as np

    kernels = Kernels(KERNELS[0], KERNELS[1], max_steps=20_000, numpy=np)
    swaps = Swaps(Draft(1, 1, stars=[], hints=[3]), Budget(), kernels)
    swaps.drop_needless([3])
    next(swaps.at(3), None)
    return kernels


tuned_search = TunedTier("tuned search", _compile)


class Swaps:
    """Finds the swaps of one draft. It is exact, so the tier never changes a puzzle."""

    def __init__(self, draft: Draft, budget: Budget, kernels: Kernels | None = None) -> None:
        if kernels is None:
            tuned_search.spend(draft.size * SECONDS_A_CELL)
            kernels = INTERPRETED if tuned_search.can_wait() else tuned_search.load(budget)
        self.draft, self.budget, self.kernels = draft, budget, kernels
        if np := kernels.numpy:
            symbols, memory = np.asarray(draft.cells), np.zeros((ROWS, len(draft.cells)), np.int64)
            self.flips, self.counts = memory[FLIPS].data, memory[COUNTS].data  # They give ints.
        else:
            symbols, memory = draft.cells, [[0] * len(draft.cells) for _ in range(ROWS)]
            self.flips, self.counts = memory[FLIPS], memory[COUNTS]
        self.counts[swap_search.MAX_STEPS] = kernels.max_steps
        self.arguments = symbols, memory, draft.stride

    def at(self, hint: int) -> Iterator[Swap]:
        """Swaps that flip a hint's cell or a neighbour: at least all that hold no smaller swap."""
        for place in self.draft.with_partner(hint):
            resume = 0
            while (size := self.kernels.next_swap(*self.arguments, place, resume)) > 0:
                yield Swap(frozenset(self.flips[:size]), self.counts[GAIN])
                resume = 1
            if size == GAVE_UP:
                yield from swaps_by_sat(self.draft, place, self.budget)

    def drop_needless(self, hints: list[int]) -> list[int]:
        """Drop each hint that prevents no swap. Return those that a total might yet replace."""
        np = self.kernels.numpy
        doubtful, done = np.array(hints, np.int64) if np else hints.copy(), 0
        while done < len(hints):
            if not self.draft.partners:  # The kernel takes no pairs, and no long search.
                done = self.kernels.drop_needless(*self.arguments, doubtful, done)
                if done == len(hints):
                    break
            if len(hints) >= MANY_HINTS:
                self.budget.report("Dropping hints", done, len(hints))
            self.budget.check()
            self.draft.drop(hints[done])
            if swap := next(self.at(hints[done]), None):
                self.draft.restore(hints[done])
            if not (swap and swap.gain):
                doubtful[done] = SETTLED
            done += 1
        return [int(hint) for hint in doubtful if hint != SETTLED]


def swaps_by_sat(draft: Draft, place: int, budget: Budget) -> Iterator[Swap]:
    """Swaps that flip `place` or a neighbour: at least all that hold no smaller swap.

    This is for the few searches that backtracking cannot finish. The solver is given a hint only
    once it has broken it, so the formula stays near the dropped hint.
    """
    with new_solver() as solver:
        formula = SwapFormula(draft, solver)
        solver.add_clause(formula.flips([place, *draft.blanks_at(place)]))
        while (flipped := formula.solve(budget)) is not None:
            if missing := formula.hints_at(flipped) - formula.added:
                for hint in sorted(missing):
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
        self.added: set[int] = set()

    def flips(self, cells: Iterable[int]) -> list[int]:
        return [self.variables.setdefault(cell, len(self.variables) + 1) for cell in cells]

    def hints_at(self, cells: Iterable[int]) -> set[int]:
        return {hint for cell in cells for hint in self.draft.hints_at(cell)}

    def add_hint(self, hint: int) -> None:
        symbols, cells = self.draft.cells, self.draft.blanks_at(hint)
        pairs = zip(cells, self.flips(cells), strict=True)
        stars = [-flip if symbols[cell] == STAR else flip for cell, flip in pairs]
        self.solver.append_formula(exactly(symbols[hint] - ZERO, stars))
        self.added.add(hint)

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


class AllowedSwaps:
    """The swaps that the hints allow and only the total forbids.

    Any other solution of the hints differs from ours by swaps that share no cell. So with a total,
    ours is the only solution for as long as no such swaps have gains that add up to nought.

    >>> allowed = AllowedSwaps(Budget())
    >>> allowed.admit([Swap(frozenset({1}), gain=1), Swap(frozenset({2}), gain=1)])
    True
    >>> allowed.admit([Swap(frozenset({3, 4}), gain=-2)])
    False
    """

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.known: dict[Swap, None] = {}  # A set that keeps its order.
        self.rises: list[Swap] = []
        self.falls: list[Swap] = []

    def __len__(self) -> int:
        return len(self.known)

    def admit(self, swaps: Iterable[Swap]) -> bool:
        """Enter all these swaps, or none if they would make a second solution."""
        size_before = len(self.known)
        for swap in swaps:
            if swap in self.known:
                continue
            if self.can_cancel(swap.cells, swap.gain):
                self.cut_to(size_before)
                return False
            self.known[swap] = None
            (self.rises if swap.gain > 0 else self.falls).append(swap)
        return True

    def cut_to(self, size: int) -> None:
        """Strike out the latest swaps."""
        while len(self.known) > size:
            swap, _ = self.known.popitem()
            (self.rises if swap.gain > 0 else self.falls).pop()

    def can_cancel(self, flipped: frozenset[int], gain: int, rise: int = 0, fall: int = 0) -> bool:
        """Whether more swaps, from these places in the two lists on, bring the gain to nought."""
        if gain == 0:
            return True
        self.budget.check()
        swaps, first = (self.rises, rise) if gain < 0 else (self.falls, fall)
        for index in range(first, len(swaps)):
            swap = swaps[index]
            if flipped.isdisjoint(swap.cells):
                onward = (index + 1, fall) if gain < 0 else (rise, index + 1)
                if self.can_cancel(flipped | swap.cells, gain + swap.gain, *onward):
                    return True
        return False
