"""The result of an assembly, for tiles and cardboard pieces alike."""

import heapq
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import ndimage

from backtrail.jigsaw.assembly.board import Board, by_side
from backtrail.jigsaw.assembly.edges import (
    HOLE,
    MIRRORED,
    Cell,
    Floats,
    Mask,
    Numbers,
    Shape,
    compose,
    oriented,
)

CONFIDENT = 0.5


@dataclass(frozen=True, eq=False)
class Layout:
    """Where each tile goes, and how sure each seam is.

    A confidence runs from 0 to 1, and is NaN beside a hole. A seam is confident from 0.5.
    """

    grid: Numbers
    """Rows × columns: the tile in each cell, or -1 for a hole."""
    turns: Numbers
    """Rows × columns: the `np.rot90` count to apply to the tile there."""
    mirrored: Mask
    """Rows × columns: whether that tile is flipped left to right before it is turned."""
    order: Numbers
    """Rows × columns: 1 for the first tile placed, and 0 for a hole."""
    across: Floats
    """Rows × (columns − 1): the confidence of the seam to the right of each cell."""
    down: Floats
    """(Rows − 1) × columns: the confidence of the seam below each cell."""

    @property
    def shape(self) -> Shape:
        rows, columns = self.grid.shape
        return rows, columns

    @property
    def orientations(self) -> Numbers:
        return self.turns + MIRRORED * self.mirrored

    @property
    def holes(self) -> list[Cell]:
        return cells_of(self.grid == HOLE)

    @property
    def doubtful_seams(self) -> list[tuple[Cell, Cell]]:
        """The pairs of neighbouring cells whose seam is not confident."""
        across = [((r, c), (r, c + 1)) for r, c in cells_of(self.across < CONFIDENT)]
        return across + [((r, c), (r + 1, c)) for r, c in cells_of(self.down < CONFIDENT)]

    def with_tiles(self, grid: Numbers, orientations: Numbers) -> Self:
        """The same seams and order, with the tiles numbered or oriented otherwise."""
        orientations = np.where(grid == HOLE, 0, orientations)
        return replace(self, grid=grid, turns=orientations % 4, mirrored=orientations >= MIRRORED)

    def oriented(self, orientation: int) -> Self:
        """The layout turned, or mirrored, as a whole."""
        grid, own, order, across, down = (
            oriented(values, orientation)
            for values in (self.grid, self.orientations, self.order, self.across, self.down)
        )
        if orientation % 2:
            across, down = down, across
        seams = replace(self, order=order, across=across, down=down)
        return seams.with_tiles(grid, compose(own, orientation))

    def seams_json(self) -> dict[str, list[list[float | None]]]:
        """Rounded down, so that no doubtful seam becomes confident. JSON has no NaN."""
        return {
            name: np.where(np.isnan(seams), None, np.floor(seams * 1000) / 1000).tolist()  # type: ignore[call-overload]
            for name, seams in (("across", self.across), ("down", self.down))
        }


def layout_of(board: Board, across: Floats, down: Floats) -> Layout:
    """A board as a result, given the confidence of its seams."""
    holes = board.grid == HOLE
    return Layout(
        grid=np.where(holes, HOLE, board.grid // 4),
        turns=np.where(holes, 0, board.grid % 4),
        mirrored=np.zeros_like(holes),
        order=_surest_first(board, across, down) if not holes.all() else 0 * board.grid,
        across=across.astype(np.float64),
        down=down.astype(np.float64),
    )


def connected_parts(filled: Mask, across: Mask, down: Mask) -> Numbers:
    """A label from 1 for each set of filled cells that these seams join, and 0 for the others."""
    # Cells at the even places, and between them the seams.
    linked = np.zeros((2 * filled.shape[0] - 1, 2 * filled.shape[1] - 1), bool)
    linked[::2, ::2], linked[::2, 1::2], linked[1::2, ::2] = filled, across, down
    return np.asarray(ndimage.label(linked)[0][::2, ::2])


def cells_of(chosen: Mask) -> list[Cell]:
    return [(row, column) for row, column in np.argwhere(chosen).tolist()]


def _surest_first(board: Board, across: Floats, down: Floats) -> Numbers:
    """Number the tiles from 1, growing from the middle: next is always the best-held neighbour.

    The solver works on all parts at once, so this is the order in which a person could redo it.
    """
    holds = by_side(across, down).round(1)
    filled = np.flatnonzero(board.poses != HOLE)
    rows, columns = np.divmod(filled, board.shape[1])
    off_centre = np.hypot(rows - rows.mean(), columns - columns.mean())
    starts = filled[np.lexsort((off_centre, -holds[filled].sum(axis=1)))].tolist()

    held = dict.fromkeys(starts, 0.0)  # For each tile that is not yet numbered.
    order = np.zeros(len(board.poses), np.intp)
    number, steps = 0, board.steps.tolist()
    for start in starts:  # Holes may cut the picture in two.
        queue = [(0.0, 0, start)]
        while queue:
            cell = heapq.heappop(queue)[2]
            if held.pop(cell, None) is None:
                continue
            order[cell] = number = number + 1
            for step, hold in zip(steps, holds[cell].tolist(), strict=True):
                if cell + step in held:
                    held[cell + step] += hold
                    heapq.heappush(queue, (-held[cell + step], number, cell + step))
    return order.reshape(board.shape)[1:-1, 1:-1]
