"""The tuned tier for a small board: one kernel call from its text to its solutions, or its odds.

Such a board takes less time to solve than Python takes to drive the stages one by one. A call

1. applies the rules of one hint and of two, which finish most published boards;
2. sweeps the cells that are still open, as `sweep` does, but a cell at a time and in one diagram;
3. follows the diagram's first two paths, or counts all its paths.

It gives up within a millisecond or so if the diagram grows too large.

A cell is an index into `symbols`, the rows between walls. `grid` has a row for each of these:

    NEED     by hint: the stars that it still lacks
    OPEN     by hint: its open cells, as bits of an 8×8 window with the hint at `CENTRE`; else 0
    DIRTY    by hint: whether it has changed since the rules last looked at it
    FIELD    by hint: 1 in its four bits of a state, once the sweep has begun it; else 0
    HINTS    the hints, and then a 0
    ACTIVE   by field: the hint on the frontier that has it, or 0
    CELLS    by layer: its cell
    FIRST    by layer: its first node

A node is a state of one layer. `nodes` has a row for each of these:

    STATE               what each hint on the frontier still needs, in its field
    IF_EMPTY, IF_STAR   the node that follows, or DEAD
    AHEAD               the `Counts` of stars on its paths to the end; without a total, 0 stars
    TABLE               no list of nodes, but the hash table of the layer that is being made
    LOW, HIGH, AT       its least and greatest count; and where its count 0 would be in these two:
    AFTER, BEFORE       for each count, the paths to the end, and those from the root that need it
"""

import math
import threading
from functools import lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from backtrail.core.jit import kernel, routine
from backtrail.tentaizu.board import MAX_SIDE, NEIGHBOURS, Board, Cell
from backtrail.tentaizu.engine import MAX_SMALL_CELLS
from backtrail.tentaizu.engine.counter import Counted, share
from backtrail.tentaizu.engine.counts import members

Symbols = NDArray[np.uint8]
Table = NDArray[np.int64]

MAX_SYMBOLS = MAX_SMALL_CELLS + 6 * MAX_SIDE  # With the walls.
MAX_LIVE_HINTS = 100
MAX_FRONTIER = 15
MAX_NODES = 64_200
MAX_STARS = 60  # On the open cells, so that their `Counts` fit a machine word.
MAX_PATHS = 1 << 61

NEED, OPEN, DIRTY, FIELD, HINTS, ACTIVE, CELLS, FIRST = range(8)
STATE, IF_EMPTY, IF_STAR, AHEAD, TABLE, LOW, HIGH, AT, AFTER, BEFORE = range(10)
ZERO, EIGHT, BLANK, STAR, EMPTY = b"08.*x"
CENTRE = 27
DEAD, ROOT = 0, 1
ANY_TOTAL = -1
IMPOSSIBLE, GAVE_UP = -1, -2  # In place of a number of layers.
ALWAYS_EMPTY, ALWAYS_STAR, SPARE, FIRST_LAYER = range(4)  # The rows of a table of counts.


class _Memory(threading.local):
    """Each thread's arrays. Row 0 of `text` is `symbols`, and rows 1 and 2 take two solutions."""

    def __init__(self) -> None:
        self.text = bytearray(3 * MAX_SYMBOLS)
        self.arrays = (
            np.frombuffer(self.text, np.uint8).reshape(3, MAX_SYMBOLS),
            np.zeros((FIRST + 1, MAX_SYMBOLS), np.int64),
            np.zeros((BEFORE + 1, MAX_NODES), np.int64),
        )

    def load(self, board: Board) -> tuple[int, int, int]:
        """Copy a board in. Return its length, the distance between rows, and its total."""
        stride = len(board.rows[0]) + 1
        wall = " " * (2 * stride + 2)
        text = f"{wall}{' '.join(board.rows)}{wall}".encode()
        self.text[: len(text)] = text
        return len(text), stride, ANY_TOTAL if board.total is None else board.total


_memory = _Memory()


def two_solutions(board: Board) -> list[list[Cell]] | None:
    """Two solutions, or all that there are if they are fewer. None if the board is too wide."""
    size, stride, total = _memory.load(board)
    if (outcome := find_two_paths(*_memory.arrays, size, stride, total)) < 0:
        return [] if outcome == IMPOSSIBLE else None
    cells, text = _cells(size, stride), _memory.text
    first = text[MAX_SYMBOLS : MAX_SYMBOLS + size]
    second = text[2 * MAX_SYMBOLS : 2 * MAX_SYMBOLS + size]
    stars = list(compress(cells, first))
    return [stars] if first == second else [stars, list(compress(cells, second))]


@lru_cache(maxsize=64)
def _cells(size: int, stride: int) -> list[Cell]:
    return [divmod(index - 2 * stride - 2, stride) for index in range(size)]


def count(board: Board) -> Counted | None:
    """The board's solutions and odds, or None if it is too wide."""
    size, stride, total = _memory.load(board)
    _, grid, nodes = _memory.arrays
    if (layers := count_paths(*_memory.arrays, size, stride, total)) < 0:
        return Counted(0, None) if layers == IMPOSSIBLE else None
    rows = grid[DIRTY, 2 * stride + 2 : size - 2 * stride - 1].reshape(-1, stride)[:, :-1]
    spare = _memory.text.count(BLANK, 0, size)
    if layers == spare == 0:  # The rules have decided every cell, so its row is its odds.
        return Counted(1, rows.astype(float))
    left = total - _memory.text.count(STAR, 0, size)
    counts = members(nodes.item(AHEAD, ROOT))
    weights = [1 << spare if total == ANY_TOTAL else math.comb(spare, left - n) for n in counts]
    table = nodes[TABLE, : (FIRST_LAYER + layers) * len(counts)].reshape(-1, len(counts))
    stars = table.dot(np.array(weights, object)).tolist()
    solutions = stars[ALWAYS_STAR]
    odds = [share(part, solutions) for part in stars]
    if spare:
        on_spare = left * solutions - sum(stars[FIRST_LAYER:])
        odds[SPARE] = 0.5 if total == ANY_TOTAL else share(on_spare, solutions * spare)
    return Counted(solutions, np.array(odds).take(rows))


@kernel
def find_two_paths(
    text: Symbols, grid: Table, nodes: Table, size: int, stride: int, total: int
) -> int:
    """Flag the stars of the first solution and of the second, or of the first again if it is alone.

    The first path takes a star only where it must. The second leaves it at its last fork.
    """
    symbols, fork = text[0], -1
    layers = make_diagram(symbols, grid, nodes, size, stride, total)
    for second in range(2 if layers >= 0 else 0):
        flags, left = text[1 + second], total
        for cell in range(size):
            flags[cell] = symbols[cell] == STAR
            left -= symbols[cell] == STAR
        node, wanted, step = ROOT, nodes[AHEAD, ROOT], int(total != ANY_TOTAL)
        for layer in range(layers):
            may_be_star = nodes[AHEAD, nodes[IF_STAR, node]] & wanted >> step != 0
            may_be_empty = nodes[AHEAD, nodes[IF_EMPTY, node]] & wanted != 0
            if may_be_star and may_be_empty and not second:
                fork = layer
            star = int(not may_be_empty or (second == 1 and layer == fork))
            flags[grid[CELLS, layer]] = star
            node, wanted, left = nodes[IF_EMPTY + star, node], wanted >> step * star, left - star
        varies = int(second == 1 and fork < 0)  # With no fork, only the spare cells can differ.
        left = left if step else varies
        for place in range(size if left else 0):
            cell = size - 1 - place if varies else place
            if symbols[cell] == BLANK and left > 0:
                flags[cell], left = 1, left - 1
    return layers


@kernel
def count_paths(
    text: Symbols, grid: Table, nodes: Table, size: int, stride: int, total: int
) -> int:
    """Fill TABLE with a column for each of the root's counts, and DIRTY with each cell's row in it.

    A layer's row has the paths of that count that put a star on its cell.
    """
    symbols, step = text[0], int(total != ANY_TOTAL)
    layers = make_diagram(symbols, grid, nodes, size, stride, total)
    if layers < 0 or not count_paths_ahead(nodes, grid[FIRST, layers], step):
        return GAVE_UP if layers >= 0 else layers
    for cell in range(size):
        grid[DIRTY, cell] = SPARE if symbols[cell] == BLANK else int(symbols[cell] == STAR)
    table, before, after = nodes[TABLE], nodes[BEFORE], nodes[AFTER]
    columns, column = bit_count(nodes[AHEAD, ROOT]), 0
    for stars in range(MAX_STARS + 1):
        if nodes[AHEAD, ROOT] >> stars & 1:
            before[nodes[AT, ROOT] + stars] = 1
            table[ALWAYS_EMPTY * columns + column] = table[SPARE * columns + column] = 0
            table[ALWAYS_STAR * columns + column] = after[nodes[AT, ROOT] + stars]
            for layer in range(layers):
                row = grid[DIRTY, grid[CELLS, layer]] = FIRST_LAYER + layer
                start, end = grid[FIRST, layer], grid[FIRST, layer + 1]
                table[row * columns + column] = pass_paths_on(nodes, start, end, step)
            column += 1
    return layers


@routine
def count_paths_ahead(nodes: Table, end: int, step: int) -> bool:
    """Fill AFTER, from the `end` node back to the root. Return False if the counts do not fit."""
    after, used = nodes[AFTER], 0
    nodes[LOW, DEAD], nodes[HIGH, DEAD] = MAX_STARS, -MAX_STARS
    for node in range(end, DEAD, -1):
        low = high = 0
        if node < end:
            if_empty, if_star = nodes[IF_EMPTY, node], nodes[IF_STAR, node]
            low = min(nodes[LOW, if_empty], nodes[LOW, if_star] + step)
            high = max(nodes[HIGH, if_empty], nodes[HIGH, if_star] + step)
        if nodes[AHEAD, node] == 0:
            low, high = MAX_STARS, -MAX_STARS
        nodes[LOW, node], nodes[HIGH, node], nodes[AT, node] = low, high, used - low
        for stars in range(low, high + 1):
            paths = 1 if node == end else paths_after(nodes, if_empty, stars)
            paths += 0 if node == end else paths_after(nodes, if_star, stars - step)
            if paths > MAX_PATHS or used == MAX_NODES:
                return False
            after[used], nodes[BEFORE, used], used = paths, 0, used + 1
    return True


@routine
def paths_after(nodes: Table, node: int, stars: int) -> int:
    is_kept = nodes[LOW, node] <= stars <= nodes[HIGH, node]
    return int(nodes[AFTER, nodes[AT, node] + stars]) if is_kept else 0


@routine
def pass_paths_on(nodes: Table, start: int, end: int, step: int) -> int:
    """Move BEFORE on from a layer's nodes to the next's. Return the paths that take a star."""
    before, through_star = nodes[BEFORE], 0
    for node in range(start, end):
        for stars in range(nodes[LOW, node], nodes[HIGH, node] + 1):
            paths, before[nodes[AT, node] + stars] = before[nodes[AT, node] + stars], 0
            for star in range(2 if paths else 0):
                following, rest = nodes[IF_EMPTY + star, node], stars - star * step
                onward = paths_after(nodes, following, rest)
                if onward:
                    before[nodes[AT, following] + rest] += paths
                    through_star += star * paths * onward
    return through_star


@routine
def make_diagram(
    symbols: Symbols, grid: Table, nodes: Table, size: int, stride: int, total: int
) -> int:
    """Return the number of layers. The root keeps only the counts that can make the total."""
    read_hints(symbols, grid, size, stride)
    live = apply_rules(symbols, grid, stride)
    if live < 0 or live > MAX_LIVE_HINTS:
        return IMPOSSIBLE if live < 0 else GAVE_UP
    layers = nodes[STATE, ROOT] = nodes[AHEAD, DEAD] = 0
    grid[FIRST, 0], grid[FIRST, 1] = ROOT, ROOT + 1
    for field in range(MAX_FRONTIER):
        grid[ACTIVE, field] = 0
    cell = next_cell(grid, stride)
    while cell:
        start, end = grid[FIRST, layers], grid[FIRST, layers + 1]
        following = add_layer(grid, nodes, cell, stride, start, end)
        if following < 0:
            return following
        symbols[cell], grid[CELLS, layers], grid[FIRST, layers + 2] = EMPTY, cell, following
        cell, layers = next_cell(grid, stride), layers + 1

    ahead, end, step = nodes[AHEAD], grid[FIRST, layers], int(total != ANY_TOTAL)
    ahead[end] = 1
    for node in range(end - 1, DEAD, -1):
        ahead[node] = ahead[nodes[IF_EMPTY, node]] | ahead[nodes[IF_STAR, node]] << step
        if ahead[node] >> MAX_STARS:
            return GAVE_UP
    if step:
        most, spare = total, 0
        for cell in range(size):
            most, spare = most - (symbols[cell] == STAR), spare + (symbols[cell] == BLANK)
        ahead[ROOT] &= fewer_than(most + 1) & ~fewer_than(most - spare)
    return layers if ahead[ROOT] else IMPOSSIBLE


@routine
def fewer_than(stars: int) -> int:
    return (1 << min(max(stars, 0), MAX_STARS)) - 1


@routine
def read_hints(symbols: Symbols, grid: Table, size: int, stride: int) -> None:
    hints = 0
    for cell in range(size):
        grid[OPEN, cell], grid[HINTS, hints] = 0, cell
        hints += (symbols[cell] >= ZERO) & (symbols[cell] <= EIGHT)
    grid[HINTS, hints] = 0
    for number in range(hints):
        hint = grid[HINTS, number]
        need, cells = symbols[hint] - ZERO, 0
        for down, right in NEIGHBOURS:
            symbol = symbols[hint + down * stride + right]
            need -= symbol == STAR
            cells |= (symbol == BLANK) << CENTRE + 8 * down + right
        grid[NEED, hint], grid[OPEN, hint], grid[DIRTY, hint], grid[FIELD, hint] = need, cells, 1, 0


@routine
def apply_rules(symbols: Symbols, grid: Table, stride: int) -> int:
    """Decide what one hint or two can. Return how many hints stay in HINTS, or IMPOSSIBLE."""
    hints, use_pairs = grid[HINTS], False
    while True:
        number = live = changes = 0
        while hints[number]:
            hint = hints[number]
            need, room = grid[NEED, hint], bit_count(grid[OPEN, hint])
            if need < 0 or need > room:
                return IMPOSSIBLE
            if need == 0 or need == room:
                changes += decide(symbols, grid, stride, hint, grid[OPEN, hint], int(need > 0))
            else:
                hints[live], live = hint, live + 1
                if use_pairs and grid[DIRTY, hint]:
                    grid[DIRTY, hint] = 0
                    changes += apply_pairs(symbols, grid, stride, hint)
            number += 1
        hints[live] = 0
        if use_pairs and not changes:
            return live
        use_pairs = not changes


@routine
def apply_pairs(symbols: Symbols, grid: Table, stride: int, hint: int) -> int:
    """If a hint needs as many more stars than another as it has cells of its own, those are stars,
    and the other's own cells are empty. Return how many cells the first such pair decides."""
    ours = grid[OPEN, hint]
    for down in range(-2, 3):
        for right in range(-2, 3):
            other, shift = hint + down * stride + right, 8 * down + right
            theirs = shifted(grid[OPEN, other], shift)
            if ours & theirs and ours != theirs:
                more = grid[NEED, hint] - grid[NEED, other]
                star = int(more == bit_count(ours & ~theirs))
                if star or -more == bit_count(theirs & ~ours):
                    grid[DIRTY, hint] = 1  # Its other partners are still to be tried.
                    their_own = shifted(theirs & ~ours, -shift)
                    decided = decide(symbols, grid, stride, hint, ours & ~theirs, star)
                    return decided + decide(symbols, grid, stride, other, their_own, 1 - star)
    return 0


@routine
def decide(symbols: Symbols, grid: Table, stride: int, hint: int, cells: int, star: int) -> int:
    """Make these cells of a hint's window stars, or empty. Return how many they are."""
    decided = bit_count(cells)
    while cells:
        cell = first_cell(hint, cells, stride)
        cells &= cells - 1
        if symbols[cell] == BLANK:  # On a board of one column, two windows can name a cell twice.
            symbols[cell] = STAR if star else EMPTY
            for down, right in NEIGHBOURS:
                other = cell - down * stride - right
                grid[OPEN, other] &= ~(1 << CENTRE + 8 * down + right)
                grid[NEED, other] -= star
                grid[DIRTY, other] = 1
    return decided


@routine
def next_cell(grid: Table, stride: int) -> int:
    """A cell of the hint on the frontier that is nearest to being finished, or of any. Or 0."""
    best, least_room = 0, 9
    for field in range(MAX_FRONTIER):
        room = bit_count(grid[OPEN, grid[ACTIVE, field]])
        if 0 < room < least_room:
            best, least_room = grid[ACTIVE, field], room
    if best == 0:
        number = 0
        while grid[HINTS, number] and grid[OPEN, grid[HINTS, number]] == 0:
            number += 1
        best = grid[HINTS, number]
    return first_cell(best, grid[OPEN, best], stride) if best else 0


@routine
def add_layer(grid: Table, nodes: Table, cell: int, stride: int, start: int, end: int) -> int:
    """Decide a cell both ways in the nodes from `start` to `end`. Return the new nodes' end."""
    begun = unit = rooms = 0
    for down, right in NEIGHBOURS:
        hint = cell - down * stride - right
        if grid[OPEN, hint]:
            if grid[FIELD, hint] == 0:
                field = 0
                while grid[OPEN, grid[ACTIVE, field]] or unit >> 4 * field & 1:
                    field += 1
                    if field == MAX_FRONTIER:
                        return GAVE_UP
                grid[ACTIVE, field], grid[FIELD, hint] = hint, 1 << 4 * field
                begun += grid[NEED, hint] * grid[FIELD, hint]
            grid[OPEN, hint] &= ~(1 << CENTRE + 8 * down + right)
            unit += grid[FIELD, hint]
            rooms += grid[FIELD, hint] * bit_count(grid[OPEN, hint])
    table, slots, made = nodes[TABLE], 4 * (end - start), end
    if end + slots > MAX_NODES:
        return GAVE_UP
    for slot in range(slots):
        table[slot] = DEAD
    guards = 8 * unit  # A field's top bit, which a subtraction clears if it goes below nought.
    for node in range(start, end):
        state = nodes[STATE, node] + begun
        for star in range(2):
            margins = (state | guards) - unit if star else (rooms | guards) - (state & 7 * unit)
            nodes[IF_EMPTY + star, node] = DEAD
            if margins & guards == guards:
                after = state - star * unit
                slot = (after * 0x2545F4914F6CDD1D >> 33 & 0x7FFFFFFF) * slots >> 31
                while table[slot] != DEAD and nodes[STATE, table[slot]] != after:
                    slot = slot + 1 if slot + 1 < slots else 0
                if table[slot] == DEAD:
                    table[slot], nodes[STATE, made], made = made, after, made + 1
                nodes[IF_EMPTY + star, node] = table[slot]
    return made if made > end else IMPOSSIBLE


@routine
def first_cell(hint: int, cells: int, stride: int) -> int:
    bit = bit_count((cells & -cells) - 1)
    return hint + ((bit >> 3) - CENTRE // 8) * stride + (bit & 7) - CENTRE % 8


@routine
def shifted(cells: int, shift: int) -> int:
    return cells << shift if shift >= 0 else cells >> -shift


@routine
def bit_count(bits: int) -> int:
    """The compiler knows this loop, and makes it one instruction."""
    count = 0
    while bits:
        bits, count = bits & bits - 1, count + 1
    return count
