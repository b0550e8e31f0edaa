"""Lay a pile of tiles out: find whether they are turned, solve, and judge the seams."""

from dataclasses import dataclass, replace

import numpy as np

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.jigsaw.assembly.arrangement import CONFIDENT
from backtrail.jigsaw.assembly.edges import BOTTOM, HOLE, RIGHT, SIDES, Mask, Numbers, clockwise
from backtrail.jigsaw.assembly.pinning import solve_around
from backtrail.jigsaw.assembly.shortlist import Shortlist
from backtrail.jigsaw.assembly.stages import arrangement, solve
from backtrail.jigsaw.assembly.tray import Tray, by_side
from backtrail.jigsaw.pictures.pixels import Pixels, standard
from backtrail.jigsaw.tiles.cutting import join
from backtrail.jigsaw.tiles.doubt import confident_share
from backtrail.jigsaw.tiles.faces import Faces
from backtrail.jigsaw.tiles.grid import Size
from backtrail.jigsaw.tiles.judging import Surfaces
from backtrail.jigsaw.tiles.printed.page import PageSeams
from backtrail.jigsaw.tiles.reference.guidance import guided
from backtrail.jigsaw.tiles.tile_layout import TileLayout
from backtrail.jigsaw.tiles.ways import MIRRORED, moved, then

FEW = 16
"""So few tiles are simply solved both ways, upright and turned."""
MANY = 150
"""So many are not solved upright first, if their edges plainly call for turns."""
TOO_MANY = 3000
"""So many are not solved a second time."""
THICK = 5
"""A gutter so many pixels wide parts the tiles, rather than covering them."""
BORNE_OUT = 0.95
"""The confidence of a seam that a reference bears out."""


@dataclass(frozen=True, eq=False)
class Pile:
    """Tiles of one size, and what is known of them."""

    tiles: Pixels
    rotated: bool | None = None
    """None if that is still to be found out."""
    mirrored: bool = False
    reference: Pixels | None = None
    spins: Numbers | None = None
    """The quarter turns that each tile has already had, to make oblongs lie alike."""
    empty: tuple[int, ...] = ()
    """The tiles that are only empty cells. They are not laid, but show in the holes."""
    gutter: float = 0
    unblurred: Pixels | None = None
    """The tiles as they are to be compared, if a rescaling has blurred them."""

    @property
    def gap(self) -> int:
        """How many lines may be missing at a true seam. A thick gutter seldom hides any."""
        if self.unblurred is not None:
            return 2
        return round(self.gutter) if self.gutter < THICK else 0

    def joined(self, layout: TileLayout) -> Pixels:
        """The tiles alone, side by side."""
        grid, ways = layout.grid.copy(), self.unspun(layout.grid, layout.ways)
        holes = np.flatnonzero(grid == HOLE)[: len(self.empty)]
        ways.flat[holes] = ways[grid != HOLE][0] % 2
        grid.flat[holes] = self.empty[: len(holes)]
        return join(self.tiles, grid, ways)

    def unspun(self, grid: Numbers, ways: Numbers) -> Numbers:
        """What is left to do of ways that count from the tiles as they were given."""
        return ways.copy() if self.spins is None else then(-self.spins[grid] % 4, ways)


@dataclass(frozen=True, eq=False)
class Laid:
    """A layout, whether its tiles were allowed to turn, and whether a reference placed them."""

    layout: TileLayout
    rotated: bool
    guided: bool = False


Pins = tuple[Numbers, Numbers]
"""The pinned tile in each cell, and the way that it lies."""


def lay(pile: Pile, shape: Size | None, budget: Budget, pins: Pins | None = None) -> Laid:
    """The best layout that is found. With every tile pinned, its seams are only judged."""
    numbers = np.setdiff1d(np.arange(len(pile.tiles)), pile.empty)
    tiles, spin = standard(pile.tiles) if pile.unblurred is None else pile.unblurred, 0
    tiles = tiles[numbers] if pile.empty else tiles
    if pins is not None:
        grid, ways = pins[0], pile.unspun(*pins)
        spin = _spin_of_oblongs(tiles, ways[grid != HOLE])
        tiles, ways = moved(tiles, spin, (1, 2)), np.where(grid == HOLE, 0, then(-spin % 4, ways))
        pins = np.where(grid == HOLE, HOLE, np.searchsorted(numbers, grid)), ways
        mirrored = pile.mirrored or bool((ways >= MIRRORED).any())
        if (ways % 2 if mirrored else ways).any():
            pile = replace(pile, rotated=True)
        pile = replace(pile, mirrored=mirrored)

    laid = _turned_or_not(replace(pile, tiles=tiles), shape, pins, budget)
    holes = laid.layout.grid == HOLE
    grid, ways = np.where(holes, HOLE, numbers[laid.layout.grid]), laid.layout.ways
    ways = then((spin + (0 * grid if pile.spins is None else pile.spins[grid])) % 4, ways) * ~holes
    layout = replace(laid.layout, grid=grid, turns=ways % 4, mirrored=ways >= MIRRORED)
    return replace(laid, layout=layout)


def _spin_of_oblongs(tiles: Pixels, ways: Numbers) -> int:
    """1 if the pins lay oblong tiles on their sides, as when the whole picture is turned."""
    if tiles.shape[1] == tiles.shape[2] or not (ways % 2).any():
        return 0
    if not (ways % 2).all():
        raise InputError("An oblong tile fits its cell only after half turns. Turn it twice.")
    return 1


def _turned_or_not(pile: Pile, shape: Size | None, pins: Pins | None, budget: Budget) -> Laid:
    """Turned tiles are four times the work, so a few edges are asked where their mates are."""

    def faces_if(rotated: bool) -> Faces:
        return Faces(pile.tiles, rotated, pile.mirrored, budget, pile.gap)

    faces, count = faces_if(bool(pile.rotated)), len(pile.tiles)
    if pile.rotated is not None or (pile.mirrored and not faces.square):
        return _solved(faces, pile, shape, pins)
    known, turned = faces.probe(np.arange(4 * faces.seams.count))
    if count > MANY and faces.ink is None and turned >= max(8, 0.35 * known):
        del faces  # A large puzzle has no room for both.
        return _solved(faces_if(True), pile, shape, pins)
    upright = _solved(faces, pile, shape, pins)
    unguided = pile.reference is not None and not upright.guided
    if count > TOO_MANY or not (count <= FEW or unguided or _might_turn(faces, upright.layout)):
        return upright
    other = _solved(faces_if(True), pile, shape, pins)
    (before, seams), (after, _) = _sureness(upright.layout), _sureness(other.layout)
    alike = len(np.unique(other.layout.ways[other.layout.grid != HOLE])) == 1
    # More freedom always finds somewhat better seams.
    better = after - before > 0.5 + 0.15 * (seams - before) and not alike
    return other if other.guided > upright.guided or better else upright


def _might_turn(faces: Faces, layout: TileLayout) -> bool:
    """Do the edges at the doubtful seams call for turns, or is the whole a failure?"""
    count = faces.seams.tile_count
    if count <= 4 * MANY and faces.ink is None and confident_share(layout) < 0.25:
        return True
    known, turned = faces.probe(_doubtful_edges(faces, layout))
    # An edge on the picture's border has no mate, and may take a turned stranger for one.
    return turned >= (max(2, 0.3 * known) if count <= MANY else max(5, 0.7 * known))


def _doubtful_edges(faces: Faces, layout: TileLayout) -> Numbers:
    doubtful = by_side(*((sure < CONFIDENT) * 1.0 for sure in (layout.across, layout.down)))
    poses = np.pad(faces.to_poses(layout.grid, layout.ways), 1).reshape(-1, 1)
    return clockwise(poses, np.array(SIDES))[doubtful > 0]


def _sureness(layout: TileLayout) -> tuple[float, int]:
    """The confidence of all the seams together, and their number."""
    seams = np.r_[layout.across.ravel(), layout.down.ravel()]
    return float(np.nansum(seams)), int(np.isfinite(seams).sum())


def _solved(faces: Faces, pile: Pile, shape: Size | None, pins: Pins | None) -> Laid:
    start = None if pins is None else Tray(faces.shortlist, faces.to_poses(*pins))
    if start is not None and not len(start.loose_tiles()):
        return Laid(_judged(faces, start), faces.rotated)
    if pile.reference is not None:
        pinned = None if start is None else start.grid
        if guide := guided(faces.shortlist, faces.whole, pile.reference, shape, pinned):
            box = _filled(guide) if shape is None else np.s_[:, :]
            layout = _judged(faces, Tray(faces.shortlist, guide.grid[box]))
            return Laid(_borne_out(layout, guide.agrees()[box]), faces.rotated, guided=True)
    board = _by_seams(faces.shortlist, shape)
    if start is not None:
        board = solve_around(start, board.grid)
    elif shape is None:
        board = Tray(faces.shortlist, board.grid[_filled(board)])
    return Laid(_judged(faces, board), faces.rotated)


def _by_seams(shortlist: Shortlist, shape: Size | None) -> Tray:
    board, page = solve(shortlist, shape), shortlist.seams
    if not isinstance(page, PageSeams):
        return board
    rows = len(board.grid)
    # A hole is as good as a blank margin, but the lines of text do show the rows.
    if shape is None and board.grid.size > page.count and page.count % rows == 0:
        board = solve(shortlist, (rows, page.count // rows))
    return Tray(shortlist, page.shifted(board.grid))


def _filled(board: Tray) -> tuple[slice, slice]:
    """The grid without the rows and columns at its rim that hold only holes."""
    filled = np.argwhere(board.grid != HOLE)
    (top, left), (bottom, right) = filled.min(axis=0), filled.max(axis=0) + 1
    return slice(top, bottom), slice(left, right)


def _borne_out(layout: TileLayout, agrees: Mask) -> TileLayout:
    """Two tiles that the reference bears out belong together, however their seam looks."""
    across, down = agrees[:, :-1] & agrees[:, 1:], agrees[:-1] & agrees[1:]
    return replace(
        layout,
        across=np.maximum(layout.across, BORNE_OUT * across),
        down=np.maximum(layout.down, BORNE_OUT * down),
        blank_across=layout.blank_across & ~across,
        blank_down=layout.blank_down & ~down,
    )


def _judged(faces: Faces, board: Tray) -> TileLayout:
    judged = arrangement(board, faces.looks)
    surfaces = Surfaces(faces.pixels, faces.gap)
    across, blank_across = surfaces.judge(board.grid, judged.across, RIGHT)
    down, blank_down = surfaces.judge(board.grid, judged.down, BOTTOM)
    grid, ways = faces.from_poses(board.grid)
    flat = surfaces.flat[board.grid // 4] & (grid != HOLE)
    if isinstance(page := faces.shortlist.seams, PageSeams) and page.pitched:
        blank_down &= flat[:-1] | flat[1:]  # Between two lines of text, their pitch shows.
    return TileLayout(
        grid, ways % 4, judged.order, across, down, ways >= MIRRORED, flat, blank_across, blank_down
    )
