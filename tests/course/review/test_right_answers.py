"""Right answers pass, in every style."""

import pytest

from backtrail.course.assignment import POINTS
from tests.course.review.examining import SUBMISSIONS, reviewed
from tests.support import ROOT

pytestmark = pytest.mark.slow

MODEL_ANSWERS = sorted((ROOT / "src" / "backtrail" / "answers").glob("[!_]*.py"))


@pytest.mark.parametrize(
    "path", [*MODEL_ANSWERS, *sorted(SUBMISSIONS.iterdir())], ids=lambda path: path.name
)
def test_a_right_answer_passes_every_check(path):
    review = reviewed(path.read_text("utf-8"), seconds=60)
    assert review.passed, str(review)
    assert review.score == review.max_score == sum(POINTS[review.exercise].values())
