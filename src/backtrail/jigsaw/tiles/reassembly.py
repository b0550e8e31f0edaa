"""Put a scrambled picture, or loose tiles, back together from the pixels alone."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.io.pixels import Pixels, Size, as_array, as_size, check_pixel_count, standard
from backtrail.jigsaw.assembly.layout import Layout
from backtrail.jigsaw.tiles.cutting import TileSet, cut_tiles
from backtrail.jigsaw.tiles.finding import find_grid, review_grid, search_grid
from backtrail.jigsaw.tiles.folders import Folder, stack_tiles
from backtrail.jigsaw.tiles.grid import (
    MAX_TILES,
    TileGrid,
    allowed_orientations,
    corner_grid,
    grid_from_corner,
)
from backtrail.jigsaw.tiles.problem import Options, Pin, read_pins
from backtrail.jigsaw.tiles.result import Placement, Reassembly
from backtrail.jigsaw.tiles.solving import Assembly, assemble


def reassemble(
    picture: object,
    tile: int | Size | None = None,
    rotated: bool | None = None,
    *,
    grid: int | Size | TileGrid | None = None,
    mirrored: bool = False,
    reference: object = None,
    pinned: Iterable[Pin | Placement] = (),
    budget: Budget | None = None,
) -> Reassembly:
    """Unscramble a height × width × channels array. The result's `picture` has its shape and type.

    The tiles are found wherever they lie, unless a `TileGrid` is given. The size of a `tile`,
    height first, or a `grid` of rows and columns, means whole tiles from the top left corner.
    Whether they are `rotated` is found out too; that they may be `mirrored` must be said.
    A `reference` is the finished picture, at any size or crop. `pinned` tiles stay as they are put.
    """
    picture, budget = as_array(picture), as_budget(budget)
    options, pinned = _options(rotated, mirrored, reference), list(pinned)
    if found := tile is grid is None:
        square = search_grid(standard(picture), True, budget) if rotated else None
        grid = square or find_grid(picture, budget=budget)
    else:
        grid = _given_grid(picture, tile, grid)
    pins = read_pins(pinned, grid.shape, grid.rows * grid.columns) if pinned else None

    deblur = reference is None  # A reference is blurred too, and is compared with whole tiles.
    tiles = cut_tiles(picture, grid, deblur, {pin.tile for pin in pinned}, budget)
    assembly = assemble(tiles, grid.shape, options, pins, budget)
    if not pinned and not assembly.guided:
        layouts = _ways_up(assembly, tiles, options, grid.shape)
        assembly = replace(assembly, layout=_facing_the_remainder(layouts, tiles, picture, grid))
    rebuilt = grid.paste(tiles.joined(assembly.layout), picture)

    improved, overlooked = True, None
    if found and not assembly.guided and not assembly.verdict.doubt:
        improved, overlooked = review_grid(standard(picture), standard(rebuilt), grid, budget)
    elif not found and len(pinned) < len(tiles.pixels) - len(tiles.empty):
        overlooked = _overlooked_tile(picture, grid, assembly.layout, budget)
    cells = list(itertools.product(range(grid.rows), range(grid.columns)))
    return Reassembly(rebuilt, grid, tiles, options, assembly, cells, found, improved, overlooked)


def reassemble_tiles(
    tiles: Pixels | Sequence[Pixels] | Folder,
    grid: int | Size | None = None,
    rotated: bool | None = None,
    *,
    names: Sequence[str] | None = None,
    mirrored: bool = False,
    reference: object = None,
    pinned: Iterable[Pin | Placement] = (),
    budget: Budget | None = None,
) -> Reassembly:
    """Make a picture of loose tiles of nearly one size, leaving holes where some are missing.

    The `grid` of rows and columns is found unless given, and `pinned` tiles need it. `names` only
    label the result. The other arguments are those of `reassemble`.
    """
    if isinstance(tiles, Folder):
        pixels, turns, names = tiles.tiles, tiles.turns, tiles.names if names is None else names
    else:
        pixels, turns = stack_tiles(tiles, may_turn=rotated is not False)
    count = len(pixels)
    if names is not None and len(names) != count:
        raise InputError(f"There are {len(names):,} names for {count:,} tiles. Give one each.")
    shape, pinned = None if grid is None else as_size(grid, "grid"), list(pinned)
    if shape is not None:
        _check_room(shape, pixels)
    elif pinned:
        raise InputError("Pinned tiles need the rows and columns. Give the grid.", option="grid")
    pins = read_pins(pinned, shape, count) if pinned and shape else None
    options = _options(True if turns.any() else rotated, mirrored, reference)

    tile_set = TileSet(pixels, standard(pixels), turns)
    assembly = assemble(tile_set, shape, options, pins, as_budget(budget))
    if not pinned and not assembly.guided:
        assembly = replace(assembly, layout=_ways_up(assembly, tile_set, options, shape)[0])

    picture = tile_set.joined(assembly.layout)
    tile_grid = TileGrid(*assembly.layout.shape, 0, 0, *picture.shape[:2])
    sources = [None] * count if names is None else [str(name) for name in names]
    return Reassembly(picture, tile_grid, tile_set, options, assembly, sources)


def _options(rotated: bool | None, mirrored: bool, reference: object) -> Options:
    pixels = None if reference is None else standard(as_array(reference, "The reference"))
    return Options(rotated, mirrored, pixels)


def _given_grid(picture: Pixels, tile: object, grid: object) -> TileGrid:
    if not isinstance(grid, TileGrid):
        return grid_from_corner(picture, tile, grid)
    if tile is not None and as_size(tile, "tile size") != grid.tile:
        raise InputError(
            "The grid's box gives another tile size. Leave the size out.", option="tile"
        )
    grid.check_inside(picture)
    return grid


def _check_room(shape: Size, tiles: Pixels) -> None:
    places = shape[0] * shape[1]
    grid = f"A grid of {shape[0]}×{shape[1]}"
    if places < len(tiles):
        raise InputError(
            f"{grid} has no room for {len(tiles):,} tiles. "
            "Give a larger one, or leave it to be found."
        )
    if places > MAX_TILES:
        raise InputError(f"{grid} is over the limit of {MAX_TILES:,} tiles. Give a smaller one.")
    check_pixel_count(places * tiles.shape[1] * tiles.shape[2], grid)


def _overlooked_tile(
    picture: Pixels, given: TileGrid, layout: Layout, budget: Budget
) -> Size | None:
    """The true tile size, if a wrong grid was given.

    Cut in the wrong places, a puzzle fits together perfectly just as it is, still scrambled.
    """
    grid = layout.grid
    steps = np.concatenate([np.diff(grid, axis=1).ravel(), np.diff(grid, axis=0).ravel()])
    kept = np.isin(np.abs(steps), (1, grid.shape[1])).sum()
    if 3 * kept <= len(steps) or not (true := search_grid(standard(picture), False, budget)):
        return None
    # A grid that cuts along every seam is not wrong, even if it cuts along other lines too.
    for seams, cuts, gutter in zip(
        (true.tops, true.lefts), (given.tops, given.lefts), true.gutters, strict=True
    ):
        misses = np.abs(seams[1:, None] - cuts).min(axis=1)
        if (misses > (gutter + 1 if gutter else 0.5)).sum() > len(misses) / 4:
            return true.tile
    return None


def _ways_up(
    assembly: Assembly, tiles: TileSet, options: Options, shape: Size | None
) -> list[Layout]:
    """Seams cannot tell up from down. All that they allow, with fewest tiles turned first."""
    square = bool(tiles.turns.any()) or tiles.pixels.shape[1] == tiles.pixels.shape[2]
    layouts = map(
        assembly.layout.oriented, allowed_orientations(assembly.rotated, options.mirrored, square)
    )
    fitting = [layout for layout in layouts if shape in (None, layout.shape)]
    return sorted(fitting, key=lambda layout: np.count_nonzero(layout.orientations))


def _facing_the_remainder(
    layouts: list[Layout], tiles: TileSet, picture: Pixels, grid: TileGrid
) -> Layout:
    """The layout that runs on into the remainder, which was never turned, or else the first."""
    pixels, (height, width) = np.atleast_3d(picture), (round(grid.height), round(grid.width))
    if len(layouts) == 1 or grid != corner_grid(grid.shape, grid.tile):
        return layouts[0]

    def mismatch(layout: Layout) -> float:
        joined = tiles.joined(layout)
        # Where there is no strip, its slice is empty and adds nothing.
        steps = (
            joined[-1:].astype(float) - pixels[height : height + 1, :width],
            joined[:, -1:].astype(float) - pixels[:height, width : width + 1],
        )
        return sum(float(np.abs(step).sum()) for step in steps)

    return layouts[0] if pixels.shape[:2] == (height, width) else min(layouts, key=mismatch)
