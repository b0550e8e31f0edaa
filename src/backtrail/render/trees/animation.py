"""A walk through a tree as a GIF: the stack beside its depth. Importing this imports Matplotlib."""

import math
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.ticker import MaxNLocator
from PIL import Image

from backtrail.core.budget import Budget
from backtrail.core.words import clipped
from backtrail.io import PathLike
from backtrail.render import figures
from backtrail.render.figures import BLUE, INK, LINE, MUTED
from backtrail.render.trees.boxes import NodeBox, add_key, draw_box
from backtrail.render.trees.nodes import Fate, TreeNode

if TYPE_CHECKING:
    from backtrail.render.trees.tree import Tree

MOST_FRAMES = 150
MILLISECONDS_IN_ALL, LONGEST_FRAME_MILLISECONDS = 25_000, 800
WIDTH, HEIGHT = 800, 430  # Points.
ROWS, ROW_HEIGHT, LETTERS = 16, 19, 82


def save_stack_animation(tree: "Tree", path: PathLike, budget: Budget) -> None:
    """A frame each time that a node is entered or left. A long walk shows one in several."""
    depths = [len(stack) for stack, _ in moments(tree.root)]
    stride = math.ceil(len(depths) / MOST_FRAMES)
    shown = {*range(0, len(depths), stride), depths.index(max(depths)), len(depths) - 1}
    milliseconds = min(MILLISECONDS_IN_ALL // len(shown), LONGEST_FRAME_MILLISECONDS)

    def frames() -> Iterator[Image.Image]:
        stage = _StackStage(tree, depths, stride)
        for number, (stack, is_leaving) in enumerate(moments(tree.root)):
            if number in shown:
                budget.report("Drawing", number, len(depths))
                yield stage.frame(number, stack, is_leaving)

    figures.save_gif(frames(), path, milliseconds)


def moments(root: TreeNode) -> Iterator[tuple[list[TreeNode], bool]]:
    """The stack as each node is entered, and as it is left (True). An open node is never left."""
    stack: list[TreeNode] = []

    def leave_to(depth: int) -> Iterator[tuple[list[TreeNode], bool]]:
        while len(stack) > depth:
            if stack[-1].fate not in (Fate.OPEN, Fate.FOLDED):
                yield stack, True
            stack.pop()

    for depth, node in root.walk():
        yield from leave_to(depth)
        stack.append(node)
        yield stack, False
    yield from leave_to(0)


class _StackStage:
    """One figure, drawn once. A frame paints only what moves over a copy of it."""

    @figures.own_style()
    def __init__(self, tree: "Tree", depths: list[int], stride: int) -> None:
        self.depths = depths
        self.figure = figures.new_figure(WIDTH / 72, HEIGHT / 72)
        self.figure.set(layout_engine="none", dpi=100)
        title = textwrap.shorten(tree.title, 95, placeholder="…")
        self.figure.suptitle(title, color=INK, fontsize=13, weight="bold", parse_math=False)
        self.boxes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(HEIGHT, 0))
        self.boxes.set_axis_off()
        chart = self.figure.add_axes((0.72, 0.2, 0.25, 0.66), ylim=(0, max(depths) * 1.05 + 0.2))
        figures.style_chart(chart)
        chart.plot(depths, color=LINE, linewidth=1)
        chart.set(xticks=[], title="The depth of the stack")
        chart.title.set(color=MUTED, fontsize=10)
        chart.set_xlabel("Time" + f": one step in {stride:,} is shown" * (stride > 1), color=MUTED)
        chart.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        (self.so_far,) = chart.plot([], [], "o-", color=BLUE, markevery=[-1], visible=False)
        add_key(self.figure, tree, {Fate.OPEN, *(node.fate for _, node in tree.root.walk())})
        self.canvas = FigureCanvasAgg(self.figure)
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(self.figure.bbox)

    def frame(self, number: int, stack: list[TreeNode], is_leaving: bool) -> Image.Image:
        below = len(stack) - ROWS + 1 if len(stack) > ROWS else 0
        rows = [(f"… {below:,} more below …", Fate.FOLDED)] if below else []
        rows += [(node.label, Fate.OPEN) for node in stack[below:]]
        if is_leaving:
            label, *result = stack[-1].lines
            rows[-1] = " ".join([clipped(label, LETTERS - 30), *result]), stack[-1].fate
        for height, (text, fate) in enumerate(rows):
            line = clipped(text, LETTERS).ljust(LETTERS)
            draw_box(self.boxes, NodeBox([line], 40, 345 - ROW_HEIGHT * height), fate)
        self.boxes.text(40, 382, f"Depth {len(stack):,}. The newest is on top.", color=MUTED)
        self.so_far.set(data=(range(number + 1), self.depths[: number + 1]), visible=True)

        self.canvas.restore_region(self.background)
        moving = [*self.boxes.patches, *self.boxes.texts]
        for artist in (*moving, self.so_far):
            self.figure.draw_artist(artist)
        for artist in moving:
            artist.remove()
        pixels = self.canvas.buffer_rgba()
        return Image.frombytes("RGBA", self.canvas.get_width_height(), pixels).convert("RGB")
