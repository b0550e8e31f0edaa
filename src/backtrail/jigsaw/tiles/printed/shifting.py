"""Improve a page by moving whole blocks of tiles.

Print has many blank seams, so a row is often right in runs that stand in the wrong order. No move
of one tile mends that. Each move here brings a tile to a neighbour that wants it, together with a
block of those round it: the block swaps with another, or slides while the tiles between make way.
Hundreds of moves are drawn at random and valued at once, and the best is made.
"""

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Floats, Mask, Numbers

BATCH = 192
WANTED = 6
"""A tile is offered one of so many of its best neighbours."""
HEAT = 1.5
"""After a first descent, a move that loses about this much may be made, to leave a dead end."""
ROUNDS = 5
EFFORT = 10**8
"""There are `ROUNDS` batches for each cell, unless more cells than this would be valued."""


def total(grids: Numbers, across: Floats, down: Floats) -> Floats:
    """The log odds of each grid's seams and margins. -1 is blank paper, in a hole or beyond."""
    framed = np.pad(grids % len(across), ((0, 0), (1, 1), (1, 1)), constant_values=len(across) - 1)
    rows = framed * len(across)
    return np.asarray(
        across.take(rows[:, 1:-1, :-1] + framed[:, 1:-1, 1:]).sum(axis=(1, 2))
        + down.take(rows[:, :-1, 1:-1] + framed[:, 1:, 1:-1]).sum(axis=(1, 2))
    )


def shifted(grid: Numbers, across: Floats, down: Floats, budget: Budget) -> Numbers:
    """A grid at least as good."""
    random = np.random.default_rng(0)
    odds = np.stack([across, down, across.T, down.T])  # By direction.
    wanted = np.argsort(-odds[..., :-1], axis=2, kind="stable")[..., :WANTED]
    best = grid
    now = most = total(grid[None], across, down)[0]
    batches = min(ROUNDS * grid.size, EFFORT // (BATCH * grid.size))
    heats = np.interp(np.linspace(0, 1, batches), (0.3, 0.3001, 0.8), (0, HEAT, 0))
    for done, heat in enumerate(heats):
        budget.report("Shifting runs of print", done, batches)
        grids = _moved(grid, *_wishes(grid, odds, wanted, random), random)
        totals = total(grids, across, down)
        luck = totals + heat * random.gumbel(size=BATCH)
        luck[np.abs(totals - now) < 0.01] = -np.inf  # Blank tiles can be moved for ever.
        if luck.max() > now:
            grid, now = grids[luck.argmax()], totals[luck.argmax()]
        if now > most:
            best, most = grid, now
    return best


def _wishes(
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
    askers = framed[*(targets + 1 - steps[sides]).T]
    tiles = wanted[sides, askers, random.integers(wanted.shape[2], size=len(targets))]
    lead = odds[sides, askers, tiles] - odds[sides, askers, grid[*targets.T]]
    lead[tiles == grid[*targets.T]] = -np.inf
    chosen = np.argsort(-lead.clip(max=3) - 3 * random.gumbel(size=len(lead)))[:BATCH]
    return where[tiles[chosen]], targets[chosen]


def _moved(
    grid: Numbers, sources: Numbers, targets: Numbers, random: np.random.Generator
) -> Numbers:
    """For each wish, the grid after a move that grants it."""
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
