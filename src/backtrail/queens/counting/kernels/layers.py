"""Counts the pairs at peace by trying them all, which is quickest where a grid has few queens.

Pairs are then so many that it pays never to look at one. Each slot of the second grid has a *lane*:
one bit of a vector. Its placements lie one above the other, in *layers*, and a slot with too many
goes on in spare lanes. For each square of the first grid there is a row of vectors:

    table[chunk of 512 lanes, square, layer]    the placements that do not attack the square

The AND of a placement's rows marks its partners in a layer. These marks are added up for all lanes
at once, as a circuit would do it: vector p of `planes` holds bit p of every lane's count.

Lane 32b + 2w + h is bit b + 16h of word w, so that bit b of every half word, taken together, is 32
neighbouring counts of a tally.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from backtrail.core.jit import inline, kernel, routine
from backtrail.queens.counting.kernels.listing import (
    SQUARE_BITS,
    BoxGrid,
    Placements,
    square_diagonals,
)
from backtrail.queens.counting.kernels.vectors import (
    BITS,
    WORDS,
    Flag,
    Numbers,
    Shorts,
    Words,
    bit_count,
    empty_words,
    is_raised,
    load,
    lowest_bit,
    repeated,
    store,
)

_STEP = 4  # Layers that are added at a time.
_CARRIES = 64  # Vectors of fours that gather before they are added to the higher planes.
_SQUARE = (1 << SQUARE_BITS) - 1


class Squares(NamedTuple):
    """A colour's first grid. Slot s has the placements from `starts[s]` on."""

    queens: int
    starts: Numbers
    squares: Numbers


class Layers(NamedTuple):
    """A colour's second grid. The spare lanes follow the slots' own, and `owners` says whose."""

    slots: int
    owners: Numbers
    depth: int
    table: Words

    @property
    def lanes(self) -> int:
        return len(self.table) * BITS


def as_squares(grid: BoxGrid, placements: Placements) -> Squares:
    """Placements as the squares of their queens."""
    starts = placements.slots.searchsorted(np.arange(grid.slots + 1, dtype=np.uint16))
    return Squares(grid.queens, starts, placements.squares.copy())


def as_layers(grid: BoxGrid, placements: Placements) -> Layers:
    """Placements as a table of the other grid's squares."""
    sizes = np.bincount(placements.slots, minlength=grid.slots)
    depths = np.arange(_STEP, sizes.max() + _STEP + 1, _STEP)
    spares = np.maximum(sizes - 1, 0) // depths[:, None]
    lanes = grid.slots + spares.sum(1)
    chunks = -(-lanes // BITS)
    # Reading a chunk's counts out costs about as much as two layers, and its spare lanes as four.
    best = (chunks * (depths + 2) + (lanes - grid.slots) * 4 / BITS).argmin()
    depth, owners = int(depths[best]), np.arange(grid.slots).repeat(spares[best])

    other = square_diagonals(grid.n, (1 - grid.parities[0], 1 - grid.parities[1]))
    squares = np.append(0, other)  # Square 0 stands for no queen.
    users = np.zeros((chunks[best], 65, depth * WORDS), np.uint32)
    shape = chunks[best], len(squares), (depth + 1) * WORDS  # An odd stride spreads over the cache.
    table = empty_words(int(np.prod(shape))).reshape(shape)
    _fill(placements, grid.slots, depth, squares, users, table)
    return Layers(grid.slots, owners, depth, table)


def count_pairs(first: Squares, second: Layers, tally: Shorts, stop: Flag) -> int:
    """Set `tally[first slot, second slot]` to the number of pairs at peace, and return them all.

    The tally has a column for every lane. Raising `stop` ends the work early, with no meaning.
    """
    tallest = int(np.diff(first.starts).max())
    planes, carries = empty_words(32 * WORDS), empty_words((_CARRIES + tallest + 1) * WORDS)
    return _count(first, second, tally, planes, carries, stop)


@kernel
def _fill(
    placements: Placements, slots: int, depth: int, squares: Numbers, users: Words, table: Words
) -> None:
    """`users` is like the table, but marks the users of each diagonal, and in row 64 everyone."""
    slot, lane, layer, spare = -1, 0, 0, slots
    for i in range(len(placements.slots)):
        if placements.slots[i] != slot:
            slot = lane = placements.slots[i]
            layer = 0
        elif layer == depth:
            lane, layer, spare = spare, 0, spare + 1
        chunk, word = unsigned(lane // BITS), unsigned(layer * WORDS + lane % 32 // 2)
        bit = 1 << (lane % BITS // 32 + 16 * (lane % 2))
        users[chunk, 64, word] |= bit
        diagonals = placements.diagonals[i]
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
def _count(
    first: Squares, second: Layers, tally: Shorts, planes: Words, carries: Words, stop: Flag
) -> int:
    queens, starts, squares = first
    slots, owners, depth, table = second
    total = 0
    for slot in range(len(tally)):
        if is_raised(stop):
            break
        # No count can need more planes than the pairs that are tried for it.
        height = 2
        while (starts[slot + 1] - starts[slot]) * depth >> height:
            height += 1
        for chunk in range(len(table)):
            _add_up(
                squares,
                starts[slot],
                starts[slot + 1],
                queens,
                table,
                chunk,
                depth,
                planes,
                height,
                carries,
            )
            used = 0
            for plane in range(height):
                ones = bit_count(load(planes, plane * WORDS))
                total += ones << plane
                used = plane + 1 if ones else used
            for bit in range(0, 16, 2):
                low = high = repeated(0)
                for plane in range(used - 1, -1, -1):
                    bits = load(planes, plane * WORDS) >> bit
                    low, high = low + low + (bits & 0x10001), high + high + (bits >> 1 & 0x10001)
                word = (slot * len(table) + chunk) * BITS // 2 + bit * WORDS
                store(tally, word, low)
                store(tally, word + WORDS, high)
        for spare in range(len(owners)):
            tally[slot, unsigned(owners[spare])] += tally[slot, unsigned(slots + spare)]
    return total


@routine
def _add_up(
    squares: Numbers,
    first: int,
    last: int,
    queens: int,
    table: Words,
    chunk: int,
    depth: int,
    planes: Words,
    height: int,
    carries: Words,
) -> None:
    """Count in `planes` the partners that `squares[first:last]` have in each lane of a chunk."""
    stride = table.shape[2]
    for plane in range(height):
        store(planes, plane * WORDS, repeated(0))
    ones = twos = repeated(0)
    count = 0
    for layer in range(0, depth, _STEP):
        start = chunk * table.shape[1] * stride + layer * WORDS
        for i in range(unsigned(first), unsigned(last)):
            a, b, c, d = _partners(table, start, stride, squares[i], queens)
            ones, carry = _add(a, b, ones)
            ones, another = _add(c, d, ones)
            twos, fours = _add(carry, another, twos)
            store(carries, count * WORDS, fours)
            count += 1
        if count >= _CARRIES or layer + _STEP == depth:
            for plane in range(2, height):  # Each plane takes the carries in twos, and halves them.
                store(carries, count * WORDS, repeated(0))
                bits, count = load(planes, plane * WORDS), (count + 1) // 2
                for at in range(0, count * WORDS, WORDS):
                    bits, carry = _add(load(carries, 2 * at), load(carries, 2 * at + WORDS), bits)
                    store(carries, at, carry)
                store(planes, plane * WORDS, bits)
            count = 0
    store(planes, 0, ones)
    store(planes, WORDS, twos)


@inline
def _partners(
    table: Words, start: int, stride: int, squares: int, queens: int
) -> tuple[Any, Any, Any, Any]:
    """A placement's partners in four layers."""
    a = b = c = d = repeated(-1)
    for queen in range(6):  # A fixed bound lets the compiler unroll the loop.
        if queen >= 4 and queen >= queens:
            break
        row = start + (squares >> SQUARE_BITS * queen & _SQUARE) * stride
        a, b = a & load(table, row), b & load(table, row + WORDS)
        c, d = c & load(table, row + 2 * WORDS), d & load(table, row + 3 * WORDS)
    return a, b, c, d


@inline
def _add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """A full adder in every lane: the sum's low bit and its carry."""
    either = a ^ b
    return either ^ c, (a & b) | (either & c)
