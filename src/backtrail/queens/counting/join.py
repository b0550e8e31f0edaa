"""Counts a part, box by box, by joining the board's four grids.

Each colour is two grids: dark is even rows × even columns with odd rows × odd columns, and light
is the other two. A box's `tally` has a slot for each way to take one choice from each of its four
blocks. The colour with fewer queens goes first, and leaves in each slot how many ways it has. Each
way of the other colour then adds its slot to the total.

No number overflows. The first colour has at most 8 queens a grid, so a slot stays under 8!², which
fits 32 bits, and a box's total is far below 2⁶³. Sums of boxes are Python ints.
"""

import math
import threading

import numpy as np

from backtrail.queens.counting.pairs import TABLE_ROWS, Placements, pair_up
from backtrail.queens.counting.placements import OUT_OF_ROOM, list_placements, sort_by_key
from backtrail.queens.counting.split import Box, line_count, split_of
from backtrail.queens.counting.vectors import Flag, Numbers, empty_bitsets, new_flag

DARK, LIGHT = 0, 1

_FIRST_ROOM = 4096


class Join(threading.local):
    """Counts parts of one board. Each thread that uses it gets scratch space of its own.

    Once `stop` is raised, counts end early and mean nothing.
    """

    def __init__(self, n: int, stop: Flag) -> None:
        self._n = n
        self._stop = stop
        self._avoiding = empty_bitsets(TABLE_ROWS)
        self._tally = np.empty(0, np.uint32)
        self._make_room(_FIRST_ROOM)

    def count_part(self, part: int) -> int:
        """The number of solutions that a part stands for."""
        boxes = split_of(self._n).boxes(part)
        return sum(box.weight * self.count_box(box) for box in boxes if not self._stop[0])

    def count_box(self, box: Box) -> int:
        """The number of solutions in a box."""
        dark_queens = sum(block[0].bit_count() for block in box.rows)
        colours = (DARK, LIGHT) if 2 * dark_queens <= self._n else (LIGHT, DARK)
        # Laid out as [first grid's rows, its columns, second grid's rows, its columns] for the
        # colour that writes, so that one placement's partners lie close together.
        near, far = colours[0], 1 - colours[0]
        shape = len(box.rows[0]), len(box.columns[near]), len(box.rows[1]), len(box.columns[far])
        row_strides = math.prod(shape[1:]), shape[3]
        column_strides = {near: math.prod(shape[2:]), far: 1}
        self._clear_tally(math.prod(shape))

        total = 0
        for reading, colour in zip((False, True), colours, strict=True):
            grids = []
            for row_parity in (0, 1):
                column_parity = row_parity ^ colour
                grid = self._placements(
                    (row_parity, column_parity),
                    self._line_sets(box.rows[row_parity], row_parity, colour),
                    self._line_sets(box.columns[column_parity], column_parity, colour),
                    (row_strides[row_parity], column_strides[column_parity]),
                )
                grids.append(grid)
            first, second = grids
            total = pair_up(
                self._n, first, second, self._tally, reading, self._avoiding, self._stop
            )
        return total

    def _line_sets(self, block: tuple[int, ...], parity: int, colour: int) -> Numbers:
        """The lines that have a queen of this colour, for each choice in a block."""
        dark = np.array(block, np.int64)
        return dark if colour == DARK else dark ^ ((1 << line_count(self._n, parity)) - 1)

    def _placements(
        self, parities: tuple[int, int], rows: Numbers, columns: Numbers, strides: tuple[int, int]
    ) -> Placements:
        """A grid's placements. They last until the next grid with the same parity of rows."""
        while True:
            diagonals, slots = self._diagonals[2], self._slots[2]
            size = list_placements(
                self._n, parities, rows, columns, strides, self._boards, diagonals, slots
            )
            if size != OUT_OF_ROOM:
                break
            self._make_room(2 * len(diagonals))
        result = self._diagonals[parities[0], :size], self._slots[parities[0], :size]
        return Placements(*result, sort_by_key(self._n, diagonals[:size], slots[:size], *result))

    def _make_room(self, size: int) -> None:
        """Space for a sorted list for each of a colour's two grids, and an unsorted one."""
        self._diagonals = np.empty((3, size), np.int64)
        self._slots = np.empty((3, size), np.uint32)
        self._boards = np.empty((size, 2), np.int64)

    def _clear_tally(self, size: int) -> None:
        if size > len(self._tally):
            self._tally = np.empty(size, np.uint32)
        self._tally[:size] = 0


def compile_kernels() -> None:
    """Compile the kernels, or load them from the cache, by counting the smallest board."""
    Join(1, new_flag()).count_part(0)
