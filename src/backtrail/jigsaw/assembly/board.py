"""A frame with tiles in some or all of its cells, and what they gain there."""

import copy
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from backtrail.jigsaw.assembly.costs import Shortlist
from backtrail.jigsaw.assembly.edges import (
    BOTTOM,
    HOLE,
    LEFT,
    RIGHT,
    SIDES,
    STEPS,
    TOP,
    Floats,
    Mask,
    Numbers,
    clockwise,
)


class PlaceGains(Protocol):
    """What a pose gains in a cell, whatever its neighbours: by a picture of the whole, say."""

    def gains(self, rows: Numbers, columns: Numbers, poses: Numbers) -> Floats:
        """The gain of each pose in the cell at the same index."""

    def table(self, rows: Numbers, columns: Numbers, poses: Numbers) -> Floats:
        """Cells × poses: the gain of every pair."""


class Board:
    """The pose in each cell. Cells are numbered row by row, with a margin of holes all round."""

    def __init__(
        self, shortlist: Shortlist, grid: Numbers, places: PlaceGains | None = None
    ) -> None:
        self.shortlist, self.places = shortlist, places
        self.budget = shortlist.seams.budget
        self.shape = (grid.shape[0] + 2, grid.shape[1] + 2)
        self.poses = np.pad(grid, 1, constant_values=HOLE).ravel()
        self.inside: Mask = np.pad(np.ones(grid.shape, bool), 1).ravel()
        self.steps: Numbers = np.array([rows * self.shape[1] + columns for rows, columns in STEPS])
        self.turns: Numbers = np.arange(4 if shortlist.seams.rotated else 1)
        self.stride = 4 * shortlist.seams.copies
        """A tile's poses start at its number times this."""
        self.orientations: Numbers = (np.arange(0, self.stride, 4)[:, None] + self.turns).ravel()
        """The poses that tile 0 may take."""
        self.pinned: Mask = np.zeros(len(self.poses), bool)
        """The cells that refinement leaves alone."""

    @property
    def grid(self) -> Numbers:
        """A view of the poses as rows × columns, without the margin."""
        return self.poses.reshape(self.shape)[1:-1, 1:-1]

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.poses = self.poses.copy()
        return twin

    def around(self, cells: Numbers) -> Numbers:
        """Cell × side: the neighbouring cells."""
        return cells[:, None] + self.steps

    def loose_tiles(self) -> Numbers:
        """The tiles that are in no cell."""
        loose = np.ones(self.shortlist.seams.tile_count, bool)
        loose[self.poses[self.poses != HOLE] // self.stride] = False
        return np.flatnonzero(loose)

    def lift(self, cells: Numbers) -> Numbers:
        """Empty these cells, and return the tiles that were in them."""
        poses: Numbers = self.poses[cells]
        self.poses[cells] = HOLE
        return np.asarray(poses[poses != HOLE] // self.stride)

    def poses_of(self, tiles: Numbers) -> Numbers:
        """Every pose that these tiles may take, one orientation after another."""
        return (self.stride * tiles + self.orientations[:, None]).ravel()

    def fits(self, cells: Numbers, tiles: Numbers) -> Floats:
        """Cell × orientation × tile: what the tile would gain there."""
        poses = self.poses_of(tiles)
        gains = np.zeros((len(cells), len(poses)), np.float32)
        for side, neighbours in zip(SIDES, self.poses[self.around(cells)].T, strict=True):
            rows = np.flatnonzero(neighbours != HOLE)
            if len(rows):
                facing = clockwise(neighbours[rows], side + 2)
                gains[rows] += self.shortlist.gain_table(facing, clockwise(poses, side))
            if (walls := self.shortlist.seams.walls) is not None:
                gains[~self.inside[cells + self.steps[side]]] += walls[clockwise(poses, side)]
        if self.places is not None:
            rows, columns = np.divmod(cells, self.shape[1])
            gains += self.places.table(rows - 1, columns - 1, poses)
        return gains.reshape(len(cells), len(self.orientations), len(tiles))

    def gains(self) -> tuple[Floats, Floats]:
        """The gain of each seam across, and of each seam down. It is NaN beside a hole."""
        across, down = (self._gains(*seams) for seams in neighbouring(self.grid))
        return across, down

    def total(self) -> float:
        """What the solver makes as large as it can: the gain of seams, walls and places."""
        total = sum(float(np.nansum(gains)) for gains in self.gains()) + self._wall_gain()
        if self.places is not None:
            rows, columns = np.nonzero(self.grid != HOLE)
            total += float(self.places.gains(rows, columns, self.grid[rows, columns]).sum())
        return total

    def _wall_gain(self) -> float:
        if (walls := self.shortlist.seams.walls) is None:
            return 0
        lines = self.grid[0], self.grid[:, -1], self.grid[-1], self.grid[:, 0]
        outward = [clockwise(line[line != HOLE], side) for side, line in enumerate(lines)]
        return float(walls[np.concatenate(outward)].sum())

    def _gains(self, poses: Numbers, neighbours: Numbers, side: int) -> Floats:
        met = (poses != HOLE) & (neighbours != HOLE)
        gains = np.full(met.shape, np.nan)
        edges, mates = clockwise(poses[met], side), clockwise(neighbours[met], side + 2)
        gains[met] = self.shortlist.gains(edges, mates)
        return gains


def neighbouring(grid: NDArray[Any]) -> list[tuple[NDArray[Any], NDArray[Any], int]]:
    """For the seams across, and those down: the cells before them, those after, and the side."""
    return [(grid[:, :-1], grid[:, 1:], RIGHT), (grid[:-1], grid[1:], BOTTOM)]


def by_side(across: Floats, down: Floats) -> Floats:
    """Cell × side: the value of the seam there, or 0 if there is none. The margin is included."""
    values = np.zeros((across.shape[0] + 2, down.shape[1] + 2, 4))
    inner = values[1:-1, 1:-1]
    inner[:, :-1, RIGHT] = inner[:, 1:, LEFT] = np.nan_to_num(across)
    inner[:-1, :, BOTTOM] = inner[1:, :, TOP] = np.nan_to_num(down)
    return values.reshape(-1, 4)
