"""Pictures of one search: its curve, backtracking's tree, and an animation."""

import math
import textwrap
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from PIL import Image

from backtrail.core.budget import Budget, as_budget
from backtrail.core.trees import Outcome, Tree, TreeNode
from backtrail.io import PathLike
from backtrail.queens.problem import Diagram
from backtrail.queens.searches.algorithms import ALGORITHMS
from backtrail.queens.searches.running import SearchResult
from backtrail.queens.searches.steps import Kind, SearchStep
from backtrail.render import figures
from backtrail.render.figures import BLUE, GOLD, GREEN, INK, LINE, MUTED, PALE_BLUE, RED
from backtrail.render.queens.boards import draw_diagram
from backtrail.render.tree_figures import dots_figure

MAX_POINTS = 1500
MAX_DOTS = 40
MAX_RESTARTS_MARKED = 60
MAX_NODES = 1000  # Plain backtracking tries 876 squares for eight queens.
MAX_FRAMES = 200
MILLISECONDS_IN_ALL = 20_000
MAX_FRAME_MILLISECONDS = 1000


TREE_KEY = {
    Outcome.NEUTRAL: "the empty board",
    Outcome.SUCCESS: "the solution",
    Outcome.OPEN: "still placed",
    Outcome.DEAD_END: "placed, then taken back",
    Outcome.PRUNED: "pruned: attacked",
}


@dataclass
class Curve:
    """A height for each step: the attacking pairs, or in backtracking the queens placed.

    A long search is thinned to one step in `stride`, and `lows` and `highs` span those between.
    """

    stride: int
    numbers: list[int] = field(default_factory=list)
    heights: list[int] = field(default_factory=list)
    lows: list[int] = field(default_factory=list)
    highs: list[int] = field(default_factory=list)
    details: list[float] = field(default_factory=list)
    frontiers: list[int] = field(default_factory=list)
    heuristics: list[float] = field(default_factory=list)
    restarts: list[int] = field(default_factory=list)


def curve_of(result: SearchResult, steps: Iterable[SearchStep]) -> Curve:
    """The curve of a search, from its trail with the start."""
    curve = Curve(stride=max(1, math.ceil(result.steps / MAX_POINTS)))
    placed = 0
    span: list[int] = []
    for step in steps:
        placed += (step.kind is Kind.PLACE) - (step.kind is Kind.TAKE_BACK)
        span.append(placed if result.backtracks else step.pairs)
        if step.kind is Kind.RESTART:
            curve.restarts.append(step.number)
        if step.number % curve.stride == 0 or step.number == result.steps:
            curve.numbers.append(step.number)
            curve.heights.append(span[-1])
            curve.lows.append(min(span))
            curve.highs.append(max(span))
            curve.details.append(math.nan if step.detail is None else step.detail)
            curve.frontiers.append(step.visit.frontier if step.visit else 1)
            curve.heuristics.append(step.heuristic or 0)
            span.clear()
    return curve


@figures.own_style()
def attacks_figure(result: SearchResult, budget: Budget | None = None) -> Figure:
    """Attacks against time, beside the last board."""
    figure = figures.new_figure(11, 4.6)
    chart, board = figure.subplots(1, 2, width_ratios=[1.75, 1])
    write_title(figure, heading(result))
    curve = curve_of(result, result.trail(with_start=True, budget=budget))
    draw_curve(chart, result, curve, BLUE)
    ending = GREEN if result.solved else RED
    chart.plot(result.steps, curve.heights[-1], "o", color=ending, ms=9, zorder=4, clip_on=False)
    draw_diagram(board, Diagram(result.rows))
    board.set_title("The last board", color=MUTED, fontsize=11)
    return figure


def heading(result: SearchResult) -> str:
    """Name the search, and say how it ended."""
    name = result.algorithm.capitalize() if result.algorithm in ALGORITHMS else result.algorithm
    return f"{name}, N={result.n:,}. {result.text}"


def write_title(figure: Figure, title: str) -> None:
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.1)
    lines = textwrap.fill(title, round(8 * figure.get_figwidth()))
    figure.suptitle(lines, color=INK, fontsize=13, weight="bold", parse_math=False)


def draw_curve(axes: Axes, result: SearchResult, curve: Curve, colour: str) -> None:
    """The curve on labelled axes, with whatever else this kind of search has to show."""
    figures.style_chart(axes)
    short = result.steps <= MAX_DOTS
    style = {"marker": "o", "markersize": 5, "linewidth": 2} if short else {"linewidth": 1.2}
    axes.plot(curve.numbers, curve.heights, color=colour, zorder=3, clip_on=False, **style)
    if curve.stride > 1:
        axes.fill_between(curve.numbers, curve.lows, curve.highs, color=PALE_BLUE, linewidth=0)

    if 0 < len(curve.restarts) <= MAX_RESTARTS_MARKED:
        for number in curve.restarts:
            restart = axes.axvline(number, color=GOLD, linestyle=":", label="restart")
        axes.legend(handles=[restart], loc="upper left" if result.heuristic else "upper right")
    if result.expanded is not None:
        _draw_second_scale(axes.twinx(), curve, curve.frontiers, "Nodes on the frontier")
    elif result.heuristic and curve.heuristics != curve.heights:  # A right count is the same line.
        _draw_second_scale(axes.twinx(), curve, curve.heuristics, result.heuristic)
    elif not result.backtracks and not all(map(math.isnan, curve.details)):
        if result.algorithm == "annealing":
            _draw_second_scale(axes.twinx(), curve, curve.details, "Temperature")
        else:
            axes.plot(curve.numbers, curve.details, color=GOLD, linewidth=1.2)
            axes.legend(axes.lines, ["best board", "mean of all the boards"], loc="upper right")

    axes.set_xlabel("Generation" if result.algorithm == "genetic" else "Step", color=INK)
    axes.set_ylabel("Queens placed" if result.backtracks else "Attacking pairs", color=INK)
    axes.set_xlim(0, max(1, result.steps) * 1.02)
    axes.set_ylim(0, max(1, axes.get_ylim()[1]))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _draw_second_scale(axes: Axes, curve: Curve, heights: Sequence[float], name: str) -> None:
    figures.style_chart(axes)
    axes.grid(False)
    axes.plot(curve.numbers, heights, color=GOLD, linestyle="--")
    axes.set_ylim(bottom=min(0, *filter(math.isfinite, heights)))
    axes.set_ylabel(name, color=INK, parse_math=False)
    axes.legend(axes.lines, [name], loc="upper center")


def search_tree(result: SearchResult, budget: Budget | None = None) -> Tree:
    """The tree, cut off after `MAX_NODES` squares. A label is a row, and a note a column.

    A node is a square that was tried. Its children are those tried next, with its queen on it.
    """
    path, key, remark, tried = [TreeNode("")], TREE_KEY.copy(), "", 0
    for step in result.trail(budget=budget):
        if step.kind is Kind.TAKE_BACK:
            path.pop().outcome = Outcome.DEAD_END
        elif tried == MAX_NODES:
            remark = f"Cut off: only the first {MAX_NODES:,} squares that were tried are drawn."
            break
        elif step.square:
            tried += 1
            node = TreeNode(str(step.square[0] + 1), f"c{step.square[1] + 1}", Outcome.PRUNED)
            path[-1].children.append(node)
            if step.kind is Kind.PLACE:
                path.append(node)
            elif step.kind is Kind.WIPE_OUT:
                key[Outcome.PRUNED] = "pruned: leaves a column no row"
    for node in path[1:]:
        node.outcome = Outcome.SUCCESS if result.solved and not remark else Outcome.OPEN
    return Tree(path[0], heading(result), remark, key)


def tree_figure(result: SearchResult, budget: Budget | None = None) -> Figure:
    """The tree of a backtracking search. If it went from left to right, a level is a column."""
    tree, labels = search_tree(result, budget), "A node's number is its row."
    nodes = list(tree.root.walk())
    if any(node.note != f"c{depth}" for depth, node in nodes[1:]):
        return dots_figure(tree, "Queens placed", f"{labels} Above it, c5 means column 5.")
    for _, node in nodes:
        node.note = ""
    return dots_figure(tree, "Column", labels)


def save_animation(result: SearchResult, path: PathLike, budget: Budget | None = None) -> None:
    """Write the board step by step, beside its curve. A long search shows one step in several."""
    shown = min(result.steps, MAX_FRAMES) + 1
    milliseconds = min(MILLISECONDS_IN_ALL // shown, MAX_FRAME_MILLISECONDS)
    figures.save_gif(_each_frame(result, as_budget(budget)), path, milliseconds)


def _each_frame(result: SearchResult, budget: Budget) -> Iterator[Image.Image]:
    stride = max(1, math.ceil(result.steps / MAX_FRAMES))
    frames = _Frames(result, stride, budget)
    for step in result.trail(with_start=True, budget=budget):
        if step.number % stride == 0 or step.number == result.steps:
            budget.report("Drawing", step.number, result.steps)
            yield frames.frame(step)


class _Frames:
    """One figure, drawn once. A frame paints only what moves over a copy of it."""

    @figures.own_style()
    def __init__(self, result: SearchResult, stride: int, budget: Budget) -> None:
        self.figure = figures.new_figure(10, 5)
        self.figure.set_dpi(100)
        self.board, chart = self.figure.subplots(1, 2, width_ratios=[1, 1.35])
        write_title(self.figure, heading(result))
        self.curve = curve_of(result, result.trail(with_start=True, budget=budget))
        draw_curve(chart, result, self.curve, LINE)
        if stride > 1:
            chart.set_title(f"The board shows one step in {stride:,}.", color=MUTED, fontsize=10)
        (self.so_far,) = chart.plot([], [], "o-", color=BLUE, markevery=[-1], clip_on=False)
        self.so_far.set(visible=False, linewidth=2 if stride == 1 else 1.2)
        # The caption starts with a text, so that the layout leaves room for it.
        self.caption = self.figure.supxlabel("Step", color=INK, fontsize=11, alpha=0)
        draw_diagram(self.board, Diagram(result.rows))
        self._clear_board()

        self.canvas = FigureCanvasAgg(self.figure)
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(self.figure.bbox)

    def frame(self, step: SearchStep) -> Image.Image:
        self._clear_board()
        squares = [step.square] if step.square else []
        if step.kind in (Kind.REFUSE, Kind.REJECT, Kind.WIPE_OUT):
            draw_diagram(self.board, Diagram(step.rows, blocked=squares))
        else:
            draw_diagram(self.board, Diagram(step.rows, highlight=squares))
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
