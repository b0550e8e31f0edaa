"""What the review of a class found: as data, as a table or a gradebook, and for Gradescope."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from backtrail.core.words import first_few, plural, visible
from backtrail.course.classes.gradebook import Gradebook
from backtrail.course.classes.rosters import Student
from backtrail.course.review.report import Finding, Review
from backtrail.course.submission import Code
from backtrail.io import PathLike
from backtrail.io.writing import atomic_write, output_format

FEEDBACK_ENDING = "feedback.html"

# What only the teacher is told.
FLAGS = {
    "absent": "handed in nothing",
    "no_answer": "handed in nothing that answers the exercise",
    "other_exercise": "answered another exercise than the class",
    "many_answers": "has so many answers that they may be several students'",
    "not_on_roster": "could not be matched to the roster",
    "doubtful": "may be behind work that could not be matched to the roster",
}

FORMATS = ("json", "csv")
SKIPS = {"skip": "Skipped. ", "to mark by hand": "To mark by hand. "}


@dataclass(frozen=True, kw_only=True)
class StudentReview(Review):
    """One student's review for one exercise.

    `files` are all that she handed in, under her own names, and `main` is the one that counts.
    `similar_to` names other students, or the model answer. `flags` are keys of `FLAGS`.
    """

    student: str
    id: str | None
    late: bool = False
    files: tuple[str, ...] = ()
    similar_to: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    main: str | None = None
    code: Code | None = field(default=None, repr=False, compare=False)

    @property
    def who(self) -> str:
        return str(Student(self.student, self.id or ""))

    @property
    def reasons_to_look(self) -> list[str]:
        """Why the teacher should see this one for herself."""
        reasons = [FLAGS[flag] for flag in self.flags if flag != "absent"]
        if self.to_mark_by_hand:
            checks = first_few(check.name for check in self.to_mark_by_hand)
            reasons.append(f"to mark by hand: {checks}")
        if self.similar_to:
            reasons.append(f"similar to {first_few(self.similar_to)}")
        return reasons

    def to_json(self) -> dict[str, Any]:
        return {
            "student": self.student,
            "id": self.id,
            "late": self.late,
            "files": list(self.files),
            **super().to_json(),
            "similar_to": list(self.similar_to),
            "flags": list(self.flags),
        }


@dataclass(frozen=True)
class Feedback:
    """All that one student gets back. `place` is hers in the roster."""

    reviews: tuple[StudentReview, ...]
    file_name: str
    place: int | None


@dataclass(frozen=True)
class Statistics:
    """How a class did in one exercise. Only those who handed in an answer are counted."""

    exercise: str
    reviews: list[StudentReview]

    @property
    def spread(self) -> dict[str, int]:
        """How many got each tenth of the points, and how many got all."""
        tenths = Counter(int(10 * r.score / r.max_score + 1e-9) for r in self.reviews)
        return {f"{10 * tenth}%": tenths[tenth] for tenth in range(11)}

    @property
    def passes(self) -> dict[str, int]:
        checks = [check for review in self.reviews for check in review.checks]
        passed = Counter(check.name for check in checks if check.status == "pass")
        return {check.name: passed[check.name] for check in checks}

    @property
    def slips(self) -> list[tuple[str, int]]:
        """Each slip's code and how many made it, the commonest first."""
        made = (dict.fromkeys(check.slip for check in review.checks) for review in self.reviews)
        return Counter(slip for slips in made for slip in slips if slip).most_common()


@dataclass(frozen=True)
class ClassReview:
    """`exercises` are those that most of the class answered, and `max_score` is their points.

    If the review was `stopped`, by Ctrl-C or its budget, some students are missing.
    """

    students: list[Feedback]
    exercises: tuple[str, ...]
    max_score: float
    gradebook: Gradebook | None = None
    notes: tuple[str, ...] = ()
    stopped: BaseException | None = None

    @property
    def reviews(self) -> list[StudentReview]:
        return [review for student in self.students for review in student.reviews]

    @property
    def statistics(self) -> list[Statistics]:
        answers = [review for review in self.reviews if review.main]
        exercises = Counter(review.exercise or "" for review in answers).most_common()
        return [Statistics(e, [r for r in answers if r.exercise == e]) for e, _ in exercises]

    @property
    def summary(self) -> str:
        passed = sum(all(review.passed for review in each.reviews) for each in self.students)
        return f"{passed} of {plural(len(self.students), 'student')} passed every check."


def save_reviews(reviews: Sequence[Review], path: PathLike) -> None:
    """Write a row for each review to a .csv file, or the best one for Gradescope to a .json."""
    if output_format(path, FORMATS) == "json":
        data = json.dumps(_gradescope(reviews), indent=2).encode() + b"\n"
    else:  # Excel takes a CSV file for UTF-8 only if it begins with a byte order mark.
        data = _table(reviews).encode("utf-8-sig", "replace")
    with atomic_write(path) as stream:
        stream.write(data)


def save_marks(result: ClassReview, path: PathLike) -> list[str]:
    """As `save_reviews`, but a gradebook is filled in. Returns what the teacher should know."""
    if result.gradebook and output_format(path, FORMATS) == "csv":
        return _save_gradebook(result, result.gradebook, path)
    save_reviews(result.reviews, path)
    return []


def _save_gradebook(result: ClassReview, gradebook: Gradebook, path: PathLike) -> list[str]:
    """A mark that is in doubt is left as it was."""
    scores: dict[int, float | None] = {}
    left = []
    for student in result.students:
        first = student.reviews[0]
        counted = [r for r in student.reviews if r.main and r.exercise in result.exercises]
        in_doubt = set(first.flags) - {"absent", "no_answer"}
        if student.place is None or in_doubt or any(r.to_mark_by_hand for r in counted):
            left.append(first.who)
        else:
            scores[student.place] = sum(r.score for r in counted) if counted else None
    with atomic_write(path) as stream:
        stream.write(gradebook.filled(scores, result.max_score))
    notes = [
        f"It is for {gradebook.site}, with the marks under {gradebook.title!r}, "
        f"out of {gradebook.maximum or result.max_score:g}."
    ]
    if gradebook.column is None:
        notes.append("That column is new, so Canvas will ask which assignment it is.")
    if left:
        notes.append(f"It has no mark yet for {first_few(left, len(left))}.")
    return notes


def _gradescope(reviews: Sequence[Review]) -> dict[str, object]:
    """One student's result, out of one exercise's points."""
    if not reviews:
        return {"score": 0, "output": "There is no code to review.", "tests": []}
    best = max(reviews, key=lambda review: review.score / (review.max_score or 1))
    lines = [best.summary, *best.notes]
    if len(reviews) > 1:
        lines.append(f"Of {len(reviews)} answers the best counts: {best.file}.")
    if best.to_mark_by_hand:
        lines.append("Some checks could not be made. They are to mark by hand.")
    if len(best.checks) == 1:
        lines.append(best.checks[0].message)
    tests = [
        {
            "name": check.name,
            "score": check.score,
            "max_score": check.points,
            "status": "passed" if check.status == "pass" else "failed",
            "output": visible(SKIPS.get(_status(check), "") + check.message),
            "output_format": "text",
            "visibility": "visible",
        }
        for check in best.checks
    ]
    output = visible("\n".join(lines))
    return {"score": best.score, "output": output, "output_format": "text", "tests": tests}


def _status(check: Finding) -> str:
    return "to mark by hand" if check.by_hand else check.status


def _table(reviews: Sequence[Review]) -> str:
    rows = list(map(_row, reviews))
    checks = dict.fromkeys(check.name for review in reviews for check in review.checks)
    columns = dict.fromkeys(key for row in rows for key in row if key not in {*checks, "notes"})
    text = io.StringIO()
    table = csv.DictWriter(text, [*columns, *checks, "notes"])
    table.writeheader()
    table.writerows(rows)
    return text.getvalue()


def _row(review: Review) -> dict[str, object]:
    row: dict[str, object] = {}
    notes = list(review.notes)
    if isinstance(review, StudentReview):
        row = {
            "student": _as_text(review.student),
            "id": review.id if review.id and review.id.isalnum() else _as_text(review.id or ""),
            "late": _yes_or_no(review.late),
            "files": _as_text(", ".join(review.files)),
            "similar_to": _as_text(" | ".join(review.similar_to)),
        }
        notes += [f"{FLAGS[flag].capitalize()}." for flag in review.flags]
        notes += [review.checks[0].message] * (not review.main and bool(review.files))
    return row | {
        "file": _as_text(review.file),
        "exercise": review.exercise,
        "passed": _yes_or_no(review.passed),
        "score": review.score,
        "max_score": review.max_score,
        "to mark by hand": sum(check.points for check in review.to_mark_by_hand) or "",
        "slow": _yes_or_no(review.slow),
        **{check.name: _status(check) for check in review.checks},
        "notes": _as_text(" ".join(notes)),
    }


def _yes_or_no(truth: bool) -> str:
    return "yes" if truth else "no"


def _as_text(cell: str) -> str:
    """A cell that a spreadsheet takes for neither a formula, a number nor a date.

    >>> _as_text("=1+1.py"), _as_text("ann.py")
    ("'=1+1.py", 'ann.py')
    """
    cell = "".join(character if character.isprintable() else " " for character in cell)
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after each.
    cell = re.sub(r';(?=[\s"]*[=+\-@])', ";'", cell)
    return f"'{cell}" if re.match(r"\s*([=+\-@]|[\d\s.,:/eE%-]+$)", cell) else cell
