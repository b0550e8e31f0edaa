"""A board part-way through its solution, the bounds that it gives, and rules 1 and 2.

A *bound* is the one form that rules 1 to 3 share. It lists some facts, and says that all of them
hold but for `slack` exceptions. A hint that needs 2 of its 5 open cells gives two bounds: "all are
empty, but for 2" and "all are stars, but for 3". With no slack a bound decides its cells; with more
exceptions than slack it is broken.
"""

import heapq
from collections.abc import Collection, Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum, auto

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import BLANK, EMPTY, HOLE, STAR, Board, Cell
from backtrail.tentaizu.deduction.steps import Rule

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
        return set().union(*map(self.hints_at.__getitem__, cells))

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


class BoundKind(IntEnum):
    """The argument behind a bound."""

    FULL = auto()  # A hint has all its stars.
    NEEDS_ALL = auto()  # A hint needs all its open cells.
    PAIR = auto()  # The first hint needs more stars than it can share with the second.
    AT_LEAST = auto()  # The hints need all the stars that are left.
    AT_MOST = auto()  # The hints cannot take all the stars that are left.


RULES = {
    BoundKind.FULL: Rule.ONE_HINT,
    BoundKind.NEEDS_ALL: Rule.ONE_HINT,
    BoundKind.PAIR: Rule.TWO_HINTS,
    BoundKind.AT_LEAST: Rule.TOTAL,
    BoundKind.AT_MOST: Rule.TOTAL,
}


@dataclass(eq=False, slots=True)
class Bound:
    """`expects` maps each fact to the slack that an exception to it uses up, nearly always 1."""

    kind: BoundKind
    hints: tuple[Cell, ...]
    expects: dict[Fact, int]
    slack: int

    @property
    def uses_total(self) -> bool:
        return self.rule is Rule.TOTAL

    @property
    def rule(self) -> Rule:
        return RULES[self.kind]

    def facts(self, position: Position) -> list[Fact]:
        """What it decides, if it has no slack."""
        return list(self.expects)


def hint_bound(position: Position, hint: Cell, star: bool) -> Bound:
    """The bound that expects all of a hint's open cells to be stars, or all to be empty."""
    cells, need = position.around[hint], position.need[hint]
    expects = {(cell, star): 1 for cell in cells}
    if star:
        return Bound(BoundKind.NEEDS_ALL, (hint,), expects, len(cells) - need)
    return Bound(BoundKind.FULL, (hint,), expects, need)


def pair_bound(position: Position, greater: Cell, lesser: Cell) -> Bound:
    """The bound that expects stars in one hint's own cells, and none in the other's.

    The cells that two hints share give both the same, so their own make up the difference.
    """
    first, second = position.around[greater], position.around[lesser]
    expects = {(cell, cell in first): 1 for cell in first ^ second}
    slack = len(first - second) - (position.need[greater] - position.need[lesser])
    return Bound(BoundKind.PAIR, (greater, lesser), expects, slack)


class LocalRules:
    """Finds steps by rules 1 and 2, from the top of the board down.

    A hint is looked at again only after one of its cells is decided.
    """

    def __init__(self, position: Position) -> None:
        self.position = position
        self._singles: list[tuple[bool, Cell]] = []  # A heap for rule 1. People begin with zeros.
        self._pairs: list[Cell] = []  # A heap for rule 2,
        self._unsorted: set[Cell] = set()  # and those to join it, unless rule 1 finishes them.
        self._notice(position.live_hints())

    def apply(self, facts: Iterable[Fact]) -> set[Cell]:
        """Decide some cells, and return the hints that this changes."""
        position, changed = self.position, set()
        for cell, star in facts:
            position.decide(cell, star)
            changed.update(position.hints_at[cell])
        self._notice(changed)
        return changed

    def exhaust(self, budget: Budget, pairs: bool = True) -> list[Bound]:
        """Take every step by rule 1, and with `pairs` by rule 2. Return them."""
        steps = []
        while bound := self.next_bound() if pairs else self.one_hint():
            budget.check()
            self.apply(bound.expects)
            steps.append(bound)
        return steps

    def next_bound(self) -> Bound | None:
        return self.one_hint() or self.two_hints()

    def all_easiest(self) -> list[Bound]:
        """Every step by rule 1, or if there is none by rule 2. The caller must apply them all."""
        if singles := list(iter(self.one_hint, None)):
            return singles
        hints, self._pairs, self._unsorted = self._unsorted.union(self._pairs), [], set()
        return [bound for hint in hints for bound in self._tight_pairs(hint)]

    def one_hint(self) -> Bound | None:
        """Rule 1: a hint that is full, or needs all its open cells."""
        while self._singles:
            _, hint = heapq.heappop(self._singles)
            room, need = len(self.position.around[hint]), self.position.need[hint]
            if room and need in (0, room):
                return hint_bound(self.position, hint, star=need > 0)
        return None

    def two_hints(self) -> Bound | None:
        """Rule 2: once rule 1 is spent, this finds all that any two hints can decide."""
        for hint in filter(self.position.around.get, self._unsorted):
            heapq.heappush(self._pairs, hint)
        self._unsorted = set()
        while self._pairs:
            for bound in self._tight_pairs(self._pairs[0]):
                return bound  # The hint stays, since its other partners are still to be tried.
            heapq.heappop(self._pairs)
        return None

    def _notice(self, hints: Collection[Cell]) -> None:
        around, need, numbers = self.position.around, self.position.need, self.position.board.hints
        self._unsorted.update(hints)
        for hint in hints:
            if around[hint] and need[hint] in (0, len(around[hint])):
                heapq.heappush(self._singles, (numbers[hint] > 0, hint))

    def _tight_pairs(self, hint: Cell) -> Iterator[Bound]:
        position, cells = self.position, self.position.around[hint]
        for other in position.overlapping(hint) if cells else ():
            others, more = position.around[other], position.need[hint] - position.need[other]
            if more == len(cells - others) and cells != others:
                yield pair_bound(position, hint, other)
            elif -more == len(others - cells) and cells != others:
                yield pair_bound(position, other, hint)
