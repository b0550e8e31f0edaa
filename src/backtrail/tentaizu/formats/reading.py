"""What the readers of every format share: numbered lines, results and the `stars:` line."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.tentaizu.board import MAX_TOTAL, Board

# A spreadsheet may quote the line, pad it with delimiters or put the number in a cell of its own.
# With only a space between, as in `stars 9`, nothing may follow the number: else it is a title.
STARS_LINE = (
    r"""[ \t,;"']*+(?:(?i:stars?|total|mines)[ "']*+(?:[:=]|[ \t,;"']++(?=[0-9]|any))"""
    r"""|(?i:stars|total) ++(?=(?:[0-9]++|any) *+(?:\n|\Z)))"""
)
_STARS_LINE = re.compile(STARS_LINE)
_PADDING = " \t,;\"'"


class Line(NamedTuple):
    """A line of the text, numbered from 1."""

    number: int
    text: str


@dataclass(frozen=True)
class Reading:
    """One board of a text: the `board`, or else the `error` that says why it cannot be read.

    `line` is where it starts, `skipped` holds the titles and comments around it, and `remarks`
    tell of any choice that the reader had to make. `option` is the setting that the error asks
    for, as in `InputError`. `other_symbols` is another way to read the same cells.
    """

    line: int
    format: str
    board: Board | None = None
    error: str | None = None
    skipped: tuple[Line, ...] = ()
    remarks: tuple[str, ...] = ()
    option: str | None = None
    other_symbols: str | None = None

    @classmethod
    def failed(cls, line: int, format: str, error: InputError) -> "Reading":
        return cls(line, format, error=str(error), option=error.option)

    def with_remarks(self, *remarks: str) -> "Reading":
        """The reading with these before its own remarks."""
        return replace(self, remarks=(*remarks, *self.remarks)) if remarks else self


def fault(line: int, column: int, cause: str, option: str | None = None) -> InputError:
    """An error at a place in the text, both counted from 1."""
    return InputError(f"line {line}, column {column}: {cause}.", option=option)


def is_stars_line(line: Line) -> bool:
    return _STARS_LINE.match(line.text) is not None


def stated_total(line: Line) -> int | None:
    """The total on a line such as `stars: 10`, or None for `stars: any`."""
    value = _STARS_LINE.sub("", line.text, count=1).partition("#")[0].strip(_PADDING)
    if value.lower() in ("any", "none"):
        return None
    if re.fullmatch("[0-9]{1,10}", value) and int(value) <= MAX_TOTAL:
        return int(value)
    cause = f"{quoted(value)} is no number of stars: write `stars: 10` or `stars: any`"
    raise fault(line.number, line.text.rfind(value) + 1, cause)
