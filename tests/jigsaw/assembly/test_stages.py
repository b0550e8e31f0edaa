import numpy as np
import pytest

from backtrail import Budget
from backtrail.jigsaw.assembly import costs
from backtrail.jigsaw.assembly.board import Board
from backtrail.jigsaw.assembly.costs import Shortlist
from backtrail.jigsaw.assembly.edges import BOTTOM, LEFT, RIGHT, SIDES, TOP, turned
from backtrail.jigsaw.assembly.joining import Segments, weigh_links
from backtrail.jigsaw.assembly.placement import fill, framings, guess_shapes, pack
from backtrail.jigsaw.assembly.refinement import refine
from backtrail.jigsaw.tiles.grid import split
from backtrail.jigsaw.tiles.seams import PixelSeams
from tests.jigsaw.samples import photo

TRUTH = 4 * np.arange(100).reshape(10, 10)


def face(rotated=False, tile=28):
    tiles = split(photo()[100:, 120:][: 10 * tile, : 10 * tile], (tile, tile))
    return Shortlist(PixelSeams(tiles, rotated, Budget()))


@pytest.mark.parametrize("rotated", [False, True])
def test_shortlists_made_in_blocks_are_those_of_a_full_sort(rotated, monkeypatch):
    monkeypatch.setattr(costs, "BLOCK", 33)
    shortlist = face(rotated)
    seams = shortlist.seams
    for side in SIDES:
        table = seams.table(seams.edges(side), seams.mates(side))
        assert np.allclose(shortlist.costs[side::4], np.sort(table)[:, :8], atol=0.01)
        cheapest = seams.costs(seams.edges(side), shortlist.mates[side::4, 0])
        assert np.allclose(cheapest, table.min(axis=1), atol=0.01)


def test_loops_find_true_seams_that_are_not_the_cheapest():
    shortlist = face(tile=7)
    true = {(pose + RIGHT, pose + 4 + LEFT) for pose in TRUTH[:, :-1].flat}
    cheapest = set(enumerate(shortlist.mates[:, 0]))
    links = weigh_links(shortlist)
    believed = set(
        zip(links.edges[links.beliefs > 0.5], links.mates[links.beliefs > 0.5], strict=True)
    )
    assert len(true & believed) > len(true & cheapest)


def test_a_join_turns_the_smaller_segment_and_refuses_an_overlap():
    segments = Segments(face(rotated=True))
    segments.join(4 * 0 + RIGHT, 4 * 1 + LEFT)
    segments.join(4 * 1 + BOTTOM, 4 * 2 + RIGHT)
    segments.join(4 * 1 + BOTTOM, 4 * 3 + TOP)
    assert segments.grids()[0].tolist() == [[0, 4], [-1, 4 * 2 + RIGHT]]


def test_a_board_gains_the_same_any_way_up():
    shortlist = face(rotated=True)
    totals = [Board(shortlist, turned(TRUTH, turns)).total() for turns in range(4)]
    assert totals == pytest.approx([totals[0]] * 4, abs=0.1)


def test_the_frame_cuts_off_a_stray_tile():
    segment = np.pad(TRUTH, ((1, 0), (0, 0)), constant_values=-1)
    segment[0, 3], segment[5, 5] = segment[5, 5], -1
    assert guess_shapes(segment, 100)[0] == (10, 10)
    assert np.array_equal(framings(segment, (10, 10), False)[0], segment[1:])


def test_the_frame_hugs_a_segment_that_lacks_its_sky():
    assert guess_shapes(np.zeros((12, 24), int), 432)[:2] == [(18, 24), (12, 36)]


def test_packing_turns_a_segment_to_fit():
    board = Board(face(rotated=True), np.where(TRUTH < 4 * 60, TRUTH, -1))
    pack(board, [turned(TRUTH[6:], 1)])
    assert np.array_equal(board.grid, TRUTH)


def test_filling_grows_the_picture_from_its_top_row():
    board = Board(face(), np.where(TRUTH < 4 * 10, TRUTH, -1))
    fill(board)
    assert np.array_equal(board.grid, TRUTH)


@pytest.mark.parametrize("rotated", [False, True])
def test_refining_sorts_out_a_shuffled_region(rotated):
    grid = TRUTH.copy()
    grid[:6, :6] = np.random.default_rng(0).permutation(TRUTH[:6, :6].ravel()).reshape(6, 6)
    grid[:6, :6] += rotated
    assert np.array_equal(refine(Board(face(rotated), grid)).grid, TRUTH)
