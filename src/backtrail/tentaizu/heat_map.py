"""A board's odds as a heat map."""

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from backtrail import figures
from backtrail.tentaizu.draw import draw_board, set_title, sheet
from backtrail.tentaizu.odds import Odds, percent

LONGEST_LABELLED_SIDE = 50


def draw_heat_map(axes: Axes, odds: Odds) -> None:
    """Shade each uncertain cell by its odds. A sure cell gets a star or a cross instead."""
    board, blanks = odds.board, odds.blanks()
    uncertain = {cell: chance for cell, chance in blanks.items() if 0 < chance < 1}
    colours = {chance: figures.RAMP(chance) for chance in set(uncertain.values())}
    labelled = uncertain if max(board.height, board.width) <= LONGEST_LABELLED_SIDE else {}
    draw_board(
        axes,
        board,
        stars=[cell for cell, chance in blanks.items() if chance == 1],
        empty=[cell for cell, chance in blanks.items() if chance == 0],
        fills={cell: colours[chance] for cell, chance in uncertain.items()},
        labels={cell: f"{percent(chance)}%" for cell, chance in labelled.items()},
    )
    set_title(axes, f"{board.summary}\n{odds.summary}")
    if uncertain:
        _draw_scale(axes, board.height)


def heat_map_figure(odds: Odds) -> Figure:
    return sheet([(odds.board, lambda axes: draw_heat_map(axes, odds))])


def _draw_scale(axes: Axes, rows: int) -> None:
    """A colour bar under the board, as tall as part of a cell."""
    height = max(0.25 / rows, 0.015)
    bar = axes.inset_axes((0.2, -2 * height, 0.6, height))
    scale = ScalarMappable(Normalize(0, 100), figures.RAMP)
    colorbar = axes.figure.colorbar(scale, cax=bar, orientation="horizontal", format="%d%%")
    colorbar.set_label("chance of a star", color=figures.MUTED, fontsize=8)
    bar.spines[:].set_visible(False)
    bar.tick_params(length=0, labelsize=8, labelcolor=figures.MUTED)
