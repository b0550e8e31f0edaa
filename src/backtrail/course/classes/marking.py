"""Review a class: choose each student's answer, run them side by side, and gather the rows."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import PurePosixPath

from backtrail.core.budget import POLL_SECONDS, Budget, as_budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import first_few, listed
from backtrail.course.assignment import Assignment, as_assignment
from backtrail.course.classes import similarity
from backtrail.course.classes.downloads import SIDE_FILE, Known, read_as_one, read_download
from backtrail.course.classes.gradebook import Index, as_gradebook, enrol
from backtrail.course.classes.handed_in import CODE, Work
from backtrail.course.classes.marks import FEEDBACK_ENDING, ClassReview, Feedback, StudentReview
from backtrail.course.classes.rosters import read_roster
from backtrail.course.review.report import Review
from backtrail.course.review.reviewer import CALL_SECONDS, NO_EXERCISE, no_answer, review_submission
from backtrail.course.submission import Submission, code_of, find_answers
from backtrail.io import PathLike

MAX_AT_ONCE = 8  # Each may take half a gigabyte.
MAX_COPIES = 8
MAX_USUAL_COPIES = 3
TEXT = re.compile(r"(?i).*\.txt|(.*/)?[^./]+")  # Colab saves a notebook with no ending.

Answers = dict[str, list[str]]  # The files that answer each exercise.
Rows = list[StudentReview]
Key = tuple[int, str | None]  # A work's number, and an exercise.
Fingerprints = dict[Key, frozenset[int]]


def review_files(
    paths: PathLike | Iterable[PathLike],
    *,
    exercise: str | None = None,
    assignment: Assignment | PathLike | None = None,
    roster: PathLike | None = None,
    seed: int = 0,
    seconds: float = CALL_SECONDS,
    sandbox: bool = True,
    budget: Budget | None = None,
) -> list[StudentReview]:
    """Check students' code against its exercise: a review for each student and exercise.

    A path is a .py file, a notebook, a folder or an archive, such as a course site's download.
    `seconds` is the time for one call of a student's code.
    """
    result = review_class(
        paths,
        as_assignment(assignment, exercise),
        roster=roster,
        seed=seed,
        seconds=seconds,
        sandbox=sandbox,
        budget=budget,
    )
    if result.stopped:
        raise result.stopped
    return result.reviews


def review_class(
    paths: PathLike | Iterable[PathLike],
    assignment: Assignment | None = None,
    *,
    roster: PathLike | None = None,
    column: str | None = None,
    one_student: bool = False,
    seed: int = 0,
    seconds: float = CALL_SECONDS,
    sandbox: bool = True,
    budget: Budget | None = None,
) -> ClassReview:
    """As `review_files`, but Ctrl-C or the budget's end leaves the students who are done.

    `column` is a part of the heading in a Canvas gradebook under which the marks belong.
    """
    named = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not named or not all(isinstance(path, str | os.PathLike) for path in named):
        raise InputError("Give the path of a file, a folder or a zip, or a list of paths.")
    assignment, budget = as_assignment(assignment), as_budget(budget)
    listing = read_roster(roster) if roster else None
    is_listed = Index(listing.students if listing else {}).has
    known = Known(assignment, is_listed, is_class=bool(roster) and len(named) == 1)
    works, unowned = ([read_as_one(named)], []) if one_student else read_download(named, known)
    exercises = _usual_exercises(works, assignment)
    gradebook = as_gradebook(listing, exercises, column) if listing else None
    if listing:
        same_site = bool(gradebook and any(work.site == gradebook.site for work in works))
        works = enrol(works, gradebook.roster if gradebook else listing, same_site)

    workers = Budget()
    run = partial(review_submission, seed=seed, seconds=seconds, sandbox=sandbox, budget=workers)
    done: dict[int, Rows] = {}
    prints: Fingerprints = {}
    stopped = None
    try:
        with _pool(workers) as pool:
            jobs = [pool.submit(_review_work, work, assignment, exercises, run) for work in works]
            for exercise in () if one_student else exercises:
                similarity.of_model_answer(exercise)  # Its library loads while the first code runs.
            for n, rows in _as_finished(jobs, budget):
                done[n] = rows
                prints |= {} if one_student else _fingerprints(n, works[n], rows)
    except (KeyboardInterrupt, LimitReached) as stop:
        stopped = stop

    similar, file_names = _find_similar(works, prints), list(_feedback_names(works))
    students = []
    for n, rows in sorted(done.items()):
        reviews = tuple(replace(row, similar_to=tuple(similar[n, row.exercise])) for row in rows)
        students.append(Feedback(reviews, file_names[n], works[n].place))
    notes = listing.notes if listing else ()
    notes += (f"No student was found for {first_few(unowned, 10)}.",) if unowned else ()
    notes += (f"The review was stopped before {len(works) - len(done):,} more.",) if stopped else ()
    points = sum(map(assignment.max_score, exercises))
    return ClassReview(students, exercises, points, gradebook, notes, stopped)


def _find_answers(work: Work, assignment: Assignment) -> Answers:
    """A named file goes first. Scratch files and text files count only for want of any other."""
    contents = work.contents
    found = find_answers({n: d for n, d in contents.items() if n == work.main}, assignment)
    found = found or find_answers(contents, assignment)
    found = [answer for answer in found if not SIDE_FILE.search(answer.file)] or found
    if not found:
        texts = {f"{n}.py": n for n in contents if n == work.main or TEXT.fullmatch(n)}
        found = find_answers({name: contents[texts[name]] for name in texts}, assignment)
        for name in {answer.file for answer in found}:
            work.files.setdefault(name, replace(work.files[texts[name]], name=name))
    answers: Answers = {}
    for exercise, file in sorted(found, key=lambda answer: answer.file.count("/")):
        answers.setdefault(exercise, []).append(file)
    return answers


def _usual_exercises(works: list[Work], assignment: Assignment) -> tuple[str, ...]:
    """The assignment's, or those that most of the students answered, or else the commonest."""
    if assignment.exercise:
        return (assignment.exercise,)
    answers = [_find_answers(work, assignment) for work in works]
    counts = Counter(exercise for own in answers for exercise in own).most_common()
    most = [exercise for exercise, count in counts if 2 * count > sum(map(bool, answers))]
    return tuple(most or [exercise for exercise, _ in counts[:1]])


@contextmanager
def _pool(workers: Budget) -> Iterator[ThreadPoolExecutor]:
    """A thread for each core. Whatever still runs at the end is stopped through `workers`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(min(cores or 1, MAX_AT_ONCE))
    try:
        yield pool
    finally:
        workers.cancel()
        pool.shutdown(cancel_futures=True)


def _as_finished(jobs: list[Future[Rows]], budget: Budget) -> Iterator[tuple[int, Rows]]:
    waiting = {job: number for number, job in enumerate(jobs)}
    while waiting:
        for job in wait(waiting, POLL_SECONDS, FIRST_COMPLETED).done:
            yield waiting.pop(job), job.result()
        if waiting:
            budget.report("Reviewing", len(jobs) - len(waiting), len(jobs))


def _review_work(
    work: Work, assignment: Assignment, usual: tuple[str, ...], run: Callable[..., Review]
) -> Rows:
    def row(review: Review, notes: list[str], flag: str, main: str | None) -> StudentReview:
        return StudentReview(
            **vars(replace(review, notes=(*notes, *work.notes, *review.notes))),
            student=work.student.name,
            id=work.student.id or None,
            late=work.late,
            files=tuple(work.files),
            flags=(flag, *work.flags) if flag else work.flags,
            main=main,
            code=code_of(main, work.files[main].data) if main else None,
        )

    answers = _find_answers(work, assignment)
    if not answers:
        reason = _why_no_answer(work, assignment)
        paths = [file.path for file in work.files.values()]
        name = paths[0] if len(paths) == 1 else work.path
        review = no_answer(name, reason, assignment, *usual[:1])
        return [row(review, [], "no_answer" if work.path else "", None)]
    rows = []
    for exercise, files in answers.items():
        age = min(work.files[file].age for file in files)
        copies = [file for file in files if work.files[file].age == age]
        reviews = {}
        for file in copies[:MAX_COPIES]:
            submission = Submission(work.contents, file, work.files[file].path)
            reviews[file] = run(submission, assignment, exercise=exercise)
            if reviews[file].passed:
                break
        best = max(reviews, key=lambda file: reviews[file].score)
        flag = "" if answers.keys() & set(usual) else "other_exercise"
        flag = "many_answers" if len(copies) > MAX_USUAL_COPIES else flag
        rows.append(row(reviews[best], _which_counts(work, best, copies), flag, best))
    return rows


def _which_counts(work: Work, best: str, copies: list[str]) -> list[str]:
    notes, file = [], work.files[best]
    handed_in_as = PurePosixPath(file.path).name
    if file.age:
        notes.append(f"The latest attempt holds no answer, so an earlier counts: {handed_in_as}.")
    elif any(other.age for other in work.files.values()):
        notes.append(f"It was handed in more than once. The latest counts: {handed_in_as}.")
    if len(copies) > 1:
        tried = f" of the first {MAX_COPIES}" * (len(copies) > MAX_COPIES)
        notes.append(
            f"There are answers in {first_few(copies, MAX_COPIES)}, and nothing tells which is "
            f"the latest. The best{tried} counts: {best}."
        )
    return notes


def _why_no_answer(work: Work, assignment: Assignment) -> str:
    if not work.files:
        return "No work was found." if not work.path else "No file was handed in."
    for name, file in work.files.items():
        if file.problem:
            return file.problem.replace(file.path, name)
    code = {name: file.data for name, file in work.files.items() if CODE.search(name)}
    if not code and not work.main:
        return f"There is no .py or .ipynb file, only {first_few(work.files)}."
    try:
        texts = [code_of(n, data).text for n, data in (code or work.contents).items()]
    except InputError as error:
        return str(error)
    if not "".join(texts).strip():
        return "It holds no code."
    if others := dict.fromkeys(answer.exercise for answer in find_answers(code)):
        return f"It answers {listed(others)}, but the exercise is {assignment.exercise}."
    return NO_EXERCISE


def _find_similar(works: list[Work], prints: Fingerprints) -> dict[Key, list[str]]:
    """Whom each answer is like. The members of a group have not copied from each other."""
    similar = defaultdict(list)
    for (n, exercise), own in prints.items():
        if similarity.are_similar(own, similarity.of_model_answer(exercise)):
            similar[n, exercise].append(similarity.MODEL_ANSWER)
    for (a, exercise), (b, other) in combinations(sorted(prints), 2):
        are_apart = exercise == other and works[a].path != works[b].path
        if are_apart and similarity.are_similar(prints[a, exercise], prints[b, exercise]):
            similar[a, exercise].append(works[b].student.name)
            similar[b, exercise].append(works[a].student.name)
    return similar


def _fingerprints(number: int, work: Work, rows: Rows) -> Fingerprints:
    """Of her answers. Call it from one thread: some Pythons cannot parse in two at once."""
    prints: Fingerprints = {}
    for row in rows:
        with suppress(InputError):  # Her review says why.
            if row.main:
                texts = [code.text for code in Submission(work.contents, row.main).code()]
                prints[number, row.exercise] = similarity.fingerprints(texts)
    return prints


def _feedback_names(works: list[Work]) -> Iterator[str]:
    """Each different, and safe on any system. Sites pass over a name that has no underscore."""
    times: Counter[str] = Counter()
    for work in works:
        own = "-".join(re.findall(r"[^\W_]+", str(work.student)))[:60] or "student"
        prefix = re.sub(r'[\0-\x1f\\/:*?"<>|]|^[.~]', "", work.feedback_prefix[-80:]) or f"{own}-"
        times[prefix.casefold()] += 1
        count = times[prefix.casefold()]
        yield prefix + f"({count})-" * (count > 1) + FEEDBACK_ENDING
