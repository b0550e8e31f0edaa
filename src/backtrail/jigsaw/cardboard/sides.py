"""Every side of every piece, and the measures of any two against each other.

Laying one side exactly on another takes microseconds, and 5,000 pieces make 200 million pairs. So
sketches of all are compared first, only near ones are measured, and no pair is measured twice.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Floats, Mask, Numbers, blocks
from backtrail.jigsaw.cardboard.comparing import (
    Shapes,
    as_seen,
    compare_colours,
    compare_shapes,
    nearest,
)
from backtrail.jigsaw.cardboard.finding.corners import FLAT, STRAIGHT, bulges
from backtrail.jigsaw.cardboard.piece import SIDE_POINTS, SWATCHES, Sighting

DETAIL = 12
FEWEST, MOST, PAIRS = 32, 128, 150_000
"""How many mates of each side are measured at the start: as many as make so many pairs in all."""
REACH = 1.6
"""A mate is hopeless if its sketch is so many times as far off as that of the last likely one."""
ALWAYS_NEAR = 0.12
"""Where cuts repeat, all the likely mates are very near. Sketches this near are never hopeless."""
NO_FIT = 0.1
"""An error so large that a larger one says no more."""
COLOUR_NOISE = 3.0
COLOUR_SCALE = 1 / 800
"""Brings a difference in colour to the size of one between sketches."""


class Measures(NamedTuple):
    """As in `comparing.Mismatch`, and then the colours."""

    error: Floats
    zoom: Floats
    gap: Floats
    colour: Floats
    """The log of how far they differ across the seam, over how far along it. NaN without any."""


class Sides:
    """Side `4 * piece + k` runs clockwise from the piece's corner `k`, when it is face up."""

    def __init__(self, pieces: Sequence[Sighting], face_down: Mask, budget: Budget) -> None:
        self.budget = budget
        curves = np.array([piece.sides for piece in pieces])
        curves[face_down] = curves[face_down, ::-1, ::-1].conj()
        self.curves = curves.reshape(-1, SIDE_POINTS)
        heights = np.abs(bulges(self.curves))
        self.straight: Mask = heights < STRAIGHT
        self.flat: Mask = heights < FLAT
        self.coloured: Mask = ~face_down & [piece.cutout is not None for piece in pieces]
        numbers: dict[object, int] = {}
        self.views = np.array([numbers.setdefault(piece.view, len(numbers)) for piece in pieces])
        self.log_sizes: Floats = np.log(curves.reshape(len(pieces), -1).std(axis=1))

        # A mate runs along the same curve the other way.
        self._ours, self._theirs = Shapes(self.curves), Shapes(self.curves[:, ::-1])
        self._sketches = self._ours.sketches(DETAIL), self._theirs.sketches(DETAIL)
        self._colours = as_seen(np.array([p.swatches for p in pieces])).reshape(-1, SWATCHES, 3)
        busy = np.linalg.norm(np.diff(self._colours, axis=1), axis=2).mean(axis=1)
        self._busy = np.sqrt(busy + COLOUR_NOISE)
        self._reach = np.full(len(self.flat), np.inf)
        self._keys = np.array([np.iinfo(np.int64).max])  # Of the measured pairs, in order.
        self._measured = np.zeros((1, 4), np.float32)

    def likely_mates(self) -> Numbers:
        """Side × rank: its nearest mates by sketch. Spare places hold the side itself."""
        edges = np.arange(len(self.flat))
        cut = edges[~self.straight]
        count = min(max(PAIRS // len(edges), FEWEST), MOST)
        ours, theirs = (sketches[cut] for sketches in self._sketches)
        found = nearest(ours, theirs, count, self.budget)
        if len(cut) > count:
            furthest = np.linalg.norm(ours[:, None] - theirs[found], axis=2).max(axis=1)
            self._reach[cut] = np.maximum(REACH * furthest, ALWAYS_NEAR)
        if len(cut) > count and self.coloured.any():
            hues = self._colours[cut].reshape(len(cut), 8, -1, 3).mean(axis=2) * COLOUR_SCALE
            ours = np.hstack([ours, hues.reshape(len(cut), -1)])
            theirs = np.hstack([theirs, hues[:, ::-1].reshape(len(cut), -1)])
            found = np.sort(np.hstack([found, nearest(ours, theirs, FEWEST // 2, self.budget)]))
        mates = edges[:, None].repeat(max(found.shape[1], 1), axis=1)
        again = np.diff(found, axis=1, prepend=-1) == 0
        mates[cut, : found.shape[1]] = np.where(again, cut[:, None], cut[found])
        return mates

    def best_errors(self, pieces: Numbers, owners: Numbers) -> Floats:
        """For these pieces, the mean log of the error between their sides and their best mates.

        Pieces with the same owner are not compared. A flat side counts as a middling one.
        """
        edges = (4 * pieces[:, None] + np.arange(4)).ravel()
        mates = nearest(self._sketches[0][edges], self._sketches[1], FEWEST // 3, self.budget)
        straight, edges = self.straight[edges], edges[:, None].repeat(mates.shape[1], axis=1)
        barred = self.barred(edges, mates) | (owners[edges // 4] == owners[mates // 4])
        errors = np.where(barred, NO_FIT, self.measure(edges, mates).error).min(axis=1)
        if not straight.all():
            errors[straight] = 1.5 * np.percentile(errors[~straight], 30)
        return np.asarray(np.log(errors.clip(max=NO_FIT) + 0.002).reshape(-1, 4).mean(axis=1))

    def barred(self, edges: Numbers, mates: Numbers) -> Mask:
        """Whether the two cannot meet at all."""
        return np.asarray(self.straight[edges] | self.straight[mates] | (edges // 4 == mates // 4))

    def may_meet(self, edges: Numbers, mates: Numbers) -> Mask:
        """Whether the two are worth measuring."""
        ours, theirs = self._sketches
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
        error, zoom, gap, colour = np.moveaxis(self._measured[places], -1, 0)
        return Measures(error, np.where(edges < mates, zoom, -zoom), gap, colour)

    def _measure_new(self, keys: Numbers) -> Floats:
        found = np.full((len(keys), 4), np.nan, np.float32)
        for part in blocks(len(keys), 2**14):
            if len(keys) > 2**14:
                self.budget.report("Comparing sides", part.start, len(keys))
            edges, mates, rows = keys[part] >> 32, keys[part] & 0xFFFFFFFF, found[part]
            rows[:, :3].T[:] = compare_shapes(self._ours, self._theirs, edges, mates, self.budget)
            both = self.coloured[edges // 4] & self.coloured[mates // 4]
            backwards = self._colours[:, ::-1]
            edges, mates = edges[both], mates[both]
            apart = compare_colours(self._colours, backwards, edges, mates) + COLOUR_NOISE
            rows[both, 3] = np.log(apart / (self._busy[edges] * self._busy[mates]))
        return found
