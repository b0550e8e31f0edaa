"""Which cells of a sheet are the board, where empty cells stand for blanks.

An empty row or column may then be the board's, or a margin, or the gap between two boards, and a
spreadsheet leaves out those at its end. A stated size settles which cells are meant. Without one,
a reading is taken if it alone is a proper puzzle: square, and with exactly one solution.
"""

from contextlib import suppress

from backtrail.core.budget import Allowance, Budget
from backtrail.core.errors import LimitReached
from backtrail.core.words import plural
from backtrail.io.grids import Grid, Size, error_at
from backtrail.io.signs import DOTS
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import BLANK, CLASSIC_SIZE, Total
from backtrail.tentaizu.formats.symbols import SymbolTable

MIN_SIDE = 5  # A smaller square might have one solution by chance.
MAX_WINDOWS = 60
SECONDS_TO_CHOOSE = 2.0

Boards = list[Grid]  # One way to read a grid.


def boards_in(grid: Grid, size: Size | None, table: SymbolTable, total: Total) -> Boards:
    """The board in a grid, or its boards. There is none if it cannot have the stated `size`."""
    is_whole = not grid.rows or size == grid.size or table.spellings[""] != BLANK
    if is_whole or not (size or "" in grid.symbols or grid.symbols & DOTS - {BLANK}):
        return [grid] if size in (None, grid.size) else []
    budget = Allowance(Budget(), SECONDS_TO_CHOOSE)

    def unique(ways: list[Boards]) -> list[Boards]:
        return [way for way in ways if all(map(is_unique, way))]

    def is_unique(part: Grid) -> bool:
        return analyze(table.read(part, total)[0], budget=budget).status == "unique"

    line, (height, width) = grid.rows[0].line.number, grid.size
    if size:
        ways = _windows(grid, size, True) + _stack(grid, size)
        with suppress(LimitReached):
            if len(ways) < 2 or len(ways := unique(ways)) == 1:
                return ways[0] if ways else []
        cause = f"a board of {size[0]}×{size[1]} could lie in several places here"
        raise error_at(line, 1, f"{cause}: remove the rows and columns around it")

    rows, columns = map(len, grid.core())
    sizes = {(side := max(rows, columns, least), side) for least in (MIN_SIDE, CLASSIC_SIZE[0])}
    stack = _stack(grid, (width, width))
    inside = [way for size in sizes for way in _windows(grid, size, False)] + stack
    is_plain = not inside and (height == width or (rows, columns) == grid.size)
    beyond = []
    if min(rows, columns) >= MIN_SIDE and (height != width or grid.has_title or inside):
        beyond = [way for size in sizes for way in _windows(grid, size, True) if way not in inside]
    with suppress(LimitReached):
        if is_plain:
            found = beyond and (unique([[grid]]) or unique(beyond))
        else:
            found = unique(inside + [[grid]] * (height == width)) or unique(beyond)
            found = found or (
                [] if unique(_windows(grid, (rows, columns), False)) else unique([[grid]])
            )
        if len(found) == 1:
            return found[0]
    if is_plain:
        return [grid]
    other = f"{plural(len(stack[0]), 'board')} of {width}×{width}" if stack else f"{rows}×{columns}"
    cause = f"this may be {height}×{width} or, if some rows and columns are only spacing, {other}"
    fix = f"put a line such as {height}x{width} above it, or give the size"
    raise error_at(line, 1, f"{cause}: {fix}", "size")


def _windows(grid: Grid, size: Size, overhang: bool) -> list[Boards]:
    """The readings as one board of this size, other than the whole grid."""
    corners = [c for c in grid.corners(size, overhang) if size != grid.size or any(c)]
    return [[grid.window(*corner, size)] for corner in corners[:MAX_WINDOWS]]


def _stack(grid: Grid, size: Size) -> list[Boards]:
    """The reading as several boards with an empty row between each two, if there is one."""
    (height, width), rows = size, grid.rows
    gaps = rows[height :: height + 1]
    if not gaps or (len(rows) + 1) % (height + 1) or any(any(gap.cells) for gap in gaps):
        return []
    parts = [Grid(rows[top : top + height]) for top in range(0, len(rows), height + 1)]
    return [parts] if width == grid.size[1] else []
