"""Sorts a grid's placements by their diagonals, so that `partners` can pass over most of them.

Half of a placement's `diagonals` is a *mask*: the rising ones (direction 0) or the falling ones
(direction 1). A *group* is the placements with one mask. The sum of a mask's positions follows from
the sums of the rows and the columns, and a block's choices have nearly the same sum. So the masks
are few, and the groups large.

A *bundle* is up to 32 placements of one group. Their masks in the other direction are stored
*sliced*: a word for each diagonal, whose bit i says that the i-th placement avoids it. The AND of a
few such words then tests all 32. The bundles' own masks are sliced likewise, in a `MaskIndex`.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from backtrail.core.jit import kernel
from backtrail.queens.counting.kernels.listing import NoRoom, Placements
from backtrail.queens.counting.kernels.vectors import (
    BITS,
    WORDS,
    Numbers,
    Shorts,
    Words,
    lanes_with_bit,
    load,
)

BUNDLE = 32
MOST_BUNDLES = 1 << 19

_ALL = (1 << 32) - 1  # The mask of a place that is empty: it is at peace with nothing.
_SCATTER = 0x9E3779B97F4A7C1


class Groups(NamedTuple):
    """The groups in one direction. Neighbours have the same central diagonals."""

    masks: Words
    sizes: Numbers
    numbers: Words  # The group of each placement.


class Grouped(NamedTuple):
    """A colour's first grid."""

    rising: Groups
    falling: Groups
    slots: Shorts


class MaskIndex(NamedTuple):
    """Finds the bundles whose mask avoids another."""

    avoiding: Words  # By diagonal, a bit for each bundle.
    common: Words  # For each vector of those bits, the diagonals that all its bundles use.


class Bundles(NamedTuple):
    """A colour's second grid, in one direction. The last bundle is empty, to pad lists with."""

    lookup: MaskIndex
    avoiding: Words  # By bundle and diagonal.
    slots: Shorts


def as_grouped(n: int, placements: Placements) -> Grouped:
    """Placements with their groups in both directions."""
    rising, falling = (_groups(n, placements.diagonals, direction) for direction in (0, 1))
    return Grouped(rising, falling, placements.slots)


def as_bundles(n: int, placements: Placements, direction: int) -> Bundles:
    """Placements bundled by their mask in one direction."""
    groups = _groups(n, placements.diagonals, direction)
    bundles = (groups.sizes + BUNDLE - 1) // BUNDLE
    count = int(bundles.sum())
    if count >= MOST_BUNDLES:
        raise NoRoom
    masks = np.full((count + 1) * BUNDLE, _ALL, np.uint32)
    slots = np.zeros(len(masks), np.uint16)
    places = (bundles.cumsum() - bundles) * BUNDLE
    _deal(placements, 32 * (1 - direction), groups.numbers, places, masks, slots)

    shared = np.full(count + -count % BITS, _ALL, np.uint32)
    shared[:count] = groups.masks.repeat(bundles)
    common = np.bitwise_and.reduce(shared.reshape(-1, BITS), axis=1)
    return Bundles(MaskIndex(_sliced(n, shared).T.copy(), common), _sliced(n, masks), slots)


def _groups(n: int, diagonals: Numbers, direction: int) -> Groups:
    numbers = np.empty(len(diagonals), np.uint32)
    room, count = 1 << int(4 * len(diagonals) ** 0.5).bit_length(), -1
    while count < 0:
        room *= 4
        masks, sizes = np.empty(room, np.uint32), np.empty(room, np.int64)
        table = np.zeros(2 * room, np.int64)
        count = _find_groups(diagonals, 32 * direction, table, numbers, masks, sizes)
    # Queens clash most often on the central diagonals, so these are rotated to the top of the key.
    turn = min(n // 2 + 4, 31)
    order = (masks[:count] << 32 - turn | masks[:count] >> turn).argsort()
    ranks = np.empty(count, np.uint32)
    ranks[order] = np.arange(count)
    _renumber(numbers, ranks)
    return Groups(masks[order], sizes[order], numbers)


def _sliced(n: int, masks: Words) -> Words:
    avoiding = np.empty((len(masks) // BUNDLE, n + -n % 4), np.uint32)  # `transpose` takes fours.
    _slice(masks, avoiding)
    return avoiding


@kernel
def _find_groups(
    diagonals: Numbers, shift: int, table: Numbers, numbers: Words, masks: Words, sizes: Numbers
) -> int:
    """Number the masks as they are met. Returns how many there are, or -1 for lack of room.

    `table` is a hash table whose entries are 0 or (group + 1) << 32 | mask.
    """
    count, last = 0, len(table) - 1
    for i in range(len(diagonals)):
        mask = diagonals[i] >> shift & _ALL
        place = mask * _SCATTER >> 32 & last
        entry = table[unsigned(place)]
        while entry != 0 and entry & _ALL != mask:
            place = (place + 1) & last
            entry = table[unsigned(place)]
        if not entry:
            if count == len(masks):
                return -1
            masks[count], sizes[count] = mask, 0
            count += 1
            table[unsigned(place)] = entry = count << 32 | mask
        group = unsigned((entry >> 32) - 1)
        numbers[i] = group
        sizes[group] += 1
    return count


@kernel
def _renumber(numbers: Words, ranks: Words) -> None:
    for i in range(len(numbers)):
        numbers[i] = ranks[numbers[i]]


@kernel
def _deal(
    placements: Placements, shift: int, numbers: Words, places: Numbers, masks: Words, slots: Shorts
) -> None:
    """Put each placement's other mask, and its slot, in the next place of its group."""
    for i in range(len(numbers)):
        place = unsigned(places[numbers[i]])
        places[numbers[i]] += 1
        masks[place], slots[place] = placements.diagonals[i] >> shift, placements.slots[i]


@kernel
def _slice(masks: Words, avoiding: Words) -> None:
    for bundle in range(len(avoiding)):
        low, high = load(masks, bundle * BUNDLE), load(masks, bundle * BUNDLE + WORDS)
        for diagonal in range(avoiding.shape[1]):
            users = lanes_with_bit(low, diagonal) | lanes_with_bit(high, diagonal) << WORDS
            avoiding[bundle, diagonal] = ~users
