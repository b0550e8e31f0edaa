"""A board's odds as a heat map."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from backtrail.render import figures
from backtrail.render.tentaizu.boards import draw_board, set_title, sheet

if TYPE_CHECKING:
    from backtrail.tentaizu.board import Cell
    from backtrail.tentaizu.odds import Odds

LONGEST_LABELLED_SIDE = 50
SAFE = "#d9f0e3"


def draw_heat_map(axes: Axes, odds: Odds) -> None:
    """Shade each uncertain cell by its odds. A sure cell gets a star, or a cross on green."""
    board = odds.board
    colours = {chance: figures.RAMP(chance) for chance in set(odds.uncertain.values())}
    fills: dict[Cell, ColorType] = dict.fromkeys(odds.sure_empty, SAFE)
    fills |= {cell: colours[chance] for cell, chance in odds.uncertain.items()}
    has_room = max(board.height, board.width) <= LONGEST_LABELLED_SIDE
    labels = odds.percentages if has_room else {}
    draw_board(
        axes, board, stars=odds.sure_stars, empty=odds.sure_empty, fills=fills, labels=labels
    )
    set_title(axes, f"{board.summary}\n{odds.summary}")
    if odds.uncertain and not has_room:
        _draw_scale(axes)


def heat_map_figure(odds: Odds) -> Figure:
    return sheet([(odds.board, lambda axes: draw_heat_map(axes, odds))])


def _draw_scale(axes: Axes) -> None:
    scale = ScalarMappable(Normalize(0, 100), figures.RAMP)
    bar = axes.figure.colorbar(scale, ax=axes, format="%d%%", fraction=0.015, pad=0.01, aspect=30)
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0, labelsize=8, labelcolor=figures.MUTED)
