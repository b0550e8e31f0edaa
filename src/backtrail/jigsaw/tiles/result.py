"""A rebuilt picture: where each tile went, in what order, and how sure each seam is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import whole_number
from backtrail.core.drawable import Drawable
from backtrail.core.errors import InputError
from backtrail.core.words import cell_name, plural
from backtrail.io.pixels import Pixels, Size, describe_size
from backtrail.jigsaw.assembly.edges import HOLE, MIRRORED, Cell, Shape, compose
from backtrail.jigsaw.assembly.layout import Layout, cells_of
from backtrail.jigsaw.puzzle import OrderTable
from backtrail.jigsaw.tiles.cutting import TileSet
from backtrail.jigsaw.tiles.grid import TileGrid
from backtrail.jigsaw.tiles.judging import Doubt
from backtrail.jigsaw.tiles.problem import Options, Pins, check_cell
from backtrail.jigsaw.tiles.scoring import percent
from backtrail.jigsaw.tiles.solving import Assembly, assemble


@dataclass(frozen=True, slots=True)
class Placement:
    """One step of the assembly: the `order`th tile goes to `cell`, after `turns` anticlockwise.

    `tile` numbers the tiles as they were given, row by row from 0. `source` is its cell in the
    scrambled picture, or for a loose tile its name, if it has one. If `mirrored`, it is flipped
    left to right before it is turned.
    """

    order: int
    tile: int
    source: Cell | str | None
    cell: Cell
    turns: int
    mirrored: bool = False

    def to_json(self) -> dict[str, object]:
        return {
            "order": self.order,
            "tile": self.tile,
            "source": list(self.source) if isinstance(self.source, tuple) else self.source,
            "cell": list(self.cell),
            "turns": self.turns,
            "mirrored": self.mirrored,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Reassembly(Drawable):
    """The rebuilt `picture`, and the `grid` in which its tiles lie.

    The methods that put it right each return a new result, with its seams judged afresh.
    """

    picture: Pixels
    grid: TileGrid
    tiles: TileSet
    options: Options
    assembly: Assembly
    sources: Sequence[Cell | str | None]
    """For each tile, as in a `Placement`."""
    tile_found: bool = False
    """Whether the grid was found, rather than given."""
    improved: bool = True
    """False if the seams of a grid that was found are hardly better than they were."""
    overlooked_tile: Size | None = None
    """The size of the tiles into which the picture still looks cut, if it does."""

    @property
    def layout(self) -> Layout:
        return self.assembly.layout

    @property
    def shape(self) -> Shape:
        """The rows and columns of tiles."""
        return self.layout.shape

    @property
    def tile(self) -> Size:
        return self.grid.tile

    @property
    def remainder(self) -> Size:
        """How many pixels thick the strips are that were kept at the bottom and at the right."""
        return self.grid.remainder(self.picture)

    @property
    def cropped(self) -> Pixels:
        """The tiles alone, joined: no margin, gutter or remainder."""
        joined = self.tiles.joined(self.layout)
        return joined if self.picture.ndim == 3 else joined[..., 0]

    @property
    def loose(self) -> bool:
        """Whether the tiles came one by one, and not in a picture."""
        return not isinstance(self.sources[0], tuple)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(source for source in self.sources if isinstance(source, str))

    @property
    def rotated(self) -> bool:
        """Whether tiles were allowed to turn."""
        return self.assembly.rotated

    @property
    def mirrored(self) -> bool:
        """Whether tiles were allowed to be mirrored, or any is."""
        return self.options.mirrored or bool(self.layout.mirrored.any())

    @property
    def guided(self) -> bool:
        """Whether a reference placed the tiles."""
        return self.assembly.guided

    @property
    def moved(self) -> bool:
        """Whether any tile lies otherwise than it was given. Flat ones are not counted."""
        grid, orientations = self.layout.grid, self.layout.orientations
        changed = (grid != np.arange(grid.size).reshape(grid.shape)) | (orientations != 0)
        shown = (grid != HOLE) & ~np.isin(grid, self.assembly.verdict.flat)
        return self.loose or bool(changed[shown].any())

    @property
    def holes(self) -> list[Cell]:
        """The cells that no tile fills."""
        return self.layout.holes

    @property
    def placements(self) -> list[Placement]:
        """Where each tile went, in the order of assembly."""
        layout, placements = self.layout, []
        for cell in cells_of(layout.grid != HOLE):
            order, tile = int(layout.order[cell]), int(layout.grid[cell])
            turns, mirrored = int(layout.turns[cell]), bool(layout.mirrored[cell])
            placements.append(Placement(order, tile, self.sources[tile], cell, turns, mirrored))
        return sorted(placements, key=lambda placement: placement.order)

    @property
    def doubtful_seams(self) -> list[tuple[Cell, Cell]]:
        """The pairs of neighbouring cells whose seam is not confident."""
        return self.layout.doubtful_seams

    @property
    def order_table(self) -> OrderTable:
        """The order of assembly as `p_solve_table` draws it, with the doubtful seams marked."""
        return OrderTable(self.layout.order.tolist(), "The order of assembly", self.doubtful_seams)

    @property
    def confident_share(self) -> float:
        """The share of seams that are confident, from 0 to 1. Flat ones are not counted."""
        return self.assembly.verdict.confident_share

    @property
    def doubt(self) -> Doubt | None:
        """Why the picture should not be trusted, if it should not."""
        if self.overlooked_tile:
            return Doubt.OTHER_GRID
        if self.tile_found and not self.guided and not (self.moved and self.improved):
            return Doubt.NO_GRID
        return self.assembly.verdict.doubt

    @property
    def doubtful(self) -> bool:
        return self.doubt is not None

    @property
    def remarks(self) -> dict[str, str]:
        """What was done, in sentences, by their topics."""
        (rows, columns), holes = self.shape, len(self.holes)
        found = " (size found from the seams)" if self.tile_found else ""
        tiles = f"{plural(rows * columns - holes, 'tile')} of {describe_size(self.tile)}{found}"
        grid = f"{plural(rows, 'row')} and {plural(columns, 'column')}"
        remarks = {"placed": f"Placed {tiles} in {grid}."}
        if holes:
            gaps = plural(holes, "empty cell" if self.tiles.empty else "hole")
            remarks["holes"] = f"That leaves {gaps}."
        if position := self.grid.position_in(self.picture):
            remarks["grid"] = position
        if self.rotated and self.options.rotated is None:
            remarks["turned"] = "The tiles were found to be turned."
        if self.guided:
            return remarks | {"reference": "The reference placed the tiles."}
        if self.options.reference is not None:
            remarks["reference"] = "The reference does not match these tiles, and was not used."
        if self.rotated or self.options.mirrored:
            how = "turned or mirrored" if self.options.mirrored else "turned"
            remarks["way_up"] = f"The picture as a whole may be {how}."
        return remarks

    @property
    def verdict(self) -> str:
        """Whether to trust the picture, and why."""
        if self.layout.order.max() == 1:
            return "One tile has no seams to judge."
        seams = "seams" if self.assembly.verdict.all_seams_show else "seams that show anything"
        share = f"{percent(self.confident_share)} of the {seams} are confident"
        reasons = {
            Doubt.OTHER_GRID: f"{share}, but the picture still looks cut into other tiles, "
            f"of {describe_size(self.overlooked_tile or self.tile)}",
            Doubt.NO_GRID: "either the picture is not scrambled, or its grid was not found",
            Doubt.WEAK_SEAMS: f"only {share}",
            Doubt.LOOSE_PARTS: f"{share}, but whole parts may be misplaced",
            Doubt.WRAPPED: f"{share}, but the picture may be shifted, so that it runs off one side "
            "and comes in at the other",
        }
        sentence = f"The result is doubtful: {reasons[self.doubt]}." if self.doubt else f"{share}."
        return sentence if self.moved else f"Nothing moved. {sentence}"

    @property
    def summary(self) -> str:
        """The result in a few sentences, one a line."""
        return "\n".join([*self.remarks.values(), self.verdict])

    def swap(self, first: Cell, second: Cell) -> Reassembly:
        """The result with the tiles in two cells exchanged. One of them may be a hole."""
        first, second = check_cell(first, self.shape), check_cell(second, self.shape)
        pins = Pins(self.layout.grid.copy(), self.layout.orientations)
        for values in pins:
            values[first], values[second] = values[second], values[first]
        return self._around(pins)

    def turn(self, cell: Cell, turns: int = 1) -> Reassembly:
        """The result with one tile given quarter turns anticlockwise."""
        return self._reoriented(cell, whole_number(turns, "The number of turns") % 4)

    def mirror(self, cell: Cell) -> Reassembly:
        """The result with one tile flipped left to right."""
        return self._reoriented(cell, MIRRORED)

    def turn_whole(self, turns: int = 1) -> Reassembly:
        """The result turned anticlockwise. What lies round the grid turns only if it has to."""
        turns = whole_number(turns, "The number of turns") % 4
        grid, picture = self.grid, self.picture
        if turns % 2 and (grid.rows != grid.columns or self.tile[0] != self.tile[1]):
            for _ in range(turns):
                grid, picture = grid.turned(picture.shape[1]), np.rot90(picture)
        turned = replace(self.assembly, layout=self.layout.oriented(turns))
        return replace(self, picture=picture, grid=grid)._with(turned)

    def crop(self) -> Reassembly:
        """The result with the `cropped` picture as its own."""
        picture = self.cropped
        return replace(self, picture=picture, grid=TileGrid(*self.shape, 0, 0, *picture.shape[:2]))

    def solve_again(self, pinned: Iterable[Cell], *, budget: Budget | None = None) -> Reassembly:
        """The best result in which the tiles in the `pinned` cells stay as they now lie."""
        grid = np.full(self.shape, HOLE)
        for cell in (check_cell(cell, self.shape) for cell in pinned):
            grid[cell] = self.layout.grid[cell]
        if (grid == HOLE).all():
            raise InputError("Pin one tile at least: with none, the result would be the same.")
        return self._around(Pins(grid, self.layout.orientations), budget)

    def to_json(self) -> dict[str, object]:
        """Everything but the pixels, as plain data."""
        reference = "used" if self.guided else "mismatch"
        return {
            "doubtful": self.doubtful,
            "doubt": self.doubt,
            "confident_share": self.confident_share,
            "summary": self.summary,
            "tile": list(self.tile),
            "rows": self.grid.rows,
            "columns": self.grid.columns,
            "grid": self.grid.to_json(),
            "tops": self.grid.tops.tolist(),
            "lefts": self.grid.lefts.tolist(),
            "rotated": self.rotated,
            "mirrored": self.mirrored,
            "moved": self.moved,
            "reference": None if self.options.reference is None else reference,
            "remainder": dict(zip(("bottom", "right"), self.remainder, strict=True)),
            "holes": [list(cell) for cell in self.holes],
            "placements": [placement.to_json() for placement in self.placements],
            "seams": self.layout.seams_json(),
        }

    def __repr__(self) -> str:
        return f"<Reassembly: {' '.join(self.summary.splitlines())}>"

    def _reoriented(self, cell: Cell, orientation: int) -> Reassembly:
        cell, orientations = check_cell(cell, self.shape), self.layout.orientations
        if self.layout.grid[cell] == HOLE:
            raise InputError(f"The cell {cell_name(cell)} holds no tile.")
        orientations[cell] = compose(int(orientations[cell]), orientation)
        return self._around(Pins(self.layout.grid, orientations))

    def _around(self, pins: Pins, budget: Budget | None = None) -> Reassembly:
        options = replace(self.options, rotated=self.rotated)
        return self._with(assemble(self.tiles, self.shape, options, pins, as_budget(budget)))

    def _with(self, assembly: Assembly) -> Reassembly:
        picture = self.grid.paste(self.tiles.joined(assembly.layout), self.picture)
        return replace(self, picture=picture, assembly=assembly)
