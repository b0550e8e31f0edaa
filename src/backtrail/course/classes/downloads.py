"""Tell whose each file is, in a course site's download or in a plain folder.

Where none of the `layouts` fits, each thing at the top is a student's, but for what `_plain_works`
sets apart.
"""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from backtrail.core.errors import InputError
from backtrail.course.assignment import Assignment
from backtrail.course.classes.handed_in import (
    ARCHIVE,
    CODE,
    GRADESCOPE_LIST,
    File,
    Work,
    is_filler,
    label_of,
    may_be_work,
    read_files,
)
from backtrail.course.classes.layouts import SURE_SITES, site_works, with_submitters
from backtrail.course.classes.rosters import MAX_STUDENTS, Student, too_many
from backtrail.course.submission import code_of, find_answers, is_whole_answer, read_submission
from backtrail.io import PathLike
from backtrail.io.sources import is_archive, is_folder
from backtrail.io.text import source_name

LIBRARIES = {*sys.stdlib_module_names, "numpy", "matplotlib", "simpleai", "scipy", "pandas"}
IMPORT = re.compile(r"(?m)(?:^|;)[ \t]*(?:from \.*(\w+)[\w.]* +import|import ([\w., ]+))")
# What lies beside an answer, and is none.
SIDE_FILE = re.compile(
    r"(?i)(^|/)(scratch\d*|setup|conftest|__init__|tests?|test_[^/]*|docs?|data|images?"
    r"|pictures|figures|screenshots?( [^/]*)?|readme|report|write-?up|feedback|outputs?)([./]|$)"
)
# A folder that may hold a part of the class.
SECTION = re.compile(
    r"(?i)(sec(tion)?|class|period|block|group|\w+day)([\W_]+\w{1,3}|\d\w?)?|\d*[a-z]|[a-z]\d"
)


class Known(NamedTuple):
    """What helps to tell whose a file is. `is_listed` is whether a name is on the roster."""

    assignment: Assignment
    is_listed: Callable[[str], bool]
    is_class: bool


def read_download(paths: Sequence[PathLike], known: Known) -> tuple[list[Work], list[str]]:
    """Each student's work, from any files, folders and archives; and the code that is nobody's."""
    works: list[Work] = []
    unowned = []
    for path in paths:
        shown = Path(path).as_posix()
        if is_folder(path) or is_archive(path) or ARCHIVE.search(shown):
            name = label_of(Path(path).resolve().name)
            files = read_files(path, shown)
            found = _works(files, shown, name, known)
            owned = {file.path for work in found for file in work.files.values()}
            unowned += [f.name for f in files if CODE.search(f.name) and f.path not in owned]
            if not found and len(paths) == 1:
                raise InputError(f"{shown} holds no .py or .ipynb file.")
            works += found or [Work(Student(name), shown)]
        else:
            works.append(_named_file(path))
    if len(works) > MAX_STUDENTS:
        raise too_many("The download")
    first: dict[object, Work] = {}
    for number, work in enumerate(works):  # She may be in two downloads.
        key = (work.site, work.student) if work.student.id else number
        if first.setdefault(key, work) is not work:
            first[key].join(work)
    return list(first.values()), unowned


def read_as_one(paths: Sequence[PathLike]) -> Work:
    """All the files as one student's, as they are in Gradescope's autograder."""
    work = Work(Student("submission"), Path(paths[0]).as_posix())
    for path in paths:
        if is_folder(path) or is_archive(path):
            files = read_files(path, Path(path).as_posix())
            if _count_site_works(files) > 1:
                raise InputError(f"{path} is a class's work, but a .json file holds one result.")
            work.add(files)
        else:
            work.add(_named_file(path).files.values())
    return work


def _named_file(path: PathLike) -> Work:
    """It comes with the modules and the data beside it that it names, but for a `numpy.py`."""
    place, shown = Path(path), source_name(path)
    label = label_of(place.name)
    work = Work(Student(place.resolve().parent.name if is_filler(label) else label), shown)
    try:
        submission = read_submission(path)
    except InputError as error:
        if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises on some names)
            raise
        work.add([File(shown, place.name, problem=str(error))])
        return work
    own = {name: File(name, name, data) for name, data in submission.files.items()}
    work.add([replace(own.pop(submission.main), path=shown)])
    work.add(file for file in own.values() if label_of(file.top) not in LIBRARIES)
    work.main = next(iter(work.files))
    return work


def _count_site_works(files: list[File]) -> int:
    return sum(work.site in SURE_SITES for work in site_works(files, "")[0])


def _works(files: list[File], path: str, name: str, known: Known) -> list[Work]:
    """The students in one folder, whose own name is `name`."""
    works, rest = site_works(files, name)
    folders = defaultdict(list)
    for file in rest:
        if inner := file.name.removeprefix(file.top):
            folders[file.top].append(replace(file, name=inner))
    is_wrapper = not works and len({file.top for file in rest if may_be_work(file.top)}) == 1
    for top, inside in folders.items():
        label, inner_path = label_of(top), f"{path}/{top[:-1]}"
        if known.is_listed(label) and not _count_site_works(inside):
            continue
        if is_wrapper:
            is_telling = "-submissions" in top or not is_filler(label)
            return _works(inside, inner_path, label if is_telling else name, known)
        is_download = not SIDE_FILE.match(top) and _count_site_works(inside)
        if is_download or _is_section(label, inside, known.assignment):
            works += _works(inside, inner_path, name, known._replace(is_class=True))
            rest = [file for file in rest if file.top != top]
    works += _plain_works(rest, path, name, known._replace(is_class=True) if works else known)
    for file in rest:
        if file.name == GRADESCOPE_LIST:
            return list(with_submitters(works, file))
    return works


def _is_section(label: str, inside: list[File], assignment: Assignment) -> bool:
    """Whether a folder is named like one, and holds answers under several people's names."""
    if not SECTION.fullmatch(label):
        return False
    answers = find_answers({file.name: file.data for file in inside}, assignment)
    labels = {label_of(answer.file.partition("/")[0]) for answer in answers}
    return sum(not is_filler(label) for label in labels) > 1


def _plain_works(files: list[File], path: str, name: str, known: Known) -> list[Work]:
    """A student for each file, folder or archive at the top, but that:

    - things of one name, such as `ann.py` and `ann.pdf`, are one student's;
    - scratch files, tests, data and a stray `numpy.py` have no student;
    - a module that one answer imports is that student's, and one that several do is nobody's;
    - if no exercise has two answers, and none is named after anyone, all is one student's.

    What is named after a student on the roster is always hers.
    """
    assignment, is_listed, is_class = known
    groups: dict[str, list[File]] = defaultdict(list)
    for file in files:
        label = label_of(file.top)
        groups[file.top if is_filler(label) else label].append(file)
    listed = set(filter(is_listed, groups))
    works = {
        key: _work_of(label_of(key), path, group)
        for key, group in groups.items()
        if may_be_work(group[0].top) and (key in listed or not SIDE_FILE.match(key))
    }
    exercises = {
        key: {answer.exercise for answer in find_answers(work.contents, assignment)}
        for key, work in works.items()
    }
    for key in works.keys() & LIBRARIES - listed:
        if not exercises[key]:
            del works[key]
    answering = [key for key in works if exercises[key]]
    imported = _imports(file for key in answering for file in groups[key])
    parts = {k for k in answering if label_of(k) in imported and _is_part(works[k], exercises[k])}
    answers = [key for key in works if key in listed or (exercises[key] and key not in parts)]
    whole = Work(Student(name), path)
    whole.add([] if is_class else files)
    if not is_class and all(is_filler(label_of(key)) for key in answers or works):
        found = find_answers(whole.contents, assignment)
        found = [answer for answer in found if not SIDE_FILE.search(answer.file)]
        if len(answers) < 2 or len(found) == len({answer.exercise for answer in found}):
            return [whole] if any(map(CODE.search, whole.files)) else []
    counts = Counter(exercise for key in answers for exercise in exercises[key])
    is_class = is_class or max(counts.values(), default=0) > 1
    _share_out(groups, works, answers, is_class)
    return list(works.values())


def _is_part(work: Work, exercises: set[str]) -> bool:
    """Whether it is one file with only the beginning of an answer, such as a class PuzzlePiece."""
    files = work.contents
    return len(files) == 1 and not is_whole_answer(code_of(*files.popitem()), exercises)


def _share_out(
    groups: dict[str, list[File]], works: dict[str, Work], answers: list[str], is_class: bool
) -> None:
    """Give the loose answers their modules, which then are no students' works themselves."""
    others = {label_of(key): key for key in groups if key not in answers}
    modules = {
        module: groups[key]
        for module, key in others.items()
        if module not in LIBRARIES
        and any(re.fullmatch(rf"{re.escape(module)}(/.*)?\.py", f.name) for f in groups[key])
    }
    importers = defaultdict(list)
    for key in answers:
        loose = [file for file in groups[key] if not file.top.endswith("/")]
        for module in _imported(loose, modules):
            importers[module].append(works[key])
    for module, users in importers.items():
        works.pop(others[module], None)
        for work in users:
            if is_class and len(users) > 1:
                work.notes.append(f"It was not given the module {module}, which others import too.")
            else:
                work.add(modules[module])
    if not is_class:  # Then no classmate's secret is in a data file, and a script is her own.
        for key in others.values():
            if not may_be_work(groups[key][0].top):
                for answer in answers:
                    works[answer].add(groups[key])
            elif _imports(groups[key]) & set(map(label_of, answers)):
                works.pop(key, None)


def _work_of(name: str, path: str, files: list[File]) -> Work:
    work = Work(Student(name), f"{path}/{files[0].top.removesuffix('/')}")
    work.add(replace(file, name=file.name.split("/", 1)[-1]) for file in files)
    return work


def _imported(files: list[File], modules: dict[str, list[File]]) -> set[str]:
    """Those of the modules that these files import, or that those do."""
    found: set[str] = set()
    while new := _imports(files) & modules.keys() - found:
        found |= new
        files = [file for module in new for file in modules[module]]
    return found


def _imports(files: Iterable[File]) -> set[str]:
    """The top-level modules that they import. A classmate's name in a comment is none."""
    names: set[str] = set()
    for file in files:
        with suppress(InputError):
            text = code_of(file.name, file.data).text if CODE.search(file.name) else ""
            for package, modules in IMPORT.findall(text):
                names.update([package] if package else re.findall(r"(?:^|,) *(\w+)", modules))
    return names - sys.stdlib_module_names
