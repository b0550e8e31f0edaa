"""The tuned solver's plan. Each stage costs more than the last, and few boards reach the third.

1. Settle on any solution of the hints.
2. Probe: flip each cell and repair around it. That proves the cells that cannot flip, finds a
   second solution if there is one, and steers the number of stars towards the total.
3. If the total is still in doubt, split the open cells into regions and add up their counts.
"""

from functools import partial
from itertools import islice

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import Board
from backtrail.tentaizu.engine.regions.partition import Flags, cells_where, lay_out
from backtrail.tentaizu.engine.solver.exact_total import MOST_GROUPS, Totals, first_cells
from backtrail.tentaizu.engine.solver.integer_program import FIRST_SECONDS, optimise_within
from backtrail.tentaizu.engine.solver.kernel_search import KernelSearch, Solutions, solve_quickly
from backtrail.tentaizu.engine.solver.relaxation import Equations

QUICK_CELLS = 1000  # Up to this size, one kernel call is tried first.

# Patience is the number of conflicts after which a repair is given up.
SETTLING_PATIENCE = 2000
FIRST_PATIENCE, PATIENCE_GROWTH, LAST_PATIENCE = 8, 8, 4096


def two_solutions(board: Board, budget: Budget) -> Solutions:
    """Two of the board's solutions, or all that it has if they are fewer. Each is sorted."""
    budget.check()
    if board.height * board.width <= QUICK_CELLS and (found := solve_quickly(board)) is not None:
        return found
    search = KernelSearch(board, budget)
    if not settle(search):
        return []
    if explore(search):
        return search.solutions()
    return add_up_regions(search.marked_board(), 1 if search.excess >= 0 else -1, budget)


def with_cells_proved(board: Board, budget: Budget) -> Board | None:
    """The board with marks on the cells that probing proves, or None if its hints clash."""
    search = KernelSearch(Board(board.rows, None), budget, wanted=0)
    if not settle(search):
        return None
    search.probe(FIRST_PATIENCE)
    if search.undecided:
        search.probe(FIRST_PATIENCE * PATIENCE_GROWTH)
    return Board(search.marked_board().rows, board.total)


def settle(search: KernelSearch) -> bool:
    """Find a solution of the hints, or say False.

    Even lattices of hints behave like flow networks, which are hard for the search and easy for
    an integer program. So once the search is stuck, the two take ever longer turns.
    """
    patience, seconds = SETTLING_PATIENCE, FIRST_SECONDS
    while (settled := search.settle(patience)) is None:
        try:
            stars = solve_wide_regions(search.marked_board(), seconds, search.budget)
        except TimeoutError:
            patience, seconds = patience * 10, seconds * 3
            continue
        if stars is None:
            return False
        search.suggest(stars)
        patience *= 10
    return settled


def solve_wide_regions(board: Board, seconds: float, budget: Budget) -> Flags | None:
    """Stars that meet the hints of every large region, or None if there are none."""
    if (layout := lay_out(board, budget)) is None:
        return None
    for region in layout.regions:
        if len(region.groups) > MOST_GROUPS:
            attempt = partial(optimise_within, Equations.of(region), 0, [], seconds, budget)
            filling = attempt(presolve=True) or attempt(presolve=False)
            if filling is None:
                return None
            layout.stars.flat[first_cells([cells for cells, _ in region.groups], filling)] = True
    return layout.stars


def explore(search: KernelSearch) -> bool:
    """Probe for as long as that pays. Say whether it found two solutions, or all that there are."""
    patience = FIRST_PATIENCE
    while True:
        distance = abs(search.excess)
        if search.probe(patience) or search.open_cells == 0:
            return True
        if abs(search.excess) < 4 * (distance - abs(search.excess)):
            continue  # At this rate, a few more passes reach the total.
        seems_tight = search.undecided > search.loose and patience < LAST_PATIENCE
        if search.board.total is not None and not seems_tight:
            return False
        patience *= PATIENCE_GROWTH


def add_up_regions(board: Board, sign: int, budget: Budget) -> Solutions:
    """Solve a board whose total is hard to reach. `sign` is 1 if it is low, and -1 if high."""
    layout = lay_out(board, budget)
    if layout is None or layout.left is None or layout.left < 0:
        return []
    found: Solutions = []
    for presolve in (True, False):
        totals = Totals(layout, layout.left, sign, budget, presolve)
        found += [stars for stars in reach_total(board, totals) if stars not in found]
        if len(found) >= 2 or not any(part.took_on_trust for part in totals.wide):
            break
    return found[:2]


def reach_total(board: Board, totals: Totals) -> Solutions:
    if not totals.seems_possible():
        return []
    if totals.wide:
        # It is hard to steer towards an extreme, but easy to steer back from one.
        if (extreme := totals.extreme()) is None:
            return []
        search = KernelSearch(board, totals.budget)
        search.suggest(extreme)
        if search.settle() and explore(search):
            return search.solutions()
    return [cells_where(stars) for stars in islice(totals.solutions(), 2)]
