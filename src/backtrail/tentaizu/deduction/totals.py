"""Rule 3: sets of hints that account for the total.

Add up what some hints need. A star that two of them share is counted twice, and a star that none
of them touches is not counted. So they need *at least* that sum, less one for each sharing; and
the board holds *at most* that sum, plus one for each cell outside them. Where either figure is
just the number of stars left, every shared cell and every outside cell is decided.

Such sets are hard to find by their sums, but easy with a solution in hand. "At least" is exact
when the hints cover every star and share no empty cell; "at most" when they cover every empty
cell and share no star. The solution only guides the search: the bound rests on the sum alone.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Set
from functools import partial
from itertools import chain

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction.position import Bound, BoundKind, Position

Cover = tuple[Cell, ...]
Choice = tuple[Cover, Cover | None]  # A region's least cover, and its least that decides a cell.

KINDS = (BoundKind.AT_LEAST, BoundKind.AT_MOST)

MAX_HINTS = 20  # More hints than this from one region are no longer an easy step,
MAX_BRANCHES = 5000  # and nor are hints that take longer than this to find.
MAX_TOTAL_BOUNDS = 60
MAX_NEIGHBOURS = 8


def coverage(position: Position, hints: Collection[Cell]) -> Counter[Cell]:
    """How many of these hints touch each open cell."""
    return Counter(cell for hint in hints for cell in position.around[hint])


def total_bound(position: Position, hints: Collection[Cell], kind: BoundKind) -> Bound:
    """What the total says about the cells that these hints share, and those that they miss."""
    at_least = kind is BoundKind.AT_LEAST
    covered = coverage(position, hints)
    shared = {(cell, at_least): times - 1 for cell, times in covered.items() if times > 1}
    outside = {(cell, not at_least): 1 for cell in position.open if cell not in covered}
    return Bound(kind, tuple(sorted(hints)), shared | outside, _slack(position, hints, kind))


def _slack(position: Position, hints: Collection[Cell], kind: BoundKind) -> int:
    assert position.left is not None
    needed, covered = sum(position.need[hint] for hint in hints), len(position.cells_around(hints))
    if kind is BoundKind.AT_MOST:
        return needed + len(position.open) - covered - position.left
    return position.left - needed + sum(len(position.around[hint]) for hint in hints) - covered


class TotalRule:
    """Finds steps by rule 3, while cells are decided and none is reopened.

    Each region is covered on its own, so one region with no cover rules a step out. Such an
    obstacle is remembered, and until one of its cells is decided there is no need to look again.
    """

    def __init__(self, position: Position, solution: Set[Cell], budget: Budget) -> None:
        self.position, self.solution, self.budget = position, solution, budget
        self._obstacles: dict[BoundKind, Set[Cell]] = {}
        self._covers: dict[tuple[BoundKind, frozenset[Cell], bool], Choice | None] = {}

    def next_bound(self) -> Bound | None:
        """The step on the fewest hints."""
        position = self.position
        if position.left is None or not position.open:
            return None
        bounds = filter(None, map(self._exact_bound, KINDS))
        return min(bounds, key=lambda bound: _ease(position, bound.hints), default=None)

    def _exact_bound(self, kind: BoundKind) -> Bound | None:
        """One of the regions' covers, at least, must decide a cell, or a spare cell be open."""
        position = self.position
        if kind in self._obstacles and self._obstacles[kind] <= position.open:
            return None
        spare = position.spare & position.open
        if missed := _wanted(spare, self.solution, kind):
            self._obstacles[kind] = {max(missed)}
            return None
        choices = []
        # Steps are taken from the top down, so an obstacle near the bottom lasts longest.
        for region in position.regions(reversed(position.live_hints())):
            if obstacle := self._too_wide(region, kind):
                self._obstacles[kind] = obstacle
                return None
            cells = frozenset(position.cells_around(region))
            key = kind, cells, bool(spare)
            if key not in self._covers:
                self._covers[key] = self._cover(sorted(region), *key)
            if (choice := self._covers[key]) is None:
                self._obstacles[kind] = cells
                return None
            choices.append(choice)

        changes = [(first, deciding) for first, deciding in choices[::-1] if deciding is not None]
        if not changes and not spare:
            return None
        old, new = min(changes, key=lambda pair: len(pair[1]) - len(pair[0]), default=((), ()))
        hints = {hint for first, _ in choices for hint in first}.difference(old).union(new)
        return total_bound(position, hints, kind)

    def _too_wide(self, region: list[Cell], kind: BoundKind) -> set[Cell] | None:
        """A connected part of the region that alone would take too many hints, if one is seen."""
        position, apart, serving = self.position, 0, set[Cell]()
        for done, hint in enumerate(region if len(region) > MAX_HINTS else (), 1):
            for cell in _wanted(position.around[hint], self.solution, kind):
                if serving.isdisjoint(position.hints_at[cell]):  # It takes a hint of its own.
                    serving.update(position.hints_at[cell])
                    apart += 1
            if apart > MAX_HINTS:
                return position.cells_around(region[:done])
        return None

    def _cover(
        self, region: list[Cell], kind: BoundKind, cells: Set[Cell], has_spare: bool
    ) -> Choice | None:
        position, wanted = self.position, _wanted(cells, self.solution, kind)
        covers = _Covers(position, region, wanted, self.budget).fewest_first()
        if (first := next(covers, None)) is None:
            return None
        deciding = (c for c in chain([first], covers) if coverage(position, c) != Counter(cells))
        return first, first if has_spare else next(deciding, None)


def tight_total_bounds(
    position: Position,
    solution: Set[Cell],
    max_hints: int,
    slack: int,
    budget: Budget,
    hints: Collection[Cell] | None = None,
) -> list[Bound]:
    """The bounds by the total that have little slack, so that a supposition may use it up."""
    if (left := position.left) is None:
        return []
    found = []
    for kind, to_cover in zip(KINDS, (left, len(position.open) - left), strict=True):
        if to_cover <= max_hints * MAX_NEIGHBOURS + slack:
            wanted = _wanted(position.open, solution, kind)
            usable = position.hints_touching(wanted) if hints is None else hints
            covers = _Covers(position, usable, wanted, budget).find(max_hints, slack)
            found += [(cover, kind) for cover in covers]
    found.sort(key=lambda each: (_slack(position, *each), len(each[0])))
    return [total_bound(position, *each) for each in found[:MAX_TOTAL_BOUNDS]]


def _wanted(cells: Set[Cell], solution: Set[Cell], kind: BoundKind) -> frozenset[Cell]:
    return frozenset(cells & solution if kind is BoundKind.AT_LEAST else cells - solution)


def _ease(position: Position, hints: Collection[Cell]) -> tuple[int, int, int]:
    """Few hints are best, then little sharing, then many cells left outside."""
    covered = coverage(position, hints)
    return len(hints), covered.total() - len(covered), len(covered)


class _Covers:
    """The search for hints that cover the `wanted` cells and share none of the others.

    Each wanted cell that is missed, and each sharing of another cell, costs one slack.
    """

    def __init__(
        self,
        position: Position,
        hints: Collection[Cell],
        wanted: frozenset[Cell],
        budget: Budget,
    ) -> None:
        self.position, self.wanted, self.budget = position, wanted, budget
        self.unwanted = {hint: position.around[hint] - wanted for hint in hints}
        self.branches = 0
        self.cut_short = False  # Whether more hints might have given more covers.

    def find(self, max_hints: int, slack: int) -> Iterator[Cover]:
        self.cut_short = False
        return self._extend(self.wanted, self.unwanted, frozenset(), max_hints, slack)

    def fewest_first(self) -> Iterator[Cover]:
        """The covers with no slack."""
        for size in range(len(self.wanted) // MAX_NEIGHBOURS, MAX_HINTS + 1):
            covers = [cover for cover in self.find(size, slack=0) if len(cover) == size]
            yield from sorted(covers, key=partial(_ease, self.position))
            if not self.cut_short:
                return

    def _extend(
        self,
        missing: frozenset[Cell],
        candidates: dict[Cell, set[Cell]],
        taken: frozenset[Cell],
        max_hints: int,
        slack: int,
    ) -> Iterator[Cover]:
        """`candidates` maps each hint to its unwanted cells; `taken` are those covered so far."""
        if not missing:
            yield ()
            return
        self.branches += 1
        if self.branches > MAX_BRANCHES:
            return
        self.budget.check()
        around, hints_at = self.position.around, self.position.hints_at
        usable = {hint: cells for hint, cells in candidates.items() if len(cells & taken) <= slack}
        choices = {cell: [hint for hint in hints_at[cell] if hint in usable] for cell in missing}
        if sum(not hints for hints in choices.values()) > slack:
            return
        gains = sorted((len(around[hint] & missing) for hint in usable), reverse=True)
        if sum(gains[:max_hints]) + slack < len(missing):
            self.cut_short = True
            return
        cell = min(missing, key=lambda cell: (len(choices[cell]), cell))
        for hint in choices[cell]:
            cells = usable.pop(hint)  # The later branches are the covers without this hint.
            if max_hints:
                spare = slack - len(cells & taken)
                rest = missing - around[hint]
                for cover in self._extend(rest, usable, taken | cells, max_hints - 1, spare):
                    yield hint, *cover
        if slack:
            yield from self._extend(missing - {cell}, usable, taken, max_hints, slack - 1)
