"""Ways to tell piece from cloth, and to part pieces that touch.

No one threshold suits every piece: dark print on a dark cloth needs a low one, and a shadow or a
glare a high one. So each way is tried in turn, and the cleanest outline is kept.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy import ndimage

from backtrail.io.pixels import Pixels
from backtrail.jigsaw.assembly.edges import Floats, Mask, Numbers
from backtrail.jigsaw.cardboard.finding.background import border, difference

SOFT_SHADOW = 0.5
"""The share of the light that is left in a shadow on a table. A scanner's can be black."""


class Contrasts:
    """How far each pixel of a blob is from the cloth, and from the cloth in shadow."""

    def __init__(self, pixels: Pixels, cloth: Pixels, blob: Mask, faint: float) -> None:
        self.blob, self.faint = blob, faint
        colours, shade = pixels.astype(np.float32), cloth.astype(np.float32) + 1
        light = np.einsum("yxc,yxc->yx", colours, shade) / np.einsum("yxc,yxc->yx", shade, shade)
        self.plain = difference(pixels, cloth)
        self.soft = difference(colours, shade * light.clip(SOFT_SHADOW, 1)[..., None])
        self.tint = difference(colours, shade * light.clip(0, 1)[..., None])

    def over(self, contrast: Floats, share: float) -> Mask:
        """Where the contrast is over that share of what is usual for cardboard, and no noise."""
        values = np.sort(contrast[self.blob][::7])
        return contrast > max(share * values[len(values) * 3 // 4], self.faint)

    def sharp(self) -> Mask:
        """Where the picture changes too abruptly for a shadow."""
        detail = self.plain - ndimage.uniform_filter(self.plain, 5)
        return np.asarray(np.abs(detail) > self.faint / 2)


WAYS: dict[str, Callable[[Contrasts], Mask]] = {
    "halfway": lambda seen: seen.over(seen.plain, 1 / 2),
    "no soft shadow": lambda seen: seen.over(seen.soft, 1 / 3),
    "all but soft shadow": lambda seen: seen.soft > 1.5 * seen.faint,
    "all": lambda seen: seen.blob,
    "no shadow": lambda seen: seen.over(seen.tint, 1 / 2),
    "tinted or sharp": lambda seen: (seen.tint > seen.faint / 2) | seen.sharp(),
    "all but smudges": lambda seen: seen.plain > 2 * seen.faint,
    "no glare": lambda seen: seen.over(seen.plain, 3 / 4),
}


def masks(contrasts: Contrasts, ways: Iterable[str]) -> Iterator[tuple[str, Mask]]:
    """Each of these ways with its mask, unless that is much like one before."""
    tried: list[Mask] = []
    for way in ways:
        mask = WAYS[way](contrasts) & contrasts.blob
        if all(np.count_nonzero(~_grown(mask == other)) > 2 for other in tried):
            tried.append(mask)
            yield way, mask


def solid(mask: Mask, piece_area: float) -> Mask:
    """The mask without hairs and specks, and with holes filled where print looks like cloth."""
    gaps, count = ndimage.label(~mask)
    if count > 1:
        holes = np.bincount(gaps.ravel()) < piece_area / 2
        holes[border(gaps)] = False
        mask = mask | holes[gaps]
    return _grown(~_grown(~mask))


def closed(mask: Mask) -> Mask:
    """One piece's mask without the slits that a dark line in its print leaves."""
    return ~_grown(_grown(~_grown(_grown(np.pad(mask, 2)))))[2:-2, 2:-2]


def _grown(mask: Mask) -> Mask:
    grown = mask.copy()
    grown[1:] |= mask[:-1]
    grown[:-1] |= mask[1:]
    grown[:, 1:] |= mask[:, :-1]
    grown[:, :-1] |= mask[:, 1:]
    return grown


def parted(clump: Mask, piece_area: float) -> Iterator[Numbers]:
    """Ways to share a clump out among the pieces in it, as labels from 1.

    Wear the clump away until it breaks. Its large remains are the pieces' bodies, and small ones
    are the heads of tabs. Then the bodies grow back, the thickest parts first.
    """
    depth = ndimage.distance_transform_edt(clump)
    most = 1
    for wear in np.sqrt(piece_area) * np.array([0.015, 0.03, 0.06, 0.1, 0.15]):
        labels = ndimage.label(depth > wear)[0]
        sizes = np.bincount(labels.ravel())
        deepest = ndimage.maximum(depth, labels, np.arange(len(sizes)))
        bodies = (deepest > 0.2 * np.sqrt(piece_area)) & (np.arange(len(sizes)) > 0)
        if bodies.sum() > most:
            most = bodies.sum()
            yield _regrown((bodies.cumsum() * bodies)[labels], depth, wear)


def _regrown(labels: Numbers, depth: Floats, wear: float) -> Numbers:
    """Flood the clump from its bodies, so that they meet where it is thinnest."""
    flat, depths, width = labels.ravel(), depth.ravel(), labels.shape[1]
    steps = np.array([-1, 1, -width, width])
    waiting = np.flatnonzero((flat == 0) & (depths > 0))
    for level in np.linspace(wear, 0, int(wear) + 2)[1:]:
        wet = waiting[(depths[waiting] > level) & (flat[waiting] == 0)]
        while len(wet):
            beside = flat.take(wet[:, None] + steps, mode="clip").max(axis=1)
            if not beside.any():
                break
            flat[wet] = beside
            wet = wet[beside == 0]
    return flat.reshape(labels.shape)
