"""Review one submission."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.course.assignment import Assignment
from backtrail.course.review.jigsaw import JigsawExaminer
from backtrail.course.review.queens import QueensExaminer
from backtrail.course.review.report import Finding, Review
from backtrail.course.review.tentaizu import TentaizuExaminer
from backtrail.course.sandbox.host import Guest, Host, finished
from backtrail.course.sandbox.local import local_host
from backtrail.course.submission import Submission, exercises_in

EXAMINERS = {kind.exercise: kind for kind in (TentaizuExaminer, QueensExaminer, JigsawExaminer)}

CALL_SECONDS = 5.0
MAX_CALL_SECONDS = 3600

NO_EXERCISE = (
    "No exercise was recognised: it has no function solve for a Tentaizu, no class NQueens, and no "
    "class Puzzle with p_solve. If it does answer one, say which."
)


def review_submission(
    submission: Submission,
    assignment: Assignment | None = None,
    *,
    exercise: str | None = None,
    seed: int = 0,
    seconds: float = CALL_SECONDS,
    sandbox: bool = True,
    budget: Budget | None = None,
) -> Review:
    """Check one student's code against its exercise. Any thread may call this.

    The exercise is the one that is named, or the assignment's, or else the first that the code
    answers. `seconds` is the processor time for one call of her code. With `sandbox=False` the code
    runs with your rights.
    """
    host = local_host(submission, sandbox, as_budget(budget))
    return finished(
        review_on(host, submission, assignment, exercise=exercise, seed=seed, seconds=seconds)
    )


async def review_on(
    host: Host,
    submission: Submission,
    assignment: Assignment | None = None,
    *,
    exercise: str | None = None,
    seed: int = 0,
    seconds: float = CALL_SECONDS,
    on_finding: Callable[[Finding], None] | None = None,
) -> Review:
    """The same, with guests from any host. `on_finding` hears each finding as it is made."""
    seed, file = at_least(0, seed, "The seed"), submission.name or submission.main
    if not isinstance(seconds, int | float) or not 0 < seconds <= MAX_CALL_SECONDS:
        raise InputError(f"The time for a call is over 0 and up to {MAX_CALL_SECONDS:,} s.")
    assignment = assignment or Assignment()
    exercise = Assignment(exercise or assignment.exercise).exercise
    try:
        guest = Guest(host, submission, assignment.names)
    except InputError as error:
        return no_answer(file, str(error), assignment, exercise)
    code = guest.code[submission.main]
    if not code.text.strip():
        return no_answer(file, "It holds no code.", assignment, exercise)
    if not (exercise := exercise or next(iter(exercises_in(code, assignment.names)), None)):
        return no_answer(file, NO_EXERCISE)
    examiner, findings = EXAMINERS[exercise](guest, assignment, seed, seconds), []
    with closing(guest):
        async for finding in examiner.findings():
            findings.append(finding)
            if on_finding:
                on_finding(finding)
    return Review(file, exercise, tuple(findings), tuple(guest.notes))


def no_answer(
    file: str, reason: str, assignment: Assignment | None = None, exercise: str | None = None
) -> Review:
    """The review of work with nothing to run: 0, out of the exercise's points if it is known."""
    assignment = assignment or Assignment()
    finding = Finding("an exercise is found", "fail", reason)
    if exercise := exercise or assignment.exercise:
        finding = replace(finding, points=assignment.max_score(exercise))
    return Review(file, exercise, (finding,))
