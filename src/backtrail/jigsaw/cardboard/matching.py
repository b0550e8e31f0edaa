"""Measure how far two sides differ, in shape and in colour.

Two sides that meet are one curve, seen twice with errors: the corners are a little off, and the
outlines leave a gap or an overlap all along. So one curve is slid, turned, scaled and swollen onto
the other, and only the distance across the curve is counted. That is point-to-line ICP (iterative
closest points; Chen and Medioni, 1992), here for thousands of pairs at once.

One pair takes microseconds, but 5,000 pieces make 200 million. So short descriptors of all the
sides are compared first, only near ones are measured, and no pair is measured twice.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Floats, Mask, Numbers, blocks, clockwise
from backtrail.jigsaw.cardboard.outlines import MIN_TAB, SIDE_POINTS, Points, bulges, outward, unit
from backtrail.jigsaw.cardboard.photos import SIDE_COLOURS, Detection

BATCH = 512
"""So many pairs stay in the processor's cache."""
TRIM = 2
"""So many points at each end of a side are left out, since corners wear."""
STRAIGHT = 0.03
"""A side that bulges by less than this share of its length is on the border. Up to `MIN_TAB` it
probably is, but some puzzles have a gentle wave in place of a tab."""
REACH = 1.6
"""A mate is hopeless if its descriptor is so many times as far off as the last candidate's."""
ALWAYS_NEAR = 0.12
"""Where cuts repeat, all candidates are very near. Descriptors this near are never hopeless."""
MAX_ERROR = 0.1
"""An error so large that a larger one says no more."""
COLOUR_NOISE = 3.0
COLOUR_SCALE, ARM_SCALE = 1 / 800, 0.15
"""Bring a difference in colour, and one in angle, to the size of one between descriptors."""


class Shapes:
    """Curves moved to one place, size and direction. Curve × point."""

    def __init__(self, curves: Points) -> None:
        centred = curves - curves.mean(axis=1, keepdims=True)
        self.sizes = np.sqrt((np.abs(centred) ** 2).mean(axis=1))
        self.headings = unit(centred @ np.linspace(-1, 1, curves.shape[1]))
        self.points = (centred / (self.headings * self.sizes)[:, None]).astype(np.complex64)
        gentle = ndimage.gaussian_filter1d(self.points, 0.7, axis=1, mode="nearest")
        self.normals = outward(gentle).astype(np.complex64)

    def descriptors(self, terms: int = 12) -> Floats:
        """The first terms of each curve's cosine transform, as a vector of length 1."""
        count = self.points.shape[1]
        waves = np.cos(np.outer(np.arange(count) + 0.5, np.arange(1, terms + 1)) * np.pi / count)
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


def _align(ours: Shapes, theirs: Shapes, first: Numbers, second: Numbers) -> tuple[Floats, Floats]:
    length = ours.points.shape[1]
    points, normals = ours.points[first, TRIM:-TRIM], ours.normals[first, TRIM:-TRIM]
    spacing = np.abs(points[:, 20:21] - points[:, 19:20]) + 1e-6
    across = normals.conj()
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
    return left.mean(axis=1), step[..., 0]


def compare_shapes(
    ours: Shapes, theirs: Shapes, first: Numbers, second: Numbers, budget: Budget
) -> tuple[Floats, Floats]:
    """Lay each of our `first` curves on their `second` curve at the same index.

    Gives the usual distance that is left between them, as a share of their size. And pair × move:
    the two shifts, the zoom, the turn and the swelling that it took.
    """
    errors, steps = np.empty(len(first), np.float32), np.empty((len(first), 5), np.float32)
    for part in blocks(len(first), BATCH):
        budget.check()
        errors[part], steps[part] = _align(ours, theirs, first[part], second[part])
    return errors, steps


def opponent_colours(colours: Floats) -> Floats:
    """RGB as brightness, red against green, and yellow against blue.

    Brightness counts least, since it is what shine, shade and the cut's bevel change most.
    """
    axes = np.array([[0.2, 0.7, 0.35], [0.3, -0.7, 0.35], [0.1, 0, -0.7]], np.float32)
    return np.asarray(colours @ axes)


def compare_colours(ours: Floats, theirs: Floats, first: Numbers, second: Numbers) -> Floats:
    """The usual distance between two strips of colours, for each pair at the same index."""
    found = np.empty(len(first), np.float32)
    for part in blocks(len(first), 4 * BATCH):
        gaps = ours[first[part]] - theirs[second[part]]
        gaps[..., 0] -= gaps[..., 0].mean(axis=1, keepdims=True) / 2  # One may be better lit.
        found[part] = np.sqrt(np.einsum("psc,psc->ps", gaps, gaps)).mean(axis=1)
    return found


class Measures(NamedTuple):
    """For each pair of sides. Lengths are shares of the sides' own size."""

    error: Floats
    """The usual distance between the curves, once they are aligned."""
    zoom: Floats
    """The log of how much larger the first is."""
    gap: Floats
    """How far apart they lie all along."""
    overhang: Floats
    """How far the corners of one lie from those of the other, along the seam."""
    kink: Floats
    """In radians, how far the cuts that cross the seam's ends bend there. Most dies run on."""
    colour: Floats
    """The log of how far colours differ across the seam, over how far along it; or NaN."""


def face_up_sides(pieces: Sequence[Detection], face_down: Mask) -> Points:
    """Piece × side × point: the sides, with the pieces that lie face down turned over."""
    curves = np.array([piece.sides for piece in pieces])
    curves[face_down] = curves[face_down, ::-1, ::-1].conj()
    return curves


class Sides:
    """Side `4 * piece + k` runs clockwise from the piece's corner `k`, when it is face up."""

    def __init__(self, pieces: Sequence[Detection], face_down: Mask, budget: Budget) -> None:
        self.budget = budget
        self.curves = face_up_sides(pieces, face_down).reshape(-1, SIDE_POINTS)
        heights = np.abs(bulges(self.curves))
        self.straight: Mask = heights < STRAIGHT
        self.flat: Mask = heights < MIN_TAB
        self.coloured: Mask = ~face_down & [piece.crop is not None for piece in pieces]
        numbers: dict[object, int] = {}
        self.pictures = np.array([numbers.setdefault(p.picture, len(numbers)) for p in pieces])
        self.log_sizes: Floats = np.log(self.curves.reshape(len(pieces), -1).std(axis=1))

        # A mate runs along the same curve the other way.
        self.forwards, self.backwards = Shapes(self.curves), Shapes(self.curves[:, ::-1])
        self._descriptors = self.forwards.descriptors(), self.backwards.descriptors()
        # Side × end: the way in which the next side leaves that end, for a level side.
        leaving = unit(self.curves[:, 10] - self.curves[:, 2])
        arriving = unit(self.curves[:, -11] - self.curves[:, -3])
        edges = np.arange(len(heights))
        arms = np.c_[arriving[clockwise(edges, -1)], leaving[clockwise(edges, 1)]]
        self._arms = arms / self.forwards.headings[:, None]
        colours = opponent_colours(np.array([piece.colours for piece in pieces]))
        self._colours = colours.reshape(-1, SIDE_COLOURS, 3)
        contrast = np.linalg.norm(np.diff(self._colours, axis=1), axis=2).mean(axis=1)
        self._contrast = np.sqrt(contrast + COLOUR_NOISE)
        self._reach = np.full(len(self.flat), np.inf)
        self._keys = np.array([np.iinfo(np.int64).max])  # Of the measured pairs, in order.
        self._measured = np.zeros((1, len(Measures._fields)), np.float32)

    def candidates(self, count: int) -> Numbers:
        """Side × rank: its nearest mates by shape, and others by corners and colour as well.

        Spare places hold the side itself.
        """
        edges = np.arange(len(self.flat))
        cut = edges[~self.straight]
        ours, theirs = (descriptors[cut] for descriptors in self._descriptors)
        found = nearest(ours, theirs, count, self.budget)
        if len(cut) > count:
            furthest = np.linalg.norm(ours[:, None] - theirs[found], axis=2).max(axis=1)
            self._reach[cut] = np.maximum(REACH * furthest, ALWAYS_NEAR)
            hues = self._colours[cut].reshape(len(cut), 8, -1, 3).mean(axis=2) * COLOUR_SCALE
            arms = self._arms[cut].real * ARM_SCALE
            ours = np.hstack([ours, arms, hues.reshape(len(cut), -1)])
            theirs = np.hstack([theirs, arms[:, ::-1], hues[:, ::-1].reshape(len(cut), -1)])
            found = np.sort(np.hstack([found, nearest(ours, theirs, count // 2, self.budget)]))
        mates = edges[:, None].repeat(max(found.shape[1], 1), axis=1)
        again = np.diff(found, axis=1, prepend=-1) == 0
        mates[cut, : found.shape[1]] = np.where(again, cut[:, None], cut[found])
        return mates

    def best_errors(self, pieces: Numbers, owners: Numbers, colour_weight: float = 0) -> Floats:
        """For these pieces, the mean log of the error between their sides and their best mates.

        Pieces with the same owner are not compared. A flat side counts as a poor one, since an
        outline that misses a tab or a blank has one.
        """
        edges = (4 * pieces[:, None] + np.arange(4)).ravel()
        mates = nearest(self._descriptors[0][edges], self._descriptors[1], 10, self.budget)
        straight, edges = self.straight[edges], edges[:, None].repeat(mates.shape[1], axis=1)
        barred = self.barred(edges, mates) | (owners[edges // 4] == owners[mates // 4])
        found = self.measure(edges, mates)
        errors = np.log(np.where(barred, MAX_ERROR, found.error.clip(max=MAX_ERROR)) + 0.002)
        errors = (errors + colour_weight * np.nan_to_num(found.colour)).min(axis=1)
        if not straight.all():
            errors[straight] = np.percentile(errors[~straight], 90)
        return np.asarray(errors.reshape(-1, 4).mean(axis=1))

    def barred(self, edges: Numbers, mates: Numbers) -> Mask:
        """Whether the two cannot meet at all."""
        return np.asarray(self.straight[edges] | self.straight[mates] | (edges // 4 == mates // 4))

    def may_meet(self, edges: Numbers, mates: Numbers) -> Mask:
        """Whether the two are worth measuring."""
        ours, theirs = self._descriptors
        apart = 2 - 2 * np.einsum("...d,...d->...", ours[edges], theirs[mates])
        near = apart <= np.maximum(self._reach[edges], self._reach[mates]) ** 2
        return np.asarray(near & ~self.barred(edges, mates))

    def measure(self, edges: Numbers, mates: Numbers) -> Measures:
        """The measures of each side with the mate at the same index."""
        keys = np.minimum(edges, mates).astype(np.int64) << 32 | np.maximum(edges, mates)
        places = np.searchsorted(self._keys, keys)
        if len(new := np.unique(keys[self._keys[places] != keys])):
            at = np.searchsorted(self._keys, new)
            self._measured = np.insert(self._measured, at, self._measure_new(new), axis=0)
            self._keys = np.insert(self._keys, at, new)
            places = np.searchsorted(self._keys, keys)
        found = Measures(*np.moveaxis(self._measured[places], -1, 0))
        return found._replace(zoom=np.where(edges < mates, found.zoom, -found.zoom))

    def _measure_new(self, keys: Numbers) -> Floats:
        parts = []
        for part in blocks(len(keys), 2**14):
            if len(keys) > 2**14:
                self.budget.report("Comparing sides", part.start, len(keys))
            parts.append(np.column_stack(self._compare(keys[part] >> 32, keys[part] & 0xFFFFFFFF)))
        return np.concatenate(parts, dtype=np.float32)

    def _compare(self, edges: Numbers, mates: Numbers) -> Measures:
        ours, theirs = self.forwards, self.backwards
        errors, steps = compare_shapes(ours, theirs, edges, mates, self.budget)
        across, _, growth, turn, gap = steps.T
        factor = (1 + growth + 1j * turn)[:, None]
        ends = (
            ours.points[edges[:, None], [0, -1]] * factor - theirs.points[mates[:, None], [0, -1]]
        )
        kinks = np.angle(self._arms[edges] * factor / self._arms[mates, ::-1])

        both = self.coloured[edges // 4] & self.coloured[mates // 4]
        apart = compare_colours(self._colours, self._colours[:, ::-1], edges[both], mates[both])
        colour = np.full(len(edges), np.nan)
        colour[both] = (apart + COLOUR_NOISE) / (self._contrast[edges] * self._contrast[mates])[
            both
        ]
        return Measures(
            error=errors,
            zoom=np.log(ours.sizes[edges] / theirs.sizes[mates]) - np.log1p(growth.clip(-0.5)),
            gap=gap,
            overhang=np.abs(ends.real + across[:, None]).mean(axis=1),
            kink=np.abs(kinks).mean(axis=1),
            colour=np.log(colour),
        )
