"""Calling a user's function in this process: repeatably, within a budget, and naming her line."""

import inspect
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.interrupts import interrupting


class _Overdue(BaseException):
    """Thrown into code that never looks at the budget. `except Exception` does not catch it."""


def name_of(function: object) -> str:
    """What its author calls a function."""
    function = getattr(function, "func", function)  # A `functools.partial` has no name.
    return str(getattr(function, "__name__", type(function).__name__))


def parameters_of(function: Callable[..., object]) -> list[inspect.Parameter]:
    """A function's parameters. One that will not tell is taken to have one."""
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:
        return [inspect.Parameter("_", inspect.Parameter.POSITIONAL_ONLY)]


def is_needed(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty and not str(parameter).startswith("*")


def blame(name: str, error: BaseException) -> InputError:
    """The error for an exception in a user's function, with the last line of hers that ran."""
    others = (str(Path(__file__).parents[2]), str(Path(random.__file__).parent))
    lines = traceback.extract_tb(error.__traceback__)
    hers = [line for line in lines if not line.filename.startswith(others)]
    place = f" in {Path(hers[-1].filename).name}, line {hers[-1].lineno}" if hers else ""
    return InputError(f"{name} raised {type(error).__name__}{place}: {error!s:.200}")


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    """Turn what a user's function raises into an `InputError`, which keeps it as its cause."""
    try:
        yield
    except LimitReached:
        raise
    except (Exception, SystemExit) as error:
        raise blame(name, error) from error


@contextmanager
def seeded_globally(seed: int) -> Iterator[None]:
    """Seed the generators that students use, and put them back as they were afterwards."""
    numpy = sys.modules.get("numpy")
    before = random.getstate(), numpy and numpy.random.get_state()
    random.seed(f"search {seed}")  # Not `seed` itself, which drew the start.
    if numpy:
        numpy.random.seed(random.getrandbits(32))
    try:
        yield
    finally:
        random.setstate(before[0])
        if numpy:
            numpy.random.set_state(before[1])


@contextmanager
def interrupted_by(budget: Budget) -> Iterator[None]:
    """Raise `LimitReached` when the budget runs out, even from a loop that never checks it."""
    reasons: list[LimitReached] = []

    def is_spent() -> bool:
        try:
            budget.check()
        except LimitReached as reason:
            reasons.append(reason)
        return bool(reasons)

    try:
        with interrupting(_Overdue, when=is_spent):
            yield
    except _Overdue:
        raise reasons[0] from None
