"""Which cells of a grid are the board.

A grid may be the board as it stands, or have a margin, or hold several boards, or have a whole
board on one line. Where blanks are empty cells, a spreadsheet also leaves out the last empty rows
and columns. A stated size settles it. Without one, the reading is taken that alone is a proper
puzzle: square, and with exactly one solution.
"""

from contextlib import suppress
from math import isqrt

from backtrail.core.budget import Allowance, Budget
from backtrail.core.errors import LimitReached
from backtrail.core.words import plural
from backtrail.io.grids import Grid, Size, error_at
from backtrail.io.signs import DOTS
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import BLANK, CLASSIC_SIZE, Total
from backtrail.tentaizu.formats.symbols import MIN_SIDE, SymbolTable, is_game

MAX_WINDOWS = 60
SECONDS_TO_CHOOSE = 2.0

_GAP_CELLS = DOTS - {BLANK} | {""}

Boards = list[Grid]  # One way to read a grid.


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
