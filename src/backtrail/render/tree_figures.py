"""Three drawings of a tree: as labelled boxes, as dots, and as a stack that grows and shrinks.

Lengths are in points, and y runs downwards.
"""

import math
import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Patch
from matplotlib.ticker import MaxNLocator
from PIL import Image

from backtrail.core import trees
from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.core.trees import DEFAULT_BOXES, MAX_BOXES, Outcome, Tree, TreeNode, lay_out
from backtrail.core.words import clipped
from backtrail.io import PathLike
from backtrail.io.writing import output_format
from backtrail.render import figures
from backtrail.render.figures import BLUE, GOLD, GREEN, INK, LINE, MUTED, PALE_BLUE, PAPER, RED

FONT = {"family": "DejaVu Sans Mono", "size": 9.5, "parse_math": False}
LETTER, LINE_HEIGHT = 5.76, 12  # A whole number of pixels at 100 and 150 dpi, so none is rounded.
PADDING, GAP, INDENT, MARGIN = 4, 16, 16, 24
MAX_LINE = 30
MIN_WIDTH, MAX_WIDTH = 560, 1150

COLOURS = {  # The face and the edge.
    Outcome.SUCCESS: ("#dff2e8", GREEN),
    Outcome.DEAD_END: (figures.PALE_RED, RED),
    Outcome.PRUNED: (figures.PALE_RED, RED),
    Outcome.ERROR: (figures.PALE_GOLD, GOLD),
    Outcome.OPEN: (PALE_BLUE, BLUE),
    Outcome.NEUTRAL: (figures.SHADE, MUTED),
    Outcome.FOLDED: (PAPER, LINE),
}


class NodeBox(NamedTuple):
    lines: list[str]
    left: float = 0
    top: float = 0

    @property
    def width(self) -> float:
        return LETTER * max(map(len, self.lines), default=0) + 2 * PADDING

    @property
    def height(self) -> float:
        return LINE_HEIGHT * len(self.lines) + PADDING


def save_tree(
    tree: Tree, path: PathLike, budget: Budget | None = None, max_nodes: int = DEFAULT_BOXES
) -> None:
    """Write the boxes as SVG, PNG or PDF, or the growing and shrinking stack as a GIF."""
    budget = as_budget(budget)
    if output_format(path, trees.TREE_FORMATS) == "gif":
        _save_stack_animation(tree, path, budget)
    else:
        budget.check()
        figures.save(boxes_figure(tree, max_nodes), path)


@figures.own_style()
def boxes_figure(tree: Tree, max_nodes: int = DEFAULT_BOXES) -> Figure:
    """The tree, folded, as a box for each node. If that is too wide, it is drawn as an outline."""
    if at_least(1, max_nodes, "The number of nodes") > MAX_BOXES:
        raise InputError(
            f"A picture has a limit of {MAX_BOXES} nodes. Ask for fewer.", option="nodes"
        )
    tree = tree.folded(max_nodes)
    boxes = _top_down(tree.root)
    if is_outline := _width(boxes) > MAX_WIDTH:
        boxes = _outline(tree.root)
    width = max(_width(boxes), MIN_WIDTH) + 2 * MARGIN
    title = textwrap.fill(tree.title, int(width / 9))
    remark = textwrap.fill(tree.remark, int(width / 6.2))
    title_height = 17 * (title.count("\n") + 1) + 4
    heading = MARGIN + title_height + 13 * (remark.count("\n") + 1) + GAP
    height = max(box.top + box.height for box in boxes.values()) + heading + 2 * MARGIN

    figure = figures.new_figure(width / 72, height / 72)
    figure.set_layout_engine("none")
    middle = _width(boxes) / 2
    axes = figure.add_axes((0, 0, 1, 1), xlim=(middle - width / 2, middle + width / 2))
    axes.set_ylim(height - heading, -heading)
    axes.set_axis_off()
    centred = {"ha": "center", "va": "top", "parse_math": False}
    axes.text(middle, MARGIN - heading, title, centred, color=INK, size=13, weight="bold")
    axes.text(middle, MARGIN + title_height - heading, remark, centred, color=MUTED, size=10)
    _draw_branches(axes, boxes, is_outline)
    for node, box in boxes.items():
        _draw_box(axes, box, node.outcome)
    _add_key(figure, tree, {node.outcome for node in boxes})
    return figure


def _draw_box(axes: Axes, box: NodeBox, outcome: Outcome) -> None:
    face, edge = COLOURS[outcome]
    frame = FancyBboxPatch(
        (box.left, box.top), box.width, box.height, "round,pad=0,rounding_size=3"
    )
    frame.set(facecolor=face, edgecolor=edge, linewidth=1.4 if outcome is Outcome.SUCCESS else 0.7)
    axes.add_artist(frame).set_zorder(3)
    for number, line in enumerate(box.lines):
        baseline = box.top + LINE_HEIGHT * (number + 1) - 1
        colour = MUTED if outcome is Outcome.FOLDED else INK
        axes.text(box.left + PADDING, baseline, line, FONT, color=colour, zorder=4)


def _add_key(figure: Figure, tree: Tree, outcomes: set[Outcome]) -> None:
    """Name those of the tree's outcomes that are in the picture."""
    patches = [
        Patch(fc=face, ec=edge, label=f"{trees.MARKS.get(outcome, '')} {tree.key[outcome]}")
        for outcome, (face, edge) in COLOURS.items()
        if outcome in outcomes and outcome in tree.key
    ]
    if patches:
        figure.legend(handles=patches, loc="lower center", ncols=5, frameon=False, fontsize=9)


def _top_down(root: TreeNode) -> dict[TreeNode, NodeBox]:
    boxes, heights = {}, dict[int, float]()
    for depth, node in root.walk():
        lines = [part for line in node.lines for part in _wrapped(line)]
        boxes[node] = NodeBox(lines)
        heights[depth] = max(heights.get(depth, 0), boxes[node].height)
    centres = lay_out(root, lambda node: boxes[node].width + GAP / 2)
    left = min(centres[node] - box.width / 2 for node, box in boxes.items())
    for depth, node in root.walk():
        top = sum(heights[above] + GAP for above in range(depth))
        boxes[node] = NodeBox(boxes[node].lines, centres[node] - boxes[node].width / 2 - left, top)
    return boxes


def _wrapped(line: str) -> list[str]:
    """Break a long line after a comma or a stop, but not inside a cell; or else at any space."""
    glued = re.sub(r"(?<![,;.]) | (?=-?\d+\))", "\xa0", line)
    fits = all(len(word) <= MAX_LINE + 8 for word in glued.split(" "))
    parts = textwrap.wrap(glued if fits else line, MAX_LINE, break_long_words=False)
    return [part.replace("\xa0", " ") for part in parts]


def _outline(root: TreeNode) -> dict[TreeNode, NodeBox]:
    return {
        node: NodeBox([" ".join(node.lines)], INDENT * depth, (LINE_HEIGHT + 2 * PADDING) * row)
        for row, (depth, node) in enumerate(root.walk())
    }


def _width(boxes: dict[TreeNode, NodeBox]) -> float:
    return max(box.left + box.width for box in boxes.values())


def _draw_branches(axes: Axes, boxes: dict[TreeNode, NodeBox], is_outline: bool) -> None:
    for node, above in boxes.items():
        branches, foot = [], above.top + above.height
        for below in map(boxes.__getitem__, node.children):
            if is_outline:
                x, y = above.left + INDENT / 2, below.top + below.height / 2
                branches.append([(x, foot), (x, y), (below.left, y)])
            else:  # The bend lies under the tallest box of the level, so no branch crosses one.
                x, y = above.left + above.width / 2, below.top - GAP / 2
                end = below.left + below.width / 2
                branches.append([(x, foot), (x, y), (end, y), (end, below.top)])
        for branch, child in zip(branches, node.children, strict=True):
            bold = child.outcome is Outcome.SUCCESS
            look = {"colors": GREEN if bold else MUTED, "linewidths": 2 if bold else 0.7}
            axes.add_collection(LineCollection([branch], zorder=1 + bold, **look), autolim=False)


MAX_PRUNED_LABELLED = 120
NARROW = 0.17  # The width of an unlabelled pruned node, where any other has 1.
MAX_INCHES = (17, 9)
MIN_LABELLED_NODE = 7  # Points.

Places = dict[TreeNode, tuple[float, int]]


@figures.own_style()
def dots_figure(tree: Tree, levels: str, labels: str) -> Figure:
    """Up to a thousand nodes as dots that fit a screen, each with a label of a letter or two.

    `levels` says what a depth means, and `labels` what a label does.
    """
    depths = {node: depth for depth, node in tree.root.walk()}
    roomy = sum(node.outcome is Outcome.PRUNED for node in depths) <= MAX_PRUNED_LABELLED
    xs = lay_out(
        tree.root, lambda node: 1 if roomy or node.outcome is not Outcome.PRUNED else NARROW
    )
    places = {node: (xs[node], depth) for node, depth in depths.items()}
    left, right, depth = min(xs.values()) - 1, max(xs.values()) + 1, max(depths.values())

    width = min(max(8.5, 0.5 * (right - left)), MAX_INCHES[0])
    height = min(0.75 * (depth + 1), MAX_INCHES[1])
    size = min(22, 0.88 * 72 * width / (right - left), 0.7 * 72 * height / (depth + 1))
    figure = figures.new_figure(width + 0.8, height + 1.4)
    figures.write_title(figure, tree.title)
    axes = figure.add_subplot(xlim=(left, right), ylim=(depth + 0.5, -0.4))
    axes.set_title(tree.remark, color=RED, fontsize=11, parse_math=False)
    axes.set(frame_on=False, xticks=[], yticks=range(1, depth + 1, 1 + depth // 30))
    axes.tick_params(length=0, labelcolor=MUTED)
    axes.set_ylabel(levels, color=MUTED)
    _draw_edges(axes, places)
    _draw_nodes(axes, tree, places, max(size, 2), roomy)
    if size >= MIN_LABELLED_NODE:
        _write_labels(axes, places, size, roomy)
        axes.set_xlabel(labels, color=MUTED)
    return figure


def _draw_edges(axes: Axes, places: Places) -> None:
    for outcome, colour, width, alpha in (
        (Outcome.PRUNED, RED, 0.6, 0.4),
        (Outcome.DEAD_END, MUTED, 1, 1),
        (Outcome.OPEN, BLUE, 2.5, 1),
        (Outcome.SUCCESS, GREEN, 2.5, 1),
    ):
        branches = [
            [places[node], places[child]]
            for node in places
            for child in node.children
            if child.outcome is outcome
        ]
        axes.add_collection(LineCollection(branches, colors=colour, linewidths=width, alpha=alpha))


def _draw_nodes(axes: Axes, tree: Tree, places: Places, size: float, roomy: bool) -> None:
    looks = {
        Outcome.NEUTRAL: ("s", size * 0.6, INK, INK),
        Outcome.SUCCESS: ("o", size, GREEN, GREEN),
        Outcome.OPEN: ("o", size, BLUE, BLUE),
        Outcome.DEAD_END: ("o", size, PALE_BLUE, LINE),
        Outcome.PRUNED: ("X", max(size * (0.5 if roomy else 0.22), 2.5), RED, "none"),
    }
    keys = []
    for outcome, (marker, points, face, edge) in looks.items():
        if chosen := [place for node, place in places.items() if node.outcome is outcome]:
            look: dict[str, Any] = {"marker": marker, "linestyle": "", "mfc": face, "mec": edge}
            xs, ys = zip(*chosen, strict=True)
            axes.add_line(Line2D(xs, ys, markersize=points, zorder=3, **look))
            keys.append(Line2D([], [], markersize=9, label=tree.key[outcome], **look))
    axes.figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)


def _write_labels(axes: Axes, places: Places, size: float, roomy: bool) -> None:
    def write(text: str, node: TreeNode, colour: str, right: float = 0, down: float = 0) -> None:
        offset = (right * size, -down * size)
        style = {"ha": "center", "va": "center_baseline", "color": colour, "size": 0.55 * size}
        label = axes.annotate(text, places[node], offset, textcoords="offset points")
        label.set(in_layout=False, zorder=4, parse_math=False, **style)

    for node in places:
        if node.outcome is not Outcome.PRUNED:
            write(node.label, node, INK if node.outcome is Outcome.DEAD_END else PAPER)
        elif roomy:
            write(node.label, node, RED, down=0.65)
        if node.note and (roomy or node.outcome is not Outcome.PRUNED):
            write(node.note, node, MUTED, right=0.5, down=-0.8)


MAX_FRAMES = 150
MILLISECONDS_IN_ALL, MAX_FRAME_MILLISECONDS = 25_000, 800
FRAME_WIDTH, FRAME_HEIGHT = 800, 430  # Points.
ROWS, ROW_HEIGHT, LETTERS = 16, 19, 82


def _save_stack_animation(tree: Tree, path: PathLike, budget: Budget) -> None:
    """A frame each time that a node is entered or left. A long walk shows one in several."""
    depths = [len(stack) for stack, _ in moments(tree.root)]
    stride = math.ceil(len(depths) / MAX_FRAMES)
    shown = {*range(0, len(depths), stride), depths.index(max(depths)), len(depths) - 1}

    def frames() -> Iterator[Image.Image]:
        figure = figures.new_figure(FRAME_WIDTH / 72, FRAME_HEIGHT / 72)
        figure.set(layout_engine="none", dpi=100)
        title = textwrap.shorten(tree.title, 95, placeholder="…")
        figure.suptitle(title, color=INK, fontsize=13, weight="bold", parse_math=False)
        boxes = figure.add_axes((0, 0, 1, 1), xlim=(0, FRAME_WIDTH), ylim=(FRAME_HEIGHT, 0))
        boxes.set_axis_off()
        chart = figure.add_axes((0.72, 0.2, 0.25, 0.66), ylim=(0, max(depths) * 1.05 + 0.2))
        figures.style_chart(chart)
        chart.plot(depths, color=LINE, linewidth=1)
        chart.set_title("The depth of the stack", color=MUTED, fontsize=10)
        chart.set_xticks([])
        chart.set_xlabel("Time" + f": one step in {stride:,} is shown" * (stride > 1), color=MUTED)
        chart.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        _add_key(figure, tree, {Outcome.OPEN, *(node.outcome for _, node in tree.root.walk())})
        backdrop = figures.Backdrop(figure)
        for number, (stack, is_leaving) in enumerate(moments(tree.root)):
            if number in shown:
                budget.report("Drawing", number, len(depths))
                _draw_stack(boxes, stack, is_leaving)
                so_far = chart.plot(depths[: number + 1], "o-", color=BLUE, markevery=[-1])
                yield backdrop.frame(moving := [*boxes.patches, *boxes.texts, *so_far])
                for artist in moving:
                    artist.remove()

    figures.save_gif(frames(), path, min(MILLISECONDS_IN_ALL // len(shown), MAX_FRAME_MILLISECONDS))


def _draw_stack(axes: Axes, stack: list[TreeNode], is_leaving: bool) -> None:
    below = len(stack) - ROWS + 1 if len(stack) > ROWS else 0
    rows = [(f"… {below:,} more below …", Outcome.FOLDED)] if below else []
    rows += [(node.label, Outcome.OPEN) for node in stack[below:]]
    if is_leaving:
        label, *result = stack[-1].lines
        rows[-1] = " ".join([clipped(label, LETTERS - 30), *result]), stack[-1].outcome
    for height, (text, outcome) in enumerate(rows):
        line = clipped(text, LETTERS).ljust(LETTERS)
        _draw_box(axes, NodeBox([line], 40, 345 - ROW_HEIGHT * height), outcome)
    axes.text(40, 382, f"Depth {len(stack):,}. The newest is on top.", color=MUTED)


def moments(root: TreeNode) -> Iterator[tuple[list[TreeNode], bool]]:
    """The stack as each node is entered, and as it is left (True). An open node is never left."""
    stack: list[TreeNode] = []

    def leave_to(depth: int) -> Iterator[tuple[list[TreeNode], bool]]:
        while len(stack) > depth:
            if stack[-1].outcome not in (Outcome.OPEN, Outcome.FOLDED):
                yield stack, True
            stack.pop()

    for depth, node in root.walk():
        yield from leave_to(depth)
        stack.append(node)
        yield stack, False
    yield from leave_to(0)
