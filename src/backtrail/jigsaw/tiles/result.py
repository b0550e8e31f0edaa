"""A rebuilt picture: where each tile went, in what order, and how sure each seam is."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.core.words import cell_name, plural
from backtrail.io import PathLike
from backtrail.jigsaw.assembly.arrangement import CONFIDENT
from backtrail.jigsaw.assembly.edges import HOLE, Numbers
from backtrail.jigsaw.pictures.pixels import Pixels
from backtrail.jigsaw.tiles.cutting import remainder
from backtrail.jigsaw.tiles.doubt import TRUSTED_PART, TRUSTED_SHARE, confident_share, largest_part
from backtrail.jigsaw.tiles.grid import Size, TileGrid, corner_grid
from backtrail.jigsaw.tiles.laying import Laid, Pile, lay
from backtrail.jigsaw.tiles.tile_layout import Cell, TileLayout, check_cell
from backtrail.jigsaw.tiles.ways import MIRRORED, laid, moved, then
from backtrail.jigsaw.tiles.wording import describe, describe_place, describe_remainder, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DERIVED: Any = None
"""In place of a field that is to be worked out from the picture and the layout."""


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
class Reassembly:
    """The rebuilt `picture`, the size of a `tile`, and the `layout` of tiles, order and seams.

    `overlooked_tile` is the size at which the picture is still scrambled, if a wrong one was given.
    The methods that put it right each return a new result, with its seams judged afresh.
    """

    picture: Pixels
    tile: Size
    layout: TileLayout
    rotated: bool = False
    tile_found: bool = False
    overlooked_tile: Size | None = None
    loose: bool = False
    names: tuple[str, ...] = ()
    _: KW_ONLY
    grid: TileGrid = DERIVED
    """Where the tiles lie in the `picture`."""
    guided: bool = False
    """Whether a reference placed the tiles."""
    _pile: Pile = DERIVED
    _given_columns: int = DERIVED

    def __post_init__(self) -> None:
        if self.grid is not DERIVED:
            return
        layout, grid = TileLayout.of(self.layout), corner_grid(self.shape, self.tile)
        filled = layout.grid.ravel() != HOLE
        tiles = laid(grid.cut(self.picture)[filled], -layout.turns.ravel()[filled] % 4)
        pile = Pile(tiles[np.argsort(layout.grid.ravel()[filled])], self.rotated)
        derived = {"layout": layout, "grid": grid, "_pile": pile, "_given_columns": grid.columns}
        for name, value in derived.items():
            object.__setattr__(self, name, value)

    @classmethod
    def of(
        cls,
        solved: Laid,
        pile: Pile,
        grid: TileGrid | None = None,
        source: Pixels | None = None,
        **facts: Any,
    ) -> Reassembly:
        """The tiles laid in the `grid` of the `source` picture, or else on their own."""
        picture, (rows, columns) = pile.joined(solved.layout), solved.layout.grid.shape
        if grid is None or source is None:
            grid = TileGrid(rows, columns, 0, 0, *picture.shape[:2])
        else:
            picture = grid.paste(picture, source)
        facts = {"_given_columns": columns, "guided": solved.guided} | facts
        return cls(
            picture, grid.tile, solved.layout, solved.rotated, grid=grid, _pile=pile, **facts
        )

    @property
    def shape(self) -> Size:
        """The rows and columns of tiles."""
        rows, columns = self.layout.grid.shape
        return rows, columns

    @property
    def remainder(self) -> Size:
        """How many pixels thick the strips are that were kept at the bottom and at the right."""
        return remainder(self.picture, self.grid)

    @property
    def cropped(self) -> Pixels:
        """The tiles alone, joined: no margin, gutter or remainder."""
        joined = self._pile.joined(self.layout)
        return joined if self.picture.ndim == 3 else joined[..., 0]

    @property
    def mirrored(self) -> bool:
        """Whether tiles were allowed to be mirrored, or any is."""
        return self._pile.mirrored or bool(self.layout.mirrored.any())

    @property
    def moved(self) -> bool:
        """Whether any tile lies otherwise than it was given. Flat ones are not counted."""
        grid, shown = self.layout.grid, (self.layout.grid != HOLE) & ~self.layout.flat
        changed = (grid != np.arange(grid.size).reshape(grid.shape)) | (self.layout.ways != 0)
        return self.loose or bool(changed[shown].any())

    @property
    def holes(self) -> list[Cell]:
        """The cells that no tile fills."""
        return _cells(self.layout.grid == HOLE)

    @property
    def placements(self) -> list[Placement]:
        """Where each tile went, in the order of assembly."""
        grid, turns, order = self.layout.grid, self.layout.turns, self.layout.order
        placements = []
        for cell in _cells(grid != HOLE):
            tile = int(grid[cell])
            way = int(turns[cell]), bool(self.layout.mirrored[cell])
            placements.append(Placement(int(order[cell]), tile, self._source(tile), cell, *way))
        return sorted(placements, key=lambda placement: placement.order)

    @property
    def doubtful_seams(self) -> list[tuple[Cell, Cell]]:
        """The pairs of neighbouring cells whose seam is not confident."""
        across = [((r, c), (r, c + 1)) for r, c in _cells(self.layout.across < CONFIDENT)]
        down = [((r, c), (r + 1, c)) for r, c in _cells(self.layout.down < CONFIDENT)]
        return across + down

    @property
    def confident_share(self) -> float:
        """The share of seams that are confident, from 0 to 1. Blank ones are not counted."""
        return confident_share(self.layout)

    @property
    def doubtful(self) -> bool:
        """Whether the picture should not be trusted. The `summary` says why."""
        return bool(self._doubt())

    @property
    def summary(self) -> str:
        """The result in a few sentences, one a line."""
        rows, columns = self.shape
        holes = len(self.holes)
        found = " (size found from the seams)" if self.tile_found else ""
        gap = "empty cell" if self._pile.empty else "hole"
        sentences = [
            f"Placed {plural(rows * columns - holes, 'tile')} of {describe(self.tile)}{found} "
            f"in {plural(rows, 'row')} and {plural(columns, 'column')}.",
            f"That leaves {plural(holes, gap)}." if holes else "",
            describe_place(self.grid.top, self.grid.left, self.grid.gutters)
            or describe_remainder(self.remainder, "kept in place"),
            *self._remarks(),
            self._verdict(),
        ]
        return "\n".join(filter(None, sentences))

    def swap(self, first: Cell, second: Cell) -> Reassembly:
        """The result with the tiles in two cells exchanged. One of them may be a hole."""
        first, second = check_cell(first, self.shape), check_cell(second, self.shape)
        grid, ways = self.layout.grid.copy(), self.layout.ways
        for values in grid, ways:
            values[first], values[second] = values[second], values[first]
        return self._around(grid, ways)

    def turn(self, cell: Cell, turns: int = 1) -> Reassembly:
        """The result with one tile given quarter turns anticlockwise."""
        return self._with_way(cell, whole_number(turns, "The number of turns") % 4)

    def mirror(self, cell: Cell) -> Reassembly:
        """The result with one tile flipped left to right."""
        return self._with_way(cell, MIRRORED)

    def turn_whole(self, turns: int = 1) -> Reassembly:
        """The result turned anticlockwise. What lies round the grid turns only if it has to."""
        turns = whole_number(turns, "The number of turns") % 4
        grid, picture = self.grid, self.picture
        if turns % 2 and (grid.rows != grid.columns or self.tile[0] != self.tile[1]):
            for _ in range(turns):
                grid, picture = grid.turned(picture.shape[1]), moved(picture, 1)
        layout = self.layout.moved(turns)
        picture = grid.paste(self._pile.joined(layout), picture)
        return replace(self, picture=picture, tile=grid.tile, layout=layout, grid=grid)

    def crop(self) -> Reassembly:
        """The result with the `cropped` picture as its own."""
        picture = self.cropped
        return replace(self, picture=picture, grid=TileGrid(*self.shape, 0, 0, *picture.shape[:2]))

    def solve_again(self, pinned: Iterable[Cell], *, budget: Budget | None = None) -> Reassembly:
        """The best result in which the tiles in the `pinned` cells stay as they now lie."""
        grid = np.full(self.shape, HOLE)
        for cell in pinned:
            grid[check_cell(cell, self.shape)] = self.layout.grid[check_cell(cell, self.shape)]
        if (grid == HOLE).all():
            raise InputError("Pin one tile at least: with none, the result would be the same.")
        return self._around(grid, self.layout.ways, budget)

    def to_json(self) -> dict[str, object]:
        """Everything but the pixels, as plain data."""
        rows, columns = self.shape
        return {
            "doubtful": self.doubtful,
            "confident_share": self.confident_share,
            "summary": self.summary,
            "tile": list(self.tile),
            "rows": rows,
            "columns": columns,
            "grid": self.grid.to_json(),
            "tops": self.grid.tops.tolist(),
            "lefts": self.grid.lefts.tolist(),
            "rotated": self.rotated,
            "mirrored": self.mirrored,
            "moved": self.moved,
            "reference": None
            if self._pile.reference is None
            else "used"
            if self.guided
            else "mismatch",
            "remainder": dict(zip(("bottom", "right"), self.remainder, strict=True)),
            "holes": [list(cell) for cell in self.holes],
            "placements": [placement.to_json() for placement in self.placements],
            "seams": {"across": _listed(self.layout.across), "down": _listed(self.layout.down)},
        }

    def order_figure(self) -> Figure:
        """The order of assembly as `p_solve_table` draws it, with the doubtful seams marked."""
        from backtrail.render.jigsaw.joining_order import order_figure

        title = "The order of assembly"
        return order_figure(self.layout.order, title, self.doubtful_seams)

    def save_gif(self, path: PathLike, *, budget: Budget | None = None) -> None:
        """Write an animation of the picture growing in the order of assembly."""
        from backtrail.render.figures import save_gif
        from backtrail.render.jigsaw.views import FRAME_MILLISECONDS, growth

        frames = growth(self.picture, self.grid, self.layout.order, as_budget(budget))
        save_gif(frames, path, FRAME_MILLISECONDS)

    def __repr__(self) -> str:
        return f"<Reassembly: {' '.join(self.summary.splitlines())}>"

    def _repr_png_(self) -> bytes:
        from backtrail.render.figures import render
        from backtrail.render.jigsaw.views import captioned

        return render(captioned(self.picture, self.summary), "png")

    def _source(self, tile: int) -> Cell | str | None:
        if not self.loose:
            return divmod(tile, self._given_columns)
        return self.names[tile] if self.names else None

    def _with_way(self, cell: Cell, way: int) -> Reassembly:
        cell, ways = check_cell(cell, self.shape), self.layout.ways
        if self.layout.grid[cell] == HOLE:
            raise InputError(f"The cell {cell_name(cell)} holds no tile.")
        ways[cell] = then(int(ways[cell]), way)
        return self._around(self.layout.grid, ways)

    def _around(self, grid: Numbers, ways: Numbers, budget: Budget | None = None) -> Reassembly:
        pile = replace(self._pile, rotated=self.rotated)
        solved = lay(pile, self.shape, as_budget(budget), (grid, ways))
        picture = self.grid.paste(pile.joined(solved.layout), self.picture)
        return replace(self, picture=picture, layout=solved.layout, guided=solved.guided)

    def _remarks(self) -> list[str]:
        remarks = []
        if self.rotated and self._pile.rotated is None:
            remarks.append("The tiles were found to be turned.")
        if self.guided:
            return [*remarks, "The reference placed the tiles."]
        if self._pile.reference is not None:
            remarks.append("The reference does not match these tiles, and was not used.")
        if self._pile.mirrored:
            remarks.append("The picture as a whole may be turned or mirrored.")
        elif self.rotated:
            remarks.append("The picture as a whole may be turned.")
        return remarks

    def _verdict(self) -> str:
        if self.layout.order.max() == 1:
            return "One tile has no seams to judge."
        still = "" if self.moved else "Nothing moved. "
        if doubt := self._doubt():
            return f"{still}The result is doubtful: {doubt}."
        return f"{still}{self._share()}."

    def _share(self) -> str:
        some_blank = self.layout.blank_across.any() or self.layout.blank_down.any()
        seams = "seams that show anything" if some_blank else "seams"
        return f"{percent(self.confident_share)} of the {seams} are confident"

    def _doubt(self) -> str:
        """Why the result should not be trusted, or nothing."""
        if self.overlooked_tile:
            return (
                f"{self._share()}, but the picture still looks cut into other tiles, "
                f"of {describe(self.overlooked_tile)}"
            )
        if self.tile_found and not self.moved and not self.guided:
            return "either the picture is not scrambled, or its grid was not found"
        if self.confident_share < TRUSTED_SHARE:
            return f"only {self._share()}"
        if not self.guided and (part := largest_part(self.layout)) < TRUSTED_PART:
            return (
                f"{self._share()}, but whole parts may be misplaced. The largest part that holds "
                f"together has {percent(part)} of the tiles"
            )
        return ""


def _cells(chosen: NDArray[np.bool_]) -> list[Cell]:
    return [(row, column) for row, column in np.argwhere(chosen).tolist()]


def _listed(seams: NDArray[np.float64]) -> list[list[float | None]]:
    """Rounded down, so that no doubtful seam becomes confident. JSON has no NaN."""
    rows = (np.floor(seams * 1000) / 1000).tolist()
    return [[None if math.isnan(seam) else seam for seam in row] for row in rows]
