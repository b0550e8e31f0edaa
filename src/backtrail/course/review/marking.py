"""Review submissions, each in a process of its own, as many at once as there are cores."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import lru_cache
from typing import Any

from backtrail.core.budget import POLL_SECONDS, Budget, as_budget
from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.course.classes.downloads import Found, Unreadable, find_submissions
from backtrail.course.exercises import exercises_in
from backtrail.course.program import CALL_SECONDS
from backtrail.course.review.examiner import LOADS, Examiner, needs_first
from backtrail.course.review.jigsaw_checks import JigsawExaminer
from backtrail.course.review.queen_checks import QueensExaminer
from backtrail.course.review.report import Finding, Review
from backtrail.course.review.star_checks import TentaizuExaminer
from backtrail.course.runner import ChildDied, run_apart
from backtrail.course.source import StudentCode
from backtrail.io import PathLike

EXAMINERS: dict[str, type[Examiner]] = {
    "tentaizu": TentaizuExaminer,
    "queens": QueensExaminer,
    "jigsaw": JigsawExaminer,
}
MOST_AT_ONCE = 8  # Each may take a gigabyte.
MOST_DEATHS = 3
LONGEST_CALL_SECONDS = 3600

NO_EXERCISE = (
    "It answers none of the exercises: it defines no function solve, no class NQueens and no "
    "class Puzzle with p_solve."
)


def review_files(
    paths: PathLike | Iterable[PathLike],
    *,
    seed: int = 0,
    seconds: float = CALL_SECONDS,
    budget: Budget | None = None,
) -> list[Review]:
    """Check students' code against its exercise: one `Review` for each answer that is found.

    A path is a .py file, a notebook, a folder or a zip. `seconds` is the processor time for one
    call of a student's code. The code runs with your rights: this is no sandbox.
    """
    listed = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not all(isinstance(path, str | os.PathLike) for path in listed):
        raise InputError("Give the path of a file, a folder or a zip, or a list of paths.")
    return list(review_each(find_submissions(listed), seed, seconds, as_budget(budget)))


def review_each(found: list[Found], seed: int, seconds: float, budget: Budget) -> Iterator[Review]:
    """The reviews in the order of the submissions, each as soon as it is ready."""
    seed = at_least(0, seed, "The seed")
    if not isinstance(seconds, int | float) or not 0 < seconds <= LONGEST_CALL_SECONDS:
        raise InputError(f"The time for a call is over 0 and up to {LONGEST_CALL_SECONDS:,} s.")
    workers = Budget()
    with ThreadPoolExecutor(min(_cores(), MOST_AT_ONCE)) as pool:
        try:
            jobs = [
                pool.submit(
                    _review, each, exercise, seed, seconds, _inputs(exercise, seed), workers
                )
                for each in found
                for exercise in _exercises(each)
            ]
            for done, job in enumerate(jobs):
                budget.report("Reviewing", done, len(jobs))
                while not wait([job], POLL_SECONDS).done:
                    budget.check()
                yield job.result()
        finally:
            workers.cancel()
            pool.shutdown(cancel_futures=True)


def _exercises(found: Found) -> list[str | None]:
    return [*(exercises_in(found) if isinstance(found, StudentCode) else ())] or [None]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@lru_cache(maxsize=8)
def _inputs(exercise: str | None, seed: int) -> Any:
    return EXAMINERS[exercise].make_inputs(seed) if exercise else None


def _review(
    code: Found, exercise: str | None, seed: int, seconds: float, inputs: Any, budget: Budget
) -> Review:
    """If a check kills the process, that check fails, and a new process makes the rest."""
    if isinstance(code, Unreadable) or exercise is None:
        reason = code.reason if isinstance(code, Unreadable) else _why_no_exercise(code)
        return Review(code.name, None, (Finding("an exercise is found", "fail", reason),))
    kind = EXAMINERS[exercise]
    findings: list[Finding] = []
    notes: list[str] = []
    for _ in range(MOST_DEATHS):
        job = kind(code, seed, seconds, inputs).findings
        items = run_apart(
            job, list(findings), seconds=seconds, cpu_seconds=4 * seconds, budget=budget
        )
        try:
            with closing(items):
                for finding, new_notes in items:
                    findings.append(Finding(**finding))
                    notes += new_notes
        except ChildDied as death:
            findings += [
                Finding(r.name, "fail", str(death)) for r in kind.requirements[len(findings) :][:1]
            ]
        if len(findings) in (1, len(kind.requirements)):
            break
    why = needs_first(LOADS) if len(findings) == 1 else "Python had to be stopped too often."
    findings += [Finding(each.name, "skip", why) for each in kind.requirements[len(findings) :]]
    return Review(code.name, exercise, tuple(findings), tuple(dict.fromkeys(notes)))


def _why_no_exercise(code: StudentCode) -> str:
    return NO_EXERCISE if code.text.strip() else "It holds no code."
