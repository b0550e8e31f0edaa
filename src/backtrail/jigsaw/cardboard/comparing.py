"""Measure how far two curves differ in shape, and two strips in colour.

Two sides that meet are one curve, seen twice with errors: the corners are a little off, and a
threshold leaves a gap or an overlap all along. So one curve is slid, turned, scaled and swollen
onto the other, and only the distance across the curve is counted. That is the point-to-line form
of ICP (iterative closest points), here for thousands of pairs at once.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Floats, Numbers, blocks
from backtrail.jigsaw.cardboard.curves import Points, outward, unit

BATCH = 512
"""So many pairs stay in the processor's cache."""
TRIM = 2
"""So many points at each end of a side are left out, since corners wear."""


class Mismatch(NamedTuple):
    """For each pair. Lengths are shares of the curves' own size."""

    error: Floats
    """The usual distance between the curves that is left."""
    zoom: Floats
    """The log of how much larger the first curve is."""
    gap: Floats
    """How far apart they lie all along."""


class Shapes:
    """Curves moved to one place, size and direction. Curve × point."""

    def __init__(self, curves: Points) -> None:
        centred = curves - curves.mean(axis=1, keepdims=True)
        self.sizes = np.sqrt((np.abs(centred) ** 2).mean(axis=1))
        heading = unit(centred @ np.linspace(-1, 1, curves.shape[1]))
        self.points = (centred / (heading * self.sizes)[:, None]).astype(np.complex64)
        gentle = ndimage.gaussian_filter1d(self.points, 0.7, axis=1, mode="nearest")
        self.normals = outward(gentle).astype(np.complex64)

    def sketches(self, detail: int) -> Floats:
        """Each curve's first few waves: so few that one matrix product compares all with all."""
        count = self.points.shape[1]
        waves = np.cos(np.outer(np.arange(count) + 0.5, np.arange(1, detail + 1)) * np.pi / count)
        strengths = self.points @ waves
        strengths /= np.linalg.norm(strengths, axis=1, keepdims=True)
        return np.hstack([strengths.real, strengths.imag]).astype(np.float32)


def nearest(ours: Floats, theirs: Floats, count: int, budget: Budget) -> Numbers:
    """Row × rank: for each of our rows, so many of theirs that are nearest, in no order."""
    count = min(count, len(theirs))
    found = np.empty((len(ours), count), np.intp)
    halves = (theirs**2).sum(axis=1) / 2
    for part in blocks(len(ours), 256):
        budget.check()
        distances = halves - ours[part] @ theirs.T
        found[part] = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return found


def compare_shapes(
    ours: Shapes, theirs: Shapes, first: Numbers, second: Numbers, budget: Budget
) -> Mismatch:
    """Lay each of our `first` curves on their `second` curve at the same index."""
    found = np.empty((3, len(first)), np.float32)
    for part in blocks(len(first), BATCH):
        budget.check()
        found[:, part] = _align(ours, theirs, first[part], second[part])
    found[1] += np.log(ours.sizes[first] / theirs.sizes[second])
    return Mismatch(*found)


def _align(ours: Shapes, theirs: Shapes, first: Numbers, second: Numbers) -> Floats:
    length = ours.points.shape[1]
    points, normals = ours.points[first, TRIM:-TRIM], ours.normals[first, TRIM:-TRIM]
    spacing = np.abs(points[:, 20:21] - points[:, 19:20]) + 1e-6
    across = normals.conj()
    # Pair × way to move × point: how far each way moves each point across the curve.
    lever = points * across
    moves = np.stack(
        [normals.real, normals.imag, lever.real, -lever.imag, np.ones_like(lever.real)], axis=1
    )
    inverse = np.linalg.inv(moves @ moves.mT + np.float32(0.02) * np.eye(5, dtype=np.float32))
    starts = second[:, None] * length
    partners = np.broadcast_to(np.arange(TRIM, length - TRIM), points.shape)
    for last in (False, True):
        targets = theirs.points.take(starts + partners)
        # Across the mean of the two normals, points on one arc are no distance apart.
        between = (across + theirs.normals.take(starts + partners).conj()) * np.float32(0.5)
        apart = ((targets - points) * between).real
        step = inverse @ (moves @ apart[..., None])
        if not last:
            moved = points * (1 + step[:, 2] + 1j * step[:, 3]) + (step[:, 0] + 1j * step[:, 1])
            ahead = ((targets - moved) * across).imag / spacing
            partners = (partners - np.rint(ahead).astype(np.intp)).clip(0, length - 1)
    left = np.abs(apart - (step.mT @ moves)[:, 0])
    # Curves that cross at an angle are near there, but not alike.
    left += 0.1 * np.abs(1 - (between.real**2 + between.imag**2))
    return np.array([left.mean(axis=1), -np.log1p(step[:, 2, 0].clip(-0.5)), step[:, 4, 0]])


def as_seen(swatches: Floats) -> Floats:
    """RGB as brightness, red against green, and yellow against blue.

    Brightness counts least, since it is what shine, shade and the cut's bevel change most.
    """
    axes = np.array([[0.2, 0.7, 0.35], [0.3, -0.7, 0.35], [0.1, 0, -0.7]], np.float32)
    return np.asarray(swatches @ axes)


def compare_colours(ours: Floats, theirs: Floats, first: Numbers, second: Numbers) -> Floats:
    """The usual distance between two strips of colours, for each pair at the same index."""
    found = np.empty(len(first), np.float32)
    for part in blocks(len(first), 4 * BATCH):
        gaps = ours[first[part]] - theirs[second[part]]
        gaps[..., 0] -= gaps[..., 0].mean(axis=1, keepdims=True) / 2  # One may be better lit.
        found[part] = np.sqrt(np.einsum("psc,psc->ps", gaps, gaps)).mean(axis=1)
    return found
