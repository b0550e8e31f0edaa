"""The commonest mistakes, and how each is recognised.

A slip is named if all of her answers, right and wrong, are those of a program with that slip; or
else if a failing run was seen to do what the slip does. Neither ever changes a mark.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, product
from math import comb
from typing import NamedTuple

from backtrail.course.assignment import Size
from backtrail.course.review.boards import (
    Cell,
    Grid,
    Rules,
    Stars,
    around,
    blanks_of,
    cells_of,
    grid_of,
    hints_of,
    touched,
    without_digit,
)
from backtrail.course.sandbox.guest.protocol import Clue

_NO_TOTAL = "the total is ignored"
SLIPS = {
    "uses-backtrail": "the work is left to Backtrail's own code",
    "lost-return": "a recursive call's result is not returned",
    "not-undone": "a mark is not undone when its branch fails",
    "negative-index": "an index wraps round the edge. In Python, -1 is the last row or column",
    "text-and-number": "a text is compared with a number, as in input() == 1, which is never true",
    "no-recursion": "the work is done by a loop, and not by recursion",
    "kept-between-calls": "something is kept between calls",
    # Tentaizu.
    "hard-coded": "the example's answer is hard-coded",
    "swapped": "row and column are swapped. A star is (row, column)",
    "counted-from-one": "cells are counted from 1. The first is (0, 0)",
    "untouched-skipped": "cells that no hint touches are skipped. They can hold stars",
    "total-and-untouched": f"{_NO_TOTAL}, and cells that no hint touches are skipped",
    "total-ignored": _NO_TOTAL,
    "total-not-reached": f"{_NO_TOTAL} unless it is exceeded",
    "no-diagonal-neighbours": "the four diagonal neighbours are left out",
    **{f"hint-{digit}-ignored": f"a hint of {digit} is ignored" for digit in range(9)},
    "star-on-hint": "a star may land on a hint",
    "last-row-skipped": "the last row and column are never tried",
    "last-cell-skipped": "the search ends one cell early, so the last cell never gets a star",
    # N-Queens.
    "pairs-twice": "each pair is counted twice, once from each of its queens",
    "adjacent-columns": "pairs are counted only when adjacent, in neighbouring columns",
    "adjacent-on-line": "pairs are counted only when adjacent on their line. A queen "
    "between two does not part them",
    "adjacent-in-row": "in a row, pairs are counted only when adjacent. Three queens in a row "
    "are three pairs",
    "rows-only": "only rows are counted, and no diagonals",
    "diagonals-only": "only diagonals are counted, and no rows",
    "falling-missed": "diagonals that fall to the right are missed",
    "rising-missed": "diagonals that rise to the right are missed",
    "one-step-diagonals": "a diagonal is followed for only one step",
    "last-column-skipped": "the last column is left out",
    "first-column-skipped": "the first column is left out",
    "paired-with-itself": "each queen is also paired with herself",
    "twice-and-itself": "each pair is counted twice, and each queen with herself",
    "first-attack-only": "the count stops at each queen's first attack",
    "queens-not-pairs": "queens under attack are counted, and not pairs",
    "non-attacking": "the pairs that do not attack are counted",
    # The jigsaw.
    "shared-links": "all pieces share one list of connected_pieces",
    "linked-twice": "pairs of pieces are connected twice",
    "first-draw-not-counted": "the count is one too few. The first piece is a draw too",
    "only-fits-counted": "only the draws that fit are counted. Those that go back count too",
    "only-misses-counted": "only the draws that did not fit are counted",
    "fit-by-position": "the fit is judged by secret_id or by the grid",
    "table-from-zero": "the table's numbers start at 0",
}

CLUES = {  # The likeliest cause comes first.
    "lost-return": "This call of {} gave an answer, which was thrown away. Is a return missing?",
    "text-and-number": "The text '{0}' is compared with the number {0}, and they are never equal. "
    "input() and the board give texts: use int(), or quotes.",
    "negative-index": "The index {} wraps round the edge: in Python, -1 is the last row or column.",
    "not-undone": "A call failed, but left its mark in {}. Undo a choice before you return.",
}


def account_of(clue: Clue) -> str:
    return CLUES[clue.kind].format(clue.detail[:60].replace("\n", " "))


def all_fit(slip: str | None) -> str:
    return f"All your answers fit one slip: {SLIPS[slip]}." if slip else ""


def telling_boards(size: Size) -> Iterator[Grid]:
    """For each wrong idea of a cell's neighbours, a board that only that idea solves.

    A solver with such a slip gives [] for nearly every proper board, whichever slip it is.
    """
    cells = cells_of(size)
    stars = frozenset(cells[(len(cells) - 1) * n // (size.stars - 1)] for n in range(size.stars))
    for _, rules in _other_rules(size):
        if rules.neighbours is not around:
            counts = {c: len(rules.neighbours(c, size) & stars) for c in cells if c not in stars}
            yield grid_of(counts, size)


def tentaizu_slip(answers: Mapping[Grid, Stars], size: Size) -> str | None:
    """A known slip that explains every one of these answers."""
    if not any(answers.values()):
        return None
    moves: dict[str, Callable[[Cell], Cell]] = {
        "swapped": lambda cell: (cell[1], cell[0]),
        "counted-from-one": lambda cell: (cell[0] - 1, cell[1] - 1),
    }
    for slip, move in moves.items():
        if _fit(Rules(size), {grid: frozenset(map(move, answers[grid])) for grid in answers}):
            return slip
    return next((slip for slip, rules in _other_rules(size) if _fit(rules, answers)), None)


def _fit(rules: Rules, answers: Mapping[Grid, Stars]) -> bool:
    given = all(rules.allow(grid, stars) for grid, stars in answers.items() if stars)
    return given and all(
        rules.allow(grid, stars) or not rules.solutions(grid)
        for grid, stars in answers.items()
        if not stars
    )


@cache
def _other_rules(size: Size) -> list[tuple[str, Rules]]:
    rules, last = Rules(size), (size.rows - 1, size.columns - 1)
    edges = {cell for cell in cells_of(size) if cell[0] == last[0] or cell[1] == last[1]}
    ends = (1, 0), (0, 1), (1, 1)  # She may look from the hint, from the star, or round both edges.
    return [
        ("untouched-skipped", replace(rules, places=touched)),
        ("total-and-untouched", replace(rules, has_total=False, places=touched)),
        ("total-ignored", replace(rules, has_total=False)),
        ("total-not-reached", replace(rules, may_fall_short=True)),
        *(("negative-index", replace(rules, neighbours=_wrapping(*each))) for each in ends),
        ("no-diagonal-neighbours", replace(rules, neighbours=_sides)),
        *((f"hint-{n}-ignored", each) for n in range(9) for each in _ignoring(n, rules)),
        ("star-on-hint", replace(rules, places=lambda grid, size: frozenset(cells_of(size)))),
        ("last-row-skipped", replace(rules, places=lambda grid, _: blanks_of(grid) - edges)),
        ("last-cell-skipped", replace(rules, places=lambda grid, _: blanks_of(grid) - {last})),
    ]


def _wrapping(before: int, after: int) -> Callable[[Cell, Size], Stars]:
    """Neighbours that reach so far past the first row and column, and past the last, and wrap."""

    @cache
    def neighbours(cell: Cell, size: Size) -> Stars:
        rows = range(max(cell[0] - 1, -before), min(cell[0] + 2, size.rows + after))
        columns = range(max(cell[1] - 1, -before), min(cell[1] + 2, size.columns + after))
        cells = frozenset((r % size.rows, c % size.columns) for r, c in product(rows, columns))
        return cells - {cell}

    return neighbours


def _sides(cell: Cell, size: Size) -> Stars:
    return frozenset((r, c) for r, c in around(cell, size) if r == cell[0] or c == cell[1])


def _ignoring(digit: int, rules: Rules) -> tuple[Rules, Rules]:
    """Rules without the hints of this digit, whose cells stay empty or else count as blanks."""
    drop = partial(without_digit, digit=digit)
    unread = replace(rules, hints=lambda grid: hints_of(drop(grid)))
    return unread, replace(unread, places=lambda grid, _: blanks_of(drop(grid)))


class Attack(NamedTuple):
    """Two queens, by their columns from 1. `slope` is 0 in a row, and 1 or -1 on a diagonal."""

    left: int
    right: int
    slope: int

    def __str__(self) -> str:
        return f"{self.left} and {self.right} ({'diagonal' if self.slope else 'row'})"


@cache
def attacks(state: str) -> list[Attack]:
    """
    >>> print(*attacks("121"), sep=", ")
    1 and 2 (diagonal), 1 and 3 (row), 2 and 3 (diagonal)
    """
    return [
        Attack(left, right, (other - one) // (right - left))
        for (left, one), (right, other) in combinations(enumerate(map(int, state), 1), 2)
        if abs(other - one) in (0, right - left)
    ]


_MISCOUNTS: dict[str, Callable[[list[Attack], int], int]] = {
    "pairs-twice": lambda pairs, n: 2 * len(pairs),
    "adjacent-columns": lambda pairs, n: sum(p.right == p.left + 1 for p in pairs),
    "adjacent-on-line": lambda pairs, n: len({(p.left, p.slope) for p in pairs}),
    "adjacent-in-row": lambda pairs, n: len({p if p.slope else p.left for p in pairs}),
    "rows-only": lambda pairs, n: sum(p.slope == 0 for p in pairs),
    "diagonals-only": lambda pairs, n: sum(p.slope != 0 for p in pairs),
    "falling-missed": lambda pairs, n: sum(p.slope >= 0 for p in pairs),
    "rising-missed": lambda pairs, n: sum(p.slope <= 0 for p in pairs),
    "one-step-diagonals": lambda pairs, n: sum(not p.slope or p.right == p.left + 1 for p in pairs),
    "last-column-skipped": lambda pairs, n: sum(p.right < n for p in pairs),
    "first-column-skipped": lambda pairs, n: sum(p.left > 1 for p in pairs),
    "paired-with-itself": lambda pairs, n: len(pairs) + n,
    "twice-and-itself": lambda pairs, n: 2 * len(pairs) + n,
    "first-attack-only": lambda pairs, n: len({p.left for p in pairs}),
    "queens-not-pairs": lambda pairs, n: len({column for p in pairs for column in p[:2]}),
    "non-attacking": lambda pairs, n: comb(n, 2) - len(pairs),
}


def queens_slip(counts: Mapping[str, object]) -> str | None:
    """A known slip that explains her count for every one of these states."""
    for slip, count in _MISCOUNTS.items():
        if all(count(attacks(state), len(state)) == given for state, given in counts.items()):
            return slip
    return None
