"""Counts partners by trying all pairs, which is quickest where a grid has few queens.

Partners are then so many that it pays never to look at one. Each slot of the second grid has a
*lane*: one bit of a vector. Its placements lie one above the other, in *layers*, and a slot with
too many goes on in spare lanes. For each square of the first grid there is a row of vectors:

    table[chunk of 512 lanes, square, layer]    the placements that do not attack the square

The AND of a placement's rows marks its partners in a layer. Carry-save adders sum these marks for
all lanes at once, as in Harley and Seal's population count: *plane* p is bit p of every count.

Lane 32b + 2w + h is bit b + 16h of word w, so that 16 planes transpose into 512 counts of 16 bits.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from backtrail.core.jit import inline, kernel
from backtrail.queens.counting.kernels.listing import (
    SQUARE_BITS,
    BoxGrid,
    Counts,
    Placements,
    Tally,
    list_placements,
    square_diagonals,
)
from backtrail.queens.counting.kernels.vectors import (
    LANES,
    WORDS,
    Flag,
    Numbers,
    Words,
    empty_words,
    is_raised,
    load,
    lowest_bit,
    majority,
    repeated,
    signed,
    store,
    transpose_halves,
)

_STEP = 4  # Layers that are added at a time.
_CARRIES = 64  # Vectors of fours that gather before they are added to the higher planes.
_BAND = 256  # Slots of the first grid that take their turn with a chunk while it is in the cache.
_SQUARE = (1 << SQUARE_BITS) - 1


class Squares(NamedTuple):
    """A first grid. Slot s has the placements from `starts[s]` on."""

    queens: int
    starts: Numbers
    squares: Numbers


class Layers(NamedTuple):
    """A second grid. The spare lanes follow the slots' own, and `owners` says whose they are."""

    slots: int
    owners: Numbers
    depth: int
    table: Words


def as_squares(grid: BoxGrid) -> Squares:
    """A grid's placements as the squares of their queens."""
    placements = list_placements(grid)
    return Squares(grid.queens, placements.starts, placements.squares.copy())


def as_layers(grid: BoxGrid) -> Layers:
    """A grid's placements as a table of the other grid's squares."""
    placements = list_placements(grid)
    sizes = np.diff(placements.starts)
    depths = np.arange(_STEP, sizes.max() + _STEP + 1, _STEP)
    spares = np.maximum(sizes - 1, 0) // depths[:, None]
    lanes = grid.slots + spares.sum(1)
    chunks = -(-lanes // LANES)
    # Reading a chunk's counts out costs about as much as two layers, and its spare lanes as four.
    best = (chunks * (depths + 2) + (lanes - grid.slots) * 4 / LANES).argmin()
    depth, owners = int(depths[best]), np.arange(grid.slots).repeat(spares[best])

    other = square_diagonals(grid.n, (1 - grid.parities[0], 1 - grid.parities[1]))
    squares = np.append(0, other)  # Square 0 stands for no queen.
    users = np.zeros((chunks[best], 65, depth * WORDS), np.uint32)
    shape = chunks[best], len(squares), (depth + 1) * WORDS  # An odd stride spreads over the cache.
    table = empty_words(int(np.prod(shape))).reshape(shape)
    _fill(placements, depth, squares, users, table)
    return Layers(grid.slots, owners, depth, table)


def dense_tally(first: Squares, second: Layers, stop: Flag) -> Tally:
    """The tally of two grids, with a column for every lane. A step may raise `OverflowError`."""
    slots, tallest = len(first.starts) - 1, int(np.diff(first.starts).max())
    counts = empty_words(slots * len(second.table) * LANES // 2).view(np.uint16).reshape(slots, -1)
    carries = empty_words((_CARRIES + tallest + 1) * WORDS)

    def count_band(start: int) -> None:
        if _count_band(first, second, counts, carries, stop, start):
            raise OverflowError

    return Tally(counts, [partial(count_band, start) for start in range(0, slots, _BAND)])


@kernel
def _fill(placements: Placements, depth: int, squares: Numbers, users: Words, table: Words) -> None:
    """`users` is like the table, but marks the users of each diagonal, and in row 64 everyone."""
    spare = slots = len(placements.starts) - 1
    for slot in range(slots):
        lane, layer = slot, 0
        for i in range(placements.starts[slot], placements.starts[slot + 1]):
            if layer == depth:
                lane, layer, spare = spare, 0, spare + 1
            chunk, word = unsigned(lane // LANES), unsigned(layer * WORDS + lane % 32 // 2)
            bit, diagonals = 1 << lane % LANES // 32 + lane % 2 * 16, placements.diagonals[i]
            users[chunk, 64, word] |= bit
            while diagonals:
                users[chunk, unsigned(lowest_bit(diagonals)), word] |= bit
                diagonals &= diagonals - 1
            layer += 1
    for each in range(len(table)):
        for square in range(len(squares)):
            row = (each * table.shape[1] + square) * table.shape[2]
            for start in range(0, depth * WORDS, WORDS):
                clear = load(users, (each * 65 + 64) * depth * WORDS + start)
                diagonals = squares[square]
                while diagonals:
                    at = (each * 65 + lowest_bit(diagonals)) * depth * WORDS + start
                    clear = clear & (load(users, at) ^ -1)
                    diagonals &= diagonals - 1
                store(table, row + start, clear)


@kernel
def _count_band(
    first: Squares, second: Layers, counts: Counts, carries: Words, stop: Flag, start: int
) -> int:
    """Returns 0, unless a count outgrew its 16 bits."""
    band, lost = range(start, min(start + _BAND, len(counts))), 0
    for chunk in range(len(second.table)):
        if is_raised(stop):
            return 0
        for slot in band:
            planes = (slot * counts.shape[1] + chunk * LANES) // 2  # Where their counts will be.
            lost |= _add_up(first, slot, second, chunk, counts, planes, carries)
            transpose_halves(counts, planes)
    for slot in band:
        for spare in range(len(second.owners)):
            row, owner = unsigned(slot), unsigned(second.owners[spare])
            total = signed(counts[row, owner]) + counts[row, unsigned(second.slots + spare)]
            counts[row, owner], lost = total, lost | total >> 16
    return lost


@inline
def _add_up(
    first: Squares, slot: int, second: Layers, chunk: int, counts: Counts, at: int, carries: Words
) -> int:
    """Put in 16 planes a slot's partners in each lane of a chunk. Returns bits that did not fit."""
    table, depth, stride = second.table, second.depth, second.table.shape[2]
    begin, end = first.starts[slot], first.starts[slot + 1]
    for plane in range(16):
        store(counts, at + plane * WORDS, repeated(0))
    ones = twos = repeated(0)
    waiting = lost = 0
    for layer in range(0, depth, _STEP):
        start = chunk * table.shape[1] * stride + layer * WORDS
        for i in range(unsigned(begin), unsigned(end)):
            a, b, c, d = _partners(table, start, stride, first.squares[i], first.queens)
            ones, carry = a ^ b ^ ones, majority(a, b, ones)
            ones, another = c ^ d ^ ones, majority(c, d, ones)
            store(carries, waiting * WORDS, majority(carry, another, twos))
            twos, waiting = carry ^ another ^ twos, waiting + 1
        if waiting >= _CARRIES or layer + _STEP == depth:
            plane = 2
            while plane < 16 and (end - begin) * depth >> plane:  # At most every pair fits.
                waiting = _carry(carries, waiting, counts, at + plane * WORDS)
                plane += 1
            for word in range(waiting * WORDS if plane == 16 else 0):
                lost |= carries[word]
            waiting = 0
    store(counts, at, ones)
    store(counts, at + WORDS, twos)
    return lost


@inline
def _carry(carries: Words, waiting: int, counts: Counts, plane: int) -> int:
    """Add the waiting vectors to a plane, in twos. Half as many are left for the next plane."""
    store(carries, waiting * WORDS, repeated(0))
    bits, left = load(counts, plane), (waiting + 1) // 2
    for at in range(0, left * WORDS, WORDS):
        a, b = load(carries, 2 * at), load(carries, 2 * at + WORDS)
        store(carries, at, majority(a, b, bits))
        bits = a ^ b ^ bits
    store(counts, plane, bits)
    return left


@inline
def _partners(
    table: Words, start: int, stride: int, squares: int, queens: int
) -> tuple[Any, Any, Any, Any]:
    """A placement's partners in four layers."""
    a = b = c = d = repeated(-1)
    for queen in range(6):  # A fixed bound lets the compiler unroll the loop.
        if queen < 4 or queen < queens:
            row = start + (squares >> SQUARE_BITS * queen & _SQUARE) * stride
            a, b = a & load(table, row), b & load(table, row + WORDS)
            c, d = c & load(table, row + 2 * WORDS), d & load(table, row + 3 * WORDS)
    return a, b, c, d
