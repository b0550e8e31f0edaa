"""The Python face of the kernels: it feeds them fuel and memory, and reads their answers."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backtrail.budget import Budget
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.engine import learning, probing, state
from backtrail.tentaizu.engine.regions import cells_where

FUEL = 3_000_000  # Some hundredths of a second.
ENDLESS = 1 << 62


class Search:
    """One search of one board. It looks at the total, but obeys it only after `obey_total`."""

    def __init__(self, board: Board, budget: Budget) -> None:
        self.board = board
        self.budget = budget
        self.state = state.new_state(board.height, board.width)
        self.now = self.state.counters[0]
        self.last_forgetting = 0
        text = np.frombuffer("\n".join(board.rows).encode(), np.uint8)
        total = probing.ANY_TOTAL if board.total is None else board.total
        self.loaded = probing.load(self.state, text, total)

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
        if not self.loaded:
            return False
        self.now["cursor"] = 0
        outcome = self.run(probing.settle, patience)
        return None if outcome == state.UNDECIDED else outcome == state.SOLVED

    def probe(self, patience: int) -> Iterator[None]:
        """Flip each cell in turn. Yield whenever a new solution makes the total."""
        self.now["cursor"] = self.now["loose"] = self.now["undecided"] = 0
        while self.run(probing.probe, patience) == state.SOLVED:
            yield

    def obey_total(self) -> None:
        self.now["obey_total"] = True

    def suggest(self, stars: NDArray[np.bool_]) -> None:
        """Give the next `settle` a picture to start from."""
        bordered = np.zeros(len(self.state.cells), bool)
        self.on_board(bordered)[:] = stars
        probing.suggest(self.state, bordered)

    def run(self, kernel: Callable[..., int], *arguments: int) -> int:
        """Call a kernel until it ends without a pause."""
        self.budget.check()
        self.now["fuel"] = FUEL
        while (outcome := kernel(self.state, *arguments)) == state.PAUSED:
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
        size = max(needed, len(nogoods) + state.NOGOOD_ROOM)
        self.state = self.state._replace(nogoods=np.resize(nogoods, size))

    def on_board(self, bordered: NDArray[Any]) -> NDArray[Any]:
        """An array with an item for each of the state's cells, as rows without the border."""
        return bordered[1:].reshape(-1, self.board.width + 1)[1:-1, :-1]

    def stars(self) -> list[Cell]:
        """The solution's stars, without any on spare cells."""
        return cells_where(self.on_board(self.state.cells["kept_guess"]))

    def spare(self) -> list[Cell]:
        """The blanks that no hint touches."""
        if not self.now["spare"]:
            return []
        return cells_where(self.on_board(self.state.cells["kind"] == state.SPARE))

    def marked_board(self) -> Board:
        """The board with a mark on every cell that has been proved."""
        cells = self.on_board(self.state.cells)
        symbols = np.array([list(row) for row in self.board.rows])
        touched = (symbols == ".") & (cells["kind"] != state.SPARE)
        symbols[touched & (cells["value"] == state.STAR)] = "*"
        symbols[touched & (cells["value"] == state.EMPTY)] = "x"
        return Board(["".join(row) for row in symbols.tolist()], self.board.total)


def compile_kernels() -> None:
    """Compile every kernel, or load it from the cache, so that no search has to wait for one."""
    search = Search(Board([".1."]), Budget())
    search.suggest(np.zeros((1, 3), bool))
    search.settle()
    next(search.probe(ENDLESS))
    search.make_room()
