"""A puzzle in the making.

A cell is an index into one flat row of bytes. A wall runs round the board, so every cell has its
eight neighbours at the same `steps`. One wall cell serves the end of a row and the next's start.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import Board, Cell

WALL, EMPTY, STAR, ZERO = b"\n.*0"  # A hint is its digit, so only hints are ZERO or more.

FREE_SCATTERINGS = 20
MANY_HINTS = 300  # Enough to deserve a progress bar of their own.


class Swap(NamedTuple):
    cells: frozenset[int]
    gain: int


class Draft:
    """Stars, and at first a hint in every other cell. `hints` is the order in which to try those.

    Where hints go in pairs, `hints` has the first of each, and `partners` gives it the other.

    >>> draft = Draft(1, 3, stars=[5], hints=[6, 7])
    >>> draft.drop(7)
    >>> draft.board(total=1)
    Board(rows=('.1.',), total=1)
    """

    def __init__(self, height: int, width: int, stars: list[int], hints: list[int]) -> None:
        self.stars, self.hints, self.size = stars, hints, height * width
        self.partners: dict[int, int] = {}
        self.stride = down = width + 1
        self.steps = (-down - 1, -down, -down + 1, -1, 1, down - 1, down, down + 1)
        self._digits = digits = bytearray([ZERO]) * ((height + 2) * down + 1)
        self.cells = cells = bytearray([WALL]) * len(digits)
        for star in stars:
            cells[star] = STAR
            for step in self.steps:
                digits[star + step] += 1
        for hint in hints:
            cells[hint] = digits[hint]

    def with_partner(self, hint: int) -> tuple[int, ...]:
        return (hint, self.partners[hint]) if hint in self.partners else (hint,)

    def drop(self, hint: int) -> None:
        for cell in self.with_partner(hint):
            self.cells[cell] = EMPTY

    def restore(self, hint: int) -> None:
        for cell in self.with_partner(hint):
            self.cells[cell] = self._digits[cell]

    def hints_at(self, cell: int) -> list[int]:
        return [cell + step for step in self.steps if self.cells[cell + step] >= ZERO]

    def blanks_at(self, cell: int) -> list[int]:
        return [cell + step for step in self.steps if WALL < self.cells[cell + step] < ZERO]

    def lonely_stars(self) -> list[int]:
        """The stars that no hint touches."""
        cells, steps = self.cells, self.steps
        return [star for star in self.stars if all(cells[star + step] < ZERO for step in steps)]

    def swap(self, cells: Iterable[int]) -> Swap:
        flipped = frozenset(cells)
        return Swap(flipped, sum(-1 if self.cells[cell] == STAR else 1 for cell in flipped))

    def place(self, cell: int) -> Cell:
        """A cell's row and column."""
        return divmod(cell - self.stride - 1, self.stride)

    def board(self, total: int | None) -> Board:
        return Board(self.cells.decode().replace("*", ".").split(), total)


def scatter(height: int, width: int, stars: int, random: Random, *, all_seen: bool) -> Draft:
    """Random stars. With `all_seen`, every star touches a hint, as it must if no total is used."""
    cells = cells_in(range(height), range(width), width)
    for _ in range(FREE_SCATTERINGS):
        order = shuffled(cells, random)
        draft = Draft(height, width, order[:stars], order[stars:])
        if not (all_seen and draft.lonely_stars()):
            return draft
    # The draft is too crowded for luck, so first set aside hints that between them see every cell.
    lookouts = cells_in(lookout_lines(height, random), lookout_lines(width, random), width)
    order = shuffled(sorted(set(cells).difference(lookouts)), random)
    return Draft(height, width, order[:stars], shuffled(order[stars:] + lookouts, random))


def most_stars_seen(height: int, width: int) -> int:
    """The most stars that can all touch a hint: each 3×3 block needs one.

    >>> most_stars_seen(7, 7)
    40
    """
    return height * width - len(range(0, height, 3)) * len(range(0, width, 3))


def lookout_lines(length: int, random: Random) -> list[int]:
    """As few lines as possible such that every line is one of them, or next to one."""
    first = 1 if length % 3 == 0 else int(2 * random.random())
    return [min(first + start, length - 1) for start in range(0, length, 3)]


def cells_in(rows: Iterable[int], columns: Iterable[int], width: int) -> list[int]:
    return [(row + 1) * (width + 1) + column + 1 for row, column in product(rows, columns)]


def shuffled(cells: Iterable[int], random: Random) -> list[int]:
    """Of a generator's methods, only `random` is promised to be the same in every Python."""
    return sorted(cells, key=lambda _: random.random())


def in_turn(hints: Sequence[int], stage: str, budget: Budget) -> Iterator[int]:
    """The hints, with an eye on the budget."""
    for done, hint in enumerate(hints):
        if len(hints) >= MANY_HINTS and done % 16 == 0:
            budget.report(stage, done, len(hints))
        budget.check()
        yield hint
