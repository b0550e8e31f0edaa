"""Boards drawn as text, as lists of rows or in FEN, with the top row first.

`backtrail.io.grids` finds the cells. The rows make square boards, and then each symbol gets its
meaning. Programs also draw a queen as `*` or `X`, which a position uses for a blocked square, so
such a mark is a queen only where nothing else makes sense.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

from backtrail.core.errors import InputError
from backtrail.core.words import first_few, plural, quoted
from backtrail.io import grids, signs
from backtrail.io.grids import Alphabet, Grid, Line, Row, error_at, find_grid
from backtrail.io.literals import Literal, has_literal, literals
from backtrail.io.signs import Symbols
from backtrail.queens.attacks import attack_links
from backtrail.queens.board import Square
from backtrail.queens.limits import MAX_COMPLETED

MAX_DRAWN = 1024  # The side of a board in a file. A larger one is given as numbers.
MAX_SQUARES_READ = 10 * MAX_COMPLETED**2  # Drawn or listed, in all of a file's positions.

NAMES = ("queen", "free", "blocked")
USUAL = dict.fromkeys([*"Qq♛♕👑1", "True"], "queen")
USUAL |= dict.fromkeys([*signs.DOTS, *"0□⬜", "", "False", "None"], "free")
CROSSES = frozenset("xX#×❌")
DARK_SQUARES = frozenset("■⬛")
MARKS = CROSSES | DARK_SQUARES | frozenset("*oO@○●★")  # Each may be a queen, free or blocked.
SYMBOLS = USUAL.keys() | MARKS

LEGEND = "draw a queen as Q, a blocked square as x and a free square as a dot"
REGIONS = (
    "looks like the Queens puzzle with coloured regions. That is another puzzle, in which queens "
    "may share a diagonal, and Backtrail does not solve it."
)

_HEADER = re.compile(r"[0-9]+(?: *[x×] *[0-9]+)?")
_NO_ROW = re.compile(r".*[\[(][^\[(2-9]*+[2-9]|.*[0-9]/[0-9Qq]")  # A list of rows' numbers, or FEN.
_RANK = "(?:[1-9][0-9]{0,2}+|[pnbrqkPNBRQK])++"
_FEN = re.compile(rf"(?<![A-Za-z0-9]){_RANK}(?:/{_RANK}){{3,}}+")


@dataclass
class GivenPosition:
    """A board as a file gives it, not yet checked, so that a bad one spoils no other.

    `notes` say how it was read, and what was skipped.
    """

    n: Any
    placed: Any = ()
    blocked: Any = ()
    notes: Sequence[str] = ()
    title: str | None = None


def parse_drawings(text: str, name: str, symbols: Symbols, is_full: bool) -> list[GivenPosition]:
    """The boards drawn in a text, if any. One that `is_full` has a queen in every column.

    >>> parse_drawings(". Q\\nx .", "text", None, is_full=False)
    [GivenPosition(n=2, placed=[(1, 1)], blocked=[(0, 0)], notes=[], title=None)]
    """
    chosen = signs.chosen_symbols(symbols, NAMES)
    blanks = {cell for cell, meaning in (USUAL | chosen).items() if cell and meaning == "free"}
    alphabet = Alphabet(SYMBOLS | {*chosen}, blanks, {".", *chosen}, MAX_DRAWN, _HEADER, _NO_ROW)
    _refuse_regions(text, name)
    drawings: list[GivenPosition] = []
    skipped: list[Line] = []
    squares = 0
    try:
        for grid in _squares(_grids(text, alphabet, name), alphabet, skipped):
            check_squares_read(squares := squares + len(grid.rows) ** 2, name)
            drawings.append(_drawing(grid, chosen, is_full))
    except InputError as error:
        place = "" if str(error).startswith(name) else f"{name}, "
        raise InputError(f"{place}{error}", option=error.option) from None
    drawings = [drawing for drawing in drawings if drawing.n > 1] or drawings
    if drawings:
        told = [f"Read {name} {', '.join(drawings[0].notes)}."] if drawings[0].notes else []
        drawings[0].notes = skipped_lines([line.number for line in skipped], name) + told
    return drawings


def skipped_lines(lines: Sequence[int], name: str) -> list[str]:
    """A note on the lines that were taken for a title or a remark, if there are any."""
    numbers = first_few(map(str, sorted(set(lines))), 5)
    return [f"Skipped the text on line{'s' * (len(lines) > 1)} {numbers} of {name}."] * bool(lines)


def _grids(text: str, alphabet: Alphabet, name: str) -> Iterator[Grid]:
    """The lists of rows, if the text has any, or else its drawn rows and FEN."""
    if has_literal(text):
        check_squares_read(text.count(","), name)
        parts = list(literals(text, alphabet))
        lists = [part.grid for part in parts if isinstance(part, Literal)]
        if boards := [grid for grid in lists if isinstance(grid, Grid) and len(grid.rows) > 1]:
            if error := next((grid for grid in lists if isinstance(grid, InputError)), None):
                raise error
            yield Grid([], [part for part in parts if isinstance(part, Line)])
            yield from boards
            return
    for block in grids.blocks(text, alphabet):
        fens = [grid for line in block if (grid := _fen(line))]
        if fens or _NO_ROW.match(block[0].text):
            yield from fens or [Grid([], block)]
            continue
        grid = find_grid(block, alphabet)
        if not 0 < grid.size[1] <= grid.size[0]:  # A row such as #### may have passed for a rule.
            whole = find_grid(block, alphabet, keep_asides=True)
            grid = whole if whole.size[0] == whole.size[1] > 1 else grid
        yield grid


def _fen(line: Line) -> Grid | None:
    ranks = fen[0].split("/") if (fen := "/" in line.text and _FEN.search(line.text)) else []
    if not (fen and (re.search("[a-zA-Z]", fen[0]) or ranks[0] == str(len(ranks)))):
        return None
    if other := re.search("[pnbrkPNBRK]", fen[0]):
        cause = "this FEN has a piece that is no queen: remove all but the queens"
        raise error_at(line.number, fen.start() + other.start() + 1, cause)
    if len(ranks) > MAX_DRAWN:
        raise grids.too_large(line.number, 1, MAX_DRAWN)
    for rank in ranks:
        length = rank.lower().count("q") + sum(map(int, re.findall("[0-9]+", rank)))
        if length != len(ranks):
            cause = (
                f"this FEN has {len(ranks)} ranks, but one of them has {plural(length, 'square')}"
            )
            raise error_at(line.number, fen.start() + 1, f"{cause}: make the board square")
    return Grid([Row(line, re.sub("[0-9]+", lambda run: "." * int(run[0]), r)) for r in ranks])


def _squares(found: Iterator[Grid], alphabet: Alphabet, skipped: list[Line]) -> Iterator[Grid]:
    """The square boards that the rows make, even if empty lines part them."""
    pending: list[Grid] = []

    def give_up() -> None:
        """Rows that make no square are an error, unless they may be a title or a number."""
        grid = Grid([row for piece in pending for row in piece.rows])
        height, width = grid.size
        if width > 1 and (height > 1 or (width > 2 and not grid.symbols.isdisjoint(".Q"))):
            cause = f"the board has {plural(height, 'row')} of {plural(width, 'square')}"
            raise error_at(grid.rows[0].line.number, 1, f"{cause}: make it square, and {LEGEND}")
        skipped.extend(row.line for row in grid.rows)
        pending.clear()

    for grid in found:
        skipped += grid.skipped
        if (
            all(cell.isdigit() or not cell for cell in grid.symbols)
            and grid.symbols - alphabet.symbols
        ) or not grid.rows:
            skipped += [row.line for row in grid.rows]  # They are numbers, such as a state.
            continue
        grid.check(alphabet, lambda cell: f"{quoted(cell)} is not a square: {LEGEND}")
        if pending and (pending[0].size[1] != grid.size[1] or len(grid.rows) >= grid.size[1]):
            give_up()
        pending.append(_without_margins(grid))
        whole = replace(pending[0], rows=[row for piece in pending for row in piece.rows])
        height, width = whole.size
        if height == width and (width > 1 or whole.symbols <= {*"Qq♛♕.x"}):
            pending.clear()
            yield whole
        elif height >= width:
            give_up()
    give_up()


def _without_margins(grid: Grid) -> Grid:
    """The square in a sheet, if there is only one that it can be.

    A spreadsheet does not save the empty rows and columns at its end. So those at its start may be
    the board's own, unless a title is above them, or the rest has a mark in every column.
    """
    rows, columns = grid.core()
    cells = [row.cells[columns.start : columns.stop] for row in grid.rows]
    is_full = len(rows) == len(columns) > 3 and all(map(any, zip(*cells, strict=True)))
    side = len(rows) if is_full else min(grid.size)
    corners = grid.corners((side, side))
    if len(corners) != 1 or (len(grid.rows) == 1 and side == 1):
        return grid
    (top, left), square = corners[0], grid.window(*corners[0], (side, side))
    return square if is_full or (left == 0 and (top == 0 or grid.has_title)) else grid


def _drawing(grid: Grid, chosen: Mapping[str, str], is_full: bool) -> GivenPosition:
    n = len(grid.rows)
    is_numbered_upwards = n > 1 and grid.labels[:1] in (["0"], ["1"])
    squares: dict[str, list[Square]] = {}
    for row, drawn in enumerate(grid.rows if is_numbered_upwards else grid.rows[::-1]):
        for column, cell in enumerate(drawn.cells):
            squares.setdefault(cell, []).append((row, column))
    meanings = {cell: name for cell, name in {**USUAL, **chosen}.items() if cell in squares}
    marks = {cell: squares[cell] for cell in squares if cell not in meanings}
    if is_full:
        meanings |= _queen_among(marks, n, grid) if "queen" not in meanings.values() else {}
    else:
        meanings |= _meanings_in_position(marks, {*meanings.values()}, n, grid)

    told = [cell for cell in meanings if cell in marks or cell == "1"]
    notes = [f"with {c} for a {meanings[c]}{' square' * (meanings[c] != 'queen')}" for c in told]
    notes = [note for note in notes if note != "with x for a blocked square"]
    notes += ["with its first row at the bottom, as it is numbered"] * is_numbered_upwards
    queens, blocked = (
        sorted(square for cell in meanings if meanings[cell] == name for square in squares[cell])
        for name in ("queen", "blocked")
    )
    return GivenPosition(n, queens, blocked, notes)


def _queen_among(marks: Mapping[str, list[Square]], n: int, grid: Grid) -> dict[str, str]:
    """On a full board, the queen is the mark that stands once in each column."""
    queens = [m for m in marks if sorted(column for _, column in marks[m]) == list(range(n))]
    if len(queens) > 1:
        raise _two_readings(grid, queens[0], f"queen={queens[0]}", f"queen={queens[1]}")
    return dict.fromkeys(queens, "queen")


def _meanings_in_position(
    marks: Mapping[str, list[Square]], shown: set[str], n: int, grid: Grid
) -> dict[str, str]:
    """What each mark means, beside symbols whose meanings are `shown`."""
    meanings = {}
    commonest = max(marks, key=lambda mark: len(marks[mark]), default=None)
    for mark, squares in marks.items():
        is_chequered = len(squares) > n and len({sum(square) % 2 for square in squares}) == 1
        is_solution = len(squares) == n > 1 and "queen" not in shown and not attack_links(squares)
        if mark == commonest and "free" not in shown and len(squares) not in (n * n - n, 1):
            if mark in CROSSES:
                raise _two_readings(grid, mark, f"free={mark}", f"blocked={mark}")
            meanings[mark] = "free"
        elif mark in DARK_SQUARES and is_chequered:
            meanings[mark] = "free"
        elif mark in CROSSES or mark == "*":
            if is_solution:
                raise _two_readings(grid, mark, f"queen={mark}", f"blocked={mark}")
            meanings[mark] = "blocked"
        elif is_solution or len(squares) == n * n - n:
            meanings[mark] = "queen" if is_solution else "free"
        else:
            other = "free" if "queen" in shown else "queen"
            raise _two_readings(grid, mark, f"{other}={mark}", f"blocked={mark}")
    return meanings


def _two_readings(grid: Grid, mark: str, one: str, other: str) -> InputError:
    cause = f"this board can be read in two ways: say which, with the symbols `{one}` or `{other}`"
    return error_at(*grid.place(mark), cause, "symbols")


def _refuse_regions(text: str, name: str) -> None:
    """N rows of N cells in N colours, which lie together in patches."""
    lines = re.split(r"\n|(?<=\]),", text[:10_000])
    words = ([*map(grids.cell, re.findall(r"""[^\s,;|\[\]"']+""", line))] for line in lines)
    for n, run in groupby(
        (list(row[0]) if len(row) == 1 else row for row in words if row), key=len
    ):
        rows = list(run)[-n:]
        colours = {colour for row in rows for colour in row}
        if 3 < n == len(rows) == len(colours) and not colours <= SYMBOLS and "." not in colours:
            pairs = (pair for row in (*rows, *zip(*rows, strict=True)) for pair in pairwise(row))
            if 2 * sum(one == other for one, other in pairs) >= n * (n - 1):
                raise InputError(f"{name} {REGIONS}")


def check_squares_read(squares: int, name: str) -> None:
    """Refuse a file before it fills the memory."""
    if squares > MAX_SQUARES_READ:
        raise InputError(f"{name} is over the limit of {MAX_SQUARES_READ:,} squares. Split it.")
