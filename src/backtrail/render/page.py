"""A PDF document, written a page at a time with ReportLab. It knows no puzzle.

Lengths are in points (1/72 inch), from the top left corner of the page.

>>> document = Document("A title", PAPERS["A5"])
>>> document.new_page().write(50, 80, "Grüße, $1 and 你好", size=12)
>>> document.finish()[:5]
b'%PDF-'
"""

import io
import threading
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from matplotlib.colors import to_rgb
from matplotlib.path import Path
from PIL import Image
from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfdoc import PDFDictionary
from reportlab.pdfgen.canvas import Canvas

from backtrail.core.errors import InputError
from backtrail.core.words import listed
from backtrail.render.figures import INK, LINE, MUTED
from backtrail.render.fonts import Run, Weight, printable, runs
from backtrail.render.shapes import SQUARE, Stamp

Align = Literal["left", "center", "right"]

PAPERS = {"A4": (595.276, 841.89), "A5": (419.528, 595.276), "Letter": (612.0, 792.0)}
MARGIN = 48
BINDING = 6  # How far a bound page moves away from the spine.
MAX_TITLE = 400
LEADING = 1.25
JPEG_QUALITY = 90
INVISIBLE = 3  # One of PDF's modes for text.

rl_config.useA85 = 0  # It would make the file larger, and take longer than all the drawing.
_saving = threading.Lock()  # Documents share the fonts, which ReportLab reads as it saves.


class Area(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def divide(self, rows: int, columns: int, gutter: float) -> Iterator["Area"]:
        """Equal boxes with a gutter between them, row by row."""
        across, down = (self.width + gutter) / columns, (self.height + gutter) / rows
        for row in range(rows):
            for column in range(columns):
                left, top = self.left + column * across, self.top + row * down
                yield Area(left, top, across - gutter, down - gutter)


class Document:
    """Pages of one `size`, such as `PAPERS["A4"]`. Only the latest can be written on.

    `scale` is for the size of type, since small paper takes small type. `body` is the part of a
    page within the margins. `keywords` go into the file's properties.
    """

    def __init__(self, title: str, size: tuple[float, float], keywords: str = "") -> None:
        self.width, self.height = size
        self.scale = min(1.0, self.width / PAPERS["A4"][0] + 0.1)
        margin = MARGIN * self.scale**1.5
        self.body = Area(margin, margin + 22, size[0] - 2 * margin, size[1] - 2 * margin - 22)
        self.canvas = Canvas(None, size, pageCompression=True, invariant=True)
        self.canvas.setTitle(title)
        self.canvas.setKeywords(keywords)
        self.canvas.setCreator("Backtrail")
        self.canvas.setAuthor("")
        self.canvas.setSubject("")
        self.pages = 0
        self._forms: dict[Path, str] = {}

    def new_page(self, *, bound: bool = False) -> "Page":
        """The odd pages of a `bound` book lie on the right, and have more room at the left."""
        if self.pages:
            self.canvas.showPage()
        self.pages += 1
        return Page(self, side=0 if not bound else 1 if self.pages % 2 else -1)

    def bookmark(self, name: str) -> None:
        """List the latest page in the reader's outline."""
        self.canvas.bookmarkPage(key := f"page {self.pages}")
        self.canvas.addOutlineEntry(name, key)
        self.canvas.showOutline()

    def finish(self) -> bytes:
        with _saving:
            return bytes(self.canvas.getpdfdata())

    def form(self, shape: Path) -> str:
        """The name under which the file stores a shape, once."""
        if shape not in self._forms:
            name = self._forms[shape] = str(len(self._forms))
            self.canvas.beginForm(name, -1000, -1000, 1000, 1000)
            # Left to itself it would list every font, which a reader then loads for each stamp.
            self.canvas.endForm(stream=_filled(shape), Resources=PDFDictionary({}))
        return self._forms[shape]


class Page:
    """One page of a document. Its `number` counts from 1."""

    def __init__(self, document: Document, side: int) -> None:
        self.document, self.canvas, self.side = document, document.canvas, side
        self.width, self.height, self.scale = document.width, document.height, document.scale
        self.body = document.body._replace(left=document.body.left + side * BINDING)
        self.number = document.pages

    def frame(self, section: str, title: str, size: float = 12) -> None:
        """The running head, with the section's name in this size, and the page number."""
        left, top, width, height = self.body
        self.write(left, top - 22, section, size, weight="bold")
        room = width - width_of(section, size, "bold") - 24
        head, *rest = wrap(" ".join(title.split()), 9 * self.scale, room) or [""]
        head += "…" * bool(rest)
        self.write(left + width, top - 22, head, 9 * self.scale, colour=MUTED, align="right")
        self.line([(left, top - 15), (left + width, top - 15)])
        aligns: tuple[Align, ...] = ("left", "center", "right")
        x, y = left + width * (1 + self.side) / 2, top + height + 20 * self.scale
        self.write(x, y, str(self.number), 9, colour=MUTED, align=aligns[1 + self.side])

    def line(
        self,
        points: Sequence[tuple[float, float]],
        colour: str = LINE,
        width: float = 0.8,
        dotted: bool = False,
    ) -> None:
        first, *rest = (f"{x:.2f} {self.height - y:.2f}" for x, y in points)
        style = f"{_rgb(colour)} RG {width:g} w {'[1 1.5] 0 d' * dotted}"
        self.canvas.addLiteral(f"q {style} {first} m {' l '.join(rest)} l S Q")

    def fill(self, box: Area, colour: str) -> None:
        x, y = box.left + box.width / 2, box.top + box.height / 2
        self._stamp(Stamp(SQUARE, [(0, 0)], colour), x, y, box.width, box.height)

    def image(self, box: Area, image: Image.Image) -> None:
        """A photo, stretched to fill the box."""
        image.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
        bottom = self.height - box.top - box.height
        self.canvas.drawImage(ImageReader(jpeg), box.left, bottom, box.width, box.height)

    def board(self, box: Area, height: int, width: int, stamps: Iterable[Stamp]) -> None:
        """A board of so many cells, as large as fits, in the middle of the box."""
        cell = min(box.width / width, box.height / height)
        x = box.left + (box.width - (width - 1) * cell) / 2
        y = box.top + (box.height - (height - 1) * cell) / 2
        for stamp in stamps:
            self._stamp(stamp, x, y, cell, cell)

    def write(
        self,
        x: float,
        baseline: float,
        text: str,
        size: float,
        weight: Weight = "normal",
        colour: str = INK,
        align: Align = "left",
    ) -> None:
        """One line, as typed, in any script."""
        x -= {"left": 0, "center": 0.5, "right": 1}[align] * width_of(text, size, weight)
        for run in runs(text, weight):
            self._write_run(run, x, baseline, size, colour)
            x += run.width * size

    def write_lines(
        self,
        x: float,
        baseline: float,
        lines: Iterable[str],
        size: float,
        weight: Weight = "normal",
        align: Align = "left",
    ) -> float:
        """Write one line under another, and return the baseline below the last."""
        for line in lines:
            self.write(x, baseline, line, size, weight, align=align)
            baseline += LEADING * size
        return baseline

    def _write_run(self, run: Run, x: float, baseline: float, size: float, colour: str) -> None:
        text = self.canvas.beginText(x, self.height - baseline)
        text.setFont(run.font, size)
        if run.shape:
            self._stamp(Stamp(run.shape, [(0, 0)], colour), x, baseline, size, size)
            text.setTextRenderMode(INVISIBLE)
        text.textOut(run.text)
        code = f"q {_rgb(colour)} rg {text.getCode()} Q"
        if run.shape:  # Outlines cannot be searched for, so the text is there as well.
            code = (
                f"/Span <</ActualText <FEFF{run.text.encode('utf-16-be').hex()}>>> BDC {code} EMC"
            )
        self.canvas.addLiteral(code)

    def _stamp(self, stamp: Stamp, x: float, y: float, across: float, down: float) -> None:
        """With the centre of its first cell at `x, y`, and cells of this size."""
        colour, scale = _rgb(stamp.colour), f"{across:.3f} 0 0 {-down:.3f}"
        for row, column in stamp.cells:
            form = self.document.form(stamp.shape)
            place = f"{x + column * across:.2f} {self.height - y - row * down:.2f}"
            self.canvas.addLiteral(f"q {colour} rg {scale} {place} cm")
            self.canvas.doForm(form)
            self.canvas.addLiteral("Q")


def width_of(text: str, size: float, weight: Weight = "normal") -> float:
    return size * sum(run.width for run in runs(text, weight))


def wrap(text: str, size: float, width: float, weight: Weight = "normal") -> list[str]:
    """The text in lines no wider than `width`, broken at spaces where it has them."""
    lines = []
    for rest in text.splitlines():
        while rest:
            starts = list(accumulate(rest))
            fits = bisect_right(starts, width, key=lambda start: width_of(start, size, weight))
            space = rest.rfind(" ", 1, fits + 1)
            end = space if fits < len(rest) and space > 0 else max(fits, 1)
            lines.append(rest[:end])
            rest = rest[end:].lstrip(" ")
    return lines


def fit(text: str, width: float, height: float, size: float) -> tuple[float, list[str]]:
    """The largest bold size, up to `size`, at which the text fits, and its lines."""
    while len(lines := wrap(text, size, width, "bold")) * size * LEADING > height:
        size *= 0.85
    return size, lines


def checked_paper(paper: str) -> str:
    """The name of one of the `PAPERS`, however it was capitalised."""
    for name in PAPERS:
        if name.lower() == str(paper).lower():
            return name
    raise InputError(f"There is no paper {paper!r}. Choose {listed(PAPERS, 'or')}.")


def checked_title(title: str) -> str:
    """The title as it will be printed, or an error if it cannot be."""
    if not isinstance(title, str):
        raise InputError(f"A title is a string, not a {type(title).__name__}.")
    if len(title) > MAX_TITLE:
        raise InputError(f"The title is over the limit of {MAX_TITLE} characters. Shorten it.")
    return printable(title)


@cache
def _rgb(colour: str) -> str:
    return " ".join(f"{part:.3f}" for part in to_rgb(colour))


def _filled(shape: Path) -> str:
    """PDF's operators that fill a shape. Its curves are cubic, where a font's are quadratic."""
    operators = []
    curves: Iterable[Any] = shape.iter_bezier(simplify=False)
    for curve, code in curves:
        points = curve.control_points
        if code == Path.CURVE3:
            start, control, end = points
            points = [start, (start + 2 * control) / 3, (end + 2 * control) / 3, end]
        new = points if code == Path.MOVETO else points[1:]
        operators += [f"{x:.4f} {y:.4f}" for x, y in new]
        operators.append({1: "m", 2: "l", 4: "c"}[len(points)])
    return " ".join([*operators, "f"])
