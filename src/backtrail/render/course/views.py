"""How the classroom's results are shown."""

from matplotlib.figure import Figure

from backtrail.core.budget import Budget
from backtrail.core.trees import DEFAULT_BOXES
from backtrail.course import Trace
from backtrail.io import PathLike
from backtrail.render import views
from backtrail.render.course import worksheets  # noqa: F401 (it registers its views)
from backtrail.render.tree_figures import boxes_figure, save_tree


@views.figure.register
def trace_figure(trace: Trace, nodes: int | None = None) -> Figure:
    """The tree of calls, folded to about so many nodes."""
    return boxes_figure(trace.tree(), trace.max_nodes(nodes, DEFAULT_BOXES))


@views.save.register
def save_trace(
    trace: Trace, path: PathLike, budget: Budget | None = None, nodes: int | None = None
) -> None:
    """Write the figure as SVG, PNG or PDF, or the growing and shrinking stack as a GIF."""
    save_tree(trace.tree(), path, budget, trace.max_nodes(nodes, DEFAULT_BOXES))
