from itertools import combinations, pairwise
from random import Random

import pytest
from PIL import Image

from backtrail import InputError
from backtrail.core.trees import Outcome, Tree, TreeNode, join, lay_out
from backtrail.render.tree_figures import boxes_figure, moments, save_tree
from backtrail.tentaizu import Board, replay_search


def random_tree(size, reach, label="x"):
    """Each node's parent is among the last `reach` before it. The last node is the answer."""
    rng, nodes, parents = Random(size), [TreeNode(f"{label}0")], {}
    for number in range(1, size):
        parents[node := TreeNode(f"{label}{number}")] = parent = rng.choice(nodes[-reach:])
        parent.children.append(node)
        nodes.append(node)
    node = nodes[-1]
    while node:
        node.outcome, node = Outcome.SUCCESS, parents.get(node)
    return Tree(nodes[0], "Costs $1 or $2", "", {Outcome.SUCCESS: "the answer"})


def test_the_text():
    rows = [(0, "a"), (1, "b"), (2, "c"), (1, "d"), (2, "e")]
    root = join((depth, TreeNode(label)) for depth, label in rows)
    assert [(depth, node.label) for depth, node in root.walk()] == rows
    assert Tree(root, "", "", {}).text().splitlines() == ["a", "├ b", "│ └ c", "└ d", "  └ e"]
    stacks = ["".join(node.label for node in stack) for stack, _ in moments(root)]
    assert stacks == ["a", "ab", "abc", "abc", "ab", "ad", "ade", "ade", "ad", "a"]


@pytest.mark.parametrize("reach", [1, 3, 40, 3000])
@pytest.mark.parametrize("most", [1, 20, 200])
@pytest.mark.slow
def test_folding_counts_every_node_and_keeps_the_answer(reach, most):
    tree = random_tree(3000, reach)
    nodes = [node for _, node in tree.folded(most).root.walk()]
    assert sum(node.hidden + (node.outcome is not Outcome.FOLDED) for node in nodes) == 3000
    assert len(nodes) <= 2 * most + 20
    assert "x2999" in [node.label for node in nodes]
    assert sum(1 for _ in tree.root.walk()) == 3000


def test_a_small_tree_is_not_folded():
    assert len(random_tree(200, 200).text(200).splitlines()) == 200


def test_nodes_never_overlap_or_cross():
    root = random_tree(500, 30).root
    x = lay_out(root, lambda node: len(node.label))
    for depth in range(12):
        for left, right in pairwise(node for level, node in root.walk() if level == depth):
            assert x[right] - x[left] >= (len(left.label) + len(right.label)) / 2 - 1e-9


@pytest.mark.parametrize("label", ["$x", "a very long label, " * 4])
@pytest.mark.slow
def test_every_text_lies_in_a_box_of_its_own(label):
    figure = boxes_figure(random_tree(25, 25, label))
    figure.canvas.draw()
    boxes = [patch.get_window_extent() for patch in figure.axes[0].patches]
    assert len(boxes) == 25 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    for text in figure.axes[0].texts[2:]:
        extent = text.get_window_extent()
        assert any(box.contains(*extent.min) and box.contains(*extent.max) for box in boxes)
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)


@pytest.mark.slow
def test_an_animation_has_a_frame_for_each_call_and_return(tmp_path):
    save_tree(random_tree(3, 2), tmp_path / "stack.gif")
    with Image.open(tmp_path / "stack.gif") as gif:
        assert gif.n_frames == 6


@pytest.mark.parametrize("most", [0, 401, 2.5])
def test_the_limits_of_a_picture(most):
    with pytest.raises(InputError):
        boxes_figure(random_tree(3, 2), most)


@pytest.mark.parametrize("total", [10, 30])
def test_a_tentaizu_search_has_a_node_for_each_guess(total):
    rows = ["1....3.", ".......", ".1..0..", "...2...", ".3....3", "....1..", "...1..1"]
    replay = replay_search(Board(rows, total=total))
    nodes = list(replay.tree().root.walk())
    assert [depth for depth, _ in nodes[1:]] == [m.depth for m in replay.moves if m.kind == "guess"]
    assert sum("Dead end" in node.note for _, node in nodes) == replay.count("backtrack")
    assert any(node.outcome is Outcome.SUCCESS for _, node in nodes) == (total == 10)
