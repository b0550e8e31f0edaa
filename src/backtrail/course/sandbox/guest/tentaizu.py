"""The operations of a Tentaizu review: call her `solve`, and watch how it goes about it."""

import inspect
import math
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any, NamedTuple

from .clues import seeking_clues
from .console import Stopped
from .names import plain, required
from .program import Program
from .protocol import Clue, Failure, NoResult

MAX_STARS = 1000
MAX_WATCHED_LINES = 40_000
MAX_CLUE_STEPS = 60_000

Grid = Sequence[str]


class Solved(NamedTuple):
    """One call of `solve`. `stars` is None unless it gave cells. `slept` was not really waited."""

    failure: Failure | None
    stars: list[tuple[int, int]] | None
    shown: str
    is_none: bool
    seconds: float
    slept: float
    steps: int


class Nesting(NamedTuple):
    """How her functions nested in one call of `solve`, as far as it was watched.

    `depth` is the most calls of one function that were under way at once. `largest` has the calls
    and the lines of the largest single recursion. `functions` recursed: each is a file and a line.
    """

    depth: int
    largest: tuple[int, int]
    lines: int
    lines_in_recursion: int
    functions: list[tuple[str, int]]
    failure: Failure | None


def solve(program: Program, grids: list[Grid], max_steps: int = 0) -> list[Solved]:
    """Her answer to each board, until one call fails or half of the time is spent."""
    solver, answers, spent = find_solver(program), list[Solved](), 0.0
    for grid in grids:
        board = [list(row) for row in grid]
        program.meter.start(program.seconds, max_steps or math.inf)
        value, error = program.call(solver, board)
        costs = program.meter.seconds, program.console.slept, program.meter.steps
        if error is not None:
            return [*answers, Solved(program.failure(error), None, "no result", False, *costs)]
        if board != [list(row) for row in grid]:
            program.note("solve changes the board that it is given.")
        stars = _cells(program, value)
        answers.append(Solved(None, stars, program.shown(value), value is None, *costs))
        if (spent := spent + costs[0]) > program.seconds / 2:
            break
    return answers


def solve_without(program: Program, grid: Grid, functions: list[tuple[str, int]]) -> Solved:
    """Her answer when these functions return at once, and do nothing."""
    program.meter.is_skipped = lambda code: [code.co_filename, code.co_firstlineno] in functions  # type: ignore[comparison-overlap]
    try:
        return solve(program, [grid])[0]
    finally:
        program.meter.is_skipped = None


def find_clues(program: Program, grid: Grid) -> tuple[list[Clue], float]:
    """The clues in one run, and its seconds."""
    with seeking_clues(program) as clues:
        [solved] = solve(program, [grid], MAX_CLUE_STEPS)
    return clues, solved.seconds


def watch(program: Program, grid: Grid) -> Nesting:
    """Watch her recursion. That is slow, so it ends once there has been plenty."""
    watcher, solver = _Watcher(program), find_solver(program)
    sys.settrace(watcher.on_event)
    try:
        error = program.call(solver, [list(row) for row in grid]).error
    finally:
        sys.settrace(None)
    functions = [(code.co_filename, code.co_firstlineno) for code in watcher.recursed.values()]
    counts = watcher.depth, watcher.largest, watcher.lines, watcher.lines_in_recursion
    failure = None if error is None or type(error) is Stopped else program.failure(error)
    return Nesting(*counts, functions, failure)


@dataclass
class _Watcher:
    program: Program
    running: Counter[int] = field(default_factory=Counter)  # By `id`, as code is slow to hash.
    recursed: dict[int, CodeType] = field(default_factory=dict)
    repeats: int = 0  # The calls under way that are not the first of their function.
    depth: int = 0
    calls: int = 0  # Of the recursion that is under way, which began at `first_line`.
    first_line: int = 0
    largest: tuple[int, int] = (0, 0)
    lines: int = 0
    lines_in_recursion: int = 0

    def on_event(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            self.lines += 1
            self.lines_in_recursion += self.repeats > 0
            if self.lines_in_recursion > MAX_WATCHED_LINES:
                raise Stopped
        elif event == "call":
            if not self.program.owns(code := frame.f_code):
                return None
            self.running[key := id(code)] += 1
            if self.running[key] > 1:
                self.recursed[key] = code
                self.repeats, self.calls = self.repeats + 1, self.calls + 1
                self.depth = max(self.depth, self.running[key])
                size = self.calls, self.lines_in_recursion - self.first_line
                self.largest = max(self.largest, size)
        elif event == "return":
            self.running[key := id(frame.f_code)] -= 1
            if self.running[key]:
                self.repeats -= 1
            elif key in self.recursed and not self.repeats:
                self.calls, self.first_line = 0, self.lines_in_recursion
        return self.on_event


def find_solver(program: Program) -> Callable[..., Any]:
    """Her `solve`; or else the one function with such a name and one argument; or else a method."""
    module, wanted = program.module, program.names.get("solve", "solve")
    alike = [
        name
        for name, value in vars(module).items()
        if "solv" in plain(name) and inspect.isfunction(value) and len(required(value)) == 1
    ]
    name = program.spelling(module, "solve") or (alike[0] if len(alike) == 1 else "")
    solver: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(solver):
        return _method(program, wanted)
    if len(arguments := required(solver)) > 1:
        raise NoResult(f"{name} needs {', '.join(arguments)}. It must need only the board.")
    if name != wanted:
        program.note(f"{name} was taken for {wanted}.")
    return solver


def _method(program: Program, wanted: str) -> Callable[..., Any]:
    """A `solve` in a class, whose constructor may be the one to take the board."""
    if not (kind := program.find_class("Tentaizu", "solve")):
        text = f"There is no function {wanted}(puzzle) at the top level of the file."
        raise program.absence(wanted, text)
    name = program.name_of(kind, "solve")
    program.note(f"{kind.__name__}.{name} was taken for {wanted}.")

    def solve(board: list[list[str]]) -> Any:
        method = getattr(kind(board) if required(kind) else kind(), name)
        return method(board) if required(method) else method()

    return solve


def _cells(program: Program, value: Any) -> list[tuple[int, int]] | None:
    """Her result as cells, where the meaning is plain."""
    listed = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(listed, list | tuple | set | frozenset) or len(listed) > MAX_STARS:
        return None
    try:
        cells = [(int(row), int(column)) for row, column in listed]
        if cells != [tuple(pair) for pair in listed] or max(map(abs, sum(cells, (0,)))) > 10**9:
            return None
    except (TypeError, ValueError, OverflowError):
        return None
    if not isinstance(value, list):
        program.note(f"solve returns a {type(value).__name__}, not a list.")
    elif not all(isinstance(pair, tuple) for pair in listed):
        program.note("solve returns each star as a list, not a tuple.")
    if any(isinstance(number, float) for pair in listed for number in pair):
        program.note("solve returns floats, not whole numbers.")
    return cells
