import numpy as np
import pytest

from backtrail import InputError
from backtrail.io.pixels import eight_bit
from backtrail.jigsaw import TileGrid, find_grid, find_tile, read_picture, reassemble, scramble
from benchmarks.jigsaw_kinds import in_window
from tests.jigsaw.samples import noise, photo, through_jpeg
from tests.support import shared


@pytest.mark.parametrize(
    "tile", [(4, 4), (8, 8), (28, 28), (56, 56), (20, 35), (48, 16), (150, 128), (600, 40)]
)
def test_finds_small_large_oblong_and_strip_tiles(tile):
    assert find_tile(scramble(photo(), tile, seed=1).picture) == tile


@pytest.mark.parametrize(("side", "quality"), [(28, 90), (32, 50), (16, 75), (100, 40)])
def test_jpeg_blocks_do_not_pass_for_tiles(side, quality):
    puzzle = scramble(photo(), side, rotate=True, seed=2).picture
    assert find_tile(through_jpeg(puzzle, quality), rotated=True) == (side, side)


@pytest.mark.parametrize(
    "make",
    [
        photo,
        lambda: through_jpeg(photo(), 30),
        lambda: noise(280, 280, 3),
        lambda: np.zeros((64, 64)),
        lambda: noise(1, 1),
        lambda: noise(3, 3),
    ],
)
def test_names_the_option_when_nothing_stands_out(make):
    with pytest.raises(InputError, match="give the size"):
        find_tile(make())


@pytest.mark.parametrize("name", ["mit432", "mcgill540"])
@pytest.mark.slow
def test_finds_the_tiles_of_the_standard_pictures(name):
    for seed, path in enumerate(sorted(shared(f"pictures/{name}").iterdir())):
        side = (28, 42, 56)[seed % 3]
        assert find_tile(scramble(read_picture(path), side, seed=seed).picture) == (side, side)


@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (3, 2), (4, 2)])
@pytest.mark.parametrize(("gutter", "colour"), [(0, 255), (0, 0), (4, 200)])
@pytest.mark.slow
def test_finds_a_few_large_tiles_inside_a_margin(shape, gutter, colour):
    (rows, columns), (height, width) = shape, (300 // shape[0], 252 // shape[1])
    box = rows * (height + gutter) - gutter, columns * (width + gutter) - gutter
    picture = np.full((box[0] + 60, box[1] + 45, 3), colour, np.uint8)
    for row, column in np.ndindex(shape):  # In reverse order, so that every seam is a false one.
        y, x = (rows - 1 - row) * height, (columns - 1 - column) * width
        top, left = 23 + row * (height + gutter), 9 + column * (width + gutter)
        picture[top : top + height, left : left + width] = photo()[::2, ::2][y:, x:][
            :height, :width
        ]
    assert find_grid(picture) == TileGrid(rows, columns, 23, 9, *box, gutter)


@pytest.mark.parametrize("shape", [(2, 2), (2, 5), (4, 3)])
def test_finds_a_few_tiles_with_gutters_and_no_margin(shape):
    puzzle = scramble(photo()[:240, :240], grid=shape, gutter=3, seed=1)
    assert find_grid(puzzle.picture) == puzzle.grid


def test_a_whole_photo_inside_a_margin_is_left_alone_and_doubted():
    picture = np.pad(photo()[::2, ::2], ((30, 30), (30, 30), (0, 0)), constant_values=255)
    result = reassemble(picture)
    assert result.doubtful and np.array_equal(result.picture, picture)


@pytest.mark.slow
def test_the_quarters_of_a_window_do_not_pass_for_its_tiles():
    puzzle, _ = in_window(eight_bit(read_picture(shared("pictures/mit432/4.png")).pixels), seed=1)
    assert find_grid(puzzle.picture) == puzzle.grid


def test_lines_that_cross_a_coarser_grid_do_not_make_it_the_grid():
    puzzle = scramble(read_picture(shared("pictures/mcgill540/2.jpg")), 56, seed=3, lines=1)
    assert find_grid(puzzle.picture) == puzzle.grid


def test_a_line_round_the_picture_does_not_draw_the_seams_aside():
    framed = np.pad(photo()[100:240:2, 150:350:2], ((1, 1), (1, 1), (0, 0)))
    assert find_tile(scramble(framed, grid=2, seed=3).picture) == (36, 51)
