"""Saving a cardboard jigsaw, and its guide for the table: numbered photos, a map, and an order."""

import math
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from PIL import Image

from backtrail.core.budget import Budget, as_budget
from backtrail.core.words import cell_name, visible
from backtrail.io import PathLike
from backtrail.io.images import FORMATS, preview_png, write_picture
from backtrail.io.writing import atomic_write, output_format
from backtrail.jigsaw.assembly.edges import blocks
from backtrail.jigsaw.cardboard.result import MAX_SIDE, PieceLayout
from backtrail.render import figures, views
from backtrail.render.jigsaw import mosaic
from backtrail.render.page import Align, Area, Document, Page, wrap

TITLE = "A guide to your jigsaw"
PAPER = (792.0, 595.0)
"""Fits both A4 and Letter, on their sides."""
MAP_CELLS = (20, 27)
"""The most rows and columns on one page of the map."""
SHEET = (6, 10)
"""Rows and columns of pieces that came one to a file."""
LINES = 42
TABLE = {"step": 24, "piece": 54, "photo": 86, "turn": 116, "cell": 160, "where": 168}
"""The columns of the order, and where each ends. The last begins there."""
HOW = (
    "Leave the pieces as they lay for the photos. The next pages number them, and the map shows "
    "where each number goes. Then follow the order: it names each piece, its photo, how far to "
    "turn it clockwise, and a piece already laid that it joins. Red seams and a ? are doubtful."
)

views.mosaic.register(PieceLayout, mosaic.Mosaic)


@views.png.register
def _(result: PieceLayout) -> bytes:
    return preview_png(np.asarray(mosaic.overview(result, 1200, Budget())))


@views.save.register
def _(result: PieceLayout, path: PathLike, *, budget: Budget | None = None) -> None:
    kind, budget = output_format(path, [*FORMATS, "gif", "pdf"]), as_budget(budget)
    if kind == "pdf":
        data = guide(result, budget)
        with atomic_write(path) as stream:
            stream.write(data)
    elif kind == "gif":
        frames = mosaic.Mosaic(result, 900, with_rest=False).frames(budget)
        figures.save_gif(frames, path, max(80, 3000 // len(result.pieces)))
    else:
        write_picture(np.asarray(mosaic.overview(result, MAX_SIDE, budget)), path, budget=budget)


@views.pdf.register
def guide(result: PieceLayout, budget: Budget) -> bytes:
    document = Document(TITLE, PAPER)

    def new_page(heading: str) -> Page:
        budget.report("Drawing the guide")
        (page := document.new_page()).frame(heading, TITLE * (heading != TITLE))
        return page

    page = new_page(TITLE)
    left, top, width, height = page.body
    paragraphs = [" ".join(result.summary.splitlines()), HOW, *result.notes]
    lines = [line for text in paragraphs for line in wrap(visible(text), 9.5, width)][:20]
    bottom = page.write_lines(left, top + 4, lines, 9.5)
    finished = mosaic.Mosaic(result, 1400).finished(budget)
    _show(page, finished, Area(left, bottom, width, top + height - bottom))
    if result.lid:
        _show(new_page("The lid"), mosaic.marked_lid(result, result.lid))
    needed = {piece.seen[0].picture for piece in result.pieces}
    for number, picture in enumerate(result.pictures, start=1):
        if picture.preview and (picture in needed or picture.built or picture.others):
            heading = f"Photo {number}: {_ending(picture.name, 45)}"
            _show(new_page(heading), mosaic.marked_photo(result, picture))
    _add_sheets(result, new_page)
    for heading, image in _maps(result, budget):
        _show(new_page(heading), image)
    _add_order(result, new_page)
    return document.finish()


def _show(page: Page, image: Image.Image, box: Area | None = None) -> None:
    left, top, width, height = box or page.body
    scale = min(width / image.width, height / image.height)
    left += (width - image.width * scale) / 2
    page.image(Area(left, top, image.width * scale, image.height * scale), image)


def _add_sheets(result: PieceLayout, new_page: Callable[[str], Page]) -> None:
    """The pieces that came one to a file, many to a page."""
    singles = [piece for piece in result.pieces if piece.seen[0].picture.preview is None]
    for part in blocks(len(singles), math.prod(SHEET)):
        pieces = singles[part]
        page = new_page(f"Pieces {pieces[0].number} to {pieces[-1].number}, and their files")
        for piece, box in zip(pieces, page.body.divide(*SHEET, 8), strict=False):
            image, seen = Image.new("RGB", (120, 120), figures.PAPER), piece.seen[0]
            mosaic.paint(image, seen, mosaic.centred(seen, 60 + 60j, 58))
            _show(page, image, box._replace(height=box.height - 14))
            lines = [str(piece.number), _ending(seen.file, 16)]
            middle, baseline = box.left + box.width / 2, box.top + box.height - 7
            page.write_lines(middle, baseline, lines, 6.5, align="center")


def _maps(result: PieceLayout, budget: Budget) -> Iterator[tuple[str, Image.Image]]:
    if not result.placed:
        return
    drawing = mosaic.Mosaic(result, 70 * max(*result.shape, 20), with_rest=False)
    image, at = drawing.finished(budget), result.by_cell
    for piece in at.values():
        mosaic.label(image, drawing.ring(piece), str(piece.number))
    row_parts, column_parts = (
        np.array_split(np.arange(count), math.ceil(count / most))
        for count, most in zip(result.shape, MAP_CELLS, strict=True)
    )
    for rows, columns in product(row_parts, column_parts):
        if rings := [drawing.ring(at[cell]) for cell in product(rows, columns) if cell in at]:
            rim = np.concatenate(rings)
            part = image.crop((rim.real.min(), rim.imag.min(), rim.real.max(), rim.imag.max()))
            spans = (f"{line[0] + 1} to {line[-1] + 1}" for line in (rows, columns))
            yield "The map: rows {}, columns {}".format(*spans), part


def _add_order(result: PieceLayout, new_page: Callable[[str], Page]) -> None:
    rows = list(_order(result))
    for part in blocks(len(rows), 2 * LINES):
        page = new_page("The order")
        for half, box in zip(
            blocks(len(rows[part]), LINES), page.body.divide(1, 2, 12), strict=False
        ):
            for line, row in enumerate([list(TABLE), *rows[part][half]]):
                for text, x in zip(row, TABLE.values(), strict=True):
                    align: Align = "left" if x == TABLE["where"] else "right"
                    baseline = box.top + 4 + line * box.height / (LINES + 1)
                    page.write(
                        box.left + x, baseline, text, 8.5, "normal" if line else "bold", align=align
                    )


def _order(result: PieceLayout) -> Iterator[list[str]]:
    """A row of the table for each piece."""
    photo = {picture: str(number) for number, picture in enumerate(result.pictures, start=1)}
    for piece, direction, neighbour in result.steps:
        where = f"{direction} {neighbour.number}" if neighbour else "begin here"
        where += ", flip it first" * piece.face_down + " ?" * piece.doubtful
        turn = round(piece.angle or 0) % 360
        start = [str(piece.order), str(piece.number), photo[piece.seen[0].picture]]
        yield [*start, f"{turn}°" if turn else "–", cell_name(piece.cell or (0, 0)), where]
    for piece in result.set_aside:
        where = "see the lid" if piece.places else "set aside"
        yield ["", str(piece.number), photo[piece.seen[0].picture], "", "", where]


def _ending(name: str, longest: int) -> str:
    """The end of a file's name, which is what tells it from the others."""
    return visible(name if len(name) <= longest else "…" + name[1 - longest :])
