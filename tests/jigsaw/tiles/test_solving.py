import numpy as np
import pytest

from backtrail import Budget, LimitReached
from backtrail.io.images import read_picture
from backtrail.jigsaw.assembly import costs, placement, refinement
from backtrail.jigsaw.tiles import seams
from backtrail.jigsaw.tiles.grid import join, split
from backtrail.jigsaw.tiles.reassembly import reassemble_tiles
from backtrail.jigsaw.tiles.scoring import score
from backtrail.jigsaw.tiles.scrambling import scramble
from tests.jigsaw.samples import noise, photo, through_jpeg, waves
from tests.support import modules_loaded_by, shared


def lay(tiles, shape=None, rotated=False, budget=None):
    return reassemble_tiles(tiles, shape, rotated, budget=budget).layout


def portrait():
    return photo()[:588, :504]


def accuracy(picture, puzzle, layout, rotated=False):
    rebuilt = join(puzzle.tiles, layout.grid, layout.turns)
    return score(picture, rebuilt, puzzle.tile, rotated).neighbour


def confidences(layout):
    return np.r_[layout.across.ravel(), layout.down.ravel()]


def assert_sound(layout, count):
    holes = layout.grid == -1
    assert sorted(layout.grid[~holes]) == list(range(count))
    assert sorted(layout.order[~holes]) == list(range(1, count + 1))
    assert not layout.order[holes].any()
    assert np.array_equal(np.isnan(layout.across), holes[:, :-1] | holes[:, 1:])
    assert np.array_equal(np.isnan(layout.down), holes[:-1] | holes[1:])
    assert not (abs(confidences(layout) - 0.5) > 0.5).any()


@pytest.mark.parametrize(
    ("tile", "rotated"), [(28, False), (28, True), ((21, 56), False), (21, False), (84, True)]
)
@pytest.mark.parametrize("shape_given", [True, False])
@pytest.mark.slow
def test_a_photo_is_rebuilt_with_confidence(tile, rotated, shape_given):
    puzzle = scramble(portrait(), tile, rotated, seed=1)
    layout = lay(puzzle.tiles, puzzle.shape if shape_given else None, rotated)
    assert_sound(layout, len(puzzle.tiles))
    assert accuracy(portrait(), puzzle, layout, rotated) > 0.96
    assert np.mean(confidences(layout) >= 0.5) > 0.8


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (2, 1), (2, 2), (1, 8), (6, 1), (3, 4)])
@pytest.mark.parametrize("shape_given", [True, False])
def test_the_smallest_puzzles(shape, shape_given):
    puzzle = scramble(waves(), grid=shape, seed=3)
    layout = lay(puzzle.tiles, shape if shape_given else None)
    assert np.array_equal(join(puzzle.tiles, layout.grid), waves())


@pytest.mark.parametrize(
    "convert",
    [
        lambda picture: picture[..., :1],
        lambda picture: np.dstack([0 * picture[..., 0], picture[..., 1]]),
        lambda picture: np.dstack([picture, np.full_like(picture[..., 0], 255)]),
        lambda picture: picture.astype(np.uint16) * 257,
        lambda picture: picture.astype(np.uint16) * 4,
    ],
    ids=["grey", "alpha alone", "opaque", "16 bits", "10 bits"],
)
def test_every_kind_of_pixel(convert):
    picture = convert(photo()[100:324, 150:374])
    puzzle = scramble(picture, 28, seed=0)
    assert np.array_equal(join(puzzle.tiles, lay(puzzle.tiles, (8, 8)).grid), picture)


@pytest.mark.parametrize(
    "tiles",
    [np.zeros((12, 9, 9, 3), np.uint8), noise(1, 9, 9, 1).repeat(12, 0), noise(12, 1, 1, 3)]
    + [noise(count, 3, 3, 4) for count in (1, 2, 7)],
)
@pytest.mark.parametrize("shape", [None, (3, 4), (12, 1), (7, 9)])
@pytest.mark.parametrize("rotated", [False, True])
def test_hopeless_tiles_still_get_one_cell_each(tiles, shape, rotated):
    layout = lay(tiles, shape, rotated)
    assert_sound(layout, len(tiles))
    assert shape in (None, layout.grid.shape)
    assert rotated or not layout.turns.any()


def test_missing_tiles_leave_holes_where_they_were():
    expected = np.arange(14 * 12).reshape(14, 12)
    expected[[0, 3, 3, 9, 13], [0, 4, 5, 11, 6]] = -1
    present = expected[expected >= 0]
    layout = lay(split(portrait(), (42, 42))[present])
    assert_sound(layout, len(present))
    assert np.array_equal(np.where(layout.grid >= 0, present[layout.grid], -1), expected)


@pytest.mark.slow
def test_the_order_of_the_tiles_makes_no_difference():
    tiles = noise(60, 12, 12, 3)
    first, second = lay(tiles, (6, 10)), lay(tiles[::-1], (6, 10))
    assert np.array_equal(first.grid, 59 - second.grid)


@pytest.mark.parametrize(("shape", "rotated"), [((4, 6), False), ((10, 12), False), ((8, 8), True)])
def test_noise_has_next_to_no_confident_seams(shape, rotated):
    layout = lay(noise(shape[0] * shape[1], 28, 28, 3), shape, rotated)
    assert np.mean(confidences(layout) >= 0.5) < 0.08


@pytest.mark.slow
def test_after_jpeg_most_is_right_and_the_confident_seams_nearly_all():
    puzzle = scramble(portrait(), 28, seed=0)
    layout = lay(split(through_jpeg(puzzle.picture, 90), puzzle.tile), puzzle.shape)
    assert accuracy(portrait(), puzzle, layout) > 0.6
    right = np.diff(puzzle.origins[layout.grid], axis=1) == 1
    assert right[layout.across >= 0.5].mean() > 0.95


def test_each_tile_but_the_first_is_placed_beside_an_earlier_one():
    order = lay(split(portrait(), (42, 42)), (14, 12)).order
    around = np.pad(order, 1, constant_values=order.size)
    earliest = np.min([around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]], 0)
    assert np.array_equal(earliest > order, order == 1)


def test_several_pictures_in_one_frame_stay_whole():
    parts = [photo()[:224, :224], 255 - photo()[224:448, :224], photo()[:224, 224:448, ::-1]]
    picture = np.hstack(parts)
    puzzle = scramble(picture, 28, seed=0)
    assert accuracy(picture, puzzle, lay(puzzle.tiles, puzzle.shape)) > 0.93


@pytest.mark.slow
def test_working_in_blocks_as_a_large_puzzle_does(monkeypatch):
    for module, name, value in [
        (seams, "MAX_KEPT", 0),
        (seams, "MAX_ALL_PAIRS", 0),
        (seams, "GROUP", 16),
        (seams, "BLOCK", 32),
        (costs, "BLOCK", 50),
        (placement, "MAX_TRIED", 8),
        (placement, "MAX_WAVE", 8),
        (refinement, "MAX_PATCH", 30),
    ]:
        monkeypatch.setattr(module, name, value)
    puzzle = scramble(portrait(), 42, seed=0)
    assert accuracy(portrait(), puzzle, lay(puzzle.tiles, puzzle.shape)) > 0.98
    assert_sound(lay(noise(100, 8, 8, 3), (10, 11)), 100)


@pytest.mark.parametrize("stage", ["Comparing edges", "Filling gaps", "Refining doubtful parts"])
@pytest.mark.slow
def test_cancelling_stops_the_work(stage):
    budget = Budget(on_progress=lambda progress: progress.stage == stage and budget.cancel())
    with pytest.raises(LimitReached):
        lay(noise(60, 8, 8, 3), budget=budget)


@pytest.mark.slow
def test_nothing_waits_for_a_compile():
    assert "numba" not in modules_loaded_by("import backtrail.jigsaw.tiles.reassembly")


@pytest.mark.parametrize("name", ["mit432/4.png", "mit432/11.png", "mcgill540/4.jpg"])
@pytest.mark.slow
def test_standard_pictures(name):
    picture = read_picture(shared(f"pictures/{name}")).pixels
    puzzle = scramble(picture, 28, seed=0)
    layout = lay(puzzle.tiles)
    assert layout.grid.shape == puzzle.shape
    assert accuracy(picture, puzzle, layout) > 0.98
