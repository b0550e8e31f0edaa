"""How Tentaizu's results show themselves: in a notebook, in a file, or as a panel of a sheet."""

from dataclasses import replace
from functools import partial, singledispatch

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_hex
from matplotlib.figure import Figure

from backtrail.render import figures, views
from backtrail.render.tentaizu.boards import draw_board, set_title, sheet
from backtrail.render.tentaizu.book import book_pdf
from backtrail.render.tentaizu.scenes import scene_figure
from backtrail.render.tree_figures import boxes_figure
from backtrail.tentaizu import (
    Analysis,
    Board,
    Book,
    Explanation,
    Odds,
    Replay,
    Scene,
    Verdict,
    closing_scenes,
)

STATUSES = {"unique": "unique", "multiple": "multiple solutions", "none": "no solution"}
MAX_LABELLED_SIDE = 50
SAFE = "#d9f0e3"


@singledispatch
def paint(result: object, axes: Axes) -> None:
    """Draw a result's board on the axes, under a title."""
    raise TypeError(f"A {type(result).__name__} has no panel.")


@paint.register
def paint_puzzle(board: Board, axes: Axes, label: str = "", coordinates: bool = True) -> None:
    draw_board(axes, Scene(board), coordinates=coordinates)
    set_title(axes, " · ".join(filter(None, [label, board.summary])))


@paint.register
def _paint_analysis(analysis: Analysis, axes: Axes) -> None:
    paint(Verdict(analysis), axes)


@paint.register
def _paint_verdict(verdict: Verdict, axes: Axes) -> None:
    analysis = verdict.analysis
    only_in_other = sorted(set(analysis.other or ()) - set(analysis.stars))
    draw_board(axes, replace(verdict.scene(), supposed_stars=only_in_other))
    title = ", ".join(filter(None, [STATUSES[analysis.status], verdict.grade]))
    legend = " (two differ where shaded)" if analysis.differences else ""
    set_title(axes, f"{analysis.board.summary}\n{title}{legend}")


@paint.register
def _paint_heat_map(odds: Odds, axes: Axes) -> None:
    """Shade each uncertain cell by its odds. A sure cell gets a star, or a cross on green."""
    board = odds.board
    colours = {chance: to_hex(figures.RAMP(chance)) for chance in set(odds.uncertain.values())}
    fills = dict.fromkeys(odds.sure_empty, SAFE)
    fills |= {cell: colours[chance] for cell, chance in odds.uncertain.items()}
    has_room = max(board.height, board.width) <= MAX_LABELLED_SIDE
    draw_board(axes, odds.scene() if has_room else replace(odds.scene(), labels={}), fills)
    set_title(axes, f"{board.summary}\n{odds.summary}")
    if odds.uncertain and not has_room:
        scale = ScalarMappable(Normalize(0, 100), figures.RAMP)
        bar = axes.figure.colorbar(scale, ax=axes, format="%d%%", fraction=0.015, pad=0.01)
        bar.ax.spines[:].set_visible(False)
        bar.ax.tick_params(length=0, labelsize=8, labelcolor=figures.MUTED)


@views.figure.register
def _board_figure(result: Board | Analysis | Odds) -> Figure:
    board = result if isinstance(result, Board) else result.board
    return sheet([(board, partial(paint, result))])


@views.figure.register
def _ending_figure(explanation: Explanation) -> Figure:
    return scene_figure(closing_scenes(explanation)[0])


@views.figure.register
def _tree_figure(replay: Replay) -> Figure:
    return boxes_figure(replay.tree())


@views.svg.register
def _svg(result: Board | Analysis | Odds | Explanation | Replay) -> str:
    return figures.render(views.figure(result), "svg").decode()


views.pdf.register(Book, book_pdf)
