"""Each student's questions and their answers.

A sheet depends on the seed and on who she is, and on nothing else. So the class can be sorted,
joined or left without a change to anyone's sheet.
"""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import Any

from backtrail import tentaizu
from backtrail.core.budget import Budget, continued
from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.course.classes.rosters import (
    LONGEST_NAME,
    MOST_STUDENTS,
    Student,
    read_roster,
    tidy,
)
from backtrail.io import PathLike
from backtrail.queens.board.attacks import attacking_pairs, best_moves, move_table
from backtrail.tentaizu.board import Board, Cell

STATES_TO_JUDGE = 6
SIZES_TO_COUNT = (5, 6, 7)
SIZE_TO_CLIMB = 5


@dataclass(frozen=True)
class StateToJudge:
    """`fault` is why the state is not valid for `n` queens, or empty if it is."""

    n: int
    state: str
    fault: str


@dataclass(frozen=True)
class Climb:
    """A state whose one best `move`, a zero-based (row, column), leads to the state `after`."""

    state: str
    move: tuple[int, int]
    after: str


@dataclass(frozen=True)
class Worksheet:
    student: Student
    board: Board
    stars: tuple[Cell, ...]
    to_judge: tuple[StateToJudge, ...]
    to_count: tuple[str, ...]
    climb: Climb

    @property
    def answers(self) -> tuple[object, ...]:
        """All that she writes down."""
        verdicts = tuple(not each.fault for each in self.to_judge)
        return self.stars, verdicts, tuple(map(attacking_pairs, self.to_count)), self.climb.move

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
                {"n": each.n, "state": each.state, "valid": not each.fault}
                for each in self.to_judge
            ],
            "attacks": [{"state": s, "pairs": attacking_pairs(s)} for s in self.to_count],
            "climb": {
                "state": self.climb.state,
                "move": list(self.climb.move),
                "after": self.climb.after,
                "pairs": attacking_pairs(self.climb.after),
            },
        }


def set_worksheets(
    students: list[Student], seed: int, grade: str, budget: Budget
) -> list[Worksheet]:
    sheets: dict[tuple[object, ...], Worksheet] = {}
    times: Counter[str] = Counter()
    for done, student in enumerate(students):
        budget.report("Setting questions", done, len(students))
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
    board = tentaizu.generate(grade=grade, seed=random.getrandbits(64), budget=budget)
    stars = tuple(sorted(tentaizu.solve(board)))
    to_count = tuple(_state(n, random) for n in SIZES_TO_COUNT)
    return Worksheet(student, board, stars, _states_to_judge(random), to_count, _climb(random))


def _state(n: int, random: Random) -> str:
    return "".join(random.choices("123456789"[:n], k=n))


def _states_to_judge(random: Random) -> tuple[StateToJudge, ...]:
    """Two to four are not valid, each for a different reason."""
    faults = random.sample(["short", "long", "letter", "zero", "high"], random.randint(2, 4))
    faults += [""] * (STATES_TO_JUDGE - len(faults))
    random.shuffle(faults)
    return tuple(_spoiled(random.randint(4, 8), fault, random) for fault in faults)


def _spoiled(n: int, fault: str, random: Random) -> StateToJudge:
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
    }[fault]
    return StateToJudge(n, text, why)


def _climb(random: Random) -> Climb:
    """A state with just one best move, so that there is one right answer."""
    while True:
        state = _state(SIZE_TO_CLIMB, random)
        (row, column), *ties = best_moves(move_table(state))
        after = f"{state[:column]}{row + 1}{state[column + 1 :]}"
        if not ties and attacking_pairs(after) < attacking_pairs(state):
            return Climb(state, (row, column), after)


def numbered(number: int) -> Student:
    return Student(f"Sheet {number}")


def checked_class(students: int | PathLike | Iterable[str]) -> list[Student]:
    """The class, from a number of students, a roster's path, or their names."""
    if isinstance(students, str | os.PathLike):
        found = read_roster(students)
    elif isinstance(students, Iterable):
        names = list(students)
        if not names or not all(isinstance(name, str) and tidy(name) for name in names):
            raise InputError("Give at least one student, and each as a name that is not empty.")
        found = [Student(tidy(name)) for name in names]
    else:
        count = min(at_least(1, students, "The number of students"), MOST_STUDENTS + 1)
        found = list(map(numbered, range(1, count + 1)))
    if len(found) > MOST_STUDENTS:
        raise InputError(
            f"The class is over the limit of {MOST_STUDENTS:,} students. Split it: with the same "
            "seed, each student keeps her sheet."
        )
    for text in (text for student in found for text in (student.name, student.id)):
        if len(text) > LONGEST_NAME:
            raise InputError(f"{quoted(text)} is over the limit of {LONGEST_NAME} characters.")
    return found
