"""A tidy layout: subtrees as close as their outlines allow, and parents above their children."""

from collections.abc import Callable

from backtrail.render.trees.nodes import TreeNode

Outline = list[tuple[float, float]]  # A subtree's left and right edge at each depth, from its root.


def lay_out(root: TreeNode, width_of: Callable[[TreeNode], float]) -> dict[TreeNode, float]:
    """The x of each node's centre, with the root at 0."""
    nodes = [node for _, node in root.walk()]
    x = dict.fromkeys(nodes, 0.0)
    outlines: dict[TreeNode, Outline] = {}
    for node in reversed(nodes):
        below: Outline = []
        for child in node.children:
            own = outlines.pop(child)
            overlaps = (right - left for (_, right), (left, _) in zip(below, own, strict=False))
            x[child] = shift = max(overlaps, default=0)
            moved = [(left + shift, right + shift) for left, right in own]
            both = [(old[0], new[1]) for old, new in zip(below, moved, strict=False)]
            below = both + below[len(both) :] + moved[len(both) :]
        middle = (x[node.children[0]] + x[node.children[-1]]) / 2 if node.children else 0
        for child in node.children:
            x[child] -= middle
        half = width_of(node) / 2
        outlines[node] = [(-half, half), *((a - middle, b - middle) for a, b in below)]
    for node in nodes:  # So far, each x was measured from its parent's.
        for child in node.children:
            x[child] += x[node]
    return x
