"""Find the loose pieces that best fill each gap in, or beside, a part that is already built.

The rim of that part shows no corners where two pieces meet in a line, and its scale is unknown. So
stretches of the rim, of every length, are compared with the sides of the loose pieces. Where one
fits, the whole piece is laid against the rim. The places that some piece fits on two sides or more
are the gaps, and then every piece is tried in each.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Floats, Numbers
from backtrail.jigsaw.cardboard.limits import MIN_PIECE_PIXELS
from backtrail.jigsaw.cardboard.matching import Shapes, compare_shapes, nearest, opponent_colours
from backtrail.jigsaw.cardboard.outlines import (
    MIN_TAB,
    SIDE_POINTS,
    Points,
    as_pairs,
    bulges,
    outward,
    perimeter,
    resample_ring,
    similarity,
    smooth_ring,
)
from backtrail.jigsaw.cardboard.photos import Detection, Picture
from backtrail.jigsaw.cardboard.tracing import Sampler

MAX_CHOICES = 3
MAX_GAPS = 60
MAX_STRETCHES = 200_000
TOUCH = 0.035
"""A side touches the rim if it is usually nearer than this share of the piece's width."""
OVERLAP = 0.07
"""No piece goes further than that share into the built part."""
STRIDE = 4
"""Every so many points of a side are laid against the rim."""


class Choice(NamedTuple):
    """A piece for a gap: its number, how far to turn it clockwise, and how well it fits."""

    number: int
    angle: float
    score: float


class Gap(NamedTuple):
    """An empty place in a picture, the `ring` of the best piece there, and the best few pieces."""

    picture: Picture
    ring: Points
    choices: tuple[Choice, ...]

    @property
    def outline(self) -> Floats:
        return as_pairs(self.ring)

    def to_json(self) -> dict[str, object]:
        centre = complex(self.ring.mean())
        return {
            "file": self.picture.name,
            "centre": [round(centre.real, 1), round(centre.imag, 1)],
            "pieces": [choice._asdict() for choice in self.choices],
        }


class Rim:
    """The rims in one picture, each running as a piece's outline would that lay against it."""

    def __init__(self, picture: Picture) -> None:
        assert picture.preview is not None
        self.spacing = picture.preview.step
        self.rings = [
            smooth_ring(resample_ring(ring[::-1], int(perimeter(ring) / self.spacing) + 9), 1.5)
            for ring in picture.built
        ]
        self.points = np.concatenate(self.rings)
        self.normals = np.concatenate([outward(ring) for ring in self.rings])
        self._tree = KDTree(as_pairs(self.points))
        self._colours_at = Sampler(picture.preview.image())

    def stretches(self) -> Points:
        """Stretch × point: the parts of the rim, of all lengths, that have one tab or blank."""
        found = [np.zeros((0, SIDE_POINTS), np.complex64)]
        shortest = max(2 * MIN_PIECE_PIXELS, 250 * len(self.points) / MAX_STRETCHES)
        for ring in self.rings:
            for length in shortest * 1.1 ** np.arange(math.log(len(ring) / 2.5 / shortest, 1.1)):
                starts = np.arange(0, len(ring), length / 24)[:, None]
                along = starts + np.linspace(0, length, SIDE_POINTS)
                curves = np.interp(along, np.arange(len(ring)), ring, period=len(ring))
                chords = np.abs(curves[:, -1] - curves[:, 0]) / (length * self.spacing)
                is_side = (np.abs(bulges(curves)) > MIN_TAB) & (chords > 0.35)
                found.append(curves[is_side].astype(np.complex64))
        return np.concatenate(found)

    def fit(
        self, sides: Points, colours: Floats, width: float = 0
    ) -> tuple[Points, Floats, Numbers]:
        """Lay pieces (pose × side × point) against the rim, by iterative closest points.

        Gives where they then lie, their scores, and how many of their sides touch.
        """
        for reach in (3 * TOUCH, 2 * TOUCH, TOUCH, 0):
            centred = sides - sides.mean(axis=(1, 2), keepdims=True)
            widths = np.abs(sides[:, :2, 0] - sides[:, 2:, 0]).mean(axis=1)[:, None, None] / 2**0.5
            closest = self._tree.query(as_pairs(sides))[1]
            normals, offsets = self.normals[closest], (sides - self.points[closest]) / widths
            depths = (offsets * normals.conj()).real
            if reach:
                near = np.median(np.abs(offsets), axis=2, keepdims=True) < reach + TOUCH
                weights = (near & (np.abs(offsets) < 2 * reach)).reshape(len(sides), -1, 1)
                lever = centred / widths * normals.conj()
                moves = [normals.real, normals.imag, lever.real, -lever.imag, np.ones(lever.shape)]
                table = np.stack(moves, axis=-1).reshape(len(sides), -1, 5) * weights
                system = table.mT @ table + np.diag([0.1, 0.1, 0.1, 0.1, 1])
                steps = np.linalg.solve(system, table.mT @ -depths.reshape(len(sides), -1, 1))
                x, y, growth, turn, swelling = steps.swapaxes(0, 1)[..., None]
                sides = sides + widths * (x + 1j * y) + centred * (growth + 1j * turn)
        errors = np.abs(offsets + normals * swelling).mean(axis=2)
        touches = errors < TOUCH
        beyond = self._colours_at((self.points[closest] + 0.04 * widths * normals) / self.spacing)
        unlike = opponent_colours(np.moveaxis(beyond, 0, -1) - colours)
        unlike = np.linalg.norm(unlike - unlike.mean(axis=2, keepdims=True) / 2, axis=3).mean(
            axis=2
        )
        gains = np.log(1.5 * TOUCH / (errors + 0.003)) + 0.7 * np.log(30 / (unlike + 5))
        scores = (gains * touches).sum(axis=1) - 20 * (depths > OVERLAP).mean(axis=(1, 2))
        if width:
            scores -= (np.log(widths.ravel() / width) / 0.15) ** 2
        return sides, scores, touches.sum(axis=1)


def find_gaps(picture: Picture, loose: Mapping[int, Detection], budget: Budget) -> list[Gap]:
    """The gaps in the picture's built parts, in reading order, for these pieces by number."""
    budget.report("Trying pieces in the gaps")
    rim, numbers = Rim(picture), list(loose)
    curves = np.array([piece.sides for piece in loose.values()])
    cut = np.flatnonzero(np.abs(bulges(curves)).ravel() > MIN_TAB)
    if not len(stretches := rim.stretches()):
        return []
    ours, theirs = Shapes(curves.reshape(-1, SIDE_POINTS)[cut]), Shapes(stretches)
    each = max(4, 3000 // len(cut))
    mates = nearest(ours.descriptors(), theirs.descriptors(), each, budget)
    edges, mates = np.arange(len(cut)).repeat(mates.shape[1]), mates.ravel()
    best = np.argsort(compare_shapes(ours, theirs, edges, mates, budget)[0])[:2000]
    edges, mates = cut[edges[best]], mates[best]

    sides = curves[..., STRIDE // 2 :: STRIDE]
    colours = np.array([piece.colours[:, STRIDE // 4 :: STRIDE // 2] for piece in loose.values()])
    factors, shifts = similarity(curves.reshape(-1, SIDE_POINTS)[edges], stretches[mates])
    starts = sides[edges // 4] * factors[:, None, None] + shifts[:, None, None]
    laid, scores, touching = rim.fit(starts, colours[edges // 4])
    widths = np.abs(laid[:, :2, 0] - laid[:, 2:, 0]).mean(axis=1) / 2**0.5
    order = [k for k in np.argsort(-scores) if touching[k] > 1 and scores[k] > 1.5]
    if not order:
        return []
    # One chance fit may be at any scale, but the true ones agree.
    logs = np.log(widths[order])
    width = widths[order][((np.abs(logs[:, None] - logs) < 0.1) @ scores[order]).argmax()]

    gaps: list[Gap] = []
    turned = np.concatenate([np.roll(sides, -turn, axis=1) for turn in range(4)])
    colours = np.concatenate([np.roll(colours, -turn, axis=1) for turn in range(4)])
    for k in order:
        centre = laid[k].mean()
        is_new = all(abs(centre - gap.ring.mean()) > 0.6 * width for gap in gaps)
        if not (is_new and 0.8 < widths[k] / width < 1.25 and len(gaps) < MAX_GAPS):
            continue
        budget.check()
        # Only the pieces that have tabs and blanks where the first one touches are worth trying.
        factors, shifts = similarity(turned[..., 0], laid[k, :, 0])
        starts = turned * factors[:, None, None] + shifts[:, None, None]
        misses = np.sort(np.abs(starts - laid[k]).mean(axis=2))[:, : touching[k]].sum(axis=1)
        poses = np.argsort(misses)[:100]
        fitted, fits, _ = rim.fit(starts[poses], colours[poses], width)
        choices: dict[int, Choice] = {}
        for index in np.argsort(-fits)[: np.count_nonzero(fits > 0)]:
            factor = similarity(turned[poses[index]].ravel(), fitted[index].ravel())[0]
            number, angle = numbers[poses[index] % len(numbers)], np.angle(factor, deg=True)
            choice = Choice(number, round(float(angle), 1) % 360, round(float(fits[index]), 2))
            choices.setdefault(number, choice)
        if choices:
            gaps.append(
                Gap(picture, fitted[fits.argmax()].ravel(), (*choices.values(),)[:MAX_CHOICES])
            )
    return sorted(gaps, key=lambda gap: (gap.ring.mean().imag // width, gap.ring.mean().real))
