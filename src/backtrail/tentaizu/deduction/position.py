"""A board part-way through its solution."""

from collections.abc import Collection, Iterable, Iterator, Set
from contextlib import contextmanager

from backtrail.tentaizu.board import BLANK, EMPTY, HOLE, STAR, Board, Cell

Fact = tuple[Cell, bool]  # A cell, and whether it holds a star.


class Position:
    """The open cells of a board, and what each hint and the total still need.

    A hint is named by its cell. The board's marks count as decided. `spare` cells, open or
    not, are the blanks that no hint touches.
    """

    def __init__(self, board: Board) -> None:
        self.board = board
        self.stars = set(board.cells(STAR))
        self.open = set(board.cells(BLANK))
        self.need: dict[Cell, int] = {}
        self.around: dict[Cell, set[Cell]] = {}
        self.hints_at: dict[Cell, list[Cell]] = {cell: [] for cell in self.open}
        for hint, number in board.hints.items():
            neighbours = board.neighbours(hint)
            self.need[hint] = number - len(self.stars.intersection(neighbours))
            self.around[hint] = self.open.intersection(neighbours)
            for cell in self.around[hint]:
                self.hints_at[cell].append(hint)
        self.spare = {cell for cell, hints in self.hints_at.items() if not hints}

    @property
    def left(self) -> int | None:
        """How many stars are still to be found, if the board has a total."""
        return None if self.board.total is None else self.board.total - len(self.stars)

    def decide(self, cell: Cell, star: bool) -> None:
        self.open.remove(cell)
        if star:
            self.stars.add(cell)
        for hint in self.hints_at[cell]:
            self.around[hint].remove(cell)
            self.need[hint] -= star

    def reopen(self, cell: Cell) -> None:
        for hint in self.hints_at[cell]:
            self.around[hint].add(cell)
            self.need[hint] += cell in self.stars
        self.stars.discard(cell)
        self.open.add(cell)

    @contextmanager
    def supposing(self, facts: Collection[Fact]) -> Iterator[None]:
        """Decide some cells for the length of the block."""
        for cell, star in facts:
            self.decide(cell, star)
        try:
            yield
        finally:
            for cell, _ in facts:
                self.reopen(cell)

    def live_hints(self) -> list[Cell]:
        """The hints that still touch an open cell, row by row."""
        return [hint for hint, cells in self.around.items() if cells]

    def is_broken(self, hint: Cell) -> bool:
        """Whether a hint has too many stars, or too few cells left for them."""
        return not 0 <= self.need[hint] <= len(self.around[hint])

    def is_finished(self) -> bool:
        """Whether the stars are all placed, or only have to be counted into the last open cells."""
        if self.left not in (0, len(self.open)):
            return not self.open and self.left is None
        return self.open <= self.spare

    def cells_around(self, hints: Iterable[Cell]) -> set[Cell]:
        return set().union(*[self.around[hint] for hint in hints])

    def hints_touching(self, cells: Iterable[Cell]) -> set[Cell]:
        return {hint for cell in cells for hint in self.hints_at[cell]}

    def overlapping(self, hint: Cell) -> list[Cell]:
        """The other hints that share an open cell with this one, row by row."""
        return sorted(self.hints_touching(self.around[hint]) - {hint})

    def twins(self, cell: Cell, hints: Collection[Cell]) -> set[Cell]:
        """The open cells that these hints cannot tell from this one, itself among them."""
        touching = [self.around[hint] for hint in hints if cell in self.around[hint]]
        others = [self.around[hint] for hint in hints if cell not in self.around[hint]]
        return (set.intersection(*touching) if touching else self.open).difference(*others)

    def with_twins(self, fact: Fact, hints: Collection[Cell]) -> list[Fact]:
        """What hints prove of one cell, they prove of every cell that they cannot tell from it."""
        cell, star = fact
        return [fact, *((twin, star) for twin in sorted(self.twins(cell, hints) - {cell}))]

    def nearby(
        self, hints: Iterable[Cell], reach: int | None = None, among: Set[Cell] | None = None
    ) -> list[Cell]:
        """These hints, then those that overlap them, and so on outwards for `reach` rings."""
        found = dict.fromkeys(sorted(hints))
        ring, crossed = list(found), set[Cell]()
        for _ in range(len(self.around) if reach is None else reach - 1):
            cells = self.cells_around(ring) - crossed
            crossed |= cells
            touching = self.hints_touching(cells).difference(found)
            ring = sorted(touching if among is None else touching & among)
            if not ring:
                break
            found.update(dict.fromkeys(ring))
        return list(found)

    def regions(self, hints: Iterable[Cell] | None = None) -> Iterator[list[Cell]]:
        """These hints, or else the live ones, in groups that share no open cell with each other."""
        hints = self.live_hints() if hints is None else list(hints)
        unseen = set(hints)
        for first in hints:
            if first in unseen:
                region = self.nearby([first], among=unseen)
                unseen.difference_update(region)
                yield region

    def as_board(self, hints: Iterable[Cell], facts: Iterable[Fact] = ()) -> Board:
        """What is left of the puzzle, with only these hints, and with `facts` as marks."""
        rows = [[HOLE] * self.board.width for _ in range(self.board.height)]
        for row, column in self.open:
            rows[row][column] = BLANK
        for row, column in hints:
            rows[row][column] = str(self.need[row, column])
        for (row, column), star in facts:
            rows[row][column] = STAR if star else EMPTY
        return Board(["".join(row) for row in rows], self.left)


def marks_of(board: Board) -> list[Fact]:
    """What a player's marks claim, row by row."""
    return [(cell, board[cell] == STAR) for cell in board.cells(STAR + EMPTY)]


def stars_and_empty(facts: Iterable[Fact]) -> tuple[tuple[Cell, ...], tuple[Cell, ...]]:
    """The stars and the empty cells among some facts, each row by row."""
    ordered = sorted(facts)
    return tuple([c for c, star in ordered if star]), tuple([c for c, star in ordered if not star])
