"""Counts a box by joining the board's four grids.

Each colour is two grids: dark is even rows × even columns with odd rows × odd columns, and light is
the other two. A colour's *tally* has its number of ways for each slot, and the box holds the sum of
the products of the two tallies.

In a cyclic box, each colour's queens first slide up and left until they touch the edges. Many slots
then fall together. What is left has four *phases*, by which block of rows and which of columns has
ended up on the even lines, and each phase has a tally of its own.

No number overflows, up to N=32:

- A count in a tally has 16 bits, and every addition to one is checked. If one overflows, the box is
  counted again with 32 bits. If one overflowed then too, the count would end in an error.
- So a product of two counts is below 2⁶⁴.
- The halves of these products are added up apart, fewer than 2³¹ at a time, so in under 2⁶³.
- Their sums, and the weights of boxes, are Python's numbers, which have no limit.
"""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy import uint64 as unsigned
from numpy.typing import NDArray

from backtrail.core.jit import kernel
from backtrail.queens.counting.kernels.dense import as_layers, as_squares, dense_tally
from backtrail.queens.counting.kernels.listing import BoxGrid, Counts, NoRoom, Tally
from backtrail.queens.counting.kernels.sparse import as_chunks, as_groups, sparse_tally
from backtrail.queens.counting.kernels.vectors import Numbers, new_flag
from backtrail.queens.counting.split import DARK, Blocks, Box, Split, is_dense

T = TypeVar("T", bound=tuple[Any, ...])

_MAX_SMALL_N = 22  # Up to this N, a good share of all the grids fits in `_MAX_KEPT_BYTES`.
_MAX_KEPT_BYTES = 300 << 20


class Lines(NamedTuple):
    """One colour's rows, or columns, in one phase. A *pair* is a choice from each of two blocks."""

    blocks: Blocks  # After the slide.
    parity: int  # Of the first block's lines.
    holds: NDArray[np.bool_]  # For each pair of the box, whether it slides into this phase,
    places: Numbers  # and then where in the two blocks it ends up.


class Phase(NamedTuple):
    """All that decides a tally."""

    colour: int
    rows: Lines
    columns: Lines
    cyclic: bool


class _Filled(NamedTuple):
    """A pair of rows r and one of columns c have the count `counts[rows[r] + columns[c]]`."""

    phase: Phase
    counts: Counts
    rows: Numbers
    columns: Numbers


class _Stopped(Exception):
    """The flag `stop` was raised."""


class Join:
    """Counts boxes of one board, on any number of threads.

    On a small board, grids are kept for the other boxes that have them. `dense=False` leaves all
    the work to `sparse`. Once `stop` is raised, counts end early and mean nothing.
    """

    def __init__(self, n: int, *, keeps_grids: bool = True, dense: bool = True) -> None:
        self._n, self._dense = n, dense
        self.stop = new_flag()
        self._kept: dict[tuple[object, BoxGrid], Any] = {}
        self._room = _MAX_KEPT_BYTES if keeps_grids and n <= _MAX_SMALL_N else 0

    def count_part(self, split: Split, part: int) -> int:
        """The number of solutions that a part stands for."""
        return int(sum(box.weight * self.count_box(box) for box in split.boxes(part)))

    def count_box(self, box: Box, *, wide: bool = False) -> int:
        """The number of solutions in a box. With `wide`, its tallies have 32 bits and not 16."""
        if self.stop[0] or box.slack(self._n) < 0:
            return 0
        try:
            emptier, fuller = (self.phases(box, colour) for colour in box.colours(self._n))
            return self._join(emptier, fuller, wide)
        except _Stopped:
            return 0
        except NoRoom:
            pass  # Leaving this clause frees the tallies.
        except OverflowError:
            if wide:
                raise
            return self.count_box(box, wide=True)
        return sum(map(self.count_box, _halves(box)))

    def time_box(self, box: Box, rng: random.Random) -> float:
        """The processor time of `count_box`. On a large board, it is scaled up from a few steps."""
        if self._n <= _MAX_SMALL_N:
            return _seconds(partial(self.count_box, box))
        with suppress(NoRoom):
            return sum(self._time_colour(self.phases(box, colour), rng) for colour in (0, 1))
        return 2 * self.time_box(rng.choice(_halves(box)), rng)

    def _time_colour(self, phases: list[Phase], rng: random.Random) -> float:
        started = time.thread_time()
        steps = self.tally(rng.choice(phases))[0].steps
        preparing, half = time.thread_time() - started, rng.uniform(0, 0.5)
        two = sum(_seconds(steps[int(len(steps) * place)]) for place in (half, half + 0.5))
        return len(phases) * (preparing + two * len(steps) / 2)

    def phases(self, box: Box, colour: int) -> list[Phase]:
        """The tallies that a colour needs."""
        rows, columns = (_slide(blocks, box.cyclic) for blocks in box.lines(self._n, colour))
        return [Phase(colour, *lines, box.cyclic) for lines in product(rows, columns)]

    def tally(self, phase: Phase, wide: bool = False) -> tuple[Tally, Numbers, Numbers]:
        """A phase's tally, yet to be filled, and the offsets in it of the rows and the columns."""
        colour, rows, columns, cyclic = phase
        sides = [(0, 0), (1, 1)] if colour == DARK else [(1, 0), (0, 1)]
        if cyclic:  # The more slots the first grid has, the larger are its groups.
            sides.sort(key=lambda side: -len(rows.blocks[side[0]]) * len(columns.blocks[side[1]]))
        first, second = (
            BoxGrid(
                self._n, (rows.parity ^ r, columns.parity ^ c), rows.blocks[r], columns.blocks[c]
            )
            for r, c in sides
        )
        if self._dense and not wide and is_dense(self._n, first.queens + second.queens):
            grids = self._keep(as_squares, first), self._keep(as_layers, second)
            tally = dense_tally(*grids, self.stop)
        else:
            groups, chunks = self._keep(as_groups, first, second), self._keep(as_chunks, second)
            counts = np.zeros((first.slots, second.slots), np.uint32 if wide else np.uint16)
            tally = sparse_tally(groups, first.queens, chunks, counts, self.stop)
        (r, c), width = sides[0], tally.counts.shape[1]
        row_offsets = rows.places[r] * len(first.column_sets) * width
        row_offsets += rows.places[1 - r] * len(second.column_sets)
        return tally, row_offsets, columns.places[c] * width + columns.places[1 - c]

    def _join(self, emptier: list[Phase], fuller: list[Phase], wide: bool) -> int:
        stored = [self._filled(phase, wide) for phase in emptier]
        return sum(_multiply(self._filled(phase, wide), stored) for phase in fuller)

    def _filled(self, phase: Phase, wide: bool) -> _Filled:
        tally, *offsets = self.tally(phase, wide)
        for step in tally.steps:
            step()
            if self.stop[0]:
                raise _Stopped
        return _Filled(phase, tally.counts.reshape(-1), *offsets)

    def _keep(self, arrange: Callable[..., T], grid: BoxGrid, *guides: BoxGrid) -> T:
        """A grid as a kernel takes it. `guides` affect only speed, so those first given stay."""
        arranged: T | None = self._kept.get((arrange, grid))
        if arranged is None:
            arranged = arrange(grid, *guides)
            if self._room > 0:
                self._room -= _bytes(arranged)
                self._kept[arrange, grid] = arranged
        return arranged


@lru_cache(maxsize=256)
def _slide(blocks: Blocks, cyclic: bool) -> list[Lines]:
    """Where every pair of choices ends up. In a box that is not cyclic, they stay as they are."""
    places = np.indices([len(block) for block in blocks]).reshape(2, -1)
    if not cyclic:
        return [Lines(blocks, 0, np.ones(places.shape[1], np.bool_), places)]
    choices = np.tile([np.take(*each) for each in zip(blocks, places, strict=True)], 2)
    parities = np.array([[0, 1], [1, 0]]).repeat(places.shape[1], axis=1)
    lowest = np.bitwise_count(~choices & (choices - 1) & 0xFFFF)
    distance = (2 * lowest + parities).min(0)
    choices, parities = choices >> (distance + 1 - parities) // 2, (parities + distance) % 2
    phases = []
    for parity in set(parities[0].tolist()):
        holds = parities[0] == parity
        first, second = (np.unique(each[holds]) for each in choices)
        places = np.array([first.searchsorted(choices[0]), second.searchsorted(choices[1])])
        phases.append(Lines((tuple(first.tolist()), tuple(second.tolist())), parity, holds, places))
    return phases


def _multiply(one: _Filled, others: list[_Filled]) -> int:
    """The solutions in the slots that slide into one of the fuller colour's phases."""
    total = 0
    for other in others:
        rows = one.phase.rows.holds & other.phase.rows.holds
        columns = one.phase.columns.holds & other.phase.columns.holds
        a, b = ((each.counts, each.rows[rows], each.columns[columns]) for each in (one, other))
        if one.phase.cyclic:
            low, high = _sum_of_products(a, b)
        else:
            low, high = _sum_of_runs(a, b, len(one.phase.columns.blocks[1]))
        total += low + (high << 32)
    return total


@kernel
def _sum_of_products(one: Any, other: Any) -> tuple[int, int]:
    """The sums of the products' lower and upper 32 bits."""
    (counts, rows, columns), (other_counts, other_rows, other_columns) = one, other
    low = high = unsigned(0)
    narrow = counts.itemsize + other_counts.itemsize <= 4  # Then there are no upper bits.
    for r in range(len(rows)):
        row, other_row = counts[rows[r] :], other_counts[other_rows[r] :]
        for c in range(len(columns)):
            ways = unsigned(row[unsigned(columns[c])]) * other_row[unsigned(other_columns[c])]
            low += ways if narrow else ways & unsigned(0xFFFFFFFF)
            high += unsigned(0) if narrow else ways >> unsigned(32)
    return int(low), int(high)


@kernel
def _sum_of_runs(one: Any, other: Any, run: int) -> tuple[int, int]:
    """The same, where the columns come in runs of neighbours, which vectors take far sooner."""
    (counts, rows, columns), (other_counts, other_rows, other_columns) = one, other
    low = high = unsigned(0)
    narrow = counts.itemsize + other_counts.itemsize <= 4
    for c in range(0, len(columns), run):  # Outermost, so that few lines of a tally are in use.
        for r in range(len(rows)):
            at = unsigned(rows[r] + columns[c])
            other_at = unsigned(other_rows[r] + other_columns[c])
            for i in range(unsigned(run)):
                ways = unsigned(counts[at + i]) * other_counts[other_at + i]
                low += ways if narrow else ways & unsigned(0xFFFFFFFF)
                high += unsigned(0) if narrow else ways >> unsigned(32)
    return int(low), int(high)


def _bytes(value: object) -> int:
    return sum(map(_bytes, value)) if isinstance(value, tuple) else getattr(value, "nbytes", 0)


def _seconds(work: Callable[[], object]) -> float:
    started = time.thread_time()
    work()
    return time.thread_time() - started


def _halves(box: Box) -> list[Box]:
    """A box cut through its largest block."""
    blocks = [*box.rows, *box.columns]
    which = max(range(4), key=lambda i: len(blocks[i]))
    block, halves = blocks[which], []
    if len(block) == 1:
        raise NoRoom("One choice of lines has too many placements.")
    for blocks[which] in (block[: len(block) // 2], block[len(block) // 2 :]):
        a, b, c, d = blocks
        halves.append(replace(box, rows=(a, b), columns=(c, d)))
    return halves
