"""What a grid means: what each written cell stands for, and which cells are the board.

The symbols are one table, with the changes that a format or a user makes to it.

A grid may be the board as it stands, or have a margin, or hold several boards, or have a whole
board on one line. Where blanks are empty cells, a spreadsheet also leaves out the last empty rows
and columns. A stated size settles it. Without one, the reading is taken that alone is a proper
puzzle: square, and with exactly one solution.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from math import isqrt

from backtrail.core.budget import Allowance, Budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import listed, plural, quoted
from backtrail.io.grids import Alphabet, Grid, Size, error_at
from backtrail.io.signs import DOTS, Symbols, chosen_symbols
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import (
    BLANK,
    CLASSIC_SIZE,
    EMPTY,
    HOLE,
    MAX_SIDE,
    SPELLINGS,
    STAR,
    SURE_HOLE,
    Board,
    Total,
)
from backtrail.tentaizu.formats.notations import HEADER_LINE, LONE_LINE

MIN_SIDE = 5  # A smaller board may be all hints, or have one solution, by chance.
NAMES = {"hidden": BLANK, "zero": "0", "flag": STAR, "empty": EMPTY, "hole": HOLE}

# Minesweeper's cells. A hidden one is a blank, and a flag or a mine is a star.
COVERS = frozenset("#Hh■□▢▪▫◻◼◽◾⬛⬜🔲🔳🟦🟩🟫█▓▒░")
FLAGS = frozenset("FfMm🚩⚑⚐💣💥⭐🌟")

USUAL = SPELLINGS | dict.fromkeys(COVERS | DOTS, BLANK) | dict.fromkeys(FLAGS, STAR)

MAX_WINDOWS = 60
SECONDS_TO_CHOOSE = 2.0

_GAP_CELLS = DOTS - {BLANK} | {""}

Boards = list[Grid]  # One way to read a grid.


USUAL |= dict.fromkeys("❓❔", HOLE) | dict.fromkeys("×❌✖", EMPTY)
USUAL |= dict.fromkeys(["nan", "NaN", "NA", "None", "none", "null", "NULL"], BLANK)

_IN_WORDS = {BLANK: "a hidden cell", STAR: "a star", EMPTY: "an empty cell", HOLE: "a hole"}


@dataclass(frozen=True)
class SymbolTable:
    """The usual spellings, overridden by a format's `own`, and those by what the user has `chosen`.

    >>> SymbolTable.of("hidden=X,zero=.").spellings["X"]
    '.'
    """

    chosen: Mapping[str, str] = field(default_factory=dict)
    own: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, symbols: Symbols) -> "SymbolTable":
        return cls({cell: NAMES[name] for cell, name in chosen_symbols(symbols, NAMES).items()})

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {**USUAL, **self.own, **self.chosen}

    def alphabet(self) -> Alphabet:
        cells = self.spellings
        blanks = {cell for cell in cells if cell and cells[cell] in BLANK + HOLE + EMPTY}
        sure = {*"0123456789", BLANK, HOLE, EMPTY, *self.chosen} - {""}
        return Alphabet(cells.keys(), blanks, sure, MAX_SIDE, HEADER_LINE, LONE_LINE)

    def read(self, grid: Grid, total: Total, *, is_ours: bool = False) -> tuple[Board, list[str]]:
        """The board, and remarks on its symbols. One that `is_ours` is never refused."""
        written = {cell: self.spellings[cell] for cell in sorted(grid.symbols)}
        blanks, holes, empties = (
            [cell for cell in written if written[cell] == meaning and cell != SURE_HOLE]
            for meaning in (BLANK, HOLE, EMPTY)
        )
        covers = [cell for cell in blanks if cell in self.chosen]
        covers = covers or [cell for cell in blanks if cell in COVERS and cell not in self.own][:1]
        others = [cell for cell in blanks if cell.upper() not in map(str.upper, covers)]
        if covers and others:
            raise _two_readings(grid, written, covers[0], others[0])

        told = [c for c in written if c in self.chosen or c in (COVERS | FLAGS) - self.own.keys()]
        meanings = [f"{_shown(c)} as {_IN_WORDS.get(written[c], written[c])}" for c in told]
        remarks = [f"Read {listed(meanings)}."] if told else []
        board = _spelled(grid, written, total)

        is_all_hints = "".join(board.rows).isdigit() and min(grid.size) >= MIN_SIDE
        if is_all_hints and "0" in written and not (is_ours or self.chosen or self.own):
            raise _two_readings(grid, written, "0", None)

        # A board needs somewhere for its stars. So with no blank, `?` or `x` is a hidden cell.
        crosses = empties if "".join(board.rows).count(EMPTY) > 1 else []  # One x is a mark.
        marks = [cell for cell in crosses + holes if cell not in self.chosen]
        is_marked = is_ours or (STAR in written.values() and not told)
        hidden = holes if covers or not (blanks or empties) else []
        hidden = crosses if crosses and not (blanks or is_marked) else hidden
        if hidden := [cell for cell in hidden if cell in marks]:
            if not told and not board.total_assumed and _is_solved(board):
                return board, [f"The board is solved as it is, so {_shown(hidden[0])} is no blank."]
            cause = "This is a Minesweeper position" if covers else "The board has no blank"
            remarks.append(f"{cause}, so {_shown(hidden[0])} is read as hidden.")
            return _spelled(grid, written | dict.fromkeys(hidden, BLANK), total), remarks

        zeros: list[str | None] = [*blanks] or [None]
        pairs = [(cell, zero) for cell in marks + blanks for zero in zeros if cell != zero]
        for cell, zero in [] if self.chosen or self.own or covers else pairs:
            game = written | {cell: BLANK} | ({} if zero is None else {zero: "0"})
            if is_game(_spelled(grid, game, total)) and (blanks or not _is_solved(board)):
                if not is_ours:
                    raise _two_readings(grid, written, cell, zero)
                symbols = f"hidden={cell}" + (f",zero={zero}" if zero else "")
                remarks.append(f"If this is a Minesweeper position, give the symbols `{symbols}`.")
        return board, remarks


def _spelled(grid: Grid, meanings: Mapping[str, str], total: Total) -> Board:
    return Board(["".join(map(meanings.__getitem__, row.cells)) for row in grid.rows], total)


def _is_solved(board: Board) -> bool:
    """Do its stars meet every hint and the total, as a saved answer's do?"""
    stars = set(board.cells(STAR))
    met = (len(stars & {*board.neighbours(cell)}) == hint for cell, hint in board.hints.items())
    return board.total in (None, len(stars)) and all(met)


def is_game(board: Board) -> bool:
    """Could Minesweeper show this? Each hint has room for its mines, and a 0 opens all round it."""
    for cell, hint in board.hints.items():
        around = [board[other] for other in board.neighbours(cell)]
        flags, hidden = around.count(STAR), around.count(BLANK)
        if not flags <= hint <= flags + hidden or (hidden and not hint):
            return False
    return True


def _two_readings(
    grid: Grid, written: Mapping[str, str], hidden: str, zero: str | None
) -> InputError:
    name = next(name for name in NAMES if NAMES[name] == written[hidden])
    game, usual = f"hidden={hidden}", f"{name}={hidden}"
    as_game = f"{_shown(hidden)} may be a hidden cell"
    as_usual = f"it may be {_IN_WORDS.get(written[hidden], 'a hint')}"
    if zero is not None:
        game, usual = f"{game},zero={zero}", f"{usual},hidden={zero}"
        as_game += f" and {_shown(zero)} a 0"
        as_usual = "both may be blanks" if name == "hidden" else f"{as_usual} among blanks"
    cause = f"{as_game}, or {as_usual}: say which, with the symbols `{game}` or `{usual}`"
    return error_at(*grid.place(hidden), cause, "symbols")


def _shown(cell: str) -> str:
    return quoted(cell) if cell else "a cell with nothing in it"


def boards_in(grid: Grid, size: Size | None, table: SymbolTable, total: Total) -> Boards:
    """The board in a grid, or its boards. There is none if it cannot have the stated `size`."""
    (height, width), is_sheet = grid.size, "" in grid.symbols
    is_settled = size == grid.size if size else height == width and not is_sheet
    if is_settled or not grid.rows or table.spellings[""] != BLANK:
        return [grid] if size in (None, grid.size) else []
    budget = Allowance(Budget(), SECONDS_TO_CHOOSE)

    def unique(ways: list[Boards]) -> list[Boards]:
        with suppress(LimitReached):
            return [way for way in ways if all(map(is_unique, way))]
        return []

    def is_unique(part: Grid) -> bool:
        return analyze(table.read(part, total)[0], budget=budget).status == "unique"

    line = grid.rows[0].line.number
    if size:
        ways = _windows(grid, size, overhang=True) or _cuts(grid, size, needs_gap=False)
        if len(ways) < 2 or len(ways := unique(ways)) == 1:
            return ways[0] if ways else []
        cause = f"a board of {size[0]}×{size[1]} could lie in several places here"
        raise error_at(line, 1, f"{cause}: remove the rows and columns around it")

    rows, columns = grid.core()
    trimmed = [] if height == width else _windows(grid, (len(rows), len(columns)), overhang=False)
    if trimmed and not is_sheet and "0" in grid.symbols and is_game(table.read(grid, total)[0]):
        return [grid]  # Minesweeper's outer rows are often all hidden.
    inside, beyond = _squares(grid)
    rivals, whole = inside or trimmed, [[grid]]
    if rivals or beyond:
        found = unique(inside + whole * (height == width))
        found += unique([way for way in beyond if not found or way[0].size == found[0][0].size])
        if rivals and not found and not unique(trimmed):
            found = unique(whole)
        if len(found) == 1:
            return found[0]
    if not rivals:
        return [grid]
    count, other = len(rivals[0]), "{}×{}".format(*rivals[0][0].size)
    cause = f"this may be 1 board of {height}×{width} or {plural(count, 'board')} of {other}"
    fix = f"put a line such as {other} above each board, or give the size"
    raise error_at(line, 1, f"{cause}: {fix}", "size")


def _squares(grid: Grid) -> tuple[list[Boards], list[Boards]]:
    """The other readings as squares: within the written cells, and with some that were left out."""
    (short, long), core = sorted(grid.size), sorted(map(len, grid.core()))
    sides = {max(core[1], least) for least in (MIN_SIDE, CLASSIC_SIZE[0])}
    side_of_cuts = max(MIN_SIDE, short if short > 1 else isqrt(long))
    inside, beyond = [], []
    for side in sorted({*sides, side_of_cuts, CLASSIC_SIZE[0]}):
        size = side, side
        inside += _windows(grid, size, overhang=False)
        inside += _cuts(grid, size, needs_gap=size != CLASSIC_SIZE and short > 1)
        beyond += _windows(grid, size, overhang=True) if side in sides else []
    may_be_cut_short = core[0] >= MIN_SIDE and (short < long or grid.has_title or inside)
    return inside, [way for way in beyond if may_be_cut_short and way not in inside]


def _windows(grid: Grid, size: Size, *, overhang: bool) -> list[Boards]:
    """The readings as one board of this size, other than the whole grid."""
    corners = [c for c in grid.corners(size, overhang) if size != grid.size or any(c)]
    return [[grid.window(*corner, size)] for corner in corners[:MAX_WINDOWS]]


def _cuts(grid: Grid, size: Size, *, needs_gap: bool) -> list[Boards]:
    """The readings as boards one below another, side by side, or each on a line of its own."""
    (height, width), rows = size, grid.rows
    lines = [[*row.cells] for row in rows]
    columns = [[*column] for column in zip(*lines, strict=True)]
    ways = []
    for gap in (1,) if needs_gap else (0, 1):
        for first in range(1 + grid.may_have_count) if len(columns) == width else ():
            tops = _starts(lines[first:], height, gap)
            ways.append([grid.window(first + top, 0, size) for top in tops])
        if len(lines) == height:
            ways.append([grid.window(0, left, size) for left in _starts(columns, width, gap)])
    lines = columns if len(columns) == 1 else lines
    if not needs_gap and len(grid.symbols) > 1 and len(lines) < len(lines[0]) == height * width:
        lefts = range(0, height * width, width)
        ways.append(
            [
                Grid([row._replace(cells=cells[left : left + width]) for left in lefts])
                for row, cells in zip(rows, lines, strict=False)
            ]
        )
    return [way for way in ways if way]


def _starts(lines: list[list[str]], side: int, gap: int) -> range:
    """Where each board starts, if these rows or columns make several, with a `gap` of 0 or 1."""
    step = side + gap
    are_gaps = not gap or all({*line} <= _GAP_CELLS for line in lines[side::step])
    is_whole = len(lines) > side and (len(lines) + gap) % step == 0
    return range(0, len(lines) if are_gaps and is_whole else 0, step)
