"""Load a student's unchanged files, and call into them."""

import __future__

import ast
import base64
import builtins
import dis
import inspect
import math
import os
import random
import sys
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePosixPath
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from . import stand_ins, syntax
from .console import IS_WEBASSEMBLY, Console, Meter, OutOfInput, OutOfTime, Stopped
from .names import plain, spelling
from .protocol import Failure, FailureKind, NoResult, Problem, Value

MODULE_NAME = "submission"
ENTRY_POINTS = ("solve", "NQueens", "Puzzle", "p_solve", "p_solve_table", "count_attacking_pairs")
SPARE_FRAMES = 25  # For the guest's own calls, which she did not reckon with.
MAX_SHOWN_CHARACTERS = 160

_NETWORK = ("socket", "ssl", "urllib", "http", "ftplib", "smtplib", "webbrowser", "asyncio")
_PROCESSES = ("subprocess", "multiprocessing", "threading", "concurrent", "signal", "os", "ctypes")


class Source(NamedTuple):
    """A file of code. A notebook's cells are joined, and begin at `cell_starts`."""

    name: str
    text: str
    cell_starts: Sequence[int]

    def cells(self) -> Iterator[tuple[str, int]]:
        """Each cell's text and first line. A file is one cell."""
        lines, starts = self.text.split("\n"), self.cell_starts or (1,)
        for start, end in zip(starts, (*starts[1:], len(lines) + 1), strict=True):
            yield "\n".join(lines[start - 1 : end - 1]), start


class Loaded(NamedTuple):
    """`faults` are what she would meet too, on running the file. `left_out` are no faults."""

    is_valid: bool
    faults: list[Failure]
    left_out: list[Failure]
    seconds: float


class Result(NamedTuple):
    """How one call of hers ended."""

    value: Any
    error: BaseException | None


@dataclass
class Statement:
    """A statement at the top level. One that has run out of time is not waited for again."""

    node: ast.stmt
    code: CodeType
    is_test: bool
    is_endless: bool = False


@dataclass
class Losses:
    """What became of the statements that did not run, in one load of her files."""

    faults: list[Failure] = field(default_factory=list)
    left_out: list[Failure] = field(default_factory=list)
    statements: list[tuple[str, ast.stmt]] = field(default_factory=list)
    libraries: dict[str, str] = field(default_factory=dict)  # By each name that is left unset.


def open_files(
    program: "Program", sources: list[Source], data: dict[str, str], names: dict[str, str]
) -> None:
    """Take her code, and put a copy of her files, which come in base 64, in the current folder."""
    for name, contents in data.items():
        with suppress(OSError, ValueError):
            (path := _inside_scratch(name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(base64.b64decode(contents))
    with suppress(OSError, ValueError):
        (folder := _inside_scratch(sources[0][0]).parent).mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
    sys.path.append(str(Path.cwd()))
    program.sources = {source[0]: Source(*source) for source in sources}
    program.names = names


def _inside_scratch(name: str) -> Path:
    """With no sandbox, the name of a file must not lead elsewhere. If it does, `ValueError`."""
    return Path(name).resolve().relative_to(Path.cwd().resolve())


def load(program: "Program") -> Loaded:
    """Run her definitions, as a new run of Python would."""
    started = time.process_time()
    try:
        program.load()
    except SyntaxError as error:
        return Loaded(False, [program.syntax_failure(error)], [], 0.0)
    faults, left_out = program.losses.faults[:3], program.losses.left_out[:5]
    return Loaded(True, faults, left_out, time.process_time() - started)


class Program:
    """Her definitions, in `module`. Her test code is left out, and a bad line costs only itself.

    Unless it `is_guest`, her code is left as she wrote it, and has the real libraries.
    """

    def __init__(self, is_guest: bool = True) -> None:
        self.is_guest, self.seeks_clues = is_guest, False
        self.sources: dict[str, Source] = {}  # The main file comes first.
        self.names: dict[str, str] = {}  # The course's, by the exercise's.
        self.entry_points = set(ENTRY_POINTS)  # A call of one, at the top level, is test code.
        self.notes: list[str] = []
        self.losses = Losses()
        self.module = ModuleType(MODULE_NAME)
        self.console = Console()
        self.builtins: dict[str, Any] = vars(builtins) | {
            "input": self.console.input,
            "display": print,
            "exit": sys.exit,
            "quit": sys.exit,
            "get_ipython": stand_ins.DRAWING,
            "__import__": self._import,
            syntax.NEXT_NAME: next,
            syntax.PAUSE_NAME: self.console.pause,
            syntax.STOP_NAME: Stopped,
        }
        self.meter = Meter(self.builtins)
        self.builtins[syntax.RENEW_NAME] = self.meter.renew
        self.seconds = math.inf
        self.compiled: dict[str, list[Statement]] = {}
        self._depth = syntax.DEFAULT_DEPTH
        self._floor = 0  # The frames below hers.
        self._seed: int | None = None
        self._modules: list[str] = []  # The names of hers that are loaded.
        self._is_loading = False

    # Running an operation.

    def perform(
        self, operation: Callable[..., Any], arguments: list[Any], seconds: float, seed: int | None
    ) -> tuple[Any, Problem | None]:
        """The operation's result, or why it has none."""
        self.seconds, self._seed = seconds, seed
        with self.running():
            self.seed_random()
            self.meter.start(seconds)
            try:
                return operation(self, *arguments), None
            except NoResult as reason:
                return None, reason.problem
            except (Stopped, SystemExit, MemoryError) as error:
                return None, Problem(True, "", self.failure(error))
            except Exception as error:  # Her objects can surprise the operation itself.
                text = "What your code gave could not be checked."
                return None, Problem(False, text, self.failure(error))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Give her code its console, its modules and its depth of recursion."""
        usual_depth = sys.getrecursionlimit()
        self._floor = sum(1 for _ in traceback.walk_stack(sys._getframe())) + SPARE_FRAMES
        sys.setrecursionlimit(self._floor + self._depth)
        sys.meta_path.insert(0, self)
        try:
            with self.console.attached():
                yield
        finally:
            sys.meta_path.remove(self)
            sys.setrecursionlimit(usual_depth)

    def seed_random(self) -> None:
        random.seed(self._seed)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(random.getrandbits(32) if self._seed is None else self._seed % 2**32)

    def call(
        self, function: Callable[..., Any], *arguments: Any, answers: Iterable[str] = ()
    ) -> Result:
        """Call her code, typing `answers` when it asks. Whatever it raises is in the result."""
        self.console.begin(answers)
        try:
            return Result(function(*arguments), None)
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not self._is_deliberate(error):
                raise
            if isinstance(error, MemoryError):
                traceback.clear_frames(error.__traceback__)  # Her variables hold the memory.
            return Result(None, error)

    def value_of(self, doing: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """The result of a call that has to succeed. `doing` shows it, as in `Puzzle()`."""
        value, error = self.call(function, *arguments)
        if error is not None:
            raise NoResult(doing, self.failure(error))
        return value

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    # Her names and values.

    def owns(self, code: CodeType) -> bool:
        """Whether a frame's or a function's code is from her files."""
        return code.co_filename in self.sources

    def spelling(self, owner: object, name: str) -> str | None:
        """Her name for what the exercise calls `name`: the course's, or else the exercise's."""
        return spelling(owner, self.names.get(name, name)) or spelling(owner, name)

    def name_of(self, owner: object, name: str) -> str:
        """The same, for an attribute that must be there."""
        found, wanted = self.spelling(owner, name), self.names.get(name, name)
        if found is None:
            kind = owner if isinstance(owner, type) else type(owner)
            raise NoResult(f"{kind.__name__} has no {wanted}.")
        if found != wanted:
            self.note(f"{found} was taken for {wanted}.")
        return found

    def part(self, owner: object, name: str) -> Any:
        return getattr(owner, self.name_of(owner, name))

    def find_class(self, name: str, *methods: str) -> type | None:
        """The class of that name, or else the one of hers that has the most of these methods."""

        def likeness(kind: type) -> int:
            return sum(self.spelling(kind, method) is not None for method in methods)

        found = getattr(self.module, self.spelling(self.module, name) or name, None)
        if not isinstance(found, type):
            classes = [value for value in vars(self.module).values() if isinstance(value, type)]
            found = max(filter(likeness, reversed(classes)), key=likeness, default=None)
        return found

    def require_class(self, name: str, *methods: str) -> type:
        kind, wanted = self.find_class(name, *methods), self.names.get(name, name)
        if kind is None:
            raise self.absence(wanted, f"There is no class {wanted}.")
        if kind.__name__ != wanted:
            self.note(f"{kind.__name__} was taken for {wanted}.")
        return kind

    def absence(self, name: str, text: str) -> NoResult:
        """Why a name is not defined: a library that it is built on may be missing."""
        for unset, library in self.losses.libraries.items():
            if plain(unset) == plain(name):
                return NoResult("", _needing(library))
        return NoResult(text)

    def shown(self, value: object) -> str:
        """A value of hers, short, and without the memory addresses that change with every run."""
        kind = type(value).__name__
        if isinstance(value, list | tuple) and any(map(self._is_her_object, value[:3])):
            return f"a {kind} of {len(value)} objects"
        text = "" if self._is_her_object(value) else self.call(repr, value).value
        if not text or " at 0x" in text:
            return f"a {kind}"
        text = text.replace("\n", " ")
        return text if len(text) <= MAX_SHOWN_CHARACTERS else f"{text[: MAX_SHOWN_CHARACTERS - 1]}…"

    def observed(self, value: Any) -> Value:
        if type(value) is bool or (type(value) is int and abs(value) < 2**53):
            return Value(value, bool(value), str(value))
        shown = self.shown(value)
        if type(value).__module__ == "numpy" and getattr(value, "ndim", 1) == 0:
            return self.observed(value.item())._replace(shown=shown)
        if isinstance(value, str):
            return Value(value[:1000], bool(value), shown)
        is_number = isinstance(value, float) and math.isfinite(value)
        return Value(value if is_number else None, bool(self.call(bool, value).value), shown)

    def _is_her_object(self, value: object) -> bool:
        return type(value).__module__ in self._modules

    # Telling what went wrong.

    def failure(self, error: BaseException) -> Failure:
        """What went wrong, and her own line where it did. No other code is shown."""
        frames = self._frames(error)
        if isinstance(error, RecursionError) and frames:  # The last line is just where it ran out.
            frames = [Counter(frames).most_common(1)[0][0]]
        library = self._missing_library(error)
        kind, text = _needing(library)[:2] if library else self._account(error)
        if not frames:
            return Failure(kind, text)
        code, line = frames[-1]
        return Failure(kind, text, code.co_filename, line, code.co_name)

    def _account(self, error: BaseException) -> tuple[FailureKind, str]:
        if isinstance(error, OutOfTime):
            return "time", str(error) or f"No answer after {self.meter.limit:g} s of processor time"
        if isinstance(error, OutOfInput):
            return "input", "It waits for input"
        if isinstance(error, SystemExit):
            return "exit", "It ends the whole program (SystemExit)"
        if isinstance(error, MemoryError):
            return "memory", "It ran out of memory (MemoryError)"
        message = self.call(str, error).value or ""
        text = f"{type(error).__name__}: {message:.200}".removesuffix(": ")
        if self._is_deliberate(error):
            return "refusal", text
        if denial := _denial(error):
            return "denied", f"{denial} ({text})"
        if isinstance(error, NameError) and error.name in self._unset_names():
            text += " (only your test code sets it)"
        return "overflow" if isinstance(error, RecursionError) else "error", text

    def syntax_failure(self, error: SyntaxError) -> Failure:
        text = f"{type(error).__name__}: {error.msg}"
        return Failure("error", text, error.filename or next(iter(self.sources)), error.lineno or 1)

    def _frames(self, error: BaseException) -> list[tuple[CodeType, int]]:
        frames = traceback.walk_tb(error.__traceback__)
        return [(frame.f_code, line or 1) for frame, line in frames if self.owns(frame.f_code)]

    def _is_deliberate(self, error: BaseException) -> bool:
        """Whether she raised it herself."""
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        if not last or not self.owns(code := last.tb_frame.f_code):
            return False
        return dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"

    def _missing_library(self, error: BaseException) -> str | None:
        if isinstance(error, TypeError) and repr(stand_ins.Drawing.__name__) in str(error.args):
            return "matplotlib"  # She wants more of it than the stand-in has.
        if isinstance(error, ModuleNotFoundError):
            return (error.name or "").partition(".")[0]
        return self.losses.libraries.get(error.name or "") if isinstance(error, NameError) else None

    def _unset_names(self) -> set[str]:
        return {name for _, node in self.losses.statements for name in syntax.names_set_by(node)}

    # Loading.

    def load(self) -> None:
        for name in self._modules:
            sys.modules.pop(name, None)
        self._modules, self.losses = [], Losses()
        for name in self.sources:
            self.statements(name)
        sys.setrecursionlimit(self._floor + self._depth)
        main = next(iter(self.sources))
        sys.argv = [PurePosixPath(main).name]
        self.module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)  # Dataclasses look there.
        self._is_loading = True
        try:
            self._run_file(main, self.module)
        finally:
            self._is_loading = False

    def statements(self, name: str) -> list[Statement]:
        """The top level of one file. It raises `SyntaxError` if that is not valid Python."""
        if name not in self.compiled:
            body = self.parse(name)
            if "setrecursionlimit" in self.sources[name].text:
                self._depth = max(self._depth, syntax.recursion_limit(body))
            entry_points = (self.names.get(each, each) for each in self.entry_points)
            sorted_body = list(syntax.sort_statements(body, entry_points))
            codes = self.compile(name, [node for node, _ in sorted_body])
            self.compiled[name] = [
                Statement(node, code, is_test)
                for (node, is_test), code in zip(sorted_body, codes, strict=True)
            ]
        return self.compiled[name]

    def codes(self) -> list[CodeType]:
        return [statement.code for name in self.sources for statement in self.statements(name)]

    def parse(self, name: str) -> list[ast.stmt]:
        body, source = [], self.sources[name]
        for text, first_line in source.cells():
            try:
                body += syntax.parse(text, name, first_line)
            except SyntaxError as error:
                # A notebook goes on after a broken cell, which may be only a scribble.
                error.filename = name
                if not source.cell_starts or "def " in text:
                    raise
                self.losses.left_out.append(self.syntax_failure(error))
        return body

    def compile(self, name: str, body: list[ast.stmt]) -> Iterator[CodeType]:
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        for node in body:
            if self.seeks_clues:
                syntax.watch_for_clues(node)
            if self.is_guest and syntax.count_steps(node):
                self.note("An input() whose answer is not used was taken for a pause.")
            with warnings.catch_warnings(action="ignore"):
                code = compile(ast.Module([node], []), name, "exec", flags, dont_inherit=True)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            yield code

    def _run_file(self, name: str, module: ModuleType) -> None:
        self._modules.append(module.__name__)
        vars(module).update(__file__=PurePosixPath(name).name, __builtins__=self.builtins)
        for statement in self.statements(name):
            if statement.is_test:
                self.losses.statements.append((name, statement.node))
                self.note("Your own test code was not run.")
            elif not statement.is_endless:
                if self._is_loading:  # Otherwise a call of hers imports it, in that call's time.
                    self.meter.start(self.seconds)
                    self.console.begin()
                try:
                    execute(statement.code, module)
                except (Exception, SystemExit, Stopped) as error:
                    if isinstance(error, OutOfTime) and not self._is_loading:
                        raise
                    statement.is_endless = isinstance(error, OutOfTime | MemoryError)
                    self._pass_over(name, statement, error)
                self.console.take_streams()

    def _pass_over(self, name: str, statement: Statement, error: BaseException) -> None:
        """Tell whether she would meet this error too, or whether it comes of how we load."""
        node, losses = statement.node, self.losses
        if isinstance(error, MemoryError):
            traceback.clear_frames(error.__traceback__)
        failure = self.failure(error)
        if library := self._missing_library(error):
            losses.libraries |= dict.fromkeys(syntax.names_set_by(node), library)
            self.note(f"{library} is not available here, so the lines that need it were left out.")
        elif failure.kind in ("input", "exit"):
            self.note("Top-level code that asks for input or exits was left out.")
        elif isinstance(error, IndexError | ValueError) and "argv" in ast.unparse(node):
            self.note("Top-level code that reads the command line was left out.")
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            losses.faults.append(failure)
        elif self._needs_what_is_left_out(name, node, error):
            if not isinstance(error, NameError):
                losses.left_out.append(failure)
        elif isinstance(error, OSError) or failure.kind == "denied" or _awaits(statement.code):
            losses.left_out.append(failure)
        else:
            losses.faults.append(failure)
        losses.statements.append((name, node))

    def _needs_what_is_left_out(self, name: str, node: ast.stmt, error: BaseException) -> bool:
        earlier = [each for file, each in self.losses.statements if file == name]
        if isinstance(error, NameError | ImportError):
            # A missing `import *` may have set any name, and test code may have set a global.
            unknown = getattr(error, "name_from", None) or error.name
            if not {"*", unknown}.isdisjoint(self._unset_names()):
                return True
        body = [statement.node for statement in self.statements(name)]
        needed = syntax.variables_reached(node, body)
        return any(needed & syntax.variables_reached(each, body) for each in earlier)

    # Her imports. The program is its own finder and loader, for the modules that she wrote.

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        library = name.partition(".")[0]
        if level and not (globals or {}).get("__package__"):
            level = 0  # `from .rules import …`, in a file that was run as a part of a package.
        if not level and self.is_guest and not self._file_of(library):
            if library in stand_ins.DRAWING_LIBRARIES:
                is_table = name == "matplotlib.table" and fromlist
                return stand_ins.DRAWING.table if is_table else stand_ins.DRAWING
            if library.startswith("backtrail"):
                raise ModuleNotFoundError(f"No module named {library!r}", name="backtrail")
        try:
            return builtins.__import__(name, globals, locals, fromlist, level)
        except ModuleNotFoundError as error:
            if library not in stand_ins.WHERE_MISSING or self._missing_library(error) != library:
                raise
        self.note(f"{library} is not available here, so a small stand-in took its place.")
        return stand_ins.WHERE_MISSING[library]

    def _file_of(self, module: str) -> str | None:
        """Her file for a module: beside the main file, or else wherever her files have it."""
        path, folder = module.replace(".", "/"), PurePosixPath(next(iter(self.sources))).parent
        endings = (f"/{path}.py", f"/{path}/__init__.py")
        files = [name for name in self.sources if f"/{name}".endswith(endings)]
        if module.partition(".")[0] in sys.stdlib_module_names:
            return None
        return min(files, key=lambda name: PurePosixPath(name).parent != folder, default=None)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if file := self._file_of(name):
            return ModuleSpec(name, self, origin=file, is_package=file.endswith("__init__.py"))  # type: ignore[arg-type]
        if any(f"/{name.replace('.', '/')}/" in f"/{file}" for file in list(self.sources)[1:]):
            return ModuleSpec(name, None, is_package=True)  # A folder with no `__init__.py`.
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._run_file(self._file_of(module.__name__) or "", module)


def execute(code: CodeType, module: ModuleType) -> None:
    """Run a statement. One that awaits, as a notebook's may, is driven with no event loop."""
    result = eval(code, vars(module))
    if _awaits(code):
        with suppress(StopIteration):
            while True:
                result.send(None)


def _awaits(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_COROUTINE)


def _needing(library: str) -> Failure:
    if library == "backtrail":
        return Failure("backtrail", "It needs Backtrail itself, which a submission may not use")
    return Failure("library", f"It needs {library}, which is not available here")


def _denial(error: BaseException) -> str | None:
    """What the sandbox lacks, if that is the error's cause."""
    if not IS_WEBASSEMBLY:
        return None
    frames = traceback.walk_tb(error.__traceback__)
    modules = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in frames}
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        modules.add(error.obj.__name__)
    if isinstance(error, ImportError):
        modules.add(str(error.name))
    if isinstance(error, OSError) and error.filename:
        return "The sandbox has only the files that were handed in, and writes only beside them"
    if isinstance(error, KeyError) and "os" in modules:
        return "The sandbox has none of the computer's environment variables"
    if not modules.isdisjoint(_NETWORK):
        return "The sandbox has no network"
    if not modules.isdisjoint(_PROCESSES):
        return "The sandbox has no threads, signals or other processes"
    return None
