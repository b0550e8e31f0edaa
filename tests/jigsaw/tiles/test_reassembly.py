import json

import numpy as np
import pytest
from PIL import Image

from backtrail import InputError
from backtrail.jigsaw import reassemble, reassemble_tiles, scramble
from tests.jigsaw.samples import noise, waves


@pytest.mark.parametrize("tile", [(16, 16), (24, 16)])
def test_rebuilds_a_picture_with_a_remainder_and_says_so(tile):
    original = waves(101, 131)
    puzzle = scramble(original, tile, seed=1).picture
    before = puzzle.copy()
    result = reassemble(puzzle)
    assert np.array_equal(result.picture, original) and np.array_equal(puzzle, before)
    assert (result.tile, result.remainder, result.doubtful) == (tile, (5, 3), False)
    assert "5 pixels at the bottom and 3 pixels at the right" in result.summary


@pytest.mark.parametrize("seed", range(3))
def test_the_remainder_tells_which_way_up_a_rotated_puzzle_goes(seed):
    original = waves(96, 100)
    result = reassemble(scramble(original, 16, True, seed).picture, 16, rotated=True)
    assert np.array_equal(result.picture, original)


def test_the_json_alone_rebuilds_the_picture():
    puzzle = scramble(waves(), 16, rotate=True, seed=2).picture
    result = reassemble(puzzle, rotated=True)
    record = json.loads(json.dumps(result.to_json(), allow_nan=False))
    rebuilt = np.zeros_like(puzzle)
    for step in record["placements"]:
        (y, x), (r, c) = np.multiply(step["source"], 16), np.multiply(step["cell"], 16)
        rebuilt[r : r + 16, c : c + 16] = np.rot90(puzzle[y : y + 16, x : x + 16], step["turns"])
    assert np.array_equal(rebuilt, result.picture)
    assert [step["order"] for step in record["placements"]] == list(range(1, 49))
    across, down = (np.array(record["seams"][way]) for way in ("across", "down"))
    assert (across.shape, down.shape) == ((6, 7), (5, 8))
    assert record["confident_share"] == ((across >= 0.5).sum() + (down >= 0.5).sum()) / 82


@pytest.mark.parametrize(
    "convert",
    [
        lambda pixels: pixels / 255,
        lambda pixels: pixels.astype(np.float32),
        lambda pixels: pixels.astype(np.int64),
        lambda pixels: pixels.astype(np.uint16) * 4,
        lambda pixels: np.dstack([pixels, 255 - pixels[..., 0] // 2]),
    ],
)
def test_the_result_has_the_values_and_type_that_were_given(convert):
    original = convert(waves())
    picture = reassemble(scramble(original, 16, seed=1).picture, np.int64(16)).picture
    assert picture.dtype == original.dtype and np.array_equal(picture, original)


def test_a_grey_array_stays_two_dimensional_and_a_palette_image_gives_its_colours():
    assert reassemble(waves()[..., 0], 32).picture.shape == (96, 128)
    assert reassemble(Image.fromarray(waves()).quantize(), 32).picture.shape == (96, 128, 3)


@pytest.mark.slow
def test_noise_is_doubtful_and_does_not_depend_on_the_order_given():
    first, second = (
        reassemble(scramble(noise(96, 128, 3), 16, seed=seed).picture, 16) for seed in (1, 2)
    )
    assert first.doubtful and "doubtful" in first.summary
    assert np.array_equal(first.picture, second.picture)
    [marks] = first.order_table.figure().axes[0].collections
    assert len(marks.get_segments()) == round(82 * (1 - first.confident_share))


def test_loose_tiles_find_their_grid_and_leave_holes():
    original = waves()
    puzzle = scramble(original, 16, seed=1)
    kept = ~np.isin(puzzle.origins, [10, 29])
    result = reassemble_tiles(list(puzzle.tiles[kept]))
    assert result.holes == [(1, 2), (3, 5)] and "2 holes" in result.summary
    original[16:32, 32:48] = original[48:64, 80:96] = 0
    assert np.array_equal(result.picture, original)
    assert result.to_json()["seams"]["across"][1][1] is None


def test_a_wrong_tile_size_is_doubtful_though_every_seam_fits():
    result = reassemble(scramble(waves(), 16, seed=1).picture, 15)
    assert result.doubtful and "other tiles, of 16×16" in result.summary
    assert not reassemble(waves(), 15).doubtful


def test_one_tile_is_its_own_answer():
    result = reassemble(waves(), (96, 128))
    assert np.array_equal(result.picture, waves()) and not result.doubtful
    assert result._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: reassemble("puzzle.png"), "read_picture"),
        (lambda: reassemble(None), "array of numbers"),
        (lambda: reassemble([[1, 2], [3]]), "different lengths"),
        (lambda: reassemble(noise(3, 32, 32)), "channels"),
        (lambda: reassemble(np.zeros((0, 4, 3))), "shape"),
        (lambda: reassemble(np.full((4, 4), np.nan)), "NaN"),
        (lambda: reassemble(np.broadcast_to(np.uint8(0), (13_000, 13_000))), "150 megapixels"),
        (lambda: reassemble_tiles([]), "one or more"),
        (lambda: reassemble_tiles([noise(2, 2), noise(2, 3)]), "one size"),
        (lambda: reassemble_tiles(noise(5, 2, 2), grid=2), "no room"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_parts_that_nothing_holds_together_are_doubtful_though_most_seams_fit():
    picture = waves() // 4
    picture[:, 64:] += 190  # Now nothing says which half goes on the left.
    result = reassemble(scramble(picture, 16, seed=1).picture, 16)
    assert result.confident_share > 0.8 and result.doubtful
    assert "whole parts may be misplaced" in result.summary
    assert result.doubt == "loose_parts"
