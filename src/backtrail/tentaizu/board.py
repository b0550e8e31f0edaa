"""A Tentaizu board: its cells and its total.

hint    a digit that counts the stars among its eight neighbours; its own cell holds none
hole    a cell, written `?`, that is neither a star nor a hint
mark    a player's `*` (a star) or `x` (empty)
total   the number of stars on the whole board, or None for any number
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import EllipsisType

from backtrail.errors import InputError

Cell = tuple[int, int]

BLANK, HOLE, STAR, EMPTY = ".", "?", "*", "x"
DIGITS = "012345678"
SYMBOLS = frozenset(DIGITS + BLANK + HOLE + STAR + EMPTY)

MAX_SIDE = 300
CLASSIC_SIZE = (7, 7)
CLASSIC_TOTAL = 10


@dataclass(frozen=True, init=False)
class Board:
    """A rectangle of cells, and how many stars it hides.

    `total` is a number, or None for any. Left out, it is 10 on a 7×7 board and any on others.
    """

    rows: tuple[str, ...]
    total: int | None
    total_assumed: bool = field(compare=False, repr=False)

    def __init__(
        self, rows: Sequence[Sequence[object]], total: int | EllipsisType | None = ...
    ) -> None:
        texts = tuple(row if isinstance(row, str) else "".join(map(str, row)) for row in rows)
        if not texts or len(set(map(len, texts))) != 1 or not SYMBOLS.issuperset("".join(texts)):
            raise InputError("A board is a rectangle of the symbols . 0-8 ? * and x.")
        object.__setattr__(self, "rows", texts)
        object.__setattr__(self, "total_assumed", total is ...)
        if isinstance(total, EllipsisType):
            total = CLASSIC_TOTAL if (self.height, self.width) == CLASSIC_SIZE else None
        object.__setattr__(self, "total", total)

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def __getitem__(self, cell: Cell) -> str:
        return self.rows[cell[0]][cell[1]]

    def cells(self, symbols: str) -> Iterator[Cell]:
        """The cells that hold one of `symbols`, row by row."""
        for row, text in enumerate(self.rows):
            for column, symbol in enumerate(text):
                if symbol in symbols:
                    yield row, column

    @cached_property
    def hints(self) -> dict[Cell, int]:
        """Each hint's cell and number, row by row."""
        return {cell: int(self[cell]) for cell in self.cells(DIGITS)}

    def neighbours(self, cell: Cell) -> list[Cell]:
        """The cells, eight at most, that touch `cell`."""
        row, column = cell
        return [
            (r, c)
            for r in range(max(row - 1, 0), min(row + 2, self.height))
            for c in range(max(column - 1, 0), min(column + 2, self.width))
            if (r, c) != cell
        ]

    def without_marks(self) -> "Board":
        """The puzzle as it was set."""
        rows = [text.replace(STAR, BLANK).replace(EMPTY, BLANK) for text in self.rows]
        return Board(rows, ... if self.total_assumed else self.total)
