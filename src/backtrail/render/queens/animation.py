"""A search as an animated GIF. Importing this module imports Matplotlib."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from backtrail.core.budget import Budget, as_budget
from backtrail.io import PathLike
from backtrail.queens.lab.events import Kind
from backtrail.queens.lab.steps import SearchStep
from backtrail.render import figures
from backtrail.render.figures import BLUE, INK, LINE, MUTED
from backtrail.render.queens.boards import draw_board
from backtrail.render.queens.charts import add_heading, curve_of, draw_curve

if TYPE_CHECKING:
    from backtrail.queens.lab.result import SearchResult

MOST_FRAMES = 200
MILLISECONDS_IN_ALL = 20_000
LONGEST_FRAME_MILLISECONDS = 1000


def save_animation(result: "SearchResult", path: PathLike, budget: Budget | None = None) -> None:
    """Write the board step by step, beside its curve. A long search shows one step in several."""
    shown = min(result.steps, MOST_FRAMES) + 1
    milliseconds = min(MILLISECONDS_IN_ALL // shown, LONGEST_FRAME_MILLISECONDS)
    figures.save_gif(_frames(result, as_budget(budget)), path, milliseconds)


def _frames(result: "SearchResult", budget: Budget) -> Iterator[Image.Image]:
    stride = max(1, math.ceil(result.steps / MOST_FRAMES))
    stage = _Stage(result, stride, budget)
    for step in result.trail(with_start=True, budget=budget):
        if step.number % stride == 0 or step.number == result.steps:
            budget.report("Drawing", step.number, result.steps)
            yield stage.frame(step)


class _Stage:
    """One figure, drawn once. A frame paints only what moves over a copy of it."""

    @figures.own_style()
    def __init__(self, result: "SearchResult", stride: int, budget: Budget) -> None:
        self.figure = figures.new_figure(10, 5)
        self.figure.set_dpi(100)
        self.board, chart = self.figure.subplots(1, 2, width_ratios=[1, 1.35])
        add_heading(self.figure, result)
        self.curve = curve_of(result, result.trail(with_start=True, budget=budget))
        draw_curve(chart, result, self.curve, LINE)
        if stride > 1:
            chart.set_title(f"The board shows one step in {stride:,}.", color=MUTED, fontsize=10)
        (self.so_far,) = chart.plot([], [], "o-", color=BLUE, markevery=[-1], clip_on=False)
        self.so_far.set(visible=False, linewidth=2 if stride == 1 else 1.2)
        # The caption starts with a text, so that the layout leaves room for it.
        self.caption = self.figure.supxlabel("Step", color=INK, fontsize=11, alpha=0)
        draw_board(self.board, result.rows)
        self._clear_board()

        self.canvas = FigureCanvasAgg(self.figure)
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(self.figure.bbox)

    def frame(self, step: SearchStep) -> Image.Image:
        self._clear_board()
        squares = [step.square] if step.square else []
        if step.kind in (Kind.REFUSE, Kind.REJECT, Kind.WIPE_OUT):
            draw_board(self.board, step.rows, blocked=squares)
        else:
            draw_board(self.board, step.rows, highlight=squares)
        reached = bisect_right(self.curve.numbers, step.number)
        self.so_far.set_data(self.curve.numbers[:reached], self.curve.heights[:reached])
        self.so_far.set_visible(True)
        self.caption.set(text=f"Step {step.number:,}. {step.text}", alpha=1)

        self.canvas.restore_region(self.background)
        for artist in (*self._pieces(), *self.board.spines.values(), self.so_far, self.caption):
            self.figure.draw_artist(artist)
        pixels = self.canvas.buffer_rgba()
        return Image.frombytes("RGBA", self.canvas.get_width_height(), pixels).convert("RGB")

    def _pieces(self) -> list[Artist]:
        return [*self.board.images, *self.board.collections]

    def _clear_board(self) -> None:
        for artist in self._pieces():
            artist.remove()
