"""Which cells of an ambiguous board are the same in every solution.

A *swap* is a set of cells that can all be flipped in one solution and leave every hint met. It
may change the number of stars, by its *gain*. Swaps that share no cell can be made together, so
a cell is free if it lies in a swap whose gain other swaps can cancel. Only the few cells for
which no such swaps turn up need an exact search with the total.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from contextlib import suppress

from backtrail.core import sat
from backtrail.core.budget import Budget
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction.rules.prover import exactly, new_solver, number_cells
from backtrail.tentaizu.deduction.working_board import WorkingBoard

Swap = frozenset[Cell]

STAGE = "Finding what is forced"


def forced_cells(
    position: WorkingBoard, solution: Set[Cell], budget: Budget, among: Set[Cell] | None = None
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
    position: WorkingBoard,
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
    position: WorkingBoard, solution: Set[Cell], in_doubt: Collection[Cell], budget: Budget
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
    position: WorkingBoard, solution: Set[Cell], in_doubt: Collection[Cell], budget: Budget
) -> tuple[set[Cell], set[Cell]]:
    """Which of these cells the total forces, and which are free. Wide regions are left out."""
    from backtrail.tentaizu.deduction.rules.shares import Shares  # It needs NumPy.
    from backtrail.tentaizu.engine.regions.sweep import TooWide

    forced: set[Cell] = set()
    free: set[Cell] = set()
    with suppress(TooWide):
        shares = Shares(position, position.live_hints(), budget)
        for number, suitable in shares.in_turn():
            hints, cells = shares.regions[number], shares.cells[number]
            for cell in cells.intersection(in_doubt):
                star = cell not in solution
                with position.supposing([(cell, star)]):
                    counts = shares.counts_of(hints, cells - {cell}) << star
                (free if counts & suitable else forced).add(cell)
    return forced, free
