"""Pictures of boards.

Everything, digits included, is drawn as outlines in the axes' own coordinates, where the cell
`(row, column)` is a unit square centred on `x = column, y = row`. So a board looks the same at
any size, and each kind of shape is one artist however many cells have it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, AffineDeltaTransform
from matplotlib.typing import ColorType

from backtrail.core.budget import Budget
from backtrail.io import PathLike
from backtrail.io.writing import STILL_FORMATS, output_format
from backtrail.render import figures
from backtrail.render.figures import (
    BLUE,
    GOLD,
    INK,
    LINE,
    MUTED,
    PALE_BLUE,
    PALE_GOLD,
    PALE_RED,
    PAPER,
)

if TYPE_CHECKING:
    from backtrail.tentaizu.board import Board, Cell

Painter = Callable[[Axes], object]

LIT = "#b4c8f6"  # Stronger than the shared pale blue, to stand out from a hint's own shade.

CELL_INCHES = 0.48
SMALLEST_CELL_INCHES = 0.08
USUAL_SIDE_INCHES = 8.0
LARGEST_SHEET_INCHES = 36.0
FRAME = 0.05  # in cells, like every length below
GRID_LINE = 0.025
DIGIT_HEIGHT = 0.42
LABEL_HEIGHT = 0.23


def draw_board(
    axes: Axes,
    board: Board,
    *,
    stars: Iterable[Cell] = (),
    empty: Iterable[Cell] = (),
    lit: Iterable[Cell] = (),
    shared: Iterable[Cell] = (),
    fresh: Iterable[Cell] = (),
    wrong: Iterable[Cell] = (),
    supposed: Iterable[Cell] = (),
    fills: Mapping[Cell, ColorType] | None = None,
    labels: Mapping[Cell, str] | None = None,
    coordinates: bool = True,
) -> None:
    """Draw the board with its own marks, and any further `stars` and `empty` cells.

    lit           shaded blue: the hints that a step rests on
    shared        striped blue: the open cells that those hints share
    fresh         shaded gold: the cells that it decides
    wrong         shaded red
    supposed      hollow stars, for a guess or a second solution
    fills         a colour for each cell, as in a heat map
    labels        a few characters for each cell, dark or light to suit its fill
    coordinates   whether to number the rows and columns, from 1
    """
    colours: dict[Cell, ColorType] = dict.fromkeys(board.hints, figures.SHADE)
    colours |= dict.fromkeys(board.cells("?"), MUTED)
    colours |= fills or {}
    striped = list(shared)
    for cells, colour in ((lit, LIT), (striped, PALE_BLUE), (fresh, PALE_GOLD), (wrong, PALE_RED)):
        colours |= dict.fromkeys(cells, colour)

    _set_up(axes, board, coordinates)
    _stamp(axes, _box(0, 0, 1, 1), list(colours), list(colours.values()))
    _stamp(axes, _stripes(), striped, LIT)
    _draw_lines(axes, board)
    _stamp(axes, _star(0.39), [*stars, *board.cells("*")], GOLD)
    _stamp(axes, _hollow_star(), list(supposed), BLUE)
    _stamp(axes, _cross(), [*empty, *board.cells("x")], MUTED)
    digits = {cell: str(number) for cell, number in board.hints.items()}
    _write(axes, digits, colours, DIGIT_HEIGHT, "bold")
    _write(axes, labels or {}, colours, LABEL_HEIGHT, "normal")


def board_figure(board: Board, title: str | None = None, **marks: Any) -> Figure:
    """A figure of one board. `marks` go to `draw_board`."""

    def paint(axes: Axes) -> None:
        draw_board(axes, board, **marks)
        set_title(axes, board.summary if title is None else title)

    return sheet([(board, paint)])


def board_svg(board: Board, title: str | None = None, **marks: Any) -> str:
    """The same as SVG text, for a notebook."""
    return figures.render(board_figure(board, title, **marks), "svg").decode()


@figures.own_style()
def sheet(panels: Sequence[tuple[Board, Painter]]) -> Figure:
    """One figure with a panel for each board, which its painter fills."""
    columns = math.ceil(math.sqrt(len(panels)))
    rows = math.ceil(len(panels) / columns)
    sizes = [panel_inches(board) for board, _ in panels]
    width, height = columns * max(w for w, _ in sizes), rows * max(h for _, h in sizes)
    shrink = min(1.0, LARGEST_SHEET_INCHES / max(width, height))
    figure = figures.new_figure(width * shrink, height * shrink)
    figure.set_layout_engine("constrained", h_pad=0.12)  # With less, the top titles are clipped.
    for place, (_, paint) in enumerate(panels, 1):
        paint(figure.add_subplot(rows, columns, place))
    return figure


def save_sheet(panels: Sequence[tuple[Board, Painter]], path: PathLike, budget: Budget) -> None:
    """Write a PDF with a page for each panel, or an SVG or PNG with them side by side."""

    def pages() -> Iterator[Figure]:
        for done, panel in enumerate(panels):
            budget.report("Drawing", done, len(panels))
            yield sheet([panel])

    if output_format(path, STILL_FORMATS) == "pdf":
        figures.save_pages(pages(), path)
    else:
        figures.save(sheet(panels), path)


def blank_panel(board: Board, label: str = "") -> tuple[Board, Painter]:
    """A puzzle as it is printed to be solved: the bare grid, under its total."""

    def paint(axes: Axes) -> None:
        draw_board(axes, board, coordinates=False)
        set_title(axes, " · ".join(filter(None, [label, board.summary])))

    return board, paint


def panel_inches(board: Board) -> tuple[float, float]:
    """A width and a height at which the board can be read, with room for a title."""
    side = max(board.height, board.width)
    cell = max(SMALLEST_CELL_INCHES, min(CELL_INCHES, USUAL_SIDE_INCHES / side))
    return max(3.6, board.width * cell + 0.5), board.height * cell + 0.9


def set_title(axes: Axes, text: str) -> None:
    axes.set_title(text, color=INK, fontsize=11, parse_math=False)


def _set_up(axes: Axes, board: Board, coordinates: bool) -> None:
    margin = 0.5 + FRAME
    axes.set_xlim(-margin, board.width - 1 + margin)
    axes.set_ylim(board.height - 1 + margin, -margin)
    axes.set_aspect("equal")
    if not coordinates:
        axes.set_axis_off()
        return
    axes.set_frame_on(False)
    axes.xaxis.tick_top()
    axes.tick_params(length=0, pad=3, labelsize=8, labelcolor=MUTED)
    side = max(board.height, board.width)
    step = 1 if side <= 30 else 5 if side <= 100 else 10
    for axis, length in ((axes.xaxis, board.width), (axes.yaxis, board.height)):
        numbers = sorted({1, *range(step, length + 1, step)})
        axis.set_ticks([number - 1 for number in numbers], labels=map(str, numbers))


def _draw_lines(axes: Axes, board: Board) -> None:
    height, width = board.height, board.width
    x, y = (width - 1) / 2, (height - 1) / 2
    for colour, thickness, rows, columns in (
        (LINE, GRID_LINE, range(1, height), range(1, width)),
        (INK, FRAME, (0, height), (0, width)),
    ):
        lines = [_box(x, row - 0.5, width + thickness, thickness) for row in rows]
        lines += [_box(column - 0.5, y, thickness, height + thickness) for column in columns]
        _stamp(axes, Path.make_compound_path(*lines), [(0, 0)], colour)


def _write(
    axes: Axes,
    texts: Mapping[Cell, str],
    colours: Mapping[Cell, ColorType],
    height: float,
    weight: str,
) -> None:
    alike = defaultdict(list)
    for cell, text in texts.items():
        if text.strip():
            alike[text, _ink_on(to_hex(colours.get(cell, PAPER)))].append(cell)
    for (text, ink), cells in alike.items():
        _stamp(axes, _lettering(text, height, weight), cells, ink)


def _stamp(
    axes: Axes, shape: Path, cells: Sequence[Cell], colours: ColorType | Sequence[ColorType]
) -> None:
    """Draw the shape once on each cell."""
    if cells:
        stamps = PathCollection(
            [shape],
            offsets=np.array(cells)[:, ::-1],
            offset_transform=axes.transData,
            transform=AffineDeltaTransform(axes.transData),  # type: ignore[arg-type]
            facecolors=colours,
            edgecolors="none",
            snap=False,
        )
        axes.add_collection(stamps, autolim=False)


@lru_cache(maxsize=1024)
def _ink_on(fill: str) -> str:
    red, green, blue = to_rgb(fill)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.55 else PAPER


@lru_cache(maxsize=1024)
def _lettering(text: str, height: float, weight: Any) -> Path:
    """The outline of a text, centred, with digits `height` high unless it must shrink to fit."""
    font = FontProperties(family="DejaVu Sans", weight=weight, size=100)
    outline = TextPath((0, 0), text.replace("$", r"\$"), prop=font)
    box, digit_height = outline.get_extents(), 73  # DejaVu's digits fill 73% of the font size.
    scale = min(height / digit_height, 0.86 / box.width)
    centred = Affine2D().translate(-(box.x0 + box.x1) / 2, -digit_height / 2)
    return centred.scale(scale, -scale).transform_path(outline)


def _polygon(corners: Sequence[tuple[float, float]]) -> Path:
    return Path([*corners, corners[0]], closed=True)


def _box(x: float, y: float, width: float, height: float) -> Path:
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return _polygon([(x + dx * width / 2, y + dy * height / 2) for dx, dy in corners])


def _star(radius: float, direction: int = 1) -> Path:
    corners = []
    for corner in range(10):
        reach, angle = radius * (0.45 if corner % 2 else 1), direction * corner * math.pi / 5
        # Two points face down and one up, so the star looks centred when it sits a little low.
        corners.append((reach * math.sin(angle), 0.035 - reach * math.cos(angle)))
    return _polygon(corners)


def _hollow_star() -> Path:
    return Path.make_compound_path(_star(0.39), _star(0.28, direction=-1))


def _stripes(count: int = 4, width: float = 0.09) -> Path:
    """Slanting bands across a cell, which line up with those of its neighbours."""
    bands = []
    for near in (stripe / count for stripe in range(count)):
        far = near + width
        bands.append(_polygon([(near, 0), (far, 0), (0, far), (0, near)]))
        bands.append(_polygon([(1, near), (1, far), (far, 1), (near, 1)]))
    return Affine2D().translate(-0.5, -0.5).transform_path(Path.make_compound_path(*bands))


def _cross() -> Path:
    bars = Path.make_compound_path(_box(0, 0, 0.28, 0.04), _box(0, 0, 0.04, 0.28))
    return Affine2D().rotate_deg(45).transform_path(bars)
