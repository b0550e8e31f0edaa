"""A guide to use at the table: the photos with their pieces numbered, a map, and an order."""

from __future__ import annotations

import io
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from PIL import Image

from backtrail.core.budget import Budget
from backtrail.core.words import cell_name
from backtrail.jigsaw.assembly.edges import STEPS, blocks
from backtrail.jigsaw.assembly.layout import CONFIDENT
from backtrail.jigsaw.cardboard.curves import area, centroid
from backtrail.jigsaw.cardboard.piece import Sighting, View
from backtrail.render import figures
from backtrail.render.jigsaw.mosaic import Mosaic, paint, portrait

if TYPE_CHECKING:
    from backtrail.jigsaw.cardboard.result import CardboardPiece, PieceLayout

PAGE = (11.0, 8.27)
"""In inches: fits both A4 and Letter, on their sides."""
BODY = (0.04, 0.05, 0.92, 0.85)
MAP_CELLS = (20, 27)
"""The most rows and columns on one page of the map."""
SHEET = (7, 11)
"""Rows and columns of pieces that came one to a file."""
LINES, COLUMNS = 52, 2
WHERE = ("below", "left of", "above", "right of")
"""Where a piece lies from its neighbour on each side."""
HOW = (
    "Leave the pieces as they lay for the photos. The next pages number them, and the map shows "
    "where each number goes. Then follow the order: it names each piece, its photo, how far to "
    "turn it clockwise, and a piece already laid that it joins. Red seams and a ? are doubtful."
)


@figures.own_style()
def guide(layout: PieceLayout, budget: Budget) -> bytes:
    """The bytes of the PDF file."""

    def pages() -> Iterator[Figure]:
        yield _cover(layout, budget)
        for part in (_photos(layout), _sheets(layout), _maps(layout, budget), _order(layout)):
            for page in part:
                budget.report("Drawing the guide")
                yield page

    return figures.render_pages(pages(), "A guide to your jigsaw")


def _page(title: str) -> Figure:
    page = figures.new_figure(*PAGE)
    page.set_layout_engine("none")
    _write(page, BODY[0], 0.955, title, 15, weight="bold")
    return page


def _write(page: Figure, x: float, y: float, text: str, size: float, **style: Any) -> None:
    page.text(x, y, text, size=size, va="top", color=figures.INK, parse_math=False, **style)


def _show(
    page: Figure, image: Image.Image, box: tuple[float, float, float, float] = BODY
) -> tuple[Axes, float]:
    """Axes in the image's pixels, and how many points wide each of those is printed."""
    axes = page.add_axes(box)
    image = image.quantize(method=Image.Quantize.FASTOCTREE).convert("RGB")  # A far smaller file.
    axes.imshow(image, extent=(0, image.width, image.height, 0), interpolation="none")
    axes.set_axis_off()
    return axes, 72 * min(box[2] * PAGE[0] / image.width, box[3] * PAGE[1] / image.height)


def _tag(axes: Axes, place: complex, text: str, width: float, colour: str = figures.INK) -> None:
    """A label that can be read on any print, for a piece that is so many points wide."""
    size = min(max(width / 3.4, 3.5), 14)
    box = {"facecolor": figures.PAPER, "linewidth": 0, "alpha": 0.85, "pad": size / 7}
    axes.text(
        place.real, place.imag, text, size=size, color=colour, ha="center", va="center", bbox=box
    )


def _cover(layout: PieceLayout, budget: Budget) -> Figure:
    page = _page("A guide to your jigsaw")
    paragraphs = [" ".join(layout.summary.splitlines()), HOW, *layout.notes]
    lines = [line for text in paragraphs for line in textwrap.wrap(_legible(text), 145)][:20]
    _write(page, BODY[0], 0.905, "\n".join(lines), 9.5, linespacing=1.4)
    box = BODY[0], BODY[1], BODY[2], BODY[3] - 0.024 * len(lines)
    _show(page, Mosaic(layout, 1400).finished(budget), box)
    return page


def _photos(layout: PieceLayout) -> Iterator[Figure]:
    shown: dict[View, list[tuple[int, Sighting]]] = defaultdict(list)
    for piece in layout.pieces:
        for seen in piece.seen:
            shown[seen.view].append((piece.number, seen))
    needed = {piece.seen[0].view for piece in layout.pieces}
    for number, view in enumerate(layout.views, start=1):
        if view.preview is None or not (view in needed or view.clumps):
            continue
        page = _page(f"Photo {number}: {_short(view.name, 70)}")
        axes, points = _show(page, Image.open(io.BytesIO(view.preview.jpeg)).convert("RGB"))
        step = view.preview.step
        for label, seen in shown[view]:
            width = math.sqrt(area(seen.ring)) / step * points
            _tag(axes, centroid(seen.ring) / step, str(label), width)
        for places, text in ((view.clumps, "touching"), (view.oddities, "no piece")):
            for place in places:
                _tag(axes, place / step, text, 24, figures.RED)
        yield page


def _sheets(layout: PieceLayout) -> Iterator[Figure]:
    """The pieces that came one to a file, many to a page."""
    singles = [piece for piece in layout.pieces if piece.seen[0].view.preview is None]
    (rows, columns), room = SHEET, 140
    for part in blocks(len(singles), rows * columns):
        pieces = singles[part]
        page = _page(f"Pieces {pieces[0].number} to {pieces[-1].number}, and their files")
        image = Image.new("RGB", (columns * room, rows * room), figures.PAPER)
        middles = [complex(c + 0.5, r + 0.45) * room for r, c in np.ndindex(SHEET)]
        for piece, middle in zip(pieces, middles, strict=False):
            paint(image, piece, portrait(piece, middle, 0.4 * room))
        axes, points = _show(page, image)
        for piece, middle in zip(pieces, middles, strict=False):
            _tag(axes, middle, str(piece.number), 0.45 * room * points)
            name, bottom = _short(piece.seen[0].file, 18), middle.imag + 0.48 * room
            axes.text(middle.real, bottom, name, size=5.5, ha="center", parse_math=False)
        yield page


def _maps(layout: PieceLayout, budget: Budget) -> Iterator[Figure]:
    if not layout.placed:
        return
    mosaic = Mosaic(layout, 70 * max(*layout.shape, 20), with_rest=False)
    image, at = mosaic.finished(budget), layout.by_cell
    row_parts, column_parts = (
        np.array_split(np.arange(count), math.ceil(count / most))
        for count, most in zip(layout.shape, MAP_CELLS, strict=True)
    )
    for rows in row_parts:
        for columns in column_parts:
            pieces = [at[r, c] for r in rows for c in columns if (r, c) in at]
            if not pieces:
                continue
            rings = [mosaic.outline(piece) for piece in pieces]
            rim = np.concatenate(rings)
            left, top = int(rim.real.min()), int(rim.imag.min())
            page = _page(
                f"The map: rows {rows[0] + 1} to {rows[-1] + 1}, "
                f"columns {columns[0] + 1} to {columns[-1] + 1}"
            )
            axes, points = _show(page, image.crop((left, top, rim.real.max(), rim.imag.max())))
            for piece, ring in zip(pieces, rings, strict=True):
                place = centroid(ring) - complex(left, top)
                _tag(axes, place, str(piece.number), mosaic.scale * points)
            yield page


def _order(layout: PieceLayout) -> Iterator[Figure]:
    lines = list(_steps(layout))
    for part in blocks(len(lines), LINES * COLUMNS):
        page = _page("The order")
        for column, chunk in enumerate(blocks(len(lines[part]), LINES)):
            head = f"{'step':>5} {'piece':>5} {'photo':>5} {'turn':>5}  {'cell':<8} where"
            text = "\n".join([head, *lines[part][chunk]])
            _write(page, BODY[0] + 0.47 * column, 0.9, text, 8, family="monospace")
        yield page


def _steps(layout: PieceLayout) -> Iterator[str]:
    """One line for each piece."""
    photo = {view: number for number, view in enumerate(layout.views, start=1)}
    doubtful = {frozenset(seam) for seam in layout.doubtful_seams}
    laid: dict[tuple[int, int], CardboardPiece] = {}
    for (row, column), piece in sorted(layout.by_cell.items(), key=lambda item: item[1].order or 0):
        beside = [
            (frozenset([cell, (row, column)]) in doubtful, f"{where} {laid[cell].number}")
            for where, (down, right) in zip(WHERE, STEPS, strict=True)
            if (cell := (row + down, column + right)) in laid
        ]
        where = min(beside)[1] if beside else "begin here"
        where += ", flip it first" * piece.face_down + " ?" * (piece.confidence < CONFIDENT)
        turn = round(piece.angle or 0) % 360
        yield (
            f"{piece.order:>5} {piece.number:>5} {photo[piece.seen[0].view]:>5} {turn:>4}°  "
            f"{cell_name((row, column)):<8} {where}"
        )
        laid[row, column] = piece
    for piece in layout.set_aside:
        yield f"{'':5} {piece.number:>5} {photo[piece.seen[0].view]:>5} {'':15} set aside"


def _legible(text: str) -> str:
    """The text, with a ? for each letter that the font lacks."""
    font = get_font(findfont("DejaVu Sans"))
    return "".join(letter if font.get_char_index(ord(letter)) else "?" for letter in text)


def _short(name: str, longest: int) -> str:
    """The end of a file's name, which is what tells it from the others."""
    name = _legible(name)
    return name if len(name) <= longest else "…" + name[1 - longest :]
