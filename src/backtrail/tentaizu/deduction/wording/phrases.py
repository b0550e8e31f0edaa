"""The small phrases of an explanation.

Amounts are spelt out, to keep them apart from the hints' own digits.
"""

from collections.abc import Collection, Iterable, Sequence

from backtrail.core.words import cell_name, listed
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.deduction.working_board import Fact, split

NUMBERS = "no one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
LONGEST_LIST = 24  # A longer list of cells or hints is cut short,
MOST_NAMED = 8  # after this many.


def number(count: int) -> str:
    return NUMBERS[count] if 0 <= count < len(NUMBERS) else f"{count:,}"


def amount(count: int, noun: str) -> str:
    """A count in words, with its noun.

    >>> amount(1, "star"), amount(3, "open cell"), amount(40, "star")
    ('one star', 'three open cells', '40 stars')
    """
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def is_are(count: int) -> str:
    return "is" if count == 1 else "are"


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def sentence(clause: str) -> str:
    return f"{capitalised(clause)}."


def cell_names(cells: Iterable[Cell]) -> str:
    return listed(map(cell_name, sorted(cells)))


def some_cells(cells: Sequence[Cell]) -> str:
    return _shortened([cell_name(cell) for cell in cells], "other cell")


def hint_names(board: Board, hints: Iterable[Cell]) -> str:
    return _shortened([f"the {board[hint]} at {cell_name(hint)}" for hint in hints], "other hint")


def _shortened(names: list[str], noun: str) -> str:
    """A list, for as long as a reader will bear."""
    if len(names) > LONGEST_LIST:
        names = [*names[:MOST_NAMED], amount(len(names) - MOST_NAMED, noun)]
    return listed(names)


def verdict(facts: Iterable[Fact]) -> str:
    """What some cells hold.

    >>> verdict([((0, 0), True), ((0, 1), False), ((1, 1), False)])
    'r1c1 is a star, and r1c2 and r2c2 are empty'
    """
    stars, empty = split(facts)
    parts = [(stars, True), (empty, False)]
    clauses = [holds(cells, star) for cells, star in parts if cells]
    return (" and " if len(stars) == len(empty) == 1 else ", and ").join(clauses)


def holds(cells: Collection[Cell], star: bool) -> str:
    """That these cells are stars, or that they are empty."""
    stars = "a star" if len(cells) == 1 else "stars"
    return f"{cell_names(cells)} {is_are(len(cells))} {stars if star else 'empty'}"
