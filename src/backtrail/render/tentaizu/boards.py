"""A board with its stars and marks, on a figure or on a page."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from backtrail.render import figures, shapes
from backtrail.render.figures import BLUE, GOLD, INK, MUTED, PALE_BLUE, PALE_GOLD, PALE_RED, PAPER
from backtrail.render.shapes import Stamp, lettering, polygon, rectangle
from backtrail.tentaizu import EMPTY, HOLE, STAR, Board, Cell, Scene

LIT = "#b4c8f6"  # Stronger than the shared pale blue, to stand out from a hint's own shade.

CELL_INCHES = 0.48
MIN_CELL_INCHES = 0.08
USUAL_SIDE_INCHES = 8.0
DIGIT_HEIGHT, LABEL_HEIGHT = 0.42, 0.23  # In cells.


def board_stamps(board: Board, stars: Sequence[Cell] = ()) -> list[Stamp]:
    return scene_stamps(Scene(board, stars=stars))


def scene_stamps(scene: Scene, fills: Mapping[Cell, str] | None = None) -> list[Stamp]:
    """The board with all that the scene shows. `fills` colour its cells, as in a heat map."""
    board = scene.board
    colours = dict.fromkeys(board.hints, figures.SHADE) | dict.fromkeys(board.cells(HOLE), MUTED)
    colours |= fills or {}
    shaded = scene.lit, scene.shared, scene.fresh, scene.wrong
    for cells, colour in zip(shaded, (LIT, PALE_BLUE, PALE_GOLD, PALE_RED), strict=True):
        colours |= dict.fromkeys(cells, colour)
    by_colour = defaultdict(list)
    for cell, colour in colours.items():
        by_colour[colour].append(cell)
    by_ink: dict[str, dict[shapes.Spot, str]] = {INK: {}, PAPER: {}}
    for cell, label in {**scene.labels, **dict.fromkeys(scene.supposed_empty, "○")}.items():
        by_ink[_ink_on(colours.get(cell, PAPER))][cell] = label
    return [
        *(Stamp(shapes.SQUARE, cells, colour) for colour, cells in by_colour.items()),
        Stamp(STRIPES, scene.shared, LIT),
        shapes.grid(board.height, board.width),
        shapes.frame(board.height, board.width),
        Stamp(FULL_STAR, [*scene.stars, *board.cells(STAR)], GOLD),
        Stamp(HOLLOW_STAR, scene.supposed_stars, BLUE),
        Stamp(CROSS, [*scene.empty, *board.cells(EMPTY)], MUTED),
        *lettering({cell: board[cell] for cell in board.hints}, DIGIT_HEIGHT, INK, "bold"),
        *(stamp for ink, texts in by_ink.items() for stamp in lettering(texts, LABEL_HEIGHT, ink)),
    ]


def draw_board(
    axes: Axes, scene: Scene, fills: Mapping[Cell, str] | None = None, coordinates: bool = True
) -> None:
    """With `coordinates`, rows and columns are numbered from 1."""
    board, margin = scene.board, 0.5 + shapes.FRAME
    axes.set_xlim(-margin, board.width - 1 + margin)
    axes.set_ylim(board.height - 1 + margin, -margin)
    axes.set_aspect("equal")
    shapes.draw_stamps(axes, scene_stamps(scene, fills))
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


def panel_inches(board: Board) -> tuple[float, float]:
    """A width and a height at which the board can be read, with room for a title."""
    side = max(board.height, board.width)
    cell = max(MIN_CELL_INCHES, min(CELL_INCHES, USUAL_SIDE_INCHES / side))
    return max(3.6, board.width * cell + 0.5), board.height * cell + 0.9


@lru_cache(maxsize=1024)
def _ink_on(fill: str) -> str:
    red, green, blue = to_rgb(fill)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.55 else PAPER


def _star(radius: float, direction: int = 1) -> Path:
    corners = []
    for corner in range(10):
        reach, angle = radius * (0.45 if corner % 2 else 1), direction * corner * math.pi / 5
        # Two points face down and one up, so the star looks centred when it sits a little low.
        corners.append((reach * math.sin(angle), 0.035 - reach * math.cos(angle)))
    return polygon(corners)


def _stripes(count: int = 4, width: float = 0.09) -> Path:
    """Slanting bands across a cell, which line up with those of its neighbours."""
    bands = []
    for near in (stripe / count for stripe in range(count)):
        far = near + width
        bands.append(polygon([(near, 0), (far, 0), (0, far), (0, near)]))
        bands.append(polygon([(1, near), (1, far), (far, 1), (near, 1)]))
    return Path.make_compound_path(*bands).transformed(Affine2D().translate(-0.5, -0.5))


FULL_STAR = _star(0.39)
HOLLOW_STAR = Path.make_compound_path(FULL_STAR, _star(0.28, direction=-1))
STRIPES = _stripes()
PLUS = Path.make_compound_path(rectangle(0, 0, 0.28, 0.04), rectangle(0, 0, 0.04, 0.28))
CROSS = PLUS.transformed(Affine2D().rotate_deg(45))
