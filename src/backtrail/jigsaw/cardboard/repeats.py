"""Count a piece once, however many pictures show it.

Two sightings in different pictures are one piece if their whole outlines agree, and their colours
too. But some dies cut the same shape twice. So a pair is called proven only if it has the same
pattern printed on it, or the same neighbours on the cloth.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import SIDES, Mask, Numbers
from backtrail.jigsaw.cardboard.comparing import (
    Shapes,
    as_seen,
    compare_colours,
    compare_shapes,
    nearest,
)
from backtrail.jigsaw.cardboard.curves import centroid, similarity
from backtrail.jigsaw.cardboard.piece import Sighting, View

SAME_SHAPE = 0.012
"""Outlines of one piece differ by less, as a share of its radius, and those of two by 0.02 up."""
NEARLY_SAME = 0.03
"""As much as a camera's angle can change an outline. Such a pair needs its neighbours' word."""
RIVALS = 16
PLAIN = 8.0
"""Colours that vary less round a piece are no pattern."""


class Repeat(NamedTuple):
    """Two sightings that look like one piece."""

    first: int
    second: int
    proven: bool


def find_repeats(seen: Sequence[Sighting], budget: Budget) -> list[Repeat]:
    """The pairs that may be one piece, the most alike first."""
    if all(sighting.view is seen[0].view for sighting in seen):
        return []
    budget.report("Looking for pieces seen twice")
    sides = np.array([sighting.sides[:, :-1:2] for sighting in seen], np.complex64)
    turned = np.stack([np.roll(sides, -turn, axis=1) for turn in SIDES], axis=1)
    ours, theirs = Shapes(sides.reshape(len(seen), -1)), Shapes(turned.reshape(4 * len(seen), -1))
    sketches = ours.sketches(16), theirs.sketches(16)
    poses = nearest(*sketches, RIVALS, budget)
    near = np.linalg.norm(sketches[0][:, None] - sketches[1][poses], axis=2) < 4 * NEARLY_SAME
    first, rank = np.nonzero(near & (np.arange(len(seen))[:, None] < poses // 4))
    poses = poses[first, rank]
    errors = compare_shapes(ours, theirs, first, poses, budget).error
    alike, patterned = _colours_agree(seen, first, poses)
    apart = [seen[a].view is not seen[b // 4].view for a, b in np.c_[first, poses].tolist()]
    kept = np.flatnonzero(alike & np.array(apart, bool) & (errors < NEARLY_SAME))
    kept = kept[np.argsort(errors[kept], kind="stable")]
    first, poses, close = first[kept], poses[kept], errors[kept] < SAME_SHAPE
    proven = _neighbours_agree(seen, first, poses, close) | (close & patterned[kept])
    pairs = zip(first.tolist(), (poses // 4).tolist(), proven.tolist(), strict=True)
    return [Repeat(*pair) for pair, likely in zip(pairs, proven | close, strict=True) if likely]


def _colours_agree(seen: Sequence[Sighting], first: Numbers, poses: Numbers) -> tuple[Mask, Mask]:
    """Whether the colours round each pair could be the same, and whether a pattern shows it."""
    swatches = np.array([sighting.swatches[:, ::2] for sighting in seen])
    ours = as_seen(swatches[first]).reshape(len(first), swatches[0].size // 3, 3)
    turned = swatches[poses[:, None] // 4, (poses[:, None] + np.arange(4)) % 4]
    theirs = as_seen(turned).reshape(ours.shape)
    each = np.arange(len(first))
    cast = compare_colours(ours, theirs, each, each)
    ours, theirs = (strip - strip.mean(axis=1, keepdims=True) for strip in (ours, theirs))
    pattern = np.linalg.norm(ours, axis=2).mean(axis=1)
    change = compare_colours(ours, theirs, each, each)
    alike = (change < 0.5 * pattern + PLAIN) & (cast < 5 * PLAIN)
    return alike, (pattern > PLAIN) & (change < 0.4 * pattern)


def _neighbours_agree(
    seen: Sequence[Sighting], first: Numbers, poses: Numbers, close: Mask
) -> Mask:
    """Whether the move that takes one sighting to the other does so for a close pair too."""
    by_views: dict[tuple[View, View], list[int]] = defaultdict(list)
    for index, (one, other) in enumerate(zip(first, poses // 4, strict=True)):
        by_views[seen[one].view, seen[other].view].append(index)
    corners = np.array([sighting.corners for sighting in seen])
    agreed = np.zeros(len(first), bool)
    for pairs in by_views.values():
        here = corners[first[pairs]]
        there = corners[poses[pairs, None] // 4, (poses[pairs, None] + np.arange(4)) % 4]
        factors, shifts = similarity(here, there)
        for index, factor, shift, own in zip(pairs, factors, shifts, there, strict=True):
            misses = np.abs(here * factor + shift - there).max(axis=1)
            witnesses = (misses < 0.15 * abs(own[0] - own[2])) & close[pairs]
            agreed[index] = (first[pairs][witnesses] != first[index]).any()
    return agreed


def merged(seen: Sequence[Sighting], repeats: Sequence[Repeat]) -> list[tuple[Sighting, ...]]:
    """Each piece's sightings, the clearest first. No picture shows one piece twice."""
    together = [[index] for index in range(len(seen))]
    for first, second, _ in sorted(repeats, key=lambda repeat: not repeat.proven):
        ours, theirs = together[first], together[second]
        if {seen[index].view for index in ours}.isdisjoint(seen[index].view for index in theirs):
            ours += theirs
            for index in theirs:
                together[index] = ours

    def off_centre(index: int) -> float:
        """Towards a photo's border the lens distorts, and the piece's thickness shows."""
        size = complex(seen[index].view.width, seen[index].view.height)
        return round(abs(centroid(seen[index].ring) - size / 2) / abs(size), 3)

    distinct = {id(indices): indices for indices in together}.values()
    pieces = sorted(sorted(sorted(same), key=off_centre) if same[1:] else same for same in distinct)
    return [tuple(seen[index] for index in indices) for indices in pieces]
