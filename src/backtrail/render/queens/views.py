"""Pictures of searches: a curve, backtracking's tree, an animation, and a comparison's chart."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter, StrMethodFormatter
from PIL import Image

from backtrail.core.budget import Budget, as_budget
from backtrail.core.trees import Outcome, Tree, TreeNode
from backtrail.core.words import duration, plural
from backtrail.io import PathLike
from backtrail.io.writing import STILL_FORMATS, output_format
from backtrail.queens import ALGORITHMS, Diagram, NQueens, SearchResult, parse_state
from backtrail.queens.searches.comparison import CONFIDENCE, Comparison, Summary
from backtrail.queens.searches.steps import Kind, SearchStep
from backtrail.render import figures, views
from backtrail.render.figures import BLUE, GOLD, GREEN, INK, LINE, MUTED, PALE_BLUE, RED
from backtrail.render.queens.boards import diagram_figure, draw_diagram, draw_frame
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
    figures.write_title(figure, heading(result))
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


def _frames(result: SearchResult, budget: Budget) -> Iterator[Image.Image]:
    """The board step by step, beside its curve. A long search shows one step in several."""
    stride = max(1, math.ceil(result.steps / MAX_FRAMES))
    figure = figures.new_figure(10, 5)
    figure.set_dpi(100)
    board, chart = figure.subplots(1, 2, width_ratios=[1, 1.35])
    figures.write_title(figure, heading(result))
    curve = curve_of(result, result.trail(with_start=True, budget=budget))
    draw_curve(chart, result, curve, LINE)
    if stride > 1:
        chart.set_title(f"The board shows one step in {stride:,}.", color=MUTED, fontsize=10)
    (so_far,) = chart.plot([], [], "o-", color=BLUE, markevery=[-1], clip_on=False)
    so_far.set(visible=False, linewidth=2 if stride == 1 else 1.2)
    # The caption starts with a text, so that the layout leaves room for it.
    caption = figure.supxlabel("Step", color=INK, fontsize=11, alpha=0)
    draw_frame(board, result.n)
    backdrop = figures.Backdrop(figure)

    for step in result.trail(with_start=True, budget=budget):
        if step.number % stride == 0 or step.number == result.steps:
            budget.report("Drawing", step.number, result.steps)
            squares = [step.square] if step.square else []
            if step.kind in (Kind.REFUSE, Kind.REJECT, Kind.WIPE_OUT):
                draw_diagram(board, Diagram(step.rows, blocked=squares))
            else:
                draw_diagram(board, Diagram(step.rows, highlight=squares))
            reached = bisect_right(curve.numbers, step.number)
            so_far.set(data=(curve.numbers[:reached], curve.heights[:reached]), visible=True)
            caption.set(text=f"Step {step.number:,}. {step.text}", alpha=1)
            pieces = [*board.images, *board.collections]
            yield backdrop.frame([*pieces, *board.spines.values(), so_far, caption])
            for piece in pieces:
                piece.remove()


@views.figure.register
def problem_figure(problem: NQueens) -> Figure:
    title = plural(problem.count_attacking_pairs(), "attacking pair")
    return diagram_figure(Diagram(parse_state(problem.state), title))


@views.figure.register
def search_figure(result: SearchResult, budget: Budget | None = None) -> Figure:
    return tree_figure(result, budget) if result.backtracks else attacks_figure(result, budget)


@views.save.register
def save_search(result: SearchResult, path: PathLike, budget: Budget | None = None) -> None:
    if output_format(path, (*STILL_FORMATS, "gif")) == "gif":
        shown = min(result.steps, MAX_FRAMES) + 1
        milliseconds = min(MILLISECONDS_IN_ALL // shown, MAX_FRAME_MILLISECONDS)
        figures.save_gif(_frames(result, as_budget(budget)), path, milliseconds)
    else:
        figures.save(search_figure(result, budget), path)


views.figure.register(Diagram, diagram_figure)


@views.figure.register(Comparison)
@figures.own_style()
def comparison_figure(comparison: Comparison) -> Figure:
    """Panels with a line for each algorithm: share solved, steps, time, and any frontiers."""
    summaries = comparison.summaries
    widths = {_draw_shares: 4.3, _draw_steps: 4.3, _draw_times: 3.4}
    if any(summary.mean_largest_frontier for summary in summaries):
        widths[_draw_frontiers] = 3
    figure = figures.new_figure(sum(widths.values()), 1.9 + 0.42 * len(summaries))
    figures.write_title(figure, comparison.title)
    panels = figure.subplots(1, len(widths), sharey=True, width_ratios=list(widths.values()))
    for axes, draw in zip(panels, widths, strict=True):
        figures.style_chart(axes)
        axes.tick_params(axis="y", length=0, labelsize=11)
        draw(axes, summaries)
        axes.title.set(color=INK, fontsize=11)
    panels[0].set_yticks(range(len(summaries)), [summary.algorithm for summary in summaries])
    panels[0].set_ylim(len(summaries) - 0.4, -0.6)
    return figure


def _draw_shares(axes: Axes, summaries: Sequence[Summary]) -> None:
    for line, summary in enumerate(summaries):
        axes.barh(line, summary.share_solved, height=0.6, color=BLUE, alpha=0.6)
        ends = summary.share_low, summary.share_high
        axes.plot(ends, (line, line), "|-", color=INK, linewidth=1.3)
        _label(axes, f"{summary.share_solved:.1%}", summary.share_high, line, INK)
    axes.set(title=f"Share solved, with its {CONFIDENCE:.0%} interval", xlim=(0, 1.22))
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_steps(axes: Axes, summaries: Sequence[Summary]) -> None:
    solved = [summary.mean_steps_solved for summary in summaries]
    stuck = [summary.mean_steps_stuck for summary in summaries]
    for means, shift, colour, marker, name in (
        (solved, -0.19, GREEN, "o", "when solved"),
        (stuck, 0.19, RED, "X", "when stuck"),
    ):
        points = [(mean, line + shift) for line, mean in enumerate(means) if mean is not None]
        xs, ys = [x for x, _ in points], [y for _, y in points]
        axes.plot(xs, ys, marker, color=colour, label=name, clip_on=not points)
        for mean, y in points:
            _label(axes, f"{mean:,.1f}" if mean < 100 else f"{mean:,.0f}", mean, y, colour)
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    axes.set(title="Mean steps", xlim=(0, 6 * max(mean or 1 for mean in solved + stuck)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.figure.legend(loc="outside lower center", ncols=2, frameon=False)


def _draw_times(axes: Axes, summaries: Sequence[Summary]) -> None:
    times = [max(summary.mean_seconds, 1e-6) for summary in summaries]
    axes.plot(times, range(len(times)), "D", color=GOLD)
    for line, seconds in enumerate(times):
        _label(axes, duration(seconds), seconds, line, INK)
    axes.set(title="Mean time of a run", xscale="log", xlim=(min(times) / 4, max(times) * 12))
    axes.xaxis.set_major_formatter(lambda seconds, _: duration(seconds))
    axes.xaxis.set_minor_locator(NullLocator())


def _draw_frontiers(axes: Axes, summaries: Sequence[Summary]) -> None:
    sizes = {line: size for line, s in enumerate(summaries) if (size := s.mean_largest_frontier)}
    axes.plot(list(sizes.values()), list(sizes), "s", color=BLUE)
    for line, size in sizes.items():
        _label(axes, f"{size:,.0f}", size, line, INK)
    axes.set(title="Mean largest frontier", xscale="log", xlim=(0.8, 20 * max(sizes.values())))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_locator(NullLocator())


def _label(axes: Axes, text: str, x: float, y: float, colour: str) -> None:
    axes.annotate(
        text, (x, y), (7, 0), textcoords="offset points", va="center", color=colour, size=9
    )
