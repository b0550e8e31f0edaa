"""A tree with what a reader needs to know about it, and its forms: text, picture and animation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.io.writing import STILL_FORMATS, output_format
from backtrail.render.trees.folding import fold
from backtrail.render.trees.nodes import Fate, TreeNode

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TREE_FORMATS = (*STILL_FORMATS, "gif")
USUAL_LINES = 200
USUAL_BOXES, MAX_BOXES = 60, 400


@dataclass(frozen=True)
class Tree:
    """`key` says what each fate means in this tree, and `noun` what a node is."""

    root: TreeNode
    title: str
    remark: str
    key: Mapping[Fate, str]
    noun: str = "node"

    def folded(self, most: int) -> "Tree":
        """The same tree with about `most` nodes."""
        most = at_least(1, most, "The number of nodes")
        return replace(self, root=fold(self.root, most, self.noun))

    def text(self, most: int = USUAL_LINES) -> str:
        """A line for each node, indented by its depth."""
        lines = []
        to_come: list[int] = []  # For each ancestor, its children that are not yet listed.
        for depth, node in self.folded(most).root.walk():
            del to_come[depth:]
            indent = ""
            if depth:
                to_come[-1] -= 1
                rails = ("│ " if count else "  " for count in to_come[:-1])
                indent = "".join(rails) + ("├ " if to_come[-1] else "└ ")
            lines.append(indent + " ".join(node.lines))
            to_come.append(len(node.children))
        return "\n".join(lines)

    def figure(self, most: int = USUAL_BOXES) -> "Figure":
        """A box for each node."""
        from backtrail.render.trees.boxes import boxes_figure

        if at_least(1, most, "The number of nodes") > MAX_BOXES:
            raise InputError(
                f"A picture has a limit of {MAX_BOXES} nodes. Ask for fewer.", option="nodes"
            )
        return boxes_figure(self.folded(most))

    def save(self, path: PathLike, budget: Budget | None = None, most: int = USUAL_BOXES) -> None:
        """Write `figure()` as SVG, PNG or PDF, or the growing and shrinking stack as a GIF."""
        from backtrail.render.figures import save
        from backtrail.render.trees.animation import save_stack_animation

        if output_format(path, TREE_FORMATS) == "gif":
            save_stack_animation(self, path, as_budget(budget))
        else:
            as_budget(budget).check()
            save(self.figure(most), path)
