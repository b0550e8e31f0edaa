"""A trace: the calls that were made, in order, and how the run ended."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

from backtrail.core.budget import Budget
from backtrail.core.words import plural
from backtrail.io import PathLike
from backtrail.render.trees.nodes import Fate, TreeNode, join
from backtrail.render.trees.tree import USUAL_BOXES, USUAL_LINES, Tree

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TraceStatus = Literal["returned", "error", "overflow", "stopped"]

USUAL_IN_AN_OVERFLOW = 36  # Nodes. More would only repeat.
KEY = {
    Fate.SUCCESS: "the path that succeeded",
    Fate.DEAD_END: "dead end",
    Fate.ERROR: "raised an exception",
    Fate.OPEN: "not finished",
    Fate.NEUTRAL: "returned",
}


@dataclass(frozen=True, slots=True)
class Call:
    """One call, in short. The outermost has `depth` 1.

    `result` is empty if the call never ended. `unlisted` calls below it were only counted.
    """

    depth: int
    function: str
    arguments: str
    result: str
    fate: Fate
    unlisted: int = 0

    @property
    def text(self) -> str:
        return f"{self.function}({self.arguments})"


@dataclass(frozen=True, repr=False)
class Trace:
    """The tree of calls of one run. `print` it, `save` it, or leave it to a notebook to show.

    `calls` lists them in order; `count` and `dead_ends` include those that are not listed. `depth`
    is the most calls that were under way at once. `repeating` has the calls that fill the stack in
    an overflow. `ending` says how the run ended, and `notes` what else to know.
    """

    title: str
    status: TraceStatus
    ending: str
    count: int
    depth: int
    dead_ends: int
    repeating: tuple[str, ...]
    notes: tuple[str, ...]
    calls: tuple[Call, ...]

    @property
    def summary(self) -> str:
        """The size of the tree, in a sentence."""
        dead_ends = f", {plural(self.dead_ends, 'dead end')}" if self.dead_ends else ""
        return f"{plural(self.count, 'call')}, {self.depth:,} deep{dead_ends}."

    def text(self, nodes: int | None = None) -> str:
        """The tree as indented text, folded to about so many nodes, and then the ending."""
        return "\n".join(
            [
                self._tree().text(self._most(nodes, USUAL_LINES)),
                "",
                self.summary,
                self.ending,
                *self.notes,
            ]
        )

    def figure(self, nodes: int | None = None) -> "Figure":
        """The tree as a Matplotlib figure, folded to about so many nodes."""
        return self._tree().figure(self._most(nodes, USUAL_BOXES))

    def save(self, path: PathLike, budget: Budget | None = None, nodes: int | None = None) -> None:
        """Write `figure()` as SVG, PNG or PDF, or the growing and shrinking stack as a GIF."""
        self._tree().save(path, budget, self._most(nodes, USUAL_BOXES))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        calls = tuple(Call(**call | {"fate": Fate(call["fate"])}) for call in record["calls"])
        lists: dict[str, Any] = {key: tuple(record[key]) for key in ("repeating", "notes")}
        lists["calls"] = calls
        return cls(**record | lists)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Trace of {self.title}: {self.summary}>"

    def _repr_png_(self) -> bytes:
        from backtrail.render.figures import render

        return render(self.figure(), "png")

    def _most(self, nodes: int | None, usual: int) -> int:
        if nodes is None:
            return USUAL_IN_AN_OVERFLOW if self.repeating else usual
        return nodes

    def _tree(self) -> Tree:
        nodes = [
            (call.depth, TreeNode(call.text, call.result, call.fate, call.unlisted))
            for call in self.calls
        ]
        root = join([(0, TreeNode(self.title)), *nodes])
        if len(root.children) == 1:
            [root] = root.children
        caption = " ".join([self.ending, *self.notes])
        return Tree(root, f"{self.title}: {self.summary}", caption, KEY, "call")
