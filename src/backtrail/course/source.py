"""A student's code as text, from a .py file or a notebook."""

import ast
import io
import json
import re
import sys
import tokenize
import warnings
from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.io.text import decode, open_source, source_name

MAX_FILE_BYTES = 64 * 2**20  # A notebook holds its pictures.
MAX_CODE_CHARACTERS = 2**20

_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+\.?(\w+)[ \t]+import|import[ \t]+([\w, \t]+))", re.M)
_MAGIC = re.compile(r"^([ \t]*)(?:[%!?].*|\w+ *= *[%!].*|[\w.]+\?\??|pip3? install .*)$", re.M)
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun", "%%writefile", "%%file")


@dataclass(frozen=True)
class StudentCode:
    """`text` is plain Python. A notebook's cells are joined, and begin at `cell_starts`.

    `helpers` are her own modules, from the same folder, that the code imports.
    """

    name: str
    text: str
    cell_starts: tuple[int, ...] = ()
    helpers: tuple["StudentCode", ...] = ()

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    def place(self, line: int) -> str:
        """Where she finds a line of `text`: `line 7`, or `cell 2, line 3`."""
        if cell := bisect_right(self.cell_starts, line):
            return f"cell {cell}, line {line - self.cell_starts[cell - 1] + 1}"
        return f"line {line}"

    def line(self, number: int) -> str:
        return "".join(self.text.split("\n")[number - 1 : number]).strip()

    def cells(self) -> list[str]:
        """Each cell's code, after enough blank lines to keep its line numbers. A file has one."""
        lines, starts = self.text.split("\n"), self.cell_starts or (1,)
        spans = zip(starts, (*starts[1:], len(lines) + 1), strict=True)
        return ["\n" * (start - 1) + "\n".join(lines[start - 1 : end - 1]) for start, end in spans]

    def imports(self) -> set[str]:
        """The words of her import statements, among which are the modules' names."""
        return set(re.findall(r"\w+", " ".join(map(" ".join, _IMPORT.findall(self.text)))))


def read_code(path: PathLike) -> StudentCode:
    """The code in a file, or on standard input for `-`, with the modules beside it that it uses."""

    def beside(module: str) -> StudentCode | None:
        file = Path(path).with_name(f"{module}.py")
        return _read_one(file) if path != "-" and file.is_file() else None

    return with_helpers(_read_one(path), beside)


def _read_one(path: PathLike) -> StudentCode:
    with open_source(path) as stream:
        return code_from_bytes(source_name(path), stream.read(MAX_FILE_BYTES + 1))


def with_helpers(code: StudentCode, beside: Callable[[str], StudentCode | None]) -> StudentCode:
    """The code with every module that `beside` finds for its imports, and for theirs.

    Python's own modules are never looked for, lest one student's `random.py` spoil a whole class.
    """
    found, waiting = {code.name: code}, [code]
    while waiting:
        for helper in map(beside, sorted(waiting.pop().imports() - sys.stdlib_module_names)):
            if helper and helper.name not in found:
                found[helper.name] = helper
                waiting.append(helper)
    return replace(code, helpers=tuple(found.values())[1:])


def code_from_bytes(name: str, data: bytes) -> StudentCode:
    """The code in a file's bytes. A notebook is told by its content as well as by its name."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB for a file.")
    text = _decoded(name, data)
    is_notebook = name.lower().endswith(".ipynb") or re.match(r'\s*\{\s*"(cells|nbformat)"', text)
    code = _from_notebook(name, text) if is_notebook else StudentCode(name, _without_magics(text))
    if len(code.text) > MAX_CODE_CHARACTERS:
        raise InputError(f"{name} is over the limit of {MAX_CODE_CHARACTERS:,} characters of code.")
    return code


def _decoded(name: str, data: bytes) -> str:
    with suppress(SyntaxError, UnicodeError, LookupError):  # Python's own way goes first.
        text = data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    try:
        return decode(data, name)
    except InputError:
        raise InputError(f"{name} is not text. Save the code as a .py or .ipynb file.") from None


def _from_notebook(name: str, text: str) -> StudentCode:
    try:
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        texts = ["".join(cell["source"]).replace("\r\n", "\n") for cell in cells]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{name} is not a whole Jupyter notebook. Save it again.") from None
    lines: list[str] = []
    starts = []
    for cell in texts:
        starts.append(len(lines) + 1)
        is_python = not cell.startswith("%%") or cell.startswith(_PYTHON_CELL_MAGICS)
        lines += _without_magics(cell if is_python else "").split("\n")
    return StudentCode(name, "\n".join(lines), tuple(starts))


def _without_magics(text: str) -> str:
    """IPython's `%` and `!` lines become `pass`, unless the text is Python as it stands."""
    if _MAGIC.search(text) and len(text) <= MAX_CODE_CHARACTERS:
        try:
            parse(text)
        except SyntaxError:
            return _MAGIC.sub(r"\1pass", text)
    return text


def parse(text: str, name: str = "") -> ast.Module:
    """The syntax tree, without Python's warnings about style."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text, name)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error) or "the code is nested too deeply") from None
