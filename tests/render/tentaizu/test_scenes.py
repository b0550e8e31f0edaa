import pytest

from backtrail import LimitReached, tentaizu
from backtrail.core.budget import Budget
from backtrail.render import figures
from backtrail.render.tentaizu.views import MAX_PICTURES, save_scenes, scene_figure
from backtrail.tentaizu import Board
from backtrail.tentaizu.deduction import replay
from tests.tentaizu.deduction.examples import CLASSIC_BOARD, NEEDS_CHAINS
from tests.tentaizu.oracles import CLASSIC_STARS, brute_force, random_board


@pytest.mark.parametrize("seed", range(60))
def test_a_replay_takes_back_its_wrong_guesses(seed):
    board = random_board(seed, most_cells=12, marks=False)
    search = replay.replay_search(board)
    scenes = list(search.scenes())
    assert len(scenes) == len(search.moves)
    if search.stars is None:
        assert brute_force(board) == []
    else:
        assert sorted(scenes[-1].stars) == list(search.stars) in brute_force(board)


def test_a_search_too_long_to_show_is_refused(monkeypatch):
    monkeypatch.setattr(replay, "MAX_MOVES", 3)
    with pytest.raises(LimitReached, match="limit of 3 moves"):
        replay.replay_search(CLASSIC_BOARD)


def test_scenes_build_up_the_solution():
    *_, last = tentaizu.explain(CLASSIC_BOARD).scenes()
    assert sorted(last.stars) == CLASSIC_STARS
    assert last.title == "Step 11 of 11: One hint"


def test_shared_cells_are_shaded():
    scene = list(tentaizu.explain(CLASSIC_BOARD).scenes())[2]
    figure = scene_figure(scene)
    pixels = figures.to_image(figure)
    for cell, is_shared in (((4, 5), True), ((5, 5), True), ((5, 1), False)):
        x, y = figure.axes[0].transData.transform(cell[::-1])
        assert (pixels.getpixel((x, pixels.height - y)) != (255, 255, 255)) == is_shared


def test_an_ambiguous_board_closes_on_two_solutions():
    first, second = tentaizu.explain(Board([".1.1."])).closing_scenes()
    assert {first.stars, second.stars} == {((0, 2),), ((0, 0), (0, 4))}
    assert first.fresh == ((0, 0), (0, 2), (0, 4))


def test_the_longest_caption_stays_on_its_page():
    scenes = tentaizu.explain(NEEDS_CHAINS).scenes()
    figure = scene_figure(max(scenes, key=lambda scene: len("".join(scene.caption))))
    assert len(figure.texts) > 8
    for text in figure.texts:
        assert all(figure.bbox.contains(*corner) for corner in text.get_window_extent().corners())


def test_too_many_pictures_are_refused_before_any_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setitem(MAX_PICTURES, "gif", 5)
    scenes = tentaizu.explain(CLASSIC_BOARD).scenes()
    with pytest.raises(LimitReached, match="limit of 5 pictures"):
        save_scenes([scenes], tmp_path / "steps.gif", Budget())
    assert not list(tmp_path.iterdir())


def test_an_explanation_draws_itself_in_a_notebook():
    assert "<svg" in tentaizu.explain(Board(["1."]))._repr_svg_()
