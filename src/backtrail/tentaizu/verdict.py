"""All that there is to say about solving one board: its analysis, its clash and its grade."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from backtrail.core.budget import Budget
from backtrail.core.errors import LimitReached
from backtrail.tentaizu.analysis import Analysis, analyze
from backtrail.tentaizu.board import Board, Scene

if TYPE_CHECKING:
    from backtrail.tentaizu.deduction.clash import Clash

MAX_CLASH_SECONDS = 15.0  # How long a verdict waits for its clash to be made minimal.


@dataclass(frozen=True)
class Verdict:
    """The analysis stands even where a limit is reached before the clash or the grade is found."""

    analysis: Analysis
    clash: "Clash | None" = None
    grade: str | None = None
    difficulty: float | None = None
    wants_grade: bool = False

    @property
    def grade_was_cut_short(self) -> bool:
        return self.wants_grade and self.analysis.status == "unique" and self.grade is None

    def scene(self) -> Scene:
        """The first solution and where a second differs, or the hints and marks that clash."""
        analysis, clash = self.analysis, self.clash
        wrong = clash.hints + clash.stars + clash.empty if clash else ()
        return Scene(analysis.board, stars=analysis.stars, fresh=analysis.differences, wrong=wrong)

    @property
    def clash_text(self) -> str | None:
        """Why there is no solution, or None if there is one."""
        if self.analysis.status != "none":
            return None
        return str(self.clash or "A limit was reached before the hints that clash were found.")

    @property
    def grade_text(self) -> str | None:
        """The grade, or why there is none. None if no grade was asked for."""
        if not self.wants_grade:
            return None
        if self.grade_was_cut_short:
            return "No grade: a limit was reached before it was found."
        if self.grade is None:
            return "No grade: only a board with one solution has a grade."
        return f"Grade: {self.grade}. Difficulty: {self.difficulty:.2f}."

    def to_json(self) -> dict[str, object]:
        """The analysis, with `clash` if there is no solution, and the grade if it was asked for."""
        record = self.analysis.to_json()
        if self.analysis.status == "none":
            record["clash"] = self.clash.to_json() if self.clash else None
        if self.wants_grade:
            record |= {"grade": self.grade, "difficulty": self.difficulty}
        return record


def reach_verdict(
    board: Board, budget: Budget, *, wants_grade: bool = False, minimal: bool = False
) -> Verdict:
    """Solve a board, and say why it has no solution or, if asked, how hard it is.

    With `minimal`, a clash is shrunk for as long as that takes.

    >>> reach_verdict(Board(["4.", ".."]), Budget()).clash_text
    'The 4 at r1c1 has room for only three stars.'
    """
    analysis = analyze(board, budget=budget)
    clash, grade, difficulty = None, None, None
    # The rules are slow to import, and most boards need neither.
    with suppress(LimitReached):
        if analysis.status == "none":
            from backtrail.tentaizu.deduction.clash import find_clash

            clash = find_clash(board, budget, seconds=math.inf if minimal else MAX_CLASH_SECONDS)
        elif analysis.status == "unique" and wants_grade:
            from backtrail.tentaizu.deduction.deducer import rate

            grade, difficulty = rate(board, frozenset(analysis.stars), budget)
    return Verdict(analysis, clash, grade, difficulty, wants_grade)
