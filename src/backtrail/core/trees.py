"""A tree of a search or of calls, as data: its nodes, its text, folding it, and laying it out.

It knows no puzzle, and `render.tree_figures` draws it. A tree of calls may be as deep as Python's
stack, so no walk of a whole tree recurses.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import groupby

from backtrail.core.checks import at_least
from backtrail.core.words import plural


class Outcome(StrEnum):
    """What came of a node."""

    SUCCESS = "success"  # It is on the way to the answer.
    DEAD_END = "dead end"  # It was tried, and led nowhere.
    PRUNED = "pruned"  # It was ruled out without a try.
    ERROR = "error"
    OPEN = "open"  # The search was stopped while it was there.
    NEUTRAL = "neutral"
    FOLDED = "folded"  # It is no node of the search, but stands for `hidden` of them.


# So that an outcome is never told by colour alone.
MARKS = {Outcome.SUCCESS: "✓", Outcome.DEAD_END: "✗", Outcome.PRUNED: "✗", Outcome.ERROR: "!"}


@dataclass(eq=False, slots=True)
class TreeNode:
    """`note` says more than `label`, such as a result. `hidden` nodes below it are not shown."""

    label: str
    note: str = ""
    outcome: Outcome = Outcome.NEUTRAL
    hidden: int = 0
    children: list["TreeNode"] = field(default_factory=list, repr=False)

    @property
    def lines(self) -> list[str]:
        """The label, and under it the mark and the note if there are any."""
        below = f"{MARKS.get(self.outcome, '')} {self.note}".strip()
        return [self.label, below] if below else [self.label]

    def walk(self) -> Iterator[tuple[int, "TreeNode"]]:
        """This node and all below it, each with its depth from 0, in the order of the search."""
        waiting = [(0, self)]
        while waiting:
            depth, node = waiting.pop()
            yield depth, node
            waiting += ((depth + 1, child) for child in reversed(node.children))


def join(nodes: Iterable[tuple[int, TreeNode]]) -> TreeNode:
    """The opposite of `walk`: give each node to its parent, and return the root."""
    path: list[TreeNode] = []
    for depth, node in nodes:
        path[depth:] = [node]
        if depth:
            path[depth - 1].children.append(node)
    return path[0]


TREE_FORMATS = ("svg", "png", "pdf", "gif")
DEFAULT_LINES = 200
DEFAULT_BOXES, MAX_BOXES = 60, 400


@dataclass(frozen=True)
class Tree:
    """`key` says what each outcome means in this tree, and `noun` what a node is."""

    root: TreeNode
    title: str
    remark: str
    key: Mapping[Outcome, str]
    noun: str = "node"

    def folded(self, max_nodes: int) -> "Tree":
        """The same tree with about `max_nodes` nodes."""
        max_nodes = at_least(1, max_nodes, "The number of nodes")
        return replace(self, root=fold(self.root, max_nodes, self.noun))

    def text(self, max_nodes: int = DEFAULT_LINES) -> str:
        """A line for each node, indented by its depth."""
        lines = []
        to_come: list[int] = []  # For each ancestor, its children that are not yet listed.
        for depth, node in self.folded(max_nodes).root.walk():
            del to_come[depth:]
            indent = ""
            if depth:
                to_come[-1] -= 1
                rails = ("│ " if count else "  " for count in to_come[:-1])
                indent = "".join(rails) + ("├ " if to_come[-1] else "└ ")
            lines.append(indent + " ".join(node.lines))
            to_come.append(len(node.children))
        return "\n".join(lines)


LEADING = (Outcome.SUCCESS, Outcome.OPEN, Outcome.ERROR)
MIN_LEVELS, MAX_LEVELS = 6, 120
LEVELS_IF_SMALL = 30  # A tree that has few enough nodes is folded only if it is deeper than this.

Sizes = dict[TreeNode, int]


def fold(root: TreeNode, max_nodes: int, noun: str) -> TreeNode:
    """A copy with about `max_nodes` nodes, on a third as many levels. `noun` is what a node is.

    Every node is either shown, or counted in the `hidden` of one that is. The *spine* is kept
    first: the path to the answer, to an error, or else down the largest branches. Then nodes are
    opened outwards from it, a level at a time, for as long as there is room.
    """
    sizes: Sizes = {}
    for _, node in reversed(list(root.walk())):
        sizes[node] = 1 + node.hidden + sum(map(sizes.__getitem__, node.children))
    levels = min(max(MIN_LEVELS, max_nodes // 3), MAX_LEVELS)
    if len(sizes) <= max_nodes:
        levels = max(levels, LEVELS_IF_SMALL)
    spine = list(_spine(root, sizes))
    if len(spine) > levels:
        spine = _shortened(spine, levels, sizes, noun)
    shown = _opened(
        spine,
        max_nodes,
        levels,
        widest=max_nodes if len(sizes) <= max_nodes else max(4, max_nodes // 5),
    )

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
                children.append(TreeNode(label, "", Outcome.FOLDED, hidden))
        return _with_count(node, node.hidden, children, noun)

    return copy(spine[0])


def _spine(node: TreeNode, sizes: Sizes) -> Iterator[TreeNode]:
    yield node
    while node.children:
        leading = [child for child in node.children if child.outcome in LEADING]
        node = leading[-1] if leading else max(node.children, key=sizes.__getitem__)
        yield node


def _shortened(spine: list[TreeNode], levels: int, sizes: Sizes, noun: str) -> list[TreeNode]:
    """The spine with one node in place of its middle. The nodes above that one are copies."""
    head, tail = spine[: 2 * levels // 3], spine[1 - levels // 3 :]
    cut, skipped = spine[len(head)], len(spine) - len(head) - len(tail)
    hidden = sizes[cut] - sizes[tail[0]]
    label = f"… {plural(hidden, noun)} on {plural(skipped, 'more level')} …"
    rebuilt = [TreeNode(label, "", Outcome.FOLDED, hidden, [tail[0]])]
    for node in reversed(head):
        children = [rebuilt[-1] if child is cut else child for child in node.children]
        rebuilt.append(replace(node, children=children))
        cut = node
    return [*reversed(rebuilt), *tail]


def _opened(spine: list[TreeNode], max_nodes: int, levels: int, widest: int) -> set[TreeNode]:
    """The spine, and as many nodes near it as there is room for."""
    shown, waiting = set(spine), list(enumerate(spine, 1))
    for level, node in waiting:
        children = [child for child in node.children if child not in shown]
        if len(children) > widest:
            children = [*children[: widest - 1], children[-1]]
        if level < levels and len(shown) + len(children) <= max_nodes:
            shown.update(children)
            waiting += ((level + 1, child) for child in children)
    return shown


def _with_count(node: TreeNode, hidden: int, children: list[TreeNode], noun: str) -> TreeNode:
    count = f" (+{plural(hidden, noun)})" if hidden and node.outcome is not Outcome.FOLDED else ""
    return replace(node, note=(node.note + count).strip(), hidden=hidden, children=children)


Outline = list[tuple[float, float]]  # A subtree's left and right edge at each depth, from its root.


def lay_out(root: TreeNode, width_of: Callable[[TreeNode], float]) -> dict[TreeNode, float]:
    """The x of each node's centre, with the root at 0.

    Subtrees lie as close as their outlines allow, and a parent is centred above its children
    (Reingold and Tilford, 1981).
    """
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
