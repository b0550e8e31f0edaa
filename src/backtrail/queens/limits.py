"""How large a board each job takes."""

from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError

MAX_PLACED = 10**8
MAX_COUNTED = 32
MAX_COMPLETED = 500
MAX_TABULATED = 50


def check_size(n: object, most: int, what: str) -> int:
    """N as an int from 1 to `most`, the limit for the job that `what` names.

    >>> check_size(33, MAX_COUNTED, "counting")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    backtrail.core.errors.InputError: N is over the limit of 32 for counting. ...
    """
    size = whole_number(n, "N")
    if size < 1:
        raise InputError("N is the number of queens, and must be 1 or more.")
    if size > most:
        raise InputError(f"N is over the limit of {most:,} for {what}. Choose a smaller board.")
    return size
