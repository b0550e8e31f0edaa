"""Exact answers: which hints cannot all be met, and which cells every solution agrees on.

Without the total they come from a SAT solver, whose unsatisfiable cores are shrunk to minimal ones.
It is poor at counting, so questions with the total go to `RegionTotals`, or else to `analyze`.

A *swap* is a set of cells that can all be flipped in one solution and leave every hint met. It
may change the number of stars, by its *gain*. Swaps that share no cell can be made together, so a
cell is free if it lies in a swap whose gain other swaps can cancel.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

from backtrail.core import sat
from backtrail.core.budget import Budget
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction.position import Fact, Position
from backtrail.tentaizu.engine.counts import Counts, add, between
from backtrail.tentaizu.engine.sweep import NEED_MASK, Group, Paths, Region, TooWide, sweep

T = TypeVar("T")

MAX_ARCS = 100_000  # Past this, a region is for the tuned solver.

Swap = frozenset[Cell]

STAGE = "Finding what is forced"


def exactly(count: int, variables: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Clauses for "`count` of these are true". A hint has so few cells that we list them all."""
    return itertools.chain(
        itertools.combinations([-variable for variable in variables], count + 1),
        itertools.combinations(variables, max(len(variables) - count + 1, 0)),
    )


def number_cells(position: Position, hints: Iterable[Cell]) -> dict[Cell, int]:
    """A SAT variable for each open cell that these hints touch."""
    cells = sorted(position.cells_around(hints))
    return {cell: variable for variable, cell in enumerate(cells, 1)}


def new_solver() -> Any:
    """A SAT solver that is quick over many small questions. It frees its memory when dropped."""
    from pysat.solvers import Glucose3

    return Glucose3()


class Prover:
    """Questions about subsets of the hints, without the total. Each hint has a switch.

    A hint is added when it is first asked about, and decided cells by `catch_up`.
    """

    def __init__(self, position: Position, budget: Budget) -> None:
        self.position, self.budget, self.solver = position, budget, new_solver()
        self._numbers = itertools.count(1)
        self._variables: dict[Cell, int] = defaultdict(self._numbers.__next__)
        self._switches: dict[Cell, int] = {}

    @property
    def hints_added(self) -> int:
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
    position: Position, hints: Iterable[Cell], facts: Iterable[Fact], budget: Budget
) -> bool:
    """Whether these hints and facts cannot be met along with the total."""
    return analyze(position.as_board(hints, facts), budget=budget).status == "none"


def fewest_hints(
    position: Position, hints: Sequence[Cell], facts: Sequence[Fact], budget: Budget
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
    position: Position, hints: Sequence[Cell], budget: Budget
) -> list[Cell] | None:
    """As `shrink` does for hints that clash with the total, unless a region is too wide."""

    def core(kept: list[Cell]) -> list[Cell] | None:
        return None if totals.counts_of(kept, totals.cells[number]) & suitable else kept

    with suppress(TooWide):
        totals, needed = RegionTotals(position, hints, budget), set[Cell]()
        for number, suitable in totals.in_turn():  # noqa: B007 (`core` reads it)
            kept = shrink(totals.regions[number], core)
            totals.counts[number] = totals.counts_of(kept, totals.cells[number])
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


class RegionTotals:
    """How the regions of some hints can share the stars that are left. It may raise `TooWide`.

    Those stars are a sum of one count from each region. So a question about one region needs only
    its own hints, and the sums that the others can make.
    The open cells that none of these hints touches are `spare`.
    """

    def __init__(self, position: Position, hints: Iterable[Cell], budget: Budget) -> None:
        self.position, self.budget = position, budget
        self.regions = list(position.regions(hints))
        self.cells = [position.cells_around(region) for region in self.regions]
        self.spare = position.open.difference(*self.cells)
        self.counts = list(map(self.counts_of, self.regions, self.cells))

    def counts_of(self, hints: Sequence[Cell], cells: set[Cell]) -> Counts:
        """The numbers of stars that these open cells can hold while they meet these hints."""
        position = self.position
        if any(map(position.is_broken, hints)):
            return 0
        needs = {number: position.need[hint] for number, hint in enumerate(hints)}
        if max(needs.values(), default=0) > NEED_MASK:
            raise TooWide
        touching = defaultdict(list)
        for number, hint in enumerate(hints):
            for cell in position.around[hint]:
                touching[cell].append(number)
        alike = defaultdict(list)
        for (row, column), numbers in touching.items():
            alike[tuple(numbers)].append(row * position.board.width + column)
        region = Region([Group(indices, numbers) for numbers, indices in alike.items()], needs)
        layers = [
            layer.arcs for layer in sweep(region, position.board.width, MAX_ARCS, self.budget)
        ]
        return add(Paths(layers).counts, between(0, len(cells) - len(touching)))

    def in_turn(self) -> Iterator[tuple[int, Counts]]:
        """Each region's number, the last first, with its counts that suit the total.

        A caller may change a region's `counts` while it is its turn.
        """
        before = list(accumulate(self.counts, add, initial=between(0, 0)))
        after, left = between(0, len(self.spare)), self.position.left or 0
        for number in reversed(range(len(self.regions))):
            ways = range(min(len(self.cells[number]), left) + 1)
            rest = _mirrored(after, left)
            yield number, sum(1 << stars for stars in ways if before[number] << stars & rest)
            after = add(after, self.counts[number])


def _mirrored(counts: Counts, left: int) -> Counts:
    """What each count leaves of so many stars."""
    return int(f"{counts & between(0, left):0{left + 1}b}"[::-1], 2) if left >= 0 else 0


def forced_cells(
    position: Position, solution: Set[Cell], budget: Budget, among: Set[Cell] | None = None
) -> set[Cell]:
    """The open cells, or those `among` them, on which every solution agrees with this one."""
    forced = set(position.open if among is None else among)
    swaps = [frozenset([cell]) for cell in sorted(position.spare & position.open)]
    for region in position.regions():
        for swap in _swaps(position, region, solution, forced, budget):
            swaps.append(swap)
            budget.report(STAGE)
    in_doubt = forced & set().union(*swaps)
    forced -= in_doubt
    if position.left is None:
        return forced

    by_gain: dict[int, list[Swap]] = defaultdict(list)
    for swap in sorted(swaps, key=len):
        by_gain[len(swap - solution) - len(swap & solution)].append(swap)
    for gain, alike in by_gain.items():
        for swap in alike:
            budget.check()
            if not in_doubt.isdisjoint(swap) and _can_cancel(swap, gain, by_gain):
                in_doubt -= swap
    return forced | _forced_by_total(position, solution, in_doubt, budget)


def _swaps(
    position: Position,
    region: list[Cell],
    solution: Set[Cell],
    cells: Set[Cell],
    budget: Budget,
) -> Iterator[Swap]:
    """Swaps that between them hold each of `cells` in the region that lies in any swap."""
    variables = number_cells(position, region)
    if cells.isdisjoint(variables):
        return
    literals = {cell: number if cell in solution else -number for cell, number in variables.items()}
    as_solved = list(literals.values())
    swapped: set[Cell] = set()
    with new_solver() as solver:
        for hint in region:
            budget.check()
            around = sorted(variables[cell] for cell in position.around[hint])
            solver.append_formula(exactly(position.need[hint], around))
        for cell, literal in literals.items():
            if cell in swapped or cell not in cells:
                continue
            solver.set_phases(as_solved)  # Stay near the solution, so that swaps are small.
            if sat.solve(solver, budget, [-literal]):
                model = zip(literals.items(), solver.get_model(), strict=True)
                swap = frozenset(other for (other, was), now in model if was != now)
                swapped |= swap
                yield swap
            else:
                solver.add_clause([literal])


def _can_cancel(swap: Swap, gain: int, by_gain: dict[int, list[Swap]]) -> bool:
    """Whether a greedy choice of other swaps brings the gain back to nought."""
    flipped = set(swap)
    for other_gain in sorted(by_gain, key=abs, reverse=True):
        for other in by_gain[other_gain]:
            if other_gain * gain >= 0 or abs(other_gain) > abs(gain):
                break
            if flipped.isdisjoint(other):
                flipped |= other
                gain += other_gain
    return gain == 0


def _forced_by_total(
    position: Position, solution: Set[Cell], in_doubt: Collection[Cell], budget: Budget
) -> set[Cell]:
    hints, stars = position.live_hints(), position.open & solution
    forced, free = _by_regions(position, solution, in_doubt, budget) if in_doubt else (set(), set())
    for done, cell in enumerate(sorted(in_doubt)):
        if cell in forced or cell in free:
            continue
        budget.report(STAGE, done, len(in_doubt))
        flipped = position.as_board(hints, [(cell, cell not in solution)])
        other = analyze(flipped, budget=budget)
        alike = position.spare if cell in position.spare else {cell}  # No hint tells those apart.
        if other.status == "none":
            forced |= alike
        else:
            free |= alike | stars.symmetric_difference(other.stars)
    return forced.intersection(in_doubt)


def _by_regions(
    position: Position, solution: Set[Cell], in_doubt: Collection[Cell], budget: Budget
) -> tuple[set[Cell], set[Cell]]:
    """Which of these cells the total forces, and which are free. Wide regions are left out."""
    forced: set[Cell] = set()
    free: set[Cell] = set()
    with suppress(TooWide):
        totals = RegionTotals(position, position.live_hints(), budget)
        for number, suitable in totals.in_turn():
            hints, cells = totals.regions[number], totals.cells[number]
            for cell in cells.intersection(in_doubt):
                star = cell not in solution
                with position.supposing([(cell, star)]):
                    counts = totals.counts_of(hints, cells - {cell}) << star
                (free if counts & suitable else forced).add(cell)
    return forced, free
