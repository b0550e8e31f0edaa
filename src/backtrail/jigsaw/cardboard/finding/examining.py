"""Examine one blob: trace it in several ways, and decide what it holds."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import ndimage

from backtrail.core.budget import Budget
from backtrail.io.pixels import Pixels
from backtrail.jigsaw.assembly.edges import Mask
from backtrail.jigsaw.cardboard.curves import Points, area, outward
from backtrail.jigsaw.cardboard.finding.blobs import Blob, regions
from backtrail.jigsaw.cardboard.finding.masks import WAYS, Contrasts, closed, masks, parted, solid
from backtrail.jigsaw.cardboard.finding.tracing import Tracing, share_on, trace, trace_silhouette

CLEAN = 1.5
"""An outline with fewer flaws is taken without trying other masks."""
LESSONS = 24
"""After so many pieces, the way that did best comes first, and their flaws set the bar."""
RIVALS = 3
SMALL, LARGE = 0.3, 2.2
"""The least and the most area of a piece, relative to the usual one in its picture."""
CROWDED = 1.5
"""A blob with this many times the usual area may be two pieces."""
HUGE = 40
"""And one with this many is the floor, or a part of the puzzle that is already joined."""


@dataclass
class BlobSorter:
    """Collects what the blobs of one picture hold. If a blob is `alone`, it is the only one."""

    pixels: Pixels
    usual: float
    alone: bool
    budget: Budget
    pieces: list[list[Tracing]] = field(default_factory=list)
    """For each piece its cleanest outline, and then the rivals of that."""
    wins: Counter[str] = field(default_factory=Counter)
    """How often each way gave the cleanest outline."""
    cut_off: int = 0
    clumps: list[complex] = field(default_factory=list)
    oddities: list[complex] = field(default_factory=list)

    def trace_cover(self, blob: Blob) -> Tracing:
        """The blob's outline, where the pixels say how much of each is piece."""
        cover = self.pixels[blob.box][..., 0]
        return trace_silhouette(cover * (blob.mask | (cover < 128)) / np.float32(255), blob.origin)

    def examine_cover(self, blob: Blob, whole: Tracing) -> None:
        self._record([whole, *self._parts(whole, blob.mask, blob.origin)])

    def examine_photo(self, blob: Blob, cloth: Pixels, faint: float) -> None:
        """Try one mask after another, until clean outlines account for the blob."""
        mask = solid(blob.mask, self.usual)
        if not (size := np.count_nonzero(mask)):
            return
        contrasts = Contrasts(self.pixels[blob.box], cloth, mask, faint)
        tinted = mask & (contrasts.tint > faint)
        marked = tinted | mask & contrasts.over(contrasts.plain, 1 / 4)
        # Each is a weight, what should not be there, and how far outside the outline to look.
        probes = (8, tinted, 3.5), (6, marked, 3 + math.sqrt(self.usual) / 20), (4, ~tinted, -1.5)

        def placed(tracing: Tracing) -> Tracing:
            shares = (weight * share_on(tracing, on, blob.origin, at) for weight, on, at in probes)
            return replace(tracing, misplaced=sum(shares))

        ways, bar = self._experience()
        way_of: dict[Tracing, str] = {}
        for way, guess in masks(contrasts, ways):
            latest = list(map(placed, self._all(guess, blob.origin)))
            way_of |= dict.fromkeys(latest, way)
            if sum(tracing.area for tracing in latest if tracing.flaws < bar) > 0.8 * size:
                break
        before = len(self.pieces)
        self._record(list(way_of))
        self.wins.update(way_of[piece[0]] for piece in self.pieces[before:])

    def _experience(self) -> tuple[list[str], float]:
        """The ways in the order to try them, and how few flaws are good for this picture."""
        if len(self.pieces) < LESSONS:
            return list(WAYS), CLEAN
        flaws = sorted(piece[0].flaws for piece in self.pieces[:LESSONS])
        return sorted(WAYS, key=lambda way: -self.wins[way]), max(flaws[LESSONS * 3 // 4], CLEAN)

    def _all(self, mask: Mask, origin: complex) -> Iterator[Tracing]:
        """The outline of each large part of the mask, and of each piece that a clump may hold."""
        for part in regions(ndimage.label(solid(mask, self.usual))[0], SMALL * self.usual):
            self.budget.check()
            yield (whole := trace(self.pixels, closed(part.mask), origin + part.origin))
            yield from self._parts(whole, part.mask & mask[part.box], origin + part.origin)

    def _parts(self, whole: Tracing, clump: Mask, origin: complex) -> Iterator[Tracing]:
        if not (CROWDED if whole.faults < 2 else 1.2) < whole.area / self.usual < HUGE:
            return
        for labels in parted(np.pad(solid(clump, self.usual / 50), 1), self.usual):
            for part in regions(labels, SMALL * self.usual):
                self.budget.check()
                yield trace(self.pixels, part.mask, origin + part.origin - 1 - 1j)

    def _record(self, tracings: list[Tracing]) -> None:
        """Keep the cleanest outlines that do not overlap, and note what is no piece."""
        if len(tracings) > 1:
            tracings = sorted(tracings, key=self._demerit)
        kept: list[list[Tracing]] = []
        for tracing in (tracing for tracing in tracings if tracing.area > SMALL * self.usual):
            met = [rivals for rivals in kept if _overlap(tracing.ring, rivals[0].ring)]
            if not met:
                kept.append([tracing])
            elif len(met) == 1 and self._is_piece(tracing) and _is_rival(tracing, met[0]):
                met[0].append(tracing)
        for best, *rivals in kept:
            if self._is_cut_off(best):
                self.cut_off += best.faults < 20 and best.area < LARGE * self.usual
            elif self._is_piece(best):
                self.pieces.append([best, *rivals, *best.with_other_corners()])
            elif best.area > CROWDED * self.usual and best.faults > 1:
                self.clumps.append(best.centre)
            else:
                self.oddities.append(best.centre)

    def _demerit(self, tracing: Tracing) -> float:
        return tracing.flaws + 4 * (not self._is_piece(tracing)) + self._is_cut_off(tracing)

    def _is_piece(self, tracing: Tracing) -> bool:
        return tracing.is_piece and tracing.area < LARGE * self.usual

    def _is_cut_off(self, tracing: Tracing) -> bool:
        """Whether the outline runs along the border. One that is cropped tightly only meets it."""
        x, y, (height, width, _) = tracing.ring.real, tracing.ring.imag, self.pixels.shape
        gaps = np.array([x, y, width - x, height - y])
        tight = self.alone and gaps.min(axis=1).max() < 0.05 * math.sqrt(tracing.area)
        if tight and tracing.faults + tracing.nicks < 3:  # Or else it may be the cloth itself.
            return False
        return bool((gaps.min(axis=0) < 0.6).mean() > 0.01)


def _is_rival(tracing: Tracing, others: list[Tracing]) -> bool:
    """Whether a flawed outline should have this one, which differs from the others, in reserve."""
    if len(others) > RIVALS or others[0].flaws < CLEAN:
        return False
    probes, corners = tracing.ring[::8, None], tracing.corners[:, None]

    def distance(other: Tracing) -> float:
        rim = np.abs(probes - other.ring).min(axis=1).max()
        return float(max(rim, np.abs(corners - other.corners).min(axis=1).max() / 2))

    return min(map(distance, others)) > 0.018 * math.sqrt(tracing.area)


def _overlap(ring: Points, other: Points) -> bool:
    """Whether a fair part of either outline lies inside the other."""
    if abs(ring.mean() - other.mean()) > np.ptp(ring.real) + np.ptp(other.real):
        return False
    return _share_inside(ring, other) > 0.25 or _share_inside(other, ring) > 0.25


def _share_inside(ring: Points, other: Points) -> float:
    probes = ring[::16] - 0.05 * math.sqrt(abs(area(ring))) * outward(ring[::4])[::4]
    rays = other[::8] - probes[:, None]
    windings = np.angle(np.roll(rays, -1, axis=1) * rays.conj()).sum(axis=1)
    return float((np.abs(windings) > np.pi).mean())
