"""What the three exercises' checks share: how a requirement is declared, and how it fails."""

import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import Any, ClassVar, Concatenate, NamedTuple, ParamSpec, TypeVar

from backtrail.course.assignment import Assignment
from backtrail.course.review import slips
from backtrail.course.review.report import Case, Finding, Picture
from backtrail.course.sandbox.guest import program
from backtrail.course.sandbox.guest.program import Loaded, Program
from backtrail.course.sandbox.guest.protocol import Clue, Failure, NoResult
from backtrail.course.sandbox.host import Guest, GuestLost
from backtrail.course.submission import Place

P = ParamSpec("P")
T = TypeVar("T")
Check = TypeVar("Check", bound=Callable[..., Awaitable[None]])

LOADS = "the file runs"
MAX_LOSSES = 3
MAX_REVIEW_CALLS = 60  # A whole review may take a minute, and so many of one call's limits.
MAX_MESSAGE_CHARACTERS = 10_000


class Drawn(str):
    """A part of a message that is a picture, made of text."""


class Failed(Exception):
    """The requirement is not met. The arguments are the lines of the message."""

    def __init__(
        self,
        *lines: str,
        slip: str | None = None,
        place: Place | None = None,
        case: Case | None = None,
    ) -> None:
        self.lines, self.slip, self.place, self.case = list(filter(None, lines)), slip, place, case


class Skipped(Exception):
    """The check cannot be made. It is `by_hand` unless a failure of hers is the cause."""

    def __init__(self, why: str, by_hand: bool = True) -> None:
        self.why, self.by_hand = why, by_hand


class Requirement(NamedTuple):
    """The method that makes a check, and the earlier checks that must have passed."""

    name: str
    check: Callable[[Any], Awaitable[None]]
    needs: tuple[str, ...]


def requirement(name: str, *needs: str) -> Callable[[Check], Check]:
    """Mark a method as the check of this name in `assignment.POINTS`.

    Its docstring tells the student what is required. It returns, or raises `Failed` or `Skipped`.
    """

    def mark(method: Check) -> Check:
        vars(method)["requirement"] = Requirement(name, method, needs)
        return method

    return mark


class Examiner:
    """Checks one submission. A subclass holds an exercise's requirements."""

    exercise: ClassVar[str]
    requirements: ClassVar[dict[str, Requirement]]

    def __init_subclass__(cls) -> None:
        members = [*vars(Examiner).values(), *vars(cls).values()]
        marked = [each.requirement for each in members if hasattr(each, "requirement")]
        cls.requirements = {each.name: each for each in marked}

    def __init__(self, guest: Guest, assignment: Assignment, seed: int, seconds: float) -> None:
        self.guest, self.assignment, self.seed, self.seconds = guest, assignment, seed, seconds
        self.size = assignment.size(self.exercise)
        self.random = random.Random(seed)
        self.notes: list[str] = []
        self.slowness = ""  # A check sets it to say that time cut it short.
        self.load_seconds = 0.0
        self._findings: dict[str, Finding] = {}
        self._losses, self._can_load = 0, True
        self._deadline = time.monotonic() + 60 + MAX_REVIEW_CALLS * seconds

    @requirement(LOADS)
    async def loads(self) -> None:
        """The file is valid Python, and its definitions run."""
        self._can_load = False
        loaded = await self.load()
        self._can_load = loaded.is_valid
        for failure in loaded.left_out:
            self.note(f"A part of the top level was left out. {self.guest.describe(failure)}")
        if faults := loaded.faults:
            place = self.guest.place(faults[0].file, faults[0].line)
            raise Failed(*map(self.guest.describe, faults[:3]), place=place)

    async def findings(self) -> AsyncIterator[Finding]:
        """The findings that are worth points, in the assignment's order."""
        points = self.assignment.points_for(self.exercise)
        for name, title in self.assignment.titles(self.exercise).items():
            if title in points:
                yield replace(await self._finding(name), name=title, points=points[title])

    async def _finding(self, name: str) -> Finding:
        """A check is made once, and after those that it needs, even if they are worth nothing."""
        if name not in self._findings:
            wanted = self.requirements[name]
            if name != LOADS:
                await self._finding(LOADS)
            needs = wanted.needs if self._can_load else (LOADS,)
            unmet = [
                found for need in needs if (found := await self._finding(need)).status != "pass"
            ]
            self._findings[name] = (
                self._blocked(name, unmet[0]) if unmet else await self._examine(wanted)
            )
        return self._findings[name]

    def _blocked(self, name: str, by: Finding) -> Finding:
        if by.status == "skip":
            return replace(by, name=name, slow=False)
        title = self.assignment.titles(self.exercise)[by.name]
        is_shown = title in self.assignment.points_for(self.exercise)
        return Finding(
            name, "skip", f"“{title}” must pass first." + f"\n{by.message}" * (not is_shown)
        )

    async def _examine(self, wanted: Requirement) -> Finding:
        """Make one check. Its random choices, and hers, depend on the seed and its name alone."""
        self.random.seed(f"{self.seed} {wanted.name}")
        self.slowness = ""
        try:
            try:
                await wanted.check(self)
            except NoResult as error:
                raise self._verdict_on(error) from None
        except Failed as failed:
            message = "\n".join(failed.lines)[:MAX_MESSAGE_CHARACTERS]
            words = "\n".join(line for line in failed.lines if not isinstance(line, Drawn))
            return Finding(
                *(wanted.name, "fail", message),
                slip=failed.slip,
                place=failed.place,
                case=failed.case,
                explanation=words[:MAX_MESSAGE_CHARACTERS],
            )
        except Skipped as skipped:
            return Finding(
                wanted.name, "skip", skipped.why, bool(self.slowness), by_hand=skipped.by_hand
            )
        except GuestLost as loss:
            self._losses += 1
            return Finding(wanted.name, "fail", str(loss))
        message = self.slowness or " ".join((wanted.check.__doc__ or "").split())
        return Finding(wanted.name, "pass", message, bool(self.slowness))

    def _verdict_on(self, error: NoResult) -> Exception:
        is_fault, text, failure = error.problem
        if failure and (is_fault or failure.kind in ("library", "backtrail")):
            return self.failed_by(failure, text)
        if is_fault:
            return Failed(text)
        return Skipped(f"{text:.500} {self.guest.describe(failure) if failure else ''}".strip())

    async def load(self) -> Loaded:
        """Have her code as a new run of Python would, with nothing left of earlier calls."""
        loaded = await self._ask(self.seconds, program.load)
        self.load_seconds = loaded.seconds
        return loaded

    async def ask(
        self, operation: Callable[Concatenate[Program, P], T], *arguments: P.args, **_: P.kwargs
    ) -> T:
        """Ask the guest, which stops a call of hers at the usual limit."""
        return await self.ask_within(self.seconds, operation, *arguments, **_)

    async def ask_within(
        self,
        seconds: float,
        operation: Callable[Concatenate[Program, P], T],
        *arguments: P.args,
        **_: P.kwargs,
    ) -> T:
        if not self.guest.is_running:
            await self.load()
        return await self._ask(seconds, operation, *arguments)

    async def _ask(self, seconds: float, operation: Callable[..., T], *arguments: Any) -> T:
        if self._losses >= MAX_LOSSES:
            raise Skipped("Python had to be stopped too often.")
        if time.monotonic() > self._deadline:
            raise Skipped("The review ran out of time.")
        return await self.guest.ask(seconds, self.random.getrandbits(32), operation, *arguments)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def name(self, name: str) -> str:
        """What this course calls one of the exercise's names."""
        return self.assignment.names.get(name, name)

    def require_libraries(self, failure: Failure | None) -> None:
        """End the check, if a call failed for want of a library."""
        if failure and failure.kind in ("library", "backtrail"):
            raise self.failed_by(failure)

    def failed_by(
        self, failure: Failure, *lines: str, after: str = "", case: Case | None = None
    ) -> Exception:
        """The verdict on a call that had to succeed. `lines` show the call."""
        account, place = self.guest.describe(failure), self.guest.place(failure.file, failure.line)
        if failure.kind == "library":
            return Skipped(account)
        if failure.kind == "backtrail":
            return Failed(account, slip="uses-backtrail", place=place)
        return Failed(*lines, account, after, place=place, case=case)

    def with_clue(self, failed: Failed, clue: Clue | None) -> Failed:
        """The same failure, with the slip that a run was seen to make, and her line."""
        if clue and (place := self.guest.place(clue.file, clue.line)):
            failed.lines.append(
                self.guest.describe(Failure("error", slips.account_of(clue), clue.file, clue.line))
            )
            failed.slip, failed.place = clue.kind, place
        return failed


def contrast(
    given: str,
    expected: str,
    got: str,
    *why: str,
    slip: str | None = None,
    case: Case | None = None,
) -> Failed:
    """A failure in the usual form: the input, the two results, and the reason."""
    return Failed(
        given, f"Expected: {expected}", f"Got:      {got:.500}", *why, slip=slip, case=case
    )


def side_by_side(*pictures: Picture) -> Drawn:
    """Pictures as text, each under its title.

    >>> print(side_by_side(Picture("Given", (("1", "."),)), Picture("Yours", (("1", "*"),))))
      Given    Yours
      1 .      1 *
    """
    columns = []
    for picture in pictures:
        width = max(len(text) for row in picture.rows for text in row)
        lines = [
            picture.title,
            *(" ".join(text.rjust(width) for text in row) for row in picture.rows),
        ]
        columns.append([line.ljust(max(map(len, lines))) for line in lines])
    return Drawn("\n".join("  " + "    ".join(row).rstrip() for row in zip(*columns, strict=True)))
