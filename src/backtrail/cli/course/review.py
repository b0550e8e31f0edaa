"""`backtrail course review`."""

import re
from pathlib import Path

import click

from backtrail.cli.options import json_option, output_option, seed_option, timeout_option
from backtrail.cli.output import Status, finish, note, say, say_json
from backtrail.cli.progress import working
from backtrail.core.errors import LimitReached
from backtrail.core.words import plural

COLOURS = {"pass": "green", "FAIL": "red", "skip": "yellow"}


@click.command("review")
@click.argument("paths", nargs=-1, required=True, metavar="FILE|FOLDER|ZIP...")
@output_option("Gradescope's results, or a row of marks for each student,", "json", "csv")
@click.option(
    "--call-limit",
    type=float,
    default=5,
    show_default=True,
    metavar="SECONDS",
    help="The processor time for one call of a student's code.",
)
@json_option
@seed_option
@timeout_option
def command(
    paths: tuple[str, ...],
    output: Path | None,
    call_limit: float,
    as_json: bool,
    seed: int | None,
    timeout: float | None,
) -> None:
    """Check students' own code against each requirement of its exercise.

    Give .py files, notebooks, or a folder or zip of a class's work. The exercise is found from
    the content. A failure shows the smallest input that causes it. The exit status is 1 if a check
    failed, and 3 if none failed but one could not be made.

    This runs the code with your rights. It has limits on time, memory and output, but it is no
    sandbox: review code that you do not trust in a container or a virtual machine.

    \b
    Examples:
      backtrail course review my_solver.py
      backtrail course review class.zip -o marks.csv
    """
    from backtrail.course.classes.downloads import find_submissions
    from backtrail.course.classes.marks import save_reviews
    from backtrail.course.review.marking import review_each

    reviews, cut_short = [], None
    try:
        with working("Reviewing", timeout) as budget:
            for review in review_each(find_submissions(paths), seed or 0, call_limit, budget):
                reviews.append(review)
    except LimitReached as error:  # What is done is still shown, but a file is whole or not made.
        cut_short = error
    for review in reviews:
        if as_json:
            say_json(review.to_json())
        else:
            say(_coloured(str(review)) + "\n" * (len(reviews) > 1))
    if cut_short:
        raise cut_short
    passed = sum(review.passed for review in reviews)
    if len(reviews) > 1 and not as_json:
        say(f"{passed} of {plural(len(reviews), 'submission')} passed every check.")
    if output:
        save_reviews(reviews, output)
        note(f"Wrote {output}.")
    if any(review.failed for review in reviews):
        finish(Status.ANSWERED_NO)
    finish(Status.ANSWERED if passed == len(reviews) else Status.LIMIT_REACHED)


def _coloured(report: str) -> str:
    marks = rf"(?m)(?<=^  )({'|'.join(COLOURS)})(?=  )"
    return re.sub(marks, lambda mark: click.style(mark[0], fg=COLOURS[mark[0]]), report)
