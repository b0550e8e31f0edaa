"""The colour of the cloth at every point, which uneven light makes differ from place to place."""

from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import ndimage

from backtrail.io.pixels import Pixels, to_image
from backtrail.jigsaw.assembly.edges import Floats, Mask

CELLS = 40
"""The cloth's colour is worked out in so many cells along the picture."""


def backgrounds(small: Image.Image) -> Iterator[tuple[Image.Image, Mask]]:
    """Guesses at the cloth, the likeliest first: a tiny picture of it, and where it is bare.

    It is usually the widest smooth region. But in a close-up that may be the piece, and then the
    cloth is what lies along the border.
    """
    pixels = np.atleast_3d(np.asarray(small)).astype(np.float32)
    slope = _slope(pixels)
    tolerance = 3 + 2.5 * float(np.percentile(slope, 20))
    smooth = slope <= tolerance
    regions = ndimage.label(smooth)[0]
    sizes = np.bincount(regions.ravel())
    boxes = ndimage.find_objects(regions)
    largest = np.argsort(-sizes[1:])[:4].tolist()
    largest.sort(key=lambda region: -sizes[region + 1] * regions[boxes[region]].size)
    seeds = [regions == region + 1 for region in largest[:2]]
    seeds.insert(1, difference(pixels, border_colour(pixels)) <= 2 * tolerance)
    seeds = [seed for seed in seeds if seed.any()] or [np.ones_like(smooth)]
    for bare in seeds:
        for _ in range(3):  # Take in the patches of cloth that pieces fence off.
            cloth = _spread(pixels, bare)
            expected = np.atleast_3d(
                np.asarray(cloth.resize(small.size, Image.Resampling.BILINEAR))
            )
            grown = smooth & (difference(pixels, expected) <= 2 * tolerance)
            bare = grown if grown.any() else bare
        yield cloth, bare


def border(pixels: Pixels) -> Pixels:
    """The pixels all along the picture's border."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def border_colour(pixels: Pixels) -> Floats:
    """The usual colour there."""
    colours = np.sort(border(pixels), axis=0)
    return np.asarray(colours[len(colours) // 2], np.float32)


def difference(pixels: Pixels, others: Pixels) -> Floats:
    """How far each pixel is from its counterpart, in the channel where they differ most."""
    gaps = np.abs(np.subtract(pixels, others, dtype=np.float32))
    most = gaps[..., 0]
    for channel in range(1, gaps.shape[-1]):  # Much quicker than a maximum along a short axis.
        most = np.maximum(most, gaps[..., channel])
    return np.asarray(most)


def _slope(pixels: Floats) -> Floats:
    padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge")
    across = difference(padded[1:-1, 2:], padded[1:-1, :-2])
    return np.maximum(across, difference(padded[2:, 1:-1], padded[:-2, 1:-1]))


def _spread(pixels: Floats, bare: Mask) -> Image.Image:
    """The mean of the bare pixels in each cell. A cell with few borrows from further away."""
    height, width = bare.shape
    size = [max(1, round(CELLS * side / max(height, width))) for side in (width, height)]
    weight = bare.astype(np.float32)
    planes = [weight, *(pixels[..., channel] * weight for channel in range(pixels.shape[2]))]
    means = [
        Image.fromarray(plane).resize((size[0], size[1]), Image.Resampling.BOX) for plane in planes
    ]
    cells = np.dstack([np.asarray(mean) for mean in means])
    total = sum(
        ndimage.gaussian_filter(cells, (reach, reach, 0), mode="nearest") / reach**4
        for reach in (0.7, 2, 6, CELLS / 2)
    )
    total = np.asarray(total)
    return to_image(np.rint(total[..., 1:] / (total[..., :1] + 1e-20)).astype(np.uint8))
