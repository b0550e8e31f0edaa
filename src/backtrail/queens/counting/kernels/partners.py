"""Finds the pairs of placements, one from each grid of a colour, that are at peace.

For each group of the first grid:

1. The index gives the second grid's bundles that avoid the group's mask: a few in a hundred.
2. Their words are gathered into a table, with a row for each diagonal of the other direction.
3. Each placement of the group finds its partners among 512 at once, with one AND for each queen.
4. Partners are sparse and irregular. So the words that hold any wait in a queue, to be taken apart
   without branches. A word's tag is its bundle × 4096 + the slot of the first placement.

A placement whose rising diagonals keep to the edges has its falling ones near the centre, and the
other way round. So each placement is *routed* to the direction in which fewer bundles avoid it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from backtrail.core.jit import inline, kernel, routine
from backtrail.queens.counting.kernels.bundles import BUNDLE, Bundles, Grouped, Groups, MaskIndex
from backtrail.queens.counting.kernels.vectors import (
    WORDS,
    Flag,
    Numbers,
    Shorts,
    Words,
    append_nonzero,
    bit_count,
    empty_words,
    is_raised,
    lane_numbers,
    load,
    lowest_bit,
    lowest_bits,
    prefetch,
    repeated,
    signed,
    store,
    transpose,
)

_SLOT_BITS = 12
MOST_SLOTS = 1 << _SLOT_BITS

_COLUMNS = 256  # Bundles in the table at a time, so that it stays in the fastest cache.
_STRIDE = _COLUMNS + WORDS  # Rows a power of two apart would compete for the same cache lines.
_QUEUE = 512  # Words that gather before they are visited.
_GATHERING = 16  # Gathering a bundle costs about as much as testing so many placements against it.


class _Routed(NamedTuple):
    """The placements that go in one direction. Group g has those from `starts[g]` on."""

    masks: Words
    starts: Numbers
    other_masks: Words
    slots: Shorts


class _Buffers(NamedTuple):
    table: Words
    table_tags: Words
    words: Words  # The queue, with `tags`.
    tags: Words
    places: Words  # Where in the tally each pair of a visit lies.
    members: Words  # Where in the bundles its second placement does.
    found: Words  # The index's words that are not 0, with `found_at`.
    found_at: Words
    live: Words  # The index's vectors that are worth a look.
    chosen: Words  # The bundles that avoid a group's mask.


def pair_up(
    first: Grouped, second: tuple[Bundles, Bundles], tally: Shorts, reading: bool, stop: Flag
) -> int:
    """Visit `tally[first slot, second slot]` for each pair at peace.

    If `reading`, return the sum of what is there. If not, add 1 to it, and return the number of
    pairs. Raising `stop` ends the work early, with no meaning.
    """
    bundles = max(len(each.avoiding) for each in second)
    sizes = [32 * _STRIDE] + 5 * [_QUEUE + _STRIDE] + 3 * [bundles // 32 + 3 * WORDS]
    buffers = _Buffers(*map(empty_words, [*sizes, bundles + WORDS]))

    groups, boundary = (first.rising, first.falling), len(first.rising.masks)
    costs = np.empty(boundary + len(first.falling.masks), np.uint32)
    for each, other, its_costs in zip(groups, second, np.split(costs, [boundary]), strict=True):
        _price(each, other.lookup, buffers, its_costs, stop)
    starts = np.zeros(len(costs) + 2, np.int64)
    masks, slots = np.empty(len(first.slots), np.uint32), np.empty_like(first.slots)
    _route(first, costs, starts, masks, slots)
    return sum(
        _match(
            _Routed(each.masks, its_starts, masks, slots),
            other,
            tally.reshape(-1),
            tally.shape[1],
            reading,
            buffers,
            stop,
        )
        for each, other, its_starts in zip(groups, second, (starts, starts[boundary:]), strict=True)
    )


@kernel
def _price(groups: Groups, index: MaskIndex, buffers: _Buffers, costs: Words, stop: Flag) -> None:
    """What it would cost to match one placement of each group: 0 if it has no partner."""
    found, found_at, live = buffers.found, buffers.found_at, buffers.live
    for group in range(len(costs)):
        if is_raised(stop):
            break
        size = _look_up(groups.masks[group], index, live, found, found_at)
        bundles = 0
        for start in range(0, size, WORDS):
            bundles += bit_count(load(found, start))
        tests = 16 * bundles  # In sixteenths, so that a group's share of the gathering shows.
        costs[group] = tests + tests * _GATHERING // groups.sizes[group]


@kernel
def _route(first: Grouped, costs: Words, starts: Numbers, masks: Words, slots: Shorts) -> None:
    """A counting sort of the placements by their cheaper group. Falling groups come last.

    The first pass counts group g in `starts[g + 2]`. The running sums then have its beginning in
    `starts[g + 1]`, and the second pass, which deals, moves that on to its end.
    """
    rising, falling = first.rising, first.falling
    for dealing in range(2):
        for i in range(len(slots)):
            up, down = signed(rising.numbers[i]), signed(falling.numbers[i])
            other_up, other_down = falling.masks[unsigned(down)], rising.masks[unsigned(up)]
            down += len(rising.masks)
            goes_up = costs[unsigned(up)] <= costs[unsigned(down)]
            group = up if goes_up else down
            if not costs[unsigned(group)]:
                continue
            if dealing:
                place = unsigned(starts[unsigned(group + 1)])
                masks[place], slots[place] = other_up if goes_up else other_down, first.slots[i]
            starts[unsigned(group + 2 - dealing)] += 1
        if not dealing:
            for group in range(1, len(starts)):
                starts[group] += starts[group - 1]


@kernel
def _match(
    first: _Routed,
    second: Bundles,
    tally: Shorts,
    width: int,
    reading: bool,
    buffers: _Buffers,
    stop: Flag,
) -> int:
    table, table_tags, words, tags, places, members, found, found_at, live, chosen = buffers
    masks, starts, other_masks, first_slots = first
    index, avoiding, slots = second
    total = queued = 0
    for group in range(len(masks)):
        if starts[group] == starts[group + 1] or is_raised(stop):
            continue
        count = _positions(
            found, found_at, _look_up(masks[group], index, live, found, found_at), chosen
        )
        store(chosen, count, repeated(len(avoiding) - 1))
        for start in range(0, count, _COLUMNS):
            size = min(_COLUMNS, count - start)
            _gather(chosen, start, size, avoiding, table, table_tags, places)
            for i in range(unsigned(starts[group]), unsigned(starts[group + 1])):
                mask, slot = signed(other_masks[i]), repeated(first_slots[i])
                for column in range(0, size, WORDS):
                    partners = _avoiding(mask, table, _STRIDE, column)
                    its_tags = load(table_tags, column) + slot
                    queued = append_nonzero(partners, its_tags, words, tags, queued)
                while queued >= _QUEUE:
                    visited, queued = _visit(
                        words, tags, queued, places, members, slots, tally, width, reading
                    )
                    total += visited
    while queued:
        visited, queued = _visit(words, tags, queued, places, members, slots, tally, width, reading)
        total += visited
    return total


@inline
def _avoiding(mask: int, table: Words, stride: int, column: int) -> Any:
    """The AND of a vector from the row of each diagonal in a mask.

    With no queen in the first grid there is none in the second, so then any row will do.
    """
    result = load(table, lowest_bit(mask or 1) * stride + column)
    for _ in range(7):  # A fixed bound lets the compiler find these rows once for all columns.
        mask &= mask - 1
        if not mask:
            return result
        result = result & load(table, lowest_bit(mask) * stride + column)
    while mask := mask & (mask - 1):
        result = result & load(table, lowest_bit(mask) * stride + column)
    return result


@routine
def _look_up(mask: int, index: MaskIndex, live: Words, found: Words, found_at: Words) -> int:
    """Put in `found` the words of bundles that avoid a mask, and then zeros. Returns how many."""
    count = size = 0
    for vector in range(len(index.common)):
        live[unsigned(count)] = vector * WORDS
        count += index.common[vector] & mask == 0
    for i in range(count):
        words = _avoiding(signed(mask), index.avoiding, index.avoiding.shape[1], live[i])
        size = append_nonzero(words, lane_numbers() + live[i], found, found_at, size)
    store(found, size, repeated(0))
    return size


@routine
def _positions(words: Words, at: Words, size: int, positions: Words) -> int:
    """List the 1 bits of some words, in no order, and use the words up. Returns how many."""
    count = 0
    while size:
        kept = 0
        for start in range(0, size, WORDS):
            some, where = load(words, start), load(at, start)
            store(positions, count + start, where * 32 + lowest_bits(some))
            kept = append_nonzero(some & (some + -1), where, words, at, kept)
        count, size = count + size, kept
        store(words, size, repeated(0))
    return count


@routine
def _gather(
    chosen: Words, start: int, size: int, avoiding: Words, table: Words, tags: Words, starts: Words
) -> None:
    """Give each of some chosen bundles a column of the table."""
    diagonals = avoiding.shape[1]
    for column in range(0, size, WORDS):
        bundles = load(chosen, start + column)
        store(tags, column, bundles * MOST_SLOTS)
        store(starts, column, bundles * diagonals)
    for column in range(0, size + -size % WORDS, 8):
        for diagonal in range(0, diagonals, 4):
            transpose(avoiding, starts, column, diagonal, table, _STRIDE)


@routine
def _visit(
    words: Words,
    tags: Words,
    queued: int,
    places: Words,
    members: Words,
    slots: Shorts,
    tally: Shorts,
    width: int,
    reading: bool,
) -> tuple[int, int]:
    """Visit one pair from each queued word. Returns their sum, and how many words remain."""
    store(words, queued, repeated(0))
    kept = 0
    for start in range(0, queued, WORDS):
        some, its_tags = load(words, start), load(tags, start)
        store(places, start, (its_tags & MOST_SLOTS - 1) * width)
        store(members, start, (its_tags >> _SLOT_BITS) * BUNDLE + lowest_bits(some))
        kept = append_nonzero(some & (some + -1), its_tags, words, tags, kept)
    for i in range(queued):  # The tally outgrows the cache, so ask for all before using any.
        places[i] += slots[members[i]]
        prefetch(tally, places[i])
    if reading:
        total = 0
        for i in range(queued):
            total += tally[places[i]]
        return total, kept
    for i in range(queued):
        tally[places[i]] += 1
    return queued, kept
