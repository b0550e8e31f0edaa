"""The tuned solver's plan. Each stage costs more than the last, and few boards reach the third.

1. Find any solution of the hints.
2. Probe: flip each cell and repair around it. That proves the cells that cannot flip, finds a
   second solution if there is one, and steers the number of stars towards the total.
3. If the total is still in doubt, split the open cells into regions and add up their counts.
"""

from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget
from backtrail.core.tiers import TunedTier
from backtrail.tentaizu.board import BLANK, EMPTY, STAR, Board, Cell
from backtrail.tentaizu.engine import learning, repair
from backtrail.tentaizu.engine.exact_total import (
    FIRST_SECONDS,
    MAX_GROUPS,
    Program,
    Totals,
    first_cells,
)
from backtrail.tentaizu.engine.regions import Flags, cells_where, partition_of

Solutions = list[list[Cell]]

WORK_A_TURN = 3_000_000  # Some hundredths of a second.
ENDLESS = 1 << 62

# The conflicts after which a repair is given up: in stage 1, and in the passes of stage 2.
MAX_SOLVING_CONFLICTS = 2000
FIRST_CONFLICTS, CONFLICT_GROWTH, MAX_PROBING_CONFLICTS = 8, 8, 4096


class KernelSearch:
    """One search of one board, for so many solutions. The total guides it, but does not bind it."""

    def __init__(self, board: Board, budget: Budget, wanted: int = 2) -> None:
        self.board = board
        self.budget = budget
        self.state = learning.new_state(board.height, board.width)
        self.now = self.state.counters[0]
        self.last_forgetting = 0
        text = np.frombuffer(bytearray("\n".join(board.rows).encode()), np.uint8)
        total = repair.ANY_TOTAL if board.total is None else board.total
        repair.load(self.state, text, total, wanted)

    @property
    def excess(self) -> int:
        """How many stars the solution has too many for the total. Too few count below zero."""
        stars = int(self.now["kept_stars"])
        return max(stars - int(self.now["most"]), 0) or min(stars - int(self.now["fewest"]), 0)

    def find_solution(self, max_conflicts: int = ENDLESS) -> bool | None:
        """Say whether there is a solution, or None if one repair passes `max_conflicts`."""
        self.now["cursor"] = 0
        outcome = self.run(repair.find_solution, max_conflicts)
        return None if outcome == repair.UNDECIDED else outcome == repair.SOLVED

    def probe(self, max_conflicts: int) -> bool:
        """Flip each cell in turn. Say whether that ended early, with two solutions."""
        self.now["cursor"] = self.now["flippable"] = self.now["undecided"] = 0
        return self.run(repair.probe, max_conflicts) == repair.SOLVED

    def solutions(self) -> Solutions:
        """Those found so far that make the total."""
        found = self.on_board(self.state.cells["found"])
        return [cells_where(found >> number & 1) for number in range(self.now["found"])]

    def suggest(self, stars: NDArray[np.bool_]) -> None:
        """Give the next `find_solution` a picture to start from."""
        bordered = np.zeros(len(self.state.cells), bool)
        self.on_board(bordered)[:] = stars
        repair.suggest(self.state, bordered)

    def run(self, kernel: Callable[..., int], *arguments: int) -> int:
        """Call a kernel until it ends without a pause."""
        self.budget.check()
        self.now["work_left"] = WORK_A_TURN
        while (outcome := kernel(self.state, *arguments)) == repair.PAUSED:
            if self.now["work_left"] >= 0:
                self.make_room()
            self.now["work_left"] = WORK_A_TURN
            self.budget.report("Searching")
        return outcome

    def make_room(self) -> None:
        """Forget stale nogoods. The store still grows a little, so that every search ends."""
        conflicts = int(self.now["conflicts"])
        learning.forget(self.state, (self.last_forgetting + conflicts) // 2)
        self.last_forgetting = conflicts
        nogoods = self.state.nogoods
        needed = 2 * (int(self.now["nogoods_end"]) + len(self.state.cells))
        size = max(needed, len(nogoods) + learning.NOGOOD_ROOM)
        self.state = self.state._replace(nogoods=np.resize(nogoods, size))

    def on_board(self, bordered: NDArray[Any]) -> NDArray[Any]:
        """An array with an item for each of the state's cells, as rows without the border."""
        return bordered[1:].reshape(-1, self.board.width + 1)[1:-1, :-1]

    def marked_board(self) -> Board:
        """The board with a mark on every cell that has been proved."""
        cells = self.on_board(self.state.cells)
        symbols = np.array([list(row) for row in self.board.rows])
        touched = (symbols == BLANK) & (cells["kind"] != learning.SPARE)
        symbols[touched & (cells["value"] == learning.STAR)] = STAR
        symbols[touched & (cells["value"] == learning.EMPTY)] = EMPTY
        return Board(["".join(row) for row in symbols.tolist()], self.board.total)


def two_solutions(board: Board, budget: Budget) -> Solutions:
    """Two of the board's solutions, or all that it has if they are fewer. Each is sorted."""
    tuned_solver.load(budget)
    search = KernelSearch(board, budget)
    if not find_solution(search):
        return []
    if explore(search):
        return search.solutions()
    return add_up_regions(search.marked_board(), 1 if search.excess >= 0 else -1, budget)


def with_cells_proved(board: Board, budget: Budget) -> Board | None:
    """The board with marks on the cells that probing proves, or None if its hints clash."""
    tuned_solver.load(budget)
    search = KernelSearch(Board(board.rows, None), budget, wanted=0)
    if not find_solution(search):
        return None
    search.probe(FIRST_CONFLICTS)
    if search.now["undecided"]:
        search.probe(FIRST_CONFLICTS * CONFLICT_GROWTH)
    return Board(search.marked_board().rows, board.total)


def find_solution(search: KernelSearch) -> bool:
    """Find a solution of the hints, or say False.

    Even lattices of hints behave like flow networks, which are hard for the search and easy for
    an integer program. So once the search is stuck, the two take ever longer turns.
    """
    max_conflicts, seconds = MAX_SOLVING_CONFLICTS, FIRST_SECONDS
    while (solved := search.find_solution(max_conflicts)) is None:
        try:
            stars = solve_wide_regions(search.marked_board(), seconds, search.budget)
        except TimeoutError:
            max_conflicts, seconds = max_conflicts * 10, seconds * 3
            continue
        if stars is None:
            return False
        search.suggest(stars)
        max_conflicts *= 10
    return solved


def solve_wide_regions(board: Board, seconds: float, budget: Budget) -> Flags | None:
    """Stars that meet the hints of every large region, or None if there are none."""
    if (partition := partition_of(board, budget)) is None:
        return None
    for region in partition.regions:
        if len(region.groups) > MAX_GROUPS:
            programs = (Program(region, budget, presolve) for presolve in (True, False))
            fillings = (program.optimise_within(seconds, 0, []) for program in programs)
            if (filling := next(filter(None, fillings), None)) is None:
                return None
            partition.stars.flat[first_cells([cells for cells, _ in region.groups], filling)] = True
    return partition.stars


def explore(search: KernelSearch) -> bool:
    """Probe for as long as that pays. Say whether it found two solutions, or all that there are."""
    max_conflicts = FIRST_CONFLICTS
    while True:
        distance = abs(search.excess)
        if search.probe(max_conflicts) or search.now["open"] == 0:
            return True
        if abs(search.excess) < 4 * (distance - abs(search.excess)):
            continue  # At this rate, a few more passes reach the total.
        seems_tight = search.now["undecided"] > search.now["flippable"]
        may_pay = seems_tight and max_conflicts < MAX_PROBING_CONFLICTS
        if search.board.total is not None and not may_pay:
            return False
        max_conflicts *= CONFLICT_GROWTH


def add_up_regions(board: Board, sign: int, budget: Budget) -> Solutions:
    """Solve a board whose total is hard to reach. `sign` is 1 if it is low, and -1 if high."""
    partition = partition_of(board, budget)
    if partition is None or partition.left is None or partition.left < 0:
        return []
    found: Solutions = []
    for presolve in (True, False):
        totals = Totals(partition, partition.left, sign, budget, presolve)
        reached = map(cells_where, islice(totals.solutions(), 2))
        found += [stars for stars in reached if stars not in found]
        if len(found) >= 2 or not any(part.is_unconfirmed for part in totals.wide):
            break
    return found[:2]


def _compile() -> KernelSearch:
    """Compile every kernel, or load it from the cache, so that no search has to wait for one."""
    search = KernelSearch(Board([".1."]), Budget())
    search.suggest(np.zeros((1, 3), bool))
    search.find_solution()
    search.probe(ENDLESS)
    search.make_room()
    return search


tuned_solver = TunedTier("tuned solver", _compile)
