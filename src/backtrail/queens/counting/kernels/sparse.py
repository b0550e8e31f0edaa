"""Finds the partners on two grids one by one, which is quickest where few pairs are partners.

Half of a placement's `diagonals` is a *mask*: the rising ones (direction 0) or the falling ones
(direction 1). A *group* is the first grid's placements with one mask. The second grid is taken in
*chunks* of slots, sorted by *key*: a mask's central diagonals. For each group:

1. The keys that avoid its own are listed. Of their placements, those that avoid its whole mask are
   the *candidates*: about one in a hundred.
2. The candidates' other masks are bit-sliced, 512 to a *layer*: its d-th vector marks those that
   avoid diagonal d.
3. Each member of the group finds its partners in a layer with one AND for each of its queens.
4. Partners are sparse and irregular. So the words that mark any wait in a queue, to be taken apart
   without branches. A word's *tag* is the member's slot << 16 | the candidate at its bit 0.
5. Each pair adds 1 to a count in the *tile*: the chunk's columns of the tally, side by side.

A placement whose rising diagonals keep to the edges has its falling ones near the centre, and the
other way round. So each of the first grid's goes only in the direction that has fewer candidates.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as unsigned
from numpy.typing import NDArray

from backtrail.core.jit import inline, kernel, routine
from backtrail.queens.counting.kernels import vectors
from backtrail.queens.counting.kernels.listing import (
    BoxGrid,
    Counts,
    Placements,
    Tally,
    lines_in,
    list_placements,
    square_diagonals,
)
from backtrail.queens.counting.kernels.vectors import (
    LANES,
    WORDS,
    Flag,
    Numbers,
    Words,
    append_nonzero,
    empty_words,
    load,
    lowest_bit,
    repeated,
    signed,
    store,
    word_numbers,
)

_CHUNK = 640  # The most slots in a chunk, on a large board.
_MAX_UNCUT_N = 24  # Up to this N, a group has too few candidates to share among chunks.
_BAND = 1500  # Slots of the first grid whose rows of the tile fit the cache together.
_PASS = 12 * LANES  # Candidates that a group meets at a time, so that they fit the L1 cache.
_QUEUE = 512  # Words that gather before they are visited.
_FINDING = 250  # Finding a candidate costs about as much as testing so many members against it.
_AHEAD = 12  # Bundles that are fetched before they are needed.
_MASK = (1 << 32) - 1
_HASH_FACTOR = 0x9E3779B97F4A7C1


class Groups(NamedTuple):
    """Group g has `members[starts[g] : starts[g + 1]]`. Each is `slot << 32 | its other mask`."""

    masks: Words  # Rotated, so that the key is lowest.
    starts: Numbers
    members: Numbers


class Chunk(NamedTuple):
    """Key k has the *bundles* from `starts[k]` on. Each is two vectors, for up to 16 placements.

    The first has their other masks, inverted, and 0 in an empty place. The second has their rotated
    masks, with their place in `slots` instead of the key.
    """

    direction: int
    slots: Numbers
    starts: Numbers
    bundles: Words


class _Candidates(NamedTuple):
    bundles: Words  # Where those of the listed keys begin.
    layers: Words
    columns: Words


class _Queue(NamedTuple):
    words: Words
    tags: Words
    places: Words  # In the tile, of the pairs in one visit.


def as_groups(grid: BoxGrid, other: BoxGrid) -> tuple[Groups, ...]:
    """A first grid, by direction. It serves any second grid, but best one like `other`."""
    return tuple(_cheaper_groups(list_placements(grid), other, *_keys(grid.n)))


def as_chunks(grid: BoxGrid) -> tuple[Chunk, ...]:
    """A second grid, once for each direction."""
    placements, (keys, turn) = list_placements(grid), _keys(grid.n)
    count = -(-grid.slots // (keys if grid.n <= _MAX_UNCUT_N else _CHUNK))
    # The sum of a mask's positions follows from those of the slot's lines. Like sums go together.
    rows, columns = lines_in(grid.row_sets).sum(1), lines_in(grid.column_sets).sum(1)
    chunks = []
    for direction, sums in enumerate([columns + rows[:, None], columns - rows[:, None]]):
        for slots in map(np.sort, np.array_split(sums.argsort(None, stable=True), count)):
            size = int(np.diff(placements.starts)[slots].sum())
            bundles = empty_words(2 * (size + WORDS * min(size, keys)))
            chunks.append(Chunk(direction, slots, np.zeros(keys + 1, np.int64), bundles))
            _sort_by_key(placements, turn, chunks[-1])
    return tuple(chunks)


def sparse_tally(
    first: tuple[Groups, ...], queens: int, second: tuple[Chunk, ...], counts: Counts, stop: Flag
) -> Tally:
    """The tally of two grids, in `counts`, which starts as zeros. The first grid has `queens`."""

    def match(chunk: Chunk) -> None:
        candidates = _Candidates(*(empty_words(len(chunk.bundles) // 2 + LANES) for _ in range(3)))
        queue = _Queue(*(empty_words(2 * _QUEUE) for _ in range(3)))
        shape = len(counts), len(chunk.slots)
        tile = counts if shape == counts.shape else np.zeros(shape, counts.dtype)
        used = int(np.bitwise_or.reduce(np.diff(chunk.starts).nonzero()[0]))
        _match(first[chunk.direction], queens, chunk, used, candidates, queue, tile, stop)
        if tile is not counts:
            _add_tile(tile, chunk.slots, counts)

    return Tally(counts, [partial(match, chunk) for chunk in second])


def _keys(n: int) -> tuple[int, int]:
    """How many keys there are, so that each has a few bundles, and the first diagonal of a key."""
    width = min(max(n - 12, 10 if n <= 18 else 11), 16)  # Enough to number a chunk's slots too.
    return 1 << width, max(n - width, 0) // 2


def _cheaper_groups(
    placements: Placements, other: BoxGrid, keys: int, turn: int
) -> Iterator[Groups]:
    """A first grid's rising and falling groups, with each placement in one of them."""
    masks, sizes, numbers = zip(*(_number(placements, each) for each in (0, 1)), strict=True)
    # Diagonals on which the other grid has q queens on average let about e^-1.2q of it pass.
    queens = _queens_by_diagonal(other)
    shares = [np.exp(-1.2 * np.einsum("gd,d", _bits(masks[d]), queens[d])) for d in (0, 1)]
    _drop_dearer(numbers, tuple(shares[d] * (1 + _FINDING / sizes[d]) for d in (0, 1)), sizes)
    for direction, (its_masks, its_sizes) in enumerate(zip(masks, sizes, strict=True)):
        # Groups with like sums have their members in the same slots, so they make a band.
        sums = np.einsum("gd,d", _bits(its_masks), np.arange(32))
        slots = np.bincount(sums, its_sizes) * len(placements.starts) / max(its_sizes.sum(), 1)
        rotated = _rotated(its_masks.astype(np.int64), turn)
        order = np.lexsort((rotated % keys, (slots.cumsum() - slots / 2)[sums] // _BAND))
        order = order[its_sizes[order] > 0]
        starts = np.append(0, its_sizes[order].cumsum())
        places = np.full(len(its_masks) + 1, starts[-1])  # The last is for those that were dropped.
        places[order] = starts[:-1]
        members = np.empty(starts[-1] + 1, np.int64)
        _deal(placements, direction, numbers[direction], places, members)
        yield Groups(rotated[order].astype(np.uint32), starts, members)


def _queens_by_diagonal(grid: BoxGrid) -> NDArray[np.float64]:
    """How many queens each diagonal would have, by direction, if they did not mind each other."""
    board = square_diagonals(grid.n, grid.parities)
    rows, columns = (_bits(np.array(sets)).mean(0)[: len(board)] for sets in grid[2:])
    queens = np.einsum("r,c,rcd->d", rows, columns, _bits(board)) / max(grid.queens, 1)
    return np.reshape(queens, (2, 32))


def _bits(masks: Words | Numbers) -> NDArray[np.uint8]:
    return np.unpackbits(masks[..., None].view(np.uint8), axis=-1, bitorder="little")


@inline
def _rotated(masks: Any, turn: int) -> Any:
    return (masks >> turn | masks << 32 - turn) & _MASK


def _number(placements: Placements, direction: int) -> tuple[Words, Numbers, Words]:
    """The groups' masks and sizes, and the group of each placement."""
    numbers = np.empty(len(placements.diagonals), np.uint32)
    room, count = 1 << int(16 * len(numbers) ** 0.5).bit_length(), -1
    while count < 0:
        room *= 4
        masks, sizes = np.empty(room, np.uint32), np.zeros(room, np.int64)
        table = np.zeros(2 * room, np.uint32)
        count = _hash(placements.diagonals, direction, table, numbers, masks, sizes)
    return masks[:count], sizes[:count], numbers


@kernel
def _hash(
    diagonals: Numbers, direction: int, table: Words, numbers: Words, masks: Words, sizes: Numbers
) -> int:
    """Number the masks as they are met. Returns how many there are, or -1 for lack of room.

    The entries of the hash table are 0, or a group's number + 1.
    """
    count, last = 0, len(table) - 1
    for i in range(len(diagonals)):
        mask = diagonals[i] >> 32 * direction & _MASK
        place = mask * _HASH_FACTOR >> 32 & last
        group = table[unsigned(place)] - 1
        while group >= 0 and masks[unsigned(group)] != mask:
            place = (place + 1) & last
            group = table[unsigned(place)] - 1
        if group < 0:
            if count == len(masks):
                return -1
            group, count = count, count + 1
            masks[group], table[place] = mask, count
        numbers[i] = group
        sizes[unsigned(group)] += 1
    return count


@kernel
def _drop_dearer(numbers: tuple[Words, ...], costs: Any, sizes: tuple[Numbers, ...]) -> None:
    """Take each placement out of the dearer of its two groups."""
    for i in range(len(numbers[0])):
        rising, falling = numbers[0][i], numbers[1][i]
        falls = costs[1][falling] < costs[0][rising]
        sizes[0][rising] -= falls
        sizes[1][falling] -= not falls
        numbers[0][i] = len(sizes[0]) if falls else rising
        numbers[1][i] = falling if falls else len(sizes[1])


@kernel
def _deal(
    placements: Placements, direction: int, numbers: Words, places: Numbers, members: Numbers
) -> None:
    """Put each placement in the next place of its group, as a counting sort does."""
    for slot in range(len(placements.starts) - 1):
        for i in range(unsigned(placements.starts[slot]), unsigned(placements.starts[slot + 1])):
            group, other = numbers[i], placements.diagonals[i] >> 32 - 32 * direction & _MASK
            members[unsigned(places[group])] = slot << 32 | other
            places[group] += group < len(places) - 1


@kernel
def _sort_by_key(placements: Placements, turn: int, chunk: Chunk) -> None:
    """One pass counts, and a second fills each key from its end."""
    direction, slots, starts, bundles = chunk
    key_bits = len(starts) - 2
    for filling in range(2):
        for column in range(len(slots)):
            begin, end = placements.starts[slots[column]], placements.starts[slots[column] + 1]
            for i in range(unsigned(begin), unsigned(end)):
                mask = _rotated(placements.diagonals[i] >> 32 * direction & _MASK, turn)
                own = unsigned(mask & key_bits)
                starts[own] += -1 if filling else 1
                if filling:
                    at = starts[own] + starts[own] // WORDS * WORDS
                    bundles[unsigned(at)] = ~placements.diagonals[i] >> 32 - 32 * direction
                    bundles[unsigned(at + WORDS)] = mask & ~key_bits | column
        total = 0
        for key in range(len(starts)):
            size = starts[key]
            starts[key] = size // WORDS if filling else total + size
            total += size + -size % WORDS
            if size and not filling:
                store(bundles, 2 * (total - WORDS), repeated(0))


@kernel
def _match(
    first: Groups,
    queens: int,
    chunk: Chunk,
    used: int,
    candidates: _Candidates,
    queue: _Queue,
    tile: Counts,
    stop: Flag,
) -> None:
    """`used` has the diagonals of all the chunk's keys."""
    _, layers, columns = candidates
    bundles, key_bits = 0, len(chunk.starts) - 2
    for group in range(len(first.masks)):
        if vectors.is_raised(stop):
            return
        mask = signed(first.masks[group])
        if group == 0 or (mask ^ first.masks[group - 1]) & key_bits:
            bundles = _list_bundles(used & ~mask, chunk.starts, candidates.bundles)
        count = _sift(mask, key_bits, chunk.bundles, bundles, candidates)
        members = first.members[first.starts[group] : first.starts[group + 1]]
        for start in range(0, count, _PASS):
            end = min(start + _PASS, count)
            for layer in range(start, end, LANES):
                vectors.transpose(layers, layer)
            some, their_columns = layers[start:end], columns[start:end]
            # Each branch is compiled for its own number of queens.
            if queens <= 7:
                _pair_up(members, 7, some, their_columns, queue, tile)
            elif queens == 8:
                _pair_up(members, 8, some, their_columns, queue, tile)
            else:
                _pair_up(members, 16, some, their_columns, queue, tile)


@kernel
def _add_tile(tile: Counts, slots: Numbers, counts: Counts) -> None:
    for row in range(len(tile)):
        for column in range(len(slots)):
            slot = unsigned(slots[column])
            counts[row, slot] += tile[row, column]
            if counts[row, slot] < tile[row, column]:
                raise OverflowError


@inline
def _list_bundles(free: int, starts: Numbers, bundles: Words) -> int:
    """List the bundles of every key that uses only the `free` diagonals. Returns how many."""
    count = key = 0
    while True:
        start, end = starts[unsigned(key)], starts[unsigned(key + 1)]
        for at in range(0, max(end - start, 1), WORDS):  # What is too many is overwritten next.
            store(bundles, count + at, (word_numbers() + (start + at)) * (2 * WORDS))
        count += end - start
        key = (key - free) & free  # The next subset.
        if not key:
            store(bundles, count, repeated(0))
            return signed(count)


@inline
def _sift(mask: int, key_bits: int, bundles: Words, size: int, candidates: _Candidates) -> int:
    """Keep the placements in the listed bundles that avoid the whole mask. Returns how many."""
    listed, layers, columns = candidates
    count, edges = 0, mask & ~key_bits
    for i in range(size):
        vectors.prefetch(bundles, listed[unsigned(i + _AHEAD)])
        vectors.prefetch(bundles, listed[unsigned(i + _AHEAD)] + WORDS)
        others, masks = load(bundles, listed[i]), load(bundles, listed[i] + WORDS)
        kept = vectors.where_zero(masks & edges, others)
        count = append_nonzero(kept, masks & key_bits, layers, columns, count)
    for at in range(count, count + -count % LANES, WORDS):
        store(layers, at, repeated(0))
    return count


@inline
def _pair_up(
    members: Numbers, queens: int, layers: Words, columns: Words, queue: _Queue, tile: Counts
) -> None:
    queued = 0
    for i in range(len(members)):
        mask, tags = members[i] & _MASK, word_numbers() + (members[i] >> 32 << 16)
        for start in range(0, len(layers), LANES):
            partners = _avoiding(mask, queens, layers, start)
            queued = append_nonzero(partners, tags, queue.words, queue.tags, queued)
            tags = tags + LANES
        while queued >= (_QUEUE if i + 1 < len(members) else 1):
            queued = _visit(queue, queued, columns, tile)


@inline
def _avoiding(mask: int, queens: int, layers: Words, start: int) -> Any:
    """The lanes of a layer that avoid a mask of at most so many queens."""
    mask = mask or 1 << 31  # With no queen here, the other grid has one at most, and not there.
    lanes = repeated(-1)
    for queen in range(9):  # A fixed bound lets the compiler find these rows once for all layers.
        row, rest = start + lowest_bit(mask) * WORDS, mask & (mask - 1)
        if queen < 7 or queen < queens:
            lanes = lanes & load(layers, row)
        mask = rest or mask  # To take a row twice does no harm.
    while rest and queens > 9:
        lanes = lanes & load(layers, start + lowest_bit(rest) * WORDS)
        rest &= rest - 1
    return lanes


@routine
def _visit(queue: _Queue, queued: int, columns: Words, tile: Counts) -> int:
    """Count one pair from each queued word. Returns how many words have more."""
    words, tags, places = queue
    store(words, queued, repeated(0))
    store(tags, queued, repeated(0))
    kept = 0
    for start in range(0, queued, WORDS):
        some, its_tags = load(words, start), load(tags, start)
        lanes = (its_tags & 0xFFFF) + vectors.lowest_bits(some) * WORDS
        store(places, start, (its_tags >> 16) * tile.shape[1] + vectors.gather(columns, lanes))
        kept = append_nonzero(some & (some + -1), its_tags, words, tags, kept)
    for i in range(queued):
        place = places[i]
        tile[0, place] += 1
        if not tile[0, place]:
            raise OverflowError
    return kept
