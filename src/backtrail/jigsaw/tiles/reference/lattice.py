"""Find where the puzzle's cuts would fall on the reference.

A few tiles are shrunk to *thumbnails* and sought all over the reference, at many scales. Only at
the true scale do their best places lie on one lattice. The best lattices are then fitted closely,
by moving them the way that makes the cells most like their tiles (Lucas and Kanade's method).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Floats, Numbers
from backtrail.jigsaw.pictures.pixels import Pixels

ROUGH = 6
"""The side of a thumbnail while the scale is sought."""
SCOUTS = 32
SCALES = 1.12 ** np.array([0, *(way * step for step in range(1, 8) for way in (1, -1))])
"""The scales that are tried, around that at which the tiles would just cover the reference."""
EFFORT = 10**7
"""How many distances may be looked up for each scale."""
FITTINGS = 8


@dataclass(frozen=True)
class Lattice:
    """Cuts every `pitch` pixels, down and across, of which one passes through `origin`."""

    origin: Floats
    pitch: Floats

    def cells(self, reference: Pixels, side: int) -> tuple[Floats, Floats]:
        """Row × column × thumbnail of each whole cell, and the first one's corner in pitches."""
        size = np.array(reference.shape[:2])
        first = np.ceil(-self.origin / self.pitch - 0.1)
        counts = (np.floor((size - self.origin) / self.pitch + 0.1) - first).clip(1).astype(int)
        start = self.origin + first * self.pitch
        pad = int(max(*-start, *(start + counts * self.pitch - size), 0)) + 1
        padded = np.pad(reference, ((pad, pad), (pad, pad), (0, 0)), mode="edge")
        box = np.r_[start[::-1], (start + counts * self.pitch)[::-1]] + pad
        small = shrunk(padded, counts * side, tuple(box))
        return small.reshape(counts[0], side, counts[1], side, -1).swapaxes(1, 2), first


def shrunk(pixels: Pixels, size: Numbers, box: tuple[float, ...] | None = None) -> Floats:
    """Some of an 8-bit picture at another size."""
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    width, height = int(size[1]), int(size[0])
    small = image.resize((width, height), Image.Resampling.HAMMING, box)  # type: ignore[arg-type]
    return np.atleast_3d(np.asarray(small, np.float32))


def thumbnails(tiles: Pixels, side: int) -> Floats:
    """Each tile at `side` × `side`, with the weights that `shrunk` gives its pixels."""
    down, across = (
        np.asarray(
            Image.fromarray(np.eye(n, dtype=np.float32)).resize((n, side), Image.Resampling.HAMMING)
        )
        for n in tiles.shape[1:3]
    )
    parts = np.array_split(tiles, 1 + tiles.size // 2**22)
    return np.concatenate(
        [(down @ part.transpose(0, 3, 1, 2) @ across.T).transpose(0, 2, 3, 1) for part in parts]
    )


def distances(firsts: Floats, seconds: Floats) -> Floats:
    """The mean square difference between each of some thumbnails and each of others."""
    a, b = (pile.reshape(len(pile), -1) - np.float32(128) for pile in (firsts, seconds))
    squares = a @ b.T
    squares *= -2
    squares += np.square(a).sum(axis=1)[:, None]
    squares += np.square(b).sum(axis=1)
    return np.asarray(squares.clip(0, out=squares) / a.shape[1])


def rough_lattices(
    reference: Pixels, scouts: Pixels, count: int, budget: Budget
) -> Iterator[tuple[float, Lattice]]:
    """The best lattice at each scale, with its misfit. `scouts` is tile × way × its pixels."""
    tile, size = np.array(scouts.shape[2:4]), np.array(reference.shape[:2])
    small = thumbnails(scouts.reshape(-1, *scouts.shape[2:]), ROUGH)
    for done, scale in enumerate(SCALES):
        budget.report("Looking at the reference", done, len(SCALES))
        pitch = tile * scale * np.sqrt(size.prod() / tile.prod() / count)
        shape = np.rint(size / pitch * ROUGH).astype(np.intp)
        if shape.min() < ROUGH:
            continue
        windows = np.lib.stride_tricks.sliding_window_view(
            shrunk(reference, shape), (ROUGH, ROUGH), axis=(0, 1)
        ).transpose(0, 1, 3, 4, 2)
        maps = np.concatenate(
            [
                distances(band.reshape(-1, *small.shape[1:]), small)
                .reshape(*band.shape[:2], *scouts.shape[:2])
                .min(axis=3)
                for band in np.array_split(windows, 1 + windows.size // 2**24)
            ]
        )
        misfit, origin, step = _best_lattice(maps, pitch / (size / shape))
        yield misfit, Lattice(origin * size / shape, step * size / shape)


def _best_lattice(maps: Floats, step: Floats) -> tuple[float, Floats, Floats]:
    """`maps` is row × column × scout: its distance there. Lengths are in their pixels."""
    stretches = 1 + np.arange(-0.06, 0.06, 0.5 / max(*maps.shape[:2], 25))
    # Where not all can be tried, those come first on which the scouts' best places keep time.
    places = np.unravel_index(maps.reshape(-1, maps.shape[2]).argmin(axis=0), maps.shape[:2])
    beats = sum(
        np.abs(np.exp(2j * np.pi * np.outer(1 / stretches, place / length)).sum(axis=1))
        for place, length in zip(places, step, strict=True)
    )
    best = np.inf, step, step
    for stretch in stretches[np.argsort(np.negative(beats))[: 2 + EFFORT // maps.size]]:
        folded = maps
        for axis, length in enumerate(step * stretch):
            cuts = np.rint(np.arange(0, maps.shape[axis], length)).astype(np.intp)
            lines = cuts[:, None] + np.arange(ROUGH + 1)
            folded = folded.take(lines, axis, mode="clip").min(axis=axis)
        misfits = np.log(folded + 4).mean(axis=2)
        if misfits.min() < best[0]:
            origin = np.array(np.unravel_index(misfits.argmin(), misfits.shape), float)
            best = float(misfits.min()), origin, step * stretch
    return best


def fitted(lattice: Lattice, reference: Pixels, scouts: Floats) -> tuple[float, Lattice]:
    """The lattice moved to suit the scouts' thumbnails, tile × way, and its misfit."""
    side, flat = scouts.shape[2], scouts.reshape(-1, *scouts.shape[2:])
    best = np.inf, lattice
    for _ in range(FITTINGS):
        cells, first = lattice.cells(reference, side)
        apart = distances(flat, cells.reshape(-1, *cells.shape[2:])).reshape(len(scouts), -1)
        ways, *places = np.unravel_index(apart.argmin(axis=1), (scouts.shape[1], *cells.shape[:2]))
        misfit = float(np.log(apart.min(axis=1) + 1).mean())
        if misfit > best[0] - 0.005:
            break
        best = misfit, lattice
        ours, theirs = scouts[np.arange(len(scouts)), ways], cells[*places]
        slopes = np.gradient((ours + theirs) / 2, axis=(1, 2))
        within = (np.indices((side, side))[:, None, ..., None] + 0.5) / side
        along = [within[a] + (places[a] + first[a])[:, None, None, None] for a in (0, 1)]
        terms = np.stack([*slopes, slopes[0] * along[0], slopes[1] * along[1]], axis=-1)
        trust = 1 / (apart.min(axis=1) + np.median(apart.min(axis=1)) + 1)[:, None, None, None]
        trust = trust / np.sqrt(trust.max())  # A scout that has no cell must not pull.
        change = (
            np.linalg.lstsq(
                (terms * trust[..., None]).reshape(-1, 4),
                ((ours - theirs) * trust).ravel(),
                rcond=1e-4,
            )[0]
            / side
        )
        growth = change[2:].clip(-0.05, 0.05)
        lattice = Lattice(lattice.origin + change[:2] * lattice.pitch, lattice.pitch * (1 + growth))
    return best
