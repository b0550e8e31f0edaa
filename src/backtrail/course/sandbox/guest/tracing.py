"""The operation of a trace: choose what to run, record its calls, and follow its lines."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from types import FrameType
from typing import Any, NamedTuple

from .clues import is_array, variables
from .jigsaw import make_puzzle
from .names import recursive_names, required
from .program import Program, execute, load
from .protocol import Failure, NoResult
from .recorder import Record, Recorder, Recording, is_clean_exit
from .snapshots import snapshot
from .tentaizu import find_solver

MAX_SIDE = 30
MAX_CELLS = 400_000  # In all the pictures of one variable.

Rows = tuple[tuple[str, ...], ...]
Step = tuple[int, str, int, int | None]  # A call's index, a file, a line, and a board's index.


class Request(NamedTuple):
    """What to trace: `call`, or else the exercise, or else the file. `steps` lines are kept."""

    call: str | None
    exercise: str | None
    board: Sequence[str]
    shape: tuple[int, int]
    typed: Sequence[str]
    argv: Sequence[str]
    all_calls: bool
    steps: int


class Ending(NamedTuple):
    """`value` is the result in short, unless that is None. `exited` means a plain `exit()`."""

    failure: Failure | None
    value: str | None
    exited: bool


class Traced(NamedTuple):
    """`boards` are the states of her `variable` that shows best what the search is doing."""

    title: str
    recording: Recording
    ending: Ending
    recursive: list[str]
    faults: list[Failure]
    steps: list[Step]
    variable: str
    boards: list[list[list[str]]]


def trace(program: Program, request: Request) -> Traced:
    request = Request(*request)
    with suppress(SyntaxError):  # The load reports it.
        # Her own calls of the recursive functions are left out, so that they fill no memo.
        program.entry_points |= (recursive := recursive_names(program.codes()))
        program.compiled.clear()
    if not (loaded := load(program)).is_valid:
        raise NoResult("", loaded.faults[0])
    sys.argv[1:] = request.argv
    title, work = _choose_work(program, request)
    follower = _LineFollower(request)
    recorder = Recorder(
        lambda frame: program.owns(frame.f_code),
        None if request.all_calls else set(recursive),
        on_line=follower.on_line if request.steps else None,
    )
    program.meter.start(program.seconds)
    value, error = program.call(recorder.run, work, answers=request.typed)
    program.meter.start(program.seconds)  # Her `__str__` may yet be called.
    failure = None if error is None else program.failure(error)
    ending = Ending(failure, None if value is None else snapshot(value).text, is_clean_exit(error))
    recording = recorder.recording()
    lines = follower.result([record for _, record in recorder.stack[0].walk()][1:])
    return Traced(title, recording, ending, sorted(recursive), loaded.faults, *lines)


def _choose_work(program: Program, request: Request) -> tuple[str, Callable[[], object]]:
    """What to run, and its name."""
    module, board = program.module, [list(row) for row in request.board]
    if (call := request.call) is not None:
        if board:
            vars(module)["board"] = board
        return " ".join(call.split()), lambda: eval(call.strip(), vars(module))
    with suppress(NoResult):
        if request.exercise == "tentaizu":
            solve = find_solver(program)
            return f"{getattr(solve, '__name__', 'solve')}(board)", lambda: solve(board)
        if request.exercise == "jigsaw":
            puzzle = make_puzzle(program, request.shape)
            name = program.name_of(puzzle, "p_solve")
            if required(getattr(puzzle, name)):
                name = program.name_of(puzzle, "p_solve_table")
            return f"{type(puzzle).__name__}().{name}()", getattr(puzzle, name)
    main = next(iter(program.sources))
    script = list(program.compile(main, program.parse(main)))

    def run_as_script() -> None:
        vars(module)["__name__"] = "__main__"
        for code in script:
            execute(code, module)

    return PurePosixPath(main).name, run_as_script


class _LineFollower:
    """Keeps each line that runs, with a picture of every variable that might be her board."""

    def __init__(self, request: Request) -> None:
        self._max_steps, self._is_jigsaw = request.steps, request.exercise == "jigsaw"
        self._blank = request.board or ["." * request.shape[1]] * request.shape[0]
        self._steps: list[tuple[Record, str, int, dict[str, int]]] = []
        self._boards: defaultdict[str, dict[Rows, int]] = defaultdict(dict)
        self._grids: set[str] = set()

    def on_line(self, frame: FrameType, record: Record) -> bool:
        shown = {}
        for name, value in variables(frame).items():
            if rows := self._picture(name, value):
                boards = self._boards[name]
                if len(boards) * len(rows) * len(rows[0]) < MAX_CELLS:
                    shown[name] = boards.setdefault(rows, len(boards))
        self._steps.append((record, frame.f_code.co_filename, frame.f_lineno, shown))
        return len(self._steps) < self._max_steps

    def result(self, records: list[Record]) -> tuple[list[Step], str, list[list[list[str]]]]:
        """The steps of these calls, the best variable, and its boards."""

        def merit(name: str) -> tuple[bool, bool, bool, int]:
            changes = len(self._boards[name])
            is_named = re.search("(?i)star|mine|sol|placed|chosen|order|board|grid", name)
            return changes > 1, bool(is_named), name in self._grids, changes

        variable = max(self._boards, key=merit, default="")
        index, board, steps = {record: place for place, record in enumerate(records)}, None, []
        for record, file, line, shown in self._steps:
            board = shown.get(variable, board)
            if record in index:
                steps.append((index[record], file, line, board))
        return steps, variable, [list(map(list, rows)) for rows in self._boards[variable]]

    def _picture(self, name: str, value: Any) -> Rows | None:
        """A grid as it is, and a collection of cells or of pieces as marks on the given board."""
        if is_array(value) and value.size <= MAX_SIDE**2:
            value = value.tolist()
        if not isinstance(value, list | tuple | set | frozenset | dict) or len(value) > MAX_SIDE**2:
            return None
        if isinstance(value, dict):
            value = [cell for cell, mark in value.items() if mark in (1, "*")]
        if isinstance(value, list | tuple) and _is_grid(value):
            self._grids.add(name)
            return tuple(tuple(map(_cell_text, row)) for row in value)
        rows = [list(row) for row in self._blank]
        for turn, item in enumerate(value, 1):
            match getattr(item, "secret_id", item):
                case (int(row), int(column)) if 0 <= row < len(rows) and 0 <= column < len(rows[0]):
                    rows[row][column] = str(turn) if self._is_jigsaw else "*"
                case _:
                    return None
        return tuple(map(tuple, rows))


def _is_grid(rows: Sequence[Any]) -> bool:
    if not (2 < len(rows) <= MAX_SIDE and all(type(row) in (list, tuple, str) for row in rows)):
        return False
    is_even = 2 < len(rows[0]) <= MAX_SIDE and len(set(map(len, rows))) == 1
    cells = (cell for row in rows for cell in row)
    return is_even and all(isinstance(cell, int | float | str | None) for cell in cells)


def _cell_text(cell: object) -> str:
    return "*" if cell is True else "." if cell is False or cell is None else str(cell)[:4]
