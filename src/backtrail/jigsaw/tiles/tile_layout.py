"""Which tile lies in each cell, and which way."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Protocol

import numpy as np

from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.core.words import cell_name
from backtrail.jigsaw.assembly.arrangement import Arrangement
from backtrail.jigsaw.assembly.edges import HOLE, Mask, Numbers
from backtrail.jigsaw.tiles.grid import Size
from backtrail.jigsaw.tiles.ways import MIRRORED, moved, then

Cell = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Pin:
    """A `tile` that must lie in `cell`: flipped left to right if `mirrored`, and then turned.

    Tiles are numbered as they were given, row by row from 0. `turns` are anticlockwise.
    """

    tile: int
    cell: Cell
    turns: int = 0
    mirrored: bool = False


class Pinned(Protocol):
    """A `Pin`, or a `Placement` of an earlier result."""

    @property
    def tile(self) -> int: ...
    @property
    def cell(self) -> Cell: ...
    @property
    def turns(self) -> int: ...
    @property
    def mirrored(self) -> bool: ...


@dataclass(frozen=True, eq=False)
class TileLayout(Arrangement):
    """An arrangement of tiles, with what their pixels add to it."""

    mirrored: Mask
    """Rows × columns: whether the tile there is flipped left to right before it is turned."""
    flat: Mask
    """Rows × columns: whether the tile there is all one colour, and so could go anywhere."""
    blank_across: Mask
    """Like `across`: whether the seam runs through one flat colour, and so shows nothing."""
    blank_down: Mask

    @classmethod
    def of(cls, plain: Arrangement) -> "TileLayout":
        """An arrangement with nothing mirrored, flat or blank."""
        shaped = plain.grid, plain.grid, plain.across, plain.down
        parts = (getattr(plain, part.name) for part in fields(Arrangement))
        masks: list[Any] = [np.zeros(values.shape, bool) for values in shaped]
        return cls(*parts, *masks)

    @property
    def ways(self) -> Numbers:
        return self.turns + MIRRORED * self.mirrored

    def moved(self, way: int) -> "TileLayout":
        """The layout turned, or mirrored, as a whole."""
        parts: dict[str, Any] = {
            part.name: moved(getattr(self, part.name), way) for part in fields(self)
        }
        ways = np.where(parts["grid"] == HOLE, 0, then(moved(self.ways, way), way))
        parts |= {"turns": ways % 4, "mirrored": ways >= MIRRORED}
        if way % 2:
            for across, down in ("across", "down"), ("blank_across", "blank_down"):
                parts[across], parts[down] = parts[down], parts[across]
        return TileLayout(**parts)


def check_cell(cell: object, shape: Size) -> Cell:
    """A row and a column that the grid has."""
    if not isinstance(cell, tuple | list | np.ndarray) or len(cell) != 2:
        raise InputError(f"A cell is a row and a column, not {cell!r:.30}.")
    row, column = (whole_number(number, "A cell's row or column") for number in cell)
    if not (0 <= row < shape[0] and 0 <= column < shape[1]):
        raise InputError(f"The {shape[0]}×{shape[1]} grid has no cell ({row}, {column}).")
    return row, column


def pin_grids(pins: Iterable[Pinned], shape: Size, count: int) -> tuple[Numbers, Numbers]:
    """The pinned tile in each cell, and the way that it lies."""
    grid, ways = np.full(shape, HOLE), np.zeros(shape, np.intp)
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
        ways[cell] = whole_number(pin.turns, "A pin's turns") % 4 + MIRRORED * bool(pin.mirrored)
    return grid, ways
