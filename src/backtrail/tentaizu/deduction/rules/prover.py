"""Exact answers to "can these hints all be met?", and minimal sets that cannot."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from backtrail.core import sat
from backtrail.core.budget import Budget
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction.working_board import Fact, WorkingBoard

T = TypeVar("T")


def exactly(count: int, variables: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Clauses for "`count` of these are true". A hint has so few cells that we list them all."""
    return itertools.chain(
        itertools.combinations([-variable for variable in variables], count + 1),
        itertools.combinations(variables, max(len(variables) - count + 1, 0)),
    )


def number_cells(position: WorkingBoard, hints: Iterable[Cell]) -> dict[Cell, int]:
    """A SAT variable for each open cell that these hints touch."""
    cells = sorted(position.cells_around(hints))
    return {cell: variable for variable, cell in enumerate(cells, 1)}


def new_solver() -> Any:
    """A SAT solver that is quick over many small questions. It frees its memory when dropped."""
    from pysat.solvers import Glucose3

    return Glucose3()


class Prover:
    """Questions about subsets of the hints, without the total. Each hint has a switch.

    The solver hears of a hint when it is first asked about, and of decided cells by `catch_up`.
    """

    def __init__(self, position: WorkingBoard, budget: Budget) -> None:
        self.position, self.budget, self.solver = position, budget, new_solver()
        self._numbers = itertools.count(1)
        self._variables: dict[Cell, int] = defaultdict(self._numbers.__next__)
        self._switches: dict[Cell, int] = {}

    @property
    def hints_heard(self) -> int:
        return len(self._switches)

    def core(self, hints: Sequence[Cell], facts: Iterable[Fact] = ()) -> list[Cell] | None:
        """Some of these hints that cannot be met along with the facts, or None if all can."""
        switches = [self._switches.get(hint) or self._add(hint) for hint in hints]
        variables = self._variables
        given = [variables[c] if star else -variables[c] for c, star in facts if c in variables]
        if sat.solve(self.solver, self.budget, given + switches):
            return None
        blamed = set(self.solver.get_core())
        return [hint for hint, switch in zip(hints, switches, strict=True) if switch in blamed]

    def prefer(self, cells: Iterable[Cell], stars: Set[Cell]) -> None:
        """Let the next search stay near these stars."""
        variables = self._variables
        self.solver.set_phases([variables[c] if c in stars else -variables[c] for c in cells])

    def stars_among(self, cells: Iterable[Cell]) -> set[Cell]:
        """The stars with which the last search met its hints."""
        model = self.solver.get_model()
        return {cell for cell in cells if model[self._variables[cell] - 1] > 0}

    def catch_up(self, decided: Iterable[Cell]) -> None:
        for cell in decided:
            if variable := self._variables.pop(cell, None):
                self.solver.add_clause([variable if cell in self.position.stars else -variable])

    def _add(self, hint: Cell) -> int:
        self.budget.check()
        variables = [self._variables[cell] for cell in sorted(self.position.around[hint])]
        switch = self._switches[hint] = next(self._numbers)
        for clause in exactly(self.position.need[hint], variables):
            self.solver.add_clause((-switch, *clause))
        return switch


def clash_with_total(
    position: WorkingBoard, hints: Iterable[Cell], facts: Iterable[Fact], budget: Budget
) -> bool:
    """Whether these hints and facts cannot be met along with the total.

    A SAT solver is poor at counting, so this goes to the tuned solver.
    """
    return analyze(position.as_board(hints, facts), budget=budget).status == "none"


def fewest_hints(
    position: WorkingBoard, hints: Sequence[Cell], facts: Sequence[Fact], budget: Budget
) -> tuple[list[Cell], bool]:
    """A minimal part of some hints that clash with the facts, and whether it takes the total."""
    core = partial(Prover(position, budget).core, facts=facts)
    if clashing := core(hints):
        return shrink(clashing, core), False

    def core_with_total(hints: list[Cell]) -> list[Cell] | None:
        return hints if clash_with_total(position, hints, facts, budget) else None

    with position.supposing(facts):
        if (needed := _fewest_by_regions(position, hints, budget)) is not None:
            return needed, True
    return shrink(hints, core_with_total), True


def _fewest_by_regions(
    position: WorkingBoard, hints: Sequence[Cell], budget: Budget
) -> list[Cell] | None:
    """As `shrink` does for hints that clash with the total, unless a region is too wide."""
    from backtrail.tentaizu.deduction.rules.shares import Shares  # It needs NumPy.
    from backtrail.tentaizu.engine.regions.sweep import TooWide

    def core(kept: list[Cell]) -> list[Cell] | None:
        return None if shares.counts_of(kept, shares.cells[number]) & suitable else kept

    with suppress(TooWide):
        shares, needed = Shares(position, hints, budget), set[Cell]()
        for number, suitable in shares.in_turn():  # noqa: B007 (`core` reads it)
            kept = shrink(shares.regions[number], core)
            shares.counts[number] = shares.counts_of(kept, shares.cells[number])
            needed.update(kept)
        return [hint for hint in hints if hint in needed]
    return None


def shrink(items: Sequence[T], core: Callable[[list[T]], Collection[T] | None]) -> list[T]:
    """A part of `items` that still clashes, but would not with any one of them left out.

    `core` gives a clashing part of a list, or None if it has none. The last items are the first
    to be left out, in runs that grow for as long as leaving them out works.
    """
    needed: list[T] = []
    rest, streak = list(items), 0
    while rest:
        run = min(max(1, streak // 2), len(rest))
        found = core(rest[:-run] + needed)
        if found is not None:
            kept = set(found)
            rest, streak = [item for item in rest[:-run] if item in kept], streak + run
        elif run > 1:
            streak = run
        else:
            needed.insert(0, rest.pop())
            streak = 0
    return needed
