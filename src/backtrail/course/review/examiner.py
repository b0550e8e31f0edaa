"""What the three exercises' checks share: how a requirement is declared, and how it fails."""

import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from backtrail.core.errors import InputError
from backtrail.course.exercises import spelling
from backtrail.course.program import Outcome, Program
from backtrail.course.review.report import Finding
from backtrail.course.source import StudentCode

F = TypeVar("F", bound=Callable[..., None])
T = TypeVar("T")

LOADS = "the file runs"


class Unmet(Exception):
    """The requirement is not met. The arguments are the lines of the explanation."""


class Untestable(Exception):
    """Her code cannot be driven far enough to tell. The argument says why."""


@dataclass(frozen=True)
class Requirement:
    """A check's name, the method that makes it, and the earlier checks that must have passed."""

    name: str
    check: Callable[[Any], None]
    needs: tuple[str, ...]


def requirement(name: str, *needs: str) -> Callable[[F], F]:
    """Mark a method as a check. Its docstring states the requirement to the student."""

    def mark(method: F) -> F:
        vars(method)["requirement"] = Requirement(name, method, needs)
        return method

    return mark


class Examiner:
    """Checks one submission. A subclass holds an exercise's requirements, in order."""

    requirements: ClassVar[list[Requirement]]

    def __init_subclass__(cls) -> None:
        members = [*vars(Examiner).values(), *vars(cls).values()]
        cls.requirements = [each.requirement for each in members if hasattr(each, "requirement")]

    def __init__(self, code: StudentCode, seed: int, seconds: float, inputs: Any) -> None:
        self.code = code
        self.seed = seed
        self.seconds = seconds
        self.inputs = inputs
        self.notes: list[str] = []
        self.slowness = ""  # A check sets it to say that time cut it short.
        self.random = random.Random(seed)
        self._started = 0.0

    @staticmethod
    def make_inputs(seed: int) -> Any:
        """Inputs that take time to make, and so are made once for a whole class."""

    @requirement(LOADS)
    def loads(self) -> None:
        """The file is valid Python, and its definitions run."""
        if self.program.faults:
            raise Unmet(*self.program.faults[:3])

    def findings(self, earlier: list[Finding]) -> Iterator[tuple[dict[str, Any], list[str]]]:
        """The findings that follow the `earlier` ones, as plain data, with the notes so far."""
        made = {finding.name: finding for finding in earlier}
        for wanted in self.requirements[len(earlier) :]:
            if unmet := [made[name] for name in wanted.needs if made[name].status != "pass"]:
                why = unmet[0].message if unmet[0].status == "skip" else needs_first(unmet[0].name)
                made[wanted.name] = Finding(wanted.name, "skip", why)
            else:
                made[wanted.name] = self.examine(wanted)
            yield asdict(made[wanted.name]), self.notes

    def examine(self, wanted: Requirement) -> Finding:
        """Make one check. Its random choices, and hers, depend on the seed and its name alone."""
        self.random.seed(f"{self.seed} {wanted.name}")
        self.slowness, self._started = "", time.process_time()
        try:
            if wanted.name != LOADS and isinstance(self._first_load, InputError):
                raise Untestable(needs_first(LOADS))
            self.seed_her_choices()
            wanted.check(self)
        except (Unmet, InputError) as failure:
            return Finding(wanted.name, "fail", "\n".join(failure.args))
        except Untestable as reason:
            return Finding(wanted.name, "skip", str(reason), bool(self.slowness))
        except Exception as error:  # Her objects can surprise the check itself.
            why = f"What your code gave could not be checked. {self.program.describe(error)}"
            return Finding(wanted.name, "skip", why)
        message = self.slowness or wanted.check.__doc__ or ""
        return Finding(wanted.name, "pass", message, bool(self.slowness))

    @cached_property
    def _first_load(self) -> Program | InputError:
        self.seed_her_choices()
        try:
            program = Program(self.code, self.seconds)
        except InputError as error:
            return error
        self.notes += program.notes
        return program

    @cached_property
    def program(self) -> Program:
        if isinstance(self._first_load, InputError):
            raise self._first_load
        return self._first_load

    def load(self) -> Program:
        """Her code as a new run of Python would have it, with nothing left of earlier calls."""
        program = Program(self.code, self.seconds, earlier=self.program)
        self.seed_her_choices()
        return program

    def while_time_lasts(self, cases: Iterable[T]) -> Iterator[T]:
        """The cases, until this check has had its time. Then it is slow, and right so far."""
        for case in cases:
            if time.process_time() > self._started + self.seconds:
                self.slowness = "Slow: right so far, but there was no time for every case."
                return
            yield case

    def seed_her_choices(self) -> None:
        seed = self.random.getrandbits(32)
        random.seed(seed)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(seed)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def name_of(self, owner: object, name: str) -> str:
        """Her name for a method or attribute that the exercise asks for."""
        hers = spelling(owner, name)
        if hers is None:
            kind = owner if isinstance(owner, type) else type(owner)
            raise Unmet(f"{kind.__name__} has no {name}.")
        if hers != name:
            self.note(f"{hers} was taken for {name}.")
        return hers

    def part(self, owner: object, name: str) -> Any:
        return getattr(owner, self.name_of(owner, name))

    def call(self, doing: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """The result of a call that has to succeed. `doing` shows it, as in `solve(board)`."""
        return self.value_of(self.program.call(function, *arguments), doing)

    def value_of(self, outcome: Outcome, *doing: str) -> Any:
        if outcome.error:
            self.skip_if_not_installed(outcome.error)
            raise Unmet(*doing, self.program.describe(outcome.error))
        if outcome.seconds + outcome.slept > self.seconds / 2:
            self.slowness = f"Right, but slow: one call took over {self.seconds / 2:g} s."
        return outcome.value

    def skip_if_not_installed(self, error: BaseException | None) -> None:
        if module := self.program.missing_module(error):
            raise Untestable(f"It needs {module}, which is not installed here.")

    def shown(self, value: object) -> str:
        """A value of hers, short, and without the memory addresses that change with every run."""
        if isinstance(value, list | tuple) and any(map(self._is_her_object, value[:3])):
            return f"a {type(value).__name__} of {len(value)} objects"
        if self._is_her_object(value):
            return f"a {type(value).__name__}"
        text = " ".join(str(self.program.call(repr, value).value).split("\n"))
        if " at 0x" in text:
            return f"a {type(value).__name__}"
        return text if len(text) <= 160 else f"{text[:159]}…"

    def _is_her_object(self, value: object) -> bool:
        return type(value).__module__ == self.program.module.__name__


def needs_first(name: str) -> str:
    return f"“{name}” must pass first."


def contrast(given: str, expected: str, got: str, *why: str) -> Unmet:
    """A failure in the usual form: the input, the two results, and the reason."""
    return Unmet(given, f"Expected: {expected}", f"Got:      {got}", *filter(None, why))


def side_by_side(pictures: dict[str, list[str]]) -> str:
    """Pictures made of text, each under its title.

    >>> print(side_by_side({"Given": ["1 .", ". ."], "Yours": ["1 *", ". *"]}))
      Given    Yours
      1 .      1 *
      . .      . *
    """
    columns = [[title, *lines] for title, lines in pictures.items()]
    padded = [[line.ljust(max(map(len, lines))) for line in lines] for lines in columns]
    return "\n".join("  " + "    ".join(row).rstrip() for row in zip(*padded, strict=True))
