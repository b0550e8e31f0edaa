from dataclasses import replace

import numpy as np
import pytest

from backtrail import InputError
from backtrail.jigsaw import score, scramble
from backtrail.jigsaw.tiles.grid import join, split
from tests.jigsaw.samples import noise, photo, through_jpeg


def flat_tiles(rows):
    return np.kron(np.array(rows, np.uint8), np.ones((2, 2), np.uint8))


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_a_count_from_the_known_permutation(seed):
    picture = noise(12, 20, 3)
    puzzle = scramble(picture, (4, 5), seed=seed)
    at = {origin: divmod(index, 4) for index, origin in enumerate(puzzle.origins)}
    across = sum(at[t + 1] == (at[t][0], at[t][1] + 1) for t in range(12) if t % 4 < 3)
    down = sum(at[t + 4] == (at[t][0] + 1, at[t][1]) for t in range(8))
    measured = score(picture, puzzle.picture)
    assert measured.tile == (4, 5) and not measured.perfect
    assert measured.neighbour == measured.strict == (across + down) / 17
    assert measured.direct == np.mean(puzzle.origins == np.arange(12))


def test_twins_are_interchangeable_but_a_pair_counts_no_more_than_it_exists():
    original = flat_tiles([[1, 1, 2, 1, 3, 4]])
    measured = score(original, flat_tiles([[1, 1, 1, 2, 3, 4]]), 2)
    assert (measured.neighbour, measured.strict, measured.twins) == (3 / 5, 1 / 5, 3)
    assert score(original, original, 2).neighbour == 1


@pytest.mark.parametrize("turn", [1, 2, 3])
def test_a_turned_result_is_scored_at_its_best_whole_turn(turn):
    picture = noise(12, 20, 3)
    measured = score(picture, np.rot90(picture, turn), 4)
    assert (measured.perfect, measured.turn) == (True, 4 - turn)
    assert score(picture, np.rot90(picture, turn), 4, rotated=False).neighbour == 0


def test_a_tile_turned_in_place_loses_its_four_pairs():
    picture = noise(12, 12, 3)
    result = picture.copy()
    result[4:8, 4:8] = np.rot90(picture[4:8, 4:8])
    measured = score(picture, result)
    assert (measured.tile, measured.neighbour, measured.direct) == ((4, 4), 8 / 12, 8 / 9)


def test_finds_an_oblong_tile_from_one_swap_beside_a_remainder():
    picture = noise(47, 53, 3)
    result = picture.copy()
    result[7:14, :5], result[28:35, 15:20] = picture[28:35, 15:20], picture[7:14, :5]
    assert score(picture, result).tile == (7, 5)


def test_a_hole_matches_nothing():
    picture = noise(13, 14, 3)
    grid = np.array([[0, 1, 2], [3, -1, 5], [6, 7, 8]])
    measured = score(picture, join(split(picture, (4, 4)), grid))
    assert (measured.tile, measured.neighbour, measured.unknown) == ((4, 4), 8 / 12, 1)


@pytest.mark.parametrize(("side", "rotate"), [(32, False), (32, True), (12, False)])
@pytest.mark.slow
def test_tiles_are_recognised_after_jpeg(side, rotate):
    original = photo()[:576, :480]
    puzzle = scramble(original, side, rotate, seed=1)
    grid = np.argsort(puzzle.origins).reshape(puzzle.shape)
    lossy = split(through_jpeg(puzzle.picture, 90), puzzle.tile)
    result = np.rot90(join(lossy, grid, -puzzle.turns[grid] % 4), rotate)
    measured = score(original, result, side)
    assert measured.neighbour > 0.98 and measured.changed == grid.size
    assert score(original, through_jpeg(puzzle.picture, 90), side).neighbour < 0.03
    with pytest.raises(InputError, match="give the size"):
        score(original, result)


def test_depth_and_an_opaque_alpha_make_no_difference():
    deep = noise(8, 8, 3, dtype=np.uint16)
    shallow = np.dstack([deep >> 8, np.full((8, 8), 255)]).astype(np.uint8)
    measured = score(deep, shallow, 4)
    assert measured.perfect and measured.changed == 0


def test_another_picture_scores_nothing_or_is_refused():
    assert score(photo()[:96, :96], noise(96, 96, 3), 16).unknown == 36
    with pytest.raises(InputError, match="made from this picture"):
        score(photo(), photo()[::3, ::3], 16)


@pytest.mark.parametrize(("flip", "turn"), [(np.fliplr, 0), (np.flipud, 2)])
@pytest.mark.parametrize("tile", [(4, 4), (4, 5)])
@pytest.mark.parametrize("told", [False, True])
def test_a_mirror_image_is_flipped_back(flip, turn, tile, told):
    picture = noise(12, 20, 3)
    result = scramble(picture, tile, seed=1).picture
    measured = score(picture, flip(result), tile if told else None)
    assert measured == replace(score(picture, result), mirrored=True, turn=turn)
    assert "scored mirrored" in measured.summary
    assert score(picture, flip(picture), tile if told else None).perfect
    assert not score(picture, flip(picture), tile, rotated=False).perfect


def test_a_lossy_mirror_image_is_flipped_back():
    picture = photo()[:280, :280]
    measured = score(picture, through_jpeg(np.fliplr(picture).copy(), 90), 56)
    assert (measured.perfect, measured.mirrored, measured.turn) == (True, True, 0)
