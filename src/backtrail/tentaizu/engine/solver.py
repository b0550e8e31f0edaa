"""The tuned solver's plan. Each stage is cheaper than the next, and most boards end in the second.

1. Settle on any solution of the hints.
2. Probe: flip each cell and repair around it. That proves the cells that cannot flip, finds a
   second solution if there is one, and steers the number of stars towards the total.
3. If the total is still in doubt and few cells are open, make it a constraint and probe again.
4. Otherwise split the open cells into regions, and reason about their counts exactly.
"""

from itertools import islice

from backtrail.budget import Budget
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.engine import program
from backtrail.tentaizu.engine.bounds import Equations
from backtrail.tentaizu.engine.regions import Flags, cells_where, lay_out
from backtrail.tentaizu.engine.search import Search
from backtrail.tentaizu.engine.totals import MOST_GROUPS, Totals, first_cells

Solutions = list[list[Cell]]

# Patience is the number of conflicts after which a repair is given up.
SETTLING_PATIENCE = 2000
FIRST_PATIENCE = 8
LAST_PATIENCE = 5000
TOTAL_PATIENCE = 100
FEW_CELLS = 80


def two_solutions(board: Board, budget: Budget) -> Solutions:
    """Two of the board's solutions, or all that it has if they are fewer. Each is sorted."""
    search = Search(board, budget)
    if not settle(search):
        return []
    found = explore(search)
    if len(found) == 2 or search.open_cells == 0:
        return found
    sign = 1 if search.excess >= 0 else -1
    if search.open_cells <= FEW_CELLS and (answer := obey_total(search)) is not None:
        return answer
    return add_up_regions(search.marked_board(), sign, budget)


def with_cells_proved(board: Board, budget: Budget) -> Board | None:
    """The board with marks on the cells that probing proves, or None if its hints clash."""
    search = Search(Board(board.rows, None), budget)
    if not settle(search):
        return None
    for _ in search.probe(FIRST_PATIENCE):
        pass
    for _ in search.probe(TOTAL_PATIENCE if search.undecided < search.loose else LAST_PATIENCE):
        pass
    return Board(search.marked_board().rows, board.total)


def settle(search: Search) -> bool:
    """Find a solution of the hints, or say False.

    Even lattices of hints behave like flow networks, which are hard for the search and easy for
    an integer program. So once the search is stuck, the two take ever longer turns.
    """
    patience, seconds = SETTLING_PATIENCE, program.FIRST_SECONDS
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
            filling = program.optimise_within(Equations.of(region), 0, [], seconds, budget)
            if filling is None:
                return None
            layout.stars.flat[first_cells([cells for cells, _ in region.groups], filling)] = True
    return layout.stars


def explore(search: Search) -> Solutions:
    """Probe from a solution of the hints, for as long as that pays. Return up to two solutions."""
    found = completed(search)
    patience = FIRST_PATIENCE
    while len(found) < 2 and search.open_cells > 0:
        distance = abs(search.excess)
        for _ in search.probe(patience):
            found += completed(search)
            if len(found) >= 2:
                return found[:2]
        if abs(search.excess) < 4 * (distance - abs(search.excess)):
            continue  # At this rate, a few more passes reach the total.
        if search.board.total is not None and (
            search.undecided <= search.loose or patience > LAST_PATIENCE
        ):
            break
        patience *= 8
    return found


def completed(search: Search) -> Solutions:
    """Up to two ways to make the total by adding stars on spare cells to the search's solution."""
    if search.excess:
        return []
    stars, spare = search.stars(), search.spare()
    if not spare:
        return [stars]
    if search.board.total is None:
        return [stars, sorted(stars + spare[:1])]
    lacking = search.board.total - len(stars)
    choices = [spare[:lacking], spare[-lacking:]] if 0 < lacking < len(spare) else [spare[:lacking]]
    return [sorted(stars + extra) for extra in choices]


def obey_total(search: Search) -> Solutions | None:
    """Search again with the total as a constraint. Return None if that proves hard."""
    search.obey_total()
    settled = search.settle(TOTAL_PATIENCE)
    if not settled:
        return None if settled is None else []
    found = completed(search)
    if len(found) == 2:
        return found
    for _ in search.probe(TOTAL_PATIENCE):
        return found + completed(search)[:1]
    return None if search.open_cells else found


def add_up_regions(board: Board, sign: int, budget: Budget) -> Solutions:
    """Solve a board whose total is hard to reach. `sign` is 1 if it is low, and -1 if high."""
    layout = lay_out(board, budget)
    if layout is None or layout.left is None or layout.left < 0:
        return []
    totals = Totals(layout, layout.left, sign, budget)
    if not totals.seems_possible():
        return []
    if totals.wide:
        # It is hard to steer towards an extreme, but easy to steer back from one.
        if (extreme := totals.extreme()) is None:
            return []
        search = Search(board, budget)
        search.suggest(extreme)
        if search.settle() and len(found := explore(search)) == 2:
            return found
    return [cells_where(stars) for stars in islice(totals.solutions(), 2)]
