import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from backtrail import Budget
from backtrail.io.pixels import YCBCR
from backtrail.jigsaw import reassemble, scramble
from backtrail.jigsaw.tiles.deblocking import deblock
from benchmarks.jigsaw_cases import neighbours
from tests.jigsaw.samples import noise, photo, saved, through_jpeg, waves


@pytest.mark.parametrize("quality", [50, 75, 90])
@pytest.mark.parametrize(("tile", "subsampling"), [(20, "4:2:0"), (21, "4:2:0"), (20, "4:4:4")])
def test_the_steps_are_those_of_the_file_and_the_rims_come_closer(quality, tile, subsampling):
    puzzle = scramble(waves(200, 250), tile, seed=1, margin=3)
    file = Image.open(
        io.BytesIO(saved(puzzle.picture, "JPEG", quality=quality, subsampling=subsampling))
    )
    restored, coarseness = deblock(np.array(file), puzzle.grid, Budget())
    assert coarseness == pytest.approx(
        np.reshape(file.quantization[0], (8, 8))[:3, :3].mean() / 2.5
    )
    before, after = (
        np.square((puzzle.grid.cut(picture)[:, 0] - 1.0 * puzzle.tiles[:, 0]) @ YCBCR.T).mean(
            (0, 1)
        )
        for picture in (np.array(file), restored)
    )
    assert (after < 0.7 * before).all()


def test_no_steps_show_in_a_clean_or_a_cropped_picture():
    puzzle = scramble(photo(), 20, seed=1)
    assert deblock(puzzle.picture, puzzle.grid, Budget()) is None
    cropped = np.roll(through_jpeg(puzzle.picture, 75), (3, 3), (0, 1))
    assert deblock(cropped, puzzle.grid, Budget()) is None


@pytest.mark.parametrize("channels", [1, 3])
def test_small_tiles_after_coarse_compression(channels):
    puzzle = scramble(photo()[110:330, 160:360, :channels], 20, seed=1)
    result = reassemble(through_jpeg(puzzle.picture.squeeze(), 60), 20, rotated=False)
    assert neighbours(puzzle, result) > 0.9


def test_jpeg_is_undone_in_grey_which_has_no_chroma_to_bleed():
    grey = ndimage.gaussian_filter(noise(200, 240) * 4.0 - 384, 1).clip(0, 255)
    puzzle = scramble(grey.astype(np.uint8), 20, seed=1)
    assert reassemble(through_jpeg(puzzle.picture, 75), 20).tiles.coarseness > 1


@pytest.mark.parametrize("tile", [20, 32, (32, 28)])
def test_a_jpeg_from_before_the_scramble_is_left_alone(tile):
    puzzle = scramble(through_jpeg(photo(), 90), tile, seed=1)
    assert reassemble(puzzle.picture, tile).tiles.coarseness == 0
