"""Geometry on curves whose points are complex numbers. Multiplying turns and scales them."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backtrail.jigsaw.assembly.edges import Floats

Points = NDArray[np.complexfloating[Any, Any]]


def area(ring: Points) -> float:
    """The area inside a closed curve: positive if it runs clockwise on the screen.

    >>> area(np.array([0, 2, 2 + 3j, 3j]))
    6.0
    """
    return float(np.vdot(ring, _ahead(ring)).imag / 2)


def centroid(ring: Points) -> complex:
    """The centre of gravity of what is inside a closed curve."""
    ahead = _ahead(ring)
    slices = (ring.conj() * ahead).imag
    return complex(((ring + ahead) * slices).sum() / (3 * slices.sum()))


def _ahead(ring: Points) -> Points:
    return np.concatenate([ring[1:], ring[:1]])  # Several times as quick as `np.roll`.


def resample(path: Points, count: int) -> Points:
    """Points at equal steps along an open curve, from one end to the other.

    >>> resample(np.array([0, 3, 3 + 1j]), 3).tolist()
    [0j, (2+0j), (3+1j)]
    """
    along = np.concatenate([[0], np.abs(path[1:] - path[:-1]).cumsum()])
    return np.asarray(np.interp(np.arange(count) * (along[-1] / (count - 1)), along, path))


def resample_ring(ring: Points, count: int) -> Points:
    """Points at equal steps round a closed curve."""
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


def as_pairs(points: Points) -> Floats:
    """Points as `[x, y]`."""
    return np.stack([points.real, points.imag], axis=-1)
