"""A board as filled outlines, which a figure and a printed page draw alike. It knows no puzzle.

The cell `(row, column)` is a unit square centred on `x = column, y = row`, with y running down.
Digits are outlines too, so a board looks the same at any size. A page stores each shape once, and
knows it by its identity: so make a shape once, as a constant or in a cached function.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, AffineDeltaTransform

from backtrail.render.figures import INK, LINE
from backtrail.render.fonts import Weight, outline

Spot = tuple[float, float]  # A row and a column. It may lie between cells, or beside the board.

FRAME, GRID_LINE = 0.05, 0.025  # In cells, like every length here.
DIGIT_SHARE = 0.73  # Of the font's size, the height of a digit.
MAX_TEXT_WIDTH = 0.86


class Stamp(NamedTuple):
    """A shape, filled in one colour, on each of some cells. Later stamps cover earlier ones."""

    shape: Path
    cells: Sequence[Spot]
    colour: str


def draw_stamps(axes: Axes, stamps: Sequence[Stamp]) -> None:
    """Each stamp becomes one artist, however many cells have it."""
    for shape, cells, colour in stamps:
        if cells:
            copies = PathCollection(
                [shape],
                offsets=np.array(cells)[:, ::-1],
                offset_transform=axes.transData,
                transform=AffineDeltaTransform(axes.transData),  # type: ignore[arg-type]
                facecolors=colour,
                edgecolors="none",
                snap=False,
            )
            axes.add_collection(copies, autolim=False)


def polygon(corners: Sequence[tuple[float, float]]) -> Path:
    return Path([*corners, corners[0]], closed=True)


def rectangle(x: float, y: float, width: float, height: float) -> Path:
    """One that is centred on `x, y`."""
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return polygon([(x + dx * width / 2, y + dy * height / 2) for dx, dy in corners])


SQUARE = rectangle(0, 0, 1, 1)


def frame(height: int, width: int) -> Stamp:
    """The line round a board."""
    return Stamp(_lines(height, width, inner=False), [(0, 0)], INK)


def grid(height: int, width: int) -> Stamp:
    """The lines between a board's cells."""
    return Stamp(_lines(height, width, inner=True), [(0, 0)], LINE)


@lru_cache(maxsize=64)
def _lines(height: int, width: int, inner: bool) -> Path:
    thickness = GRID_LINE if inner else FRAME
    rows, columns = (range(0, side + 1, 1 if inner else side) for side in (height, width))
    x, y = (width - 1) / 2, (height - 1) / 2
    return Path.make_compound_path(
        *(rectangle(x, row - 0.5, width + thickness, thickness) for row in rows),
        *(rectangle(column - 0.5, y, thickness, height + thickness) for column in columns),
    )


def lettering(
    texts: Mapping[Spot, str], height: float, colour: str = INK, weight: Weight = "normal"
) -> list[Stamp]:
    """A few characters on each spot, with digits `height` high unless they must shrink to fit."""
    alike = defaultdict(list)
    for spot, text in texts.items():
        if text.strip():
            alike[text].append(spot)
    return [Stamp(_centred(text, height, weight), spots, colour) for text, spots in alike.items()]


@lru_cache(maxsize=1024)
def _centred(text: str, height: float, weight: Weight) -> Path:
    shape = outline(text, weight)
    box = shape.get_extents()
    scale = min(height / DIGIT_SHARE, MAX_TEXT_WIDTH / box.width)
    return shape.transformed(
        Affine2D().translate(-(box.x0 + box.x1) / 2, DIGIT_SHARE / 2).scale(scale)
    )
