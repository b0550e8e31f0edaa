"""Work out exactly where each piece lies in the finished puzzle.

Each seam says how its two pieces are turned, scaled and shifted relative to each other. Following
seams one by one would pile their errors up, so all are satisfied at once, by least squares.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, diags_array
from scipy.sparse.linalg import spsolve

from backtrail.jigsaw.assembly.edges import HOLE, SIDES, Floats, Numbers, clockwise
from backtrail.jigsaw.cardboard.curves import Points
from backtrail.jigsaw.cardboard.sides import Sides

ANCHOR = 0.003
"""How hard a piece is pulled to the middle of its cell, where a sure seam pulls with 1."""


def settle(
    ours: Numbers,
    theirs: Numbers,
    wishes: NDArray[Any],
    anchors: NDArray[Any],
    weights: Floats | float = 1.0,
) -> NDArray[Any]:
    """Values whose differences, ours less theirs, are near the wishes. Anchors pull them to 0.

    >>> settle(np.array([0]), np.array([1]), np.array([3.0]), np.array([1.0, 1.0])).tolist()
    [1.0, -1.0]
    """
    rows = np.tile(np.arange(len(ours)), 2)
    signs = np.repeat([1.0, -1.0], len(ours))
    differences = coo_array((signs, (rows, np.r_[ours, theirs])), (len(ours), len(anchors))).tocsr()
    weighted = differences.T * weights
    system = weighted @ differences + diags_array(anchors.astype(float))
    return np.atleast_1d(
        spsolve(system.tocsc().astype(np.result_type(wishes, float)), weighted @ wishes)
    )


def lay_exactly(sides: Sides, grid: Numbers, across: Floats, down: Floats) -> Points:
    """Piece × side × point: where the sides lie in the puzzle, whose pieces are about 1 wide.

    `grid` holds poses, and `across` and `down` the seams' confidence. What is not laid is NaN.
    """
    curves = sides.curves.reshape(-1, 4, sides.curves.shape[1])
    rows, columns = np.nonzero(grid != HOLE)
    laid = np.full(curves.shape, np.nan, complex)
    if not len(rows):
        return laid
    pieces, turns = np.divmod(grid[rows, columns], 4)

    # First each piece alone: upright, of area 1, and in the middle of its cell.
    corners = curves[pieces[:, None], (turns[:, None] + np.arange(4)) % 4, 0]
    wide, tall = corners @ np.array([-1, 1, 1, -1]) / 2, corners @ np.array([-1, -1, 1, 1]) / 2
    width = np.sqrt(np.median(np.abs(wide / tall)))
    factors = np.sqrt(np.abs(wide * tall)) * np.exp(1j * np.angle(wide - 1j * tall))
    laid[pieces] = (curves[pieces] - corners.mean(axis=1)[:, None, None]) / factors[:, None, None]
    logs, cells = np.zeros(len(curves)), np.zeros(len(curves), complex)
    logs[pieces], cells[pieces] = np.log(np.abs(factors)), columns * width + 1j * rows / width

    edges, mates = _seams(grid)
    weights = np.r_[across.ravel(), down.ravel()]
    met = ~np.isnan(weights)
    edges, mates, weights = edges[met], mates[met], weights[met] ** 2 + 0.01
    ours, theirs, anchors = edges // 4, mates // 4, np.full(len(curves), ANCHOR)
    every = laid.reshape(sides.curves.shape)

    here, there = every[edges], every[mates, ::-1]
    twist = np.angle(np.vecdot(here - here.mean(axis=1, keepdims=True), there))
    zoom = logs[ours] - logs[theirs] - sides.measure(edges, mates).zoom
    laid *= np.exp(settle(ours, theirs, zoom + 1j * twist, 10 * anchors, weights))[:, None, None]
    laid += cells[:, None, None]
    gaps = (every[mates] - every[edges]).mean(axis=1)
    laid += settle(ours, theirs, gaps, anchors, weights)[:, None, None]
    return laid


def _seams(grid: Numbers) -> tuple[Numbers, Numbers]:
    """The two sides of every seam across, and then of every seam down."""
    top, right, bottom, left = (clockwise(grid, side) for side in SIDES)
    return np.r_[right[:, :-1].ravel(), bottom[:-1].ravel()], np.r_[
        left[:, 1:].ravel(), top[1:].ravel()
    ]
