"""Exact answers to "can these hints all be met?", and minimal sets that cannot."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any, TypeVar

from backtrail import sat, tentaizu
from backtrail.budget import Budget
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction.position import Fact, Position

T = TypeVar("T")


def exactly(count: int, variables: Sequence[int]) -> Iterator[list[int]]:
    """Clauses for "`count` of these are true". A hint has so few cells that we list them all."""
    for chosen in itertools.combinations(variables, count + 1):
        yield [-variable for variable in chosen]
    for chosen in itertools.combinations(variables, max(len(variables) - count + 1, 0)):
        yield list(chosen)


def number_cells(position: Position, hints: Iterable[Cell]) -> dict[Cell, int]:
    """A SAT variable for each open cell that these hints touch."""
    cells = sorted({cell for hint in hints for cell in position.around[hint]})
    return {cell: variable for variable, cell in enumerate(cells, 1)}


@contextmanager
def new_solver() -> Iterator[Any]:
    """A SAT solver that is quick over many small questions."""
    from pysat.solvers import Glucose3

    with Glucose3() as solver:
        yield solver


class Prover:
    """Questions about subsets of some hints, without the total. Each hint has a switch."""

    def __init__(
        self, solver: Any, position: Position, hints: Sequence[Cell], budget: Budget
    ) -> None:
        self.solver, self.budget = solver, budget
        self.variables = number_cells(position, hints)
        self.switches = {hint: n for n, hint in enumerate(hints, len(self.variables) + 1)}
        for hint, switch in self.switches.items():
            budget.check()
            variables = sorted(self.variables[cell] for cell in position.around[hint])
            for clause in exactly(position.need[hint], variables):
                solver.add_clause([-switch, *clause])

    def core(self, hints: Sequence[Cell], facts: Iterable[Fact] = ()) -> list[Cell] | None:
        """Some of these hints that cannot be met along with the facts, or None if all can."""
        variables = self.variables
        given = [variables[c] if star else -variables[c] for c, star in facts if c in variables]
        if sat.solve(self.solver, self.budget, given + [self.switches[hint] for hint in hints]):
            return None
        blamed = set(self.solver.get_core())
        return [hint for hint in hints if self.switches[hint] in blamed]


def clash_with_total(
    position: Position, hints: Iterable[Cell], facts: Iterable[Fact], budget: Budget
) -> bool:
    """Whether these hints and facts cannot be met along with the total.

    A SAT solver is poor at counting, so this goes to the tuned solver.
    """
    return tentaizu.analyze(position.as_board(hints, facts), budget=budget).status == "none"


def is_minimal(
    position: Position, hints: Set[Cell], uses_total: bool, facts: Sequence[Fact], budget: Budget
) -> bool:
    """Whether a clash with these facts needs every one of the hints, and the total if cited."""
    ordered = sorted(hints)
    fewer = [[other for other in ordered if other != hint] for hint in ordered]
    with new_solver() as solver:
        prover = Prover(solver, position, ordered, budget)
        if not uses_total:
            return not any(prover.core(others, facts) for others in fewer)
        if prover.core(ordered, facts):
            return False
    return not any(clash_with_total(position, others, facts, budget) for others in fewer)


def shrink(items: Sequence[T], core: Callable[[list[T]], Collection[T] | None]) -> list[T]:
    """A part of `items` that still clashes, but would not with any one of them left out.

    `core` gives a clashing part of a list, or None if it has none. The last items are the first
    to be left out, in runs that grow for as long as leaving them out works.
    """
    needed: list[T] = []
    rest, run = list(items), 1
    while rest:
        run = min(run, len(rest))
        found = core(rest[:-run] + needed)
        if found is not None:
            kept = set(found)
            rest, run = [item for item in rest[:-run] if item in kept], run * 2
        elif run > 1:
            run //= 2
        else:
            needed.insert(0, rest.pop())
    return needed
