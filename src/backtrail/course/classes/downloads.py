"""Find a class's work in files, folders and zips. A zip is read in memory, never unpacked."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from backtrail.core.errors import InputError
from backtrail.course.exercises import exercises_in
from backtrail.course.source import (
    MAX_FILE_BYTES,
    StudentCode,
    code_from_bytes,
    read_code,
    with_helpers,
)
from backtrail.io import PathLike
from backtrail.io.sources import (
    MAX_UNPACKED_BYTES,
    is_archive,
    open_members,
    without_shared_folders,
)
from backtrail.io.text import open_source

MOST_FILES = 5000
MOST_CHARACTERS = 2**28
DEEPEST_ZIP = 3  # A class's zip holds each student's own.
CODE_SUFFIXES = (".py", ".ipynb")
NOT_HER_WORK = {"__pycache__", "__MACOSX", "site-packages", "venv", "node_modules"}


@dataclass(frozen=True)
class Unreadable:
    """A file in a folder or zip that could not be read. It costs no other file anything."""

    name: str
    reason: str


Found = StudentCode | Unreadable


def find_submissions(paths: Iterable[PathLike]) -> list[Found]:
    """The submissions at these paths, in order of their names within each."""
    found: list[Found] = []
    for path in paths:
        name, reader = os.fspath(path), _Reader()
        if os.path.isdir(path):  # noqa: PTH112 (`Path.is_dir` raises on some names)
            name, files = Path(path).as_posix(), list(reader.folder(Path(path)))
        elif is_archive(path) or name.lower().endswith(".zip"):
            files = list(reader.zip(name, path, depth=1))
        else:
            found.append(_named_file(path))
            continue
        if not files:
            raise InputError(f"{name} holds no .py or .ipynb file.")
        found += _without_side_files(files)
        found += _folders_without_code(name, files, reader.seen)
    return found


def _named_file(path: PathLike) -> Found:
    try:
        return read_code(path)
    except InputError as error:
        if not os.path.isfile(path):  # noqa: PTH113
            raise
        return Unreadable(os.fspath(path), str(error))


class _Reader:
    """Reads one folder or zip. The limits are on the whole, with the zips inside it."""

    def __init__(self) -> None:
        self._files = self._bytes = self._characters = 0
        self.seen: list[str] = []  # The names of all the files, of whatever kind.

    def folder(self, top: Path) -> Iterator[Found]:
        for parent, folders, names in os.walk(top):
            folders[:] = sorted(filter(_may_be_her_work, folders))
            for path in (Path(parent, name) for name in sorted(filter(_may_be_her_work, names))):
                if path.is_file():
                    yield from self._file(path.as_posix(), partial(_read_bytes, path), depth=0)

    def zip(self, name: str, source: PathLike | bytes, depth: int) -> Iterator[Found]:
        with open_members(source, name) as members:
            for member in without_shared_folders(members):
                if all(map(_may_be_her_work, member.name.split("/"))):
                    read = partial(member.read, MAX_FILE_BYTES)
                    yield from self._file(f"{name}/{member.name}", read, depth)

    def _file(self, name: str, read: Callable[[], bytes], depth: int) -> Iterator[Found]:
        self.seen.append(name)
        if not name.lower().endswith((*CODE_SUFFIXES, ".zip")):
            return
        self._files += 1
        try:
            data = read()
            self._bytes += len(data)
            if name.lower().endswith(CODE_SUFFIXES):
                yield (code := code_from_bytes(name, data))
                self._characters += len(code.text)
            elif depth < DEEPEST_ZIP:
                yield from self.zip(name, data, depth + 1)
            else:
                raise InputError(f"{name} is inside {DEEPEST_ZIP} other zips, which is the limit.")
        except InputError as error:
            yield Unreadable(name, str(error))
        if (
            self._files > MOST_FILES
            or self._bytes > MAX_UNPACKED_BYTES
            or self._characters > MOST_CHARACTERS
        ):
            raise InputError(
                f"With {name}, the work is over the limit of {MOST_FILES:,} files, "
                f"{MAX_UNPACKED_BYTES >> 30} GB, or {MOST_CHARACTERS >> 20} MB of code. "
                "Review it in parts."
            )


def _may_be_her_work(name: str) -> bool:
    return not name.startswith(".") and name not in NOT_HER_WORK


def _read_bytes(path: Path) -> bytes:
    with open_source(path) as stream:
        return stream.read(MAX_FILE_BYTES + 1)


def _folders_without_code(top: str, files: list[Found], seen: list[str]) -> list[Unreadable]:
    """In a class's work, each student's folder or zip that would otherwise get no review.

    It is a class if two folders answer one exercise. One student's `pictures` is no fault.
    """

    def folder(name: str) -> str:
        first, _, rest = name.removeprefix(f"{top}/").partition("/")
        return first if rest else ""

    codes = [file for file in files if isinstance(file, StudentCode)]
    answered = {(folder(code.name), each) for code in codes for each in exercises_in(code)}
    if max(Counter(each for owner, each in answered if owner).values(), default=0) < 2:
        return []
    empty = set(map(folder, seen)) - {"", *(folder(file.name) for file in files)}
    return [
        Unreadable(f"{top}/{each}", "It holds no .py or .ipynb file.") for each in sorted(empty)
    ]


def _without_side_files(files: list[Found]) -> Iterator[Found]:
    """Each submission with its helper modules. Those, and scripts that import it, are dropped."""
    by_name = {file.name: file for file in files if isinstance(file, StudentCode)}

    def joined(code: StudentCode) -> StudentCode:
        folder = code.name.removesuffix(PurePosixPath(code.name).name)
        return with_helpers(code, lambda module: by_name.get(f"{folder}{module}.py"))

    whole = [joined(file) if isinstance(file, StudentCode) else file for file in files]
    answers = {f.name: f for f in whole if isinstance(f, StudentCode) and exercises_in(f)}
    helpers = {
        helper.name
        for answer in answers.values()
        for helper in answer.helpers
        if _is_only_a_part(helper)
    }
    for file in whole:
        if isinstance(file, StudentCode):
            is_script = file.name not in answers and any(h.name in answers for h in file.helpers)
            is_package_mark = (
                PurePosixPath(file.name).name == "__init__.py" and not file.text.strip()
            )
            if file.name in helpers or is_script or is_package_mark:
                continue
        yield file


def _is_only_a_part(helper: StudentCode) -> bool:
    """Whether a module that a submission imports is no submission in itself."""
    found = exercises_in(helper)
    return not found or (found == ["jigsaw"] and "solve" not in helper.text.lower())
