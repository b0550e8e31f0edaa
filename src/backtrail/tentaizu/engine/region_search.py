"""The readable solver: propagate, guess, recurse, and backtrack.

open cell   a blank that is not yet known to be a star or empty
need        the stars that a hint still lacks
region      hints that are linked by shared open cells; only the total ties two regions together
spare cell  a blank that no hint touches, and so takes whatever stars are left over
depth       the number of guesses in force; a guess takes back every event at its depth or deeper

Start at `RegionSearch.explore`, which is the recursion. Plain backtracking meets the same dead end
again and again, above all when the total is hard to reach. So the search remembers, for each region
that it has tried, how many stars that region could hold, and turns back as soon as those counts
cannot add up to the total.
"""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.tentaizu.board import BLANK, STAR, Board, Cell
from backtrail.tentaizu.engine.counts import NO_COUNTS, Counts, add, between, includes, plus

MAX_CELLS = 625  # A guess takes a stack frame, and Python allows a thousand.
MAX_DEAD_ENDS = 50_000  # Bounds the search's time and memory.


@dataclass(frozen=True)
class Guess:
    """Suppose that `cell` is a star, or empty. A retry follows once the other has been tried."""

    depth: int
    cell: Cell
    is_star: bool
    is_retry: bool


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


Event = Guess | Deduction | Backtrack | Solution


class Hint(NamedTuple):
    """A hint that is not yet finished with."""

    cell: Cell
    need: int
    open: frozenset[Cell]


Region = tuple[Hint, ...]


def solutions(board: Board, budget: Budget | None = None) -> Iterator[list[Cell]]:
    """Every solution, one at a time, each as a sorted list of stars."""
    dead_ends = 0
    for event in trail(board, budget):
        if isinstance(event, Solution):
            yield list(event.stars)
        elif isinstance(event, Backtrack):
            dead_ends += 1
            if dead_ends > MAX_DEAD_ENDS:
                raise LimitReached(
                    "This board is too tangled for the recursive solver. Use `tentaizu.analyze`."
                )


def trail(board: Board, budget: Budget | None = None) -> Iterator[Event]:
    """The search's own events. It goes on past a solution, for as long as events are asked for."""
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
    return RegionSearch(board.total, spare, as_budget(budget)).explore(hints, [], stars, depth=0)


class RegionSearch:
    """One search, and what it has learnt about each region."""

    def __init__(self, total: int | None, spare: list[Cell], budget: Budget) -> None:
        self.total = total
        self.spare = spare
        self.budget = budget
        self.counts: dict[Region, Counts] = {}

    def explore(
        self, hints: list[Hint], others: list[Region], stars: frozenset[Cell], depth: int
    ) -> Generator[Event, None, Counts]:
        """Yield every event from here on. Return the counts that `hints` may still hold.

        `hints` are those that the last guess can affect, and `others` the rest of the board.
        """
        self.budget.check()
        outcome = yield from propagate(hints, depth)
        if outcome is None:
            return NO_COUNTS
        hints, forced_stars = outcome
        stars = stars.union(forced_stars)
        parts = connected_regions(hints)
        regions = sorted(parts + others, key=len)

        if dead_end := self.dead_end(regions, stars, depth):
            yield dead_end
        elif not regions:
            yield from self.fill_spare_cells(stars, depth)
        else:
            region, *rest = regions
            cell = best_guess(region)
            first = self.tries_star_first(regions, stars)
            learnt = NO_COUNTS
            for is_star in (first, not first):
                yield Guess(depth + 1, cell, is_star, is_retry=is_star != first)
                guessed_stars = [cell] if is_star else []
                after = decide(region, frozenset([cell]), is_star)
                counts = yield from self.explore(after, rest, stars.union(guessed_stars), depth + 1)
                learnt |= plus(counts, len(guessed_stars))
            self.counts[region] = self.counts_in([region]) & learnt
        return plus(self.counts_in(parts), len(forced_stars))

    def dead_end(
        self, regions: list[Region], stars: frozenset[Cell], depth: int
    ) -> Backtrack | None:
        """The reason to turn back, if what has been learnt gives one."""
        for region in regions:
            if self.counts.get(region) == NO_COUNTS:
                return Backtrack(depth, "seen", region[0].cell)
        if self.total is not None and not includes(self.totals(regions, stars), self.total):
            return Backtrack(depth, "total")
        return None

    def tries_star_first(self, regions: list[Region], stars: frozenset[Cell]) -> bool:
        """A star in a shared cell serves several hints at once, so it suits a low total."""
        if self.total is None:
            return True
        totals = self.totals(regions, stars)
        lower = totals & between(0, self.total - 1)
        return 2 * lower.bit_count() < totals.bit_count()

    def totals(self, regions: list[Region], stars: frozenset[Cell]) -> Counts:
        """The numbers of stars that the whole board may end with, for all we know."""
        return add(between(len(stars), len(stars) + len(self.spare)), self.counts_in(regions))

    def counts_in(self, regions: Iterable[Region]) -> Counts:
        """The numbers of stars that these regions may hold between them, for all we know."""
        counts = between(0, 0)
        for region in regions:
            if region not in self.counts:
                self.counts[region] = estimate(region)
            counts = add(counts, self.counts[region])
        return counts

    def fill_spare_cells(self, stars: frozenset[Cell], depth: int) -> Iterator[Solution]:
        """Every way to make up the total, once the hints are met."""
        sizes = range(len(self.spare) + 1) if self.total is None else [self.total - len(stars)]
        for size in sizes:
            for extra in combinations(self.spare, size):
                self.budget.check()
                yield Solution(depth, tuple(sorted(stars.union(extra))), extra)


def propagate(
    hints: list[Hint], depth: int
) -> Generator[Event, None, tuple[list[Hint], list[Cell]] | None]:
    """Apply every hint that leaves no choice.

    Return the hints that remain and the stars that were forced, or None if a hint breaks.
    """
    stars: list[Cell] = []
    while hint := next(filter(leaves_no_choice, hints), None):
        if broken := next(filter(is_broken, hints), None):
            yield Backtrack(depth, "too many" if broken.need < 0 else "too few", broken.cell)
            return None
        cells = tuple(sorted(hint.open))
        if hint.need > 0:
            stars += cells
            yield Deduction(depth, hint.cell, stars=cells, empty=())
        elif cells:
            yield Deduction(depth, hint.cell, stars=(), empty=cells)
        hints = decide(hints, hint.open, are_stars=hint.need > 0)
    return hints, stars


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


def connected_regions(hints: list[Hint]) -> list[Region]:
    """The regions that these hints form."""
    regions: dict[frozenset[Cell], list[Hint]] = {}  # Each is kept under its open cells.
    for hint in hints:
        touched = [cells for cells in regions if not cells.isdisjoint(hint.open)]
        members = [hint]
        for cells in touched:
            members += regions.pop(cells)
        regions[hint.open.union(*touched)] = members
    return [tuple(sorted(members)) for members in regions.values()]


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
    """How many cells, at least, it takes to supply so many from each of these sets.

    The cells of earlier sets may serve a later one too. Whatever more it needs is new.
    """
    sure = 0
    counted: set[Cell] = set()
    for number, cells in sorted(demands, key=lambda demand: -demand[0]):
        if (more := number - len(cells & counted)) > 0:
            sure += more
            counted |= cells
    return sure
