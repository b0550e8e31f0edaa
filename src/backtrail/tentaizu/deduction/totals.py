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

from backtrail.budget import Budget
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction.bounds import Bound, Kind
from backtrail.tentaizu.deduction.position import Position

MAX_HINTS = 20  # A longer sum is no longer an easy step.
MAX_BRANCHES = 5000  # Nor is one that takes longer than this to find.
MOST_NEAR_MISSES = 60
MOST_NEIGHBOURS = 8


def coverage(position: Position, hints: Collection[Cell]) -> Counter[Cell]:
    """How many of these hints touch each open cell."""
    return Counter(cell for hint in hints for cell in position.around[hint])


def total_bound(position: Position, hints: Collection[Cell], kind: Kind) -> Bound:
    """What the total says about the cells that these hints share, and those that they miss."""
    assert position.left is not None
    at_least = kind is Kind.AT_LEAST
    covered = coverage(position, hints)
    shared = {(cell, at_least): times - 1 for cell, times in covered.items() if times > 1}
    outside = {(cell, not at_least): 1 for cell in position.open if cell not in covered}
    needed = sum(position.need[hint] for hint in hints)
    if at_least:
        slack = position.left - (needed - sum(shared.values()))
    else:
        slack = needed + len(outside) - position.left
    return Bound(kind, tuple(sorted(hints)), shared | outside, slack)


def within_reach(position: Position, most_hints: int = MAX_HINTS, slack: int = 0) -> bool:
    """Whether so few hints could cover all the stars that are left, or all the empty cells."""
    if position.left is None:
        return False
    fewer = min(position.left, len(position.open) - position.left)
    return fewer <= most_hints * MOST_NEIGHBOURS + slack


def by_the_total(position: Position, solution: Set[Cell], budget: Budget) -> Bound | None:
    """The step by rule 3 on the fewest hints; of those, the one with the least sharing."""
    if not within_reach(position):
        return None
    covers = _Covers(position, solution, position.live_hints(), budget)
    for most_hints in range(MAX_HINTS + 1):
        if bounds := [bound for bound in covers.bounds(most_hints, slack=0) if bound.expects]:
            return min(bounds, key=lambda bound: (_sharing(position, bound), -len(bound.expects)))
        if not covers.cut_short:
            break
    return None


def near_misses(
    position: Position,
    solution: Set[Cell],
    hints: Collection[Cell],
    most_hints: int,
    slack: int,
    budget: Budget,
) -> list[Bound]:
    """The bounds by the total that have little slack, so that a supposition may use it up."""
    if not within_reach(position, most_hints, slack):
        return []
    bounds = _Covers(position, solution, hints, budget).bounds(most_hints, slack)
    return sorted(bounds, key=lambda bound: (bound.slack, len(bound.hints)))[:MOST_NEAR_MISSES]


def _sharing(position: Position, bound: Bound) -> int:
    return sum(times - 1 for times in coverage(position, bound.hints).values())


class _Covers:
    """The search for hints that cover the `wanted` cells and share none of the others.

    Each wanted cell that is missed, and each sharing of another cell, costs one slack.
    """

    def __init__(
        self, position: Position, solution: Set[Cell], hints: Collection[Cell], budget: Budget
    ) -> None:
        self.position, self.hints, self.budget = position, frozenset(hints), budget
        self.wanted = {
            Kind.AT_LEAST: frozenset(position.open & solution),
            Kind.AT_MOST: frozenset(position.open - solution),
        }
        self.branches = 0
        self.cut_short = False  # Whether more hints might have given more covers.

    def bounds(self, most_hints: int, slack: int) -> Iterator[Bound]:
        self.cut_short = False
        for kind, wanted in self.wanted.items():
            others = {hint: self.position.around[hint] - wanted for hint in self.hints}
            for cover in self._extend(wanted, others, frozenset(), most_hints, slack):
                yield total_bound(self.position, cover, kind)

    def _extend(
        self,
        missing: frozenset[Cell],
        candidates: dict[Cell, set[Cell]],
        taken: frozenset[Cell],
        most_hints: int,
        slack: int,
    ) -> Iterator[tuple[Cell, ...]]:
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
        if sum(gains[:most_hints]) + slack < len(missing):
            self.cut_short = True
            return
        cell = min(missing, key=lambda cell: (len(choices[cell]), cell))
        for hint in choices[cell]:
            cells = usable.pop(hint)  # The later branches are the covers without this hint.
            if most_hints:
                spare = slack - len(cells & taken)
                rest = missing - around[hint]
                for cover in self._extend(rest, usable, taken | cells, most_hints - 1, spare):
                    yield hint, *cover
        if slack:
            yield from self._extend(missing - {cell}, usable, taken, most_hints, slack - 1)
