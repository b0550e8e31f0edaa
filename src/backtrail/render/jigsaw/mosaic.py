"""Pictures of a cardboard jigsaw: the finished puzzle, the lid with its marks, and the photos."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from backtrail.core.budget import Budget
from backtrail.core.checks import at_least
from backtrail.jigsaw.cardboard.outlines import (
    Points,
    affine_between,
    area,
    as_pairs,
    centroid,
    transformed,
)
from backtrail.jigsaw.cardboard.photos import Detection, Picture
from backtrail.jigsaw.cardboard.result import CardboardPiece, PieceLayout
from backtrail.render import figures

MAX_PIECE_PIXELS = 240
"""The crops hold no more detail."""
MAX_FRAMES = 60
MARGIN = 0.3
BARE = "#e9dfc8"
"""The colour of a piece of which only the outline is known."""
FOUND = "#19d46e"
SMOOTHING = 3
"""A piece's mask is drawn so many times too large, which smooths its rim."""


class Mosaic:
    """Where each piece is in a picture of at most `longest` pixels. Those set aside lie below."""

    def __init__(self, result: PieceLayout, longest: int, with_rest: bool = True) -> None:
        self.result = result
        self._moves = {piece: piece.transform for piece in result.placed}
        if with_rest or not self._moves:
            self._add_rest()
        points = np.concatenate([self.ring(piece) for piece in self._moves])
        corner = complex(points.real.min() - MARGIN, points.imag.min() - MARGIN)
        width, height = np.ptp(points.real) + 2 * MARGIN, np.ptp(points.imag) + 2 * MARGIN
        longest = at_least(16, longest, "The picture's longest side")
        scale = min(MAX_PIECE_PIXELS, longest / max(width, height))
        self.size = max(round(width * scale), 1), max(round(height * scale), 1)
        self._moves = {p: (move - [0, 0, corner]) * scale for p, move in self._moves.items()}

    def _add_rest(self) -> None:
        rest, rings = self.result.set_aside, [self.ring(piece) for piece in self._moves]
        bottom = max((ring.imag.max() for ring in rings), default=0)
        width = max((ring.real.max() for ring in rings), default=0)
        in_a_line = max(int(width / 2), math.ceil(math.sqrt(len(rest))), 1)
        for index, piece in enumerate(rest):
            line, place = divmod(index, in_a_line)
            middle = complex(2 * place + 0.5, bottom + 2 * line + 1.3)
            self._moves[piece] = centred(piece.seen[0], middle, 0.85)

    def ring(self, piece: CardboardPiece) -> Points:
        return transformed(piece.seen[0].ring, self._moves[piece])

    def finished(self, budget: Budget) -> Image.Image:
        image = Image.new("RGB", self.size, figures.SHADE)
        for piece, move in budget.track("Drawing pieces", self._moves.items()):
            paint(image, piece.seen[0], move)
            if piece.cell is None:
                label(image, self.ring(piece), str(piece.number))
        for line in self._doubtful_lines():
            width = max(2, round(abs(line[-1] - line[0]) / 30))
            ImageDraw.Draw(image).line(_flat(line), figures.RED, width, joint="curve")
        return image

    def frames(self, budget: Budget) -> Iterator[Image.Image]:
        """Frames in which the pieces appear in their order."""
        # With one palette for all frames, a GIF stores only the pieces that each frame adds.
        finished = self.finished(budget).quantize(255)
        empty = finished.copy()
        empty.paste(finished.getpixel((0, 0)), (0, 0, *self.size))  # type: ignore[arg-type]
        shown, pieces = Image.new("1", self.size), list(self._moves)
        steps = np.array_split(np.arange(len(pieces)), min(len(pieces), MAX_FRAMES))
        for done, step in enumerate(steps[:-1]):
            budget.report("Drawing frames", done, len(steps))
            for index in step:
                ImageDraw.Draw(shown).polygon(_flat(self.ring(pieces[index])), 1, outline=1)
            yield Image.composite(finished, empty, shown)
        yield finished

    def _doubtful_lines(self) -> Iterator[Points]:
        """The stretch of outline along each doubtful seam."""
        at = self.result.by_cell
        for cell, other in self.result.doubtful_seams:
            seen, ring = at[cell].seen[0], self.ring(at[cell])
            starts = np.abs(seen.ring - seen.corners[:, None]).argmin(axis=1)
            middles = (ring[starts] + ring[np.roll(starts, -1)]) / 2
            side = np.abs(middles - centroid(self.ring(at[other]))).argmin()
            length = (starts[(side + 1) % 4] - starts[side]) % len(ring)
            yield np.roll(ring, -starts[side])[: length + 1]


def overview(result: PieceLayout, longest: int, budget: Budget) -> Image.Image:
    """The lid or the puzzle; and, unless that is all there is to say, the numbered photos."""
    main = [marked_lid(result, result.lid)] if result.lid else []
    if result.framed or not (result.lid or result.gaps):
        main.insert(0, Mosaic(result, longest).finished(budget))
    pictures = [picture for picture in result.pictures if picture.preview]
    if result.framed and not (result.doubtful or result.holes or result.set_aside):
        pictures = []
    pictures.sort(key=lambda picture: not (picture.built or picture.others))
    photos = [marked_photo(result, picture) for picture in pictures[:12]]
    if len(main) == 1 and not photos:
        return main[0]
    columns = max(1, math.ceil(math.sqrt(len(photos) - 1)) if photos else 1)
    lines = [main, *(photos[k : k + columns] for k in range(0, len(photos), columns))]
    return _stacked([line for line in lines if line], min(longest, 1600 + 200 * columns), longest)


def marked_lid(result: PieceLayout, lid: Picture) -> Image.Image:
    """The lid, paler, with each sure piece on its spot. The likely places of others are gold."""
    assert lid.preview is not None
    plain, step = lid.preview.image(), lid.preview.step
    image = Image.blend(plain, Image.new("RGB", plain.size, figures.PAPER), 0.45)
    marks = []
    for piece in result.pieces:
        if piece.on_lid:
            paint(image, piece.seen[0], piece.places[0].transform / step)
        for place in piece.places:
            ring = transformed(piece.seen[0].ring, place.transform / step)
            marks.append((ring, f"{piece.number}{'?' * (not piece.on_lid)}", piece.on_lid))
    for ring, text, is_sure in marks:
        _mark(image, ring, text, FOUND if is_sure else figures.GOLD)
    return image


def marked_photo(result: PieceLayout, picture: Picture) -> Image.Image:
    """The photo with the outlines that were found: its pieces numbered, and its gaps."""
    assert picture.preview is not None
    image, step = picture.preview.image(), picture.preview.step
    gaps = [(k, gap) for k, gap in enumerate(result.gaps, start=1) if gap.picture is picture]
    for ring in () if gaps else picture.clumps:
        _mark(image, ring / step, "touching", figures.RED)
    for ring in picture.others:
        _mark(image, ring / step, "no piece", figures.RED)
    for number, gap in gaps:
        choices = " ".join(str(choice.number) for choice in gap.choices)
        _mark(image, gap.ring / step, f"gap {number}\n{choices}", figures.GOLD)
    for piece in result.pieces:
        for seen in piece.seen:
            if seen.picture is picture:
                _mark(image, seen.ring / step, str(piece.number), FOUND)
    return image


def centred(seen: Detection, middle: complex, radius: float) -> Points:
    """The move that shows a piece as it lay, inside that circle."""
    centre = centroid(seen.ring)
    scale = radius / np.abs(seen.ring - centre).max()
    return np.array([scale, scale * 1j, middle - centre * scale])


def paint(image: Image.Image, seen: Detection, move: Points) -> None:
    """Draw the piece where `move` takes its photo."""
    ring = transformed(seen.ring, move)
    if (crop := seen.crop) is None:
        ImageDraw.Draw(image).polygon(_flat(ring), BARE, outline=figures.MUTED)
        return
    left, top = int(ring.real.min()) - 1, int(ring.imag.min()) - 1
    size = int(ring.real.max()) + 2 - left, int(ring.imag.max()) + 2 - top
    shrink = max(1, int(1 / (abs(move[0]) * crop.step)))
    corners = transformed(seen.corners, move) - complex(left, top)
    back = affine_between(corners, (seen.corners - crop.origin) / (crop.step * shrink))
    terms, photo = [*back.real, *back.imag], crop.image().reduce(shrink)
    face = photo.transform(size, Image.Transform.AFFINE, terms, Image.Resampling.BILINEAR)
    rim = _flat((ring - complex(left, top)) * SMOOTHING)
    mask, line = (Image.new("L", (size[0] * SMOOTHING, size[1] * SMOOTHING)) for _ in range(2))
    ImageDraw.Draw(mask).polygon(rim, 255)
    ImageDraw.Draw(line).line(rim + rim[:2], 150, SMOOTHING)
    image.paste(face, (left, top), mask.reduce(SMOOTHING))
    image.paste(figures.INK, (left, top), line.reduce(SMOOTHING))


def label(image: Image.Image, ring: Points, text: str) -> None:
    """Write in the middle of an outline, so that it can be read on any print."""
    size = round(min(max(math.sqrt(abs(area(ring))) / (3 + len(text) / 5), 10), 56))
    ImageDraw.Draw(image).text(
        tuple(as_pairs(np.array(centroid(ring)))),
        text,
        figures.INK,
        ImageFont.load_default(size),
        anchor="mm",
        align="center",
        stroke_width=size // 8 + 1,
        stroke_fill=figures.PAPER,
    )


def _mark(image: Image.Image, ring: Points, text: str, colour: str) -> None:
    width = min(max(round(math.sqrt(abs(area(ring))) / 45), 1), 4)
    ImageDraw.Draw(image).line(_flat(np.append(ring, ring[0])), colour, width)
    label(image, ring, text)


def _stacked(lines: Iterable[Sequence[Image.Image]], width: int, longest: int) -> Image.Image:
    """The pictures of each line side by side, all equally high."""
    placed, top = [], 0
    for line in lines:
        height = min(round(width / sum(image.width / image.height for image in line)), width)
        widths = [max(int(image.width * height / image.height), 1) for image in line]
        left = (width - sum(widths)) // 2
        for image, wide in zip(line, widths, strict=True):
            placed.append((image.resize((wide, max(height, 1))), (left, top)))
            left += wide
        top += height + 12
    sheet = Image.new("RGB", (width, top - 11), figures.SHADE)
    for image, corner in placed:
        sheet.paste(image, corner)
    sheet.thumbnail((longest, longest))
    return sheet


def _flat(points: Points) -> list[float]:
    return list(as_pairs(points).ravel().tolist())
