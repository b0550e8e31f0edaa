"""A text as one row a line, though it may hold its rows in Python's or JSON's lists, or in FEN."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from backtrail.core.errors import InputError
from backtrail.core.words import plural

_INNERMOST_LIST = re.compile(r"[\[(]([^\[\]()]*+)[\])](?=(?P<is_last>[\s,]*+[\])])?)")
_STRING = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'""")
_NUMBERS = re.compile(r"[\s,]*+(?:[0-9]++\.?+0?+[\s,]*+){2,}+")
_LEFT_OF_A_LIST = re.compile(r"(?:[\w.]++ *+[=(]|[\s\[\](),>]|\.\.\. )*+")
_RANK = "(?:[1-9][0-9]{0,2}+|[pnbrqkPNBRQK])++"
_FEN = re.compile(rf"(?<![A-Za-z0-9]){_RANK}(?:/{_RANK}){{3,}}+")
_LINE = re.compile(r"^.*", re.MULTILINE)


class RowText(NamedTuple):
    """What may be a row, and the line that it stands on. An empty one parts two boards."""

    line: int
    text: str
    form: str = ""  # What it was unfolded from, in words.


def unfolded(text: str, name: str) -> Iterator[RowText]:
    """The rows in lists, and then the text's other lines.

    >>> [row.text for row in unfolded('["Q.", ".."] [[0, 1], [0, 0]]', "text") if row.text]
    ['Q.', '..', '0,1', '0,0']
    """
    rest, start, line = [], 0, 1
    for match in _INNERMOST_LIST.finditer(text):
        if rows := _rows_of_list(match):
            rest += [text[start : match.start()], "[]", "\n" * match[0].count("\n")]
            line += text.count("\n", start, match.start())
            yield from (RowText(line, row, "a list of rows") for row in rows)
            line += match[0].count("\n")
            start = match.end()
    others = "".join(rest) + text[start:]
    yield RowText(line, "")
    for line, whole in enumerate(_LINE.finditer(others), 1):
        if "/" in whole[0] and (ranks := _ranks(whole[0], f"{name}, line {line}")):
            yield from (RowText(line, rank, "FEN") for rank in chain([""], ranks, [""]))
        elif not (rest and _LEFT_OF_A_LIST.fullmatch(whole[0])):
            yield RowText(line, whole[0])


def _rows_of_list(match: re.Match[str]) -> list[str]:
    """A list's rows, if it holds strings, or else the one row that it is."""
    if _NUMBERS.fullmatch(match[1]):
        cells = re.findall(r"([0-9]+)\.?0?", match[1])
    else:
        cells = [double or single for double, single in _STRING.findall(match[1])]
        if len(cells) > 1 and any(len(cell) > 1 for cell in cells):
            return [*cells, ""]
    return [",".join(cells), *[""] * bool(match["is_last"])] if len(cells) > 1 else []


def _ranks(line: str, where: str) -> Iterator[str] | None:
    """The rows of a position in FEN, the top one first."""
    ranks = fen[0].split("/") if (fen := _FEN.search(line)) else [""]
    if not (fen and (re.search("[a-zA-Z]", fen[0]) or ranks[0] == str(len(ranks)))):
        return None
    if other := re.search("[pnbrkPNBRK]", fen[0]):
        raise InputError(
            f"{where}, column {fen.start() + other.start() + 1}: this FEN has a piece that is no "
            "queen. Remove all but the queens."
        )

    def spelled_out(rank: str) -> str:
        length = rank.lower().count("q") + sum(map(int, re.findall("[0-9]+", rank)))
        if length != len(ranks):
            raise InputError(
                f"{where}: this FEN has {len(ranks)} ranks, but one of them has "
                f"{plural(length, 'square')}. Make the board square."
            )
        return re.sub("[0-9]+", lambda run: "." * int(run[0]), rank)

    return map(spelled_out, ranks)
