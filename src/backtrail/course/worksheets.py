"""A worksheet of her own for each student, and a key. `render.course.worksheets` draws them.

A sheet depends on the seed and on who she is, and on nothing else. So the class can be sorted,
joined or left without a change to anyone's sheet.
"""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from backtrail import queens, tentaizu
from backtrail.core.budget import Budget, as_budget, continued
from backtrail.core.checks import at_least, seed_or_random
from backtrail.core.drawable import view
from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.course.classes.rosters import MAX_STUDENTS, Student, read_roster, tidy, too_many
from backtrail.io import PathLike

MAX_NAME = 120
STATES_TO_JUDGE = 6
SIZES_TO_COUNT = (5, 6, 7)
SIZE_TO_CLIMB = 5


@dataclass(frozen=True)
class StateToJudge:
    """`flaw` is why the state is not valid for `n` queens, or empty if it is."""

    n: int
    state: str
    flaw: str


@dataclass(frozen=True)
class Climb:
    """A state whose one best `move`, a zero-based (row, column), leads to the state `after`."""

    state: str
    move: tuple[int, int]
    after: str


@dataclass(frozen=True)
class Worksheet:
    student: Student
    board: tentaizu.Board
    stars: tuple[tentaizu.Cell, ...]
    to_judge: tuple[StateToJudge, ...]
    to_count: tuple[str, ...]
    climb: Climb

    @property
    def answers(self) -> tuple[object, ...]:
        """All that she writes down."""
        verdicts = tuple(not each.flaw for each in self.to_judge)
        return (
            self.stars,
            verdicts,
            tuple(map(queens.attacking_pairs, self.to_count)),
            self.climb.move,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.student.name,
            "id": self.student.id or None,
            "tentaizu": {
                "rows": list(self.board.rows),
                "total": self.board.total,
                "stars": [list(star) for star in self.stars],
            },
            "validity": [
                {"n": each.n, "state": each.state, "valid": not each.flaw} for each in self.to_judge
            ],
            "attacks": [{"state": s, "pairs": queens.attacking_pairs(s)} for s in self.to_count],
            "climb": {
                "state": self.climb.state,
                "move": list(self.climb.move),
                "after": self.climb.after,
                "pairs": queens.attacking_pairs(self.climb.after),
            },
        }


@dataclass(frozen=True)
class Worksheets:
    """What to print. The questions are set when first asked for, so a bad title costs no wait."""

    students: list[Student]
    seed: int
    grade: str
    title: str
    paper: str
    budget: Budget

    @cached_property
    def sheets(self) -> list[Worksheet]:
        return _set_questions(self.students, self.seed, self.grade, self.budget)


@dataclass(frozen=True)
class Key:
    """The answers. Its file's properties hold the `checksum` of the file of sheets."""

    worksheets: Worksheets
    checksum: str


@dataclass(frozen=True)
class Handout:
    """`sheets` and `key` are the bytes of two PDF files. `seed` makes the same ones again.

    `notes` say which rows of a roster were left out.
    """

    sheets: bytes = field(repr=False)
    key: bytes = field(repr=False)
    seed: int
    notes: tuple[str, ...]
    _worksheets: list[Worksheet] = field(repr=False)

    def to_json(self) -> list[dict[str, Any]]:
        """Each student's questions and answers."""
        return [sheet.to_json() | {"seed": self.seed} for sheet in self._worksheets]


def make_worksheets(
    students: int | PathLike | Iterable[str],
    seed: int | None = None,
    *,
    grade: str = "medium",
    title: str = "Recursion and search",
    paper: str = "A4",
    budget: Budget | None = None,
) -> Handout:
    """A sheet of her own for each student, and a key. `grade` is the Tentaizu's.

    `students` is a number, the path of a roster, or a list of names. With the same seed, a student
    gets the same sheet whoever else is in the class.
    """
    listed, notes = _read_class(students)
    seed = seed_or_random(seed)
    worksheets = Worksheets(listed, seed, grade, title, paper, as_budget(budget))
    sheets = view("pdf", worksheets)
    key = view("pdf", Key(worksheets, _checksum(sheets)))
    return Handout(sheets, key, seed, notes, worksheets.sheets)


def is_key_of(sheets: Path, key: Path) -> bool:
    """Whether this key was made with this very file of sheets."""
    return key.is_file() and _checksum(sheets.read_bytes()).encode() in key.read_bytes()


def _checksum(sheets: bytes) -> str:
    return f"sheets-{hashlib.sha256(sheets).hexdigest()}"


def _set_questions(
    students: list[Student], seed: int, grade: str, budget: Budget
) -> list[Worksheet]:
    sheets: dict[tuple[object, ...], Worksheet] = {}
    times: Counter[str] = Counter()
    for student in budget.track("Setting questions", students):
        identity = (student.id or student.name).casefold()
        times[identity] += 1  # Two students may have one name.
        random = Random(f"{seed} {times[identity]} {identity}")
        sheet = _worksheet(student, grade, random, continued(budget, None))
        if (twin := sheets.setdefault(sheet.answers, sheet)) is not sheet:
            raise InputError(
                f"By a rare chance, {twin.student} and {student} have the same answers. "
                "Choose another seed.",
                option="seed",
            )
    return list(sheets.values())


def _worksheet(student: Student, grade: str, random: Random, budget: Budget) -> Worksheet:
    [puzzle] = tentaizu.new_puzzles(1, grade=grade, seed=random.getrandbits(64), budget=budget)
    board, stars = puzzle.board, tuple(sorted(puzzle.stars))
    to_count = tuple(_state(n, random) for n in SIZES_TO_COUNT)
    return Worksheet(student, board, stars, _states_to_judge(random), to_count, _climb(random))


def _state(n: int, random: Random) -> str:
    return "".join(random.choices("123456789"[:n], k=n))


def _states_to_judge(random: Random) -> tuple[StateToJudge, ...]:
    """Two to four are not valid, each for a different reason."""
    flaws = random.sample(["short", "long", "letter", "zero", "high"], random.randint(2, 4))
    flaws += [""] * (STATES_TO_JUDGE - len(flaws))
    random.shuffle(flaws)
    return tuple(_spoiled(random.randint(4, 8), flaw, random) for flaw in flaws)


def _spoiled(n: int, flaw: str, random: Random) -> StateToJudge:
    state, place = _state(n, random), random.randrange(n)

    def having(character: str) -> str:
        return state[:place] + character + state[place + 1 :]

    text, why = {
        "": (state, ""),
        "short": (having(""), "too short"),
        "long": (having(state[place] * 2), "too long"),
        "letter": (having(letter := random.choice("aexZ")), f"{letter} is no digit"),
        "zero": (having("0"), "no row 0"),
        "high": (having(str(n + 1)), f"no row {n + 1}"),
    }[flaw]
    return StateToJudge(n, text, why)


def _climb(random: Random) -> Climb:
    """A state with just one best move, so that there is one right answer."""
    while True:
        state = _state(SIZE_TO_CLIMB, random)
        (row, column), *ties = queens.best_moves(queens.move_table(state))
        after = f"{state[:column]}{row + 1}{state[column + 1 :]}"
        if not ties and queens.attacking_pairs(after) < queens.attacking_pairs(state):
            return Climb(state, (row, column), after)


def numbered(number: int) -> Student:
    return Student(f"Sheet {number}")


def _read_class(students: int | PathLike | Iterable[str]) -> tuple[list[Student], tuple[str, ...]]:
    """The class, from a number of students, a roster's path or their names; and notes on it."""
    notes: tuple[str, ...] = ()
    if isinstance(students, str | os.PathLike):
        roster = read_roster(students)
        found, notes = list(roster.students.values()), roster.notes
    elif isinstance(students, Iterable):
        names = list(students)
        if not names or not all(isinstance(name, str) and tidy(name) for name in names):
            raise InputError("Give at least one student, and each as a name that is not empty.")
        found = [Student(tidy(name)) for name in names]
    else:
        count = min(at_least(1, students, "The number of students"), MAX_STUDENTS + 1)
        found = list(map(numbered, range(1, count + 1)))
    if len(found) > MAX_STUDENTS:
        raise too_many("The class")
    for text in (text for student in found for text in (student.name, student.id)):
        if len(text) > MAX_NAME:
            raise InputError(f"{quoted(text)} is over the limit of {MAX_NAME} characters.")
    return found, notes
