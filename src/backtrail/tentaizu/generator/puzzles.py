"""Making puzzles until a request is met, or until it is plain that it cannot be."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import at_least, check_seed
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural, quoted
from backtrail.tentaizu.analysis import tuned_small_boards
from backtrail.tentaizu.board import BLANK, MAX_SIDE, STAR, Board, Cell, Total, checked_total
from backtrail.tentaizu.deduction.deducer import Rating, grade_beyond_hints, grade_by_hints, rate
from backtrail.tentaizu.deduction.position import Position
from backtrail.tentaizu.deduction.steps import GRADES
from backtrail.tentaizu.formats.notations import to_address
from backtrail.tentaizu.generator.draft import Request, scatter, scatter_symmetric
from backtrail.tentaizu.generator.dropping import drop_hints, drop_hints_at_grade
from backtrail.tentaizu.generator.swaps import tuned_search

# Giving up is measured in work, not time, so that a seed has the same outcome on every machine.
MAX_CELLS_TRIED = 60_000
MAX_TRIES = 3000
MIN_TRIES = 10
STRICT_TRIES = 60  # After these, a puzzle that only just has its grade will do.

CELLS_PER_STAR = 5
SYMMETRIES = ("turn", "mirror")  # By half a turn, and from left to right.

Grades = str | Sequence[str] | None


@dataclass(frozen=True)
class NewPuzzle:
    """A new board, with its one solution."""

    board: Board
    stars: tuple[Cell, ...]
    needs_total: bool

    @property
    def address(self) -> str | None:
        """The puzzle at puzz.link, unless it needs its total, which an address cannot hold."""
        return None if self.needs_total else to_address(self.board)

    def rating(self, budget: Budget) -> Rating:
        return rate(self.board, frozenset(self.stars), budget)

    def to_json(self, budget: Budget | None = None) -> dict[str, object]:
        """The puzzle as plain data, with its grade and its difficulty."""
        board, rating = self.board, self.rating(as_budget(budget))
        return {
            "rows": list(board.rows),
            "total": board.total,
            "size": [board.height, board.width],
            "grade": rating.grade,
            "difficulty": rating.difficulty,
            "hints": len(board.hints),
            "stars": [list(star) for star in self.stars],
            "address": self.address,
        }


def generate(
    rows: int = 7,
    columns: int = 7,
    total: Total = ...,
    grade: str | None = None,
    seed: int | None = None,
    *,
    symmetry: str | None = None,
    budget: Budget | None = None,
) -> Board:
    """A new puzzle with exactly one solution, and no hint that could be dropped.

    `total` is the number of stars; left out, it is a fifth of the cells. With None a fifth are
    stars too, but the puzzle does not say so. With a `grade` (`"easy"`, `"medium"`, `"hard"` or
    `"expert"`), the puzzle has just that grade, and keeps the hints that its rules need. With a
    `symmetry` (`"turn"` or `"mirror"`), its hints lie in pairs, and no pair could be dropped.

    >>> print(generate(3, 6, total=4, grade="medium", seed=1))
    stars: 4
    .1..2.
    ..2.32
    11..2.
    """
    return next(
        generate_many(1, rows, columns, total, grade, seed, symmetry=symmetry, budget=budget)
    )


def generate_many(
    count: int,
    rows: int = 7,
    columns: int = 7,
    total: Total = ...,
    grade: Grades = None,
    seed: int | None = None,
    *,
    symmetry: str | None = None,
    budget: Budget | None = None,
) -> Iterator[Board]:
    """So many puzzles as from `generate`. No two share an answer, even turned or mirrored.

    A list of grades shares `count` evenly, the easiest first. If the board is too small to have
    so many puzzles, `InputError` follows the last that was found.
    """
    puzzles = new_puzzles(
        count, rows, columns, total, grade, seed, symmetry=symmetry, budget=budget
    )
    return (puzzle.board for puzzle in puzzles)


def new_puzzles(
    count: int,
    rows: int = 7,
    columns: int = 7,
    total: Total = ...,
    grade: Grades = None,
    seed: int | None = None,
    *,
    symmetry: str | None = None,
    budget: Budget | None = None,
) -> Iterator[NewPuzzle]:
    """The boards of `generate_many`, each with what else is known about it."""
    count = at_least(0, count, "The number of puzzles")
    grades = grade if isinstance(grade, list | tuple) else [grade]
    checked = {_request(rows, columns, total, name, symmetry) for name in grades or [None]}
    requests = sorted(checked, key=lambda request: (None, *GRADES).index(request.grade))
    if 0 < count < len(requests):
        cause = f"{len(requests)} grades take at least {len(requests)} puzzles. Ask for more."
        raise InputError(cause, option="count")
    each, more = divmod(count, len(requests))
    order = {request: each + (place < more) for place, request in enumerate(requests)}
    return _different_puzzles(order, check_seed(seed), as_budget(budget))


def load_tuned(budget: Budget) -> None:
    """Load all the compiled code now, so that no later call waits for it."""
    from backtrail.tentaizu.engine.solver import tuned_solver
    from backtrail.tentaizu.odds import tuned_counter

    for tier in (tuned_small_boards, tuned_counter, tuned_search, tuned_solver):
        tier.load(budget)


def _different_puzzles(
    order: Mapping[Request, int], seed: int | None, budget: Budget
) -> Iterator[NewPuzzle]:
    answers: set[tuple[str, ...]] = set()
    wanted = sum(order.values())
    for request, count in order.items():
        random = _random_for(request, seed)
        tries = max(MIN_TRIES, min(MAX_CELLS_TRIED // request.cells, MAX_TRIES))
        strict_tries = min(tries, STRICT_TRIES) if request.grade == "hard" else 0
        for made in range(count):
            budget.report("Making puzzles", len(answers), wanted if wanted > 1 else None)
            for tries_left in range(strict_tries + tries, 0, -1):
                budget.check()
                puzzle = _attempt(request, random, budget, strict=tries_left > tries)
                if puzzle and not (answers and answer_key(puzzle.board, puzzle.stars) in answers):
                    break
            else:
                raise InputError(_why_no_more(request, made, tries))
            yield puzzle
            answers.add(answer_key(puzzle.board, puzzle.stars))


def _random_for(request: Request, seed: int | None) -> Random:
    """Each grade and symmetry has its own stream, or one seed would give them the same stars."""
    if seed is None or not (request.grade or request.symmetry):
        return Random(seed)
    return Random(f"{seed:x} {request.grade} {request.symmetry}")


def _attempt(request: Request, random: Random, budget: Budget, strict: bool) -> NewPuzzle | None:
    """A puzzle from one random draft, unless it turns out too easy."""
    height, width, grade = request.height, request.width, request.grade
    draft = (
        scatter_symmetric(request, random, budget)
        if request.symmetry
        else scatter(height, width, request.stars, random, all_seen=not request.may_use_total)
    )
    if draft is None:
        return None
    if grade is None or grade == "expert":  # An expert solves whatever has one solution.
        needs_total = drop_hints(draft, request.may_use_total, budget)
    else:
        drop_hints_at_grade(draft, grade, budget)
        needs_total = grade == "hard"
    board, stars = draft.board(request.total), tuple(map(draft.place, sorted(draft.stars)))
    if grade:
        position = Position(board)
        by_hints, left = grade_by_hints(position, budget), position.left or 0
        if strict and min(left, len(position.open) - left) <= 1:  # The total has too little to do.
            return None
        if grade != (by_hints or grade_beyond_hints(position, frozenset(stars), budget)):
            return None
    return NewPuzzle(board, stars, needs_total)


def answer_key(board: Board, stars: Iterable[Cell]) -> tuple[str, ...]:
    """The same rows for an answer however it is turned or mirrored."""
    grid = [[BLANK] * board.width for _ in range(board.height)]
    for row, column in stars:
        grid[row][column] = STAR
    views = [tuple(map("".join, lines)) for lines in (grid, zip(*grid, strict=True))]
    views += [rows[::-1] for rows in views]
    views += [tuple(row[::-1] for row in rows) for rows in views]
    return min(views)


def _why_no_more(request: Request, made: int, tries: int) -> str:
    if made:
        return (
            f"Found only {plural(made, 'different puzzle')} ({request}), and no other in "
            f"{tries:,} more tries. No two may share an answer, even turned or mirrored. "
            "Ask for fewer puzzles or a larger board."
        )
    return (
        f"Found no such puzzle ({request}): {tries:,} tries gave none, so there may be none. "
        "Ask for a larger board, another number of stars or another grade."
    )


def _request(rows: int, columns: int, total: Total, grade: Any, symmetry: str | None) -> Request:
    """What is asked for, unless it can be refused at sight."""
    height = at_least(1, rows, "The number of rows")
    width = at_least(1, columns, "The number of columns")
    if max(height, width) > MAX_SIDE:
        raise InputError(f"The board is over the limit of {MAX_SIDE}×{MAX_SIDE}. Make it smaller.")
    for noun, value, names in (("grade", grade, GRADES), ("symmetry", symmetry, SYMMETRIES)):
        if value is not None and not (isinstance(value, str) and value in names):
            choices = listed(names, "or")
            raise InputError(f"There is no {noun} {quoted(str(value))}. Choose {choices}.")
    cells, size = height * width, f"{height}×{width}"
    usual = max(round(cells / CELLS_PER_STAR), min(1, cells - 1))
    total = usual if total is ... else checked_total(total)
    stars = usual if total is None else total
    request = Request(height, width, stars, total, grade, symmetry)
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
    most = cells - len(range(0, height, 3)) * len(range(0, width, 3))  # A hint in each 3×3 block.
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
    return request
