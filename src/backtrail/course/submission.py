"""One student's files: reading their code, and telling which exercise each answers.

Nothing here runs her code, or even parses it: it may be neither safe nor valid Python.
"""

import io
import json
import re
import sys
import tokenize
from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from backtrail.core.errors import InputError
from backtrail.course.assignment import EXERCISES, Assignment
from backtrail.io import PathLike
from backtrail.io.text import check_size, decode, read_bytes, source_name

MAX_FILE_BYTES = 64 * 2**20  # A notebook holds its pictures.
MAX_CODE_CHARACTERS = 2**20
MAX_DATA_BYTES = 16 * 2**20
MAX_SUBMISSION_FILES = 1000

CODE_SUFFIXES = (".py", ".ipynb")


class Place(NamedTuple):
    """A line of hers, counted from 1 in its file, or in its code cell of a notebook."""

    file: str
    line: int
    cell: int | None
    text: str

    def __str__(self) -> str:
        return f"cell {self.cell}, line {self.line}" if self.cell else f"line {self.line}"


@dataclass(frozen=True)
class Code:
    """The text of a file. A notebook's code cells are joined, and begin at `cell_starts`."""

    name: str
    text: str
    cell_starts: tuple[int, ...] = ()

    def place(self, line: int) -> Place:
        """Where she finds a line of `text`."""
        cell = bisect_right(self.cell_starts, line)
        text = "".join(self.text.split("\n")[line - 1 : line]).strip()[:200]
        first = self.cell_starts[cell - 1] if cell else 1
        return Place(self.name, line - first + 1, cell or None, text)

    def imports(self) -> set[str]:
        """The words on the lines that import, among which are the names of her own modules."""
        lines = " ".join(line for line in self.text.split("\n") if "import" in line)
        return set(re.findall(r"\w+", lines)) - sys.stdlib_module_names


@dataclass(frozen=True)
class Submission:
    """One student's files, under her own names for them, with `/` between folders.

    `main` is the one to review, and `name` is what a review calls it, if not that.
    """

    files: Mapping[str, bytes]
    main: str
    name: str = ""

    def code(self) -> list[Code]:
        """The main file, and then the modules of hers that it may import."""
        found = {self.main: code_of(self.main, self.files[self.main])}
        waiting, size = [found[self.main]], 0
        while waiting:
            words = waiting.pop().imports()
            for name in self.files:
                if name not in found and name.endswith(".py") and _module_name(name) in words:
                    found[name] = code = code_of(name, self.files[name])
                    waiting.append(code)
                    size += len(code.text)
            if size > MAX_CODE_CHARACTERS:
                raise InputError(_too_much_code(f"What {self.main} imports"))
        return list(found.values())

    def data(self) -> dict[str, bytes]:
        """The files of which the guest gets a copy: as many as fit, from the smallest."""
        kept, room = dict[str, bytes](), MAX_DATA_BYTES
        names = (name for name in self.files if not name.endswith(".ipynb"))
        for name in sorted(names, key=lambda name: len(self.files[name])):
            room -= len(self.files[name])
            if room >= 0 and len(kept) < MAX_SUBMISSION_FILES:
                kept[name] = self.files[name]
        return kept


def read_submission(path: PathLike) -> Submission:
    """One file, or standard input for `-`, with the modules and data files that it names."""
    main = "standard input" if path == "-" else Path(path).name
    files = {main: read_bytes(path, MAX_FILE_BYTES)}
    if path != "-":
        with suppress(InputError):  # It is reported when the file is reviewed.
            files = files_named_by(code_of(main, files[main]), Path(path).parent) | files
    return Submission(files, main, source_name(path))


def files_named_by(code: Code, folder: Path) -> dict[str, bytes]:
    """The modules that the code imports from a folder, and the data files that they all name.

    The folder may hold her classmates' work. So the files that she does not name stay out, and so
    does a module that answers her exercise by itself.
    """
    files: dict[str, bytes] = {}
    waiting, exercises = [code], exercises_in(code)
    while waiting and sum(map(len, files.values())) < MAX_DATA_BYTES:
        for name in sorted(_named_files(waiting.pop()) - {code.name, *files}):
            with suppress(OSError, InputError):
                if not (file := folder.resolve() / name).is_file() or file.resolve() != file:
                    continue  # A link could lead anywhere.
                data = read_bytes(file, MAX_DATA_BYTES)
                if name.endswith(".py"):
                    if is_whole_answer(module := code_of(name, data), exercises):
                        continue
                    waiting.append(module)
                files[name] = data
    return files


def _named_files(code: Code) -> set[str]:
    dotted = re.findall(r"(?m)^[ \t]*(?:from|import)[ \t]+\.*(\w[\w.]*)", code.text)
    stems = {*code.imports(), *(name.replace(".", "/") for name in dotted if "." in name)}
    quoted = re.findall(r"""["'](?:\./)?((?:data/)?\w[\w .-]{0,100}\.\w{1,5})["']""", code.text)
    return {
        *(f"{stem}{ending}" for stem in stems for ending in (".py", "/__init__.py")),
        *(name for name in quoted if not name.endswith(CODE_SUFFIXES)),
    }


def is_whole_answer(code: Code, exercises: Collection[str]) -> bool:
    """Whether it has the part that finishes one of these exercises."""
    finishing = {"queens": "countattackingpairs", "jigsaw": "psolve"}
    takes_a_board = re.search(r"(?mi)^def _?solve\(\w+(?:\)|:|, *\w+ *=)", code.text)
    return any(
        takes_a_board if exercise == "tentaizu" else finishing[exercise] in _defined(code, {})
        for exercise in exercises
    )


def code_of(name: str, data: bytes) -> Code:
    """The code in a file's bytes. A notebook is told by its content as well as by its name."""
    check_size(name, len(data), MAX_FILE_BYTES)
    text = _decoded(name, data)
    is_notebook = name.lower().endswith(".ipynb") or re.match(r'\s*\{\s*"(cells|nbformat)"', text)
    code = _from_notebook(name, text) if is_notebook else Code(name, text)
    if len(code.text) > MAX_CODE_CHARACTERS:
        raise InputError(_too_much_code(name))
    return code


def _too_much_code(name: str) -> str:
    return f"{name} is over the limit of {MAX_CODE_CHARACTERS:,} characters of code."


def _decoded(name: str, data: bytes) -> str:
    with suppress(SyntaxError, UnicodeError, LookupError):  # Python's own way goes first.
        text = data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    try:
        return decode(data, name)
    except InputError:
        raise InputError(f"{name} is not text. Save the code as a .py or .ipynb file.") from None


def _from_notebook(name: str, text: str) -> Code:
    try:
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        texts = ["".join(cell["source"]).replace("\r\n", "\n") for cell in cells]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{name} is not a whole Jupyter notebook. Save it again.") from None
    starts = [1]
    for cell in texts[:-1]:
        starts.append(starts[-1] + cell.count("\n") + 1)
    return Code(name, "\n".join(texts), tuple(starts))


def _module_name(file: str) -> str:
    path = PurePosixPath(file)
    return path.parent.name if path.stem == "__init__" else path.stem


class Answer(NamedTuple):
    exercise: str
    file: str


def find_answers(files: Mapping[str, bytes], assignment: Assignment | None = None) -> list[Answer]:
    """Which of one student's files answer which exercise. Her helper modules are not listed.

    If the assignment names its exercise and no file is recognised as that, a file that merely has
    its names will do.
    """
    assignment = assignment or Assignment()
    codes = []
    for name, data in files.items():
        with suppress(InputError):
            codes += [code_of(name, data)] if name.lower().endswith(CODE_SUFFIXES) else []

    def answering(tell: Callable[[Code, Mapping[str, str]], list[str]]) -> list[Answer]:
        found = [Answer(each, code.name) for code in codes for each in tell(code, assignment.names)]
        return [answer for answer in found if assignment.exercise in (None, answer.exercise)]

    answers = answering(exercises_in) or (answering(_named_in) if assignment.exercise else [])
    # Where one part of an answer imports another, the one that imports is the whole.
    imports = {code.name: code.imports() - {_module_name(code.name)} for code in codes}
    imported = {(exercise, word) for exercise, file in answers for word in imports[file]}
    wholes = [each for each in answers if (each.exercise, _module_name(each.file)) not in imported]
    return wholes or answers


def exercises_in(code: Code, names: Mapping[str, str] | None = None) -> list[str]:
    """The exercises that the code answers. `names` are the course's own, by the exercise's.

    >>> [exercises_in(Code("a.py", f"def solve({argument}): ...")) for argument in ("p", "sudoku")]
    [['tentaizu'], []]
    """
    found = _named_in(code, names or {})
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", code.text).lower()
    if re.search(r"tentaizu|(?<![a-z])stars(?![a-z])", text):
        has_solver = any("solv" in name for name in _defined(code, {}))
        is_tentaizu = "tentaizu" in found or (has_solver and not found)
    else:  # Another exercise may well have a helper called `solve`.
        is_tentaizu = found == ["tentaizu"] and not _is_another_puzzle(text)
    return [each for each in EXERCISES if (is_tentaizu if each == "tentaizu" else each in found)]


def _is_another_puzzle(text: str) -> bool:
    """Whether a file with a `solve`, and no word of stars, shows signs of something else."""
    reads_hints = re.search(r"""(?s)\A(?=.*\b10\b).*(["']\.["']|isdigit|isnumeric)""", text)
    has_boxes = re.search(r"range\((?:9|1, ?10)\)|\b81\b", text) and re.search(r"(?://|%) ?3", text)
    if has_boxes or re.search(r"(?:^|[^a-z])queen", text):
        return True
    names_one = re.search(r"sudoku|maze|knight|hanoi|diag", text)
    takes_no_board = re.search(r"def solve\((?:n\b|size\b|(?!self)\w+, *\w+ *[,)])", text)
    return bool(names_one or takes_no_board) and not reads_hints


def _named_in(code: Code, names: Mapping[str, str]) -> list[str]:
    """The exercises whose names the code defines."""
    defined = _defined(code, names)
    signs = {
        "tentaizu": "solve" in defined,
        "queens": defined & {"countattackingpairs", "nqueens"}
        or {"setstate", "isvalid"} <= defined,
        "jigsaw": defined & {"psolve", "psolvetable", "randompiece", "puzzlepiece"},
    }
    return [exercise for exercise, sign in signs.items() if sign]


def _defined(code: Code, names: Mapping[str, str]) -> set[str]:
    """Her functions and classes, and her other names at the top level, in plain spelling."""
    # A notebook that is exported as a script may hold a whole cell in one string.
    found = re.findall(r"""(?m)(?:^|\\n|['"])[ \t]*(?:def|class)[ \t]+(\w+)""", code.text)
    found += re.findall(r"(?m)^(\w+) *= *(?:lambda|[a-z_][\w.]* *$|partial|functools)", code.text)
    for imported in re.findall(r"(?m)^from backtrail[\w.]* import (.*)", code.text):
        found += re.findall(r"\w+", imported)
    defined = set(map(_plain, found))
    return defined | {_plain(name) for name, new in names.items() if _plain(new) in defined}


def _plain(name: str) -> str:
    """The guest, which can import nothing of ours, overlooks the same differences."""
    return name.replace("_", "").lower()
