"""Fold a large tree. Every node is either shown, or counted in the `hidden` of one that is.

The *spine* is kept first: the path to the answer, to an error, or else down the largest branches.
Then nodes are opened outwards from it, a level at a time, for as long as there is room.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from backtrail.core.words import plural
from backtrail.render.trees.nodes import Fate, TreeNode

LEADING = (Fate.SUCCESS, Fate.OPEN, Fate.ERROR)
FEWEST_LEVELS, MOST_LEVELS = 6, 120
LEVELS_IF_SMALL = 30  # A tree that has few enough nodes is folded only if it is deeper than this.

Sizes = dict[TreeNode, int]


def fold(root: TreeNode, most: int, noun: str) -> TreeNode:
    """A copy with about `most` nodes, on a third as many levels. `noun` is what a node is."""
    sizes: Sizes = {}
    for _, node in reversed(list(root.walk())):
        sizes[node] = 1 + node.hidden + sum(map(sizes.__getitem__, node.children))
    levels = min(max(FEWEST_LEVELS, most // 3), MOST_LEVELS)
    if len(sizes) <= most:
        levels = max(levels, LEVELS_IF_SMALL)
    spine = list(_spine(root, sizes))
    if len(spine) > levels:
        spine = _shortened(spine, levels, sizes, noun)
    shown = _opened(spine, most, levels, widest=most if len(sizes) <= most else max(4, most // 5))

    def copy(node: TreeNode) -> TreeNode:  # It recurses no deeper than `levels`.
        if shown.isdisjoint(node.children):
            return _with_count(node, sizes[node] - 1, [], noun)
        children: list[TreeNode] = []
        for is_shown, group in groupby(node.children, shown.__contains__):
            run = list(group)
            if is_shown or len(run) == 1:
                children += map(copy, run)
            else:
                hidden = sum(map(sizes.__getitem__, run))
                label = f"… {plural(hidden, f'more {noun}')} …"
                children.append(TreeNode(label, "", Fate.FOLDED, hidden))
        return _with_count(node, node.hidden, children, noun)

    return copy(spine[0])


def _spine(node: TreeNode, sizes: Sizes) -> Iterator[TreeNode]:
    yield node
    while node.children:
        leading = [child for child in node.children if child.fate in LEADING]
        node = leading[-1] if leading else max(node.children, key=sizes.__getitem__)
        yield node


def _shortened(spine: list[TreeNode], levels: int, sizes: Sizes, noun: str) -> list[TreeNode]:
    """The spine with one node in place of its middle. The nodes above that one are copies."""
    head, tail = spine[: 2 * levels // 3], spine[1 - levels // 3 :]
    cut, skipped = spine[len(head)], len(spine) - len(head) - len(tail)
    hidden = sizes[cut] - sizes[tail[0]]
    label = f"… {plural(hidden, noun)} on {plural(skipped, 'more level')} …"
    rebuilt = [TreeNode(label, "", Fate.FOLDED, hidden, [tail[0]])]
    for node in reversed(head):
        children = [rebuilt[-1] if child is cut else child for child in node.children]
        rebuilt.append(replace(node, children=children))
        cut = node
    return [*reversed(rebuilt), *tail]


def _opened(spine: list[TreeNode], most: int, levels: int, widest: int) -> set[TreeNode]:
    """The spine, and as many nodes near it as there is room for."""
    shown, waiting = set(spine), list(enumerate(spine, 1))
    for level, node in waiting:
        children = [child for child in node.children if child not in shown]
        if len(children) > widest:
            children = [*children[: widest - 1], children[-1]]
        if level < levels and len(shown) + len(children) <= most:
            shown.update(children)
            waiting += ((level + 1, child) for child in children)
    return shown


def _with_count(node: TreeNode, hidden: int, children: list[TreeNode], noun: str) -> TreeNode:
    count = f" (+{plural(hidden, noun)})" if hidden and node.fate is not Fate.FOLDED else ""
    return replace(node, note=(node.note + count).strip(), hidden=hidden, children=children)
