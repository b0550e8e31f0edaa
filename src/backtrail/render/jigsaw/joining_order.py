"""Draw the order in which pieces joined, shaded so that the growth shows."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike, NDArray

from backtrail.render import figures

Cell = tuple[int, int]
Seam = tuple[Cell, Cell]

# Past this the numbers cannot be read on a page, and `ax.table` is slow.
LARGEST_TABLE_SIDE = 30
CELL_INCHES = 0.5
LONGEST_SIDE_INCHES = 9.0
NARROWEST_INCHES = 4.5


@figures.own_style()
def order_figure(order: ArrayLike, title: str, doubtful: Sequence[Seam] = ()) -> Figure:
    """A table of `order`, in which 1 is the first piece and 0 a hole. A large one is an image.

    The `doubtful` seams, each a pair of neighbouring cells, are marked in red.
    """
    numbers = np.asarray(order)
    rows, columns = numbers.shape
    inches = min(CELL_INCHES, LONGEST_SIDE_INCHES / max(rows, columns))
    as_table = max(rows, columns) <= LARGEST_TABLE_SIDE
    width = max(columns * inches + (0.2 if as_table else 1.2), NARROWEST_INCHES)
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
