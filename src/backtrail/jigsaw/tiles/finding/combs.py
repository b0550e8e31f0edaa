"""Evenly spaced seams along one axis. They need not start at the edge, or fall on whole pixels.

A comb is laid with one tooth on a strong line, at every pitch. It reaches as far each way as
brings it votes. The best are then fitted closely, and all their teeth are looked at together, to
see whether a gutter lies on them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Floats, Mask
from backtrail.jigsaw.tiles.finding.contrast import VOTE_RANGE, Span, Stripe

LEAST_PITCH = 8
WIDEST_GUTTER = 64
ANCHORS = 24
"""How many of the strongest lines are tried."""
REACH = 48
"""The most teeth on each side of the anchor. The grid may prove to go further."""
RIVAL = 0.4
"""A comb with a smaller share of the best one's votes is dropped."""
SLACK = 1.5
"""A tile may seem to reach out of the picture by this many pixels."""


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
    tips = np.flatnonzero((peaks == maximum_filter1d(peaks, 5)) & (votes > 0))
    found: list[tuple[float, Comb]] = []
    for anchor in tips[np.argsort(-peaks[tips], kind="stable")[:ANCHORS]].tolist():
        budget.check()
        # A line that a long comb has already met would only give that comb again.
        if not any(
            total > 6 * VOTE_RANGE[1] and np.abs(comb.starts - anchor).min() < 2
            for total, comb in found[:1]
        ):
            found = sorted([*found, *_combs_through(anchor, votes)], key=lambda each: -each[0])
    roughs = _distinct([comb for total, comb in found if total >= RIVAL * found[0][0]], 4 * most)
    # Two tiles show one seam at most, which is too little to stand out.
    middle = tips[np.abs(tips - length / 2) < min(length / 12, WIDEST_GUTTER)]
    if len(middle):
        roughs.append(Comb(0, int(middle[peaks[middle].argmax()]), 2))
    combs = [fitted(rough, stripe) for rough in roughs]
    totals = {comb: comb.at_teeth(votes).sum() for comb in combs if comb.across(length).count > 1}
    ranked = sorted(totals, key=lambda comb: -totals[comb])
    return _distinct([comb for comb in ranked if totals[comb] > RIVAL * totals[ranked[0]]], most)


def fitted(comb: Comb, stripe: Stripe) -> Comb:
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


def _combs_through(anchor: int, votes: Floats) -> Iterator[tuple[float, Comb]]:
    """For each octave of pitches, the best comb with a tooth on that line, and its votes."""
    length = len(votes) - 1
    near = np.maximum(votes, maximum_filter1d(votes, 3) - 0.3).astype(np.float32)
    near[[0, -1]] = VOTE_RANGE[0]
    near[near < 0] *= 2  # Or half the pitch would do nearly as well.
    low = LEAST_PITCH
    while low < length / 2:
        teeth = np.arange(1, min(length // low, REACH) + 1)
        pitches = np.arange(low, min(2 * low, length / 2), 1 / len(teeth))
        offsets = np.rint(pitches[:, None] * teeth).astype(np.intp)
        sums = [near.take(anchor + way * offsets, mode="clip").cumsum(axis=1) for way in (-1, 1)]
        totals = sum(each.max(axis=1).clip(0) for each in sums)
        row = np.argmax(totals)
        before, after = (int(np.r_[0, each[row]].argmax()) + 1 for each in sums)
        if before + after > 2:
            comb = Comb(anchor - before * pitches[row], pitches[row], before + after)
            yield float(votes[anchor] + np.max(totals)), comb
        low *= 2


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
    heights = np.interp(places, np.arange(len(stripe.step)), np.sqrt(stripe.peaks.clip(0))).sum(
        axis=2
    )
    heights[:, 0] *= 1.08
    middle, pitch = np.unravel_index(heights.argmax(), heights.shape)
    first = float(places[middle, pitch, 0])
    return Comb(first - float(pitches[pitch]), float(pitches[pitch]), comb.count)


def _with_gutter(comb: Comb, stripe: Stripe) -> Comb:
    """A seam that is only blurred is one hill of steps. A gutter is plain, or has two hills."""
    teeth, reach = comb.starts[1:], min(max(int(comb.pitch / 3), 2), WIDEST_GUTTER)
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
    spread = np.abs(pixels - np.median(pixels, axis=(0, 1))).mean(axis=(0, 1, 3))
    return np.asarray(spread < 0.4 * np.quantile(spread, 0.75))
