"""Say why a Tentaizu answer is wrong, and name the slip that all of a solver's answers fit."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from backtrail.core.words import plural
from backtrail.course.review.star_boards import (
    CELLS,
    EXAMPLE,
    NO_TOTAL,
    RULES,
    SIDE,
    STARS,
    Cell,
    Grid,
    StarRules,
    Stars,
    around,
    blanks_of,
    grid_of,
    hints_of,
    touched,
)


def why_wrong(grid: Grid, stars: list[Cell]) -> str:
    """The first rule that these stars break, or nothing. Cells are named as her code has them."""
    if not stars:
        return "The board has a solution." if RULES.solutions(grid) else ""
    hints = hints_of(grid)
    for star in stars:
        if star not in CELLS:
            return f"{star} is off the board: rows and columns run from 0 to {SIDE - 1}."
        if star in hints:
            return f"{star} holds a hint, so it cannot hold a star."
        if stars.count(star) > 1:
            return f"{star} is in the list twice."
    for cell, count in hints.items():
        if (seen := len(around(cell).intersection(stars))) != count:
            return f"The {count} at {cell} touches {plural(seen, 'star')}."
    if len(stars) != STARS:
        return f"That is {plural(len(stars), 'star')}, and a board has {STARS}."
    return ""


def _wrapping(stop: int | None) -> Callable[[Cell], Stars]:
    """Neighbours that go round the edges, but for the index `stop`."""

    @cache
    def neighbours(cell: Cell) -> Stars:
        block = [(cell[0] + down, cell[1] + right) for down in (-1, 0, 1) for right in (-1, 0, 1)]
        kept = (each for each in block if each != cell and stop not in each)
        return frozenset((row % SIDE, column % SIDE) for row, column in kept)

    return neighbours


def _sides(cell: Cell) -> Stars:
    return frozenset(each for each in around(cell) if each[0] == cell[0] or each[1] == cell[1])


def _not_zero(grid: Grid) -> dict[Cell, int]:
    return {cell: count for cell, count in hints_of(grid).items() if count}


def _short_of(edge: int) -> Callable[[Grid], Stars]:
    return lambda grid: frozenset(cell for cell in blanks_of(grid) if edge not in cell)


_WRAPS = "an index wraps round the edge. In Python, index -1 is the last row or column"
_NO_TOTAL = f"the total is ignored (a solution has exactly {STARS} stars)"
_OTHER_RULES: list[tuple[StarRules, str]] = [
    (replace(RULES, places=touched), "cells that no hint touches are skipped. They can hold stars"),
    (replace(NO_TOTAL, places=touched), f"{_NO_TOTAL}, and cells that no hint touches are skipped"),
    (NO_TOTAL, _NO_TOTAL),
    (replace(RULES, may_fall_short=True), f"{_NO_TOTAL} unless it is exceeded"),
    (replace(RULES, neighbours=_wrapping(SIDE)), _WRAPS),
    (replace(RULES, neighbours=_wrapping(-1)), _WRAPS),  # She looks from the star, not the hint.
    (replace(RULES, neighbours=_wrapping(None)), _WRAPS),
    (replace(RULES, neighbours=_sides), "the four diagonal neighbours are left out"),
    (replace(RULES, hints=_not_zero), "a hint of 0 is ignored"),
    (replace(RULES, places=lambda grid: frozenset(CELLS)), "a star may land on a hint"),
    (replace(RULES, places=_short_of(SIDE - 1)), "the last row and column are never tried"),
    (
        replace(RULES, places=lambda grid: blanks_of(grid) - {CELLS[-1]}),
        "the search ends one cell early, so the last cell never gets a star",
    ),
]
_OTHER_COORDINATES: list[tuple[Callable[[Cell], Cell], str]] = [
    (lambda cell: (cell[1], cell[0]), "row and column are swapped. A star is (row, column)"),
    (lambda cell: (cell[0] - 1, cell[1] - 1), "cells are counted from 1. The first is (0, 0)"),
]


def telling_boards() -> Iterator[Grid]:
    """For each wrong idea of a cell's neighbours, a board that only that idea solves.

    A solver with such a slip gives [] for nearly every proper board, whichever slip it is.
    """
    stars = frozenset(CELLS[::5])  # Ten, with some on each edge.
    for rules, _ in _OTHER_RULES:
        if rules.neighbours is not around:
            yield grid_of({c: len(rules.neighbours(c) & stars) for c in CELLS if c not in stars})


def name_slip(answers: Mapping[Grid, Stars]) -> str:
    """A known slip that explains every one of these answers, right and wrong, or nothing."""
    if not any(answers.values()):
        return ""
    if set(answers.values()) - {frozenset()} == set(RULES.solutions(EXAMPLE)) and len(answers) > 2:
        return "only the example's answer is ever given"
    for move, slip in _OTHER_COORDINATES:
        if _fit(RULES, {grid: frozenset(map(move, stars)) for grid, stars in answers.items()}):
            return slip
    return next((slip for rules, slip in _OTHER_RULES if _fit(rules, answers)), "")


def _fit(rules: StarRules, answers: Mapping[Grid, Stars]) -> bool:
    given = all(rules.allow(grid, stars) for grid, stars in answers.items() if stars)
    return given and all(
        rules.allow(grid, stars) or not rules.solutions(grid)
        for grid, stars in answers.items()
        if not stars
    )
