"""Choose a piece's four corners among the bends of its outline.

A corner is a sharp bend between two straight arms, and its arms point at the next corners. The
head of a tab bends as far, but it is round; the lip of a blank may be sharp, but it points amiss.
"""

from functools import cache
from itertools import combinations

import numpy as np

from backtrail.jigsaw.assembly.edges import Floats, Numbers
from backtrail.jigsaw.cardboard.curves import Points, area, resample
from backtrail.jigsaw.cardboard.piece import SIDE_POINTS

RING_POINTS = 512
"""An outline has so many points, so a step is about 1/80 of the way between two corners."""
BENDS = 12
"""The most bends that are considered."""
CHOICES, CLOSE = 3, 1.0
"""The most choices of corners to keep, and how many more faults than the best they may have."""
RIGHT_ANGLE = np.pi / 2
LONGEST_WAY = 3.3
"""A side is at most this many times as long as the straight line between its corners."""
STRAIGHT, FLAT = 0.03, 0.05
"""A side that strays from that line by less than the first share of its length is on the border.
Up to the second it probably is, but some puzzles have a gentle wave in place of a tab."""


def find_corners(ring: Points) -> tuple[Numbers, float]:
    """Choice × 4: places in the ring, the likeliest first. And its faults, best under 1."""
    wrapped = np.concatenate([ring[-16:], ring, ring[:16]])

    def chord(start: int, end: int) -> Points:
        return wrapped[16 + end :][: len(ring)] - wrapped[16 + start :][: len(ring)]

    bend = np.angle(chord(0, 4) / chord(-4, 0))
    peaks = np.flatnonzero((bend > np.roll(bend, 1)) & (bend >= np.roll(bend, -1)) & (bend > 0.3))
    if len(peaks) < 4:
        return np.arange(4)[None], np.inf
    arriving, leaving = chord(-10, -3)[peaks], chord(3, 10)[peaks]
    curl = np.maximum(np.angle(chord(-7, -2) / chord(-13, -7))[peaks], 0)
    curl += np.maximum(np.angle(chord(7, 13) / chord(2, 7))[peaks], 0)
    own = 2 * np.maximum(1.2 - bend[peaks], 0) ** 2 + 0.7 * curl**2
    kept = np.sort(np.argsort(own)[:BENDS])
    peaks, own, arriving, leaving = peaks[kept], own[kept], arriving[kept], leaving[kept]

    # Bend × bend: the faults of a side from one to the other.
    lines = ring[peaks] - ring[peaks, None] + 1e-9
    way = (peaks - peaks[:, None]) % len(ring) * np.abs(chord(0, 1)).mean() / np.abs(lines)
    aim = np.angle(leaving[:, None] / lines) ** 2 + np.angle(arriving / lines) ** 2
    side_faults = own[:, None] + 0.6 * aim + 3 * np.maximum(way - LONGEST_WAY + 0.5, 0) ** 2

    starts = _fours(len(peaks))
    ends = starts[[1, 2, 3, 0]]
    heading = np.angle(lines)[starts, ends]
    skew = (heading[[1, 2, 3, 0]] - heading - RIGHT_ANGLE + np.pi) % (2 * np.pi) - np.pi
    held = (lines[starts[0], starts[2]].conj() * lines[starts[1], starts[3]]).imag / 2
    faults = (side_faults[starts, ends] + skew**2).sum(axis=0)
    # Four tabs make a piece a third larger than its corners hold, and four blanks a third smaller.
    faults += 8 * np.maximum(np.abs(np.log(np.maximum(held / area(ring), 1e-3))) - 0.2, 0) ** 2
    lengths = np.log(np.abs(lines))[starts, ends]
    faults += 2 * ((lengths[0] - lengths[2]) ** 2 + (lengths[1] - lengths[3]) ** 2)
    best = np.flatnonzero(faults <= faults.min() + CLOSE)
    best = best[faults[best].argsort()[:CHOICES]]
    return peaks[starts[:, best]].T, float(faults[best[0]])


@cache
def _fours(count: int) -> Numbers:
    """4 × choice: every four of so many bends, in order."""
    return np.array(list(combinations(range(count), 4))).T.copy()


def cut_sides(ring: Points, corners: Numbers) -> Points:
    """4 × SIDE_POINTS: the ring from each corner to the next."""
    twice = np.concatenate([ring, ring])
    ends = np.append(corners[1:], corners[0] + len(ring))
    parts = (twice[start : end + 1] for start, end in zip(corners, ends, strict=True))
    return np.array([resample(part, SIDE_POINTS) for part in parts])


def bulges(sides: Points) -> Floats:
    """How far each side strays from a straight line, as a share of its length. A tab is over 0."""
    inner = sides[..., 2:-2]  # A corner may be worn.
    height = -((inner - inner[..., :1]) / (inner[..., -1:] - inner[..., :1] + 1e-9)).imag
    highest, lowest = height.max(axis=-1), height.min(axis=-1)
    return np.asarray(np.where(highest > -lowest, highest, lowest))
