"""Find every whole piece in one picture.

A glance at a small copy gives the cloth's colour and the pieces' size. The picture is then reduced
until a piece is a few hundred pixels wide, which is all that its outline needs, and each blob that
differs from the cloth is examined on its own.
"""

import io
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from backtrail.core.budget import Budget
from backtrail.io.pixels import Pixels, eight_bit, has_alpha, on_white, to_image
from backtrail.jigsaw.assembly.edges import Mask
from backtrail.jigsaw.cardboard.curves import Points
from backtrail.jigsaw.cardboard.finding.background import backgrounds, border, border_colour
from backtrail.jigsaw.cardboard.finding.blobs import (
    find_blobs,
    piece_area,
    piece_width,
    without_glare,
)
from backtrail.jigsaw.cardboard.finding.examining import BlobSorter
from backtrail.jigsaw.cardboard.finding.masks import solid
from backtrail.jigsaw.cardboard.finding.slant import find_camera
from backtrail.jigsaw.cardboard.finding.tracing import Tracing, read_swatches
from backtrail.jigsaw.cardboard.piece import SWATCHES, Cutout, Sighting, View

GLANCE = 640
"""The most pixels along the small copy."""
PHOTO_WIDTH, SILHOUETTE_WIDTH = 180, 130
"""A picture is reduced by a whole factor, as far as leaves a piece about this wide."""
PREVIEW = 1600
MANY = 200
"""With more blobs than this, a picture reports its own progress."""
HALO, HALO_SHARE = 8.0, 0.02
"""JPEG stains even a smooth cloth by about so much round each piece. Changes that are no larger
are ignored if they add over that share to the pieces' area."""
BLANK = np.broadcast_to(np.float32(255), (4, SWATCHES, 3))


class Findings(NamedTuple):
    """A picture reduced by `step`, and what it holds, in its own pixels."""

    image: Image.Image
    step: int
    held: BlobSorter


def find_sightings(pixels: Pixels, name: str, budget: Budget) -> tuple[View, list[Sighting]]:
    """What the picture holds, and its pieces in reading order."""
    opaque = on_white(pixels)
    image = to_image(opaque)
    silhouette = _silhouette(image, opaque)
    if has_alpha(pixels) and (eight_bit(border(pixels)[:, -1]) < 128).mean() > 0.2:
        found = _in_cover(image, to_image(eight_bit(pixels[..., -1:])), budget)
    elif silhouette:
        found = _in_cover(silhouette, silhouette, budget)
        if not found.held.pieces:  # A corner piece, cropped tightly, takes up most of the border.
            inverse = _in_cover(silhouette, ImageChops.invert(silhouette), budget)
            found = inverse if inverse.held.pieces else found
    else:
        found = _in_photo(image, budget)

    step, held = found.step, found.held
    pieces = _in_reading_order(held.pieces)
    camera = find_camera(np.array([p[0].corners for p in pieces]) * step, complex(*image.size))
    view = View(
        name,
        *image.size,
        _preview(found) if len(pieces) + len(held.oddities) > 1 or held.clumps else None,
        held.cut_off,
        tuple(place * step for place in held.clumps),
        tuple(place * step for place in held.oddities),
        camera.slant,
    )
    reduced = np.atleast_3d(np.asarray(found.image))

    def sighting(tracing: Tracing, cutout: Cutout | None) -> Sighting:
        ring = (tracing.ring * step).astype(np.complex64)
        sides = camera.from_above(tracing.sides * step).astype(np.complex64)
        swatches = read_swatches(reduced, tracing) if cutout else BLANK
        return Sighting(view, ring[::2].copy(), tracing.corners * step, sides, swatches, cutout)

    sightings = []
    for tracings in pieces:
        budget.check()
        cutout = None if silhouette else _cutout(found, np.concatenate([t.ring for t in tracings]))
        best, *rivals = (sighting(tracing, cutout) for tracing in tracings)
        sightings.append(replace(best, rivals=tuple(rivals)))
    return view, sightings


def _silhouette(image: Image.Image, pixels: Pixels) -> Image.Image | None:
    """A picture of only two colours, as white pieces on black."""
    stride = 1 + min(image.size) // 200
    shades = [shade for _, shade in to_image(pixels[::stride, ::stride]).getcolors(2) or ()]
    if len(shades) != 2:
        return None
    cloth = border_colour(pixels)
    if set(shades) == {0, 255} and not cloth.any():
        return image
    return Image.fromarray((pixels != cloth).any(axis=2) * np.uint8(255))


def _glance_step(image: Image.Image) -> int:
    longest = max(image.size)
    return max(math.ceil(longest / GLANCE), min(8, longest // 120))


def _in_cover(image: Image.Image, cover: Image.Image, budget: Budget) -> Findings:
    """Examine a picture whose `cover` says how much of each pixel is piece."""
    glance = _glance_step(cover)
    size = math.ceil(cover.width / glance), math.ceil(cover.height / glance)
    width = piece_width(np.asarray(cover.resize(size, Image.Resampling.NEAREST)) > 127) * glance
    step = max(1, int(width / SILHOUETTE_WIDTH))
    reduced = cover.reduce(step)
    covered = np.asarray(reduced)
    blobs = find_blobs(covered > 127)
    sorter = BlobSorter(covered[..., None], 0, len(blobs) == 1, budget)
    tracings = []
    for blob in blobs:
        budget.check()
        tracings.append(sorter.trace_cover(blob))
    plain = len(blobs) == 1 and tracings[0].is_piece and tracings[0].nicks < 1
    sorter.usual = blobs[0].size if plain else piece_area(blobs)
    for blob, tracing in zip(blobs, tracings, strict=True):
        sorter.examine_cover(blob, tracing)
    return Findings(reduced if image is cover else image.reduce(step), step, sorter)


def _in_photo(image: Image.Image, budget: Budget) -> Findings:
    """Try each guess at the cloth, until one clearly shows pieces."""
    glance = _glance_step(image)
    small = image.reduce(glance)
    attempts = []
    for cloth, bare in backgrounds(small):
        change = _change(small, cloth)[0]
        width = piece_width(solid(change > 2 * _faint(change[bare]), change.size / 50)) * glance
        step = max(1, int(width / PHOTO_WIDTH))
        reduced = image.reduce(step)
        attempts.append(Findings(reduced, step, _examine(reduced, cloth, bare, budget)))
        held = attempts[-1].held
        # A later guess that shows one piece may be showing a blank, or the cloth.
        if len(held.pieces) >= min(len(attempts), 2) or held.cut_off > 4:
            break
    return max(
        attempts, key=lambda found: found.step**2 * sum(p[0].area for p in found.held.pieces)
    )


def _examine(image: Image.Image, cloth: Image.Image, bare: Mask, budget: Budget) -> BlobSorter:
    change, expected = _change(image, cloth)
    bare = np.asarray(Image.fromarray(bare).resize(image.size, Image.Resampling.NEAREST))
    sample = change[::3, ::3]
    faint = _faint(sample[bare[::3, ::3]])
    if np.count_nonzero(sample > faint) > (1 + HALO_SHARE) * np.count_nonzero(sample > HALO):
        faint = HALO
    blobs = find_blobs(change > faint)
    usual = piece_area(blobs)
    blobs = list(without_glare(blobs, change, faint, usual))
    sorter = BlobSorter(np.atleast_3d(np.asarray(image)), usual, len(blobs) == 1, budget)
    for done, blob in enumerate(blobs):
        if len(blobs) > MANY:
            budget.report("Tracing pieces", done, len(blobs))
        sorter.examine_photo(blob, expected[blob.box], faint)
    return sorter


def _change(image: Image.Image, cloth: Image.Image) -> tuple[Pixels, Pixels]:
    """How far each pixel is from the cloth, and the cloth at the picture's size."""
    expected = cloth.resize(image.size, Image.Resampling.BILINEAR)
    most, *others = ImageChops.difference(image, expected).split()
    for band in others:
        most = ImageChops.lighter(most, band)
    return np.asarray(most), np.atleast_3d(np.asarray(expected))


def _faint(noise: Pixels) -> float:
    """The least change that is more than the cloth's own grain."""
    return 4 + 2 * float(np.percentile(noise, 85)) if noise.size else 10


def _in_reading_order(pieces: list[list[Tracing]]) -> list[list[Tracing]]:
    """Line by line, and from left to right."""
    lines: list[list[list[Tracing]]] = []
    top = -math.inf
    for piece in sorted(pieces, key=lambda piece: piece[0].centre.imag):
        if piece[0].centre.imag - top > 0.8 * math.sqrt(piece[0].area):
            top = piece[0].centre.imag
            lines.append([])
        lines[-1].append(piece)
    return [piece for line in lines for piece in sorted(line, key=lambda p: p[0].centre.real)]


def _cutout(found: Findings, points: Points) -> Cutout:
    left, top = max(int(points.real.min()) - 2, 0), max(int(points.imag.min()) - 2, 0)
    part = found.image.crop((left, top, int(points.real.max()) + 3, int(points.imag.max()) + 3))
    return Cutout(_jpeg(part, 92), complex(left, top) * found.step, found.step)


def _preview(found: Findings) -> Cutout:
    image = found.image.copy()
    image.thumbnail((PREVIEW, PREVIEW), Image.Resampling.BOX)
    return Cutout(_jpeg(image, 80), 0j, found.step * found.image.width / image.width)


def _jpeg(image: Image.Image, quality: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality, subsampling=0)
    return buffer.getvalue()
