"""Reviews as Gradescope's results.json, and as a table of marks."""

import csv
import io
import json
import re
from collections.abc import Sequence

from backtrail.course.review.report import Review
from backtrail.io import PathLike
from backtrail.io.writing import atomic_write, output_format

FORMATS = ("json", "csv")


def save_reviews(reviews: Sequence[Review], path: PathLike) -> None:
    """Write Gradescope's autograder format to a .json file, or a row a student to a .csv file."""
    is_json = output_format(path, FORMATS) == "json"
    # Excel takes a CSV file for UTF-8 only if it begins with a byte order mark.
    data = (
        _gradescope(reviews).encode() if is_json else _marks(reviews).encode("utf-8-sig", "replace")
    )
    with atomic_write(path) as stream:
        stream.write(data)


def _gradescope(reviews: Sequence[Review]) -> str:
    tests = [
        {
            "name": f"{review.file} ({review.exercise}): " * (len(reviews) > 1) + check.name,
            "score": int(check.status == "pass"),
            "max_score": 1,
            "status": "passed" if check.status == "pass" else "failed",
            "output": "Skipped. " * (check.status == "skip") + check.message,
            "output_format": "text",
            "visibility": "visible",
        }
        for review in reviews
        for check in review.checks
    ]
    summary = [line for r in reviews for line in (f"{r.file}: {r.summary}", *r.notes)]
    score = sum(review.score for review in reviews)
    results = {
        "score": score,
        "output": "\n".join(summary),
        "output_format": "text",
        "tests": tests,
    }
    return json.dumps(results, indent=2) + "\n"


def _marks(reviews: Sequence[Review]) -> str:
    names = list(dict.fromkeys(check.name for review in reviews for check in review.checks))
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["file", "exercise", "passed", "score", "max_score", "slow", *names, "notes"])
    for review in reviews:
        statuses = {check.name: check.status for check in review.checks}
        table.writerow(
            [
                _as_text(review.file),
                review.exercise,
                "yes" if review.passed else "no",
                review.score,
                review.max_score,
                "yes" if review.slow else "no",
                *map(statuses.get, names),
                _as_text(" ".join(review.notes)),
            ]
        )
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A cell that a spreadsheet takes for neither a formula, a number nor a date.

    >>> _as_text("=1+1.py"), _as_text("ann.py")
    ("'=1+1.py", 'ann.py')
    """
    cell = "".join(character if character.isprintable() else " " for character in cell)
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after each.
    cell = re.sub(r';(?=[\s"]*[=+\-@])', ";'", cell)
    return f"'{cell}" if re.match(r"\s*([=+\-@]|[\d\s.,:/eE%-]+$)", cell) else cell
