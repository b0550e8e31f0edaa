"""The cost of a seam between any two edges of a photo or a drawing.

An edge extrapolates its last three lines of pixels to the seam: that is its *prediction*. Two edges
fit if their predictions agree. The difference is measured against how much, and in which colours,
the tile itself changes from line to line: the Mahalanobis gradient compatibility of Gallagher,
"Jigsaw puzzles with pieces of unknown orientation" (2012). Here it is done apart for low, middle
and high frequencies along the seam, since a tile that is wild in one band is often calm in another.

For predictions `a` and `b`, and the inverse `W` of a's covariance, the distance from a to b is

    (a - b)ᵀ W (a - b)  =  aᵀWa · 1  -  2 Wa · b  +  W · bbᵀ

which is the dot product of a *query* made of a alone and a *key* made of b alone. So one matrix
product compares many edges with many.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct
from scipy.spatial import KDTree

from backtrail.core.budget import Budget
from backtrail.io.pixels import YCBCR, luma
from backtrail.jigsaw.assembly.costs import IMPOSSIBLE, SeamCosts, all_dots
from backtrail.jigsaw.assembly.edges import SIDES, Floats, Numbers, blocks

DEPTH = 6
"""How many lines make a rim."""
CHROMA = slice(1, 3)
MAX_TRIM = 6
SPOILED = 0.55
"""How much larger, as a log, the step out of a spoiled line is."""
ROUGH_RIM = 0.65
"""How much rougher, as a log, the rims of compressed tiles are. Clean ones stay near 0."""

MAX_KEPT = 2**22
"""A puzzle with no more possible seams than this has all their costs worked out once."""
MAX_ALL_PAIRS = 4 * 10**8
"""With more possible seams than this, only the likely ones are compared."""
BLOCK = 256
"""Costs are worked out in squares of this side, which stay in the processor's cache."""
USUAL_LENGTH = 28
"""The length of seam that the bands' weights are for."""
SAMPLE = 2**14
"""How many pixels' length of tiles is enough to notice compression."""

GROUP = 128
NEAREST = 40
DIMENSIONS = 10
SLOPPINESS = 1.5
"""The search may miss a neighbour that is not this much nearer than those that it finds."""

MIN_DISTANCE = 0.3
"""Added to every distance, so that a perfect match is not infinitely good."""
CORRELATION = 0.875
"""How much of the correlation between channels, measured on so few pixels, is believed."""


@dataclass(frozen=True)
class Band:
    """How one band of frequencies is judged. Each pair is for (luma, chroma)."""

    weight: float
    """How much the band counts in the cost."""
    reach: tuple[float, float]
    """How much of the last step from line to line the prediction adds, in a usual tile."""
    bend: tuple[float, float]
    """The same for the step before that."""
    noise: tuple[float, float]
    """The variance that even a flat tile allows."""
    widening: tuple[float, float] = (1, 1)
    """How far the allowed deviation is widened."""


CLEAN = (
    Band(4.0, reach=(0, 0.6), bend=(0, -0.2), noise=(12, 0.7)),
    Band(3.0, reach=(0, 0.6), bend=(0, -0.2), noise=(8, 0.5)),
    Band(3.8, reach=(0, 0.6), bend=(0, -0.2), noise=(5, 0.3)),
)
"""For tiles as they were cut."""
GAPPED = (
    Band(2.8, reach=(0.3, 0.6), bend=(0.25, 0.3), noise=(2, 1)),
    Band(1.3, reach=(0.3, 0.4), bend=(-0.25, -0.2), noise=(2, 2)),
    Band(2.7, reach=(0, -0.2), bend=(-0.4, -0.45), noise=(5, 1.2)),
)
"""For tiles that have lost a line or two at every edge, so that predictions must reach further."""
SMEARED = (
    Band(2.1, reach=(0, -1.2), bend=(0, -0.7), noise=(16, 15), widening=(1.1, 3.5)),
    Band(2.6, reach=(0.1, -0.9), bend=(-0.1, 0), noise=(75, 60), widening=(1.1, 4.5)),
    Band(1.9, reach=(0.2, -0.6), bend=(-0.25, -0.2), noise=(380, 35), widening=(0.75, 13)),
)
"""For tiles that JPEG has smeared. Their chroma is taken from further in."""
DEBLOCKED = (
    Band(2.0, reach=(0.25, -0.25), bend=(0, -0.05), noise=(24, 4.5), widening=(1.2, 6.5)),
    Band(1.9, reach=(0.3, -0.35), bend=(-0.15, 0.3), noise=(55, 60), widening=(1.2, 5)),
    Band(2.25, reach=(0.2, -0.45), bend=(-0.25, 0), noise=(200, 50), widening=(1.1, 14)),
)
"""For those that were then restored. The noise grows with the coarseness of the JPEG."""


class PixelSeams(SeamCosts):
    """What the pixels say of each seam."""

    def __init__(
        self,
        tiles: NDArray[Any],
        rotated: bool,
        budget: Budget,
        copies: int = 1,
        bands: tuple[Band, ...] = CLEAN,
    ) -> None:
        self.count = len(tiles)
        self.rotated = rotated
        self.budget = budget
        self.copies = copies
        colours = _colour_space(tiles)
        self._channels = len(colours)
        self._terms = self._read_edges(tiles, colours, bands)
        # A longer seam says more, but not in proportion: its pixels are far from independent.
        strength = (np.mean(tiles.shape[1:3]) / USUAL_LENGTH) ** 0.5
        self._weights = [float(band.weight * strength) for band in bands]
        self._kept: Floats | None = None

    def comparisons(self) -> list[tuple[Numbers, Numbers]]:
        if 4 * self.count * len(self.mates(0)) <= MAX_KEPT:
            self._kept = self._every_cost()
        if 4 * self.count * len(self.mates(0)) <= MAX_ALL_PAIRS:
            return super().comparisons()
        own, backwards = _descriptors(self._terms[0][1], self._channels)
        pairs = (
            [(self.mates(0),) * 2]
            if self.rotated
            else [(self.edges(s), self.mates(s)) for s in SIDES[:2]]
        )
        return [
            table
            for edges, mates in pairs
            for table in _likely_mates(edges, own[edges], mates, backwards[mates], self.budget)
        ]

    def costs(self, edges: Numbers, mates: Numbers) -> Floats:
        """The cost of each edge with the mate at the same index."""
        if self._kept is not None:
            return self._kept[edges, self._column(mates)]
        costs = np.empty(len(edges), np.float32)
        for part in blocks(len(edges), 16 * BLOCK):
            costs[part] = self._compare(edges[part], mates[part], np.vecdot)
        return costs

    def table(self, edges: Numbers, mates: Numbers) -> Floats:
        """Edges × mates: the cost of every pair."""
        if self._kept is not None:
            return self._kept[edges].take(self._column(mates), axis=1)
        return self.any_table(edges, mates)

    def any_table(self, edges: Numbers, mates: Numbers) -> Floats:
        """The same for edges of any sides, even if the tiles are not taken to be turned."""
        table = np.empty((len(edges), len(mates)), np.float32)
        for rows in blocks(len(edges), BLOCK):
            for columns in blocks(len(mates), BLOCK):
                table[rows, columns] = self._compare(edges[rows], mates[columns], all_dots)
        table[(edges // (4 * self.copies))[:, None] == mates // (4 * self.copies)] = IMPOSSIBLE
        return table

    def _read_edges(
        self, tiles: NDArray[Any], colours: Floats, bands: tuple[Band, ...]
    ) -> list[Floats]:
        """For each band, its queries and its keys, each as edge × term."""
        widest = [
            max(pair, key=len) for pair in zip(*map(_split_bands, tiles.shape[1:3]), strict=True)
        ]
        # The low band holds the brightness itself, whose square would drown a faint difference
        # in single precision. The rows of an oblong's narrower bands end in zeros.
        terms: list[Floats] = [
            np.zeros((2, self.count, 4, _row_length(frequencies, len(colours))), dtype)
            for frequencies, dtype in zip(widest, (np.float64, np.float32, np.float32), strict=True)
        ]
        for part in blocks(self.count, 4 * BLOCK):
            for side in SIDES:
                self.budget.report("Reading edges", part.start, self.count)
                found = _predict(_read_rims(tiles[part], side, colours), bands)
                for band, rows in zip(terms, found, strict=True):
                    band[:, part, side, : rows[0].shape[1]] = rows
        return [band.reshape(2, 4 * self.count, -1) for band in terms]

    def _compare(
        self, edges: Numbers, mates: Numbers, dot: Callable[[Floats, Floats], Floats]
    ) -> Floats:
        """Sum, over the bands, the log of the two edges' distances to each other.

        The log forgives one band that is far off, and the smaller distance counts for more.
        """
        self.budget.check()
        total: Any = 0
        for weight, (queries, keys) in zip(self._weights, self._terms, strict=True):
            ours = dot(queries[edges], keys[mates]).astype(np.float32, copy=False)
            theirs = dot(keys[edges], queries[mates]).astype(np.float32, copy=False)
            # The geometric mean times the harmonic mean, worked in place for speed.
            both = ours + theirs
            ours *= theirs
            harmonic = np.divide(ours, both, out=both)
            ours *= harmonic
            ours *= harmonic
            np.log(np.fmax(ours, 1e-4, out=ours), out=ours)
            ours *= weight / 2
            total += ours
        return np.asarray(total)

    def _every_cost(self) -> Floats:
        """Edge × `_column(mate)`. A seam costs the same from both sides, which halves the work."""
        kept = np.empty((4 * self.count, len(self.mates(0))), np.float32)
        for side in SIDES:
            for other in SIDES[side:] if self.rotated else SIDES[side + 2 : side + 3]:
                table = self.table(self.edges(side), self.edges(other))
                kept[side::4, slice(other, None, 4) if self.rotated else slice(None)] = table
                kept[other::4, slice(side, None, 4) if self.rotated else slice(None)] = table.T
        return kept

    def _column(self, mates: Numbers) -> Numbers:
        return mates if self.rotated else mates >> 2


def choose_bands(tiles: NDArray[Any], gap: int, coarseness: float) -> tuple[Band, ...]:
    """Tiles that have lost their outermost lines have lost the worst of any smear with them."""
    if gap:
        return GAPPED
    if not coarseness:
        return SMEARED if is_smeared(tiles) else CLEAN
    level = coarseness * float(_colour_space(tiles)[0].sum()) ** 2  # Noise is stretched too.
    return tuple(replace(b, noise=(level * b.noise[0], level * b.noise[1])) for b in DEBLOCKED)


def _split_bands(length: int) -> list[range]:
    """The low, the middle and the high frequencies of a seam. A very short seam lacks some.

    >>> _split_bands(28)
    [range(0, 4), range(4, 10), range(10, 28)]
    """
    low = min(max(2, round(length / 8)), length)
    middle = max(low, round(length * 0.36))
    return [range(low), range(low, middle), range(middle, length)]


def _row_length(frequencies: range, channels: int) -> int:
    """How many terms a query or a key has."""
    return 1 + channels * len(frequencies) + channels**2


def _predict(rim: Floats, bands: tuple[Band, ...]) -> list[tuple[Floats, Floats]]:
    """For each band, the queries and the keys of these edges, one a row."""
    length = rim.shape[3]
    lines = dct(rim, norm="ortho")
    steps = lines[:-1] - lines[1:]
    overall = _covariance(steps[:1])
    channels = rim.shape[2]
    identity = np.eye(channels)
    terms = []
    for band, frequencies in zip(bands, _split_bands(length), strict=True):
        reach, bend, noise, widening = (
            _by_channel(pair, channels)
            for pair in (band.reach, band.bend, band.noise, band.widening)
        )
        part = slice(frequencies.start, frequencies.stop)
        own = steps[..., part]
        expected = lines[0, ..., part] + (reach + _persistence(own) / 2) * own[0] + bend * own[1]
        spread = _covariance(own[:1]) + 2 * _covariance(own[1:]) + 0.3 * overall
        spread = spread * np.maximum(identity, CORRELATION) + noise * identity
        precision = np.linalg.inv(spread * widening * widening.T) / max(len(frequencies), 1)
        terms.append((_queries(expected, precision), _keys(expected, frequencies)))
    return terms


def _descriptors(keys: Floats, channels: int) -> tuple[Floats, Floats]:
    """From the low band's keys, each edge's prediction, and the same read backwards.

    Chroma varies less than luma does inside a tile, so a difference in it counts for more.
    """
    backwards = keys[:, 1 : -(channels**2)].reshape(len(keys), channels, -1)
    backwards = backwards * _by_channel((1, 3), channels)
    own = backwards * (-1.0) ** np.arange(backwards.shape[2])
    return own.reshape(len(keys), -1), backwards.reshape(len(keys), -1)


def _by_channel(pair: tuple[float, float], channels: int) -> Floats:
    """A column of one value for each channel. Alpha is treated as luma is."""
    column = np.full((channels, 1), pair[0], np.float64)
    column[CHROMA] = pair[1]
    return column


def _persistence(steps: Floats) -> Floats:
    """How far a step goes on as the one before it went: up to 1 in a blur, and -0.5 in noise."""
    agreement = np.einsum("ltcw,ltcw->tc", steps[1:], steps[:-1])
    energy = np.einsum("ltcw,ltcw->tc", steps, steps)
    return np.asarray(agreement / (energy + max(steps.shape[3], 1) / 2))[..., None]


def _covariance(steps: Floats) -> Floats:
    """Tile × channel × channel, over all the lines and frequencies."""
    samples = np.concatenate(steps, axis=2)
    return samples @ samples.mT / max(samples.shape[2], 1)


def _queries(expected: Floats, precision: Floats) -> Floats:
    pull = precision @ expected
    return _rows((pull * expected).sum(axis=(1, 2)) + MIN_DISTANCE, -2 * pull, precision)


def _keys(expected: Floats, frequencies: range) -> Floats:
    # Edges that meet are read in opposite directions, which flips the sign of the odd frequencies.
    mirrored = expected * (-1.0) ** np.array(frequencies)
    return _rows(np.ones(len(expected)), mirrored, expected @ expected.mT)


def _rows(*parts: Floats) -> Floats:
    return np.hstack([part.reshape(len(part), -1) for part in parts])


def _colour_space(tiles: NDArray[Any]) -> Floats:
    """The matrix from a pixel to its luma, two chromas and, if it varies, its alpha.

    It also stretches the contrast, so that a dim or a 16-bit picture spans 255 like any other.
    """
    _, height, width, channels = tiles.shape
    sample = tiles[:, :: 1 + height // 8, :: 1 + width // 8]
    colours = 3 if channels >= 3 else 1
    matrix = np.zeros((4, channels), np.float32)
    matrix[:colours, :colours] = YCBCR if colours == 3 else 1
    matrix *= 255 / max(int(np.ptp(sample[..., :colours])), 32)
    if channels > colours and (span := int(np.ptp(sample[..., -1]))):
        matrix[3, -1] = 255 / span
        return matrix
    return matrix[:colours]


def _read_rims(tiles: NDArray[Any], side: int, colours: Floats) -> Floats:
    """Line × tile × channel × place: the outermost line first, each read clockwise.

    A tile that is too thin repeats its last line.
    """
    turned = np.rot90(tiles, side, (1, 2))
    lines = turned[:, np.minimum(np.arange(DEPTH), turned.shape[1] - 1)]
    return colours @ lines.astype(np.float32).transpose(1, 0, 3, 2)


def without_spoiled_rims(tiles: NDArray[Any]) -> NDArray[Any]:
    """A view of the tiles without the outer lines that a border or a rescaling has spoiled.

    From the last spoiled line to the first clean one, the step is far larger than further in.
    """
    depth = min(min(tiles.shape[1:3]) // 4, MAX_TRIM + 3)
    if depth < 4:
        return tiles
    sample = tiles[:: 1 + len(tiles) // 64]
    depths = []
    for side in SIDES:
        lines = luma(np.rot90(sample, side, (1, 2))[:, : depth + 1])
        steps = np.abs(np.diff(lines, axis=1)).mean(axis=2)
        ratios = np.log((steps + 0.3) / (steps[:, -3:].mean(axis=1, keepdims=True) + 0.3))
        sure = ratios.mean(axis=0) - 2 * ratios.std(axis=0) / np.sqrt(len(ratios))
        spoiled = np.flatnonzero(sure[:-3] > SPOILED)
        depths.append(spoiled[-1] + 1 if len(spoiled) else 0)
    # One side alone may be chance. All lose the same, so that turned tiles still line up.
    most = int(sorted(depths)[-2])
    return tiles[:, most:-most, most:-most] if most else tiles


def is_smeared(tiles: NDArray[Any]) -> bool:
    """Was the picture compressed after it was scrambled?

    A cleanly cut tile is no rougher at its rim than further in. JPEG makes it so: luma rings
    beside each false seam, and the outermost line takes some of the false neighbour's chroma.
    """
    if min(tiles.shape[1:3]) < DEPTH + 2:
        return False
    tiles = tiles[: max(16, SAMPLE // sum(tiles.shape[1:3]))]
    colours = _colour_space(tiles)
    steps = (np.diff(_read_rims(tiles, side, colours), axis=0) for side in SIDES)
    by_side = [np.log(np.square(step).mean(axis=3) + 0.1).mean(axis=1) for step in steps]
    roughness = np.mean(by_side, axis=0)  # Line × channel.
    ringing = roughness[0, 0] - roughness[4, 0]
    bleeding = (roughness[0, CHROMA] - roughness[2, CHROMA]).sum() / 2
    return bool(ringing + bleeding > ROUGH_RIM)


def _likely_mates(
    edges: Numbers, own: Floats, mates: Numbers, backwards: Floats, budget: Budget
) -> list[tuple[Numbers, Numbers]]:
    """Groups of the edges, each with the mates that a nearest-neighbour search finds for them.

    A true mate's descriptor, read backwards, is usually among the nearest. Edges with like
    descriptors have much the same neighbours, so each group is compared with all its members'
    neighbours in one table. A cost in a table is some forty times cheaper than one on its own.
    """
    axes = np.linalg.eigh(np.atleast_2d(np.cov(backwards.T)))[1][:, -DIMENSIONS:]
    points, tree = own @ axes, KDTree(backwards @ axes, leafsize=32)
    found = []
    groups = _groups(points, np.arange(len(edges)))
    for group in budget.track("Finding likely mates", groups):
        near = tree.query(points[group], min(NEAREST, len(mates)), eps=SLOPPINESS)[1]
        found.append((edges[group], mates[np.unique(near)]))
    return found


def _groups(points: Floats, numbers: Numbers) -> list[Numbers]:
    """Halve the points across their widest axis until each part is small enough."""
    if len(numbers) <= GROUP:
        return [numbers]
    widest = points[numbers].var(axis=0).argmax()
    halves = np.array_split(numbers[np.argsort(points[numbers, widest], kind="stable")], 2)
    return [group for half in halves for group in _groups(points, half)]
