"""Why a board has no solution: a minimal set of hints, and marks, that cannot all be right."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from backtrail import tentaizu
from backtrail.budget import Budget
from backtrail.tentaizu.board import Board, Cell, as_board
from backtrail.tentaizu.deduction import sentences
from backtrail.tentaizu.deduction.bounds import Bound, Kind, LocalRules, hint_bound, pair_bound
from backtrail.tentaizu.deduction.position import Fact, Position, marks_of, split
from backtrail.tentaizu.deduction.prover import Prover, clash_with_total, new_solver, shrink
from backtrail.tentaizu.deduction.sentences import amount, many_hints, sentence, some_cells
from backtrail.tentaizu.deduction.steps import cells_json
from backtrail.tentaizu.deduction.totals import MAX_HINTS, total_bound
from backtrail.words import listed

STAGE = "Finding the clash"
SECOND_LOOKS = 30  # Around so many hints of the first clash found, look for a smaller one.


@dataclass(frozen=True)
class Clash:
    """Hints, marked `stars` and cells marked `empty` that cannot all be right, along with the
    total if `uses_total`. With any one of them left out, the others can."""

    hints: tuple[Cell, ...]
    stars: tuple[Cell, ...]
    empty: tuple[Cell, ...]
    uses_total: bool
    text: str

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, object]:
        return {
            "hints": cells_json(self.hints),
            "stars": cells_json(self.stars),
            "empty": cells_json(self.empty),
            "uses_total": self.uses_total,
            "text": self.text,
        }


def find_clash(board: Board, budget: Budget | None = None) -> Clash | None:
    """A minimal clash on a board with no solution, or None if it has one.

    The marks take part only if the puzzle is sound without them, and the total only if it must.

    >>> print(find_clash(Board(["4.", ".."])))
    The 4 at r1c1 has room for only three stars.
    """
    board, budget = as_board(board), budget or Budget()
    budget.report(STAGE)
    puzzle = board.without_marks()
    for given in dict.fromkeys([puzzle, board]):
        position = Position(given)
        hints = _clashing_hints(position, budget)
        uses_total = not hints
        if uses_total:
            if board.total is None or tentaizu.analyze(given, budget=budget).status != "none":
                continue
            hints = _clashing_with_total(position, budget)
        unmarked = Position(puzzle)
        marks = _clashing_marks(unmarked, given, hints, uses_total, budget)
        text = _describe(unmarked, sorted(hints), marks, uses_total)
        return Clash(tuple(sorted(hints)), *split(marks), uses_total, text)
    return None


def _clashing_hints(position: Position, budget: Budget) -> list[Cell]:
    """A minimal set of hints that clash whatever the total, or none if there is no such set."""
    if broken := next(filter(position.is_broken, position.need), None):
        return [broken]
    if not (trouble := _find_trouble(Position(position.board), budget)):
        return []
    reach = 2
    while not (best := _clash_near(position, trouble, reach, budget)):
        reach *= 2
    # A mistyped hint may lead the rules far astray, when its own neighbours would expose it.
    for reach, hint in itertools.product((2, 3), best[:SECOND_LOOKS]):
        if len(best) > reach:
            best = min(best, _clash_near(position, [hint], reach, budget) or best, key=len)
    return best


def _find_trouble(position: Position, budget: Budget) -> list[Cell]:
    """Some hints at which solving comes to grief. This spoils the position."""
    local = LocalRules(position)
    while bound := local.next_bound():
        budget.check()
        if broken := sorted(filter(position.is_broken, local.apply(bound.expects))):
            return broken[:1]
    for region in position.regions():
        with new_solver() as solver:
            if core := Prover(solver, position, region, budget).core(region):
                return core
    return []


def _clash_near(position: Position, centre: list[Cell], reach: int, budget: Budget) -> list[Cell]:
    hints = position.nearby(centre, reach)
    with new_solver() as solver:
        prover = Prover(solver, position, hints, budget)
        return shrink(prover.core(hints) or [], prover.core)


def _clashing_with_total(position: Position, budget: Budget) -> list[Cell]:
    def core(hints: list[Cell]) -> list[Cell] | None:
        return hints if clash_with_total(position, hints, (), budget) else None

    return shrink(position.live_hints(), core)


def _clashing_marks(
    unmarked: Position, board: Board, hints: list[Cell], uses_total: bool, budget: Budget
) -> list[Fact]:
    """A minimal set of the board's marks that still clashes with these hints."""
    marks = marks_of(board)
    if uses_total:
        return shrink(marks, lambda m: m if clash_with_total(unmarked, hints, m, budget) else None)
    with new_solver() as solver:
        prover = Prover(solver, unmarked, hints, budget)
        nearby = [mark for mark in marks if mark[0] in prover.variables]
        return shrink(nearby, lambda m: m if prover.core(hints, m) else None)


def _describe(position: Position, hints: list[Cell], marks: list[Fact], uses_total: bool) -> str:
    board = position.board
    with position.supposing(marks):
        bound = _broken_bound(position, hints, uses_total)
        why = sentences.contradiction(position, bound) if bound else ""
    if len(hints) == 1 and not marks and not uses_total:
        return sentence(why)
    if why and hints and not marks:
        return f"{'The total is out of reach' if uses_total else 'Two hints clash'}: {why}."
    if not hints and not marks:
        cells = amount(len(position.open), "blank cell")
        return f"The board has {cells}, too few for {amount(board.total or 0, 'star')}."

    stars, empty = split(marks)
    parts = [many_hints(board, hints)] if hints else []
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
        if len(hints) <= MAX_HINTS:
            bounds = [total_bound(position, hints, kind) for kind in (Kind.AT_LEAST, Kind.AT_MOST)]
    elif len(hints) == 1:
        bounds = [hint_bound(position, hints[0], star) for star in (False, True)]
    elif len(hints) == 2:
        bounds = [pair_bound(position, *pair) for pair in itertools.permutations(hints)]
    return next((bound for bound in bounds if bound.slack < 0), None)
