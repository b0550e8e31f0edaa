"""Curves, and the outline of a piece with its four corners.

Points are complex numbers, `x + y * 1j` with y downwards, so multiplying turns and scales them. A
ring is a closed curve that runs clockwise on the screen.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations
from typing import Any

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp
from numpy.typing import NDArray

from backtrail.jigsaw.assembly.edges import Floats, Numbers

Points = NDArray[np.complexfloating[Any, Any]]

RING_POINTS = 512
"""An outline has so many points, so a step is about 1/80 of the way between two corners."""
SIDE_POINTS = 64
MAX_BENDS = 12
"""The corners are chosen among so many bends."""
MAX_CORNER_CHOICES = 5
MAX_CORNER_COST, MAX_FLAWS = 7.0, 12.0
"""An outline whose best four corners cost more is no piece, nor is one with more flaws."""
MAX_BLUR = 0.5
"""Nor is one with more of its length on no sharp edge: that is a glare or a shadow."""
MIN_TAB = 0.1
"""A piece has a side that bulges by this share of its length at least."""
NOTCH = 0.7
"""An inward bend of more radians than this, within a few steps, is no part of the cut."""


def area(ring: Points) -> float:
    """The area inside a closed curve: positive if it runs clockwise.

    >>> area(np.array([0, 2, 2 + 3j, 3j]))
    6.0
    """
    return float(np.vdot(ring, _ahead(ring)).imag / 2)


def centroid(ring: Points) -> complex:
    """The centre of gravity of what is inside a closed curve."""
    ahead = _ahead(ring)
    slices = (ring.conj() * ahead).imag
    return complex(((ring + ahead) * slices).sum() / (3 * slices.sum()))


def perimeter(ring: Points) -> float:
    return float(np.abs(_ahead(ring) - ring).sum())


def _ahead(ring: Points, steps: int = 1) -> Points:
    return np.concatenate([ring[steps:], ring[:steps]])  # Several times as quick as `np.roll`.


def resample(path: Points, count: int) -> Points:
    """Points at equal steps along an open curve, from one end to the other.

    >>> resample(np.array([0, 3, 3 + 1j]), 3).tolist()
    [0j, (2+0j), (3+1j)]
    """
    along = np.concatenate([[0], np.abs(path[1:] - path[:-1]).cumsum()])
    return np.asarray(np.interp(np.arange(count) * (along[-1] / (count - 1)), along, path))


def resample_ring(ring: Points, count: int) -> Points:
    return resample(np.append(ring, ring[0]), count + 1)[:-1]


def smooth_ring(ring: Points, steps: float) -> Points:
    """A closed curve without its wiggles of under so many steps."""
    bell = _bell(steps)
    reach = len(bell) // 2
    return np.convolve(np.concatenate([ring[-reach:], ring, ring[:reach]]), bell, "valid")


@cache
def _bell(spread: float) -> Floats:
    bell = np.exp(-0.5 * (np.arange(-int(3 * spread), int(3 * spread) + 1) / spread) ** 2)
    return np.asarray(bell / bell.sum())


def unit(vectors: Points) -> Points:
    """The same directions, with length 1."""
    return np.asarray(vectors / (np.abs(vectors) + 1e-12))


def outward(paths: Points) -> Points:
    """The normals of clockwise curves, which run along the last axis."""
    return unit(np.gradient(paths, axis=-1)) * -1j


def similarity(points: Points, targets: Points) -> tuple[Points, Points]:
    """The factor and shift that take `points` nearest to `targets`, along the last axis.

    >>> factor, shift = similarity(np.array([0, 1 + 0j]), np.array([5, 5 + 2j]))
    >>> complex(factor), complex(shift)
    (2j, (5+0j))
    """
    middle, goal = points.mean(axis=-1), targets.mean(axis=-1)
    centred = points - middle[..., None]
    factor = np.vecdot(centred, targets) / np.vecdot(centred, centred)
    return factor, goal - factor * middle


def affine_between(points: Points, targets: Points) -> Points:
    """The three terms for `transformed` that take `points` nearest to `targets`."""
    return np.linalg.lstsq(np.c_[as_pairs(points), np.ones(len(points))], targets)[0]


def transformed(points: Points, affine: Points) -> Points:
    return np.asarray(points.real * affine[0] + points.imag * affine[1] + affine[2])


def as_pairs(points: Points) -> Floats:
    """Points as `[x, y]`."""
    return np.stack([points.real, points.imag], axis=-1)


def contours(cover: NDArray[Any]) -> list[Points]:
    """The lines where pixels are half covered, the longest first, with the cover on their right.

    The middle of the first pixel is (0.5, 0.5).
    """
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
    rings = [np.asarray(line).view(complex)[:, 0] - (0.5 + 0.5j) for line in lines]
    return sorted(rings, key=len, reverse=True)


def bulges(sides: Points) -> Floats:
    """How far each side strays from a straight line, as a share of its length. A tab is over 0."""
    inner = sides[..., 5:-5]  # A corner may be worn, or round.
    height = -((inner - inner[..., :1]) / (inner[..., -1:] - inner[..., :1] + 1e-9)).imag
    highest, lowest = height.max(axis=-1), height.min(axis=-1)
    return np.asarray(np.where(highest > -lowest, highest, lowest))


@dataclass(frozen=True, eq=False)
class Outline:
    """A ring that may be a piece's."""

    ring: Points
    corner_choices: Numbers
    """Choice × 4: where in the ring its corners may be, the likeliest first."""
    corner_cost: float
    """How unlike a piece's the likeliest are. It is under 1 for most pieces."""
    blur: float
    """The share of the ring that runs where the picture has no sharp edge."""
    print_outside: float
    """The share of it that has print just outside."""

    @classmethod
    def of(cls, ring: Points, blur: float = 0.0, print_outside: float = 0.0) -> "Outline":
        ring = resample_ring(ring, RING_POINTS)
        return cls(ring, *_find_corners(smooth_ring(ring, 1)), blur, print_outside)

    @property
    def corners(self) -> Points:
        return np.asarray(self.ring[self.corner_choices[0]])

    @cached_property
    def sides(self) -> Points:
        """4 × SIDE_POINTS: the ring from each corner to the next."""
        starts, twice = self.corner_choices[0], np.tile(self.ring, 2)
        ends = np.append(starts[1:], starts[0] + len(self.ring))
        parts = (twice[start : end + 1] for start, end in zip(starts, ends, strict=True))
        return np.array([resample(part, SIDE_POINTS) for part in parts])

    def with_other_corners(self) -> list["Outline"]:
        return [replace(self, corner_choices=choice[None]) for choice in self.corner_choices[1:]]

    @cached_property
    def area(self) -> float:
        return area(self.ring)

    @cached_property
    def centre(self) -> complex:
        return centroid(self.ring)

    @cached_property
    def heights(self) -> Floats:
        """Of its tabs and blanks, the least first. A flat side's is under `MIN_TAB`."""
        return np.sort(np.abs(bulges(self.sides)))

    @cached_property
    def flaws(self) -> float:
        """All that is unlike a die's cut: odd corners, wiggles, notches, and a missing edge."""
        gentle = smooth_ring(self.ring, 1)
        chords = _ahead(gentle, 3) - gentle
        notches = np.maximum(-np.angle(chords * _ahead(chords, -3).conj()) - NOTCH, 0).sum()
        wiggles = _turning(gentle) - _turning(smooth_ring(self.ring, 4))
        misplaced = 10 * (self.blur + self.print_outside)
        return float(self.corner_cost / 2 + misplaced + wiggles + min(notches, 3))

    @cached_property
    def is_piece(self) -> bool:
        """Whether it has four sides, not all of them flat or bowed as a label's or a coin's are."""
        if self.corner_cost >= MAX_CORNER_COST or self.blur > MAX_BLUR or self.flaws > MAX_FLAWS:
            return False
        return bool(self.heights[3] >= MIN_TAB) and _turning(smooth_ring(self.ring, 8)) > 1.3


def _turning(ring: Points) -> float:
    """How many full turns the ring makes, to the left and to the right together."""
    steps = ring[1:] - ring[:-1]
    return float(np.abs(np.angle(steps[1:] * steps[:-1].conj())).sum() / (2 * np.pi))


def _find_corners(ring: Points) -> tuple[Numbers, float]:
    """The best choices of four bends, and the cost of the first.

    A corner is a sharp bend between two straight arms, and its arms point at the next corners. The
    head of a tab bends as far, but is round. The lip of a blank is sharp, but one arm hooks in.
    """

    def chord(start: int, end: int) -> Points:
        return _ahead(ring, end) - _ahead(ring, start)

    bend = np.angle(chord(0, 4) * chord(-4, 0).conj())
    peaks = np.flatnonzero((bend > np.roll(bend, 1)) & (bend >= np.roll(bend, -1)) & (bend > 0.15))
    if len(peaks) < 4:
        return np.arange(4)[None], np.inf
    curl = np.maximum(np.angle(chord(-7, -2)[peaks] / chord(-13, -7)[peaks]), 0)
    curl += np.maximum(np.angle(chord(7, 13)[peaks] / chord(2, 7)[peaks]), 0)
    hook = np.minimum(np.angle(chord(-10, -3)[peaks] / chord(-19, -12)[peaks]), 0) ** 2
    hook += np.minimum(np.angle(chord(12, 19)[peaks] / chord(3, 10)[peaks]), 0) ** 2
    own = 1.5 * np.maximum(1.2 - bend[peaks], 0) ** 2 + 0.7 * curl**2 + 0.8 * hook
    kept = np.sort(np.argsort(own)[:MAX_BENDS])
    peaks, own = peaks[kept], own[kept]

    # Bend × bend: the cost of a side from one to the other.
    lines = ring[peaks] - ring[peaks, None] + 1e-9
    detour = (peaks - peaks[:, None]) % len(ring) * np.abs(chord(0, 1)).mean() / np.abs(lines)
    arriving, leaving = chord(-10, -3)[peaks], chord(3, 10)[peaks]
    aim = np.angle(leaving[:, None] / lines) ** 2 + np.angle(arriving / lines) ** 2
    side_costs = own[:, None] + 0.6 * aim + 3 * np.maximum(detour - 2.8, 0) ** 2

    starts = _fours(len(peaks))
    ends = starts[[1, 2, 3, 0]]
    heading = np.angle(lines)[starts, ends]
    skew = (heading[[1, 2, 3, 0]] - heading + np.pi / 2) % (2 * np.pi) - np.pi
    costs = (side_costs[starts, ends] + skew**2).sum(axis=0)
    # Four tabs make a piece a third larger than its corners hold, and four blanks a third smaller.
    held = (lines[starts[0], starts[2]].conj() * lines[starts[1], starts[3]]).imag / 2
    costs += 8 * np.maximum(np.abs(np.log(np.maximum(held / area(ring), 1e-3))) - 0.2, 0) ** 2
    lengths = np.log(np.abs(lines))[starts, ends]
    costs += 2 * ((lengths[0] - lengths[2]) ** 2 + (lengths[1] - lengths[3]) ** 2)
    best = np.flatnonzero(costs <= 1.4 * costs.min() + 1)
    best = best[costs[best].argsort()[:MAX_CORNER_CHOICES]]
    return peaks[starts[:, best]].T, float(costs[best[0]])


@cache
def _fours(count: int) -> Numbers:
    """4 × choice: every four of so many bends, in order."""
    return np.array(list(combinations(range(count), 4))).T.copy()
