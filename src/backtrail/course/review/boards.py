"""Boards to try a Tentaizu solver on, and the rules to judge it by.

Every board has the assignment's size and total, since the exercise lets a solver take those for
granted. A board with fewer blanks is a smaller search.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import combinations, islice, product
from random import Random
from typing import NamedTuple

from backtrail.course.assignment import Size

Cell = tuple[int, int]
Grid = tuple[str, ...]
Stars = frozenset[Cell]

EXAMPLE = ("1....3.", ".......", ".1..0..", "...2...", ".3....3", "....1..", "...1..1")
MAX_TRIES = 40  # For a board of one kind. Some sizes have none.


@cache
def cells_of(size: Size) -> list[Cell]:
    return list(product(range(size.rows), range(size.columns)))


@cache
def around(cell: Cell, size: Size) -> Stars:
    return frozenset(other for other in cells_of(size) if _distance(cell, other) == 1)


def hints_of(grid: Grid) -> dict[Cell, int]:
    return {(r, c): int(x) for r, row in enumerate(grid) for c, x in enumerate(row) if x != "."}


def blanks_of(grid: Grid) -> Stars:
    return frozenset((r, c) for r, row in enumerate(grid) for c, x in enumerate(row) if x == ".")


def grid_of(hints: dict[Cell, int], size: Size) -> Grid:
    rows, columns = range(size.rows), range(size.columns)
    return tuple("".join(str(hints.get((r, c), ".")) for c in columns) for r in rows)


def touched(grid: Grid, size: Size) -> Stars:
    """The blanks beside a hint."""
    return blanks_of(grid) & {cell for hint in hints_of(grid) for cell in around(hint, size)}


def without(grid: Grid, cell: Cell) -> Grid:
    row, column = cell
    return (*grid[:row], f"{grid[row][:column]}.{grid[row][column + 1 :]}", *grid[row + 1 :])


def without_digit(grid: Grid, digit: int) -> Grid:
    return tuple(row.replace(str(digit), ".") for row in grid)


def upside_down(grid: Grid) -> Grid:
    """The same puzzle, for which a search meets the cells in the opposite order."""
    return tuple(row[::-1] for row in reversed(grid))


@dataclass(frozen=True)
class Rules:
    """The puzzle's rules. Changed, they are the rules that a solver with some slip plays by."""

    size: Size
    has_total: bool = True
    may_fall_short: bool = False
    neighbours: Callable[[Cell, Size], Stars] = around
    places: Callable[[Grid, Size], Stars] = lambda grid, size: blanks_of(grid)
    hints: Callable[[Grid], dict[Cell, int]] = hints_of

    def allow(self, grid: Grid, stars: Stars) -> bool:
        size, hints = self.size, self.hints(grid)
        is_short = self.may_fall_short and len(stars) < size.stars
        return (
            (len(stars) == size.stars or is_short or not self.has_total)
            and stars <= self.places(grid, size)
            and all(len(self.neighbours(cell, size) & stars) == n for cell, n in hints.items())
        )

    @lru_cache(maxsize=4096)  # noqa: B019 (the rules are few, and small)
    def solutions(self, grid: Grid) -> list[Stars]:
        """No solution, the only one, or two of several. The hints are met in reading order."""
        hints, bits = self.hints(grid), _bits(self.size)
        free = _mask(self.places(grid, self.size), self.size)
        seen = [_mask(self.neighbours(cell, self.size), self.size) & free for cell in hints]
        # A turn decides the cells that its hint is the first to see. That bears on some hints,
        # each of which has so many cells still to be decided.
        turns: list[tuple[list[int], int, list[tuple[int, int]]]] = []
        for own, cells in enumerate(seen):
            if decided := cells & free:
                free ^= decided
                borne_on = [(i, (c & free).bit_count()) for i, c in enumerate(seen) if c & decided]
                turns.append(([bit for bit in bits.values() if bit & decided], own, borne_on))

        @cache
        def finish(turn: int, needs: tuple[int, ...], placed: int) -> list[int]:
            if self.has_total and placed > self.size.stars:
                return []
            if turn == len(turns):
                untouched = [bit for bit in bits.values() if bit & free]
                return [] if any(needs) else self._fillings(untouched, placed)
            cells, own, borne_on = turns[turn]
            found: list[int] = []
            for chosen in map(sum, combinations(cells, needs[own])):
                left = list(needs)
                for hint, room in borne_on:
                    left[hint] -= (seen[hint] & chosen).bit_count()
                    if not 0 <= left[hint] <= room:
                        break
                else:
                    found += map(chosen.__or__, finish(turn + 1, tuple(left), placed + needs[own]))
                    if len(found) >= 2:
                        break
            return found[:2]

        masks = finish(0, tuple(hints.values()), 0)
        return [frozenset(cell for cell, bit in bits.items() if bit & mask) for mask in masks]

    def _fillings(self, untouched: list[int], placed: int) -> list[int]:
        """Up to two ways to put the stars that are left where no hint sees them."""
        is_exact = self.has_total and not self.may_fall_short
        counts = (self.size.stars - placed,) if is_exact else (0, 1)
        fillings = (sum(stars) for count in counts for stars in combinations(untouched, count))
        return list(islice(fillings, 2))


class TrialBoards(NamedTuple):
    """Boards by what they ask of a solver. Each list begins with the fewest blanks."""

    by_hints: list[Grid]
    by_total: list[Grid]
    untouched: list[Grid]
    unsolvable: list[Grid]
    several: list[Grid]


@lru_cache(maxsize=8)
def trial_boards(size: Size, seed: int) -> TrialBoards:
    """Boards for every check. Most have few blanks, so that even a slow solver meets each case."""
    maker = _BoardMaker(size, Random(seed))
    by_hints, by_total, untouched = maker.by_hints(), maker.by_total(), maker.untouched()
    kinds = by_hints, by_total, untouched, maker.unsolvable(by_hints), maker.several()
    return TrialBoards(*(sorted(kind, key=lambda grid: len(blanks_of(grid))) for kind in kinds))


class _BoardMaker:
    """A number of `extra` blanks means so many besides those of the stars."""

    def __init__(self, size: Size, random: Random) -> None:
        self.size, self.random, self.cells = size, random, cells_of(size)
        self.rules = Rules(size)
        self.hints_alone = replace(self.rules, has_total=False)
        self.corners = list(product((0, size.rows - 1), (0, size.columns - 1)))
        self.digits = range(min(8, size.stars) + 1)

    def by_hints(self) -> list[Grid]:
        """Between them, these put a star in every cell, and have every digit decide something."""
        shuffled, count = self.random.sample(self.cells, len(self.cells)), self.size.stars
        layouts = [shuffled[start : start + count] for start in range(0, len(shuffled), count)]
        deciding = _found(self._decided_by, product(self.digits))
        return [
            *_found(self._settled, product([[], *layouts], (0, 3))),
            *deciding,
            *map(upside_down, deciding),
            *_found(self._settled, product([[]], (6, 10, 14, 18, 22))),
        ]

    def by_total(self) -> list[Grid]:
        """The hints of some allow a star too few, and those of others one too many."""
        tempting = _found(self._needing_total, product((-1, 1) * 3))
        return [
            *tempting,
            *map(upside_down, tempting),
            *_found(self._untouched, product(self.corners, [4], [False])),
        ]

    def untouched(self) -> list[Grid]:
        lonely = [*self.corners, *self.random.choices(self.cells, k=6)]
        return _found(self._untouched, zip(lonely, (3, 3, 3, 3, 6, 6, 10, 10, 14, 18), strict=True))

    def unsolvable(self, solvable: list[Grid]) -> list[Grid]:
        """A solver that overlooks any one digit finds a solution to one of these."""
        easier = [grid for grid in solvable if len(blanks_of(grid)) <= self.size.stars + 22]
        total = self.size.stars
        counts = [(0, 0), *product((total - 1, total + 1), (0, 0, 10, 10, 10)), (total + 2, 0)]
        return [
            *_found(self._spoiled, product(easier[::2], [None])),
            *_found(self._spoiled, product(solvable[:1], range(9))),
            *_found(self._miscounted, counts),
        ]

    def several(self) -> list[Grid]:
        return [*_found(self._ambiguous, [()] * 6), grid_of({}, self.size)]

    def _stars(self, fixed: Collection[Cell] = (), barred: Collection[Cell] = ()) -> Stars:
        others = [cell for cell in self.cells if cell not in (*fixed, *barred)]
        return frozenset([*fixed, *self.random.sample(others, self.size.stars - len(fixed))])

    def _full(self, stars: Stars, hidden: Collection[Cell] = ()) -> Grid:
        """The board with a hint in every cell that is neither a star nor `hidden`."""
        shown = (cell for cell in self.cells if cell not in stars and cell not in hidden)
        return grid_of({cell: len(around(cell, self.size) & stars) for cell in shown}, self.size)

    def _thinned(self, grid: Grid, extra: int, rules: Rules) -> Grid | None:
        """Drop hints until there are so many blanks, or one more would allow a second solution."""
        if len(rules.solutions(grid)) != 1:
            return None
        missing = self.size.stars + extra - len(blanks_of(grid))
        for cell in self.random.sample(hints := list(hints_of(grid)), len(hints)):
            if missing > 0 and len(rules.solutions(without(grid, cell))) == 1:
                grid, missing = without(grid, cell), missing - 1
        return grid

    def _settled(self, fixed: Collection[Cell], extra: int) -> Grid | None:
        """A board whose hints alone tell where the stars are."""
        return self._thinned(self._full(self._stars(fixed)), extra, self.hints_alone)

    def _decided_by(self, digit: int) -> Grid | None:
        """Such a board, which without the hints of this digit would have another solution."""
        rows, columns, _ = self.size
        middle = self.random.choice(list(product((1, rows - 2), (1, columns - 2))))
        ring = sorted(around(middle, self.size))
        if self.size.stars - digit > len(self.cells) - 9:
            return None
        grid = self._full(self._stars(self.random.sample(ring, digit), barred=[middle, *ring]))
        others = [cell for cell, count in hints_of(grid).items() if count != digit]
        for cell in [middle, *sorted(others, key=lambda cell: _distance(cell, middle))[:10]]:
            thinner = without(grid, cell) if cell in others else grid
            if len(self.hints_alone.solutions(thinner)) == 1:
                grid = thinner
                if len(self.rules.solutions(without_digit(grid, digit))) > 1:
                    return grid
        return None

    def _untouched(self, cell: Cell, extra: int, is_star: bool = True) -> Grid | None:
        """A board with one solution, on which no hint touches this cell."""
        stars = self._stars([cell]) if is_star else self._stars(barred=[cell])
        return self._thinned(self._full(stars, {cell, *around(cell, self.size)}), extra, self.rules)

    def _needing_total(self, surplus: int) -> Grid | None:
        """A board whose hints cannot tell one star from two others, which come after it."""
        cell = self.random.choice(self.cells)
        near = [other for other in self.cells if other > cell and _distance(cell, other) <= 2]
        if len(near) < 2:
            return None
        one, two = {cell}, set(self.random.sample(near, 2))
        stars = self._stars(one, barred=two) if surplus > 0 else self._stars(two, barred=one)
        hints, others = (hints_of(self._full(each)) for each in (stars, stars ^ one ^ two))
        grid = grid_of(dict(hints.items() & others.items()), self.size)
        is_seen = stars | one | two <= touched(grid, self.size)
        return grid if is_seen and len(self.rules.solutions(grid)) == 1 else None

    def _spoiled(self, grid: Grid, digit: int | None) -> Grid | None:
        """The board with no solution, since one hint is changed: to this digit, or else by one."""
        cell, count = self.random.choice(list(hints_of(grid).items()))
        wrong = count + self.random.choice((-1, 1)) if digit is None else digit
        if not 0 <= wrong <= len(around(cell, self.size)):
            return None
        spoiled = grid_of(hints_of(grid) | {cell: wrong}, self.size)
        return None if self.rules.solutions(spoiled) else spoiled

    def _miscounted(self, count: int, extra: int) -> Grid | None:
        """A board whose hints can be met, but only with `count` stars."""
        full = self._full(frozenset(self.random.sample(self.cells, count)))
        grid = self._thinned(full, extra, self.hints_alone) if extra else full
        return None if not grid or self.rules.solutions(grid) else grid

    def _ambiguous(self) -> Grid | None:
        """A board from which the hints round a cell at the edge, and then more, are dropped."""
        grid = self._full(self._stars())
        edge = self.random.choice([0, self.size.rows - 1]), self.random.randrange(self.size.columns)
        for cell in sorted(hints_of(grid), key=lambda cell: _distance(cell, edge)):
            if len(self.rules.solutions(grid := without(grid, cell))) > 1:
                return grid
        return None


def _found(make: Callable[..., Grid | None], cases: Iterable[tuple[object, ...]]) -> list[Grid]:
    """A board for each list of arguments, from the first try that gives one."""
    tries = ((make(*case) for _ in range(MAX_TRIES)) for case in cases)
    return [grid for each in tries for grid in islice(filter(None, each), 1)]


@cache
def _bits(size: Size) -> dict[Cell, int]:
    return {cell: 1 << number for number, cell in enumerate(cells_of(size))}


@lru_cache(maxsize=1024)
def _mask(cells: Stars, size: Size) -> int:
    """A set of cells as the bits of one number, which a search handles much faster."""
    return sum(map(_bits(size).__getitem__, cells))


def _distance(one: Cell, other: Cell) -> int:
    return max(abs(one[0] - other[0]), abs(one[1] - other[1]))
