"""A result is right, or it is doubtful."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from backtrail.jigsaw import read_picture, reassemble, reassemble_tiles, scramble
from tests.jigsaw.samples import noise, photo
from tests.support import shared


def cartoon():
    """A head on a gradient, whose left and right borders match more exactly than any true seam."""
    picture = (
        np.linspace((200, 140, 220), (220, 80, 150), 128)[:, None].repeat(128, 1).astype(np.uint8)
    )
    inside = np.hypot(*np.ogrid[-64:64, -64:64]) < 58
    picture[inside] = photo()[80:336:2, 130:386:2][inside]
    return picture


@pytest.mark.parametrize("grid", [2, 4])
def test_flat_borders_do_not_wrap_the_picture_round(grid):
    result = reassemble(scramble(cartoon(), grid=grid, seed=3).picture)
    assert np.array_equal(result.picture, cartoon()) and not result.doubtful


def test_a_picture_that_fits_as_well_when_shifted_is_doubtful():
    seamless = ndimage.gaussian_filter(noise(64, 128, 3) * 1.0, (3, 3, 0), mode="wrap")
    result = reassemble_tiles(scramble(seamless, 32, seed=1).tiles, (2, 4), rotated=False)
    assert result.confident_share > 0.8 and result.doubt == "wrapped" == result.to_json()["doubt"]


def test_halves_that_could_change_places_are_doubtful():
    pattern = np.pad(photo()[150:214, 200:264], ((0, 0), (0, 64), (0, 0)), "symmetric")
    pattern[20:40, 8:24] = 255  # Now the halves can be told apart, but not by their seams.
    result = reassemble_tiles(scramble(pattern, 32, seed=1).tiles, (2, 4), rotated=False)
    assert result.confident_share > 0.8 and result.doubt == "loose_parts"


def test_a_drawing_whose_own_edge_lies_on_a_seam_is_not_trusted_when_shifted():
    drawing = np.full((160, 160, 3), 255, np.uint8)
    drawing[40:105, 15:145] = photo()[150:215, 190:320]
    result = reassemble(scramble(drawing, 40, seed=1).picture, 40)
    assert result.doubt == "wrapped"


@pytest.mark.parametrize("side", [2, 4, 8])
def test_real_cartoons(side):
    result = reassemble(read_picture(shared(f"scrambles/cartoons/{side}x{side}.jpg")))
    original = Image.open(shared(f"scrambles/cartoons/{side}x{side}-original.png")).convert("RGB")
    change = result.picture - np.array(original.resize((224, 224)), float)
    assert np.abs(result.grid.cut(change)).mean(axis=(1, 2, 3)).max() < 12


@pytest.mark.slow
def test_a_grid_that_straight_edges_suggest_is_not_trusted():
    window = Image.fromarray(cartoon()).resize((210, 150))
    pen = ImageDraw.Draw(window)
    for left in (12, 62, 112, 162):
        pen.rectangle((left, 0, left + 24, 149), "white" if left % 100 == 12 else "navy")
    result = reassemble(scramble(np.array(window), grid=(2, 2), seed=3).picture)
    assert result.doubtful or np.array_equal(result.picture, window)


@pytest.mark.slow
@pytest.mark.parametrize(("top", "left", "side"), [(131, 170, 4), (203, 97, 6)])
def test_a_scrambled_part_of_a_picture(top, left, side):
    picture, part = photo().copy(), np.s_[top : top + 32 * side, left : left + 32 * side]
    picture[part] = scramble(picture[part], 32, seed=1).picture
    assert np.array_equal(reassemble(picture).picture, photo())


@pytest.mark.parametrize("tile", [(52, 53), (37, 35), (27, 29)])
def test_oblongs_that_are_nearly_square(tile):
    picture = photo()[150:, 150:][: 3 * tile[0], : 3 * tile[1]]
    assert np.array_equal(reassemble(scramble(picture, tile, seed=1).picture).picture, picture)


def test_bands_that_could_change_places_are_doubtful():
    picture = photo()[100:260, 160:320].copy()
    for line in (40, 80, 120):  # Every seam on these lines is good, and they are all the same.
        picture[line - 4 : line + 4] = photo()[300, 160:320]
    result = reassemble_tiles(scramble(picture, 40, seed=1).tiles, 4, rotated=False)
    assert result.doubt == "loose_parts"


@pytest.mark.parametrize(("bottom", "doubt"), [(90, "wrapped"), (100, "weak_seams")])
def test_a_figure_that_fits_in_any_column_is_doubtful(bottom, doubt):
    drawing = Image.new("RGB", (120, 120), "white")
    ImageDraw.Draw(drawing).ellipse((42, 20, 78, bottom), "black")
    assert reassemble(scramble(np.array(drawing), 40, seed=1).picture, 40).doubt == doubt
