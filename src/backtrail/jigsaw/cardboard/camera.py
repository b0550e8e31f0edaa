"""Undo the perspective of a camera that was not held level.

Seen from straight above, the pieces are about equally large all over the picture, and their two
axes are square to each other. The tilt that best restores this is taken, if the pieces leave no
doubt that there is one.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from backtrail.jigsaw.assembly.edges import Floats
from backtrail.jigsaw.cardboard.outlines import Points

MIN_PIECES = 8
"""Fewer pieces cannot tell a tilt from their own differences."""
USUAL_FOCUS = 0.65
"""A phone's focal length, as a share of the picture's diagonal."""
MIN_EVIDENCE = 30.0
"""A tilt must make the pieces so much likelier: twice the log of the ratio."""
MAX_SLANT = 40
"""Beyond so many degrees, the pieces' own thickness hides their far sides."""


class Camera(NamedTuple):
    """The picture's `size`, and the camera's tilt about each axis and the log of its zoom."""

    size: complex
    setting: Floats = np.zeros(3)

    @property
    def slant(self) -> float:
        """In degrees."""
        return float(np.degrees(np.hypot(*self.setting[:2])))

    def from_above(self, points: Points) -> Points:
        """Where the picture's points would be if the camera had been level."""
        if not self.slant:
            return points
        return _from_above((points - self.size / 2) / abs(self.size), self.setting) * abs(self.size)


def find_camera(corners: Points, size: complex) -> Camera:
    """The camera that took a picture of that size, from the corners of its pieces."""
    if len(corners) < MIN_PIECES:
        return Camera(size)
    corners = (corners - size / 2) / abs(size)
    camera = np.zeros(3)
    before = _spreads(_irregularities(corners, camera))
    if not _worth_fitting(corners, before):
        return Camera(size)

    def misfit(camera: Floats, spreads: Floats) -> Floats:
        return np.append(_irregularities(corners, camera) / spreads[:, None], camera[2] / 0.4)

    spreads = before
    for _ in range(2):
        camera = least_squares(misfit, camera, loss="soft_l1", f_scale=2, args=(spreads,)).x
        spreads = _spreads(_irregularities(corners, camera))
    if 2 * len(corners) * np.log(before / spreads).sum() < MIN_EVIDENCE:
        return Camera(size)
    return Camera(size, camera)


def _worth_fitting(corners: Points, spreads: Floats) -> bool:
    """Whether the pieces grow towards one side of the picture at all."""
    centres = corners.mean(axis=1)
    places = np.column_stack([centres.real, centres.imag])
    places -= places.mean(axis=0)
    sizes = _irregularities(corners, np.zeros(3))[0] / spreads[0]
    return bool(np.sum((places @ np.linalg.lstsq(places, sizes)[0]) ** 2) > 5)


def _from_above(points: Points, camera: Floats) -> Points:
    """Where the points would be if the camera were turned level. The centre stays as it is."""
    tilt, focus = complex(*camera[:2]), USUAL_FOCUS * np.exp(camera[2])
    angle = abs(tilt)
    way = tilt / angle if angle else 1
    along = points / way
    depth = 1 - along.real * np.tan(angle) / focus
    return np.asarray((along.real / np.cos(angle) + 1j * along.imag) / depth.clip(0.05) * way)


def _irregularities(corners: Points, camera: Floats) -> Floats:
    """3 × piece: how far each is from the usual area, from square axes, and the usual aspect."""
    first, second, third, fourth = _from_above(corners, camera).T
    ratio = (third + fourth - first - second) / (second + third - first - fourth)
    size = np.log(np.abs(((third - first).conj() * (fourth - second)).imag))
    aspect = np.abs(np.log(np.abs(ratio)))
    return np.array([size - size.mean(), np.angle(ratio / 1j), aspect - aspect.mean()])


def _spreads(irregularities: Floats) -> Floats:
    return np.asarray(1.25 * np.abs(irregularities).mean(axis=1) + 0.003)
