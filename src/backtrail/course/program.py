"""Load a student's unchanged code, and call it. It runs in this process, with the user's rights."""

import __future__

import ast
import builtins
import inspect
import math
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePath
from types import CodeType, ModuleType
from typing import Any

from backtrail.core.errors import InputError
from backtrail.course import statements
from backtrail.course.console import (
    Console,
    OutOfInput,
    OutOfTime,
    Stopped,
    get_ipython,
    time_limit,
)
from backtrail.course.source import StudentCode, parse

CALL_SECONDS = 5.0
MODULE_NAME = "submission"
SPARE_FRAMES = 20  # For a spy or a tracer, which she did not reckon with.


@dataclass(frozen=True)
class Outcome:
    """How one call ended. `seconds` is processor time. The time `slept` was not really waited."""

    value: Any
    error: BaseException | None
    printed: str
    prompts: list[str]
    seconds: float
    slept: float


class Program:
    """Her definitions, in `module`. Her test code is left out, and a bad line costs only itself.

    `notes` say what was passed over. `faults` are the errors that she would meet too, on running
    the file. A file that is not valid Python raises `InputError`. Test code is what calls an
    exercise's entry points, or the further `entry_points` that are named.

    >>> code = StudentCode("a.py", "n = input()\\ndef solve(p): return 1 / p\\nprint(solve(n))")
    >>> program = Program(code)
    >>> print(program.describe(program.call(program.module.solve, 0).error))
    ZeroDivisionError: division by zero
      line 2, in solve: def solve(p): return 1 / p
    """

    def __init__(
        self,
        code: StudentCode,
        seconds: float = CALL_SECONDS,
        entry_points: Iterable[str] = (),
        earlier: "Program | None" = None,
    ) -> None:
        self.code = code
        self.seconds = seconds
        self.console = Console()
        self.notes: list[str] = []
        self.faults: list[str] = []
        self.not_installed: dict[str, str] = {}  # Each name that an import left unset: its module.
        self._test_names: set[str] = set()
        self._is_whole = True  # Until something is left out, on which a later line may depend.
        self._files = {each.name: each for each in (code, *code.helpers)}
        self._bodies = {name: self._parsed(each) for name, each in self._files.items()}
        self._depth = max(map(statements.recursion_limit, self._bodies.values()))
        self._helpers: dict[str, ModuleType] = {}
        self._entry_points = set(entry_points)
        # An `earlier` load has found the lines that never end. Once is enough to wait for them.
        self._endless: set[tuple[str, int]] = earlier._endless if earlier else set()
        self._is_calling = False
        self.module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)  # Dataclasses look there.
        self._load(code, self.module)

    def is_hers(self, code: CodeType) -> bool:
        """Whether a frame's or a function's code is from her files."""
        return code.co_filename in self._files

    def call(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        answers: Iterable[str] = (),
        seconds: float | None = None,
    ) -> Outcome:
        """Call her code, typing `answers` when it asks. Whatever it raises is in the outcome."""
        value, error = None, None
        usual_depth, started = sys.getrecursionlimit(), time.process_time()
        sys.setrecursionlimit(self._depth + _stack_depth() + SPARE_FRAMES)
        self._is_calling = True
        try:
            with self.console.attached(answers), time_limit(seconds or self.seconds):
                value = function(*arguments)
        except BaseException as raised:
            if isinstance(raised, KeyboardInterrupt) and not self._raised_on_purpose(raised):
                raise
            error = raised
            if isinstance(raised, MemoryError):
                traceback.clear_frames(raised.__traceback__)  # Her variables hold the memory.
        finally:
            self._is_calling = False
            sys.setrecursionlimit(usual_depth)
        spent, console = time.process_time() - started, self.console
        return Outcome(value, error, console.printed, console.prompts, spent, console.slept)

    def describe(self, error: BaseException) -> str:
        """What went wrong, and her own line where it did. No other code is shown."""
        if isinstance(error, OutOfTime):
            what = f"No answer after {self.seconds:g} s of processor time"
        elif isinstance(error, OutOfInput):
            what = "It waits for input"
        elif isinstance(error, SystemExit):
            what = "It ends the whole program (SystemExit)"
        elif isinstance(error, MemoryError):
            what = "It ran out of memory (MemoryError)"
        else:
            what = f"{type(error).__name__}: {error!s:.200}".removesuffix(": ")
        if isinstance(error, NameError) and error.name in self._test_names:
            what += " (only your test code sets it)"
        if not (last := self._last_line(error)):
            return what
        code, line, function = last
        file = "" if code is self.code else f"{PurePath(code.name).name}, "
        inside = "" if function == "<module>" else f", in {function}"
        return f"{what}\n  {file}{code.place(line)}{inside}: {code.line(line):.200}"

    def is_refusal(self, error: BaseException | None) -> bool:
        """Whether she ended the call herself, by `raise`, `assert` or `exit`."""
        return isinstance(error, SystemExit) or (
            isinstance(error, Exception) and self._raised_on_purpose(error)
        )

    def missing_module(self, error: BaseException | None) -> str | None:
        """The library whose absence from this computer caused the error, if that is the cause."""
        if isinstance(error, ModuleNotFoundError):
            return error.name
        return self.not_installed.get(error.name or "") if isinstance(error, NameError) else None

    def _raised_on_purpose(self, error: BaseException) -> bool:
        last = self._last_line(error)
        return last is not None and bool({"raise", "assert"} & set(last[0].line(last[1]).split()))

    def _last_line(self, error: BaseException) -> tuple[StudentCode, int, str] | None:
        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
            never_began = isinstance(error, RecursionError) and frame.f_lasti <= 2
            if self.is_hers(frame.f_code) and not never_began:
                return self._files[frame.f_code.co_filename], line or 1, frame.f_code.co_name
        return None

    def _parsed(self, code: StudentCode) -> list[ast.stmt]:
        body = []
        for cell in code.cells():
            try:
                body += parse(cell, code.name).body
            except SyntaxError as error:
                # A notebook goes on after a broken cell, which may be only a scribble.
                if not code.cell_starts or "def " in cell:
                    raise InputError(_syntax_message(code, error)) from None
                self._note(f"A cell was left out: {_syntax_message(code, error)}")
        return body

    def _load(self, code: StudentCode, module: ModuleType) -> None:
        stand_ins = {
            "input": self.console.input,
            "display": print,
            "get_ipython": get_ipython,
            "__import__": self._import,
            statements.PAUSE_NAME: self.console.pause,
            statements.STOP_NAME: Stopped,
        }
        vars(module).update(
            __file__=PurePath(code.name).name, __builtins__=vars(builtins) | stand_ins
        )
        flags = 0
        for statement, is_test in statements.sort_statements(
            self._bodies[code.name], self._entry_points
        ):
            if is_test:
                self._leave_out(statement, "Your own test code was not run.")
                continue
            if (code.name, statement.lineno) in self._endless:
                continue
            statements.let_stops_through(statement)
            if statements.mark_pauses(statement):
                self._note("An input() whose answer is not used was taken for a pause.")
            try:
                with warnings.catch_warnings(action="ignore"):
                    compiled = compile(ast.Module([statement], []), code.name, "exec", flags, True)
            except SyntaxError as error:
                raise InputError(_syntax_message(code, error)) from None
            flags |= compiled.co_flags & __future__.annotations.compiler_flag
            if failure := self._run(compiled, module, statement):
                self._pass_over(statement, failure)
                if isinstance(failure, OutOfTime | MemoryError):
                    self._endless.add((code.name, statement.lineno))

    def _run(self, code: CodeType, module: ModuleType, statement: ast.stmt) -> BaseException | None:
        if not self._is_calling:
            # A large library's first import can take long, and that is not her doing.
            seconds = math.inf if isinstance(statement, ast.Import | ast.ImportFrom) else None
            return self.call(exec, code, vars(module), seconds=seconds).error
        try:  # This is a helper module, which a call of hers imports.
            exec(code, vars(module))
        except (Exception, SystemExit, OutOfInput) as error:
            return error
        return None

    def _pass_over(self, statement: ast.stmt, error: BaseException) -> None:
        if missing := self.missing_module(error):
            names = statements.names_set_by(statement) | {getattr(statement, "name", "")}
            self.not_installed |= dict.fromkeys(names - {""}, missing)
            self._is_whole = False
            self._note(f"{missing} is not installed here, so its import was left out.")
        elif isinstance(error, OutOfInput | SystemExit):
            self._leave_out(statement, "Top-level code that asks for input or exits was left out.")
        elif isinstance(error, IndexError | ValueError) and "argv" in ast.unparse(statement):
            self._leave_out(statement, "Top-level code that reads the command line was left out.")
        elif isinstance(error, NameError) and error.name in self._test_names:
            self._test_names |= statements.names_set_by(statement)
        elif isinstance(statement, ast.FunctionDef | ast.ClassDef) or (
            self._is_whole and not isinstance(error, OSError)
        ):
            self.faults.append(self.describe(error))
            self._is_whole = False
        else:
            self._leave_out(statement, f"A top-level line was left out. {self.describe(error)}")

    def _leave_out(self, statement: ast.stmt, why: str) -> None:
        self._test_names |= statements.names_set_by(statement)
        self._is_whole = False
        self._note(why)

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """Her `import`, which also finds her own modules and makes up for a missing SimpleAI."""
        for helper in self.code.helpers:
            if helper.stem == name:
                if name not in self._helpers:
                    self._helpers[name] = ModuleType(MODULE_NAME)
                    self._load(helper, self._helpers[name])
                return self._helpers[name]
        try:
            module = builtins.__import__(name, globals, locals, fromlist, level)
        except ModuleNotFoundError:
            if name.partition(".")[0] != "simpleai":
                raise
            self._note("SimpleAI is not installed here, so an empty stand-in took its place.")
            return _NoSimpleAI("simpleai")
        if self._is_calling:
            self.console.hide_figures()
        return module


class _NoSimpleAI(ModuleType):
    """Enough of SimpleAI to define a class with. Its searches say that they are missing."""

    __all__ = ("SearchProblem",)

    class SearchProblem:
        def __init__(self, initial_state: object = None) -> None:
            self.initial_state = initial_state

    def __getattr__(self, name: str) -> "_NoSimpleAI":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: object, **settings: object) -> None:
        raise ModuleNotFoundError("No module named 'simpleai'", name="simpleai")


def _syntax_message(code: StudentCode, error: SyntaxError) -> str:
    line = error.lineno or 1
    where = f"{PurePath(code.name).name}, {code.place(line)}"
    return f"{type(error).__name__}: {error.msg}\n  {where}: {code.line(line):.200}"


def _stack_depth() -> int:
    depth, frame = 0, inspect.currentframe()
    while frame:
        depth, frame = depth + 1, frame.f_back
    return depth
