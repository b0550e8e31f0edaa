"""Load a file of the user's own in this process, with no sandbox and its test code left out."""

import math
from dataclasses import dataclass
from types import ModuleType

from backtrail.core.errors import InputError
from backtrail.course.sandbox.guest import program
from backtrail.course.sandbox.guest.console import Stopped as Stopped
from backtrail.course.sandbox.guest.program import Program, Source
from backtrail.course.sandbox.host import describe
from backtrail.course.submission import Code, read_submission
from backtrail.io import PathLike


@dataclass(frozen=True)
class OwnProgram:
    """Its definitions are in `module`. `faults` are the errors that running the file would meet."""

    module: ModuleType
    faults: list[str]
    _program: Program
    _code: dict[str, Code]

    def describe(self, error: BaseException) -> str:
        """What went wrong, and the file's own line where it did."""
        return describe(self._program.failure(error), self._code)


def load_program(path: PathLike) -> OwnProgram:
    """A .py file or a notebook. Its `input()` raises `Stopped`."""
    code = {each.name: each for each in read_submission(path).code()}
    loader = Program(is_guest=False)
    loader.sources = {name: Source(name, c.text, c.cell_starts) for name, c in code.items()}
    loaded, _ = loader.perform(program.load, [], math.inf, None)
    faults = [describe(fault, code) for fault in loaded.faults]
    if not loaded.is_valid:
        raise InputError(faults[0])
    return OwnProgram(loader.module, faults, loader, code)
