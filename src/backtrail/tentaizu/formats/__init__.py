"""Reading boards from text in any known format, and writing them.

The format is found from the content. Where a text could be read in two ways, the reader either
refuses it by name or says what it chose, in the `skipped` lines and `remarks` of a `Reading`.

tidying         undoes what editors, spreadsheets and Python's prompt do to a text
literal         reads Python and JSON
paragraphs      cuts any other text into boards; start here
address         reads and writes puzz.link addresses
grid            reads one board, with its `headers`, `rulers` and `cells`
symbols         says what each written cell means
other_symbols   tells, after solving, if a Minesweeper tool's symbols would suit the board better
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.io.text import MAX_TEXT_BYTES, decode
from backtrail.tentaizu.board import CLASSIC_SIZE, Board
from backtrail.tentaizu.formats import tidying
from backtrail.tentaizu.formats.address import has_address, to_address
from backtrail.tentaizu.formats.literal import LiteralReader, has_literal
from backtrail.tentaizu.formats.paragraphs import Reader, paragraphs
from backtrail.tentaizu.formats.reading import Reading, fault
from backtrail.tentaizu.formats.symbols import Symbols, SymbolTable

__all__ = ["FORMATS", "Reading", "has_address", "parse", "read_boards", "to_address", "to_text"]

FORMATS = ("address", "literal", "mine", "janko", "hakank", "grid")
MOST_ERRORS_IN_A_ROW = 100
LONGEST_DOUBLE_SPACED = 200_000


def parse(text: str | bytes, *, format: str | None = None, symbols: Symbols = None) -> list[Board]:
    """The boards in a text. `format`, one of `FORMATS`, overrides what the content suggests.

    `symbols` says how the text writes a cell that is `hidden`, `zero`, a `flag`, `empty` or a
    `hole`, where that is not the usual way.

    >>> parse(".1XX", symbols={"hidden": "X", "zero": "."})
    [Board(rows=('01..',), total=None)]
    >>> parse("stars: 1\\n1..\\n\\nhttps://puzz.link/p?mines/2/2/3")
    [Board(rows=('1..',), total=1), Board(rows=('3.', '..'), total=None)]
    >>> parse("1..\\n.9.")
    Traceback (most recent call last):
    backtrail.core.errors.InputError: Board 1, line 2, column 2: '9' is no hint: a cell has eight \
neighbours, so write 0 to 8.
    """
    boards = []
    for number, reading in enumerate(read(text, format=format, symbols=symbols), 1):
        if reading.board is None:
            raise InputError(f"Board {number}, {reading.error}", option=reading.option)
        boards.append(reading.board)
    return boards


def read(
    text: str | bytes, *, format: str | None = None, symbols: Symbols = None
) -> Iterator[Reading]:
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
    table = SymbolTable.of(symbols)
    text = tidying.plain(decode(text, "The text") if isinstance(text, bytes) else text)
    bare = tidying.without_prompts(text)
    remarks = ["Python's prompts are left out."] * (bare != text)
    if format == "literal" or (format is None and has_literal(bare)):
        literals = LiteralReader(bare, table)
        readings = _tidied(literals.read(), literals)
    else:
        text = tidying.without_stray_tabs(bare)
        bare = tidying.without_padding(text, table)
        remarks += ["Lines that hold only delimiters are left out."] * (bare != text)
        special = _spaces_for_blanks(bare, table) or _double_spaced(bare, format, table)
        readings = iter(special or _grids(bare, format, table))
    return (reading.with_remarks(*remarks) for reading in readings)


read_boards = read


def to_text(boards: Iterable[Board]) -> str:
    """The project's own file, which `parse` reads back as the same boards."""
    return "\n".join(f"{board}\n" for board in boards)


def _grids(
    text: str, format: str | None, table: SymbolTable, blank_lines: int = 1
) -> Iterator[Reading]:
    reader = Reader(format, table)
    return _tidied(reader.read(paragraphs(text, blank_lines)), reader)


def _tidied(readings: Iterator[Reading], reader: Reader | LiteralReader) -> Iterator[Reading]:
    """The readings, with any closing lines given to the last, and cut short if all goes wrong."""
    last, errors = None, 0
    for reading in readings:
        if last and (whole := _joined(last, reading)):
            reading = whole
        elif last:
            yield last
            if _could_be_one(last, reading):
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
    yield Reading.failed(number, "grid", fault(number, 1, cause))


def _could_be_one(upper: Reading, lower: Reading) -> bool:
    """Could these two be one bare grid with a stray blank line in it?"""
    top, bottom = upper.board, lower.board
    if not (top and bottom and bottom.total_assumed) or lower.skipped or lower.format != "grid":
        return False
    height = top.height + bottom.height
    is_uneven = top.height != bottom.height and (
        height < top.width or 1 in (top.height, bottom.height)
    )
    return top.width == bottom.width and (height == top.width or is_uneven)


def _joined(upper: Reading, lower: Reading) -> Reading | None:
    """The two as one board, if they are the halves of a classic one."""
    top, bottom = upper.board, lower.board
    if not (top and bottom and _could_be_one(upper, lower)) or upper.format != "grid":
        return None
    if (top.height + bottom.height, top.width) != CLASSIC_SIZE or upper.remarks != lower.remarks:
        return None
    board = Board(top.rows + bottom.rows, ... if top.total_assumed else top.total)
    remark = f"The empty line above line {lower.line} is passed over, since the rows make one 7×7."
    return replace(upper, board=board).with_remarks(remark)


def _spaces_for_blanks(text: str, table: SymbolTable) -> list[Reading] | None:
    """An error if there is nothing but digits and runs of spaces, which has no one meaning."""
    rows = re.sub(r"(?i)\A\s*+stars.*", lambda line: "\n" * line[0].count("\n"), text, count=1)
    only_hints = not table.chosen and re.fullmatch(r"[0-8 \n]*+", rows)
    if only_hints and (run := re.search("[0-8]  ++[0-8]", rows)):
        line = rows.count("\n", 0, run.start()) + 1
        column = run.start() + 1 - rows.rfind("\n", 0, run.start())
        cause = "these spaces may be blank cells or gaps between cells: write . for each blank"
        return [Reading.failed(line, "grid", fault(line, column, cause))]
    return None


def _double_spaced(text: str, format: str | None, table: SymbolTable) -> list[Reading] | None:
    """The boards of a text with a blank line after every line, if they plainly are not 1×N."""
    if len(text) > LONGEST_DOUBLE_SPACED or re.search(r"[^ \n] *+\n *+[^ \n]", text):
        return None
    readings = []
    for reading in _grids(text, format, table, blank_lines=2):
        board = reading.board
        if board is None or board.height < 4 or len(set(board.rows)) == 1:
            return None
        if reading.format == "grid" and board.height != board.width:
            return None
        remark = "A blank line follows every row, so the rows are read as one board."
        readings.append(reading if reading.format == "address" else reading.with_remarks(remark))
    return readings
