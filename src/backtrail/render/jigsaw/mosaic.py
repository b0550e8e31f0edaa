"""The finished cardboard puzzle, made of the real pieces: as a picture, or growing."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw

from backtrail.core.budget import Budget
from backtrail.core.checks import at_least
from backtrail.io import PathLike
from backtrail.jigsaw.cardboard.curves import Points, as_pairs, centroid
from backtrail.render import figures
from backtrail.render.jigsaw.views import FRAME_MILLISECONDS, MAX_FRAMES

if TYPE_CHECKING:
    from backtrail.jigsaw.cardboard.result import CardboardPiece, PieceLayout

WIDEST_PIECE = 240
"""In pixels. The cutouts hold no more detail."""
MARGIN = 0.3
BARE = "#e9dfc8"
"""The colour of a piece of which only the outline is known."""
SMOOTHING = 3
"""A piece's mask is drawn so many times too large, which smooths its rim."""


class Mosaic:
    """Where each piece is in a picture of at most `longest` pixels. Those set aside lie below."""

    def __init__(self, layout: PieceLayout, longest: int, with_rest: bool = True) -> None:
        self.layout = layout
        self._moves = {p: p.placement for p in layout.placed if p.placement is not None}
        if with_rest or not self._moves:
            self._add_rest()
        points = np.concatenate([_moved(p.seen[0].ring, move) for p, move in self._moves.items()])
        corner = complex(points.real.min() - MARGIN, points.imag.min() - MARGIN)
        width, height = np.ptp(points.real) + 2 * MARGIN, np.ptp(points.imag) + 2 * MARGIN
        longest = at_least(16, longest, "The picture's longest side")
        self.scale = min(WIDEST_PIECE, longest / max(width, height))
        self.size = max(round(width * self.scale), 1), max(round(height * self.scale), 1)
        self._moves = {p: (move - [0, 0, corner]) * self.scale for p, move in self._moves.items()}

    def _add_rest(self) -> None:
        rest = self.layout.set_aside
        laid = [_moved(piece.seen[0].ring, move) for piece, move in self._moves.items()]
        bottom = max((ring.imag.max() for ring in laid), default=0)
        width = max((ring.real.max() for ring in laid), default=0)
        in_a_line = max(int(width / 2), math.ceil(math.sqrt(len(rest))), 1)
        for index, piece in enumerate(rest):
            line, place = divmod(index, in_a_line)
            middle = complex(2 * place + 0.5, bottom + 2 * line + 1.3)
            self._moves[piece] = portrait(piece, middle, 0.85)

    def outline(self, piece: CardboardPiece) -> Points:
        return _moved(piece.seen[0].ring, self._moves[piece])

    def finished(self, budget: Budget) -> Image.Image:
        image = Image.new("RGB", self.size, figures.SHADE)
        for done, piece in enumerate(self._moves):
            budget.report("Drawing pieces", done, len(self._moves))
            paint(image, piece, self._moves[piece])
        self._mark_doubts(image)
        return image

    def save_animation(self, path: PathLike, budget: Budget) -> None:
        """Write a GIF of the pieces joining one by one."""
        milliseconds = max(FRAME_MILLISECONDS, 3000 // len(self._moves))
        figures.save_gif(self._growth(budget), path, milliseconds)

    def _growth(self, budget: Budget) -> Iterator[Image.Image]:
        """Frames in which the pieces appear in their order."""
        # With one palette for all frames, a GIF stores only the pieces that each frame adds.
        finished = self.finished(budget).quantize(255)
        frame = finished.copy()
        frame.paste(finished.getpixel((0, 0)), (0, 0, *self.size))  # type: ignore[arg-type]
        shown = Image.new("1", self.size)
        pieces = list(self._moves)
        steps = np.array_split(np.arange(len(pieces)), min(len(pieces), MAX_FRAMES))
        for done, step in enumerate(steps[:-1]):
            budget.report("Drawing frames", done, len(steps))
            for index in step:
                ImageDraw.Draw(shown).polygon(_flat(self.outline(pieces[index])), 1, outline=1)
            yield Image.composite(finished, frame, shown)
        yield finished

    def _doubtful_lines(self) -> Iterator[Points]:
        """The stretch of outline along each doubtful seam."""
        at = self.layout.by_cell
        for cell, other in self.layout.doubtful_seams:
            seen, ring = at[cell].seen[0], self.outline(at[cell])
            starts = np.abs(seen.ring - seen.corners[:, None]).argmin(axis=1)
            middles = (ring[starts] + ring[np.roll(starts, -1)]) / 2
            side = np.abs(middles - centroid(self.outline(at[other]))).argmin()
            length = (starts[(side + 1) % 4] - starts[side]) % len(ring)
            yield np.roll(ring, -starts[side])[: length + 1]

    def _mark_doubts(self, image: Image.Image) -> None:
        width = max(2, round(self.scale / 30))
        for line in self._doubtful_lines():
            ImageDraw.Draw(image).line(_flat(line), figures.RED, width, joint="curve")


def portrait(piece: CardboardPiece, middle: complex, radius: float) -> Points:
    """The move that shows a piece as it lay, inside that circle."""
    ring = piece.seen[0].ring
    centre = centroid(ring)
    scale = radius / np.abs(ring - centre).max()
    return np.array([scale, scale * 1j, middle - centre * scale])


def paint(image: Image.Image, piece: CardboardPiece, move: Points) -> None:
    """Draw the piece where `move` takes the `(x, y, 1)` of its photo."""
    seen = piece.seen[0]
    ring = _moved(seen.ring, move)
    if (cutout := seen.cutout) is None:
        ImageDraw.Draw(image).polygon(_flat(ring), BARE, outline=figures.MUTED)
        return
    left, top = int(ring.real.min()) - 1, int(ring.imag.min()) - 1
    size = int(ring.real.max()) + 2 - left, int(ring.imag.max()) + 2 - top
    photo = Image.open(io.BytesIO(cutout.jpeg)).convert("RGB")
    shrink = max(1, int(1 / (abs(move[0]) * cutout.step)))
    corners = (seen.corners - cutout.origin) / (cutout.step * shrink)
    targets = _moved(seen.corners, move) - complex(left, top)
    back = np.linalg.lstsq(np.c_[as_pairs(targets), np.ones(4)], as_pairs(corners))[0]
    face = photo.reduce(shrink).transform(
        size, Image.Transform.AFFINE, back.T.ravel().tolist(), Image.Resampling.BILINEAR
    )
    rim = _flat((ring - complex(left, top)) * SMOOTHING)
    mask, line = (Image.new("L", (size[0] * SMOOTHING, size[1] * SMOOTHING)) for _ in range(2))
    ImageDraw.Draw(mask).polygon(rim, 255)
    ImageDraw.Draw(line).line(rim + rim[:2], 150, SMOOTHING)
    image.paste(face, (left, top), mask.reduce(SMOOTHING))
    image.paste(figures.INK, (left, top), line.reduce(SMOOTHING))


def _moved(points: Points, move: Points) -> Points:
    return np.asarray(points.real * move[0] + points.imag * move[1] + move[2])


def _flat(points: Points) -> list[float]:
    return list(as_pairs(points).ravel().tolist())
