"""A puzzle in the making.

A cell is an index into one flat row of bytes. A wall runs round the board, so every cell has its
eight neighbours at the same `steps`. One wall cell serves the end of a row and the next's start.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import NamedTuple

from backtrail.core.budget import Budget
from backtrail.core.words import plural
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.deduction.position import LocalRules, Position

WALL, EMPTY, STAR, ZERO = b"\n.*0"  # A hint is its digit, so only hints are ZERO or more.

MAX_SCATTERINGS = 20
MANY_HINTS = 300  # Enough to deserve a progress bar of their own.

RESCATTERED_CELLS = 2000  # A small board is first scattered afresh, which keeps its stars random.
CELLS_PER_MOVE = 12  # One move often mends a whole patch.


@dataclass(frozen=True)
class Request:
    """A kind of puzzle. `total` is `stars`, or None if the puzzle keeps their number to itself."""

    height: int
    width: int
    stars: int
    total: int | None
    grade: str | None
    symmetry: str | None = None

    def __str__(self) -> str:
        total = "no total" if self.total is None else plural(self.total, "star")
        symmetry = self.symmetry and f"{self.symmetry} symmetry"
        return ", ".join(filter(None, [f"{self.height}×{self.width}", total, self.grade, symmetry]))

    @property
    def cells(self) -> int:
        return self.height * self.width

    @property
    def may_use_total(self) -> bool:
        return self.total is not None and self.grade not in ("easy", "medium")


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

    def isolated_stars(self) -> list[int]:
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
    for _ in range(MAX_SCATTERINGS):
        order = shuffled(cells, random)
        draft = Draft(height, width, order[:stars], order[stars:])
        if not (all_seen and draft.isolated_stars()):
            return draft
    # The draft is too crowded for luck, so first set aside hints that between them see every cell.
    covering = cells_in(covering_lines(height, random), covering_lines(width, random), width)
    order = shuffled(sorted(set(cells).difference(covering)), random)
    return Draft(height, width, order[:stars], shuffled(order[stars:] + covering, random))


def covering_lines(length: int, random: Random) -> list[int]:
    """As few lines as possible such that every line is one of them, or next to one."""
    first = 1 if length % 3 == 0 else int(2 * random.random())
    return [min(first + start, length - 1) for start in range(0, length, 3)]


def cells_in(rows: Iterable[int], columns: Iterable[int], width: int) -> list[int]:
    return [(row + 1) * (width + 1) + column + 1 for row, column in product(rows, columns)]


def shuffled(cells: Iterable[int], random: Random) -> list[int]:
    """Of a generator's methods, only `random` is promised to be the same in every Python."""
    return sorted(cells, key=lambda _: random.random())


def with_progress(hints: Sequence[int], stage: str, budget: Budget) -> Iterator[int]:
    """The hints, with an eye on the budget."""
    for done, hint in enumerate(hints):
        if len(hints) >= MANY_HINTS and done % 16 == 0:
            budget.report(stage, done, len(hints))
        budget.check()
        yield hint


def scatter_symmetric(request: Request, random: Random, budget: Budget) -> Draft | None:
    """Random stars, and every pair of hints that they leave room for.

    The stars are not symmetric, or half the answer would be given away. A cell opposite a star can
    hold no hint, so there may be patches that the rules cannot decide. A star that costs a hint
    there moves opposite another unpaired star, which frees two cells for hints and takes none.

    Rules 1 and 2 solve it (rule 1 alone, if it is to be easy). None if no such draft turns up.
    """
    opposite = _opposites(request)
    for _ in range(1 + min(MAX_SCATTERINGS, RESCATTERED_CELLS // request.cells)):
        order = shuffled(opposite, random)
        stars = set(order[: request.stars])
        draft = _draft(request, stars, order, opposite)
        if not (stuck := _stuck_cells(draft, request, budget)):
            break
    while stuck:
        unpaired = [star for star in order if star in stars and opposite[star] not in stars]
        if len(unpaired) < 2:
            return None
        near = {cell + step for cell in stuck for step in (0, *draft.steps)}
        # Those that cost a hint near the trouble come last.
        unpaired.sort(key=lambda star: star in near or opposite[star] in near)
        for _ in range(min(1 + len(stuck) // CELLS_PER_MOVE, len(unpaired) // 2)):
            stars.remove(unpaired.pop())
            stars.add(opposite[unpaired.pop()])
        draft = _draft(request, stars, order, opposite)
        stuck = _stuck_cells(draft, request, budget)
    return draft


def _opposites(request: Request) -> dict[int, int]:
    rows, columns = range(request.height), range(request.width)
    images = cells_in(
        rows[::-1] if request.symmetry == "turn" else rows, columns[::-1], len(columns)
    )
    return dict(zip(cells_in(rows, columns, len(columns)), images, strict=True))


def _draft(request: Request, stars: set[int], order: list[int], opposite: dict[int, int]) -> Draft:
    others = [cell for cell in order if cell not in stars]
    draft = Draft(request.height, request.width, sorted(stars), others)
    for cell in others:
        if opposite[cell] in stars:
            draft.drop(cell)
    draft.hints = [cell for cell in others if cell <= opposite[cell] not in stars]
    draft.partners = {hint: opposite[hint] for hint in draft.hints if opposite[hint] != hint}
    return draft


def _stuck_cells(draft: Draft, request: Request, budget: Budget) -> set[int]:
    """The cells that the rules leave open, but for isolated stars if the total will find those."""
    position = Position(draft.board(None))
    LocalRules(position).exhaust(budget, pairs=request.grade != "easy")
    cells = {cells_in([row], [column], request.width)[0] for row, column in position.open}
    return cells.difference(draft.isolated_stars()) if request.may_use_total else cells
