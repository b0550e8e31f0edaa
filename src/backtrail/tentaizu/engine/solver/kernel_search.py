"""The Python face of the kernels: it feeds them fuel and memory, and reads their answers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import BLANK, EMPTY, STAR, Board, Cell
from backtrail.tentaizu.engine.solver import learning, memory, probing, quick, transfer

Solutions = list[list[Cell]]

FUEL = 3_000_000  # Some hundredths of a second.
ENDLESS = 1 << 62


def encoded(board: Board) -> tuple[bytes, int]:
    """The board's rows and total, as the kernels take them."""
    total = transfer.ANY_TOTAL if board.total is None else board.total
    return "\n".join(board.rows).encode(), total


def solve_quickly(board: Board) -> Solutions | None:
    """Up to two solutions, or None if a few milliseconds are not enough."""
    text, total = encoded(board)
    found, *solutions = quick.solve_quickly(text, board.height, board.width, total)
    return None if found == quick.GAVE_UP else solutions[:found]


class KernelSearch:
    """One search of one board, for so many solutions. The total guides it, but does not bind it."""

    def __init__(self, board: Board, budget: Budget, wanted: int = 2) -> None:
        self.board = board
        self.budget = budget
        self.state = memory.new_state(board.height, board.width)
        self.now = self.state.counters[0]
        self.last_forgetting = 0
        transfer.load(self.state, *encoded(board), wanted)

    @property
    def open_cells(self) -> int:
        """How many cells beside hints are not yet proved."""
        return int(self.now["open"])

    @property
    def excess(self) -> int:
        """How many stars the solution has too many for the total. Too few count below zero."""
        stars = int(self.now["kept_stars"])
        return max(stars - int(self.now["most"]), 0) or min(stars - int(self.now["fewest"]), 0)

    @property
    def loose(self) -> int:
        """How many flips of the last `probe` led to a solution."""
        return int(self.now["loose"])

    @property
    def undecided(self) -> int:
        """How many flips of the last `probe` were given up."""
        return int(self.now["undecided"])

    def settle(self, patience: int = ENDLESS) -> bool | None:
        """Find a solution, or say False. Say None if one repair takes over `patience` conflicts."""
        self.now["cursor"] = 0
        outcome = self.run(probing.settle, patience)
        return None if outcome == memory.UNDECIDED else outcome == memory.SOLVED

    def probe(self, patience: int) -> bool:
        """Flip each cell in turn. Say whether that ended early, with two solutions."""
        self.now["cursor"] = self.now["loose"] = self.now["undecided"] = 0
        return self.run(probing.probe, patience) == memory.SOLVED

    def solutions(self) -> Solutions:
        """Those found so far that make the total."""
        return [transfer.stars_of(self.state, number) for number in range(self.now["found"])]

    def suggest(self, stars: NDArray[np.bool_]) -> None:
        """Give the next `settle` a picture to start from."""
        bordered = np.zeros(len(self.state.cells), bool)
        self.on_board(bordered)[:] = stars
        probing.suggest(self.state, bordered)

    def run(self, kernel: Callable[..., int], *arguments: int) -> int:
        """Call a kernel until it ends without a pause."""
        self.budget.check()
        self.now["fuel"] = FUEL
        while (outcome := kernel(self.state, *arguments)) == memory.PAUSED:
            if self.now["fuel"] >= 0:
                self.make_room()
            self.now["fuel"] = FUEL
            self.budget.report("Searching")
        return outcome

    def make_room(self) -> None:
        """Forget stale nogoods. The store still grows a little, so that every search ends."""
        conflicts = int(self.now["conflicts"])
        learning.forget(self.state, (self.last_forgetting + conflicts) // 2)
        self.last_forgetting = conflicts
        nogoods = self.state.nogoods
        needed = 2 * (int(self.now["nogoods_end"]) + len(self.state.cells))
        size = max(needed, len(nogoods) + memory.NOGOOD_ROOM)
        self.state = self.state._replace(nogoods=np.resize(nogoods, size))

    def on_board(self, bordered: NDArray[Any]) -> NDArray[Any]:
        """An array with an item for each of the state's cells, as rows without the border."""
        return bordered[1:].reshape(-1, self.board.width + 1)[1:-1, :-1]

    def marked_board(self) -> Board:
        """The board with a mark on every cell that has been proved."""
        cells = self.on_board(self.state.cells)
        symbols = np.array([list(row) for row in self.board.rows])
        touched = (symbols == BLANK) & (cells["kind"] != memory.SPARE)
        symbols[touched & (cells["value"] == memory.STAR)] = STAR
        symbols[touched & (cells["value"] == memory.EMPTY)] = EMPTY
        return Board(["".join(row) for row in symbols.tolist()], self.board.total)


def compile_kernels() -> None:
    """Compile every kernel, or load it from the cache, so that no search has to wait for one."""
    search = KernelSearch(Board([".1."]), Budget())
    search.suggest(np.zeros((1, 3), bool))
    search.settle()
    search.probe(ENDLESS)
    search.solutions()
    search.make_room()
    solve_quickly(search.board)
