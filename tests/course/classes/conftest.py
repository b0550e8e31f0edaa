import time

import pytest

from backtrail import course


@pytest.fixture
def without_running(monkeypatch):
    """In place of the sandbox, code passes if it says `good`, and in part if it says `half`."""

    def review(submission, assignment, *, exercise, **settings):
        text = submission.files[submission.main].decode()
        while "endless" in text:
            settings["budget"].check()
            time.sleep(0.01)
        half = assignment.max_score(exercise) / 2
        first = "pass" if "good" in text or "half" in text else "fail"
        second = "pass" if "good" in text else "skip" if "unsure" in text else "fail"
        checks = (
            course.Finding("first", first, "", points=half),
            course.Finding("second", second, "", points=half, by_hand=second == "skip"),
        )
        return course.Review(submission.name, exercise, checks)

    monkeypatch.setattr("backtrail.course.classes.marking.review_submission", review)
