"""A tree as labelled boxes, at a size that can be read. Importing this imports Matplotlib.

Lengths are in points, and y runs downwards. A tree that would be too wide is drawn as an outline,
with a row for each node.
"""

import re
import textwrap
from typing import TYPE_CHECKING, NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, Patch

from backtrail.render import figures
from backtrail.render.figures import BLUE, GOLD, GREEN, INK, LINE, MUTED, PAPER, RED, SHADE
from backtrail.render.trees.layout import lay_out
from backtrail.render.trees.nodes import MARKS, Fate, TreeNode

if TYPE_CHECKING:
    from backtrail.render.trees.tree import Tree

FONT = {"family": "DejaVu Sans Mono", "size": 9.5, "parse_math": False}
LETTER, LINE_HEIGHT = 5.76, 12  # A whole number of pixels at 100 and 150 dpi, so none is rounded.
PADDING, GAP, INDENT, MARGIN = 4, 16, 16, 24
LONGEST_LINE = 30
NARROWEST, WIDEST = 560, 1150

COLOURS = {  # The face and the edge.
    Fate.SUCCESS: ("#dff2e8", GREEN),
    Fate.DEAD_END: (figures.PALE_RED, RED),
    Fate.PRUNED: (figures.PALE_RED, RED),
    Fate.ERROR: (figures.PALE_GOLD, GOLD),
    Fate.OPEN: (figures.PALE_BLUE, BLUE),
    Fate.NEUTRAL: (SHADE, MUTED),
    Fate.FOLDED: (PAPER, LINE),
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


@figures.own_style()
def boxes_figure(tree: "Tree") -> Figure:
    """The tree as it is, under its title and above its key."""
    boxes = _top_down(tree.root)
    if is_outline := _width(boxes) > WIDEST:
        boxes = _outline(tree.root)
    width = max(_width(boxes), NARROWEST) + 2 * MARGIN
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
        draw_box(axes, box, node.fate)
    add_key(figure, tree, {node.fate for node in boxes})
    return figure


def draw_box(axes: Axes, box: NodeBox, fate: Fate) -> None:
    face, edge = COLOURS[fate]
    frame = FancyBboxPatch(
        (box.left, box.top), box.width, box.height, "round,pad=0,rounding_size=3"
    )
    frame.set(facecolor=face, edgecolor=edge, linewidth=1.4 if fate is Fate.SUCCESS else 0.7)
    axes.add_artist(frame).set_zorder(3)
    for number, line in enumerate(box.lines):
        baseline = box.top + LINE_HEIGHT * (number + 1) - 1
        colour = MUTED if fate is Fate.FOLDED else INK
        axes.text(box.left + PADDING, baseline, line, FONT, color=colour, zorder=4)


def add_key(figure: Figure, tree: "Tree", fates: set[Fate]) -> None:
    """Name those of the tree's fates that are in the picture."""
    patches = [
        Patch(facecolor=face, edgecolor=edge, label=f"{MARKS.get(fate, '')} {tree.key[fate]}")
        for fate, (face, edge) in COLOURS.items()
        if fate in fates and fate in tree.key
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
    fits = all(len(word) <= LONGEST_LINE + 8 for word in glued.split(" "))
    parts = textwrap.wrap(glued if fits else line, LONGEST_LINE, break_long_words=False)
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
            bold = child.fate is Fate.SUCCESS
            look = {"colors": GREEN if bold else MUTED, "linewidths": 2 if bold else 0.7}
            axes.add_collection(LineCollection([branch], zorder=1 + bold, **look), autolim=False)
