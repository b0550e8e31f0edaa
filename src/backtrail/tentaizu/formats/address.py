"""puzz.link addresses: `https://puzz.link/p?mines/COLUMNS/ROWS/BODY`.

The body lists the cells row by row: `0` to `8` is a hint, `g` to `z` a run of 1 to 20 blanks, and
`.` a hole. Cells past its end are blank. An address has no total.
"""

import re
from collections.abc import Iterator

from backtrail.core.errors import InputError
from backtrail.core.words import plural, quoted
from backtrail.io.grids import Line, error_at, too_large
from backtrail.tentaizu.board import BLANK, DIGITS, HOLE, MAX_SIDE, Board, why_no_cell

RUNS = "ghijklmnopqrstuvwxyz"
KINDS = ("mines", "mines_edit", "mines_play")

START = r"/p(?:\.html)?\?(?:\w++=\w*+&(?:amp;)?)*+|(?<![\w/?])(?=mines(?:_edit|_play)?/[0-9])"
_ADDRESS = re.compile(rf"""(?:{START})([^\s"'<>)\],;|&#]*)""")
_PARTS = re.compile(r"[^/]*/(?:v:[^/]*/)?([0-9]{1,9})/([0-9]{1,9})(?:/|$)(.*)")


def has_address(text: str) -> bool:
    """Does the text hold a puzz.link address, of any kind of puzzle?"""
    return ("/p" in text or "mines" in text) and _ADDRESS.search(text) is not None


def to_address(board: Board) -> str:
    """The puzz.link address of the board's hints and holes. It holds no total and no marks.

    >>> to_address(Board(["1..", ".?2"]))
    'https://puzz.link/p?mines/3/2/1i.2'
    """
    cells = "".join(board.without_marks().rows)
    body = re.sub(r"\.{1,20}", lambda run: RUNS[len(run[0]) - 1], cells).replace(HOLE, ".")
    ending = "/" * body.endswith(".")  # A link detector would take the dot for a full stop.
    return f"https://puzz.link/p?mines/{board.width}/{board.height}/{body}{ending}"


def read_addresses(line: Line) -> Iterator[tuple[Board, tuple[str, ...]] | InputError]:
    """For each address on the line, its board and any remarks, or else what is wrong with it."""
    text = re.sub("%2[fF]", "/", line.text)
    for address in _ADDRESS.finditer(text):
        try:
            yield _decode(address[1].rstrip("!?:*`"), line, address.start(1) + 1)
        except InputError as error:
            yield error


def _decode(query: str, line: Line, column: int) -> tuple[Board, tuple[str, ...]]:
    kind = query.partition("/")[0]
    if kind not in KINDS:
        cause = f"this address is of a {quoted(kind)} puzzle, and only 'mines' is Tentaizu"
        raise error_at(line.number, column, cause)
    parts = _PARTS.fullmatch(re.sub(r"/\.*$", "", query))
    if parts is None or 0 in (int(parts[1]), int(parts[2])):
        cause = "the address gives no size: it should end in mines/COLUMNS/ROWS/BODY"
        raise error_at(line.number, column, cause)
    width, height = int(parts[1]), int(parts[2])
    if max(width, height) > MAX_SIDE:
        raise too_large(line.number, column + parts.start(1), MAX_SIDE)

    cells = ""
    for place, code in enumerate(parts[3], column + parts.start(3)):
        if len(cells) == width * height and not query[place - column :].strip("."):
            break  # The full stop of a sentence.
        if code in RUNS:
            cells += BLANK * (RUNS.index(code) + 1)
        elif code in DIGITS + ".":
            cells += code.replace(".", HOLE)
        elif code == "9":
            raise error_at(line.number, place, why_no_cell(code))
        else:
            cause = f"{quoted(code)} has no place in a 'mines' address: copy the address again"
            raise error_at(line.number, place, cause)
        if len(cells) > width * height:
            cause = f"the address goes on past its {plural(width * height, 'cell')}: check its size"
            raise error_at(line.number, place, cause)
    is_doubtful = query.endswith(".") and cells.endswith(HOLE) and len(cells) < width * height
    doubt = "The last . of the address is read as a hole. If it is a full stop, remove it."
    cells = cells.ljust(width * height, BLANK)
    board = Board([cells[start : start + width] for start in range(0, len(cells), width)], None)
    return board, (doubt,) * is_doubtful
