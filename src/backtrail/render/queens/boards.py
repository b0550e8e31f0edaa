"""Pictures of a board, with row 1 at the bottom.

The square at zero-based (row, column) is centred on x = column + 1, y = row + 1, so the axes
count from 1 as people do.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from backtrail.queens.attacks import attack_links, best_moves, move_table
from backtrail.queens.board import RowArray, Square
from backtrail.queens.problem import Diagram
from backtrail.render import figures
from backtrail.render.figures import BLUE, GOLD, INK, LINE, MUTED, PALE_BLUE, PALE_GOLD, PAPER, RED

MAX_CHESSBOARD = 64  # Past this, queens are dots.
MAX_SCATTER = 20_000  # Past this, a picture shows how densely they stand.
MAX_WITH_ATTACKS = 500
MAX_FULLY_LABELLED = 20
DENSITY_CELLS = 100
CHUNK = 2**20
DENSITY = LinearSegmentedColormap.from_list("density", [PAPER, PALE_BLUE, BLUE, INK])


def _queen_shape() -> Path:
    """A crown with five points on a base, to fit a square of side 1."""
    tips = [(-0.33, 0.17), (-0.18, 0.26), (0, 0.3), (0.18, 0.26), (0.33, 0.17)]
    dips = [(-0.17, -0.03), (-0.06, 0), (0.06, 0), (0.17, -0.03), (0.22, -0.21)]
    crown = [(-0.22, -0.21), *(point for pair in zip(tips, dips, strict=True) for point in pair)]
    base = [(-0.24, -0.25), (0.24, -0.25), (0.27, -0.34), (-0.27, -0.34)]
    outlines = [Path([points[0], *points[::-1]], closed=True) for points in (crown, base)]
    return Path.make_compound_path(*outlines, *(Path.circle(tip, 0.045) for tip in tips))


QUEEN = _queen_shape()


@figures.own_style()
def diagram_figure(diagram: Diagram) -> Figure:
    n = len(diagram.rows)
    side = float(np.clip(1.2 + 0.42 * n, 3.6, 7.5))
    if diagram.moves:
        side = max(side, 0.36 * n)
    figure = figures.new_figure(side, side + (0.3 if diagram.title else 0))
    axes = figure.add_subplot()
    if diagram.title:
        axes.set_title(diagram.title, color=INK, fontsize=11, parse_math=False)
    draw_diagram(axes, diagram)
    return figure


def draw_diagram(axes: Axes, diagram: Diagram) -> None:
    rows = diagram.rows
    n = len(rows)
    draw_frame(axes, n)
    if n > MAX_SCATTER:
        _draw_density(axes, np.asarray(rows))
        return
    queens = [(int(row), column) for column, row in enumerate(rows) if row is not None]
    if n <= MAX_CHESSBOARD:
        _fill(axes, [(r, c) for r in range(n) for c in range(n) if (r + c) % 2 == 0], PALE_BLUE)
    _draw_blocked(axes, diagram.blocked, n)
    _fill(axes, diagram.highlight, PALE_GOLD, edge=GOLD)
    links = attack_links(queens) if diagram.attacks and n <= MAX_WITH_ATTACKS else []
    if diagram.moves:
        _write_moves(axes, [row for row, _ in queens])
    elif links:
        segments = [_centres(link) for link in links]
        width = float(np.clip(16 / n, 0.4, 2))
        axes.add_collection(LineCollection(segments, colors=RED, linewidths=width, alpha=0.55))
    colours = dict.fromkeys(diagram.fixed, BLUE) | {queen: RED for link in links for queen in link}
    _draw_queens(axes, queens, [colours.get(queen, INK) for queen in queens], n)


def draw_frame(axes: Axes, n: int) -> None:
    axes.set(xlim=(0.5, n + 0.5), ylim=(0.5, n + 0.5), aspect="equal", facecolor=PAPER)
    axes.spines[:].set_color(INK)
    axes.tick_params(length=0, labelcolor=MUTED, labelsize=9)
    for axis in (axes.xaxis, axes.yaxis):
        if n <= MAX_FULLY_LABELLED:
            axis.set_ticks(range(1, n + 1))
        else:
            axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _centres(squares: Collection[Square]) -> NDArray[np.float64]:
    """The (x, y) of each square."""
    return np.array([(column + 1.0, row + 1.0) for row, column in squares]).reshape(-1, 2)


def _fill(axes: Axes, squares: Collection[Square], colour: str, edge: str = "none") -> None:
    corners = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
    outlines = list(_centres(squares)[:, None] + corners)
    axes.add_collection(PolyCollection(outlines, facecolors=colour, edgecolors=edge))


def _draw_blocked(axes: Axes, blocked: Collection[Square], n: int) -> None:
    if n <= MAX_CHESSBOARD:
        _fill(axes, blocked, LINE)
        arms = np.array([[(-0.16, -0.16), (0.16, 0.16)], [(-0.16, 0.16), (0.16, -0.16)]])
        crosses = (_centres(blocked)[:, None, None] + arms).reshape(-1, 2, 2)
        axes.add_collection(LineCollection(list(crosses), colors=MUTED, linewidths=min(1, 20 / n)))
    elif blocked:
        grey = np.zeros((n, n), dtype=bool)
        grey[tuple(np.transpose(list(blocked)))] = True
        _show_grid(axes, grey, n, cmap=ListedColormap([PAPER, LINE]), vmax=1)


def _show_grid(axes: Axes, grid: NDArray[Any], n: int, **style: Any) -> None:
    extent = (0.5, n + 0.5, 0.5, n + 0.5)
    axes.imshow(grid, origin="lower", extent=extent, interpolation="nearest", vmin=0, **style)


def _draw_queens(axes: Axes, queens: list[Square], colours: list[str], n: int) -> None:
    centres = _centres(queens)
    if n <= MAX_CHESSBOARD:
        shapes = [QUEEN.transformed(Affine2D().translate(x, y)) for x, y in centres]
        axes.add_collection(PathCollection(shapes, facecolors=colours, linewidths=0, zorder=3))
    else:
        area = max(1.2, (420 / n) ** 2, min(9, 4000 / n))
        x, y = centres.T
        axes.scatter(x, y, s=area, c=colours, linewidths=0, rasterized=n > 2000, zorder=3)


def _draw_density(axes: Axes, rows: RowArray) -> None:
    n, cells = len(rows), DENSITY_CELLS
    queens = np.zeros(cells * cells, dtype=np.int64)
    for start in range(0, n, CHUNK):
        chunk = rows[start : start + CHUNK].astype(np.int64)
        columns = np.arange(start, start + len(chunk))
        queens += np.bincount(chunk * cells // n * cells + columns * cells // n, None, cells**2)
    _show_grid(axes, queens.reshape(cells, cells), n, cmap=DENSITY)
    axes.set_xlabel("The darker a patch, the more queens stand in it.", color=MUTED, fontsize=9)


def _write_moves(axes: Axes, rows: list[int]) -> None:
    table = move_table(rows)
    best = set(best_moves(table))
    _fill(axes, best, PALE_GOLD, edge=GOLD)
    square_points = 72 * min(axes.bbox.size) / axes.figure.dpi / len(rows)
    digits = max(len(str(pairs or 0)) for line in table for pairs in line)
    size = min(13, square_points / max(2.2, 0.8 * digits))
    for row, line in enumerate(table):
        for column, pairs in enumerate(line):
            if pairs is not None:
                weight = "bold" if (row, column) in best else "normal"
                style = {"ha": "center", "va": "center_baseline", "color": INK, "weight": weight}
                axes.text(column + 1, row + 1, str(pairs), style, size=size, in_layout=False)
