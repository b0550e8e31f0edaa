import pytest
from PIL import Image

from backtrail.queens import search
from backtrail.render.queens import views


def test_the_chart_plots_every_step():
    result = search(8, "hill-climbing", seed=1, restarts=3)
    line = result.figure().axes[0].lines[0]
    assert list(line.get_ydata()) == [step.pairs for step in result.trail(with_start=True)]


@pytest.mark.slow
def test_a_thinned_curve_keeps_its_extremes():
    result = search(3, "annealing", seed=1)
    steps = list(result.trail(with_start=True))
    curve = views.curve_of(result, steps)
    assert len(curve.numbers) <= views.MAX_POINTS + 1 < len(steps)
    assert max(curve.highs) == max(step.pairs for step in steps)
    assert curve.numbers[-1] == result.steps


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "algorithm", "options"),
    [
        (1, "beam", {}),
        (1, "a-star", {}),
        (4, "greedy", {}),
        (3, "backtracking", {}),
        (4, "backtracking", {"max_steps": 0}),
    ],
)
def test_the_smallest_searches_draw_themselves(n, algorithm, options):
    result = search(n, algorithm, **options)
    assert result._repr_png_().startswith(b"\x89PNG")


def test_the_four_queens_tree_is_the_textbooks():
    nodes = [node for _, node in views.search_tree(search(4, "backtracking")).root.walk()]
    assert (len(nodes), sum(node.outcome == "pruned" for node in nodes)) == (27, 18)
    assert [node.label for node in nodes if node.outcome == "success"] == ["2", "4", "1", "3"]


def test_a_heuristic_is_plotted_beside_the_pairs():
    result = search("1111", "annealing", seed=1, heuristic=lambda state: state.count("1"))
    steps = result.trail(with_start=True)
    assert list(result.figure().axes[-1].lines[0].get_ydata()) == [s.rows.count(0) for s in steps]


@pytest.mark.slow
@pytest.mark.parametrize(("n", "cut_off"), [(8, False), (10, False), (12, True)])
def test_a_large_tree_says_that_it_is_cut_off(n, cut_off):
    title = search(n, "backtracking").figure().axes[0].get_title()
    assert ("Cut off: only the first 1,000 squares" in title) == cut_off


@pytest.mark.slow
@pytest.mark.parametrize(("most_frames", "frames"), [(30, 8), (3, 4)])
def test_an_animation_has_a_frame_a_step_up_to_a_limit(most_frames, frames, tmp_path, monkeypatch):
    monkeypatch.setattr(views, "MAX_FRAMES", most_frames)
    search(8, "annealing", seed=1, max_steps=7).save(tmp_path / "search.gif")
    with Image.open(tmp_path / "search.gif") as gif:
        assert gif.n_frames == frames
