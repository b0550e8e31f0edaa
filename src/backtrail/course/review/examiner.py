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


class Failed(Exception):
    """The requirement is not met. `lines` are the words of the message, below `case`'s pictures."""

    place: Place | None = None

    def __init__(self, *lines: str, slip: str | None = None, case: Case | None = None) -> None:
        self.lines, self.slip, self.case = list(filter(None, lines)), slip, case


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
            raise self.at(faults[0], Failed(*map(self.guest.describe, faults[:3])))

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
            earlier = [await self._finding(need) for need in needs]
            cause = next((each for each in earlier if each.status != "pass"), None)
            found = self._blocked(name, cause) if cause else await self._examine(wanted)
            self._findings[name] = found
        return self._findings[name]

    def _blocked(self, name: str, by: Finding) -> Finding:
        if by.status == "skip":
            return replace(by, name=name, slow=False)
        title = self.assignment.titles(self.exercise)[by.name]
        is_shown = title in self.assignment.points_for(self.exercise)
        why = "" if is_shown else f"\n{by.message}"
        return Finding(name, "skip", f"“{title}” must pass first.{why}")

    async def _examine(self, wanted: Requirement) -> Finding:
        """Make one check. Its random choices, and hers, depend on the seed and its name alone."""
        name, self.slowness = wanted.name, ""
        self.random.seed(f"{self.seed} {name}")
        try:
            await wanted.check(self)
        except Failed as failed:
            words, case = "\n".join(failed.lines)[:MAX_MESSAGE_CHARACTERS], failed.case
            message = f"{side_by_side(*case.pictures)}\n{words}".lstrip("\n") if case else words
            found = Finding(name, "fail", message, explanation=words)
            return replace(found, slip=failed.slip, place=failed.place, case=case)
        except Skipped as skipped:
            return Finding(name, "skip", skipped.why, bool(self.slowness), by_hand=skipped.by_hand)
        except GuestLost as loss:
            self._losses += 1
            return Finding(name, "fail", str(loss))
        message = self.slowness or " ".join((wanted.check.__doc__ or "").split())
        return Finding(name, "pass", message, bool(self.slowness))

    async def load(self) -> Loaded:
        """Have her code as a new run of Python would, with nothing left of earlier calls."""
        loaded = await self.ask(program.load)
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
        if self._losses >= MAX_LOSSES:
            raise Skipped("Python had to be stopped too often.")
        if time.monotonic() > self._deadline:
            raise Skipped("The review ran out of time.")
        if not self.guest.is_running and operation is not program.load:
            await self.load()
        seed = self.random.getrandbits(32)
        try:
            return await self.guest.ask(seconds, seed, operation, *arguments, **_)
        except NoResult as error:
            is_fault, text, failure = error.problem
        self.require_libraries(failure)
        if not is_fault:
            raise Skipped(self.guest.describe(failure, text))
        raise self.failed_by(failure, text) if failure else Failed(text)

    def note(self, text: str) -> None:
        self.guest.notes[text] = None

    def name(self, name: str) -> str:
        """What this course calls one of the exercise's names."""
        return self.assignment.names.get(name, name)

    def require_libraries(self, failure: Failure | None) -> None:
        """End the check, if a call failed for want of a library."""
        if failure and failure.kind == "library":
            raise Skipped(self.guest.describe(failure))
        if failure and failure.kind == "backtrail":
            raise self.at(failure, Failed(self.guest.describe(failure), slip="uses-backtrail"))

    def failed_by(
        self, failure: Failure, *lines: str, after: str = "", case: Case | None = None
    ) -> Failed:
        """The verdict on a call that had to succeed. `lines` show the call."""
        self.require_libraries(failure)
        return self.at(failure, Failed(*lines, self.guest.describe(failure), after, case=case))

    def at(self, where: Failure | Clue | None, failed: Failed) -> Failed:
        """The same verdict, with her line."""
        failed.place = where and self.guest.place(where.file, where.line)
        return failed

    def with_clue(self, failed: Failed, clue: Clue | None) -> Failed:
        """The same verdict, with the slip that a run was seen to make."""
        if not clue or not self.guest.place(clue.file, clue.line):
            return failed
        seen = Failure("error", slips.account_of(clue), clue.file, clue.line)
        failed.lines.append(self.guest.describe(seen))
        failed.slip = clue.kind
        return self.at(clue, failed)


def contrast(
    given: str, wanted: str, got: str, *why: str, slip: str | None = None, case: Case | None = None
) -> Failed:
    """A failure in the usual form: the input, the two results, and the reason."""
    return Failed(given, f"Expected: {wanted}", f"Got:      {got:.500}", *why, slip=slip, case=case)


def side_by_side(*pictures: Picture) -> str:
    """Pictures as text, each under its title.

    >>> print(side_by_side(Picture("Given", (("1", "."),)), Picture("Yours", (("1", "*"),))))
      Given    Yours
      1 .      1 *
    """
    columns = []
    for picture in pictures:
        width = max(len(text) for row in picture.rows for text in row)
        rows = (" ".join(text.rjust(width) for text in row) for row in picture.rows)
        lines = [picture.title, *rows]
        columns.append([line.ljust(max(map(len, lines))) for line in lines])
    return "\n".join("  " + "    ".join(row).rstrip() for row in zip(*columns, strict=True))
