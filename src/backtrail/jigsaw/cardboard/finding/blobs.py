"""Split a mask into blobs, each a piece or a few, and work out how large one piece is."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from backtrail.io.pixels import Pixels
from backtrail.jigsaw.assembly.edges import Mask, Numbers
from backtrail.jigsaw.cardboard.finding.masks import parted, solid
from backtrail.jigsaw.cardboard.finding.tracing import trace_silhouette
from backtrail.jigsaw.cardboard.limits import MAX_PIECES, SMALLEST_PIECE, check_count

MARGIN = 2
SAMPLE = 9
SWAMPED = 10
"""A blob as large as so many pieces probably holds cloth too."""


class Blob(NamedTuple):
    """A mask, the box of the picture that it covers, and how many of its pixels are set."""

    box: tuple[slice, slice]
    mask: Mask
    size: int

    @property
    def origin(self) -> complex:
        return complex(self.box[1].start, self.box[0].start)


def regions(labels: Numbers, least: float, origin: complex = 0) -> Iterator[Blob]:
    """Each labelled region of at least that area. The labels start at `origin` in the picture."""
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), start=1):
        if (rows.stop - rows.start) * (columns.stop - columns.start) < least:
            continue
        top, left = max(rows.start - MARGIN, 0), max(columns.start - MARGIN, 0)
        mask = labels[top : rows.stop + MARGIN, left : columns.stop + MARGIN] == label
        top, left = top + int(origin.imag), left + int(origin.real)
        if (size := int(np.count_nonzero(mask))) >= least:
            yield Blob(np.s_[top : top + len(mask), left : left + mask.shape[1]], mask, size)


def find_blobs(mask: Mask) -> list[Blob]:
    """The blobs that are more than dust."""
    blobs = list(regions(ndimage.label(mask)[0], SMALLEST_PIECE**2 / 2))
    check_count(len(blobs), 2 * MAX_PIECES, "shapes in one picture")
    return blobs


def piece_area(blobs: list[Blob]) -> float:
    """The usual area of a piece."""
    if not blobs:
        return SMALLEST_PIECE**2
    # What the border cuts is smaller than a piece, or else it is the table.
    largest = max(blob.size for blob in blobs)
    inside = [b for b in blobs if b.size > largest / 500 and not _meets_border(b.mask)] or blobs
    sizes = np.array([blob.size for blob in inside])
    usual = weighted_median(sizes, np.sqrt(sizes))
    middling = sorted((b for b in inside if 1 / 5 < b.size / usual < 2), key=lambda b: b.size)
    sample = middling[:: 1 + len(middling) // SAMPLE]
    clear = _clear_areas([solid(blob.mask, usual) | blob.mask for blob in sample])
    if not clear:  # They may all be clumps.
        clear = _clear_areas([part for blob in sample[:3] for part in _parts(blob.mask, usual)])
    return float(np.median(clear)) if clear else usual


def _clear_areas(masks: list[Mask]) -> list[float]:
    """The areas of those that are beyond doubt one piece."""
    tracings = (trace_silhouette(mask, 0) for mask in masks)
    return [t.area for t in tracings if t.is_piece and t.faults + t.nicks < 2]


def _parts(clump: Mask, usual: float) -> Iterator[Mask]:
    stride = 1 + max(clump.shape) // 1500
    clump = solid(np.pad(clump[::stride, ::stride], 1), usual / stride**2 / 200)
    thickness = float(ndimage.distance_transform_edt(clump).max())
    for labels in parted(clump, 6 * thickness**2):
        for part in islice(regions(labels, thickness**2 + SMALLEST_PIECE), SAMPLE):
            yield part.mask.repeat(stride, axis=0).repeat(stride, axis=1)


def piece_width(mask: Mask) -> float:
    """Roughly how wide the pieces are, from their area over their perimeter; or else 0."""
    labels, count = ndimage.label(mask)
    rim = mask[1:-1, 1:-1] & ~(mask[:-2, 1:-1] & mask[2:, 1:-1] & mask[1:-1, :-2] & mask[1:-1, 2:])
    areas = np.bincount(labels[mask], minlength=count + 1)
    rims = np.bincount(labels[1:-1, 1:-1][rim], minlength=count + 1)
    real = (areas > 30) & (rims > 0)
    return 6 * weighted_median(areas[real] / rims[real], np.sqrt(areas[real])) if real.any() else 0


def without_glare(blobs: list[Blob], change: Pixels, level: float, usual: float) -> Iterator[Blob]:
    """Break up the huge blobs that a glare or soft shadows make, by raising the threshold."""
    for blob in blobs:
        if blob.size > SWAMPED * usual and level < 100:
            labels = ndimage.label(blob.mask & (change[blob.box] > 1.4 * level))[0]
            inner = list(regions(labels, usual / 8, blob.origin))
            yield from without_glare(inner, change, 1.4 * level, usual)
        elif blob.size > usual / 8:
            yield blob


def weighted_median(values: Pixels, weights: Pixels) -> float:
    """The value that has half of the weight on each side.

    >>> weighted_median(np.array([1, 2, 9]), np.array([1, 1, 3]))
    9.0
    """
    order = np.argsort(values)
    total = weights[order].cumsum()
    return float(values[order][np.searchsorted(total, total[-1] / 2)])


def _meets_border(mask: Mask) -> bool:
    return bool(mask[0].any() or mask[-1].any() or mask[:, 0].any() or mask[:, -1].any())
