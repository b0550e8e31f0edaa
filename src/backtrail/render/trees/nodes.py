"""The nodes of a tree. Nothing here recurses: a tree of calls may be as deep as Python's stack."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum


class Fate(StrEnum):
    """What came of a node."""

    SUCCESS = "success"  # It is on the way to the answer.
    DEAD_END = "dead end"  # It was tried, and led nowhere.
    PRUNED = "pruned"  # It was ruled out without a try.
    ERROR = "error"
    OPEN = "open"  # The search was stopped while it was there.
    NEUTRAL = "neutral"
    FOLDED = "folded"  # It is no node of the search, but stands for `hidden` of them.


# So that a fate is never told by colour alone.
MARKS = {Fate.SUCCESS: "✓", Fate.DEAD_END: "✗", Fate.PRUNED: "✗", Fate.ERROR: "!"}


@dataclass(eq=False, slots=True)
class TreeNode:
    """`note` says more than `label`, such as a result. `hidden` nodes below it are not shown."""

    label: str
    note: str = ""
    fate: Fate = Fate.NEUTRAL
    hidden: int = 0
    children: list["TreeNode"] = field(default_factory=list, repr=False)

    @property
    def lines(self) -> list[str]:
        """The label, and under it the mark and the note if there are any."""
        below = f"{MARKS.get(self.fate, '')} {self.note}".strip()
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
