"""The order of joining as a table, and a rebuilt picture, still or growing."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageColor

from backtrail.core.budget import Budget, as_budget
from backtrail.io import PathLike
from backtrail.io.images import FORMATS, write_picture
from backtrail.io.pixels import Pixels, on_white, standard, to_image
from backtrail.io.writing import output_format
from backtrail.jigsaw.assembly.edges import Cell, Numbers
from backtrail.jigsaw.puzzle import OrderTable, Trail
from backtrail.jigsaw.tiles.grid import TileGrid
from backtrail.jigsaw.tiles.result import Reassembly
from backtrail.render import figures, views
from backtrail.render.jigsaw import guide  # noqa: F401 (it registers the views of cardboard)

Seam = tuple[Cell, Cell]
# Past this the numbers cannot be read on a page, and `ax.table` is slow.
MAX_TABLE_SIDE = 30
CELL_INCHES = 0.5
MAX_SIDE_INCHES = 9.0
MIN_WIDTH_INCHES = 4.5

THUMBNAIL_SIDE = 800
MAX_FRAMES = 60
FRAME_MILLISECONDS = 80


@views.figure.register
def _(table: OrderTable, show: bool = False) -> Figure:
    figure = order_figure(table.order, table.title, table.doubtful_seams)
    if show:
        figures.show(figure)
    return figure


@views.figure.register
def _(trail: Trail) -> Figure:
    return order_figure(trail.order, trail.summary.removesuffix("."))


@views.figure.register
def _(result: Reassembly) -> Figure:
    return captioned(result.picture, result.summary)


@views.save.register
def _(result: Reassembly, path: PathLike, *, budget: Budget | None = None) -> None:
    """The picture itself; as .gif, its tiles joining; or as .svg or .pdf, with its summary."""
    kind = output_format(path, [*FORMATS, "gif", "svg", "pdf"])
    if kind == "gif":
        frames = growth(result.picture, result.grid, result.layout.order, as_budget(budget))
        figures.save_gif(frames, path, FRAME_MILLISECONDS)
    elif kind in FORMATS:
        write_picture(result.picture, path, budget=budget)
    else:
        figures.save(result.figure(), path)


@figures.own_style()
def order_figure(order: ArrayLike, title: str, doubtful: Sequence[Seam] = ()) -> Figure:
    """A table of `order`, in which 1 is the first piece and 0 a hole. A large one is an image.

    The `doubtful` seams, each a pair of neighbouring cells, are marked in red.
    """
    numbers = np.asarray(order)
    rows, columns = numbers.shape
    inches = min(CELL_INCHES, MAX_SIDE_INCHES / max(rows, columns))
    as_table = max(rows, columns) <= MAX_TABLE_SIDE
    width = max(columns * inches + (0.2 if as_table else 1.2), MIN_WIDTH_INCHES)
    height = max(rows * inches, 0 if as_table else 1.5) + (0.8 if doubtful else 0.5)

    figure = figures.new_figure(width, height)
    axes = figure.add_subplot()
    if as_table:
        _draw_table(axes, numbers, points=72 * inches)
    else:
        _draw_image(figure, axes, numbers)
    if doubtful:
        _mark_seams(figure, axes, doubtful, points=72 * inches)
    axes.set(xlim=(0, columns), ylim=(rows, 0), aspect="equal")
    axes.set_axis_off()
    figure.suptitle(title, color=figures.INK, parse_math=False)
    return figure


def _draw_table(axes: Axes, order: NDArray[np.intp], points: float) -> None:
    labels = [[str(number or "") for number in row] for row in order.tolist()]
    table = axes.table(labels, cellLoc="center", bbox=Bbox.unit())
    table.auto_set_font_size(False)
    table.set_fontsize(min(11, points * 0.36))
    table.set_in_layout(False)
    shares = (order - 1) / max(order.max() - 1, 1)
    for place, cell in table.get_celld().items():
        cell.set_facecolor(figures.RAMP(shares[place]) if order[place] else figures.PAPER)
        cell.set_edgecolor(figures.PAPER)
        cell.set_text_props(
            color=figures.ink_on(shares[place]), weight="bold" if order[place] == 1 else "normal"
        )


def _draw_image(figure: Figure, axes: Axes, order: NDArray[np.intp]) -> None:
    rows, columns = order.shape
    image = axes.imshow(
        np.ma.masked_where(order == 0, order),
        cmap=figures.RAMP,
        extent=(0, columns, rows, 0),
        interpolation="nearest",
    )
    bar = figure.colorbar(image, shrink=0.8, ticks=MaxNLocator(5, integer=True), format="{x:,.0f}")
    bar.set_label("Order of joining", color=figures.INK)
    bar.ax.tick_params(color=figures.LINE, labelcolor=figures.INK)
    bar.ax.spines[:].set_visible(False)


def _mark_seams(figure: Figure, axes: Axes, seams: Sequence[Seam], points: float) -> None:
    # The seam runs from the second cell's top left corner to the first cell's bottom right.
    lines = [[(c2, r2), (c1 + 1, r1 + 1)] for (r1, c1), (r2, c2) in seams]
    width = min(2.2, points / 5)
    marks = LineCollection(lines, colors=figures.RED, linewidths=width, zorder=3)
    marks.set_path_effects([withStroke(linewidth=1.7 * width, foreground=figures.PAPER)])
    axes.add_collection(marks)
    key = LineCollection([], colors=figures.RED, linewidths=2.2, label="doubtful seam")
    figure.legend(handles=[key], loc="outside lower center", frameon=False, labelcolor=figures.INK)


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
    counts = np.linspace(1, tiles, min(tiles, MAX_FRAMES)).round()
    for count in budget.track("Drawing frames", counts):
        yield Image.composite(finished, empty, Image.fromarray(appears <= count))


def _tile_under(shown: int, length: int, starts: Numbers, side: int) -> Numbers:
    """The tile at the middle of each of the `shown` pixels that stand for `length`, or -1."""
    middles = (np.arange(shown) + 0.5) * length / shown
    tiles = np.searchsorted(starts, middles, side="right") - 1
    return np.where(middles < starts[tiles] + side + 0.5, tiles, -1)


def _thumbnail(picture: Pixels) -> Image.Image:
    # A huge picture is thinned out first, which takes no time and no memory.
    stride = math.ceil(max(picture.shape[:2]) / (4 * THUMBNAIL_SIDE))
    image = to_image(on_white(standard(picture[::stride, ::stride]))).convert("RGB")
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    return image
