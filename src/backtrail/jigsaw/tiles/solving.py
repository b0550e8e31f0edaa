"""Assemble a set of tiles: upright or turned, round any pins, by a reference or by seams alone."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.io.pixels import Pixels
from backtrail.jigsaw.assembly.board import Board, by_side
from backtrail.jigsaw.assembly.costs import Shortlist
from backtrail.jigsaw.assembly.edges import (
    HOLE,
    MIRRORED,
    SIDES,
    Numbers,
    Shape,
    clockwise,
    compose,
    filled_box,
    oriented,
)
from backtrail.jigsaw.assembly.layout import CONFIDENT, Layout
from backtrail.jigsaw.assembly.refinement import refine_further
from backtrail.jigsaw.assembly.solver import solve, solve_around
from backtrail.jigsaw.tiles.continuity import continuities
from backtrail.jigsaw.tiles.cutting import TileSet
from backtrail.jigsaw.tiles.grid import orient_each
from backtrail.jigsaw.tiles.judging import CLEAR_BORDER, Verdict, border_odds, judge
from backtrail.jigsaw.tiles.problem import Options, Pins, Problem
from backtrail.jigsaw.tiles.reference import place_by_reference
from backtrail.jigsaw.tiles.text_layout import order_runs
from backtrail.jigsaw.tiles.text_seams import TextSeams

MAX_ALWAYS_RETRIED = 16
"""So few tiles are solved again, turned, unless every seam is confident."""
MAX_UPRIGHT_FIRST = 150
"""More are not solved upright first, if their edges plainly call for turns."""
MAX_TRIED_WHOLE = 6
HEAD_START = 0.4
"""The continuity, for each tile, by which another order must beat the one that costs least."""
MAX_SOLVED_TWICE = 3000


@dataclass(frozen=True, eq=False)
class Assembly:
    """A judged layout, whether its tiles could turn, and whether a reference placed them."""

    layout: Layout
    verdict: Verdict
    rotated: bool
    guided: bool


def assemble(
    tiles: TileSet, shape: Shape | None, options: Options, pins: Pins | None, budget: Budget
) -> Assembly:
    """The best layout that is found. With every tile pinned, its seams are only judged."""
    numbers = np.setdiff1d(np.arange(len(tiles.pixels)), tiles.empty)
    pixels, turns = tiles.compared[numbers] if tiles.empty else tiles.compared, 0
    if pins is not None:
        holes, orientations = pins.grid == HOLE, tiles.left_to_do(*pins)
        turns = _turns_of_oblongs(pixels, orientations[~holes])
        pixels = oriented(pixels, turns, (1, 2))
        orientations = compose(-turns % 4, orientations) * ~holes
        pins = Pins(np.where(holes, HOLE, np.searchsorted(numbers, pins.grid)), orientations)
        if (orientations >= MIRRORED).any():
            options = replace(options, mirrored=True)
        if (orientations % 2 if options.mirrored else orientations).any():
            options = replace(options, rotated=True)

    problem_if = partial(Problem, pixels, tiles.gap, tiles.coarseness, budget, options.mirrored)
    found = _upright_or_turned(problem_if, shape, options, pins)
    grid = np.where(found.layout.grid == HOLE, HOLE, numbers[found.layout.grid])
    orientations = compose((turns + tiles.turns[grid]) % 4, found.layout.orientations)
    verdict = replace(found.verdict, flat=numbers[found.verdict.flat])
    return replace(found, layout=found.layout.with_tiles(grid, orientations), verdict=verdict)


def _turns_of_oblongs(tiles: Pixels, orientations: Numbers) -> int:
    """1 if the pins lay oblong tiles on their sides, as when the whole picture is turned."""
    if tiles.shape[1] == tiles.shape[2] or not (orientations % 2).any():
        return 0
    if not (orientations % 2).all():
        raise InputError("An oblong tile fits its cell only after half turns. Turn it twice.")
    return 1


def _upright_or_turned(
    problem_if: Callable[..., Problem], shape: Shape | None, options: Options, pins: Pins | None
) -> Assembly:
    """Turned tiles are four times the work, so a few edges are asked where their mates are."""
    solved = partial(_solve, shape=shape, reference=options.reference, pins=pins)
    problem = problem_if(rotated=bool(options.rotated))
    count = problem.seams.tile_count
    if options.rotated is not None or (options.mirrored and not problem.square):
        return solved(problem)
    known, turned = problem.probe(np.arange(4 * problem.seams.count))
    if count > MAX_UPRIGHT_FIRST and problem.ink is None and turned >= max(8, 0.35 * known):
        del problem  # A large puzzle has no room for both.
        return solved(problem_if(rotated=True))
    upright = solved(problem)
    unguided = options.reference is not None and not upright.guided
    unsure = count <= MAX_ALWAYS_RETRIED and upright.verdict.confident_share < 1
    if count > MAX_SOLVED_TWICE or not (unsure or unguided or _might_turn(problem, upright)):
        return upright
    other = solved(problem_if(rotated=True))
    (before, seams), (after, _) = _sureness(upright.layout), _sureness(other.layout)
    alike = len(np.unique(other.layout.orientations[other.layout.grid != HOLE])) == 1
    # More freedom always finds somewhat better seams.
    better = after - before > 0.5 + 0.15 * (seams - before) and not alike
    return other if other.guided > upright.guided or better else upright


def _might_turn(problem: Problem, upright: Assembly) -> bool:
    """Do the edges at the doubtful seams call for turns, or is the whole a failure?"""
    count, layout = problem.seams.tile_count, upright.layout
    is_small = count <= 4 * MAX_UPRIGHT_FIRST
    if is_small and problem.ink is None and upright.verdict.confident_share < 0.25:
        return True
    doubtful = by_side(*((sure < CONFIDENT) * 1.0 for sure in (layout.across, layout.down)))
    poses = np.pad(problem.to_poses(layout.grid, layout.orientations), 1).reshape(-1, 1)
    known, turned = problem.probe(clockwise(poses, np.array(SIDES))[doubtful > 0])
    # An edge on the picture's border has no mate, and may take a turned stranger for one.
    return turned >= (max(2, 0.3 * known) if count <= MAX_UPRIGHT_FIRST else max(5, 0.7 * known))


def _sureness(layout: Layout) -> tuple[float, int]:
    """The confidence of all the seams together, and their number."""
    seams = np.r_[layout.across.ravel(), layout.down.ravel()]
    return float(np.nansum(seams)), int(np.isfinite(seams).sum())


def _solve(
    problem: Problem, shape: Shape | None, reference: Pixels | None, pins: Pins | None
) -> Assembly:
    shortlist, confirmed = problem.shortlist, None
    start = None if pins is None else Board(shortlist, problem.to_poses(*pins))
    pinned = None if start is None else start.grid
    if start is not None and not len(start.loose_tiles()):
        board = start
    elif reference is not None and (
        guided := place_by_reference(shortlist, problem.whole, reference, shape, pinned)
    ):
        board, confirmed = guided
    else:
        board = _unwrapped(problem, _most_continuous(problem, _by_seams(shortlist, shape)))
        board = board if start is None else solve_around(start, board.grid)
    if shape is None:
        box = filled_box(board.grid)
        board = Board(shortlist, board.grid[box])
        confirmed = None if confirmed is None else confirmed[box]
    return Assembly(*judge(problem, board, confirmed), problem.rotated, confirmed is not None)


def _by_seams(shortlist: Shortlist, shape: Shape | None) -> Board:
    board, page = solve(shortlist, shape), shortlist.seams
    if not isinstance(page, TextSeams):
        return refine_further(board)
    rows = len(board.grid)
    # A hole is as good as a blank margin, but the lines of text do show the rows.
    if shape is None and board.grid.size > page.count and page.count % rows == 0:
        board = solve(shortlist, (rows, page.count // rows))
    return Board(shortlist, order_runs(board.grid, page))


def _most_continuous(problem: Problem, board: Board) -> Board:
    """Try every order of a handful of tiles. Their costs can favour the picture's flat borders."""
    poses = board.grid.ravel()
    if not 2 < len(poses) <= MAX_TRIED_WHOLE or (poses == HOLE).any():
        return board
    tiles = orient_each(problem.pixels[poses // 4], poses % 4)
    across = continuities(tiles[:, :, -1], tiles[:, :, 0])
    down = continuities(tiles[:, -1], tiles[:, 0])
    orders = np.reshape(list(itertools.permutations(range(len(poses)))), (-1, *board.grid.shape))
    totals = across[orders[..., :-1], orders[..., 1:]].sum(axis=(1, 2))
    totals += down[orders[:, :-1], orders[:, 1:]].sum(axis=(1, 2))
    totals[0] += HEAD_START * len(poses)
    return Board(board.shortlist, poses[orders[totals.argmax()]])


def _unwrapped(problem: Problem, board: Board) -> Board:
    """The board shifted, with wrap-around, so that the likeliest border lies along the frame."""
    grid = board.grid
    for axis in np.flatnonzero(np.array(grid.shape) > 1).tolist():
        odds = border_odds(problem, grid, axis)
        # Print has been set against its margins, which say more than a close call here does.
        if odds.min() < odds[-1] - (0 if problem.ink is None else CLEAR_BORDER):
            grid = np.roll(grid, -1 - odds.argmin(), axis)
    return Board(board.shortlist, grid)
