"""Tiles as the assembly sees them: each in every orientation that it may have, with its costs."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from backtrail.core.budget import Budget
from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.core.words import cell_name
from backtrail.io.pixels import Pixels, Size
from backtrail.jigsaw.assembly.costs import Shortlist
from backtrail.jigsaw.assembly.edges import HOLE, MIRRORED, SIDES, Cell, Numbers, oriented
from backtrail.jigsaw.tiles.grid import allowed_orientations, digests
from backtrail.jigsaw.tiles.seams import (
    CLEAN,
    GAPPED,
    PixelSeams,
    choose_bands,
    without_spoiled_rims,
)
from backtrail.jigsaw.tiles.text_seams import TextSeams, read_ink

PROBES = 12
"""How many edges on each side are asked where their mates are."""
FEW_FOR_PITCH = 30
DECISIVE = 4.0
"""An edge knows its mate if that costs this much less than any other."""


@dataclass(frozen=True, eq=False)
class Options:
    """What the caller knows of a puzzle."""

    rotated: bool | None = None
    """None if that is still to be found out."""
    mirrored: bool = False
    reference: Pixels | None = None


@dataclass(frozen=True, slots=True)
class Pin:
    """A `tile` that must lie in `cell`: flipped left to right if `mirrored`, and then turned.

    Tiles are numbered as they were given, row by row from 0. `turns` are anticlockwise.
    """

    tile: int
    cell: Cell
    turns: int = 0
    mirrored: bool = False


class Pins(NamedTuple):
    """Rows × columns: the pinned tile in each cell, and its orientation."""

    grid: Numbers
    orientations: Numbers


class Problem:
    """The assembly turns square tiles itself. Any other orientation needs a copy of the tile.

    Tiles are sorted by content, so that not even a tie depends on the order in which they came.
    """

    def __init__(
        self,
        tiles: Pixels,
        gap: int,
        coarseness: float,
        budget: Budget,
        mirrored: bool,
        rotated: bool,
    ) -> None:
        """`gap` and `coarseness` are those of a `TileSet`."""
        self.square = tiles.shape[1] == tiles.shape[2]
        self.rotated, self.mirrored, self.budget = rotated, mirrored, budget
        self.orientations = allowed_orientations(rotated, mirrored, self.square)
        self._turning = rotated and self.square
        self._copy_orientations = np.array(self.orientations[:: 4 if self._turning else 1])
        labels = np.unique(digests(tiles, budget), return_inverse=True)[1]
        self._tiles = np.argsort(labels, kind="stable")
        self.labels = (8 * labels[self._tiles, None] + self._copy_orientations).ravel()
        """For each copy, a number that it shares with those that look the same."""
        copies = [
            oriented(tiles, orientation, (1, 2))[self._tiles]
            for orientation in self._copy_orientations.tolist()
        ]
        self.whole: Pixels = copies[0]
        if len(copies) > 1:
            self.whole = np.stack(copies, axis=1).reshape(-1, *tiles.shape[1:])
        ink = read_ink(self.whole)
        # Margins and the room between lines would pass for spoiled rims.
        self.pixels = without_spoiled_rims(self.whole) if ink is None else self.whole
        self.gap = gap + self.whole.shape[1] - self.pixels.shape[1]
        bands = choose_bands(self.pixels, self.gap, coarseness)
        self.smeared = bands not in (CLEAN, GAPPED)
        self.seams = PixelSeams(self.pixels, self._turning, budget, len(copies), bands)
        self.ink = None if rotated or mirrored else ink
        """If the tiles are upright print, their ink."""

    @cached_property
    def shortlist(self) -> Shortlist:
        return Shortlist(self.seams if self.ink is None else TextSeams(self.ink, self.budget))

    @property
    def shows_pitch(self) -> bool:
        """Whether the tiles are print, and high and many enough to show an even pitch of lines."""
        seams = self.shortlist.seams
        return isinstance(seams, TextSeams) and seams.shows_pitch and seams.count > FEW_FOR_PITCH

    def to_poses(self, grid: Numbers, orientations: Numbers) -> Numbers:
        turns = orientations % 4 if self._turning else 0
        copy = np.searchsorted(self._copy_orientations, orientations - turns)
        number = np.argsort(self._tiles)[grid]
        return np.where(grid == HOLE, HOLE, 4 * (number * self.seams.copies + copy) + turns)

    def from_poses(self, poses: Numbers) -> tuple[Numbers, Numbers]:
        """The tile in each cell, and its orientation."""
        number, copy = np.divmod(poses // 4, self.seams.copies)
        orientations = self._copy_orientations[copy] + poses % 4
        return np.where(poses == HOLE, HOLE, self._tiles[number]), orientations * (poses != HOLE)

    def probe(self, edges: Numbers) -> tuple[int, int]:
        """Ask some of these edges. How many know their mates, and how many need a turn to meet?"""
        known = turned = 0
        for side in SIDES:
            asked = edges[edges % 4 == side]
            asked = asked[:: 1 + len(asked) // (PROBES + 1)]
            mates = np.arange(4 * self.seams.count)
            mates = mates if self.square else mates[side % 2 :: 2]
            # A copy that is only another one turned would tie with it.
            mates = mates[self._copy_orientations[mates // 4 % self.seams.copies] % 4 == 0]
            costs = self.seams.any_table(asked, mates)
            if not len(asked) or len(mates) < 8:
                continue
            best = np.argpartition(costs, 1, axis=1)[:, :2]
            sure = np.diff(np.take_along_axis(costs, best, axis=1))[:, 0] > DECISIVE
            steps = (mates[best[sure, 0]] - side - 2) % (2 if MIRRORED in self.orientations else 4)
            known, turned = known + len(steps), turned + int(np.count_nonzero(steps))
        return known, turned


def read_pins(pins: Iterable[Any], shape: Size, count: int) -> Pins:
    """A caller's `Pin`s, or the `Placement`s of an earlier result, checked."""
    grid, orientations = np.full(shape, HOLE), np.zeros(shape, np.intp)
    seen = set()
    for pin in pins:
        if not all(hasattr(pin, name) for name in Pin.__slots__):
            raise InputError(f"Give each pinned tile as a `Pin`, not as {pin!r:.30}.")
        cell, tile = check_cell(pin.cell, shape), whole_number(pin.tile, "A pinned tile")
        if not 0 <= tile < count:
            raise InputError(f"There is no tile {tile} to pin. They run from 0 to {count - 1}.")
        if tile in seen or grid[cell] != HOLE:
            twice = f"Tile {tile}" if tile in seen else f"The cell {cell_name(cell)}"
            raise InputError(f"{twice} is pinned twice. Keep one of the pins.")
        seen.add(tile)
        grid[cell] = tile
        turns = whole_number(pin.turns, "A pin's turns") % 4
        orientations[cell] = turns + MIRRORED * bool(pin.mirrored)
    return Pins(grid, orientations)


def check_cell(cell: object, shape: Size) -> Cell:
    """A row and a column that the grid has."""
    if not isinstance(cell, tuple | list | np.ndarray) or len(cell) != 2:
        raise InputError(f"A cell is a row and a column, not {cell!r:.30}.")
    row, column = (whole_number(number, "A cell's row or column") for number in cell)
    if not (0 <= row < shape[0] and 0 <= column < shape[1]):
        raise InputError(f"The {shape[0]}×{shape[1]} grid has no cell ({row}, {column}).")
    return row, column
