"""What is asked for, and the requests that can be refused at sight."""

from collections.abc import Sequence
from dataclasses import dataclass

from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural, quoted
from backtrail.tentaizu.board import MAX_SIDE, Total, checked_total
from backtrail.tentaizu.deduction.steps import GRADES

CELLS_PER_STAR = 5
SYMMETRIES = ("turn", "mirror")  # By half a turn, and from left to right.

Grades = str | Sequence[str] | None


@dataclass(frozen=True)
class Request:
    """A kind of puzzle. `total` is `stars`, or None if the puzzle keeps their number to itself."""

    height: int
    width: int
    stars: int
    total: int | None
    grade: str | None
    symmetry: str | None = None

    def __str__(self) -> str:
        total = "no total" if self.total is None else plural(self.total, "star")
        symmetry = self.symmetry and f"{self.symmetry} symmetry"
        return ", ".join(filter(None, [f"{self.height}×{self.width}", total, self.grade, symmetry]))

    @property
    def cells(self) -> int:
        return self.height * self.width

    @property
    def by_local_rules(self) -> bool:
        """Whether rules 1 and 2 must be enough, so that no search is needed."""
        return self.grade in ("easy", "medium")

    @property
    def may_use_total(self) -> bool:
        return self.total is not None and not self.by_local_rules


def checked_order(
    count: int, rows: int, columns: int, total: Total, grade: Grades, symmetry: str | None
) -> dict[Request, int]:
    """How many puzzles to make of each kind, easiest first. The grades share `count` evenly."""
    count = at_least(0, count, "The number of puzzles")
    named = grade if isinstance(grade, list | tuple) else [grade]
    checked = {checked_request(rows, columns, total, name, symmetry) for name in named or [None]}
    requests = sorted(checked, key=lambda request: (None, *GRADES).index(request.grade))
    if 0 < count < len(requests):
        raise InputError(
            f"{len(requests)} grades take at least {len(requests)} puzzles. Ask for more.",
            option="count",
        )
    each, more = divmod(count, len(requests))
    return {request: each + (place < more) for place, request in enumerate(requests)}


def checked_request(
    rows: int, columns: int, total: Total, grade: object, symmetry: object = None
) -> Request:
    height, width = _side(rows, "rows"), _side(columns, "columns")
    choices = _choice(grade, GRADES, "grade"), _choice(symmetry, SYMMETRIES, "symmetry")
    usual = max(round(height * width / CELLS_PER_STAR), min(1, height * width - 1))
    stated = usual if total is ... else checked_total(total)
    request = Request(height, width, usual if stated is None else stated, stated, *choices)
    _refuse_the_impossible(request)
    return request


def most_stars_seen(height: int, width: int) -> int:
    """The most stars that can all touch a hint: each 3×3 block needs one.

    >>> most_stars_seen(7, 7)
    40
    """
    return height * width - len(range(0, height, 3)) * len(range(0, width, 3))


def _choice(value: object, names: Sequence[str], noun: str) -> str | None:
    if value is None or (isinstance(value, str) and value in names):
        return value
    raise InputError(f"There is no {noun} {quoted(str(value))}. Choose {listed(names, 'or')}.")


def _side(value: int, lines: str) -> int:
    side = at_least(1, value, f"The number of {lines}")
    if side > MAX_SIDE:
        raise InputError(
            f"The board is over the limit of {MAX_SIDE}×{MAX_SIDE}. Ask for fewer {lines}."
        )
    return side


def _refuse_the_impossible(request: Request) -> None:
    cells, stars, grade = request.cells, request.stars, request.grade
    size = f"{request.height}×{request.width}"
    if stars > cells:
        raise InputError(
            f"Too many stars: {size} has room for {cells:,}, not {stars:,}. "
            "Ask for fewer stars or a larger board."
        )
    if grade == "hard" and request.total is None:
        raise InputError(
            "A hard puzzle is one that is solved with the total, so it must have one. "
            "Give a number of stars, or choose another grade."
        )
    most = most_stars_seen(request.height, request.width)
    if not request.may_use_total and stars > most:
        raise InputError(
            f"Too many stars: at grade {grade} every star touches a hint, so "
            f"{size} has room for {most:,}, not {stars:,}. Ask for fewer stars or another grade."
        )
    if grade not in (None, "easy") and stars in (0, cells):
        raise InputError(
            f"There is no such puzzle ({request}): easier rules always solve it. "
            "Ask for another number of stars or another grade."
        )
