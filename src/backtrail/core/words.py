"""Numbers and lists as people read them."""

import re
from collections.abc import Iterable
from decimal import Decimal

# Controls but tab and newline, overrides of the writing direction, and what XML forbids.
_INVISIBLE = re.compile(
    r"[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def decimal(number: int) -> str:
    """All the digits of a count, even past Python's 4,300-digit limit on `str(int)`."""
    return format(Decimal(number), "f")


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    """A count with its noun.

    >>> plural(1, "star"), plural(1200, "star"), plural(2, "guess", "guesses")
    ('1 star', '1,200 stars', '2 guesses')
    """
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """A list in a sentence.

    >>> listed(["a", "b", "c"], "or")
    'a, b or c'
    """
    words = list(items)
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def first_few(items: Iterable[str], shown: int = 3) -> str:
    """The start of a list in a sentence, and how many more there are.

    >>> first_few("abc"), first_few("abcde")
    ('a, b and c', 'a, b, c and 2 more')
    """
    words = list(items)
    rest = len(words) - shown
    return listed([*words[:shown], f"{rest:,} more"] if rest > 0 else words)


def visible(text: str) -> str:
    r"""A user's text with its control characters spelt out, so that no terminal obeys them.

    >>> print(visible("\x1b[2Jgone"))
    \x1b[2Jgone
    """
    return _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


def cell_name(cell: tuple[int, int]) -> str:
    """A zero-based cell as people count it.

    >>> cell_name((0, 1))
    'r1c2'
    """
    return f"r{cell[0] + 1}c{cell[1] + 1}"


def read_size(text: str) -> tuple[int, int] | None:
    """Two numbers from 1 up, rows first, or None. One number means a square.

    >>> read_size("7x9"), read_size("28"), read_size("0x3")
    ((7, 9), (28, 28), None)
    """
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[xX×,]\s*([0-9]{1,9})\s*)?", text)
    if match is None:
        return None
    size = int(match[1]), int(match[2] or match[1])
    return None if 0 in size else size


def quoted(text: str, longest: int = 30) -> str:
    """A user's text, made short and safe to show on one line of an error message."""
    return repr(text if len(text) <= longest else text[: longest - 1] + "…")


def clipped(text: str, most: int) -> str:
    """The text in at most so many characters.

    >>> clipped("recursion", 6)
    'recur…'
    """
    return text if len(text) <= most else text[: most - 1] + "…"


def in_time_unit(seconds: float) -> tuple[float, str]:
    """A time in the largest unit of which it makes two or more.

    >>> in_time_unit(90), in_time_unit(9000)
    ((90, 'second'), (2.5, 'hour'))
    """
    for unit, length in (("year", 365 * 86_400), ("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return seconds / length, unit
    return seconds, "second"


def duration(seconds: float) -> str:
    """A time in the unit that suits it.

    >>> duration(0.000071), duration(0.0123), duration(1500)
    ('71 µs', '12.3 ms', '1,500 s')
    """
    unit, scale = ("µs", 1e6) if seconds < 1e-3 else ("ms", 1e3) if seconds < 1 else ("s", 1)
    return f"{float(f'{seconds * scale:.3g}'):,g} {unit}"
