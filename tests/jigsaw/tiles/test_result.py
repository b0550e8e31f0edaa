import numpy as np
import pytest

from backtrail import InputError
from backtrail.jigsaw import Pin, read_picture, reassemble, scramble
from tests.jigsaw.samples import waves


@pytest.fixture(scope="module")
def result():
    return reassemble(scramble(waves(), 16, seed=1, margin=4).picture)


def test_a_swap_is_judged_and_can_be_undone(result):
    swapped = result.swap((0, 0), (3, 4))
    assert np.array_equal(swapped.cropped[:16, :16], waves()[48:64, 64:80])
    assert ((3, 4), (3, 5)) in swapped.doubtful_seams and not result.doubtful_seams
    assert np.array_equal(swapped.swap((3, 4), (0, 0)).picture, result.picture)


def test_one_tile_is_turned_or_mirrored_as_it_lies(result):
    changed = result.turn((1, 1)).mirror((1, 1))
    assert np.array_equal(changed.cropped[16:32, 16:32], np.fliplr(np.rot90(waves()[16:32, 16:32])))


@pytest.mark.parametrize("tile", [(16, 16), (16, 32)])
@pytest.mark.parametrize("turns", [1, 2, -1])
def test_the_whole_is_turned_and_can_be_solved_on_from_there(tile, turns):
    turned = reassemble(scramble(waves(), tile, seed=1).picture).turn_whole(turns)
    assert np.array_equal(turned.picture, np.rot90(waves(), turns))
    assert np.array_equal(turned.solve_again([(0, 0)]).picture, turned.picture)


def test_solving_again_mends_all_that_is_not_pinned(result):
    spoiled = result.swap((0, 0), (3, 4)).swap((5, 5), (2, 2))
    assert np.array_equal(spoiled.solve_again([(1, 1)]).picture, result.picture)
    kept = spoiled.solve_again([(0, 0), (3, 4), (1, 1), (4, 6)])
    assert np.array_equal(kept.picture, result.swap((0, 0), (3, 4)).picture)


def test_one_pin_brings_its_whole_part_along():
    picture = waves() // 4
    picture[:, 64:] += 190  # Now nothing says which half goes on the left.
    puzzle = scramble(picture, 16, seed=1)
    first = int(puzzle.origins.argmin())
    for column in (0, 4):
        result = reassemble(puzzle.picture, 16, pinned=[Pin(first, (0, column))])
        assert np.array_equal(result.picture, np.roll(picture, 16 * column, axis=1))


def test_placements_alone_give_the_picture_again(result):
    puzzle = scramble(waves(), 16, seed=1, margin=4).picture
    changed = result.swap((0, 0), (3, 4)).turn((2, 2))
    again = reassemble(puzzle, grid=result.grid, pinned=changed.placements)
    assert np.array_equal(again.picture, changed.picture)


@pytest.mark.parametrize(
    ("pins", "cause"),
    [
        ([Pin(0, (9, 0))], "no cell"),
        ([Pin(48, (0, 0))], "no tile 48"),
        ([Pin(0, (0, 0)), Pin(0, (0, 1))], "pinned twice"),
        ([(0, 0)], "as a `Pin`"),
    ],
)
def test_a_bad_pin_is_named(pins, cause):
    with pytest.raises(InputError, match=cause):
        reassemble(waves(), 16, pinned=pins)


@pytest.mark.parametrize(("name", "start"), [("a.gif", b"GIF"), ("a.pdf", b"%PDF")])
def test_a_result_saves_itself(result, tmp_path, name, start):
    result.save(tmp_path / name)
    result.save(tmp_path / "a.png")
    assert (tmp_path / name).read_bytes().startswith(start)
    assert np.array_equal(read_picture(tmp_path / "a.png"), result.picture)
