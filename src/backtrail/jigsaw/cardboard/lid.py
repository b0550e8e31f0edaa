"""Find each piece on a photo of the lid, by its print alone.

A few pieces with much pattern are looked for first, at every scale. How they lie on the lid gives
its scale and its slant, and the lid is rectified. Then every piece is compared with every place on
it, coarsely, in one matrix product. The best places are aligned exactly (Lucas and Kanade, 1981)
and compared again. A place is sure if it matches well and far better than any other, as in Lowe's
ratio test (2004). Unlike keypoints, this also says where a piece of plain sky may go.

Lengths on a piece, and on the rectified lid, are in pieces.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageDraw, ImageFilter
from scipy.optimize import least_squares

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Floats, Mask, Numbers, blocks
from backtrail.jigsaw.cardboard.limits import MIN_PIECE_PIXELS
from backtrail.jigsaw.cardboard.matching import opponent_colours
from backtrail.jigsaw.cardboard.outlines import (
    Points,
    affine_between,
    area,
    as_pairs,
    centroid,
    transformed,
    unit,
)
from backtrail.jigsaw.cardboard.photos import Crop, Detection
from backtrail.jigsaw.cardboard.tracing import Sampler

SPAN = 4 / 3
"""The width of the square round a piece that is compared."""
COARSE, MEDIUM, FINE = 8, 12, 36
"""The samples across that square: in the search, and in two rounds of alignment."""
WIDTHS = np.geomspace(1.8, 64, 19)
"""How many pieces long the lid's photo may be."""
TILTS = (0, 22, -22, 45)
"""In degrees, how the lid may be turned in its photo, besides by quarter turns."""
MAX_PROBES = 10
CANDIDATES, FINALISTS = 24, 6
STEPS = 4
MAX_PLACES = 5
NOISE = 5.0
"""Patterns fainter than so many levels count as plain."""
MIN_CORRELATION, MAX_RATIO = 0.7, 0.62
"""A sure place correlates so well, and its misfit is at most this share of the next place's."""
MAX_RIVAL = 0.88
"""Another place that correlates so well may be the true one, under a glare."""
PERFECT = 1.04
"""A misfit is counted from here, so that two nearly perfect places are about as good."""
MIN_MISS, MAX_MISS = 0.03, 0.35
"""How far joined pieces are taken to lie from their spots at least, and may lie at most."""
MAX_LID_SIDE = 2400

Pyramid = Callable[[float, Points], Floats]
"""Gives the mean colours round points of the lid, over squares of a given width."""


class Place(NamedTuple):
    """Where on the lid a piece may go."""

    centre: tuple[float, float]
    """As x and y, in the lid's pixels."""
    angle: float
    """How many degrees to turn the piece clockwise, for it to lie as on the lid."""
    score: float
    """How alike they look, up to 1."""
    transform: Points
    """Takes the piece's photo to the lid, by `outlines.transformed`."""

    @classmethod
    def of(cls, piece: Detection, transform: Points, score: float) -> "Place":
        centre = complex(transformed(np.array(centroid(piece.ring)), transform))
        angle = round(float(np.angle(transform[0] - 1j * transform[1], deg=True)), 1) % 360
        return cls(
            (round(centre.real, 1), round(centre.imag, 1)), angle, round(score, 3), transform
        )


@dataclass(frozen=True)
class Matches:
    """For each piece: its likely places, the best first, and whether that one is `sure`."""

    places: list[tuple[Place, ...]]
    sure: Mask
    sides: Points
    """Piece × side: where the middle of each side lies on the rectified lid, or NaN."""


class Template(NamedTuple):
    """Piece × sample: the colours on a square grid, and the share of each sample that is piece."""

    colours: Floats
    weights: Floats


class Poses(NamedTuple):
    """Piece × candidate. A point `x + y * 1j` of the piece lies at `(x, y, 1) @ affine`."""

    affine: Points
    correlation: Floats
    """Of the patterns, without the light's even changes across the piece."""
    score: Floats
    """The same, but high too where both are plain, and lower if the colours differ."""

    def best(self, count: int) -> "Poses":
        """The best that differ in place or in turn."""
        poses = self._take(np.argsort(-self.score, axis=1))
        centres, turns = poses.affine[..., 2], poses.affine[..., 0]
        same = np.abs(centres[..., None] - centres[:, None]) < 0.5 * np.abs(turns)[..., None]
        same &= (turns[..., None] * turns[:, None].conj()).real > 0.7 * np.abs(
            turns[..., None]
        ) ** 2
        again = np.tril(same, -1).any(axis=2)
        poses.score[again] = poses.correlation[again] = -1
        return poses._take(np.argsort(again, axis=1, kind="stable")[:, :count])

    def _take(self, order: Numbers) -> "Poses":
        chosen = np.arange(len(order))[:, None], order
        return Poses(self.affine[chosen], self.correlation[chosen], self.score[chosen])

    @property
    def sure(self) -> Mask:
        misfits = PERFECT - np.maximum(self.correlation, self.score)
        is_clear = PERFECT - self.correlation[:, 0] < MAX_RATIO * misfits[:, 1:].min(axis=1)
        is_clear &= self.correlation[:, 1:].max(axis=1) < MAX_RIVAL
        return np.asarray(is_clear & (self.correlation[:, 0] > MIN_CORRELATION))


def find_on_lid(pieces: Sequence[Detection], lid: Image.Image, budget: Budget) -> Matches | None:
    """Where these printed pieces lie on the lid. None if it shows none of them."""
    frames = _frames(pieces)
    templates = _templates(pieces, frames)
    step = math.ceil(max(lid.size) / MAX_LID_SIDE)
    lid = lid.reduce(step)
    if (to_lid := _find_perspective(templates, lid, budget)) is None:
        return None
    flat, to_lid = _rectified(lid, to_lid)
    pyramid = _pyramid(flat)
    # A few pieces show the slant only roughly, and then leave time to try other scales too.
    scales = FINE / SPAN * np.array([1, 0.85, 1.18] if len(pieces) <= 5 * MAX_PROBES else [1])
    poses = _find(templates, pyramid, scales, 0, budget)
    # A piece that is not found may have been given the wrong outline, or the wrong corners.
    lost = np.flatnonzero(~poses.sure & (poses.score[:, 0] < MAX_RIVAL)).tolist()
    if options := [(k, other) for k in lost for other in pieces[k].alternatives]:
        owners, others = zip(*options, strict=True)
        squared = _frames([*pieces, *others])[len(pieces) :]
        again = _find(_templates(others, squared), pyramid, scales, 0, budget)
        merits = again.sure + again.score[:, 0]
        for option, owner in enumerate(owners):
            if merits[option] > poses.sure[owner] + poses.score[owner, 0]:
                frames[owner] = squared[option]
                for old, new in zip(poses, again, strict=True):
                    old[owner] = new[option]
    sure, centres = poses.sure, poses.affine[:, 0, 2] * SPAN / FINE
    # Two pieces cannot both be surely in one place.
    taken = centres[sure]
    sure[sure] = [np.count_nonzero(np.abs(taken - centre) < 0.4) == 1 for centre in taken]

    places, sides = [], np.full((len(pieces), 4), np.nan, complex)
    for index, (piece, frame) in enumerate(zip(pieces, frames, strict=True)):
        corners = transformed(piece.corners, frame)
        scores = poses.score[index, : 1 if sure[index] else MAX_PLACES]
        likely = []
        for affine, score in zip(
            poses.affine[index], scores[scores > MIN_CORRELATION / 2].tolist(), strict=False
        ):
            if PERFECT - score < 2 * (PERFECT - scores[0]):
                on_lid = _projected(transformed(corners, affine), to_lid) * step
                likely.append(Place.of(piece, affine_between(piece.corners, on_lid), score))
        places.append(tuple(likely))
        if sure[index]:
            middles = (corners + np.roll(corners, -1)) / 2
            sides[index] = transformed(middles, poses.affine[index, 0]) * SPAN / FINE
    return Matches(places, sure & [bool(each) for each in places], sides)


def fit_joined(here: Points, there: Points) -> tuple[Points, Mask, Mask]:
    """Lay joined pieces on the lid by one homography, fitted by the direct linear transform.

    Piece × corner, they lie `here` in the puzzle and `there` on the lid, or at NaN. Gives where
    each should lie, whether it was found there, and whether the rest make that place sure.
    """
    known = np.isfinite(there[:, 0])
    origin = there[known].mean()
    width = np.median(np.abs(there - np.roll(there, 1, axis=1))[known])
    here, there = here - here[known].mean(), (there - origin) / width

    def equations(targets: Points) -> Floats:
        """Piece × (corner, axis) × unknown."""
        terms = np.dstack([as_pairs(here), np.ones(here.shape)])
        rows = np.dstack([terms, 1j * terms, -targets[..., None] * as_pairs(here)])
        return as_pairs(rows).swapaxes(2, 3).reshape(len(here), 8, 8)

    agrees, given, wanted = known.copy(), equations(there), as_pairs(there).reshape(-1, 8)
    while True:
        rows = given[agrees].reshape(-1, 8)
        inverse = np.linalg.pinv(rows.T @ rows)
        homography = np.append(inverse @ rows.T @ wanted[agrees].ravel(), 1).reshape(3, 3)
        expected = _projected(here, homography)
        misses = np.abs(expected - there).mean(axis=1)
        if (worst := misses[agrees].max()) < MAX_MISS or agrees.sum() == 1:
            break
        agrees &= misses < max(0.9 * worst, np.sort(misses[agrees])[1])

    # Far from the pieces that were found, their small errors grow.
    middles = equations(expected).reshape(-1, 4, 2, 8).mean(axis=1)
    growth = np.sqrt(np.einsum("pau,uv,pav->p", middles, inverse, middles))
    is_near = 3 * growth * max(misses[agrees].mean(), MIN_MISS) < MAX_MISS
    is_believed = agrees.sum() > known.sum() / 2
    return expected * width + origin, agrees & is_believed, is_near & is_believed


def _frames(pieces: Sequence[Detection]) -> list[Points]:
    """The affine maps that set each piece square, round 0, at the usual size of its picture's."""
    areas: dict[object, list[float]] = {}
    for piece in pieces:
        areas.setdefault(piece.picture, []).append(area(piece.sides[:, 0]))
    frames = []
    for piece in pieces:
        corners = piece.sides[:, 0] - piece.sides[:, 0].mean()
        heading = unit(corners @ np.array([-1 + 1j, 1 + 1j, 1 - 1j, -1 - 1j]))
        width = math.sqrt(np.median(areas[piece.picture]))
        frames.append(affine_between(piece.corners, corners / (heading * width)))
    return frames


def _templates(pieces: Sequence[Detection], frames: Sequence[Points]) -> dict[int, Template]:
    size, faces = 2 * FINE, []
    for piece, frame in zip(pieces, frames, strict=True):
        crop = piece.crop or Crop.of(Image.new("RGB", (1, 1)), 0j, 1)  # A silhouette is plain.
        ring = (transformed(piece.ring, frame) / SPAN + 0.5 + 0.5j) * size
        shrink = max(1, int(1 / abs(frame[0]) / crop.step * SPAN / size))
        back = affine_between(ring, (piece.ring - crop.origin) / complex(crop.step * shrink))
        face = (
            crop.image()
            .reduce(shrink)
            .transform(
                (size, size),
                Image.Transform.AFFINE,
                [*back.real, *back.imag],
                Image.Resampling.BILINEAR,
            )
        )
        mask = Image.new("L", face.size)
        ImageDraw.Draw(mask).polygon(as_pairs(ring - 0.5 - 0.5j).ravel().tolist(), 1)
        inside = np.asarray(mask.filter(ImageFilter.MinFilter(3)))[..., None]  # Without the bevel.
        faces.append(np.dstack([np.asarray(face) * inside, inside]))

    def reduced(count: int) -> Template:
        blocked = np.reshape(faces, (len(faces), count, size // count, count, size // count, 4))
        means = blocked.mean(axis=(2, 4), dtype=np.float32)
        colours = means[..., :3] / (means[..., 3:] + 1e-6)
        return Template(opponent_colours(colours), means[..., 3] ** 2)

    return {count: reduced(count) for count in (COARSE, MEDIUM, FINE)}


def _find_perspective(
    templates: dict[int, Template], lid: Image.Image, budget: Budget
) -> Floats | None:
    """The homography from a plane, where the pieces are square and 1 wide, to the lid's photo."""
    colours, weights = templates[COARSE]
    steps = np.abs(np.diff(colours, axis=1)).sum(axis=3) * weights[:, 1:] * weights[:, :-1]
    steps_across = (
        np.abs(np.diff(colours, axis=2)).sum(axis=3) * weights[..., 1:] * weights[..., :-1]
    )
    pattern = np.minimum(steps.sum(axis=(1, 2)), steps_across.sum(axis=(1, 2)))
    chosen = np.argsort(-pattern)[:MAX_PROBES]
    probes = {n: Template(t.colours[chosen], t.weights[chosen]) for n, t in templates.items()}
    pyramid, scales = _pyramid(lid), max(lid.size) / WIDTHS
    if not len(scales := scales[scales > MIN_PIECE_PIXELS / 2]):
        return None
    for tilt in TILTS:
        poses = _find(probes, pyramid, scales, tilt, budget)
        if poses.sure.sum() > len(chosen) / 4:
            break
    else:
        return None
    across, down, centres = poses.affine[poses.sure, 0].T
    # A piece may be turned by any quarter. Name its axes as the first piece's lie.
    for _ in range(3):
        amiss = np.abs(np.angle(across / across[0])) > np.pi / 4
        across, down = np.where(amiss, down, across), np.where(amiss, -across, down)
    middle, size = np.mean(centres), max(lid.size)

    def from_lid(terms: Floats) -> Floats:
        centring = np.array([[1, 0, -middle.real], [0, 1, -middle.imag], [0, 0, size]]) / size
        return np.asarray(np.c_[terms.reshape(3, 2), [0, 0, 1]] @ centring)

    def misfit(terms: Floats) -> Floats:
        start, right, below = _projected(
            np.array([0 * down, across, down]) + centres, from_lid(terms)
        )
        errors = as_pairs(np.r_[right - start - 1, below - start - 1j])
        return np.concatenate([errors.ravel() / 0.05, terms[4:] / 0.2])

    guess = size / across[np.argsort(np.abs(across))[len(across) // 2]]
    start = [guess.real, -guess.imag, guess.imag, guess.real, 0, 0]
    return np.linalg.inv(from_lid(least_squares(misfit, start, loss="cauchy").x))


def _projected(points: Points, homography: Floats) -> Points:
    x, y, depth = (points.real * row[0] + points.imag * row[1] + row[2] for row in homography)
    return np.asarray((x + 1j * y) / depth)


def _rectified(lid: Image.Image, to_lid: Floats) -> tuple[Image.Image, Floats]:
    """The lid from straight above, with a pixel for each fine sample, and the map back from it."""
    corners = np.array([0, lid.width, lid.height * 1j, complex(*lid.size)])
    rim = as_pairs(_projected(corners, np.linalg.inv(to_lid))).clip(-WIDTHS[-1], WIDTHS[-1])
    (left, top), pixel = rim.min(axis=0), SPAN / FINE
    width, height = np.ceil(np.ptp(rim, axis=0) / pixel).astype(int).tolist()
    to_lid = to_lid @ np.array([[pixel, 0, left], [0, pixel, top], [0, 0, 1]])
    shrink = max(1, int(math.sqrt(lid.width * lid.height / (width * height)) / 2))
    terms = np.diag([1 / shrink, 1 / shrink, 1]) @ to_lid @ np.diag([0.5, 0.5, 1]) / to_lid[2, 2]
    flat = lid.reduce(shrink).transform(
        (2 * width, 2 * height),
        Image.Transform.PERSPECTIVE,
        terms.ravel()[:8].tolist(),
        Image.Resampling.BILINEAR,
    )
    return flat.reduce(2), to_lid


def _pyramid(image: Image.Image) -> tuple[Pyramid, complex]:
    """The picture at any resolution, and its size."""

    @cache
    def level(half_octaves: int) -> tuple[Sampler, Floats]:
        width, height = (max(round(side / 2 ** (half_octaves / 2)), 1) for side in image.size)
        small = image.resize((width, height), Image.Resampling.BOX, reducing_gap=3)
        return Sampler(small), np.array([width / image.width, 1j * height / image.height, 0])

    def colours_at(width: float, points: Points) -> Floats:
        sampler, scaling = level(max(math.floor(2 * math.log2(width)), 0))
        colours = sampler(transformed(points, scaling.astype(np.complex64)))
        return opponent_colours(np.moveaxis(colours, 0, -1))

    return colours_at, complex(*image.size)


def _find(
    templates: dict[int, Template],
    pyramid: tuple[Pyramid, complex],
    scales: Floats,
    tilt: float,
    budget: Budget,
) -> Poses:
    """Each piece's best poses on a lid where it is one of these many pixels wide."""
    found = []
    count = CANDIDATES if len(scales) <= 3 else CANDIDATES // 2
    for scale in scales:
        budget.report("Searching the lid")
        affine = _search(
            templates[COARSE], *pyramid, scale * np.exp(1j * np.radians(tilt)), count, budget
        )
        poses = _aligned(templates[MEDIUM], pyramid[0], affine, scale, budget)
        finalists = poses.best(FINALISTS if len(scales) <= 3 else 2).affine
        if len(scales) <= 3:  # The few that are left are worth more steps.
            finalists = _aligned(templates[MEDIUM], pyramid[0], finalists, scale, budget).affine
        found.append(_aligned(templates[FINE], pyramid[0], finalists, scale, budget))
    # A rival that is only half aligned would make the best place look surer than it is.
    for _ in range(2 if len(scales) <= 3 else 0):
        rivals = _best_of(found, 3).affine
        found.append(_aligned(templates[FINE], pyramid[0], rivals, scales[0], budget))
    return _best_of(found, FINALISTS)


def _best_of(found: list[Poses], count: int) -> Poses:
    return Poses(*map(np.hstack, zip(*found, strict=True))).best(count)


def _search(
    template: Template, lid: Pyramid, size: complex, axis: complex, count: int, budget: Budget
) -> Points:
    """Piece × candidate × 3: the places and quarter turns that are most alike, coarsely."""
    step = axis * SPAN / COARSE
    rim = np.array([size, size.conjugate()]) / 2 / step
    columns, rows = (
        np.arange(-half, half + 1) for half in np.abs(as_pairs(rim)).max(axis=0) // 1 + 2
    )
    if min(len(rows), len(columns)) < COARSE:
        rows = columns = np.arange(-COARSE, COARSE)
    grid = size / 2 + step * (columns + 1j * rows[:, None])
    colours = lid(abs(step), grid)
    planes = np.dstack([colours, (colours**2).sum(axis=2)]).transpose(2, 0, 1)
    windows = sliding_window_view(planes, (COARSE, COARSE), axis=(1, 2)).transpose(0, 3, 4, 1, 2)
    centres = grid[: 1 - COARSE, : 1 - COARSE] + step * (COARSE - 1) * (0.5 + 0.5j)

    faces, weights = (np.stack([np.rot90(v, -k, (1, 2)) for k in range(4)], 1) for v in template)
    weights = weights.reshape(-1, COARSE**2) / weights.sum(axis=(2, 3)).reshape(-1, 1)
    faces = faces.reshape(len(weights), -1, 3).mT
    means = faces @ weights[..., None]
    patterns = ((faces - means) * weights[:, None]).reshape(len(weights), -1)
    variances = (patterns * faces.reshape(patterns.shape)).sum(axis=1)[:, None]

    # The best place in each strip of the lid, and in each stretch of that.
    scores, places = [], []
    for strip in blocks(len(centres), 4):
        budget.check()
        columns_first = np.ascontiguousarray(windows[:, :, :, strip].swapaxes(3, 4))
        seen = columns_first.reshape(4, COARSE**2, -1)
        *lid_means, squares = weights @ seen
        shifts = ((np.array(lid_means) - means.swapaxes(0, 1)) ** 2).sum(axis=0)
        spread = squares - sum(mean**2 for mean in lid_means) + variances
        alike = _similarity(patterns @ seen[:3].reshape(3 * COARSE**2, -1), spread, shifts)
        alike = np.pad(alike, ((0, 0), (0, -alike.shape[1] % 16)), constant_values=-9)
        best = alike.reshape(len(alike), -1, 16).argmax(axis=2) + np.arange(0, alike.shape[1], 16)
        values = np.take_along_axis(alike, best, axis=1)
        kept = np.argsort(-values, axis=1)[:, :4]
        scores.append(np.take_along_axis(values, kept, axis=1))
        places.append(centres[strip].T.ravel()[np.take_along_axis(best, kept, axis=1)])
    each = len(template.colours)
    order = np.argsort(-np.hstack(scores).reshape(each, -1), axis=1)
    order = order[:, np.arange(count) % order.shape[1]]
    axes = axis * 1j ** (order // np.hstack(scores).shape[1])
    found = np.take_along_axis(np.hstack(places).reshape(each, -1), order, axis=1)
    return np.stack([axes, 1j * axes, found], axis=-1)


def _similarity(covariance: Floats, variances: Floats, shift: Floats) -> Floats:
    """Structural similarity (Wang and others, 2004), less a little for a `shift` in colour."""
    return np.asarray((2 * covariance + NOISE**2) / (variances + NOISE**2) - shift / 150**2)


def _aligned(
    template: Template, lid: Pyramid, affine: Points, scale: float, budget: Budget
) -> Poses:
    """Improve each pose by Gauss-Newton steps, in the inverse compositional form, and score it."""
    count = template.weights.shape[1]
    line = (np.arange(count) + 0.5 - count / 2) * SPAN / count
    grid = (line + 1j * line[:, None]).ravel()
    terms = np.array([grid.real, grid.imag, np.ones(len(grid))], np.float32)
    results = []
    for part in blocks(len(affine), 2**18 // (len(grid) * affine.shape[1]) + 1):
        budget.check()
        faces, weights, poses = template.colours[part], template.weights[part], affine[part]
        inner = _eroded(weights)[..., None]
        slopes = [np.gradient(faces, line, axis=axis).astype(np.float32) * inner for axis in (2, 1)]
        weights = weights.reshape(len(faces), 1, -1, 1) / weights.sum(axis=(1, 2)).reshape(
            -1, 1, 1, 1
        )
        lighting = np.linalg.qr(np.sqrt(weights) * terms.T)[0]

        def pattern(colours: Floats, weights: Floats = weights, ramps: Floats = lighting) -> Floats:
            """Piece × any × sample: without the mean and the ramps, which the light changes."""
            weighted = colours.reshape(len(weights), -1, len(grid), 3) * np.sqrt(weights)
            return (weighted - ramps @ (ramps.mT @ weighted)).reshape(*weighted.shape[:2], -1)

        wanted = pattern(faces)
        moves = [slope.reshape(len(faces), 1, -1, 3) * terms[..., None] for slope in slopes]
        effects = pattern(np.concatenate(moves, axis=1))
        ours = (wanted**2).sum(axis=2)
        damping = (0.4 * ours[..., None] + NOISE**2) * np.eye(6, dtype=np.float32)
        solver = np.linalg.solve(effects @ effects.mT + damping, effects)
        for last in [False] * STEPS + [True]:
            colours = lid(scale * SPAN / count, poses.astype(np.complex64) @ terms)
            found = pattern(colours)
            theirs = (found**2).sum(axis=2)
            if not last:
                gain = np.sqrt((ours + 1) / (theirs + 1))[..., None]
                steps = ((wanted - gain * found) @ solver.mT).clip(-0.12, 0.12)
                poses = poses + poses[..., :1] * steps[..., :3] + poses[..., 1:2] * steps[..., 3:]
        covariance = (found * wanted).sum(axis=2)
        shift = (((colours - faces.reshape(len(faces), 1, -1, 3)) * weights).sum(axis=2) ** 2).sum(
            2
        )
        correlation = covariance / np.sqrt((ours + NOISE) * (theirs + NOISE))
        score = np.maximum(
            _similarity(covariance, ours + theirs, shift), correlation - shift / 150**2
        )
        # A piece that must be stretched to match is somewhere else.
        across, down = poses[..., 0] / scale, poses[..., 1] / scale
        stretch = np.abs(np.log(np.abs(across * down))) / 2 + np.abs(down - 1j * across) / 2
        stretch = np.maximum(stretch - 0.3, 0)
        results.append((poses, correlation - stretch, score - stretch))
    return Poses(*map(np.concatenate, zip(*results, strict=True)))


def _eroded(weights: Floats) -> Mask:
    """Where a sample and its four neighbours hold some of the piece."""
    held = np.pad(weights > 0, ((0, 0), (1, 1), (1, 1)))
    return np.asarray(
        held[:, 2:, 1:-1] & held[:, :-2, 1:-1] & held[:, 1:-1, 2:] & held[:, 1:-1, :-2]
    )
