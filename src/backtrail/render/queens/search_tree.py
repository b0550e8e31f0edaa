"""The search tree of backtracking, with its pruned branches. Importing this imports Matplotlib.

A node is a square that was tried. Its children are the squares tried next, with its queen on it.
"""

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from backtrail.core.budget import Budget
from backtrail.queens.lab.events import Kind
from backtrail.render.queens.charts import heading
from backtrail.render.trees.dots import dots_figure
from backtrail.render.trees.nodes import Fate, TreeNode
from backtrail.render.trees.tree import Tree

if TYPE_CHECKING:
    from backtrail.queens.lab.result import SearchResult

MOST_NODES = 1000  # Plain backtracking tries 876 squares for eight queens.
KEY = {
    Fate.NEUTRAL: "the empty board",
    Fate.SUCCESS: "the solution",
    Fate.OPEN: "still placed",
    Fate.DEAD_END: "placed, then taken back",
    Fate.PRUNED: "pruned: attacked",
}


def grow(result: "SearchResult", budget: Budget | None = None) -> Tree:
    """The tree, cut off after `MOST_NODES` squares. A label is a row, and a note a column."""
    path, key, remark, tried = [TreeNode("")], KEY.copy(), "", 0
    for step in result.trail(budget=budget):
        if step.kind is Kind.TAKE_BACK:
            path.pop().fate = Fate.DEAD_END
        elif tried == MOST_NODES:
            remark = f"Cut off: only the first {MOST_NODES:,} squares that were tried are drawn."
            break
        elif step.square:
            tried += 1
            node = TreeNode(str(step.square[0] + 1), f"c{step.square[1] + 1}", Fate.PRUNED)
            path[-1].children.append(node)
            if step.kind is Kind.PLACE:
                path.append(node)
            elif step.kind is Kind.WIPE_OUT:
                key[Fate.PRUNED] = "pruned: leaves a column no row"
    for node in path[1:]:
        node.fate = Fate.SUCCESS if result.solved and not remark else Fate.OPEN
    return Tree(path[0], heading(result), remark, key)


def tree_figure(result: "SearchResult", budget: Budget | None = None) -> Figure:
    """The tree of a backtracking search. If it went from left to right, a level is a column."""
    tree, labels = grow(result, budget), "A node's number is its row."
    nodes = list(tree.root.walk())
    if any(node.note != f"c{depth}" for depth, node in nodes[1:]):
        return dots_figure(tree, "Queens placed", f"{labels} Above it, c5 means column 5.")
    for _, node in nodes:
        node.note = ""
    return dots_figure(tree, "Column", labels)
