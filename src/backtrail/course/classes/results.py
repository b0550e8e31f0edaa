"""What the review of a class found, as data."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from backtrail.core.words import first_few, plural
from backtrail.course.classes.gradebook import Gradebook
from backtrail.course.classes.rosters import Student
from backtrail.course.review.report import Review
from backtrail.course.submission import Code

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
    fingerprints: frozenset[int] = field(default=frozenset(), repr=False, compare=False)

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
