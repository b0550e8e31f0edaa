"""The kernel that finds the pairs of placements, one from each grid of a colour, that are at peace.

The second grid's placements are taken 512 at a time, as a *batch*, and a set of them is a bitset.
The diagonals are cut into *groups* of 6, and for each batch a table is filled:

    avoiding[64 * group + pattern]    the placements that use none of these diagonals of the group

A placement of the first grid then finds all its partners in the batch with one look-up and one AND
a group. Both lists are sorted by key, so a batch's placements have central diagonals in common,
and the many keys that use one of those are passed over.

Partners are sparse and irregular. So the bitsets' words wait in a queue, to be taken apart later
without branches. A word's tag is 512 × the first placement's slot, plus the position of
the word's first bit.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from backtrail.jit import kernel, routine
from backtrail.queens.counting.placements import KEYS, key_at, key_of
from backtrail.queens.counting.vectors import (
    BITS,
    WORDS,
    Flag,
    Numbers,
    Words,
    append_words,
    both,
    is_raised,
    load,
    lowest_bit,
    store,
)

_GROUP = 6
_PATTERNS = 1 << _GROUP
_MOST_GROUPS = 11  # For the 64 diagonals of one colour on the largest board.
_QUEUE = 512  # Words that gather before they are visited.
_RUN = 256  # Placements that are matched between two looks at the queue.

TABLE_ROWS = _MOST_GROUPS * _PATTERNS


class Placements(NamedTuple):
    """A grid's placements, sorted by key. `starts` is by rank of key."""

    diagonals: Numbers
    slots: Words
    starts: Numbers


@kernel
def pair_up(
    n: int,
    first: Placements,
    second: Placements,
    tally: Words,
    reading: bool,
    avoiding: Words,
    stop: Flag,
) -> int:
    """Visit `tally[sum of the two slots]` for each pair at peace: add 1 to it or, if `reading`,
    add it to the total that is returned. Raising `stop` ends the work early, with no meaning.
    """
    groups = (2 * n + _GROUP - 1) // _GROUP
    room = _QUEUE + _RUN * WORDS
    words, tags = np.empty(room, np.uint32), np.empty(room, np.uint32)
    total = 0
    for start in range(0, len(second.diagonals), BITS):
        if is_raised(stop):
            break
        batch_slots = second.slots[start : start + BITS]
        common = key_of(n, _fill_table(second.diagonals[start : start + BITS], groups, avoiding))
        queued = 0
        for rank in range(KEYS):
            if key_at(rank) & common:
                continue
            for run in range(first.starts[rank], first.starts[rank + 1], _RUN):
                end = min(run + _RUN, first.starts[rank + 1])
                queued = _queue_partners(first, run, end, groups, avoiding, words, tags, queued)
                while queued >= _QUEUE:
                    found, queued = _visit(words, tags, queued, batch_slots, tally, reading)
                    total += found
        while queued:
            found, queued = _visit(words, tags, queued, batch_slots, tally, reading)
            total += found
    return total


@routine
def _fill_table(batch: Numbers, groups: int, avoiding: Words) -> int:
    """Fill the table for a batch, and return the diagonals that all its placements use."""
    for word in range(WORDS):
        members = min(max(len(batch) - 32 * word, 0), 32)
        everyone = (1 << members) - 1
        for group in range(groups):
            avoiding[group * _PATTERNS, word] = everyone
            for bit in range(_GROUP):
                diagonal = min(group * _GROUP + bit, 63)  # Shifting repeats the sign bit.
                users = 0
                for member in range(members):
                    users |= (batch[unsigned(32 * word + member)] >> diagonal & 1) << member
                avoiding[group * _PATTERNS + (1 << bit), word] = everyone ^ users
    for row in range(0, groups * _PATTERNS, _PATTERNS):
        for pattern in range(3, _PATTERNS):
            lowest = pattern & -pattern
            without_lowest = load(avoiding, row + pattern - lowest)
            store(avoiding, row + pattern, both(load(avoiding, row + lowest), without_lowest))
    common = -1
    for member in range(len(batch)):
        common &= batch[member]
    return common


@routine
def _queue_partners(
    first: Placements,
    start: int,
    end: int,
    groups: int,
    avoiding: Words,
    words: Words,
    tags: Words,
    queued: int,
) -> int:
    """Queue the partners in the batch for a run of placements. Returns the queue's new length."""
    for i in range(unsigned(start), unsigned(end)):
        diagonals = first.diagonals[i]
        partners = load(avoiding, diagonals & (_PATTERNS - 1))
        for group in range(1, _MOST_GROUPS):  # A fixed bound lets the compiler unroll the loop.
            if group == groups:
                break
            pattern = diagonals >> (_GROUP * group) & (_PATTERNS - 1)
            partners = both(partners, load(avoiding, group * _PATTERNS + pattern))
        queued = append_words(partners, first.slots[i] * BITS, words, tags, queued)
    return queued


@routine
def _visit(
    words: Words, tags: Words, queued: int, batch_slots: Words, tally: Words, reading: bool
) -> tuple[int, int]:
    """Visit one pair from each queued word. Returns the sum read, and how many words remain."""
    total = kept = 0
    for i in range(queued):
        word, tag = np.int64(words[i]), np.int64(tags[i])
        member = tag % BITS + lowest_bit(word)
        slot = unsigned(tag // BITS + batch_slots[unsigned(member)])
        if reading:
            total += tally[slot]
        else:
            tally[slot] += 1
        word &= word - 1
        words[unsigned(kept)], tags[unsigned(kept)] = word, tag
        kept += word != 0
    return total, kept
