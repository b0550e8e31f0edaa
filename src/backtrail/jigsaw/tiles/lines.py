"""Which lines between two columns of pixels are seams, and how they are spaced along one axis.

Pixels on the two sides of a seam are unrelated, so they differ about as much as any two pixels
do, and far more than the neighbours just inside each tile. Every line gets a *vote* from that:
positive if it looks like a seam, and negative if not. JPEG's blocks are evenly spaced too, but
their steps are faint beside those between unrelated pixels, and vote against.

Evenly spaced seams are found with a comb filter. A comb is put with one tooth on a strong line, at
every pitch, and reaches as far each way as brings it votes. The best are then fitted closely, and
all their teeth are looked at together, to see whether a gutter lies on them.

Line `x` lies before column `x`. The lines between rows are those of the transposed picture.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from backtrail.core.budget import Budget
from backtrail.io.pixels import Pixels
from backtrail.jigsaw.assembly.edges import Floats, Mask, Numbers

SAMPLED_PIXELS = 2**20
AROUND = 7
"""A line is compared with so many on each side: more than a blurred seam or a thin gutter fills."""
# To count as a seam, a line's step must top the steps round it by each of these.
SHARE_OF_UNRELATED = 0.15  # of the step between unrelated pixels
SHARE_OF_NEIGHBOURS = 0.5  # of the steps round it
STANDARD_ERRORS = 3  # of the mean step
SHARP_SHARE = 0.3  # Of each of the first two, where a line is compared with the next alone.
VOTE_RANGE = (-1.0, 2.0)
NO_REMAINDER_BONUS = 0.5
MIN_PITCH = 8
MAX_GUTTER = 64
ANCHORS = 24
"""How many of the strongest lines are tried."""
MAX_TEETH = 48
"""The most teeth on each side of the anchor. The grid may prove to go further."""
MIN_VOTE_SHARE = 0.4
"""A comb with a smaller share of the best one's votes is dropped."""
SLACK = 1.5
"""A tile may seem to reach out of the picture by this many pixels."""

Span = tuple[float, float]
Octave = tuple[Floats, Numbers]
"""Pitches up to twice the first, and tooth × pitch: how many lines from the anchor each lies."""


class Steps:
    """A sample of a picture's rows, and in each the step across every line."""

    def __init__(self, pixels: Pixels) -> None:
        self.height, self.width, channels = pixels.shape
        self.stride = max(1, self.height * self.width // SAMPLED_PIXELS)
        sample = pixels[:: self.stride]
        self.rows = np.empty(sample.shape, np.float32)
        for channel in range(channels):  # A transposed picture is copied much faster this way.
            self.rows[..., channel] = sample[..., channel]
        self.sizes = np.zeros((len(self.rows), self.width + 1), np.float32)
        self.sizes[:, 1:-1] = np.abs(np.diff(self.rows, axis=1)) @ np.ones(channels, np.float32)
        self._stripes: dict[tuple[int, int], Stripe] = {}

    def between(self, span: Span) -> slice:
        """The sampled rows that lie between two heights. There is one at least."""
        first = min(int(np.ceil(max(span[0], 0) / self.stride)), len(self.rows) - 1)
        return slice(first, max(int(np.ceil(span[1] / self.stride)), first + 1))

    def stripe(self, span: Span | None = None) -> "Stripe":
        """The lines as they look between two heights, or from top to bottom."""
        rows = self.between(span or (0, self.height))
        key = rows.start, min(rows.stop, len(self.rows))
        if key not in self._stripes:
            self._stripes[key] = Stripe(self.rows[rows], self.sizes[rows])
        return self._stripes[key]


class Stripe:
    """Some of the sampled rows, and the mean `step` across each line in them."""

    def __init__(self, rows: Floats, sizes: Floats) -> None:
        self.rows, self._sizes = rows, sizes
        self.step: Floats = sizes.mean(axis=0)

    @cached_property
    def unrelated(self) -> float:
        """The mean difference between two pixels from anywhere in one row."""
        rows = self.rows[:: 1 + len(self.rows) // 100, :: 1 + self.rows.shape[1] // 200]
        others = rows[:, np.random.default_rng(0).permutation(rows.shape[1])]
        return float(np.abs(rows - others).mean() * rows.shape[2])

    @cached_property
    def error(self) -> float:
        """The standard error of the difference between two lines' steps."""
        every = 1 + len(self.step) // 64
        changes = self._sizes[:, 1::every] - self._sizes[:, :-1:every]
        return float(np.median(changes.std(axis=0)) / np.sqrt(len(changes)))

    @cached_property
    def usual(self) -> Floats:
        """For each line, the step of the calmer lines round it."""
        return np.asarray(ndimage.rank_filter(self.step, AROUND - 2, 2 * AROUND + 1, mode="mirror"))

    @cached_property
    def peaks(self) -> Floats:
        return self.step - self.usual

    @cached_property
    def votes(self) -> Floats:
        least = SHARE_OF_UNRELATED * (self.unrelated - float(np.median(self.usual)))
        floor = max(least, STANDARD_ERRORS * self.error, 1e-6)
        return _as_votes(self.peaks / np.maximum(SHARE_OF_NEIGHBOURS * self.usual, floor))


def _as_votes(ratios: Floats) -> Floats:
    """The votes of lines whose peaks are so many times what a seam needs."""
    return np.log(np.maximum(ratios, 1e-6)).clip(*VOTE_RANGE)


def votes_by_period(stripe: Stripe, budget: Budget) -> Iterator[tuple[int, float]]:
    """Each width that whole tiles from the edge might have, with the votes at its multiples.

    The true one wins, since half of it also collects lines that are no seams, and twice it misses
    half of the seams. Such seams are sharp, so tiles may be as small as two pixels.
    """
    step = stripe.step[1:-1]  # `step[x]` is across the line after column x.
    width = len(step) + 1
    yield width, 0.0  # Strips as wide as the picture have no seams to vote.
    if width < 4:
        return
    padded = np.pad(step, 1, mode="reflect")
    beside = np.maximum(padded[:-2], padded[2:])
    local_bar = np.maximum(SHARP_SHARE * beside, max(STANDARD_ERRORS * stripe.error, 1e-6))
    unrelated = stripe.unrelated - np.quantile(step, 0.4)
    budget.check()
    periods = np.arange(2, width // 2 + 1)
    counts = (width - 1) // periods
    firsts = counts.cumsum() - counts
    # The multiples of all the periods, one period after another.
    lines = (np.arange(counts.sum()) - firsts.repeat(counts) + 1) * periods.repeat(counts) - 1
    # The few seams between large tiles vary more, so less is asked of them.
    leniency = (counts / (counts + 2)).repeat(counts)
    bar = np.maximum(local_bar[lines], SHARP_SHARE * leniency * unrelated)
    votes = np.add.reduceat(_as_votes((step - beside)[lines] / bar), firsts)
    votes += NO_REMAINDER_BONUS * (width % periods == 0)
    yield from zip(periods.tolist(), votes.tolist(), strict=True)


@dataclass(frozen=True)
class Comb:
    """`count` tiles in a line, the first at `start`. Its teeth are the seams between them."""

    start: float
    pitch: float
    count: int
    gutter: float = 0

    @property
    def starts(self) -> Floats:
        return self.start + self.pitch * np.arange(self.count)

    @property
    def side(self) -> float:
        return self.pitch - self.gutter

    @property
    def span(self) -> Span:
        return self.start, self.start + self.count * self.pitch - self.gutter

    def part(self, first: int, stop: int) -> "Comb":
        """The tiles with these numbers, which may lie beyond the present ones."""
        return replace(self, start=self.start + first * self.pitch, count=stop - first)

    def across(self, length: int) -> "Comb":
        """All the tiles, in step with these, that fit in a picture."""
        first = math.ceil((-SLACK - self.start) / self.pitch)
        stop = math.floor((length + SLACK + self.gutter - self.start) / self.pitch)
        return self.part(first, stop)

    def at_teeth(self, values: Floats) -> Floats:
        """The highest value within a line of each tooth, on the weaker side of its gutter."""
        after = self.starts[1:]
        lines = np.rint([after, after - self.gutter]).astype(np.intp)[..., None] + (-1, 0, 1)
        return np.asarray(values.take(lines, axis=-1, mode="clip").max(axis=-1).min(axis=-2))


def find_combs(stripe: Stripe, most: int, budget: Budget) -> list[Comb]:
    """The combs with the most votes. Each has a tile beyond its outermost teeth."""
    peaks, votes, length = stripe.peaks, stripe.votes, len(stripe.step) - 1
    tips = np.flatnonzero((peaks == ndimage.maximum_filter1d(peaks, 5)) & (votes > 0))
    found: list[tuple[float, Comb]] = []
    octaves = list(_octaves(length))
    for anchor in tips[np.argsort(-peaks[tips], kind="stable")[:ANCHORS]].tolist():
        budget.check()
        # A line that a long comb has already met would only give that comb again.
        if not any(
            total > 6 * VOTE_RANGE[1] and np.abs(comb.starts - anchor).min() < 2
            for total, comb in found[:1]
        ):
            found += _combs_through(anchor, votes, octaves)
            found.sort(key=lambda each: -each[0])
    roughs = _distinct(
        [comb for total, comb in found if total >= MIN_VOTE_SHARE * found[0][0]], 4 * most
    )
    # Two tiles show one seam at most, which is too little to stand out.
    middle = tips[np.abs(tips - length / 2) < min(length / 12, MAX_GUTTER)]
    if len(middle):
        roughs.append(Comb(0, int(middle[peaks[middle].argmax()]), 2))
    combs = [fit_comb(rough, stripe) for rough in roughs]
    totals = {comb: comb.at_teeth(votes).sum() for comb in combs if comb.across(length).count > 1}
    ranked = sorted(totals, key=lambda comb: -totals[comb])
    return _distinct(
        [comb for comb in ranked if totals[comb] > MIN_VOTE_SHARE * totals[ranked[0]]], most
    )


def fit_comb(comb: Comb, stripe: Stripe) -> Comb:
    """The comb with its pitch, its place and its gutter measured on all its teeth."""
    if comb.count < 2:
        return comb
    length = len(stripe.step) - 1
    comb = _with_gutter(_closest(comb, stripe), stripe)
    if comb.count == 2:  # One tooth shows no pitch, so take the widest.
        middle = comb.start + comb.pitch
        pitch = max(min(middle, length - middle + comb.gutter), comb.gutter + 1)
        comb = replace(comb, start=middle - pitch, pitch=pitch)
    return comb


def _distinct(combs: list[Comb], most: int) -> list[Comb]:
    """The first few combs, but for those whose teeth an earlier one has too."""

    def in_step(comb: Comb, other: Comb) -> bool:
        turns = (comb.starts[1:] - other.start) / other.pitch
        misses = np.abs(turns - turns.round()) * other.pitch
        return abs(comb.pitch - other.pitch) < 1 and bool(misses.max() < 1.5)

    kept: list[Comb] = []
    for comb in combs:
        if len(kept) < most and not any(in_step(comb, other) for other in kept):
            kept.append(comb)
    return kept


def _octaves(length: int) -> Iterator[Octave]:
    low = MIN_PITCH
    while low < length / 2:
        teeth = min(length // low, MAX_TEETH)
        pitches = np.arange(low, min(2 * low, length / 2), 1 / teeth)
        yield pitches, np.rint(np.arange(teeth + 1)[:, None] * pitches).astype(np.intp)
        low *= 2


def _combs_through(
    anchor: int, votes: Floats, octaves: list[Octave]
) -> Iterator[tuple[float, Comb]]:
    """For each octave of pitches, the best comb with a tooth on that line, and its votes."""
    near = np.maximum(votes, ndimage.maximum_filter1d(votes, 3) - 0.3).astype(np.float32)
    near[[0, -1]] = VOTE_RANGE[0]
    near[near < 0] *= 2  # Or half the pitch would do nearly as well.
    near[anchor] = 0  # Both sides start from it.
    for pitches, offsets in octaves:
        sums = [
            side.take(offsets, mode="clip").cumsum(axis=0)
            for side in (near[anchor::-1], near[anchor:])
        ]
        totals = sums[0].max(axis=0) + sums[1].max(axis=0)
        best = totals.argmax()
        before, after = (int(each[:, best].argmax()) + 1 for each in sums)
        if before + after > 2:
            comb = Comb(anchor - before * pitches[best], pitches[best], before + after)
            yield float(votes[anchor] + totals[best]), comb


def _closest(comb: Comb, stripe: Stripe) -> Comb:
    """Move both ends a little, to where the teeth stand highest. A whole pitch is likelier."""
    teeth = comb.starts[1:]
    if len(teeth) < 2:
        return comb
    numbers = np.arange(len(teeth)) - (len(teeth) - 1) / 2
    nudges = np.linspace(-1.5, 1.5, 25)
    pitches = np.r_[round(comb.pitch), comb.pitch + nudges / numbers[-1]]
    middles = round(2 * teeth.mean()) / 2 + nudges
    places = middles[:, None, None] + pitches[:, None] * numbers
    peaks = np.sqrt(stripe.peaks.clip(0))
    heights = np.interp(places, np.arange(len(peaks)), peaks).sum(axis=2)
    heights[:, 0] *= 1.08
    middle, pitch = np.unravel_index(heights.argmax(), heights.shape)
    first = float(places[middle, pitch, 0])
    return Comb(first - float(pitches[pitch]), float(pitches[pitch]), comb.count)


def _with_gutter(comb: Comb, stripe: Stripe) -> Comb:
    """A seam that is only blurred is one hill of steps. A gutter is plain, or has two hills."""
    teeth, reach = comb.starts[1:], min(max(int(comb.pitch / 3), 2), MAX_GUTTER)
    places = teeth[:: 1 + len(teeth) // 24, None] + np.arange(-reach, reach + 1)
    around = np.interp(places, np.arange(len(stripe.step)), stripe.peaks)
    hill = np.sort(around, axis=0)[len(around) // 3].clip(0)
    if hill[reach] <= 0:
        return comb
    high = hill >= 0.3 * hill[reach - 1 : reach + 2].max()
    plain = _plain_columns(stripe, places)
    first = last = reach  # Lines, with the gutter's columns between them.
    while first > 0 and (plain[first - 1] or high[first - 1]):
        first -= 1
    while last < 2 * reach and (plain[last] or high[last + 1]):
        last += 1
    lines = np.flatnonzero(high)
    is_plain = plain[first:last].any() and first > 0 and last < 2 * reach
    if not is_plain and len(teeth) > 3 and np.ptp(lines) > len(lines):
        first, last = lines[[0, -1]].tolist()
    elif not is_plain:
        near = np.arange(-2, 3)
        weights = (hill[reach + near] - 0.15 * hill[reach + near].max()).clip(0)
        return replace(comb, start=comb.start + float(np.average(near, weights=weights)))
    return Comb(comb.start + last - reach, comb.pitch, comb.count, last - first)


def _plain_columns(stripe: Stripe, places: Floats) -> Mask:
    """For each offset from the teeth: do the pixels there vary far less than in the tiles?"""
    rows = stripe.rows[:: 1 + len(stripe.rows) * len(places) // 400]
    pixels = rows.take(np.rint(places).astype(np.intp), axis=1, mode="clip")
    samples = np.sort(pixels.reshape(-1, math.prod(pixels.shape[2:])).T.copy())
    medians = samples[:, samples.shape[1] // 2, None]
    spread = np.abs(samples - medians).reshape(places.shape[1], -1).mean(axis=1)
    return np.asarray(spread < 0.4 * np.quantile(spread, 0.75))
