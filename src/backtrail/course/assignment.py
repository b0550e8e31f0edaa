"""An exercise as one course sets it: the size, the names, and the points for each check."""

import math
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from typing import Any, NamedTuple

from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.io import PathLike
from backtrail.io.text import read_text, source_name

EXERCISES = ("tentaizu", "queens", "jigsaw")

MIN_SIDE, MAX_SIDE = 4, 12
MAX_STARS = 20
MAX_POINTS = 1_000_000
MAX_ASSIGNMENT_BYTES = 2**20


class Size(NamedTuple):
    rows: int
    columns: int
    stars: int = 0


SIZES = {"tentaizu": Size(7, 7, 10), "queens": Size(5, 5), "jigsaw": Size(10, 10)}
VARIABLE = {"tentaizu": Size._fields, "queens": (), "jigsaw": ("rows", "columns")}
NAMES = {
    "tentaizu": ["solve"],
    "queens": [
        *("NQueens", "N", "state", "set_state"),
        *("generate_random_state", "_is_valid", "count_attacking_pairs"),
    ],
    "jigsaw": [
        *("PuzzlePiece", "secret_id", "connected_pieces", "connect_to"),
        *("Puzzle", "pieces", "random_piece", "p_solve", "p_solve_table"),
    ],
}
# The checks, in the order in which they are made. What an exercise is about weighs most.
POINTS: dict[str, dict[str, float]] = {
    "tentaizu": {
        "the file runs": 1,
        "solve returns cells": 1,
        "the example board": 1,
        "other boards": 4,
        "exactly ten stars": 2,
        "stars that touch no hint": 1,
        "no solution gives []": 2,
        "several solutions": 1,
        "the recursion is real": 6,
        "a second call": 1,
    },
    "queens": {
        "the file runs": 1,
        "the class NQueens": 1,
        "the menu takes a typed state": 1,
        "the menu refuses a bad state": 1,
        "a random state is valid": 2,
        "the menu offers a random state": 1,
        "the constructor sets N and state": 1,
        "__str__ describes the state": 1,
        "_is_valid accepts a good state": 1,
        "_is_valid refuses other characters": 1,
        "_is_valid refuses a wrong length": 1,
        "_is_valid refuses a row off the board": 1,
        "the test code runs": 1,
        "attacking pairs": 6,
    },
    "jigsaw": {
        "the file runs": 1,
        "a new piece": 1,
        "connect_to": 1,
        "__str__ gives the secret_id": 1,
        "the puzzle has 100 pieces": 1,
        "secret_id is the coordinates": 1,
        "neighbours are connected": 2,
        "each link is made once": 1,
        "random_piece": 2,
        "p_solve joins every piece": 4,
        "p_solve keeps each draw that fits": 2,
        "p_solve prints the number of draws": 2,
        "the recursion is real": 5,
        "the fit is judged by connected_pieces": 2,
        "a second puzzle": 1,
        "the table holds the order": 3,
    },
}


@dataclass(frozen=True)
class Assignment:
    """How a course departs from the exercises as they were set. What is left out stays as it was.

    With no `exercise`, each key holds for the exercises that have it.

    >>> mine = Assignment("tentaizu", variant={"stars": 8}, points={"a second call": 0})
    >>> mine.size("tentaizu"), mine.max_score("tentaizu")
    (Size(rows=7, columns=7, stars=8), 18)
    """

    exercise: str | None = None
    variant: Mapping[str, int] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)
    points: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.exercise is not None:
            _require_known([self.exercise], EXERCISES, "exercise")
        for table in ("variant", "names", "points"):
            if not isinstance(getattr(self, table), Mapping):
                raise InputError(f"{table} is a table. Write [{table}], with its keys below.")
        exercises = [self.exercise] if self.exercise else EXERCISES
        self._check_variant(exercises)
        _require_known(self.names, [name for each in exercises for name in NAMES[each]], "name")
        for name, new in self.names.items():
            if not (isinstance(new, str) and new.isidentifier()):
                raise InputError(f"The course's name for {name} is no Python name: {new!r:.40}.")
        checks = [name for e in exercises for name in (*POINTS[e], *self.titles(e).values())]
        _require_known(self.points, checks, "check")
        for name, points in self.points.items():
            if type(points) not in (int, float) or not 0 <= points <= MAX_POINTS:
                raise InputError(
                    f"“{name}” is worth from 0 to {MAX_POINTS:,} points, not {points!r:.40}."
                )
        if not all(map(self.points_for, exercises)):
            raise InputError("Every check is worth 0 points, which leaves nothing to review.")

    def _check_variant(self, exercises: Collection[str]) -> None:
        keys = [key for each in exercises for key in VARIABLE[each]]
        if self.variant and not keys:
            raise InputError("The queens exercise has no variant: every N from 1 to 9 is tried.")
        _require_known(self.variant, keys, "key of the variant")
        for key, value in self.variant.items():
            least, most = (2, MAX_STARS) if key == "stars" else (MIN_SIDE, MAX_SIDE)
            if type(value) is not int or not least <= value <= most:
                raise InputError(
                    f"{key} is a whole number from {least} to {most}, not {value!r:.40}."
                )
        rows, columns, stars = self.size("tentaizu")
        most = rows * columns * 2 // 5
        if stars > most and (self.exercise == "tentaizu" or "stars" in self.variant):
            raise InputError(f"A {rows}×{columns} Tentaizu takes up to {most} stars, not {stars}.")

    def size(self, exercise: str) -> Size:
        changes = {key: value for key, value in self.variant.items() if key in VARIABLE[exercise]}
        return SIZES[exercise]._replace(**changes)

    def titles(self, exercise: str) -> dict[str, str]:
        """For each check that this variant has, its name in a review. Two names hold a number."""
        titles = {name: name for name in POINTS[exercise]}
        rows, columns, stars = size = self.size(exercise)
        if exercise == "jigsaw":
            titles["the puzzle has 100 pieces"] = f"the puzzle has {rows * columns} pieces"
        elif size != SIZES[exercise]:
            del titles["the example board"]
            if stars != SIZES[exercise].stars:
                titles["exactly ten stars"] = f"exactly {stars} stars"
        return titles

    def points_for(self, exercise: str) -> dict[str, float]:
        """What each check is worth, by its name in a review. One that is worth 0 is left out."""
        worth = {
            title: self.points.get(title, self.points.get(name, POINTS[exercise][name]))
            for name, title in self.titles(exercise).items()
        }
        return {title: points for title, points in worth.items() if points}

    def max_score(self, exercise: str) -> float:
        return total(self.points_for(exercise).values())

    def to_json(self) -> dict[str, Any]:
        tables = {name: dict(getattr(self, name)) for name in ("variant", "names", "points")}
        return {"exercise": self.exercise, **tables}


def total(points: Collection[float]) -> float:
    """A sum of points, as it would be written.

    >>> total([0.1, 0.2]), total([1.5, 1.5])
    (0.3, 3)
    """
    exact = round(math.fsum(points), 6)
    return int(exact) if exact.is_integer() else exact


def read_assignment(path: PathLike) -> Assignment:
    """The assignment in a TOML file."""
    text, name = read_text(path, MAX_ASSIGNMENT_BYTES), source_name(path)
    try:
        tables = tomllib.loads(text)
        _require_known(tables, [each.name for each in fields(Assignment)], "key")
        return Assignment(**tables)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}.") from None


def as_assignment(given: Assignment | PathLike | None, exercise: str | None = None) -> Assignment:
    """An assignment or its file, with the exercise that the caller named beside it."""
    assignment = given or Assignment()
    if not isinstance(assignment, Assignment):
        assignment = read_assignment(assignment)
    if exercise and assignment.exercise not in (None, exercise):
        raise InputError(f"The assignment is for {assignment.exercise}, not for {exercise}.")
    return replace(assignment, exercise=exercise or assignment.exercise)


def _require_known(keys: Collection[Any], known: Collection[str], noun: str) -> None:
    for key in (str(key) for key in keys if key not in known):
        choices = list(dict.fromkeys(known))
        if near := get_close_matches(key[:200].lower(), choices):
            advice = f"Did you mean {listed(map(repr, near), 'or')}?"
        else:
            advice = f"There are {listed(map(repr, choices))}."
        raise InputError(f"There is no {noun} {quoted(key, 60)}. {advice}")
