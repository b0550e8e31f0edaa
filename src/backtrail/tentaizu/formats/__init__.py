"""Reading boards from text in any known format, and writing them.

The format is found from the content. Where a text could be read in two ways, the reader either
refuses it by name or says what it chose, in the `skipped` lines and `remarks` of a `Reading`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from backtrail.errors import InputError
from backtrail.files import MAX_TEXT_BYTES, decode
from backtrail.tentaizu.board import Board
from backtrail.tentaizu.formats.address import has_address, to_address
from backtrail.tentaizu.formats.literal import LiteralReader, has_literal
from backtrail.tentaizu.formats.paragraphs import Reader, paragraphs
from backtrail.tentaizu.formats.reading import Line, Reading, fault
from backtrail.words import listed, quoted

__all__ = ["FORMATS", "Line", "Reading", "has_address", "parse", "read", "to_address", "to_text"]

FORMATS = ("address", "literal", "mine", "janko", "hakank", "grid")
MOST_ERRORS_IN_A_ROW = 100
LONGEST_DOUBLE_SPACED = 200_000

# What word processors, web pages and East Asian keyboards put in place of plain characters.
_PLAIN = {
    "[\ufeff\u200b-\u200f\u2060]": "",
    "[\u00a0\u2000-\u200a\u202f\u3000]": " ",
    "[\u0085\u2028\u2029]": "\n",
    "[\u201c-\u201e]": '"',
    "[\u2018\u2019]": "'",
    "\u2026": "...",
}
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def parse(text: str | bytes, *, format: str | None = None) -> list[Board]:
    """The boards in a text. `format`, one of `FORMATS`, overrides what the content suggests.

    >>> parse("stars: 1\\n1..\\n\\nhttps://puzz.link/p?mines/2/2/3")
    [Board(rows=('1..',), total=1), Board(rows=('3.', '..'), total=None)]
    >>> parse("1..\\n.9.")
    Traceback (most recent call last):
    backtrail.errors.InputError: Board 1, line 2, column 2: '9' is no hint: a cell has eight \
neighbours, so write 0 to 8.
    """
    boards = []
    for number, reading in enumerate(read(text, format=format), 1):
        if reading.board is None:
            raise InputError(f"Board {number}, {reading.error}")
        boards.append(reading.board)
    return boards


def read(text: str | bytes, *, format: str | None = None) -> Iterator[Reading]:
    """A reading of each board in turn, good or bad. There is always at least one."""
    if format is not None and format not in FORMATS:
        raise InputError(f"There is no format {quoted(str(format))}. Use {listed(FORMATS, 'or')}.")
    if not isinstance(text, (str, bytes)):
        raise InputError(
            f"Boards are read from a string, not a {type(text).__name__}. "
            "Read a file first, or give a list of rows to `Board`."
        )
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"The text is over the limit of {MAX_TEXT_BYTES >> 20} MB. Split it.")
    text = _plain(decode(text, "The text") if isinstance(text, bytes) else text)
    if format == "literal" or (format is None and has_literal(text)):
        literals = LiteralReader(text)
        return _tidied(literals.read(), literals)
    if reading := _spaces_for_blanks(text):
        return iter([reading])
    text = _without_stray_tabs(text)
    return iter(_double_spaced(text, format) or _grids(text, format))


def to_text(boards: Iterable[Board]) -> str:
    """The project's own file, which `parse` reads back as the same boards."""
    return "\n".join(f"{board}\n" for board in boards)


def _grids(text: str, format: str | None, blank_lines: int = 1) -> Iterator[Reading]:
    reader = Reader(format)
    return _tidied(reader.read(paragraphs(text, blank_lines)), reader)


def _tidied(readings: Iterator[Reading], reader: Reader | LiteralReader) -> Iterator[Reading]:
    """The readings, with any closing lines given to the last, and cut short if all goes wrong."""
    last, errors = None, 0
    for reading in readings:
        if last:
            yield last
            if _make_one_square(last, reading):
                doubt = "If this and the board above are one, remove the blank line between them."
                reading = replace(reading, remarks=(*reading.remarks, doubt))
        last, errors = reading, errors + 1 if reading.error else 0
        if errors > MOST_ERRORS_IN_A_ROW:
            cause = f"{MOST_ERRORS_IN_A_ROW} boards in a row were bad, so the rest is left unread"
            yield replace(reading, error=str(fault(reading.line, 1, cause)))
            return
    if last:
        yield replace(last, skipped=(*last.skipped, *reader.skipped))
        return
    number, text = next(iter(reader.skipped), (1, ""))
    found = f"{quoted(text)} is no row, and no board follows" if text else "there is no board"
    cause = f"{found}: write one row a line, with . for a blank and 0 to 8 for a hint"
    yield Reading(number, "grid", error=str(fault(number, 1, cause)))


def _make_one_square(upper: Reading, lower: Reading) -> bool:
    """Could these two be one bare grid with a stray blank line in it?"""
    top, bottom = upper.board, lower.board
    if not (top and bottom and bottom.total_assumed) or lower.skipped or lower.format != "grid":
        return False
    return top.width == bottom.width == top.height + bottom.height


def _plain(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n").removesuffix("\x1a")
    if not text.isascii():
        for fancy, plain in _PLAIN.items():
            text = re.sub(fancy, plain, text)
        if re.search("[\uff01-\uff5e]", text):
            text = text.translate(_FULL_WIDTH)
    return text


def _without_stray_tabs(text: str) -> str:
    """Tabs as spaces, if they only pad the rows. Otherwise a line of tabs is a row of blanks."""
    if "\t" not in text or re.search(r"""[0-8._?*x-]["']?+ *+\t[\t "']*+[0-8._?*x-]""", text):
        return text
    has_row = re.search(r"(?m)^[ \t]*+(?![0-8]\.0\s)[0-8._?*x-](?:[ ,;]*+[0-8._?*x-]){2}", text)
    return text.replace("\t", " ") if has_row else text


def _spaces_for_blanks(text: str) -> Reading | None:
    """An error if there is nothing but digits and runs of spaces, which has no one meaning."""
    rows = re.sub(r"(?i)\A\s*+stars.*", lambda line: "\n" * line[0].count("\n"), text, count=1)
    if re.fullmatch(r"[0-8 \n]*+", rows) and (run := re.search("[0-8]  ++[0-8]", rows)):
        line = rows.count("\n", 0, run.start()) + 1
        column = run.start() + 1 - rows.rfind("\n", 0, run.start())
        cause = "these spaces may be blank cells or gaps between cells: write . for each blank"
        return Reading(line, "grid", error=str(fault(line, column, cause)))
    return None


def _double_spaced(text: str, format: str | None) -> list[Reading] | None:
    """The boards of a text with a blank line after every line, if they plainly are not 1×N."""
    if len(text) > LONGEST_DOUBLE_SPACED or re.search(r"[^ \n] *+\n *+[^ \n]", text):
        return None
    readings = []
    for reading in _grids(text, format, blank_lines=2):
        board = reading.board
        if board is None or board.height < 4 or len(set(board.rows)) == 1:
            return None
        if reading.format == "grid" and board.height != board.width:
            return None
        remark = "A blank line follows every row, so the rows are read as one board."
        remarks = () if reading.format == "address" else (remark, *reading.remarks)
        readings.append(replace(reading, remarks=remarks))
    return readings
