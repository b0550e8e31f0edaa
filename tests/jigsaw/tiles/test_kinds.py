"""Scrambles as people have them."""

import json

import numpy as np
import pytest
from PIL import Image

from backtrail import InputError
from backtrail.jigsaw import (
    TileGrid,
    read_folder,
    read_picture,
    reassemble,
    reassemble_tiles,
    scramble,
)
from backtrail.jigsaw.assembly.edges import compose, oriented
from tests.jigsaw.samples import noise, photo, printed_page, saved, through_jpeg, waves, zipped
from tests.support import shared


def face():
    return photo()[90:330, 110:390]


def is_solved(puzzle, result):
    return np.array_equal(puzzle.origins[result.layout.grid].ravel(), np.sort(puzzle.origins))


def any_way_up(picture, original):
    return any(np.array_equal(oriented(picture, way), original) for way in range(8))


@pytest.mark.parametrize(
    "kind",
    [{"margin": 7}, {"margin": 40}, {"gutter": 1}, {"gutter": 6, "margin": 13}, {"lines": 3}],
    ids=str,
)
def test_the_grid_is_found_exactly_and_what_is_round_it_stays(kind):
    puzzle = scramble(face(), 40, seed=1, **kind)
    result = reassemble(puzzle.picture)
    assert result.grid == puzzle.grid == TileGrid(**result.to_json()["grid"])
    assert is_solved(puzzle, result) and not result.doubtful
    outside = puzzle.grid.paste(0 * result.cropped, np.ones_like(puzzle.picture)) == 1
    assert np.array_equal(result.picture[outside], puzzle.picture[outside])
    assert "lines" in kind or np.array_equal(result.crop().picture, face())


@pytest.mark.parametrize("scale", [0.83, 1.37])
def test_a_rescaled_picture(scale):
    puzzle = scramble(face(), 40, seed=1, scale=scale)
    result = reassemble(puzzle.picture)
    assert is_solved(puzzle, result) and result.picture.shape == puzzle.picture.shape
    wanted = np.array(Image.fromarray(face()).resize(puzzle.picture.shape[1::-1]), float)
    assert np.abs(result.picture - wanted).mean() < 8


def test_an_empty_cell_is_a_hole_that_keeps_its_colour():
    result = reassemble(scramble(face(), 40, seed=1, empty=True, margin=9).picture)
    wanted = face().copy()
    wanted[-40:, -40:] = 255
    assert result.holes == [(5, 6)] and np.array_equal(result.cropped, wanted)


def test_a_grid_given_by_hand_is_used_and_checked():
    puzzle = scramble(waves(), 32, seed=1, margin=5, gutter=2)
    grid = TileGrid(3, 4, top=5, left=5, height=100, width=134, gutter=2)
    assert np.array_equal(reassemble(puzzle.picture, grid=grid).cropped, waves())
    with pytest.raises(InputError, match="reaches out"):
        reassemble(waves(), grid=grid)
    with pytest.raises(InputError, match="top must be"):
        TileGrid(3, 4, float("nan"), 0, 10, 10)


@pytest.mark.parametrize(("rotated", "mirrored"), [(True, False), (False, True), (True, True)])
def test_turns_are_found_out_and_mirrors_undone(rotated, mirrored):
    puzzle = scramble(face()[:200, :200], 40, seed=2, rotated=rotated, mirrored=mirrored)
    result = reassemble(puzzle.picture, mirrored=mirrored)
    assert any_way_up(result.picture, face()[:200, :200])
    assert result.rotated == rotated == ("found to be turned" in result.summary)


def test_upright_forbids_turns():
    result = reassemble(scramble(waves(), 32, seed=2, rotated=True).picture, 32, rotated=False)
    assert result.doubtful and not result.layout.turns.any()


def test_two_ways_in_turn_are_one():
    tile = noise(3, 3)
    for first, second in np.ndindex(8, 8):
        both = oriented(oriented(tile, first), second)
        assert np.array_equal(both, oriented(tile, int(compose(first, second))))


def test_a_zip_of_uneven_oblongs_that_are_turned():
    picture = face()[:161, :243]
    tiles = [part for row in np.array_split(picture, 2) for part in np.array_split(row, 2, axis=1)]
    files = [(f"in/{i}.png", saved(np.rot90(tile, i))) for i, tile in enumerate(tiles)]
    folder = read_folder(zipped([*files, ("in/notes.txt", b"hello")]))
    assert list(folder.skipped) == ["notes.txt"]
    result = reassemble_tiles(folder)
    assert len({(step.turns + int(step.source[0])) % 4 for step in result.placements}) == 1
    upright = result.turn_whole(-next(p.turns for p in result.placements if p.source == "0.png"))
    assert upright.layout.grid.tolist() == [[0, 1], [2, 3]] and not result.doubtful
    with pytest.raises(InputError, match="over the limit"):
        read_folder(files, max_pixels=1000)


@pytest.mark.slow
def test_a_shredded_page():
    page = printed_page(400, 384)
    result = reassemble_tiles(scramble(page, (100, 48), seed=1).tiles)
    assert np.array_equal(result.picture[..., 0], page) and not result.doubtful


@pytest.mark.slow
def test_strips_do_not_wrap_round_at_the_margins():
    puzzle = scramble(printed_page(), (600, 40), seed=1)
    assert np.array_equal(reassemble_tiles(puzzle.tiles).picture[..., 0], printed_page())


@pytest.mark.parametrize("part", [np.s_[:, :], np.s_[13:205, 30:254]], ids=["same", "wider"])
def test_a_reference_places_tiles_whose_seams_say_nothing(part):
    picture = np.array(Image.fromarray(noise(60, 70, 3)).resize((280, 240)))
    arch = np.tile(np.sin(np.linspace(0, np.pi, 16)) ** 2, 14)
    shown = picture[part][:192, :224]
    shown[:] = 128 + (shown - 128.0) * np.outer(arch[:192], arch)[..., None]  # Every edge is grey.
    tiles = scramble(shown, 16, seed=1)
    reference = through_jpeg(np.array(Image.fromarray(picture).resize((210, 180))), 85)
    result = reassemble(tiles.picture, 16, False, reference=reference)
    assert is_solved(tiles, result) and not result.doubtful
    assert result.to_json()["reference"] == "used"


@pytest.mark.slow
def test_a_reference_says_which_way_up_and_may_show_only_a_part():
    puzzle = scramble(face(), 40, seed=3, rotated=True)
    result = reassemble_tiles(puzzle.tiles, reference=face()[25:, :-50])
    assert np.array_equal(result.picture, face()) and result.guided


def test_another_picture_is_said_not_to_match():
    puzzle = scramble(face(), 40, seed=1)
    result = reassemble(puzzle.picture, reference=waves())
    assert "does not match" in result.summary and np.array_equal(result.picture, face())


def test_parts_that_could_lie_anywhere_on_a_flat_background_are_doubtful():
    picture = np.full((192, 256, 3), 255, np.uint8)
    picture[8:88, 8:104] = waves()[:80, :96]
    assert reassemble(scramble(picture, 16, seed=1).picture, 16).doubtful
    picture[104:184, 136:232] = face()[:80, :96]
    assert reassemble(scramble(picture, 16, seed=1).picture, 16).doubt == "loose_parts"


def test_a_handful_of_strangers_is_doubtful_and_nothing_moved_is_said():
    strangers = [photo()[y : y + 50, x : x + 50] for y in (150, 420) for x in (60, 260)]
    assert reassemble_tiles(strangers).doubtful
    assert "Nothing moved" in reassemble(waves(), 32).summary


@pytest.mark.parametrize(("name", "shape"), [("window.png", (4, 4)), ("gutters.png", (5, 5))])
@pytest.mark.slow
def test_real_screenshots(name, shape):
    result = reassemble(read_picture(shared(f"scrambles/{name}")))
    assert result.shape == shape and not result.doubtful and not result.rotated
    assert result.holes == [(shape[0] - 1, shape[1] - 1)]


@pytest.mark.parametrize("name", ["four-turned-a", "four-turned-b", "four-uneven"])
def test_real_folders(name):
    result = reassemble_tiles(read_folder(shared(f"scrambles/{name}")))
    assert result.shape == (2, 2) and result.rotated and not result.doubtful


@pytest.mark.slow
def test_real_strips():
    result = reassemble_tiles(read_folder(shared("scrambles/strips.zip")))
    assert result.layout.grid.tolist() == json.loads(shared("scrambles/strips.json").read_text())
