"""How large a board each job takes."""

import operator

from backtrail.errors import InputError
from backtrail.words import quoted

MAX_PLACED = 10**8
MAX_COUNTED = 32
MAX_COMPLETED = 500
MAX_TABULATED = 50


def whole_number(value: object, name: str) -> int:
    """A Python or NumPy integer as an int. `name` is what an error calls it, such as "N"."""
    if not isinstance(value, bool):
        try:
            return operator.index(value)  # type: ignore[arg-type]
        except TypeError:
            pass
    shown = quoted(value) if isinstance(value, str) else f"{value!r:.30}"
    raise InputError(f"{name} must be a whole number, not {shown}.")


def check_size(n: object, most: int, what: str) -> int:
    """N as an int from 1 to `most`, the limit for the job that `what` names.

    >>> check_size(33, MAX_COUNTED, "counting")
    Traceback (most recent call last):
    backtrail.errors.InputError: N is over the limit of 32 for counting. Choose a smaller board.
    """
    size = whole_number(n, "N")
    if size < 1:
        raise InputError("N is the number of queens, and must be 1 or more.")
    if size > most:
        raise InputError(f"N is over the limit of {most:,} for {what}. Choose a smaller board.")
    return size


def check_seed(seed: object) -> int | None:
    """A seed as an int of 0 or more, or None."""
    if seed is None:
        return None
    number = whole_number(seed, "The seed")
    if number < 0:
        raise InputError("The seed must be 0 or more.")
    return number
