from dataclasses import replace

import numpy as np
import pytest

from backtrail import Budget, LimitReached, jigsaw
from backtrail.jigsaw.cardboard.matching import Sides
from backtrail.jigsaw.cardboard.seams import USUAL_ERROR, Seams
from benchmarks.cardboard_cases import Card, mark
from tests.jigsaw.cardboard.boxes import PLAIN, blank, is_perfect, photo, printed, solved
from tests.support import shared, shared_records

pytestmark = pytest.mark.slow


def strays(cards):
    return [card._replace(cell=None) for card in cards]


@pytest.mark.parametrize("shape", [(1, 2), (1, 4), (2, 2), (3, 5)])
def test_a_blank_puzzle_is_solved_by_shape_and_its_frame_found(shape):
    layout, marks = solved((blank(*shape), PLAIN))
    assert is_perfect(marks)
    assert sorted(layout.shape) == sorted(shape)
    assert layout.framed
    assert not layout.doubtful


def test_colour_tells_apart_pieces_whose_cuts_repeat():
    """Every inner cut is the same half circle."""
    knob = np.r_[np.linspace(0, 0.3, 9), 0.5 - 0.17 * np.exp(1j * np.linspace(0, np.pi, 20)), 1]

    def cut(start, way, flat):
        return 80 * (start + way * (np.linspace(0, 1, 9) if flat else knob))

    def ring(r, c):
        at = complex(c, r)
        top, right = cut(at, 1, r == 0), cut(at + 1, 1j, c == 3)
        return np.r_[top, right, cut(at + 1j, 1, r == 3)[::-1], cut(at, 1j, c == 0)[::-1]]

    cards = [Card(card.print, ring(*card.cell), card.cell) for card in printed(4, 4)]
    assert is_perfect(solved((cards, PLAIN))[1])
    # In two photos, pieces of one shape are still not taken for one piece seen twice.
    assert is_perfect(solved((cards[:8], PLAIN), (cards[8:], PLAIN))[1])
    # Without the print nothing tells, and the result must own up to that.
    layout, marks = solved(([card._replace(print=blank(5, 5)[0].print) for card in cards], PLAIN))
    assert layout.doubtful
    assert not marks.wrong_but_confident


def test_missing_pieces_leave_holes_and_strays_are_set_aside():
    box = [card for card in blank(4, 5) if card.cell not in [(1, 1), (3, 4)]]
    layout, marks = solved((box + strays(blank(4, 5, seed=2)[:2]), PLAIN))
    assert is_perfect(marks)
    assert len(layout.holes) == 2
    assert [piece.number for piece in layout.set_aside] == [19, 20]


def test_the_last_piece_takes_the_last_hole_but_is_not_sure():
    inner = next(card for card in blank(4, 5, seed=2) if card.cell == (1, 1))
    box = [card for card in blank(4, 5) if card.cell != (1, 1)] + strays([inner])
    layout, marks = solved((box, PLAIN))
    assert (len(layout.placed), marks.right, marks.wrong_but_confident) == (20, marks.pairs, 0)
    assert [piece.number for piece in layout.pieces if piece.doubtful] == [20]


def test_a_part_of_a_puzzle_gives_its_groups():
    part = [c for c in blank(5, 8) if c.cell[0] in (1, 2) and c.cell[1] in (1, 2, 3, 5, 6)]
    layout, marks = solved((part, PLAIN))
    assert is_perfect(marks)
    assert [len(group) for group in layout.groups] == [6, 4]
    assert layout.doubtful
    assert not layout.holes


def test_two_halves_that_do_not_meet_are_not_pushed_into_one_frame():
    layout, marks = solved(([card for card in blank(3, 5) if card.cell[1] != 2], PLAIN))
    assert is_perfect(marks)
    assert not layout.framed


def test_pieces_of_which_no_two_are_neighbours_are_not_joined():
    layout, _ = solved(([card for card in blank(5, 5) if sum(card.cell) % 2], PLAIN))
    assert not layout.placed
    assert layout.to_json()["rows"] == 0
    assert "No two pieces" in layout.summary
    assert layout.picture(200).std() > 0


def test_two_pieces_that_choose_each_other_on_two_sides_do_not_lower_the_standard():
    seen = jigsaw.find_pieces(photo([card for card in blank(5, 5, 5) if sum(card.cell) % 2])).seen
    seams = Seams(Sides(seen, np.zeros(len(seen), bool), Budget()))
    assert seams.model.error == USUAL_ERROR  # No two are neighbours, so nothing can be learnt.


def test_pictures_may_differ_in_scale_and_show_a_piece_twice():
    layout, marks = solved((blank()[:8], PLAIN), (blank()[5:], replace(PLAIN, zoom=1.5)))
    assert is_perfect(marks)
    assert sorted(len(piece.seen) for piece in layout.pieces) == [1] * 9 + [2] * 3


def test_one_piece_a_file_each_at_its_own_scale():
    shots = [([card], replace(PLAIN, zoom=1 + k % 4 / 4)) for k, card in enumerate(blank(3, 3))]
    layout, marks = solved(*shots)
    assert is_perfect(marks)
    assert layout.guide().startswith(b"%PDF")


def test_pieces_that_lie_face_down_are_turned_over():
    layout, marks = solved(([c._replace(face_down=k < 4) for k, c in enumerate(printed())], PLAIN))
    assert is_perfect(marks)
    assert [piece.number for piece in layout.pieces if piece.face_down] == [1, 2, 3, 4]


def test_every_stage_heeds_the_budget():
    data, stages = photo(blank(2, 2)), []
    jigsaw.fit_pieces(data, budget=Budget(on_progress=lambda p: stages.append(p.stage)))
    assert len(set(stages)) > 3
    for stage in set(stages):
        budget = Budget(on_progress=lambda p, stage=stage: p.stage == stage and budget.cancel())  # noqa: B023
        with pytest.raises(LimitReached):
            jigsaw.fit_pieces(data, budget=budget)


def test_a_real_scanned_puzzle():
    layout = jigsaw.fit_pieces(shared("cardboard/toy48"))
    assert is_perfect(mark(layout.to_json(), shared_records("cardboard/toy48.jsonl")))
    assert not layout.doubtful


def test_two_pieces_that_could_only_be_exchanged_are_judged_together():
    layout = jigsaw.fit_pieces(shared("cardboard/wall6.png"))
    assert (layout.shape, len(layout.placed), layout.doubtful) == ((2, 3), 6, False)


def test_a_corner_may_be_nearly_straight():
    layout = jigsaw.fit_pieces(shared("cardboard/night30.png"))
    assert (layout.shape, sum(not piece.doubtful for piece in layout.pieces)) == ((5, 6), 30)


def test_scans_of_both_faces_count_each_piece_once():
    backs = [card._replace(face_down=True) for card in printed()]
    layout, marks = solved((backs, PLAIN), (printed(), PLAIN))
    assert is_perfect(marks)
    assert [piece.seen[0].file for piece in layout.pieces] == ["1.jpg"] * 12


def test_a_given_size_sets_the_frame_and_says_what_a_whole_box_has():
    assert jigsaw.fit_pieces(photo(blank()), size=(4, 3)).shape == (4, 3)
    summary = jigsaw.fit_pieces(photo([c for c in blank() if c.cell[1] == 0]), size=(3, 4)).summary
    assert "Among them: 2 corners, 1 edge piece and 0 inner pieces." in summary
    assert "3 by 4 has 4 corners, 6 edge pieces and 2 inner pieces." in summary


@pytest.mark.parametrize("size", [(2, 6), (4, 5), (2, 2)])
def test_a_wrong_size_is_named_and_the_puzzle_still_solved(size):
    layout = jigsaw.fit_pieces(photo(blank()), size=size)
    assert (layout.shape, len(layout.placed), layout.doubtful) == ((3, 4), 12, False)
    assert f"They do not make the {size[0]} by {size[1]} that was given." in layout.summary


def test_a_real_photo_of_dark_pieces_with_shadows():
    layout = jigsaw.fit_pieces(shared("photos/twelve.jpg"))
    assert (layout.shape, len(layout.placed), layout.doubtful) == ((3, 4), 12, False)


def test_a_real_box_of_cuts_that_are_much_alike():
    layout = jigsaw.fit_pieces(shared("photos/dark500"))
    assert (sorted(layout.shape), layout.doubtful) == ([20, 25], False)
    assert len(layout.placed) >= 495


def test_real_spots_of_glare_are_no_pieces():
    assert len(jigsaw.find_pieces(shared("photos/glare.jpg")).seen) == 4
