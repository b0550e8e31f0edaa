"""The parameter files of CSPLib's problems 079 and 080. A square there is [column, row].

| Parameter | Holds | Counts from |
|---|---|---|
| `init` | placed queens | 0 |
| `blocks` | blocked squares | 1 |
| `diags` | excluded diagonals: [k, 1] is column + row = k, [k, 0] is column − row + n − 1 = k | 0 |
"""

import re
from itertools import islice

from backtrail.core.errors import InputError
from backtrail.core.words import plural, quoted
from backtrail.queens.board import Square
from backtrail.queens.limits import MAX_COMPLETED, check_size

PARAMETERS = ("n", "init", "blocks", "diags", "numdiags")

_COMMENT = re.compile(r"^[ \t]*(?:language\b|[#%`]).*|\$.*", re.MULTILINE)
_ASSIGNMENT = re.compile(r"(?:\bletting\s+)?\b([a-z_]\w*)\s*(?:=|\bbe\b)", re.IGNORECASE)
_NUMBER = re.compile(r"\s*([0-9]{1,9})[\s;]*")
_PAIR = re.compile(r"[\s,]*\[\s*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})\s*(?:,\s*)?\]")
_OPENING, _CLOSING = re.compile(r"\s*\["), re.compile(r"[\s,]*\][\s;]*")


def is_csplib(text: str) -> bool:
    """Whether a text sets a list parameter, or has `letting n`."""
    pattern = r"\b(?:init|blocks|diags)\s*(?:=|be\b)\s*\[|\bletting\s+n\b"
    could_be = "[" in text or "letting" in text.lower()  # Much quicker, on a long text.
    return could_be and re.search(pattern, text, re.IGNORECASE) is not None


def parse_csplib(
    text: str, name: str, diagonals: int | None = None
) -> tuple[int, list[Square], list[Square]]:
    """N, the placed squares and the blocked ones. `diagonals` keeps only the first so many.

    >>> parse_csplib("letting n = 4  letting blocks = [[1, 3]]", "text")
    (4, [], [(2, 0)])
    """
    file = _Parameters(text, name)
    n = check_size(file.number("n"), MAX_COMPLETED, "completing")
    placed = [(row, column) for column, row in file.pairs("init", range(n), range(n))]
    one_based = range(1, n + 1)
    blocked = [(row - 1, column - 1) for column, row in file.pairs("blocks", one_based, one_based)]
    excluded = file.pairs("diags", range(2 * n - 1), range(2))
    found = f"{name} lists {plural(len(excluded), 'diagonal')}"
    if "numdiags" in file.spans and file.number("numdiags") != len(excluded):
        raise InputError(
            f"{found}, but its numdiags is {file.number('numdiags')}. Make them agree. "
            "To use only the first few, say how many.",
            option="diagonals",
        )
    if diagonals is not None and diagonals > len(excluded):
        raise InputError(f"{found}, so ask for at most {len(excluded)}.", option="diagonals")
    for k, is_sum in dict.fromkeys(excluded[:diagonals]):
        rows = (k - column if is_sum else column + n - 1 - k for column in range(n))
        blocked += [(row, column) for column, row in enumerate(rows) if 0 <= row < n]
    return n, placed, blocked


class _Parameters:
    """A file's text, and where in it each parameter's value starts and ends."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = _COMMENT.sub("", text), name
        self.spans: dict[str, tuple[int, int]] = {}
        matches = list(islice(_ASSIGNMENT.finditer(self.text), len(PARAMETERS) + 1))
        ends = [*(match.start() for match in matches[1:]), len(self.text)]
        for match, end in zip(matches, ends, strict=False):
            key = match[1].lower()
            if key not in PARAMETERS:
                problem = f"{quoted(key)} is unknown. Use {', '.join(PARAMETERS)}."
                raise self.error(match.start(1), problem)
            if key in self.spans:
                raise self.error(match.start(1), f"{key} is set twice. Keep one position a file.")
            self.spans[key] = (match.end(), end)

    def number(self, key: str) -> int:
        if key not in self.spans:
            raise InputError(
                f"{self.name} does not set {key}. Add a line like `letting {key} = 8`."
            )
        match = _NUMBER.fullmatch(self.text, *self.spans[key])
        if match is None:
            raise self.error(self.spans[key][0], f"{key} must be one whole number.")
        return int(match[1])

    def pairs(self, key: str, firsts: range, seconds: range) -> list[tuple[int, int]]:
        if key not in self.spans:
            return []
        place, end = self.spans[key]
        pairs = []
        match = opening = _OPENING.match(self.text, place, end)
        while match and (match := _PAIR.match(self.text, place := match.end(), end)):
            pairs.append((int(match[1]), int(match[2])))
            if pairs[-1][0] not in firsts or pairs[-1][1] not in seconds:
                lowest, highest = [firsts[0], seconds[0]], [firsts[-1], seconds[-1]]
                problem = (
                    f"{list(pairs[-1])} is out of range: {key} runs from {lowest} to {highest}."
                )
                raise self.error(match.start(1) - 1, problem)
        if not opening or not _CLOSING.fullmatch(self.text, place, end):
            raise self.error(place, f"{key} must be a list of pairs, such as [[1, 2], [3, 1]].")
        return pairs

    def error(self, place: int, problem: str) -> InputError:
        rest = self.text[place:]
        place += len(rest) - len(rest.lstrip(", \t\n")) if rest.strip() else 0
        line, column = self.text.count("\n", 0, place) + 1, place - self.text.rfind("\n", 0, place)
        return InputError(f"{self.name}, line {line}, column {column}: {problem}")
