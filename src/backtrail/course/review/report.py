"""What a review found, as data."""

import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from backtrail.core.words import plural
from backtrail.course.assignment import total
from backtrail.course.submission import Place

Status = Literal["pass", "fail", "skip"]

WIDTH = 100
INDENT = " " * 8


@dataclass(frozen=True)
class Picture:
    """A grid of short texts, from the top row down. `marked` are the cells to look at."""

    title: str
    rows: tuple[tuple[str, ...], ...]
    marked: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Case:
    """The smallest input found to fail. `board`, `call` and `typed` let a trace run it again."""

    pictures: tuple[Picture, ...] = ()
    board: tuple[str, ...] | None = None
    call: str | None = None
    typed: tuple[str, ...] = ()

    @property
    def can_trace(self) -> bool:
        return bool(self.board or self.call)


@dataclass(frozen=True)
class Finding:
    """The result of one check, which is worth `points`. `slow` means that time cut it short.

    A skipped check is `by_hand` unless the cause is a failure of hers that the review reports.
    `slip` is a key of `SLIPS`. `explanation` is the `message` without its pictures.
    """

    name: str
    status: Status
    message: str
    slow: bool = False
    points: float = 1
    by_hand: bool = False
    slip: str | None = None
    place: Place | None = None
    case: Case | None = None
    explanation: str = ""

    @property
    def score(self) -> float:
        return self.points if self.status == "pass" else 0

    def to_json(self) -> dict[str, Any]:
        record = asdict(self) | {"score": self.score, "place": self.place and self.place._asdict()}
        return record | {"explanation": self.explanation or self.message}


@dataclass(frozen=True)
class Review:
    """One submission's findings. `notes` tell where it departs from the exercise in style only.

    `exercise` is None if the file answers none, or cannot be read. As a string, it is the report
    for the student.
    """

    file: str
    exercise: str | None
    checks: tuple[Finding, ...]
    notes: tuple[str, ...] = ()

    @property
    def score(self) -> float:
        """The points of the requirements that were seen to be met."""
        return total([check.score for check in self.checks])

    @property
    def max_score(self) -> float:
        return total([check.points for check in self.checks])

    @property
    def passed(self) -> bool:
        """Whether every check passed. A skipped one did not."""
        return all(check.status == "pass" for check in self.checks)

    @property
    def failed(self) -> bool:
        return any(check.status == "fail" for check in self.checks)

    @property
    def slow(self) -> bool:
        return any(check.slow for check in self.checks)

    @property
    def to_mark_by_hand(self) -> tuple[Finding, ...]:
        """The checks that could not be made. `score` has none of their points."""
        return tuple(check for check in self.checks if check.by_hand)

    @property
    def summary(self) -> str:
        words = [self.exercise or "no exercise", f"{self.score} of {self.max_score} points"]
        if self.to_mark_by_hand:
            words.append(f"with {plural(len(self.to_mark_by_hand), 'check')} to mark by hand")
        return ", ".join(words + ["but slow"] * self.slow)

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "exercise": self.exercise,
            "passed": self.passed,
            "score": self.score,
            "max_score": self.max_score,
            "slow": self.slow,
            "to_mark_by_hand": [check.name for check in self.to_mark_by_hand],
            "checks": [check.to_json() for check in self.checks],
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        lines = [f"{self.file}: {self.summary}"]
        for check, following in zip(self.checks, [*self.checks[1:], None], strict=True):
            status = "FAIL" if check.status == "fail" else check.status
            lines.append(f"  {status}  {check.name}" + " (to mark by hand)" * check.by_hand)
            is_repeated = following and following.message == check.message
            if (check.status != "pass" or check.slow) and not is_repeated:
                lines += _wrapped(check.message, INDENT)
        for note in self.notes:
            lines += _wrapped(note, "  note  ")
        # A file's name or an error's text must not be able to steer the terminal.
        return "".join(c if c.isprintable() or c == "\n" else " " for c in "\n".join(lines))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook shows the report."""
        printer.text(str(self))


def _wrapped(text: str, start: str) -> Iterator[str]:
    """Lines for a terminal. Those that are indented, as pictures and code are, stay whole."""
    for line in text.split("\n"):
        if line.startswith(" "):
            yield start + line
        else:
            yield from textwrap.wrap(line, WIDTH, initial_indent=start, subsequent_indent=INDENT)
        start = INDENT
