"""The recursive solver's search as a tree: a node for each guess, with what followed from it."""

from typing import TYPE_CHECKING

from backtrail.core.words import cell_name, plural
from backtrail.render.trees.nodes import Fate, TreeNode
from backtrail.render.trees.tree import Tree

if TYPE_CHECKING:
    from backtrail.tentaizu.deduction.replay import Replay

KEY = {Fate.SUCCESS: "leads to the solution", Fate.DEAD_END: "dead end"}


def search_tree(replay: "Replay") -> Tree:
    """The tree of a replayed search. `save(path)`, `figure()` and `text()` show it.

    >>> from backtrail.tentaizu.board import Board
    >>> from backtrail.tentaizu.deduction.replay import replay_search
    >>> print(search_tree(replay_search(Board(["1.", "?."], total=1))).text())
    The board as given ✓
    └ Guess: r1c2 is a star ✓ 1 cell follows. Every hint is met.
    """
    path = [root := TreeNode("The board as given", fate=Fate.DEAD_END)]
    forced = 0
    for move in replay.moves:
        if move.kind == "guess":
            [cell], what = move.stars + move.empty, "a star" if move.stars else "empty"
            guess = TreeNode(f"Guess: {cell_name(cell)} is {what}", fate=Fate.DEAD_END)
            path[move.depth - 1].children.append(guess)
            path[move.depth :], forced = [guess], 0
        elif move.kind == "deduction":
            forced += len(move.stars + move.empty)
            path[-1].note = f"{plural(forced, 'cell follows', 'cells follow')}."
        else:
            path[-1].note = f"{path[-1].note} {move.text}".strip()
    if replay.stars is not None:
        for node in path:
            node.fate = Fate.SUCCESS
    remark = "Each box is a guess, with the cells that the hints then leave no choice about."
    return Tree(root, replay.ending, remark, KEY)
