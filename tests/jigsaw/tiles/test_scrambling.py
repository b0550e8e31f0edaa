import numpy as np
import pytest

from backtrail import InputError
from backtrail.jigsaw import scramble
from backtrail.jigsaw.tiles.grid import join, split
from tests.jigsaw.samples import noise


def test_split_goes_row_by_row_and_join_leaves_holes_empty():
    picture = noise(7, 10, 3)
    tiles = split(picture, (3, 4))
    assert np.array_equal(tiles[3], picture[3:6, 4:8])
    joined = join(tiles, np.array([[0, 1], [-1, 3]]))
    assert np.array_equal(joined[:3], picture[:3, :8]) and not joined[3:, :4].any()


def test_a_scramble_knows_its_answer_and_keeps_the_remainder():
    picture = noise(23, 31, 4, dtype=np.uint16)
    puzzle = scramble(picture, 5, rotate=True, seed=1)
    assert puzzle.remainder == (3, 1) and set(puzzle.turns) == {0, 1, 2, 3}
    assert np.array_equal(puzzle.picture[20:], picture[20:])
    assert np.array_equal(puzzle.picture[:, 30:], picture[:, 30:])
    for index, (origin, turns) in enumerate(zip(puzzle.origins, puzzle.turns, strict=True)):
        (r, c), (y, x) = divmod(index, 6), divmod(origin, 6)
        was = picture[5 * y : 5 * y + 5, 5 * x : 5 * x + 5]
        assert np.array_equal(puzzle.picture[5 * r :, 5 * c :][:5, :5], np.rot90(was, turns))


def test_a_grid_is_kept_even_where_more_tiles_would_fit():
    puzzle = scramble(noise(100, 60), grid=(30, 4), seed=1)
    assert (puzzle.shape, puzzle.tile, puzzle.picture.shape) == ((30, 4), (3, 15), (100, 60))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tile": 0}, "1 or more"),
        ({"tile": (2.5, 3)}, "whole number"),
        ({"tile": (1, 2, 3)}, "one number or two"),
        ({"tile": 400}, "too small"),
        ({"grid": (400, 2)}, "too small"),
        ({"tile": 1}, "limit of 40,000"),
        ({"tile": (4, 5), "rotate": True}, "square"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        scramble(noise(300, 300), **settings)
