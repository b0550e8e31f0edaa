"""`course.check`, in a real IPython shell."""

import pytest

from backtrail import InputError, course
from backtrail.answers.jigsaw import Puzzle
from tests.course.review.examining import changed, right

pytestmark = pytest.mark.slow


def test_the_latest_definitions_are_reviewed_and_shown(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    cells = [
        "from backtrail import course",
        changed("tentaizu_hint_by_hint_set", "(r + a, c + b)", "(r + a, c + c)").split("\nname =")[
            0
        ],
        "course.check(Solve)",
        "1 / 0",
        "%%time\n" + right("tentaizu_hint_by_hint_set").split("\nname =")[0],
        "course.check(Solve)",
    ]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.execute(book, cwd=str(tmp_path), allow_errors=True)
    before, after = (book.cells[index].outputs[-1]["data"]["text/plain"] for index in (2, 5))
    assert "FAIL  other boards" in before
    assert after.startswith("Solve: tentaizu, 20 of 20 points")


def test_outside_a_notebook_the_module_is_read():
    review = course.check(Puzzle)
    assert (review.exercise, review.passed) == ("jigsaw", True)

    def my_solver(puzzle):
        return puzzle[7]

    assert course.check(my_solver).checks[1].place.text == "return puzzle[7]"


def test_a_result_is_no_answer():
    with pytest.raises(InputError, match="the function or the class itself"):
        course.check([(0, 1)])
