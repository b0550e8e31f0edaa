"""`backtrail course review`."""

import re
from pathlib import Path

import click

from backtrail import course
from backtrail.cli.course._assignment import assignment_options, sandbox_option
from backtrail.cli.options import json_option, output_option, seed_option, timeout_option
from backtrail.cli.output import Status, finish, note, say, say_json
from backtrail.cli.progress import working
from backtrail.core.errors import InputError
from backtrail.core.words import visible

COLOURS = {"pass": "green", "FAIL": "red", "skip": "yellow"}


@click.command("review")
@click.argument("paths", nargs=-1, required=True, metavar="FILE|FOLDER|ZIP...")
@output_option("the marks, or one student's results for Gradescope,", "csv", "json")
@click.option("--roster", metavar="FILE", help="The class list. A gradebook is filled in as -o.")
@click.option("--column", metavar="TEXT", help="Part of the marks' heading in Canvas's gradebook.")
@click.option(
    "--feedback",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write a page for each student, and an overview.",
)
@assignment_options
@click.option(
    "--call-limit",
    type=float,
    default=5,
    show_default=True,
    metavar="SECONDS",
    help="The time for one call of a student's code.",
)
@sandbox_option
@json_option
@seed_option
@timeout_option
def command(
    paths: tuple[str, ...],
    output: Path | None,
    roster: str | None,
    column: str | None,
    feedback: Path | None,
    exercise: str | None,
    assignment: str | None,
    call_limit: float,
    no_sandbox: bool,
    as_json: bool,
    seed: int | None,
    timeout: float | None,
) -> None:
    """Check students' own code against each requirement of its exercise, in a sandbox.

    Give .py files, notebooks, or a class's work as Canvas, Moodle, Blackboard, Gradescope, GitHub
    Classroom or Google Classroom gives it. A failure shows the smallest input that causes it. The
    exit status is 1 if a check failed, and 3 if none failed but one could not be made.

    \b
    Examples:
      backtrail course review my_solver.py
      backtrail course review download.zip --roster grades.csv -o marks.csv --feedback pages
    """
    for_gradescope = output is not None and output.suffix.lower() == ".json"
    if roster and for_gradescope:
        raise InputError("A .json file holds one student's result. For a class, end -o in .csv.")
    if column and not roster:
        raise InputError("A column is one of a gradebook's. Give that too.", option="roster")
    if feedback:
        from backtrail.render.course.feedback import check_folder, save_pages

        check_folder(feedback)
    with working("Reviewing", timeout) as budget:
        result = course.review_class(
            paths,
            course.as_assignment(assignment, exercise),
            roster=roster,
            column=column,
            one_student=for_gradescope,
            seed=seed or 0,
            seconds=call_limit,
            sandbox=not no_sandbox,
            budget=budget,
        )
    remarks = list(result.notes)
    files = [file for review in result.reviews for file in review.files]
    if not result.exercises and any(file.endswith((".py", ".ipynb")) for file in files):
        remarks += ["If this is an answer to one of the exercises, name that with --exercise."]
    if output and result.students:
        remarks += [" ".join([f"Wrote {output}.", *course.save_marks(result, output)])]
    if feedback and result.students:
        remarks += save_pages(result, feedback)
    if as_json:
        for review in result.reviews:
            say_json(review.to_json())
    else:
        _show(result, in_full=len(result.students) == 1 or not (output or feedback))
    for remark in remarks:
        note(visible(remark))
    if result.stopped:
        raise result.stopped
    if any(review.failed for review in result.reviews):
        finish(Status.ANSWERED_NO)
    passed = all(review.passed for review in result.reviews)
    finish(Status.ANSWERED if passed else Status.LIMIT_REACHED, complete=True)


def _show(result: "course.ClassReview", in_full: bool) -> None:
    """The reports, and for a class a line for each student."""
    is_class = len(result.reviews) > 1
    for review in result.reviews:
        if in_full and review.file:
            say(_coloured(str(review)) + "\n" * is_class)
    width = min(40, max((len(review.who) for review in result.reviews), default=0))
    for review in result.reviews:
        if is_class:
            remarks = ["late"] * review.late + [course.FLAGS["absent"]] * ("absent" in review.flags)
            score = f"{review.score:4g} of {review.max_score:g}  {review.exercise or ''}"
            line = f"{review.who:{width}} {score}  {'; '.join(remarks + review.reasons_to_look)}"
            say(visible(line.rstrip()))
        elif review.similar_to:
            say("  note  It is very like the model answer.")
    if is_class:
        say(result.summary)


def _coloured(report: str) -> str:
    marks = rf"(?m)(?<=^  )({'|'.join(COLOURS)})(?=  )"
    return re.sub(marks, lambda mark: click.style(mark[0], fg=COLOURS[mark[0]]), report)
