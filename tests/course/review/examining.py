"""Review a text, whole or for one check."""

from backtrail import course
from backtrail.course.assignment import POINTS
from tests.support import ROOT

SUBMISSIONS = ROOT / "benchmarks" / "submissions"


def right(name):
    return (SUBMISSIONS / f"{name}.py.txt").read_text("utf-8")


def changed(name, *replacements):
    """A right submission with each (old, new) pair of texts exchanged."""
    text = right(name)
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def reviewed(text, assignment=None, others=None, **settings):
    files = {"hers.py": text.encode(), **(others or {})}
    return course.review_submission(course.Submission(files, "hers.py"), assignment, **settings)


def finding(text, name, **settings):
    """One check alone, since the others are worth nothing. Those that it needs are made too."""
    exercise = next(each for each in POINTS if name in POINTS[each])
    if sum(name in checks for checks in POINTS.values()) > 1:
        [(exercise, _)] = course.find_answers({"hers.py": text.encode()})
    points = dict.fromkeys(POINTS[exercise], 0) | {name: 1}
    [found] = reviewed(text, course.Assignment(exercise, points=points), **settings).checks
    return found
