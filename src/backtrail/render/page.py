"""A printed page: text and boards, placed in points (1/72 inch) from its top left corner."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager, get_font
from matplotlib.lines import Line2D
from matplotlib.textpath import TextToPath

from backtrail.core.errors import InputError
from backtrail.core.words import listed
from backtrail.render.figures import INK, LINE, MUTED, PAPER
from backtrail.render.tentaizu.boards import draw_board
from backtrail.tentaizu.board import Board, Cell

Weight = Literal["normal", "bold"]

PAPERS = {"A4": (595.276, 841.89), "A5": (419.528, 595.276), "Letter": (612.0, 792.0)}
MARGIN = 48
BINDING = 6  # How far a bound page moves away from the spine.
LONGEST_TITLE = 400
LEADING = 1.25
FAMILY = "DejaVu Sans"  # It comes with Matplotlib, so a book looks the same everywhere.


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


class Page:
    """A sheet of one of the `PAPERS`. Text is printed as typed, never as mathematics.

    A page of a bound book has a `number`: odd ones lie on the right, with more room at the left.
    """

    def __init__(self, paper: str, number: int | None = None) -> None:
        self.width, self.height = PAPERS[paper]
        self.scale = min(1.0, self.width / PAPERS["A4"][0] + 0.1)  # Small paper takes small type.
        self.side = 0 if number is None else 1 if number % 2 else -1
        self.figure = Figure((self.width / 72, self.height / 72), facecolor=PAPER)
        self.figure.set_layout_engine("none")
        margin = MARGIN * self.scale**1.5
        left, top = margin + self.side * BINDING, margin + 22
        self.body = Area(left, top, self.width - 2 * margin, self.height - margin - top)
        self._ruler = TextToPath()

    def frame(self, section: str, title: str, number: int, size: float = 12) -> None:
        """The running head, with the section's name in this size, and the page number."""
        left, top, width, height = self.body
        self.write(left, top - 22, section, size, weight="bold")
        room = width - self.width_of(section, size, "bold") - 24
        head, *rest = self.wrap(" ".join(title.split()), 9 * self.scale, room) or [""]
        head += "…" * bool(rest)
        self.write(left + width, top - 22, head, 9 * self.scale, colour=MUTED, align="right")
        self.rule(left, left + width, top - 15)
        x, align = left + width * (1 + self.side) / 2, ("left", "center", "right")[1 + self.side]
        self.write(x, top + height + 20 * self.scale, str(number), 9, colour=MUTED, align=align)

    def rule(self, left: float, right: float, y: float, style: Literal["-", ":"] = "-") -> None:
        ends, level = [left / self.width, right / self.width], [1 - y / self.height] * 2
        self.figure.add_artist(Line2D(ends, level, color=LINE, linewidth=0.8, linestyle=style))

    def axes(self, box: Area) -> Axes:
        left, bottom = box.left / self.width, 1 - (box.top + box.height) / self.height
        axes: Axes = self.figure.add_axes(
            (left, bottom, box.width / self.width, box.height / self.height)
        )
        return axes

    def board(self, box: Area, board: Board, stars: Iterable[Cell], **marks: Any) -> None:
        """`marks` go to `draw_board`."""
        draw_board(self.axes(box), board, stars=stars, **{"coordinates": False, **marks})

    def write(
        self,
        x: float,
        baseline: float,
        text: str,
        size: float,
        weight: Weight = "normal",
        colour: str = INK,
        align: str = "left",
    ) -> None:
        place = x / self.width, 1 - baseline / self.height
        font = _font(text, size, weight)
        self.figure.text(*place, text, font=font, color=colour, ha=align, parse_math=False)

    def write_lines(
        self,
        x: float,
        baseline: float,
        lines: Iterable[str],
        size: float,
        weight: Weight = "normal",
        align: str = "left",
    ) -> float:
        """Write one line under another, and return the baseline below the last."""
        for line in lines:
            self.write(x, baseline, line, size, weight, align=align)
            baseline += LEADING * size
        return baseline

    def width_of(self, text: str, size: float, weight: Weight = "normal") -> float:
        font = _font(text, size, weight)
        return float(self._ruler.get_text_width_height_descent(text, font, ismath=False)[0])

    def wrap(self, text: str, size: float, width: float, weight: Weight = "normal") -> list[str]:
        """The text in lines no wider than `width`, broken at spaces where it has them."""
        lines = []
        for rest in text.splitlines():
            while rest:
                starts = list(accumulate(rest))
                fits = bisect_right(starts, width, key=lambda s: self.width_of(s, size, weight))
                space = rest.rfind(" ", 1, fits + 1)
                end = space if fits < len(rest) and space > 0 else max(fits, 1)
                lines.append(rest[:end])
                rest = rest[end:].lstrip(" ")
        return lines

    def fit(
        self, text: str, width: float, height: float, largest: float
    ) -> tuple[float, list[str]]:
        """The largest bold size at which the text fits, and its lines."""
        size = largest
        while len(lines := self.wrap(text, size, width, "bold")) * size * LEADING > height:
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
    if len(title) > LONGEST_TITLE:
        raise InputError(f"The title is over the limit of {LONGEST_TITLE} characters. Shorten it.")
    return printable(title)


def printable(text: str) -> str:
    """The text with its accents joined to their letters, or an error if no font can print it."""
    text = unicodedata.normalize("NFC", text.replace("\t", " ")).strip()
    for character in "".join(text.splitlines()):
        if _family_with(character) is None:
            _add_new_fonts()
        if _family_with(character) is None:
            raise InputError(
                f"No font on this computer can print {character!r} (U+{ord(character):04X}). "
                "Leave it out of the title, or install a font that has it."
            )
    return text


def _font(text: str, size: float, weight: Weight) -> FontProperties:
    families = dict.fromkeys([FAMILY, *filter(None, map(_family_with, text))])
    return FontProperties(family=list(families), size=size, weight=weight)


def _add_new_fonts() -> None:
    """Matplotlib lists the computer's fonts only once, when it is first run."""
    known = {font.fname for font in fontManager.ttflist}
    for path in sorted(set(findSystemFonts()) - known):
        with suppress(OSError, RuntimeError, ValueError):  # Some fonts hold only bitmaps.
            fontManager.addfont(path)
    _family_with.cache_clear()


@lru_cache(maxsize=4096)
def _family_with(character: str) -> str | None:
    """Our own font family if it has the character, or else an installed one that does."""
    installed = sorted({font.name for font in fontManager.ttflist if font.style == "normal"})
    for family in (FAMILY, *installed):
        # Matplotlib's last resort has a box for every character.
        if not family.startswith("Last Resort"):
            font = get_font(findfont(FontProperties(family=[family])))
            if font.get_char_index(ord(character)):
                return family
    return None
