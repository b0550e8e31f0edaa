"""The background of a photo, and how strongly each pixel stands out from it.

Its colour differs from place to place, as the light does, and it has a grain of its own, as a
carpet has. So a pixel's saliency is counted in units of that grain: 1 is just more than chance.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from backtrail.jigsaw.assembly.edges import Floats, Mask

CELLS = 40
"""The background's colour is worked out in so many cells along the picture."""
SHADOW, GLARE = 0.15, 0.05
"""A pixel that is only darker, or brighter, by this share of the light, has a saliency of 1."""
SHADOW_TINT = 0.06
"""A shadow takes some colour from what casts it: about this share of its depth."""


@dataclass(frozen=True)
class Background:
    """A tiny picture of the background alone, and a mask of where it lies `bare`."""

    colours: Image.Image
    bare: Image.Image

    @property
    def axes(self) -> Floats:
        """3 × RGB: the way in which more light changes the background, and two ways across that."""
        lit = np.asarray(self.colours).mean(axis=(0, 1)) + 8
        axes = np.linalg.svd(lit[None])[2]
        return np.asarray(axes * np.sign(axes[0, 0]), np.float32)

    def saliency(self, image: Image.Image) -> Floats:
        """For each pixel of the picture, at any size: the most that one of four cues says.

        They are its tint, its brightness, an edge, and a smoothness that the background lacks. The
        edge closes the outline where the print has the background's own colour.
        """
        bare = np.asarray(self.bare.resize(image.size, Image.Resampling.NEAREST))
        sample = np.flatnonzero(bare)[:: 1 + bare.size // 20_000]

        def grain(values: Floats) -> float:
            return float(np.percentile(np.abs(values.take(sample)), 80)) if len(sample) else 1

        expected = _planes(self.colours.resize(image.size, Image.Resampling.BILINEAR))
        change = np.tensordot(self.axes, _planes(image) - expected, 1)
        detail = np.abs(change - _blurred(change)).sum(axis=0)
        for _ in range(_smoothing(grain(detail))):
            change = _blurred(change)
        light, *tints = change
        shade = np.maximum(-light, 0)
        tint = np.sqrt(sum((tint / (3 + 2.5 * grain(tint))) ** 2 for tint in tints))
        lit = np.tensordot(self.axes[0], expected, 1)
        brightness = np.maximum(
            light / (5 + 2.5 * grain(light) + GLARE * lit),
            shade / (5 + 2.5 * grain(light) + SHADOW * lit),
        )
        edge = np.minimum(detail, np.abs(change).sum(axis=0)) / (2 + 3 * grain(detail))
        roughness = _blurred(_blurred(detail))
        smoothness = grain(roughness) / (2.5 * roughness + 3)
        tint /= 1 + SHADOW_TINT / 3 * shade
        return np.asarray(np.maximum.reduce([tint, brightness, edge, smoothness]))


def guess_backgrounds(small: Image.Image) -> Iterator[Background]:
    """What the background of a small copy of the picture may be, the likeliest first.

    It is usually the widest smooth region. But in a close-up that may be the piece, and then the
    background is what lies along the border.
    """
    pixels = _planes(small)
    for _ in range(_smoothing(float(np.percentile(_slope(pixels), 20)))):
        pixels = _blurred(pixels)
    slope = _slope(pixels)
    tolerance = 3 + 2.5 * float(np.percentile(slope, 20))
    smooth = slope <= tolerance
    regions = ndimage.label(smooth)[0]
    sizes, boxes = np.bincount(regions.ravel())[1:], ndimage.find_objects(regions)
    largest = np.argsort(-sizes)[:4].tolist()
    largest.sort(key=lambda region: -sizes[region] * regions[boxes[region]].size)
    seeds = [regions == region + 1 for region in largest[:2]]
    at_border = np.median(border(pixels.T), axis=0)[:, None, None]
    seeds.insert(1, np.abs(pixels - at_border).max(axis=0) <= 2 * tolerance)
    for bare in filter(np.any, seeds):
        for _ in range(3):  # Take in the patches that pieces fence off, and drop what strayed in.
            colours = _spread(pixels, bare)
            expected = _planes(colours.resize(small.size, Image.Resampling.BILINEAR))
            near = smooth & (np.abs(pixels - expected).max(axis=0) <= 1.5 * tolerance)
            bare = ~dilated(~near) if not dilated(~near).all() else bare
        yield Background(_spread(pixels, bare), Image.fromarray(bare))


def border(pixels: NDArray[Any]) -> NDArray[Any]:
    """The pixels all along a picture's border."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def dilated(mask: Mask, steps: int = 1) -> Mask:
    """As SciPy's `binary_dilation`, which takes ten times as long."""
    for _ in range(steps):
        before, mask = mask, mask.copy()
        mask[1:] |= before[:-1]
        mask[:-1] |= before[1:]
        mask[:, 1:] |= before[:, :-1]
        mask[:, :-1] |= before[:, 1:]
    return mask


def _smoothing(grain: float) -> int:
    """How often to blur a background with this much grain, so that colours show through it."""
    return min(int(grain / 6), 4)


def _planes(image: Image.Image) -> Floats:
    return np.array(image.split(), np.float32)


def _blurred(planes: Floats) -> Floats:
    """The mean of each 3 × 3 pixels."""
    padded = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(1, 1)] * 2, mode="edge")
    rows = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    return np.asarray((rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9)


def _slope(planes: Floats) -> Floats:
    padded = np.pad(planes, ((0, 0), (1, 1), (1, 1)), mode="edge")
    across = np.abs(padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2])
    return np.asarray(np.maximum(across, np.abs(padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1])).max(0))


def _spread(planes: Floats, bare: Mask) -> Image.Image:
    """The mean of the bare pixels in each cell. A cell with few borrows from further away."""
    height, width = bare.shape
    columns, rows = (max(1, round(CELLS * side / max(height, width))) for side in (width, height))
    weighted = [Image.fromarray(plane) for plane in (bare.astype(np.float32), *(planes * bare))]
    cells = np.dstack(
        [np.asarray(p.resize((columns, rows), Image.Resampling.BOX)) for p in weighted]
    )
    total = np.sum(
        [
            ndimage.gaussian_filter(cells, (reach, reach, 0), mode="nearest") / reach**4
            for reach in (0.7, 2, 6, CELLS / 2)
        ],
        axis=0,
    )
    return Image.fromarray(np.rint(total[..., 1:] / (total[..., :1] + 1e-20)).astype(np.uint8))
