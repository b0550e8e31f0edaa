"""Checks on the numbers that a caller passes, worded the same for every puzzle."""

import operator
import os

from backtrail.core.errors import InputError
from backtrail.core.words import quoted


def whole_number(value: object, name: str) -> int:
    """A Python or NumPy integer as an int. `name` is what an error calls it, such as "N".

    >>> whole_number(2.5, "N")
    Traceback (most recent call last):
    backtrail.core.errors.InputError: N must be a whole number, not 2.5.
    """
    if not isinstance(value, bool):
        try:
            return operator.index(value)  # type: ignore[arg-type]
        except TypeError:
            pass
    shown = quoted(value) if isinstance(value, str) else f"{value!r:.30}"
    raise InputError(f"{name} must be a whole number, not {shown}.")


def at_least(least: int, value: object, name: str) -> int:
    """A whole number of `least` or more."""
    number = whole_number(value, name)
    if number < least:
        raise InputError(f"{name} must be {least} or more.")
    return number


def check_seed(seed: object) -> int | None:
    """A seed as an int of 0 or more, or None.

    >>> check_seed(-1)
    Traceback (most recent call last):
    backtrail.core.errors.InputError: The seed must be 0 or more.
    """
    return None if seed is None else at_least(0, seed, "The seed")


def seed_or_random(seed: int | None) -> int:
    """The seed, checked, or a new one that is short enough to type again."""
    checked = check_seed(seed)
    return int.from_bytes(os.urandom(4)) if checked is None else checked
