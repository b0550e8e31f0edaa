"""Why a board has no solution: a minimal set of hints and marks that cannot all be right."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from backtrail.core.budget import Allowance, Budget, as_budget
from backtrail.core.errors import LimitReached
from backtrail.core.words import listed
from backtrail.tentaizu.board import Board, Cell, as_board
from backtrail.tentaizu.deduction import wording
from backtrail.tentaizu.deduction.deducer import some_solutions
from backtrail.tentaizu.deduction.position import (
    Bound,
    Fact,
    LocalRules,
    Position,
    hint_bound,
    marks_of,
    pair_bound,
    stars_and_empty,
)
from backtrail.tentaizu.deduction.prover import Prover, clash_with_total, shrink
from backtrail.tentaizu.deduction.steps import as_json
from backtrail.tentaizu.deduction.totals import KINDS, total_bound
from backtrail.tentaizu.deduction.wording import amount, hint_names, sentence, some_cells

T = TypeVar("T")

STAGE = "Finding the clash"
MAX_SHRINK_SECONDS = 30.0
MAX_SECOND_LOOKS = 30  # Around so many hints of the first clash found, look for a smaller one.


@dataclass(frozen=True)
class Clash:
    """Hints, marked `stars` and cells marked `empty` that cannot all be right, along with the
    total if `uses_total`. If it is `minimal`, the others can with any one of them left out.

    Only on a large board whose total is at fault may the search for a minimal one be given up.
    """

    hints: tuple[Cell, ...]
    stars: tuple[Cell, ...]
    empty: tuple[Cell, ...]
    uses_total: bool
    text: str
    minimal: bool = True

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, object]:
        return as_json(self, "hints stars empty uses_total minimal text")


def find_clash(
    board: Board, budget: Budget | None = None, *, seconds: float = MAX_SHRINK_SECONDS
) -> Clash | None:
    """A minimal clash on a board with no solution, or None if it has one.

    The marks take part only if the puzzle is sound without them, and the total only if it must.
    A clash with the total is shrunk for at most so many `seconds` of processor time.

    >>> print(find_clash(Board(["4.", ".."])))
    The 4 at r1c1 has room for only three stars.
    """
    board, budget = as_board(board), as_budget(budget)
    budget.report(STAGE)
    puzzle = board.without_marks()
    given = next((b for b in dict.fromkeys([puzzle, board]) if not some_solutions(b, budget)), None)
    if given is None:
        return None
    unmarked, position = Position(puzzle), Position(given)
    without_total = some_solutions(Board(given.rows, None), budget)
    allowance, minimal = Allowance(budget, seconds), True

    def fewest(items: list[T], clashes: Callable[[list[T]], object]) -> list[T]:
        nonlocal minimal
        best = list(items)

        def core(kept: list[T]) -> list[T] | None:
            allowance.report(STAGE)
            if not clashes(kept):
                return None
            best[:] = kept
            return kept

        try:
            return shrink(items, core)
        except LimitReached:
            budget.check()
            minimal = False
            return best

    marks = marks_of(given)
    if uses_total := bool(without_total):
        clashes = partial(clash_with_total, position, facts=(), budget=allowance)
        apart = _disjoint_excess(position)
        hints = fewest(position.live_hints(), clashes) if apart is None else apart
        marks = fewest(marks, lambda kept: clash_with_total(unmarked, hints, kept, allowance))
    else:
        hints = _clashing_hints(position, budget)
        prover, cells = Prover(unmarked, budget), unmarked.cells_around(hints)
        nearby = [mark for mark in marks if mark[0] in cells]
        marks = shrink(nearby, lambda kept: kept if prover.core(hints, kept) else None)

    text = _describe(unmarked, sorted(hints), marks, uses_total)
    if len(without_total) == 1 and not marks:
        stars = amount(len(without_total[0]), "star")
        text += f" Without the total there is one solution, with {stars}."
    if not minimal:
        text += " Fewer may be enough to clash: the search for them was given up."
    return Clash(tuple(sorted(hints)), *stars_and_empty(marks), uses_total, text, minimal)


def _clashing_hints(position: Position, budget: Budget) -> list[Cell]:
    """A minimal set of hints that clash whatever the total."""
    if broken := next(filter(position.is_broken, position.need), None):
        return [broken]
    conflict, reach = _first_conflict(Position(position.board), budget), 2
    while not (best := _clash_near(position, conflict, reach, budget)):
        reach *= 2
    # A mistyped hint may lead the rules far astray, when its own neighbours would expose it.
    for reach, hint in itertools.product((2, 3), best[:MAX_SECOND_LOOKS]):
        if len(best) > reach:
            best = min(best, _clash_near(position, [hint], reach, budget) or best, key=len)
    return best


def _first_conflict(position: Position, budget: Budget) -> list[Cell]:
    """Some hints at which solving breaks down. This spoils the position."""
    local = LocalRules(position)
    while bound := local.next_bound():
        budget.check()
        if broken := sorted(filter(position.is_broken, local.apply(bound.expects))):
            return broken[:1]
    for region in position.regions():
        if core := Prover(position, budget).core(region):
            return core
    raise AssertionError("The hints were known to clash.")


def _clash_near(position: Position, centre: list[Cell], reach: int, budget: Budget) -> list[Cell]:
    core = Prover(position, budget).core
    return shrink(core(position.nearby(centre, reach)) or [], core)


def _disjoint_excess(position: Position) -> list[Cell] | None:
    """Hints that share no cell, and need more stars or empty cells than are left, if some are seen.

    The neediest come first, so the set is minimal: without any one, the supply would do.
    """
    left, around = position.left or 0, position.around
    empty_cells = {hint: len(around[hint]) - need for hint, need in position.need.items()}
    for needs, supply in ((position.need, left), (empty_cells, len(position.open) - left)):
        chosen, taken = [], set[Cell]()
        for hint in sorted(needs, key=needs.__getitem__, reverse=True):
            if supply >= 0 and needs[hint] and taken.isdisjoint(around[hint]):
                chosen.append(hint)
                taken |= around[hint]
                supply -= needs[hint]
        if supply < 0:
            return chosen
    return None


def _describe(position: Position, hints: list[Cell], marks: list[Fact], uses_total: bool) -> str:
    board = position.board
    with position.supposing(marks):
        bound = _broken_bound(position, hints, uses_total)
        why = wording.contradiction(position, bound) if bound else ""
    if len(hints) == 1 and not marks and not uses_total:
        return sentence(why)
    if why and hints and not marks:
        return f"{'The total is out of reach' if uses_total else 'Two hints clash'}: {why}."
    if not hints and not marks:
        cells = amount(len(position.open), "blank cell")
        return f"The board has {cells}, too few for {amount(board.total or 0, 'star')}."

    stars, empty = stars_and_empty(marks)
    parts = [hint_names(board, hints)] if hints else []
    if stars:
        parts.append(f"the star{'s' * (len(stars) > 1)} marked at {some_cells(stars)}")
    if empty:
        parts.append(f"the x at {some_cells(empty)}")
    if uses_total:
        parts.append(f"the total of {amount(board.total or 0, 'star')}")
    if len(parts) == 1:
        claim = f"{parts[0]} cannot {'both' if len(hints) == 2 else 'all'} be right"
    else:
        claim = f"{parts[0]} cannot be squared with {listed(parts[1:])}"
    return sentence(claim) + (f" {sentence(why)}" if why else "")


def _broken_bound(position: Position, hints: Sequence[Cell], uses_total: bool) -> Bound | None:
    """One of rules 1 to 3 that shows the clash, if it is so simple."""
    bounds = []
    if uses_total:
        bounds = [total_bound(position, hints, kind) for kind in KINDS]
    elif len(hints) == 1:
        bounds = [hint_bound(position, hints[0], star) for star in (False, True)]
    elif len(hints) == 2:
        bounds = [pair_bound(position, *pair) for pair in itertools.permutations(hints)]
    return next((bound for bound in bounds if bound.slack < 0), None)
