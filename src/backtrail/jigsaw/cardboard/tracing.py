"""Move rough outlines onto the edge of the printed face, past shadows and the cardboard's side.

Each outline is an active contour, solved by dynamic programming (Amini, Weymouth and Jain, 1990).
Every point may slide along its normal, and the best smooth path is taken: one that follows a sharp
edge, and that has print inside it and none outside.

What print looks like is learnt from the photo. The picture on a puzzle takes no notice of the
cuts, so its colours are as common at a piece's rim as further in. Whatever colour is commoner at
the rim is background, shadow or bare cardboard.

Dark print cannot be told from a shadow beside it. But how deep the shadow is depends only on which
way the rim faces, and where in the photo it lies. So that is fitted to all the pieces together,
and trimmed from each, before the last and stiffest contour.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Floats, Numbers, blocks
from backtrail.jigsaw.cardboard.background import Background
from backtrail.jigsaw.cardboard.outlines import (
    Outline,
    Points,
    area,
    as_pairs,
    outward,
    resample_ring,
    unit,
)

Rings = Sequence[Points]


class Pass(NamedTuple):
    """One move of the contours. `offsets` are outwards, in hundredths of a piece's width."""

    points: int
    offsets: Floats
    stiffness: float = 0.0
    """The cost of sliding one hundredth further than the point before."""
    colour_weight: float = 0.5
    """What a hundredth of print gains by being inside, where the sharpest edge gains 1."""


SILHOUETTE = (Pass(192, np.arange(-7, 2.1, 1.0), 0.1), Pass(384, np.arange(-2.75, 2.3, 0.6), 0.4))
"""First, onto the rim of the piece and its shadow together."""
SHADOW_DEPTH = Pass(128, np.arange(-13, 1.1, 1.0), 0.06)
"""Then freely inwards, only to measure how deep the shadow is."""
FACE = Pass(384, np.arange(-2.75, 2.8, 0.5), 2.5, 0.35)
"""Last, with the shadow trimmed, onto the edge of the print."""
CHECK = Pass(128, np.array([-22, -2.5, 2.5, 7.5]))
"""Where the result is looked at: deep inside, on both sides of the edge, and beyond it."""
LEEWAY = 4.0
"""A piece's own shadow depth counts only by as much more than this as it is unusual."""
RIM, INTERIOR = np.array([[-6, -4, -2, 0, 2], [-22, -20, -18, -16, -14]])
"""Where the colours are learnt, in the same units."""
BINS, BINS_A_ROOT = 24, 0.7
"""The histogram has so many bins on each axis, which go by the square root of the level."""
RARE = 0.0001
"""A colour that is rarer than this, as a glint on the cut is, counts as print."""
LIKE_BACKGROUND = 25
"""A silhouette leaves out the colours that are within so many levels of the background."""
MIN_EDGE = 6
"""An edge changes the colour by so many levels at least, and a glare has none."""
BATCH = 128


class Sampler:
    """Reads a picture's colours between its pixels."""

    def __init__(self, image: Image.Image) -> None:
        self.width, self.height = image.size
        self._packed = np.frombuffer(image.convert("RGB").tobytes("raw", "RGBX"), np.uint32)

    def __call__(self, points: Points) -> Floats:
        """RGB × the shape of `points`. As `map_coordinates`, but all channels in one look-up."""
        x = (points.real.astype(np.float32) - 0.5).clip(0, max(self.width - 1.01, 0))
        y = (points.imag.astype(np.float32) - 0.5).clip(0, max(self.height - 1.01, 0))
        left, top = np.floor(x), np.floor(y)
        first, x, y = top.astype(np.intp) * self.width + left.astype(np.intp), x - left, y - top
        colours = np.zeros((3, *points.shape), np.float32)
        for row, share in ((first, 1 - y), (first + self.width, y)):
            for index, weight in ((row, share * (1 - x)), (row + 1, share * x)):
                pixels = self._packed.take(index, mode="clip")[..., None].view(np.uint8)
                for channel in range(3):
                    colours[channel] += pixels[..., channel] * weight
        return colours


class Tracer:
    """Traces outlines in one picture, and learns more of its colours from each."""

    def __init__(self, image: Image.Image, background: Background, budget: Budget) -> None:
        self.colours_at, self.budget = Sampler(image), budget
        self._background, self._axes = Sampler(background.colours), background.axes
        self._to_background = background.colours.width / image.width
        self._counts = np.zeros((2, BINS, BINS, BINS))
        self._shadows: list[Floats] = []

    def trace(self, rings: Sequence[Points]) -> list[Outline]:
        batches = [rings[part] for part in blocks(len(rings), BATCH)]
        not_background = self._learn_background(batches[0])
        for step in SILHOUETTE:
            batches = [self._slide(batch, step, not_background)[0] for batch in batches]
        votes = self._learn_colours(batches)
        outlines: list[Outline] = []
        for batch in batches:
            batch = self._slide(self._without_shadow(batch, votes), FACE, votes)[0]
            deep, inside, outside, beyond = self._profiles(batch, CHECK)[1].swapaxes(0, 1)
            edges, contrasts = np.linalg.norm([inside - outside, deep - beyond], axis=1)
            blurs = (edges < np.maximum(contrasts / 3, MIN_EDGE)).mean(axis=1)
            is_print = np.minimum(votes, not_background).take(_bins(beyond)) > 0
            outlines += map(Outline.of, batch, blurs, is_print.mean(axis=1))
        return outlines

    def _learn_background(self, batch: Rings) -> Floats:
        """For each bin of colours, a vote from -1 for the background to 1 for anything else."""
        grain = np.percentile(np.abs(self._profiles(batch, CHECK)[1][:, -1]), 40, axis=(1, 2))
        levels = ((np.indices((BINS,) * 3).T - BINS / 2) / BINS_A_ROOT) ** 2
        distances = np.linalg.norm(levels / np.maximum(4 * grain, LIKE_BACKGROUND), axis=-1).T
        return np.asarray((distances - 1).clip(max=1), np.float32, order="C")

    def _learn_colours(self, batches: list[Rings]) -> Floats:
        """For each bin of colours, a vote from 1 for print to -1 for anything else."""
        for batch in batches:
            for counts, offsets in zip(self._counts, (RIM, INTERIOR), strict=True):
                bins = _bins(self._profiles(batch, Pass(128, offsets))[1])
                counts += np.bincount(bins.ravel(), minlength=BINS**3).reshape(counts.shape)
        counts = ndimage.gaussian_filter(self._counts, (0, 0.6, 0.6, 0.6))
        rim, interior = counts + RARE * counts[0].sum()
        votes = np.log(interior / rim).clip(-1.5, 0) / 0.75 + 1
        # A printed border is commoner at the rim too. But no shadow is brighter than the table.
        votes[int(_bins(np.array([3.0 * LIKE_BACKGROUND, 0, 0]))) // BINS**2 :] = 1
        return np.asarray(votes, np.float32)

    def _without_shadow(self, batch: Rings, votes: Floats) -> Rings:
        """Each ring trimmed as the photo's others are, or further where its own colours insist."""
        own = self._slide(batch, SHADOW_DEPTH, votes)[1]
        rings, normals = _normals(batch, 2 * SHADOW_DEPTH.points)
        terms = self._shadow_terms(rings, normals)
        self._shadows.append(np.dstack([terms[:, ::2], own]).reshape(own.size, -1))
        usual = terms @ self._fit_shadow()
        extra = ndimage.gaussian_filter1d(own.repeat(2, axis=1) - usual, 1.5, mode="wrap")
        moved = rings + normals * (usual + extra - extra.clip(-LEEWAY, LEEWAY))
        return _without_loops(moved, normals)

    def _fit_shadow(self) -> Floats:
        """The weights of `_shadow_terms` that give the face's offset, with least absolute error."""
        samples = np.concatenate(self._shadows[:3])
        terms, offsets, weights = samples[:, :-1], samples[:, -1], np.ones(len(samples))
        for _ in range(4):
            weighted = terms.T * weights
            fit = np.linalg.solve(weighted @ terms + np.eye(len(weighted)), weighted @ offsets)
            weights = 1 / np.maximum(np.abs(terms @ fit - offsets), 0.3)
        return fit

    def _shadow_terms(self, rings: Points, normals: Points) -> Floats:
        """Ring × point × term: a Fourier series in the normal's angle, that varies with place."""
        size = complex(self.colours_at.width, self.colours_at.height)
        places = as_pairs((rings.mean(axis=1) - size / 2) / abs(size))
        powers = unit(normals)[..., None] ** np.arange(5)
        waves = np.dstack([powers.real, powers.imag[..., 1:]])
        trends = np.c_[np.ones(len(rings)), places]
        return np.reshape(np.einsum("rpw,rt->rpwt", waves, trends), (*rings.shape, -1))

    def _profiles(self, batch: Rings, step: Pass) -> tuple[Points, Floats]:
        """Offset × ring × point: places across the rings. And axis × the same: their colours."""
        self.budget.check()
        rings, normals = _normals(batch, step.points)
        places = rings + normals * step.offsets.astype(np.float32)[:, None, None]
        change = self.colours_at(places) - self._background(
            rings[None, :, ::16] * self._to_background
        ).repeat(16, axis=-1)
        change += np.roll(change, 1, axis=-1) + np.roll(change, -1, axis=-1)  # Less grain.
        return places, np.tensordot(self._axes / 3, change, 1)

    def _slide(self, rings: Rings, step: Pass, votes: Floats) -> tuple[Rings, Floats]:
        """The better rings, and each point's offset."""
        places, colours = self._profiles(rings, step)
        spacing = float(step.offsets[1] - step.offsets[0])
        edges = np.sqrt((np.diff(colours, axis=1) ** 2).sum(axis=0)) / spacing
        sharpness = np.sqrt(edges / (edges.max(axis=0) + 4))

        # Where the print itself looks like shadow or background, its colour says nothing.
        vote = votes.take(_bins(colours))
        unlike = np.sqrt(((colours - colours[:, :1]) ** 2).sum(axis=0))
        vote = np.maximum(vote, np.maximum(0.3 - unlike / 25, -1))
        # Where two pieces touch there is no end to the print, and no gain in moving outwards.
        vote[(step.offsets > 0)[:, None, None] & (vote > 0).all(axis=0)] = -0.2
        gains = sharpness + step.colour_weight * spacing * vote[:-1].cumsum(axis=0)
        path = _best_paths(gains, step.stiffness * spacing**2)

        near = (path + np.arange(-1, 2)[:, None, None]).clip(0, len(edges) - 1)
        pull = np.take_along_axis(edges, near, axis=0) ** 2 + 1e-3
        between = ndimage.gaussian_filter1d((pull * near).sum(0) / pull.sum(0), 1, mode="wrap")
        moved = places[0] + (places[1] - places[0]) * (between + 0.5)
        return _without_loops(moved, places[1] - places[0]), step.offsets[0] + spacing * (
            between + 0.5
        )


def _normals(batch: Rings, count: int) -> tuple[Points, Points]:
    """Ring × point: so many points round each ring, and normals a hundredth of its width long."""
    rings = np.array([resample_ring(ring, 2 * count) for ring in batch], np.complex64)
    rings = ndimage.gaussian_filter1d(rings, count / 200, mode="wrap")[:, ::2]
    gentle = ndimage.gaussian_filter1d(rings, count / 200, mode="wrap")
    # However small a piece is, its edge is a pixel or two wide.
    hundredths = np.array(
        [max(math.sqrt(abs(area(ring))) / 100, 0.8) for ring in rings], np.float32
    )
    return rings, outward(gentle) * hundredths[:, None]


def _without_loops(moved: Points, normals: Points) -> Rings:
    """At a sharp bend, points that move along their normals pass each other. Leave those out."""
    forwards = (outward(moved) * normals.conj()).real > 0
    return [r[kept] if kept.mean() > 0.5 else r for r, kept in zip(moved, forwards, strict=True)]


def _bins(colours: Floats) -> Numbers:
    """The histogram's bin for each colour. Bins are finest near the background's own."""
    scaled = np.sign(colours) * np.sqrt(np.abs(colours)) * np.float32(BINS_A_ROOT) + np.float32(
        BINS / 2 + 0.5
    )
    light, first, second = scaled.clip(0, BINS - 1).astype(np.intp)
    return np.asarray((light * BINS + first) * BINS + second)


def _best_paths(gains: Floats, stiffness: float) -> Numbers:
    """Ring × point: the offsets that gain most, by Viterbi's algorithm. Sliding apart costs."""
    lap = 12  # A ring has no end, so the path runs a little further than once round.
    gains = np.moveaxis(np.concatenate([gains[..., -lap:], gains, gains[..., :lap]], -1), -1, 0)
    offsets = np.arange(gains.shape[1])
    costs = (stiffness * (offsets[:, None] - offsets) ** 2).astype(np.float32)
    totals = gains.astype(np.float32, order="C")
    ways = np.empty((len(offsets), *totals[0].shape), np.float32)
    for point in range(1, len(totals)):
        np.subtract(totals[point - 1][:, None], costs[..., None], out=ways)
        totals[point] += np.maximum.reduce(ways)
    path = [totals[-1].argmax(axis=0)]
    for total in totals[-2::-1]:
        path.append((total - costs.take(path[-1], axis=1)).argmax(axis=0))
    return np.array(path[::-1][lap:-lap]).T
