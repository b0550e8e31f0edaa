import io
import re

import pytest
from matplotlib.colors import to_rgb
from pypdf import PdfReader

from backtrail import InputError, LimitReached
from backtrail.core.budget import Budget
from backtrail.render.figures import GOLD
from backtrail.render.tentaizu import book
from backtrail.tentaizu import Board, explain, generate_many, make_book
from tests.tentaizu import oracles

TINY = Board(["1.", "??"], 1)


def pages_of(data):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(data)).pages]


def test_a_book_has_rules_graded_puzzles_and_answers():
    data = make_book(
        [Board(oracles.CLASSIC), *[TINY] * 5, Board([".1.1."])], "Cafe\u0301: $1 or $2"
    )
    cover, first, second, answers = pages_of(data)
    assert "Café: $1 or $2 7 puzzles · easy to hard · answers from page 4 The rules" in cover
    assert "A dark cell" in cover
    assert re.findall(r"(\w+) · (\d+) star", first) == [("hard", "10")] + [("easy", "1")] * 5
    assert "7 several solutions · any number of stars" in second
    assert re.match("Answers.* 1 10 stars.* 7 one of several", answers)
    assert b"/Subtype /Image" not in data


@pytest.mark.parametrize("total", [1, None])
def test_the_rules_speak_of_a_total_only_if_a_puzzle_has_one(total):
    cover, _ = pages_of(make_book([Board(["1."], total)], answers="none"))
    assert ("The total above" in cover) == ("A puzzle with 4 stars" in cover) == (total == 1)
    assert ("has no total" in cover) == (total is None)


def test_only_the_answers_show_stars():
    gold = " ".join(f"{part:.3f}" for part in to_rgb(GOLD)).encode()
    _, *pages = PdfReader(io.BytesIO(make_book([Board(oracles.CLASSIC), TINY]))).pages
    assert [page.get_contents().get_data().count(gold) for page in pages] == [0, 11]


def test_the_examples_are_sound():
    for board in (book.EXAMPLE, book.EXAMPLE_WITHOUT_TOTAL, *book.TECHNIQUES):
        assert len(oracles.brute_force(board)) == 1
    assert oracles.is_solution(book.EMBLEM, oracles.holding(book.EMBLEM, "*"))
    assert [explain(board)[0].rule for board in book.TECHNIQUES] == [1, 2, 3, 4]


@pytest.mark.slow
def test_a_graded_book_climbs_section_by_section():
    boards = [Board([".1.1."]), *generate_many(10, grade=["easy", "hard"], seed=1)][::-1]
    data = make_book(boards, paper="a5", graded=True)
    pages, reader = pages_of(data), PdfReader(io.BytesIO(data))
    marks = {item.title: reader.get_destination_page_number(item) + 1 for item in reader.outline}
    sections = {"Techniques": 3, "Easy": 4, "Hard": 6, "Several solutions": 8, "Answers": 9}
    assert marks == {"Contents and rules": 2} | sections
    for name, number in sections.items():
        assert name in pages[number - 1]
        assert re.search(rf"{name}( puzzles? [\d–]+(, difficulty \S+)?)? {number} ", pages[1])
    assert "Suppose r2c1 is a star." in pages[2]
    assert "The board has only three stars, and the 3 at r3c2 needs them all." in pages[2]
    climb = re.findall(r"difficulty (\S+) · answer on page 9", " ".join(pages))
    assert (len(climb), climb) == (10, sorted(climb))
    assert [round(side * 25.4 / 72) for side in reader.pages[0].mediabox[2:]] == [148, 210]


def test_the_answers_can_be_left_out_or_stand_alone():
    cover, puzzles = pages_of(make_book([TINY], answers="none"))
    assert "answer" not in (cover + puzzles).lower()
    (answers,) = pages_of(make_book([TINY], answers="only", graded=True))
    assert answers.startswith("Answers")


@pytest.mark.slow
def test_large_boards_get_more_room_unless_told_otherwise():
    large = [Board(["0" * 20] * 20)] * 2
    assert "answers from page 4" in pages_of(make_book(large))[0]
    assert "answers from page 3" in pages_of(make_book(large, per_page=2))[0]


@pytest.mark.parametrize(
    ("boards", "options", "message"),
    [
        ([TINY, Board(["4.", ".."])], {}, "Puzzle 2 .* has no solution"),
        ([], {}, "at least one"),
        (TINY, {}, "list of boards"),
        ([TINY] * 2001, {}, "at most 2,000"),
        ([TINY], {"paper": "A3"}, "A4, A5 or Letter"),
        ([TINY], {"answers": "front"}, "'back', 'none' or 'only'"),
        ([TINY], {"per_page": 5}, "A page holds"),
        ([TINY], {"title": "x" * 401}, "over the limit"),
        ([TINY], {"title": "\U000e0fff"}, r"U\+E0FFF"),
    ],
)
def test_bad_requests(boards, options, message):
    with pytest.raises(InputError, match=message):
        make_book(boards, **options)


def test_a_budget_stops_the_book():
    with pytest.raises(LimitReached):
        make_book([TINY], budget=Budget(0))
