"""The chart of a comparison of searches."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter, StrMethodFormatter

from backtrail.queens.searches.comparison import CONFIDENCE, Comparison, Summary, duration
from backtrail.render import figures
from backtrail.render.figures import BLUE, GOLD, GREEN, INK, RED
from backtrail.render.queens.searches import write_title


@figures.own_style()
def comparison_figure(comparison: Comparison) -> Figure:
    """Panels with a line for each algorithm: share solved, steps, time, and any frontiers."""
    summaries = comparison.summaries
    widths = {_draw_shares: 4.3, _draw_steps: 4.3, _draw_times: 3.4}
    if any(summary.mean_largest_frontier for summary in summaries):
        widths[_draw_frontiers] = 3
    figure = figures.new_figure(sum(widths.values()), 1.9 + 0.42 * len(summaries))
    write_title(figure, comparison.title)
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
