"""Show a rebuilt picture: with a caption, or growing tile by tile."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageColor

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Numbers
from backtrail.jigsaw.pictures.pixels import Pixels, on_white, standard
from backtrail.jigsaw.pictures.writing import to_image
from backtrail.jigsaw.tiles.grid import TileGrid
from backtrail.render import figures

LONGEST_SIDE = 800
MOST_FRAMES = 60
FRAME_MILLISECONDS = 80


@figures.own_style()
def captioned(picture: Pixels, caption: str) -> Figure:
    """A figure of the picture, with a few lines of text under it."""
    image = _thumbnail(picture)
    inches = 5 / max(image.size)
    figure = figures.new_figure(6.4, image.height * inches + 0.2 * len(caption.splitlines()) + 0.2)
    axes = figure.add_subplot()
    axes.imshow(image)
    axes.set_axis_off()
    figure.supxlabel(caption, color=figures.INK, fontsize=9, parse_math=False)
    return figure


def growth(
    picture: Pixels, grid: TileGrid, order: Numbers, budget: Budget
) -> Iterator[Image.Image]:
    """Frames in which the picture's tiles appear in `order`. All else is there throughout."""
    # With one palette for all frames, a GIF stores only the tiles that each frame adds.
    finished = _thumbnail(picture).quantize(255)
    palette = finished.getpalette() or []
    empty = Image.new("P", finished.size, len(palette) // 3)
    empty.putpalette([*palette, *ImageColor.getrgb(figures.SHADE)])
    # When each pixel of a frame appears. The extra row and column, of zeros, are all else.
    rows = _tile_under(finished.height, picture.shape[0], grid.tops, grid.tile[0])
    columns = _tile_under(finished.width, picture.shape[1], grid.lefts, grid.tile[1])
    appears = np.pad(order, (0, 1))[np.ix_(rows, columns)]

    tiles = int(order.max())
    counts = np.linspace(1, tiles, min(tiles, MOST_FRAMES)).round()
    for done, count in enumerate(counts):
        budget.report("Drawing frames", done, len(counts))
        yield Image.composite(finished, empty, Image.fromarray(appears <= count))


def _tile_under(shown: int, length: int, starts: Numbers, side: int) -> Numbers:
    """The tile at the middle of each of the `shown` pixels that stand for `length`, or -1."""
    middles = (np.arange(shown) + 0.5) * length / shown
    tiles = np.searchsorted(starts, middles, side="right") - 1
    return np.where(middles < starts[tiles] + side + 0.5, tiles, -1)


def _thumbnail(picture: Pixels) -> Image.Image:
    # A huge picture is thinned out first, which takes no time and no memory.
    stride = math.ceil(max(picture.shape[:2]) / (4 * LONGEST_SIDE))
    image = to_image(on_white(standard(picture[::stride, ::stride]))).convert("RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return image
