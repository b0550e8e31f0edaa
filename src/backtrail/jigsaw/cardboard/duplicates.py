"""Count each piece once, however many pictures show it, and choose its face and its outline.

Two detections in different pictures are one piece if their whole outlines agree, and their colours
too; or if one is the other's plain mirror image, which is its back. But some dies cut the same
shape twice. So a pair is called proven only if it has the same pattern printed on it, or the same
neighbours on the table.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import SIDES, Floats, Mask, Numbers
from backtrail.jigsaw.cardboard.matching import (
    Shapes,
    Sides,
    compare_colours,
    compare_shapes,
    face_up_sides,
    nearest,
    opponent_colours,
)
from backtrail.jigsaw.cardboard.outlines import centroid, similarity
from backtrail.jigsaw.cardboard.photos import Detection, Picture

SAME_SHAPE = 0.012
"""Outlines of one piece differ by less, as a share of its radius, and those of two by 0.02 up."""
NEARLY_SAME = 0.03
"""As much as a camera's angle can change an outline. Such a pair needs its neighbours' word."""
PATTERN = 8.0
"""Colours that vary less round a piece are no pattern."""
PLAIN, ONE_COLOUR = 0.06, 0.1
"""In log units, how near a back's colours are to their middle, and that to other backs'."""
MIN_FLIP_GAIN = 0.25
"""Turning a set of pieces over must lower the log of their usual error by this much."""
OTHER_OUTLINE, OTHER_FACE = 0.05, 0.3
"""The same, for one piece to take another outline, or to be turned over alone."""


class Duplicate(NamedTuple):
    """Two detections that look like one piece."""

    first: int
    second: int
    proven: bool


def find_duplicates(seen: Sequence[Detection], budget: Budget) -> list[Duplicate]:
    """The pairs that may be one piece, the most alike first."""
    if all(each.picture is seen[0].picture for each in seen):
        return []
    budget.report("Looking for pieces seen twice")
    first, poses, errors = _alike_in_shape(seen, False, budget)
    alike, patterned = _colours_agree(seen, first, poses)
    first, poses, close = first[alike], poses[alike], errors[alike] < SAME_SHAPE
    patterned = patterned[alike]
    proven = _neighbours_agree(seen, first, poses, close | patterned) | (close & patterned)
    found = [
        Duplicate(int(first[k]), int(poses[k] // 4), bool(proven[k]))
        for k in np.flatnonzero(proven | close)
    ]
    return found + _fronts_and_backs(seen, budget)


def _fronts_and_backs(seen: Sequence[Detection], budget: Budget) -> list[Duplicate]:
    """Whoever scans backs as well scans many, so a few mirror images are chance."""
    plain = _unevenness(seen)[0] < 2 * PLAIN
    if plain.mean() < 0.2 or not any(each.crop for each in seen):
        return []
    first, poses, errors = _alike_in_shape(seen, True, budget)
    likely = (errors < 2 * SAME_SHAPE) & (plain[first] | plain[poses // 4])
    pairs: list[Duplicate] = []
    used: set[int] = set()
    for one, other in np.c_[first, poses // 4][likely].tolist():
        if used.isdisjoint((one, other)):
            used |= {one, other}
            pairs.append(Duplicate(one, other, proven=False))
    return pairs if len(used) > len(seen) / 2 else []


def _alike_in_shape(
    seen: Sequence[Detection], mirrored: bool, budget: Budget
) -> tuple[Numbers, Numbers, Floats]:
    """Detections, the poses of later ones in other pictures, and their errors, the least first."""
    ours, theirs = (
        face_up_sides(seen, np.full(len(seen), flip))[..., :-1:2] for flip in (False, mirrored)
    )
    turned = np.stack([np.roll(theirs, -turn, axis=1) for turn in SIDES], axis=1)
    shapes = Shapes(ours.reshape(len(seen), -1)), Shapes(turned.reshape(4 * len(seen), -1))
    wanted, offered = (each.descriptors(16) for each in shapes)
    poses = nearest(wanted, offered, 16, budget)
    near = np.linalg.norm(wanted[:, None] - offered[poses], axis=2) < 4 * NEARLY_SAME
    pictures = np.array([id(each.picture) for each in seen])
    later = (np.arange(len(seen))[:, None] < poses // 4) & (
        pictures[:, None] != pictures[poses // 4]
    )
    first, poses = np.nonzero(near & later)[0], poses[near & later]
    errors = compare_shapes(*shapes, first, poses, budget)[0]
    order = np.argsort(errors, kind="stable")[: np.count_nonzero(errors < NEARLY_SAME)]
    return first[order], poses[order], errors[order]


def _colours_agree(seen: Sequence[Detection], first: Numbers, poses: Numbers) -> tuple[Mask, Mask]:
    """Whether the colours round each pair could be the same, and whether a pattern shows it."""
    colours = opponent_colours(np.array([each.colours[:, ::2] for each in seen]))
    ours = colours[first].reshape(len(first), colours[0].size // 3, 3)
    theirs = colours[poses[:, None] // 4, (poses[:, None] + np.arange(4)) % 4].reshape(ours.shape)
    each = np.arange(len(first))
    cast = compare_colours(ours, theirs, each, each)
    ours, theirs = (strip - strip.mean(axis=1, keepdims=True) for strip in (ours, theirs))
    pattern = np.linalg.norm(ours, axis=2).mean(axis=1)
    change = compare_colours(ours, theirs, each, each)
    alike = (change < 0.5 * pattern + PATTERN) & (cast < 5 * PATTERN)
    return alike, (pattern > PATTERN) & (change < 0.4 * pattern)


def _neighbours_agree(
    seen: Sequence[Detection], first: Numbers, poses: Numbers, close: Mask
) -> Mask:
    """Whether the move that takes one detection to the other does so for a close pair too."""
    by_pictures: dict[tuple[Picture, Picture], list[int]] = defaultdict(list)
    for index, (one, other) in enumerate(zip(first, poses // 4, strict=True)):
        by_pictures[seen[one].picture, seen[other].picture].append(index)
    corners = np.array([each.corners for each in seen])
    agreed = np.zeros(len(first), bool)
    for pairs in by_pictures.values():
        here = corners[first[pairs]]
        there = corners[poses[pairs, None] // 4, (poses[pairs, None] + np.arange(4)) % 4]
        factors, shifts = similarity(here, there)
        for index, factor, shift, own in zip(pairs, factors, shifts, there, strict=True):
            misses = np.abs(here * factor + shift - there).max(axis=1)
            witnesses = (misses < 0.15 * abs(own[0] - own[2])) & close[pairs]
            agreed[index] = (first[pairs][witnesses] != first[index]).any()
    return agreed


def merged(seen: Sequence[Detection], pairs: Sequence[Duplicate]) -> list[tuple[Detection, ...]]:
    """Each piece's detections, the clearest first. No picture shows one piece twice."""
    together = [[index] for index in range(len(seen))]
    for first, second, _ in sorted(pairs, key=lambda pair: not pair.proven):
        ours, theirs = together[first], together[second]
        if {seen[k].picture for k in ours}.isdisjoint(seen[k].picture for k in theirs):
            ours += theirs
            for index in theirs:
                together[index] = ours

    # Backs are all alike, so of two faces the front is the one whose colour is the less usual.
    unevenness, colours = _unevenness(seen)
    printed = unevenness + np.linalg.norm(colours - np.median(colours, axis=0), axis=1)

    def rank(index: int, same: list[int]) -> tuple[bool, float, int]:
        """Towards a photo's border the lens distorts, and the piece's thickness shows."""
        size = complex(seen[index].picture.width, seen[index].picture.height)
        off_centre = abs(centroid(seen[index].ring) - size / 2) / abs(size)
        return printed[index] < printed[same].max() / 2, round(off_centre, 3), index

    distinct = {id(same): same for same in together}.values()
    pieces = sorted(sorted(same, key=lambda index: rank(index, same)) for same in distinct)
    return [tuple(seen[index] for index in same) for same in pieces]


def choose_outlines(pieces: Sequence[Detection], budget: Budget) -> tuple[list[Detection], Mask]:
    """Each piece or the alternative that finds better mates, and whether it lies face down."""
    face_down, plain = _find_backs(pieces, budget)
    chosen = list(pieces)
    options = [(k, other, False) for k, piece in enumerate(pieces) for other in piece.alternatives]
    options += [(k, pieces[k], True) for k in np.flatnonzero(plain & face_down.any()).tolist()]
    if not options:
        return chosen, face_down
    budget.report("Choosing outlines")
    owners, outlines, flips = zip(*options, strict=True)
    every = np.r_[np.arange(len(pieces)), owners]
    faces = np.r_[face_down, face_down[list(owners)] ^ flips]
    disputed = np.flatnonzero(np.isin(every, owners))
    errors = np.zeros(len(every))
    errors[disputed] = Sides([*pieces, *outlines], faces, budget).best_errors(
        disputed, every, 0.5 * (not any(flips))
    )
    errors[len(pieces) :] += np.where(flips, OTHER_FACE, OTHER_OUTLINE)
    for index, (owner, outline, _) in enumerate(options, start=len(pieces)):
        if errors[index] < errors[owner]:
            face_down[owner], errors[owner] = faces[index], errors[index]
            chosen[owner] = replace(
                outline, alternatives=(pieces[owner], *pieces[owner].alternatives)
            )
    return chosen, face_down


def _find_backs(pieces: Sequence[Detection], budget: Budget) -> tuple[Mask, Mask]:
    """Which pieces must be turned over to match the rest, and which might be backs at all.

    Backs are plain and all of one colour, but so is a sky. A back, though, finds good mates only
    once it is turned over. If every piece is face down, the puzzle is solved from behind.
    """
    face_down = np.zeros(len(pieces), bool)
    suspects = _plain_sets(pieces)
    if not suspects or suspects[0].all():
        return face_down, face_down.copy()
    budget.report("Looking for pieces that lie face down")
    every = np.arange(len(pieces))
    errors = Sides(pieces, face_down, budget).best_errors(every, every)
    for chosen in suspects:
        turned = Sides(pieces, face_down | chosen, budget).best_errors(every, every)
        if (errors - turned).sum() > MIN_FLIP_GAIN * min(chosen.sum(), (~chosen).sum()):
            face_down, errors = face_down | chosen, turned
    plain = np.any(suspects, axis=0)
    # If both faces are plain, either may be the front. Turn over as few as possible.
    return ~face_down if plain.all() and face_down.mean() > 0.5 else face_down, plain


def _plain_sets(pieces: Sequence[Detection]) -> list[Mask]:
    """The three largest sets of plain pieces of one colour."""
    unevenness, colours = _unevenness(pieces)
    plain = unevenness < PLAIN
    sets: list[Mask] = []
    while plain.any() and len(sets) < 3:
        samples = colours[plain][:: 1 + plain.sum() // 100]
        alike = plain & (np.linalg.norm(colours - samples[:, None], axis=2) < ONE_COLOUR)
        sets.append(alike[alike.sum(axis=1).argmax()])
        plain = plain & ~sets[-1]
    return sets


def _unevenness(pieces: Sequence[Detection]) -> tuple[Floats, Floats]:
    """How far the colours round each piece are from their middle, and that, however it is lit."""
    logs = np.log(np.array([piece.colours[:, ::4] for piece in pieces]) + 20)
    colours = (opponent_colours(logs) * [0.6, 1, 1]).reshape(len(pieces), -1, 3)
    middles = np.median(colours, axis=1)
    return np.percentile(np.linalg.norm(colours - middles[:, None], axis=2), 75, axis=1), middles
