"""Bounds, the one form that rules 1 to 3 share, and the search for rules 1 and 2.

A bound lists some facts, and says that all of them hold but for `slack` exceptions. A hint that
needs 2 of its 5 open cells gives two bounds: "all are empty, but for 2" and "all are stars, but
for 3". With no slack a bound decides its cells; with more exceptions than slack it is broken.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction.position import Fact, Position
from backtrail.tentaizu.deduction.steps import Rule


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
        live = position.live_hints()
        # People begin with the zeros.
        self._zeros = [hint for hint in reversed(live) if position.board.hints[hint] == 0]
        self._singles = _Queue(live)
        self._pairs = _Queue(live)

    def apply(self, facts: Iterable[Fact]) -> set[Cell]:
        """Decide some cells, and return the hints that this changes."""
        position, changed = self.position, set()
        for cell, star in facts:
            position.decide(cell, star)
            changed.update(position.hints_at[cell])
        for hint in changed:
            if position.around[hint]:
                self._singles.add(hint)
                self._pairs.add(hint)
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
        return [bound for hint in self._pairs.drain() for bound in self._tight_pairs(hint)]

    def one_hint(self) -> Bound | None:
        """Rule 1: a hint that is full, or needs all its open cells."""
        while self._zeros or self._singles:
            hint = self._zeros.pop() if self._zeros else self._singles.pop()
            room, need = len(self.position.around[hint]), self.position.need[hint]
            if room and need in (0, room):
                return hint_bound(self.position, hint, star=need > 0)
        return None

    def two_hints(self) -> Bound | None:
        """Rule 2: once rule 1 is spent, this finds all that any two hints can decide."""
        while self._pairs:
            hint = self._pairs.pop()
            for bound in self._tight_pairs(hint):
                self._pairs.add(hint)  # Its other partners are still to be tried.
                return bound
        return None

    def _tight_pairs(self, hint: Cell) -> Iterator[Bound]:
        position, cells = self.position, self.position.around[hint]
        for other in position.overlapping(hint) if cells else ():
            others, more = position.around[other], position.need[hint] - position.need[other]
            if more == len(cells - others) and cells != others:
                yield pair_bound(position, hint, other)
            elif -more == len(others - cells) and cells != others:
                yield pair_bound(position, other, hint)


class _Queue:
    """Hints that wait to be looked at: each once, the topmost first."""

    def __init__(self, hints: Iterable[Cell]) -> None:
        self._members = set(hints)
        self._heap = sorted(self._members)

    def __bool__(self) -> bool:
        return bool(self._heap)

    def add(self, hint: Cell) -> None:
        if hint not in self._members:
            self._members.add(hint)
            heapq.heappush(self._heap, hint)

    def drain(self) -> list[Cell]:
        hints, self._heap, self._members = self._heap, [], set()
        return hints

    def pop(self) -> Cell:
        hint = heapq.heappop(self._heap)
        self._members.remove(hint)
        return hint
