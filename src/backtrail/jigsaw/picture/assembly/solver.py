"""Grow the picture from one tile, filling the surest slot first."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backtrail.budget import Budget
from backtrail.jigsaw.picture.assembly.layout import HOLE, Layout

STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))


def assemble(
    tiles: NDArray[Any],
    shape: tuple[int, int] | None = None,
    rotated: bool = False,
    *,
    budget: Budget | None = None,
) -> Layout:
    """Lay out `tiles` (count × height × width × channels) so that their seams match best."""
    budget = budget or Budget()
    count, spins = len(tiles), 4 if rotated else 1
    poses = np.concatenate([np.rot90(tiles, k, (1, 2)) for k in range(spins)]).astype(float)
    right, below = _costs(poses), _costs(poses.swapaxes(1, 2))
    costs = (below.T, right, below, right.T)
    limit = np.array(shape or (count, count))
    placed = {(0, 0): int(right.min(axis=1).argmin())}
    used = np.zeros(len(poses))
    slots: dict[tuple[int, int], Any] = {}
    cell, low, high = (0, 0), np.zeros(2, int), np.zeros(2, int)
    while len(placed) < count:
        budget.report("Placing tiles", len(placed), count)
        used[placed[cell] % count :: count] = math.inf
        for cost, step in zip(costs, STEPS, strict=True):
            slot = (cell[0] + step[0], cell[1] + step[1])
            if slot not in placed:
                slots[slot] = slots.get(slot, 0) + cost[placed[cell]]
        cells = [s for s in slots if (np.maximum(high, s) - np.minimum(low, s) < limit).all()]
        table = np.array([slots[s] for s in cells]) + used
        index, pose = divmod(int(table.argmin()), len(poses))
        cell = cells[index]
        placed[cell] = pose
        del slots[cell]
        low, high = np.minimum(low, cell), np.maximum(high, cell)
    grid = np.full(shape or tuple(high - low + 1), HOLE)
    order = np.zeros_like(grid)
    for number, (cell, pose) in enumerate(placed.items(), 1):
        grid[tuple(cell - low)], order[tuple(cell - low)] = pose, number
    hole = grid == HOLE
    across = 1 / (1 + np.exp(4 * right[grid[:, :-1], grid[:, 1:]] + 1))
    down = 1 / (1 + np.exp(4 * below[grid[:-1], grid[1:]] + 1))
    across[hole[:, :-1] | hole[:, 1:]] = down[hole[:-1] | hole[1:]] = np.nan
    turns = np.where(hole, 0, grid // count)
    return Layout(np.where(hole, HOLE, grid % count), turns, order, across, down)


def _costs(poses: NDArray[Any]) -> Any:
    """The log mismatch of each right edge with each left edge, less the second best."""
    last, first = (poses[:, :, column].reshape(len(poses), -1) for column in (-1, 0))
    cost = np.log((last**2).sum(1)[:, None] - 2 * last @ first.T + (first**2).sum(1) + 1)
    np.fill_diagonal(cost, 50)
    second = min(1, len(poses) - 1)
    return cost - (np.sort(cost, 1)[:, [second]] + np.sort(cost, 0)[second]) / 2
