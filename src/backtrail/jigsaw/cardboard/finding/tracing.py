"""From a mask to a piece's exact outline, a measure of how clean it is, and its colours."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp
from scipy import ndimage

from backtrail.io.pixels import Pixels
from backtrail.jigsaw.assembly.edges import Floats, Mask, Numbers
from backtrail.jigsaw.cardboard.curves import (
    Points,
    area,
    centroid,
    outward,
    resample_ring,
    smooth_ring,
    unit,
)
from backtrail.jigsaw.cardboard.finding.corners import (
    RING_POINTS,
    bulges,
    cut_sides,
    find_corners,
)

MOST_FAULTS = 6.0
"""An outline whose best corners have more faults is no four-sided piece."""
KNOB = 0.1
"""A piece has a side that bulges by this share of its length at least."""
NICK = 0.7
"""An inward bend of more radians than this, within a few steps, is no part of the cut."""
PROBES = np.arange(-4, 4.1, 1.0)
"""The edge is looked for at these distances from the mask's rim, in pixels."""
INSETS = np.array([0.02, 0.03, 0.04])
"""Colours are read so far inside, as shares of the piece's width: past the cut's own shine."""


@dataclass(frozen=True, eq=False)
class Tracing:
    """An outline, in the pixels of the picture that was traced."""

    ring: Points
    choices: Numbers
    """Where its corners may be, as `find_corners` gives them."""
    faults: float
    """Of the corners."""
    blur: float
    """The share of the outline that runs where the picture has no sharp edge."""
    misplaced: float = 0.0
    """How much of it has cardboard outside, or shadow inside."""

    @property
    def corners(self) -> Points:
        return np.asarray(self.ring[self.choices[0]])

    @cached_property
    def sides(self) -> Points:
        return cut_sides(self.ring, self.choices[0])

    def with_other_corners(self) -> list["Tracing"]:
        return [replace(self, choices=choice[None]) for choice in self.choices[1:]]

    @cached_property
    def area(self) -> float:
        return area(self.ring)

    @cached_property
    def centre(self) -> complex:
        return centroid(self.ring)

    @cached_property
    def nicks(self) -> float:
        """How much it bends sharply inwards, as no die cuts: at a bite, or between two pieces."""
        gentle = smooth_ring(self.ring, 1)
        chords = np.roll(gentle, -3) - gentle
        return float(np.maximum(-np.angle(chords * np.roll(chords, 3).conj()) - NICK, 0).sum())

    @cached_property
    def flaws(self) -> float:
        """All that is wrong with it, wiggles included."""
        wiggle = _turning(smooth_ring(self.ring, 1)) - _turning(smooth_ring(self.ring, 4))
        return self.faults / 2 + 5 * self.blur + self.misplaced + wiggle + min(self.nicks, 3)

    @cached_property
    def is_piece(self) -> bool:
        """Whether it has four sides, not all of them flat or bowed as a label's or a coin's are."""
        if self.faults >= MOST_FAULTS or np.abs(bulges(self.sides)).max() < KNOB:
            return False
        return _turning(smooth_ring(self.ring, 8)) > 1.3


def trace(pixels: Pixels, mask: Mask, origin: complex) -> Tracing:
    """Follow the mask, whose top left pixel is at `origin`, and then the sharp edge near it."""
    ring = smooth_ring(resample_ring(_rim(mask), RING_POINTS), 1) + origin
    ring, blur = _snapped(pixels, ring)
    return _measured(ring, blur)


def trace_silhouette(cover: Pixels, origin: complex) -> Tracing:
    """Follow the line where pixels are half covered."""
    return _measured(_rim(cover) + origin, 0)


def share_on(tracing: Tracing, mask: Mask, origin: complex, reach: float) -> float:
    """The share of the outline that has the mask so many pixels outside it."""
    starts, middles, ends = tracing.ring[:-4:4], tracing.ring[2:-2:4], tracing.ring[4::4]
    probes = middles + unit(ends - starts) * -1j * reach - origin
    rows = probes.imag.astype(np.intp).clip(0, mask.shape[0] - 1)
    return float(mask[rows, probes.real.astype(np.intp).clip(0, mask.shape[1] - 1)].mean())


def _rim(cover: Pixels) -> Points:
    """The longest contour at a half, clockwise. The middle of the first pixel is (0.5, 0.5)."""
    heights = np.zeros((cover.shape[0] + 2, cover.shape[1] + 2))
    heights[1:-1, 1:-1] = cover
    y, x = np.indices(heights.shape, float)
    # `contour_generator` would spend longer on checking the heights than this does on tracing.
    lines = SerialContourGenerator(
        x,
        y,
        heights,
        np.ma.nomask,  # type: ignore[arg-type]
        corner_mask=False,
        line_type=LineType.Separate,
        fill_type=FillType.OuterOffset,
        quad_as_tri=False,
        z_interp=ZInterp.Linear,
    ).lines(0.5)
    ring = max(map(np.asarray, lines), key=len).view(complex)[:, 0] - (0.5 + 0.5j)
    return np.asarray(ring if area(ring) > 0 else ring[::-1])


def _snapped(pixels: Pixels, ring: Points) -> tuple[Points, float]:
    """Move each point to the steepest change of colour near it, which no threshold can bias."""
    normals = outward(smooth_ring(ring, 1.5))
    profiles = colours_at(pixels, ring[:, None] + normals[:, None] * PROBES)
    slopes = np.linalg.norm(np.diff(profiles, axis=1), axis=-1)
    slopes = ndimage.uniform_filter1d(slopes, 3, axis=0, mode="wrap") + 1e-3
    places = (PROBES[1:] + PROBES[:-1]) / 2
    pull = (slopes * np.exp(-(places**2) / 8)) ** 3
    shift = ndimage.gaussian_filter1d(pull @ places / pull.sum(axis=1), 1.5, mode="wrap")
    height, width, _ = pixels.shape
    gaps = np.min([ring.real, ring.imag, width - ring.real, height - ring.imag], axis=0)
    shift[gaps < 0.5] = 0  # The picture's border has no edge to find.
    near = np.abs(places) < 2
    soft = slopes[:, near].max(axis=1) < 1.5 * slopes[:, ~near].mean(axis=1) + 1
    return ring + normals * shift, float(soft.mean())


def _measured(ring: Points, blur: float) -> Tracing:
    ring = resample_ring(ring, RING_POINTS)
    return Tracing(ring, *find_corners(smooth_ring(ring, 1)), blur)


def _turning(ring: Points) -> float:
    steps = np.diff(ring)
    return float(np.abs(np.angle(steps[1:] * steps[:-1].conj())).sum() / (2 * np.pi))


def colours_at(pixels: Pixels, points: Points) -> Floats:
    """The colour at each point, between pixels too."""
    places = np.array([points.imag, points.real]) - 0.5
    planes = [
        ndimage.map_coordinates(pixels[..., channel], places, np.float32, order=1, mode="nearest")
        for channel in range(pixels.shape[-1])
    ]
    return np.stack(planes, axis=-1)


def read_swatches(pixels: Pixels, tracing: Tracing) -> Floats:
    """4 × SWATCHES × RGB: the colours just inside each side."""
    depths = np.maximum(INSETS * np.sqrt(tracing.area), [1.5, 2, 2.5])
    points = tracing.sides - outward(tracing.sides) * depths[:, None, None]
    colours = colours_at(pixels, points).mean(axis=0)
    colours = (colours[:, ::2] + colours[:, 1::2]) / 2
    return np.broadcast_to(colours, (*colours.shape[:2], 3))
