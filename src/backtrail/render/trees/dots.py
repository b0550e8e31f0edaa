"""A tree of up to a thousand dots, made to fit a screen. Importing this imports Matplotlib.

A node's label, of a letter or two, stands in its dot, and its note above that.
"""

from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from backtrail.render import figures
from backtrail.render.figures import BLUE, GREEN, INK, LINE, MUTED, PALE_BLUE, PAPER, RED
from backtrail.render.trees.layout import lay_out
from backtrail.render.trees.nodes import Fate, TreeNode

if TYPE_CHECKING:
    from backtrail.render.trees.tree import Tree

MOST_PRUNED_LABELLED = 120
NARROW = 0.17  # The width of an unlabelled pruned node, where any other has 1.
LARGEST_PICTURE = (17, 9)  # Inches.
SMALLEST_LABELLED_NODE = 7  # Points.

Places = dict[TreeNode, tuple[float, int]]


@figures.own_style()
def dots_figure(tree: "Tree", levels: str, labels: str) -> Figure:
    """The tree as it is. `levels` says what a depth means, and `labels` what a label does."""
    depths = {node: depth for depth, node in tree.root.walk()}
    roomy = sum(node.fate is Fate.PRUNED for node in depths) <= MOST_PRUNED_LABELLED
    xs = lay_out(tree.root, lambda node: 1 if roomy or node.fate is not Fate.PRUNED else NARROW)
    places = {node: (xs[node], depth) for node, depth in depths.items()}
    left, right, depth = min(xs.values()) - 1, max(xs.values()) + 1, max(depths.values())

    width = min(max(8.5, 0.5 * (right - left)), LARGEST_PICTURE[0])
    height = min(0.75 * (depth + 1), LARGEST_PICTURE[1])
    size = min(22, 0.88 * 72 * width / (right - left), 0.7 * 72 * height / (depth + 1))
    figure = figures.new_figure(width + 0.8, height + 1.4)
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.1)
    figure.suptitle(tree.title, color=INK, fontsize=13, weight="bold", parse_math=False)
    axes = figure.add_subplot(xlim=(left, right), ylim=(depth + 0.5, -0.4))
    axes.set_title(tree.remark, color=RED, fontsize=11, parse_math=False)
    _draw_frame(axes, depth, levels)
    _draw_branches(axes, places)
    _draw_nodes(axes, tree, places, max(size, 2), roomy)
    if size >= SMALLEST_LABELLED_NODE:
        _write_labels(axes, places, size, roomy)
        axes.set_xlabel(labels, color=MUTED)
    return figure


def _draw_frame(axes: Axes, depth: int, name: str) -> None:
    axes.spines[:].set_visible(False)
    axes.set_xticks([])
    axes.set_yticks(range(1, depth + 1, 1 + depth // 30))
    axes.tick_params(length=0, labelcolor=MUTED)
    axes.set_ylabel(name, color=MUTED)


def _draw_branches(axes: Axes, places: Places) -> None:
    for fate, colour, width, alpha in (
        (Fate.PRUNED, RED, 0.6, 0.4),
        (Fate.DEAD_END, MUTED, 1, 1),
        (Fate.OPEN, BLUE, 2.5, 1),
        (Fate.SUCCESS, GREEN, 2.5, 1),
    ):
        branches = [
            [places[node], places[child]]
            for node in places
            for child in node.children
            if child.fate is fate
        ]
        axes.add_collection(LineCollection(branches, colors=colour, linewidths=width, alpha=alpha))


def _draw_nodes(axes: Axes, tree: "Tree", places: Places, size: float, roomy: bool) -> None:
    looks = {
        Fate.NEUTRAL: ("s", size * 0.6, INK, INK),
        Fate.SUCCESS: ("o", size, GREEN, GREEN),
        Fate.OPEN: ("o", size, BLUE, BLUE),
        Fate.DEAD_END: ("o", size, PALE_BLUE, LINE),
        Fate.PRUNED: ("X", max(size * (0.5 if roomy else 0.22), 2.5), RED, "none"),
    }
    keys = []
    for fate, (marker, points, face, edge) in looks.items():
        if chosen := [place for node, place in places.items() if node.fate is fate]:
            look: dict[str, Any] = {"marker": marker, "linestyle": "", "mfc": face, "mec": edge}
            xs, ys = zip(*chosen, strict=True)
            axes.add_line(Line2D(xs, ys, markersize=points, zorder=3, **look))
            keys.append(Line2D([], [], markersize=9, label=tree.key[fate], **look))
    axes.figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)


def _write_labels(axes: Axes, places: Places, size: float, roomy: bool) -> None:
    def write(text: str, node: TreeNode, colour: str, right: float = 0, down: float = 0) -> None:
        offset = (right * size, -down * size)
        style = {"ha": "center", "va": "center_baseline", "color": colour, "size": 0.55 * size}
        label = axes.annotate(text, places[node], offset, textcoords="offset points")
        label.set(in_layout=False, zorder=4, parse_math=False, **style)

    for node in places:
        if node.fate is not Fate.PRUNED:
            write(node.label, node, INK if node.fate is Fate.DEAD_END else PAPER)
        elif roomy:
            write(node.label, node, RED, down=0.65)
        if node.note and (roomy or node.fate is not Fate.PRUNED):
            write(node.note, node, MUTED, right=0.5, down=-0.8)
