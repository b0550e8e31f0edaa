"""Put a scrambled picture, or a pile of loose tiles, back together from the pixels alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.jigsaw.assembly.edges import Numbers
from backtrail.jigsaw.limits import MAX_TILES, check_pixel_count, check_tile_count
from backtrail.jigsaw.pictures.pixels import Pixels, as_array, standard
from backtrail.jigsaw.tiles.cutting import as_size, tiling
from backtrail.jigsaw.tiles.evening import evened, families, turns_to_fit
from backtrail.jigsaw.tiles.finding.empty import empty_cells
from backtrail.jigsaw.tiles.finding.locating import find_grid, search_grid
from backtrail.jigsaw.tiles.folders import Folder
from backtrail.jigsaw.tiles.grid import Size, TileGrid, corner_grid
from backtrail.jigsaw.tiles.laying import Laid, Pile, lay
from backtrail.jigsaw.tiles.result import Reassembly
from backtrail.jigsaw.tiles.tile_layout import Pinned, TileLayout, pin_grids
from backtrail.jigsaw.tiles.unblurring import unblurred
from backtrail.jigsaw.tiles.ways import allowed


def reassemble(
    picture: object,
    tile: int | Size | None = None,
    rotated: bool | None = None,
    *,
    grid: int | Size | TileGrid | None = None,
    mirrored: bool = False,
    reference: object = None,
    pinned: Iterable[Pinned] = (),
    budget: Budget | None = None,
) -> Reassembly:
    """Unscramble a height × width × channels array. The result's `picture` has its shape and type.

    The tiles are found wherever they lie, unless a `TileGrid` is given. The size of a `tile`,
    height first, or a `grid` of rows and columns, means whole tiles from the top left corner.
    Whether they are `rotated` is found out too; that they may be `mirrored` must be said.
    A `reference` is the finished picture, at any size or crop. `pinned` tiles stay as they are put.
    """
    budget = as_budget(budget)
    source = as_array(picture)
    found = tile is None and grid is None
    place = _find(source, bool(rotated), budget) if found else _given(source, tile, grid)
    tiles, pins = place.cut(source), list(pinned)
    pin_grid = pin_grids(pins, place.shape, len(tiles)) if pins else None
    empty = tuple(set(empty_cells(standard(tiles))) - {pin.tile for pin in pins})
    pile = Pile(tiles, rotated, mirrored, _as_reference(reference), None, empty, max(place.gutters))
    if reference is None:  # A reference is blurred too, and is compared with whole tiles.
        pile = replace(pile, unblurred=unblurred(standard(source), place))

    laid = lay(pile, place.shape, budget, pin_grid)
    if not pins and not laid.guided:
        ways = [each for each in _ways_up(laid, pile) if each.grid.shape == place.shape]
        laid = replace(laid, layout=_facing_the_remainder(ways, pile, source, place))
    result = Reassembly.of(laid, pile, place, source, tile_found=found)
    if found or len(pins) == len(tiles) - len(empty):
        return result
    return replace(result, overlooked_tile=_overlooked_tile(source, place, laid.layout, budget))


def reassemble_tiles(
    tiles: Pixels | Sequence[Pixels] | Folder,
    grid: int | Size | None = None,
    rotated: bool | None = None,
    *,
    names: Sequence[str] | None = None,
    mirrored: bool = False,
    reference: object = None,
    pinned: Iterable[Pinned] = (),
    budget: Budget | None = None,
) -> Reassembly:
    """Make a picture of loose tiles of nearly one size, leaving holes where some are missing.

    The `grid` of rows and columns is found unless given, and `pinned` tiles need it. `names` only
    label the result. The other arguments are those of `reassemble`.
    """
    if isinstance(tiles, Folder):
        pixels, spins, names = tiles.tiles, tiles.turns, tiles.names if names is None else names
    else:
        pixels, spins = _of_one_size(tiles, rotated is not False)
    if names is not None and len(names) != len(pixels):
        raise InputError(
            f"There are {len(names):,} names for {len(pixels):,} tiles. Give one each."
        )
    if spins is not None and spins.any():
        rotated = True
    pile = Pile(pixels, rotated, mirrored, _as_reference(reference), spins)
    shape, pins = None if grid is None else as_size(grid, "grid"), list(pinned)
    if shape is not None:
        _check_room(shape, pixels)
    elif pins:
        raise InputError("Pinned tiles need the rows and columns. Give the grid.", option="grid")

    pin_grid = pin_grids(pins, shape, len(pixels)) if pins and shape else None
    laid = lay(pile, shape, as_budget(budget), pin_grid)
    if not pins and not laid.guided:
        ways = [each for each in _ways_up(laid, pile) if shape in (None, each.grid.shape)]
        laid = replace(laid, layout=ways[0])
    return Reassembly.of(laid, pile, loose=True, names=tuple(names or ()))


def _find(source: Pixels, rotated: bool, budget: Budget) -> TileGrid:
    """Turned tiles are nearly always square."""
    square = search_grid(standard(source), True, budget) if rotated else None
    return square or find_grid(source, budget=budget)


def _given(source: Pixels, tile: object, grid: object) -> TileGrid:
    if not isinstance(grid, TileGrid):
        size, shape = tiling(source, tile, grid, lambda: (0, 0))
        return corner_grid(shape, size)
    if tile is not None and as_size(tile, "tile size") != grid.tile:
        raise InputError(
            "The grid's box gives another tile size. Leave the size out.", option="tile"
        )
    grid.check_inside(source)
    return grid


def _as_reference(reference: object) -> Pixels | None:
    return None if reference is None else standard(as_array(reference, "The reference"))


def _of_one_size(tiles: Pixels | Sequence[Pixels], may_turn: bool) -> tuple[Pixels, Numbers]:
    if not isinstance(tiles, np.ndarray | list | tuple) or len(tiles) == 0:
        raise InputError("Give the tiles as a list of one or more arrays, or as one array of them.")
    check_tile_count(len(tiles))
    arrays = [np.atleast_3d(as_array(tile, f"Tile {index}")) for index, tile in enumerate(tiles)]
    sizes = [(tile.shape[0], tile.shape[1]) for tile in arrays]
    (_, usual), *_ = families(Counter(sizes), may_turn)
    model = arrays[sizes.index(usual)]
    for index, (tile, size) in enumerate(zip(arrays, sizes, strict=True)):
        same_kind = (tile.shape[2], tile.dtype) == (model.shape[2], model.dtype)
        if not same_kind or turns_to_fit(size, usual, may_turn) is None:
            raise InputError(
                f"Tile {index} is {tile.shape} of {tile.dtype}, but tile {sizes.index(usual)} is "
                f"{model.shape} of {model.dtype}. Give tiles of one size and type."
            )
    check_pixel_count(len(arrays) * usual[0] * usual[1], "The puzzle")
    return evened(arrays, usual)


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
    source: Pixels, given: TileGrid, layout: TileLayout, budget: Budget
) -> Size | None:
    """The true tile size, if a wrong grid was given.

    Cut in the wrong places, a puzzle fits together perfectly just as it is, still scrambled.
    """
    grid = layout.grid
    steps = np.concatenate([np.diff(grid, axis=1).ravel(), np.diff(grid, axis=0).ravel()])
    kept = np.isin(np.abs(steps), (1, grid.shape[1])).sum()
    if 3 * kept <= len(steps) or not (true := search_grid(standard(source), False, budget)):
        return None
    # A grid that cuts along every seam is not wrong, even if it cuts along other lines too.
    for seams, cuts, gutter in zip(
        (true.tops, true.lefts), (given.tops, given.lefts), true.gutters, strict=True
    ):
        misses = np.abs(seams[1:, None] - cuts).min(axis=1)
        if (misses > (gutter + 1 if gutter else 0.5)).sum() > len(misses) / 4:
            return true.tile
    return None


def _ways_up(laid: Laid, pile: Pile) -> list[TileLayout]:
    """Seams cannot tell up from down. All that they allow, with fewest tiles turned first."""
    free = pile.spins is not None and bool(pile.spins.any())
    ways = allowed(laid.rotated, pile.mirrored, free or pile.tiles.shape[1] == pile.tiles.shape[2])
    layouts = [laid.layout.moved(way) for way in ways]
    return sorted(layouts, key=lambda layout: np.count_nonzero(layout.ways))


def _facing_the_remainder(
    layouts: list[TileLayout], pile: Pile, source: Pixels, place: TileGrid
) -> TileLayout:
    """The layout that runs on into the remainder, which was never turned, or else the first."""
    pixels, (height, width) = np.atleast_3d(source), (round(place.height), round(place.width))
    if len(layouts) == 1 or place != corner_grid(place.shape, place.tile):
        return layouts[0]

    def mismatch(layout: TileLayout) -> float:
        joined = pile.joined(layout)
        # Where there is no strip, its slice is empty and adds nothing.
        steps = (
            joined[-1:].astype(float) - pixels[height : height + 1, :width],
            joined[:, -1:].astype(float) - pixels[:height, width : width + 1],
        )
        return sum(float(np.abs(step).sum()) for step in steps)

    return layouts[0] if pixels.shape[:2] == (height, width) else min(layouts, key=mismatch)
