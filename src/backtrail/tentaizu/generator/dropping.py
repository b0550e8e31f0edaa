"""Dropping hints until none can go without a second solution, or the rules getting stuck.

A hint that is needed stays needed as others go, so one look at each would do. But a total ties
the whole board together, and is quick to reason about only while few swaps stand. So hints go
first as if there were no total, and then those that the total may replace get a second look.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from functools import cache
from itertools import islice

from backtrail.core.budget import Budget
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.deduction.deducer import finish_by_total
from backtrail.tentaizu.deduction.position import Bound, BoundKind, LocalRules, Position
from backtrail.tentaizu.generator.draft import Draft, Swap, with_progress
from backtrail.tentaizu.generator.swaps import Swaps

LARGE_BOARD = 400  # Cells.
MAX_SWAPS = 1000  # From one hint.
STAGE = "Dropping hints that the total replaces"


def drop_hints(draft: Draft, has_total: bool, budget: Budget) -> bool:
    """Drop every hint that can go. Return whether the puzzle now needs its total."""
    swaps = Swaps(draft, budget)
    doubtful = swaps.drop_needless(draft.hints)
    return has_total and drop_with_total(swaps, doubtful)


def drop_with_total(
    swaps: Swaps, hints: list[int], approve: Callable[[int], bool] = lambda hint: True
) -> bool:
    """Drop those of these hints that the total can replace, and return whether it is now needed.

    So far no swap may stand, but an isolated star's. `approve` has the last word on each hint.
    """
    draft, budget = swaps.draft, swaps.budget
    if draft.size > LARGE_BOARD:
        hints = rare_kind_first(swaps, hints)
    allowed, has_every_swap = AllowedSwaps(budget), True
    allowed.admit(draft.swap([star]) for star in draft.isolated_stars())
    while hints:
        refused = []
        for hint in with_progress(hints, STAGE, budget):
            draft.drop(hint)
            found, size_before = swaps.at(hint), len(allowed)
            if allowed.admit(islice(found, MAX_SWAPS)):
                # Now and then swaps are too many to list. Those listed can refute, but not prove.
                is_proved = has_every_swap and next(found, None) is None
                if is_proved or _is_unique(draft, budget):
                    if approve(hint):
                        has_every_swap = is_proved
                        continue
                    refused.append(hint)
            allowed.cut_to(size_before)
            draft.restore(hint)
        # Rule 3 gives up on a long search, so after other hints have gone it may change its mind.
        hints = [] if refused == hints else refused
    return len(allowed) > 0


def _is_unique(draft: Draft, budget: Budget) -> bool:
    return analyze(draft.board(len(draft.stars)), budget=budget).status == "unique"


class AllowedSwaps:
    """The swaps that the hints allow and only the total forbids.

    Any other solution of the hints differs from ours by swaps that share no cell. So with a total,
    ours is the only solution for as long as no such swaps have gains that add up to nought.

    >>> allowed = AllowedSwaps(Budget())
    >>> allowed.admit([Swap(frozenset({1}), gain=1), Swap(frozenset({2}), gain=1)])
    True
    >>> allowed.admit([Swap(frozenset({3, 4}), gain=-2)])
    False
    """

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.known: dict[Swap, None] = {}  # A set that keeps its order.
        self.rises: list[Swap] = []
        self.falls: list[Swap] = []

    def __len__(self) -> int:
        return len(self.known)

    def admit(self, swaps: Iterable[Swap]) -> bool:
        """Enter all these swaps, or none if they would make a second solution."""
        size_before = len(self.known)
        for swap in swaps:
            if swap in self.known:
                continue
            if self.can_cancel(swap.cells, swap.gain):
                self.cut_to(size_before)
                return False
            self.known[swap] = None
            (self.rises if swap.gain > 0 else self.falls).append(swap)
        return True

    def cut_to(self, size: int) -> None:
        """Strike out the latest swaps."""
        while len(self.known) > size:
            swap, _ = self.known.popitem()
            (self.rises if swap.gain > 0 else self.falls).pop()

    def can_cancel(self, flipped: frozenset[int], gain: int, rise: int = 0, fall: int = 0) -> bool:
        """Whether more swaps, from these places in the two lists on, bring the gain to nought."""
        if gain == 0:
            return True
        self.budget.check()
        swaps, first = (self.rises, rise) if gain < 0 else (self.falls, fall)
        for index in range(first, len(swaps)):
            swap = swaps[index]
            if flipped.isdisjoint(swap.cells):
                onward = (index + 1, fall) if gain < 0 else (rise, index + 1)
                if self.can_cancel(flipped | swap.cells, gain + swap.gain, *onward):
                    return True
        return False


def rare_kind_first(swaps: Swaps, hints: list[int]) -> list[int]:
    """Put first the hints whose swaps all go the rarer way: to fewer stars, where stars are few.

    The first swaps to stand rule out most that would go the other way. If the common kind came
    first, then somewhere on a large board it would leave a patch with millions of swaps.
    """
    draft = swaps.draft
    rare_sign = -1 if 2 * len(draft.stars) < draft.size else 1
    rare: list[int] = []
    common: list[int] = []
    for hint in with_progress(hints, "Sorting hints", swaps.budget):
        swaps.draft.drop(hint)
        is_rare = all(swap.gain * rare_sign > 0 for swap in swaps.at(hint))
        swaps.draft.restore(hint)
        (rare if is_rare else common).append(hint)
    return rare + common


def drop_hints_at_grade(draft: Draft, grade: str, budget: Budget) -> None:
    """Drop every hint that the rules of an easy, a medium or a hard puzzle can do without."""
    solution = frozenset(map(draft.place, draft.stars))
    justifications = Justifications(draft.board(len(solution)), solution, grade != "easy", budget)

    def rules_do_without(hint: int, use_total: bool = True) -> bool:
        cells = list(map(draft.place, draft.with_partner(hint)))
        return justifications.try_without(cells, use_total)

    swaps, doubtful = Swaps(draft, budget) if grade == "hard" else None, []
    for hint in with_progress(draft.hints, "Dropping hints", budget):
        draft.drop(hint)
        # The compiled search finds a swap sooner than the rules get stuck.
        swap = next(swaps.at(hint), None) if swaps and swaps.numpy else None
        if swap or not rules_do_without(hint, use_total=False):
            draft.restore(hint)
            if not swap or swap.gain:
                doubtful.append(hint)
    if swaps:  # Rule 3 is slow to fail, so it is asked only about boards with one solution.
        drop_with_total(swaps, doubtful, rules_do_without)


class EditablePosition(Position):
    """A position whose hints come and go."""

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.neighbours = cache(board.neighbours)

    def drop(self, hint: Cell) -> None:
        """Make a hint an empty cell, which is not yet open."""
        del self.need[hint], self.around[hint]
        self.hints_at[hint] = []
        self._link(hint)

    def restore(self, hint: Cell) -> None:
        """Make an empty cell, which is not open, a hint again."""
        neighbours = self.neighbours(hint)
        self.need[hint] = self.board.hints[hint] - len(self.stars.intersection(neighbours))
        self.around[hint] = self.open.intersection(neighbours)
        del self.hints_at[hint]
        self.spare.discard(hint)
        self._link(hint)

    def live_hints(self) -> list[Cell]:
        return sorted(self.hints_touching(self.open))  # Few cells are open, and hints are many.

    def _link(self, place: Cell) -> None:
        """Tell the blanks at and around this place which hints now touch them."""
        for cell in (place, *self.neighbours(place)):
            if cell in self.hints_at:
                self.hints_at[cell] = [hint for hint in self.neighbours(cell) if hint in self.need]
                (self.spare.discard if self.hints_at[cell] else self.spare.add)(cell)


class Justifications:
    """A board solved as far as rule 1 goes, or with `pairs` rules 1 and 2, and each cell's grounds.

    Solving it afresh for each hint would take time in the square of its size. So when a hint goes,
    only the cells that rested on it are reopened, with those that rested on them, and the rules are
    asked to decide these again. This is truth maintenance (Doyle 1979).

    Rule 3 rests on the whole board, so its steps are never kept.
    """

    def __init__(self, board: Board, solution: Set[Cell], pairs: bool, budget: Budget) -> None:
        self.position = EditablePosition(board)
        self.solution, self.pairs, self.budget = solution, pairs, budget
        self.grounds: dict[Cell, list[Cell]] = {}
        self.resting_on: dict[Cell, set[Cell]] = defaultdict(set)
        self.remember(LocalRules(self.position).exhaust(budget, pairs))

    def try_without(self, hints: list[Cell], use_total: bool) -> bool:
        """Drop some hints if the rules get as far without them. Otherwise leave all as it was."""
        position = self.position
        was_open = frozenset(position.open)
        position.open = set(was_open)  # A set that once was large is slow to walk.
        for hint in hints:
            position.drop(hint)
        for cell in self.in_doubt_without(hints):
            position.reopen(cell)
        steps = LocalRules(position).exhaust(self.budget, self.pairs)
        if position.open == was_open or (use_total and self.total_finishes()):
            self.remember(steps)
            return True
        self.return_to(was_open)
        for hint in hints:
            position.restore(hint)
        return False

    def total_finishes(self) -> bool:
        was_open = frozenset(self.position.open)
        finished = finish_by_total(self.position, self.solution, self.budget)
        self.return_to(was_open)
        return finished

    def return_to(self, open_cells: Set[Cell]) -> None:
        for cell in self.position.open - open_cells:
            self.position.decide(cell, cell in self.solution)
        for cell in open_cells - self.position.open:
            self.position.reopen(cell)

    def in_doubt_without(self, hints: list[Cell]) -> set[Cell]:
        """The hints' own cells, and every decided cell that rests on them, however indirectly."""
        doubted, unseen = set(hints), list(hints)
        while unseen:
            cells = self.resting_on[unseen.pop()] - doubted
            doubted |= cells
            unseen += cells
        return doubted - self.position.open

    def remember(self, steps: list[Bound]) -> None:
        for cell in self.position.open:
            self.set_grounds(cell, [])
        for bound in steps:
            grounds = self.grounds_for(bound)
            for cell, _ in bound.expects:
                self.set_grounds(cell, grounds)

    def set_grounds(self, cell: Cell, grounds: list[Cell]) -> None:
        for ground in self.grounds.get(cell, ()):
            self.resting_on[ground].discard(cell)
        self.grounds[cell] = grounds
        for ground in grounds:
            self.resting_on[ground].add(cell)

    def grounds_for(self, bound: Bound) -> list[Cell]:
        """A step's hints, and the exceptions that used up its slack.

        Those are the empty cells where it expects stars, and the stars where it expects none.
        """
        sides = [set(self.position.neighbours(hint)) for hint in bound.hints]
        greater = set() if bound.kind is BoundKind.FULL else sides[0]
        lesser = set() if bound.kind is BoundKind.NEEDS_ALL else sides[-1]
        exceptions = (greater - lesser - self.solution) | ((lesser - greater) & self.solution)
        return [*bound.hints, *exceptions]
