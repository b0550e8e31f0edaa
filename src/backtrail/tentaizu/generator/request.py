"""What is asked for, and the requests that can be refused at sight."""

from dataclasses import dataclass

from backtrail.checks import at_least
from backtrail.errors import InputError
from backtrail.tentaizu.board import MAX_SIDE, Total, checked_total
from backtrail.tentaizu.deduction import GRADES
from backtrail.tentaizu.generator.sky import most_stars_seen
from backtrail.words import listed, plural, quoted

CELLS_PER_STAR = 5


@dataclass(frozen=True)
class Request:
    """A kind of puzzle. `total` is `stars`, or None if the puzzle keeps their number to itself."""

    height: int
    width: int
    stars: int
    total: int | None
    grade: str | None

    @property
    def may_use_total(self) -> bool:
        return self.total is not None and self.grade not in ("easy", "medium")

    def describe(self, noun: str) -> str:
        """Such as `hard 7×7 puzzle with 10 stars`."""
        total = "without a total" if self.total is None else f"with {plural(self.total, 'star')}"
        return f"{self.grade or ''} {self.height}×{self.width} {noun} {total}".lstrip()


def checked_request(rows: int, columns: int, total: Total, grade: str | None) -> Request:
    height, width = _side(rows, "rows"), _side(columns, "columns")
    if grade is not None and not (isinstance(grade, str) and grade in GRADES):
        raise InputError(f"There is no grade {quoted(str(grade))}. Choose {listed(GRADES, 'or')}.")
    usual = max(round(height * width / CELLS_PER_STAR), min(1, height * width - 1))
    stated = usual if total is ... else checked_total(total)
    request = Request(height, width, usual if stated is None else stated, stated, grade)
    _refuse_the_impossible(request)
    return request


def _side(value: int, lines: str) -> int:
    side = at_least(1, value, f"The number of {lines}")
    if side > MAX_SIDE:
        raise InputError(
            f"The board is over the limit of {MAX_SIDE}×{MAX_SIDE}. Ask for fewer {lines}."
        )
    return side


def _refuse_the_impossible(request: Request) -> None:
    cells, stars, grade = request.height * request.width, request.stars, request.grade
    size = f"{request.height}×{request.width}"
    if stars > cells:
        raise InputError(
            f"There is no room for {plural(stars, 'star')} in the {plural(cells, 'cell')} of a "
            f"board of {size}. Ask for fewer stars or a larger board."
        )
    if grade == "hard" and request.total is None:
        raise InputError(
            "A hard puzzle is one that is solved with the total, so it must have one. "
            "Give a number of stars, or choose another grade."
        )
    most = most_stars_seen(request.height, request.width)
    if not request.may_use_total and stars > most:
        raise InputError(
            f"Every star of {'an easy' if grade == 'easy' else 'a medium'} puzzle touches a hint, "
            f"so a board of {size} holds at most {most:,}. Ask for fewer stars or another grade."
        )
    if grade in ("medium", "expert") and stars in (0, cells):
        raise InputError(
            f"There is no {request.describe('puzzle')}: easier rules always solve it. "
            "Ask for another number of stars or another grade."
        )
