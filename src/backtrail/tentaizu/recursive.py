"""The course solver: propagate, guess, recurse, and backtrack.

open cell   a blank that is not yet known to be a star or empty
need        the stars that a hint still lacks
region      hints that are linked by shared open cells; only the total ties two regions together
spare cell  a blank that no hint touches, and so takes whatever stars are left over
counts      a set of numbers of stars, held as the bits of an int: 0b0110 means one or two

Plain backtracking meets the same dead end again and again, above all when the total is hard to
reach. So the search remembers, for each region that it has tried, how many stars that region
could hold, and turns back as soon as those counts cannot add up to the total.
"""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from backtrail.budget import Budget
from backtrail.errors import InputError, LimitReached
from backtrail.tentaizu.board import BLANK, STAR, Board, Cell, Rows, Total, as_board

MAX_CELLS = 625  # A guess takes a stack frame, and Python allows a thousand.
MAX_REGIONS = 50_000  # Bounds the search's memory, and with it its time.


def solve(puzzle: Rows | Board, *, total: Total = ...) -> list[Cell]:
    """The stars of one solution as `(row, column)` tuples, or `[]` if there is none.

    `total` is the number of stars, or None for any. Left out, it is 10 on a 7×7 board and any
    on others. A board may have up to 625 cells (25×25); `analyze` takes larger ones.

    >>> solve([[".", "1", ".", "1", "."]], total=1)
    [(0, 2)]
    """
    return next(solutions(as_board(puzzle, total)), [])


def solutions(board: Board, budget: Budget | None = None) -> Iterator[list[Cell]]:
    """Every solution, one at a time, each as a sorted list of stars."""
    return (list(step.stars) for step in trail(board, budget) if isinstance(step, Solution))


# The steps of a trail. `depth` is the number of guesses in force: a Guess at depth d takes back
# every earlier step at depth d or deeper.


@dataclass(frozen=True)
class Guess:
    """Suppose that `cell` is a star or, once that has been tried, that it is empty."""

    depth: int
    cell: Cell
    is_star: bool


@dataclass(frozen=True)
class Deduction:
    """`hint` needs all its open cells, so they are `stars`, or none, so they are `empty`."""

    depth: int
    hint: Cell
    stars: tuple[Cell, ...]
    empty: tuple[Cell, ...]


@dataclass(frozen=True)
class Backtrack:
    """A dead end, and its `reason`.

    "too many", "too few"   `hint` has too many stars, or too few open cells for its need
    "total"                 the open cells cannot hold the number of stars that is left
    "seen"                  the region around `hint` has been tried before, and has no solution
    """

    depth: int
    reason: str
    hint: Cell | None = None


@dataclass(frozen=True)
class Solution:
    """Every hint is met. Of the `stars`, those in `spare` only make up the total."""

    depth: int
    stars: tuple[Cell, ...]
    spare: tuple[Cell, ...]


Step = Guess | Deduction | Backtrack | Solution


class Hint(NamedTuple):
    cell: Cell
    need: int
    open: frozenset[Cell]


Region = tuple[Hint, ...]
Counts = int


def trail(board: Board, budget: Budget | None = None) -> Iterator[Step]:
    """The search's own steps. It goes on past a solution, for as long as steps are asked for."""
    if board.height * board.width > MAX_CELLS:
        raise InputError(
            f"The recursive solver takes boards of up to {MAX_CELLS} cells, and this one is "
            f"{board.height}×{board.width}. Use `tentaizu.analyze`, which takes any board."
        )
    blanks, stars = frozenset(board.cells(BLANK)), frozenset(board.cells(STAR))
    hints = []
    for cell, number in board.hints.items():
        around = board.neighbours(cell)
        need = number - len(stars.intersection(around))
        hints.append(Hint(cell, need, blanks.intersection(around)))
    spare = sorted(blanks.difference(*(hint.open for hint in hints)))
    return Search(board.total, spare, budget or Budget()).explore(hints, [], stars, depth=0)


class Search:
    """One search, and what it has learnt about each region."""

    def __init__(self, total: int | None, spare: list[Cell], budget: Budget) -> None:
        self.total = total
        self.spare = spare
        self.budget = budget
        self.counts: dict[Region, Counts] = {}

    def explore(
        self, hints: list[Hint], others: list[Region], stars: frozenset[Cell], depth: int
    ) -> Generator[Step, None, Counts]:
        """Yield every step from here on. Return the counts that `hints` may still hold.

        `hints` are those that the last guess can affect, and `others` the rest of the board.
        """
        self.budget.check()
        found: list[Cell] = []
        while hint := next(filter(leaves_no_choice, hints), None):
            if broken := next(filter(is_broken, hints), None):
                yield Backtrack(depth, "too many" if broken.need < 0 else "too few", broken.cell)
                return 0
            cells = tuple(sorted(hint.open))
            new_stars, new_empty = (cells, ()) if hint.need else ((), cells)
            if cells:
                yield Deduction(depth, hint.cell, new_stars, new_empty)
            found += new_stars
            hints = decide(hints, hint.open, are_stars=hint.need > 0)
        stars = stars.union(found)

        parts = split(hints)
        regions = sorted(parts + others, key=len)
        if dead := next((region for region in regions if not self.counts_in([region])), None):
            yield Backtrack(depth, "seen", dead[0].cell)
        elif not self.can_reach_total(regions, stars):
            yield Backtrack(depth, "total")
        elif not regions:
            yield from self.fill_spare_cells(stars, depth)
        else:
            region, *rest = regions
            cell = best_guess(region)
            learnt = 0
            for is_star in (True, False):
                yield Guess(depth + 1, cell, is_star)
                after = decide(region, frozenset([cell]), is_star)
                placed = stars | {cell} if is_star else stars
                learnt |= (yield from self.explore(after, rest, placed, depth + 1)) << is_star
            self.counts[region] &= learnt
        return self.counts_in(parts) << len(found)

    def counts_in(self, regions: Iterable[Region]) -> Counts:
        """The numbers of stars that these regions may hold between them, for all we know."""
        counts = between(0, 0)
        for region in regions:
            if region not in self.counts:
                if len(self.counts) == MAX_REGIONS:
                    raise LimitReached(
                        "This board is too tangled for the recursive solver. "
                        "Use `tentaizu.analyze`."
                    )
                self.counts[region] = estimate(region)
            counts = add(counts, self.counts[region])
        return counts

    def can_reach_total(self, regions: list[Region], stars: frozenset[Cell]) -> bool:
        if self.total is None:
            return True
        left = self.total - len(stars)
        counts = add(between(0, len(self.spare)), self.counts_in(regions))
        return left >= 0 and counts >> left & 1 == 1

    def fill_spare_cells(self, stars: frozenset[Cell], depth: int) -> Iterator[Solution]:
        sizes = range(len(self.spare) + 1) if self.total is None else [self.total - len(stars)]
        for size in sizes:
            for extra in combinations(self.spare, size):
                self.budget.check()
                yield Solution(depth, tuple(sorted(stars.union(extra))), extra)


def leaves_no_choice(hint: Hint) -> bool:
    return not 0 < hint.need < len(hint.open)


def is_broken(hint: Hint) -> bool:
    return not 0 <= hint.need <= len(hint.open)


def decide(hints: Iterable[Hint], cells: frozenset[Cell], are_stars: bool) -> list[Hint]:
    """The hints that are still unfinished once `cells` are all stars, or all empty."""
    after = []
    for hint in hints:
        if shared := hint.open & cells:
            need = hint.need - len(shared) if are_stars else hint.need
            hint = Hint(hint.cell, need, hint.open - shared)
        if hint.need or hint.open:
            after.append(hint)
    return after


def split(hints: list[Hint]) -> list[Region]:
    """The regions that these hints form."""
    groups: list[tuple[set[Cell], list[Hint]]] = []
    for hint in hints:
        cells, members = set(hint.open), [hint]
        for group in [group for group in groups if not hint.open.isdisjoint(group[0])]:
            groups.remove(group)
            cells |= group[0]
            members += group[1]
        groups.append((cells, members))
    return [tuple(sorted(members)) for _, members in groups]


def best_guess(region: Region) -> Cell:
    """The cell that settles most: one shared by many hints, each with few open cells."""
    weights: defaultdict[Cell, float] = defaultdict(float)
    for hint in region:
        for cell in hint.open:
            weights[cell] += 1 / len(hint.open)
    return max(sorted(weights), key=lambda cell: weights[cell])


def estimate(region: Region) -> Counts:
    """Counts that are sure to include the region's true ones."""
    size = len(frozenset().union(*(hint.open for hint in region)))
    stars = at_least([(hint.need, hint.open) for hint in region])
    empty = at_least([(len(hint.open) - hint.need, hint.open) for hint in region])
    return between(stars, max(stars, size - empty))


def at_least(demands: list[tuple[int, frozenset[Cell]]]) -> int:
    """How many cells, at least, it takes to supply so many from each of these sets."""
    sure = 0
    counted: set[Cell] = set()
    for number, cells in sorted(demands, key=lambda demand: -demand[0]):
        if (more := number - len(cells & counted)) > 0:
            sure += more
            counted |= cells
    return sure


def between(fewest: int, most: int) -> Counts:
    return (2 << most) - (1 << fewest)


def add(first: Counts, second: Counts) -> Counts:
    """Every sum of a number from each."""
    sums = 0
    for number in range(second.bit_length()):
        if second >> number & 1:
            sums |= first << number
    return sums
