"""Put the runs of an assembled page in order.

Print has many seams through bare paper, so a row is often right in runs that stand in the wrong
order, which no move of one tile puts right. So blocks are moved, by simulated annealing. Each move
brings a tile beside one that it fits well, together with a block of those round it: the block swaps
with another, or slides while the tiles between make way. Hundreds of moves are valued at once.

Where letters are about as large as the tiles, a cut between two letters leaves runs that could lie
anywhere on the paper. Runs whose baselines have one level in their tiles belong to one line. They
are put in the order that their gaps suit best, and the lines at an even pitch.
"""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import HOLE, Floats, Mask, Numbers
from backtrail.jigsaw.assembly.layout import connected_parts
from backtrail.jigsaw.tiles.text_seams import TextSeams

BATCH = 192
WANTED = 6
"""A tile is offered one of so many of its best neighbours."""
TEMPERATURE = 1.5
"""After a first descent, a move that loses about this much may be made, to leave a dead end."""
ROUNDS = 5
MAX_CELLS_VALUED = 10**8
"""There are `ROUNDS` batches for each cell, unless more cells than this would be valued."""

LEVEL_SLACK = 2
"""Baselines within so many pixels are one."""
FLUSH = 5.0
MAX_RUNS = 8
"""Every order of so many runs in a line, or of so many lines, is tried."""
LEADING = 1.25
"""Lines are at least so many times their own height apart."""


def order_runs(poses: Numbers, seams: TextSeams) -> Numbers:
    """A grid of poses that is at least as good."""
    grid = _anneal(poses // 4, seams.across, seams.down, seams.budget)
    if not seams.shows_pitch:
        grid = typeset(grid, seams.ink, seams.across)
    return np.where(grid == HOLE, HOLE, 4 * grid)


def _total(grids: Numbers, across: Floats, down: Floats) -> Floats:
    """The log odds of each grid's seams and margins. -1 is bare paper, in a hole or beyond."""
    framed = np.pad(grids % len(across), ((0, 0), (1, 1), (1, 1)), constant_values=len(across) - 1)
    rows = framed * len(across)
    return np.asarray(
        across.take(rows[:, 1:-1, :-1] + framed[:, 1:-1, 1:]).sum(axis=(1, 2))
        + down.take(rows[:, :-1, 1:-1] + framed[:, 1:, 1:-1]).sum(axis=(1, 2))
    )


def _anneal(grid: Numbers, across: Floats, down: Floats, budget: Budget) -> Numbers:
    random = np.random.default_rng(0)
    odds = np.stack([across, down, across.T, down.T])  # By direction.
    wanted = np.argsort(-odds[..., :-1], axis=2, kind="stable")[..., :WANTED]
    best = grid
    now = most = _total(grid[None], across, down)[0]
    batches = min(ROUNDS * grid.size, MAX_CELLS_VALUED // (BATCH * grid.size))
    temperatures = np.interp(np.linspace(0, 1, batches), (0.3, 0.3001, 0.8), (0, TEMPERATURE, 0))
    for done, temperature in enumerate(temperatures):
        budget.report("Shifting runs of print", done, batches)
        grids = _moved(grid, *_proposals(grid, odds, wanted, random), random)
        totals = _total(grids, across, down)
        luck = totals + temperature * random.gumbel(size=BATCH)
        luck[np.abs(totals - now) < 0.01] = -np.inf  # Bare tiles can be moved for ever.
        if luck.max() > now:
            grid, now = grids[luck.argmax()], totals[luck.argmax()]
        if now > most:
            best, most = grid, now
    return best


def _proposals(
    grid: Numbers, odds: Floats, wanted: Numbers, random: np.random.Generator
) -> tuple[Numbers, Numbers]:
    """Move × axis: the cell that a tile is in, and the cell where another tile wants it."""
    steps = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
    framed = np.pad(grid, 1, constant_values=-1)
    cells = np.argwhere(np.ones_like(framed))
    where = np.zeros((odds.shape[1], 2), np.intp)
    where[framed.ravel()] = cells - 1
    targets = random.integers(grid.shape, size=(16 * BATCH, 2))
    sides = random.integers(4, size=len(targets))
    neighbours = framed[*(targets + 1 - steps[sides]).T]
    tiles = wanted[sides, neighbours, random.integers(wanted.shape[2], size=len(targets))]
    lead = odds[sides, neighbours, tiles] - odds[sides, neighbours, grid[*targets.T]]
    lead[tiles == grid[*targets.T]] = -np.inf
    chosen = np.argsort(-lead.clip(max=3) - 3 * random.gumbel(size=len(lead)))[:BATCH]
    return where[tiles[chosen]], targets[chosen]


def _moved(
    grid: Numbers, sources: Numbers, targets: Numbers, random: np.random.Generator
) -> Numbers:
    """For each proposal, the grid after a move that makes it so."""
    shape, count = np.array(grid.shape), len(sources)
    offsets = targets - sources
    # How far the block reaches before and after its tile: often nowhere, often as far as it can.
    rooms = np.stack([np.minimum(sources, targets), shape - 1 - np.maximum(sources, targets)])
    luck = random.random((2, count, 2))
    reach = ((rooms + 1) * random.random(rooms.shape) ** 1.5).astype(np.intp)
    reach = np.where(luck < (0.6, 0.35), 0, np.where(luck > (0.85, 0.7), rooms, reach))
    first, last = sources - reach[0], sources + reach[1]

    lines = [np.arange(length) for length in shape]
    slides = ((offsets == 0).any(axis=1)) & (random.random(count) < 0.6)
    overlaps = (np.abs(offsets) <= last - first).all(axis=1)
    slides |= overlaps & (offsets == 0).any(axis=1)
    origin = np.broadcast_to(np.arange(grid.size).reshape(grid.shape), (count, *grid.shape)).copy()

    def inside(low: Numbers, high: Numbers) -> Mask:
        ys, xs = ((lines[a] >= low[:, a, None]) & (lines[a] <= high[:, a, None]) for a in (0, 1))
        return ys[:, :, None] & xs[:, None, :]

    flat = (offsets @ (shape[1], 1) * (slides | ~overlaps))[:, None, None]
    length = (np.sign(offsets) * (last - first + 1)) @ (shape[1], 1)
    arrives = inside(first + offsets, last + offsets)
    swept = inside(np.minimum(first, first + offsets), np.maximum(last, last + offsets))
    makes_way = np.where(slides[:, None, None], swept, inside(first, last)) & ~arrives
    origin += (
        np.where(slides[:, None, None], length[:, None, None], flat) * makes_way - flat * arrives
    )
    return grid.take(origin)


def typeset(grid: Numbers, ink: Floats, across: Floats) -> Numbers:
    """The grid with its runs set in lines, or as it was if they will not go."""
    side, runs = ink.shape[1], _runs(grid, ink)
    lines: dict[int, list[Numbers]] = {}  # By level. Baselines are in row `len(grid)` of each run.
    for run in sorted(runs, key=lambda run: -run.size):
        base = _baseline(run, ink)
        near = [level for level in lines if (base - level + LEVEL_SLACK) % side <= 2 * LEVEL_SLACK]
        level = near[0] if near else base % side
        above = len(grid) - round((base - level) / side)
        padding = (above, 2 * len(grid) + 2 - above - len(run)), (0, 0)
        lines.setdefault(level, []).append(np.pad(run, padding, constant_values=HOLE))
    if not 0 < len(lines) <= MAX_RUNS or max(map(len, lines.values())) > MAX_RUNS:
        return grid
    rows = {level: _best_order(line, ink, across, None) for level, line in lines.items()}
    margin = float(np.median([_indent(row, ink) for row in rows.values()]))
    rows = {level: _best_order(line, ink, across, margin) for level, line in lines.items()}
    tallest = max(np.ptp(np.flatnonzero(_profile(row, ink))) for row in rows.values())
    tops = _even_lines(list(rows), side, LEADING * tallest)

    cells = [np.argwhere(rows[level] != HOLE) + np.array([top, 0]) for level, top in tops.items()]
    tiles = np.concatenate([rows[level][rows[level] != HOLE] for level in tops])
    places = np.concatenate(cells)
    places -= places.min(axis=0)
    spare = grid.shape - places.max(axis=0) - 1
    if spare.min() < 0 or len(np.unique(places, axis=0)) < len(places):
        return grid
    page = np.full(grid.shape, HOLE)
    page[*(places + np.array([spare[0] // 2, 0])).T] = tiles
    bare = np.setdiff1d(grid[grid != HOLE], tiles)
    page.flat[np.flatnonzero(page == HOLE)[: len(bare)]] = bare
    return page


def _runs(grid: Numbers, ink: Floats) -> list[Numbers]:
    """The groups of tiles that ink joins. The dot of an i counts as joined."""
    tiles, near = ink[grid] * (grid != HOLE)[..., None, None], max(ink.shape[1] // 6, 1)
    # Two letters may just touch, so most of the ink on each side must carry on.
    sides = tiles[:, :-1, :, -1], tiles[:, 1:, :, 0]
    across = np.minimum(*sides).sum(axis=2) > 0.5 * np.maximum(*sides).sum(axis=2)
    lower, upper = tiles[:-1, :, -near:].any(axis=2), tiles[1:, :, :near].any(axis=2)
    labels = connected_parts(tiles.any(axis=(2, 3)), across, (lower & upper).any(axis=2))
    boxes = enumerate(ndimage.find_objects(labels), 1)
    return [np.where(labels[box] == label, grid[box], HOLE) for label, box in boxes if box]


def _profile(grid: Numbers, ink: Floats) -> Floats:
    """The ink in each row of pixels."""
    return np.asarray((ink.sum(axis=2)[grid] * (grid != HOLE)[..., None]).sum(axis=1).ravel())


def _baseline(run: Numbers, ink: Floats) -> int:
    """The first row of pixels under most of the letters."""
    rows = np.r_[_profile(run, ink), 0]
    return int(np.flatnonzero(rows > 0.35 * np.median(rows[rows > 0]) + 0.1 * rows.max())[-1]) + 1


def _indent(run: Numbers, ink: Floats) -> int:
    """How many columns of pixels are bare before the run's first letter."""
    first = run[:, 0]
    return int(ink[first[first != HOLE]].any(axis=(0, 1)).argmax())


def _best_order(runs: list[Numbers], ink: Floats, across: Floats, margin: float | None) -> Numbers:
    """One line. A run that starts at the other lines' `margin` is likely to be its first."""
    paper = np.full_like(runs[0][:, :1], HOLE)
    ends = [*runs, paper]
    odds = np.array([[across[one[:, -1], other[:, 0]].sum() for other in ends] for one in ends])
    if margin is not None:
        odds[-1, :-1] += [
            FLUSH * (abs(_indent(run, ink) - margin) < ink.shape[2] / 8) for run in runs
        ]
    orders = np.array(list(itertools.permutations(range(len(runs)))))
    framed = np.pad(orders, ((0, 0), (1, 1)), constant_values=-1)
    best = orders[odds[framed[:, :-1], framed[:, 1:]].sum(axis=1).argmax()]
    return np.hstack([runs[run] for run in best])


def _even_lines(levels: list[int], side: int, least: float) -> dict[int, int]:
    """The row of tiles for each level: the lines evenly spaced if they can be, and close."""

    def steps(order: Sequence[int]) -> Numbers:
        return (np.diff(order) - int(least)) % side + int(least)

    def badness(order: Sequence[int]) -> tuple[bool, int]:
        uneven = len(order) > 2 and np.ptp(steps(order)) > 2 * LEVEL_SLACK
        return bool(uneven), int(steps(order).sum())

    order = min(itertools.permutations(levels), key=badness)
    heights = order[0] + np.r_[0, steps(order).cumsum()].astype(np.intp)
    return dict(zip(order, (heights // side).tolist(), strict=True))
